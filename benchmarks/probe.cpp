// Does one thing once, in a fresh process, and prints what it cost as JSON.
//
//   probe plan LIST     plans cuSOLVER on the site-packages directories in the file LIST
//   probe load LIST     also loads it
//   probe list LIST     only lists those directories, as a C program would
//   probe for FILE      plans what FILE needs; a refusal is reported as "error"
//   probe try NAME      tries to load that library; a refusal is reported as "error"
//   probe find NAME     only plans it
//   probe dlopen LIST   opens the files in LIST, with no check
//   probe run COMMAND...
//   probe try-run COMMAND...   the same, for one that may exit with status 1
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>
#include <cuload/cuload.hpp>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "counters.hpp"

namespace {

using nlohmann::json;
using strings = std::vector<std::string>;

strings lines_of(const std::string& path) {
  std::ifstream in(path);
  strings lines;
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

double seconds(clockid_t clock) {
  timespec now = {};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

double seconds(timeval span) {
  return static_cast<double>(span.tv_sec) + static_cast<double>(span.tv_usec) / 1e6;
}

/// Unlike ru_maxrss, this does not start at the parent's figure.
long peak_kib() {
  const std::string label = "VmHWM:";
  for (const std::string& line : lines_of("/proc/self/status")) {
    if (line.rfind(label, 0) == 0) return std::stol(line.substr(label.size()));
  }
  return 0;
}

template <class Work>
json measure(Work work) {
  const long before = peak_kib();
  const double start = seconds(CLOCK_PROCESS_CPUTIME_ID);
  mark();
  work();
  mark();
  const double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - start;
  return {{"cpu", cpu}, {"kib", peak_kib() - before}};
}

strings paths_in(const cuload::plan& plan) {
  strings paths;
  for (const cuload::library_info& library : plan.libraries()) {
    if (library.name != "driver") paths.push_back(library.path);
  }
  return paths;
}

enum class last_step { plan, load };

json find_cusolver(const strings& sites, last_step step) {
  std::optional<cuload::plan> plan;
  json cost = measure([&] {
    const cuload::resolver resolver{cuload::search_path::defaults().prepend_site_packages(sites)};
    plan = resolver.resolve(cuload::request{}.cuda(12).need("cusolver"));
    if (step == last_step::load) resolver.load(*plan);
  });
  cost["paths"] = paths_in(*plan);
  return cost;
}

json plan_for(const std::string& file) {
  std::optional<cuload::result<cuload::plan>> plan;
  json cost =
      measure([&] { plan = cuload::resolver{}.try_resolve(cuload::request{}.for_binary(file)); });
  if (*plan) {
    cost["paths"] = paths_in(**plan);
  } else {
    cost["error"] = plan->error().message;
  }
  return cost;
}

json ask_for(const std::string& name, last_step step) {
  std::string error;
  json cost = measure([&] {
    const cuload::request wanted = cuload::request{}.need(name);
    if (step == last_step::plan) {
      if (const auto plan = cuload::resolver{}.try_resolve(wanted); !plan)
        error = plan.error().message;
    } else if (const auto loaded = cuload::try_load(wanted); !loaded) {
      error = loaded.error().message;
    }
  });
  cost["error"] = error;
  return cost;
}

json list_directories(const strings& paths) {
  return measure([&] {
    for (const std::string& path : paths) {
      DIR* directory = opendir(path.c_str());
      if (!directory) throw std::runtime_error("cannot list " + path);
      while (readdir(directory)) {
      }
      closedir(directory);
    }
  });
}

json open_files(const strings& paths) {
  return measure([&] {
    for (const std::string& path : paths) {
      if (!dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) throw std::runtime_error(dlerror());
    }
  });
}

json run(char** command, int worst_status) {
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  if (posix_spawnp(&child, command[0], &quiet, nullptr, command, environ) != 0) {
    throw std::runtime_error(std::string(command[0]) + " did not start");
  }
  int status = 0;
  rusage used = {};
  if (wait4(child, &status, 0, &used) != child || !WIFEXITED(status) ||
      WEXITSTATUS(status) > worst_status) {
    throw std::runtime_error(std::string(command[0]) + " failed");
  }
  return {{"cpu", seconds(used.ru_utime) + seconds(used.ru_stime)}, {"kib", used.ru_maxrss}};
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 2 ? argv[1] : "";
  if (mode == "plan") {
    std::cout << find_cusolver(lines_of(argv[2]), last_step::plan) << '\n';
  } else if (mode == "load") {
    std::cout << find_cusolver(lines_of(argv[2]), last_step::load) << '\n';
  } else if (mode == "list") {
    std::cout << list_directories(lines_of(argv[2])) << '\n';
  } else if (mode == "for") {
    std::cout << plan_for(argv[2]) << '\n';
  } else if (mode == "try" || mode == "find") {
    std::cout << ask_for(argv[2], mode == "try" ? last_step::load : last_step::plan) << '\n';
  } else if (mode == "dlopen") {
    std::cout << open_files(lines_of(argv[2])) << '\n';
  } else if (mode == "run" || mode == "try-run") {
    std::cout << run(argv + 2, mode == "run" ? 0 : 1) << '\n';
  } else {
    std::cerr << "usage: see the start of probe.cpp\n";
    return 2;
  }
}
