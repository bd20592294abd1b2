// nvcc emits a fat binary container even for a file with no kernel.
int main() { return 0; }
