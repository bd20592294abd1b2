// Evaluates the environment markers of PEP 508, such as `sys_platform == "linux" and extra == "a"`,
// without running Python. What only Python could say is unknown, and never false.
#pragma once

#include <cuload/detail/base/version_clause.hpp>
#include <cuload/detail/os/types.hpp>

CULOAD_BEGIN_DETAIL

/// The form in which PEP 503 compares names: lower case, with one '-' for each run of "-_.".
inline string canonical_name(string_view name) {
  string_builder canonical;
  for (const char c : name) {
    const bool is_punctuation = c == '-' || c == '_' || c == '.';
    if (!is_punctuation) {
      canonical += lower(c);
    } else if (!ends_with(canonical.view(), "-")) {
      canonical += '-';
    }
  }
  return canonical.finish();
}

/// What is known of an install, beyond the system and the processor of this process.
struct marker_environment {
  version python;  // a major and a minor, or unknown
  /// The extra that was requested, canonical; "" for none. No installer records this.
  optional<string> extra;
};

constexpr answer both(answer a, answer b) {
  if (a == answer::no || b == answer::no) return answer::no;
  return a == b ? a : answer::unknown;
}

constexpr answer either(answer a, answer b) {
  if (a == answer::yes || b == answer::yes) return answer::yes;
  return a == b ? a : answer::unknown;
}

/// Python's platform.machine(); empty for a processor that has no row here.
constexpr string_view python_machine() {
  constexpr os::per_platform<string_view> names[] = {
      {"x86_64", "AMD64"}, {"aarch64", "ARM64"}, {"ppc64le", ""}};
  for (const os::per_platform<string_view>& name : names) {
    if (name.posix == os::cpu.name) return name.here();
  }
  return {};
}

enum class marker_kind { text, extra, python_version, python_full_version };

struct marker_variable {
  string_view name;
  marker_kind kind;
  string_view value;  // of a text variable; empty if it is unknown
};

inline constexpr marker_variable marker_variables[] = {
    {"extra", marker_kind::extra, ""},
    {"python_version", marker_kind::python_version, ""},
    {"python_full_version", marker_kind::python_full_version, ""},
    {"os_name", marker_kind::text, os::per_platform<string_view>{"posix", "nt"}.here()},
    {"sys_platform", marker_kind::text, os::per_platform<string_view>{"linux", "win32"}.here()},
    {"platform_system", marker_kind::text,
     os::per_platform<string_view>{"Linux", "Windows"}.here()},
    {"platform_machine", marker_kind::text, python_machine()},
    {"platform_release", marker_kind::text, ""},
    {"platform_version", marker_kind::text, ""},
    {"platform_python_implementation", marker_kind::text, ""},
    {"python_implementation", marker_kind::text, ""},
    {"implementation_name", marker_kind::text, ""},
    {"implementation_version", marker_kind::text, ""},
    {"extras", marker_kind::text, ""},
    {"dependency_groups", marker_kind::text, ""},
};

/// One side of a comparison.
struct marker_operand {
  const marker_variable* variable = nullptr;  // null for a string
  string_view literal;
};

struct marker_comparison {
  marker_operand left;
  comparison relation;
  marker_operand right;
};

/// Installers disagree on how to order texts, so that is unknown.
inline answer compare_texts(string_view left, comparison relation, string_view right) {
  switch (relation) {
    case comparison::equal: return answer_of(left == right);
    case comparison::unequal: return answer_of(left != right);
    case comparison::within: return answer_of(contains(right, left));
    case comparison::not_within: return answer_of(!contains(right, left));
    default: return answer::unknown;
  }
}

constexpr bool is_membership(comparison relation) {
  return relation == comparison::within || relation == comparison::not_within;
}

/// The value to compare with `literal`; empty if the result cannot be known.
inline optional<string> value_of(const marker_variable& variable, comparison relation,
                                 string_view literal, const marker_environment& environment) {
  if (variable.kind == marker_kind::extra) return environment.extra;
  if (variable.kind == marker_kind::text) {
    if (variable.value.empty()) return std::nullopt;
    return string(variable.value);
  }
  const version& python = environment.python;
  if (!python.known()) return std::nullopt;
  if (variable.kind == marker_kind::python_version) return cat({python});
  // The patch level is unknown. It does not matter beside a version of another minor.
  const bool is_same_minor =
      possible_orderings(python, versioned::package, leading_version(literal), 2) == is_equal;
  if (is_same_minor || is_membership(relation)) return std::nullopt;
  return cat({python, ".0"});
}

inline answer evaluate_comparison(const marker_comparison& test,
                                  const marker_environment& environment) {
  const bool variable_is_left = test.left.variable != nullptr;
  const marker_variable* variable = variable_is_left ? test.left.variable : test.right.variable;
  const marker_operand& other = variable_is_left ? test.right : test.left;
  // Installers disagree on two variables and on two strings. Python would expand a backslash.
  if (!variable || other.variable || contains(other.literal, "\\")) return answer::unknown;

  optional<string> value = value_of(*variable, test.relation, other.literal, environment);
  if (!value) return answer::unknown;
  string left = *value;
  string right(other.literal);
  if (variable->kind == marker_kind::extra) right = canonical_name(right);
  if (!variable_is_left) std::swap(left, right);

  const bool is_text = variable->kind == marker_kind::text || variable->kind == marker_kind::extra;
  if (is_text || is_membership(test.relation)) return compare_texts(left, test.relation, right);
  return meets(left, {test.relation, right});
}

inline optional<marker_operand> take_marker_operand(scanner& text) {
  for (const string_view quote : {"\"", "'"}) {
    if (!text.take(quote)) continue;
    if (!contains(text.rest, quote)) return std::nullopt;
    const string_view literal = text_before(text.rest, quote[0]);
    text.rest = after(text.rest, quote);
    return marker_operand{nullptr, literal};
  }
  // PEP 345 wrote "sys.platform".
  const string name = replaced(text.take_word("_."), ".", "_");
  for (const marker_variable& variable : marker_variables) {
    if (variable.name == name) return marker_operand{&variable, {}};
  }
  return std::nullopt;
}

inline optional<comparison> take_marker_relation(scanner& text) {
  if (text.take_keyword("in")) return comparison::within;
  if (!text.take_keyword("not")) return take_comparison(text);
  if (text.take_keyword("in")) return comparison::not_within;
  return std::nullopt;
}

/// Reads one comparison, and evaluates it. Empty if it is malformed.
inline optional<answer> take_marker_comparison(scanner& text,
                                               const marker_environment& environment) {
  const optional<marker_operand> left = take_marker_operand(text);
  const optional<comparison> relation = take_marker_relation(text);
  const optional<marker_operand> right = take_marker_operand(text);
  if (!left || !relation || !right) return std::nullopt;
  return evaluate_comparison({*left, *relation, *right}, environment);
}

/// The value so far within one pair of parentheses. "and" binds more tightly than "or".
struct marker_group {
  answer earlier_alternatives = answer::no;
  answer alternative = answer::yes;

  void add_term(answer term) { alternative = both(alternative, term); }
  [[nodiscard]] answer value() const { return either(earlier_alternatives, alternative); }
};

/// Empty if the marker is malformed. It does not recurse, so no nesting can overflow the stack.
inline optional<answer> evaluate_marker(string_view marker, const marker_environment& environment) {
  scanner text = {marker};
  vector<marker_group> open_groups = {marker_group{}};
  for (;;) {
    while (text.take("(")) open_groups.push_back({});
    const optional<answer> term = take_marker_comparison(text, environment);
    if (!term) return std::nullopt;
    open_groups.back().add_term(*term);
    while (open_groups.size() > 1 && text.take(")")) {
      const answer closed = open_groups.back().value();
      open_groups.pop_back();
      open_groups.back().add_term(closed);
    }
    if (text.take_keyword("or")) {
      open_groups.back() = {open_groups.back().value(), answer::yes};
    } else if (!text.take_keyword("and")) {
      break;
    }
  }
  if (!text.at_end() || open_groups.size() != 1) return std::nullopt;
  return open_groups.back().value();
}

CULOAD_END_DETAIL
