// The one record for "something is wrong". Code decides by its fields; only messages/ turns it into
// words.
#pragma once

#include <cuload/detail/base/cuda_range.hpp>
#include <cuload/detail/os/types.hpp>
#include <memory>
#include <optional>
#include <utility>

#include "problem_kind.hpp"

CULOAD_BEGIN_DETAIL

/// Each kind fills in the fields that it has a use for:
///
///     return problem(problem_kind::truncated).with_found(size).with_expected(end);
struct problem {
  CULOAD_COLD explicit problem(problem_kind what) : kind(what) {}

  problem_kind kind;
  std::string file;        ///< The file at fault.
  std::string importer;    ///< The file that needs it.
  std::string other_file;  ///< The file that it clashes with.
  std::string library;     ///< A catalog name or a SONAME.
  std::string symbol;      ///< A symbol, a symbol version or a variable.
  std::string found;       ///< A version, a size or a name; never a sentence of cuload's.
  std::string expected;
  strings names;
  cuda_range cuda;
  os::error error;
  /// The process has loaded `file` already, so no other copy can replace it.
  bool file_is_loaded = false;
  std::shared_ptr<const problem> cause;

  problem&& with_file(string_view path) && { return set(file, path); }
  problem&& with_importer(string_view path) && { return set(importer, path); }
  problem&& with_other_file(string_view path) && { return set(other_file, path); }
  problem&& with_library(string_view name) && { return set(library, name); }
  problem&& with_symbol(string_view name) && { return set(symbol, name); }
  problem&& with_found(const piece& value) && { return set(found, value); }
  problem&& with_expected(const piece& value) && { return set(expected, value); }
  problem&& with_names(strings list) && {
    names = std::move(list);
    return std::move(*this);
  }
  problem&& with_cuda(cuda_range releases) && {
    cuda = releases;
    return std::move(*this);
  }
  problem&& with_error(os::error from_system) && {
    error = from_system;
    return std::move(*this);
  }
  CULOAD_COLD problem&& with_cause(const problem& earlier) && {
    cause = std::make_shared<const problem>(earlier);
    return std::move(*this);
  }

 private:
  CULOAD_COLD problem&& set(std::string& field, const piece& value) {
    field = cat({value});
    return std::move(*this);
  }
};

using maybe_problem = std::optional<problem>;

inline bool is_same_problem(const problem& a, const problem& b) {
  const bool have_same_files =
      a.file == b.file && a.importer == b.importer && a.other_file == b.other_file;
  const bool have_same_values = a.library == b.library && a.symbol == b.symbol &&
                                a.found == b.found && a.expected == b.expected &&
                                a.names == b.names;
  if (a.kind != b.kind || !have_same_files || !have_same_values) return false;
  if (!a.cause || !b.cause) return a.cause == b.cause;
  return is_same_problem(*a.cause, *b.cause);
}

/// The file that a sentence about the problem starts with; empty if there is none.
inline const std::string& subject_of(const problem& wrong) {
  return wrong.importer.empty() ? wrong.file : wrong.importer;
}

/// Why a chain of dependencies failed: the problem of the last library in it.
inline const problem& root_cause(const problem& wrong) {
  const problem* link = &wrong;
  while (link->kind == problem_kind::dependency_unusable) link = link->cause.get();
  return *link;
}

/// The public name for what is wrong with a file.
inline reason reason_of(const problem& wrong) {
  const problem& root = root_cause(wrong);
  const reason own = root.file_is_loaded ? reason::already_loaded : reason_of(root.kind);
  // A missing symbol or an old C library is as much the importer's trouble as its dependency's.
  const bool inherited = own == reason::missing_symbol || own == reason::host_too_old;
  return &root == &wrong || inherited ? own : reason::missing_dependency;
}

/// Whether `request::lenient` turns it into a warning.
inline bool is_waivable(const problem& wrong) {
  if (wrong.kind == problem_kind::clashes_with_choice) return false;
  const reason why = reason_of(wrong.kind);
  return why == reason::wrong_version || why == reason::wrong_cuda ||
         why == reason::mixed_release || why == reason::already_loaded;
}

CULOAD_END_DETAIL
