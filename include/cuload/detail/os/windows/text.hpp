// Between cuload's UTF-8 and Win32's UTF-16.
#pragma once
#ifdef _WIN32

#include <cuload/detail/os/types.hpp>

#include "api.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

using win32::dword;

inline std::wstring widen(string_view text) {
  // No character has more UTF-16 units than UTF-8 bytes.
  std::wstring wide(text.size(), L'\0');
  const int length =
      ::MultiByteToWideChar(win32::cp_utf8, 0, text.data(), static_cast<int>(text.size()),
                            wide.data(), static_cast<int>(wide.size()));
  wide.resize(static_cast<std::size_t>(length));
  return wide;
}

inline string narrow(std::wstring_view wide) {
  constexpr std::size_t most_bytes_per_unit = 3;
  std::string text(wide.size() * most_bytes_per_unit, '\0');
  const int length =
      ::WideCharToMultiByte(win32::cp_utf8, 0, wide.data(), static_cast<int>(wide.size()),
                            text.data(), static_cast<int>(text.size()), nullptr, nullptr);
  text.resize(static_cast<std::size_t>(length));
  return text;
}

/// The text that `fill(buffer, size)` writes. It returns the text's length, or at least `size` if
/// the buffer is too short. Empty on failure.
template <class Fill>
string text_from(Fill fill) {
  constexpr dword usual_size = 512;
  constexpr dword largest_size = 32768;  // of a path or a variable
  for (const dword size : {usual_size, largest_size}) {
    std::wstring buffer(size, L'\0');
    const dword length = fill(buffer.data(), size);
    if (length < size) return narrow({buffer.data(), length});
  }
  return {};
}

}  // namespace os
CULOAD_END_DETAIL

#endif
