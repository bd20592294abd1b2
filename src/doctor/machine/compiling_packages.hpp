// The tools of a package that compiles all of its kernels at run time.
#pragma once

#include "compiler_checks.hpp"
#include "python_headers.hpp"

CULOAD_BEGIN_DETAIL

/// Some of its copies of ptxas has to know each device.
inline void check_own_assemblers(search_context& search, const program& user, const evidence& seen,
                                 vector<advised_warning>& warnings) {
  const catalog::compiler_row& row = *user.compiler;
  strings paths;
  for (const string& root : user.import_roots)
    paths.append(expand_patterns(search.directories, root, row.assemblers));
  if (const optional<string> named = os::variable(row.assembler_variable)) paths = {*named};
  version newest;
  version oldest;
  for (const string& path : paths) {
    library_file& file = search.files.open(path);
    if (os::identify(path) && !os::may_execute(path)) {
      warnings.push_back({user.name,
                          remark("{file} may not be executed, so a compile that needs it will fail")
                              .with_file(path),
                          fix(fix_action::make_executable, {path})});
    }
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

/// Whether the package requires one of these wheels, if only for an extra. It then looks into it.
inline bool knows_wheel(search_context& search, const program& user, string_view patterns) {
  return user.wheel &&
         any_of(requirements_of(search.directories, *user.wheel),
                [&](const requirement& need) { return matches_any(patterns, need.name); });
}

/// The toolkit whose nvcc PyTorch's builder of extensions takes, and the others too; empty if there
/// is none.
inline string toolkit_for_builds(search_context& search, const program& user) {
  directory_cache& directories = search.directories;
  const string file = catalog::parse_component(catalog::compiler_driver)->file;
  string root = os::variable("CUDA_HOME").value_or(os::variable("CUDA_PATH").value_or(""));
  const strings on_path = programs_on_path(directories, file);
  if (root.empty() && !on_path.empty())
    return os::parent(os::parent(os::real_path(on_path.front())));
  if (root.empty() && knows_wheel(search, user, "nvidia-cuda-nvcc")) {
    for (const string& path : paths_in_package(search, user, "nvidia/cu*/bin/" + file))
      root = os::parent(os::parent(path));
  }
  if (root.empty()) root = "/usr/local/cuda";
  return os::identify(os::join(root, "bin/" + file)) ? root : "";
}

/// nvcc refuses a GCC that is newer than its host_config.h allows. A distribution's gcc is a link
/// to a file with the major in its name.
inline void check_host_compiler(directory_cache& directories, const string& toolkit,
                                const program& user, vector<advised_warning>& warnings) {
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

inline void check_nvcc_of(search_context& search, const program& user, const evidence& seen,
                          vector<advised_warning>& warnings) {
  directory_cache& directories = search.directories;
  const string toolkit = toolkit_for_builds(search, user);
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
inline void check_nvvm(search_context& search, const predicted_program& predicted,
                       const evidence& seen, vector<advised_warning>& warnings) {
  const program& user = predicted.user;
  const library_name name = catalog::named(*catalog::find("nvvm"));
  // It looks into no wheel.
  library_file* nvvm = find_copy(search, name, [](const candidate& copy) {
    return !copy.file->error && copy.from != source::site_packages;
  });
  const version release = nvvm ? major_and_minor(release_of_install(
                                     search.directories, os::parent(os::parent(nvvm->directory()))))
                               : version{};
  const string disabling = "NUMBA_DISABLE_CUDA";
  if (leading_number(os::variable_text(disabling)) != 0) {
    warnings.push_back({user.name, remark("{symbol} keeps it off the GPU").with_symbol(disabling),
                        fix(fix_action::unset_variable, {disabling})});
  } else if (predicted.import && !predicted.import->compile_error.empty()) {
    warnings.push_back({user.name,
                        remark("its first compile for the GPU will fail: {found}")
                            .with_found(predicted.import->compile_error),
                        fix(fix_action::install_nvvm, {seen.driver.cuda})});
  } else if (!nvvm) {
    warnings.push_back({user.name,
                        remark("it needs NVVM to compile for the GPU, and there is none"),
                        fix(fix_action::install_nvvm, {seen.driver.cuda})});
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

/// For a package that opens whichever NVRTC it finds.
inline void check_nvrtc_of(search_context& search, const predicted_program& predicted,
                           const evidence& seen, vector<advised_warning>& warnings) {
  const program& user = predicted.user;
  const bool takes_wheel =
      knows_wheel(search, user, "nvidia-cuda-nvrtc* cuda-bindings cuda-python cuda-toolkit");
  const library_file& python = search.files.open(predicted.environment.program);
  library_file* nvrtc =
      find_copy(search, catalog::named(catalog::nvrtc()), [&](const candidate& copy) {
        const bool is_of_wheel =
            copy.from == source::site_packages || copy.from == source::user_site;
        const bool is_in_reach = search_by_name(search, python, copy.file->name.soname).file;
        const bool is_for_its_cuda =
            user.cuda == 0 || catalog::cuda_of(copy.file->name).has_major(user.cuda);
        return !copy.file->error && is_for_its_cuda && (takes_wheel || !is_of_wheel || is_in_reach);
      });
  if (nvrtc)
    return check_nvrtc_knows_devices(search, user, info_of(search, *nvrtc), seen, warnings);
  const library_name name = name_to_open(search, user, catalog::nvrtc());
  warnings.push_back({user.name,
                      remark("it needs NVRTC to compile for the GPU, and would find none"),
                      takes_wheel && !name.soname.empty()
                          ? install_fixes(blame_for(search, user, name, nullptr)).front()
                          : fix(fix_action::install_toolkit, {seen.driver.cuda})});
}

/// For a package that compiles all of its kernels at run time, as Triton does.
inline void check_tools_of_compiler(search_context& search, const predicted_program& predicted,
                                    const evidence& seen, vector<advised_warning>& warnings) {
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
  const string home = os::variable_text("CUDA_HOME");
  if ((user.compiler->runs_nvcc || user.compiler->calls_nvvm) && !home.empty() &&
      directories.list(os::absolute(home)).error) {
    warnings.push_back(
        {user.name,
         remark("it compiles with the toolkit in CUDA_HOME, and {file} is no directory")
             .with_file(home),
         fix(fix_action::name_toolkit)});
    return;
  }
  if (user.compiler->runs_nvcc) check_nvcc_of(search, user, seen, warnings);
  if (user.compiler->calls_nvrtc) check_nvrtc_of(search, predicted, seen, warnings);
  if (user.compiler->calls_nvvm) check_nvvm(search, predicted, seen, warnings);
  if (!user.compiler->assemblers.empty()) check_own_assemblers(search, user, seen, warnings);
}

CULOAD_END_DETAIL
