// Version constraints, written as pip's are: ">=12.4,<13,!=12.5.1".
#pragma once

#include <optional>

#include "text.hpp"

CULOAD_BEGIN_DETAIL

/// A version may be known only in part, so a constraint has three answers. The worst is least.
enum class answer { no, unknown, yes };

class constraint {
 public:
  /// Empty if `text` is no constraint. A bare version, and conda's "=12.9", mean "==12.9.*".
  static std::optional<constraint> parse(string_view text) {
    constraint parsed;
    for (const string_view part : split(trim(text), ",")) {
      if (!parsed.add(trim(part))) return std::nullopt;
    }
    return parsed;
  }

  [[nodiscard]] bool empty() const { return clauses_.empty(); }

  /// As pip accepts it.
  [[nodiscard]] const std::string& str() const { return text_; }

  [[nodiscard]] answer test(const version& found) const {
    answer worst = answer::yes;
    for (const clause& rule : clauses_) worst = (std::min)(worst, test(rule, found));
    return worst;
  }

  /// Adds the clauses of `other`.
  void narrow(const constraint& other) {
    clauses_.insert(clauses_.end(), other.clauses_.begin(), other.clauses_.end());
    text_.append(text_.empty() || other.empty() ? "" : ",").append(other.text_);
  }

 private:
  enum outcome : unsigned { less = 1, equal = 2, greater = 4 };

  struct clause {
    unsigned accepts;
    version bound;
    std::size_t compared;  // how many parts count
  };

  bool add(string_view text) {
    static constexpr struct {
      string_view sign;
      unsigned accepts;
    } operators[] = {{"==", equal},
                     {"===", equal},
                     {"=", equal},
                     {"", equal},
                     {"!=", less | greater},
                     {"<", less},
                     {"<=", less | equal},
                     {">", greater},
                     {">=", greater | equal},
                     {"~=", greater | equal}};
    const string_view sign = leading(text, "=!<>~");
    string_view number = trim(text.substr(sign.size()));
    const bool starred = ends_with(number, ".*");
    if (starred) number.remove_suffix(2);
    const version bound = version::parse(number);
    const std::size_t given = split(number, ".").size();
    const bool loose = sign.empty() || sign == "=";
    for (const auto& known : operators) {
      if (known.sign != sign || !bound.known()) continue;
      const bool ordered = known.accepts != equal && sign != "!=";
      if ((starred && ordered) || (sign == "~=" && given < 2)) return false;
      const bool prefix = starred || loose;
      clauses_.push_back({known.accepts, bound, prefix || given > 3 ? given : 3});
      if (sign == "~=") clauses_.push_back({equal, bound, given - 1});
      text_ += cat({text_.empty() ? "" : ",", loose ? "==" : sign, number, prefix ? ".*" : ""});
      return true;
    }
    return false;
  }

  static answer test(const clause& rule, const version& found) {
    unsigned possible = 0;
    bool tied = true;
    for (std::size_t i = 0; i < rule.compared && tied; ++i) {
      const int bound = (std::max)(rule.bound[i], 0);
      if (found[i] < 0) {
        possible |= bound > 0 ? less | greater : greater;
      } else if (found[i] != bound) {
        possible |= found[i] < bound ? less : greater;
        tied = false;
      }
    }
    if (tied) possible |= equal;
    if ((possible & rule.accepts) == 0) return answer::no;
    return (possible & ~rule.accepts) == 0 ? answer::yes : answer::unknown;
  }

  std::vector<clause> clauses_;
  std::string text_;
};

CULOAD_END_DETAIL
