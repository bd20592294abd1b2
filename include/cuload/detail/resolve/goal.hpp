// A request, parsed.
#pragma once

#include <cuload/request.hpp>
#include "requirement.hpp"

CULOAD_BEGIN_DETAIL

struct file;

/// How much a library's absence matters.
enum class urgency {
  required,
  wanted,  // a warning
  hinted,  // nothing; and it is sought only where the system loader would not find it later
  driver,  // nothing, unless a copy was refused
};

/// One library to choose.
struct demand {
  library_name library;
  urgency need = urgency::required;
  requirement own;           // of a library that is only wanted
  file* importer = nullptr;  // the file whose imports it must supply
  int level = -1;            // the choice that raised it; -1 for the request
  std::string purpose;       // for the warning
  file* fixed = nullptr;     // the only file that would do
};

struct goal {
  std::vector<demand> demands;
  std::vector<demand> rules;  // the requirements that hold wherever a library is used
  cuda_range cuda;
  std::string cuda_origin;  // who said so
  int hinted_cuda = 0;
  bool lenient = false;
  strings warnings;

  [[nodiscard]] requirement rule_for(const library_name& library) const {
    requirement all;
    for (const demand& item : rules) {
      const bool same_abi =
          item.library.soname.empty() || os::same_name(item.library.soname, library.soname);
      if (item.library.name == library.name && same_abi) all.narrow(item.own);
    }
    return all;
  }

  /// Takes one more statement of the CUDA release. A later minor replaces an earlier one.
  failure_ptr agree(cuda_range stated, const std::string& origin) {
    if ((cuda.whole_majors() & stated.whole_majors()).empty()) {
      const std::string words = printable(cat({cuda_origin, ", but ", origin}));
      if (lenient) warnings.push_back(words);
      if (lenient) return {};
      return make_failure(failure::category::load, "wrong_cuda",
                          cat({"cannot settle on one CUDA major: ", words,
                               "\nfix: ask for the CUDA that the program was built with, or use a "
                               "build for the other"}));
    }
    const cuda_range both = (cuda & stated).empty() ? stated & cuda.whole_majors() : cuda & stated;
    if (both.first != cuda.first || both.last != cuda.last) cuda_origin = origin;
    cuda = both;
    return {};
  }
};

/// Reads "12", "12.9.1", "cu12" or "cu129". Unknown if it is none of these.
inline version parse_cuda(string_view written) {
  const std::string text = lower(trim(written));
  const string_view prefix = leading(text, "cuda -v");
  string_view number = string_view(text).substr(prefix.size());
  if (ends_with(number, ".x") || ends_with(number, ".*")) number.remove_suffix(2);
  if (ends_with(number, "x")) number.remove_suffix(1);
  version found = version::parse(number);
  if (!prefix.empty() && found[1] < 0 && found[0] >= 90)
    found = version{found[0] / 10, found[0] % 10};
  return found[0] >= catalog::oldest_cuda && found[0] < 64 && found[1] < 100 ? found : version{};
}

inline cuda_range span_of(const version& cuda) {
  return cuda[1] < 0 ? cuda_range::of_major(cuda[0])
                     : cuda_range{cuda[0] * 100 + cuda[1], cuda[0] * 100 + cuda[1]};
}

inline failure_ptr parse_item(const request_item& item, demand& made) {
  const string_view written = trim(item.name);
  const std::size_t split = item.soname.empty()
                                ? (std::min)(written.find_first_of("<>=!~ \t("), written.size())
                                : written.size();
  const string_view name = written.substr(0, split);
  const string_view sought = item.soname.empty() ? name : item.soname;
  if (sought.empty() || sought.size() > 255 || printable(sought) != sought ||
      sought.find_first_of("/\\") != npos) {
    return invalid_request({"\"", sought.substr(0, 255), "\" is not the name of a library"});
  }
  const std::optional<library_name> library =
      item.soname.empty() ? catalog::parse_name(name) : catalog::identify(item.soname);
  if (!library) {
    const string_view nearest = catalog::nearest_name(name);
    return invalid_request({"no library is called \"", name, "\"",
                            nearest.empty() ? ". Give one that is not in the catalog by its SONAME"
                                            : cat({". Did you mean \"", nearest, "\"?"})});
  }
  made.library = *library;
  if (!item.soname.empty() && !library->listed()) made.library.name = lower(name);
  made.need = item.optional ? urgency::wanted : urgency::required;
  made.own.built_with = item.built_with;
  // No SONAME has three numbers: this is the name of one release's file.
  const version release = version::parse(library->abi);
  const bool by_release = !os::windows && library->listed() && release[2] >= 0 && release[0] < 2000;
  if (by_release) made.library = {library->entry, library->name, library->base, "", ""};
  const std::string own = by_release ? release.str() : "";
  for (const string_view text :
       {trim(written.substr(split), " \t()"), string_view(item.constraint), string_view(own)}) {
    const std::optional<constraint> rule = constraint::parse(text);
    if (!rule)
      return invalid_request(
          {"\"", trim(text),
           "\" is not a version constraint. Write one as pip does: \">=12.4,<13\""});
    made.own.rule.narrow(*rule);
  }
  return {};
}

inline failure_ptr parse_request(const request_data& asked, goal& made) {
  made.lenient = asked.lenient;
  if (asked.items.size() > limits::plan)
    return invalid_request({"a request may name at most ", limits::plan, " libraries"});
  if (!asked.cuda.empty()) {
    const version cuda = parse_cuda(asked.cuda);
    if (!cuda.known())
      return invalid_request(
          {"\"", asked.cuda, "\" is not a release of CUDA from 9 on. Write 12, 12.9 or cu12"});
    made.agree(span_of(cuda), cat({"CUDA ", cuda, " was asked for"}));
  }
  for (const request_item& item : asked.items) {
    demand next;
    if (failure_ptr wrong = parse_item(item, next)) return wrong;
    failure_ptr clash;
    if (item.cuda.known())
      clash = made.agree(span_of(item.cuda),
                         cat({"the program was built with the headers of CUDA ", item.cuda}));
    if (!clash && !item.optional && !next.library.soname.empty()) {
      const cuda_range named = catalog::mixable_with(catalog::cuda_of(next.library));
      clash = made.agree(
          named, cat({next.library.soname, " belongs to CUDA ", catalog::newest_major(named)}));
    }
    if (clash) return clash;
    if (!item.optional) made.rules.push_back(next);
    if (!item.optional) next.own = {};
    made.demands.push_back(std::move(next));
  }
  return {};
}

CULOAD_END_DETAIL
