// The advice or the command for each fix. sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

#include "installer_text.hpp"
#include "machine_fix_text.hpp"
#include "names.hpp"
#include "sentence.hpp"
#include "shell.hpp"

CULOAD_BEGIN_DETAIL

/// {0} is the first argument. With the style `word` it is quoted for the shell.
constexpr string_view pattern_of(fix_action what) {
  using action = fix_action;
  using by_platform = os::per_platform<string_view>;
  // clang-format off
  switch (what) {
    case action::pip_install: return "{tool:install} {words}";
    case action::pip_upgrade: return "{tool:upgrade} {0:word}";
    case action::conda_install: return "{tool:install} {words:rest}[ cuda-version={0}]";
    case action::conda_update: return "{tool:upgrade} {0:word}";
    case action::conda_install_toolkit: return "{tool:install} cudatoolkit={0}";
    case action::apt_install: return "{sudo}apt-get install -y {words}";
    case action::install_from_archive: return "install {0:title}[ {1}][ for CUDA {2}] from NVIDIA's archive";
    case action::upgrade_from_archive: return "install a newer {0:bare_title}[ {1}][ for CUDA {2}] from NVIDIA's archive";
    case action::install_over: return "install {0:title}[ {1}][ for CUDA {2}] in place of the one in {3}";
    case action::upgrade_over: return "install a newer {0:bare_title}[ {1}][ for CUDA {2}] in place of the one in {3}";
    case action::install_provider: return "install the package that provides {0}";
    case action::install_what_is_missing: return "install what is missing, or name its directory in CULOAD_PATH";
    case action::install_driver: return "install NVIDIA's driver; in a container, start it with --gpus all";
    case action::install_visual_cpp_runtime: return "install Microsoft's Visual C++ Redistributable";

    case action::pip_reinstall:
    case action::conda_reinstall: return "{tool:reinstall}";
    case action::pip_uninstall: return by_platform{"{tool:uninstall} {words}[ && {then}]", "{tool:uninstall} {words}[, and then {then}]"}.here();
    case action::apt_reinstall: return "{sudo}apt-get install -y --reinstall {0:word}";
    case action::rpm_reinstall: return "{sudo}dnf reinstall -y \"$(rpm -qf {0:word})\"";
    case action::link_system_driver: return "patchelf --replace-needed {words}";
    case action::remove_bundled_driver: return by_platform{"rm {0:word}", "delete {0}"}.here();
    case action::restore_driver_file: return "put the driver's own {0} in {1}: install the rest of the driver's packages, or in a container mount all of its libraries (NVIDIA_DRIVER_CAPABILITIES=compute,utility)";
    case action::reinstall_library: return "reinstall {0:title} in {1}, with all its files from one release";
    case action::reinstall_provider: return "reinstall the package that {0} belongs to, or remove that file if another copy should be used";
    case action::reinstall_directory: return "reinstall what is in {0}, or name the directory of another copy in CULOAD_PATH";
    case action::make_readable: return "chmod a+rX {words}";
    case action::remove_misnamed_file: return "remove {0:word}, for a new name does not change a library; then {then}";
    case action::remove_stub_directory: return "take {0} off the search path, for stubs serve only the linker; then {then}";
    case action::remove_other_copy: return "take the other copy of {0:title} off {loader_path}, or uninstall it";

    case action::name_other_copy: return "if you have a compatible copy, name its directory in CULOAD_PATH";
    case action::restart_with_other_copy: return "name the directory of a compatible copy in CULOAD_PATH, and start the program again: a load cannot be undone";
    case action::add_to_loader_path: return "put {0} on {loader_path}, or link against the SONAME";
    case action::correct_variable: return "point {0} at a compatible file, or unset it";
    case action::make_executable: return "chmod +x {0:word}";
    case action::install_component: return "install the part of NVIDIA's toolkit[ {1}] that has {0}";
    case action::name_other_install: return "if you have a copy that matches, name its install in CULOAD_PATH";
    case action::name_no_file: return "name no file of {0:title}, so that the loaded copy serves; or load the file before the code that brings that copy in";
    case action::name_other_file: return "name a compatible file of {0:title}, or name none, so that it is searched for";
    // Windows' two shells have no command in common for this.
    case action::unset_variable: return by_platform{"unset {0}", "remove the variable {0}"}.here();
    case action::set_variable: return by_platform{"export {0}={1:word}", "take {2} off {0}"}.here();
    case action::extend_variable: return by_platform{"export {0}={1:word}", "put {2} first on {0}"}.here();
    case action::run_with_cuload: return "cuload run {words} -- COMMAND";
    case action::check_stuck_driver: return "run nvidia-smi. If that fails too, the kernel's log (dmesg) says why; if it does not, run the doctor again";
    case action::use_build_for_cuda: return "install a build of {0} for CUDA[ {1}]";
    case action::use_build_for_device: return "install a build of {0} that supports this device: an older release or CUDA for an old GPU, a newer one for a new GPU";
    case action::resolve_pins: return "the requirements conflict: {1:holder} needs {0}{2}, and {3:holder} needs {0}{4}. Change one of them, or use separate environments";
    case action::separate_environments: return "use separate environments, for the requirements conflict: {0} needs {1}, which takes the place of {2}";
    case action::narrow_search: return "name one complete install with CULOAD_PATH or --path, and take the others off the search path";
    case action::check_path: return "check the path, and that the file is a whole library for this machine";

    case action::request_by_name: return "ask for {0} and a CUDA release: no known release has the name {1}";
    case action::request_other_release: return "change the request: NVIDIA has no {0:bare_title}[ {1}] that cuload knows of";
    case action::request_other_cuda: return "change the request: CUDA {2} has no {0:bare_title}[ {1}] that cuload knows of";
    case action::request_built_cuda: return "ask for the CUDA that the program was built with, or use a build for the other";
    case action::do_without: return "do without {0:title}: NVIDIA builds none for Windows";
    case action::load_earlier: return by_platform{"load {0:title} through cuload before the code that brings in the other copy; check LD_PRELOAD too",
                                                  "load {0:title} through cuload before the code that brings in the other copy"}.here();
    case action::resolve_again: return "resolve the request again: the files or the process have changed since the plan was made";
    case action::load_in_parts: return "load some of those libraries first, in a request of their own";
    case action::load_from_one_path: return "load CUDA's libraries once, or with one search path, before other threads and plug-ins start";
    case action::set_lenient: return "if this refusal is mistaken, set CULOAD_LENIENT=1";
    case action::match_headers: return "use a release of the library as new as the headers, or test for the function first, as CULOAD_FIND and cuload_symbol can";

    case action::use_glibc: return "use a system with glibc: NVIDIA builds nothing for musl";
    case action::use_newer_system: return "use a newer system, or a build of it for an older one";
    case action::use_newer_system_or_older_library: return "use a newer system or container, or an older release of {0:title}";
    case action::raise_descriptor_limit: return "close some files or raise the limit (ulimit -n), and try again";
    case action::raise_data_limit: return "ulimit -d unlimited";
    case action::free_host_memory_to_map: return "free some of the host's memory, or add swap; see also vm.overcommit_memory";
    case action::leave_noexec_mount: return "install it on another file system than that of {0}, or have that mounted with exec";
    case action::allow_execution: return "let SELinux, AppArmor or the sandbox execute {0}";
    case action::repair_file_system: return "check the disk or the network mount of {0}, and try again";
    case action::free_address_space: return by_platform{"raise the limit on address space (ulimit -v), free host memory, and check that the directory is not mounted noexec",
                                                        "close other programs, or enlarge the page file"}.here();

    default: return machine_pattern_of(what);
  }
  // clang-format on
}

inline std::string describe(const fix& advice);

inline std::string fix_value(const fix& advice, string_view field, string_view style) {
  if (field == "then") return advice.then ? describe(*advice.then) : "";
  if (field == "loader_path") return std::string(os::loader_path_variable);
  if (field == "sudo") return os::is_root() ? "" : "sudo ";
  if (field == "tool") return installer_command(advice, style);
  if (field == "words") {
    strings words;
    for (const std::string& argument : advice.arguments) words.push_back(shell_word(argument));
    if (style == "rest") words.erase(words.begin());
    return join(words, " ");
  }
  const auto index = static_cast<std::size_t>(leading_number(field));
  if (index >= advice.arguments.size()) return {};
  const std::string& argument = advice.arguments[index];
  if (style == "word") return shell_word(argument);
  if (style == "title") return printable(title(argument));
  if (style == "bare_title") return printable(bare_title(argument));
  if (style == "toolkits") return toolkits_that_build_for(argument);
  if (style == "holder" && argument.empty()) return "the request";
  if (style == "or_process" && argument.empty()) return "process";
  return printable(argument);
}

CULOAD_COLD inline std::string describe(const fix& advice) {
  return fill_pattern(pattern_of(advice.action), advice, fix_value);
}

inline strings describe(const fixes& alternatives) {
  strings lines;
  for (const fix& advice : alternatives) lines.push_back(describe(advice));
  return lines;
}

CULOAD_END_DETAIL
