// What to do about device code that does not serve a device, or serves it slowly.
#pragma once

#include "actions.hpp"
#include "assessment.hpp"

CULOAD_BEGIN_DETAIL

/// The first driver branch for that CUDA, as a fix's argument: empty if it is not known.
inline string driver_branch_for(const version& cuda) {
  const int branch = catalog::driver_for_cuda(cuda);
  if (branch == 0) return {};
  return cat({branch});
}

inline fix get_other_release(const code_facts& facts) {
  const int arch = facts.terms.arch;
  const string& name = facts.library.name;
  const catalog::entry& library = *facts.library.entry;
  if (const catalog::last_release_row* last = catalog::last_release_for(library, arch)) {
    const string package = catalog::package_for(library, last->cuda);
    return fix(fix_action::use_last_release, {last->family, last->release, last->cuda, package});
  }
  if (catalog::is_tegra(arch)) return fix(fix_action::use_jetpack_release, {name});
  if (facts.only_for_later_devices) return fix(fix_action::use_older_release, {name, arch});
  return fix(fix_action::use_newer_release, {name, arch});
}

inline fix rebuild_binary(const code_facts& facts) {
  // A toolkit of a later major than the driver's gives nothing that the driver runs.
  const int driver_major = facts.terms.driver_cuda[0];
  const int toolkit_major = facts.counted.hindered.cuda_needed[0];
  if (driver_major > 0 && toolkit_major > driver_major) {
    return fix(fix_action::rebuild_with_cuda, {facts.terms.arch, driver_major});
  }
  return fix(fix_action::rebuild_for_device, {facts.terms.arch});
}

inline fix get_native_code(const code_facts& facts) {
  if (facts.library.listed()) return get_other_release(facts);
  return rebuild_binary(facts);
}

CULOAD_END_DETAIL
