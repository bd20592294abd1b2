#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "child.hpp"

namespace cli {
namespace {

volatile std::sig_atomic_t last_signal = 0;

extern "C" void note_signal(int number) { last_signal = number; }

/// While a child runs, a signal that would end this process is only noted: the child ends first,
/// and its files are then read and removed.
class deferred_signals {
 public:
  deferred_signals() {
    last_signal = 0;
    for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD}) {
      struct sigaction action = {};
      sigaction(number, nullptr, &action);
      before_.emplace_back(number, action);
      // While SIGCHLD is ignored, the status of a child is lost. Any other stays ignored.
      if (number != SIGCHLD && action.sa_handler == SIG_IGN) continue;
      action = {};
      action.sa_handler = number == SIGCHLD ? SIG_DFL : note_signal;
      sigaction(number, &action, nullptr);
    }
  }
  deferred_signals(const deferred_signals&) = delete;
  deferred_signals& operator=(const deferred_signals&) = delete;
  ~deferred_signals() {
    for (const auto& [number, action] : before_) sigaction(number, &action, nullptr);
  }

 private:
  std::vector<std::pair<int, struct sigaction>> before_;
};

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const variables& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (changes.count(name) == 0) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.push_back(std::string(name).append("=").append(value));
  }
  return entries;
}

std::optional<pid_t> spawn(const child_launch& launch) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (launch.streams == child_streams::output_to_stderr)
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (launch.streams == child_streams::none) {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  std::vector<std::string> words = launch.command;
  std::vector<std::string> entries = environment_with(launch.changes);
  const auto try_spawn = [&](pid_t& child) {
    return posix_spawnp(&child, words[0].c_str(), &actions, nullptr, pointers_to(words).data(),
                        pointers_to(entries).data());
  };
  pid_t child = 0;
  int error = try_spawn(child);
  // As for a shell, a script needs no "#!".
  if (error == ENOEXEC) {
    words.front() = find_program(words.front());
    words.insert(words.begin(), "/bin/sh");
    error = try_spawn(child);
  }
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) return std::nullopt;
  return child;
}

}  // namespace

std::optional<child_exit> run_and_wait(const child_launch& launch,
                                       const std::function<bool(std::uint32_t)>& meanwhile) {
  const deferred_signals deferred;
  static_cast<void>(std::fflush(nullptr));
  const std::optional<pid_t> child = spawn(launch);
  if (!child) return std::nullopt;
  child_exit ended;
  int wait_status = 0;
  while (waitpid(*child, &wait_status, WNOHANG) == 0) {
    if (const int number = last_signal) {
      last_signal = 0;
      ended.interruption = number;
      // The terminal sends these two to the child as well.
      if (number != SIGINT && number != SIGQUIT) kill(*child, number);
    }
    if (!meanwhile(static_cast<std::uint32_t>(*child))) kill(*child, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  }
  if (last_signal != 0) ended.interruption = last_signal;
  if (WIFSIGNALED(wait_status)) {
    ended.end.signal = describe_signal(WTERMSIG(wait_status));
  } else {
    ended.end.status = WEXITSTATUS(wait_status);
  }
  return ended;
}

std::string describe_signal(int number) { return strsignal(number); }

variables trace_variables(const std::string& prefix) {
  return {{"LD_DEBUG", "libs,files"}, {"LD_DEBUG_OUTPUT", prefix}};
}

std::vector<std::string> modules_of_process(std::uint32_t /*pid*/) { return {}; }

bool descends_from(std::uint32_t pid, std::uint32_t ancestor) {
  while (pid > 1 && pid != ancestor) {
    // "PID (NAME) STATE PARENT ...", where the name may contain anything.
    std::string status;
    std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), status, '\0');
    const std::size_t name_end = status.rfind(')');
    if (name_end == std::string::npos) return false;
    constexpr int decimal = 10;
    pid = static_cast<std::uint32_t>(std::strtoul(&status[name_end + 3], nullptr, decimal));
  }
  return pid == ancestor;
}

std::uint32_t own_process_id() { return static_cast<std::uint32_t>(getpid()); }

background_work::background_work(const std::function<void(const std::function<bool()>&)>& work) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    setpgid(0, 0);  // so that Ctrl+C does not end it before the command
    work([parent] { return getppid() == parent; });
    _exit(0);
  }
  // A process that hangs in the driver cannot be waited for.
  stop_ = [child] {
    if (child > 0) kill(child, SIGKILL);
  };
}

background_work::~background_work() { stop_(); }

std::string make_private_directory() {
  std::string path = variable("TMPDIR").value_or("/tmp") + "/cuload-XXXXXX";
  if (!mkdtemp(path.data())) return {};
  // A child may change its working directory.
  return std::filesystem::absolute(path).string();
}

}  // namespace cli
