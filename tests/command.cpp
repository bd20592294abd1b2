// The cuload command.
#include <cusolver_common.h>
#include <nvml.h>

#include <nlohmann/json.hpp>

#include "support/support.hpp"

namespace {

using nlohmann::json;

// Its exit statuses.
constexpr int success = 0;
constexpr int problem_found = 1;
constexpr int usage_error = 2;

outcome run_cuload(const strings& arguments) { return run("bin/cuload", arguments); }

/// Runs the command with --only --json. Checks its exit status, and the keys that are always there.
json run_for_json(strings arguments, int expected_status) {
  arguments.insert(arguments.end(), {"--only", "--json"});
  const outcome result = run_cuload(arguments);
  CHECK_MESSAGE(result.status == expected_status, result.text);
  json output = json::parse(result.text);
  for (const char* key : {"cuda", "libraries", "rejected", "warnings", "error"}) {
    CHECK(output.contains(key));
  }
  CHECK(output["schema"] == 1);
  CHECK(output["ok"] == (expected_status == success));
  return output;
}

/// The cause that a failing command reports.
json cause_of(const strings& arguments, int expected_status = problem_found) {
  return run_for_json(arguments, expected_status)["error"]["cause"];
}

}  // namespace

TEST_CASE("NAME=FILE loads exactly that file, and NAME=VERSION is still a constraint") {
  put_cudart_wheel(at("site"), "12.9.79");
  const std::string own = put("cudart12", at("a=b"), "12.4");
  const json loaded =
      run_for_json({"load", "cudart=" + own, "--site-packages", at("site")}, success);
  CHECK(loaded["libraries"].back()["path"] == own);
  CHECK(cause_of({"load", "cudart=" + at("absent"), "--site-packages", at("site")}) ==
        "unreadable");
  run_for_json({"find", "cudart=12.9", "--site-packages", at("site")}, success);
  CHECK(cause_of({"find", "cudart=12.4", "--site-packages", at("site")}) == "wrong_version");
}

TEST_CASE("find prints the plan and runs no library code") {
  const std::string directory = put_solver(at("a"), 12);
  json found =
      run_for_json({"find", "cuBLAS", ">=12", "--cuda", "cu12", "--path", directory}, success);
  CHECK(found["cuda"] == 12);
  CHECK(found["libraries"][1] == json{{"name", "cublas"},
                                      {"path", join(directory, standin_name("cublas12"))},
                                      {"soname", standin_name("cublas12")},
                                      {"version", nullptr},
                                      {"source", "caller"},
                                      {"include_directories", json::array()}});

  const outcome dirs = run_cuload({"find", "--path", directory, "cusolver", "--only", "--dirs"});
  CHECK(dirs.text == directory + '\n');
  const outcome paths = run_cuload({"find", "cudart", "--path", directory, "--only", "--paths"});
  CHECK(paths.text == join(directory, standin_name("cudart12")) + '\n');
  CHECK(logged("loaded") == 0);

  json loaded = run_for_json({"load", "cublas", "--path", directory}, success);
  CHECK(loaded["libraries"][1]["version"] == "12.1.0");
}

TEST_CASE("a problem exits with 1 and a usage error with 2, and both are reported in JSON") {
  const std::string empty_file = write_file(join(at("a"), standin_name("cudart12")), "");
  json failed = run_for_json({"load", "cudart", "--path", at("a")}, problem_found);
  CHECK(failed["error"]["cause"] == "not_a_library");
  CHECK(failed["rejected"][0]["path"] == empty_file);
  for (const strings& arguments : {strings{"find"},
                                   {"fnd", "cublas"},
                                   {"find", "cubals"},
                                   {"find", "cublas", "--cuda", "x"},
                                   {"find", "cublas", "--bogus"},
                                   {"archs", empty_file, "--device", "8.x"}}) {
    CHECK(cause_of(arguments, usage_error) == "invalid_request");
  }
  for (const char* mistyped : {"8,6", "7.5,8,6", "12,0", "860", "sm_860", "1200", ","}) {
    CHECK(cause_of({"archs", empty_file, "--device", mistyped}, usage_error) == "invalid_request");
  }
  for (const char* devices : {"9", "86,89", "8.6, 9.0", "sm_100,120", "12"}) {
    CHECK(cause_of({"archs", empty_file, "--device", devices}) == "not_a_library");
  }
  CHECK(cause_of({"archs", empty_file}) == "not_a_library");
  CHECK(begins_with(run_cuload({"--version"}).text, "cuload 0."));
}

TEST_CASE("init creates and destroys each handle, or gives the cause") {
  const std::string directory = put_machine({quadro_p4000().with_free_mib(96)});
  json started = run_for_json({"init", "cusolver", "cudnn", "--path", directory}, success);
  CHECK(started["devices"][0]["capability"] == "6.1");
  CHECK(logged("create") == 3);
  CHECK(logged("destroy") == 3);

  set_standin(setting::create_status, CUSOLVER_STATUS_NOT_INITIALIZED);
  json failed = run_for_json({"init", "cusolver", "--path", directory}, problem_found);
  CHECK(failed["error"]["cause"] == "out_of_memory");
  CHECK(failed["devices"][0]["memory"]["free"] == 96 * mebibyte);
}

TEST_CASE("init of a library with no handle checks the driver, the device and NVML") {
  const std::string directory = put_machine({test_gpu{}.with_free_mib(96)});
  json started =
      run_for_json({"init", "nvjitlink", "nvml", "driver", "--path", directory}, success);
  CHECK(started["devices"].size() == 1);
  set_standin(setting::nvml_init_result, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
  CHECK(cause_of({"init", "nvml", "--path", directory}) == "driver_mismatch");
  set_driver_cuda(12, 4);
  CHECK(cause_of({"init", "nvjitlink", "--path", directory}) == "driver_too_old");
  set_gpus({test_gpu{}.with_compute_mode(CU_COMPUTEMODE_PROHIBITED)});
  CHECK(cause_of({"init", "driver", "--path", directory}) == "device_busy");
}

TEST_CASE("the doctor prints only what needs action unless -v asks, and loads no library") {
  const std::string directory = put_machine({test_gpu{}});
  CHECK(run_for_json({"doctor", "--path", directory}, success)["cuda"] == 13);

  put_solver(at("12"), 12);
  const std::string broken = write_file(join(at("12"), standin_name("cudart12")), "text");
  set_variable("CUDA_VISIBLE_DEVICES", "0");
  const outcome result = run_cuload({"doctor", "--only", "--path", directory, "--path", at("12")});
  CHECK(result.status == problem_found);
  CHECK(begins_with(result.text, "problems\n  not_a_library: " + broken));
  CHECK_HAS(result.text, "fix: reinstall");
  CHECK(std::count(result.text.begin(), result.text.end(), '\n') == 3);
  const outcome details =
      run_cuload({"doctor", "-v", "--only", "--path", directory, "--path", at("12")});
  check_has_all(details.text,
                {"A (8.6)", "CUDA_VISIBLE_DEVICES=0", "would load", "several CUDA majors"});
  CHECK(logged("loaded") == 0);
}

TEST_CASE("the doctor survives a driver that crashes") {
  if (on_windows) skip("Windows has no fork, so the doctor calls the driver in its own process");
  const std::string directory = put_machine({test_gpu{}});
  set_standin(setting::cuinit_crashes, 1);
  const outcome result = run_cuload({"doctor", "-v", "--only", "--path", directory});
  CHECK(result.status == problem_found);
  CHECK_HAS(result.text, "the driver or NVML crashed");
  CHECK_HAS(result.text, "would load");
}

TEST_CASE("--python searches that interpreter's sys.path") {
  if (on_windows) skip("there is no Python under wine");
  const std::string cudart = put_cudart_wheel(at("site"), "12.9.79");
  set_variable("PYTHONPATH", at("site"));
  json found =
      run_for_json({"find", "cudart", "--cuda", "12", "--python", "/usr/bin/python3"}, success);
  CHECK(found["libraries"][0]["path"] == cudart);
  json failed = run_for_json({"doctor", "--python", at("absent")}, usage_error);
  CHECK_HAS(failed["error"]["message"].get<std::string>(), "sys.path");
}

TEST_CASE("--python keeps an entry of sys.path that is not UTF-8, or has a comma or a line end") {
  if (on_windows) skip("there is no Python under wine");
  const std::string site = at("caf\xE9,\nsite");
  put_cudart_wheel(site, "12.9.79");
  set_variable("PYTHONPATH", site);
  json found =
      run_for_json({"find", "cudart", "--cuda", "12", "--python", "/usr/bin/python3"}, success);
  CHECK_HAS(found["libraries"][0]["path"].get<std::string>(), ",\nsite/nvidia");
}

TEST_CASE("control characters in a directory name are escaped in the message, JSON and fix") {
  if (on_windows) skip("Windows allows no such name");
  const std::string directory = at("a\033[31m\n\xFF$(x)");
  put("cudart11", directory);
  write_file(directory + "/libcudart.so.12", read_file(standin("cudart11")));
  const outcome result =
      run_cuload({"find", "cudart", "--cuda", "12", "--only", "--path", directory});
  CHECK_FALSE(has(result.text, "\033"));
  CHECK_HAS(result.text, "fix: remove $'" + at("a\\x1b[31m\\x0a\\xff$(x)/libcudart.so.12'"));
  CHECK(cause_of({"find", "cudart", "--cuda", "12", "--path", directory}) == "soname_mismatch");
}

TEST_CASE("colour is used only on a terminal, and NO_COLOR turns it off") {
  if (on_windows) skip("there is no console under wine");
  if (emulated) skip("the emulator is not on the terminal's command line");
  const auto output_on_terminal = [] {
    const strings arguments = {"-c",
                               "import pty, sys; pty.spawn(sys.argv[1:])",
                               build_path("bin/cuload"),
                               "find",
                               "cublas",
                               "--only"};
    return run("/usr/bin/python3", arguments).text;
  };
  set_variable("TERM", "xterm");
  CHECK_HAS(output_on_terminal(), "\033[1;31merror:");
  CHECK_FALSE(has(run_cuload({"find", "cublas", "--only"}).text, "\033"));
  set_variable("NO_COLOR", "1");
  CHECK(begins_with(output_on_terminal(), "error:"));
}

TEST_CASE("loading prints nothing, unless CULOAD_DEBUG is set") {
  const strings arguments = {"load",    "cudart", "--only",
                             "--paths", "--path", put_solver(at("a"), 12)};
  CHECK_FALSE(has(run_cuload(arguments).text, "cuload: "));
  set_variable("CULOAD_DEBUG", "1");
  CHECK_HAS(run_cuload(arguments).text, "cuload: loading " + at("a"));
}

TEST_CASE("run starts nothing if what is named has no plan, or no program is given") {
  const outcome refused = run("bin/cuload", {"run", "cudart", "--only", "--", "hostname"});
  CHECK(refused.status == 1);
  CHECK(begins_with(refused.text, "error: cannot load the CUDA runtime"));
  CHECK(run("bin/cuload", {"run", "cudart"}).status == 2);
}

TEST_CASE(
    "on Windows run puts the chosen directories first on PATH, and says what that cannot do") {
  if (!on_windows) skip("ld.so is redirected");
  const std::string directory = put_solver(at("a"), 12);
  const strings start = {"run", "cudart", "--only", "--path", directory, "--", "cmd", "/c"};
  strings arguments = start;
  arguments.insert(arguments.end(), {"set", "PATH"});
  check_has_all(run("bin/cuload", arguments).text,
                {"=" + directory + ';', "all that Windows allows"});
  arguments = start;
  arguments.insert(arguments.end(), {"exit", "42"});
  CHECK(run("bin/cuload", arguments).status == 42);
}

TEST_CASE("on Windows run finds a program as the shell does, and only appends to PATH unasked") {
  if (!on_windows) skip("execvp finds it");
  // This one has the name of a program beside the command, as a venv's Python has.
  write_file(at("Scripts/cuload.cmd"),
             "@echo from PATH [%~1] [%~2]\r\n@set PATH\r\n@exit /b 7\r\n");
  const std::string path = at("Scripts") + ';' + std::getenv("PATH");
  set_variable("PATH", path);
  const std::string directory = put_solver(at("toolkit"), 12);
  set_variable("CUDA_PATH", directory);
  const outcome done = run("bin/cuload", {"run", "--", "cuload", "a b", "c"});
  CHECK(done.status == 7);
  check_has_all(done.text, {"from PATH [a b] [c]", '=' + path + ';' + directory + '\n'});
  CHECK_FALSE(has(done.text, "warning"));
  CHECK(run("bin/cuload", {"run", "--", "no-such-program"}).status == 127);
}
