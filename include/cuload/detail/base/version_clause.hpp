// Comparisons of versions, as PEP 440 writes them: ">=12.1" or "==12.*". This is the one parser and
// the one judge of them, for a request, for a wheel's requirements and for conda's.
#pragma once

#include <cuload/version.hpp>

#include "scanner.hpp"

CULOAD_BEGIN_DETAIL

/// A version may be known only in part, so a test of it has three answers. The worst is least.
enum class answer { no, unknown, yes };

constexpr answer answer_of(bool is_true) { return is_true ? answer::yes : answer::no; }

enum class comparison {
  same_text,
  equal,
  unequal,
  compatible,
  at_least,
  at_most,
  greater,
  less,
  // In markers only.
  within,
  not_within,
};

/// In the order of `comparison`. Each comes before those that it starts with.
inline constexpr char comparison_signs[][4] = {"===", "==", "!=", "~=", ">=", "<=", ">", "<"};

inline optional<comparison> take_comparison(scanner& text) {
  for (const auto& sign : comparison_signs) {
    if (text.take(sign)) return static_cast<comparison>(&sign - comparison_signs);
  }
  return std::nullopt;
}

struct version_clause {
  comparison relation;
  string_view operand;  // of a text in the arena

  [[nodiscard]] bool has_wildcard() const { return ends_with(operand, ".*"); }

  /// Unknown unless it is plain numbers with dots: no pre-release, epoch or local version.
  [[nodiscard]] version bound() const {
    return version::parse(operand.substr(0, operand.size() - (has_wildcard() ? 2 : 0)));
  }

  /// Whether `test` can judge it.
  [[nodiscard]] bool is_valid() const {
    const bool tests_equality = relation == comparison::equal || relation == comparison::unequal ||
                                relation == comparison::same_text;
    if (relation > comparison::less || (has_wildcard() && !tests_equality)) return false;
    return bound()[relation == comparison::compatible ? 1 : 0] >= 0;
  }

  [[nodiscard]] string str() const {
    return cat({comparison_signs[static_cast<int>(relation)], operand});
  }
};

using version_clauses = vector<version_clause>;

/// A version that PEP 440 forbids is taken too, since older installers accepted those.
inline string_view take_operand(scanner& text) { return text.take_word("._-*+!"); }

/// Reads ">=12.1, <13", with or without parentheses.
inline bool take_versions(scanner& text, version_clauses& versions) {
  const bool has_parentheses = text.take("(");
  do {
    const optional<comparison> relation = take_comparison(text);
    if (!relation) break;
    versions.push_back({*relation, take_operand(text)});
    if (versions.back().operand.empty()) return false;
  } while (text.take(","));
  return !has_parentheses || text.take(")");
}

/// What a version's missing numbers mean.
enum class versioned {
  library,  // they are unknown. Three are compared, unless the clause has a fourth
  package,  // they are zeros. Four are compared
};

/// How a version may compare with a bound. A set of these is a bit mask.
enum ordering : unsigned { is_below = 1, is_equal = 2, is_above = 4 };

/// Every way in which the first `count` numbers of `found` may compare with those of `bound`.
inline unsigned possible_orderings(const version& found, versioned kind, const version& bound,
                                   std::size_t count) {
  unsigned possible = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const int limit = (std::max)(bound[i], 0);
    const int number = kind == versioned::package ? (std::max)(found[i], 0) : found[i];
    if (number < 0) {
      // An unknown number may differ either way, except that none is below 0. If it is equal, the
      // next one decides.
      possible |= limit > 0 ? is_below | is_above : is_above;
    } else if (number != limit) {
      return possible | (number < limit ? is_below : is_above);
    }
  }
  return possible | is_equal;
}

constexpr answer answer_of(unsigned possible, unsigned accepted) {
  if ((possible & accepted) == 0) return answer::no;
  return (possible & accepted) == possible ? answer::yes : answer::unknown;
}

/// Whether `found` meets a valid clause.
inline answer test(const version_clause& clause, const version& found, versioned kind) {
  // In the order of `comparison`.
  static constexpr unsigned accepted[] = {is_equal,
                                          is_equal,
                                          is_below | is_above,
                                          is_above | is_equal,
                                          is_above | is_equal,
                                          is_below | is_equal,
                                          is_above,
                                          is_below};
  const version bound = clause.bound();
  std::size_t stated = 0;
  while (bound[stated] >= 0) ++stated;
  const std::size_t whole = kind == versioned::package ? 4 : 3;
  const std::size_t compared = clause.has_wildcard() ? stated : (std::max)(stated, whole);
  const answer result = answer_of(possible_orderings(found, kind, bound, compared),
                                  accepted[static_cast<int>(clause.relation)]);
  if (clause.relation != comparison::compatible) return result;
  // "~=12.4" means ">=12.4,==12.*".
  return (std::min)(result,
                    answer_of(possible_orderings(found, kind, bound, stated - 1), is_equal));
}

/// Whether a package's version meets a clause. Unknown unless both are plain numbers with dots.
inline answer meets(string_view release, const version_clause& clause) {
  const version found = version::parse(release);
  if (!found.known() || !clause.is_valid()) return answer::unknown;
  if (clause.relation != comparison::same_text) return test(clause, found, versioned::package);
  return clause.has_wildcard() ? answer::unknown : answer_of(release == clause.operand);
}

CULOAD_END_DETAIL
