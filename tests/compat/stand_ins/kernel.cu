// The device code that the tests read. It is never run.
extern "C" __global__ void store(int* out) { *out = 42; }

int main() {}
