// A package that shows no use of CUDA may still be meant for the GPU. These signs take long to
// find, so they are sought only in a package that is named, or where nothing else uses CUDA.
#pragma once

#include "read_program.hpp"

CULOAD_BEGIN_DETAIL

/// A build for the CPU is named so, has only a back end that is, or has the error that it raises
/// when it is asked for the GPU.
inline bool says_it_lacks_cuda(installed_packages& installed, const distribution& wheel) {
  const bool is_named_so = ends_with(canonical_name(wheel.name), "-cpu");
  return any_of(installed.contents_of(wheel).natives.paths, [&](const string& path) {
    const library_file& file = installed.search.files.open(path);
    return !file.error && (is_named_so || matches_any("*-cpu *_cpu", module_name_of(path)) ||
                           refuses_gpu(installed.search.files, file));
  });
}

inline bool is_extra_for_gpu(string_view extra) {
  return matches_any("gpu cuda cuda1* cuda-1* cu1* gpu-cu1*", canonical_name(extra));
}

/// An extra for the GPU; empty if it has none, or one is installed. Of several, that for CUDA 12
/// runs on the most machines.
inline string absent_gpu_extra(search_context& search, const distribution& wheel) {
  const strings extras = header_values(metadata_of(search.directories, wheel), "Provides-Extra");
  string chosen;
  for (const string& extra : extras) {
    if (!is_extra_for_gpu(extra)) continue;
    const vector<requirement> needs = sure_requirements(search.directories, wheel, extra);
    if (all_of(needs,
               [&](const auto& need) { return installed_wheel(search, need.name).has_value(); }))
      return {};
    if (chosen.empty() || contains(extra, "12")) chosen = extra;
  }
  return chosen;
}

/// Its modules that open one of NVIDIA's libraries through ctypes, as skcuda.cublas does. Those
/// that lie deeper tend to be another project's, and to be used only if there is a GPU.
inline strings modules_that_open_cuda(directory_cache& directories, const distribution& wheel) {
  constexpr string_view likely_names = "*cuda*.py cublas.py cudnn.py cufft.py cusolver.py *nvml.py";
  strings modules;
  for (const recorded_file& row : recorded_files(directories, wheel, ".py")) {
    if (split(row.path, "/").size() > 3 || !matches_any(likely_names, os::file_name(row.path)))
      continue;
    const string& code = directories.text(python_join(wheel.site(), row.path));
    if (contains_any(code, "CDLL( LoadLibrary(") && contains_any(code, "libcu libnv"))
      modules.push_back(replaced(text_before(row.path, '.'), "/", "."));
  }
  return modules;
}

inline bool is_required_by_another(installed_packages& installed, string_view package) {
  return any_of(installed.visible, [&](const distribution& wheel) {
    return surely_requires(installed.search.directories, wheel, package);
  });
}

/// `plain` is the wheel as read_wheel gives it. Empty if it has none of the signs.
inline optional<program> read_by_weak_signs(installed_packages& installed, const program& plain) {
  program user = read_wheel_by_driver_name(installed, plain);
  if (user.only_names_driver) return user;
  user.modules = modules_that_open_cuda(installed.search.directories, *user.wheel);
  user.opens_from_python = !user.modules.empty();
  if (user.opens_from_python) return user;
  if (is_from_usual_index(*user.wheel) && !user.is_from_conda)
    user.gpu_extra = absent_gpu_extra(installed.search, *user.wheel);
  user.is_without_cuda = !user.gpu_extra.empty() || says_it_lacks_cuda(installed, *user.wheel);
  return user.is_without_cuda ? optional<program>(user) : std::nullopt;
}

CULOAD_END_DETAIL
