// What every test has: its own process, directory and, on Linux, view of the machine.
#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <cuload/cuload.hpp>
#include <cuload/detail/base/arena.hpp>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "build_paths.hpp"
#include "gpus.hpp"

using strings = std::vector<std::string>;
using cuload::request;
using cuload::search_path;

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

inline constexpr bool sanitized = SANITIZED;
inline constexpr bool emulated = EMULATOR[0] != 0;

inline constexpr std::uint64_t mebibyte = 1024ULL * 1024;
inline constexpr std::uint64_t gibibyte = 1024 * mebibyte;

// The process: process.cpp.

/// Ends the test as skipped.
[[noreturn]] void skip(const std::string& reason);
void set_variable(const std::string& name, const std::string& value);
void unset_variable(const std::string& name);
/// The real paths of the mapped files, as the operating system lists them.
std::set<std::string> mapped_files();
/// Those whose file name contains `part`.
std::set<std::string> mapped(const std::string& part);
/// Loads a file with the system loader, as code that does not use cuload would.
void* load_directly(const std::string& path);

struct outcome {
  int status;
  std::string text;  // stdout and stderr
};
/// Runs a program. A relative path starts from the build directory.
outcome run(const std::string& program, const strings& arguments);

// Linux only: machine.cpp.

/// The id of the user and the group that have no privileges.
inline constexpr unsigned nobody = 65534;

/// Enters a mount namespace that hides this machine's CUDA, driver and device nodes, if allowed.
void enter_private_machine();
/// Skips the test unless that worked.
void need_private_machine();
/// Mounts an empty, writable directory over `directory`.
void replace_directory(const std::string& directory);
/// Makes /proc report this version of NVIDIA's kernel module.
void set_kernel_module(const std::string& version);
/// Skips the test unless `drop_privileges` can work.
void need_unprivileged_user();
/// Stops being root, so that file permissions apply. Call it in a child process.
void drop_privileges();
/// Starts the test again, once, with LD_LIBRARY_PATH set: ld.so reads it only at start-up.
void restart_with_loader_path(const std::string& loader_path);
/// Whether `work` returns true in a forked child. A CHECK inside `work` does not reach the parent.
bool true_in_child(const std::function<bool()>& work);

// Files and text: files.cpp.

/// A path in the test's own directory.
std::string at(const std::string& relative = "");
std::string join(const std::string& directory, const std::string& relative);
std::string parent(const std::string& path);
std::string name_of(const std::string& path);
/// `path` with its symbolic links resolved.
std::string real(const std::string& path);
/// The paths of a directory's entries, sorted.
strings files_in(const std::string& directory);
/// Empty if the file cannot be read.
std::string read_file(const std::string& path);
/// Replaces the file with a new one, and creates its directories. Returns `path`.
std::string write_file(const std::string& path, const std::string& bytes);
/// Makes `path` a symbolic link to `target`. Returns `path`.
std::string link(const std::string& target, const std::string& path);
void remove_path(const std::string& path);
/// Writes `to` over the bytes that start at each `from` in a file.
void patch(const std::string& path, const std::string& from, const std::string& to);
bool has(const std::string& text, const std::string& part);
bool begins_with(const std::string& text, const std::string& prefix);
/// What follows the last line of every message.
std::string message_ending();
void check_has_all(const std::string& text, const strings& parts);

/// The tests of these files call private functions, and so run in an arena. The others run in none,
/// which shows that each public function opens its own.
inline std::set<std::string>& files_with_private_records() {
  static std::set<std::string> files;
  return files;
}

#define USES_PRIVATE_RECORDS                     \
  [[maybe_unused]] static const bool has_arena = \
      files_with_private_records().insert(__FILE__).second

#define CHECK_HAS(text, part) \
  CHECK_MESSAGE(has(text, part), std::string(part), " is not in:\n", std::string(text))

// Installs of stand-ins: installs.cpp. A key names a stand-in in standins/CMakeLists.txt.

/// The path of the built stand-in.
std::string standin(const std::string& key);
/// Its file name, such as "libcublas.so.12" or "cublas64_12.dll".
std::string standin_name(const std::string& key);
/// Copies a stand-in into a directory. Once loaded, the copy reports `version`. `cuda` is the CUDA
/// major that a cuDNN is built for. Returns the copy's path.
std::string put(const std::string& key, const std::string& directory,
                const std::string& version = "", int cuda = 0);
/// Installs cuSOLVER, all that it needs, and cudart, for a CUDA major. Returns the directory.
std::string put_solver(const std::string& directory, int cuda);
/// The keys of cuDNN 9's main library, then of its sublibraries.
strings cudnn_keys();
/// Installs all of cuDNN 9.
void put_cudnn(const std::string& directory, const std::string& version = "", int cuda = 0);

/// Installs stand-ins in `site`/nvidia/`subdirectory`, as the wheel `package` with its RECORD.
/// Returns the first one's path, as do the three below.
std::string put_wheel(const std::string& site, const std::string& package,
                      const std::string& version, const std::string& subdirectory,
                      const strings& keys, int cuda = 0);
/// Installs nvidia-cuda-runtime-cu11 or -cu12, according to the version.
std::string put_cudart_wheel(const std::string& site, const std::string& version);
/// Installs nvidia-cublas-cu12, or nvidia-cublas for CUDA 13, according to the version.
std::string put_cublas_wheel(const std::string& site, const std::string& version);
/// Installs cuDNN 9 as nvidia-cudnn-cu12 or -cu13.
std::string put_cudnn_wheel(const std::string& site, const std::string& version, int cuda);

/// How often the stand-ins have logged `event`.
int logged(const std::string& event);

// NVIDIA's own files: installs.cpp. A set is a section of scripts/downloads.ini.

/// The set's directory. Skips the test if it has not been fetched.
std::string fetched(const std::string& set);
/// Its wheels, each in a site-packages directory of its own.
strings wheels(const std::string& set);
/// The path of the file with this name in the set.
std::string real_file(const std::string& set, const std::string& name);

// Searching and loading: installs.cpp.

/// A search path of only these directories.
search_path directories(const strings& list);
/// A search path of only these site-packages directories.
search_path sites(const strings& list);
/// The default search path, without the directories of the machine that runs the test.
search_path defaults_without_system();
cuload::plan plan_of(const search_path& paths, const request& requested);
cuload::loaded_set load_from(const search_path& paths, const request& requested);
/// Requires that no plan is found.
cuload::failure failure_of(const search_path& paths, const request& requested);
/// Requires that a plan is found, and that loading it fails.
cuload::failure load_failure_of(const search_path& paths, const request& requested);
/// Requires that the plan has the library.
const cuload::library_info& chosen(const cuload::plan& plan, const std::string& name);
/// The file that is chosen for a request of this one library.
cuload::library_info chosen(const search_path& paths, const std::string& name);
/// The name of the reason why `path` was rejected; empty if it was not.
std::string rejection_reason(const std::vector<cuload::rejection>& rejected,
                             const std::string& path);
/// Checks that the set's files are mapped, and no other file of NVIDIA's or from below `root`.
void check_mapped(const cuload::loaded_set& set, const std::string& root);
