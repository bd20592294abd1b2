// Which device runs which code: plain rules on plain data.
//
// Those for Tile code follow from what nvcc 13.3 to 13.5 write, what tileiras compiles, and the
// names of the driver's variables. They have not been checked on a GPU, and CUDA_FORCE_TILE_JIT is
// not read.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>

#include "read/tally.hpp"

CULOAD_BEGIN_DETAIL

/// A device, and all else that decides what runs on it.
struct code_terms {
  int arch = 0;  ///< 10 * major + minor.
  version driver_cuda;
  string sass_disabled_by;  ///< The variable that does so, if one does.
  string ptx_disabled_by;
  string tile_ir_disabled_by;
};

/// How well code serves a device, worst first. The middle three say why it does not.
enum class fit { none, turned_off, ir_too_new, uncertain, jit, native };

/// Of PTX or Tile IR.
inline version ir_version(const fatbin::target& code) {
  return version{code.isa / 100, code.isa % 100};
}

/// "sm_90a": for that architecture alone.
inline bool is_arch_specific(const fatbin::target& code) { return code.suffix == 'a'; }

/// "sm_100f": for that architecture and the later minors of its major.
inline bool is_family_specific(const fatbin::target& code) { return code.suffix == 'f'; }

inline bool has_unknown_suffix(const fatbin::target& code) { return code.suffix == '?'; }

/// Whether the device has the code's major, and its minor or a later one.
inline bool is_in_family(const fatbin::target& code, int arch) {
  return code.arch / 10 == arch / 10 && code.arch <= arch;
}

inline bool involves_tegra(const fatbin::target& code, int arch) {
  return catalog::is_tegra(code.arch) || catalog::is_tegra(arch);
}

inline bool sass_may_run(const fatbin::target& code, int arch) {
  if (code.arch == arch) return true;
  if (code.arch == 101 && arch == 110) return true;  // CUDA 13 renamed it
  return is_in_family(code, arch) && !is_arch_specific(code) && !catalog::is_tegra(code.arch);
}

inline fit fit_of_sass(const fatbin::target& code, const code_terms& terms) {
  if (!sass_may_run(code, terms.arch)) return fit::none;
  if (!terms.sass_disabled_by.empty()) return fit::turned_off;
  if (code.arch == terms.arch) return fit::native;
  if (involves_tegra(code, terms.arch) || has_unknown_suffix(code)) return fit::uncertain;
  return fit::native;
}

/// For PTX and Tile IR.
inline bool ir_compiles_for(const fatbin::target& code, int arch) {
  if (code.arch == arch) return true;
  if (is_arch_specific(code)) return false;
  if (is_family_specific(code)) return is_in_family(code, arch) && !involves_tegra(code, arch);
  return code.arch < arch;
}

/// The first CUDA whose driver compiles this PTX or Tile IR. Tile IR has that as its version.
inline version cuda_for_ir(const fatbin::target& code) {
  if (code.kind == fatbin::tile_ir) return ir_version(code);
  return catalog::cuda_for_ptx(ir_version(code));
}

inline bool driver_is_before(const code_terms& terms, const version& cuda) {
  return terms.driver_cuda.known() && terms.driver_cuda < cuda;
}

/// The variable that turns this code off; empty if none does.
inline const string& disabled_by(const fatbin::target& code, const code_terms& terms) {
  if (code.kind == fatbin::sass) return terms.sass_disabled_by;
  return code.kind == fatbin::tile_ir ? terms.tile_ir_disabled_by : terms.ptx_disabled_by;
}

inline fit fit_of_ir(const fatbin::target& code, const code_terms& terms) {
  if (!ir_compiles_for(code, terms.arch)) return fit::none;
  if (!disabled_by(code, terms).empty()) return fit::turned_off;
  if (driver_is_before(terms, cuda_for_ir(code))) return fit::ir_too_new;
  return fit::jit;
}

/// The first CUDA with nvcc --concat. Earlier tools cannot read what it writes, and NVIDIA does not
/// say whether earlier drivers can.
inline constexpr version first_cuda_with_concatenation{13, 4};

inline bool driver_may_not_unpack(const fatbin::target& code, const code_terms& terms) {
  return code.concatenated && driver_is_before(terms, first_cuda_with_concatenation);
}

inline fit fit_by_kind(const fatbin::target& code, const code_terms& terms) {
  if (code.kind == fatbin::sass) return fit_of_sass(code, terms);
  if (code.kind == fatbin::ptx || code.kind == fatbin::tile_ir) return fit_of_ir(code, terms);
  if (code.kind == fatbin::lto) return fit::none;
  return fit::uncertain;
}

inline fit fit_of(const fatbin::target& code, const code_terms& terms) {
  const fit own = fit_by_kind(code, terms);
  return driver_may_not_unpack(code, terms) ? (std::min)(own, fit::uncertain) : own;
}

CULOAD_END_DETAIL
