// Many frameworks open libraries by name, and leave traces of which. Those are hints: a hinted
// library is preloaded if it is there, and its absence is no error.
#pragma once

#include <cuload/detail/files/snapshot.hpp>
#include <cuload/detail/resolve/parse_request.hpp>

CULOAD_BEGIN_DETAIL

inline void hint_library(goal& wanted, const library_name& library) {
  if (library.entry->is_driver || wanted.demands.size() >= limits::plan) return;
  for (const demand& earlier : wanted.demands) {
    const bool is_same = earlier.library.name == library.name &&
                         (library.soname.empty() || earlier.library.soname == library.soname);
    if (is_same) return;
  }
  wanted.demands.push_back(demand::of(library, necessity::hinted));
}

/// A wheel's directory stands for its main library: "cublas" for cuBLAS, and not for NVBLAS. Null
/// if the catalog has no such library.
inline const catalog::entry* main_library_of(string_view directory) {
  constexpr string_view prefix = "cuda_";
  string name = lower(directory);
  if (starts_with(name, prefix)) name.remove_prefix(prefix.size());
  const optional<library_name> library = catalog::parse_name(name);
  if (!library || !library->listed()) return nullptr;
  return library->entry;
}

inline void hint_wheel(goal& wanted, string_view directory) {
  const catalog::entry* library = main_library_of(directory);
  if (library && !library->never_hinted) hint_library(wanted, catalog::named(*library));
}

/// The wheels' directories on an RPATH, as JAX has "$ORIGIN/../nvidia/cublas/lib".
inline void hint_from_rpath(goal& wanted, span<string> rpath) {
  for (const string_view directory : rpath) {
    const string_view wheel = text_before(after(directory, "/nvidia/"), '/');
    if (!wheel.empty()) hint_wheel(wanted, wheel);
  }
}

/// Whether an RPATH leads to the wheel of the CUDA runtime, which from CUDA 13 on is in
/// nvidia/cu13.
inline bool leads_to_runtime_wheel(const library_file* file) {
  return any_of(file->contents->rpath, [](string_view directory) {
    const string_view wheel = text_before(after(directory, "/nvidia/"), '/');
    return wheel == "cuda_runtime" || trim(wheel, digits) == "cu";
  });
}

/// NVIDIA's SONAMEs among a file's constants, as CTranslate2 has "libcublas.so.12".
inline vector<library_name> sonames_in_constants(snapshot& system, const library_file& file,
                                                 std::uint64_t most_bytes = limits::scan) {
  constexpr string_view name_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  constexpr std::size_t longest_soname = 48;
  reader& in = system.files.reader_of(*file.contents);
  const extent range = constants(in);
  if (range.size > most_bytes) return {};
  vector<library_name> libraries;
  strings seen;
  for (const string_view prefix : naming::nvidia_prefixes) {
    in.scan(range, prefix, longest_soname, [&](std::uint64_t, string_view text) {
      if (!contains(text, naming::extension)) return true;
      const string_view name = leading(text, name_characters);
      if (!contains(name, naming::extension) || contains(seen, name)) return true;
      library_name library = catalog::identify(name);
      if (!library.listed() || library.abi.empty()) return true;
      seen.push_back(name);
      libraries.push_back(library);
      return libraries.size() < limits::plan;
    });
  }
  return libraries;
}

/// Adds the hints in `files`. Their SONAMEs hint at a CUDA major only if they all agree.
///
/// A framework that takes even the CUDA runtime from a wheel can count on no other install, so its
/// requirements or its RPATH already name what it opens. Its tens of megabytes of constants would
/// take twice as long to search as all else in a plan, and are left out.
inline void hint_from_contents(snapshot& system, goal& wanted, const vector<library_file*>& files,
                               bool requires_runtime_wheel) {
  constexpr std::uint64_t quick_scan = 1U << 20U;
  const bool is_declared = requires_runtime_wheel || any_of(files, leads_to_runtime_wheel);
  cuda_range agreed;
  for (const library_file* file : files) {
    for (const library_name& library :
         sonames_in_constants(system, *file, is_declared ? quick_scan : limits::scan)) {
      hint_library(wanted, library);
      const int cuda = catalog::single_major(catalog::cuda_of(library));
      if (cuda != 0) agreed = agreed & cuda_range::of_major(cuda);
    }
    hint_from_rpath(wanted, file->contents->rpath);
  }
  if (wanted.hinted_cuda == 0 && !agreed.empty() && !agreed.unbounded()) {
    wanted.hinted_cuda = agreed.first_major();
  }
}

CULOAD_END_DETAIL
