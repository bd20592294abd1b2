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

/// Gives a value of `record`, which it must make printable.
using value_source = string (*)(const void* record, string_view field, string_view style);

inline string fill_pattern(string_view pattern, const void* record, value_source value_of) {
  string_builder text;
  std::size_t optional_start = 0;
  bool optional_is_complete = true;
  while (!pattern.empty()) {
    const char next = pattern.front();
    pattern.remove_prefix(1);
    if (next == '[') {
      optional_start = text.size();
      optional_is_complete = true;
    } else if (next == ']') {
      if (!optional_is_complete) text.truncate(optional_start);
    } else if (next == '{') {
      const string_view slot = take_until(pattern, "}");
      const string value = value_of(record, text_before(slot, ':'), after(slot, ":"));
      if (value.empty()) optional_is_complete = false;
      text += value;
    } else {
      text += next;
    }
  }
  return text.finish();
}

/// The same, where `ValueOf` takes the record by its own type.
template <auto ValueOf, class Record>
string fill_pattern(string_view pattern, const Record& record) {
  return fill_pattern(pattern, &record,
                      [](const void* erased, string_view field, string_view style) {
                        return ValueOf(*static_cast<const Record*>(erased), field, style);
                      });
}

CULOAD_END_DETAIL
