// The one record for "something is wrong". Code decides by its fields; only text/ turns it into
// words.
#pragma once

#include <utility>

#include <cuload/detail/base/cuda_range.hpp>
#include <cuload/detail/os/types.hpp>

#include "problem_kind.hpp"

CULOAD_BEGIN_DETAIL

struct problem;
inline const problem* keep(const problem& wrong);

/// A problem in the arena, or none. It is one word, since most functions return one.
class maybe_problem {
 public:
  maybe_problem() = default;
  maybe_problem(std::nullopt_t /*none*/) {}
  maybe_problem(const problem& wrong) : problem_(keep(wrong)) {}

  explicit operator bool() const { return problem_ != nullptr; }
  [[nodiscard]] bool has_value() const { return problem_ != nullptr; }
  const problem& operator*() const { return *problem_; }
  const problem* operator->() const { return problem_; }

 private:
  const problem* problem_ = nullptr;
};

/// Each kind fills in the fields that it has a use for:
///
///     return problem(problem_kind::truncated).with_found(size).with_expected(end);
struct problem {
  CULOAD_DETAIL_NOINLINE explicit problem(problem_kind what) : kind(what) {}

  problem_kind kind;
  string file;        ///< The file at fault.
  string importer;    ///< The file that needs it.
  string other_file;  ///< The file that it clashes with.
  string library;     ///< A catalog name or a SONAME.
  string symbol;      ///< A symbol, a symbol version or a variable.
  string found;       ///< A version, a size or a name; never a sentence of cuload's.
  string expected;
  span<string> names;
  cuda_range cuda;
  os::error error;
  /// The process has loaded `file` already, so no other copy can replace it.
  bool file_is_loaded = false;
  maybe_problem cause;
  /// Null for a kind that has its sentence in a table. A feature gives its own where it finds the
  /// problem, so that a program without the feature does not contain it.
  const char* pattern = nullptr;

  problem& with_file(const string& path) { return set(file, path); }
  problem& with_importer(const string& path) { return set(importer, path); }
  problem& with_other_file(const string& path) { return set(other_file, path); }
  problem& with_library(const string& name) { return set(library, name); }
  problem& with_symbol(const string& name) { return set(symbol, name); }
  problem& with_found(piece value) { return set(found, cat({value})); }
  problem& with_expected(piece value) { return set(expected, cat({value})); }
  problem& with_names(const strings& list) { return set(names, span<string>(strings(list))); }
  problem& saying(const char* sentence) { return set(pattern, sentence); }
  problem& with_cuda(cuda_range releases) { return set(cuda, releases); }
  problem& with_error(os::error from_system) { return set(error, from_system); }
  problem& with_cause(const problem& earlier) { return set(cause, maybe_problem(earlier)); }

 private:
  template <class Field>
  problem& set(Field& field, const Field& value) {
    field = value;
    return *this;
  }
};

inline const problem* keep(const problem& wrong) { return make<problem>(wrong); }

inline bool is_same_problem(const problem& a, const problem& b) {
  const bool have_same_files =
      a.file == b.file && a.importer == b.importer && a.other_file == b.other_file;
  const bool have_same_values = a.library == b.library && a.symbol == b.symbol &&
                                a.found == b.found && a.expected == b.expected &&
                                a.names == b.names;
  if (a.kind != b.kind || !have_same_files || !have_same_values) return false;
  if (!a.cause || !b.cause) return !a.cause && !b.cause;
  return is_same_problem(*a.cause, *b.cause);
}

/// The file that a sentence about the problem starts with; empty if there is none.
inline const string& subject_of(const problem& wrong) {
  return wrong.importer.empty() ? wrong.file : wrong.importer;
}

/// Why a chain of dependencies failed: the problem of the last library in it.
inline const problem& root_cause(const problem& wrong) {
  const problem* link = &wrong;
  while (link->kind == problem_kind::dependency_unusable) link = &*link->cause;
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
