#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <cuload/detail/os/os.hpp>
#include <filesystem>
#include <sstream>

#include "audit/plan_format.hpp"
#include "host.hpp"

namespace cli {
namespace {

// A child adds this to its exit status, to tell it from that of a library that calls exit().
constexpr int finished_offset = 100;

/// While SIGCHLD is ignored, as a caller may have left it, the status of a child is lost.
class waitable_children {
 public:
  waitable_children() {
    struct sigaction usual = {};
    usual.sa_handler = SIG_DFL;
    sigaction(SIGCHLD, &usual, &before_);
  }
  waitable_children(const waitable_children&) = delete;
  waitable_children& operator=(const waitable_children&) = delete;
  ~waitable_children() { sigaction(SIGCHLD, &before_, nullptr); }

 private:
  struct sigaction before_ = {};
};

/// Returns the status as waitpid gives it.
int wait_for(pid_t child) {
  int wait_status = 0;
  while (waitpid(child, &wait_status, 0) < 0) {
    if (errno != EINTR) break;
  }
  return wait_status;
}

child_outcome outcome_of(int wait_status, int last_step) {
  if (WIFSIGNALED(wait_status)) return child_failure{WTERMSIG(wait_status) == SIGALRM, last_step};
  const int status = WEXITSTATUS(wait_status) - finished_offset;
  if (status < 0 || status > static_cast<int>(exit_status::usage_error)) {
    return child_failure{false, last_step};
  }
  return static_cast<exit_status>(status);
}

bool is_executable_file(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

/// That of the command itself, or of the Python module that contains it.
std::filesystem::path own_directory() {
  Dl_info module = {};
  std::error_code ignored;
  const bool is_known = dladdr(reinterpret_cast<void*>(&own_directory), &module) != 0;
  const bool is_library = is_known && std::strstr(module.dli_fname, ".so") != nullptr;
  return std::filesystem::canonical(is_library ? module.dli_fname : "/proc/self/exe", ignored)
      .parent_path();
}

/// Starts `python -c script` with no input, and with `output` as its stdout.
std::optional<pid_t> spawn_python(std::string python, std::string option, std::string script,
                                  int output, error_output errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (errors == error_output::hidden) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  char* arguments[] = {python.data(), option.data(), script.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, python.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::nullopt;
  return child;
}

/// Reads to the end, or to a limit: the program may be one that never stops printing. It is killed
/// if it prints nothing for a minute.
std::string read_output(int descriptor, pid_t child) {
  constexpr std::size_t most_bytes = 16U << 20U;
  constexpr int longest_silence = 60'000;  // in milliseconds
  std::string text;
  char buffer[4096];
  while (text.size() < most_bytes) {
    pollfd output = {descriptor, POLLIN, 0};
    if (poll(&output, 1, longest_silence) == 0) {
      kill(child, SIGKILL);
      break;
    }
    const ssize_t count = read(descriptor, buffer, sizeof buffer);
    if (count <= 0) break;
    text.append(buffer, static_cast<std::size_t>(count));
  }
  return text;
}

}  // namespace

const char* const loader_path_variable = "LD_LIBRARY_PATH";
const char* const loader_path_limit =
    "which a DT_RPATH outranks. To do better, cuload needs glibc, and its libcuload_audit.so "
    "under a path of less than 255 bytes";
const bool loader_path_is_searched_last = false;
const char* const path_list_separator = ":";
const char* const directory_separators = "/";
const char* const usual_python = "python3";

std::vector<std::string> program_arguments(int argc, char** argv) {
  if (argc == 0) return {};
  return {argv + 1, argv + argc};
}

bool fits_loader_path(const std::string& directory) {
  // ld.so splits at both separators, and expands its tokens.
  for (const char* special : {":", ";", "$ORIGIN", "$LIB", "$PLATFORM", "${"}) {
    if (directory.find(special) != std::string::npos) return false;
  }
  return true;
}

std::optional<std::uint64_t> memory_limit_mib() {
  rlimit address_space = {RLIM_INFINITY, RLIM_INFINITY};
  rlimit data = address_space;
  getrlimit(RLIMIT_AS, &address_space);
  getrlimit(RLIMIT_DATA, &data);
  const rlim_t least = std::min(address_space.rlim_cur, data.rlim_cur);
  if (least == RLIM_INFINITY) return std::nullopt;
  return least >> 20U;
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool supports_colour(std::FILE* stream) {
  const char* no_color = std::getenv("NO_COLOR");
  if (no_color && *no_color != '\0') return false;
  const char* terminal = std::getenv("TERM");
  if (terminal && std::strcmp(terminal, "dumb") == 0) return false;
  return is_terminal(stream);
}

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (!value || *value == '\0') return std::nullopt;
  return value;
}

void set_variable(const std::string& name, const std::string& value) {
  if (value.empty()) {
    unsetenv(name.c_str());
  } else {
    setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
  }
}

std::optional<std::string> run_python(const std::string& python, const std::string& option,
                                      const std::string& script, error_output errors) {
  const waitable_children waitable;
  int ends[2] = {};
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  const auto [read_end, write_end] = ends;
  const std::optional<pid_t> child = spawn_python(python, option, script, write_end, errors);
  close(write_end);
  std::string text = child ? read_output(read_end, *child) : "";
  close(read_end);
  if (!child || wait_for(*child) != 0) return std::nullopt;
  return text;
}

std::string find_program(const std::string& word) {
  if (word.find('/') != std::string::npos) return is_executable_file(word) ? word : "";
  std::istringstream directories(variable("PATH").value_or("/bin:/usr/bin"));
  for (std::string directory; std::getline(directories, directory, ':');) {
    const std::string path =
        (std::filesystem::path(directory.empty() ? "." : directory) / word).string();
    if (is_executable_file(path)) return path;
  }
  return {};
}

audit_module find_audit_module() {
  namespace os = cuload::detail::os;
  constexpr std::size_t longest_path = 254;  // ld.so silently ignores a longer one
  const cuload::version glibc = os::glibc_version();
  if (!glibc.known()) return {};
  for (const char* relative : {".", "../lib/cuload"}) {
    const std::string path =
        (own_directory() / relative / audit::module_name).lexically_normal().string();
    if (access(path.c_str(), R_OK) != 0 || !fits_loader_path(path) || path.size() > longest_path)
      continue;
    return {path, os::cpu.name == "aarch64" && glibc < cuload::version{2, 35}};
  }
  return {};
}

std::optional<int> replace_process(const std::vector<std::string>& command) {
  std::vector<std::string> words = command;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  static_cast<void>(std::fflush(nullptr));
  execvp(arguments[0], arguments.data());
  return std::nullopt;
}

child_outcome run_in_child_process(const std::function<exit_status(const step_starter&)>& work) {
  const waitable_children waitable;
  static_cast<void>(std::fflush(nullptr));
  void* shared =
      mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child < 0) return work([](int, unsigned) {});
  int& last_step = *static_cast<int*>(shared);
  if (child == 0) {
    static_cast<void>(std::signal(SIGALRM, SIG_DFL));
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // a reader that has gone is no crash
    const auto begin_step = [&](int step, unsigned seconds) {
      last_step = step;
      alarm(seconds);
    };
    _exit(finished_offset + static_cast<int>(work(begin_step)));
  }
  const int wait_status = wait_for(child);
  const child_outcome outcome = outcome_of(wait_status, last_step);
  munmap(shared, sizeof(int));
  return outcome;
}

}  // namespace cli
