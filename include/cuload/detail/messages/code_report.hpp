// The reason and the fix that go with a verdict on device code.
#pragma once

#include <cuload/detail/diagnose/inventory.hpp>

CULOAD_BEGIN_DETAIL

/// "SASS for 35, 50 and no PTX".
inline std::string describe_holdings(const std::vector<code_entry>& entries) {
  strings sass;
  strings ptx;
  for (const code_entry& next : entries) {
    if (next.kind == "sass" && sass.size() < 24) add_once(sass, next.arch);
    if (next.kind == "ptx" && ptx.size() < 24) add_once(ptx, replaced(next.arch, "sm", "compute"));
  }
  return cat({sass.empty() ? "no SASS" : "SASS for ", join(sass, ", "), " and ",
              ptx.empty() ? "no PTX" : "PTX for ", join(ptx, ", ")});
}

inline std::string rebuild_advice(const weighed_code& code) {
  const int arch = code.terms.arch;
  if (const auto* last = catalog::last_release_for(*code.vendor.entry, arch)) {
    return cat({"use ", title(last->family), " ", last->release, " or older, for CUDA ", last->cuda,
                ": pip install '", catalog::package_for(*code.vendor.entry, last->cuda),
                "==", last->release, ".*'"});
  }
  const catalog::builder builder = catalog::builder_for(arch);
  std::string toolkits;
  if (builder.oldest.known()) toolkits = cat({"CUDA ", builder.oldest, " or later"});
  if (builder.newest.known()) toolkits = cat({"CUDA ", builder.newest, " or older"});
  if (code.vendor.listed()) {
    if (catalog::is_tegra(arch)) return cat({"use the ", code.vendor.title(), " of JetPack"});
    return cat({"use ", code.dropped ? "an older" : "a newer", " release of ", code.vendor.title(),
                toolkits.empty() ? "" : ", for ", toolkits});
  }
  // A toolkit of a later major than the driver's gives nothing that it runs.
  const int driver = code.terms.driver_cuda[0];
  const std::string own = cat({"CUDA ", driver});
  if (driver > 0 && catalog::cuda_for_ptx(code.counted.ptx_needed)[0] > driver) toolkits = own;
  return cat({"rebuild with -gencode arch=compute_", arch, ",code=sm_", arch, " (in CMake, add ",
              arch, " to CMAKE_CUDA_ARCHITECTURES)", toolkits.empty() ? "" : ", using ", toolkits});
}

inline std::string why_unknown(const weighed_code& code) {
  if (!code.obstacle.empty()) return code.obstacle;
  const auto any_of_kind = [&](string_view kind) {
    return std::any_of(code.holds.begin(), code.holds.end(),
                       [&](const code_entry& next) { return next.kind == kind; });
  };
  if (any_of_kind("unknown")) return "it holds a kind of code that cuload does not know";
  if (code.counted.total == 0)
    return any_of_kind("lto") ? "it holds only LTO IR, which runs once it is linked"
                              : "no kernels were found in it";
  if (catalog::is_tegra(code.terms.arch))
    return "its machine code is for another device of this generation, which is not guaranteed to "
           "run on Tegra";
  return "it does not say whether its code is for one architecture only";
}

inline code_verdict describe(const weighed_code& code) {
  const fit_count& counted = code.counted;
  const code_terms& terms = code.terms;
  const std::string who = code.part.empty() ? "it" : printable(code.part);
  const std::string rebuild = rebuild_advice(code);
  if (code.verdict == verdict::unknown)
    return {code.verdict, why_unknown(code),
            counted[fit::uncertain] != 0 && catalog::is_tegra(terms.arch) ? rebuild : ""};
  if (code.verdict == verdict::native)
    return {code.verdict, cat({who, " holds machine code for this device"}), ""};
  if (code.verdict == verdict::jit) {
    return {
        code.verdict,
        cat({"the driver compiles or links its code for this device, so the first start is slow",
             terms.no_sass.empty() ? "" : cat({" (", terms.no_sass, " is set)"})}),
        terms.no_sass.empty() ? rebuild
                              : describe(fix(fix_action::unset_variable, {terms.no_sass}))};
  }
  const std::string scope =
      code.verdict == verdict::partial
          ? cat({"only ", counted.usable(), " of its ", counted.total,
                 " compilation units can run, and kernels in the others will fail: "})
          : "";
  if (counted[fit::turned_off] != 0) {
    const std::string& variable = terms.no_sass.empty() ? terms.no_ptx : terms.no_sass;
    return {code.verdict, cat({scope, variable, " turns off the code that fits this device"}),
            describe(fix(fix_action::unset_variable, {variable}))};
  }
  if (counted[fit::ptx_too_new] != 0) {
    const version cuda = catalog::cuda_for_ptx(counted.ptx_needed);
    const int branch = catalog::driver_for_cuda(cuda);
    return {code.verdict,
            cat({scope, "its PTX (version ", counted.ptx_needed, ") needs a driver for CUDA ", cuda,
                 ", and this one runs CUDA ", terms.driver_cuda}),
            cat({"update the driver", branch != 0 ? cat({" to ", branch, " or later"}) : "",
                 ", or ", rebuild})};
  }
  if (code.verdict == verdict::partial)
    return {code.verdict, cat({scope, "they hold no code for sm_", terms.arch}), rebuild};
  return {
      code.verdict,
      cat({who, " holds no code for sm_", terms.arch, ": it has ", describe_holdings(code.holds)}),
      rebuild};
}

CULOAD_END_DETAIL
