// Handles on named devices, and the pool under real work.
#include <cuload/cublas.hpp>
#include <future>
#include <set>

#include "../../examples/device_array.hpp"
#include "support.hpp"

namespace {

int current_device() {
  int device = -1;
  cuload::check(CULOAD_FN(cudaGetDevice)(&device));
  return device;
}

void require_product(cublasHandle_t handle, float factor) {
  const device_array<float> values({factor, 2 * factor, 3 * factor});
  float sum = 0;
  cuload::check(CULOAD_FN(cublasSdot)(handle, 3, values.get(), 1, values.get(), 1, &sum));
  require(sum == 14 * factor * factor, "the product is the borrower's own");
}

}  // namespace

void named_devices(const strings& /*arguments*/) {
  const int count = static_cast<int>(cuload::devices().size());
  for (int device = count - 1; device >= 0; --device) {
    CUcontext before = nullptr;
    CUcontext after = nullptr;
    cuload::check(CULOAD_FN(cuCtxGetCurrent)(&before));
    cuload::cublas_handle handle{cuload::on_device{device}};
    cuload::check(CULOAD_FN(cuCtxGetCurrent)(&after));
    require(before == after, "the thread keeps its context");
    require(handle.device() == device, "the handle is on the named device");

    cuload::check(CULOAD_FN(cudaSetDevice)(device));
    cudaStream_t stream = nullptr;
    cudaStream_t bound = nullptr;
    cuload::check(CULOAD_FN(cudaStreamCreate)(&stream));
    handle.set_stream(stream);
    cuload::check(CULOAD_FN(cublasGetStream)(handle.get(), &bound));
    require(bound == stream, "the handle has the new stream");
    require_product(handle.get(), 1);
  }
  const auto absent = cuload::cublas_handle::try_create(cuload::on_device{count});
  require(!absent && absent.error().cause == "no_device", "one past the last device is refused");
  require(current_device() == 0, "a failure leaves the current device alone");
}

void pool(const strings& /*arguments*/) {
  constexpr std::size_t thread_count = 8;
  constexpr int borrows = 200;
  cuload::handle_pool<cuload::cublas_handle> handles;
  const auto work = [&](float factor) {
    // The first is on a thread that has no context yet.
    std::set<cublasHandle_t> used = {handles.borrow().get()};
    cudaStream_t stream = nullptr;
    cuload::check(CULOAD_FN(cudaStreamCreate)(&stream));
    for (int round = 0; round < borrows; ++round) {
      const auto lease = handles.borrow(stream);
      used.insert(lease.get());
      require_product(lease.get(), factor);
    }
    return used;
  };
  std::vector<std::future<std::set<cublasHandle_t>>> threads;
  for (std::size_t index = 1; index <= thread_count; ++index)
    threads.push_back(std::async(std::launch::async, work, static_cast<float>(index)));
  std::set<cublasHandle_t> used;
  for (auto& thread : threads) used.merge(thread.get());
  require(used.size() <= thread_count, "there is at most one handle for each thread");
  require(used.count(handles.borrow().get()) == 1, "a thread with no context reuses one");

  for (const cuload::device& gpu : cuload::devices()) {
    cuload::check(CULOAD_FN(cudaSetDevice)(gpu.index));
    const auto lease = handles.borrow();
    require(lease.device() == gpu.index, "a lease is for the current device");
    require_product(lease.get(), 1);
  }
}
