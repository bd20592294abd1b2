// The doctor imports each package, and what it sees outranks what it predicts.
#include "support.hpp"

namespace {

constexpr const char* old_function = "_ZN3c107old_oneEv";
constexpr const char* new_function = "_ZN3c107new_oneEv";

json verdict_on(const std::string& name, const strings& arguments = {}) {
  return program_in(looking_doctor(arguments), name);
}

}  // namespace

TEST_CASE("a package is imported by default, and with --static none of its code runs") {
  const active_venv env;
  const std::string mark = "open('" + at("ran") + "', 'w').write('x')";
  env.add_running("fancy", mark);
  write_file(join(env.site, "fancy.pth"), "import sys; " + mark + '\n');
  for (const strings& options : {strings{}, strings{"--python", env.python}}) {
    const json predicted = doctor(options);
    CHECK(predicted["programs"][0]["evidence"] == "predicted");
    check_says(predicted["summary"], "these verdicts are predictions");
  }
  CHECK(read_file(at("ran")).empty());

  remove_path(join(env.site, "fancy.pth"));
  const json seen = looking_doctor();
  CHECK(seen["summary"] == "fancy 1.0  CUDA 12  ok\nno problem found");
  CHECK(seen["programs"][0]["evidence"] == "imported");
  CHECK(seen["programs"][0]["libraries"][0]["rule"] == "runpath");
  CHECK(read_file(at("ran")) == "x");
}

TEST_CASE(
    "a file that a package opens with ctypes is a problem if it fails, whatever a comment says") {
  const active_venv env;
  const package_file file = {"fancy/_core.so", library_with_runpath({"libcudart.so.12"}, "")};
  env.add("fancy-1.0", {"nvidia-cuda-runtime-cu12"},
          {file, {"fancy/__init__.py", "# for nvidia GPUs\n" + opening("_core.so")}});
  CHECK(doctor()["programs"][0]["verdict"] == "unknown");
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "it needs the CUDA runtime");
  CHECK(problem["fix"] == "cuload run --for fancy -- COMMAND");
  CHECK(run_under({"--for", "fancy"}, {env.python, "-c", "import fancy"}).status == 0);
}

TEST_CASE("a package that is predicted to fail is ok once it is seen to load its own libraries") {
  const active_venv env;
  const package_file file = {"fancy/_core.so", library_with_runpath({"libcudart.so.12"}, "")};
  env.add("fancy-1.0", {},
          {file,
           {"fancy/__init__.py",
            "from . import a\na.dlopen('" + env.cudart + "')\na.dlopen(__path__[0] + '/_core.so')"},
           {"fancy/a.py", "from _ctypes import dlopen"}});
  CHECK(doctor()["programs"][0]["verdict"] == "problem");
  CHECK(verdict_on("fancy")["verdict"] == "ok");
}

TEST_CASE("a crash, a hang, an exit and a flood of output each concern one package") {
  const active_venv env;
  env.add_running("crashes", "print('about to', flush=True); ctypes.string_at(0)");
  env.add_running("exits", "import os; os._exit(7)");
  env.add_running("hangs", "import subprocess; subprocess.run(['sleep', '1000'])");
  env.add_running("noisy", "print('{ x' * 3000000); print('the last \\x1b[31mline'); input");
  env.add_running("quiet", "");
  const json report = looking_doctor({"--time-limit", "3"});
  REQUIRE(report["problems"].size() == 2);
  check_has_all(report["problems"][0]["message"], {"crashes: ", "Segmentation fault", "about to"});
  check_has_all(report["problems"][1]["message"], {"exits: ", "exit status 7"});
  const json hung = program_in(report, "hangs");
  CHECK(hung["verdict"] == "unknown");
  check_says(hung["next_step"], "--time-limit 30");
  CHECK(program_in(report, "noisy")["verdict"] == "ok");
  CHECK(program_in(report, "quiet")["verdict"] == "ok");
  CHECK_FALSE(has(report["notes"].dump(), "\\u001b"));
}

TEST_CASE("an import that fails for no native reason is unknown, with its last line") {
  const active_venv env;
  env.add_running("cuda_things", "import a_module_that_is_absent");
  env.add_running("fancy", "raise ValueError('set FANCY_TOKEN first')");
  env.add_running("picky", "raise RuntimeError('this build needs CUDA 11')");
  const json report = looking_doctor();
  check_says(program_in(report, "cuda-things")["reason"],
             "No module named 'a_module_that_is_absent'");
  const json fancy = program_in(report, "fancy");
  CHECK(fancy["verdict"] == "unknown");
  check_says(fancy["reason"], "ValueError: set FANCY_TOKEN first");
  check_says(fancy["next_step"], env.python + " -c 'import fancy'");
  check_says(only_problem_in(report)["message"],
             "picky: its import fails: RuntimeError: this build");
}

TEST_CASE("an extension for another release of its framework is named, though it hides the error") {
  const active_venv env;
  env.add_torch("2.4.1", old_function);
  const package_file code = {"vision/__init__.py",
                             "import torch\n" + ignoring_errors(opening("_C.so"))};
  env.add("vision-0.20", {"torch==2.5.1"},
          {{"vision/_C.so", env.extension_calling(new_function)}, code});
  for (const json& report : {looking_doctor(), doctor(), looking_doctor({"--for", "vision"})}) {
    const json problem = only_problem_in(report);
    check_has_all(problem["message"],
                  {"vision: it is built for torch 2.5.1, and 2.4.1 is installed", new_function});
    check_says(problem["fix"], "install torch==2.5.1");
    check_says(problem["other_fixes"].at(0), "install 'vision<=0.20' torch==2.4.1");
  }
  env.add("vision-0.20", {"torch==2.4.1"},
          {{"vision/_C.so", env.extension_calling(new_function)}, code});
  check_says(only_problem_in(looking_doctor())["message"], "another release or build of torch");
  env.add("vision-0.20", {"torch"}, {{"vision/_C.so", env.extension_calling(old_function)}, code});
  CHECK(verdict_on("vision")["verdict"] == "ok");
}

TEST_CASE("the release that an extension was built for is also read from its version") {
  const active_venv env;
  env.add_torch("2.4.1", old_function);
  const package_file extension = {"scatter/_C.so", env.extension_calling(new_function)};
  for (const std::string release : {"2.1+pt25cu124", "2.1+cu12torch2.5cxx11abiFALSE"}) {
    env.add("scatter-" + release, {}, {extension});
    check_says(only_problem()["message"], "it is built for torch 2.5, and 2.4.1 is installed");
    remove_path(join(env.site, "scatter-" + release + ".dist-info"));
  }
}

TEST_CASE("a framework is imported once, however many extensions it has") {
  const active_venv env;
  env.add_torch("2.4.1", old_function);
  for (const std::string name : {"audio", "text", "vision"}) {
    env.add(name + "-1.0", {"torch"},
            {{name + "/_C.so", env.extension_calling(old_function)},
             {name + "/__init__.py", "import torch\n" + opening("_C.so")}});
  }
  const json report = looking_doctor();
  CHECK(report["programs"].size() == 4);
  for (const json& program : report["programs"]) CHECK(program["verdict"] == "ok");
  CHECK(read_file(at("imports")) == "torch\n");

  const std::string details = run("bin/cuload", {"doctor", "-v"}).text;
  CHECK(details.find(env.cudart) == details.rfind(env.cudart));
  CHECK(std::count(details.begin(), details.end(), '\n') < 30);
}

TEST_CASE("an error that comes after the import is quoted, and the fix is not to import again") {
  const active_venv env;
  env.add_torch("2.4.1", old_function,
                "class cuda:\n  def is_available(): raise OSError('no way')");
  set_standin(setting::serves_runtime, 1);
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "it refuses to use the GPU: OSError: no way");
  check_says(problem["fix"], "mend what that error names");
}

TEST_CASE("a framework that crashes in its search for a GPU is blamed, if a runtime can start") {
  const active_venv env;
  env.add_torch("2.9.1", "f", "class cuda:\n  is_available = lambda: ctypes.string_at(0)");
  check_says(program_in(looking_doctor(), "torch")["reason"], "serves no CUDA runtime");
  set_standin(setting::serves_runtime, 1);
  check_says(only_problem_in(looking_doctor())["message"], "its search for a GPU ends Python");
}

TEST_CASE("a framework that finds no GPU is a problem, if the driver can serve a runtime") {
  const active_venv env;
  env.add_torch("2.4.1", old_function, "class cuda:\n  is_available = lambda: print('error 802')");
  CHECK(verdict_on("torch")["verdict"] == "ok");
  set_standin(setting::serves_runtime, 1);
  check_has_all(only_problem_in(looking_doctor())["message"], {"it finds no GPU", "error 802"});
}

TEST_CASE("a library whose name is built at run time is missed, by any way of naming the package") {
  const active_venv env;
  put_cudnn_wheel(env.site, "9.10.2.21", 12);
  const std::string file = shared_object(
      "#include <dlfcn.h>\n#include <stdio.h>\nvoid* start(const char* stem, int major) {"
      "char name[64]; sprintf(name, \"lib%s.so.%d\", stem, major); return dlopen(name, RTLD_NOW); "
      "}",
      {"-Wl,-rpath,$ORIGIN/../nvidia/cudnn/lib:" + parent(env.cudart), env.cudart});
  env.add("flow-1.0", {"nvidia-cudnn-cu12<9,>=8.9; extra == \"and-cuda\""},
          {{"flow/_core.so", file},
           {"flow/__init__.py",
            "import ctypes; ctypes.CDLL(__path__[0] + '/_core.so').start(b'cudnn', 8)"}});
  for (const strings& options :
       {strings{}, strings{"--for", join(env.site, "flow/_core.so")}, strings{"--static"}}) {
    check_says(only_problem_in(looking_doctor(options))["fix"], "nvidia-cudnn-cu12");
  }
}

TEST_CASE("a library of the system that an import fails without is a problem") {
  const active_venv env;
  const std::string rpath = wheel_directories("..");
  env.add("kernels-1.0", {},
          {{"kernels/flash.so", library_with_runpath({"libcudart.so.12"}, rpath)},
           {"kernels/common.so", library_with_runpath({"libcudart.so.12", "libnuma.so.99"}, rpath)},
           {"kernels/__init__.py", opening("common.so")}});
  const json predicted = doctor()["programs"][0];
  CHECK(predicted["verdict"] == "unknown");
  check_says(predicted["next_step"], "cuload doctor -- COMMAND");
  CHECK(only_problem_in(looking_doctor())["fix"] ==
        "install the package that provides libnuma.so.99");
}

TEST_CASE("--no-gpu passes a package that cannot be imported without a driver, as a prediction") {
  const active_venv env;
  unset_variable("LD_LIBRARY_PATH");
  env.add_package("fancy", {"libcuda.so.1", "libcudart.so.12"});
  const json fancy = verdict_on("fancy", {"--no-gpu"});
  CHECK(fancy["verdict"] == "ok");
  CHECK(fancy["evidence"] == "predicted");
}

TEST_CASE("a package that works alone, and mixes two releases after another, is named with it") {
  const active_venv env;
  const std::string old_lt = real_file("cu121", "libcublasLt.so.12");
  const std::string new_cublas = real_file("cu129", "libcublas.so.12");
  env.add("first-1.0", {},
          {{"first/_core.so", library_with_rpath({"libcublasLt.so.12"}, parent(old_lt))},
           {"first/__init__.py", opening("_core.so")}});
  env.add("second-1.0", {},
          {{"second/_core.so", library_with_rpath({"libcublas.so.12"}, parent(new_cublas))},
           {"second/__init__.py", "pass"}});
  const json problem = only_problem();
  check_says(problem["message"], "second: it works alone, but if first is imported first");
  remove_path(join(env.site, "first"));
  remove_path(join(env.site, "first-1.0.dist-info"));
  CHECK(doctor()["ok"] == true);
}

TEST_CASE("the verdict is the same however the environment is named") {
  const active_venv env;
  env.add_running("fancy", "raise ImportError('cuDNN is of the wrong version')");
  const json expected = only_problem_in(looking_doctor())["message"];
  unset_variable("VIRTUAL_ENV");
  set_variable("PATH", "/usr/bin:/bin");
  for (const strings& options :
       {strings{"--python", env.python}, strings{"--python", env.prefix + '/'},
        strings{"--for", env.prefix}, strings{"--for", join(env.site, "fancy")}}) {
    CHECK(only_problem_in(looking_doctor(options))["message"] == expected);
  }
}

TEST_CASE("a project's environment that is not active is judged, and its Python is not started") {
  put_venv();
  put_extension("fancy", {"libcudart.so.12"});
  write_program(python(), "#!/bin/sh\necho started > " + at("started") + '\n');
  std::filesystem::create_directory(at("project"));
  std::filesystem::rename(venv(), at("project/.venv"));
  std::filesystem::current_path(at("project"));
  unset_variable("VIRTUAL_ENV");
  set_variable("PATH", ".venv/bin");
  link("python", at("project/.venv/bin/python3"));
  const json report = looking_doctor();
  check_says(report["summary"], "./.venv, which is not active");
  CHECK(only_problem_in(report)["program"] == "fancy");
  CHECK(only_problem_in(looking_doctor({"--for", "."}))["program"] == "fancy");
  CHECK(read_file(at("started")).empty());
}

TEST_CASE("a package is not ok if its Python does not run") {
  put_venv();
  put_extension("fancy", {"libcudart.so.12"});
  put_cudart_wheel(site(), "12.9.79");
  const json fancy = verdict_on("fancy");
  CHECK(fancy["verdict"] == "unknown");
  check_says(fancy["next_step"], python());
}

TEST_CASE("the doctor leaves no temporary file, and shows its progress only on a terminal") {
  const active_venv env;
  env.add_running("slow", "import time; time.sleep(1)");
  set_variable("TMPDIR", parent(write_file(at("tmp/other"), "")));
  CHECK_FALSE(has(run("bin/cuload", {"doctor"}).text, "importing"));
  const std::string on_terminal = "import pty; pty.spawn(['" + build_path("bin/cuload") +
                                  "', 'doctor'], stdin_read=lambda _: b'')";
  CHECK_HAS(run(system_python, {write_file(at("terminal.py"), on_terminal)}).text,
            "importing (0 of 1 done) slow");
  CHECK(files_in(at("tmp")).size() == 1);
}

TEST_CASE("a package that asks the doctor as it is imported is imported once") {
  const active_venv env;
  env.add_running("curious", "import os; os.system('echo once >> " + at("imports") + "; " +
                                 build_path("bin/cuload") + " doctor')");
  CHECK(verdict_on("curious")["verdict"] == "ok");
  CHECK(read_file(at("imports")) == "once\n");
}

TEST_CASE("an extension for another major of NumPy is a problem, though the import goes on") {
  const active_venv env;
  env.add("numpy-2.1.0", {}, {{"numpy/__init__.py", ""}});
  env.add_running(
      "fancy",
      "import warnings; warnings.warn('Failed to initialize NumPy: _ARRAY_API not found')");
  check_says(only_problem_in(looking_doctor())["fix"], "install 'numpy<2'");
}

TEST_CASE("with no GPU, only an import that fails for lack of one is excused") {
  const active_venv env;
  unset_variable("LD_LIBRARY_PATH");
  const std::string tries_driver = ignoring_errors("ctypes.CDLL('libcuda.so.1')\n");
  env.add_running("eager", tries_driver + "raise RuntimeError('no CUDA device')");
  env.add_running("graphs", tries_driver + "raise OSError('there is no libgraphs_2.4.so')");
  env.add_running("unbuilt", "import unbuilt._C");
  const json report = looking_doctor({"--no-gpu"});
  check_says(program_in(report, "eager")["reason"], "its import needs a GPU");
  CHECK(program_in(report, "graphs")["verdict"] == "problem");
  CHECK(program_in(report, "unbuilt")["verdict"] == "problem");
}

TEST_CASE("an extension's build for the CPU is a problem beside a framework with CUDA") {
  const active_venv env;
  env.add_torch("2.4.1", old_function);
  const strings links_torch = {"-L" + env.site + "/torch/lib", "-ltorch_cuda"};
  env.add("text-1.0", {}, {{"text/_C.so", shared_object("", links_torch)}});
  CHECK(verdict_on("text")["verdict"] == "no_cuda");
  env.add("boxes-1.0", {},
          {{"boxes/_C.so", shared_object("const char error[] = \"Not compiled with GPU support\";",
                                         links_torch)}});
  CHECK(only_problem_in(looking_doctor())["fix"] == "install a build of boxes for CUDA 12");
}

TEST_CASE(
    "the doctor starts beside an old libstdc++, and names it for a package that fails on it") {
  const active_venv env;
  tiny::elf_file runtime;
  runtime.soname = "libstdc++.so.6";
  runtime.defined_version = "GLIBCXX_3.4.1";
  put_on_loader_path(parent(write_file(at("old/libstdc++.so.6"), tiny::bytes_of(runtime))));
  tiny::elf_file file;
  file.needed = {"libcudart.so.12", "libstdc++.so.6"};
  file.needed_version = {"libstdc++.so.6", "GLIBCXX_3.4.21"};
  file.runpath = wheel_directories("..");
  env.add_package_with("fancy", tiny::bytes_of(file));
  const json problem = only_problem_in(looking_doctor());
  check_has_all(problem["message"], {"GLIBCXX_3.4.21", at("old/libstdc++.so.6")});
  CHECK(problem["fix"] == "export LD_LIBRARY_PATH=" + at("driver"));
}

TEST_CASE("a library that one of NVIDIA's own tries to open, and does without, blames no package") {
  const active_venv env;
  const std::string blas = shared_object(
      "#include <dlfcn.h>\n"
      "__attribute__((constructor)) void start(void) { if (dlopen(\"libnvrtc.so\", RTLD_NOW)) "
      "dlerror(); }",
      {"-Wl,-soname,libcurand.so.10", "-ldl"});
  env.add("fancy-1.0", {},
          {{"fancy/libcurand.so.10", blas},
           {"fancy/_core.so", library_with_runpath({"libcurand.so.10"}, "$ORIGIN")},
           {"fancy/__init__.py", opening("_core.so")}});
  CHECK(verdict_on("fancy")["verdict"] == "ok");
}

TEST_CASE("a pin of one package on another is a warning, and the likely cause of a failed import") {
  const active_venv env;
  env.add_running("allocator", "");
  env.add_running("frames", "", {"allocator==2.*", "numpy==0.1"});
  const json report = looking_doctor();
  CHECK(report["ok"] == true);
  REQUIRE(report["warnings"].size() == 1);
  check_says(report["warnings"][0], "frames: it requires allocator==2.*, and allocator 1.0 is");
  env.add_running("frames", "from allocator import pool", {"allocator==2.*"});
  const json problem = only_problem_in(looking_doctor());
  check_has_all(problem["message"], {"it requires allocator==2.*", "cannot import name 'pool'"});
  check_says(problem["fix"], "install 'allocator==2.*'");
}

TEST_CASE("a failure in the search for CUDA is a problem, though no load has failed") {
  const active_venv env;
  env.add_running("fancy", "def find_cuda_home(): return None + 'x'\nfind_cuda_home()");
  check_says(only_problem_in(looking_doctor())["message"], "its import fails: TypeError");
}

TEST_CASE("a library on the loader's path that takes the place of a package's own is named") {
  const active_venv env;
  const auto library = [](const std::string& function) {
    return shared_object("void " + function + "(void) {}", {"-Wl,-soname,libengine.so"});
  };
  env.add("fancy-1.0", {},
          {{"fancy/libengine.so", library("newer")},
           {"fancy/_core.so",
            library_with_runpath({"libcudart.so.12", "libengine.so"}, wheel_directories(".."))},
           {"fancy/__init__.py",
            "import ctypes; assert hasattr(ctypes.CDLL(__path__[0] + '/_core.so'), 'newer')"}});
  CHECK(looking_doctor()["ok"] == true);
  put_on_loader_path(parent(write_file(at("other/libengine.so"), library("older"))));
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], at("other/libengine.so") + " in place of its own");
  CHECK(problem["fix"] == "export LD_LIBRARY_PATH=" + at("driver"));
}

TEST_CASE("a package that is only imported after its framework is not blamed for needing that") {
  const active_venv env;
  env.add_torch("2.6.0", old_function);
  env.add_package("ops", {"libcudart.so.12"}, /*finds_wheels=*/false);
  CHECK(verdict_on("ops")["verdict"] == "problem");
  env.add("ops_torch-1.0", {"ops"}, {{"ops_torch/__init__.py", "import torch, ops"}});
  check_says(verdict_on("ops")["reason"], "it works if torch is imported first");
}

TEST_CASE("a package that tries the names of another CUDA after its own is not blamed") {
  const active_venv env;
  env.add_torch("2.9.1", old_function,
                "try: ctypes.CDLL('libcudart.so.13')\nexcept OSError: pass\n");
  CHECK(verdict_on("torch")["verdict"] == "ok");
}

TEST_CASE("a compiler that crashes only after a framework is named with it") {
  const active_venv env;
  env.add_torch("2.9.1", old_function);
  const auto add_triton = [&](const std::string& code) {
    env.add("triton-3.5.1", {}, {{"triton/__init__.py", "import ctypes, sys\n" + code}});
  };
  add_triton("");
  CHECK(looking_doctor()["ok"] == true);
  add_triton("if 'torch' in sys.modules: ctypes.string_at(0)");
  const json problem = only_problem_in(looking_doctor());
  check_has_all(problem["message"],
                {"triton: ", "Segmentation fault", "if torch is imported first"});
  check_says(problem["fix"], "import triton before torch");
}

TEST_CASE("a Triton that misses libcuda.so is given the link") {
  const active_venv env;
  remove_path(at("driver/libcuda.so"));
  env.add("triton-2.3.1", {},
          {{"triton/__init__.py", "import triton.common.build"},
           {"triton/common/build.py", "def libcuda_dirs(): assert 0, 'libcuda.so cannot found!'"}});
  check_says(looking_doctor()["summary"],
             "Fix: ln -s " + at("driver/libcuda.so.1") + ' ' + at("driver/libcuda.so"));
}

TEST_CASE("a package that reaches CUDA only through another's library is judged") {
  const active_venv env;
  const auto add_engine = [&](const std::string& function) {
    env.add("libengine-1.0", {},
            {{"libengine/libengine.so", shared_object("int " + function + "(void) { return 0; }",
                                                      {"-Wl,-soname,libengine.so", env.cudart,
                                                       "-Wl,-rpath," + parent(env.cudart)})},
             {"libengine/__init__.py", opening("libengine.so")}});
  };
  add_engine("run");
  env.add("frames-1.0", {"libengine==2.*"},
          {{"frames/_core.so", shared_object("int run(void); int f(void) { return run(); }",
                                             {"-L" + env.site + "/libengine", "-lengine"})},
           {"frames/__init__.py", "import libengine\n" + opening("_core.so")}});
  CHECK(verdict_on("frames")["verdict"] == "ok");
  CHECK(verdict_on("frames", {"--static"})["verdict"] != "problem");
  add_engine("run_v2");
  const json problem = only_problem_in(looking_doctor());
  check_has_all(problem["message"], {"frames: ", "needs run"});
  check_says(problem["fix"], "install 'libengine==2.*'");
  CHECK(verdict_on("frames", {"--for", "frames"})["verdict"] == "problem");
  remove_path(env.cudart);
  CHECK(only_problem_in(looking_doctor())["programs"] == json{"libengine"});
  check_says(only_problem_in(looking_doctor())["fix"], "nvidia-cuda-runtime-cu12");
}

TEST_CASE("a framework whose Python files are gone is to be reinstalled, though it imports") {
  const active_venv env;
  env.add_torch("2.9.1", old_function);
  remove_path(join(env.site, "torch/__init__.py"));
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "torch/__init__.py");
  check_says(problem["fix"], "torch==2.9.1");
}

TEST_CASE("an extension for another NumPy is named, though its exception has no words") {
  const active_venv env;
  env.add_running("fancy",
                  "print('AttributeError: _ARRAY_API not found', flush=True); raise ImportError");
  check_says(only_problem_in(looking_doctor())["message"], "another major of NumPy");
}

TEST_CASE("of a package's builds for each CUDA, the one that lacks the least is judged") {
  const active_venv env;
  const std::string run_path = wheel_directories("..");
  env.add("bits-1.0", {},
          {{"bits/libbits_cuda12.so",
            library_with_runpath({"libcudart.so.12", "libcufft.so.11"}, run_path)},
           {"bits/libbits_cuda13.so",
            library_with_runpath({"libcudart.so.13", "libcufft.so.12"}, run_path)}});
  check_says(only_problem_in(looking_doctor({"--static"}))["message"],
             "it needs cuFFT for CUDA 12");
}

TEST_CASE(
    "a framework for the CPU is a problem beside the compiler that its other build has left") {
  const active_venv env;
  env.add("torch-2.9.1+cpu", {}, {{"torch/__init__.py", ""}});
  env.add("triton-3.5.1", {}, {{"triton/__init__.py", ""}});
  check_says(only_problem_in(looking_doctor())["message"], "torch: this build has no CUDA");
  env.add_running("fancy", "");
  CHECK(looking_doctor()["ok"] == true);
}

TEST_CASE("imports that run at once do not hide each other's loads") {
  const active_venv env;
  std::string long_path;
  for (int index = 0; index < 200; ++index)
    long_path += parent(write_file(at("empty/" + std::to_string(index) + "/file"), "")) + ':';
  const std::string busy =
      "import ctypes, time\nend = time.time() + 0.5\nwhile time.time() < end:\n  " +
      std::string("try: ctypes.CDLL('libabsent.so')\n  except OSError: pass\n");
  env.add_running("busy", busy);
  set_variable("LD_LIBRARY_PATH", long_path + std::getenv("LD_LIBRARY_PATH"));
  const strings names = {"a", "b", "c", "d", "e", "f", "g", "h"};
  for (const std::string& name : names) {
    env.add(name + "-1.0", {},
            {{name + "/_core.so", library_with_runpath({"libcudart.so.12"}, "")},
             {name + "/a.py", "from _ctypes import dlopen"},
             {name + "/__init__.py", "from . import a\na.dlopen('" + env.cudart + "')"}});
  }
  const json report = looking_doctor();
  for (const std::string& name : names) CHECK(program_in(report, name)["verdict"] == "ok");
}

TEST_CASE(
    "extensions that are all for one other release are one problem, and the framework moves") {
  const active_venv env;
  env.add_torch("2.4.1", old_function);
  for (const std::string name : {"audio", "vision"})
    env.add(name + "-1.0", {"torch==2.5.1"},
            {{name + "/_C.so", env.extension_calling(new_function)}});
  const json problem = only_problem_in(looking_doctor());
  CHECK(problem["programs"].size() == 2);
  check_says(problem["fix"], "install torch==2.5.1");
}

TEST_CASE("conda's build for the CPU is a problem where nothing else could use the GPU") {
  put_driver();
  write_file(at("conda/conda-meta/libxgboost-2.1.0-cpu_h1234_0.json"), "{}");
  set_variable("CONDA_PREFIX", at("conda"));
  check_says(doctor()["summary"], "libxgboost: this build has no CUDA");
  write_file(at("conda/conda-meta/py-xgboost-2.1.0-cpu_py_0.json"), "{}");
  check_says(doctor({"--for", "xgboost"})["summary"], "py-xgboost: this build has no CUDA");
}

TEST_CASE("packages are imported though Python leaves a script's directory off its path") {
  const active_venv env;
  env.add_running("fancy", "");
  set_variable("PYTHONSAFEPATH", "1");
  CHECK(verdict_on("fancy")["verdict"] == "ok");
}

TEST_CASE("a package that is named for a framework is imported after it, though none requires it") {
  const active_venv env;
  env.add_torch("2.9.1", "_ZN3c107new_oneEv");
  env.add_running("ops_torch",
                  "import sys\nif 'torch' not in sys.modules: raise OSError('no CUDA')");
  CHECK(program_in(looking_doctor(), "ops-torch")["verdict"] == "ok");
}

TEST_CASE("a package that hands the path of a library to its native code is not blamed") {
  const active_venv env;
  env.add("quantum-1.0", {},
          {{"quantum/libsimulator.so", library_with_runpath({"libcudart.so.12"}, "")},
           {"quantum/__init__.py", "import os\nos.environ['LIBS'] = os.path.join('" +
                                       parent(env.cudart) + "', 'libcudart.so.12')"}});
  CHECK(looking_doctor()["programs"][0]["verdict"] == "unknown");
}

TEST_CASE("a wheel of a C++ library is asked to load it") {
  const active_venv venv;
  const auto add_loading = [&](const std::string& first) {
    venv.add("libfancy-1.0", {},
             {{"libfancy/core.so", shared_object("", {venv.cudart})},
              {"libfancy/__init__.py",
               "def load_library(): import ctypes; " + first + opening("core.so")}});
  };
  add_loading("ctypes.CDLL('" + venv.cudart + "'); ");
  CHECK(program_in(looking_doctor(), "libfancy")["verdict"] == "ok");
  add_loading("");
  CHECK(program_in(looking_doctor(), "libfancy")["verdict"] == "problem");
}

TEST_CASE("a package in a directory that a .pth file adds is imported by its name there") {
  const active_venv venv;
  venv.add(
      "dsl-1.0", {},
      {{"dsl.pth", "dsl/packages\n"},
       {"dsl/packages/tiles/_core.so",
        library_with_runpath({"libcudart.so.12"}, wheel_directories("../../.."))},
       {"dsl/packages/tiles/__init__.py", "assert __name__ == 'tiles'\n" + opening("_core.so")}});
  CHECK(program_in(looking_doctor(), "dsl")["verdict"] == "ok");
}

TEST_CASE("a dependency that lacks the driver's part for video does not fail the environment") {
  const active_venv venv;
  const std::string encoder = write_file(at("elsewhere/libnvidia-encode.so.1"),
                                         shared_object("", {"-Wl,-soname,libnvidia-encode.so.1"}));
  venv.add("video-1.0", {},
           {{"video/_core.so", shared_object("", {encoder})},
            {"video/__init__.py", opening("_core.so")}});
  CHECK(program_in(looking_doctor(), "video")["verdict"] == "problem");
  venv.add("server-1.0", {"video"}, {{"server/__init__.py", ""}});
  check_says(program_in(looking_doctor(), "video")["reason"], "libnvidia-encode.so.1");
  CHECK(looking_doctor({"--for", "video"})["ok"] == false);
}

TEST_CASE("of the names for each CUDA that an import has tried, its own is the one to install") {
  const active_venv venv;
  venv.add_running("fancy", ignoring_errors("ctypes.CDLL('libnvJitLink.so.13')\n") +
                                ignoring_errors("ctypes.CDLL('libnvJitLink.so.12')\n") +
                                "raise ImportError('no libnvJitLink.so.13 or libnvJitLink.so.12')");
  check_says(only_problem_in(looking_doctor())["fix"], "nvidia-nvjitlink-cu12");
}

TEST_CASE("an extension that links and then crashes is taken to be for another release") {
  const active_venv venv;
  venv.add_torch("2.9.1", "f");
  venv.add("codec-1.0", {},
           {{"codec/_core.so", venv.extension_calling("f")},
            {"codec/__init__.py", opening("_core.so") + "import os; os.abort()"}});
  check_says(only_problem_in(looking_doctor())["fix"], "a build of codec for torch 2.9.1");
}

TEST_CASE("an import that hangs is interrupted, so that it can remove its lock file") {
  const active_venv env;
  write_file(at("lock"), "held");
  env.add_running(
      "fancy", "import os, time\ntry: time.sleep(600)\nfinally: os.remove('" + at("lock") + "')");
  check_says(looking_doctor({"--time-limit", "2"})["summary"], "made no progress");
  CHECK(read_file(at("lock")).empty());
}

TEST_CASE("an import that exits with CUDA's error is not blamed where no runtime can start") {
  const active_venv env;
  env.add_running("fancy", "import os; print('CUDA error 801', flush=True); os._exit(1)");
  check_says(program_in(looking_doctor(), "fancy")["reason"], "its import needs a GPU");
}
