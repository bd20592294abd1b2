// The cuload command.
#include <nlohmann/json.hpp>

#include "support/support.hpp"

namespace {

using nlohmann::json;

json answer(strings arguments, int status) {
  arguments.insert(arguments.end(), {"--only", "--json"});
  const outcome ran = run("bin/cuload", arguments);
  CHECK_MESSAGE(ran.status == status, ran.text);
  json data = json::parse(ran.text);
  for (const char* key : {"cuda", "libraries", "rejected", "warnings", "error"})
    CHECK(data.contains(key));
  CHECK(data["schema"] == 1);
  CHECK(data["ok"] == (status == 0));
  return data;
}

}  // namespace

TEST_CASE("find prints the plan and runs no library code") {
  const std::string folder = put_solver(at("a"), 12);
  json found = answer({"find", "cuBLAS", ">=12", "--cuda", "cu12", "--path", folder}, 0);
  CHECK(found["cuda"] == 12);
  CHECK(found["libraries"][1] == json{{"name", "cublas"},
                                      {"path", join(folder, name_of(standin("cublas12")))},
                                      {"soname", name_of(standin("cublas12"))},
                                      {"version", nullptr},
                                      {"source", "caller"}});
  CHECK(run("bin/cuload", {"find", "--path", folder, "cusolver", "--only", "--dirs"}).text ==
        folder + '\n');
  CHECK(run("bin/cuload", {"find", "cudart", "--path", folder, "--only", "--paths"}).text ==
        join(folder, name_of(standin("cudart12"))) + '\n');
  CHECK(logged("loaded") == 0);
  CHECK(answer({"load", "cublas", "--path", folder}, 0)["libraries"][1]["version"] == "12.1.0");
}

TEST_CASE("a problem is status 1, and a wrong call status 2, in JSON too") {
  const std::string empty = write_file(join(at("a"), name_of(standin("cudart12"))), "");
  json failed = answer({"load", "cudart", "--path", at("a")}, 1);
  CHECK(failed["error"]["cause"] == "not_a_library");
  CHECK(failed["rejected"][0]["path"] == empty);
  for (const strings& wrong : {strings{"find"},
                               {"fnd", "cublas"},
                               {"find", "cubals"},
                               {"find", "cublas", "--cuda", "x"},
                               {"find", "cublas", "--bogus"},
                               {"archs", empty, "--device", "8.x"}}) {
    CHECK(answer(wrong, 2)["error"]["cause"] == "invalid_request");
  }
  CHECK(answer({"archs", empty}, 1)["error"]["cause"] == "not_a_library");
  CHECK(run("bin/cuload", {"--version"}).text.rfind("cuload 0.", 0) == 0);
}

TEST_CASE("init creates and destroys each handle, or gives the cause") {
  const std::string folder = put_machine("Quadro P4000,6,1,8192,96,0");
  CHECK(answer({"init", "cusolver", "cudnn", "--path", folder}, 0)["devices"][0]["capability"] ==
        "6.1");
  CHECK(logged("create") == 3);
  CHECK(logged("destroy") == 3);
  set_variable("STANDIN_CREATE", "1");
  json failed = answer({"init", "cusolver", "--path", folder}, 1);
  CHECK(failed["error"]["cause"] == "out_of_memory");
  CHECK(failed["devices"][0]["memory"]["free"] == 96U << 20U);
}

TEST_CASE("init of a library with no handle goes by the driver, the device and NVML") {
  const std::string folder = put_machine("A,8,6,8192,96,0");
  CHECK(answer({"init", "nvjitlink", "nvml", "driver", "--path", folder}, 0)["devices"].size() ==
        1);
  set_variable("STANDIN_NVML", "18");
  CHECK(answer({"init", "nvml", "--path", folder}, 1)["error"]["cause"] == "driver_mismatch");
  set_variable("STANDIN_CUDA", "12040");
  CHECK(answer({"init", "nvjitlink", "--path", folder}, 1)["error"]["cause"] == "driver_too_old");
  set_variable("STANDIN_GPUS", "A,8,6,8192,8000,2");
  CHECK(answer({"init", "driver", "--path", folder}, 1)["error"]["cause"] == "device_busy");
}

TEST_CASE("the doctor puts problems first, on one screen, and loads no library") {
  const std::string folder = put_machine("A,8,6,8192,8000,0");
  CHECK(answer({"doctor", "--path", folder}, 0)["cuda"] == 13);
  put_solver(at("12"), 12);
  const std::string broken = write_file(join(at("12"), name_of(standin("cudart12"))), "text");
  set_variable("CUDA_VISIBLE_DEVICES", "0");
  const outcome ran = run("bin/cuload", {"doctor", "--only", "--path", folder, "--path", at("12")});
  CHECK(ran.status == 1);
  CHECK(ran.text.rfind("problems\n  not_a_library: " + broken, 0) == 0);
  for (const char* part :
       {"fix: reinstall", "A (8.6)", "CUDA_VISIBLE_DEVICES=0", "would load", "several CUDA majors"})
    CHECK_HAS(ran.text, part);
  CHECK(std::count(ran.text.begin(), ran.text.end(), '\n') < 40);
  CHECK(logged("loaded") == 0);
}

TEST_CASE("the doctor survives a driver that crashes") {
  if (on_windows) skip("Windows has no fork, so the driver is asked in the doctor's own process");
  const std::string folder = put_machine("A,8,6,8192,8000,0");
  set_variable("STANDIN_INIT", "crash");
  const outcome ran = run("bin/cuload", {"doctor", "--only", "--path", folder});
  CHECK(ran.status == 1);
  CHECK_HAS(ran.text, "the driver or NVML crashed");
  CHECK_HAS(ran.text, "would load");
}

TEST_CASE("--python searches that interpreter's sys.path") {
  if (on_windows) skip("there is no Python under wine");
  const std::string path =
      put_wheel(at("site"), "nvidia_cuda_runtime_cu12", "12.9.79", "cuda_runtime", {"cudart12"});
  set_variable("PYTHONPATH", at("site"));
  CHECK(answer({"find", "cudart", "--cuda", "12", "--python", "/usr/bin/python3"},
               0)["libraries"][0]["path"] == path);
  CHECK_HAS(answer({"doctor", "--python", at("absent")}, 2)["error"]["message"].get<std::string>(),
            "sys.path");
}

TEST_CASE("a hostile folder name stays text in the message, the JSON and the fix") {
  if (on_windows) skip("Windows allows no such name");
  const std::string folder = at("a\033[31m\n\xFF$(x)");
  put("cudart11", folder);
  write_file(folder + "/libcudart.so.12", read_file(standin("cudart11")));
  const outcome ran =
      run("bin/cuload", {"find", "cudart", "--cuda", "12", "--only", "--path", folder});
  CHECK_FALSE(has(ran.text, "\033"));
  CHECK_HAS(ran.text, "fix: remove $'" + at("a\\x1b[31m\\x0a\\xff$(x)/libcudart.so.12'"));
  CHECK(answer({"find", "cudart", "--cuda", "12", "--path", folder}, 1)["error"]["cause"] ==
        "soname_mismatch");
}

TEST_CASE("colour is for a terminal only, and NO_COLOR is honoured") {
  if (on_windows) skip("there is no console under wine");
  const auto on_terminal = [] {
    return run("/usr/bin/python3", {"-c", "import pty, sys; pty.spawn(sys.argv[1:])",
                                    build_path("bin/cuload"), "find", "cublas", "--only"})
        .text;
  };
  if (emulated) skip("the emulator is not on the terminal's command line");
  set_variable("TERM", "xterm");
  CHECK_HAS(on_terminal(), "\033[1;31merror:");
  CHECK_FALSE(has(run("bin/cuload", {"find", "cublas", "--only"}).text, "\033"));
  set_variable("NO_COLOR", "1");
  CHECK(on_terminal().rfind("error:", 0) == 0);
}

TEST_CASE("loading prints nothing, unless CULOAD_DEBUG asks") {
  const strings line = {"load", "cudart", "--only", "--paths", "--path", put_solver(at("a"), 12)};
  CHECK_FALSE(has(run("bin/cuload", line).text, "cuload: "));
  set_variable("CULOAD_DEBUG", "1");
  CHECK_HAS(run("bin/cuload", line).text, "cuload: loading " + at("a"));
}
