// What every test has: a process, a directory and a machine of its own.
#pragma once

#include <doctest/doctest.h>

#include <cuload/cuload.hpp>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "build_paths.hpp"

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

// The process: process.cpp.

/// Ends the test as skipped.
[[noreturn]] void skip(const std::string& why);
void set_variable(const std::string& name, const std::string& value);
void unset_variable(const std::string& name);
/// The real paths of the mapped files, as the operating system lists them.
std::set<std::string> mapped_files();
/// Those of them whose name holds `part`.
std::set<std::string> mapped(const std::string& part);
/// Loads a file behind cuload's back.
void* load_directly(const std::string& path);

struct outcome {
  int status;
  std::string text;  // stdout and stderr
};
/// Runs a program of this build, named from the build directory.
outcome run(const std::string& program, const strings& arguments);

// Linux alone: machine.cpp.

/// Hides this machine's CUDA, driver and device nodes from the process, where it is allowed to.
void enter_private_machine();
/// Skips the test unless that worked.
void need_private_machine();
/// Makes `directory` an empty one that the test may write to.
void replace_directory(const std::string& directory);
void set_kernel_module(const std::string& version);
void drop_privileges();
/// Starts the test again with LD_LIBRARY_PATH set, unless it is: the loader reads it only once.
void restart_with_loader_path(const std::string& loader_path);
/// The exit status of `work` in a forked child, or 128 plus its signal.
int in_child(const std::function<int()>& work);

// Files: files.cpp.

/// A path in the test's own directory.
std::string at(const std::string& relative = "");
std::string join(const std::string& directory, const std::string& relative);
std::string parent(const std::string& path);
std::string name_of(const std::string& path);
std::string real(const std::string& path);
strings files_in(const std::string& directory);
std::string read_file(const std::string& path);
std::string write_file(const std::string& path, const std::string& bytes);
std::string link(const std::string& target, const std::string& path);
void remove_path(const std::string& path);
/// Writes `to` over every `from` in a file.
void patch(const std::string& path, const std::string& from, const std::string& to);
bool has(const std::string& text, const std::string& part);

// Installs: installs.cpp.

/// The built stand-in of that key.
std::string standin(const std::string& key);
/// Copies a stand-in into a directory, as one that reports `release`. Returns its path.
std::string put(const std::string& key, const std::string& directory,
                const std::string& release = "", int cuda = 0);
/// Installs stand-ins as the wheel `package`, with its metadata. Returns the first one's path.
std::string put_wheel(const std::string& site, const std::string& package,
                      const std::string& release, const std::string& directory, const strings& keys,
                      int cuda = 0);
/// cuSOLVER and all that it needs. Returns the directory.
std::string put_solver(const std::string& directory, int cuda);
/// cuDNN 9's front library and its parts.
strings cudnn_keys();
/// A driver and NVML with these GPUs (see standins/machine.hpp), and CUDA 13 libraries, all
/// configured as this module's search path. Returns their directory.
std::string put_machine(const std::string& gpus);
/// How often the stand-ins have logged `event`.
int logged(const std::string& event);

/// The directory of a set in scripts/downloads.ini. Skips the test if it has not been fetched.
std::string fetched(const std::string& set);
/// Its wheels, each a site-packages directory.
strings wheels(const std::string& set);
/// The file of that name in it.
std::string real_file(const std::string& set, const std::string& name);

// Searching.

search_path directories(const strings& list);
search_path sites(const strings& list);
cuload::plan plan_of(const search_path& paths, const request& asked);
cuload::loaded_set load_from(const search_path& paths, const request& asked);
/// Requires that no plan is found.
cuload::failure failure_of(const search_path& paths, const request& asked);
const cuload::library_info& chosen(const cuload::plan& plan, const std::string& name);
/// The name of the reason why `path` was refused; empty if it was not.
std::string rejection_reason(const std::vector<cuload::rejection>& rejected,
                             const std::string& path);
/// Checks that the files mapped from below `root` are exactly those of the set.
void check_mapped(const cuload::loaded_set& set, const std::string& root);

#define CHECK_HAS(text, part) \
  CHECK_MESSAGE(has(text, part), std::string(part), " is not in:\n", std::string(text))
