// Causes and faults that need a machine, or a process, of the test's own.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/diagnosis.hpp"

namespace {

const char* const one_gpu = "A,8,6,8192,8000,0";

void limit(int resource, rlim_t value) {
  rlimit limits = {};
  getrlimit(resource, &limits);
  limits.rlim_cur = value;
  REQUIRE(setrlimit(resource, &limits) == 0);
}

void need_address_limit() {
  if (emulated || sanitized) skip("an emulator or a sanitizer needs more addresses than the limit");
}

}  // namespace

TEST_CASE("an upgraded driver over the old kernel module is a mismatch, with both versions") {
  set_kernel_module("575.57.08");
  const std::string driver = join(put_machine(one_gpu), "libcuda.so.1");
  link(write_file(at("machine/libcuda.so.595.45.04"), read_file(driver)), driver);
  set_variable("STANDIN_INIT", "803");
  check_cause("driver_mismatch", {"575.57.08", "595.45.04", "reboot"});
  set_variable("STANDIN_INIT", "804");
  check_cause("driver_mismatch", {"575.57.08", "595.45.04", "cuda-compat"});
}

TEST_CASE("a missing uvm node and an unreadable one are device_access") {
  need_private_machine();
  put_machine(one_gpu);
  chmod(write_file("/dev/nvidiactl", "").c_str(), 0666);
  set_variable("STANDIN_INIT", "999");
  check_cause("device_access", {"/dev/nvidia-uvm is missing", "nvidia-modprobe"});
  chmod(write_file("/dev/nvidia-uvm", "").c_str(), 0666);
  if (chown(write_file("/dev/nvidia0", "").c_str(), 0, 44) != 0)
    skip("it needs a group other than root");
  set_variable("STANDIN_INIT", "100");
  CHECK(in_child([] {
          drop_privileges();
          const cuload::failure denied = cuload::cusolver_dn_handle::try_create().error();
          return denied.cause == "device_access" && has(denied.message, "/dev/nvidia0") &&
                         has(denied.message, "usermod -aG video")
                     ? 0
                     : 1;
        }) == 0);
  // Another job's GPU is closed on purpose.
  chmod(write_file("/dev/nvidia1", "").c_str(), 0666);
  CHECK(in_child([] {
          drop_privileges();
          return cuload::cusolver_dn_handle::try_create().error().cause == "no_device" ? 0 : 1;
        }) == 0);
}

TEST_CASE("a child of a process that started CUDA is told so, and leaves handles alone") {
  put_machine(one_gpu);
  REQUIRE(cuload::devices().size() == 1);
  std::optional<cuload::cublas_handle> inherited{std::in_place};
  set_variable("STANDIN_CREATE", "1");
  CHECK(in_child([&] {
          inherited.reset();
          return cuload::cublas_handle::try_create().error().cause == "forked" ? 0 : 1;
        }) == 0);
  CHECK(logged("destroy") == 0);
}

TEST_CASE("a low ulimit -v is host_memory, with the limit") {
  need_address_limit();
  put_machine(one_gpu);
  limit(RLIMIT_AS, 2ULL << 30U);
  set_variable("STANDIN_INIT", "2");
  CHECK(
      check_cause("host_memory", {"2.00 GiB", "ulimit -v unlimited"}).memory->address_space_limit ==
      2ULL << 30U);
  unset_variable("STANDIN_INIT");
  check_cause("host_memory", {});
  set_variable("STANDIN_GPUS", "A,8,6,8192,96,0");
  check_cause("out_of_memory", {"suspect        this process may map only 2.00 GiB"});
}

TEST_CASE("cuInit out of memory under AddressSanitizer gets the shadow gap hint") {
  if (!sanitized) skip("it needs the asan preset");
  put_machine(one_gpu);
  set_variable("STANDIN_INIT", "2");
  check_cause("host_memory", {"protect_shadow_gap=0"});
}

TEST_CASE("a library too large for the address limit says so, and loads once it is lifted") {
  need_address_limit();
  const cuload::resolver resolver{sites(wheels("cu13"))};
  const cuload::plan plan = resolver.resolve(request{}.need("cublas"));
  limit(RLIMIT_AS, 200U << 20U);
  const auto loaded = resolver.try_load(plan);
  REQUIRE_FALSE(loaded.has_value());
  CHECK_HAS(loaded.error().message, "may map only 200 MiB");
  limit(RLIMIT_AS, RLIM_INFINITY);
  CHECK(resolver.try_load(plan).has_value());
}

TEST_CASE("with no descriptors left the error says so, and two are enough") {
  if (sanitized) skip("a sanitizer needs descriptors of its own");
  cuload::configure(directories({put_solver(at("a"), 13)}));
  limit(RLIMIT_NOFILE, 32);
  int last = -1;
  for (int next = 0; (next = open("/dev/null", O_RDONLY)) >= 0;) last = next;
  CHECK_HAS(cuload::try_load<cuload::cusolver>().error().message, "Too many open files");
  for (int i = 0; i < 2; ++i) close(last - i);
  CHECK(cuload::try_load<cuload::cusolver>().has_value());
  limit(RLIMIT_NOFILE, 256);
}

TEST_CASE("loading and the diagnosis work with no /proc") {
  if (sanitized) skip("a sanitizer needs /proc");
  put_machine("A,8,6,8192,96,0");
  replace_directory("/proc");
  CHECK_FALSE(check_cause("out_of_memory", {}).memory->host_available.has_value());
  set_variable("CULOAD_PATH", at("machine"));
  CHECK(plan_of(search_path::defaults(), request{}.need("cudart")).libraries().size() == 2);
}

TEST_CASE("a set-uid program ignores the environment") {
  if (getuid() != 0 || emulated || sanitized)
    skip("it needs root, to make a plain set-uid program");
  put("cudart12", at("a"));
  replace_directory(parent(write_file(at("bin/x"), "")));
  const std::string program = write_file(at("bin/cuload"), read_file(build_path("bin/cuload")));
  set_variable("CULOAD_PATH", at("a"));
  chmod(program.c_str(), 0755);
  CHECK(run(program, {"find", "cudart"}).status == 0);
  if (chown(program.c_str(), 65534, 65534) != 0) skip("it needs a user other than root");
  chmod(program.c_str(), 04755);
  CHECK(run(program, {"find", "cudart"}).status == 1);
}

TEST_CASE("past the limit on folders comes a quick refusal, in little memory") {
  need_address_limit();
  strings many;
  for (int i = 0; i < 100'100; ++i) many.push_back("/absent/" + std::to_string(i));
  limit(RLIMIT_AS, 512U << 20U);
  limit(RLIMIT_CPU, 60);
  CHECK_HAS(failure_of(sites(many), request{}.need("cublas")).message, "more than 100000 folders");
}

TEST_CASE("a huge sparse file and a huge RECORD are not read whole") {
  need_address_limit();
  const std::string path =
      put_wheel(at("site"), "nvidia_cuda_runtime_cu12", "12.9.79", "cuda_runtime", {"cudart12"});
  REQUIRE(truncate(path.c_str(), 1LL << 36U) == 0);
  REQUIRE(truncate(at("site/nvidia_cuda_runtime_cu12-12.9.79.dist-info/RECORD").c_str(),
                   1LL << 36U) == 0);
  limit(RLIMIT_AS, 256U << 20U);
  limit(RLIMIT_CPU, 20);
  CHECK(chosen(plan_of(sites({at("site")}), request{}.need("cudart")), "cudart").path == path);
}
