// The rules for a driver that is a stub, absent, mismatched or too old.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>
#include <cuload/detail/os/path.hpp>

#include "code_fixes.hpp"
#include "driver_name.hpp"
#include "rule.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline rule_result stub_driver(const evidence& seen) {
  if (seen.driver_stub.empty()) return cannot_tell();
  return found(problem(kind::driver_is_stub).with_file(seen.driver_stub),
               fix(action::remove_driver_stub, {os::parent(seen.driver_stub)})
                   .followed_by(fix(action::install_driver)));
}

inline rule_result no_driver(const evidence& seen) {
  if (!seen.driver.path.empty()) return cannot_tell();
  if (seen.driver_problem) {
    return found(problem(kind::driver_unusable).with_cause(*seen.driver_problem),
                 fix(action::reinstall_driver));
  }
  if (!seen.driver.kernel_module.known()) {
    return found(problem(kind::driver_not_installed).with_library(driver_soname()),
                 fix(action::install_driver));
  }
  return found(problem(kind::only_kernel_module)
                   .with_library(driver_soname())
                   .with_found(seen.driver.kernel_module),
               fix(action::provide_driver_libraries));
}

/// A fork and a lack of memory have statuses of their own, which a mismatch never gives.
inline bool mismatch_could_explain(int init_status) {
  return init_status > cu::success && init_status != cu::not_initialized &&
         init_status != cu::out_of_memory;
}

/// A library that is newer than the module is no mismatch: that is forward compatibility.
inline bool versions_disagree(const evidence& seen) {
  const driver_info& driver = seen.driver;
  const bool library_is_older = driver.version.known() && driver.version < driver.kernel_module;
  return library_is_older || seen.nvml_status == nv::version_mismatch;
}

inline rule_result driver_mismatch(const evidence& seen) {
  if (seen.init_status == cu::compat_not_supported) {
    return found(kind::forward_compatibility_unsupported, action::remove_compat_package);
  }
  if (seen.status_meaning == catalog::meaning::mismatch) {
    return found(kind::nvml_reports_mismatch, action::reboot);
  }
  if (seen.init_status == cu::system_driver_mismatch ||
      (mismatch_could_explain(seen.init_status) && versions_disagree(seen))) {
    return found(kind::driver_unlike_kernel_module, action::reboot);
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
                 fix(action::update_driver));
  }
  if (!supported.known() || !seen.client.cuda.known()) return cannot_tell();
  const version needed = driver_cuda_needed_by(seen.client.cuda);
  if (supported >= needed) return ruled_out(problem(kind::any_old_driver).with_found(supported));
  return found(problem(kind::driver_too_old).with_found(supported).with_expected(needed),
               fix(action::update_driver, {driver_branch_for(needed), supported[0]}));
}

}  // namespace causes
CULOAD_END_DETAIL
