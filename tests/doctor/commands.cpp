// `cuload doctor -- COMMAND`, on real programs under the real ld.so.
#include "support.hpp"

namespace {

/// A program that opens each of its arguments, and ends with `status` whatever comes of that.
std::string put_opener(int status) {
  return compile("opener" + std::to_string(status),
                 "#include <dlfcn.h>\n#include <stdio.h>\nint main(int count, char** words) {"
                 "for (int i = 1; i < count; ++i) dlopen(words[i], RTLD_NOW);"
                 "puts(\"its own output\"); return " +
                     std::to_string(status) + "; }");
}

json watched(strings command) {
  command.insert(command.begin(), "--");
  return looking_doctor(command);
}

}  // namespace

TEST_CASE("a command's output is passed through, and what it has loaded is listed") {
  put_driver();
  const std::string cudart = put("cudart12", at("lib"));
  const std::string opener = put_opener(0);
  CHECK(run("bin/cuload", {"doctor", "--", opener, cudart}).text ==
        "its own output\n" + opener + "  CUDA 12  ok\nno problem found\n");
  const json report = watched({opener, cudart, "--json"});
  CHECK(report["programs"][0]["evidence"] == "watched");
  CHECK(report["programs"][0]["libraries"][0]["path"] == cudart);
  CHECK(report["command"]["exit_status"] == 0);
  CHECK(json::accept(
      run_shell(build_path("bin/cuload") + " doctor --json -- " + opener + " 2>/dev/null").text));
}

TEST_CASE("a library that a command did not find is a problem, though it hid the error") {
  put_venv();
  const std::string opener = put_opener(0);
  check_says(only_problem_in(watched({opener, "libcublas.so.12"}))["message"],
             "it needs cuBLAS for CUDA 12");
  put_cublas_wheel(site(), "12.9.2.10");
  const std::string fix = only_problem_in(watched({opener, "libcublas.so.12"}))["fix"];
  CHECK(fix == "cuload run libcublas.so.12 --cuda 12 -- COMMAND");
  CHECK(watched({build_path("bin/cuload"), "run", "libcublas.so.12", "--cuda", "12", "--", opener,
                 "libcublas.so.12"})["ok"] == true);
}

TEST_CASE("a name that a command only tries before another is no problem, and nor is NCCL") {
  put_driver();
  put_on_loader_path(put_solver(at("lib"), 12));
  const json report =
      watched({put_opener(0), "libcublas.so.13", "libcublas.so.12", "libnccl.so.2"});
  CHECK(report["programs"][0]["verdict"] == "ok");
  check_says(report["notes"].at(0), "libnccl.so.2");
}

TEST_CASE("an extension module that fails is not made good by another package's of the same name") {
  put_driver();
  const std::string healthy = write_file(at("plain/_C.so"), shared_object(""));
  const std::string broken =
      write_file(at("fancy/_C.so"), library_with_runpath({"libcudart.so.12"}, "/nowhere"));
  check_says(only_problem_in(watched({put_opener(0), healthy, broken}))["message"],
             "it needs the CUDA runtime for CUDA 12");
}

TEST_CASE("a command whose libraries show no CUDA has that of its wheel's name") {
  put_venv();
  put_package("arrays_cuda12x-1.0", {},
              {{"arrays/_tensor.so", library_with_runpath({"libcutensor.so.2"}, "/nowhere")}});
  const json report = watched({put_opener(1), join(site(), "arrays/_tensor.so")});
  check_says(only_problem_in(report)["fix"], "cutensor-cu12");
}

TEST_CASE("a plug-in that fails is a problem, unless its build for another CUDA loads") {
  put_driver();
  put_on_loader_path(parent(put("cudart12", at("lib"))));
  const std::string newer =
      write_file(at("cuda_v13/libbackend.so"), library_with_rpath({"libcudart.so.13"}, ""));
  const std::string older =
      write_file(at("cuda_v12/libbackend.so"), library_with_rpath({"libcudart.so.12"}, ""));
  const std::string opener = put_opener(0);
  check_says(only_problem_in(watched({opener, newer}))["message"], "the CUDA runtime for CUDA 13");
  CHECK(watched({opener, newer, older})["ok"] == true);
}

TEST_CASE("a program behind a launcher is judged with the launcher's variables") {
  put_driver();
  const std::string good = parent(real_file("cu129", "libcublas.so.12"));
  const std::string old =
      parent(link(real_file("cu121", "libcublasLt.so.12"), at("old/libcublasLt.so.12")));
  const std::string launcher = put_script(
      "launcher", "export LD_LIBRARY_PATH=" + old + ":$LD_LIBRARY_PATH\nls / >/dev/null; exec " +
                      put_opener(0) + " \"$@\"");
  const json problem = only_problem_in(watched({launcher, join(good, "libcublas.so.12")}));
  CHECK(problem["program"] == at("opener0"));
  check_says(problem["message"], "the entry " + old + " of LD_LIBRARY_PATH");
  check_says(problem["fix"], "where the command or its launcher sets that");
}

TEST_CASE("a program that cannot start for a missing library is told which") {
  put_driver();
  const json report = watched({put_program({"libcudart.so.12"}, "")});
  CHECK(report["command"]["exit_status"] == 127);
  check_says(only_problem_in(report)["message"], "it needs the CUDA runtime for CUDA 12");
}

TEST_CASE("a function that is missing at its first call is named") {
  put_driver();
  const std::string cudart = put("cudart12", at("lib"));
  const std::string library =
      write_file(at("lib/libwork.so"), shared_object("void gone(void); void work(void) { gone(); }",
                                                     {cudart, "-Wl,-z,lazy,-rpath," + at("lib")}));
  const std::string program = compile("app", "void work(void); int main(void) { work(); }",
                                      {library, "-Wl,--allow-shlib-undefined"});
  check_says(only_problem_in(watched({program}))["message"], library + " needs gone");
}

TEST_CASE("a command that fails gets the least free memory, and who had the rest") {
  put_driver();
  set_gpus({test_gpu{}.with_free_mib(700)});
  set_standin(setting::other_processes, 1);
  set_standin(setting::other_process_mib, 7000);
  const std::string solver = join(put_solver(at("lib"), 12), "libcusolver.so.11");
  put_on_loader_path(at("lib"));
  const json report = watched({put_opener(1), solver});
  CHECK(only_problem_in(report)["cause"] == "out_of_memory");
  check_has_all(report["summary"], {"700 MiB free of 8.00 GiB", "(pid 4200042) had 6.84 GiB"});
}

TEST_CASE("memory that was short only while a command ran is the likely cause of its failure") {
  put_driver();
  const std::string marker = at("is_full");
  set_variable(setting::full_while_exists, marker);
  const std::string cudart = put("cudart12", at("lib"));
  const std::string job = put_script(
      "job", "touch " + marker + "; sleep 1; rm " + marker + "; " + put_opener(1) + ' ' + cudart);
  const json problem = only_problem_in(watched({job}));
  CHECK(problem["cause"] == "out_of_memory");
  check_says(problem["message"], "the likely cause is that device 0 had only 0 MiB free");
}

TEST_CASE("a command that fails or loads nothing of CUDA's is never ok") {
  put_driver();
  const json idle = watched({"true"});
  CHECK(idle["programs"][0]["verdict"] == "unknown");
  check_says(idle["programs"][0]["reason"], "it loaded nothing of CUDA's");
  check_says(only_problem_in(watched({"false"}))["message"], "the command failed (exit status 1)");
  CHECK(watched({put_script("killed", "kill -SEGV $$")})["command"]["signal"] ==
        "Segmentation fault");
  const std::string untraced = compile("static", "int main(void) {}", {"-static"});
  check_says(watched({untraced})["programs"][0]["reason"], "what it loaded was not seen");
}

TEST_CASE("a command of conda's build for the CPU gets the build for CUDA") {
  put_driver();
  const std::string program = write_program(at("conda/bin/mapper"), "#!/bin/sh\n");
  write_file(at("conda/conda-meta/mapper-3.10-cpu_h1234_0.json"), R"({"files": ["bin/mapper"]})");
  const json problem = only_problem_in(watched({program}));
  check_says(problem["message"], "mapper: this build has no CUDA");
  check_says(problem["fix"], "mapper=*=*cuda*");
}

TEST_CASE("a command that is not there, or that comes with --static, is a usage error") {
  CHECK(run("bin/cuload", {"doctor", "--", "no-such-program"}).status == 2);
  CHECK(run("bin/cuload", {"doctor", "--static", "--", "true"}).status == 2);
}

TEST_CASE("a child that Python forks is watched too") {
  const active_venv env;
  const std::string script =
      write_file(at("fork.py"),
                 "import ctypes, os\nif os.fork() == 0:\n  try: ctypes.CDLL('libcufft.so.11')\n  "
                 "finally: os._exit(0)\nos.wait()");
  check_says(only_problem_in(watched({env.python, script}))["message"], "it needs cuFFT");
}

TEST_CASE("a command that meets a damaged driver before the machine's own has that named") {
  put_driver();
  const std::string damaged = write_file(at("first/libcuda.so.1"), std::string(999, 'x'));
  set_variable("LD_LIBRARY_PATH", parent(damaged) + ':' + at("driver"));
  const json problem = only_problem_in(watched({put_opener(1), "libcuda.so.1"}));
  check_says(problem["message"], damaged);
  CHECK(problem["fix"] == "export LD_LIBRARY_PATH=" + at("driver"));
}

TEST_CASE("a load is seen while another fork is writing its search path to the same trace") {
  put_venv();
  std::string long_path;
  for (int index = 0; index < 200; ++index)
    long_path += parent(write_file(at("empty/" + std::to_string(index) + "/file"), "")) + ':';
  set_variable("LD_LIBRARY_PATH", long_path + std::getenv("LD_LIBRARY_PATH"));
  const std::string forker = compile(
      "forker",
      "#include <dlfcn.h>\n#include <unistd.h>\n#include <sys/wait.h>\n"
      "int main(int count, char** words) {"
      "if (fork() == 0) { for (int i = 0; i < 100; ++i) dlopen(\"libabsent.so\", RTLD_NOW); "
      "_exit(0); }"
      "usleep(5000); for (int i = 1; i < count; ++i) dlopen(words[i], RTLD_NOW); wait(0); }");
  check_has_all(only_problem_in(watched(
                    {forker, "libcublas.so.12", "libcufft.so.11", "libcusparse.so.12"}))["message"],
                {"cuBLAS", "cuFFT", "cuSPARSE"});
}

TEST_CASE("a script or a command line that picks a GPU which is not there is named") {
  put_driver();
  const std::string cudart = put("cudart12", at("lib"));
  const std::string failing = put_opener(1);
  const auto script = [&](const std::string& line, const std::string& program) {
    return watched({"sh", write_file(at("train.sh"), line + '\n' + program + ' ' + cudart)});
  };
  const auto python = [&](const std::string& line) {
    return watched({failing, cudart, write_file(at("train.py"), line)});
  };
  for (const json& report : {script("export CUDA_VISIBLE_DEVICES=1,0", failing),
                             python("  os.environ['CUDA_VISIBLE_DEVICES'] = '1'")}) {
    check_says(only_problem_in(report)["message"],
               "sets CUDA_VISIBLE_DEVICES to 1, and the last GPU here is 0");
  }
  for (const json& report : {script("CUDA_VISIBLE_DEVICES=0,1", failing),
                             script("if false; then\n  CUDA_VISIBLE_DEVICES=1\nfi", failing),
                             python("# os.environ['CUDA_VISIBLE_DEVICES'] = '1'"),
                             python("'''\nCUDA_VISIBLE_DEVICES=3 python train.py\n'''")}) {
    check_says(only_problem_in(report)["fix"], "read its output");
  }
  const json went_on = script("CUDA_VISIBLE_DEVICES=3", put_opener(0));
  CHECK(went_on["problems"].empty());
  check_says(went_on["summary"], "CUDA_VISIBLE_DEVICES to 3");
  check_says(only_problem_in(watched({"env", "CUDA_VISIBLE_DEVICES=2", failing, cudart}))["fix"],
             "to 0 in the command");
}

TEST_CASE("a plug-in that fails in one directory and loads from the next is no problem") {
  put_driver();
  const std::string cudart = put("cudart12", at("lib"));
  const std::string first = write_file(at("a/backend.so"), shared_object("", {cudart}));
  const std::string second =
      write_file(at("b/backend.so"), shared_object("", {cudart, "-Wl,-rpath," + parent(cudart)}));
  CHECK(watched({put_opener(0), first, second})["problems"].empty());
}

TEST_CASE("a command may try another major's name after one has loaded") {
  put_driver();
  put_on_loader_path(parent(put("cudart12", at("lib"))));
  CHECK(watched({put_opener(0), "libcudart.so.12", "libcudart.so.13"})["ok"] == true);
  check_says(only_problem_in(watched({put_opener(1), "libcudart.so.12", "libcudart.so"}))["fix"],
             "ln -s ");
}

TEST_CASE("a command that finds a function in a file which it does not link is one process") {
  put_driver();
  const std::string provider = write_file(at("provider.so"), shared_object("void given(void) {}"));
  const std::string user =
      write_file(at("user.so"), shared_object("#define _GNU_SOURCE\n#include <dlfcn.h>\n"
                                              "void* volatile found; void find(void) { found = "
                                              "dlsym(RTLD_DEFAULT, \"given\"); }",
                                              {"-ldl"}));
  const std::string program =
      compile("finder",
              "#include <dlfcn.h>\nint main(int count, char** words) {"
              "dlopen(words[1], RTLD_NOW | RTLD_GLOBAL);"
              "((void (*)(void))dlsym(dlopen(words[2], RTLD_NOW), \"find\"))();"
              "return !dlopen(words[3], RTLD_NOW); }");
  const json report = watched({program, provider, user, put("cudart12", at("lib"))});
  CHECK(report["programs"][0]["name"] == program);
  CHECK(report["programs"].size() == 1);
}

TEST_CASE("a script that tries every library through ctypes and succeeds is only warned") {
  const active_venv env;
  std::string script = "import ctypes\nctypes.CDLL('" + env.cudart + "')\n";
  for (const char* name : {"cublas.so.12", "cufft.so.11", "curand.so.10"})
    script += ignoring_errors("ctypes.CDLL('lib" + std::string(name) + "')\n");
  const json report = watched({env.python, write_file(at("app.py"), script)});
  CHECK(report["ok"] == true);
  check_has_all(report["summary"], {"libcublas.so.12", "libcufft.so.11", "libcurand.so.10"});
}

TEST_CASE("a command that fails for a function which NVML lacks is told to update the driver") {
  const active_venv env;
  const std::string script = "import ctypes; ctypes.CDLL('" +
                             write_file(at("old/libnvidia-ml.so.1"),
                                        shared_object("", {"-Wl,-soname,libnvidia-ml.so.1"})) +
                             "').nvmlNewer";
  const json problem = only_problem_in(watched({env.python, write_file(at("app.py"), script)}));
  check_says(problem["message"], "nvmlNewer");
  check_says(problem["fix"], "update the driver");
}

TEST_CASE("a command that fails for lack of a driver has that one problem") {
  check_says(only_problem_in(watched({put_opener(1), "libcuda.so.1"}))["message"], "driver");
}

TEST_CASE("a command that tries each major of a library is given that of its other libraries") {
  put_venv();
  const json report = watched(
      {put_opener(1), put_cudart_wheel(site(), "12.9.79"), "libcublas.so.13", "libcublas.so.12"});
  check_says(only_problem_in(report)["fix"], "nvidia-cublas-cu12");
}
