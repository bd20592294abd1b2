// Multiplies two matrices on the GPU and checks the result. With no usable GPU, it says why.
#include <cuload/cublas.hpp>
#include <iostream>

#include "device_array.hpp"

int main() {
  try {
    const cuload::cublas_handle blas;
    // Column by column: (1 2; 3 4) times (5 6; 7 8) is (19 22; 43 50).
    constexpr int n = 2;
    const device_array<float> a({1, 3, 2, 4});
    const device_array<float> b({5, 7, 6, 8});
    const device_array<float> product({0, 0, 0, 0});
    const float one = 1;
    const float zero = 0;
    cuload::check(CULOAD_FN(cublasSgemm)(blas.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
                                         a.get(), n, b.get(), n, &zero, product.get(), n));
    if (product.to_host() != std::vector<float>{19, 43, 22, 50}) {
      std::cout << "the product on device " << blas.device() << " is WRONG\n";
      return 1;
    }
    std::cout << "the product on device " << blas.device() << " is right\n";
  } catch (const cuload::error& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
  }
}
