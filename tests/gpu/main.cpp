// What only a GPU can show. Usage: gpu_tests NAME DIRECTORY [ARGUMENT...], where DIRECTORY contains
// fat binaries of device/kernel.cu. Exit status 77 means skipped. Without a GPU every test fails.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <set>

#include "support.hpp"

namespace {

struct test {
  void (*run)(const strings&);
  bool is_step = false;  // of another test, or of frameworks.py
};

const std::map<std::string, test>& all_tests() {
  static const std::map<std::string, test> tests = {
      {"handles", {handles}},
      {"product", {product}},
      {"named_devices", {named_devices}},
      {"pool", {pool}},
      {"pool_on_full_card", {pool_on_full_card}},
      {"doctor_and_init", {doctor_and_init}},
      {"split_wheels", {split_wheels}},
      {"full_card", {full_card}},
      {"full_card_without_context", {full_card_without_context}},
      {"fork", {fork_after_init}},
      {"thresholds", {thresholds}},
      {"sticky_error", {sticky_error}},
      {"verdicts", {verdicts}},
      {"driver_off_the_path", {driver_off_the_path}},
      {"predict", {print_prediction, true}},
      {"create", {create_in_fresh_process, true}},
      {"create_with_context", {create_with_context, true}},
      {"compile_ptx", {compile_ptx, true}}};
  return tests;
}

}  // namespace

int run_self(const strings& arguments) {
  strings words = {"gpu_tests"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  std::cout.flush();
  pid_t child = 0;
  int status = 0;
  const int error =
      posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, pointers.data(), environ);
  require(error == 0 && waitpid(child, &status, 0) == child, "this program starts again");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

strings mapped_files(const std::string& part) {
  std::set<std::string> paths;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(part) != std::string::npos) paths.insert(line.substr(line.find('/')));
  }
  return {paths.begin(), paths.end()};
}

int main(int count, char** arguments) {
  if (count < 3 || all_tests().count(arguments[1]) == 0) return 2;
  const test& chosen = all_tests().at(arguments[1]);
  try {
    chosen.run({arguments + 2, arguments + count});
    if (!chosen.is_step) std::cout << "PASSED " << arguments[1] << '\n';
  } catch (const skipped& reason) {
    std::cout << "SKIPPED " << arguments[1] << ": " << reason.what() << '\n';
    return 77;
  } catch (const std::exception& problem) {
    std::cout << (chosen.is_step ? "" : "FAILED ") << arguments[1] << ": " << problem.what()
              << '\n';
    return 1;
  }
}
