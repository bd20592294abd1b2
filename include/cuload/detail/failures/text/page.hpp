// Messages are a headline, labelled rows, and a fix.
#pragma once

#include <cuload/detail/base/escape.hpp>

#include "short_paths.hpp"

CULOAD_BEGIN_DETAIL

class page {
 public:
  /// A line at the margin.
  void line(std::initializer_list<piece> words) {
    text_.append({text_.empty() ? "" : "\n", printable(cat(words))});
  }

  /// An indented line. A label that repeats the one before is left out.
  void row(string_view label, std::initializer_list<piece> words) {
    constexpr string_view label_column = "              ";
    const string_view lead = label == label_ ? "" : label;
    label_ = label;
    line({"  ", lead, label_column.substr(at_most(lead.size(), label_column.size())), " ",
          cat(words)});
  }

  /// Rows under one label, of which only the first `most` are shown.
  void rows(string_view label, const strings& items, std::size_t most, string_view noun) {
    const std::size_t shown = items.size() <= most + 1 ? items.size() : most;
    for (std::size_t i = 0; i < shown; ++i) row(label, {items[i]});
    if (shown < items.size()) row(label, {"... and ", items.size() - shown, " more ", noun});
  }

  /// The last lines. `advice` has one alternative on each line.
  /// People paste these, so their paths stay whole. Those of the evidence above are shortened.
  void fix(const strings& advice) {
    const string evidence = with_short_paths(text_.view());
    text_.clear();
    text_ += evidence;
    for (const string& item : advice) line({&item == advice.begin() ? "fix: " : " or: ", item});
  }

  [[nodiscard]] string str() const { return text_.view(); }

 private:
  string_builder text_;
  string label_;
};

/// Joins items into rows of moderate length. `mark` stands between items, and at a break.
inline void write_wrapped(page& out, string_view label, string_view indent, const strings& items,
                          string_view mark) {
  constexpr std::size_t width = 80;
  string row;
  for (const string& item : items) {
    if (!row.empty() && row.size() + item.size() > width) {
      out.row(label, {indent, row, mark});
      row.clear();
    }
    if (!row.empty()) row = cat({row, mark, " "});
    row += item;
  }
  if (!row.empty()) out.row(label, {indent, row});
}

CULOAD_END_DETAIL
