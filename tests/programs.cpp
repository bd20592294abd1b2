// The doctor's verdict on each program. tests/frameworks/doctor.py does the same on real
// frameworks.
#include "doctor/machine/settings.hpp"
#include "support/environments.hpp"

USES_PRIVATE_RECORDS;

namespace {

std::string put_tensorflow() {
  strings extra;
  for (const char* wheel :
       {"cuda-runtime", "cublas", "cufft", "cusolver", "cusparse", "nvjitlink"}) {
    extra.push_back(std::string("nvidia-") + wheel + "-cu12; extra == \"and-cuda\"");
  }
  extra.emplace_back("nvidia-cudnn-cu12<10.0,>=9.10.2.21; extra == \"and-cuda\"");
  const package_file binary = {"tensorflow/libtensorflow_framework.so.2",
                               library_with_runpath({}, wheel_directories(".."))};
  put_package("tensorflow-2.22.0", extra, {binary});
  return join(site(), binary.path);
}

/// NVIDIA's real wheels, as links, where TensorFlow's RUNPATH leads.
void link_real_wheels(const std::string& set, const std::string& into) {
  for (const std::string& wheel : wheels(set)) {
    for (const std::string& directory : files_in(join(wheel, "nvidia"))) {
      for (const char* part : {"lib", "include", "bin", "nvvm"}) {
        const std::string target = join(join(into, "nvidia/" + name_of(directory)), part);
        for (const std::string& file : files_in(join(directory, part))) {
          link(file, join(target, name_of(file)));
        }
      }
    }
  }
}

/// A wheel with one empty library. Returns its path.
std::string put_library_wheel(const std::string& wheel, const std::string& soname,
                              const std::string& directory = "cu13") {
  tiny::elf_file library;
  library.soname = soname;
  const std::string path = "nvidia/" + directory + "/lib/" + soname;
  put_package(wheel, {}, {{path, tiny::bytes_of(library)}});
  return join(site(), path);
}

/// As cuDF and libcudf: no RUNPATH leads from one wheel to another, and Python loads each file.
void put_rapids() {
  put_cudart_wheel(site(), "12.9.79");
  tiny::elf_file library;
  library.soname = "libframe.so";
  library.needed = {"libcudart.so.12"};
  put_package("libframe-1.0", {"nvidia-cuda-runtime-cu12"},
              {{"libframe/lib64/libframe.so", tiny::bytes_of(library)},
               {"libframe/load.py", "import nvidia.cuda_runtime; ctypes.CDLL(path)"}});
  put_package("frame-1.0", {"libframe"},
              {{"frame/_core.so", library_with_runpath({"libframe.so", "libcudart.so.12"}, "")}});
}

std::string path_of(const json& program, const std::string& name) {
  for (const json& library : program["libraries"]) {
    if (library["name"] == name) return library["path"];
  }
  return {};
}

}  // namespace

TEST_CASE("TensorFlow with no extra needs CUDA 12, whatever toolkit is installed") {
  put_venv();
  put_tensorflow();
  put_cudnn(put_solver(at("toolkit/lib64"), 13), "9.19.0", 13);
  set_variable("CUDA_HOME", at("toolkit"));
  const json problem = only_problem();
  CHECK(problem["program"] == "tensorflow");
  check_has_all(problem["message"], {"for CUDA 12", "cuSOLVER", "installed is for CUDA 13"});
  CHECK(problem["fix"] == python() + " -m pip install 'tensorflow[and-cuda]==2.22.0'");
  CHECK(begins_with(summary(), "tensorflow 2.22.0  CUDA 12  will not work"));
}

TEST_CASE(
    "a library that a framework opens by name is missed, by any way of naming the framework") {
  put_venv();
  const std::string binary = put_tensorflow();
  link_real_wheels("cu129", site());
  CHECK(summary() == "tensorflow 2.22.0  CUDA 12  ok\nno problem found");
  remove_path(join(site(), "nvidia/cusolver"));
  const json problem = only_problem();
  check_says(problem["message"], "it needs cuSOLVER for CUDA 12");
  for (const std::string& target : {std::string("tensorflow"), parent(binary), binary, venv()}) {
    CHECK(only_problem({"--for", target}) == problem);
  }
}

TEST_CASE("an old nvJitLink on LD_LIBRARY_PATH is named with its entry and the symbol") {
  put_venv();
  put_tensorflow();
  link_real_wheels("cu129", site());
  const std::string old = parent(real_file("cu121", "libnvJitLink.so.12"));
  put_on_loader_path(old);
  const json problem = only_problem();
  check_has_all(problem["message"], {"__nvJitLink", "the entry " + old + " of LD_LIBRARY_PATH"});
  CHECK(problem["fix"] == "export LD_LIBRARY_PATH=" + at("driver"));
  CHECK(problem["other_fixes"] == json{"cuload run --for tensorflow -- COMMAND"});
}

TEST_CASE("a downgraded nvJitLink wheel is a problem with --for too, and cuload run is no cure") {
  put_venv();
  const std::string binary = put_tensorflow();
  link_real_wheels("cu129", site());
  const std::string linker = join(site(), "nvidia/nvjitlink/lib/libnvJitLink.so.12");
  remove_path(linker);
  link(real_file("cu121", "libnvJitLink.so.12"), linker);
  const json problem = only_problem({"--for", binary});
  CHECK(problem["cause"] == "missing_symbol");
  CHECK(problem["other_fixes"].empty());
  CHECK(only_problem() == problem);
}

TEST_CASE("wheels on PYTHONPATH are out of a RUNPATH's reach, and cuload run is offered") {
  put_venv();
  put_tensorflow();
  link_real_wheels("cu129", at("other"));
  set_variable("PYTHONPATH", at("other"));
  const json problem = only_problem();
  check_has_all(problem["message"], {"RUNPATH", at("other")});
  CHECK(problem["fix"] == "cuload run --for tensorflow -- COMMAND");
}

TEST_CASE("a library of another CUDA is a problem, though it loads") {
  put_venv();
  put_extension("fancy", {"libcudart.so.12", "libcudnn.so.9"}, {"nvidia-cudnn-cu12"});
  put_cudart_wheel(site(), "12.9.79");
  put_cudnn_wheel(site(), "9.10.2.21", 12);
  CHECK(doctor()["programs"][0]["verdict"] == "ok");
  put_cudnn_wheel(site(), "9.19.0.56", 13);
  const json problem = only_problem();
  CHECK(problem["cause"] == "wrong_cuda");
  check_says(problem["message"], "is built for CUDA 13, not 12");
  check_has_all(problem["fix"],
                {"uninstall -y nvidia-cudnn-cu13 &&", "nvidia-cudnn-cu12==9.10.2.21"});
}

TEST_CASE("a library that is older than its pin is a problem, and a newer one is a warning") {
  put_venv();
  const package_file binary = {"torch/lib/libtorch_cuda.so",
                               library_with_rpath({"libcudnn.so.9"}, wheel_directories("../.."))};
  put_package("torch-2.16.0", {"nvidia-cudnn-cu13==9.28.1.4"}, {binary});
  put_cudnn_parts_in_reach();
  put_cudnn_wheel(site(), "9.19.0.56", 13);
  const json problem = only_problem();
  check_says(problem["message"], "is 9.19.0.56, and torch requires nvidia-cudnn-cu13==9.28.1.4");
  CHECK(problem["fix"] == python() + " -m pip install nvidia-cudnn-cu13==9.28.1.4");

  remove_path(join(site(), "nvidia_cudnn_cu13-9.19.0.56.dist-info"));
  put_cudnn_wheel(site(), "9.29.0.40", 13);
  const json report = doctor();
  CHECK(report["ok"] == true);
  check_says(report["warnings"].at(0), "is 9.29.0.40, and torch requires");
}

TEST_CASE(
    "cuBLAS from a wheel with cuBLASLt from LD_LIBRARY_PATH is a mix, and the variable is named") {
  put_venv();
  const std::string wheel = parent(real_file("cu121", "libcublas.so.12"));
  put_package("fancy-1.0", {},
              {{"fancy/_core.so", library_with_rpath({"libcublas.so.12"}, wheel)}});
  const std::string toolkit = parent(real_file("cu129", "libcublas.so.12"));
  put_on_loader_path(toolkit);
  const json problem = only_problem();
  CHECK(problem["cause"] == "mixed_release");
  check_has_all(problem["message"],
                {"12.1.3", "12.9.2", "the entry " + toolkit + " of LD_LIBRARY_PATH",
                 "the RPATH of _core.so"});
  CHECK(problem["fix"] == "export LD_LIBRARY_PATH=" + at("driver"));
}

TEST_CASE("a bundled driver is named, and the fix relinks the file that uses it") {
  put_venv();
  tiny::elf_file driver;
  driver.soname = "libcuda-0a1b2c3d.so.575.57.08";
  put_package("fancy-1.0", {},
              {{"fancy.libs/" + *driver.soname, tiny::bytes_of(driver)},
               {"fancy/_core.so", library_with_rpath({*driver.soname}, "$ORIGIN/../fancy.libs")}});
  const json problem = only_problem();
  CHECK(problem["cause"] == "driver_mismatch");
  CHECK_HAS(text(problem["message"]), *driver.soname + ", a bundled copy of the driver");
  const std::string file = join(site(), "fancy/_core.so");
  CHECK(problem["fix"] == "patchelf --replace-needed " + *driver.soname + " libcuda.so.1 " + file +
                              " --output " + file + ".new && mv " + file + ".new " + file);
}

TEST_CASE("a real driver that lacks its PTX compiler is a problem, and the file is named") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  const std::string real_driver = real(real_file("driver575", "libcuda.so.1"));
  write_file(at("driver/libcuda.so.1"), read_file(real_driver));
  check_says(only_problem({"--no-gpu"})["message"], "lacks libnvidia-ptxjitcompiler.so.1");
  link(join(parent(real_driver), "libnvidia-ptxjitcompiler.so.1"),
       at("driver/libnvidia-ptxjitcompiler.so.1"));
  CHECK(doctor({"--no-gpu"})["ok"] == true);
}

TEST_CASE("a dangling link of another CUDA is a note, with or without a program") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  link(std::string("libcudart.so.13.0.96"), "/usr/local/lib/libcudart.so.13");
  for (int round = 0; round < 2; ++round) {
    const json report = doctor();
    CHECK(report["ok"] == true);
    check_says(report["notes"].at(0), "/usr/local/lib/libcudart.so.13 is a link to nothing");
    put_extension("fancy", {"libcudart.so.12"});
  }
}

TEST_CASE(
    "a healthy environment beside a toolkit has no line that needs no action, and none twice") {
  put_venv();
  link("lib", join(venv(), "lib64"));
  put_extension("fancy", {"libcublas.so.12"});
  put_cublas_wheel(site(), "12.9.2.10");
  set_variable("CUDA_HOME", parent(put_solver(at("toolkit/lib64"), 12)));
  CHECK(summary() == "fancy 1.0  CUDA 12  ok\nno problem found");
  const json report = doctor();
  CHECK(report["conflicts"].empty());
  CHECK(report["installs"].size() == 2);
  CHECK(path_of(report["programs"][0], "cublas") ==
        join(site(), "nvidia/cublas/lib/libcublas.so.12"));
  CHECK_HAS(run("bin/cuload", {"doctor", "-v"}).text, "has several copies");
}

TEST_CASE("only the driver's own step can be blamed on the driver, so a slow disk is not") {
  const std::string directory = put_machine({test_gpu{}});
  std::vector<cuload::detail::doctor_step> steps;
  std::vector<int> starts_so_far;
  cuload::detail::doctor_settings options;
  options.on_step = [&](cuload::detail::doctor_step step) {
    steps.push_back(step);
    starts_so_far.push_back(logged("cuInit"));
  };
  CHECK(cuload::detail::run_doctor(directories({directory}), {}, options)->problems.empty());
  using step = cuload::detail::doctor_step;
  CHECK(steps == std::vector{step::installs, step::programs, step::driver, step::device_code});
  CHECK(starts_so_far == std::vector{0, 0, 0, 1});

  options.earlier_try = cuload::detail::driver_failure::no_answer;
  const std::string stuck =
      cuload::detail::run_doctor(directories({directory}), {}, options)->summary;
  CHECK_HAS(stuck, "did not answer");
  CHECK_FALSE(has(stuck, "reboot"));
  CHECK(logged("cuInit") == 1);
}

TEST_CASE("each program is judged against its own CUDA major, and the driver's") {
  put_venv();
  put_extension("older", {"libcudart.so.12"});
  put_cudart_wheel(site(), "12.9.79");
  put_package("newer-2.0", {},
              {{"newer/_core.so", library_with_rpath({"libcudart.so.13"}, at("13"))}});
  put("cudart13", at("13"));
  CHECK(summary() == "newer 2.0  CUDA 13  ok\nolder 1.0  CUDA 12  ok\nno problem found");
  set_driver_cuda(12, 9);
  const json problem = only_problem();
  CHECK(problem["cause"] == "driver_too_old");
  CHECK(problem["program"] == "newer");
}

TEST_CASE("the doctor says so if it has found no package to judge") {
  put_venv();
  CHECK_HAS(run("bin/cuload", {"doctor"}).text, "no package that uses CUDA was found");
}

TEST_CASE("the doctor says so if the search path is too long to survey") {
  put_venv();
  std::string lines;
  for (int i = 0; i <= 100'000; ++i) lines += "absent" + std::to_string(i) + '\n';
  write_file(join(site(), "long.pth"), lines);
  check_says(only_problem()["message"], "more than 100000 directories");
}

TEST_CASE("--no-gpu passes a healthy image with no driver, and fails a broken one") {
  put_venv();
  unset_variable("LD_LIBRARY_PATH");
  put_extension("fancy", {"libcudart.so.12", "libcuda.so.1"});
  const std::string cudart = put_cudart_wheel(site(), "12.9.79");
  CHECK(summary({"--no-gpu"}) == "fancy 1.0  CUDA 12  ok\nno problem found");
  const json without_flag = doctor();
  CHECK(without_flag["problems"].at(0)["cause"] == "no_driver");
  CHECK(without_flag["programs"][0]["verdict"] == "unknown");

  remove_path(cudart);
  check_says(only_problem({"--no-gpu"})["fix"],
             "--force-reinstall --no-deps nvidia-cuda-runtime-cu12==12.9.79");
}

TEST_CASE("what cannot be judged is said, and is not called no problem") {
  put_venv();
  put_cublas_wheel(site(), "12.9.2.10");
  const package_file extension = {"fancy/_core.so",
                                  library_with_runpath({"libcublas.so.12"}, "$ORIGIN")};
  put_package("fancy-1.0", {}, {extension, {"fancy/__init__.py", "ctypes.CDLL(path)"}});
  const json report = doctor();
  CHECK(report["programs"][0]["verdict"] == "unknown");
  check_says(report["summary"], "fancy could not be judged");
  CHECK_FALSE(has(text(report["summary"]), "no problem"));

  put_package("fancy-1.0", {}, {extension, {"fancy/__init__.py", ""}});
  CHECK(only_problem()["fix"] == "cuload run --for fancy -- COMMAND");
}

TEST_CASE("a package's file for another CUDA, or for an optional library, is no problem") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  const std::string rpath = wheel_directories("..");
  std::vector<package_file> files = {
      {"bits/libbits_cuda129.so", library_with_rpath({"libcudart.so.12"}, rpath)},
      {"bits/libbits_cuda130.so", library_with_rpath({"libcudart.so.13"}, rpath)}};
  put_package("bits-1.0", {}, files);
  CHECK(summary() == "bits 1.0  CUDA 12  ok\nno problem found");

  files.push_back({"bits/_collectives.so", library_with_rpath({"libnccl.so.2"}, rpath)});
  put_package("bits-1.0", {}, files);
  CHECK(doctor()["programs"][0]["verdict"] == "unknown");
  put_package("bits-1.0", {"nvidia-nccl-cu12"}, files);
  check_says(only_problem()["message"], "it needs NCCL");
}

TEST_CASE("an extension gets what its framework has loaded, and must be for the same CUDA") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  tiny::elf_file torch;
  torch.soname = "libtorch_cuda.so";
  torch.needed = {"libcudart.so.12"};
  torch.rpath = wheel_directories("../..");
  put_package("torch-2.16.0", {}, {{"torch/lib/libtorch_cuda.so", tiny::bytes_of(torch)}});
  const auto put_vision = [](const std::string& cudart) {
    put_package("vision-1.0", {"torch"},
                {{"vision/_C.so", library_with_runpath({"libtorch_cuda.so", cudart}, "")}});
  };
  put_vision("libcudart.so.12");
  CHECK(summary() == "torch 2.16.0  CUDA 12  ok\nvision 1.0    CUDA 12  ok\nno problem found");
  put_vision("libcudart.so.13");
  check_says(only_problem()["message"], "vision: it is built for CUDA 13, and torch");
}

TEST_CASE(
    "a framework's build for the CPU is said to be one, and is a problem if it is asked about") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  put_package("torch-2.16.0+cpu", {}, {{"torch/lib/libtorch_cpu.so", library_with_rpath({}, "")}});
  CHECK(doctor()["programs"][0]["verdict"] == "no_cuda");
  check_says(only_problem({"--for", "pytorch"})["message"], "runs only on the CPU");
}

TEST_CASE("--for takes an import name, a distribution name or a directory, and refuses any other") {
  put_venv();
  const std::string cudart = put_cudart_wheel(site(), "12.9.79");
  put_package("My_Lib-1.0", {},
              {{"fancy/_core.so", library_with_runpath({"libcudart.so.12"}, "")}});
  put_package("app-1.0", {"my.lib"}, {{"app/__init__.py", ""}});
  put_package("plain-1.0", {}, {{"plain/__init__.py", ""}});
  write_file(at("build/lib/libmine.so"), library_with_runpath({"libcudart.so.12"}, ""));
  for (const std::string& target :
       strings{"fancy", "my-lib", "app", join(site(), "fancy"), at("build")}) {
    CHECK_HAS(run("bin/cuload", {"find", "--paths", "--for", target}).text, cudart);
  }
  const outcome unknown = run("bin/cuload", {"doctor", "--for", "fancey"});
  CHECK(unknown.status == 2);
  CHECK_HAS(unknown.text, "no installed package. These use CUDA: my-lib");
  CHECK_HAS(run("bin/cuload", {"find", "--for", "plain"}).text, "nothing in \"plain\" uses CUDA");
  put_extension("second", {"libcudart.so.12"});
  CHECK_HAS(run("bin/cuload", {"find", "--for", site()}).text, "Name one of my-lib, second");
  CHECK(logged("loaded") == 0);
}

TEST_CASE("a conda package with no Python in it is a program too") {
  put_venv();
  unset_variable("VIRTUAL_ENV");
  set_variable("CONDA_PREFIX", at("conda"));
  write_file(at("conda/conda-meta/history"), "# cmd: /opt/bin/micromamba create\n");
  write_file(
      at("conda/conda-meta/solver-2.1-cuda129_0.json"),
      R"({"depends": ["cuda-version >=12.9,<13", "libcublas >=12.9,<13.0a0"], "files": ["lib/libsolver.so"]})");
  write_file(at("conda/lib/libsolver.so"), library_with_rpath({"libcublas.so.12"}, "$ORIGIN"));
  CHECK(only_problem()["fix"] == "micromamba install -y -p " + at("conda") +
                                     " -c conda-forge 'libcublas>=12.9' cuda-version=12");
  put_solver(at("conda/lib"), 12);
  CHECK(summary() == "solver 2.1  CUDA 12  ok\nno problem found");
}

TEST_CASE("a library with two possible SONAMEs is opened by the one that is installed") {
  put_venv();
  put_package("fancy-1.0", {"nvidia-curand>=10.4"}, {{"fancy/__init__.py", ""}});
  check_says(only_problem()["message"], "it needs cuRAND for CUDA 13");
  put_library_wheel("nvidia_curand-10.4.5.25", "libcurand.so.10");
  CHECK(summary() == "fancy 1.0  CUDA 13  ok\nno problem found");
}

TEST_CASE(
    "a library whose SONAME is not its version's major is found, and missed once it is gone") {
  put_venv();
  put_package("fancy-1.0", {"nvidia-cufile==1.20.0.107"}, {{"fancy/__init__.py", ""}});
  CHECK(only_problem()["fix"] == python() + " -m pip install nvidia-cufile==1.20.0.107");
  const std::string file = put_library_wheel("nvidia_cufile-1.20.0.107", "libcufile.so.0");
  CHECK(summary() == "fancy 1.0  CUDA 13  ok\nno problem found");
  remove_path(file);
  check_says(only_problem()["fix"], "--force-reinstall --no-deps nvidia-cufile==1.20.0.107");
}

TEST_CASE("a package that preloads the wheels which it requires is judged, and so are its users") {
  put_venv();
  put_rapids();
  CHECK(summary() == "frame 1.0     CUDA 12  ok\nlibframe 1.0  CUDA 12  ok\nno problem found");
}

TEST_CASE("--for a package gives the problem and the fix of one that it requires") {
  put_venv();
  put_extension("fancy", {"libcudart.so.12"}, {"storage", "absent; extra == \"test\""});
  put_cudart_wheel(site(), "12.9.79");
  put_extension("absent", {"libcusolver.so.11"});
  put_extension("storage", {"libcublas.so.12"});
  const json problem = only_problem({"--for", "fancy"});
  CHECK(problem["program"] == "storage");
  CHECK(problem["fix"] == python() + " -m pip install nvidia-cublas-cu12");
  CHECK_HAS(summary({"--for", "fancy"}), "unknown: it imports storage, which has a problem");
  put_cublas_wheel(site(), "12.9.2.10");
  CHECK(summary({"--for", "fancy"}) == "fancy 1.0  CUDA 12  ok\nno problem found");
}

TEST_CASE("an extra that is installed except for one library is not called ok") {
  put_venv();
  strings needs = {"cuda-bindings"};
  for (const char* wheel : {"cuda-runtime", "cufft", "curand", "nvjitlink"}) {
    needs.push_back(std::string("nvidia-") + wheel + "-cu12; extra == \"cu12\"");
  }
  put_package("maths-1.0", needs, {{"maths/__init__.py", ""}});
  put_cudart_wheel(site(), "12.9.79");
  put_library_wheel("nvidia_curand_cu12-10.3.10.19", "libcurand.so.10", "curand");
  CHECK(doctor()["programs"][0]["verdict"] == "ok");
  put_library_wheel("nvidia_nvjitlink_cu12-12.9.86", "libnvJitLink.so.12", "nvjitlink");
  CHECK_HAS(summary(), "unknown: its extra cu12 is installed except for cuFFT");
  put_library_wheel("nvidia_cufft_cu12-11.4.1.4", "libcufft.so.11", "cufft");
  CHECK(doctor()["programs"][0]["verdict"] == "ok");
}

TEST_CASE("a framework that its build for the CPU has overwritten, or removed, is reinstalled") {
  put_venv();
  const std::string module = "onnxruntime/capi/onnxruntime_pybind11_state.so";
  const package_file provider = {"onnxruntime/capi/libonnxruntime_providers_cuda.so",
                                 library_with_rpath({"libcudart.so.12"}, "")};
  put_package("onnxruntime_gpu-1.32.0", {}, {provider, {module, library_with_rpath({}, "")}});
  put_package("onnxruntime-1.32.0", {}, {{module, library_with_rpath({}, "") + "another build"}});
  const std::string reinstall =
      python() + " -m pip install --force-reinstall --no-deps onnxruntime-gpu==1.32.0";
  const json problem = only_problem();
  check_says(problem["message"], "of onnxruntime, which has overwritten that of onnxruntime-gpu");
  CHECK(problem["fix"] == reinstall);

  remove_path(join(site(), "onnxruntime-1.32.0.dist-info"));
  for (const std::string& file : {module, provider.path}) {
    remove_path(join(site(), file));
    CHECK(only_problem()["fix"] == reinstall);
  }
}

TEST_CASE("of two builds of a framework, the one whose files are there is judged") {
  put_venv();
  const auto major_after_installing = [](int cuda) {
    const std::string padding(static_cast<std::size_t>(cuda), ' ');
    put_package("cupy_cuda" + std::to_string(cuda) + "x-14.2.0", {},
                {{"cupy_backends/cuda/api/runtime.abi3.so", library_with_rpath({}, "") + padding}});
    return doctor()["programs"].at(0)["cuda"];
  };
  for (const int cuda : {12, 13, 12}) CHECK(major_after_installing(cuda) == cuda);
}

TEST_CASE("a package's truncated file is a problem, though it no longer shows that it uses CUDA") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  const std::string whole = library_with_rpath({"libcudart.so.12"}, wheel_directories(".."));
  put_package("fancy-1.0", {}, {{"fancy/_core.so", whole}, {"fancy/_more.so", whole}});
  write_file(join(site(), "fancy/_more.so"), whole.substr(0, whole.size() / 2));
  const json problem = only_problem();
  CHECK(problem["cause"] == "truncated");
  check_says(problem["fix"], "--force-reinstall --no-deps fancy==1.0");
}

TEST_CASE("a package with builds for several CUDAs, but not for its framework's, needs another") {
  put_venv();
  put("cudart13", at("13"));
  put_package("torch-2.16.0", {},
              {{"torch/lib/libtorch_cuda.so", library_with_rpath({"libcudart.so.13"}, at("13"))}});
  put_package("bits-1.0", {"torch"},
              {{"bits/libbits_cuda118.so", library_with_rpath({"libcudart.so.11.0"}, "")},
               {"bits/libbits_cuda128.so", library_with_rpath({"libcudart.so.12"}, "")}});
  CHECK(only_problem()["fix"] == "install a build of bits for CUDA 13");
}

TEST_CASE("a part that is missing for one CUDA is not blamed on the head of another") {
  put_venv();
  put_package("torch-2.16.0", {},
              {{"torch/lib/libtorch_cuda.so",
                library_with_rpath({"libcublas.so.13"}, put_solver(at("13"), 13))}});
  put_on_loader_path(at("13"));
  put_extension("fancy", {"libcublas.so.12", "libcublasLt.so.12"}, {"torch"});
  check_says(only_problem()["message"], "fancy: it needs cuBLAS for CUDA 12");
}

TEST_CASE("a package's name in place of a library's gets a hint at --for") {
  put_venv();
  put_extension("fancy", {"libcudart.so.12"});
  CHECK_HAS(run("bin/cuload", {"doctor", "fancy"}).text, "cuload doctor --for fancy");
  CHECK_FALSE(has(run("bin/cuload", {"doctor", "other"}).text, "--for"));
}

TEST_CASE("--for a script says that it is no library, and blames no unrelated file") {
  put_venv();
  link(std::string("libcudart.so.13.0.96"), "/usr/local/lib/libcudart.so.13");
  const std::string script = write_file(at("train.py"), "import fancy\n");
  CHECK(only_problem({"--for", script})["cause"] == "not_a_library");
}

TEST_CASE("a reader that stops early, as head does, is not reported as a crash") {
  put_venv();
  const std::string late_doctor = "(sleep 0.2; \"$0\" doctor) | true";
  CHECK(run("/bin/sh", {"-c", late_doctor, build_path("bin/cuload")}).text.empty());
}

TEST_CASE("CuPy does not get its own cuFFT where a newer CUDA's wheel is installed too") {
  put_venv();
  put_package("cupy_cuda12x-14.3.0", {},
              {{"cupy_backends/cuda/api/runtime.abi3.so", library_with_rpath({}, "")}});
  link_real_wheels("cu129", site());
  CHECK(summary() == "cupy 14.3.0  CUDA 12  ok\nno problem found");
  put_library_wheel("nvidia_cufft-12.5.0.65", "libcufft.so.12");
  const json problem = only_problem();
  check_says(problem["message"], "it needs cuFFT, which it will not find");
  CHECK(problem["fix"] == "cuload run --for cupy -- COMMAND");
}
