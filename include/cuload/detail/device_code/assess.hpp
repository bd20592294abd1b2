// Assesses a file's device code, and that of the parts that it needs, for one device.
#pragma once

#include <cuload/detail/os/os.hpp>

#include "reasons.hpp"
#include "scanned_file.hpp"

CULOAD_BEGIN_DETAIL

/// The name of the one that is on; empty if none is. The newer name wins, even with a value of 0.
inline string jit_variable(const char* newer_name, const char* older_name) {
  for (const char* name : {newer_name, older_name}) {
    const optional<string> value = os::variable(name);
    if (!value) continue;
    if (leading_number(*value) == 0) return {};
    return name;
  }
  return {};
}

inline code_terms terms_for(const version& capability, const version& driver_cuda) {
  code_terms terms;
  // The remainders keep a nonsensical capability from overflowing.
  terms.arch = capability[0] % 1000 * 10 + (std::max)(capability[1], 0) % 10;
  terms.driver_cuda = driver_cuda;
  terms.sass_disabled_by = jit_variable("CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT");
  terms.ptx_disabled_by = jit_variable("CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT");
  terms.tile_ir_disabled_by = jit_variable("CUDA_DISABLE_TILE_JIT", "CUDA_DISABLE_JIT");
  return terms;
}

inline void add_code_outside_sections(const inventory& file, code_facts& facts,
                                      code_tally& targets) {
  const code_tally* more = code_outside_sections(file);
  if (!more) {
    facts.obstacle = problem(problem_kind::changed_since_read);
    return;
  }
  // cuSPARSE keeps a few fragments for devices that the rest of it has dropped.
  const bool only_fragments = targets.all_later_than(facts.terms.arch) &&
                              more->containers() < file.code.loaded.containers();
  if (only_fragments) return;
  count_all(facts.counted, *more, facts.terms);
  targets.add_targets(*more);
}

inline code_facts facts_for(const inventory& file, const code_terms& terms) {
  code_facts facts;
  facts.terms = terms;
  facts.library = file.library;
  facts.counted = count_fits(file.code, terms);
  code_tally targets = targets_with_code(file.code);
  if (file.library.listed() && facts.counted[fit::native] == 0) {
    add_code_outside_sections(file, facts, targets);
  }
  facts.contents = list_code(targets);
  facts.only_for_later_devices = targets.all_later_than(terms.arch);
  if (!file.code.has_sections) facts.obstacle = problem(problem_kind::no_section_table);
  if (!terms.sass_disabled_by.empty() && !terms.ptx_disabled_by.empty()) {
    facts.obstacle = problem(problem_kind::all_code_turned_off)
                         .with_names({terms.sass_disabled_by, terms.ptx_disabled_by});
  }
  return facts;
}

/// Beside `path`, or else beside the file that it links to.
inline string path_of_part(const string& path, string_view name) {
  string beside = os::join(os::parent(path), name);
  if (os::identify(beside)) return beside;
  return os::join(os::parent(os::real_path(path)), name);
}

/// The files whose kernels `file` cannot work without.
inline strings parts_with_kernels(const inventory& file) {
  const library_name& library = file.library;
  strings paths;
  for (const auto& row : catalog::parts_with_kernels) {
    if (row.family != library.name) continue;
    if (!row.abi.empty() && row.abi != library.abi) continue;
    for (const string_view stem : split(row.stems, " ")) {
      const string name = catalog::part_file_name(stem, library.abi, platform_of(file.code));
      paths.push_back(path_of_part(file.path, name));
    }
  }
  return paths;
}

/// Higher is worse. A file with no code is the lowest, for it says nothing of its family.
inline int severity(const code_facts& facts) {
  if (facts.counted.total == 0) return 0;
  switch (verdict_of(facts)) {
    case verdict::native: return 1;
    case verdict::jit: return 2;
    case verdict::unknown: return 3;
    case verdict::partial: return 4;
    case verdict::cannot_run: break;
  }
  return 5;
}

/// A family is as good as its worst part that has code.
inline code_facts facts_for_family(const inventory& head, const code_terms& terms) {
  code_facts worst = facts_for(head, terms);
  for (const string& path : parts_with_kernels(head)) {
    if (verdict_of(worst) == verdict::cannot_run) break;
    inventory part;
    if (read_inventory(path, part, head.code.is_enough).has_value()) continue;
    code_facts facts = facts_for(part, terms);
    if (severity(facts) <= severity(worst)) continue;
    worst = std::move(facts);
    worst.library = head.library;
    worst.part = os::file_name(path);
  }
  return worst;
}

/// Under this process's JIT variables. If `driver_cuda` is unknown, any PTX counts as readable.
inline code_assessment assess_code(const inventory& file, const version& capability,
                                   const version& driver_cuda) {
  if (capability.known()) return assess(facts_for_family(file, terms_for(capability, driver_cuda)));
  code_assessment unknown;
  unknown.why = problem(problem_kind::capability_unknown);
  return unknown;
}

/// The CUDA that built a file with the static runtime, going by its PTX.
inline version cuda_that_built(const code_listing& contents) {
  version newest_ptx;
  for (const listed_code& row : contents) newest_ptx = (std::max)(newest_ptx, row.ptx_version);
  return catalog::cuda_for_ptx(newest_ptx);
}

CULOAD_END_DETAIL
