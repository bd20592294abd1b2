// Loads CUDA 12's runtime through the C interface, or with an argument through a link stub. The
// exit status is 1 if that fails.
#include <cuda_runtime_api.h>
#include <cuload/cuload.h>

int main(int argc, char** /*argv*/) {
  int version = 0;
  const bool has_loaded = argc > 1 ? cudaRuntimeGetVersion(&version) == cudaSuccess
                                   : cuload_load("libcudart.so.12") != nullptr;
  return has_loaded ? 0 : 1;
}
