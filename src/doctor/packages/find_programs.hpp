// The programs of an environment that use CUDA.
#pragma once

#include "read_framework.hpp"
#include "weak_signs.hpp"

CULOAD_BEGIN_DETAIL

/// Whether a wheel only carries NVIDIA's libraries or tools. nvImageCodec's has a module too.
inline bool is_nvidia_wheel(installed_packages& installed, const distribution& wheel) {
  const string name = canonical_name(wheel.name);
  if (starts_with(name, "nvidia-cuda-") || name == toolkit_wheel) return true;
  const auto is_in_it = [&](const catalog::entry& library) {
    return starts_with(name, library.package.view().substr(0, 4)) &&
           catalog::cuda_of_package(library, name) != 0;
  };
  const auto is_module = [](const string& path) { return python_of_extension(path).known(); };
  return any_of(catalog::libraries, is_in_it) &&
         none_of(installed.contents_of(wheel).natives.paths, is_module);
}

inline bool is_nvidia_conda_package(string_view name) {
  return matches_any(
             "cuda-* cudatoolkit* libcu* libnv* libnpp* nsight-* gds-* cutensor* cusparselt",
             name) ||
         library_of_conda_package(name);
}

/// Empty if it is not installed.
inline optional<program> find_framework(installed_packages& installed,
                                        const catalog::framework_row& row) {
  for (const string_view pattern : split(row.packages, " ")) {
    for (const distribution& wheel : installed.visible) {
      if (!matches_any(pattern, canonical_name(wheel.name))) continue;
      const distribution in_place = wheel_in_place(installed, row, wheel);
      program user = read_framework(installed, row, wheel.site(), in_place);
      // A build for the CPU that has overwritten one for the GPU is damage to that.
      const bool has_lost_gpu = user.is_without_cuda && in_place.directory != wheel.directory &&
                                ends_with(canonical_name(wheel.name), "-gpu");
      return has_lost_gpu ? read_framework(installed, row, wheel.site(), wheel) : user;
    }
  }
  for (const string& site : installed.sites) {
    if (expand_patterns(installed.search.directories, site, row.binary).empty()) continue;
    return read_framework(installed, row, site, std::nullopt);
  }
  return std::nullopt;
}

inline vector<program> find_frameworks(installed_packages& installed) {
  vector<program> found;
  for (const catalog::framework_row& row : catalog::frameworks) {
    if (auto user = find_framework(installed, row)) found.push_back(std::move(*user));
  }
  return found;
}

inline bool has_file_of(const vector<program>& programs, const program& user) {
  return any_of(programs, [&](const program& other) {
    return !other.files.empty() && has_item(user.files, other.files.front());
  });
}

inline strings conda_prefixes(search_context& search) {
  strings prefixes;
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    const bool may_be_prefix = where->from == source::conda || where->from == source::caller;
    if (may_be_prefix && where->shape == layout::install) add_once(prefixes, where->path);
  }
  return prefixes;
}

/// conda-forge names a build so where it has one for CUDA too. A mutex has no files.
inline bool is_build_for_cpu(const conda_record& record) {
  return matches_any("cpu* *_cpu *_cpu_*", build_of(record)) && !starts_with(record.name, "_");
}

inline program conda_build_without_cuda(const conda_record& record) {
  program user;
  user.is_from_conda = true;
  user.name = record.name;
  user.release = record.release;
  user.is_without_cuda = true;
  return user;
}

/// For a package that is named, and that requires nothing of CUDA's. Not every project says in a
/// build's name that it is for the CPU.
inline void add_conda_package_without_cuda(search_context& search, vector<program>& found,
                                           string_view name) {
  const string driver = catalog::named(catalog::driver()).base;
  for (const string& prefix : conda_prefixes(search)) {
    for (const conda_record& record : conda_records(search.directories, prefix)) {
      if (record.name != name || is_nvidia_conda_package(name)) continue;
      bool has_native_code = false;
      for (const string& path : native_files_of(search.directories, prefix, record).paths) {
        const library_file& file = search.files.open(path);
        if (!file.error && has_in_constants(search.files, file, driver)) return;
        has_native_code = has_native_code || !file.error;
      }
      if (has_native_code) return found.push_back(conda_build_without_cuda(record));
    }
  }
}

/// The first stands for its project, whose packages have `name` among their words, as py-xgboost
/// has xgboost.
inline void add_conda_build_for_cpu(search_context& search, vector<program>& found,
                                    string_view name = {}) {
  for (const string& prefix : conda_prefixes(search)) {
    for (const conda_record& record : conda_records(search.directories, prefix)) {
      const bool is_meant =
          name.empty() || contains(cat({"-", record.name, "-"}), cat({"-", name, "-"}));
      if (is_meant && is_build_for_cpu(record))
        return found.push_back(conda_build_without_cuda(record));
    }
  }
}

/// With a `name`, only the package of that name.
inline void add_conda_packages(search_context& search, vector<program>& found,
                               string_view name = {}) {
  for (const string& prefix : conda_prefixes(search)) {
    for (const conda_record& record : conda_records(search.directories, prefix)) {
      if (!name.empty() && record.name != name) continue;
      if (is_nvidia_conda_package(record.name) || framework_of(record.name)) continue;
      const auto is_same = [&](const program& other) {
        return other.name == canonical_name(record.name);
      };
      if (any_of(found, is_same)) continue;
      optional<program> user = read_conda_package(search, prefix, record);
      if (user && !has_file_of(found, *user)) found.push_back(std::move(*user));
    }
  }
}

/// Whether the path is one of a framework's or of NVIDIA's, which have ways of their own.
inline bool is_judged_elsewhere(string_view path) {
  const string_view name = os::file_name(path);
  return name == "nvidia" || framework_of(name) ||
         any_of(catalog::frameworks,
                [&](const auto& row) { return matches_any(text_before(row.binary, '/'), name); });
}

struct found_programs {
  vector<program> programs;
  vector<problem> skipped = {};      // the files of the other packages that may yet use CUDA
  maybe_problem error = {};          // a name or a path stands for none
  strings library_directories = {};  // it stands for NVIDIA's libraries in these, and no program

  void add(program user) {
    if (concerns_gpu(user)) {
      programs.push_back(std::move(user));
    } else {
      skipped.append(user.skipped);
    }
  }
};

/// Of two builds with CUDA that share their files, the one that was installed last stands for both.
inline void drop_replaced_builds(vector<program>& programs) {
  memo<bool> is_in_place;
  for (const program& user : programs) {
    if (!user.damage && !user.files.empty()) is_in_place.get(user.name);
  }
  programs.remove_if([&](const program& user) {
    return !user.framework && user.damage &&
           user.damage->kind == problem_kind::overwritten_by_wheel &&
           is_in_place.find(user.damage->found);
  });
}

/// Of packages that have an extra for the GPU, only those count that the user has chosen.
inline void add_by_weak_signs(installed_packages& installed, found_programs& found) {
  if (any_of(found.programs, may_load_cuda)) return;
  for (const distribution& wheel : installed.visible) {
    // cuload's own package names the driver too.
    if (is_nvidia_wheel(installed, wheel) || framework_of(wheel.name) || wheel.name == "cuload")
      continue;
    const program plain = read_wheel(installed, wheel);
    if (concerns_gpu(plain)) continue;
    const optional<program> user = read_by_weak_signs(installed, plain);
    if (user && (user->gpu_extra.empty() || !is_required_by_another(installed, user->name)))
      found.programs.push_back(*user);
  }
}

/// As pylibcudf, whose files reach CUDA only through the library of the package libcudf; or
/// rmm-cu12, whose extensions call those of cuda-python.
inline void add_users_of_programs(installed_packages& installed, vector<program> others,
                                  vector<program>& programs) {
  memo<bool> leads_to_cuda;
  for (const program& user : programs) {
    for (const library_file* file : user.files) {
      if (!user.framework && !file->error && !file->contents->headers.soname.empty())
        leads_to_cuda.get(file->contents->headers.soname);
    }
  }
  const auto is_cuda = [&](const string& soname) { return leads_to_cuda.find(soname); };
  const auto is_program = [&](const requirement& need) {
    return need.marker.empty() && starts_with(need.name, "cuda-") &&
           any_of(programs, [&](const program& other) { return other.name == need.name; });
  };
  for (program& user : others) {
    const bool calls_bindings =
        is_named_for_gpu(user) &&
        any_of(requirements_of(installed.search.directories, *user.wheel), is_program);
    for (const string& path : installed.contents_of(*user.wheel).natives.paths) {
      library_file& file = installed.search.files.open(path);
      if (!file.error && !is_executable(&file) &&
          (any_of(file.contents->headers.needed, is_cuda) ||
           (calls_bindings && is_extension_module(installed.search.files, file))))
        user.files.push_back(&file);
    }
    if (user.files.empty()) continue;
    sort<is_larger>(user.files);
    user.reaches_cuda_through_others = true;
    user.cuda = major_in_wheel_name(user.name);
    user.modules = modules_of(installed.search, user, installed.contents_of(*user.wheel).top_level);
    programs.push_back(std::move(user));
  }
}

/// As the Numba that librosa has brought, or PyTorch's cuda-bindings. One that the user has
/// installed may be for the GPU.
inline bool is_only_a_dependency(installed_packages& installed, const program& user) {
  if (!user.compiler || !user.compiler->is_often_unused || may_load_cuda(user) || user.damage)
    return false;
  return is_required_by_another(installed, user.name);
}

/// The frameworks come first.
inline found_programs find_programs(installed_packages& installed,
                                    const vector<program>& frameworks) {
  found_programs found = {frameworks};
  vector<program> others;
  for (const distribution* wheel = installed.visible.end(); wheel != installed.visible.begin();) {
    --wheel;
    if (is_nvidia_wheel(installed, *wheel) || framework_of(wheel->name)) continue;
    const program user = read_wheel(installed, *wheel);
    if (!concerns_gpu(user) && user.has_valid_native_file) others.push_back(user);
    found.add(user);
  }
  add_users_of_programs(installed, std::move(others), found.programs);
  drop_replaced_builds(found.programs);
  add_conda_packages(installed.search, found.programs);
  for (const string& path : installed.unowned_paths()) {
    if (is_judged_elsewhere(path)) continue;
    program user = read_unowned_package(installed.search, path);
    if (!has_file_of(found.programs, user)) found.add(std::move(user));
  }
  if (any_of(found.programs, may_load_cuda))
    found.programs.remove_if(
        [&](const program& user) { return is_only_a_dependency(installed, user); });
  if (frameworks.empty()) add_by_weak_signs(installed, found);
  if (found.programs.empty()) add_conda_build_for_cpu(installed.search, found.programs);
  // Where the framework has no CUDA either, an extension of it is no concern of the doctor's.
  found.programs.remove_if([&](const program& user) {
    return is_extension_without_cuda(user) && none_of(frameworks, [&](const program& host) {
             return !host.is_without_cuda &&
                    host.framework == framework_linked_by(*user.cpu_extensions.front());
           });
  });
  return found;
}

CULOAD_END_DETAIL
