// The tools of a program that runs nvcc, by itself or through PyTorch's builder of extensions.
#pragma once

#include "compiler_checks.hpp"
#include "doctor/packages/build_toolkit.hpp"

CULOAD_BEGIN_DETAIL

/// Debian has the major in the file's name. Others have one GCC under each prefix.
inline version major_of_gcc(directory_cache& directories, const string& path) {
  const string real = os::real_path(path);
  const version named = leading_version(after(os::file_name(real), "gcc-"));
  if (named.known()) return version{named[0]};
  const strings parts =
      expand_patterns(directories, os::parent(os::parent(real)), "lib/gcc/*/*/crtbegin.o");
  if (parts.size() != 1) return {};
  return version{leading_version(os::file_name(os::parent(parts.front())))[0]};
}

/// nvcc refuses a GCC that is newer than its host_config.h allows.
inline void check_host_compiler(directory_cache& directories, const string& toolkit,
                                const program& user, vector<advised_warning>& warnings) {
  const strings compilers = programs_on_path(directories, "gcc");
  if (os::variable("NVCC_CCBIN") || os::variable("CC")) return;
  if (!has_program(directories, "g++ c++ cl")) {
    return warnings.push_back({user.name,
                               remark("it compiles with nvcc, which finds no C++ compiler"),
                               fix(fix_action::install_cxx_compiler)});
  }
  if (compilers.empty()) return;
  const version found = major_of_gcc(directories, compilers.front());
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
  if (toolkit.empty() && searches_only_path(user)) {
    const string other = usual_toolkit(search, user);
    return warnings.push_back(
        {user.name, remark("it compiles its kernels with nvcc, and there is none on PATH"),
         fix(fix_action::put_nvcc_on_path, {other.empty() ? other : os::join(other, "bin")})});
  }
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

/// An image may have nvcc without the files for development of the other libraries. These are the
/// ones that PyTorch's own headers include, and that its extensions commonly use.
inline strings parts_lacking_in(directory_cache& directories, const string& toolkit) {
  const auto lacks = [&](string_view file, const strings& own, string_view others) {
    strings all = own;
    for (const string_view directory : split(others, ":")) all.push_back(directory);
    return none_of(all,
                   [&](const string& directory) { return directories.list(directory).has(file); });
  };
  strings lacking;
  const strings includes = directories_of_kind(directories, toolkit, file_kind::header);
  const string other_includes =
      cat({os::variable_text("CPATH"), ":", os::variable_text("CPLUS_INCLUDE_PATH")});
  for (const string_view header :
       split("cuda_runtime.h cublas_v2.h cusparse.h cusolverDn.h curand.h", " ")) {
    if (lacks(header, includes, other_includes)) lacking.push_back(header);
  }
  const strings libraries = directories_of_kind(directories, toolkit, file_kind::static_library);
  for (const string_view link : split(
           naming::has_versioned_file_names ? "libcudart.so libcublas.so libcurand.so" : "", " ")) {
    if (lacks(link, libraries, os::variable_text("LIBRARY_PATH"))) lacking.push_back(link);
  }
  return lacking;
}

/// nvcc knows where its headers are. The builder gives the C++ compiler only the toolkit's include,
/// which in conda's layout lacks them.
inline void check_builder_reaches_headers(directory_cache& directories, const string& toolkit,
                                          const program& user, const program& torch,
                                          vector<advised_warning>& warnings) {
  const auto has_header = [&](string_view directory) {
    return !directory.empty() && directories.list(directory).has("cuda_runtime_api.h");
  };
  const string others = os::variable_text("CPATH");
  const string searched = cat({os::join(toolkit, "include"), ":", others, ":",
                               os::variable_text("CPLUS_INCLUDE_PATH"), ":/usr/include"});
  const strings includes = directories_of_kind(directories, toolkit, file_kind::header);
  const string* headers = find_if(includes, has_header);
  const string& builder = directories.text(os::join(torch.site, "torch/utils/cpp_extension.py"));
  if (!headers || *headers == os::join(toolkit, "include") || contains(builder, "targets/") ||
      any_of(split(searched, ":"), has_header))
    return;
  warnings.push_back(
      {user.name,
       remark("PyTorch's builder does not look for the toolkit's headers in {file}")
           .with_file(*headers),
       assign_variable("CPATH", cat({*headers, others.empty() ? "" : ":", others}))});
}

/// That builder runs ninja, and refuses a toolkit of another major than its framework's.
inline void check_builder_of_extensions(search_context& search, const predicted_program& predicted,
                                        const program* framework,
                                        vector<advised_warning>& warnings) {
  directory_cache& directories = search.directories;
  const program& user = predicted.user;
  const string beside_python = os::join(os::parent(predicted.environment.program), "ninja");
  if (!has_program(directories, "ninja") && !os::identify(beside_python)) {
    warnings.push_back({user.name, remark("it builds its kernels with ninja, and there is none"),
                        install_for(search, user, {"ninja"})});
  }
  const string toolkit = toolkit_for_builds(search, user);
  if (toolkit.empty() || !framework || framework->cuda == 0) return;
  const version release = release_of_install(directories, toolkit);
  if (!release.known() || release[0] == framework->cuda) {
    check_builder_reaches_headers(directories, toolkit, user, *framework, warnings);
    const strings lacking = parts_lacking_in(directories, toolkit);
    if (lacking.empty()) return;
    return warnings.push_back({user.name,
                               remark("it compiles with the toolkit in {file}, which lacks "
                                      "{names}. A build that needs such a file will fail")
                                   .with_file(toolkit)
                                   .with_names(lacking),
                               fix(fix_action::complete_toolkit)});
  }
  warnings.push_back({user.name,
                      remark("it compiles with the nvcc in {file}, of CUDA {found}, and {library} "
                             "is built for CUDA {expected}")
                          .with_file(toolkit)
                          .with_found(release)
                          .with_library(framework->name)
                          .with_expected(framework->cuda),
                      fix(fix_action::install_nvcc, {framework->cuda})});
}

/// For a command that has failed, and that has run nvcc or has a script that builds an extension.
inline optional<advised_problem> explain_failed_build(const program_list& list,
                                                      const predicted_program& process,
                                                      const command_record& command,
                                                      const evidence& seen) {
  search_context& search = list.world->search;
  const bool builds_extension = any_of(command.words, [&](const string word) {
    return ends_with(word, ".py") &&
           calls_builder_of_extensions(search.directories.text(os::absolute(word)));
  });
  vector<advised_warning> faults;
  if (builds_extension || list.has_run_nvcc) check_nvcc_of(search, process.user, seen, faults);
  const auto is_torch = [](const program& framework) { return framework.name == "torch"; };
  if (builds_extension)
    check_builder_of_extensions(search, process, find_if(list.frameworks, is_torch), faults);
  if (faults.empty()) return std::nullopt;
  return advised_problem{problem(problem_kind::failed_when_run)
                             .saying("the command failed, likely because {cause}")
                             .with_cause(faults.front().wrong),
                         {*faults.front().advice}};
}

CULOAD_END_DETAIL
