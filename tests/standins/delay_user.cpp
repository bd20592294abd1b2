// A DLL that delay-loads cuBLAS. Only Microsoft's linker and lld can make one.
extern "C" {
int cublasNewFunction();
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
void* __delayLoadHelper2() { return nullptr; }
int work() { return cublasNewFunction(); }
}
