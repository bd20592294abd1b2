// NVIDIA's own drivers, stubs and libraries, with no GPU.
#include <cuload/cudnn.hpp>

#include "support/diagnosis.hpp"

namespace {

std::string stubs_directory() { return fetched("stubs") + "/targets/x86_64-linux/lib/stubs"; }
std::string driver_directory(const std::string& branch) {
  return fetched("driver" + branch) + "/cuda-compat";
}

/// Checks why the real cuBLAS, cuSOLVER and cuDNN fail to create a handle, with these directories
/// first on the search path.
void check_handles_fail(const strings& list, cuload::cause cause) {
  need_private_machine();
  cuload::configure(
      search_path::defaults().prepend(directories(list)).prepend_site_packages(wheels("cu13")));
  for (const cuload::failure& failure : {cuload::cublas_handle::try_create().error(),
                                         cuload::cusolver_dn_handle::try_create().error(),
                                         cuload::cudnn_handle::try_create().error()}) {
    CHECK_MESSAGE(failure.diagnosis->cause == cause, failure.message);
    CHECK_HAS(failure.status_name, "_STATUS_NOT_INITIALIZED");
    CHECK_HAS(failure.message, "\nfix: ");
  }
}

/// The real cuSOLVER of CUDA 12.9, which still supports a Quadro P4000, over a stand-in driver.
cuload::failure start_on_a_quadro(int free_mib) {
  put("driver", at("driver"));
  put("nvml", at("driver"));
  set_gpus({quadro_p4000().with_free_mib(free_mib)});
  set_standin(setting::other_processes, 3);
  set_standin(setting::own_process_mib, 2900);
  cuload::memory_hooks hooks;
  hooks.report = [] { return std::vector<cuload::memory_figure>{{"reserved", 2953130803}}; };
  cuload::set_memory_hooks(hooks);
  const search_path paths = sites(wheels("cu129")).prepend(at("driver"));
  const cuload::loaded_set set = load_from(paths, request{}.need("cusolver"));
  const auto started = cuload::try_start(set.get("cusolver"));
  REQUIRE_FALSE(started.has_value());
  CHECK(started.error().status_name == "CUSOLVER_STATUS_NOT_INITIALIZED");
  return started.error();
}

}  // namespace

TEST_CASE("with no driver, the real libraries fail with no_driver") {
  check_handles_fail({}, cuload::cause::no_driver);
}

TEST_CASE("with only the stub driver the cause is stub_driver, and cuload never loads it") {
  check_handles_fail({stubs_directory()}, cuload::cause::stub_driver);
  CHECK(mapped("libcuda.").empty());
}

TEST_CASE("with the stub driver on LD_LIBRARY_PATH the cause is stub_driver") {
  link(stubs_directory() + "/libcuda.so", at("stubs/libcuda.so.1"));
  restart_with_loader_path(at("stubs"));
  check_handles_fail({}, cuload::cause::stub_driver);
}

TEST_CASE("a driver for CUDA 12.9 is driver_too_old for CUDA 13") {
  check_handles_fail({driver_directory("575")}, cuload::cause::driver_too_old);
}

TEST_CASE("a real driver with no GPU is no_device") {
  set_variable("CUDA_VISIBLE_DEVICES", "0,1");
  check_handles_fail({driver_directory("595")}, cuload::cause::no_device);
  CHECK_HAS(cuload::cublas_handle::try_create().error().message, "the driver finds no GPU");
  CHECK(cuload::devices().empty());
}

TEST_CASE("a stub that comes before the real driver on LD_LIBRARY_PATH is never loaded") {
  link(stubs_directory() + "/libcuda.so", at("stubs/libcuda.so.1"));
  restart_with_loader_path(at("stubs") + ':' + driver_directory("595"));
  const cuload::loaded_set set = load_from(
      search_path::defaults().prepend_site_packages(wheels("cu13")), request{}.need("cublas"));
  CHECK(set.get("driver").version().str() == "595.45.04");
  CHECK(mapped("libcuda.") == std::set{real(driver_directory("595") + "/libcuda.so.1")});
}

TEST_CASE("the stubs of NVML and cuBLAS are refused too") {
  CHECK(failure_of(directories({stubs_directory()}), request{}.need("nvml")).cause == "stub");
  for (const char* name : {"cublas", "cublaslt"}) {
    CHECK(failure_of(directories({stubs_directory()}), request{}.need(name)).cause == "stub");
  }
}

TEST_CASE("a compat driver is skipped if older than the kernel module, and used if newer") {
  const auto chosen_version = [](const strings& list) {
    return chosen(directories(list), "driver").version.str();
  };
  set_kernel_module("595.45.04");
  CHECK(chosen_version({driver_directory("575"), driver_directory("595")}) == "595.45.04");
  const cuload::plan only_old =
      plan_of(directories({driver_directory("575")}), request{}.need("driver"));
  CHECK_HAS(only_old.warnings().at(0), "kernel module is 595.45.04");
  set_kernel_module("575.57.08");
  CHECK(chosen_version({driver_directory("595"), driver_directory("575")}) == "595.45.04");
}

TEST_CASE("cuSOLVER fails to start with 96 MiB free: the cause is out_of_memory") {
  const cuload::failure failure = start_on_a_quadro(96);
  CHECK(failure.cause == "out_of_memory");
  CHECK(failure.memory->total == 8 * gibibyte);
  check_has_all(failure.message, {"96 MiB of 8.00 GiB", "Quadro P4000 (6.1)", "this process",
                                  "pid 4200042", "reserved 2.75 GiB (2953130803 bytes)"});
  MESSAGE(failure.message);
}

TEST_CASE("cuSOLVER fails to start with 2.1 GiB free: memory is ruled out") {
  const cuload::failure failure = start_on_a_quadro(2150);
  CHECK(failure.cause == "unknown");
  CHECK_HAS(failure.diagnosis->ruled_out.back(), "device memory (2.10 GiB");
  CHECK_HAS(failure.message, "an unsupported device");
}

TEST_CASE("cuDNN 9.19 on a 6.1 device is unsupported_device") {
  put("driver", at("driver"));
  set_gpus({quadro_p4000()});
  cuload::configure(sites(wheels("cu13")).prepend(at("driver")));
  const cuload::failure failure = cuload::cudnn_handle::try_create().error();
  CHECK(failure.cause == "unsupported_device");
  CHECK_HAS(failure.message, "cuDNN 9.10");
}

TEST_CASE("with no GPU the examples say why they fail, and link no CUDA library") {
  need_private_machine();
  if (read_file(build_path("bin/versions")).empty()) skip("the examples were not built");
  std::string python_path;
  for (const std::string& site : wheels("cu13")) python_path += site + ':';
  set_variable("PYTHONPATH", python_path);
  CHECK_HAS(run("bin/versions", {}).text, "cublasGetProperty gives major 13");
  for (const std::string name : {"matrix_product", "linear_solve"}) {
    CHECK_HAS(run("bin/" + name, {}).text, "no NVIDIA driver is installed");
    const outcome dynamic_section = run("/usr/bin/readelf", {"-d", build_path("bin/" + name)});
    CHECK_FALSE(has(dynamic_section.text, "libcu"));
  }
}
