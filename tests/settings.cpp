// An explicit setting that cannot be used is always a warning.
#include "support/support.hpp"

namespace {

const std::string separator = on_windows ? ";" : ":";
const std::string lib = on_windows ? "bin" : "lib64";
const std::string site = on_windows ? "Lib/site-packages" : "lib/python3.12/site-packages";

/// A search path whose first directory has all that is needed, the driver included.
search_path healthy() {
  put("driver", at("healthy"));
  put("cudart12", at("healthy"));
  return defaults_without_system().prepend(at("healthy"));
}

strings warnings_of(const search_path& paths) {
  return plan_of(paths, request{}.need("cudart")).warnings();
}

std::string only_warning(const search_path& paths) {
  const strings warnings = warnings_of(paths);
  REQUIRE(warnings.size() == 1);
  return warnings[0];
}

void check_no_warning(const search_path& paths) {
  for (const std::string& warning : warnings_of(paths)) FAIL_CHECK(warning);
}

std::string warning_for(const std::string& variable, const std::string& value) {
  set_variable(variable, value);
  std::string warning = only_warning(healthy());
  unset_variable(variable);
  CHECK_HAS(warning, variable);
  return warning;
}

std::string in_quotes(const std::string& path) { return '"' + path + '"'; }

}  // namespace

TEST_CASE("a misspelt directory is a warning, with the one that was meant") {
  put("cudart13", at("toolkits/cuda-13.0/" + lib));
  check_has_all(warning_for("CULOAD_PATH", at("toolkits/cuad-13.0/" + lib)),
                {in_quotes(at("toolkits/cuad-13.0/" + lib)) + " does not exist",
                 "Did you mean " + in_quotes(at("toolkits/cuda-13.0/" + lib))});
  CHECK_HAS(warning_for("CULOAD_PATH", at("nothing/like/it")), "Correct it, or remove it");

  // Of two that are equally near, neither is suggested.
  put("cudart13", at("toolkits/cuda-13.1/" + lib));
  CHECK_FALSE(has(warning_for("CULOAD_PATH", at("toolkits/cuda-13.2")), "Did you mean"));
}

TEST_CASE("a tilde that no shell has expanded is a warning, with the full path") {
  set_variable("USERPROFILE", at("home"));
  check_has_all(warning_for("CULOAD_PATH", "~/x"), {"only a shell", in_quotes(at("home/x"))});
  CHECK_HAS(warning_for("CULOAD_LIBRARY_NCCL", "~/x"), in_quotes(at("home/x")));
  CHECK_FALSE(has(warning_for("CULOAD_PATH", "~someone/x"), at("home")));
}

TEST_CASE("a file where a directory belongs is a warning, and so is the reverse") {
  const std::string file = put("cudart13", at("other"));
  check_has_all(warning_for("CULOAD_PATH", file),
                {"is a file", "Write " + in_quotes(at("other")), "CULOAD_LIBRARY_CUDART"});
  CHECK_HAS(warning_for("CULOAD_PATH", join(file, "below")), "does not exist");
  check_has_all(warning_for("CULOAD_LIBRARY_NCCL", at("other")), {"is a directory", "CULOAD_PATH"});
}

TEST_CASE("directories that are joined by the wrong separator are a warning") {
  put("nccl", at("a"));
  put("greeter", at("b"));
  CHECK_HAS(warning_for("CULOAD_PATH", at("a") + ',' + at("b")),
            "Write " + in_quotes(at("a") + separator + at("b")));
  CHECK_HAS(only_warning(healthy().append(at("a") + separator + at("b"))), "one at a time");
}

TEST_CASE("a directory with no library is a warning, with the install that it is in") {
  write_file(at("empty/notes.txt"), "");
  CHECK_HAS(warning_for("CULOAD_PATH", at("empty")), "contains no library");

  put("cudart13", at("toolkit/" + lib));
  write_file(at("toolkit/include/cuda.h"), "");
  CHECK_HAS(warning_for("CULOAD_PATH", at("toolkit/include")),
            "such as " + in_quotes(at("toolkit")));

  put_cudart_wheel(at("venv/" + site), "12.9.79");
  const std::string meant = "such as " + in_quotes(at("venv/" + site));
  CHECK_HAS(warning_for("CULOAD_PATH", at("venv")), meant);
  CHECK_HAS(warning_for("CULOAD_PATH", at("venv/" + site + "/nvidia")), meant);
  check_has_all(only_warning(healthy().prepend_site_packages(at("venv"))),
                {"contains no Python package", meant});
}

TEST_CASE("a directory that the search never came to is checked too") {
  const cuload::plan plan = plan_of(healthy().append(at("absent")), request{}.need("cudart"));
  for (const cuload::searched_place& where : plan.searched()) CHECK(where.path != at("absent"));
  REQUIRE(plan.warnings().size() == 1);
  CHECK_HAS(plan.warnings()[0], in_quotes(at("absent")));

  CHECK_HAS(only_warning(healthy().append_site_packages(at("absent"))), in_quotes(at("absent")));
  CHECK_HAS(only_warning(healthy().prepend_site_packages({at("absent")})), in_quotes(at("absent")));
}

TEST_CASE("the warning reaches a loaded set, and a failure") {
  set_variable("CULOAD_PATH", at("absent"));
  const search_path paths = healthy();  // once: Windows cannot rewrite a file that is loaded
  CHECK_HAS(load_from(paths, request{}.need("cudart")).warnings().at(0), "CULOAD_PATH");
  CHECK_HAS(failure_of(paths, request{}.need("cufft")).warnings.at(0), "CULOAD_PATH");
}

TEST_CASE("a variable that names no library, or is misspelt, is a warning") {
  const std::string file = write_file(at("file.bin"), "");
  CHECK_HAS(warning_for("CULOAD_LIBRARY_CUDN", file), "Did you mean CULOAD_LIBRARY_CUDNN?");
  CHECK_HAS(warning_for("CULOAD_LIBRARY_CUDA", file), "Did you mean CULOAD_LIBRARY_DRIVER?");
  CHECK_HAS(warning_for("CULOAD_LIBRARY_PATH", at()), "Did you mean CULOAD_PATH?");
  CHECK_HAS(warning_for("CULOAD_LIBRARY_ANYTHING", put("cublas12", at("cublas"))),
            "CULOAD_LIBRARY_CUBLAS");
  CHECK_FALSE(has(warning_for("CULOAD_LIBRARY_ANYTHING", file), "Did you mean"));
  CHECK_HAS(warning_for("CULOAD_PATHS", at()), "Did you mean CULOAD_PATH?");
  CHECK_HAS(warning_for("CULOAD_LIB_NCCL", file), "Did you mean CULOAD_LIBRARY_NCCL?");
  CHECK_HAS(warning_for("CULOAD_LIBRARY_NCCL", at("absent")), "does not exist");
}

TEST_CASE("a broken file in a named directory is a warning when another copy is taken") {
  const std::string broken = write_file(join(at("named"), standin_name("cudart12")), "");
  set_variable("CULOAD_PATH", at("named"));
  set_variable("CUDA_HOME", parent(put("cudart12", at("toolkit"))));
  check_has_all(only_warning(defaults_without_system()), {broken + " is empty", at("toolkit")});
}

TEST_CASE("a wrong CUDA_HOME is a warning only if a later source is used") {
  set_variable("CUDA_HOME", at("absent"));
  set_variable("NCCL_HOME", at("absent"));
  check_no_warning(healthy());
  set_variable("PYTHONUSERBASE", at("user"));
  put_cudart_wheel(at(on_windows ? "user/Python312/site-packages" : "user/" + site), "12.9.79");
  CHECK_HAS(only_warning(defaults_without_system()), "CUDA_HOME: " + in_quotes(at("absent")));
}

TEST_CASE("what is normal is no warning") {
  const strings sys_path = {"", at("python312.zip"), write_file(at("some.egg"), ""), at()};
  set_variable(on_windows ? "PATH" : "LD_LIBRARY_PATH", at("stale"));
  set_variable("PYTHONPATH", at("stale"));
  set_variable("CULOAD_CACHE", at("stale"));
  set_variable("CULOAD_LIBRARY_CUBLAS", "");
  // Settings for the libraries of another request.
  set_variable("CULOAD_LIBRARY_NCCL", put("nccl", at("others")));
  set_variable("CULOAD_LIBRARY_GREETER", put("greeter", at("others")));
  set_variable("CULOAD_LIBRARY_CUDNN_OPS", put("cudnn_ops", at("others")));
  put("nccl", at("archives/nccl-archive/lib"));
  put("zlib", at("zlib"));
  put_cublas_wheel(at("wheels"), "12.9.2");
  set_variable("CULOAD_PATH", separator + in_quotes(at("others")) + separator + at("archives") +
                                  separator + at("zlib") + separator + at("wheels") + separator);
  write_file(at("no_cuda/numpy-2.0.dist-info/RECORD"), "");
  check_no_warning(healthy().prepend_site_packages(sys_path).append_site_packages(at("no_cuda")));

  // A program may switch the variables off.
  set_variable("CULOAD_PATH", at("absent"));
  set_variable("CULOAD_LIBRARY_CUDN", at("absent"));
  check_no_warning(healthy().remove(cuload::source::override));
}

TEST_CASE("a long list of unusable directories gives few warnings") {
  search_path paths = defaults_without_system();
  for (int i = 0; i < 1000; ++i) paths.append(at("absent" + std::to_string(i)));
  const strings warnings = warnings_of(paths.append(parent(put("cudart12", at("last")))));
  REQUIRE(warnings.size() == 9);
  CHECK_HAS(warnings.back(), "992 more");
}

TEST_CASE("the command prints these warnings without being asked") {
  const std::string command = "bin/cuload";
  if (read_file(build_path(on_windows ? command + ".exe" : command)).empty()) {
    skip("the command is not built");
  }
  set_variable("CUDA_HOME", parent(put("cudart12", at("toolkit"))));
  for (const std::string flag : {"--path", "--site-packages"}) {
    const outcome done = run(command, {"find", "cudart", flag, at("absent")});
    CHECK(done.status == 0);
    CHECK_HAS(done.text, "warning: " + in_quotes(at("absent")) + " does not exist");
  }
  set_variable("CULOAD_PATH", at("absent"));
  CHECK_HAS(run(command, {"doctor"}).text, "CULOAD_PATH: " + in_quotes(at("absent")));
}
