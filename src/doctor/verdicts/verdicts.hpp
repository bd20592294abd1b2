// One program on this machine: its own problems, and whether the driver and the devices suit it.
#pragma once

#include <cuload/detail/start/causes/rules.hpp>

#include "device_code.hpp"
#include "doctor/actions.hpp"
#include "fixes.hpp"

CULOAD_BEGIN_DETAIL

/// The commands for a build of a framework that suits the machine.
struct other_builds {
  fixes commands;
  optional<fix> next_step = {};
  int cuda = 0;  // of the first
};

struct program_verdict {
  const predicted_program* predicted;
  vector<advised_problem> problems;
  vector<found_library> libraries = {};  // that it maps, in the order of `outcome.files`
  gpu_client client = {};
  optional<rule_result> old_driver = {};
  vector<unsupported_model> unsupported = {};
  vector<missing_code> without_code = {};
  other_builds builds = {};          // of its framework, that would cure those three
  vector<version> only_by_ptx = {};  // the capabilities of such devices
  bool is_named = false;             // the user has asked about this one
  bool is_from_maintainer = false;   // who can rebuild it

  [[nodiscard]] bool misfits_machine() const {
    return old_driver || !unsupported.empty() || !without_code.empty();
  }
  [[nodiscard]] bool has_problem() const { return !problems.empty() || misfits_machine(); }
};

inline found_library info_of(snapshot& system, library_file& file) {
  const library_name name = identify_renamed(file.name);
  return {name.name, file.path, file.name.soname, facts_of(system, file).version};
}

inline advised_problem lack_of_cuda(search_context& search, const program& user) {
  problem lack(problem_kind::built_without_cuda);
  if (user.gpu_extra.empty()) {
    const string name = replaced(user.name, "-cpu", "");
    fixes advice = {fix(fix_action::use_build_for_cuda, {name})};
    if (user.is_from_conda && !user.framework && name == user.name) {
      advice.prepend(by(packaging_for(search, user).for_conda,
                        fix(fix_action::conda_install, {"", name + any_cuda_build})));
    }
    return {lack.saying("this build has no CUDA, and runs only on the CPU"), advice};
  }
  return {
      lack.saying("it uses the GPU only with its extra {expected}, which is not installed")
          .with_expected(user.gpu_extra),
      {install_for(search, user, {cat({user.name, "[", user.gpu_extra, "]==", user.release})})}};
}

/// `is_named` if the user has asked about this one, and so expects it to use the GPU.
inline program_verdict judge_files(const program_list& list, const predicted_program& predicted,
                                   bool is_named) {
  program_verdict judged = {&predicted, advise(list, predicted)};
  judged.is_named = is_named;
  for (const predicted_program* after : predicted.failing_orders)
    judged.problems.push_back(advise_on_order(list, *after));
  const program& user = predicted.user;
  const bool refuses_cuda = is_named && is_extension_without_cuda(user) && user.wheel &&
                            judged.problems.empty() &&
                            says_it_lacks_cuda(*list.installed, *user.wheel);
  if ((is_named && user.is_without_cuda) || refuses_cuda)
    judged.problems.push_back(lack_of_cuda(list.world->search, user));
  for (const found_file& found : predicted.outcome.files) {
    if (found.is_mapped) judged.libraries.push_back(info_of(list.world->search, *found.file));
  }
  return judged;
}

/// Whether the program can get nothing from this NVRTC but PTX, which the driver then compiles.
inline bool takes_only_ptx(file_cache& files, const program& user, const string& nvrtc) {
  strings functions;
  for (const library_file* file : user.files) {
    if (!file->error) functions.append(files.imports(*file->contents, nvrtc));
  }
  return contains(functions, "nvrtcGetPTX") && !contains(functions, "nvrtcGetCUBIN") &&
         !contains(functions, "nvrtcGetLTOIR");
}

/// Replaces one of a program's libraries by a release that meets the constraint.
inline fix fix_for_release(search_context& search, const program& user,
                           const found_library& library, string_view allowed) {
  library_file& file = search.files.open(library.path);
  blamed_library blamed = blame_for(search, user, file.name, &file);
  blamed.rule.allowed = *constraint::parse(allowed);
  const fix command = install_fixes(blamed).front();
  if (command.action != fix_action::conda_install_toolkit) return command;
  // These libraries have their toolkit's version.
  return by(*command.tool,
            fix(fix_action::conda_install, {"", cat({conda_toolkit_package, allowed})}));
}

/// A driver runs the cubins of any NVRTC of its major, but PTX only of one that is no newer.
inline optional<advised_problem> check_ptx_of_nvrtc(search_context& search,
                                                    const program_verdict& judged,
                                                    const version& driver) {
  const program& user = judged.predicted->user;
  const found_library* nvrtc = find_if(judged.libraries, [](const found_library& library) {
    return library.name == catalog::nvrtc().name;
  });
  if (!nvrtc || user.framework || judged.old_driver) return std::nullopt;
  const version release = major_and_minor(nvrtc->version);
  if (!is_known_to_be_older(driver, release) || !takes_only_ptx(search.files, user, nvrtc->soname))
    return std::nullopt;
  return advised_problem{
      problem_with(search.files.open(nvrtc->path), problem_kind::version_outside_constraint)
          .saying("it compiles to PTX with {file}, of CUDA {found}, and the driver reads PTX only "
                  "up to CUDA {expected} (CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)")
          .with_found(release)
          .with_expected(driver),
      {fix_for_release(search, user, *nvrtc, cat({"<", driver[0], ".", driver[1] + 1})),
       fix(fix_action::update_driver, {driver_branch_for(release)})}};
}

inline void judge_on_machine(search_context& search, evidence seen, program_verdict& judged) {
  const program& user = judged.predicted->user;
  const program_outcome& outcome = judged.predicted->outcome;
  if (user.cuda != 0) {
    seen.client = judged.client = {client_kind::binary, user.name, version{user.cuda}};
    rule_result too_old = causes::driver_too_old(seen);
    if (too_old.state == rule_state::found) judged.old_driver = too_old;
  }
  if (seen.devices.empty() && !seen.driver.cuda.known()) return;
  if (auto too_new = judged.problems.empty() ? check_ptx_of_nvrtc(search, judged, seen.driver.cuda)
                                             : std::nullopt)
    judged.problems.push_back(*too_new);
  // The code of files that have to be replaced does not matter.
  if (seen.devices.empty() || !judged.problems.empty()) return;
  vector<found_library> used;
  for (const found_library& library : judged.libraries) {
    if (!judged.predicted->host && outcome.find(library.path)->is_used) used.push_back(library);
  }
  judged.unsupported = find_unsupported_models(used, seen);
  judged.without_code = find_missing_code(search, *judged.predicted, seen, &judged.only_by_ptx);
  for (missing_code& missing : judged.without_code) {
    missing.conda_package = conda_owner_of(
        search.directories, conda_prefix_for(search.directories, {missing.path}), missing.path);
  }
}

/// A driver that names its PTX compiler, which neither its directory nor the system loader has.
inline optional<advised_problem> check_driver_is_whole(search_context& search, const string& path) {
  if (path.empty() || !os::has_kernel_modules) return std::nullopt;
  library_file& driver = search.files.open(path);
  if (driver.error) return std::nullopt;
  for (const auto& row : catalog::companions) {
    if (row.library != driver.name.name || !row.warns_of_other_release) continue;
    if (!own_companions(search, driver, row).empty()) continue;
    const fix restore(fix_action::restore_driver_file, {row.file, driver.directory()});
    if (maybe_problem mix = check_companion_release(search, {&driver}, row)) {
      return advised_problem{*mix, {restore}};
    }
    if (file_opened_by(search, driver, row.file)) continue;
    if (!has_in_constants(search.files, driver, row.file)) continue;
    return advised_problem{problem_with(driver, problem_kind::companion_missing)
                               .saying("the driver {file} lacks {library}, so no PTX can be "
                                       "compiled (CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221)")
                               .with_library(row.file),
                           {restore}};
  }
  return std::nullopt;
}

CULOAD_END_DETAIL
