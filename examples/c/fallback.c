/* Written for -lcuda, and linked with stubs in its place, so that it also starts with no driver:
 *
 *   cuload stubs driver --on-failure return --output stubs.cpp */
#include <cuda.h>
#include <stdio.h>

int main(void) {
  int count = 0;
  CUresult status = cuInit(0);
  if (status == CUDA_SUCCESS) status = cuDeviceGetCount(&count);
  if (status != CUDA_SUCCESS) {
    const char* name = "";
    const char* text = "";
    cuGetErrorName(status, &name);
    cuGetErrorString(status, &text); /* cuload's own message, if the driver was not loaded */
    printf("using the CPU: %s: %s\n", name, text);
    return 0;
  }
  printf("using %d GPUs\n", count);
  return 0;
}
