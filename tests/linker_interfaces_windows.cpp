// The interfaces that users call against Windows' loader, or wine's, on generated installs with
// cudart placed by each of its rules. Some copies lie in System32, so no other test runs meanwhile.
#include "linker/dll_install.hpp"

USES_PRIVATE_RECORDS;

using namespace generated;

TEST_CASE("each DLL that Windows loads has a plan") {
  SetErrorMode(SEM_FAILCRITICALERRORS);
  const strings directories = all_directories();
  const unsigned installs = count_of_installs(1000);
  unsigned loaded_with_cuda = 0;
  for (unsigned seed = 0; seed < installs; ++seed) {
    install made(seed, directories, /*has_cuda=*/true);
    made.create();
    const std::string loaded = load_for_real(made, as_python_loads);
    if (loaded.empty()) continue;
    const auto plan =
        cuload::resolver{search_path::defaults()}.try_resolve(request{}.for_binary(made.root));
    REQUIRE_MESSAGE(plan.has_value(), "seed ", seed, '\n', made.description,
                    plan ? "" : plan.error().message);
    if (!has(loaded, "cudart")) continue;
    ++loaded_with_cuda;
    CHECK(plan->cuda() == 12);
  }
  CHECK(loaded_with_cuda >= installs / 5);
}

TEST_CASE(
    "preload_for and load --for accept each DLL that Windows loads, and the doctor no other") {
  strings directories = all_directories();
  directories.erase(
      std::find(directories.begin(), directories.end(), parent(d::os::executable_path())));
  strings with_program = directories;
  with_program.push_back(at("program"));
  const std::string preloader = at("program/preloader");
  const std::string command = at("program/cuload");
  write_file(preloader + ".exe", read_file(build_path("tests/linker/preloader.exe")));
  write_file(command + ".exe", read_file(build_path("bin/cuload.exe")));
  const unsigned installs = count_of_installs(60);
  unsigned loaded = 0;
  for (unsigned seed = 0; seed < installs; ++seed) {
    // The doctor cannot know in which directory the program is that will load a DLL.
    const bool is_for_doctor = seed % 3 != 0;
    install made(seed, is_for_doctor ? directories : with_program, /*has_cuda=*/true);
    made.create();
    made.enter();
    INFO("seed ", seed, '\n', made.description);
    const bool loads = run(preloader, {made.root}).status == 0;
    const outcome judged = run(command, {"doctor", "--no-gpu", "--for", made.root});
    if (is_for_doctor) CHECK_MESSAGE((judged.status == 0) == loads, judged.text);
    if (!loads) continue;
    ++loaded;
    for (const outcome& done :
         {run(preloader, {made.root, "preload"}), run(command, {"load", "--for", made.root})}) {
      CHECK_MESSAGE(done.status == 0, done.text);
    }
  }
  fs::current_path(fs::u8path(at()).root_path());
  CHECK(loaded >= installs / 3);
  CHECK(loaded < installs);
}
