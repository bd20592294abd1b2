// The doctor's warnings about compiling: what a run-time compiler will lack, and which nvcc a shell
// would run. A program may never compile anything, so none of them is a problem.
#pragma once

#include <cuload/detail/components/fixes.hpp>
#include <cuload/detail/components/search.hpp>
#include <cuload/detail/resolve/blame.hpp>

#include "doctor/verdicts/verdicts.hpp"

CULOAD_BEGIN_DETAIL

struct advised_warning {
  string program;  // empty if it is of none
  problem wrong;
  optional<fix> advice = {};
  bool spares_trial = false;  // a small kernel is built in spite of it
};

/// Empty if some copy on the search path matches. `user` is a file of the program.
inline optional<blamed_component> find_lack(search_context& search, string_view name,
                                            const component_terms& terms, const string& user,
                                            const constraint& allowed = {}) {
  const component_solution result =
      choose_components(search, terms, {{*catalog::parse_component(name), allowed}});
  if (!result.unmet) return std::nullopt;
  return blame_component(search, result, user);
}

inline void check_nvrtc_headers(search_context& search, const component_terms& terms,
                                const string& program, vector<advised_warning>& warnings) {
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

inline fix fix_for_old_nvrtc(search_context& search, const program& user,
                             const found_library& nvrtc, const version& needed) {
  // A framework pins its own, or needs another major.
  if (needed[0] == user.cuda && !sure_pin_on(user, catalog::nvrtc()))
    return fix_for_release(search, user, nvrtc, cat({">=", needed}));
  return user.cuda == 0 ? fix(fix_action::install_toolkit, {needed})
                        : fix(fix_action::use_build_for_cuda, {user.name, needed});
}

inline void check_nvrtc_knows_devices(search_context& search, const program& user,
                                      const found_library& nvrtc, const evidence& seen,
                                      vector<advised_warning>& warnings) {
  for (const gpu_state& gpu : seen.devices) {
    const version needed = catalog::builder_for(terms_for(gpu.capability, {}).arch).oldest;
    if (!is_known_to_be_older(nvrtc.version, needed)) continue;
    const problem wrong =
        remark(
            "its NVRTC, {file}, is of CUDA {found}, and cannot compile for a device of "
            "capability {expected}")
            .with_file(nvrtc.path)
            .with_found(major_and_minor(nvrtc.version))
            .with_expected(gpu.capability);
    return warnings.push_back({user.name, wrong, fix_for_old_nvrtc(search, user, nvrtc, needed)});
  }
}

/// nvJitLink reads the LTO IR of no later release than its own.
inline void check_linker_reads_compilers(search_context& search, const program_verdict& judged,
                                         vector<advised_warning>& warnings) {
  const program& user = judged.predicted->user;
  const found_library* linker = find_if(
      judged.libraries, [](const found_library& library) { return library.name == "nvjitlink"; });
  const auto is_on_linker = [](const pin& held) {
    return held.library->name.view() == "nvjitlink";
  };
  if (!linker || user.framework || none_of(user.pins, is_on_linker)) return;
  for (const pin& held : user.pins) {
    const bool is_compiler =
        held.library == &catalog::nvrtc() || held.library->name.view() == "nvvm";
    const optional<distribution> wheel = installed_wheel(search, held.package);
    if (!is_compiler || !concerns(held, user) || !wheel) continue;
    const version release = major_and_minor(leading_version(wheel->release));
    if (!is_known_to_be_older(major_and_minor(linker->version), release)) continue;
    return warnings.push_back({user.name,
                               remark("its nvJitLink, {file}, is of CUDA {found}, and cannot link "
                                      "the LTO code of {library} {expected}")
                                   .with_file(linker->path)
                                   .with_found(major_and_minor(linker->version))
                                   .with_library(held.package)
                                   .with_expected(release),
                               fix_for_release(search, user, *linker, cat({">=", release}))});
  }
}

/// Whether XLA has a tool or libdevice in the toolkit that its option names.
inline bool is_named_to_xla(string_view name) {
  const string flags = os::variable_text("XLA_FLAGS");
  const string root(unquoted(text_before(after(flags, "--xla_gpu_cuda_data_dir="), ' ')));
  const string file = catalog::parse_component(name)->file;
  const string_view directory = name == catalog::assembler ? "bin/" : "nvvm/libdevice/";
  return !root.empty() && os::identify(os::join(root, directory + file));
}

/// XLA reads libdevice only from a directory nvvm/libdevice, and conda's cudatoolkit has it in lib.
inline void check_xla_reaches_libdevice(search_context& search, const program& user,
                                        const component_terms& terms,
                                        vector<advised_warning>& warnings) {
  const component_solution found =
      choose_components(search, terms, {{*catalog::parse_component("libdevice")}});
  if (found.files.empty() || is_named_to_xla("libdevice")) return;
  const string& path = found.files.front().path;
  if (os::file_name(os::parent(path)) != "lib") return;
  const string root(os::parent(os::parent(path)));
  const string option = cat({os::variable_text("XLA_FLAGS"), " --xla_gpu_cuda_data_dir=", root});
  warnings.push_back(
      {user.name,
       remark("its run-time compiler will not find {file}, which is in no nvvm/libdevice")
           .with_file(path),
       fix(fix_action::link_into, {path, os::join(root, "nvvm/libdevice")})
           .followed_by(assign_variable("XLA_FLAGS", trim(option)))});
}

/// The releases of a major's ptxas that know every device. If it has none, the program's own code
/// is for older devices too, and that is reported.
inline constraint assemblers_for(const evidence& seen, int cuda) {
  version needed;
  for (const gpu_state& gpu : seen.devices)
    needed = (std::max)(needed, catalog::builder_for(terms_for(gpu.capability, {}).arch).oldest);
  return needed[0] == cuda && needed[1] > 0 ? *constraint::parse(cat({">=", needed}))
                                            : constraint{};
}

/// CuPy has copies of the headers of older releases. Since CUDA 12.2 those include others.
inline bool has_own_copy_of(directory_cache& directories, const program& user, string_view header,
                            const found_library* nvrtc) {
  const bool stands_alone =
      user.cuda < 12 || (nvrtc && is_known_to_be_older(nvrtc->version, version{12, 2}));
  return stands_alone && user.wheel &&
         !recorded_files(directories, *user.wheel, cat({"/", header})).empty();
}

inline void check_run_time_compiler(search_context& search, const program_verdict& judged,
                                    const evidence& seen, vector<advised_warning>& warnings) {
  const program& user = judged.predicted->user;
  // What it will load has yet to be settled where it has a problem.
  if (!judged.problems.empty() || user.cuda == 0 || user.is_process) return;
  check_linker_reads_compilers(search, judged, warnings);
  if (user.files.empty()) return;
  // An extension gets its framework's NVRTC, of which that has been told.
  if (judged.predicted->host) return;
  // NVIDIA's libraries open NVRTC too, and bring all that their own kernels include.
  const auto is_nvrtc = [](const asked_library& asked) {
    return asked.name.entry == &catalog::nvrtc();
  };
  if (!user.framework && none_of(judged.predicted->outcome.asked, is_nvrtc)) return;
  const string_view needed = user.framework ? user.framework->compiles_with : "";
  component_terms terms = {user.cuda, /*lenient=*/false, judged.libraries};
  // A package of conda's depends on the headers if its kernels include any.
  const auto includes_header = [&](const library_file* file) {
    return !file->error && has_in_constants(search.files, *file, catalog::usual_nvrtc_header);
  };
  if (!user.framework && !user.is_from_conda && any_of(user.files, includes_header))
    check_nvrtc_headers(search, terms, user.name, warnings);
  const found_library* nvrtc = terms.find(catalog::nvrtc());
  if (nvrtc && !has_word(needed, catalog::assembler) && !judged.misfits_machine())
    check_nvrtc_knows_devices(search, user, *nvrtc, seen, warnings);

  // XLA writes its PTX itself, whichever NVRTC cuDNN has.
  const bool is_xla = has_word(needed, catalog::assembler);
  if (is_xla) terms.libraries.clear();
  if (is_xla) check_xla_reaches_libdevice(search, user, terms, warnings);
  for (const string_view name : split(needed, " ")) {
    if (is_xla ? is_named_to_xla(name) : has_own_copy_of(search.directories, user, name, nvrtc))
      continue;
    const optional<blamed_component> lack =
        find_lack(search, name, terms, user.files.front()->path,
                  name == catalog::assembler ? assemblers_for(seen, user.cuda) : constraint{});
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
                       vector<advised_warning>& warnings) {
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
