// Starts the programs that the doctor watches. child_posix.cpp and child_windows.cpp implement it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "doctor/watch/records.hpp"
#include "host.hpp"

namespace cli {

using cuload::detail::process_end;

enum class child_streams {
  inherited,
  output_to_stderr,  ///< So that stdout has the JSON alone.
  none,
};

struct child_launch {
  std::vector<std::string> command;
  variables changes;
  child_streams streams = child_streams::inherited;
};

struct child_exit {
  process_end end;
  int interruption = 0;  ///< A signal that this process got meanwhile, such as that of Ctrl+C.
};

/// Calls `meanwhile` with the child's id every few milliseconds, and kills it if that returns
/// false. Returns nothing, and sets errno, if it cannot be started.
std::optional<child_exit> run_and_wait(const child_launch& launch,
                                       const std::function<bool(std::uint32_t pid)>& meanwhile);

std::string describe_signal(int number);

/// The variables that make the system loader write a trace of each process to PREFIX.PID. There are
/// none on Windows.
variables trace_variables(const std::string& prefix);

/// The libraries that a running process has, in the order in which it loaded them. Only for
/// Windows: elsewhere the trace shows more.
std::vector<std::string> modules_of_process(std::uint32_t pid);

/// Whether the process is this one's child, at any depth.
bool descends_from(std::uint32_t pid, std::uint32_t ancestor);

std::uint32_t own_process_id();

/// Runs `work` beside this process for as long as it lives, in a process of its own, or on Windows
/// in a thread. `work` is to return once the function that it is given returns false.
class background_work {
 public:
  explicit background_work(const std::function<void(const std::function<bool()>& goes_on)>& work);
  background_work(const background_work&) = delete;
  background_work& operator=(const background_work&) = delete;
  ~background_work();

 private:
  std::function<void()> stop_;
};

/// A new directory that only this user may enter. Empty, with errno set, if it cannot be made.
std::string make_private_directory();

}  // namespace cli
