// Everything that can be wrong. failures/text/problem_text.hpp has one sentence for each kind,
// which also shows the fields of `problem` that the kind uses.
#pragma once

#include <cuload/enums.hpp>
#include <initializer_list>

CULOAD_BEGIN_DETAIL

// Kinds are numbered in groups, and the group is the public `reason`. So a kind that is added to a
// group needs no other table.
inline constexpr int kinds_per_group = 100;
inline constexpr int invalid_request_group = 50;
inline constexpr int warning_group = 51;
inline constexpr int machine_group = 52;

constexpr int first_of(reason group) { return static_cast<int>(group) * kinds_per_group; }
constexpr int first_of(int group) { return group * kinds_per_group; }

enum class problem_kind {
  file_missing = first_of(reason::unreadable),
  dangling_link,
  missing_from_wheel,  // its RECORD lists it
  cannot_open,
  cannot_read,
  not_executable,
  changed_since_planned,
  search_starved,      // of descriptors or memory
  search_interrupted,  // by an I/O error

  directory = first_of(reason::not_a_library),
  special_file,
  empty_file,
  text_file,
  git_lfs_pointer,
  link_unpacked_as_text,
  static_archive,
  thin_archive,
  object_file,
  executable,
  refuses_dlopen,  // DF_1_NOOPEN
  unknown_format,
  not_bitcode,
  not_an_archive,
  unknown_code_format,  // none of those that may contain device code
  damaged_tables,
  damaged_device_code,

  truncated = first_of(reason::truncated),

  other_processor = first_of(reason::wrong_machine),
  unknown_processor,
  built_for_32_bits,
  big_endian,
  other_os_abi,
  segments_not_page_aligned,
  other_system,

  no_soname = first_of(reason::soname_mismatch),
  misnamed,       // its file name claims one library, and its contents are another
  other_library,  // it never claimed to be the one requested
  misnamed_part,
  misnamed_release,  // found out by asking the loaded library

  link_stub = first_of(reason::stub),
  stubs_on_run_path,

  wrong_cuda = first_of(reason::wrong_cuda),
  set_has_other_cuda,
  component_of_other_cuda,
  program_has_other_cuda,
  framework_has_other_cuda,
  built_without_cuda,
  framework_lacks_cuda,
  packages_need_two_majors,
  // Statements of the CUDA release. One is a problem when its cause is another that disagrees.
  cuda_of_request,
  cuda_of_headers,
  cuda_of_soname,
  cuda_of_import,

  version_outside_constraint = first_of(reason::wrong_version),
  version_unlike_headers,
  version_unknown_until_loaded,
  version_unlike_kernel_module,
  version_outside_pin,
  packages_of_two_releases,
  requirement_unmet,
  packages_need_two_releases,
  newer_than_its_reader,
  cannot_read_its_ptx,
  unlike_its_library,
  no_component_matches,
  driver_bundled,
  too_old_to_link,  // another library's device code

  part_has_other_cuda = first_of(reason::mixed_release),
  part_has_other_version,
  part_not_from_wheel,
  overwritten_by_wheel,
  part_built_apart,
  part_of_other_minor,
  would_open_other_part,
  opened_other_part,
  clashes_with_choice,

  not_found = first_of(reason::missing_dependency),
  dependency_not_found,
  dependency_unusable,  // one that cuload plans; the cause says why
  dependency_broken,    // one that is left to the system loader
  dependency_not_loaded,
  dependencies_too_deep,
  libraries_not_installed,
  libraries_out_of_reach,
  library_not_required,
  library_off_run_path,
  companion_missing,
  driver_lacks_link,
  parts_missing,
  reduced_build,  // it lacks parts on purpose
  not_in_set,
  search_limit,
  plan_too_long,

  missing_symbol = first_of(reason::missing_symbol),
  missing_symbol_version,
  missing_function,
  built_for_other_framework,
  own_file_shadowed,

  glibc_too_old = first_of(reason::host_too_old),
  glibc_absent,
  cxx_runtime_too_old,

  other_copy_loaded = first_of(reason::already_loaded),
  other_copy_loading,  // by another thread
  second_copy_loaded,
  loaded_part_of_other_release,
  loaded_part_has_other_cuda,
  loaded_part_has_other_version,
  loaded_copy_not_the_override,
  loaded_copy_not_the_requested_file,

  load_failed = first_of(reason::load_failed),
  mapping_failed,
  mapping_over_address_limit,
  mapping_over_data_limit,
  mapping_without_memory,
  mapping_on_noexec_mount,
  mapping_forbidden,
  needs_executable_stack,
  failed_when_run,

  bad_library_name = first_of(invalid_request_group),
  unknown_library,
  misspelt_library,
  bad_constraint,
  bad_cuda_release,
  bad_path,
  too_many_libraries,
  too_many_locations,
  two_files_named,
  null_library,
  library_is_no_file,
  configured_too_late,
  no_such_program,
  program_uses_no_cuda,
  several_programs,

  waived = first_of(warning_group),
  left_out,
  left_out_for_importer,
  left_out_for_opener,
  left_out_without_cuda,
  part_left_out_without_driver,
  wheel_lost_file,
  several_cuda_majors,
  other_cuda_loaded,
  constraint_unchecked,
  version_unlike_metadata,
  contents_unlike_metadata,
  version_unconfirmed,
  component_release_unknown,
  included_header_missing,
  compiler_lacks_component,
  nvrtc_lacks_headers,
  nvcc_unlike_variable,
  nvcc_unlike_program,
  opened_outside_plan,
  // An explicit setting that cannot be used. `symbol` is its variable, if it is one.
  setting_missing,
  setting_misspelt,
  setting_has_tilde,
  setting_has_wrong_separator,
  setting_names_several,
  setting_is_file,
  setting_unreadable,
  setting_has_no_library,
  setting_has_no_packages,
  setting_is_no_file,
  setting_passed_over,
  unknown_library_variable,
  unknown_variable,
  more_unusable_settings,
  directory_passed_over,
  companion_out_of_reach,  // and preloading it would not help
  companion_of_other_release,

  // What keeps the doctor from judging a program.
  may_preload_by_itself,
  may_preload_on_request,
  framework_has_problem,
  remark_of_doctor,  // any other that no code tells apart
  // Why a search location was skipped.
  variable_not_set,
  variable_forbids,
  no_toolkit_variable,
  no_site_packages,
  no_user_site,
  venv_isolated,
  process_privileged,
  bad_directory_name,

  // What a diagnosis finds out about the driver, the devices and memory.
  no_cause_found = first_of(machine_group),
  // Notes on a failed create.
  library_last_error,
  second_try_failed,
  // What the doctor finds besides.
  nothing_installed,
  several_majors_installed,
  several_copies_installed,
  written_by_several_wheels,
  nvml_unlike_kernel_module,
  driver_did_not_answer,
  driver_crashed,

  // Causes. Their sentences draw on the evidence, and are in start/text/causes.hpp.
  init_failed,  // and no rule knows why
  init_refused_arguments,
  init_did_not_complete,
  driver_shutting_down,
  profiler_in_the_way,
  driver_part_failed,
  system_call_failed,
  init_lacked_resource,
  start_not_permitted,
  start_not_supported,
  driver_failed_inside,
  driver_is_stub,
  driver_unusable,  // the cause says why
  driver_not_installed,
  driver_off_path,
  ptx_compiler_missing,
  linux_driver_under_wsl,
  wsl_driver_incomplete,
  only_kernel_module,
  forward_compatibility_unsupported,
  nvml_reports_mismatch,
  driver_unlike_kernel_module,
  driver_too_old,
  driver_too_old_for_call,
  driver_lacks_feature,
  forked_after_start,
  may_have_forked,
  sticky_context_error,
  service_not_running,
  mps_unreachable,
  mps_refused_user,
  mps_of_other_user,
  mps_in_use,
  mps_has_device,
  mps_request_failed,
  mps_not_ready,
  mps_has_no_room,
  mps_has_no_connections,
  mps_ended_client,
  fabric_not_ready,
  fabric_not_joined,
  confidential_gpus_not_ready,
  licence_refused,
  vgpu_unlicensed,
  device_node_forbidden,
  device_node_confined,
  device_node_blocked,
  device_cgroup_reset,
  device_node_dead,
  device_node_stale,
  device_nodes_missing,
  nvml_forbidden,
  uvm_module_stuck,
  hmm_may_fail,
  sandbox_may_lack_call,
  seccomp_may_block_call,
  wsl_with_several_gpus,
  no_such_device,
  no_mig_instance,
  mig_on_some_gpus,
  mig_instance_out_of_reach,
  job_has_no_gpu,
  variable_unchecked,
  devices_hidden,
  devices_hidden_and_no_module,
  devices_unseen,  // NVML sees them, and CUDA does not
  no_gpu,
  no_gpu_and_no_module,
  no_gpu_on_bus,
  module_not_loaded,
  module_may_be_unsigned,
  gpu_has_other_driver,
  gpu_needs_open_module,
  gpu_needs_proprietary_module,
  gpu_may_be_too_old,
  gpus_excluded,
  node_of_excluded_gpu,
  gpu_broken,
  gpu_awaits_recovery,
  gpu_had_memory_errors,
  memory_error,
  nvlink_error,
  key_rotation_failed,
  device_prohibited,
  device_owned,  // in exclusive mode, by another process
  device_may_be_owned,
  device_unavailable,
  no_code_for_device,
  jit_turned_off,
  device_unsupported,  // as the status says
  device_full,
  device_nearly_full,
  device_is_small,
  page_cache_fills_device,
  device_full_by_status,
  all_devices_full,
  allocation_too_large,
  free_memory_unknown,
  sanitizer_guards_addresses,
  address_space_exhausted,
  address_space_limited,
  host_memory_exhausted,
  tmpfs_fills_container,
  init_lacked_host_memory,
  // What a rule can rule out.
  any_driver_mismatch,
  any_old_driver,
  any_host_memory,
  any_missing_device,
  any_earlier_error,
  any_busy_device,
  any_unsupported_device,
  any_device_memory,

  // The reasons for a verdict on device code. Their sentences are in device_code/reasons.hpp.
  code_is_native,
  code_needs_jit,
  code_missing,
  some_code_missing,
  code_turned_off,
  ptx_too_new,
  // Why there is no verdict.
  capability_unknown,
  changed_since_read,
  no_section_table,
  all_code_turned_off,
  unknown_kind_of_code,
  only_lto_code,
  no_kernels,
  code_uncertain_on_tegra,
  code_may_be_arch_specific,
  code_is_concatenated,
};

/// Kinds are never compared by their order, so that one may be added anywhere in its group.
constexpr bool is_one_of(problem_kind kind, std::initializer_list<problem_kind> kinds) {
  for (const problem_kind other : kinds) {
    if (kind == other) return true;
  }
  return false;
}

constexpr int group_of(problem_kind kind) { return static_cast<int>(kind) / kinds_per_group; }

/// A kind that is about no file, such as a warning, has the most general reason.
constexpr reason reason_of(problem_kind kind) {
  if (group_of(kind) >= invalid_request_group) return reason::load_failed;
  return static_cast<reason>(group_of(kind));
}

CULOAD_END_DETAIL
