// The model of Windows' loader against the real one, or wine's, on generated installs.
#include <cuload/detail/loader_model/prediction.hpp>
#include <map>

#include "linker/dll_install.hpp"

USES_PRIVATE_RECORDS;

namespace {

using namespace generated;

std::string files_of(const d::prediction& predicted) {
  if (!predicted.problems.empty()) return {};
  std::set<std::string> files;
  for (const d::library_file* file : predicted.files) files.insert(d::lower(file->path));
  return with_spaces(files);
}

d::prediction predict(d::snapshot& system, const install& made, d::load_time time) {
  if (time == d::load_time::run_time) return d::predict_load(system, made.root);
  return d::predict_start(system, system.files.open(made.root));
}

/// With no flags, LoadLibraryExW uses the order in which a program's own imports are found.
void compare(d::load_time time, DWORD flags, const std::vector<d::loader_rule>& rules) {
  SetErrorMode(SEM_FAILCRITICALERRORS);
  const strings directories = all_directories();
  const unsigned installs = count_of_installs(200);
  std::map<d::loader_rule, unsigned> by_rule;
  unsigned loaded = 0;
  for (unsigned seed = 0; seed < installs; ++seed) {
    install made(seed, directories);
    made.create();
    d::process_view process = {d::os::mapped_modules(), {}};
    if (time == d::load_time::start) process.environment = made.environment;
    std::string expected;
    {
      d::snapshot system(process);
      const d::prediction predicted = predict(system, made, time);
      for (const d::predicted_need& need : predicted.needs) ++by_rule[need.answer.rule];
      expected = files_of(predicted);
    }
    const std::string actual = load_for_real(made, flags);
    REQUIRE_MESSAGE(actual == expected, "seed ", seed, ", ", made.root, "\n", made.description);
    if (!actual.empty()) ++loaded;
  }
  CHECK(loaded >= installs / 3);
  CHECK(loaded < installs);
  for (const d::loader_rule rule : rules) CHECK(by_rule[rule] >= installs / 50);
}

using rule = d::loader_rule;

}  // namespace

TEST_CASE("a DLL that cuload loads gets the imports that the model predicts") {
  compare(d::load_time::run_time, as_python_loads,
          {rule::none, rule::already_loaded, rule::dll_directory, rule::program_directory,
           rule::added_directory, rule::default_directory});
}

TEST_CASE("the standard search order gives the imports that the model predicts") {
  compare(d::load_time::start, 0,
          {rule::already_loaded, rule::program_directory, rule::default_directory,
           rule::working_directory, rule::library_path});
}
