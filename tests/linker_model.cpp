// The model of ld.so against the real one, on generated installs.
#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include <cuload/detail/linker/prediction.hpp>
#include <iostream>
#include <map>
#include <sstream>

#include "linker/elf_install.hpp"
#include "support/support.hpp"

namespace {

namespace d = cuload::detail;
namespace fs = std::filesystem;
using generated::install;
using generated::loader_facts;

constexpr gid_t other_group = nobody - 1;

/// The paths that were mapped, or else only that the load failed.
struct load_result {
  bool failed = false;
  std::set<std::string> files;
  std::string message;
};

loader_facts ask_the_real_loader() {
  loader_facts facts;
  facts.interpreter = "/lib64/ld-linux-x86-64.so.2";
  const outcome listed = run(facts.interpreter, {"--list-diagnostics"});
  if (listed.status != 0) skip("it needs ld.so --list-diagnostics, of glibc 2.33 on x86-64");
  std::istringstream lines(listed.text);
  for (std::string line; std::getline(lines, line);) {
    const std::string value(d::trim(d::after(line, "="), "\""));
    if (begins_with(line, "dl_dst_lib=")) facts.lib = value;
    if (begins_with(line, "dl_platform=")) facts.platform = value;
    if (begins_with(line, "path.system_dirs[")) {
      facts.default_directories.push_back(value.substr(0, value.size() - 1));
    }
  }
  return facts;
}

/// A root directory in memory with only ld.so, ldconfig and /proc, which anyone may write to.
std::string make_root(const loader_facts& loader) {
  std::string root = at("root");
  fs::create_directory(root);
  replace_directory(root);
  const std::string ldconfig =
      fs::exists("/sbin/ldconfig.real") ? "/sbin/ldconfig.real" : "/sbin/ldconfig";
  chmod(write_file(root + "/ldconfig", read_file(ldconfig)).c_str(), 0755);
  chmod(write_file(root + loader.interpreter, read_file(loader.interpreter)).c_str(), 0755);
  fs::create_directory(root + "/proc");
  REQUIRE(mount("/proc", (root + "/proc").c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0);
  chmod(root.c_str(), 0777);
  chmod(parent(root + loader.interpreter).c_str(), 0777);
  return root;
}

/// As an ordinary user, so that permissions count. The second group is for set-gid programs.
bool enter_root(const std::string& root) {
  return chroot(root.c_str()) == 0 && chdir("/") == 0 && setgroups(1, &other_group) == 0 &&
         setgid(nobody) == 0 && setuid(nobody) == 0;
}

void remove_install(const loader_facts& loader) {
  fs::current_path("/");
  for (const char* directory : {"/w", "/etc", "/lib", "/usr"}) fs::remove_all(directory);
  for (const std::string& path : files_in(parent(loader.interpreter))) {
    if (path != loader.interpreter) fs::remove_all(path);
  }
}

/// Runs `child`, which must not return, and gives all that it prints.
outcome output_of_child(const std::function<void()>& child) {
  int ends[2] = {};
  if (pipe2(ends, O_CLOEXEC) != 0) std::abort();
  const pid_t pid = fork();
  if (pid == 0) {
    alarm(30);
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    child();
    std::abort();
  }
  close(ends[1]);
  outcome result = {0, ""};
  char buffer[4096];
  for (ssize_t size = 0; (size = read(ends[0], buffer, sizeof buffer)) > 0;) {
    result.text.append(buffer, static_cast<std::size_t>(size));
  }
  close(ends[0]);
  waitpid(pid, &result.status, 0);
  return result;
}

outcome execute(const std::vector<const char*>& arguments,
                const std::vector<const char*>& variables) {
  return output_of_child([&] {
    execve(arguments[0], const_cast<char**>(arguments.data()),
           const_cast<char**>(variables.data()));
  });
}

install create_install(unsigned seed, const loader_facts& loader) {
  remove_install(loader);
  install made = generated::generator(seed, loader).generate();
  if (!made.cache_format.empty()) {
    execute({"/ldconfig", "-X", "-i", "-c", made.cache_format.c_str(), nullptr}, {nullptr});
  }
  for (const std::string& path : made.removed_after_ldconfig) {
    fs::remove(path);
    made.description += "removed after ldconfig: " + path + '\n';
  }
  if (made.is_set_gid) {
    if (chown(made.program.c_str(), nobody, other_group) != 0) std::abort();
    chmod(made.program.c_str(), S_ISGID | 0755);
  }
  return made;
}

/// The files of the install in a listing of /proc/self/maps.
std::set<std::string> files_in_maps(const std::string& maps) {
  std::set<std::string> files;
  std::istringstream lines(maps);
  for (std::string line; std::getline(lines, line);) {
    if (begins_with(line, "ERROR") || !has(line, " /")) continue;
    const std::string path = line.substr(line.find(" /") + 1);
    if (fs::exists(path) && !has(path, "ld-linux")) files.insert(path);
  }
  return files;
}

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
    std::cout << "ld.so: " << actual.message
              << d::join({actual.files.begin(), actual.files.end()}, " ");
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

/// Runs `compare_some` on batches of seeds, each in a child that has a time limit of its own.
void for_each_batch(
    unsigned installs,
    const std::function<bool(unsigned, unsigned, const loader_facts&)>& compare_some) {
  need_private_machine();
  need_unprivileged_user();
  const loader_facts loader = ask_the_real_loader();
  const std::string root = make_root(loader);
  constexpr unsigned batch = 500;
  for (unsigned first = 0; first < installs; first += batch) {
    CHECK(true_in_child([&] {
      alarm(240);  // the usual limit is too short on a busy machine
      return enter_root(root) && compare_some(first, first + batch, loader);
    }));
  }
  umount2(root.c_str(), MNT_DETACH);
}

}  // namespace

TEST_CASE("a program starts with the files that the model predicts") {
  for_each_batch(count_of_installs(3000),
                 [](unsigned first, unsigned end, const loader_facts& loader) {
                   tally results;
                   for (unsigned seed = first; seed < end; ++seed)
                     compare_start(results, seed, create_install(seed, loader));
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
                     const install made = create_install(seed, loader);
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
  strings searched;
  for (const std::string level : {"x86-64-v4", "x86-64-v3", "x86-64-v2"}) {
    if (has(help, level + " (supported, searched)")) searched.push_back(level);
  }
  CHECK(d::os::read_hardware_capabilities().glibc_hwcaps == searched);
}
