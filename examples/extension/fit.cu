// Solves (X'X + penalty I) w = X'y. The calls are NVIDIA's own, and go through link stubs.
#include <cuload/cusolver.hpp>
#include <memory>
#include <stdexcept>

#include "fit.hpp"

namespace {

using cuload::check;

cuload::handle_pool<cuload::cublas_handle> blas_pool;
cuload::handle_pool<cuload::cusolver_dn_handle> solver_pool;

__global__ void add_to_diagonal(double* matrix, int size, double value) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < size) matrix[static_cast<std::size_t>(index) * (size + 1)] += value;
}

template <class T>
using device_array = std::unique_ptr<T, cudaError_t (*)(void*)>;

template <class T>
device_array<T> allocate(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)), "cudaMalloc");
  return {memory, cudaFree};
}

device_array<double> to_device(const std::vector<double>& values) {
  device_array<double> copy = allocate<double>(values.size());
  check(cudaMemcpy(copy.get(), values.data(), values.size() * sizeof(double), cudaMemcpyDefault));
  return copy;
}

template <class T>
std::vector<T> to_host(const device_array<T>& values, std::size_t count) {
  std::vector<T> copy(count);
  check(cudaMemcpy(copy.data(), values.get(), count * sizeof(T), cudaMemcpyDefault));
  return copy;
}

}  // namespace

void start() {
  const auto solver = solver_pool.borrow();
  const auto blas = blas_pool.borrow();
}

std::vector<double> fit(const std::vector<double>& x, const std::vector<double>& y,
                        double penalty) {
  if (x.empty() || y.empty() || x.size() % y.size() != 0)
    throw std::invalid_argument("x must have one row for each value of y");
  const int rows = static_cast<int>(y.size());
  const int size = static_cast<int>(x.size() / y.size());
  const auto solver = solver_pool.borrow();
  const auto blas = blas_pool.borrow();

  // cuBLAS reads by columns, so it sees X'.
  const auto transposed = to_device(x);
  const auto targets = to_device(y);
  const auto gram = allocate<double>(static_cast<std::size_t>(size) * size);
  const auto weights = allocate<double>(size);
  const double one = 1;
  const double zero = 0;
  constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
  check(cublasDsyrk(blas.get(), lower, CUBLAS_OP_N, size, rows, &one, transposed.get(), size, &zero,
                    gram.get(), size));
  check(cublasDgemv(blas.get(), CUBLAS_OP_N, size, rows, &one, transposed.get(), size,
                    targets.get(), 1, &zero, weights.get(), 1));
  constexpr int block = 256;
  add_to_diagonal<<<(size + block - 1) / block, block>>>(gram.get(), size, penalty);
  check(cudaGetLastError(), "add_to_diagonal");

  int work_size = 0;
  check(cusolverDnDpotrf_bufferSize(solver.get(), lower, size, gram.get(), size, &work_size));
  const auto work = allocate<double>(work_size);
  const auto info = allocate<int>(1);
  check(cusolverDnDpotrf(solver.get(), lower, size, gram.get(), size, work.get(), work_size,
                         info.get()));
  if (to_host(info, 1)[0] != 0) throw std::invalid_argument("x is singular: raise the penalty");
  check(cusolverDnDpotrs(solver.get(), lower, size, 1, gram.get(), size, weights.get(), size,
                         info.get()));
  return to_host(weights, size);
}
