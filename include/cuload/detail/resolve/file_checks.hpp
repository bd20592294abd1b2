// The checks on one of NVIDIA's files that the system loader does not make: it takes a file by its
// name, whatever it is. A plan and the doctor both run this table, and it is where to add one.
#pragma once

#include <cuload/detail/files/link_stub.hpp>
#include <cuload/detail/packages/cuda_of_file.hpp>

CULOAD_BEGIN_DETAIL

/// A valid file, and what it is to be used for.
struct file_use {
  snapshot& system;
  library_file& file;
  int cuda_major = 0;  // of the plan or the program; 0 if any will do
  /// The CUDA releases of the file, or of its whole family. Working them out may read much.
  function_ref<cuda_range()> built_for;
  bool is_loaded = false;
};

inline maybe_problem check_name_is_true(const file_use& use) {
  if (use.is_loaded || !has_misleading_name(use.file)) return {};
  return naming::check_name(use.file);
}

inline maybe_problem check_is_no_stub(const file_use& use) {
  if (!is_link_stub(use.system.files, use.file)) return {};
  return problem_with(use.file, problem_kind::link_stub);
}

inline maybe_problem check_cuda(const file_use& use) {
  if (use.cuda_major == 0) return {};
  const cuda_range cuda = use.built_for();
  if (cuda.has_major(use.cuda_major)) return {};
  return problem_with(use.file, problem_kind::wrong_cuda)
      .with_cuda(cuda)
      .with_names(wheels_that_collide(facts_of(use.system, use.file).origin));
}

/// The first that fails gives the reason.
inline maybe_problem check_use(const file_use& use) {
  for (const auto check : {check_name_is_true, check_is_no_stub, check_cuda}) {
    if (const maybe_problem wrong = check(use)) return wrong;
  }
  return {};
}

/// For a file by itself.
inline maybe_problem check_use(snapshot& system, library_file& file, int cuda_major) {
  return check_use({system, file, cuda_major, [&] { return cuda_of(system, file); }});
}

CULOAD_END_DETAIL
