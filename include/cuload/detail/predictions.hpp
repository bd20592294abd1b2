// The doctor's predictions, as `try_find_programs` and `cuload run` take them. In compiled mode the
// command then does not compile the resolver a second time.
#pragma once

#include <cuload/detail/programs/program_request.hpp>
#include <cuload/result.hpp>

CULOAD_BEGIN_DETAIL

/// Fails if `for_binary` names no program that uses CUDA. It is empty for a file that is not valid.
CULOAD_API result<program_list> list_programs(const search_path& paths, const request& asked);

CULOAD_API request request_of(const program_list& list, const predicted_program& predicted,
                              const request& asked);

/// Whether a package may get one of NVIDIA's libraries before any file of its own is mapped.
CULOAD_API bool loads_libraries_first(const program_list& list, const program& user);

/// For each file, why a fresh process could not load it.
CULOAD_API std::vector<std::vector<problem>> problems_of_loading(const strings& files);

/// For each name, the real path of what a program with no run path would get; empty for none.
CULOAD_API strings files_without_run_path(const strings& names);

CULOAD_END_DETAIL

#if CULOAD_DETAIL_DEFINITIONS

#include <cuload/detail/messages/failures.hpp>

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

CULOAD_API result<program_list> list_programs(const search_path& paths, const request& asked) {
  const request_data& data = access::data(asked);
  program_list list = predict_programs(paths, data);
  if (list.error) return invalid_request(*list.error);
  std::vector<predicted_program>& programs = list.programs;
  if (programs.empty()) return {std::move(list)};
  const auto lacks_cuda = [](const predicted_program& one) { return one.user.is_without_cuda; };
  programs.erase(std::remove_if(programs.begin(), programs.end(), lacks_cuda), programs.end());
  if (!data.has_binary || !programs.empty()) return {std::move(list)};
  return invalid_request(problem(problem_kind::program_uses_no_cuda).with_found(data.binary));
}

CULOAD_API request request_of(const program_list& list, const predicted_program& predicted,
                              const request& asked) {
  return request_for(*list.world, predicted.user, predicted.outcome, asked);
}

CULOAD_API bool loads_libraries_first(const program_list& list, const program& user) {
  if (!user.framework)
    return user.files.empty() || may_preload(list.world->search.directories, user);
  const catalog::step_kind first = user.framework->steps.begin()->does;
  return first != catalog::step_kind::load && first != catalog::step_kind::try_load;
}

CULOAD_API std::vector<std::vector<problem>> problems_of_loading(const strings& files) {
  simulation world({}, os::inherited_environment());
  std::vector<std::vector<problem>> problems;
  for (const std::string& path : files) {
    predicted_process process(world, world.environment);
    problems.push_back(process.load_path(world.search.files.open(path)).problems);
  }
  return problems;
}

CULOAD_API strings files_without_run_path(const strings& names) {
  simulation world({}, os::inherited_environment());
  const predicted_process process(world, world.environment);
  strings paths;
  for (const std::string& name : names) {
    const library_file* found =
        search_by_name(world.search, process.files().front()->file(), name).file;
    paths.push_back(found ? found->real_path() : "");
  }
  return paths;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
