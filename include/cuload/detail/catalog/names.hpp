// From a file's name, or a name that a person typed, to a library.
#pragma once

#include <cuload/detail/os/path.hpp>
#include "releases.hpp"

CULOAD_BEGIN_DETAIL

/// A library, and perhaps one ABI of it.
struct library_name {
  const catalog::entry* entry = &catalog::unlisted;
  std::string name;    // "cublaslt"
  std::string base;    // what its file names start with: "libcublasLt.so", "cublasLt64_"
  std::string soname;  // empty for "whichever fits"
  std::string abi;     // the suffix of `soname`

  [[nodiscard]] bool listed() const { return entry != &catalog::unlisted; }
  [[nodiscard]] string_view title() const {
    return listed() && entry != &catalog::cudnn_part ? entry->title : name;
  }
};

namespace catalog {

inline std::string base_of(const entry& library, bool dll) {
  return dll ? replaced(library.dll, "%", "") : cat({"lib", library.stem, ".so"});
}

inline std::string file_name(string_view base, string_view abi) {
  if (os::windows) return cat({base, abi, ".dll"});
  return cat({base, abi.empty() ? "" : ".", abi});
}

inline library_name named(const entry& library) {
  return {&library, std::string(library.name), base_of(library, os::windows), "", ""};
}

/// The suffix of `file`, if it is one of the names that start with `base`.
inline std::optional<string_view> suffix_of(string_view file, string_view base) {
  if (base.empty() || !os::same_name(file.substr(0, base.size()), base)) return std::nullopt;
  string_view rest = file.substr(base.size());
  if (os::windows) {
    if (rest.size() < 4 || lower(rest.substr(rest.size() - 4)) != ".dll") return std::nullopt;
    rest.remove_suffix(4);
    return only(rest, "0123456789._") ? std::optional(rest) : std::nullopt;
  }
  if (rest.empty()) return rest;
  return rest[0] == '.' && only(rest, dotted) ? std::optional(rest.substr(1)) : std::nullopt;
}

inline library_name identify_dll(string_view file) {
  const std::string name = lower(file);
  const std::size_t split = name.rfind("64_");
  if (starts_with(name, cudnn_part.stem) && split != npos && ends_with(name, ".dll")) {
    return {&cudnn_part, name.substr(0, split), name.substr(0, split + 3), std::string(file),
            std::string(leading(after(name, "64_"), digits))};
  }
  for (const entry& library : libraries) {
    const std::string base = lower(base_of(library, true));
    if (base.empty() || !starts_with(name, base) || !ends_with(name, ".dll")) continue;
    const std::string abi = name.substr(base.size(), name.size() - base.size() - 4);
    if (is_driver(library) ? abi.empty() : only(abi, "0123456789._")) {
      return {&library, std::string(library.name), base_of(library, true), std::string(file), abi};
    }
  }
  const std::string stem = name.substr(0, name.rfind(".dll"));
  return {&unlisted, stem, stem, std::string(file), ""};
}

inline library_name identify_so(string_view file) {
  const std::size_t extension = file.rfind(".so");
  const string_view abi = trim(extension == npos ? "" : file.substr(extension + 3), ".");
  if (extension == npos || !only(abi, dotted)) {
    return {&unlisted, lower(file), std::string(file), std::string(file), ""};
  }
  const bool prefixed = starts_with(file, "lib");
  const string_view stem = file.substr(0, extension).substr(prefixed ? 3 : 0);
  library_name found = {&unlisted, lower(stem), std::string(file.substr(0, extension + 3)),
                        std::string(file), std::string(abi)};
  // A hyphen marks a copy that a wheel has renamed, such as libcudnn_ops-4f2a.so.9.
  if (prefixed && starts_with(stem, cudnn_part.stem) && !contains(stem, "-"))
    found.entry = &cudnn_part;
  for (const entry& library : libraries) {
    if (!prefixed || library.stem != stem) continue;
    found.entry = &library;
    found.name = library.name;
    break;
  }
  return found;
}

/// Which library a SONAME or a DLL's name stands for.
inline library_name identify(string_view file) {
  return os::windows ? identify_dll(file) : identify_so(file);
}

/// The CUDA releases that the name allows.
inline cuda_range cuda_of(const library_name& library) {
  return cuda_of(*library.entry, library.abi, os::windows).value_or(cuda_range{});
}

/// Reads "cuBLAS", "libcublas" or "libcublas.so.12". Empty for a name that is not in the catalog
/// and is no file name either.
inline std::optional<library_name> parse_name(string_view text) {
  if (contains(text, ".so") || ends_with(lower(text), ".dll")) {
    library_name exact = identify(text);
    if (!exact.listed() || !exact.abi.empty()) return exact;
    return named(*exact.entry);
  }
  std::string name = normalised(text);
  if (starts_with(name, "lib")) name.erase(0, 3);
  for (const auto& row : aliases) {
    if (row.alias == name) name = row.name;
  }
  for (const entry& library : libraries) {
    if (library.name.size() == name.size() && normalised(library.name) == name)
      return named(library);
  }
  return std::nullopt;
}

/// The catalogued name that is fewest edits from `text`; empty if none is near.
inline string_view nearest_name(string_view text) {
  const std::string typed = normalised(text.substr(starts_with(text, "lib") ? 3 : 0, 64));
  string_view best;
  std::size_t least = 2 + typed.size() / 4;
  for (const entry& library : libraries) {
    const string_view name = library.name.substr(0, 32);
    std::size_t cost[65][33] = {};
    for (std::size_t i = 0; i <= typed.size(); ++i) {
      for (std::size_t j = 0; j <= name.size(); ++j) {
        cost[i][j] = i + j;
        if (i == 0 || j == 0) continue;
        cost[i][j] = (std::min)({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                 cost[i - 1][j - 1] + (typed[i - 1] == name[j - 1] ? 0 : 1)});
        const bool swapped =
            i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1];
        if (swapped) cost[i][j] = (std::min)(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
    if (cost[typed.size()][name.size()] >= least) continue;
    least = cost[typed.size()][name.size()];
    best = name;
  }
  return best;
}

}  // namespace catalog
CULOAD_END_DETAIL
