// Whether one copy of a component matches the libraries that it is for.
#pragma once

#include <cuload/detail/resolve/goal.hpp>
#include <cuload/detail/resolve/linked_code.hpp>

#include "facts.hpp"
#include "solution.hpp"

CULOAD_BEGIN_DETAIL

/// What the components of a plan must match.
struct component_terms {
  int cuda = 0;  // 0 for any
  bool lenient = false;
  vector<found_library> libraries;  // those of the plan, and then those of the process

  /// Null if there is none.
  [[nodiscard]] const found_library* find(const catalog::entry& library) const {
    for (const found_library& info : libraries) {
      if (info.name == library.name) return &info;
    }
    return nullptr;
  }

  /// Null unless it is there with a CUDA release as its version. A toolkit's NVVM is "4.0.0".
  [[nodiscard]] const found_library* find_compiler(const catalog::entry& library) const {
    const found_library* info = find(library);
    return info && info->version[0] >= catalog::oldest_cuda ? info : nullptr;
  }

  /// The library whose release a new copy of the component should have; null if there is none.
  [[nodiscard]] const found_library* model_for(const component& wanted) const {
    using rule = catalog::component_rule;
    if (wanted.row.rule == rule::read_by_nvvm) return find_compiler(catalog::nvvm());
    const bool goes_with_nvrtc =
        wanted.row.rule == rule::read_by_nvrtc || wanted.row.rule == rule::reads_ptx;
    if (const found_library* nvrtc = find_compiler(catalog::nvrtc()); nvrtc && goes_with_nvrtc)
      return nvrtc;
    return wanted.library->has_version ? find(*wanted.library) : nullptr;
  }
};

inline version major_and_minor(const version& release) { return version{release[0], release[1]}; }

inline problem mismatch(problem_kind kind, const component_file& file,
                        const found_library& library) {
  return problem(kind)
      .with_file(file.path)
      .with_found(file.release)
      .with_library(library.name)
      .with_other_file(library.path)
      .with_expected(library.version);
}

/// `reader_of_it` may be null. An unknown version passes, here and below.
inline maybe_problem check_is_not_newer(const component_file& file,
                                        const found_library* reader_of_it) {
  if (!reader_of_it) return {};
  if (!is_known_to_be_older(major_and_minor(reader_of_it->version), major_and_minor(file.release)))
    return {};
  return mismatch(problem_kind::newer_than_its_reader, file, *reader_of_it)
      .saying("{subject}is {found}, and so too new for {library:title} {expected}:\n{other_file}");
}

/// Some minors share one version of PTX.
inline maybe_problem check_reads_ptx(const component_file& file, const found_library* compiler) {
  if (!compiler) return {};
  if (!is_known_to_be_older(major_and_minor(file.release), major_and_minor(compiler->version)))
    return {};
  const version read = catalog::ptx_of_cuda(file.release);
  if (read.known() && read == catalog::ptx_of_cuda(compiler->version)) return {};
  return mismatch(problem_kind::cannot_read_its_ptx, file, *compiler)
      .saying(
          "{subject}is {found}, and cannot read the PTX that {library:title} {expected} "
          "writes:\n{other_file}");
}

/// The same rule as for the headers that a program was compiled with.
inline maybe_problem check_against_library(const component& wanted, const component_file& file,
                                           const found_library* library) {
  if (!library || !wanted.library->has_version) return {};
  version_rule rule;
  rule.headers = file.release;
  if (!check_version(rule, *wanted.library, *library)) return {};
  return mismatch(problem_kind::unlike_its_library, file, *library);
}

/// Why the copy is refused. A problem that another library could cure has it as `other_file`.
inline maybe_problem check_component(const component_demand& asked, const component_file& file,
                                     const component_terms& terms) {
  using rule = catalog::component_rule;
  if (file.error) return file.error;
  if (terms.cuda != 0 && file.cuda != 0 && file.cuda != terms.cuda) {
    return problem(problem_kind::component_of_other_cuda)
        .saying("{subject}is for CUDA {found}")
        .with_file(file.path)
        .with_found(file.cuda);
  }
  if (asked.allowed.test(file.release) == answer::no) {
    return problem(problem_kind::version_outside_constraint)
        .with_file(file.path)
        .with_found(file.release)
        .with_expected(asked.allowed.str());
  }
  const found_library* nvrtc = terms.find_compiler(catalog::nvrtc());
  const found_library* nvvm = terms.find_compiler(catalog::nvvm());
  switch (asked.wanted.row.rule) {
    case rule::reads_ptx:
      if (maybe_problem error = check_reads_ptx(file, nvrtc)) return error;
      return check_reads_ptx(file, nvvm);
    case rule::read_by_nvrtc: return check_is_not_newer(file, nvrtc);
    case rule::read_by_nvvm: return check_is_not_newer(file, nvvm);
    case rule::of_library:
      return check_against_library(asked.wanted, file, terms.find(*asked.wanted.library));
    case rule::of_toolkit:
    case rule::any_cuda: break;
  }
  return {};
}

/// For a copy that has passed: why it is taken only if no better one follows.
inline maybe_problem doubt_about(const component_demand& asked, const component_file& file,
                                 const component_terms& terms) {
  const found_library* library = terms.find(*asked.wanted.library);
  const bool has_one_numbering = library && library->version[0] == file.release[0];
  if (has_one_numbering &&
      are_different(major_and_minor(file.release), major_and_minor(library->version))) {
    return mismatch(problem_kind::unlike_its_library, file, *library);
  }
  const bool needs_release = terms.cuda != 0 && asked.wanted.has_cuda_version();
  if ((needs_release && file.cuda == 0) || asked.allowed.test(file.release) == answer::unknown) {
    return problem(problem_kind::component_release_unknown)
        .saying("nothing shows which release {file} is")
        .with_file(file.path);
  }
  return {};
}

CULOAD_END_DETAIL
