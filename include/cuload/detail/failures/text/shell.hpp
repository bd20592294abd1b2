// Keeps a path or a name one word of a suggested command, whatever it contains.
#pragma once

#include <cuload/detail/base/escape.hpp>
#include <cuload/detail/os/platform.hpp>

CULOAD_BEGIN_DETAIL

struct posix_shell {
  static constexpr string_view plain_punctuation = "_-+./:=";

  static string quote(string_view text) {
    if (printable(text) == text) return cat({"'", replaced(text, "'", "'\\''"), "'"});
    // Only $'...' can spell a control character.
    const string escaped = replaced(replaced(text, "\\", "\\\\"), "'", "\\'");
    return cat({"$'", printable(escaped), "'"});
  }
};

/// What cmd and PowerShell have in common.
struct windows_shell {
  static constexpr string_view plain_punctuation = "_-+./:\\";

  static string quote(string_view text) {
    return cat({"\"", printable(replaced(text, "\"", "\\\"")), "\""});
  }
};

inline string shell_word(string_view text) {
  using shell = os::for_this_platform<posix_shell, windows_shell>;
  const string plain = cat({"abcdefghijklmnopqrstuvwxyz", digits, shell::plain_punctuation});
  if (!text.empty() && only(lower(text), plain)) return text;
  return shell::quote(text);
}

CULOAD_END_DETAIL
