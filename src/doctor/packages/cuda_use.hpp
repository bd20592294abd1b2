// The signs that a native file uses CUDA, and which major.
#pragma once

#include <cuload/detail/preload/hints.hpp>
#include <cuload/detail/preload/requirement_hints.hpp>

#include "advice/copies.hpp"

CULOAD_BEGIN_DETAIL

/// The library that `name` stands for, even if a wheel has renamed its copy.
inline library_name identify_renamed(const library_name& name) {
  if (name.listed()) return name;
  const string original = catalog::original_name(name.soname);
  return original.empty() ? name : catalog::identify(original);
}

/// Whether the file is a copy of one of NVIDIA's libraries, and so not a package's own code.
inline bool is_nvidia_library(const library_file& file) {
  return identify_renamed(file.name).listed() || identify_renamed(file.claimed_name()).listed();
}

inline bool links_cuda(const library_file& file) {
  const vector<library_name>& needed = file.contents->needed;
  return any_of(needed, [](const library_name& name) { return identify_renamed(name).listed(); });
}

inline bool has_kernels(file_cache& files, const library_file& file) {
  const arena_scope scratch;  // this is asked of every file in an environment
  for (const section& part : native_sections(files.reader_of(*file.contents))) {
    if (fatbin::is_linked_section(part.name)) return true;
  }
  return false;
}

inline bool has_wheels_on_rpath(const library_file& file) {
  const strings& rpath = file.contents->rpath;
  return any_of(rpath, [](string_view entry) { return contains(entry, "/nvidia/"); });
}

/// The SONAMEs among its constants that it does not link, less the driver's. Many libraries that
/// have no use for CUDA's libraries know the driver's name.
inline vector<library_name> names_it_may_open(snapshot& system, const library_file& file) {
  vector<library_name> names;
  for (library_name& name : sonames_in_constants(system, file)) {
    const bool is_linked = contains(file.contents->headers.needed, name.soname);
    if (!name.entry->is_driver && !is_linked) names.push_back(name);
  }
  // libX.so.0.9.0 beside libX.so.0 is only a first try.
  const vector<library_name> all = names;
  names.remove_if([&](const library_name& name) {
    return any_of(all,
                  [&](const auto& other) { return starts_with(name.soname, other.soname + '.'); });
  });
  return names;
}

/// An environment has gigabytes of native code, so the constants of a larger file are read only if
/// something else about its package points to CUDA.
inline constexpr std::uint64_t largest_scanned = 4U << 20U;

inline bool has_in_constants(file_cache& files, const library_file& file, string_view text) {
  bool is_found = false;
  reader& in = files.reader_of(*file.contents);
  const auto stop = [&](std::uint64_t, string_view) {
    is_found = true;
    return false;
  };
  in.scan(constants(in), text, text.size(), stop);
  // Some linkers keep the strings apart.
  for (const section& part : native_sections(in)) {
    if (!is_found && starts_with(part.name, ".rodata.str"))
      in.scan(part.range, text, text.size(), stop);
  }
  return is_found;
}

/// Such a file finds its libraries by cuload's search, and not by the system loader's.
inline bool has_cuload_inside(file_cache& files, const library_file& file) {
  return has_in_constants(files, file, "CULOAD_PATH");
}

/// Whether it has the words with which a build for the CPU answers a request for the GPU.
inline bool refuses_gpu(file_cache& files, const library_file& file) {
  constexpr string_view phrases[] = {
      "ot compiled with GPU",    "ot compiled with CUDA",
      "ompiled without CUDA",    "ompiled without GPU",
      "without support for GPU", "without support for CUDA",
      "CUDA not enabled",        "CUDA NOT ENABLED",
      "the cuda version of",     "ecompile with CMake option -DUSE_CUDA"};
  return any_of(phrases, [&](string_view phrase) { return has_in_constants(files, file, phrase); });
}

/// Few programs that use CUDA work without these. They often do without the others, such as NCCL.
inline bool is_core_library(const library_name& name) {
  constexpr string_view core = "cudart cublas cudnn cufft curand cusolver cusparse nvrtc nvjitlink";
  return name.listed() && (has_word(core, name.name) || has_word(core, name.entry->family));
}

/// The cheapest evidence comes first.
inline bool uses_cuda(snapshot& system, const library_file& file, bool is_likely) {
  if (file.error || is_nvidia_library(file)) return false;
  if (links_cuda(file) || has_kernels(system.files, file)) return true;
  const bool is_worth_scanning = is_likely || file.contents->id.size <= largest_scanned;
  return is_worth_scanning && !names_it_may_open(system, file).empty();
}

/// The one major that all of `names` allow; 0 if there is none, or several.
inline int major_of_names(const vector<library_name>& names) {
  cuda_range agreed;
  for (const library_name& name : names) {
    agreed = agreed & catalog::cuda_of(name).whole_majors() & catalog::cuda_of_renamed(name.soname);
  }
  return agreed.empty() || agreed.unbounded() ? 0 : catalog::single_major(agreed);
}

inline int linked_major(const library_file& file) {
  return file.error ? 0 : major_of_names(file.contents->needed);
}

/// For a file that links none of CUDA's libraries: by those that it names, or else by its PTX.
inline int major_in_contents(snapshot& system, const library_file& file) {
  if (file.error) return 0;
  if (const int cuda = major_of_names(names_it_may_open(system, file))) return cuda;
  const version toolkit =
      catalog::cuda_for_ptx(first_ptx_version(system.files.reader_of(*file.contents)));
  return toolkit.known() ? toolkit[0] : 0;
}

/// Of the majors that the files link, the one that lacks the fewest libraries, and then the newest.
/// bitsandbytes has a file for each.
inline int linked_major(search_context& search, const vector<library_file*>& files) {
  int best = 0;
  std::size_t fewest_lacking = npos;
  for (const library_file* file : files) {
    const int cuda = linked_major(*file);
    if (cuda == 0) continue;
    const auto is_installed = [&](const library_name& name) {
      if (!name.listed() || name.entry->is_driver) return true;
      const auto is_in_wheel = [&](const candidate& copy) {
        return may_have_wheels(*copy.found_in) && copy.file->provides(name.soname);
      };
      if (find_copy(search, name, is_in_wheel)) return true;
      return loader_model::find(search, {name.soname, *file}) != nullptr;
    };
    std::size_t lacking = 0;
    for (const library_name& name : file->contents->needed) {
      if (!is_installed(name)) ++lacking;
    }
    if (lacking < fewest_lacking || (lacking == fewest_lacking && cuda > best)) best = cuda;
    fewest_lacking = (std::min)(fewest_lacking, lacking);
  }
  return best;
}

CULOAD_END_DETAIL
