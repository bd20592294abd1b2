#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "host.hpp"

namespace cli {
namespace {

// A child adds this to its exit status, to tell it from that of a library that calls exit().
constexpr int finished_offset = 100;

/// Returns the status as waitpid gives it.
int wait_for(pid_t child) {
  int wait_status = 0;
  while (waitpid(child, &wait_status, 0) < 0) {
    if (errno != EINTR) break;
  }
  return wait_status;
}

child_outcome outcome_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    const int signal_number = WTERMSIG(wait_status);
    if (signal_number == SIGALRM) return child_failure{child_failure::category::timed_out, {}};
    return child_failure{child_failure::category::crashed, strsignal(signal_number)};
  }
  const int status = WEXITSTATUS(wait_status) - finished_offset;
  if (status < 0 || status > static_cast<int>(exit_status::usage_error)) {
    return child_failure{child_failure::category::exited, {}};
  }
  return static_cast<exit_status>(status);
}

/// Starts `python -c script` with no input, and with `output` as its stdout.
std::optional<pid_t> spawn_python(std::string python, std::string script, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  std::string flag = "-c";
  char* arguments[] = {python.data(), flag.data(), script.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, python.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::nullopt;
  return child;
}

/// Reads to the end, or to a limit: the program may be one that never stops printing.
std::string read_output(int descriptor) {
  constexpr std::size_t most_bytes = 16U << 20U;
  std::string text;
  char buffer[4096];
  while (text.size() < most_bytes) {
    const ssize_t count = read(descriptor, buffer, sizeof buffer);
    if (count <= 0) break;
    text.append(buffer, static_cast<std::size_t>(count));
  }
  return text;
}

}  // namespace

const char* const path_list_separator = ":";
const char* const directory_separators = "/";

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

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool supports_colour(std::FILE* stream) {
  const char* no_color = std::getenv("NO_COLOR");
  if (no_color && *no_color != '\0') return false;
  const char* terminal = std::getenv("TERM");
  if (terminal && std::strcmp(terminal, "dumb") == 0) return false;
  return is_terminal(stream);
}

void set_variable(const std::string& name, const std::string& value) {
  if (value.empty()) {
    unsetenv(name.c_str());
  } else {
    setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
  }
}

std::optional<std::string> run_python(const std::string& python, const std::string& script) {
  int ends[2] = {};
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  const auto [read_end, write_end] = ends;
  const std::optional<pid_t> child = spawn_python(python, script, write_end);
  close(write_end);
  std::string text = read_output(read_end);
  close(read_end);
  if (!child || wait_for(*child) != 0) return std::nullopt;
  return text;
}

child_outcome run_in_child_process(const std::function<exit_status()>& work,
                                   unsigned timeout_seconds) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child < 0) return work();
  if (child == 0) {
    static_cast<void>(std::signal(SIGALRM, SIG_DFL));
    alarm(timeout_seconds);
    _exit(finished_offset + static_cast<int>(work()));
  }
  return outcome_of(wait_for(child));
}

}  // namespace cli
