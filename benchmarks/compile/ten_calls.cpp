// Ten calls, through cuload with -DTHIN or -DTYPED, and linked directly without. It is compiled,
// never run.
#if defined(THIN)
#include <cuload/call/cublas.hpp>
#define CALL(f) CULOAD_FN(f)
#elif defined(TYPED)
#include <cuload/cublas.hpp>
#define CALL(f) CULOAD_FN(f)
#else
#include <cublas_v2.h>
#define CALL(f) f
#endif

int main() {
  cublasHandle_t handle = nullptr;
  float* x = nullptr;
  float value = 1;
  int index = 0;
  CALL(cublasCreate)(&handle);
  CALL(cublasSetStream)(handle, nullptr);
  CALL(cublasSscal)(handle, 1, &value, x, 1);
  CALL(cublasSaxpy)(handle, 1, &value, x, 1, x, 1);
  CALL(cublasSdot)(handle, 1, x, 1, x, 1, &value);
  CALL(cublasSnrm2)(handle, 1, x, 1, &value);
  CALL(cublasIsamax)(handle, 1, x, 1, &index);
  CALL(cublasSgemv)(handle, CUBLAS_OP_N, 1, 1, &value, x, 1, x, 1, &value, x, 1);
  CALL(cublasSgemm)(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &value, x, 1, x, 1, &value, x, 1);
  return CALL(cublasDestroy)(handle);
}
