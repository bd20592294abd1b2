// ld.so's dynamic string tokens: $ORIGIN, $LIB and $PLATFORM, with or without braces.
#pragma once

#include <cuload/detail/os/os.hpp>

CULOAD_BEGIN_DETAIL

enum class token_kind { none, origin, lib, platform };

struct token {
  token_kind kind = token_kind::none;
  std::size_t length = 0;  // with the dollar sign and the braces
};

constexpr bool continues_a_name(string_view text) {
  return !text.empty() && (is_lower_case(lower(text[0])) || is_digit(text[0]) || text[0] == '_');
}

/// The token that `text` starts with. Any other dollar sign, as in $ORIGINAL, is only a character.
constexpr token leading_token(string_view text) {
  constexpr struct {
    string_view bare;
    string_view braced;
    token_kind kind;
  } spellings[] = {
      {"$ORIGIN", "${ORIGIN}", token_kind::origin},
      {"$LIB", "${LIB}", token_kind::lib},
      {"$PLATFORM", "${PLATFORM}", token_kind::platform},
  };
  for (const auto& spelling : spellings) {
    if (starts_with(text, spelling.braced)) return {spelling.kind, spelling.braced.size()};
    if (starts_with(text, spelling.bare) && !continues_a_name(text.substr(spelling.bare.size()))) {
      return {spelling.kind, spelling.bare.size()};
    }
  }
  return {};
}

/// How many tokens of that kind `text` has.
constexpr std::size_t count_tokens(string_view text, token_kind kind) {
  std::size_t count = 0;
  for (std::size_t at = text.find('$'); at != npos; at = text.find('$', at + 1)) {
    if (leading_token(text.substr(at)).kind == kind) ++count;
  }
  return count;
}

constexpr bool has_tokens(string_view text) {
  return count_tokens(text, token_kind::origin) != 0 || count_tokens(text, token_kind::lib) != 0 ||
         count_tokens(text, token_kind::platform) != 0;
}

/// Empty where it has no value: musl has only $ORIGIN.
inline string value_of_token(token_kind kind, string_view origin) {
  if (kind == token_kind::lib) return os::read_loader_settings().lib;
  if (kind == token_kind::platform) return os::read_hardware_capabilities().platform;
  return origin;
}

/// Empty if a token has no value, or the result is longer than any path. The loader then drops it.
inline string expand_tokens(string_view text, string_view origin) {
  string_builder expanded;
  for (std::size_t at = text.find('$'); at != npos; at = text.find('$')) {
    const token found = leading_token(text.substr(at));
    if (found.kind == token_kind::none) {
      expanded += text.substr(0, at + 1);
      text.remove_prefix(at + 1);
      continue;
    }
    const string value = value_of_token(found.kind, origin);
    if (value.empty() || expanded.size() > limits::name) return {};
    expanded += text.substr(0, at);
    expanded += value;
    text.remove_prefix(at + found.length);
  }
  expanded += text;
  return expanded.finish();
}

CULOAD_END_DETAIL
