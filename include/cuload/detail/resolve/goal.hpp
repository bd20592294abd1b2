// A request, parsed: the libraries to choose, and the CUDA that they must be for.
#pragma once

#include <cuload/detail/search/candidate.hpp>

#include "component_search.hpp"
#include "version_rule.hpp"

CULOAD_BEGIN_DETAIL

/// What happens when no copy of a library is usable.
enum class necessity {
  required,  // the request fails
  wanted,    // a warning
  /// A warning only if a copy was refused. It is looked for only where the system loader would not
  /// find it later.
  hinted,
  /// A warning only if a copy was refused. It is looked for only if the plan uses CUDA.
  driver,
  /// A chosen library opens it by name. It is a warning only if the system loader would open a copy
  /// that was refused, and is preloaded only if that loader would not open the chosen one.
  opened_by_name,
};

/// The level of a demand that comes from the request, and not from a choice.
inline constexpr int request_level = -1;

/// One library to choose.
struct demand {
  library_name library;
  necessity need = necessity::required;
  version_rule rule;                  // for this demand alone; see goal::rules
  library_file* importer = nullptr;   // the file whose imports it must supply
  library_file* only_file = nullptr;  // the system loader will open this one, whatever is loaded
  string_view opener;                 // the library that opens it by name
  const library_file* opener_gets = nullptr;  // from the system loader, if nothing is preloaded
  int raised_at = request_level;              // the level of the choice that needs it

  static demand of(library_name library, necessity need) {
    demand made;
    made.library = library;
    made.need = need;
    return made;
  }
};

struct goal {
  vector<demand> demands;
  /// The version rules of the required libraries, which apply wherever those come into the plan.
  vector<demand> rules;
  vector<named_file> files;
  strings global_libraries;  // whose symbols a file uses without linking them
  component_search* components = nullptr;
  /// Why each of some libraries, its `file`, is passed over: no copy of a component matches it.
  vector<problem> excluded;
  cuda_range cuda;
  maybe_problem cuda_statement;  // the one that last narrowed `cuda`
  int hinted_cuda = 0;           // a major to prefer, which nothing requires
  bool lenient = false;
  vector<problem> warnings;
};

inline version_rule rule_for(const goal& wanted, const library_name& library) {
  version_rule combined;
  for (const demand& stated : wanted.rules) {
    const string& soname = stated.library.soname;
    const bool applies = stated.library.name == library.name &&
                         (soname.empty() || os::same_name(soname, library.soname));
    if (applies) combined.narrow(stated.rule);
  }
  return combined;
}

/// Narrows the goal to the releases in `stated`. Within one major, a later statement replaces an
/// earlier one. Fails if the majors differ, unless the goal is lenient.
inline maybe_problem state_cuda(goal& wanted, cuda_range stated, problem statement) {
  if (!wanted.cuda.whole_majors().overlaps(stated.whole_majors())) {
    problem disagreement = std::move(statement).with_cause(*wanted.cuda_statement);
    if (!wanted.lenient) return disagreement;
    wanted.warnings.push_back(disagreement);
    return {};
  }
  const cuda_range before = wanted.cuda;
  wanted.cuda = stated & (before.overlaps(stated) ? before : before.whole_majors());
  if (wanted.cuda.first != before.first || wanted.cuda.last != before.last) {
    wanted.cuda_statement = statement;
  }
  return {};
}

/// Whether `found` is a name that `library` has in those CUDA releases.
inline bool answers_to(const library_name& found, const library_name& library, cuda_range cuda) {
  if (!library.soname.empty()) return os::same_name(found.soname, library.soname);
  if (found.entry != library.entry) return false;
  if (const optional<cuda_range> releases = catalog::cuda_of(*found.entry, found.abi)) {
    return releases->overlaps(cuda);
  }
  // A name that the catalog lacks can only be of a CUDA that is newer than the catalog.
  return !found.abi.empty() && cuda.first_major() > catalog::newest_cuda;
}

CULOAD_END_DETAIL
