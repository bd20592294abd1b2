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

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

const char* const list_separator = ":";
const char* const path_separators = "/";

std::vector<std::string> arguments_of(int count, char** values) {
  return {values + (count > 0 ? 1 : 0), values + count};
}

bool wants_colour(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && !(refusal && *refusal) &&
         !(terminal && std::strcmp(terminal, "dumb") == 0);
}

std::optional<std::string> run_python(const std::string& python, const std::string& script) {
  int ends[2] = {};
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::string words[] = {python, "-c", script};
  char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  const bool started =
      posix_spawnp(&child, python.c_str(), &actions, nullptr, arguments, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string text;
  char buffer[4096];
  for (ssize_t got = 0;
       text.size() < 16U << 20U && (got = read(ends[0], buffer, sizeof buffer)) > 0;) {
    text.append(buffer, static_cast<std::size_t>(got));
  }
  close(ends[0]);
  return started && wait_for(child) == 0 ? std::optional(text) : std::nullopt;
}

int isolated(const std::function<int()>& work, std::string& accident) {
  constexpr unsigned patience = 30;  // seconds: cuInit is slow on a cold machine with many GPUs
  constexpr int finished = 100;      // a library that calls exit does not choose these
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child < 0) return work();
  if (child == 0) {
    static_cast<void>(std::signal(SIGALRM, SIG_DFL));
    alarm(patience);
    _exit(finished + work());
  }
  const int status = wait_for(child);
  if (WIFEXITED(status) && WEXITSTATUS(status) >= finished && WEXITSTATUS(status) <= finished + 2)
    return WEXITSTATUS(status) - finished;
  accident = WIFEXITED(status) ? "ended the process"
                               : std::string("crashed (") + strsignal(WTERMSIG(status)) + ')';
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    accident = "did not answer in " + std::to_string(patience) + " seconds";
  return 1;
}

}  // namespace cli
