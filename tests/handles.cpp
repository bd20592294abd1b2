// Ownership of handles, on stand-ins that count creates and destroys.
#include <cuload/cudnn.hpp>
#include <cuload/cusolver.hpp>

#include "support/support.hpp"

namespace {

const char* const one_gpu = "A,8,6,8192,8000,0";

template <class Handle>
void check_ownership() {
  static_assert(!std::is_copy_constructible_v<Handle> &&
                std::is_nothrow_move_constructible_v<Handle>);
  const int before = logged("destroy");
  {
    Handle first;
    CHECK(first.get() != nullptr);
    Handle second = std::move(first);
    CHECK_FALSE(bool(first));  // NOLINT(bugprone-use-after-move): what it leaves is the point
    first = Handle::try_create(second.library()).value();
    second = std::move(first);
    CHECK(logged("destroy") == before + 1);
    const Handle third = Handle::adopt(second.release());
    CHECK(logged("destroy") == before + 1);
  }
  CHECK(logged("destroy") == before + 2);
}

}  // namespace

TEST_CASE("each of the six handles is destroyed exactly once") {
  put_machine(one_gpu);
  check_ownership<cuload::cublas_handle>();
  check_ownership<cuload::cublaslt_handle>();
  check_ownership<cuload::cusolver_dn_handle>();
  check_ownership<cuload::cusolver_sp_handle>();
  check_ownership<cuload::cusparse_handle>();
  check_ownership<cuload::cudnn_handle>();
  CHECK(logged("create") == 12);
  CHECK(logged("cuInit") == 0);
  CHECK(mapped("ml").count(join(at("machine"), name_of(standin("nvml")))) == 0);
}

TEST_CASE("a handle knows its device, and takes a stream") {
  put_machine("A,8,6,8192,8000,0;B,8,6,8192,8000,0");
  set_variable("STANDIN_CONTEXT", "1");
  int storage = 0;
  auto* stream = reinterpret_cast<cudaStream_t>(&storage);
  CHECK(cuload::cudnn_handle{stream}.device() == 1);
  CHECK(logged("stream") == 1);
  set_variable("STANDIN_STREAM", "7");
  CHECK_THROWS_AS(cuload::cublas_handle{stream}, cuload::status_error);
  CHECK(logged("destroy") == 2);
}

TEST_CASE("a handle that a failed cusolverDnCreate wrote is not destroyed") {
  put_machine(one_gpu);
  set_variable("STANDIN_CREATE", "7");
  CHECK_THROWS_AS(cuload::cusolver_dn_handle{}, cuload::init_error);
  CHECK(logged("destroy") == 0);
}

TEST_CASE("leaked handles are counted in the error") {
  put_machine("A,8,6,8192,10,0");
  const std::vector<cuload::cublas_handle> leaked(40);
  set_variable("STANDIN_CREATE", "3");
  const cuload::failure full = cuload::cublas_handle::try_create().error();
  CHECK(full.memory->live_handles == 40);
  CHECK_HAS(full.message, "40 are alive");
}

TEST_CASE("the release hook runs when memory is short, and one retry succeeds") {
  put_machine("A,8,6,8192,96,0");
  set_variable("STANDIN_CREATE", "1");
  int releases = 0;
  cuload::set_memory_hooks({{}, [&] { ++releases; }});
  CHECK_HAS(cuload::cublas_handle::try_create().error().message, "a second try failed too");
  CHECK(logged("refuse") == 2);
  cuload::set_memory_hooks({{}, [&] { ++releases, unset_variable("STANDIN_CREATE"); }});
  CHECK(cuload::cublas_handle::try_create().has_value());
  set_variable("STANDIN_CREATE", "1");
  set_variable("STANDIN_GPUS", one_gpu);
  CHECK_FALSE(cuload::cublas_handle::try_create().has_value());
  CHECK(releases == 2);
}

TEST_CASE("a hook that throws, or creates a handle, does not hide the error") {
  put_machine("A,8,6,8192,96,0");
  set_variable("STANDIN_CREATE", "1");
  cuload::set_memory_hooks(
      {[]() -> std::vector<cuload::memory_figure> { throw std::logic_error("report"); },
       [] { const cuload::cusparse_handle inner; }});
  CHECK(cuload::cublas_handle::try_create().error().cause == "out_of_memory");
}

TEST_CASE("check names a status, and a failed allocation carries the memory state") {
  put_machine("A,8,6,8192,96,0");
  CHECK(cuload::try_check(CUBLAS_STATUS_SUCCESS).has_value());
  const cuload::failure plain = cuload::try_check(CUSOLVER_STATUS_INVALID_VALUE, "getrf").error();
  CHECK(plain.message == "getrf failed: CUSOLVER_STATUS_INVALID_VALUE (3)");
  CHECK_FALSE(plain.memory.has_value());
  try {
    cuload::check(cudaErrorMemoryAllocation);
    FAIL("no exception");
  } catch (const cuload::status_error& full) {
    CHECK(full.status_name() == "cudaErrorMemoryAllocation");
    CHECK(full.memory()->free == 96U << 20U);
    CHECK_HAS(full.what(), "96 MiB free of 8.00 GiB");
  }
}

TEST_CASE("check_create diagnoses a framework's own call, on the device that it names") {
  put_machine("A,8,6,8192,8000,0;B,8,6,8192,96,0");
  cuload::check_create(CUDNN_STATUS_SUCCESS);
  try {
    cuload::check_create(CUDNN_STATUS_NOT_INITIALIZED, 1);
    FAIL("no exception");
  } catch (const cuload::init_error& full) {
    CHECK(full.cause() == cuload::cause::out_of_memory);
    CHECK(full.status() == 1001);
    CHECK(full.status_name() == "CUDNN_STATUS_NOT_INITIALIZED");
    CHECK(full.diagnosis().device->name == "B");
  }
}

TEST_CASE("a status of cuDNN 7 has its old name") {
  put("cudnn7", at("a"), "7.6.5");
  set_variable("STANDIN_CREATE", "2");
  const auto started =
      cuload::try_start(load_from(directories({at("a")}), request{}.need("cudnn")).get("cudnn"));
  CHECK(started.error().status_name == "CUDNN_STATUS_ALLOC_FAILED");
}

TEST_CASE("static and thread-local handles are safe at exit") {
  // It is made before the library's own statics, so it outlives them. The stand-in aborts then.
  static std::optional<cuload::cublas_handle> filled_later;
  put_machine(one_gpu);
  filled_later.emplace();
  static const cuload::cusolver_dn_handle local;
  static thread_local const cuload::cudnn_handle per_thread;
  CHECK(logged("create") == 3);
}

TEST_CASE("devices are found by name, with or without the maker's prefix") {
  put_machine(
      "NVIDIA Quadro GP100,6,0,16384,16000,0;Quadro GP100,6,0,16384,9000,0;Quadro "
      "P600,6,1,2048,2000,0;Quadro P6000,6,1,2048,2000,0");
  REQUIRE(cuload::devices().size() == 4);
  CHECK(cuload::devices()[1].memory.free == 9000ULL << 20U);
  CHECK(cuload::find_devices("Quadro GP100").size() == 2);
  CHECK(cuload::find_devices("nvidia quadro gp100").size() == 2);
  REQUIRE(cuload::find_devices("P600").size() == 1);
  CHECK(cuload::find_devices("P600")[0].index == 2);
  CHECK(cuload::find_devices("").empty());
  set_variable("STANDIN_GPUS",
               "NVIDIA RTX 3080 Ti,8,6,8192,8000,0;NVIDIA RTX 3080,8,6,8192,8000,0");
  CHECK(cuload::find_devices("3080").size() == 2);
  CHECK(cuload::find_devices("RTX 3080").at(0).index == 1);
}
