// From a file's name, or a name that a person typed, to a library.
#pragma once

#include <memory>

#include <cuload/detail/catalog/releases.hpp>
#include <cuload/detail/os/path.hpp>

CULOAD_BEGIN_DETAIL

/// A library, and perhaps one ABI of it.
struct library_name {
  const catalog::entry* entry = &catalog::unlisted;
  string name;    // "cublaslt"
  string base;    // what its file names start with: "libcublasLt.so", "cublasLt64_"
  string soname;  // empty for any compatible one
  string abi;     // the suffix of `soname`

  [[nodiscard]] bool listed() const { return entry != &catalog::unlisted; }
};

/// The name of the library that it is a part of, or else its own.
inline string family_name(const library_name& library) {
  return library.entry->family.empty() ? library.name : string(library.entry->family);
}

namespace catalog {

inline library_name named(const entry& library) {
  return {&library, library.name, native_names::base(library), "", ""};
}

/// The suffix of `file`, if it is one of the names that start with `base`.
inline optional<string_view> suffix_of(string_view file, string_view base) {
  if (base.empty() || !os::same_name(file.substr(0, base.size()), base)) return std::nullopt;
  return native_names::parse_suffix(file.substr(base.size()));
}

/// The entry for the file libSTEM.so, or `unlisted`.
inline const entry& entry_of_stem(string_view stem) {
  for (const entry& library : libraries) {
    if (library.stem == stem) return library;
  }
  // A hyphen marks a copy that a wheel has renamed, such as libcudnn_ops-4f2a.so.9.
  if (contains(stem, "-")) return unlisted;
  for (const entry& pattern : patterns) {
    if (starts_with(stem, pattern.stem)) return pattern;
  }
  return unlisted;
}

inline library_name identify_shared_object(string_view file) {
  constexpr string_view prefix = "lib";
  constexpr string_view extension = ".so";
  const std::size_t stem_end = file.rfind(extension);
  if (stem_end == npos || !only(file.substr(stem_end + extension.size()), dotted)) {
    return {&unlisted, lower(file), file, file, ""};
  }

  library_name found;
  found.soname = file;
  found.base = file.substr(0, stem_end + extension.size());
  found.abi = trim(file.substr(found.base.size()), ".");
  string_view stem = file.substr(0, stem_end);
  if (starts_with(stem, prefix)) {
    stem.remove_prefix(prefix.size());
    found.entry = &entry_of_stem(stem);
  }
  const bool has_own_entry = found.listed() && !found.entry->is_pattern;
  found.name = has_own_entry ? string(found.entry->name) : lower(stem);
  return found;
}

inline library_name identify_windows_dll(string_view file) {
  const string name = lower(file);
  const string stem = name.substr(0, name.rfind(dll_names::extension));
  if (!ends_with(name, dll_names::extension)) return {&unlisted, stem, stem, file, ""};

  const std::size_t part_end = stem.rfind(dll_names::before_suffix);
  for (const entry& pattern : patterns) {
    if (part_end == npos || !starts_with(stem, pattern.stem)) continue;
    const string part = stem.substr(0, part_end);
    const string_view abi = leading(after(stem, dll_names::before_suffix), digits);
    return {&pattern, part, cat({part, dll_names::before_suffix}), file, abi};
  }
  for (const entry& library : libraries) {
    const string base = dll_names::base(library);
    if (base.empty() || !starts_with(stem, lower(base))) continue;
    const string abi = stem.substr(base.size());
    if (library.is_driver && !abi.empty()) continue;
    if (!only(abi, dll_names::suffix_characters)) continue;
    return {&library, library.name, base, file, abi};
  }
  return {&unlisted, stem, stem, file, ""};
}

/// Which library a SONAME or a DLL's name stands for.
inline library_name identify(string_view file, os::platform platform) {
  using function = library_name (*)(string_view);
  constexpr os::per_platform<function> readers = {identify_shared_object, identify_windows_dll};
  return readers.on(platform)(file);
}

/// The same on this platform, which leaves the other's code out of a program.
inline library_name identify(string_view file) {
  constexpr auto read =
      os::per_platform<library_name (*)(string_view)>{identify_shared_object, identify_windows_dll}
          .here();
  return read(file);
}

/// The CUDA releases that the name allows.
inline cuda_range cuda_of(const library_name& library) {
  return cuda_of(*library.entry, library.abi).value_or(cuda_range{});
}

/// The major of the version, where the file name gives it.
inline version version_in_soname(const library_name& library) {
  if (!library.entry->has_version || library.abi.empty()) return {};
  if (!native_names::starts_with_major(library.abi)) return {};
  return version{leading_version(library.abi)[0]};
}

/// For "libcublas.so.12.9.2", the release that the name pins. Unknown for a SONAME or a DLL.
inline version release_in_name(const library_name& library) {
  return library.listed() ? native_names::pinned_release(library.abi) : version{};
}

/// Reads "cuBLAS", "libcublas" or "libcublas.so.12". Empty for a name that is not in the catalog
/// and is no file name either.
inline optional<library_name> parse_name(string_view text) {
  if (contains(text, ".so") || ends_with(lower(text), dll_names::extension)) {
    library_name exact = identify(text);
    if (!exact.listed() || !exact.abi.empty()) return exact;
    return named(*exact.entry);
  }
  string name = normalised(text);
  if (starts_with(name, "lib")) name.remove_prefix(3);
  for (const alias_row& row : aliases) {
    if (row.alias == name) return named(libraries[index_of(row.name)]);
  }
  for (const entry& library : libraries) {
    if (library.name.size() == name.size() && normalised(library.name) == name) {
      return named(library);
    }
  }
  return std::nullopt;
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
inline std::size_t edit_distance(string_view a, string_view b) {
  const std::size_t columns = b.size() + 1;
  // Every name of a directory may be compared, so the table is not left in the arena.
  const auto costs = std::make_unique<std::size_t[]>((a.size() + 1) * columns);
  // The distance between the first i characters of `a` and the first j of `b`.
  const auto cost = [&](std::size_t i, std::size_t j) -> std::size_t& {
    return costs[i * columns + j];
  };
  for (std::size_t i = 0; i <= a.size(); ++i) cost(i, 0) = i;
  for (std::size_t j = 0; j <= b.size(); ++j) cost(0, j) = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replacement = a[i - 1] == b[j - 1] ? 0 : 1;
      std::size_t least = (std::min)(cost(i - 1, j), cost(i, j - 1)) + 1;
      least = (std::min)(least, cost(i - 1, j - 1) + replacement);
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) least = (std::min)(least, cost(i - 2, j - 2) + 1);
      cost(i, j) = least;
    }
  }
  return cost(a.size(), b.size());
}

/// The catalogued name that is fewest edits from `text`; empty if none is near.
inline string_view nearest_name(string_view text) {
  constexpr std::size_t longest_compared = 64;
  if (starts_with(text, "lib")) text.remove_prefix(3);
  const string typed = normalised(text.substr(0, longest_compared));
  string_view nearest;
  std::size_t distance_to_beat = 2 + typed.size() / 4;
  for (const entry& library : libraries) {
    const std::size_t distance = edit_distance(typed, library.name);
    if (distance >= distance_to_beat) continue;
    distance_to_beat = distance;
    nearest = library.name;
  }
  return nearest;
}

}  // namespace catalog
CULOAD_END_DETAIL
