// What each status of start-up says by itself, and the next step. Those that the evidence always
// refines (34, 46, 100, 101, 803, 804 and 805) are with the rules of their topics.
#pragma once

#include <cuload/detail/device_code/actions.hpp>
#include <cuload/detail/start/actions.hpp>

#include "local_fixes.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

/// From an ordinary call, a status such as "not supported" says nothing of the machine.
enum class counts_from { init, any_call };

struct status_row {
  int status;
  counts_from source;
  cuload::cause cause;
  kind what;
  action_id step;
  action_id administrators_step = nullptr;
};

// clang-format off
inline constexpr status_row status_rows[] = {
    {cu::invalid_value, counts_from::init, cause::unknown, kind::init_refused_arguments, action::check_interposers},
    {cu::out_of_memory, counts_from::init, cause::unknown, kind::init_lacked_resource, action::check_memory_limits},
    {cu::not_initialized, counts_from::init, cause::unknown, kind::init_did_not_complete, action::run_nvidia_smi, action::read_kernel_log},
    {cu::deinitialized, counts_from::init, cause::unknown, kind::driver_shutting_down, action::call_before_exit},
    {cu::profiler_disabled, counts_from::init, cause::unknown, kind::profiler_in_the_way, action::check_interposers},
    {cu::call_requires_newer_driver, counts_from::init, cause::driver_too_old, kind::driver_lacks_feature, action::use_older_build, action::update_driver},
    {cu::device_not_licensed, counts_from::any_call, cause::device_access, kind::licence_refused, action::check_licence, action::repair_licence},
    {cu::no_binary_for_gpu, counts_from::init, cause::unsupported_device, kind::device_unsupported, action::use_supporting_program},
    {cu::ecc_uncorrectable, counts_from::any_call, cause::device_fault, kind::memory_error, action::avoid_faulty_gpu, action::reset_gpu},
    {cu::nvlink_uncorrectable, counts_from::any_call, cause::device_fault, kind::nvlink_error, action::avoid_faulty_gpu, action::read_kernel_log},
    {cu::jit_compiler_not_found, counts_from::any_call, cause::no_driver, kind::ptx_compiler_missing, action::provide_ptx_compiler},
    {cu::unsupported_ptx_version, counts_from::init, cause::driver_too_old, kind::driver_lacks_feature, action::use_older_build, action::update_driver},
    {cu::jit_compilation_disabled, counts_from::init, cause::unsupported_device, kind::jit_turned_off, action::allow_jit},
    {cu::shared_object_symbol_not_found, counts_from::init, cause::unknown, kind::driver_part_failed, action::check_driver_files},
    {cu::shared_object_init_failed, counts_from::init, cause::unknown, kind::driver_part_failed, action::check_driver_files},
    {cu::operating_system, counts_from::init, cause::unknown, kind::system_call_failed, action::trace_system_calls},
    {cu::not_found, counts_from::init, cause::unknown, kind::driver_part_failed, action::check_driver_files},
    {cu::not_permitted, counts_from::init, cause::unknown, kind::start_not_permitted, action::trace_system_calls},
    {cu::not_supported, counts_from::init, cause::unknown, kind::start_not_supported, action::check_gpu_computes},
    {cu::system_not_ready, counts_from::any_call, cause::device_access, kind::service_not_running, action::wait_for_boot, action::start_fabric_manager},
    {cu::mps_rpc_failure, counts_from::any_call, cause::device_access, kind::mps_request_failed, action::restart_mps_client},
    {cu::mps_server_not_ready, counts_from::any_call, cause::device_busy, kind::mps_not_ready, action::restart_mps_client},
    {cu::mps_max_clients_reached, counts_from::any_call, cause::device_busy, kind::mps_has_no_room, action::use_fewer_mps_clients},
    {cu::mps_max_connections_reached, counts_from::any_call, cause::device_busy, kind::mps_has_no_connections, action::use_fewer_connections},
    {cu::mps_client_terminated, counts_from::any_call, cause::earlier_error, kind::mps_ended_client, action::restart_mps_client},
    {cu::key_rotation, counts_from::init, cause::device_fault, kind::key_rotation_failed, action::avoid_faulty_gpu, action::read_kernel_log},
    {cu::fabric_not_ready, counts_from::any_call, cause::device_access, kind::fabric_not_ready, action::wait_for_fabric, action::start_fabric_manager},
    {cu::unknown, counts_from::init, cause::unknown, kind::driver_failed_inside, action::run_nvidia_smi, action::read_kernel_log},
};
// clang-format on

inline bool has_row(int status) {
  return std::any_of(std::begin(status_rows), std::end(status_rows),
                     [&](const status_row& row) { return row.status == status; });
}

/// The row for the driver's error; null if it has none.
inline const status_row* row_of_status(const evidence& seen) {
  for (const status_row& row : status_rows) {
    if (row.status != driver_error(seen)) continue;
    if (row.source == counts_from::any_call || init_failed(seen)) return &row;
  }
  return nullptr;
}

inline fix next_step(const status_row& row, const evidence& seen) {
  if (!row.administrators_step) return fix(row.step);
  return first_then_administrator(seen, row.step, row.administrators_step);
}

/// The rule for what NVML knows of a system that is not ready. Failing that, the status's row
/// counts.
inline rule_result why_not_ready(const evidence& seen) {
  if (seen.init_status != cu::system_not_ready) return cannot_tell();
  for (const gpu_state& gpu : seen.installed) {
    if (!gpu.awaits_fabric) continue;
    return found(problem(kind::fabric_not_joined).with_expected(gpu.index),
                 next_step(*row_of_status(seen), seen));
  }
  if (!seen.awaits_attestation) return cannot_tell();
  return found(problem(kind::confidential_gpus_not_ready),
               by_administrator(seen, action::attest_gpus));
}

/// The rule for the statuses that name `Cause`.
template <cause Cause>
rule_result status_says(const evidence& seen) {
  const status_row* row = row_of_status(seen);
  if (!row || row->cause != Cause) return cannot_tell();
  return found(problem(row->what), next_step(*row, seen));
}

}  // namespace causes
CULOAD_END_DETAIL
