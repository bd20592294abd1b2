// Solves a linear system on the GPU and checks the result. With no usable GPU, it says why.
#include <cmath>
#include <cuload/cusolver.hpp>
#include <iostream>

#include "device_array.hpp"

namespace {

/// Solves `a` x = `b`. The square matrix `a` is stored column by column.
std::vector<double> solve(const std::vector<double>& a, const std::vector<double>& b) {
  const cuload::cusolver_dn_handle solver;
  const int n = static_cast<int>(b.size());
  const device_array<double> matrix(a);
  const device_array<double> values(b);
  const device_array<int> pivots(std::vector<int>(b.size()));
  const device_array<int> info({0});

  int workspace_size = 0;
  cuload::check(
      CULOAD_FN(cusolverDnDgetrf_bufferSize)(solver.get(), n, n, matrix.get(), n, &workspace_size));
  const device_array<double> workspace(
      std::vector<double>(static_cast<std::size_t>(workspace_size) + 1));

  // The first call factorises the matrix in place, and the second overwrites b with x.
  cuload::check(CULOAD_FN(cusolverDnDgetrf)(solver.get(), n, n, matrix.get(), n, workspace.get(),
                                            pivots.get(), info.get()));
  cuload::check(CULOAD_FN(cusolverDnDgetrs)(solver.get(), CUBLAS_OP_N, n, 1, matrix.get(), n,
                                            pivots.get(), values.get(), n, info.get()));
  return values.to_host();
}

bool is_close(double value, double expected) { return std::abs(value - expected) < 1e-12; }

}  // namespace

int main() {
  try {
    // 2x + y = 5 and x + 3y = 10, so x = 1 and y = 3.
    const std::vector<double> solution = solve({2, 1, 1, 3}, {5, 10});
    std::cout << "x = " << solution[0] << " and y = " << solution[1];
    if (!is_close(solution[0], 1) || !is_close(solution[1], 3)) {
      std::cout << ", which is WRONG\n";
      return 1;
    }
    std::cout << ", which is right\n";
  } catch (const cuload::error& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
  }
}
