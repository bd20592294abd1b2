// What a cubin runs on, when it is a file of its own and no fat binary's entry says.
#pragma once

#include <cuload/detail/formats/fatbin/containers.hpp>

#include "cubin_layout.hpp"

CULOAD_BEGIN_DETAIL
namespace cubin {

/// sm_90a is the first architecture with a suffix.
inline constexpr int first_arch_with_suffix = 90;

/// The suffix in the note that records ptxas's command line, or '?' if there is no such note.
inline char suffix_in_note(reader& in, int arch) {
  const string option = cat({"-arch sm_", arch});
  const extent searched = {0, (std::min)(in.size(), limits::scan)};
  char suffix = '?';
  in.scan(searched, option, option.size() + 1, [&](std::uint64_t, string_view text) {
    const bool has_suffix = text.back() == 'a' || text.back() == 'f';
    suffix = has_suffix ? text.back() : '\0';
    return false;
  });
  return suffix;
}

/// A target of no kind, if the cubin's ABI is unknown.
inline fatbin::target target_of(reader& in, const elf::elf64_ehdr& header) {
  fatbin::target code;
  if (header.e_ident.ei_abiversion == elfabiversion_cuda_v1) {
    code.kind = fatbin::sass;
    code.arch = static_cast<int>(header.e_flags & ef_cuda_sm);
    const bool is_specific = (header.e_flags & ef_cuda_accelerators_v1) != 0;
    if (code.arch >= first_arch_with_suffix && is_specific) code.suffix = 'a';
  } else if (header.e_ident.ei_abiversion == elfabiversion_cuda_v2) {
    code.kind = fatbin::sass;
    code.arch = static_cast<int>((header.e_flags & ef_cuda_sm_mask) >> ef_cuda_sm_offset);
    // These flags do not tell sm_90 from sm_90a.
    if (code.arch >= first_arch_with_suffix) code.suffix = suffix_in_note(in, code.arch);
  }
  return code;
}

}  // namespace cubin
CULOAD_END_DETAIL
