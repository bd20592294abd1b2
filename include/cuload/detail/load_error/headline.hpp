// The first line of a load_error: "cannot load cuSOLVER for CUDA 12: its cuBLAS is too old".
#pragma once

#include <cuload/detail/failures/text/problem_text.hpp>

#include "install_fixes.hpp"

CULOAD_BEGIN_DETAIL

constexpr string_view complaint_for(reason why) {
  switch (why) {
    case reason::unreadable: return "cannot be read";
    case reason::not_a_library: return "is not a valid library";
    case reason::truncated: return "is truncated";
    case reason::wrong_machine: return "is built for another machine";
    case reason::soname_mismatch: return "is another file under its name";
    case reason::stub: return "is only a link-time stub";
    case reason::wrong_cuda: return "is built for another CUDA";
    case reason::wrong_version: return "has the wrong version";
    case reason::mixed_release: return "mixes two releases";
    case reason::missing_dependency: return "is incomplete";
    case reason::missing_symbol: return "is too old";
    case reason::host_too_old: return "needs a newer C or C++ library";
    case reason::already_loaded: return "is loaded already, in an incompatible copy";
    case reason::load_failed: return "was refused by the system loader";
  }
  return {};
}

inline string_view complaint_about(const blamed_library& blamed, const problem& root) {
  if (blamed.is_lost) return "has lost a file: the install is damaged";
  if (blamed.path.empty()) return "was not found";
  const reason why = reason_of(root);
  if (why == reason::soname_mismatch && !blamed.variable.empty())
    return "is not in the file that a variable names";
  if (why == reason::soname_mismatch && blamed.is_requested_file)
    return "is not in the file that was named";
  if (why == reason::missing_symbol && !blamed.name.entry->family.empty())
    return "is of another release";
  return complaint_for(why);
}

/// "it", "its cuBLAS" or "the NVIDIA driver".
inline string name_of_blamed(const resolution& failed) {
  const library_name& library = failed.blamed->name;
  if (!failed.binary.empty()) return title(failed.blamed->shown_name());
  if (library.name == failed.requested) return "it";
  if (library.entry->title_takes_article) return title(library.name);
  return library.listed() ? "its " + title(library.name) : "its dependency " + library.soname;
}

inline string name_of_request(const resolution& failed) {
  if (!failed.binary.empty()) return cat({"what ", failed.binary, " needs"});
  return failed.requested.empty() ? "anything" : title(failed.requested);
}

/// ", nor were cuBLAS and NCCL"; empty if there are no others.
inline string others_not_found(span<blamed_library> others) {
  strings names;
  for (const blamed_library& other : others) names.push_back(other.shown_name());
  if (names.empty()) return {};
  return cat({", nor ", names.size() == 1 ? "was " : "were ", printable(list_of_titles(names))});
}

/// For a valid request that failed.
inline string headline(const resolution& failed) {
  const problem& wrong = *failed.error;
  if (is_cuda_disagreement(wrong)) return "cannot settle on one CUDA major: " + describe(wrong);
  if (failed.lacking) return failed.lacking->headline;
  const string start = printable("cannot load " + name_of_request(failed));
  if (!failed.blamed) return cat({start, ": ", describe(wrong)});
  const string cuda =
      failed.cuda == 0 ? "" : " for CUDA " + release_to_install(failed.blamed->releases);
  return cat({start, cuda, ": ", printable(name_of_blamed(failed)), " ",
              complaint_about(*failed.blamed, root_cause(wrong)),
              others_not_found(failed.also_absent)});
}

CULOAD_END_DETAIL
