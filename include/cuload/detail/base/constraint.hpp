// What a request allows of a library's version, written as for pip: ">=12.4,<13,!=12.5.1".
#pragma once

#include "version_clause.hpp"

CULOAD_BEGIN_DETAIL

class constraint {
 public:
  /// Empty if `text` is no constraint. A bare version, and conda's "=12.9", mean "==12.9.*".
  static optional<constraint> parse(string_view text) {
    string_builder clauses;
    for (const string_view part : split(trim(text), ",")) {
      scanner words = {trim(part)};
      const optional<comparison> relation = take_comparison(words);
      if (!relation) words.take("=");
      const version_clause clause = {relation.value_or(comparison::equal), take_operand(words)};
      if (!words.at_end() || !clause.is_valid()) return std::nullopt;
      const bool is_bare = !relation && !clause.has_wildcard();
      clauses.append({clauses.empty() ? "" : ",",
                      comparison_signs[static_cast<int>(clause.relation)], clause.operand,
                      is_bare ? ".*" : ""});
    }
    constraint parsed;
    parsed.text_ = clauses.finish();
    return parsed;
  }

  [[nodiscard]] bool empty() const { return text_.empty(); }

  /// As pip accepts it.
  [[nodiscard]] const string& str() const { return text_; }

  /// The worst answer of any clause.
  [[nodiscard]] answer test(const version& found) const {
    answer worst = answer::yes;
    for (scanner words = {text_}; !words.at_end(); words.take(",")) {
      const version_clause clause = {*take_comparison(words), take_operand(words)};
      worst = (std::min)(worst, detail::test(clause, found, versioned::library));
    }
    return worst;
  }

  /// Adds the clauses of `other`.
  void narrow(const constraint& other) {
    if (!other.empty()) text_ = empty() ? other.text_ : cat({text_, ",", other.text_});
  }

  /// The same, in the current arena.
  [[nodiscard]] constraint copied() const {
    constraint copy;
    copy.text_ = text_.copied();
    return copy;
  }

 private:
  string text_;
};

CULOAD_END_DETAIL
