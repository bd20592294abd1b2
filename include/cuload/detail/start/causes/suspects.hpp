// What may lie behind a failure that no rule explains. A healthy machine can show each of these
// signs too, so none is ever a cause.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "access.hpp"
#include "hardware.hpp"
#include "sharing.hpp"
#include "visibility.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline rule_result unproven_fork(const evidence& seen) {
  if (seen.driver_origin != os::inheritance::unknown) return cannot_tell();
  return suspect(kind::may_have_forked, action::fork_earlier);
}

inline rule_result unchecked_variable(const evidence& seen) {
  if (seen.init_status != cu::no_device && seen.init_status != cu::invalid_device)
    return cannot_tell();
  if (selection_of(seen) != selection::unchecked || lacks_kernel_module(seen)) return cannot_tell();
  return suspect(problem(kind::variable_unchecked), correct_variable(seen));
}

inline rule_result mig_in_the_way(const evidence& seen) {
  if (!init_failed_vaguely(seen)) return cannot_tell();
  const vector<gpu_state>& gpus = seen.installed;
  const auto has_mig = [](const gpu_state& gpu) { return gpu.mig_enabled; };
  auto* with_mig = find_if(gpus, has_mig);
  const auto whole = std::find_if_not(gpus.begin(), gpus.end(), has_mig);
  if (!with_mig) return cannot_tell();
  if (whole != gpus.end()) {
    // In a job the other GPU may be somebody else's.
    const fix ask = by_administrator(seen, action::review_mig);
    return suspect(
        problem(kind::mig_on_some_gpus).with_expected(with_mig->index),
        seen.where.scheduler ? ask : fix(action::choose_whole_gpu, {whole->uuid}).followed_by(ask));
  }
  if (all_lack_mig_instances(gpus)) {
    return suspect(problem(kind::no_mig_instance), provide_mig_instance(seen));
  }
  if (seen.init_status != cu::no_device) return cannot_tell();
  return suspect(kind::mig_instance_out_of_reach, action::reach_mig_instance);
}

inline rule_result resumed(const evidence& seen) {
  if (seen.init_status != cu::unknown || !seen.kernel.has_suspended) return cannot_tell();
  return suspect(problem(kind::uvm_module_stuck),
                 by_administrator(seen, action::reload_uvm_module));
}

inline rule_result hmm_allowed(const evidence& seen) {
  if (seen.init_status != cu::not_initialized || !seen.kernel.hmm_is_allowed) return cannot_tell();
  return suspect(problem(kind::hmm_may_fail), by_administrator(seen, action::disable_hmm));
}

/// Only some releases of JetPack need these nodes.
inline rule_result closed_render_node(const evidence& seen) {
  for (const os::device_node& node : seen.nodes) {
    if (node.role != os::node_role::render || node.state != os::node_state::denied) continue;
    return suspect(problem_with_node(kind::device_node_forbidden, node), join_group_of(node, seen));
  }
  return cannot_tell();
}

/// One GPU that cannot start may fail cuInit for all, though the others' nodes open.
inline rule_result dead_gpu_node(const evidence& seen) {
  if (!init_failed_vaguely(seen) || closed_node(seen.nodes)) return cannot_tell();
  for (const os::device_node& node : seen.nodes) {
    if (node.role != os::node_role::gpu || node.state != os::node_state::dead) continue;
    return suspect(
        problem_with_node(kind::device_node_dead, node),
        first_then_administrator(seen, action::avoid_faulty_gpu, action::read_kernel_log));
  }
  return cannot_tell();
}

/// A module that finds no GPU of its own does not stay loaded, so its flavour cannot be read.
inline rule_result old_gpu(const evidence& seen) {
  if (!lacks_kernel_module(seen) || !all_unusable_gpus(seen, predates_open_module)) {
    return cannot_tell();
  }
  return suspect(problem(kind::gpu_may_be_too_old),
                 by_administrator(seen, action::load_module_for_old_gpu));
}

inline rule_result secure_boot(const evidence& seen) {
  if (!seen.kernel.secure_boot || !lacks_kernel_module(seen)) return cannot_tell();
  return suspect(problem(kind::module_may_be_unsigned),
                 by_administrator(seen, action::load_signed_module));
}

inline rule_result excluded_gpus(const evidence& seen) {
  if (seen.init_status != cu::no_device || seen.kernel.excluded_gpus.empty()) return cannot_tell();
  return suspect(problem(kind::gpus_excluded).with_found(seen.kernel.excluded_gpus),
                 by_administrator(seen, action::review_excluded_gpus));
}

inline rule_result sandboxed(const evidence& seen) {
  if (!seen.where.in_gvisor || !init_failed(seen)) return cannot_tell();
  return suspect(kind::sandbox_may_lack_call, action::change_sandbox);
}

/// Docker's own profile is such a filter, and CUDA runs under it.
inline rule_result filtered(const evidence& seen) {
  if (seen.init_status != cu::operating_system || !seen.kernel.filters_system_calls) {
    return cannot_tell();
  }
  return suspect(kind::seccomp_may_block_call, action::allow_in_seccomp);
}

inline rule_result several_gpus_under_wsl(const evidence& seen) {
  if (seen.init_status != cu::out_of_memory || !is_wsl(seen) || seen.installed.size() < 2) {
    return cannot_tell();
  }
  return suspect(kind::wsl_with_several_gpus, action::try_one_gpu);
}

inline rule_result mps_in_the_way(const evidence& seen) {
  return init_failed(seen) ? mps_of_other_user(seen) : cannot_tell();
}

/// The likeliest first: a sign that few healthy machines have goes before one that many have.
inline constexpr rule_result (*suspect_rules[])(const evidence&) = {
    unproven_fork,  gpu_with_errors,
    dead_gpu_node,  closed_render_node,
    mig_in_the_way, unchecked_variable,
    excluded_gpus,  several_gpus_under_wsl,
    sandboxed,      resumed,
    old_gpu,        secure_boot,
    hmm_allowed,    filtered,
    mps_in_the_way,
};

}  // namespace causes
CULOAD_END_DETAIL
