// An import fails though every library is in order, and the doctor still finds the cause.
#include <nvml.h>

#include "support.hpp"

namespace {

/// Pastes the one problem's fix into a shell, and imports the package there.
void check_fix_cures(const active_venv& env, const json& problem, const std::string& package) {
  const std::string script = problem["fix"].get<std::string>() + '\n' + env.python +
                             " -c 'import " + package + "' && " + build_path("bin/cuload") +
                             " doctor";
  const outcome after = run("/bin/sh", {write_file(at("pasted"), script)});
  CHECK_MESSAGE(after.status == 0, script, after.text);
}

}  // namespace

TEST_CASE("a variable that makes an import fail is found by trying without it") {
  const active_venv env;
  env.add_running("fancy",
                  "import os; os.getenv('CUDA_HOME'); os.environ.copy()\n"
                  "if os.getenv('FANCY_BACKEND'): raise OSError('no such CUDA library')\n"
                  "os.getenv('NCCL_DEBUG')");
  for (const char* name : {"CUDA_HOME", "NCCL_DEBUG", "NCCL_A", "NCCL_B", "NCCL_C", "NCCL_D"})
    set_variable(name, at(""));
  CHECK(looking_doctor()["ok"] == true);
  set_variable("FANCY_BACKEND", "118");
  const json problem = only_problem_in(looking_doctor());
  check_has_all(problem["message"], {"no such CUDA library", "works without FANCY_BACKEND=118"});
  CHECK(problem["fix"] == "unset FANCY_BACKEND");
  check_fix_cures(env, problem, "fancy");

  env.add_running("other", "import os; os.environ['FANCY_BACKEND']");
  check_says(only_problem_in(looking_doctor())["fix"], "see the whole error");
}

TEST_CASE("the doctor never lifts a limit on the visible devices to try an import") {
  const active_venv env;
  env.add_running("fancy",
                  "import os\nif os.getenv('CUDA_VISIBLE_DEVICES'): raise OSError('cuDNN')");
  set_variable("CUDA_VISIBLE_DEVICES", "0");
  check_says(only_problem_in(looking_doctor())["fix"], "see the whole error");
}

TEST_CASE("a library on the loader's path that crashes an import is found by trying without it") {
  const active_venv env;
  env.add_running("fancy", ignoring_errors("ctypes.CDLL('libextra.so.1')\n"));
  put_on_loader_path(parent(write_file(
      at("module/libextra.so.1"),
      shared_object("__attribute__((constructor)) void start(void) { __builtin_trap(); }"))));
  const json problem = only_problem_in(looking_doctor());
  check_has_all(problem["message"], {"ended Python", at("module"), "libextra.so.1"});
  check_fix_cures(env, problem, "fancy");
}

TEST_CASE("an old package on PYTHONPATH that hides the environment's own is passed over") {
  const active_venv env;
  env.add("allocator-2.0", {}, {{"allocator/__init__.py", "pool = 1"}});
  env.add_running("fancy", "from allocator import pool");
  write_file(at("old/allocator/__init__.py"), "");
  set_variable("PYTHONPATH", at("old"));
  json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "it takes allocator from " + at("old"));
  CHECK(problem["fix"] == "unset PYTHONPATH");

  write_file(at("old/project.py"), "");
  problem = only_problem_in(looking_doctor());
  check_fix_cures(env, problem, "fancy, project");
}

TEST_CASE("an unmet requirement at any depth explains a failure that it had a part in") {
  const active_venv env;
  env.add("middle-1.0", {"dtypes>=0.5", "unrelated>=2"}, {{"middle/__init__.py", ""}});
  env.add("unrelated-1.0", {}, {{"unrelated/__init__.py", ""}});
  env.add("dtypes-0.4", {}, {{"dtypes/__init__.py", ""}});
  env.add_running("fancy", "import unrelated, dtypes; dtypes.float4", {"middle"});
  const json fancy = program_in(looking_doctor(), "fancy");
  CHECK(fancy["verdict"] == "unknown");
  check_says(fancy["next_step"], "install 'dtypes>=0.5'");

  env.add("dtypes-0.4", {}, {{"dtypes/__init__.py", ""}, {"dtypes/_ext.so", shared_object("")}});
  const json problem = only_problem_in(looking_doctor());
  check_has_all(problem["message"], {"middle requires dtypes>=0.5, and dtypes 0.4", "float4"});
  check_says(problem["fix"], "install 'dtypes>=0.5'");

  write_file(join(env.site, "dtypes-0.4.dist-info/direct_url.json"), R"({"url": "file:///own"})");
  CHECK(only_problem_in(looking_doctor())["fix"] == "install dtypes>=0.5 from where dtypes came");

  env.add_running("fancy", "import dtypes; raise ValueError('set a token')", {"middle"});
  check_says(program_in(looking_doctor(), "fancy")["next_step"], "see the whole error");
}

TEST_CASE("a requirement that is not installed is the next step for the module that is missed") {
  const active_venv env;
  env.add_running("fancy", "import fancy_config", {"absent", "fancy-config>=2"});
  check_says(program_in(looking_doctor(), "fancy")["next_step"], "install 'fancy-config>=2'");
}

TEST_CASE("a module that its wheel had installed is restored, whichever package has missed it") {
  const active_venv env;
  env.add("tools-3.1", {}, {{"tools/__init__.py", "size = 1"}, {"tools/part.py", ""}});
  env.add_running("fancy", "from tools import part, size");
  for (const std::string file : {"tools/part.py", "tools/__init__.py"}) {
    const std::string text = read_file(join(env.site, file));
    remove_path(join(env.site, file));
    const json problem = only_problem_in(looking_doctor());
    check_says(problem["message"], file);
    check_says(problem["fix"], "tools==3.1");
    write_file(join(env.site, file), text);
  }
}

TEST_CASE("a file that an older release has left in a framework is put aside") {
  const active_venv env;
  env.add_torch("2.9.1", "_ZN3c107new_oneEv",
                "import glob\nfor file in glob.glob(__path__[0] + '/*.so'): ctypes.CDLL(file)");
  write_file(join(env.site, "torch/ops.so"), env.extension_calling("_ZN3c107old_oneEv"));
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "torch/ops.so, which is left from another release");
  check_fix_cures(env, problem, "torch");
}

TEST_CASE("a limit on the address space is named for a library that cannot be mapped") {
  if (sanitized) skip("a sanitizer needs more address space than the limit leaves");
  const active_venv env;
  env.add("fancy-1.0", {},
          {{"fancy/_core.so", shared_object("char room[1500 << 20];",
                                            {env.cudart, "-Wl,-rpath," + parent(env.cudart)})},
           {"fancy/__init__.py", opening("_core.so")}});
  const std::string script = "ulimit -v 1200000; " + build_path("bin/cuload") + " doctor";
  check_has_all(run("/bin/sh", {write_file(at("limited"), script)}).text,
                {"may map only 1171 MiB", "fix: ulimit -v unlimited"});
}

TEST_CASE("an NVML of another release than the kernel module is a problem, though CUDA starts") {
  const active_venv env;
  env.add_running("fancy", "");
  set_standin(setting::nvml_init_result, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
  const json problem = only_problem_in(looking_doctor());
  CHECK(problem["cause"] == "driver_mismatch");
  check_says(problem["message"], "nvidia-smi, NCCL");
}

TEST_CASE("a driver without NVML is a problem only where its bindings are installed") {
  const active_venv env;
  env.add_running("fancy", "");
  REQUIRE(std::remove(at("driver/libnvidia-ml.so.1").c_str()) == 0);
  CHECK(looking_doctor()["ok"] == true);
  env.add("triton-3.0", {}, {{"triton/__init__.py", ""}, {"triton/third_party/pynvml.py", ""}});
  check_says(only_problem_in(looking_doctor())["message"], "lacks NVML, which triton");
  remove_path(join(env.site, "triton-3.0.dist-info"));
  env.add("nvidia_ml_py-13.580.82", {}, {{"pynvml.py", ""}});
  set_variable("NVIDIA_DRIVER_CAPABILITIES", "compute");
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "lacks NVML, which nvidia-ml-py");
  check_says(problem["fix"], "NVIDIA_DRIVER_CAPABILITIES=compute,utility");
  CHECK(looking_doctor({"--for", "fancy"})["ok"] == true);
}

TEST_CASE("a package that asks another for what its release lacks is a problem") {
  const active_venv env;
  env.add_running("kernels", "");
  for (const char* code : {"import kernels.ops", "import kernels; kernels.ops"}) {
    env.add_running("fancy", code);
    check_says(only_problem_in(looking_doctor())["message"],
               "fancy: it is for another release of kernels than 1.0");
  }
  write_file(join(env.site, "kernels/bare/part.py"), "raise ValueError('set a token')");
  env.add_running("fancy", "import kernels.bare.part");
  CHECK(program_in(looking_doctor(), "fancy")["verdict"] == "unknown");
}

TEST_CASE("a framework's own error counts, and a function that its release lacks does not") {
  const active_venv env;
  env.add_torch("2.9.1", "f", "def __getattr__(name): raise AttributeError(name)");
  CHECK(looking_doctor()["ok"] == true);
  env.add_torch("2.9.1", "f", "class cuda:\n  is_available = lambda: ctypes.register_plug_in");
  check_says(only_problem_in(looking_doctor())["message"], "register_plug_in");
}

TEST_CASE("a wheel of the same project that the error names with its version is put in step") {
  const active_venv env;
  env.add("fancy_cubin-0.9", {}, {{"fancy_cubin/__init__.py", ""}});
  env.add_running("fancy", "raise RuntimeError('fancy-cubin is 0.9, and not 1.0')");
  check_says(only_problem_in(looking_doctor())["fix"], "install fancy-cubin==1.0");
}

TEST_CASE("an exception is told though the package has imported a bare directory of its own") {
  const active_venv env;
  env.add_running("fancy", "import fancy.bare.part, absent_module");
  write_file(join(env.site, "fancy/bare/part.py"), "");
  check_says(program_in(looking_doctor(), "fancy")["reason"], "No module named 'absent_module'");
}

TEST_CASE("a package that reads the __file__ of one of NVIDIA's that has none is cured") {
  const active_venv env;
  env.add("nvidia_cuda_nvcc_cu12-12.9.86", {},
          {{"nvidia/cuda_nvcc/bin/notes.txt", ""}, {"nvidia/cuda_nvcc/nvvm/notes.txt", ""}});
  env.add_running("fancy", "import os; from nvidia import cuda_nvcc; os.path.dirname(None)");
  CHECK(program_in(looking_doctor(), "fancy")["verdict"] == "unknown");
  env.add_running("fancy",
                  "import os; from nvidia import cuda_nvcc; os.path.dirname(cuda_nvcc.__file__)");
  const json problem = only_problem_in(looking_doctor());
  check_has_all(problem["message"], {"nvidia/cuda_nvcc", "no __init__.py"});
  check_fix_cures(env, problem, "fancy");
  env.add_running("fancy",
                  "import nvidia.cuda_nvcc.bin, nvidia.cuda_nvcc.nvvm as n\n"
                  "nvidia.cuda_nvcc.bin.__file__ + n.__file__");
  check_fix_cures(env, only_problem_in(looking_doctor()), "fancy");
}

TEST_CASE("a package whose wheel for CUDA is absent gets the one for the installed runtime") {
  const active_venv env;
  const strings builds = {"fancy_cu11==1.0; extra == 'old'", "fancy_cu12==1.0; extra == 'core'",
                          "fancy_cu13==1.0; extra == 'new'"};
  env.add("fancy-1.0", builds, {{"fancy/__init__.py", "raise RuntimeError('it is empty')"}});
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "it is empty");
  check_says(problem["fix"], "install fancy-cu12==1.0");

  env.add("fancy-1.0", builds, {{"fancy/__init__.py", "import absent_module"}});
  CHECK(program_in(looking_doctor(), "fancy")["verdict"] == "unknown");
  env.add("fancy-1.0", builds, {{"fancy/__init__.py", ""}});
  CHECK(program_in(looking_doctor(), "fancy")["verdict"] == "no_cuda");
  env.add("plot-1.0", {"plot-cudf-cu12; extra == 'gpu'", "plot-cu12; sys_platform == 'win32'"},
          {{"plot/__init__.py", ""}});
  env.add("fancy_cu13-1.0", {}, {{"fancy_cu13/__init__.py", ""}});
  CHECK(looking_doctor()["programs"].empty());
}

TEST_CASE("a library that was tried by its path, and is broken, is not called out of reach") {
  const active_venv env;
  const std::string library = "nvidia/cusparse/lib/libcusparse.so.12";
  env.add("nvidia_cusparse_cu12-12.5.10.65", {},
          {{library, shared_object("extern int absent; int* f(void) { return &absent; }",
                                   {"-Wl,-soname,libcusparse.so.12"})}});
  env.add_running("fancy",
                  ignoring_errors(opening("../" + library)) + "ctypes.CDLL('libcusparse.so.12')",
                  {"nvidia-cusparse-cu12"});
  check_says(only_problem_in(looking_doctor())["message"], "absent");
}

TEST_CASE("an empty file in place of the machine's only driver is one problem") {
  const active_venv env;
  env.add_running("fancy", "");
  REQUIRE(std::remove(at("driver/libcuda.so.1").c_str()) == 0);
  write_file(at("driver/libcuda.so.1"), "");
  const json problem = only_problem_in(looking_doctor());
  CHECK(problem["cause"] == "no_driver");
  check_says(problem["message"], "libcuda.so.1 is empty");
}

TEST_CASE("a wheel for another Python is named, whatever its import says") {
  const active_venv env;
  env.add("fancy-1.0", {},
          {{"fancy/_core.so", library_with_runpath({"libcudart.so.12"}, wheel_directories(".."))},
           {"fancy/_C.cpython-36-x86_64-linux-gnu.so", shared_object("")},
           {"fancy/__init__.py", "raise ImportError('run it from another directory')"}});
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "is built for Python 3.6");
  check_says(problem["fix"], "--no-deps fancy==1.0");
  write_file(join(env.site, "fancy/__init__.py"), "import absent_module");
  check_says(program_in(looking_doctor(), "fancy")["reason"], "absent_module");
}

TEST_CASE("numba-cuda is tried as the part of Numba that it is") {
  const active_venv env;
  env.add("numba-0.66.0", {},
          {{"numba/__init__.py", ""}, {"numba/cuda.py", "import numba; numba.NPDatetime"}});
  env.add_running("numba_cuda", "", {"numba>=0.60"});
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "NPDatetime");
  check_says(problem["fix"], "whichever of numba-cuda and numba is older");
}

TEST_CASE("a requirement whose class lacks what the import asks for is named in the next step") {
  const active_venv env;
  env.add("learning_kit-1.8", {}, {{"learn/__init__.py", "class Model: pass"}});
  env.add_running("fancy",
                  "import learn\nerror = AttributeError('no fit')\n"
                  "error.obj, error.name = learn.Model, 'fit'\nraise error",
                  {"learning-kit>=1.4"});
  const json verdict = program_in(looking_doctor(), "fancy");
  CHECK(verdict["verdict"] == "unknown");
  check_says(verdict["next_step"], "whichever of fancy and learning-kit is older");
}

TEST_CASE("a package that calls a dropped private function of glibc is not reinstalled") {
  const active_venv env;
  const std::string versions = write_file(at("old/versions"), "GLIBC_PRIVATE { _dl_gone; };");
  const std::string old_part =
      write_file(at("old/libresolv.so.2"),
                 shared_object("void _dl_gone(void) {}",
                               {"-Wl,-soname,libresolv.so.2,--version-script," + versions}));
  const std::string core =
      shared_object("void _dl_gone(void); void f(void) { _dl_gone(); }",
                    {old_part, env.cudart, "-Wl,-z,now,-rpath," + parent(env.cudart)});
  env.add("fancy-1.0", {}, {{"fancy/_core.so", core}, {"fancy/__init__.py", opening("_core.so")}});
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "_dl_gone");
  check_says(problem["fix"], "upgrade fancy, or use an older system");
}

TEST_CASE("a package that misses a part of setuptools is told which release has it") {
  const active_venv env;
  for (const std::string module : {"pkg_resources", "setuptools"}) {
    env.add_running("fancy", "raise ModuleNotFoundError(name='" + module + "')");
    check_says(program_in(looking_doctor(), "fancy")["next_step"], "install 'setuptools<81'");
  }
}

TEST_CASE("the user's own module, or a checkout that is not built, hides a package") {
  const active_venv venv;
  venv.add_running("fancy", "");
  const auto in_project = [](const std::string& options) {
    return json::parse(run_shell("cd " + at("project") + " && " + build_path("bin/cuload") +
                                 " doctor --json " + options + " 2>/dev/null")
                           .text);
  };
  write_file(at("project/train.py"), "import fancy; fancy.ctypes");
  const std::string own = write_file(at("project/fancy.py"), "");
  const json looked = in_project("");
  CHECK(looked["problems"].empty());
  check_says(looked["summary"], own + " hides the installed fancy");
  CHECK(only_problem_in(in_project("-- python train.py"))["fix"] ==
        "give " + own + " another name");
  CHECK(in_project("-- python -I train.py")["problems"].empty());

  remove_path(own);
  write_file(at("project/fancy/__init__.py"), "");
  check_says(only_problem_in(in_project("-- python -m train"))["fix"], "build the checkout");
  write_file(at("project/fancy/_core.so"), read_file(venv.cudart));
  CHECK_FALSE(has(in_project("")["summary"], "hides"));
}

TEST_CASE("an import that fails for a link name gets the link, though the library is loaded") {
  const active_venv venv;
  put_on_loader_path(parent(venv.cudart));
  venv.add_running("fancy", "ctypes.CDLL('libcudart.so.12'); ctypes.CDLL('libcudart.so')");
  const std::string fix = only_problem_in(looking_doctor())["fix"];
  check_says(fix, "ln -s " + venv.cudart);
  REQUIRE(run_shell(fix).status == 0);
  CHECK(looking_doctor()["ok"] == true);
}

TEST_CASE("an extension that lacks a library of its package's wheel for CUDA gets that wheel") {
  const active_venv venv;
  const std::string library =
      write_file(at("libfancy.so"), shared_object("", {"-Wl,-soname,libfancy.so"}));
  venv.add("fancy-1.0", {"fancy-cuda==1.0; extra == 'cuda'"},
           {{"fancy/core.abi3.so", shared_object("void PyInit_core(void) {}", {library})}});
  check_says(only_problem_in(looking_doctor())["fix"], "install fancy-cuda==1.0");
}

TEST_CASE("a framework that misses an optional library is warned only if that is installed") {
  const active_venv venv;
  venv.add_torch("2.6.0", "f", ignoring_errors("ctypes.CDLL('libnccl.so.2')\n"));
  CHECK(looking_doctor()["warnings"].empty());
  const std::string directory = parent(put("nccl", join(venv.site, "nvidia/nccl/lib")));
  check_says(looking_doctor()["summary"], "Put " + directory + ", which has it, on");
}

TEST_CASE("an import that needs CUDA_HOME is tried with the toolkit that the loader finds") {
  const active_venv env;
  put_on_loader_path(parent(put("cudart12", at("toolkit/lib64"))));
  env.add_running("fancy", "import os; assert os.getenv('CUDA_HOME'), 'no CUDA was found'");
  CHECK(only_problem_in(looking_doctor())["fix"] == "export CUDA_HOME=" + at("toolkit"));
}

TEST_CASE("an import that fails after it has looked for a toolkit is told to install one") {
  const active_venv env;
  set_variable("PATH", at("venv/bin"));
  env.add_running("fancy", "import os; assert os.getenv('CUDA_HOME'), 'no CUDA was found'");
  check_says(only_problem_in(looking_doctor())["fix"], "install NVIDIA's toolkit for CUDA 12");
}
