// Whether a package that the catalog does not know loads NVIDIA's libraries by path.
#pragma once

#include "framework_start.hpp"

CULOAD_BEGIN_DETAIL

inline string without_comments(string_view code) {
  string_builder kept;
  for (const string_view line : lines(code)) kept.append({text_before(line, '#'), "\n"});
  return kept.finish();
}

/// What a package's Python code shows of loading libraries by path.
enum class preloading { none, of_something, of_nvidia_wheels };

/// Unless it is to be thorough, only the likely files are read.
inline preloading preloading_in(directory_cache& directories, const program& user,
                                bool is_thorough = false) {
  constexpr std::size_t most_files = 64;
  constexpr string_view likely_names = "__init__.py *load* *lib* *env* *cuda* *ext*";
  constexpr string_view signs = "CDLL cdll LoadLibrary load_library add_dll_directory";
  constexpr string_view sure_signs = "pathfinder preload_for cuload.load";
  if (!user.wheel) return preloading::none;
  if (contains(metadata_of(directories, *user.wheel), "Requires-Dist: cuda-pathfinder"))
    return preloading::of_nvidia_wheels;
  preloading found = preloading::none;
  std::size_t files_read = 0;
  for (const recorded_file& row : recorded_files(directories, *user.wheel, ".py")) {
    const bool is_near_the_top = split(row.path, "/").size() <= 3;
    const bool is_likely = is_near_the_top && matches_any(likely_names, os::file_name(row.path));
    if (!ends_with(row.path, ".py") || !(is_likely || is_thorough)) continue;
    if (++files_read > most_files && !is_thorough) break;
    const string code = without_comments(directories.text(python_join(user.site, row.path)));
    if (contains_any(code, sure_signs)) return preloading::of_nvidia_wheels;
    // A library's path may be handed to native code, which then loads it.
    if (contains_any(code, R"("libcu 'libcu)") && contains(code, "path.join"))
      found = preloading::of_something;
    if (!contains_any(code, signs)) continue;
    if (contains(code, "nvidia")) return preloading::of_nvidia_wheels;
    found = preloading::of_something;
  }
  return found;
}

inline bool may_preload(directory_cache& directories, const program& user) {
  return preloading_in(directories, user) != preloading::none;
}

inline bool has_wheels_on_rpath(const program& user) {
  return any_of(user.files, [](const library_file* file) {
    return !file->error && has_wheels_on_rpath(*file);
  });
}

/// A package that requires a library's wheel, has no RPATH to it, and has code that loads NVIDIA's
/// wheels, as RAPIDS has, works only because that code loads this library.
inline vector<asked_library> surely_preloaded(directory_cache& directories, const program& user,
                                              const vector<asked_library>& asked) {
  if (user.framework || user.files.empty() || has_wheels_on_rpath(user)) return {};
  vector<asked_library> required;
  for (const asked_library& library : asked) {
    if (sure_pin_on(user, *library.name.entry)) required.push_back(library);
  }
  if (required.empty() || preloading_in(directories, user) != preloading::of_nvidia_wheels)
    return {};
  return required;
}

/// Loads the environment's own copies by path, as a package's code would.
inline void preload_from_environment(program_run& run, const vector<asked_library>& libraries) {
  const auto find = [&](const library_name& name) { return copy_in_environment(run.search, name); };
  for (const asked_library& asked : libraries) {
    if (asked.name.entry->is_driver || run.process.find_mapped(asked.name.soname)) continue;
    if (library_file* file = find(asked.name)) preload_with_dependencies(run, *file, find);
  }
}

CULOAD_END_DETAIL
