// The advice for the doctor's own findings. A comment lists the arguments, of which one in
// brackets may be empty. failures/text/sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

CULOAD_BEGIN_DETAIL

namespace fix_action {
// clang-format off

// Repairing the copy that is there. A file may be a link into an installer's cache, and so is
// replaced, and never changed in place.
/// bundled name, SONAME, file
inline constexpr char link_system_driver[] = "patchelf --replace-needed {words} --output {2:word}.new && mv {2:word}.new {2:word}";
/// file
inline constexpr char remove_bundled_driver[] = CULOAD_DETAIL_BY_PLATFORM(
    "rm {0:word}",
    "delete {0}");
/// name, directory
inline constexpr char restore_driver_file[] = "put the driver's own {0} in {1}: install the rest of the driver's packages, or in a container mount all of its libraries (NVIDIA_DRIVER_CAPABILITIES=compute,utility)";

inline constexpr char use_hosts_nvml[] = "start the container again, so that it gets the host's present driver; if libnvidia-ml.so.1 is the image's own, take it out of the image";
/// file
inline constexpr char put_aside[] = CULOAD_DETAIL_BY_PLATFORM(
    "mv {0:word} {0:word}.old",
    "delete {0}");
/// file
inline constexpr char hide_other_part[] = "take the install that has {0} out of the system loader's reach, or use a later release of the library, which has that part";
/// file, link
inline constexpr char make_link[] = "{sudo}ln -s {words}";
/// file, link; then
inline constexpr char make_own_link[] = "ln -s {words} && {then}";
/// files...
inline constexpr char create_empty_files[] = CULOAD_DETAIL_BY_PLATFORM(
    "touch {words}",
    "create these as empty files: {words}");
/// file
inline constexpr char clear_executable_stack[] = "patchelf --clear-execstack {0:word} --output {0:word}.new && mv {0:word}.new {0:word}";
inline constexpr char allow_executable_stack[] = "export GLIBC_TUNABLES=glibc.rtld.execstack=2";

// Changing where the search looks.
/// library, [CUDA major], its name
inline constexpr char install_with_link_name[] = "install {0:title}[ for CUDA {1}] from NVIDIA's archive or from conda-forge, and put its directory on {loader_path}: no wheel has a file called {2}";
/// [CUDA release]
inline constexpr char install_toolkit[] = "install NVIDIA's toolkit[ for CUDA {0}], and put its libraries on {loader_path}";
/// variable, entries
inline constexpr char edit_launcher[] = "take {1} off {0}, where the command or its launcher sets that";
/// where it is set
inline constexpr char choose_existing_device[] = "set CUDA_VISIBLE_DEVICES to 0 in {0}, or do not set it there";
/// file
inline constexpr char rename_module[] = "give {0} another name";
/// directory
inline constexpr char leave_checkout[] = "start Python, and keep its scripts, outside {0}; or build the checkout there, with pip install -e .";
/// options...
inline constexpr char run_with_cuload[] = "cuload run {words} -- COMMAND";

// Changing the request or the program.
/// package, [CUDA major]
inline constexpr char use_build_for_cuda[] = "install a build of {0} for CUDA[ {1}]";
/// package, [the first CUDA for a new GPU], [the last CUDA for an old one]
inline constexpr char use_build_for_device[] = "install a build of {0} that supports this device[: a newer one, for CUDA {1} or later][: an older one, for CUDA {2} or earlier]";
/// package
inline constexpr char upgrade_for_glibc[] = "upgrade {0}, or use an older system: that is a private function of glibc, which this glibc has dropped";
/// library, release
inline constexpr char use_later_release[] = "use {0:title} {1} or later";
inline constexpr char install_or_name_libraries[] = "install NVIDIA's wheels or toolkit, or name their directory with --path, --site-packages or --python";
/// package, framework, its version
inline constexpr char use_build_for_framework[] = "install a build of {0} for {1}[ {2}], from where {1} came; or build it from source with pip install --no-build-isolation";
/// package
inline constexpr char use_build_for_python[] = "install a build of {0} for this version of Python";
/// directory
inline constexpr char build_checkout[] = "build the native code in {0} as its instructions say, with NVIDIA's toolkit in CUDA_HOME: none of it has been compiled";
/// package
inline constexpr char use_own_environment[] = "give {0} an environment of its own";
/// package, Python; then
inline constexpr char use_environment[] = "run what uses {0} with {1:word}, and remove it here: {then}";
/// the same
inline constexpr char use_environment_under_run[] = "run what uses {0} with cuload run --for {0:word} -- {1:word}, and remove it here: {then}";
/// requirement, its package
inline constexpr char install_from_its_source[] = "install {0} from where {1} came";
/// package, one that it calls
inline constexpr char use_releases_that_match[] = "upgrade whichever of {0} and {1} is older, or go back to a {1} of the time of this {0}";
/// package, one that it requires
inline constexpr char change_one_of[] = "use another release of {0} or of {1}: a second environment would need both too";
/// the package to import first, the other
inline constexpr char import_first[] = "import {0} before {1}";
/// function
inline constexpr char call_preload[] = "call {0}() at the program's start, or run it under cuload run";

// What a run-time compiler needs.
inline constexpr char install_c_compiler[] = "install gcc, or name a C compiler in CC";
inline constexpr char install_cxx_compiler[] = "install g++, or name a C++ compiler in NVCC_CCBIN";
inline constexpr char install_python_headers[] = "install this Python's headers, which are python3-dev on Debian and python3-devel on Fedora";
/// file, directory; then
inline constexpr char link_into[] = "mkdir -p {1:word} && ln -sf {words} && {then}";
/// variable, CUDA release
inline constexpr char name_newer_assembler[] = "set {0} to a ptxas of CUDA {1} or later";
/// package, compute capability
inline constexpr char do_without_compiler[] = "turn off what uses {0}, such as torch.compile, or use a GPU of capability {1} or later";
/// the newest major
inline constexpr char name_host_compiler[] = "install g++-{0}, and set CC and CXX to gcc-{0} and g++-{0}";
/// [CUDA major]
inline constexpr char install_nvcc[] = "install NVIDIA's toolkit[ for CUDA {0}], and name it in CUDA_HOME";
/// [directory]
inline constexpr char put_nvcc_on_path[] = "put the directory of a toolkit's nvcc on PATH[, such as {0}]";
/// [the driver's CUDA]
inline constexpr char install_nvvm[] = "install a release of NVIDIA's toolkit that it supports[, no later than {0}], and name it in CUDA_HOME";
inline constexpr char complete_toolkit[] = "install that toolkit's package cuda-libraries-dev; in a wheel, link each libX.so to its libX.so.N";
inline constexpr char mend_printed_fault[] = "mend what it says; if that is a file of the toolkit's, name the toolkit in CUDA_HOME and CUDA_PATH";
inline constexpr char name_toolkit_of_nvrtc[] = "set CUDA_PATH to a toolkit of its NVRTC's release";
inline constexpr char use_compilers_that_suit[] = "name a toolkit in CUDA_HOME, and compilers in CC and CXX, that suit each other and this Python; in conda, install cuda-nvcc and gxx there";
/// package
inline constexpr char mend_or_replace[] = "mend what that error names, or install another release of {0}";
/// directory
inline constexpr char add_to_loader_cache[] = "{sudo}ldconfig {0:word}";
/// variable
inline constexpr char move_cache[] = "set {0} to a directory that you may write to and run programs from";
inline constexpr char name_toolkit[] = "set CUDA_HOME to the directory of an installed toolkit, or unset it";

// Finding out more.
inline constexpr char watch_at_work[] = "watch the program at work, with cuload doctor -- COMMAND";
/// library
inline constexpr char install_if_used[] = "install {0:title}; or see whether it is needed, with cuload doctor -- COMMAND";
/// Python, code, [what the shell needs before a program]
inline constexpr char see_import_error[] = "see the whole error, with {2}{0:word} -c {1:word}";
/// package
inline constexpr char judge_by_name[] = "if you use it, get its fix with cuload doctor --for {0:word}";
/// seconds
inline constexpr char allow_more_time[] = "allow it more time, with --time-limit {0}";
/// Python
inline constexpr char check_python[] = "check that {0:word} runs, or name another Python with --python";
inline constexpr char fix_problems_first[] = "apply the fixes below, and run the doctor again";
inline constexpr char ask_driver[] = "run the doctor where it may ask the driver";
inline constexpr char run_on_gpu[] = "run the doctor on a machine with a GPU";
inline constexpr char name_smaller_directory[] = "name a smaller directory, or one file, with --for";
inline constexpr char read_its_output[] = "read its output: nothing that it loaded explains the failure";
inline constexpr char watch_gpu_work[] = "name a command that does work on the GPU; if this one should, check that it is a build for CUDA";
inline constexpr char judge_files_instead[] = "judge its files, with cuload doctor --for DIRECTORY";

// clang-format on
}  // namespace fix_action

CULOAD_END_DETAIL
