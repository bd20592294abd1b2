// From a name that a person typed to a component: a tool, bitcode, a header or a static library.
#pragma once

#include <cuload/detail/catalog/directory_names.hpp>
#include <cuload/detail/catalog/generated/components.hpp>
#include <cuload/detail/catalog/names.hpp>

CULOAD_BEGIN_DETAIL

struct component {
  string name;
  string file;  // below one of the directories of its kind
  catalog::component_row row = {};
  const catalog::entry* library = &catalog::unlisted;  // that it belongs to

  [[nodiscard]] bool has_cuda_version() const {
    return row.rule < catalog::component_rule::any_cuda;
  }
};

namespace catalog {

/// What an extension says. A header of CCCL has none, and is known by its row.
inline optional<file_kind> kind_by_extension(string_view name) {
  const string_view extension = name.substr((std::min)(name.rfind('.'), name.size()));
  if (extension == ".bc") return file_kind::bitcode;
  if (extension == ".a") return file_kind::static_library;
  if (!extension.empty() && has_word(".h .hpp .cuh .inl", extension)) return file_kind::header;
  return std::nullopt;
}

/// "cudadevrt.lib" is "libcudadevrt.a".
inline string with_posix_spelling(string_view name) {
  constexpr string_view extension = ".lib";
  if (!ends_with(name, extension)) return name;
  return cat({"lib", name.substr(0, name.size() - extension.size()), ".a"});
}

inline string posix_file_of(file_kind /*kind*/, string_view name) { return name; }

inline string windows_file_of(file_kind kind, string_view name) {
  if (kind == file_kind::tool) return cat({name, ".exe"});
  if (kind != file_kind::static_library || !starts_with(name, "lib")) return name;
  return cat({name.substr(3, name.rfind('.') - 3), ".lib"});
}

/// The library with the longest name that a file's starts with: cuBLASLt for cublasLt.h.
inline const entry& library_by_start(string_view file) {
  string name = lower(file);
  if (starts_with(name, "lib")) name.remove_prefix(3);
  const entry* best = &unlisted;
  std::size_t best_length = 0;
  for (const entry& library : libraries) {
    if (library.named_by_minor) continue;
    const string header = lower(text_before(library.header, '.'));
    for (const string_view start : {library.name.view(), string_view(header)}) {
      // Of libraries with one header, such as NPP's, the last is the one that the others need.
      if (start.empty() || start.size() < best_length || !starts_with(name, start)) continue;
      best = &library;
      best_length = start.size();
    }
  }
  return *best;
}

inline const component_row* row_for(string_view name) {
  for (const component_row& row : component_rows) {
    for (const string_view pattern : split(row.names, " ")) {
      if (match_name(pattern, name)) return &row;
    }
  }
  return nullptr;
}

/// It may lead into a subdirectory, and nowhere else.
inline bool is_relative_name(string_view name) {
  constexpr std::size_t longest = 255;
  return name.size() <= longest && printable(name) == name && !starts_with(name, "/") &&
         !ends_with(name, "/") && !contains(name, "..") && name.find_first_of("\\:") == npos;
}

/// Empty if `name` is that of no component, and so may be a library's.
inline optional<component> parse_component(string_view name) {
  if (!is_relative_name(name)) return std::nullopt;
  const string posix_name = with_posix_spelling(name);
  component parsed;
  parsed.name = name;
  if (const component_row* row = row_for(posix_name)) {
    parsed.row = *row;
    if (const entry* library = find(row->library)) parsed.library = library;
  } else if (const optional<file_kind> kind = kind_by_extension(posix_name)) {
    parsed.library = &library_by_start(posix_name);
    parsed.row.kind = *kind;
    parsed.row.rule = component_rule::of_library;
  } else {
    return std::nullopt;
  }
  using function = string (*)(file_kind, string_view);
  constexpr os::per_platform<function> spell = {posix_file_of, windows_file_of};
  parsed.file =
      spell.here()(parsed.row.kind, parsed.row.file.empty() ? posix_name : parsed.row.file);
  return parsed;
}

/// A tool, or libdevice, whose name is one edit from `text`; empty if there is none.
inline string_view nearest_tool(string_view text) {
  for (const component_row& row : component_rows) {
    if (row.kind != file_kind::tool && row.kind != file_kind::bitcode) continue;
    for (const string_view name : split(row.names, " ")) {
      const bool is_near_in_length = text.size() <= name.size() + 1;
      if (is_near_in_length && edit_distance(lower(text), name) <= 1) return name;
    }
  }
  return {};
}

/// An entry that says which packages have the component, as a library's does.
inline entry supplier_of(const component& wanted) {
  if (wanted.row.rule == component_rule::of_library) return *wanted.library;
  entry supplier;
  supplier.package = wanted.row.package;
  supplier.old_package = wanted.row.old_package;
  supplier.conda = wanted.row.system_package;
  supplier.follows_cuda = wanted.has_cuda_version();
  return supplier;
}

/// The PTX that a CUDA release writes and reads; unknown for one that the catalog lacks.
constexpr version ptx_of_cuda(const version& cuda) {
  for (const toolkit& row : toolkits) {
    if (row.cuda[0] == cuda[0] && row.cuda[1] == cuda[1]) return row.ptx;
  }
  return {};
}

inline const entry& nvrtc() { return libraries[index_of("nvrtc")]; }
inline const entry& nvvm() { return libraries[index_of("nvvm")]; }

/// The tool and the header by which a toolkit is known.
inline constexpr string_view compiler_driver = "nvcc";
inline constexpr string_view assembler = "ptxas";
/// NVRTC has no headers of its own, and this is the one that programs miss first.
inline constexpr string_view usual_nvrtc_header = "cuda_fp16.h";

}  // namespace catalog

CULOAD_END_DETAIL
