// The doctor's warnings about compiling: what a run-time compiler will lack, and which nvcc a shell
// would run. A program may never compile anything, so none of them is a problem.
#pragma once

#include <cuload/detail/components/fixes.hpp>
#include <cuload/detail/components/search.hpp>
#include <cuload/detail/resolve/blame.hpp>

#include "doctor/verdicts/verdicts.hpp"

CULOAD_BEGIN_DETAIL

struct compiler_warning {
  string program;  // empty if it is of none
  problem wrong;
  optional<fix> advice = {};
};

/// Empty if some copy on the search path matches. `user` is a file of the program.
inline optional<blamed_component> find_lack(search_context& search, string_view name,
                                            const component_terms& terms, const string& user) {
  const component_solution result =
      choose_components(search, terms, {{*catalog::parse_component(name)}});
  if (!result.unmet) return std::nullopt;
  return blame_component(search, result, user);
}

inline void check_nvrtc_headers(search_context& search, const component_terms& terms,
                                const string& program, vector<compiler_warning>& warnings) {
  const found_library* nvrtc = terms.find(catalog::nvrtc());
  if (!nvrtc) return;
  optional<blamed_component> lack =
      find_lack(search, catalog::usual_nvrtc_header, terms, nvrtc->path);
  if (!lack) return;
  problem wrong = problem(problem_kind::nvrtc_lacks_headers)
                      .saying("{subject}cannot compile a kernel that includes {library}: {cause}")
                      .with_file(nvrtc->path)
                      .with_library(catalog::usual_nvrtc_header)
                      .with_cause(lack->unmet.why);
  warnings.push_back({program, wrong, fixes_for(*lack).front()});
}

inline void check_run_time_compiler(search_context& search, const program_verdict& judged,
                                    vector<compiler_warning>& warnings) {
  const program& user = judged.predicted->user;
  // What it will load has yet to be settled where it has a problem.
  if (!judged.problems.empty() || user.cuda == 0 || user.files.empty() || user.is_process) return;
  // An extension gets its framework's NVRTC, of which that has been told.
  if (judged.predicted->host) return;
  const string_view needed = user.framework ? user.framework->compiles_with : "";
  component_terms terms = {user.cuda, /*lenient=*/false, judged.libraries};
  if (!user.framework) check_nvrtc_headers(search, terms, user.name, warnings);

  // XLA writes its PTX itself, whichever NVRTC cuDNN has.
  if (has_word(needed, catalog::assembler)) terms.libraries.clear();
  for (const string_view name : split(needed, " ")) {
    const optional<blamed_component> lack =
        find_lack(search, name, terms, user.files.front()->path);
    if (!lack) continue;
    problem wrong =
        problem(problem_kind::compiler_lacks_component)
            .saying("its run-time compiler lacks {library} for CUDA {expected}: {cause}")
            .with_library(name)
            .with_expected(user.cuda)
            .with_cause(lack->unmet.why);
    warnings.push_back({user.name, wrong, fixes_for(*lack).front()});
  }
}

/// The one that a shell would run. It has no path if there is none.
inline component_file nvcc_on_path(directory_cache& directories) {
  const component nvcc = *catalog::parse_component(catalog::compiler_driver);
  const strings programs = programs_on_path(directories, nvcc.file);
  if (programs.empty()) return {};
  const string directory(os::parent(programs.front()));
  component_file tool = {programs.front(), directory, {os::parent(directory), "", source::toolkit}};
  read_component_facts(directories, nvcc, tool);
  return tool;
}

inline void check_nvcc(search_context& search, const vector<program_verdict>& programs,
                       vector<compiler_warning>& warnings) {
  if (!search.locations.includes(source::toolkit)) return;
  const component_file nvcc = nvcc_on_path(search.directories);
  if (!nvcc.release.known()) return;
  const version release = major_and_minor(nvcc.release);
  for (const string_view variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const string root(unquoted(os::variable_text(variable)));
    const version named =
        root.empty() ? version{} : release_of_install(search.directories, os::absolute(root));
    if (!are_different(release, named)) continue;
    warnings.push_back(
        {"", problem(problem_kind::nvcc_unlike_variable)
                 .saying("the nvcc on PATH, {file}, is of CUDA {found}, and {symbol} names CUDA "
                         "{expected}, in {other_file}. A build that uses both mixes them")
                 .with_file(nvcc.path)
                 .with_found(release)
                 .with_symbol(variable)
                 .with_expected(named)
                 .with_other_file(root)});
    break;
  }
  for (const program_verdict& judged : programs) {
    const program& user = judged.predicted->user;
    if (user.cuda == 0 || user.cuda == release[0]) continue;
    warnings.push_back(
        {"", problem(problem_kind::nvcc_unlike_program)
                 .saying("the nvcc on PATH, {file}, is of CUDA {found}, and {library} is built for "
                         "CUDA {expected}. That matters only if you compile extensions for it")
                 .with_file(nvcc.path)
                 .with_found(release)
                 .with_library(user.name)
                 .with_expected(user.cuda)});
    break;
  }
}

CULOAD_END_DETAIL
