// Keeps a name from a file system or a file harmless on a terminal.
#pragma once

#include "text.hpp"

CULOAD_BEGIN_DETAIL

/// The length of the character at the start of `text`, or 0 if it is not valid UTF-8, or is a
/// control character, or one that breaks the line or changes its direction.
constexpr std::size_t printable_length(string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first >= 0x20 && first != 0x7F ? 1 : 0;
  const std::size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  if (first < 0xC2 || first > 0xF4 || text.size() < length) return 0;
  std::uint32_t code = first & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0U) != 0x80) return 0;
    code = code << 6U | (next & 0x3FU);
  }
  constexpr std::uint32_t least[] = {0, 0, 0xA0, 0x800, 0x10000};
  const bool barred = (code >= 0xD800 && code <= 0xDFFF) || (code >= 0x2028 && code <= 0x202E) ||
                      (code >= 0x2066 && code <= 0x2069);
  return code >= least[length] && code <= 0x10FFFF && !barred ? length : 0;
}

inline std::string hex(std::uint64_t value, unsigned width) {
  std::string out;
  while (width-- > 0) out += "0123456789abcdef"[value >> (4 * width) & 15U];
  return out;
}

/// `text` with every other byte written as \xNN.
inline std::string printable(string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) out.append("\\x").append(hex(static_cast<unsigned char>(text[0]), 2));
    out.append(text.substr(0, length));
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

CULOAD_END_DETAIL
