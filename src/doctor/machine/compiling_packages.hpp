// The tools of a package that compiles all of its kernels at run time.
#pragma once

#include "cpu_variables.hpp"
#include "nvcc_builds.hpp"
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

inline void check_compiler_supports_devices(const program& user, const evidence& seen,
                                            vector<advised_warning>& warnings) {
  const version oldest = leading_version(user.compiler->oldest_device);
  const gpu_state* too_old = find_if(seen.devices, [&](const gpu_state& gpu) {
    return is_known_to_be_older(gpu.capability, oldest);
  });
  if (!too_old) return;
  warnings.push_back(
      {user.name,
       remark("it does not support a device of capability {found}").with_found(too_old->capability),
       fix(fix_action::do_without_compiler, {user.name, oldest})});
}

/// For a package that has NVVM write PTX, which the driver then compiles.
inline void check_nvvm(search_context& search, const program& user, const evidence& seen,
                       vector<advised_warning>& warnings) {
  const library_name name = catalog::named(*catalog::find("nvvm"));
  // It looks into no wheel.
  library_file* nvvm = find_copy(search, name, [](const candidate& copy) {
    return !copy.file->error && copy.from != source::site_packages;
  });
  const version release = nvvm ? major_and_minor(release_of_install(
                                     search.directories, os::parent(os::parent(nvvm->directory()))))
                               : version{};
  if (!nvvm) {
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
        const bool is_for_its_cuda =
            user.cuda == 0 || catalog::cuda_of(copy.file->name).has_major(user.cuda);
        return !copy.file->error && is_for_its_cuda &&
               (takes_wheel || !is_of_wheel ||
                search_by_name(search, python, copy.file->name.soname).file);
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
  check_compiler_supports_devices(user, seen, warnings);
  if (user.compiler->builds_python_modules) {
    const string named(text_before(trim(os::variable_text("CC")), ' '));
    if (!has_program(directories, named.empty() ? "gcc clang cl" : named))
      warn("its first compile will fail, since it finds no C compiler",
           fix(fix_action::install_c_compiler));
  }
  if (user.compiler->builds_python_modules || user.compiler->builds_extensions) {
    const string& python = predicted.environment.program;
    if (!python.empty() && !has_python_headers(directories, python))
      warn("its first compile will fail, since there is no Python.h",
           fix(fix_action::install_python_headers));
  }
  const string home = os::variable_text("CUDA_HOME");
  const bool reads_home =
      (user.compiler->runs_nvcc && !searches_only_path(user)) || user.compiler->calls_nvvm;
  if (reads_home && !home.empty() && directories.list(os::absolute(home)).error) {
    warnings.push_back(
        {user.name,
         remark("it compiles with the toolkit in CUDA_HOME, and {file} is no directory")
             .with_file(home),
         fix(fix_action::name_toolkit)});
    return;
  }
  if (user.compiler->runs_nvcc) check_nvcc_of(search, user, seen, warnings);
  if (user.compiler->builds_extensions) {
    const std::size_t first = warnings.size();
    check_builder_of_extensions(search, predicted, predicted.host, warnings);
    for (std::size_t index = first; index < warnings.size(); ++index)
      warnings[index].spares_trial = true;
  }
  if (user.compiler->calls_nvrtc) check_nvrtc_of(search, predicted, seen, warnings);
  if (user.compiler->calls_nvvm && variable_for_cpu(user).empty())
    check_nvvm(search, user, seen, warnings);
  if (!user.compiler->assemblers.empty()) check_own_assemblers(search, user, seen, warnings);
}

CULOAD_END_DETAIL
