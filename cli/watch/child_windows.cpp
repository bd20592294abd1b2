#include "child.hpp"
#include "windows.hpp"

// tlhelp32.h needs windows.h first.
#include <tlhelp32.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <random>
#include <sstream>
#include <thread>

namespace cli {
namespace {

using owned_handle = std::unique_ptr<void, decltype(&CloseHandle)>;

owned_handle own(HANDLE handle) {
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, &CloseHandle};
}

/// A child inherits this process's variables.
class changed_variables {
 public:
  explicit changed_variables(const variables& changes) {
    for (const auto& [name, value] : changes) {
      before_[name] = variable(name).value_or("");
      set_variable(name, value);
    }
  }
  changed_variables(const changed_variables&) = delete;
  changed_variables& operator=(const changed_variables&) = delete;
  ~changed_variables() {
    for (const auto& [name, value] : before_) set_variable(name, value);
  }

 private:
  variables before_;
};

/// An exception, such as an access violation, ends a process with its NTSTATUS.
process_end end_of(DWORD status) {
  constexpr DWORD severity_error = 0xC0000000;
  if (status < severity_error) return {static_cast<int>(status)};
  return {0, describe_signal(static_cast<int>(status))};
}

}  // namespace

std::optional<child_exit> run_and_wait(const child_launch& launch,
                                       const std::function<bool(std::uint32_t)>& meanwhile) {
  SECURITY_ATTRIBUTES inherited = {sizeof inherited, nullptr, TRUE};
  const owned_handle nothing =
      own(CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                      &inherited, OPEN_EXISTING, 0, nullptr));
  STARTUPINFOW start = {};
  if (launch.streams != child_streams::inherited) {
    const bool is_silent = launch.streams == child_streams::none;
    start.dwFlags = STARTF_USESTDHANDLES;
    start.hStdInput = is_silent ? nothing.get() : GetStdHandle(STD_INPUT_HANDLE);
    start.hStdOutput = start.hStdError = is_silent ? nothing.get() : GetStdHandle(STD_ERROR_HANDLE);
  }
  const changed_variables changed(launch.changes);
  const std::optional<PROCESS_INFORMATION> child = start_process(launch.command, start);
  if (!child) return std::nullopt;
  const owned_handle process = own(child->hProcess);
  // The console sends Ctrl+C to the child too, and it is for the child to act on.
  SetConsoleCtrlHandler(nullptr, TRUE);
  constexpr DWORD milliseconds = 10;
  while (WaitForSingleObject(process.get(), milliseconds) == WAIT_TIMEOUT) {
    if (!meanwhile(child->dwProcessId)) TerminateProcess(process.get(), 1);
  }
  SetConsoleCtrlHandler(nullptr, FALSE);
  DWORD status = 1;
  GetExitCodeProcess(process.get(), &status);
  return child_exit{end_of(status)};
}

std::string describe_signal(int number) {
  std::ostringstream text;
  text << "exception 0x" << std::hex << std::uppercase << static_cast<DWORD>(number);
  return text.str();
}

variables trace_variables(const std::string& /*prefix*/) { return {}; }

std::vector<std::string> modules_of_process(std::uint32_t pid) {
  std::vector<std::string> paths;
  const owned_handle snapshot = own(CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, pid));
  MODULEENTRY32W entry = {};
  entry.dwSize = sizeof entry;
  for (BOOL more = snapshot ? Module32FirstW(snapshot.get(), &entry) : FALSE; more != 0;
       more = Module32NextW(snapshot.get(), &entry)) {
    paths.push_back(to_utf8(entry.szExePath));
  }
  return paths;
}

bool descends_from(std::uint32_t pid, std::uint32_t ancestor) {
  std::map<DWORD, DWORD> parents;
  const owned_handle snapshot = own(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry = {};
  entry.dwSize = sizeof entry;
  for (BOOL more = snapshot ? Process32FirstW(snapshot.get(), &entry) : FALSE; more != 0;
       more = Process32NextW(snapshot.get(), &entry)) {
    parents[entry.th32ProcessID] = entry.th32ParentProcessID;
  }
  // An id is used again once its process has ended, so the parents may form a loop.
  for (DWORD next = pid; next != ancestor;) {
    const auto parent = parents.extract(next);
    if (!parent) return false;
    next = parent.mapped();
  }
  return true;
}

std::uint32_t own_process_id() { return GetCurrentProcessId(); }

background_work::background_work(const std::function<void(const std::function<bool()>&)>& work) {
  const auto goes_on = std::make_shared<std::atomic<bool>>(true);
  const auto thread =
      std::make_shared<std::thread>([work, goes_on] { work([&] { return goes_on->load(); }); });
  stop_ = [thread, goes_on] {
    *goes_on = false;
    thread->join();
  };
}

background_work::~background_work() { stop_(); }

/// Each user has a temporary directory of their own.
std::string make_private_directory() {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::temp_directory_path(error) /
                                     ("cuload-" + std::to_string(std::random_device()()));
  if (!error && std::filesystem::create_directory(path, error)) return path.u8string();
  errno = EACCES;
  return {};
}

}  // namespace cli
