// One sentence for each reason for a verdict on device code. A slot names a field of the problem,
// or one of the facts in `code_value`.
#pragma once

#include <cuload/detail/failures/text/problem_text.hpp>

#include "assessment.hpp"

CULOAD_BEGIN_DETAIL

constexpr const char* code_pattern_of(problem_kind what) {
  using kind = problem_kind;
  // clang-format off
  switch (what) {
    case kind::code_is_native: return "{part} contains machine code for this device";
    case kind::code_needs_jit: return "the driver compiles or links its code for this device, so the first start is slow[ ({symbol} is set)]";
    case kind::code_missing: return "{part} contains no code for sm_{arch}: it has {contents}";
    case kind::some_code_missing: return "{if_partial}they contain no code for sm_{arch}";
    case kind::code_turned_off: return "{if_partial}{symbol} turns off the code for this device";
    case kind::ptx_too_new: return "{if_partial}its {newest_ir} needs a driver for CUDA {expected}, and this one runs CUDA {found}";

    case kind::capability_unknown: return "the device's capability is unknown";
    case kind::changed_since_read: return "the file has changed since it was read";
    case kind::no_section_table: return "it has no section table that could be read";
    case kind::all_code_turned_off: return "{names:and} are both set";
    case kind::unknown_kind_of_code: return "it contains a kind of code that cuload does not know";
    case kind::only_lto_code: return "it contains only LTO IR, which runs once it is linked";
    case kind::no_kernels: return "no kernels were found in it";
    case kind::code_uncertain_on_tegra: return "its machine code is for another device of this generation, which is not guaranteed to run on Tegra";
    case kind::code_may_be_arch_specific: return "it does not say whether its code is for one architecture only";
    case kind::code_is_concatenated: return "it was built with --concat, which came with CUDA {expected}, and this driver runs CUDA {found}";

    default: return pattern_of(what);
  }
  // clang-format on
}

/// "sm_90a" or "compute_90a".
inline string target_name(string_view prefix, const listed_code& row) {
  string name = cat({prefix, row.arch});
  if (row.suffix != 0) name += row.suffix;
  return name;
}

/// "SASS for sm_35, sm_50" or "no SASS".
inline string describe_kind(const code_listing& contents, code_kind kind, string_view label,
                            string_view prefix) {
  constexpr std::size_t most_targets = 24;
  strings targets;
  for (const listed_code& row : contents) {
    if (row.kind != kind || targets.size() == most_targets) continue;
    add_once(targets, target_name(prefix, row));
  }
  if (targets.empty()) return cat({"no ", label});
  return cat({label, " for ", join(targets, ", ")});
}

/// "SASS for sm_35, sm_50 and no PTX".
inline string describe(const code_listing& contents) {
  string text = cat({describe_kind(contents, code_kind::sass, "SASS", "sm_"), " and ",
                     describe_kind(contents, code_kind::ptx, "PTX", "compute_")});
  if (has_kind(contents, code_kind::tile_ir)) {
    text += cat({", and ", describe_kind(contents, code_kind::tile_ir, "Tile IR", "compute_")});
  }
  return text;
}

/// "PTX (version 9.0)".
inline string describe_ir(const fatbin::target& code) {
  return cat(
      {code.kind == fatbin::tile_ir ? "Tile IR" : "PTX", " (version ", ir_version(code), ")"});
}

inline string how_much_runs(const code_assessment& code) {
  if (code.verdict != verdict::partial) return {};
  const fit_count& counted = code.facts.counted;
  return cat({"only ", counted.usable(), " of its ", counted.total,
              " compilation units can run, and kernels in the others will fail: "});
}

inline string code_value(const code_assessment& code, string_view field, string_view style) {
  const code_facts& facts = code.facts;
  if (field == "part") return facts.part.empty() ? "it" : printable(facts.part);
  if (field == "arch") return cat({facts.terms.arch});
  if (field == "newest_ir") return describe_ir(facts.counted.hindered.newest_ir);
  if (field == "contents") return describe(facts.contents);
  if (field == "if_partial") return how_much_runs(code);
  return problem_value({code.why, true}, field, style);
}

/// The reason for its verdict.
inline string describe(const code_assessment& code) {
  return fill_pattern<code_value>(pattern_of(code.why, code_pattern_of), code);
}

CULOAD_END_DETAIL
