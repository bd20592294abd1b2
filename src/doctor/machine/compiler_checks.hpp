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

/// They are with the base interpreter, and not in a virtual environment.
inline bool has_python_headers(directory_cache& directories, const string& python) {
  const string real = os::real_path(python);
  const version release = python_version_in_name(os::file_name(real));
  const string pattern =
      cat({"include/python", release.known() ? release.str() : "", "*/Python.h include/Python.h"});
  const string directory(os::parent(real));
  return !expand_patterns(directories, os::parent(directory), pattern).empty() ||
         !expand_patterns(directories, directory, pattern).empty();
}

/// Some of its copies of ptxas has to know each device.
inline void check_own_assemblers(search_context& search, const program& user, const evidence& seen,
                                 vector<compiler_warning>& warnings) {
  const catalog::compiler_row& row = *user.compiler;
  strings paths;
  for (const string& root : user.import_roots)
    paths.append(expand_patterns(search.directories, root, row.assemblers));
  if (const optional<string> named = os::variable(row.assembler_variable)) paths = {*named};
  version newest;
  version oldest;
  for (const string& path : paths) {
    library_file& file = search.files.open(path);
    const version release =
        file.contents ? version_in_banner(search.files.reader_of(*file.contents)) : version{};
    newest = (std::max)(newest, release);
    if (!oldest.known() || is_known_to_be_older(release, oldest)) oldest = release;
  }
  if (seen.driver.cuda.known() && oldest[0] > seen.driver.cuda[0]) {
    warnings.push_back(
        {user.name,
         remark("its ptxas is of CUDA {found}, whose code a driver for CUDA {expected} cannot load")
             .with_found(major_and_minor(oldest))
             .with_expected(seen.driver.cuda),
         fix(fix_action::update_driver, {driver_branch_for(version{oldest[0], 0})})});
  }
  for (const gpu_state& gpu : seen.devices) {
    const version needed = catalog::builder_for(terms_for(gpu.capability, {}).arch).oldest;
    if (!newest.known() || !needed.known() || newest >= needed) continue;
    warnings.push_back({user.name,
                        remark("its ptxas is of CUDA {found}, and cannot compile for a device of "
                               "capability {expected}")
                            .with_found(major_and_minor(newest))
                            .with_expected(gpu.capability),
                        fix(fix_action::name_newer_assembler, {row.assembler_variable, needed})});
  }
}

/// The toolkit whose nvcc PyTorch's builder of extensions takes, and the others too; empty if there
/// is none.
inline string toolkit_for_builds(directory_cache& directories) {
  const string file = catalog::parse_component(catalog::compiler_driver)->file;
  string root = os::variable("CUDA_HOME").value_or(os::variable("CUDA_PATH").value_or(""));
  const strings on_path = programs_on_path(directories, file);
  if (root.empty() && !on_path.empty())
    return os::parent(os::parent(os::real_path(on_path.front())));
  if (root.empty()) root = "/usr/local/cuda";
  return os::identify(os::join(root, "bin/" + file)) ? root : "";
}

/// nvcc refuses a GCC that is newer than its host_config.h allows. A distribution's gcc is a link
/// to a file with the major in its name.
inline void check_host_compiler(directory_cache& directories, const string& toolkit,
                                const program& user, vector<compiler_warning>& warnings) {
  const strings compilers = programs_on_path(directories, "gcc");
  if (compilers.empty() || os::variable("NVCC_CCBIN") || os::variable("CC")) return;
  const version found =
      leading_version(after(os::file_name(os::real_path(compilers.front())), "gcc-"));
  for (const string& directory : directories_of_kind(directories, toolkit, file_kind::header)) {
    const version newest = leading_version(
        after(directories.text(os::join(directory, "crt/host_config.h")), "#if __GNUC__ > "));
    if (!is_known_to_be_older(newest, found)) continue;
    warnings.push_back({user.name,
                        remark("it compiles with the nvcc in {file}, which takes GCC up to "
                               "{expected}, and gcc is {found}")
                            .with_file(toolkit)
                            .with_expected(newest)
                            .with_found(found),
                        fix(fix_action::name_host_compiler, {newest})});
    return;
  }
}

inline void check_nvcc_of(directory_cache& directories, const program& user, const evidence& seen,
                          vector<compiler_warning>& warnings) {
  const string toolkit = toolkit_for_builds(directories);
  if (toolkit.empty()) {
    warnings.push_back(
        {user.name,
         remark("it compiles its kernels with nvcc, and there is none on PATH or in CUDA_HOME"),
         fix(fix_action::install_nvcc, {user.cuda == 0 ? "" : cat({user.cuda})})});
    return;
  }
  const version release = release_of_install(directories, toolkit);
  for (const gpu_state& gpu : seen.devices) {
    const catalog::builder needed = catalog::builder_for(terms_for(gpu.capability, {}).arch);
    const bool is_too_old = is_known_to_be_older(release, needed.oldest);
    if (!is_too_old && !is_known_to_be_older(needed.newest, release)) continue;
    warnings.push_back(
        {user.name,
         remark("it compiles with the nvcc in {file}, of CUDA {found}, which cannot build for a "
                "device of capability {expected}")
             .with_file(toolkit)
             .with_found(release)
             .with_expected(gpu.capability),
         fix(fix_action::install_nvcc, {is_too_old ? needed.oldest : needed.newest})});
  }
  check_host_compiler(directories, toolkit, user, warnings);
}

/// For a package that has NVVM write PTX, which the driver then compiles.
inline void check_nvvm(search_context& search, const program& user, const evidence& seen,
                       vector<compiler_warning>& warnings) {
  const library_name name = catalog::named(*catalog::find("nvvm"));
  // It looks into no wheel.
  library_file* nvvm = find_copy(search, name, [](const candidate& copy) {
    return !copy.file->error && copy.from != source::site_packages;
  });
  const version release = nvvm ? major_and_minor(release_of_install(
                                     search.directories, os::parent(os::parent(nvvm->directory()))))
                               : version{};
  if (!nvvm) {
    warnings.push_back(
        {user.name, remark("it needs NVVM to compile for the GPU, and there is none"),
         fix(fix_action::install_nvcc, {seen.driver.cuda.known() ? seen.driver.cuda.str() : ""})});
  } else if (is_known_to_be_older(seen.driver.cuda, release)) {
    warnings.push_back(
        {user.name,
         remark("it compiles to PTX with {file}, of CUDA {found}, and the driver reads PTX only up "
                "to CUDA {expected} (CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)")
             .with_file(nvvm->path)
             .with_found(release)
             .with_expected(seen.driver.cuda),
         fix(fix_action::update_driver, {driver_branch_for(release)})
             .followed_by(fix(fix_action::install_nvcc, {seen.driver.cuda}))});
  }
}

/// For a package that compiles all of its kernels at run time, as Triton does.
inline void check_tools_of_compiler(search_context& search, const predicted_program& predicted,
                                    const evidence& seen, vector<compiler_warning>& warnings) {
  const program& user = predicted.user;
  if (!user.compiler) return;
  directory_cache& directories = search.directories;
  const auto warn = [&](const char* sentence, const fix& advice) {
    warnings.push_back({user.name, remark(sentence), advice});
  };
  if (user.compiler->builds_python_modules) {
    const string named(text_before(trim(os::variable_text("CC")), ' '));
    if (!has_program(directories, named.empty() ? "gcc clang cl" : named))
      warn("its first compile will fail, since it finds no C compiler",
           fix(fix_action::install_c_compiler));
    const string& python = predicted.environment.program;
    if (!python.empty() && !has_python_headers(directories, python))
      warn("its first compile will fail, since there is no Python.h",
           fix(fix_action::install_python_headers));
  }
  if (user.compiler->runs_nvcc) check_nvcc_of(directories, user, seen, warnings);
  if (user.compiler->calls_nvvm) check_nvvm(search, user, seen, warnings);
  if (!user.compiler->assemblers.empty()) check_own_assemblers(search, user, seen, warnings);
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
