// The libraries that NVIDIA ships, and their packages. In `libraries`, each stands before those
// that it needs.
#pragma once

#include <cuload/detail/catalog/generated/libraries.hpp>
#include <cuload/detail/catalog/generated/rules.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

constexpr entry unlisted_entry() {
  entry library;
  library.wheel = any_directory;
  return library;
}

/// Stands for a library that is known only by its SONAME.
inline constexpr entry unlisted = unlisted_entry();

/// The index in `libraries` of the one with this name; -1 if there is none.
constexpr int index_of(string_view name) {
  int index = 0;
  for (const entry& library : libraries) {
    if (library.name == name) return index;
    ++index;
  }
  return -1;
}

/// Null if no library has this name. Never a pattern.
constexpr const entry* find(string_view name) {
  const int index = index_of(name);
  return index < 0 ? nullptr : &libraries[index];
}

/// libcuda.
inline const entry& driver() {
  constexpr int index = index_of("driver");
  static_assert(index >= 0);
  return libraries[index];
}

inline const entry& runtime() {
  constexpr int index = index_of("cudart");
  return libraries[index];
}

inline const entry& nvml() {
  constexpr int index = index_of("nvml");
  static_assert(index >= 0);
  return libraries[index];
}

/// Its index in `libraries`; -1 for a pattern or `unlisted`.
inline int load_rank(const entry& library) {
  if (library.is_pattern || &library == &unlisted) return -1;
  return static_cast<int>(&library - libraries);
}

/// The entries whose family is `head`, patterns included.
inline vector<const entry*> parts_of(const entry& head) {
  vector<const entry*> parts;
  if (&head == &unlisted) return parts;
  for (const entry& library : libraries) {
    if (library.family == head.name) parts.push_back(&library);
  }
  for (const entry& pattern : patterns) {
    if (pattern.family == head.name) parts.push_back(&pattern);
  }
  return parts;
}

/// The last release of the library's family that has code for `arch`. Null if none is known to be
/// the last.
inline const last_release_row* last_release_for(const entry& library, int arch) {
  const string_view family = library.family.empty() ? library.name : library.family;
  for (const last_release_row& row : last_releases) {
    if (row.family == family && row.from_arch <= arch && arch < row.below_arch) return &row;
  }
  return nullptr;
}

/// The name to give pip. Empty if there is no wheel for that CUDA.
inline string package_for(const entry& library, int cuda) {
  if (library.package.empty() || cuda < wheels_from) return {};
  if (ends_with(library.package, "-cu")) return cat({library.package, cuda});
  if (cuda >= unsuffixed_wheels_from) return library.package;
  const string_view package = library.old_package.empty() ? library.package : library.old_package;
  return cat({package, "-cu", cuda});
}

/// The CUDA major that a normalised package name stands for: 12 for "nvidia_cublas_cu12".
inline int cuda_in_package_name(string_view name) {
  constexpr string_view marker = "_cu";
  const std::size_t position = name.rfind(marker);
  if (position == npos) return unsuffixed_wheels_from;
  const auto stated = static_cast<int>(leading_number(name.substr(position + marker.size())) % 100);
  return stated != 0 ? stated : unsuffixed_wheels_from;
}

/// The CUDA major for which a wheel of this name contains `library`; 0 if it does not contain it.
inline int cuda_of_package(const entry& library, string_view package) {
  const arena_scope scratch;  // every requirement is asked this of every library
  // tensorrt-cu12 keeps its files in tensorrt-cu12-libs, and nvidia-cudnn-jit-cu12 has some of
  // nvidia-cudnn-cu12's.
  const string name = replaced(replaced(normalised(package), "_libs", ""), "_jit_", "_");
  if (name.empty()) return 0;
  const int cuda = cuda_in_package_name(name);
  return normalised(package_for(library, cuda)) == name ? cuda : 0;
}

}  // namespace catalog
CULOAD_END_DETAIL
