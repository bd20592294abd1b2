// Copies of NVIDIA's libraries that a wheel has bundled, with a hash in their names:
//
//   auditwheel    libcudart-256e6409.so.12.1.105
//   torchvision   libcudart.41118559.so.12
//   delvewheel    cudart64_12-8c6a0d1f3b5e47a29d0c1e2f3a4b5c6d.dll
#pragma once

#include <cuload/detail/catalog/names.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

/// `stem` less the hashes at its end. A wheel that was repaired twice has two.
constexpr string_view without_hashes(string_view stem) {
  constexpr std::size_t shortest_hash = 8;
  for (;;) {
    const std::size_t mark = stem.find_last_not_of("0123456789abcdefABCDEF");
    if (mark == npos || stem.size() - mark <= shortest_hash) return stem;
    if (stem[mark] != '-' && stem[mark] != '.') return stem;
    stem = stem.substr(0, mark);
  }
}

/// The name that a renamed copy had before. Empty for a name with no hash.
inline string original_name(string_view name) {
  const bool is_dll = name.size() > dll_names::extension.size() &&
                      equal_ignoring_case(name.substr(name.size() - dll_names::extension.size()),
                                          dll_names::extension);
  const std::size_t extension = is_dll ? name.rfind('.') : name.rfind(".so");
  if (extension == npos) return {};
  const string_view stem = without_hashes(name.substr(0, extension));
  if (stem.size() == extension) return {};
  return cat({stem, name.substr(extension)});
}

/// The CUDA majors that a renamed copy may be of, by the name that it had before.
inline cuda_range cuda_of_original(const library_name& library, os::platform platform) {
  if (!library.listed() || library.entry->is_driver) return {};
  // auditwheel starts from the real file's name, which has more numbers than the SONAME: 11.8.89
  // for 11.0, and 12.1.105 for 12.
  const version release = leading_version(library.abi);
  for (const string& abi : {library.abi, cat({release[0], ".", release[1]}), cat({release[0]}),
                            cat({release[0], ".0"})}) {
    if (const optional<cuda_range> cuda = cuda_of(*library.entry, abi, platform)) {
      return cuda->whole_majors();
    }
  }
  // NVRTC's SONAME is 11.2 from then on.
  if (library.entry->suffix_is_cuda_major && release[1] >= 0 && release[0] <= newest_cuda) {
    return cuda_range::of_major(release[0]);
  }
  return {};
}

/// The same by the copy's own name. All of them for a name with no hash.
inline cuda_range cuda_of_renamed(string_view name) {
  const string original = original_name(name);
  return original.empty() ? cuda_range{} : cuda_of_original(identify(original), os::this_platform);
}

}  // namespace catalog
CULOAD_END_DETAIL
