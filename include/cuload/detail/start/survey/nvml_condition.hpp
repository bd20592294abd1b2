// What NVML knows of a GPU's kind, its licence and its health.
#pragma once

#include "evidence.hpp"
#include "nvml_session.hpp"

CULOAD_BEGIN_DETAIL

constexpr bool means_broken_hardware(int status) {
  return status == nv::gpu_is_lost || status == nv::reset_required ||
         status == nv::insufficient_power || status == nv::irq_issue;
}

/// A GPU that has failed since CUDA started is still among its devices, but NVML has no handle.
inline int read_fault(const nvml_session& nvml, const string& uuid) {
  if (nvml.status() != nv::success || uuid.empty()) return nv::success;
  void* device = nullptr;
  const int status = nvml.code().call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device);
  return means_broken_hardware(status) ? status : nv::success;
}

/// A GPU that is passed through whole computes without a licence, whatever its driver offers.
inline bool is_unlicensed_vgpu(const nvml_session& nvml, void* device) {
  int mode = 0;
  if (!nvml.call("nvmlDeviceGetVirtualizationMode", device, &mode) || mode != nv::vgpu_guest) {
    return false;
  }
  nv::licensable_features all = {};
  if (!nvml.call("nvmlDeviceGetGridLicensableFeatures_v4", device, &all)) return false;
  bool needs_licence = false;
  for (std::size_t i = 0; i < all.count && i < std::size(all.features); ++i) {
    if (all.features[i].is_licensed != 0) return false;
    if (all.features[i].is_enabled != 0) needs_licence = true;
  }
  return all.is_supported != 0 && needs_licence;
}

inline bool awaits_recovery(const nvml_session& nvml, void* device) {
  nv::field_value action = {};
  action.field = nv::recovery_action_field;
  if (!nvml.call("nvmlDeviceGetFieldValues", device, 1, &action)) return false;
  if (action.status != nv::success) return false;
  return action.value == nv::reset_gpu || action.value == nv::reboot_node ||
         action.value == nv::drain_and_reset;
}

/// GPUs before Hopper do not say.
inline bool awaits_fabric(const nvml_session& nvml, void* device) {
  nv::fabric_info fabric = {};
  if (!nvml.call("nvmlDeviceGetGpuFabricInfo", device, &fabric)) return false;
  return fabric.state == nv::fabric_not_started || fabric.state == nv::fabric_in_progress;
}

/// Under confidential computing the GPUs take no work until someone has declared them ready.
inline bool awaits_attestation(const nvml_session& nvml) {
  nv::confidential_state state = {};
  if (!nvml.call("nvmlSystemGetConfComputeState", &state) || state.is_enabled == 0) return false;
  unsigned accepts_work = 1;
  return nvml.call("nvmlSystemGetConfComputeGpusReadyState", &accepts_work) && accepts_work == 0;
}

inline void read_condition(const nvml_session& nvml, void* device, gpu_state& gpu) {
  int brand = nv::unknown_brand;
  const int status = nvml.code().call("nvmlDeviceGetBrand", device, &brand);
  if (status == nv::success) gpu.brand = brand;
  if (means_broken_hardware(status)) gpu.fault = status;
  gpu.lacks_licence = is_unlicensed_vgpu(nvml, device);
  gpu.awaits_recovery = awaits_recovery(nvml, device);
  unsigned long long errors = 0;
  if (nvml.call("nvmlDeviceGetTotalEccErrors", device, nv::uncorrected_errors,
                nv::since_driver_loaded, &errors)) {
    gpu.uncorrected_errors = errors;
  }
}

CULOAD_END_DETAIL
