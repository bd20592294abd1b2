// Written for -lcudart: it knows nothing of cuload.
#include <cuda_runtime_api.h>

#include <cstdio>

int main() {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  std::printf("%d\n", version);
}
