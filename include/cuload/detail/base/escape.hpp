// Keeps a name from a file system or a file harmless on a terminal.
#pragma once

#include "text.hpp"

CULOAD_BEGIN_DETAIL

struct utf8_character {
  std::uint32_t code_point = 0;
  std::size_t length = 0;  // in bytes; 0 if the text is not valid UTF-8
};

/// How many bytes the sequence has that starts with `lead`; 0 if none may (RFC 3629).
constexpr std::size_t utf8_length(unsigned char lead) {
  if (lead <= 0x7F) return 1;
  if (lead >= 0xC2 && lead <= 0xDF) return 2;
  if (lead >= 0xE0 && lead <= 0xEF) return 3;
  if (lead >= 0xF0 && lead <= 0xF4) return 4;
  return 0;
}

/// Whether `length` is the one way to encode a valid code point.
constexpr bool is_valid_utf8(std::uint32_t code_point, std::size_t length) {
  constexpr std::uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  constexpr std::uint32_t last_code_point = 0x10FFFF;
  const bool is_overlong = code_point < least_of_length[length];
  const bool is_surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
  return !is_overlong && !is_surrogate && code_point <= last_code_point;
}

/// The first character of `text`, which must not be empty.
constexpr utf8_character decode_utf8(string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = utf8_length(lead);
  if (length == 1) return {lead, 1};
  if (length == 0 || length > text.size()) return {};

  // The lead byte starts with `length` ones and a zero. Each other byte is 10xxxxxx.
  std::uint32_t code_point = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto next = static_cast<unsigned char>(c);
    if (next >> 6U != 0b10U) return {};
    code_point = code_point << 6U | (next & 0b111111U);
  }
  if (!is_valid_utf8(code_point, length)) return {};
  return {code_point, length};
}

/// False for a character that controls a terminal, breaks the line or changes its direction.
constexpr bool is_printable(std::uint32_t code_point) {
  const auto within = [code_point](std::uint32_t first, std::uint32_t last) {
    return code_point >= first && code_point <= last;
  };
  const bool is_control = within(0x00, 0x1F) || within(0x7F, 0x9F);
  const bool breaks_line = within(0x2028, 0x2029);
  const bool sets_direction = within(0x202A, 0x202E) || within(0x2066, 0x2069);
  return !is_control && !breaks_line && !sets_direction;
}

/// The length of the first character of `text`, or 0 if it is not valid and printable.
constexpr std::size_t printable_length(string_view text) {
  const utf8_character first = decode_utf8(text);
  return is_printable(first.code_point) ? first.length : 0;
}

/// The last `width` hexadecimal digits of `value`.
inline string hex(std::uint64_t value, unsigned width) {
  string_builder out;
  char* written = out.append_room(width);
  for (unsigned index = width; index > 0; --index, value /= 16) {
    written[index - 1] = "0123456789abcdef"[value % 16];
  }
  return out.finish();
}

/// `text`, with each byte that is not part of a printable character written as \xNN.
inline string printable(string_view text) {
  string_builder out;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length != 0) {
      out += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      out += "\\x";
      out += hex(static_cast<unsigned char>(text[0]), 2);
      text.remove_prefix(1);
    }
  }
  return out.finish();
}

CULOAD_END_DETAIL
