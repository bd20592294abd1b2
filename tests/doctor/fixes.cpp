// A fix is tried before it is printed: it cures, harms no other package, and comes with all its
// steps.
#include "support.hpp"

namespace {

/// A wheel of NVIDIA's with one library, which exports these functions.
std::string put_library(const std::string& wheel, const std::string& path, const strings& functions,
                        const std::string& into = site()) {
  std::string source;
  for (const std::string& function : functions) source += "void " + function + "(void) {}\n";
  put_package(wheel, {},
              {{"nvidia/" + path,
                shared_object(source, {"-Wl,--default-symver,-soname," + name_of(path)})}},
              into);
  return join(into, "nvidia/" + path);
}

std::string calling(const std::string& function, const std::string& library) {
  return shared_object("void " + function + "(void); void f(void) { " + function + "(); }",
                       {library, "-Wl,--enable-new-dtags,-rpath," + parent(library)});
}

std::string cxx_runtime_with(const std::string& version) {
  tiny::elf_file runtime;
  runtime.soname = "libstdc++.so.6";
  runtime.defined_version = version;
  return tiny::bytes_of(runtime);
}

/// A file that links `library`, and needs a later C++ runtime than any system has.
std::string needing_new_cxx_runtime(const std::string& library, const std::string& rpath) {
  tiny::elf_file file;
  file.needed = {library, "libstdc++.so.6"};
  file.needed_version = {"libstdc++.so.6", "GLIBCXX_3.4.99"};
  file.rpath = rpath;
  return tiny::bytes_of(file);
}

void put_torch(const std::string& release, const strings& needed,
               const strings& requirements = {}) {
  put_package(
      "torch-" + release, requirements,
      {{"torch/lib/libtorch_cuda.so", library_with_rpath(needed, wheel_directories("../.."))}});
}

}  // namespace

TEST_CASE("an entry that the interpreter or any package needs stays on LD_LIBRARY_PATH") {
  const active_venv env;
  const std::string linker = put_library("nvidia_nvjitlink_cu12-12.9.86",
                                         "nvjitlink/lib/libnvJitLink.so.12", {"newer"}, env.site);
  env.add_package_with("fancy", calling("newer", linker));
  write_file(at("cluster/libnvJitLink.so.12"),
             shared_object("", {"-Wl,--default-symver,-soname,libnvJitLink.so.12"}));
  put_on_loader_path(at("cluster"));
  CHECK(only_problem_in(looking_doctor())["fix"] == "export LD_LIBRARY_PATH=" + at("driver"));

  write_file(at("cluster/libmpi.so.12"), shared_object("", {"-Wl,-soname,libmpi.so.12"}));
  env.add("mpi4py-4.0", {},
          {{"mpi4py/MPI.so", library_with_runpath({"libmpi.so.12"}, "")},
           {"mpi4py/__init__.py", opening("MPI.so")}});
  const std::string fix = only_problem_in(looking_doctor())["fix"];
  const outcome after =
      run("/bin/sh",
          {write_file(at("pasted"), fix + '\n' + env.python + " -c 'import fancy, mpi4py'")});
  CHECK_MESSAGE(after.status == 0, fix, after.text);
}

TEST_CASE("what a faulty copy has opened does not keep its entry on LD_LIBRARY_PATH") {
  const active_venv env;
  const std::string sparse = put_library("nvidia_cusparse_cu12-12.5.10.65",
                                         "cusparse/lib/libcusparse.so.12", {}, env.site);
  env.add_package_with("fancy", shared_object("", {sparse, env.cudart,
                                                   "-Wl,--enable-new-dtags,-rpath," +
                                                       parent(sparse) + ':' + parent(env.cudart)}));
  const std::string linker = write_file(at("cluster/libnvJitLink.so.13"),
                                        shared_object("", {"-Wl,-soname,libnvJitLink.so.13"}));
  write_file(at("cluster/libnvrtc.so.13"), shared_object("", {"-Wl,-soname,libnvrtc.so.13"}));
  write_file(at("cluster/libcusparse.so.12"),
             shared_object("#include <dlfcn.h>\n__attribute__((constructor)) void start(void) { "
                           "dlopen(\"libnvrtc.so.13\", RTLD_NOW); }",
                           {"-Wl,-soname,libcusparse.so.12", linker, "-ldl"}));
  put_on_loader_path(at("cluster"));
  CHECK(only_problem_in(looking_doctor())["fix"] == "export LD_LIBRARY_PATH=" + at("driver"));
}

TEST_CASE("packages that need two releases of one wheel are one problem, with the way out") {
  put_venv("uv");
  put_cudnn_wheel(site(), "9.1.0.70", 12);
  put_cudart_wheel(site(), "12.9.79");
  put_cudnn_parts_in_reach();
  put_torch("2.4.1", {"libcudart.so.12", "libcudnn.so.9"}, {"nvidia-cudnn-cu12==9.1.0.70"});
  put_extension("newer", {"libcudart.so.12", "libcudnn.so.9"},
                {"nvidia-cudnn-cu12>=9.10; extra == 'gpu'"});
  json problem = only_problem();
  check_says(problem["message"],
             "newer: it cannot share an environment with torch, which needs "
             "nvidia-cudnn-cu12==9.1.0.70: it needs nvidia-cudnn-cu12>=9.10");
  check_has_all(problem["fix"],
                {"uv venv ", venv() + "-newer/bin/python newer==1.0", "nvidia-cudnn-cu12>=9.10"});

  CHECK(only_problem({"--for", "newer"})["fix"] == problem["fix"]);

  remove_path(join(site(), "newer-1.0.dist-info"));
  remove_path(join(site(), "newer"));
  put_extension("older", {"libcudart.so.12", "libcudnn.so.8", "libcufft.so.11"});
  problem = only_problem();
  check_says(problem["message"], "it needs nvidia-cudnn-cu12==8.*");
  check_has_all(problem["fix"], {"older==1.0", "'nvidia-cudnn-cu12==8.*'", "nvidia-cufft-cu12"});
}

TEST_CASE("a library that lacks a newer function is upgraded, unless a package pins it") {
  put_venv();
  const std::string path = "cublas/lib/libcublasLt.so.12";
  put_package("fancy-1.0", {},
              {{"fancy/_core.so",
                calling("newer", put_library("nvidia_cublas_cu12-12.1.3.1", path, {"newer"}))}});
  put_library("nvidia_cublas_cu12-12.1.3.1", path, {"older"});
  CHECK(only_problem()["fix"] == python() + " -m pip install --upgrade nvidia-cublas-cu12");
  put_package("strict-1.0", {"nvidia-cublas-cu12==12.1.3.1"}, {});
  check_says(doctor({"--for", "fancy"})["summary"], "it cannot share an environment with strict");
}

TEST_CASE("a library of NVIDIA's goes back, if a pin keeps the one that it needs from moving") {
  put_venv();
  const std::string path = "cublas/lib/libcublas.so.12";
  const std::string blas = put_library("nvidia_cublas_cu12-12.8.4.1", path, {"newer"});
  const std::string solver = join(site(), "nvidia/cusolver/lib/libcusolver.so.11");
  put_package("nvidia_cusolver_cu12-11.7.5.82", {},
              {{"nvidia/cusolver/lib/libcusolver.so.11",
                shared_object("void newer(void); void solve(void) { newer(); }",
                              {blas, "-Wl,-soname,libcusolver.so.11,-rpath," + parent(blas)})}});
  put_package("fancy-1.0", {"nvidia-cublas-cu12<12.9"},
              {{"fancy/_core.so", calling("solve", solver)}});
  put_library("nvidia_cublas_cu12-12.8.4.1", path, {"older"});
  CHECK(only_problem()["fix"] == python() + " -m pip install 'cuda-toolkit[cusolver]==12.8.*'");
  put_package("strict-1.0", {"nvidia-cusolver-cu12==11.7.3.90"}, {});
  CHECK(only_problem()["fix"] == python() + " -m pip install nvidia-cusolver-cu12==11.7.3.90");
}

TEST_CASE("a library of the system's gets its Debian package, unless that is installed already") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  if (!std::filesystem::exists("/var/lib/dpkg/info")) skip("it needs a system with dpkg");
  replace_directory("/var/lib/dpkg/info");
  put_extension("fancy", {"libcudart.so.12", "libavutil.so.999", "libswscale.so.999"});
  check_says(only_problem()["fix"], "apt-get install -y ffmpeg");
  write_file("/var/lib/dpkg/info/ffmpeg.list", "/.\n");
  check_says(only_problem()["fix"], "install the package that provides libavutil.so.999");
}

TEST_CASE("torchvision for another CUDA than torch's is taken from where torch came") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  const auto fix_for = [](const std::string& torch, const std::string& vision) {
    put_torch(torch, {"libcudart.so.12"});
    put_extension("torchvision", {"libtorch_cuda.so", "libcudart.so.11.0"});
    std::filesystem::rename(join(site(), "torchvision-1.0.dist-info"),
                            join(site(), "torchvision-" + vision + ".dist-info"));
    std::string fix = only_problem()["fix"];
    remove_path(join(site(), "torch-" + torch + ".dist-info"));
    remove_path(join(site(), "torchvision-" + vision + ".dist-info"));
    return fix;
  };
  check_has_all(fix_for("2.5.1+cu124", "0.20.1+cu118"),
                {"/whl/cu124 --force-reinstall --no-deps torchvision==0.20.1"});
  CHECK(fix_for("2.5.1", "0.20.1+cu118") ==
        python() + " -m pip install --force-reinstall --no-deps torchvision==0.20.1");
  CHECK(fix_for("2.5.1+company", "0.20.1") == "install a build of torchvision for CUDA 12");
}

TEST_CASE("a conda library whose link leads to nothing is restored from the package of its file") {
  const std::string prefix = at("conda");
  const std::string file = "targets/lib/libcudart.so.12.9.79";
  write_file(prefix + "/conda-meta/cuda-cudart-12.9.79-0.json",
             R"({"files": ["lib/libcudart.so.12"]})");
  write_file(prefix + "/conda-meta/cuda-cudart_linux-64-12.9.79-0.json",
             R"({"files": [")" + file + R"("]})");
  std::filesystem::create_directory(prefix + "/lib");
  link("../" + file, prefix + "/lib/libcudart.so.12");
  set_variable("CONDA_PREFIX", prefix);
  check_says(doctor({"cudart"})["summary"], "--force-reinstall cuda-cudart_linux-64");
}

TEST_CASE("NVRTC beside another minor of it keeps to its own builtins") {
  put_venv();
  const std::string own = parent(real_file("cu129", "libnvrtc.so.12"));
  put_on_loader_path(parent(real_file("cu121", "libnvrtc.so.12")));
  put_package("fancy-1.0", {}, {{"fancy/_core.so", library_with_rpath({"libnvrtc.so.12"}, own)}});
  CHECK(doctor()["problems"].empty());
}

TEST_CASE("no wheel is named for a TensorRT from before its wheels") {
  put_venv();
  put_package("fancy-1.0", {}, {{"fancy/_core.so", library_with_rpath({"libnvinfer.so.8"}, "")}});
  check_says(only_problem()["fix"], "install release 8 of TensorRT from NVIDIA's archive");
  put_package("fancy-1.0", {}, {{"fancy/_core.so", library_with_rpath({"libnvinfer.so.10"}, "")}});
  check_says(only_problem()["fix"], "==10.*");
}

TEST_CASE("CuPy beside a newer CUDA's NVRTC calls that one, whatever the loader's path has") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  for (const char* name : {"nvrtc.so.12", "cublas.so.12", "cufft.so.11", "curand.so.10",
                           "cusparse.so.12", "cusolver.so.11"})
    write_file(at("toolkit/lib") + name,
               shared_object("", {std::string("-Wl,-soname,lib") + name}));
  put_on_loader_path(at("toolkit"));
  put_package("cupy_cuda12x-14.3.0", {},
              {{"cupy/_environment.py", "import cuda.pathfinder"},
               {"cupy_backends/cuda/api/runtime.abi3.so",
                library_with_rpath({"libcudart.so.12"}, wheel_directories("../../.."))}});
  CHECK(doctor()["ok"] == true);
  put_library("nvidia_cuda_nvrtc-13.0.88", "cu13/lib/libnvrtc.so.13", {});
  const json problem = only_problem();
  CHECK(problem["fix"] == python() + " -m pip uninstall -y nvidia-cuda-nvrtc");
  CHECK(problem["other_fixes"].empty());
}

TEST_CASE("one round names all that is missing, and says if the program would not find it") {
  put_venv();
  put_package("onnxruntime_gpu-1.32.0", {},
              {{"onnxruntime/capi/libonnxruntime_providers_cuda.so",
                library_with_rpath({"libcublas.so.13"}, "")}});
  json problem = only_problem();
  check_has_all(problem["fix"], {"nvidia-cublas", "nvidia-cudnn-cu13"});
  check_says(problem["next_step"], "cuload run --for onnxruntime");

  put_torch("2.16.0", {"libcublas.so.12"});
  CHECK(only_problem({"--for", "torch"})["next_step"].is_null());
  put_torch("2.16.0", {"libcublas.so.12", "libcudss.so.0"});
  problem = only_problem({"--for", "torch"});
  check_says(problem["fix"], "nvidia-cudss-cu12");
  check_says(problem["next_step"], "cuload run --for torch");
}

TEST_CASE("the doctor passes under the cuload run that it has advised") {
  const active_venv env;
  env.add_package("fancy", {"libcudart.so.12"}, /*finds_wheels=*/false);
  env.add(
      "lazy-1.0", {},
      {{"lazy/_core.so", library_with_runpath({"libcudart.so.12"}, "")}, {"lazy/__init__.py", ""}});
  REQUIRE(looking_doctor()["problems"].size() == 2);
  const std::string cuload = build_path("bin/cuload");
  for (const strings& command :
       {strings{cuload, "doctor"}, strings{cuload, "doctor", "--static"}}) {
    const outcome result = run_under({}, command);
    CHECK_MESSAGE(result.status == 0, result.text);
  }
  CHECK(run_under({"--for", "lazy"}, {cuload, "doctor", "--for", "lazy"}).status == 0);
}

TEST_CASE("a framework that does not suit the driver gets the command for a build that does") {
  put_venv("uv");
  put_wheel(site(), "nvidia_cuda_runtime", "13.0.96", "cu13", {"cudart13"});
  put_on_loader_path(join(site(), "nvidia/cu13/lib"));
  put_torch("2.16.0", {"libcudart.so.13"}, {"nvidia-cuda-runtime==13.0.96"});
  put_package("torchvision-0.29.2", {"torch"},
              {{"torchvision/_C.so", library_with_rpath({"libtorch_cuda.so", "libcudart.so.13"},
                                                        "$ORIGIN/../torch/lib")}});
  put_package("trainer-1.0", {"torch>=2.15"}, {});
  set_driver_cuda(12, 8);
  const json problem = only_problem();
  const std::string uv = "uv pip install --python " + python();
  CHECK(problem["fix"] == "uv pip uninstall --python " + python() + " nvidia-cuda-runtime && " +
                              uv + " torch==2.10.0 torchvision==0.25.0");
  CHECK(problem["next_step"] == "get releases of trainer that are for that release of torch");
  check_has_all(problem["other_fixes"].at(0), {"--index-url", "/cu126 torch==2.14.1"});
  check_says(problem["other_fixes"].at(1), "update the driver");

  set_gpus({test_gpu{}.with_capability(6, 1)});
  check_says(only_problem()["fix"], "torch==2.7.1 torchvision==0.22.1");

  put_extension("frames", {"libcudart.so.13"});
  check_says(only_problem()["next_step"],
             "install a build of frames for CUDA 12; then get releases");
}

TEST_CASE("two frameworks on one old driver have one problem, whose fix moves both") {
  put_venv();
  put_wheel(site(), "nvidia_cuda_runtime", "13.0.96", "cu13", {"cudart13"});
  put_on_loader_path(join(site(), "nvidia/cu13/lib"));
  put_torch("2.16.0", {"libcudart.so.13"}, {"nvidia-cuda-runtime==13.0.96"});
  put_package(
      "jax_cuda13_pjrt-0.10.2", {},
      {{"jax_plugins/xla_cuda13/xla_cuda_plugin.so", library_with_rpath({"libcudart.so.13"}, "")}});
  set_driver_cuda(12, 8);
  const json problems = doctor()["problems"];
  REQUIRE(problems.at(0)["cause"] == "driver_too_old");
  CHECK(problems[0]["programs"] == json{"torch", "jax"});
  check_has_all(problems[0]["fix"], {"torch==2.10.0", "jax[cuda12]"});
  REQUIRE(problems[0]["other_fixes"].size() == 1);
  check_says(problems[0]["other_fixes"][0], "update the driver");
  CHECK(problems.size() == 1);
}

TEST_CASE("a framework's build for the CPU gives way to one for this machine") {
  put_venv();
  put_package("torch-2.8.0+cpu", {}, {{"torch/lib/libtorch_cpu.so", library_with_rpath({}, "")}});
  const std::string pip = python() + " -m pip ";
  CHECK(only_problem()["fix"] == pip + "uninstall -y torch && " + pip + "install torch==2.8.0");
  put_package("onnxruntime-1.22.0", {}, {{"onnxruntime/__init__.py", ""}});
  CHECK(only_problem({"--for", "onnxruntime"})["fix"] ==
        pip + "uninstall -y onnxruntime && " + pip +
            "install 'onnxruntime-gpu[cuda,cudnn]==1.22.0'");
}

TEST_CASE("what loaded an older C++ runtime first is named") {
  const active_venv env;
  env.add("early-1.0", {},
          {{"early/_old.so", library_with_runpath({"libstdc++.so.6"}, "")},
           {"early/__init__.py", opening("_old.so")}});
  env.add("fancy-1.0", {},
          {{"fancy/_core.so", needing_new_cxx_runtime("libcudart.so.12", wheel_directories(".."))},
           {"fancy/libstdc++.so.6", cxx_runtime_with("GLIBCXX_3.4.99")},
           {"fancy/__init__.py", "import early\n" + opening("_core.so")}});
  const json problem = only_problem_in(looking_doctor());
  check_says(problem["message"], "early/_old.so has loaded the older");
  CHECK(problem["fix"] == "export LD_PRELOAD=" + join(env.site, "fancy/libstdc++.so.6"));
}

TEST_CASE("a container with the driver and no video library is to get that capability") {
  put_venv();
  put_extension("video", {"libcuda.so.1", "libnvidia-encode.so.1"});
  check_says(only_problem()["fix"], "install the rest of the driver's packages");
  set_variable("NVIDIA_DRIVER_CAPABILITIES", "compute,utility");
  const std::string fix =
      "start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility,video";
  CHECK(only_problem()["fix"] == fix);
  CHECK_HAS(run("bin/cuload", {"find", "nvenc"}).text, fix);
}

TEST_CASE("no fix overwrites the cuDNN of a framework that was not asked about") {
  put_venv();
  put_cudnn_wheel(site(), "9.19.0.56", 13);
  put_cudnn_wheel(site(), "9.10.2.21", 12);
  put_cudart_wheel(site(), "12.9.79");
  put_cudnn_parts_in_reach();
  put_torch("2.10.0", {"libcudart.so.12", "libcudnn.so.9"});
  put_extension("fancy", {"libcudnn.so.9"}, {"nvidia-cudnn-cu13"});
  check_says(only_problem({"--for", "fancy"})["message"], "cannot share an environment with torch");
}

TEST_CASE("an extension's build for torch's CUDA is restored where another has overwritten it") {
  put_venv();
  put_cudart_wheel(site(), "13.0.96");
  put_torch("2.11.0", {"libcudart.so.13"});
  const auto put_build = [](const std::string& major, const strings& more) {
    strings needed = {"libtorch_cuda.so", "libcudart.so." + major};
    needed.insert(needed.end(), more.begin(), more.end());
    put_package("link_cu" + major + "-1.1", {"torch"},
                {{"link/_C.so", library_with_rpath(needed, wheel_directories(".."))}});
  };
  put_build("13", {});
  put_build("12", {"libc.so.6", "libm.so.6"});
  check_says(only_problem()["fix"], "--no-deps link-cu13==1.1");
}

TEST_CASE("a library that a framework has lost is a warning, if its start does without it") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  put_package("torch-2.10.0", {},
              {{"torch/lib/libtorch_cuda.so",
                library_with_rpath({"libcudart.so.12"}, wheel_directories("../.."))},
               {"torch/lib/libshm.so", shared_object("")}});
  CHECK_FALSE(has(summary(), "libshm.so"));
  remove_path(join(site(), "torch/lib/libshm.so"));
  const json report = doctor();
  CHECK(report["problems"].empty());
  check_says(report["summary"], "libshm.so is missing");
  check_says(report["summary"], "Fix: ");
}

TEST_CASE("no fix asks an index for a package that came from elsewhere") {
  put_venv();
  put_package("secret-1.0",
              {"nvidia-cublas-cu12; extra == 'gpu'", "nvidia-cufft-cu12; extra == 'gpu'"},
              {{"secret/_core.so", library_with_rpath({"libcublas.so.12", "libcufft.so.11"}, "")}});
  check_says(only_problem()["fix"], "secret[gpu]==1.0");
  write_file(join(site(), "secret-1.0.dist-info/direct_url.json"),
             R"({"url": "file:///src/secret", "dir_info": {}})");
  CHECK_FALSE(has(only_problem()["fix"], "secret"));
}

TEST_CASE("an extension that needs more than its framework's pin allows is not given a command") {
  put_venv();
  const std::string path = "cublas/lib/libcublasLt.so.12";
  const std::string file =
      calling("newer", put_library("nvidia_cublas_cu12-12.1.3.1", path, {"newer"}));
  put_library("nvidia_cublas_cu12-12.1.3.1", path, {"older"});
  put_torch("2.4.1", {"libcublasLt.so.12"}, {"nvidia-cublas-cu12==12.1.3.1"});
  put_package("ops-1.0", {"torch"}, {{"ops/_core.so", file}});
  check_says(only_problem()["fix"], "use another release of ops or of torch");
}

TEST_CASE("a part of cuDNN 8 is not missing from cuDNN 9") {
  put_venv();
  put_cudnn_wheel(site(), "9.1.0.70", 12);
  put_cudart_wheel(site(), "12.9.79");
  put_cudnn_parts_in_reach();
  put_torch("2.4.1", {"libcudart.so.12", "libcudnn.so.9"}, {"nvidia-cudnn-cu12==9.1.0.70"});
  put_extension("older", {"libcudart.so.12", "libcudnn.so.9", "libcudnn_ops_infer.so.8"});
  check_says(only_problem()["message"], "it needs nvidia-cudnn-cu12==8.*");
}

TEST_CASE("a framework for another cuDNN than torch's moves to a release that takes that one") {
  put_venv("uv");
  put_cudnn_wheel(site(), "9.1.0.70", 12);
  put_cudart_wheel(site(), "12.9.79");
  put_cudnn_parts_in_reach();
  put_torch("2.4.1", {"libcudart.so.12", "libcudnn.so.9"}, {"nvidia-cudnn-cu12==9.1.0.70"});
  put_package("onnxruntime_gpu-1.17.1", {},
              {{"onnxruntime/capi/libonnxruntime_providers_cuda.so",
                library_with_rpath({"libcudart.so.12", "libcudnn.so.8"}, "")}});
  const json problem = only_problem();
  check_says(problem["fix"], "onnxruntime-gpu[cuda,cudnn]==1.21.1");
  check_says(problem["next_step"], "cuload run --for onnxruntime");

  put_package("pinning-1.0", {"onnxruntime-gpu<1.18"}, {});
  check_says(only_problem()["fix"], "uv venv ");
}

TEST_CASE("a C++ runtime of conda's that is too old is upgraded") {
  put_driver();
  write_file(at("env/lib/libstdc++.so.6"), cxx_runtime_with("GLIBCXX_3.4.29"));
  write_file(at("env/conda-meta/libstdcxx-ng-11.2.0-h1234567_1.json"),
             R"({"files": ["lib/libstdc++.so.6"]})");
  check_has_all(only_problem({"--for", write_file(at("env/lib/own.so"),
                                                  needing_new_cxx_runtime("libcuda.so.1",
                                                                          at("env/lib")))})["fix"],
                {"conda install", "-c conda-forge 'libstdcxx-ng>=12'"});
}

TEST_CASE("a library that is opened as libX.so gets its wheel, the link and the path at once") {
  const active_venv env;
  env.add("paddlepaddle_gpu-2.6.2", {},
          {{"paddle/base/libpaddle.so",
            library_with_rpath({"libcudart.so.12", "libcudnn.so", "libcublas.so"},
                               parent(env.cudart))}});
  const json problem = only_problem();
  const std::string cudnn = join(env.site, "nvidia/cudnn/lib");
  check_has_all(problem["fix"], {" install ", "nvidia-cublas-cu12",
                                 "ln -s libcudnn.so.9 " + cudnn + "/libcudnn.so && ",
                                 "export LD_LIBRARY_PATH=" + at("driver") + ':' + cudnn});
  CHECK(problem["next_step"].is_null());

  put_cudnn_wheel(env.site, "9.1.0.70", 12);
  const std::string fix = only_problem()["fix"];
  check_says(fix, "ln -s libcudnn.so.9 ");
  CHECK_FALSE(has(fix, "nvidia-cudnn-cu12"));
}

TEST_CASE("a library that is absent with the required wheel of its name gets that wheel") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  put_extension("frames", {"libcudart.so.12", "libframes.so"}, {"libframes-cu12==2.*", "other"});
  check_says(only_problem()["fix"], "install 'libframes-cu12==2.*'");
}

TEST_CASE(
    "a library that nothing pins is taken in the release of the installed ones that it needs") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  put_extension("waves", {"libcudart.so.12", "libcufft.so.11"});
  const std::string linker = "nvjitlink/lib/libnvJitLink.so.12";
  put_library("nvidia_nvjitlink_cu12-12.4.127", linker, {});
  check_says(only_problem()["fix"], "install 'cuda-toolkit[cufft]==12.4.*'");

  remove_path(join(site(), "nvidia_nvjitlink_cu12-12.4.127.dist-info"));
  put_library("nvidia_nvjitlink_cu12-12.9.86", linker, {});
  check_says(only_problem()["fix"], "install nvidia-cufft-cu12");

  put_library("nvidia_cublas_cu12-12.6.4.1", "cublas/lib/libcublas.so.12", {});
  put_extension("waves", {"libcudart.so.12", "libcusolver.so.11"});
  check_says(only_problem()["fix"], "install 'cuda-toolkit[cusolver]==12.6.*'");
}

TEST_CASE("a wheel that is named for another CUDA than it links does not find what is installed") {
  put_venv();
  put_package("engine_cu12-1.0", {},
              {{"engine/_core.so", library_with_rpath({"libcudart.so.13"}, "")},
               {"engine/__init__.py", "ctypes.CDLL('nvidia/cuda_runtime/lib/libcudart.so.12')"}});
  check_says(only_problem()["next_step"], "cuload run --for engine-cu12");
}

TEST_CASE("a stub that was opened as libcuda.so is taken off the path, where there is a driver") {
  const active_venv env;
  env.add_running("fancy", ignoring_errors("ctypes.CDLL('libcuda.so')\n"));
  put_on_loader_path(parent(link(real_file("stubs", "libcuda.so"), at("stubs/libcuda.so"))));
  CHECK(only_problem_in(looking_doctor())["fix"] == "export LD_LIBRARY_PATH=" + at("driver"));
}

TEST_CASE("an extension module that a wheel has lost is restored, unless it was slimmed away") {
  const active_venv env;
  const std::string minor = name_of(parent(env.site)).substr(std::string("python3.").size());
  const std::string tag = ".cpython-3" + minor + "-x86_64-linux-gnu.so";
  const std::string library = library_with_runpath({"libcudart.so.12"}, parent(env.cudart));
  env.add("fancy-1.0", {},
          {{"fancy/core/new" + tag, library},
           {"fancy/extra/old" + tag, library},
           {"fancy/libfancy.so", library},
           {"fancy/__init__.py", opening("libfancy.so")}});
  remove_path(join(env.site, "fancy/extra/old" + tag));
  check_has_all(only_problem_in(looking_doctor())["fix"], {"reinstall", "fancy==1.0"});

  remove_path(join(env.site, "fancy/extra"));
  CHECK(looking_doctor({"--static"})["ok"] == true);
  remove_path(join(env.site, "fancy/core"));
  check_says(only_problem_in(looking_doctor())["message"], "the install is damaged");
}

TEST_CASE("libraries of a CUDA that has no wheels are one problem") {
  put_venv();
  put_extension("older", {"libcudart.so.10.1", "libcublas.so.10", "libnvrtc.so.10.1"});
  check_says(only_problem()["fix"], "install NVIDIA's toolkit for CUDA 10");
}
