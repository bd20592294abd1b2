// The version in a DLL's resources. It is found by searching them for the keys of the
// StringFileInfo block, each of which is followed by NULs and then its value.
#pragma once

#include <cuload/detail/formats/image.hpp>

CULOAD_BEGIN_DETAIL
namespace pe {

/// The start of the resources, with only the low byte of each UTF-16 unit. That keeps all ASCII.
inline string resource_text(reader& in, extent resources) {
  constexpr std::size_t most_bytes = 64U << 10U;
  const string_view utf16 = in.bytes(resources.offset, at_most(resources.size, most_bytes));
  string_builder text;
  for (std::size_t i = 0; i < utf16.size(); i += sizeof(char16_t)) text += utf16[i];
  return text.finish();
}

/// From "NVIDIA CUDA BLAS Library, Version 12.9.1".
inline version version_in_description(string_view text) {
  return leading_version(after(after(text, "FileDescription"), ", Version "));
}

/// From "9.1.0.70" or "9, 1, 0, 70".
inline version file_version(string_view text) {
  const string_view value = trim(after(text, "FileVersion"), {"\0", 1});
  const string_view written = leading(value, "0123456789., ");
  return leading_version(replaced(replaced(written, " ", ""), ",", "."));
}

/// Most of NVIDIA's DLLs have 6.14.11.x as their file version, and the true one in their
/// description. cuDNN's have the true one as their file version.
inline version described_version(reader& in, const image& file) {
  if (!in.contains(file.resources)) return {};
  const string text = resource_text(in, file.resources);
  const version described = version_in_description(text);
  if (described.known()) return described;
  const version stated = file_version(text);
  const bool is_placeholder = stated[0] == 6 && stated[1] == 14;
  if (is_placeholder) return {};
  return stated;
}

}  // namespace pe
CULOAD_END_DETAIL
