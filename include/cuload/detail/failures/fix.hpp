// The one record for "what to do about it". messages/fix_text.hpp turns it into words and commands.
#pragma once

#include <cuload/detail/base/text.hpp>
#include <memory>
#include <utility>

CULOAD_BEGIN_DETAIL

/// The comments list the arguments. One in brackets may be empty.
enum class fix_action {
  // Getting a copy.
  pip_install,            // requirements...
  pip_upgrade,            // requirement
  conda_install,          // [CUDA major], specs...
  conda_update,           // spec
  conda_install_toolkit,  // CUDA release
  install_from_archive,   // library, [constraint], [CUDA release]
  upgrade_from_archive,   // library, [constraint], [CUDA release]
  install_over,           // library, [constraint], [CUDA release], directory
  upgrade_over,           // library, [constraint], [CUDA release], directory
  apt_install,            // packages...
  install_provider,       // SONAME
  install_what_is_missing,
  install_driver,
  install_visual_cpp_runtime,

  // Repairing the copy that is there.
  pip_reinstall,          // requirement
  pip_uninstall,          // packages...; then
  conda_reinstall,        // package
  apt_reinstall,          // package
  rpm_reinstall,          // file
  reinstall_library,      // library, directory
  reinstall_provider,     // file
  reinstall_directory,    // directory
  make_readable,          // file, directory
  remove_misnamed_file,   // file; then
  remove_stub_directory,  // directory; then
  link_system_driver,     // bundled name, SONAME, file
  remove_bundled_driver,  // file
  restore_driver_file,    // name, directory
  remove_other_copy,      // library

  // Changing where the search looks.
  name_other_copy,
  restart_with_other_copy,
  add_to_loader_path,  // directory
  correct_variable,    // variable
  make_executable,     // file
  install_component,   // name, CUDA release
  name_other_install,
  name_other_file,  // library
  name_no_file,     // library
  unset_variable,   // variable
  set_variable,     // variable, value, the entries that are taken out
  extend_variable,  // variable, value, the entries that are added
  run_with_cuload,  // options...
  check_path,
  narrow_search,

  // Changing the request or the program.
  request_by_name,        // library, SONAME
  request_other_release,  // library, [constraint]
  request_other_cuda,     // library, [constraint], CUDA release
  request_built_cuda,
  use_build_for_cuda,     // package, [CUDA major]
  use_build_for_device,   // package
  resolve_pins,           // wheel, then twice: [package], versions
  separate_environments,  // package, its wheel, the wheel that writes the same files
  do_without,             // library
  load_earlier,           // library
  resolve_again,
  load_in_parts,
  load_from_one_path,
  set_lenient,
  match_headers,

  // Changing the system.
  use_glibc,
  use_newer_system,
  use_newer_system_or_older_library,  // library
  raise_descriptor_limit,
  free_address_space,
  raise_data_limit,
  free_host_memory_to_map,
  leave_noexec_mount,  // file
  allow_execution,     // file
  repair_file_system,  // path

  // The rest are a diagnosis's, and messages/machine_fix_text.hpp has their words.
  report_bug,
  install_or_name_libraries,

  // Who takes a step that needs root on the host.
  as_root,            // then
  on_host,            // then
  ask_administrator,  // then
  ask_provider,       // then
  if_it_recurs,       // then

  // Looking further.
  run_nvidia_smi,  // then
  read_kernel_log,
  trace_system_calls,
  check_interposers,
  check_gpu_computes,
  check_memory_limits,
  try_one_gpu,

  // The driver.
  remove_driver_stub,  // directory; then
  reinstall_driver,
  check_stuck_driver,
  check_driver_files,
  provide_ptx_compiler,
  name_driver_directory,  // then
  provide_driver_libraries,
  mount_driver,
  add_compute_capability,
  update_container_toolkit,
  use_matching_driver,    // directory
  use_compat_driver,      // directory, release; then
  use_hosts_driver,       // file
  remove_compat_package,  // [directory]
  remove_old_driver,      // file, the module's release
  compare_driver_versions,
  reload_or_reboot,
  use_older_build,        // [CUDA major]; then
  update_driver,          // [driver branch], [CUDA major to use instead]; [then, as an alternative]
  update_windows_driver,  // [driver branch], CUDA major to use instead
  check_windows_driver,

  // The kernel's modules.
  load_kernel_module,
  load_signed_module,
  load_module_for_old_gpu,
  install_open_module,
  install_proprietary_module,
  replace_gpu_driver,  // the driver that has the GPU
  reload_uvm_module,
  disable_hmm,
  review_excluded_gpus,

  // The program.
  fork_earlier,
  call_before_exit,
  find_failed_kernel,
  allow_jit,
  choose_device,  // last index

  // Getting a GPU.
  submit_with_gpu,           // scheduler, [option], [launcher]
  start_container_with_gpu,  // [option]
  request_gpu_for_pod,
  choose_gpu_runtime,
  request_gpu_from_ray,
  check_for_gpu,  // then
  use_machine_with_gpu,
  use_virtual_machine,
  correct_visible_devices,
  renumber_visible_devices,  // last index
  keep_schedulers_devices,   // scheduler

  // Reaching a device.
  restart_container,  // [then]
  recreate_pod,       // [then]
  restart_notebook,
  keep_device_cgroup,
  leave_device_cgroup,
  allow_in_cgroup,
  disable_container_label,
  allow_in_security_policy,
  change_sandbox,
  allow_in_seccomp,
  share_devices_with_service,  // then
  regenerate_cdi,
  open_device_node,        // path
  join_group,              // group
  add_group_to_container,  // group
  add_group_to_pod,        // group
  keep_host_groups,
  create_device_nodes,
  create_nodes_on_host,  // then
  allow_gpus,
  wait_for_boot,    // then
  wait_for_fabric,  // then
  start_fabric_manager,
  attest_gpus,

  // A GPU that is shared.
  run_as_mps_user,  // uid
  share_mps_with_container,
  name_mps_directory,
  read_mps_log,
  restart_mps_client,
  use_fewer_mps_clients,
  use_fewer_connections,
  check_licence,  // then
  repair_licence,
  ask_for_mig_instance,  // then
  create_mig_instance,
  reach_mig_instance,
  choose_whole_gpu,  // [UUID]; then
  review_mig,
  use_other_device,  // then
  reset_compute_mode,
  wait_for_device,
  find_device_owner,
  find_device_owner_on_host,

  // A GPU that is broken.
  avoid_faulty_gpu,  // then
  reset_gpu,
  check_hardware,

  // Memory.
  free_device_memory,        // [then, as an alternative]
  reuse_handles,             // their number; [then, as an alternative]
  stop_process,              // pid, [name]
  stop_process_unless_self,  // pid, [name]
  allocate_less,             // then, as an alternative
  check_free_memory,
  wait_for_process,  // pid, [name]
  use_larger_device,
  uncache_files,  // then
  drop_page_cache,
  empty_tmpfs,
  free_host_memory,
  unprotect_shadow_gap,
  lift_address_limit,
  limit_resident_memory,

  // Device code. An architecture is 10 * major + minor.
  rebuild_for_device,      // architecture
  rebuild_with_cuda,       // architecture, CUDA major
  use_older_release,       // library, architecture
  use_newer_release,       // library, architecture
  use_last_release,        // library, release, CUDA major, package
  use_jetpack_release,     // library
  use_supporting_library,  // library
  use_supporting_program,
};

/// The program that installs packages into an environment.
struct installer {
  enum class kind { pip, pip_of_another_python, uv, conda, mamba, micromamba, pixi_pypi, pixi };

  kind program = kind::pip;
  /// The interpreter, the conda prefix, or pixi's workspace. Empty where it is not known.
  std::string target = {};
  string_view option = {};  ///< One that the environment calls for, such as "--user".
};

struct fix {
  CULOAD_COLD explicit fix(fix_action what, std::initializer_list<piece> values = {})
      : action(what) {
    for (const piece& value : values) arguments.push_back(cat({value}));
  }

  fix_action action;
  strings arguments;                ///< Paths, names and versions, unquoted.
  std::shared_ptr<const fix> then;  ///< The step that follows, for an action that has one.
  installer tool;                   ///< For an action that installs or removes packages.

  fix&& by(const installer& chosen) && {
    tool = chosen;
    return std::move(*this);
  }

  fix&& with_arguments(const strings& more) && {
    arguments.insert(arguments.end(), more.begin(), more.end());
    return std::move(*this);
  }

  CULOAD_COLD fix&& followed_by(const fix& next) && {
    then = std::make_shared<const fix>(next);
    return std::move(*this);
  }
};

/// Alternatives, the likeliest first.
using fixes = std::vector<fix>;

CULOAD_END_DETAIL
