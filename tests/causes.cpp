// Why a handle could not be created, on every platform. Each failure has the same status,
// CUSOLVER_STATUS_NOT_INITIALIZED.
#include <cuda.h>
#include <nvml.h>

#include <cuload/detail/start/survey/nvidia_api.hpp>

#include "support/diagnosis.hpp"

USES_PRIVATE_RECORDS;

TEST_CASE("cuload's own constants and structs match cuda.h and nvml.h") {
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
      {cu::invalid_value, CUDA_ERROR_INVALID_VALUE},
      {cu::deinitialized, CUDA_ERROR_DEINITIALIZED},
      {cu::profiler_disabled, CUDA_ERROR_PROFILER_DISABLED},
      {cu::call_requires_newer_driver, CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER},
      {cu::device_not_licensed, CUDA_ERROR_DEVICE_NOT_LICENSED},
      {cu::no_binary_for_gpu, CUDA_ERROR_NO_BINARY_FOR_GPU},
      {cu::ecc_uncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE},
      {cu::nvlink_uncorrectable, CUDA_ERROR_NVLINK_UNCORRECTABLE},
      {cu::jit_compiler_not_found, CUDA_ERROR_JIT_COMPILER_NOT_FOUND},
      {cu::unsupported_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION},
      {cu::jit_compilation_disabled, CUDA_ERROR_JIT_COMPILATION_DISABLED},
      {cu::shared_object_symbol_not_found, CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND},
      {cu::shared_object_init_failed, CUDA_ERROR_SHARED_OBJECT_INIT_FAILED},
      {cu::not_found, CUDA_ERROR_NOT_FOUND},
      {cu::not_permitted, CUDA_ERROR_NOT_PERMITTED},
      {cu::not_supported, CUDA_ERROR_NOT_SUPPORTED},
      {cu::mps_rpc_failure, CUDA_ERROR_MPS_RPC_FAILURE},
      {cu::mps_server_not_ready, CUDA_ERROR_MPS_SERVER_NOT_READY},
      {cu::mps_max_clients_reached, CUDA_ERROR_MPS_MAX_CLIENTS_REACHED},
      {cu::mps_max_connections_reached, CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED},
      {cu::mps_client_terminated, CUDA_ERROR_MPS_CLIENT_TERMINATED},
      {cu::key_rotation, CUDA_ERROR_KEY_ROTATION},
      {nv::insufficient_power, NVML_ERROR_INSUFFICIENT_POWER},
      {nv::irq_issue, NVML_ERROR_IRQ_ISSUE},
      {nv::gpu_is_lost, NVML_ERROR_GPU_IS_LOST},
      {nv::reset_required, NVML_ERROR_RESET_REQUIRED},
      {nv::geforce, NVML_BRAND_GEFORCE},
      {nv::geforce_rtx, NVML_BRAND_GEFORCE_RTX},
      {nv::titan, NVML_BRAND_TITAN},
      {nv::titan_rtx, NVML_BRAND_TITAN_RTX},
      {nv::vgpu_guest, NVML_GPU_VIRTUALIZATION_MODE_VGPU},
      {sizeof(nv::licensable_features), sizeof(nvmlGridLicensableFeatures_t)},
      {offsetof(nv::licensable_feature, is_enabled),
       offsetof(nvmlGridLicensableFeature_t, featureEnabled)},
      {sizeof(nv::field_value), sizeof(nvmlFieldValue_t)},
      {offsetof(nv::field_value, value), offsetof(nvmlFieldValue_t, value)},
      {nv::reboot_node, NVML_GPU_RECOVERY_ACTION_NODE_REBOOT},
      {offsetof(nv::field_value, status), offsetof(nvmlFieldValue_t, nvmlReturn)},
      {nv::reset_gpu, NVML_GPU_RECOVERY_ACTION_GPU_RESET},
      {nv::drain_and_reset, NVML_GPU_RECOVERY_ACTION_DRAIN_AND_RESET},
      {sizeof(nv::fabric_info), sizeof(nvmlGpuFabricInfo_t)},
      {offsetof(nv::fabric_info, state), offsetof(nvmlGpuFabricInfo_t, state)},
      {nv::fabric_not_started, NVML_GPU_FABRIC_STATE_NOT_STARTED},
      {nv::fabric_in_progress, NVML_GPU_FABRIC_STATE_IN_PROGRESS},
      {sizeof(nv::confidential_state), sizeof(nvmlConfComputeSystemState_t)},
      {offsetof(nv::confidential_state, is_enabled),
       offsetof(nvmlConfComputeSystemState_t, ccFeature)},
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

TEST_CASE("the free device memory makes memory the cause, a suspect, or ruled out") {
  put_machine({test_gpu{}.with_free_mib(900)});
  check_cause("out_of_memory", {"900 MiB of 8.00 GiB is free"});
  // Once a context exists, less memory is needed.
  set_standin(setting::context_device, 0);
  CHECK_HAS(check_cause("unknown").diagnosis->suspects.at(0), "device memory");
  set_gpus({test_gpu{}.with_free_mib(511)});
  check_cause("out_of_memory");
  set_gpus({test_gpu{}.with_free_mib(2048)});
  const cuload::failure failure =
      check_cause("unknown", {"ruled out", "device memory (2.00 GiB of"});
  CHECK(failure.diagnosis->suspects.empty());
}

TEST_CASE("without NVML the free memory comes from the context, or is unknown") {
  const std::string directory = put_machine({test_gpu{}.with_free_mib(96)});
  remove_path(join(directory, standin_name("nvml")));
  const cuload::failure failure = check_cause("unknown", {"free memory unknown, of 8.00 GiB"});
  CHECK_FALSE(failure.memory->free.has_value());
  set_standin(setting::context_device, 0);
  check_cause("out_of_memory", {"96 MiB"});
}

TEST_CASE("the memory shown is the right device's when CUDA renumbers them") {
  const test_gpu full = test_gpu{}.with_name("Full").with_free_mib(96);
  const test_gpu empty =
      test_gpu{}.with_name("Empty").with_capability(9, 0).with_total_mib(81920).with_free_mib(
          80000);
  put_machine({full, empty});
  set_variable("CUDA_VISIBLE_DEVICES", "1,0");
  CHECK(check_cause("unknown", {"other devices  1  Full"}).memory->free == 80000 * mebibyte);
  unset_variable("CUDA_VISIBLE_DEVICES");
  set_standin(setting::last_gpu_is_fastest, 1);
  CHECK(check_cause("unknown").diagnosis->device->name == "Empty");
  set_variable("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  CHECK(check_cause("out_of_memory").memory->free == 96 * mebibyte);
}

TEST_CASE("hidden devices, and MIG with no instance, are no_device") {
  put_machine({test_gpu{}.with_capability(8, 0)});
  for (const std::string value : {"-1", "7", ""}) {
    // Windows' C library cannot see an empty variable.
    if (value.empty() && on_windows) continue;
    set_variable("CUDA_VISIBLE_DEVICES", value);
    check_cause("no_device", {"CUDA_VISIBLE_DEVICES is \"" + value + '"'});
  }
  unset_variable("CUDA_VISIBLE_DEVICES");

  set_standin(setting::mig_mode, NVML_DEVICE_MIG_ENABLE);
  set_standin(setting::cuinit_result, CUDA_ERROR_NO_DEVICE);
  check_cause("no_device", {"MIG is on"});
  set_variable("CUDA_VISIBLE_DEVICES", "-1");
  check_cause("no_device", {"which leaves no device"});
  reset_standin(setting::mig_mode);

  set_variable("CUDA_VISIBLE_DEVICES", "0,0");
  set_standin(setting::cuinit_result, CUDA_ERROR_INVALID_DEVICE);
  check_cause("no_device", {"each once"});
}

TEST_CASE("a MIG instance is not shown with the memory of its whole GPU") {
  put_machine({test_gpu{}.with_capability(8, 0).with_total_mib(40960).with_free_mib(35000)});
  set_standin(setting::mig_mode, NVML_DEVICE_MIG_ENABLE);
  CHECK_FALSE(check_cause("unknown").memory->free.has_value());
}

TEST_CASE("an old driver, a stopped Fabric Manager and a sticky error each get their cause") {
  put_machine({test_gpu{}});
  set_driver_cuda(12, 9);
  check_cause("driver_too_old", {"12.9", "CUDA 13", "580"});
  set_driver_cuda(13, 0);

  set_standin(setting::cuinit_result, CUDA_ERROR_SYSTEM_NOT_READY);
  check_cause("device_access", {"Fabric Manager"});
  reset_standin(setting::cuinit_result);

  set_standin(setting::context_device, 0);
  set_standin(setting::sticky_error, CUDA_ERROR_ILLEGAL_ADDRESS);
  check_cause("earlier_error", {"CUDA_ERROR_ILLEGAL_ADDRESS"});
  set_standin(setting::sticky_error, CUDA_ERROR_UNKNOWN);
  CHECK_FALSE(has(check_cause("unknown").message, "an earlier error"));
  set_standin(setting::cuinit_result, CUDA_ERROR_LAUNCH_FAILED);
  check_cause("earlier_error", {"CUDA_ERROR_LAUNCH_FAILED"});
}

TEST_CASE("the fix for a full device depends on which process is known to fill it") {
  put_machine({test_gpu{}.with_free_mib(96)});
  set_standin(setting::other_processes, 1);
  // No process has that pid, so it is not known to be this user's.
  check_cause("out_of_memory", {"fix: wait for process (pid 4200042), or"});
  // This process has a context, yet NVML does not list its pid: the pids are the host's.
  set_standin(setting::context_device, 0);
  check_cause("out_of_memory", {"fix: free device memory", "; or wait for process"});
  reset_standin(setting::context_device);
  set_standin(setting::other_process_mib, 4);
  CHECK_FALSE(has(check_cause("out_of_memory").message, "stop"));
}

TEST_CASE("cuInit out of memory is blamed on the GPUs only if every one is full") {
  if (sanitized) skip("under AddressSanitizer that status has another cause");
  const test_gpu full = test_gpu{}.with_free_mib(10);
  put_machine({full, full.with_name("B")});
  set_standin(setting::cuinit_result, CUDA_ERROR_OUT_OF_MEMORY);
  check_cause("out_of_memory", {"each of the 2 GPUs"});
  set_gpus({full, test_gpu{}.with_name("B")});
  check_cause("unknown", {"memory or another resource"});
}

TEST_CASE("a device in exclusive mode is busy only if another process uses it") {
  put_machine({test_gpu{}.with_free_mib(7000).with_compute_mode(CU_COMPUTEMODE_EXCLUSIVE_PROCESS)});
  check_cause("unknown");
  set_standin(setting::other_processes, 1);
  check_cause("device_busy", {"4200042"});
}

TEST_CASE("hundreds of processes are all counted, and few are printed") {
  put_machine({test_gpu{}.with_free_mib(10)});
  set_standin(setting::other_processes, 300);
  const cuload::failure failure =
      check_cause("out_of_memory", {"296 more processes", "fix: wait for process (pid 4200042)"});
  CHECK(failure.memory->processes.size() == 300);
}

TEST_CASE("an integrated GPU's free memory is the host's") {
  put_machine({test_gpu{}.with_name("Orin").with_capability(8, 7).with_free_mib(0)});
  set_standin(setting::integrated, 1);
  set_standin(setting::create_status, CUSOLVER_STATUS_NOT_INITIALIZED);
  const cuload::failure failure = cuload::cusolver_dn_handle::try_create().error();
  CHECK(failure.memory->shared_with_host);
  CHECK(failure.memory->free == failure.memory->host_available);
  CHECK_HAS(failure.message, "shared with the host");
}
