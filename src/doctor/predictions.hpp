// The doctor's predictions, as `try_find_programs` and `cuload run` take them. A caller needs an
// `arena_scope`.
#pragma once

#include <cuload/result.hpp>

#include "doctor/programs/program_list.hpp"

CULOAD_BEGIN_DETAIL

/// Fails if `for_binary` names no program that uses CUDA. It is empty for a file that is not valid.
result<program_list> list_programs(const search_path& paths, const request& asked);

request request_of(const program_list& list, const predicted_program& predicted,
                   const request& asked);

/// Empty where `request_of` cannot be met. That is quicker to find out than why.
std::optional<plan> plan_of(const program_list& list, const predicted_program& predicted,
                            const request& asked);

/// Whether a package may get one of NVIDIA's libraries before any file of its own is mapped.
bool loads_libraries_first(const program_list& list, const program& user);

/// For each file, why a fresh process could not load it.
vector<vector<problem>> problems_of_loading(const strings& files);

/// For each name, the real path of what a program with no run path would get; empty for none.
strings files_without_run_path(const strings& names);

CULOAD_END_DETAIL
