// The text of a load_error.
#pragma once

#include <cuload/detail/load/loader.hpp>
#include "layout.hpp"
#include "load_fix.hpp"

CULOAD_BEGIN_DETAIL

/// The end of the headline, where the subject is "it" or "its cuBLAS".
inline string_view complaint(const dead_end& stuck) {
  if (stuck.lost) return "has lost a file: the install is damaged";
  if (stuck.path.empty()) return "was not found";
  if (!stuck.variable.empty() && stuck.why == reason::soname_mismatch)
    return "is not in the file that a variable names";
  constexpr string_view by_reason[] = {"cannot be read",
                                       "is not a sound library",
                                       "is cut short",
                                       "is built for another machine",
                                       "is another file under its name",
                                       "is only a link-time stub",
                                       "is built for another CUDA",
                                       "has the wrong version",
                                       "mixes two releases",
                                       "is incomplete",
                                       "is too old",
                                       "needs a newer C or C++ library",
                                       "is loaded already, in a copy that does not fit",
                                       "was refused by the system loader"};
  if (stuck.why == reason::missing_symbol && !stuck.library.entry->family.empty())
    return "is of another release";
  return by_reason[static_cast<int>(*stuck.why)];
}

inline void write_rejection(page& out, const rejection& item) {
  const char* label = to_string(item.source);
  string_view detail = item.detail;
  const std::string own = printable(item.path) + ' ';
  if (starts_with(detail, own)) detail.remove_prefix(own.size());
  const std::string head =
      cat({item.path, item.version.known() && !starts_with(detail, cat({"is ", item.version}))
                          ? "  " + item.version.str()
                          : ""});
  if (detail.size() <= 32) return out.row(label, {head, "  ", detail});
  out.row(label, {head});
  // A long sentence breaks before each path.
  for (const string_view joint : {", but ", "not in "}) {
    for (std::size_t at = 0;
         (at = detail.find(joint)) != npos && os::is_absolute(detail.substr(at + joint.size()));) {
      out.row(label, {"  ", detail.substr(0, at + joint.size() - 1)});
      detail.remove_prefix(at + joint.size());
    }
  }
  out.row(label, {"  ", detail});
}

/// Each source in turn: the files that it refused, and the places that had none.
inline void write_search(page& out, const plan_summary& search, string_view hidden) {
  std::vector<source> order = {source::process, source::override};
  for (const searched_place& where : search.searched) {
    if (std::find(order.begin(), order.end(), where.source) == order.end())
      order.push_back(where.source);
  }
  for (const source from : order) {
    std::size_t shown = 0;
    std::size_t folded = 0;
    strings busy;
    for (const bool near_miss : {false, true}) {
      for (const rejection& item : search.rejected) {
        if (item.source != from || item.near_miss != near_miss) continue;
        if (busy.size() < 64) busy.push_back(item.path);
        // The library that needed it has told this already.
        if (item.detail == hidden && !starts_with(hidden, printable(item.path) + ' ')) continue;
        if (++(shown < 5 ? shown : folded) <= 5 && folded == 0) write_rejection(out, item);
      }
    }
    if (folded != 0) out.row(to_string(from), {"... and ", folded, " more files refused"});
    strings troubled;
    strings empty;
    for (const searched_place& where : search.searched) {
      const auto inside = [&](const std::string& path) {
        return starts_with(path, os::join(where.path, "x").substr(0, where.path.size() + 1));
      };
      if (where.source != from) continue;
      if (where.path.empty()) {
        troubled.push_back("skipped: " + where.note);
      } else if (!where.note.empty()) {
        if (from != source::system || where.note != "does not exist")
          troubled.push_back(cat({where.path, "  ", where.note}));
      } else if (std::none_of(busy.begin(), busy.end(), inside) &&
                 (busy.empty() || from != source::system)) {
        empty.push_back(where.path + "  nothing that fits");
      }
    }
    out.rows(to_string(from), empty, 3, "folders");
    out.rows(to_string(from), troubled, 3, "that could not be searched");
  }
}

CULOAD_COLD inline failure_ptr report_dead_end(const dead_end& stuck, const plan_summary& search) {
  page out;
  const bool of_a_library = stuck.library.listed() || !stuck.library.base.empty();
  const std::string title = stuck.library.title();
  const std::string who =
      !stuck.is_dependency ? "it"
      : starts_with(stuck.subject, "what ") || starts_with(title, "the ")
          ? std::string(title)
          : cat({"its ", stuck.library.listed() ? title : "dependency " + stuck.library.soname});
  out.line({"cannot load ", stuck.subject, stuck.cuda.empty() ? "" : " for CUDA ", stuck.cuda, ": ",
            of_a_library ? cat({who, " ", complaint(stuck)}) : stuck.sentence});
  const std::string sentence = printable(stuck.sentence);
  bool told = false;
  for (const rejection& item : search.rejected)
    told = told || (item.detail == sentence && starts_with(sentence, printable(item.path) + ' '));
  if (!stuck.library.base.empty() && stuck.path.empty())
    out.row("looked for", {join(stuck.sought, ", ")});
  if (of_a_library && stuck.path.empty() && !told && os::is_absolute(sentence))
    out.row("needed by", {sentence.substr(0, sentence.rfind(" needs "))});
  if (of_a_library) write_search(out, search, told ? sentence : "");
  if (of_a_library && search.searched.empty() && search.rejected.empty())
    out.row("searched", {"nowhere: the search path is empty"});
  strings advice = advice_for(stuck);
  if (stuck.waivable && !stuck.lost)
    advice.emplace_back("if this refusal is mistaken, set CULOAD_LENIENT=1");
  out.fix(advice);
  auto made = make_failure(failure::category::load, stuck.why ? to_string(*stuck.why) : "not_found",
                           out.str());
  made->cuda = search.cuda;
  made->rejected = search.rejected;
  made->searched = search.searched;
  made->warnings = search.warnings;
  return made;
}

CULOAD_COLD inline failure_ptr report_load_fault(const load_fault& problem,
                                                 const plan_summary& planned,
                                                 const load_summary& load) {
  page out;
  const library_info& library = problem.library;
  out.line({"cannot load ", catalog::identify(library.soname).title(),
            planned.cuda != 0 ? cat({" for CUDA ", planned.cuda}) : "", ": ", library.path, " ",
            problem.detail});
  const os::host_memory host = problem.out_of_memory ? os::read_host_memory() : os::host_memory{};
  if (host.address_space_limit)
    out.row("limit",
            {"this process may map only ", *host.address_space_limit >> 20U, " MiB (ulimit -v)"});
  out.rows("stays loaded", problem.left_loaded, 8, "files");
  if (problem.left_loaded.empty()) out.row("loaded", {"nothing"});
  if (problem.before_loading) {
    out.fix(
        {"resolve the request again: the files or the process have changed since the plan was "
         "made"});
  } else if (problem.out_of_memory) {
    out.fix({os::windows ? "close other programs, or enlarge the page file"
                         : "raise the limit on address space (ulimit -v), free host memory, and "
                           "check that the folder is not mounted noexec"});
  } else if (problem.reason == reason::load_failed) {
    out.fix({cat({"reinstall what is in ", os::parent(library.path),
                  ", or name the folder of another copy in CULOAD_PATH"})});
  } else {
    out.fix(
        {"name the folder of a fitting copy in CULOAD_PATH, and start the program again: a load "
         "cannot be undone",
         "if this refusal is mistaken, set CULOAD_LENIENT=1"});
  }
  auto made = make_failure(failure::category::load, to_string(problem.reason), out.str());
  made->cuda = planned.cuda;
  made->rejected = planned.rejected;
  made->rejected.push_back({library.name, library.path, library.version, library.source,
                            problem.reason, printable(problem.detail), false});
  made->searched = planned.searched;
  made->warnings = load.warnings;
  return made;
}

inline void trace_search(const plan_summary& search) {
  for (const searched_place& where : search.searched)
    trace({"searched ", to_string(where.source), " ", where.path,
           where.note.empty() ? "" : " (" + where.note + ")"});
  for (const rejection& item : search.rejected)
    trace({"refused ", item.path, ": ", to_string(item.reason), ": ", item.detail});
  for (const library_info& item : search.libraries) trace({"chose ", item.path, " ", item.version});
  for (const std::string& words : search.warnings) trace({"warning: ", words});
}

CULOAD_END_DETAIL
