// A wheel's requirements: the Requires-Dist fields of its METADATA, in the grammar of PEP 508.
#pragma once

#include "markers.hpp"

CULOAD_BEGIN_DETAIL

struct requirement {
  std::string name;  // canonical, as are the extras
  strings extras;
  std::vector<version_clause> versions;  // all must be met
  std::string marker;                    // well formed; empty if there is none

  [[nodiscard]] answer applies_in(const marker_environment& environment) const {
    if (marker.empty()) return answer::yes;
    return evaluate_marker(marker, environment).value_or(answer::unknown);
  }
};

/// The name of a package or an extra; empty if none comes next.
inline string_view take_name(requirement_text& text) {
  constexpr string_view punctuation = "._-";
  const string_view name = text.take_word(punctuation);
  if (trim(name, punctuation) != name) return {};
  return name;
}

/// Reads "[cublas, cudart]", if that comes next. Returns false if it is malformed.
inline bool take_extras(requirement_text& text, strings& extras) {
  if (!text.take("[") || text.take("]")) return true;
  do {
    const string_view extra = take_name(text);
    if (extra.empty()) return false;
    extras.push_back(canonical_name(extra));
  } while (text.take(","));
  return text.take("]");
}

/// Reads ">=12.1, <13", with or without parentheses. A version that PEP 440 forbids is kept, since
/// older installers accepted those.
inline bool take_versions(requirement_text& text, std::vector<version_clause>& versions) {
  const bool has_parentheses = text.take("(");
  do {
    const std::optional<comparison> relation = take_comparison(text);
    if (!relation) break;
    const string_view operand = text.take_word("._-*+!");
    if (operand.empty()) return false;
    versions.push_back({*relation, std::string(operand)});
  } while (text.take(","));
  return !has_parentheses || text.take(")");
}

/// Empty if `line` is malformed.
inline std::optional<requirement> parse_requirement(string_view line) {
  requirement_text text = {line};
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
  bool is_in_field = false;
  for (string_view line = take_line(text); !line.empty(); line = take_line(text)) {
    const bool is_continuation = line[0] == ' ' || line[0] == '\t';
    if (is_continuation) {
      if (is_in_field) values.back() += line;
      continue;
    }
    is_in_field = equal_ignoring_case(text_before(line, ':'), field);
    if (is_in_field) values.emplace_back(after(line, ":"));
  }
  for (std::string& value : values) value = std::string(trim(value));
  return values;
}

/// The requirements in the text of a METADATA file. One that is malformed is left out.
inline std::vector<requirement> requirements_in(string_view metadata) {
  std::vector<requirement> requirements;
  for (const std::string& line : header_values(metadata, "Requires-Dist")) {
    if (std::optional<requirement> parsed = parse_requirement(line)) {
      requirements.push_back(std::move(*parsed));
    }
  }
  return requirements;
}

CULOAD_END_DETAIL
