/* Loads cuBLAS from C, and calls one function. It needs no GPU. */
#include <cublas_v2.h>
#include <cuload/cuload.h>
#include <stdio.h>
#include <string.h>

typedef cublasStatus_t get_property_function(libraryPropertyType, int*);

int main(void) {
  get_property_function* get_property = NULL;
  int major = 0;

  cuload_set_cuda(CUBLAS_VER_MAJOR); /* that of the headers */
  const cuload_library* cublas = cuload_load("cublas");
  void* address = cuload_symbol(cublas, CULOAD_SYMBOL_NAME(cublasGetProperty));
  if (!address) {
    puts(cuload_last_error());
    return 1;
  }
  memcpy(&get_property, &address, sizeof address); /* ISO C has no cast for this */
  get_property(MAJOR_VERSION, &major);
  printf("cuBLAS %d is %s\n", major, cuload_library_path(cublas));
  return 0;
}
