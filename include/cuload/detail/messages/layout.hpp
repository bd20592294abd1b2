// Messages are a headline, labelled rows, and a fix.
#pragma once

#include <cuload/detail/base/escape.hpp>

CULOAD_BEGIN_DETAIL

class page {
 public:
  /// A line at the margin.
  void line(std::initializer_list<piece> words) {
    text_.append(text_.empty() ? "" : "\n").append(printable(cat(words)));
  }

  /// An indented line. A label that repeats the one before is left out.
  void row(string_view label, std::initializer_list<piece> words) {
    std::string lead(label == label_ ? "" : label);
    lead.resize((std::max<std::size_t>)(lead.size() + 1, 15), ' ');
    label_ = label;
    line({"  ", lead, cat(words)});
  }

  /// Rows under one label, of which only the first `most` are shown.
  void rows(string_view label, const strings& items, std::size_t most, string_view noun) {
    const std::size_t shown = items.size() <= most + 1 ? items.size() : most;
    for (std::size_t i = 0; i < shown; ++i) row(label, {items[i]});
    if (shown < items.size()) row(label, {"... and ", items.size() - shown, " more ", noun});
  }

  /// The last lines. `advice` has one alternative on each line.
  void fix(const strings& advice) {
    for (const std::string& item : advice) line({&item == advice.data() ? "fix: " : " or: ", item});
  }

  [[nodiscard]] const std::string& str() const { return text_; }

 private:
  std::string text_;
  std::string label_;
};

CULOAD_END_DETAIL
