// Everything that can be wrong. messages/problem_text.hpp has one sentence for each kind, which
// also shows the fields of `problem` that the kind uses.
#pragma once

#include <cuload/enums.hpp>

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
  changed_since_planned,
  search_starved,  // of descriptors or memory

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
  unknown_format,
  unknown_code_format,  // none of those that may contain device code
  damaged_tables,
  damaged_device_code,

  truncated = first_of(reason::truncated),

  other_processor = first_of(reason::wrong_machine),
  unknown_processor,
  built_for_32_bits,
  big_endian,
  other_os_abi,
  other_system,

  no_soname = first_of(reason::soname_mismatch),
  misnamed,       // its file name claims one library, and its contents are another
  other_library,  // it never claimed to be the one requested
  misnamed_part,
  misnamed_release,  // found out by asking the loaded library

  link_stub = first_of(reason::stub),

  wrong_cuda = first_of(reason::wrong_cuda),
  set_has_other_cuda,
  // Statements of the CUDA release. One is a problem when its cause is another that disagrees.
  cuda_of_request,
  cuda_of_headers,
  cuda_of_soname,
  cuda_of_import,

  version_outside_constraint = first_of(reason::wrong_version),
  version_unlike_headers,
  version_unknown_until_loaded,
  version_unlike_kernel_module,

  part_has_other_cuda = first_of(reason::mixed_release),
  part_has_other_version,
  part_not_from_wheel,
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
  parts_missing,
  not_in_set,
  search_limit,

  missing_symbol = first_of(reason::missing_symbol),
  missing_symbol_version,
  missing_function,

  glibc_too_old = first_of(reason::host_too_old),
  glibc_absent,
  cxx_runtime_too_old,

  other_copy_loaded = first_of(reason::already_loaded),
  loaded_part_of_other_release,
  loaded_part_has_other_cuda,
  loaded_part_has_other_version,
  loaded_copy_not_the_override,

  load_failed = first_of(reason::load_failed),
  mapping_failed,

  bad_library_name = first_of(invalid_request_group),
  unknown_library,
  misspelt_library,
  bad_constraint,
  bad_cuda_release,
  bad_path,
  too_many_libraries,
  too_many_locations,
  configured_too_late,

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
  opened_outside_plan,
  // Why a search location was skipped.
  variable_not_set,
  variable_forbids,
  no_toolkit_variable,
  no_site_packages,
  no_user_site,
  process_privileged,
  bad_directory_name,
  cannot_list,

  // What a diagnosis finds out about the driver, the devices and memory.
  no_cause_found = first_of(machine_group),
};

constexpr int group_of(problem_kind kind) { return static_cast<int>(kind) / kinds_per_group; }

/// Only for a kind in one of the groups of `reason`.
constexpr reason reason_of(problem_kind kind) { return static_cast<reason>(group_of(kind)); }

CULOAD_END_DETAIL
