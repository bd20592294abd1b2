// From a wheel, a conda package, a directory or a file that is no framework to a `program`.
#pragma once

#include "program_needs.hpp"

CULOAD_BEGIN_DETAIL

inline void add_files_that_use_cuda(snapshot& system, const strings& paths, program& user) {
  const bool is_likely = !user.pins.empty() || major_in_wheel_name(user.name) != 0;
  for (const string& path : paths) {
    library_file& file = system.files.open(path);
    const auto is_same = [&](const library_file* other) { return other->is_same_file(file); };
    if (any_of(user.files, is_same)) continue;
    if (!uses_cuda(system, file, is_likely)) continue;
    auto* smaller = find_if(user.files, [&](const auto* other) {
      return other->contents->id.size < file.contents->id.size;
    });
    user.files.insert(
        smaller ? static_cast<std::size_t>(smaller - user.files.begin()) : user.files.size(),
        &file);
  }
}

inline bool has_sure_pin(const program& user) {
  return any_of(user.pins, [](const pin& held) { return held.extra.empty(); });
}

/// Whether it loads NVIDIA's libraries through NVIDIA's own Python packages, as numba-cuda does,
/// and one of its extras has been installed.
inline bool uses_cuda_from_python(search_context& search, const program& user) {
  const string& metadata = metadata_of(search.directories, *user.wheel);
  const bool has_bindings = contains(metadata, "Requires-Dist: cuda-bindings") ||
                            contains(metadata, "Requires-Dist: cuda-core");
  if (!has_bindings || starts_with(user.name, "cuda-")) return false;
  return any_of(user.pins,
                [&](const pin& held) { return installed_wheel(search, held.package).has_value(); });
}

/// A truncated file no longer shows whether it uses CUDA, and crashes whatever loads it.
inline maybe_problem find_truncated(file_cache& files, const strings& paths) {
  for (const string& path : paths) {
    const maybe_problem& error = files.open(path).error;
    if (error && error->kind == problem_kind::truncated) return error;
  }
  return {};
}

/// Empty if nothing in it uses CUDA.
inline optional<program> read_wheel(search_context& search, const distribution& wheel) {
  program user;
  user.name = canonical_name(wheel.name);
  user.release = wheel.release;
  user.site = wheel.site();
  user.wheel = wheel;
  read_pins(search, wheel, user);
  // conda may leave the RECORD out. Then its own record has the files.
  if (user.is_from_conda && record_of(search.directories, wheel).empty()) return std::nullopt;
  const strings libraries = libraries_of(search.directories, wheel);
  add_files_that_use_cuda(search, libraries, user);
  const bool uses_it =
      !user.files.empty() || has_sure_pin(user) || uses_cuda_from_python(search, user);
  if (!uses_it) return std::nullopt;
  user.damage = find_truncated(search.files, libraries);
  user.cuda = major_of_program(search, user);
  return user;
}

/// Empty if nothing in it uses CUDA.
inline optional<program> read_conda_package(search_context& search, const string& prefix,
                                            const conda_record& record) {
  program user;
  user.name = record.name;
  user.release = record.release;
  take_conda_record(record, user);
  if (user.cuda == 0) return std::nullopt;
  strings paths;
  for (const string_view file : strings_under(search.directories.text(record.path), "files")) {
    const bool may_be_native = contains(file, "bin/") || contains(file, ".so");
    if (may_be_native) paths.push_back(os::join(prefix, file));
  }
  add_files_that_use_cuda(search, paths, user);
  if (user.files.empty()) return std::nullopt;
  user.site = named_site_packages_above(user.files.front()->path);
  user.cuda = major_of_program(search, user);
  return user;
}

/// The files below `root` that may be libraries or programs. Links to directories may form a loop,
/// which the limits end.
inline strings native_files_below(directory_cache& directories, const string& root) {
  constexpr std::size_t deepest = 8;
  vector<std::pair<string, std::size_t>> queue = {{root, 0}};
  strings paths;
  for (std::size_t next = 0; next < queue.size() && next < limits::followed; ++next) {
    const auto [directory, depth] = queue[next];
    for (const string_view name : directories.list(directory).starting_with("")) {
      const string path = os::join(directory, name);
      const bool has_native_name = contains(name, ".so") || matches_any("*.dll *.pyd *.exe", name);
      const bool may_be_directory = !contains(name, ".") || matches_any("*.libs python*", name);
      if (may_be_directory && !directories.list(path).error) {
        if (depth < deepest) queue.push_back({path, depth + 1});
      } else if (has_native_name || !contains(name, ".")) {
        paths.push_back(path);
      }
    }
  }
  return paths;
}

/// For a directory that no wheel owns. Empty if nothing in it uses CUDA.
inline optional<program> read_directory(search_context& search, const string& directory) {
  program user;
  user.name = directory;
  user.site = site_packages_above(search.directories, os::join(directory, "*"));
  add_files_that_use_cuda(search, native_files_below(search.directories, directory), user);
  if (user.files.empty()) return std::nullopt;
  user.cuda = major_of_program(search, user);
  return user;
}

/// One valid file, with the pins of its wheel.
inline program read_file_as_program(search_context& search, library_file& file) {
  const optional<distribution> wheel = owner_of(search.directories, file.path);
  program user;
  user.name = file.path;
  user.is_one_file = true;
  user.files = {&file};
  user.wheel = wheel;
  if (wheel) user.site = wheel->site();
  if (wheel) read_pins(search, *wheel, user);
  user.cuda = major_of_program(search, user);
  return user;
}

CULOAD_END_DETAIL
