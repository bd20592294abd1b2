// An extension with pybind11 before 2.12 imports under NumPy 2, and then misreads each array's
// type.
#pragma once

#include "compiler_checks.hpp"

CULOAD_BEGIN_DETAIL

inline bool has_pybind11_for_numpy_1(file_cache& files, const library_file& file) {
  return is_extension_module(files, file) &&
         has_in_constants(files, file, "pybind11 numpy support requires") &&
         !has_in_constants(files, file, "numpy._core");
}

/// Only for a package that has been imported: the search of its constants would slow a prediction.
inline void check_numpy_interface(search_context& search, const program_verdict& judged,
                                  vector<advised_warning>& warnings) {
  const program& user = judged.predicted->user;
  if (!judged.predicted->import || user.framework || judged.has_problem()) return;
  const optional<distribution> numpy = installed_wheel(search, "numpy");
  if (!numpy || leading_version(numpy->release)[0] < 2) return;
  for (const library_file* file : user.files) {
    if (!has_pybind11_for_numpy_1(search.files, *file)) continue;
    return warnings.push_back(
        {user.name,
         remark("{file} is built for NumPy 1, and may crash on an array of NumPy {found}")
             .with_file(file->path)
             .with_found(numpy->release),
         install_for(search, user, {"numpy<2"})});
  }
}

CULOAD_END_DETAIL
