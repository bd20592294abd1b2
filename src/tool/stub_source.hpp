// The text of a file of link stubs, for `cuload stubs` and for CMake's cuload_link_stubs.
#pragma once

#include <cuload/detail/base/constraint.hpp>
#include <cuload/detail/catalog/directory_names.hpp>
#include <cuload/detail/catalog/generated/stubs.hpp>
#include <cuload/detail/catalog/statuses.hpp>
#include <cuload/detail/packages/release_facts.hpp>

#include "export_lists.hpp"
#include "generated/libraries.hpp"

CULOAD_BEGIN_DETAIL

constexpr bool is_identifier_character(char c) {
  return is_lower_case(c) || is_upper_case(c) || is_digit(c) || c == '_';
}

/// "nvrtc-builtins" is "nvrtc_builtins".
inline string to_identifier(string_view name) {
  return converted(name, [](char c) { return is_identifier_character(c) ? c : '_'; });
}

class stub_source {
 public:
  enum class outcome { added, bad_range, no_functions, no_status };

  /// With `returns_status`, a stub whose library cannot be loaded returns, and does not throw.
  explicit stub_source(bool returns_status) : returns_status_(returns_status) {
    text_ += "// Link stubs, written by cuload. Do not edit.\n#include <cuload/link_stubs.hpp>\n";
  }

  /// `cuda` is 0 where it is unknown, and `accepted` is the range for run time, or empty. A
  /// function that an earlier library has keeps that stub.
  outcome add(snapshot& system, library_file& library, int cuda, string_view accepted) {
    if (!constraint::parse(accepted)) return outcome::bad_range;
    const strings functions = functions_of(system, library);
    if (functions.empty() || !is_plain_name(library.name.soname)) return outcome::no_functions;
    if (returns_status_ && !catalog::statuses_of(library.name.name, {})) return outcome::no_status;

    const string id = to_identifier(library.name.name);
    const std::size_t size_before = size();
    for (const string& function : functions) {
      if (!is_stubbed_.get(function).added) continue;
      if (size() == size_before + 1)
        add_heading(system, library, cuda, replaced(accepted, " ", ""));
      text_.append({"CULOAD_STUB(", id, ", ", function, ")\n"});
    }
    return outcome::added;
  }

  [[nodiscard]] string_view text() const { return text_.view(); }
  /// Those of the libraries that have stubs.
  [[nodiscard]] const strings& ids() const { return ids_; }
  [[nodiscard]] std::size_t size() const { return is_stubbed_.size(); }

 private:
  static bool gets_a_stub(string_view function) {
    return all_of(function, is_identifier_character) &&
           !catalog::matches_one_of(catalog::registering_functions, function) &&
           any_of(split(catalog::stub_prefixes, " "),
                  [&](string_view prefix) { return starts_with(function, prefix); });
  }

  /// Sorted, and empty if the file cannot be read.
  static strings functions_of(snapshot& system, library_file& library) {
    if (library.error) return {};
    file_contents& contents = *library.contents;
    strings functions = exported_functions(system.files.reader_of(contents), contents.headers);
    if (system.files.read_error(library)) return {};
    functions.remove_if([](const string& function) { return !gets_a_stub(function); });
    sort<is_less<string>>(functions);
    return functions;
  }

  /// The SONAME goes into a string literal.
  static bool is_plain_name(string_view soname) {
    return all_of(soname, [](char c) {
      return is_identifier_character(c) || c == '.' || c == '+' || c == '-';
    });
  }

  /// "(13, 1, 0)", or "()" where it is unknown.
  static string in_parentheses(const version& release) {
    return cat({"(", release.known() ? replaced(release.str(), ".", ", ") : string(), ")"});
  }

  void add_heading(snapshot& system, library_file& library, int cuda, string_view accepted) {
    const catalog::entry& entry = *library.name.entry;
    const version major = cuda != 0 && !entry.is_driver ? version{cuda} : version{};
    // The version is compared with the loaded one only where the catalog knows how to read that.
    const version release = entry.has_version ? facts_of(system, library).version : version{};
    ids_.push_back(to_identifier(library.name.name));
    text_.append({"\nCULOAD_STUB_LIBRARY(", ids_.back(), ", \"", library.name.soname, "\", ",
                  in_parentheses(major), ", ", in_parentheses(release), ", ",
                  accepted.empty() ? string("nullptr") : cat({"\"", accepted, "\""}), ", ",
                  returns_status_ ? "return_status" : "throw_error", ")\n"});
  }

  bool returns_status_;
  memo<bool> is_stubbed_;
  strings ids_;
  string_builder text_;
};

CULOAD_END_DETAIL
