// The rules for a driver that is a stub, absent, mismatched or too old.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>
#include <cuload/detail/catalog/driver_name.hpp>
#include <cuload/detail/device_code/actions.hpp>
#include <cuload/detail/start/actions.hpp>

#include "driver_fixes.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline rule_result stub_driver(const evidence& seen) {
  if (seen.driver_stub.empty()) return cannot_tell();
  return found(problem(kind::driver_is_stub).with_file(seen.driver_stub),
               fix(action::remove_driver_stub, {os::parent(seen.driver_stub)})
                   .followed_by(provide_driver(seen)));
}

inline rule_result no_driver(const evidence& seen) {
  if (!seen.driver.path.empty()) return cannot_tell();
  if (seen.driver_problem) {
    return found(problem(kind::driver_unusable).with_cause(*seen.driver_problem),
                 repair_driver(*seen.driver_problem, seen));
  }
  if (const driver_copy* copy = matching_driver(seen)) {
    return found(
        problem(kind::driver_off_path).with_library(driver_soname()).with_file(copy->directory),
        use_copy(*copy));
  }
  if (!seen.driver.kernel_module.known()) {
    return found(problem(kind::driver_not_installed).with_library(driver_soname()),
                 provide_driver(seen));
  }
  return found(problem(kind::only_kernel_module)
                   .with_library(driver_soname())
                   .with_found(seen.driver.kernel_module),
               provide_driver(seen));
}

/// "Not initialised" is what a fork gives, and a mismatch never does.
inline bool mismatch_could_explain(const evidence& seen) {
  return init_failed_vaguely(seen) && seen.init_status != cu::not_initialized;
}

/// A library that is newer than the module is no mismatch: that is forward compatibility.
inline bool versions_disagree(const evidence& seen) {
  const found_driver& driver = seen.driver;
  const bool library_is_older = driver.version.known() && driver.version < driver.kernel_module;
  return library_is_older || seen.nvml_status == nv::version_mismatch;
}

/// Under WSL only the library that Windows supplies can reach the GPU.
inline rule_result wsl_mismatch(const evidence& seen) {
  if (!is_wsl(seen)) return cannot_tell();
  if (seen.init_status == cu::not_found && seen.where.container) {
    return found(kind::wsl_driver_incomplete, action::update_container_toolkit);
  }
  const driver_copy* copy = matching_driver(seen);
  const bool is_from_windows = starts_with(seen.driver.path, os::parent(wsl_driver_directory));
  if (!copy || is_from_windows || !mismatch_could_explain(seen)) return cannot_tell();
  return found(problem(kind::linux_driver_under_wsl).with_file(seen.driver.path), use_copy(*copy));
}

inline rule_result driver_mismatch(const evidence& seen) {
  if (seen.init_status == cu::compat_not_supported) {
    return found(problem(kind::forward_compatibility_unsupported), match_kernel_module(seen));
  }
  if (seen.status_meaning == catalog::meaning::mismatch) {
    return found(problem(kind::nvml_reports_mismatch), match_kernel_module(seen));
  }
  // WSL's NVML reports the version of Windows' driver, which is numbered in its own way.
  const bool is_implied = mismatch_could_explain(seen) && !is_wsl(seen) && versions_disagree(seen);
  if (seen.init_status == cu::system_driver_mismatch || is_implied) {
    return found(problem(kind::driver_unlike_kernel_module), match_kernel_module(seen));
  }
  if (cuda_started(seen)) return ruled_out(kind::any_driver_mismatch);
  return cannot_tell();
}

/// The oldest CUDA whose driver runs a build for `cuda`.
inline version driver_cuda_needed_by(const version& cuda) {
  if (cuda[0] >= catalog::minor_compatibility_from) return version{cuda[0]};
  return cuda;
}

inline rule_result driver_too_old(const evidence& seen) {
  const version& supported = seen.driver.cuda;
  if (seen.status_meaning == catalog::meaning::old_driver) {
    return found(problem(kind::driver_too_old_for_call).with_found(supported),
                 first_then_administrator(seen, action::use_older_build, action::update_driver));
  }
  if (!supported.known() || !seen.client.cuda.known()) return cannot_tell();
  const version needed = driver_cuda_needed_by(seen.client.cuda);
  if (supported >= needed) return ruled_out(problem(kind::any_old_driver).with_found(supported));
  return found(problem(kind::driver_too_old).with_found(supported).with_expected(needed),
               get_driver_for(needed, seen));
}

}  // namespace causes
CULOAD_END_DETAIL
