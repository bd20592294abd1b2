// Which device runs which code: plain rules on plain data.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>
#include <cuload/detail/formats/code_reader.hpp>
#include <cuload/device_code.hpp>

CULOAD_BEGIN_DETAIL

struct code_terms {
  int arch = 0;  // the device's
  version driver_cuda;
  std::string no_sass;  // the variable that says so, if one does
  std::string no_ptx;
};

/// The _PTX_ name overrides the older one, even with 0.
inline std::string jit_variable(string_view what) {
  for (const std::string& name : {cat({"CUDA_", what, "_PTX_JIT"}), cat({"CUDA_", what, "_JIT"})}) {
    if (const std::optional<std::string> value = os::variable(name))
      return leading_number(*value) != 0 ? name : "";
  }
  return {};
}

/// How well code serves a device, worst first. The middle three say why it does not.
enum class fit { none, turned_off, ptx_too_new, uncertain, jit, native };

inline version ptx_version(const fatbin::target& code) {
  return version{code.isa / 100, code.isa % 100};
}

inline fit fit_of(const fatbin::target& code, const code_terms& terms) {
  if (code.kind == fatbin::lto) return fit::none;
  if (code.kind != fatbin::sass && code.kind != fatbin::ptx) return fit::uncertain;
  const bool exact = code.arch == terms.arch;
  const bool in_family = code.arch / 10 == terms.arch / 10 && code.arch <= terms.arch;
  const bool tegra = catalog::is_tegra(code.arch) || catalog::is_tegra(terms.arch);
  if (code.kind == fatbin::sass) {
    const bool renamed = code.arch == 101 && terms.arch == 110;
    if (!exact && !renamed && (code.suffix == 'a' || !in_family || catalog::is_tegra(code.arch)))
      return fit::none;
    if (!terms.no_sass.empty()) return fit::turned_off;
    return exact || (!tegra && code.suffix != '?') ? fit::native : fit::uncertain;
  }
  const bool reaches = code.suffix == 'a'   ? exact
                       : code.suffix == 'f' ? exact || (in_family && !tegra)
                                            : code.arch <= terms.arch;
  if (!reaches) return fit::none;
  if (!terms.no_ptx.empty()) return fit::turned_off;
  const bool readable =
      !terms.driver_cuda.known() || terms.driver_cuda >= catalog::cuda_for_ptx(ptx_version(code));
  return readable ? fit::jit : fit::ptx_too_new;
}

/// How many containers fit a device in each way.
struct fit_count {
  std::size_t by_fit[6] = {};
  std::size_t total = 0;
  version ptx_needed;  // the newest that is too new

  [[nodiscard]] std::size_t operator[](fit kind) const { return by_fit[static_cast<int>(kind)]; }
  [[nodiscard]] std::size_t usable() const { return (*this)[fit::native] + (*this)[fit::jit]; }

  /// `relinked` is what the driver could make of the relocatable code, if there is any.
  void add(const code_tally& tally, const code_terms& terms, std::optional<fit> relinked = {},
           bool count_links = true) {
    for (const auto& [key, group] : tally.groups) {
      if (group.from_device_link && !count_links) continue;
      bool loadable = group.from_device_link && relinked;
      fit best = loadable ? *relinked : fit::none;
      for (const fatbin::target& code : group.targets) {
        const fit own = fit_of(code, terms);
        best = (std::max)(best, own);
        loadable = loadable || code.kind != fatbin::lto;
        if (own == fit::ptx_too_new) ptx_needed = (std::max)(ptx_needed, ptx_version(code));
      }
      if (!loadable) continue;
      by_fit[static_cast<int>(best)] += group.count;
      total += group.count;
    }
  }
};

inline fit_count count_fits(const file_code& code, const code_terms& terms) {
  fit_count objects;
  objects.add(code.relocatable, terms);
  std::optional<fit> relinked = objects.total == 0 ? std::nullopt : std::optional(fit::jit);
  for (const fit worse : {fit::uncertain, fit::ptx_too_new, fit::turned_off, fit::none}) {
    if (objects[worse] != 0) relinked = worse;
  }
  fit_count counted;
  counted.ptx_needed = objects.ptx_needed;
  // In an archive a link only repeats the objects beside it.
  counted.add(code.loaded, terms, relinked, !code.has_loose_objects);
  return counted;
}

/// A user's binary needs every container. NVIDIA's libraries choose their kernels by device, and
/// never have all of them for one.
inline verdict verdict_of(const fit_count& counted, bool vendor) {
  if (counted.total == 0) return verdict::unknown;
  if (vendor && counted.usable() != 0)
    return counted[fit::native] != 0 ? verdict::native : verdict::jit;
  if (counted.usable() == counted.total)
    return counted[fit::jit] == 0 ? verdict::native : verdict::jit;
  if (counted[fit::uncertain] != 0 &&
      (counted.usable() == 0 || counted.usable() + counted[fit::uncertain] == counted.total))
    return verdict::unknown;
  return counted.usable() == 0 ? verdict::cannot_run : verdict::partial;
}

CULOAD_END_DETAIL
