// Fills in the patterns that sentences are written as:
//
//   {field}, {field:style}   a value
//   [ ... ]                  left out if any value inside is empty
//   \n                       a space, at which a long sentence may be broken
//
// Only the pattern is parsed. A value is copied as it is, whatever characters it contains.
#pragma once

#include <cuload/detail/base/escape.hpp>

CULOAD_BEGIN_DETAIL

/// `value_of(field, style)` gives each value, and must make it printable.
template <class Record>
std::string fill_pattern(string_view pattern, const Record& record,
                         std::string (*value_of)(const Record&, string_view, string_view)) {
  std::string text;
  std::size_t optional_start = 0;
  bool optional_is_complete = true;
  while (!pattern.empty()) {
    const char next = pattern.front();
    pattern.remove_prefix(1);
    if (next == '[') {
      optional_start = text.size();
      optional_is_complete = true;
    } else if (next == ']') {
      if (!optional_is_complete) text.resize(optional_start);
    } else if (next == '{') {
      const string_view slot = pattern.substr(0, pattern.find('}'));
      pattern = after(pattern, "}");
      const std::string value = value_of(record, slot.substr(0, slot.find(':')), after(slot, ":"));
      if (value.empty()) optional_is_complete = false;
      text += value;
    } else {
      text += next;
    }
  }
  return text;
}

CULOAD_END_DETAIL
