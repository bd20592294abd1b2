// The interfaces that users call against the real ld.so, on generated installs with NVIDIA's
// libraries placed by each of its rules.
#include <iostream>

#include "linker/own_root.hpp"

USES_PRIVATE_RECORDS;

namespace {

using namespace generated;

// So deep that an entry of LD_LIBRARY_PATH with their $ORIGIN leads to no library.
constexpr const char* preloader = "/tools/own/bin/preloader";
constexpr const char* command = "/tools/own/bin/cuload";

/// The two programs, and the libraries that they share with this one.
void add_tools(const std::string& root) {
  chmod(write_file(root + preloader, read_file(build_path("tests/linker/preloader"))).c_str(),
        0755);
  chmod(write_file(root + command, read_file(build_path("bin/cuload"))).c_str(), 0755);
  for (const char* name : {"libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1"}) {
    for (const std::string& path : mapped(name)) {
      chmod(write_file(root + "/tools/runtime/" + name, read_file(path)).c_str(), 0777);
    }
  }
}

class trial {
 public:
  trial(unsigned seed, const loader_facts& loader)
      : made(create_install(seed, loader, contents::with_cuda)), seed_(seed) {
    fs::create_directories(loader.default_directories.front());
    for (const std::string& path : files_in("/tools/runtime")) {
      fs::create_symlink(path, join(loader.default_directories.front(), name_of(path)));
    }
    fs::current_path(made.working_directory);
  }

  [[nodiscard]] outcome start(std::vector<const char*> arguments) const {
    const std::string library_path = "LD_LIBRARY_PATH=" + made.library_path;
    const std::string preload = "LD_PRELOAD=" + made.preload;
    arguments.push_back(nullptr);
    return execute(arguments, {library_path.c_str(), preload.c_str(), nullptr});
  }

  /// A preload that lacks a dependency keeps every program from starting.
  [[nodiscard]] bool can_start_programs() const {
    return start({command, "--version"}).status == 0;
  }

  void report(const outcome& real, const outcome& own) const {
    std::cout << "seed " << seed_ << '\n'
              << made.description << "ld.so: " << (real.status == 0 ? "loads" : real.text)
              << "\ncuload, with status " << own.status << ": " << own.text.substr(0, 2000)
              << std::endl;
  }

  install made;

 private:
  unsigned seed_;
};

/// What the real loader made of an install, what cuload did, and whether that is right.
struct comparison {
  outcome real;
  outcome own;
  bool agrees;
};

void compare_installs(unsigned installs, const std::function<comparison(const trial&)>& compare) {
  const auto compare_some = [&](unsigned first, unsigned end, const loader_facts& loader) {
    unsigned loaded_with_cuda = 0;
    unsigned failed = 0;
    unsigned differences = 0;
    for (unsigned seed = first; seed < end; ++seed) {
      const trial next(seed, loader);
      if (!next.can_start_programs()) continue;
      const comparison result = compare(next);
      if (result.real.status != 0) ++failed;
      if (result.real.status == 0 && has(result.real.text, "/libcu")) ++loaded_with_cuda;
      if (!result.agrees && ++differences <= 3) next.report(result.real, result.own);
    }
    std::cout << loaded_with_cuda << " loaded with CUDA, " << failed << " failed, " << differences
              << " differences" << std::endl;
    return differences == 0 && loaded_with_cuda >= (end - first) / 5 &&
           failed >= (end - first) / 10;
  };
  for_each_batch(count_of_installs(installs), compare_some, add_tools);
}

constexpr int refused_by_preloader = 2 << 8;  // as waitpid gives it

}  // namespace

// Where ld.so alone fails, cuload may find what is missing.
TEST_CASE("preload_for accepts each file that ld.so loads, and the file then loads") {
  compare_installs(2000, [](const trial& next) -> comparison {
    const char* plugin = next.made.plugin.c_str();
    const outcome real = next.start({preloader, plugin});
    const outcome own = next.start({preloader, plugin, "preload"});
    if (real.status == 0) return {real, own, own.status == 0};
    // DF_1_NOOPEN is no fault, since the file might be linked to a program.
    const std::string error = own.status == 0 ? "" : own.text.substr(own.text.rfind('\n') + 1);
    const bool lacks_cuda = has(error, "libcu") && !has(error, "cannot be dlopen()ed");
    return {real, own, own.status == refused_by_preloader || !lacks_cuda};
  });
}

TEST_CASE("load --for accepts each file that ld.so loads, and otherwise what preload_for does") {
  compare_installs(1000, [](const trial& next) -> comparison {
    const char* plugin = next.made.plugin.c_str();
    const outcome real = next.start({preloader, plugin});
    const outcome own = next.start({command, "load", "--for", plugin});
    const bool should_pass =
        real.status == 0 ||
        next.start({preloader, plugin, "preload"}).status != refused_by_preloader;
    return {real, own, (own.status == 0) == should_pass};
  });
}

TEST_CASE("doctor --for passes exactly the libraries that ld.so loads") {
  compare_installs(1000, [](const trial& next) -> comparison {
    const outcome real = next.start({preloader, next.made.plugin.c_str()});
    const outcome own =
        next.start({command, "doctor", "--no-gpu", "--for", next.made.plugin.c_str()});
    return {real, own, (own.status == 0) == (real.status == 0)};
  });
}

TEST_CASE("doctor --for passes exactly the programs that ld.so starts") {
  compare_installs(1000, [](const trial& next) -> comparison {
    const outcome real = next.start({next.made.program.c_str()});
    const outcome own =
        next.start({command, "doctor", "--no-gpu", "--for", next.made.program.c_str()});
    return {real, own, (own.status == 0) == (real.status == 0)};
  });
}
