// NVIDIA's own drivers, stubs and libraries, with no GPU.
#include <cuload/cudnn.hpp>

#include "support/diagnosis.hpp"

namespace {

std::string stubs() { return fetched("stubs") + "/targets/x86_64-linux/lib/stubs"; }
std::string driver(const std::string& branch) {
  return fetched("driver" + branch) + "/cuda-compat";
}

void check_all_three(const strings& list, cuload::cause cause) {
  need_private_machine();
  cuload::configure(
      search_path::defaults().prepend(directories(list)).prepend_site_packages(wheels("cu13")));
  for (const cuload::failure& failed : {cuload::cublas_handle::try_create().error(),
                                        cuload::cusolver_dn_handle::try_create().error(),
                                        cuload::cudnn_handle::try_create().error()}) {
    CHECK_MESSAGE(failed.diagnosis->cause == cause, failed.message);
    CHECK_HAS(failed.status_name, "_STATUS_NOT_INITIALIZED");
    CHECK_HAS(failed.message, "\nfix: ");
  }
}

/// The real cuSOLVER of CUDA 12.9, which still serves a Quadro P4000, over a stand-in driver.
cuload::failure start_on_a_quadro(const std::string& free) {
  put("driver", at("driver"));
  put("nvml", at("driver"));
  set_variable("STANDIN_GPUS", "Quadro P4000,6,1,8192," + free + ",0");
  set_variable("STANDIN_HOLDERS", "3");
  set_variable("STANDIN_OWN_MIB", "2900");
  cuload::set_memory_hooks({[] {
                              return std::vector<cuload::memory_figure>{{"reserved", 2953130803}};
                            },
                            {}});
  const auto started = cuload::try_start(
      load_from(sites(wheels("cu129")).prepend(at("driver")), request{}.need("cusolver"))
          .get("cusolver"));
  REQUIRE_FALSE(started.has_value());
  CHECK(started.error().status_name == "CUSOLVER_STATUS_NOT_INITIALIZED");
  return started.error();
}

}  // namespace

TEST_CASE("no driver") { check_all_three({}, cuload::cause::no_driver); }

TEST_CASE("only the stub, which cuload never maps") {
  check_all_three({stubs()}, cuload::cause::stub_driver);
  CHECK(mapped("libcuda.").empty());
}

TEST_CASE("only the stub, which the libraries open themselves") {
  link(stubs() + "/libcuda.so", at("stubs/libcuda.so.1"));
  restart_with_loader_path(at("stubs"));
  check_all_three({}, cuload::cause::stub_driver);
}

TEST_CASE("a driver for CUDA 12.9 under CUDA 13") {
  check_all_three({driver("575")}, cuload::cause::driver_too_old);
}

TEST_CASE("a real driver and no GPU") {
  set_variable("CUDA_VISIBLE_DEVICES", "0,1");
  check_all_three({driver("595")}, cuload::cause::no_device);
  CHECK_HAS(cuload::cublas_handle::try_create().error().message, "the driver finds no GPU");
  CHECK(cuload::devices().empty());
}

TEST_CASE("the stubs folder comes before the real driver, and is never loaded") {
  link(stubs() + "/libcuda.so", at("stubs/libcuda.so.1"));
  restart_with_loader_path(at("stubs") + ':' + driver("595"));
  const cuload::loaded_set set = load_from(
      search_path::defaults().prepend_site_packages(wheels("cu13")), request{}.need("cublas"));
  CHECK(set.get("driver").version().str() == "595.45.04");
  CHECK(mapped("libcuda.") == std::set{real(driver("595") + "/libcuda.so.1")});
}

TEST_CASE("the stubs of NVML and cuBLAS are refused too") {
  CHECK(failure_of(directories({stubs()}), request{}.need("nvml")).cause == "stub");
  for (const char* name : {"cublas", "cublaslt"})
    CHECK(failure_of(directories({stubs()}), request{}.need(name)).cause == "stub");
}

TEST_CASE("a compat driver older than the kernel module gives way, and a newer one does not") {
  const auto version = [](const strings& list) {
    return chosen(plan_of(directories(list), request{}.need("driver")), "driver").version.str();
  };
  set_kernel_module("595.45.04");
  CHECK(version({driver("575"), driver("595")}) == "595.45.04");
  CHECK_HAS(plan_of(directories({driver("575")}), request{}.need("driver")).warnings().at(0),
            "kernel module is 595.45.04");
  set_kernel_module("575.57.08");
  CHECK(version({driver("595"), driver("575")}) == "595.45.04");
}

TEST_CASE("the solver that would not start, with 96 MiB free") {
  const cuload::failure full = start_on_a_quadro("96");
  CHECK(full.cause == "out_of_memory");
  CHECK(full.memory->total == 8ULL << 30U);
  for (const char* part : {"96 MiB of 8.00 GiB", "Quadro P4000 (6.1)", "this process",
                           "pid 4200042", "reserved 2.75 GiB (2953130803 bytes)"})
    CHECK_HAS(full.message, part);
  MESSAGE(full.message);
}

TEST_CASE("the solver that would not start, with 2.1 GiB free") {
  const cuload::failure other = start_on_a_quadro("2150");
  CHECK(other.cause == "unknown");
  CHECK_HAS(other.diagnosis->ruled_out.back(), "device memory (2.10 GiB");
  CHECK_HAS(other.message, "an unsupported device");
}

TEST_CASE("cuDNN 9.19 on a 6.1 device is unsupported_device") {
  put("driver", at("driver"));
  set_variable("STANDIN_GPUS", "Quadro P4000,6,1,8192,8000,0");
  cuload::configure(sites(wheels("cu13")).prepend(at("driver")));
  const cuload::failure old = cuload::cudnn_handle::try_create().error();
  CHECK(old.cause == "unsupported_device");
  CHECK_HAS(old.message, "cuDNN 9.10");
}

TEST_CASE("the examples explain themselves with no GPU, and link no CUDA library") {
  need_private_machine();
  if (read_file(build_path("bin/versions")).empty()) skip("the examples were not built");
  std::string sites;
  for (const std::string& site : wheels("cu13")) sites += site + ':';
  set_variable("PYTHONPATH", sites);
  CHECK_HAS(run("bin/versions", {}).text, "cublasGetProperty gives major 13");
  for (const std::string name : {"matrix_product", "linear_solve"}) {
    CHECK_HAS(run("bin/" + name, {}).text, "no NVIDIA driver is installed");
    CHECK_FALSE(has(run("/usr/bin/readelf", {"-d", build_path("bin/" + name)}).text, "libcu"));
  }
}
