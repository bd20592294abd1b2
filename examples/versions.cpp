// Calls into cuBLAS and cuSOLVER with no CUDA library on the link line. It needs no GPU.
#include <cuload/cublas.hpp>
#include <cuload/cusolver.hpp>
#include <iostream>

int main() {
  try {
    int cublas_major = 0;
    int cusolver_major = 0;
    cuload::check(CULOAD_FN(cusolverGetProperty)(MAJOR_VERSION, &cusolver_major));
    cuload::check(CULOAD_FN(cublasGetProperty)(MAJOR_VERSION, &cublas_major));
    std::cout << "cublasGetProperty gives major " << cublas_major << ", from "
              << cuload::load<cuload::cublas>().path() << '\n'
              << "cusolverGetProperty gives major " << cusolver_major << ", from "
              << cuload::load<cuload::cusolver>().path() << '\n';
  } catch (const cuload::error& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
  }
}
