// Link stubs on Windows: the programs of stubs/CMakeLists.txt.
#include "support/support.hpp"

namespace {

std::string built(const std::string& name) { return build_path("tests/stubs/" + name); }

}  // namespace

TEST_CASE("a stub throws load_error, and then passes every argument on") {
  const outcome result = run("tests/stubs/stubs_arguments", {built("stand_in")});
  const std::string all = "1 1.5 2 2.5 3 3.5 4 4.5 5 5.5 6 6.5 7 7.5 8 8.5 9 9.5 10 10.5\n";
  CHECK(result.text == "not_found\n" + all + all + "0.25 7 0.75\n");
  CHECK(result.status == 0);
}

TEST_CASE("unchanged source calls the real DLLs through stubs, or gets their statuses") {
  std::string sites;
  for (const std::string& site : wheels("win13")) sites += site + ';';
  CHECK(run("tests/stubs/stubs_unchanged", {}).text == "0 0 CUBLAS_STATUS_NOT_INITIALIZED\n");
  set_variable("PYTHONPATH", sites);
  CHECK(run("tests/stubs/stubs_unchanged", {}).text == "13 12 CUBLAS_STATUS_NOT_INITIALIZED\n");
}

TEST_CASE("the command and CMake write the same stubs for DLLs") {
  strings arguments = {"stubs",  "cublas", "cusolver", "--on-failure",
                       "return", "--only", "--output", at("stubs.cpp")};
  for (const std::string& site : wheels("win13")) {
    arguments.insert(arguments.end(), {"--site-packages", site});
  }
  const outcome result = run("bin/cuload", arguments);
  REQUIRE_MESSAGE(result.status == 0, result.text);
  const std::string written = read_file(at("stubs.cpp"));
  CHECK_HAS(written, "CULOAD_STUB(cusolver, cusolverDnCreate)");
  CHECK((written == read_file(built("stubs_unchanged_stubs_returning_cublas_cusolver.cpp"))));
}
