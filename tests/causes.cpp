// Why a handle could not be created, on every platform. Each failure has the same status.
#include <cuda.h>
#include <nvml.h>

#include <cuload/detail/diagnose/nvidia_api.hpp>

#include "support/diagnosis.hpp"

TEST_CASE("the diagnosis declares what cuda.h and nvml.h do") {
  namespace cu = cuload::detail::cu;
  namespace nv = cuload::detail::nv;
  const std::pair<std::size_t, std::size_t> same[] = {
      {cu::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY},
      {cu::not_initialized, CUDA_ERROR_NOT_INITIALIZED},
      {cu::stub_library, CUDA_ERROR_STUB_LIBRARY},
      {cu::device_unavailable, CUDA_ERROR_DEVICE_UNAVAILABLE},
      {cu::no_device, CUDA_ERROR_NO_DEVICE},
      {cu::invalid_device, CUDA_ERROR_INVALID_DEVICE},
      {cu::invalid_context, CUDA_ERROR_INVALID_CONTEXT},
      {cu::operating_system, CUDA_ERROR_OPERATING_SYSTEM},
      {cu::system_not_ready, CUDA_ERROR_SYSTEM_NOT_READY},
      {cu::system_driver_mismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH},
      {cu::compat_not_supported, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE},
      {cu::mps_connection_failed, CUDA_ERROR_MPS_CONNECTION_FAILED},
      {cu::unknown, CUDA_ERROR_UNKNOWN},
      {cu::integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED},
      {cu::compute_mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE},
      {cu::capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {cu::capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {cu::prohibited, CU_COMPUTEMODE_PROHIBITED},
      {cu::prohibited, NVML_COMPUTEMODE_PROHIBITED},
      {cu::exclusive_process, CU_COMPUTEMODE_EXCLUSIVE_PROCESS},
      {cu::exclusive_process, NVML_COMPUTEMODE_EXCLUSIVE_PROCESS},
      {sizeof(cu::uuid), sizeof(CUuuid)},
      {sizeof(int), sizeof(CUdevice)},
      {nv::no_permission, NVML_ERROR_NO_PERMISSION},
      {nv::insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE},
      {nv::version_mismatch, NVML_ERROR_LIB_RM_VERSION_MISMATCH},
      {sizeof(nv::memory), sizeof(nvmlMemory_t)},
      {offsetof(nv::memory, free), offsetof(nvmlMemory_t, free)},
      {sizeof(nv::memory_v2), sizeof(nvmlMemory_v2_t)},
      {offsetof(nv::memory_v2, free), offsetof(nvmlMemory_v2_t, free)},
      {nv::memory_v2_version, nvmlMemory_v2},
      {sizeof(nv::process), sizeof(nvmlProcessInfo_v2_t)},
      {16, sizeof(nvmlProcessInfo_v1_t)},
      {offsetof(nv::process, bytes), offsetof(nvmlProcessInfo_t, usedGpuMemory)}};
  for (const auto& [ours, theirs] : same) CHECK(ours == theirs);
}

TEST_CASE("memory is the cause, a suspect or ruled out by what is free") {
  put_machine("A,8,6,8192,900,0");
  check_cause("out_of_memory", {"900 MiB of 8.00 GiB is free"});
  set_variable("STANDIN_CONTEXT", "0");
  CHECK_HAS(check_cause("unknown", {}).diagnosis->suspects.at(0), "device memory");
  set_variable("STANDIN_GPUS", "A,8,6,8192,511,0");
  check_cause("out_of_memory", {});
  set_variable("STANDIN_GPUS", "A,8,6,8192,2048,0");
  CHECK(check_cause("unknown", {"ruled out", "device memory (2.00 GiB of"})
            .diagnosis->suspects.empty());
}

TEST_CASE("with no NVML a context gives the figures, and with neither they are unknown") {
  remove_path(join(put_machine("A,8,6,8192,96,0"), name_of(standin("nvml"))));
  CHECK_FALSE(
      check_cause("unknown", {"free memory unknown, of 8.00 GiB"}).memory->free.has_value());
  set_variable("STANDIN_CONTEXT", "0");
  check_cause("out_of_memory", {"96 MiB"});
}

TEST_CASE("the memory shown is the right device's when CUDA renumbers them") {
  put_machine("Full,8,6,8192,96,0;Empty,9,0,81920,80000,0");
  set_variable("CUDA_VISIBLE_DEVICES", "1,0");
  CHECK(check_cause("unknown", {"other devices  1  Full"}).memory->free == 80000ULL << 20U);
  unset_variable("CUDA_VISIBLE_DEVICES");
  set_variable("STANDIN_ORDER", "reversed");
  CHECK(check_cause("unknown", {}).diagnosis->device->name == "Empty");
  set_variable("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  CHECK(check_cause("out_of_memory", {}).memory->free == 96U << 20U);
}

TEST_CASE("hidden devices and MIG with no instance are no_device") {
  put_machine("A,8,0,8192,8000,0");
  for (const std::string value : {"-1", "7", ""}) {
    // Windows has no empty variable that its C library can see.
    if (value.empty() && on_windows) continue;
    set_variable("CUDA_VISIBLE_DEVICES", value);
    check_cause("no_device", {"CUDA_VISIBLE_DEVICES is \"" + value + '"'});
  }
  unset_variable("CUDA_VISIBLE_DEVICES");
  set_variable("STANDIN_MIG", "1");
  set_variable("STANDIN_INIT", "100");
  check_cause("no_device", {"MIG is on"});
  set_variable("CUDA_VISIBLE_DEVICES", "-1");
  check_cause("no_device", {"which leaves no device"});
  unset_variable("STANDIN_MIG");
  set_variable("CUDA_VISIBLE_DEVICES", "0,0");
  set_variable("STANDIN_INIT", "101");
  check_cause("no_device", {"each once"});
}

TEST_CASE("a MIG instance is not given the memory of its card") {
  put_machine("A,8,0,40960,35000,0");
  set_variable("STANDIN_MIG", "1");
  CHECK_FALSE(check_cause("unknown", {}).memory->free.has_value());
}

TEST_CASE("an old driver, a stopped Fabric Manager and a spoilt context are each told") {
  put_machine("A,8,6,8192,8000,0");
  set_variable("STANDIN_CUDA", "12090");
  check_cause("driver_too_old", {"12.9", "CUDA 13", "580"});
  set_variable("STANDIN_CUDA", "13000");
  set_variable("STANDIN_INIT", "802");
  check_cause("device_access", {"Fabric Manager"});
  unset_variable("STANDIN_INIT");
  set_variable("STANDIN_CONTEXT", "0");
  set_variable("STANDIN_STICKY", "700");
  check_cause("earlier_error", {"CUDA_ERROR_ILLEGAL_ADDRESS"});
  set_variable("STANDIN_STICKY", "999");
  CHECK_FALSE(has(check_cause("unknown", {}).message, "an earlier error"));
  set_variable("STANDIN_INIT", "719");
  check_cause("earlier_error", {"CUDA_ERROR_LAUNCH_FAILED"});
}

TEST_CASE("the advice for a full device goes by who is known to fill it") {
  put_machine("A,8,6,8192,96,0");
  set_variable("STANDIN_HOLDERS", "1");
  check_cause("out_of_memory", {"fix: stop process (pid 4200042), or"});
  // A context, and no entry under this process's id: the ids are the host's.
  set_variable("STANDIN_CONTEXT", "0");
  check_cause("out_of_memory", {"fix: free device memory", "unless that is this one"});
  unset_variable("STANDIN_CONTEXT");
  set_variable("STANDIN_HELD_MIB", "4");
  CHECK_FALSE(has(check_cause("out_of_memory", {}).message, "stop"));
}

TEST_CASE("cuInit out of memory is the GPUs' doing if every one is full") {
  if (sanitized) skip("under AddressSanitizer that status has another cause");
  put_machine("A,8,6,8192,10,0;B,8,6,8192,10,0");
  set_variable("STANDIN_INIT", "2");
  check_cause("out_of_memory", {"each of the 2 GPUs"});
  set_variable("STANDIN_GPUS", "A,8,6,8192,10,0;B,8,6,8192,8000,0");
  check_cause("host_memory", {});
}

TEST_CASE("a device in exclusive mode is busy only if another process holds it") {
  put_machine("A,8,6,8192,7000,3");
  check_cause("unknown", {});
  set_variable("STANDIN_HOLDERS", "1");
  check_cause("device_busy", {"4200042"});
}

TEST_CASE("hundreds of processes are all counted, and few are printed") {
  put_machine("A,8,6,8192,10,0");
  set_variable("STANDIN_HOLDERS", "300");
  CHECK(check_cause("out_of_memory", {"296 more processes", "fix: stop process (pid 4200042)"})
            .memory->processes.size() == 300);
}

TEST_CASE("an integrated GPU's memory is the host's") {
  put_machine("Orin,8,7,8192,0,0");
  set_variable("STANDIN_INTEGRATED", "1");
  set_variable("STANDIN_CREATE", "1");
  const cuload::failure failed = cuload::cusolver_dn_handle::try_create().error();
  CHECK(failed.memory->shared_with_host);
  CHECK(failed.memory->free == failed.memory->host_available);
  CHECK_HAS(failed.message, "shared with the host");
}
