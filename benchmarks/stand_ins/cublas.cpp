extern "C" {

int cublasLtCreate(void** handle);

int cublasCreate_v2(void** handle) { return cublasLtCreate(handle); }
int cublasDestroy_v2(void*) { return 0; }
int cublasSetStream_v2(void*, void*) { return 0; }
}
