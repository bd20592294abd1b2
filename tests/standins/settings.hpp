// The environment variables through which a test scripts the stand-ins. Each contains a number,
// unless its comment says otherwise; unset means 0. Both sides include this file.
#pragma once

namespace setting {

// Every stand-in.

/// The path of a file that gets one line for each event, such as "loaded" or "create".
constexpr const char* log_file = "STANDIN_LOG";

// The libraries: library.cpp.

/// The status that each create function returns.
constexpr const char* create_status = "STANDIN_CREATE";
/// The status that each SetStream function returns.
constexpr const char* set_stream_status = "STANDIN_STREAM";
/// For how long a library's static constructor runs.
constexpr const char* constructor_seconds = "STANDIN_SLOW_START";

// The driver: driver.cpp.

/// The CUresult that cuInit returns.
constexpr const char* cuinit_result = "STANDIN_INIT";
/// If 1, cuInit aborts the process.
constexpr const char* cuinit_crashes = "STANDIN_INIT_CRASHES";
/// What cuDriverGetVersion reports: 1000 * major + 10 * minor. Unset means CUDA 13.2.
constexpr const char* driver_cuda_version = "STANDIN_CUDA";
/// If 1, it has the private functions that the CUDA runtime starts with.
constexpr const char* serves_runtime = "STANDIN_SERVES_RUNTIME";
/// The device of the current context. Unset means that there is no context.
constexpr const char* context_device = "STANDIN_CONTEXT";
/// The CUresult that cuDevicePrimaryCtxRetain returns.
constexpr const char* retain_result = "STANDIN_RETAIN";
/// The CUresult that an earlier kernel left in that context.
constexpr const char* sticky_error = "STANDIN_STICKY";
/// If 1, the last GPU on the bus is the fastest, so CUDA numbers the GPUs in reverse.
constexpr const char* last_gpu_is_fastest = "STANDIN_LAST_GPU_IS_FASTEST";

// NVML: nvml.cpp.

/// The nvmlReturn_t that nvmlInit returns.
constexpr const char* nvml_init_result = "STANDIN_NVML";
/// NVML_DEVICE_MIG_ENABLE or NVML_DEVICE_MIG_DISABLE.
constexpr const char* mig_mode = "STANDIN_MIG";
/// How many instances each GPU in MIG mode has.
constexpr const char* mig_instances = "STANDIN_MIG_INSTANCES";
/// The bus index of a GPU that `mig_mode` leaves out. Unset means none.
constexpr const char* gpu_without_mig = "STANDIN_GPU_WITHOUT_MIG";
/// An nvmlBrandType_t.
constexpr const char* brand = "STANDIN_BRAND";
/// An nvmlGpuVirtualizationMode_t.
constexpr const char* virtualization = "STANDIN_VIRTUALIZATION";
/// If 1, the GPUs have their vGPU licence.
constexpr const char* licensed = "STANDIN_LICENSED";
/// The nvmlReturn_t for the handle of the first GPU on the bus.
constexpr const char* first_gpu_result = "STANDIN_FIRST_GPU";
/// The count of uncorrected ECC errors since the driver was loaded.
constexpr const char* uncorrected_errors = "STANDIN_ECC_ERRORS";
/// An nvmlDeviceGpuRecoveryAction_t.
constexpr const char* recovery_action = "STANDIN_RECOVERY";
/// An nvmlGpuFabricState_t.
constexpr const char* fabric_state = "STANDIN_FABRIC";
/// If 1, confidential computing is on.
constexpr const char* confidential = "STANDIN_CONFIDENTIAL";
/// If 1, the GPUs have been set to ready for it.
constexpr const char* attested = "STANDIN_ATTESTED";
/// How many of the other processes, the last ones, are MPS clients too.
constexpr const char* mps_clients = "STANDIN_MPS_CLIENTS";
/// The pid of the first other process. Unset means 4200042, which no process has.
constexpr const char* first_other_pid = "STANDIN_FIRST_PID";
/// How many other processes use each GPU. Their pids count up from the first.
constexpr const char* other_processes = "STANDIN_OTHER_PROCESSES";
/// The device memory that each of them uses. Unset means 1024.
constexpr const char* other_process_mib = "STANDIN_OTHER_PROCESS_MIB";
/// The device memory that this process uses.
constexpr const char* own_process_mib = "STANDIN_OWN_MIB";

// The GPUs, for the driver and NVML: gpus.hpp.

/// A path. While there is a file at it, no GPU has any free memory.
constexpr const char* full_while_exists = "STANDIN_FULL_WHILE";
/// If 1, the GPUs share the host's memory, as on Jetson.
constexpr const char* integrated = "STANDIN_INTEGRATED";
constexpr const char* gpu_count = "STANDIN_GPU_COUNT";

// One of each for every GPU. Its position on the bus ends the name: STANDIN_GPU_NAME_0.
constexpr const char* gpu_name = "STANDIN_GPU_NAME_";  ///< Text.
constexpr const char* gpu_major = "STANDIN_GPU_MAJOR_";
constexpr const char* gpu_minor = "STANDIN_GPU_MINOR_";
constexpr const char* gpu_total_mib = "STANDIN_GPU_TOTAL_MIB_";
constexpr const char* gpu_free_mib = "STANDIN_GPU_FREE_MIB_";
constexpr const char* gpu_compute_mode = "STANDIN_GPU_COMPUTE_MODE_";  ///< A CUcomputemode.

}  // namespace setting
