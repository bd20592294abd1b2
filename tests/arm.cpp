// NVIDIA's own Arm wheels, and Jetson's directories.
#include "support/support.hpp"

namespace {

void check_wheels(const std::string& set, int cuda, const std::string& cusolver_version) {
  const cuload::loaded_set loaded =
      load_from(sites(wheels(set)), request{}.need("cusolver").need("cudart"));
  CHECK(loaded.cuda() == cuda);
  CHECK(loaded.get("cusolver").version().str() == cusolver_version);
  check_mapped(loaded, fetched(set));
  need_private_machine();
  CHECK(cuload::try_start(loaded.get("cusolver")).error().cause == "no_driver");
}

}  // namespace

TEST_CASE("the real Arm wheels of CUDA 12 load") { check_wheels("arm12", 12, "11.7.5"); }

TEST_CASE("the real Arm wheels of CUDA 13 load") { check_wheels("arm13", 13, "12.0.4"); }

TEST_CASE("the real x86-64 wheels are refused as wrong_machine") {
  CHECK(failure_of(sites(wheels("cu13")), request{}.need("cublas")).cause == "wrong_machine");
}

TEST_CASE("an older Jetson's toolkit and driver are found") {
  const std::string cudart = read_file(standin("cudart12"));
  const std::string driver = read_file(standin("driver"));
  replace_directory("/usr/local");
  replace_directory("/usr/lib");
  write_file("/usr/local/cuda-12.6/targets/aarch64-linux/lib/libcudart.so.12", cudart);
  write_file("/usr/lib/aarch64-linux-gnu/tegra/libcuda.so.1", driver);
  const cuload::plan plan = plan_of(search_path::defaults(), request{}.need("cudart"));
  CHECK_HAS(chosen(plan, "cudart").path, "targets/aarch64-linux");
  CHECK_HAS(chosen(plan, "driver").path, "tegra");
}
