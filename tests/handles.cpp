// Ownership of handles, on stand-ins that count creates and destroys.
#include <cuload/cudnn.hpp>
#include <cuload/cusolver.hpp>

#include "support/support.hpp"

namespace {

/// Creates two handles, and passes them through moves, a release and an adopt.
template <class Handle>
void check_ownership() {
  static_assert(!std::is_copy_constructible_v<Handle> &&
                std::is_nothrow_move_constructible_v<Handle>);
  const int destroyed_before = logged("destroy");
  {
    Handle first;
    CHECK(first.get() != nullptr);
    Handle second = std::move(first);
    CHECK_FALSE(bool(first));  // NOLINT(bugprone-use-after-move): the moved-from state is tested
    first = Handle::try_create(second.library()).value();
    second = std::move(first);
    CHECK(logged("destroy") == destroyed_before + 1);
    const Handle third = Handle::adopt(second.release());
    CHECK(logged("destroy") == destroyed_before + 1);
  }
  CHECK(logged("destroy") == destroyed_before + 2);
}

void set_release_hook(const std::function<void()>& release) {
  cuload::memory_hooks hooks;
  hooks.release = release;
  cuload::set_memory_hooks(hooks);
}

}  // namespace

TEST_CASE("each of the six handles is destroyed exactly once") {
  const std::string directory = put_machine({test_gpu{}});
  check_ownership<cuload::cublas_handle>();
  check_ownership<cuload::cublaslt_handle>();
  check_ownership<cuload::cusolver_dn_handle>();
  check_ownership<cuload::cusolver_sp_handle>();
  check_ownership<cuload::cusparse_handle>();
  check_ownership<cuload::cudnn_handle>();
  CHECK(logged("create") == 12);
  // A create that succeeds does none of the diagnosis's work.
  CHECK(logged("cuInit") == 0);
  CHECK(mapped_files().count(join(directory, standin_name("nvml"))) == 0);
}

TEST_CASE("a handle reports its device, and takes a stream") {
  put_machine({test_gpu{}, test_gpu{}.with_name("B")});
  set_standin(setting::context_device, 1);
  int storage = 0;
  auto* stream = reinterpret_cast<cudaStream_t>(&storage);
  CHECK(cuload::cudnn_handle{stream}.device() == 1);
  CHECK(logged("stream") == 1);
  set_standin(setting::set_stream_status, CUBLAS_STATUS_INVALID_VALUE);
  CHECK_THROWS_AS(cuload::cublas_handle{stream}, cuload::status_error);
  CHECK(logged("destroy") == 2);
}

TEST_CASE("a handle is destroyed on its own device, and the thread keeps the one that it had") {
  put_machine({test_gpu{}, test_gpu{}.with_name("B")});
  for (const int current : {0, -1, 1}) {
    set_standin(setting::context_device, 1);
    {
      const cuload::cublas_handle handle;
      set_standin(setting::context_device, current);
      write_file(at("log"), "");
    }
    std::string log = read_file(at("log"));
    log.erase(std::remove(log.begin(), log.end(), '\r'), log.end());
    CHECK(log == (current == 1 ? "destroy\n" : "push another device\ndestroy\npop\n"));
  }
}

TEST_CASE("a handle is created on a named device, and the thread keeps the one that it had") {
  put_machine({test_gpu{}, test_gpu{}.with_name("B")});
  for (const int current : {-1, 0, 1}) {
    set_standin(setting::context_device, current);
    write_file(at("log"), "");
    const cuload::cublas_handle handle{cuload::on_device{1}};
    CHECK(handle.device() == 1);
    CHECK(logged("push another device") == (current == 1 ? 0 : 1));
    CHECK(logged("pop") == logged("push another device"));
    CHECK(cuload::cudnn_handle{}.device() == (std::max)(current, 0));
  }
}

TEST_CASE("a named device is served though the driver is only on the loader's path") {
#ifdef _WIN32
  skip("it starts again with LD_LIBRARY_PATH");
#else
  restart_with_loader_path(at("driver"));
  put("driver", at("driver"));
  set_gpus({test_gpu{}, test_gpu{}});
  cuload::configure(directories({put_solver(at("a"), 13)}));
  CHECK(cuload::cublas_handle{cuload::on_device{1}}.device() == 1);
#endif
}

TEST_CASE("a failure on a named device is about that device, whichever is current") {
  put_machine({test_gpu{}, test_gpu{}.with_name("B").with_free_mib(96)});
  set_standin(setting::context_device, 0);
  const auto failure_on = [](int device) {
    return cuload::cusolver_dn_handle::try_create(cuload::on_device{device}).error();
  };
  CHECK(failure_on(2).cause == "no_device");
  CHECK_HAS(failure_on(2).message, "choose a device from 0 to 1");
  CHECK(failure_on(-1).cause == "invalid_request");

  for (const char* failing : {setting::create_status, setting::retain_result}) {
    set_standin(failing, 2);
    const cuload::failure failure = failure_on(1);
    CHECK(failure.cause == "out_of_memory");
    CHECK(failure.diagnosis->device->name == "B");
    CHECK(failure.memory->free == 96 * mebibyte);
  }
  CHECK(failure_on(1).status_name == "CUDA_ERROR_OUT_OF_MEMORY");
  CHECK(logged("pop") == logged("push another device"));

  set_release_hook([] {
    reset_standin(setting::create_status);
    reset_standin(setting::retain_result);
  });
  CHECK(cuload::cusolver_dn_handle{cuload::on_device{1}}.device() == 1);
}

TEST_CASE("a handle takes another stream, or the default one") {
  put_machine({test_gpu{}});
  int storage = 0;
  cuload::cublas_handle handle;
  auto* last_stream = reinterpret_cast<void* (*)()>(handle.library().symbol("standin_last_stream"));
  handle.set_stream(reinterpret_cast<cudaStream_t>(&storage));
  CHECK(last_stream() == &storage);
  handle.set_stream(nullptr);
  CHECK(last_stream() == nullptr);

  set_standin(setting::set_stream_status, CUBLAS_STATUS_INVALID_VALUE);
  CHECK_THROWS_AS(handle.set_stream(nullptr), cuload::status_error);
  CHECK(handle.release() != nullptr);
  CHECK(handle.try_set_stream(nullptr).error().cause == "invalid_request");
}

TEST_CASE("check explains a create that failed on a full GPU, whatever vague status it gave") {
  put_machine({test_gpu{}.with_free_mib(96)});
  for (const int status : {CUSOLVER_STATUS_NOT_INITIALIZED, CUSOLVER_STATUS_INTERNAL_ERROR,
                           CUSOLVER_STATUS_ALLOC_FAILED}) {
    set_standin(setting::create_status, status);
    cusolverDnHandle_t handle = nullptr;
    try {
      cuload::check(CULOAD_FN(cusolverDnCreate)(&handle));
      FAIL("no exception");
    } catch (const cuload::status_error& error) {
      CHECK(error.status() == status);
      CHECK(error.diagnosis()->cause == cuload::cause::out_of_memory);
      CHECK(error.memory()->free == 96 * mebibyte);
      check_has_all(error.what(), {"out_of_memory", "96 MiB free of 8.00 GiB", "\nfix: "});
    }
  }
  CHECK(logged("retain") == 0);
  set_standin(setting::cuinit_result, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
  CHECK(cuload::try_check(CUDNN_STATUS_NOT_INITIALIZED).error().diagnosis->cause ==
        cuload::cause::driver_mismatch);
}

TEST_CASE("a handle that a failed cusolverDnCreate wrote is not destroyed") {
  put_machine({test_gpu{}});
  set_standin(setting::create_status, CUSOLVER_STATUS_INTERNAL_ERROR);
  CHECK_THROWS_AS(cuload::cusolver_dn_handle{}, cuload::init_error);
  CHECK(logged("destroy") == 0);
}

TEST_CASE("leaked handles are counted in the error") {
  put_machine({test_gpu{}.with_free_mib(10)});
  const std::vector<cuload::cublas_handle> leaked(40);
  set_standin(setting::create_status, CUBLAS_STATUS_ALLOC_FAILED);
  const cuload::failure failure = cuload::cublas_handle::try_create().error();
  CHECK(failure.memory->live_handles == 40);
  CHECK_HAS(failure.message, "40 are alive");
}

TEST_CASE("the release hook runs only when memory is short, and the create is retried once") {
  put_machine({test_gpu{}.with_free_mib(96)});
  set_standin(setting::create_status, CUBLAS_STATUS_NOT_INITIALIZED);
  int releases = 0;
  set_release_hook([&] { ++releases; });
  CHECK_HAS(cuload::cublas_handle::try_create().error().message, "a second try failed too");
  CHECK(logged("failed create") == 2);

  set_release_hook([&] {
    ++releases;
    reset_standin(setting::create_status);
  });
  CHECK(cuload::cublas_handle::try_create().has_value());

  set_standin(setting::create_status, CUBLAS_STATUS_NOT_INITIALIZED);
  set_gpus({test_gpu{}});
  CHECK_FALSE(cuload::cublas_handle::try_create().has_value());
  CHECK(releases == 2);
}

TEST_CASE("a hook that throws, or creates a handle, does not hide the error") {
  put_machine({test_gpu{}.with_free_mib(96)});
  set_standin(setting::create_status, CUBLAS_STATUS_NOT_INITIALIZED);
  cuload::memory_hooks hooks;
  hooks.report = []() -> std::vector<cuload::memory_figure> { throw std::logic_error("report"); };
  hooks.release = [] { const cuload::cusparse_handle inner; };
  cuload::set_memory_hooks(hooks);
  CHECK(cuload::cublas_handle::try_create().error().cause == "out_of_memory");
}

TEST_CASE("check names a status, and a failed allocation carries the memory state") {
  put_machine({test_gpu{}.with_free_mib(96)});
  CHECK(cuload::try_check(CUBLAS_STATUS_SUCCESS).has_value());
  const cuload::failure failure = cuload::try_check(CUSOLVER_STATUS_INVALID_VALUE, "getrf").error();
  CHECK(failure.message == "getrf failed: CUSOLVER_STATUS_INVALID_VALUE (3)" + message_ending());
  CHECK_FALSE(failure.memory.has_value());
  try {
    cuload::check(cudaErrorMemoryAllocation);
    FAIL("no exception");
  } catch (const cuload::status_error& error) {
    CHECK(error.status_name() == "cudaErrorMemoryAllocation");
    CHECK(error.memory()->free == 96 * mebibyte);
    CHECK_HAS(error.what(), "96 MiB free of 8.00 GiB");
  }
}

TEST_CASE("check_create diagnoses a framework's own call, on the device that it names") {
  put_machine({test_gpu{}, test_gpu{}.with_name("B").with_free_mib(96)});
  cuload::check_create(CUDNN_STATUS_SUCCESS);
  try {
    cuload::check_create(CUDNN_STATUS_NOT_INITIALIZED, 1);
    FAIL("no exception");
  } catch (const cuload::init_error& error) {
    CHECK(error.cause() == cuload::cause::out_of_memory);
    CHECK(error.status() == 1001);
    CHECK(error.status_name() == "CUDNN_STATUS_NOT_INITIALIZED");
    CHECK(error.diagnosis().device->name == "B");
  }
}

TEST_CASE("a status of cuDNN 7 is named by cuDNN 7's numbering") {
  constexpr int cudnn_7_alloc_failed = 2;  // cuDNN 9 renumbered its statuses
  put("cudnn7", at("a"), "7.6.5");
  set_standin(setting::create_status, cudnn_7_alloc_failed);
  const cuload::loaded_set set = load_from(directories({at("a")}), request{}.need("cudnn"));
  CHECK(cuload::try_start(set.get("cudnn")).error().status_name == "CUDNN_STATUS_ALLOC_FAILED");
}

TEST_CASE("static and thread-local handles are safe at exit") {
  // This is constructed before the library's own statics, so it is destroyed after them. The
  // stand-in aborts if it is called then.
  static std::optional<cuload::cublas_handle> filled_later;
  put_machine({test_gpu{}});
  filled_later.emplace();
  static const cuload::cusolver_dn_handle local;
  static thread_local const cuload::cudnn_handle per_thread;
  CHECK(logged("create") == 3);
}

TEST_CASE("devices are found by name, with or without the NVIDIA prefix") {
  put_machine({quadro_gp100().with_name("NVIDIA Quadro GP100"), quadro_gp100().with_free_mib(9000),
               quadro_p600(), quadro_p600().with_name("Quadro P6000")});
  REQUIRE(cuload::devices().size() == 4);
  CHECK(cuload::devices()[1].memory.free == 9000 * mebibyte);
  CHECK(cuload::find_devices("Quadro GP100").size() == 2);
  CHECK(cuload::find_devices("nvidia quadro gp100").size() == 2);
  REQUIRE(cuload::find_devices("P600").size() == 1);
  CHECK(cuload::find_devices("P600")[0].index == 2);
  CHECK(cuload::find_devices("").empty());

  set_gpus({test_gpu{}.with_name("NVIDIA RTX 3080 Ti"), test_gpu{}.with_name("NVIDIA RTX 3080")});
  CHECK(cuload::find_devices("3080").size() == 2);
  CHECK(cuload::find_devices("RTX 3080").at(0).index == 1);
}
