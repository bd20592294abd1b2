#include "plugin.hpp"

#include <cstdio>
#include <cstdlib>
#include <cuload/cublas.hpp>

engine start_engine(const cuload::request& asked) {
  return {cuload::load(asked).get("cudart"), asked, {}};
}

extern "C" void use_cuda() {
  cuload::set_memory_hooks({});
  int major = 0;
  cuload::check(CULOAD_FN(cublasGetProperty)(MAJOR_VERSION, &major));

  // Owning a handle makes cuload watch for exit. Creating one may fail, for want of a GPU.
  static_cast<void>(cuload::cublas_handle::try_create());
  auto handle = cuload::cublas_handle::adopt(reinterpret_cast<cublasHandle_t>(&major));
  static_cast<void>(handle.release());

  try {
    start_engine(cuload::request{}.need("cudart", ">=99"));
  } catch (const cuload::load_error&) {
    std::printf("cublas %d\n", major);
  }
}

void drop_handle_at_exit() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an address that cannot be read
  static auto* const invalid = reinterpret_cast<cublasHandle_t>(sizeof(void*));
  static auto* const handle = new cuload::cublas_handle(cuload::cublas_handle::adopt(invalid));
  static_cast<void>(std::atexit([] { delete handle; }));
}
