// From a framework's row of the catalog and its wheel to a `program`.
#pragma once

#include "advice/origins.hpp"
#include "read_program.hpp"

CULOAD_BEGIN_DETAIL

/// What follows `key` in Python's code, as in ('cuda_version', '11.8'), up to the code's end.
inline string_view stated_value(string_view code, string_view key) {
  return trim(after(code, key), "'\",:= ");
}

/// On Windows it is a DLL's suffix, such as '64_112'.
inline version stated_version(string_view code, string_view key) {
  const string_view value = stated_value(code, key);
  if (!starts_with(value, "64_")) return leading_version(value);
  const string_view suffix = leading(after(value, "_"), digits);
  return leading_version(suffix.size() == 3 ? suffix.substr(0, 2) : suffix);
}

/// Unknown for a build that is not its makers', which may have had any.
inline version cudnn_of_makers_build(const program& user, const version& cuda) {
  if (!user.wheel || user.is_from_conda || !is_from_usual_index(*user.wheel)) return {};
  return leading_version(after(user.framework->built_with_cudnn, cat({cuda, ":"})));
}

/// In TensorFlow's words, or in Paddle's.
inline bool states_no_cuda(string_view build_info) {
  return contains(build_info, "'is_cuda_build', False") ||
         starts_with(stated_value(build_info, "cuda_version"), "False");
}

/// A framework that builds its libraries' names at run time may still say what it was built with.
inline void read_build_info(search_context& search, program& user) {
  for (const string& path : paths_in_package(search, user, user.framework->build_info)) {
    const string& code = search.directories.text(path);
    const version cuda = stated_version(code, "cuda_version");
    if (!cuda.known() || states_no_cuda(code)) continue;
    user.cuda = cuda[0];
    const catalog::entry& cudnn = *catalog::find("cudnn");
    const version major = stated_version(code, "cudnn_version");
    const auto is_on_cudnn = [&](const pin& held) { return is_pin_on(held, cudnn); };
    if (!major.known() || any_of(user.pins, is_on_cudnn)) continue;
    version_clauses versions = {{comparison::equal, cat({major[0], ".*"})}};
    if (const version least = cudnn_of_makers_build(user, cuda); least[0] == major[0])
      versions.push_back({comparison::at_least, cat({least})});
    user.pins.push_back(
        {user.name, catalog::package_for(cudnn, user.cuda), &cudnn, user.cuda, versions});
  }
}

/// Another of its wheels may be the one that has the extras, as `jax` had.
inline void add_pins_of_main_wheel(search_context& search, program& user) {
  const optional<distribution> main = installed_wheel(search, user.name);
  if (!main || user.is_from_conda || main->directory == user.wheel->directory ||
      main->release != text_before(user.release, '+'))
    return;
  const vector<pin> own = user.pins;
  for (const pin& held : pins_of(search, *main)) {
    if (none_of(own, [&](const pin& other) { return other.library == held.library; }))
      user.pins.push_back(held);
  }
}

/// The first of the row's `one_release` that is installed gives the version.
inline maybe_problem check_one_release(const installed_packages& installed,
                                       const catalog::framework_row& row) {
  const distribution* first = nullptr;
  vector<const distribution*> others;
  for (const string_view pattern : split(row.one_release, " ")) {
    for (const distribution& wheel : installed.visible) {
      if (!matches_any(pattern, canonical_name(wheel.name))) continue;
      if (!first) first = &wheel;
      if (leading_version(wheel.release) != leading_version(first->release))
        others.push_back(&wheel);
    }
  }
  if (others.empty()) return {};
  strings names;
  for (const distribution* wheel : others) names.push_back(canonical_name(wheel->name));
  return problem(problem_kind::packages_of_two_releases)
      .saying("{library} is {expected}, and ignores {names:and} of version {found}")
      .with_library(canonical_name(first->name))
      .with_expected(first->release)
      .with_names(names)
      .with_found(others.front()->release);
}

/// TensorFlow's build for the CPU has a binary of the same name, and Paddle's even has NVIDIA's
/// wheels on its run path.
inline bool is_binary_for_cuda(search_context& search, const program& user) {
  const library_file& binary = *user.files.front();
  const auto denies_cuda = [&](const string& path) {
    return states_no_cuda(search.directories.text(path));
  };
  if (user.damage) return true;
  if (any_of(paths_in_package(search, user, user.framework->build_info), denies_cuda)) return false;
  const bool is_named_for_cuda =
      user.cuda != 0 || (user.wheel && major_in_wheel_name(user.wheel->name) != 0);
  return is_named_for_cuda || binary.error || has_wheels_on_rpath(binary) ||
         uses_cuda(search, binary, true);
}

/// An old release may have its code for CUDA in other files than its row names, as TensorFlow
/// before 2.3 and PyTorch before 1.5 have. The largest comes first.
inline vector<library_file*> other_files_for_cuda(installed_packages& installed,
                                                  const distribution& wheel) {
  file_cache& cache = installed.search.files;
  vector<library_file*> files;
  for (const string& path : installed.contents_of(wheel).natives.paths) {
    library_file& file = cache.open(path);
    if (file.error || is_executable(&file) || is_nvidia_library(file)) continue;
    if (links_cuda(file) || has_kernels(cache, file)) files.push_back(&file);
  }
  sort<is_larger>(files);
  return files;
}

/// `wheel` is empty for an install with no metadata.
inline program read_framework(installed_packages& installed, const catalog::framework_row& row,
                              const string& site, const optional<distribution>& wheel) {
  search_context& search = installed.search;
  program user;
  user.name = row.name;
  user.framework = &row;
  user.site = site;
  user.import_roots = wheel ? installed.contents_of(*wheel).import_roots : strings{site};
  user.modules = {user.name};
  user.wheel = wheel;
  if (wheel) user.release = wheel->release;
  if (wheel) read_pins(search, *wheel, user);
  user.files = framework_files(search, user, row.binary);
  if (wheel && !user.is_from_conda) user.damage = check_framework_files(installed, row, *wheel);
  if (user.damage && user.files.empty()) user.files = {&search.files.open(user.damage->file)};
  if (!user.files.empty()) read_build_info(search, user);
  if (!user.files.empty() && !is_binary_for_cuda(search, user)) user.files.clear();
  if (wheel && user.files.empty()) {
    user.files = other_files_for_cuda(installed, *wheel);
    user.has_other_layout = !user.files.empty();
  }
  user.is_without_cuda = user.files.empty();
  if (user.is_without_cuda) return user;
  if (!user.damage && !paths_in_package(search, user, row.one_release_if).empty())
    user.damage = check_one_release(installed, row);
  if (wheel && !user.is_from_conda) user.lost_file = find_lost_library(installed, *wheel);
  if (wheel) add_pins_of_main_wheel(search, user);
  user.cuda = major_of_program(search, user);
  return user;
}

CULOAD_END_DETAIL
