// All that the solver knows of the world. installed_source.hpp answers from the file system, and
// the solver's tests answer from memory.
#pragma once

#include <cuload/detail/search/candidate.hpp>

#include "family.hpp"
#include "goal.hpp"

CULOAD_BEGIN_DETAIL

/// The verdict on one candidate by itself, whatever else is chosen.
struct assessment {
  maybe_problem error;
  library_file* culprit = nullptr;  // the member of its family that `error` lies with
  bool is_near_miss = false;        // it has an error, but never claimed to be the library

  // The rest is for a candidate with no error.
  const family* group = nullptr;
  maybe_problem doubt;  // it is taken only if no better one follows
  vector<problem> warnings;
  vector<demand> demands;  // what choosing it adds to the goal
};

/// The candidates for one demand, best first.
class candidate_cursor {
 public:
  /// Null past the last, and valid until the next call.
  virtual const candidate* next() = 0;

  /// Whether the next candidate would be the first of those that every importer of this library is
  /// offered alike.
  virtual bool at_shared_candidates() = 0;

 protected:
  ~candidate_cursor() = default;
};

class candidate_source {
 public:
  /// `parent` is the choice that raised the demand; null for the request. The cursor refers to
  /// `asked`, which must outlive it.
  virtual candidate_cursor* candidates(const demand& asked, const candidate* parent) = 0;

  /// The result lives as long as this source.
  virtual const assessment& assess(const candidate& copy, const demand& asked) = 0;

  /// Whether `provider` has all that the demand's importer takes from it.
  virtual maybe_problem check_link(const demand& asked, library_file& provider) = 0;

  /// Whether the demand's importer needs `symbol` of the demanded library.
  virtual bool imports(const demand& asked, const string& symbol) = 0;

  virtual version version_of(library_file& file) = 0;

  /// The copy that the process has loaded of the library with this catalog name; null if none.
  virtual library_file* loaded_copy(string_view library) = 0;

 protected:
  ~candidate_source() = default;
};

CULOAD_END_DETAIL
