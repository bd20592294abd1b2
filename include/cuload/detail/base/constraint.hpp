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

  /// The worst answer of any clause.
  [[nodiscard]] answer test(const version& found) const {
    answer worst = answer::yes;
    for (const clause& rule : clauses_) worst = (std::min)(worst, test(rule, found));
    return worst;
  }

  /// Adds the clauses of `other`.
  void narrow(const constraint& other) {
    clauses_.insert(clauses_.end(), other.clauses_.begin(), other.clauses_.end());
    if (!other.empty()) append_text(other.text_);
  }

 private:
  /// How a version may compare with a bound. A set of these is a bit mask.
  enum outcome : unsigned { less = 1, equal = 2, greater = 4 };

  struct clause {
    unsigned accepted;  // the outcomes that satisfy it
    version bound;
    std::size_t compared_parts;
  };

  /// The outcomes that an operator accepts; none if `sign` is not one.
  static unsigned accepted_by(string_view sign) {
    static constexpr struct {
      string_view sign;
      unsigned accepted;
    } operators[] = {
        {"==", equal},        {"===", equal}, {"!=", less | greater},  {"<", less},
        {"<=", less | equal}, {">", greater}, {">=", greater | equal}, {"~=", greater | equal},
    };
    for (const auto& known : operators) {
      if (known.sign == sign) return known.accepted;
    }
    return 0;
  }

  /// One clause as pip writes it: "==12.9.*" has the sign "==", the number "12.9" and a wildcard.
  struct spelling {
    string_view sign;
    string_view number;
    bool wildcard = false;
  };

  static spelling spelling_of(string_view text) {
    constexpr string_view wildcard_suffix = ".*";
    spelling written;
    written.sign = leading(text, "=!<>~");
    written.number = trim(text.substr(written.sign.size()));
    if (ends_with(written.number, wildcard_suffix)) {
      written.number.remove_suffix(wildcard_suffix.size());
      written.wildcard = true;
    }
    if (written.sign.empty() || written.sign == "=") {
      written.sign = "==";
      written.wildcard = true;
    }
    return written;
  }

  /// False if `text` is not a valid clause.
  bool add(string_view text) {
    const spelling written = spelling_of(text);
    const unsigned accepted = accepted_by(written.sign);
    const version bound = version::parse(written.number);
    if (accepted == 0 || !bound.known()) return false;

    const bool tests_equality = accepted == equal || accepted == (less | greater);
    if (written.wildcard && !tests_equality) return false;

    // Without a wildcard, parts that are left out are zeros: "==12.9" means 12.9.0.
    constexpr std::size_t major_minor_patch = 3;
    const std::size_t given_parts = split(written.number, ".").size();
    const std::size_t compared_parts =
        written.wildcard ? given_parts : (std::max)(given_parts, major_minor_patch);
    clauses_.push_back({accepted, bound, compared_parts});

    // "~=12.4" means ">=12.4,==12.*".
    if (written.sign == "~=") {
      if (given_parts < 2) return false;
      clauses_.push_back({equal, bound, given_parts - 1});
    }
    append_text(cat({written.sign, written.number, written.wildcard ? ".*" : ""}));
    return true;
  }

  void append_text(string_view clauses) {
    if (!text_.empty()) text_ += ',';
    text_ += clauses;
  }

  /// Every way in which `found` may compare with the bound, whatever its unknown parts are.
  static unsigned possible_outcomes(const clause& rule, const version& found) {
    unsigned possible = 0;
    for (std::size_t i = 0; i < rule.compared_parts; ++i) {
      const int bound = (std::max)(rule.bound[i], 0);
      const bool part_is_known = found[i] >= 0;
      if (part_is_known && found[i] < bound) return possible | less;
      if (part_is_known && found[i] > bound) return possible | greater;
      if (part_is_known) continue;
      // An unknown part may differ either way, except that none is below 0. If it is equal, the
      // next part decides.
      possible |= greater;
      if (bound > 0) possible |= less;
    }
    return possible | equal;
  }

  static answer test(const clause& rule, const version& found) {
    const unsigned possible = possible_outcomes(rule, found);
    const unsigned accepted = possible & rule.accepted;
    if (accepted == 0) return answer::no;
    if (accepted == possible) return answer::yes;
    return answer::unknown;
  }

  std::vector<clause> clauses_;
  std::string text_;
};

CULOAD_END_DETAIL
