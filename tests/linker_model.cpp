// The model of ld.so against the real one, on generated installs.
#include <dlfcn.h>

#include <cuload/detail/loader_model/prediction.hpp>
#include <iostream>
#include <map>

#include "linker/own_root.hpp"

USES_PRIVATE_RECORDS;

namespace {

namespace d = cuload::detail;
using namespace generated;

/// The paths that were mapped, or else only that the load failed.
std::string joined(const std::set<std::string>& files) {
  std::string text;
  for (const std::string& file : files) text += file + ' ';
  return text;
}

struct load_result {
  bool failed = false;
  std::set<std::string> files;
  std::string message;
};

load_result result_of(const outcome& real_run) {
  if (real_run.status != 0) return {true, {}, real_run.text};
  return {false, files_in_maps(real_run.text), ""};
}

/// For a failure, the message is what ld.so's must name.
load_result result_of(const d::prediction& predicted) {
  load_result result;
  if (!predicted.problems.empty()) {
    const d::problem& first = predicted.problems.front();
    result.failed = true;
    if (first.kind == d::problem_kind::missing_symbol_version) result.message = first.symbol;
    if (!has(first.library, "$")) result.message += name_of(first.library);
    return result;
  }
  for (const d::library_file* file : predicted.files) {
    if (!has(file->path, "ld-linux")) result.files.insert(real(file->path));
  }
  return result;
}

/// Counts what the installs have covered, and reports each difference.
struct tally {
  unsigned differences = 0;
  unsigned loaded = 0;
  unsigned failed = 0;
  std::map<d::loader_rule, unsigned> by_rule;

  void compare(unsigned seed, const install& made, const d::prediction& predicted,
               const load_result& actual) {
    const load_result expected = result_of(predicted);
    ++(actual.failed ? failed : loaded);
    for (const d::predicted_need& need : predicted.needs) ++by_rule[need.answer.rule];
    if (expected.failed == actual.failed && expected.files == actual.files &&
        has(actual.message, expected.message)) {
      return;
    }
    if (++differences > 3) return;
    std::cout << "seed " << seed << '\n' << made.description;
    std::cout << "ld.so: " << actual.message << joined(actual.files);
    std::cout << "\nmodel: " << (expected.failed ? "fails at " : "") << expected.message << '\n';
    for (const d::predicted_need& need : predicted.needs) {
      std::cout << "  " << need.name << " => " << (need.answer.file ? need.answer.file->path : "")
                << '\n';
    }
  }

  /// No difference, and enough of each outcome and each rule for that to mean something.
  [[nodiscard]] bool passes(const std::vector<d::loader_rule>& rules) {
    const unsigned total = loaded + failed;
    std::cout << loaded << " loaded, " << failed << " failed, " << differences << " differences"
              << std::endl;
    const auto is_covered = [&](d::loader_rule rule) { return by_rule[rule] >= total / 50; };
    return differences == 0 && loaded >= total / 3 && failed >= total / 20 &&
           std::all_of(rules.begin(), rules.end(), is_covered);
  }
};

void compare_start(tally& results, unsigned seed, const install& made) {
  d::os::loader_environment environment;
  environment.program = made.program;
  environment.library_path = made.library_path;
  environment.preload = made.preload;
  environment.working_directory = made.working_directory;
  environment.is_secure = made.is_set_gid;
  const d::process_view process = {{}, {}, environment};
  d::snapshot system(process);
  const d::prediction predicted = d::predict_start(system, system.files.open(made.program));

  fs::current_path(made.working_directory);
  const std::string library_path = "LD_LIBRARY_PATH=" + made.library_path;
  const std::string preload = "LD_PRELOAD=" + made.preload;
  const outcome started =
      execute({made.program.c_str(), nullptr}, {library_path.c_str(), preload.c_str(), nullptr});
  results.compare(seed, made, predicted, result_of(started));
}

/// Loads some library first, so that the plug-in meets a process that is not empty.
bool dlopen_is_as_predicted(tally& results, unsigned seed, const install& made) {
  fs::current_path(made.working_directory);
  const std::string first = made.working_directory + "/liba.so.1";
  dlopen(first.c_str(), RTLD_NOW);
  const std::set<std::string> before = files_in_maps(read_file("/proc/self/maps"));

  const d::process_view process = {d::os::mapped_modules(), {}};
  d::snapshot system(process);
  const d::prediction predicted = d::predict_load(system, made.plugin);
  load_result actual;
  actual.failed = dlopen(made.plugin.c_str(), RTLD_NOW) == nullptr;
  if (actual.failed) actual.message = dlerror();
  for (const std::string& path : files_in_maps(read_file("/proc/self/maps"))) {
    if (before.count(path) == 0) actual.files.insert(path);
  }
  results.compare(seed, made, predicted, actual);
  return !actual.failed;
}

}  // namespace

TEST_CASE("a program starts with the files that the model predicts") {
  for_each_batch(
      count_of_installs(3000), [](unsigned first, unsigned end, const loader_facts& loader) {
        tally results;
        for (unsigned seed = first; seed < end; ++seed)
          compare_start(results, seed, create_install(seed, loader, contents::any_libraries));
        using rule = d::loader_rule;
        return results.passes({rule::none, rule::already_loaded, rule::path, rule::rpath,
                               rule::library_path, rule::runpath, rule::ld_cache,
                               rule::default_directory});
      });
}

TEST_CASE("dlopen maps the files that the model predicts") {
  for_each_batch(count_of_installs(1500),
                 [](unsigned first, unsigned end, const loader_facts& loader) {
                   tally results;
                   for (unsigned seed = first; seed < end; ++seed) {
                     const install made = create_install(seed, loader, contents::any_libraries);
                     const outcome child = output_of_child([&] {
                       tally own;
                       const bool loaded = dlopen_is_as_predicted(own, seed, made);
                       std::cout.flush();
                       _exit(own.differences != 0 ? 2 : static_cast<int>(!loaded));
                     });
                     ++(child.status == 0 ? results.loaded : results.failed);
                     if (WIFEXITED(child.status) && WEXITSTATUS(child.status) <= 1) continue;
                     if (++results.differences <= 3)
                       std::cout << "status " << child.status << ", " << child.text;
                   }
                   return results.passes({});
                 });
}

TEST_CASE("the levels of glibc-hwcaps are those of ld.so, less what GLIBC_TUNABLES turns off") {
  set_variable("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2");
  restart_with_loader_path("");
  const std::string help = run(ask_the_real_loader().interpreter, {"--help"}).text;
  d::strings searched;
  for (const std::string level : {"x86-64-v4", "x86-64-v3", "x86-64-v2"}) {
    if (has(help, level + " (supported, searched)")) searched.push_back(level);
  }
  CHECK(d::os::read_hardware_capabilities().glibc_hwcaps == searched);
}
