// A wheel's requirements: the Requires-Dist fields of its METADATA, in the grammar of PEP 508.
#pragma once

#include "markers.hpp"

CULOAD_BEGIN_DETAIL

struct requirement {
  string name;  // canonical, as are the extras
  strings extras;
  vector<version_clause> versions;  // all must be met
  string marker;                    // well formed; empty if there is none

  [[nodiscard]] answer applies_in(const marker_environment& environment) const {
    if (marker.empty()) return answer::yes;
    return evaluate_marker(marker, environment).value_or(answer::unknown);
  }
};

/// The name of a package or an extra; empty if none comes next.
inline string_view take_name(scanner& text) {
  constexpr string_view punctuation = "._-";
  const string_view name = text.take_word(punctuation);
  if (trim(name, punctuation) != name) return {};
  return name;
}

/// Reads "[cublas, cudart]", if that comes next. Returns false if it is malformed.
inline bool take_extras(scanner& text, strings& extras) {
  if (!text.take("[") || text.take("]")) return true;
  do {
    const string_view extra = take_name(text);
    if (extra.empty()) return false;
    extras.push_back(canonical_name(extra));
  } while (text.take(","));
  return text.take("]");
}

/// Empty if `line` is malformed.
inline optional<requirement> parse_requirement(const string& line) {
  scanner text = {line};
  requirement parsed;
  parsed.name = canonical_name(take_name(text));
  if (parsed.name.empty() || !take_extras(text, parsed.extras)) return std::nullopt;
  if (text.take("@")) {
    // A URL may contain a semicolon, so only a blank ends it.
    if (text.take_until_blank().empty()) return std::nullopt;
  } else if (!take_versions(text, parsed.versions)) {
    return std::nullopt;
  }
  if (text.at_end()) return parsed;
  if (!text.take(";") || !evaluate_marker(text.rest, {})) return std::nullopt;
  parsed.marker = trim(text.rest);
  return parsed;
}

/// Removes the first line of `text`, which may be empty, and returns it without its end.
constexpr string_view take_line(string_view& text) {
  const string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (starts_with(text, "\r")) text.remove_prefix(1);
  if (starts_with(text, "\n")) text.remove_prefix(1);
  return line;
}

/// The values of one field in METADATA or WHEEL, which are written as the headers of an email are:
/// a line that starts with a blank continues the one before, and an empty line ends them all.
inline strings header_values(string_view text, string_view field) {
  text = without_byte_order_mark(text);
  strings values;
  string_builder value;
  bool is_in_field = false;
  const auto end_field = [&] {
    if (is_in_field) values.push_back(trim(value.view()));
    value.clear();
  };
  for (string_view line = take_line(text); !line.empty(); line = take_line(text)) {
    const bool is_continuation = line[0] == ' ' || line[0] == '\t';
    if (!is_continuation) {
      end_field();
      is_in_field = equal_ignoring_case(text_before(line, ':'), field);
    }
    if (is_in_field) value += is_continuation ? line : after(line, ":");
  }
  end_field();
  return values;
}

/// The requirements in the text of a METADATA file. One that is malformed is left out.
inline vector<requirement> requirements_in(string_view metadata) {
  vector<requirement> requirements;
  for (const string& line : header_values(metadata, "Requires-Dist")) {
    if (optional<requirement> parsed = parse_requirement(line)) {
      requirements.push_back(std::move(*parsed));
    }
  }
  return requirements;
}

CULOAD_END_DETAIL
