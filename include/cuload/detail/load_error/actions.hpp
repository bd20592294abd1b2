// The advice for a failed search or load. A comment lists the arguments, of which one in
// brackets may be empty. failures/text/sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

CULOAD_BEGIN_DETAIL

namespace fix_action {
// clang-format off

// Getting a copy.
/// kind of package, package, [constraint], [CUDA release]
inline constexpr char install_package[] = "install the {0} {1}[, version {2}][, for CUDA {3}]";
/// the same
inline constexpr char upgrade_package[] = "upgrade the {0} {1}[ to version {2}][, for CUDA {3}]";
/// kind of package, package, [version]
inline constexpr char reinstall_package[] = "reinstall the {0} {1}[ {2}]";
/// their names; then
inline constexpr char remove_wheels[] = "remove the wheels {0}, which write the same files; then {then}";
/// library, [constraint], [CUDA release]
inline constexpr char install_from_archive[] = "install {0:title}[ {1}][ for CUDA {2}] from NVIDIA's archive";
/// library, [constraint], [CUDA release]
inline constexpr char upgrade_from_archive[] = "install a newer {0:bare_title}[ {1}][ for CUDA {2}] from NVIDIA's archive";
/// library, [constraint], [CUDA release], directory
inline constexpr char install_over[] = "install {0:title}[ {1}][ for CUDA {2}] in place of the one in {3}";
/// library, [constraint], [CUDA release], directory
inline constexpr char upgrade_over[] = "install a newer {0:bare_title}[ {1}][ for CUDA {2}] in place of the one in {3}";
/// SONAME
inline constexpr char install_provider[] = "install the package that provides {0}";
inline constexpr char install_what_is_missing[] = "install what is missing, or name its directory in CULOAD_PATH";
inline constexpr char install_driver[] = "install NVIDIA's driver; in a container, start it with --gpus all";
inline constexpr char install_visual_cpp_runtime[] = "install Microsoft's Visual C++ Redistributable";

// Repairing the copy that is there.
/// library, directory
inline constexpr char reinstall_library[] = "reinstall {0:title} in {1}, with all its files from one release";
/// file
inline constexpr char reinstall_provider[] = "reinstall the package that {0} belongs to, or remove that file if another copy should be used";
/// directory
inline constexpr char reinstall_directory[] = "reinstall what is in {0}, or name the directory of another copy in CULOAD_PATH";
/// file, directory
inline constexpr char make_readable[] = "chmod a+rX {words}";
/// file; then
inline constexpr char remove_misnamed_file[] = "remove {0:word}, for a new name does not change a library; then {then}";
/// directory; then
inline constexpr char remove_stub_directory[] = "take {0} off the search path, for stubs serve only the linker; then {then}";
/// library
inline constexpr char remove_other_copy[] = "take the other copy of {0:title} off {loader_path}, or uninstall it";

// Changing where the search looks.
inline constexpr char name_other_copy[] = "if you have a compatible copy, name its directory in CULOAD_PATH";
inline constexpr char restart_with_other_copy[] = "name the directory of a compatible copy in CULOAD_PATH, and start the program again: a load cannot be undone";
/// directory
inline constexpr char add_to_loader_path[] = "put {0} on {loader_path}, or link against the SONAME";
/// variable
inline constexpr char correct_variable[] = "point {0} at a compatible file, or unset it";
/// library
inline constexpr char name_other_file[] = "name a compatible file of {0:title}, or name none, so that it is searched for";
/// library
inline constexpr char name_no_file[] = "name no file of {0:title}, so that the loaded copy serves; or load the file before the code that brings that copy in";
// Windows' two shells have no command in common for this.
/// variable
inline constexpr char unset_variable[] = CULOAD_DETAIL_BY_PLATFORM(
    "unset {0}",
    "remove the variable {0}");
/// variable, value, the entries that are taken out
inline constexpr char set_variable[] = CULOAD_DETAIL_BY_PLATFORM(
    "export {0}={1:word}",
    "take {2} off {0}");
inline constexpr char check_path[] = "check the path, and that the file is a whole library for this machine";
inline constexpr char narrow_search[] = "name one complete install with CULOAD_PATH or --path, and take the others off the search path";

// Changing the request or the program.
/// library, SONAME
inline constexpr char request_by_name[] = "ask for {0} and a CUDA release: no known release has the name {1}";
/// library, [constraint]
inline constexpr char request_other_release[] = "change the request: NVIDIA has no {0:bare_title}[ {1}] that cuload knows of";
/// library, [constraint], CUDA release
inline constexpr char request_other_cuda[] = "change the request: CUDA {2} has no {0:bare_title}[ {1}] that cuload knows of";
inline constexpr char request_built_cuda[] = "ask for the CUDA that the program was built with, or use a build for the other";
/// library
inline constexpr char do_without[] = "do without {0:title}: NVIDIA builds none for Windows";
/// library
inline constexpr char load_earlier[] = CULOAD_DETAIL_BY_PLATFORM(
    "load {0:title} through cuload before the code that brings in the other copy; check LD_PRELOAD too",
    "load {0:title} through cuload before the code that brings in the other copy");
/// [package], CUDA release, library
inline constexpr char match_other_to_request[] = "install the CUDA {1} build of the package that loaded {2:title}[, which is {0}]";
/// [package], CUDA major
inline constexpr char match_request_to_other[] = "install the CUDA {1} build of the package that fails here[, which is {0}]";
inline constexpr char use_two_processes[] = "use the two in separate processes";
inline constexpr char resolve_again[] = "resolve the request again: the files or the process have changed since the plan was made";
inline constexpr char load_in_parts[] = "load some of those libraries first, in a request of their own";
inline constexpr char load_from_one_path[] = "load CUDA's libraries once, or with one search path, before other threads and plug-ins start";
inline constexpr char set_lenient[] = "if this refusal is mistaken, set CULOAD_LENIENT=1";
inline constexpr char match_headers[] = "use a release of the library as new as the headers, or test for the function first, as CULOAD_FIND and cuload_symbol can";

// Changing the system.
inline constexpr char use_glibc[] = "use a system with glibc: NVIDIA builds nothing for musl";
inline constexpr char use_newer_system[] = "use a newer system, or a build of it for an older one";
/// library
inline constexpr char use_newer_system_or_older_library[] = "use a newer system or container, or an older release of {0:title}";
inline constexpr char raise_descriptor_limit[] = "close some files or raise the limit (ulimit -n), and try again";
inline constexpr char free_address_space[] = CULOAD_DETAIL_BY_PLATFORM(
    "raise the limit on address space (ulimit -v), free host memory, and check that the directory is not mounted noexec",
    "close other programs, or enlarge the page file");
inline constexpr char raise_data_limit[] = "ulimit -d unlimited";
inline constexpr char free_host_memory_to_map[] = "free some of the host's memory, or add swap; see also vm.overcommit_memory";
/// file
inline constexpr char leave_noexec_mount[] = "install it on another file system than that of {0}, or have that mounted with exec";
/// file
inline constexpr char allow_execution[] = "let SELinux, AppArmor or the sandbox execute {0}";
/// path
inline constexpr char repair_file_system[] = "check the disk or the network mount of {0}, and try again";

// Memory.
inline constexpr char limit_resident_memory[] = "ulimit -v unlimited; under a batch system, limit resident memory in place of virtual";

// clang-format on
}  // namespace fix_action

CULOAD_END_DETAIL
