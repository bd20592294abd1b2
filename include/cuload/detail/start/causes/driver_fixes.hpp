// What to do about the driver. Another copy on this machine goes before any change to the system.
#pragma once

#include <cuload/detail/device_code/actions.hpp>
#include <cuload/detail/device_code/fixes.hpp>
#include <cuload/detail/load_error/actions.hpp>
#include <cuload/detail/os/path.hpp>
#include <cuload/detail/start/actions.hpp>
#include <cuload/detail/start/survey/driver_copies.hpp>

#include "local_fixes.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline constexpr string_view wsl_driver_directory = "/usr/lib/wsl/lib";

/// The unused copy that belongs with the kernel's side of the driver; null if there is none.
inline const driver_copy* matching_driver(const evidence& seen) {
  const version& module = seen.driver.kernel_module;
  for (const driver_copy& copy : seen.other_drivers) {
    const bool matches = is_wsl(seen) ? copy.directory == wsl_driver_directory
                                      : module.known() && copy.release == module;
    if (matches) return &copy;
  }
  return nullptr;
}

inline fix use_copy(const driver_copy& copy) {
  return fix(action::use_matching_driver, {copy.directory});
}

inline bool is_consumer_gpu(const gpu_state& gpu) {
  for (const int brand : {nv::geforce, nv::geforce_rtx, nv::titan, nv::titan_rtx}) {
    if (gpu.brand == brand) return true;
  }
  return contains(gpu.name, "GeForce");
}

/// Forward compatibility serves data-centre GPUs and some workstation ones, and only on Linux.
inline bool may_use_compat(const evidence& seen) {
  const vector<gpu_state>& gpus = known_gpus(seen);
  return seen.has_kernel_modules && !is_wsl(seen) && !gpus.empty() &&
         none_of(gpus, is_consumer_gpu);
}

/// An unused compat driver that runs `cuda` here; null if there is none.
inline const driver_copy* compat_driver_for(const version& cuda, const evidence& seen) {
  const int branch = catalog::driver_for_cuda(cuda);
  if (branch == 0 || !may_use_compat(seen)) return nullptr;
  for (const driver_copy& copy : seen.other_drivers) {
    const bool is_new_enough =
        copy.release[0] >= branch && copy.release > seen.driver.kernel_module;
    if (copy.is_compat && is_new_enough) return &copy;
  }
  return nullptr;
}

inline fix get_driver_for(const version& cuda, const evidence& seen) {
  const string branch = driver_branch_for(cuda);
  const int supported = seen.driver.cuda[0];
  fix advice(action::update_driver, {branch, supported});
  if (is_wsl(seen)) return fix(action::update_windows_driver, {branch, supported});
  if (seen.where.container || seen.where.scheduler) {
    advice = fix(action::use_older_build, {supported})
                 .followed_by(by_administrator(seen, fix(action::update_driver, {branch})));
  }
  const driver_copy* compat = compat_driver_for(cuda, seen);
  if (!compat) return advice;
  return fix(action::use_compat_driver, {compat->directory, compat->release}).followed_by(advice);
}

/// Only a library that is newer than the module, and is the system's own, shows an upgrade that a
/// reload or a reboot would complete.
inline fix match_kernel_module(const evidence& seen) {
  const found_driver& driver = seen.driver;
  if (const driver_copy* copy = matching_driver(seen)) return use_copy(*copy);
  if (seen.driver_is_compat) {
    // A link to it may lie in a directory that the system needs.
    const string_view directory = os::parent(driver.path);
    return fix(action::remove_compat_package, {is_compat_directory(directory) ? directory : ""});
  }
  const bool differ = driver.version.known() && driver.kernel_module.known() &&
                      driver.version != driver.kernel_module;
  if (!differ) return fix(action::compare_driver_versions);
  if (seen.where.container) return fix(action::use_hosts_driver, {driver.path});
  if (driver.version > driver.kernel_module)
    return by_administrator(seen, action::reload_or_reboot);
  return fix(action::remove_old_driver, {driver.path, driver.kernel_module});
}

inline bool lacks_compute_capability(const evidence& seen) {
  if (!seen.capabilities) return false;
  const string words = replaced(*seen.capabilities, ",", " ");
  return !has_word(words, "compute") && !has_word(words, "all");
}

/// A container gets its driver from the host, and WSL from Windows. Neither should install one.
inline fix provide_driver(const evidence& seen) {
  const bool has_nodes = has_gpu_node(seen);
  // Apptainer shows the host's devices whether or not it was asked for a GPU.
  if (seen.where.is_in(container_kind::apptainer)) return ask_runtime_for_gpu(seen);
  if (seen.where.container && has_nodes) {
    return fix(lacks_compute_capability(seen) ? action::add_compute_capability
                                              : action::mount_driver);
  }
  if (is_wsl(seen)) return fix(action::check_windows_driver);
  const optional<fix> request = ask_for_gpu(seen);
  if (request && !has_nodes) return *request;
  if (seen.driver.kernel_module.known()) {
    return first_then_administrator(seen, action::name_driver_directory,
                                    action::provide_driver_libraries);
  }
  if (seen.where.scheduler) return by_administrator(seen, action::provide_driver_libraries);
  return fix(action::install_driver);
}

/// For a driver whose file exists, and was refused.
inline fix repair_driver(const problem& wrong, const evidence& seen) {
  if (const driver_copy* copy = matching_driver(seen)) return use_copy(*copy);
  const reason why = reason_of(wrong);
  if (why == reason::already_loaded) return fix(action::load_earlier, {catalog::driver().name});
  if (seen.where.container) return provide_driver(seen);
  const bool is_damaged = why == reason::not_a_library || why == reason::truncated;
  if (is_damaged) return by_administrator(seen, action::reinstall_driver);
  return fix(action::check_driver_files);
}

}  // namespace causes
CULOAD_END_DETAIL
