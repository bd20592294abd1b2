// NVIDIA's own Arm wheels, and Jetson's directories.
#include "linker/tiny_elf.hpp"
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

TEST_CASE("with glibc before 2.35, run keeps a call that returns a struct from crashing") {
  if (!emulated) skip("it starts the old glibc under qemu");
  const std::string root = fetched("arm-glibc217") + "/aarch64-conda-linux-gnu/sysroot";
  const strings program = {"qemu-aarch64",
                           "-L",
                           root,
                           "-E",
                           "LD_LIBRARY_PATH=" + root + "/lib64",
                           build_path("tests/standins/old_glibc_program")};
  const auto status_after = [&](const std::string& starter, strings words) {
    words.insert(words.end(), program.begin(), program.end());
    return run(starter, words).status;
  };
  constexpr int works = 42;
  REQUIRE(status_after("/usr/bin/env", {}) == works);
  REQUIRE(status_after("/usr/bin/env",
                       {"LD_AUDIT=" + build_path("lib/cuload/libcuload_audit.so")}) != works);

  tiny::elf_file cudart;  // the stand-in needs a later glibc
  cudart.soname = "libcudart.so.12";
  set_variable("CUDA_HOME",
               parent(write_file(at("toolkit/libcudart.so.12"), tiny::bytes_of(cudart))));
  set_variable("QEMU_SET_ENV", "LD_PRELOAD=" + standin("old_glibc"));
  CHECK(status_after("bin/cuload", {"run", "--"}) == works);
  CHECK(status_after("bin/cuload", {"run", "cudart", "--"}) == works);
}
