// Every native file of a package is judged, or is named as skipped.
#include "support.hpp"

namespace {

std::string needing(const strings& sonames) {
  return library_with_rpath(sonames, wheel_directories(".."));
}

/// A source tree whose extension finds no runtime.
void put_sources(const std::string& directory) {
  write_file(join(directory, "__init__.py"), "");
  write_file(join(directory, "_core.so"), needing({"libcudart.so.12"}));
}

void put_editable(const std::string& name, const package_file& file) {
  put_package(name, {}, {file});
  write_file(join(site(), name + ".dist-info/direct_url.json"),
             R"({"dir_info": {"editable": true}, "url": "file:///x"})");
}

void check_lacks_runtime(const std::string& name) {
  for (const strings& options : {strings{}, strings{"--for", name}}) {
    const json problem = only_problem(options);
    CHECK(problem["program"] == name);
    check_says(problem["message"], "the CUDA runtime");
  }
}

}  // namespace

TEST_CASE("an editable install is followed by its .pth file") {
  put_venv();
  put_sources(at("project/src/fancy"));
  put_editable("my_project-1.0", {"__editable__.my_project.pth", at("project/src") + '\n'});
  check_lacks_runtime("my-project");
}

TEST_CASE("an editable install is followed by its finder") {
  put_venv();
  put_sources(at("project/fancy"));
  put_editable("fancy-1.0",
               {"__editable___fancy_finder.py",
                "# it's made by setuptools\nMAPPING = {'fancy': '" + at("project/fancy") + "'}\n"});
  check_lacks_runtime("fancy");
}

TEST_CASE("a package with an egg-info, with no RECORD or with no metadata is judged") {
  put_venv();
  put_sources(join(site(), "fancy"));
  check_lacks_runtime("fancy");
  write_file(join(site(), "fancy-1.0.dist-info/METADATA"), "");
  check_lacks_runtime("fancy");
  remove_path(join(site(), "fancy-1.0.dist-info"));
  write_file(join(site(), "my_egg-2.0-py3.12.egg-info/top_level.txt"), "fancy\r\n");
  check_lacks_runtime("my-egg");
}

TEST_CASE("a framework whose code for CUDA is in another file than usual is no build for the CPU") {
  put_venv();
  put_package("torch-1.4.0", {}, {{"torch/lib/libtorch.so", needing({"libcudart.so.12"})}});
  check_says(only_problem()["message"], "the CUDA runtime");
  put_cudart_wheel(site(), "12.9.79");
  put_package("torch-1.4.0", {},
              {{"torch/lib/libtorch.so",
                library_with_rpath({"libcudart.so.12"}, wheel_directories("../.."))}});
  CHECK(doctor()["programs"][0]["verdict"] == "ok");
}

TEST_CASE("a framework that says it has no CUDA is believed, whatever its run path has") {
  put_venv();
  put_package("paddlepaddle-3.0.0", {},
              {{"paddle/base/libpaddle.so", needing({})},
               {"paddle/version/__init__.py", "cuda_version     = 'False'\n"}});
  CHECK(doctor()["programs"][0]["verdict"] == "no_cuda");
}

TEST_CASE("a part of a product that is in no table is no problem beside the product's absence") {
  put_venv();
  put_extension("engine", {"libnvinfer.so.8", "libnvparsers.so.8"});
  check_says(only_problem()["message"], "it needs TensorRT");
}

TEST_CASE("a build for the CPU adds nothing to the problem of an old driver") {
  put_venv();
  put_package("onnxruntime-1.20.2", {}, {{"onnxruntime/capi/core.so", needing({})}});
  put_cudart_wheel(site(), "12.9.79");
  put_extension("speech", {"libcudart.so.12"});
  set_driver_cuda(11, 6);
  check_says(only_problem()["message"], "speech is built for CUDA 12");
}

TEST_CASE("an editable framework has CUDA") {
  put_venv();
  const std::string cudart = put_cudart_wheel(site(), "12.9.79");
  write_file(at("pytorch/torch/__init__.py"), "");
  write_file(at("pytorch/torch/lib/libtorch_cuda.so"),
             library_with_rpath({"libcudart.so.12"}, parent(cudart)));
  put_editable("torch-2.16.0", {"__editable___torch_finder.py",
                                "MAPPING = {'torch': '" + at("pytorch/torch") + "'}"});
  CHECK(summary() == "torch 2.16.0  CUDA 12  ok\nno problem found");
}

TEST_CASE("a TensorFlow that names no library is judged by its build_info.py") {
  put_venv();
  put_package("tensorflow-2.13.1", {},
              {{"tensorflow/libtensorflow_framework.so.2", library_with_rpath({}, "")},
               {"tensorflow/python/platform/build_info.py",
                "[('cuda_version', '11.8'), ('cudnn_version', '8'), ('is_cuda_build', True)]"}});
  check_has_all(only_problem()["fix"], {"nvidia-cublas-cu11", "nvidia-cudnn-cu11==8.*"});
}

TEST_CASE(
    "a package whose only native file is deleted, empty or for another processor is damaged") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  const std::string file =
      put_extension("fancy", {"libcudart.so.12"}, {"nvidia-cuda-runtime-cu12"});
  std::string for_arm = read_file(file);
  for_arm[offsetof(Elf64_Ehdr, e_machine)] = static_cast<char>(EM_AARCH64);
  write_file(file, for_arm);
  check_says(only_problem()["message"], "is built for aarch64");
  write_file(file, "");
  check_says(only_problem()["message"], "is empty");
  remove_path(file);
  check_says(only_problem()["fix"], "--force-reinstall --no-deps fancy==1.0");
}

TEST_CASE("a file that cannot be judged is named, in a package that shows no use of CUDA too") {
  put_venv();
  put_package("plain-1.0", {}, {{"plain/_core.so", ""}});
  CHECK(doctor()["skipped"] ==
        json{{{"path", join(site(), "plain/_core.so")}, {"reason", "is empty"}}});
  check_says(only_problem({"--for", "plain"})["message"], "is empty");
}

TEST_CASE("a file at the end of a RECORD of 19 MiB is judged") {
  put_venv();
  put_extension("fancy", {"libcudart.so.12"});
  const std::string path = join(site(), "fancy-1.0.dist-info/RECORD");
  std::string rows;
  while (rows.size() < 19 * mebibyte)
    rows += "fancy/data/" + std::to_string(rows.size()) + ".py,,\n";
  write_file(path, rows + read_file(path));
  check_lacks_runtime("fancy");
}

TEST_CASE("files whose names differ in a number are not for that alone builds of one file") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  put_package("conv-1.0", {},
              {{"conv/conv2d.so", needing({"libcudart.so.12"})},
               {"conv/conv3d.so", needing({"libcudart.so.12", "libcudnn.so.9"})}});
  check_says(only_problem()["message"], "it needs cuDNN");
}

TEST_CASE("a file for each release of another library does not condemn its package") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  put_package("audio-1.0", {},
              {{"audio/decoder.so", needing({"libcudart.so.12"})},
               {"audio/codec5.so", needing({"libcudart.so.12", "libcodec.so.57"})},
               {"audio/codec6.so", needing({"libcudart.so.12", "libcodec.so.58"})}});
  CHECK(summary() == "audio 1.0  CUDA 12  ok\nno problem found");
}

TEST_CASE("a build for the CPU that has overwritten any package is removed, and that reinstalled") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  put_package("search_gpu-1.0", {}, {{"search/_core.so", needing({"libcudart.so.12"})}});
  CHECK(doctor()["ok"] == true);
  put_package("search_cpu-1.0", {}, {{"search/_core.so", needing({})}});
  const json problem = only_problem();
  check_says(problem["message"], "of search-cpu, which has overwritten that of search-gpu");
  check_has_all(problem["fix"], {"uninstall -y search-cpu &&", "--no-deps search-gpu==1.0"});
}

TEST_CASE("a framework's build that has overwritten the one for the installed CUDA is removed") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  const std::string runtime = "cupy_backends/cuda/api/runtime.abi3.so";
  put_package("cupy_cuda12x-13.6.0", {}, {{runtime, needing({"libcudart.so.12"})}});
  put_package("cupy_cuda11x-13.6.0", {}, {{runtime, needing({"libcudart.so.11.0", "libm.so.6"})}});
  const json problem = only_problem();
  check_says(problem["message"], "of cupy-cuda11x, which has overwritten that of cupy-cuda12x");
  check_has_all(problem["fix"], {"uninstall -y cupy-cuda11x &&", "--no-deps cupy-cuda12x==13.6.0"});
}

TEST_CASE("a wheel that is named for the CPU is a problem where nothing else could use the GPU") {
  put_venv();
  put_package("search_cpu-1.0", {}, {{"search/_core.so", needing({})}});
  CHECK(only_problem()["fix"] == "install a build of search for CUDA");
  CHECK(only_problem({"--for", "search"})["fix"] == "install a build of search for CUDA");
}

TEST_CASE("of a file's builds for each release of a library, only the nearest is reported") {
  put_venv();
  const std::string codec =
      write_file(at("lib/libcodec.so.6"), shared_object("", {"-Wl,-soname,libcodec.so.6"}));
  put_on_loader_path(parent(codec));
  put_package("video-1.0", {},
              {{"video/core6.so", needing({"libcudart.so.12", "libcodec.so.6"})},
               {"video/core7.so", needing({"libcudart.so.12", "libcodec.so.7"})}});
  check_says(only_problem()["message"], "it needs the CUDA runtime");
}

TEST_CASE("what a build for the CPU requires does not hold back the removal of another") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  const std::string for_gpu = needing({"libcudart.so.12"});
  put_package("base_cu12-1.0", {}, {{"base/_core.so", for_gpu}});
  put_package("sparse_cu12-1.0", {"base-cu12"}, {{"sparse/_core.so", for_gpu}});
  put_package("base-1.0", {}, {{"base/_core.so", needing({})}});
  put_package("sparse-1.0", {"base"}, {{"sparse/_core.so", needing({})}});
  const std::string said = summary();
  check_has_all(said, {"uninstall -y base &&", "uninstall -y sparse &&"});
  CHECK_FALSE(has(said, "environment"));
}

TEST_CASE("one cause is one problem, however many files and packages it affects") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  for (const std::string name : {"one", "two", "three"}) {
    put_package(
        name + "-1.0", {},
        {{name + "/a.so", needing({"libcudart.so.12", "libnuma.so.99"})},
         {name + "/b.so", needing({"libcudart.so.12", "libnuma.so.99", "libhwloc.so.99"})}});
  }
  const json problem = only_problem();
  CHECK(problem["programs"] == json{"one", "three", "two"});
  CHECK(begins_with(text(problem["message"]), "one, three, two: "));
}

TEST_CASE("an extension with CUDA beside a framework without is told so") {
  put_venv();
  put_package("torch-2.16.0+cpu", {}, {{"torch/lib/libtorch_cpu.so", needing({})}});
  put_extension("vision", {"libtorch_cuda.so", "libcudart.so.12"}, {"torch"});
  check_says(only_problem()["fix"], "install torch==2.10.0");
}

TEST_CASE("a module with cuload inside is predicted by cuload's own search") {
  put_venv();
  put_cublas_wheel(site(), "12.9.2.10");
  const auto put_module = [](const std::string& constants) {
    const std::string source =
        "const char* names[] = {\"libcublas.so.12\", \"" + constants + "\"};";
    put_package("adopter-1.0", {"nvidia-cublas-cu12"},
                {{"adopter/_core.so", shared_object(source)}});
  };
  put_module("CULOAD_PATH");
  CHECK(summary() == "adopter 1.0  CUDA 12  ok\nno problem found");
  put_module("anything else");
  CHECK(only_problem()["fix"] == "cuload run --for adopter -- COMMAND");
}

TEST_CASE("a package of conda's is judged with the RPATH of its own interpreter") {
  put_driver();
  set_variable("CONDA_PREFIX", at("conda"));
  put_program({}, "$ORIGIN/../lib", "conda/bin/python");
  put("cudart12", at("conda/lib"));
  const std::string file = "lib/python3.12/site-packages/fancy/_core.so";
  write_file(at("conda/" + file), tiny::bytes_of([] {
               tiny::elf_file core;
               core.needed = {"libcudart.so.12"};
               return core;
             }()));
  write_file(at("conda/conda-meta/fancy-1.0-0.json"),
             R"({"depends": ["cuda-version >=12"], "files": ["bin/fan", ")" + file + "\"]}");
  CHECK(summary() == "fancy 1.0  CUDA 12  ok\nno problem found");

  set_variable("PATH", parent(write_program(at("conda/bin/fan"), "#!/bin/sh\n")));
  CHECK(program_in(doctor({"--for", "fan"}), "fancy")["verdict"] == "ok");
}

TEST_CASE("Triton is listed, and is warned of what its compiler lacks") {
  put_venv();
  const std::string ptxas =
      shared_object("const char banner[] = \"Cuda compilation tools, release 12.8, V12.8.93\";");
  put_package("triton-3.5.1", {}, {{"triton/backends/nvidia/bin/ptxas", ptxas}});
  write_file(join(venv(), "include/python3.12/Python.h"), "");
  const std::string command = "chmod +x " + join(site(), "triton/backends/nvidia/bin/ptxas");
  check_has_all(summary(), {"ptxas may not be executed", command});
  REQUIRE(run_shell(command).status == 0);
  CHECK(summary() == "triton 3.5.1  ok\nno problem found");
  set_gpus({test_gpu{}.with_capability(6, 1)});
  check_says(summary(), "triton: it does not support a device of capability 6.1");
  remove_path(join(venv(), "include"));
  set_variable("CC", "no-such-compiler");
  set_gpus({test_gpu{}.with_capability(12, 1)});
  check_has_all(summary(),
                {"no C compiler", "no Python.h", "TRITON_PTXAS_PATH to a ptxas of CUDA 12.9"});
}

TEST_CASE("a library that needs an executable stack is a problem from glibc 2.41 on") {
  put_venv();
  const std::string cudart = put_cudart_wheel(site(), "12.9.79");
  put_package("fancy-1.0", {},
              {{"fancy/_core.so",
                shared_object("", {cudart, "-Wl,-z,execstack,-rpath," + parent(cudart)})}});
  const auto pretend_glibc = [](const std::string& release) {
    const std::string source =
        "const char* gnu_get_libc_version(void) { return \"" + release + "\"; }";
    set_variable("LD_PRELOAD", write_file(at(release + ".so"), shared_object(source)));
  };
  pretend_glibc("2.40");
  CHECK(doctor()["ok"] == true);
  pretend_glibc("2.41");
  CHECK(only_problem()["fix"] == "export GLIBC_TUNABLES=glibc.rtld.execstack=2");
  set_variable("GLIBC_TUNABLES", "glibc.rtld.execstack=2");
  CHECK(doctor()["ok"] == true);
}

TEST_CASE("a package that calls CUDA through NVIDIA's bindings has their major") {
  put_venv();
  put_package("cuda_python-13.0.3", {}, {});
  put_package("dsl-1.0", {"cuda-python>=12"}, {{"dsl/_runtime.so", needing({"libcuda.so.1"})}});
  CHECK(summary() == "dsl 1.0  CUDA 13  ok\nno problem found");
  set_driver_cuda(12, 8);
  CHECK(only_problem()["cause"] == "driver_too_old");
}

TEST_CASE("a package that may open libcuda.so is warned of a stub under that name") {
  put_venv();
  const std::string cudart = put_cudart_wheel(site(), "12.9.79");
  put_package("fancy-1.0", {},
              {{"fancy/_core.so", shared_object("const char name[] = \"libcuda.so\";",
                                                {cudart, "-Wl,-rpath," + parent(cudart)})}});
  CHECK(doctor()["warnings"].empty());
  put_on_loader_path(parent(link(real_file("stubs", "libcuda.so"), at("stubs/libcuda.so"))));
  check_says(summary(), "may open libcuda.so, and would get " + at("stubs/libcuda.so"));
}

TEST_CASE("a machine with a GPU, and only frameworks for the CPU, has a problem") {
  put_venv();
  put_package("torch-2.16.0+cpu", {}, {{"torch/lib/libtorch_cpu.so", needing({})}});
  check_says(only_problem()["fix"], "install torch==2.16.0");
  put_cudart_wheel(site(), "12.9.79");
  put_extension("fancy", {"libcudart.so.12"});
  CHECK(doctor()["ok"] == true);
}

TEST_CASE("a package that only names the driver is listed, and needs it under that name") {
  put_venv();
  put_package("shaders-1.0", {},
              {{"shaders/_core.so", shared_object("const char name[] = \"libcuda.so\";")}});
  check_says(only_problem()["fix"],
             "ln -s " + at("driver/libcuda.so.1") + ' ' + at("driver/libcuda.so"));
  link("libcuda.so.1", at("driver/libcuda.so"));
  const json report = doctor();
  CHECK(report["ok"] == true);
  CHECK(report["programs"][0]["verdict"] == "unknown");
}

TEST_CASE("a package's operators for a framework that it does not require are skipped") {
  put_venv();
  const std::string cudart = put_cudart_wheel(site(), "12.9.79");
  const std::vector<package_file> files = {
      {"clouds/core.so",
       shared_object("void PyInit_core(void) {}", {cudart, "-Wl,-rpath," + parent(cudart)})},
      {"clouds/torch_ops.so", needing({"libcudart.so.12", "libtorch_cpu.so"})}};
  put_package("clouds-1.0", {}, files);
  CHECK(doctor()["skipped"].at(0)["path"] == join(site(), "clouds/torch_ops.so"));
  put_package("clouds-1.0", {"torch"}, files);
  check_says(only_problem()["fix"], "install torch");
}

TEST_CASE("where nothing uses CUDA, a package that says it is built without is named") {
  put_venv();
  put_package("trees-1.0", {},
              {{"trees/lib.so",
                shared_object("const char* f(void) { return \"not compiled with CUDA\"; }")}});
  check_says(only_problem()["message"], "trees: this build has no CUDA");
}

TEST_CASE("Numba is judged by its NVVM and the driver, unless it came with another package") {
  put_venv();
  put_package("numba-0.61.0", {}, {{"numba/__init__.py", ""}});
  set_variable("CUDA_HOME", at("toolkit"));
  write_file(at("toolkit/include/cuda_runtime_api.h"), "#define CUDART_VERSION 12090\n");
  write_file(at("toolkit/nvvm/lib64/libnvvm.so.4"),
             shared_object("", {"-Wl,-soname,libnvvm.so.4"}));
  put("cudart12", at("toolkit/lib64"));
  CHECK_FALSE(has(summary(), "PTX"));
  set_driver_cuda(12, 4);
  check_has_all(summary(), {"numba: it compiles to PTX with ", "of CUDA 12.9"});
  put_cudart_wheel(site(), "12.9.79");
  put_extension("fancy", {"libcudart.so.12"});
  check_says(summary(), "numba: it compiles to PTX with ");
  put_package("audio-1.0", {"numba"}, {{"audio/__init__.py", ""}});
  CHECK_FALSE(has(summary(), "numba"));
}

TEST_CASE("a package that runs nvcc is warned if that is too old for the GPU, or for gcc") {
  put_venv();
  put_package("deepspeed-0.15", {}, {{"deepspeed/__init__.py", ""}});
  set_variable("PATH", at("tools"));
  set_variable("CUDA_HOME", at("toolkit"));
  check_says(summary(), at("toolkit") + " is no directory");
  write_file(at("toolkit/README"), "");
  check_says(summary(), "there is none on PATH or in CUDA_HOME");
  write_program(at("toolkit/bin/nvcc"), "");
  write_file(at("toolkit/include/cuda_runtime_api.h"), "#define CUDART_VERSION 12040\n");
  write_file(at("toolkit/include/crt/host_config.h"), "#if __GNUC__ > 13\n");
  check_says(summary(), "finds no C++ compiler");
  write_program(at("tools/g++"), "");
  CHECK_FALSE(has(summary(), "nvcc"));
  set_gpus({test_gpu{}.with_capability(12, 0)});
  link(write_program(at("tools/x86_64-linux-gnu-gcc-14"), ""), at("tools/gcc"));
  check_has_all(summary(),
                {"of CUDA 12.4, which cannot build for", "takes GCC up to 13, and gcc is 14"});
}

TEST_CASE("a package with a module for nvcc is judged, and may take that from a wheel") {
  put_venv();
  set_variable("PATH", at("tools"));
  put_package("tiles-1.0", {"nvidia-cuda-nvcc>=13; extra == 'nvcc'"},
              {{"tiles/__init__.py", ""}, {"tiles/jit/nvcc.py", ""}, {"tiles/jit/nvrtc.py", ""}});
  put_package("other-1.0", {}, {{"other/__init__.py", ""}, {"other/not_nvcc.py", ""}});
  CHECK(doctor()["programs"].size() == 1);
  check_says(summary(), "tiles: it compiles its kernels with nvcc, and there is none");
  write_program(join(site(), "nvidia/cu13/bin/nvcc"), "");
  write_program(at("tools/g++"), "");
  CHECK(doctor()["warnings"].empty());
}

TEST_CASE("a package in pure Python with a module for NVRTC needs one that it would find") {
  put_venv();
  put_package("tiny-1.0", {}, {{"tiny/__init__.py", ""}, {"tiny/nvrtc/__init__.py", ""}});
  write_file(join(site(), "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"),
             shared_object("", {"-Wl,-soname,libnvrtc.so.12"}));
  check_says(summary(), "tiny: it needs NVRTC to compile for the GPU, and would find none");
  put_on_loader_path(join(site(), "nvidia/cuda_nvrtc/lib"));
  CHECK_FALSE(has(summary(), "would find none"));
  CHECK(program_in(doctor(), "tiny")["verdict"] == "ok");
}

TEST_CASE("a checkout whose code for CUDA was never built is not passed over") {
  put_venv();
  write_file(at("project/fancy/__init__.py"), "");
  put_editable("fancy-1.0", {"__editable__.fancy.pth", at("project") + '\n'});
  write_file(at("project/setup.py"), "setup()");
  CHECK(doctor()["programs"].empty());
  write_file(at("project/setup.py"), "setup(ext_modules=[CUDAExtension('fancy._C', sources)])");
  const json fancy = program_in(doctor(), "fancy");
  CHECK(fancy["verdict"] == "unknown");
  check_says(fancy["next_step"], "build the native code in " + at("project"));

  remove_path(join(site(), "fancy-1.0.dist-info"));
  write_file(at("project/fancy.egg-info/top_level.txt"), "fancy\n");
  CHECK(program_in(doctor({"--site-packages", at("project")}), "fancy")["verdict"] == "unknown");
}

TEST_CASE("a file that tries a library's link name too is served by that, or told to install it") {
  put_venv();
  put_package("fancy-1.0", {},
              {{"fancy/_core.so",
                shared_object(R"(const char* names[] = {"libcudart.so.1", "libcudart.so"};)")}});
  check_has_all(summary(), {"unknown", "the CUDA runtime by name, and none is installed"});
  put_on_loader_path(parent(link(put("cudart12", at("lib")), at("lib/libcudart.so"))));
  CHECK(program_in(doctor(), "fancy")["verdict"] == "ok");
}

TEST_CASE("a variable that keeps a package off the GPU is named") {
  put_venv();
  put_package("numba-0.68.1", {}, {{"numba/__init__.py", ""}});
  set_variable("NUMBA_DISABLE_CUDA", "1");
  check_says(summary(), "Fix: unset NUMBA_DISABLE_CUDA");
  set_variable("NUMBA_DISABLE_CUDA", "2");
  check_says(summary(), "Fix: unset NUMBA_DISABLE_CUDA");
  put_package("deepspeed-0.15", {}, {{"deepspeed/__init__.py", ""}});
  set_variable("DS_ACCELERATOR", "cuda");
  CHECK_FALSE(has(summary(), "DS_ACCELERATOR"));
  set_variable("DS_ACCELERATOR", "cpu");
  check_says(summary(), "deepspeed: DS_ACCELERATOR keeps it off the GPU");
}

TEST_CASE("a framework that only a dependency's extra has brought does not fail the environment") {
  const active_venv venv;
  venv.add_torch("2.6.0", "f");
  venv.add("onnxruntime_gpu-1.20.2", {},
           {{"onnxruntime/capi/libonnxruntime_providers_cuda.so",
             library_with_rpath({"libcudart.so.12"}, "/nowhere")}});
  put_cudnn_wheel(venv.site, "9.1.0.70", 12);
  venv.add("cluster-1.0", {"onnxruntime-gpu; extra == 'graph'"}, {{"cluster/__init__.py", ""}});
  CHECK(program_in(doctor(), "onnxruntime")["verdict"] == "problem");
  venv.add("server-1.0", {"torch", "cluster[graph]"}, {{"server/__init__.py", ""}});
  check_says(summary(), "only cluster[graph] asks for it");
  CHECK(doctor({"--for", "onnxruntime"})["ok"] == false);
  venv.add("other-1.0", {"onnxruntime-gpu"}, {{"other/__init__.py", ""}});
  CHECK(program_in(doctor(), "onnxruntime")["verdict"] == "problem");
}

TEST_CASE("a package whose extra for the GPU is absent is told to install it") {
  const active_venv venv;
  venv.add("words-1.0", {"cupy-cuda11x; extra == 'cuda11x'", "fast-cu12; extra == 'cuda12x'"},
           {{"words/__init__.py", ""}});
  const std::string metadata = join(venv.site, "words-1.0.dist-info/METADATA");
  write_file(metadata, "Provides-Extra: cuda11x\nProvides-Extra: cuda12x\n" + read_file(metadata));
  check_says(only_problem()["fix"], "'words[cuda12x]==1.0'");
  venv.add("app-1.0", {"words"}, {{"app/__init__.py", ""}});
  CHECK(doctor()["programs"].empty());
  CHECK(doctor({"--for", "words"})["ok"] == false);
}

TEST_CASE("a package with a back end only for the CPU is named") {
  const active_venv venv;
  venv.add("llama-1.0", {}, {{"llama/libggml-cpu.so", shared_object("")}});
  check_says(only_problem()["message"], "this build has no CUDA");
}

TEST_CASE("a package in pure Python that opens NVIDIA's libraries is imported") {
  const active_venv venv;
  venv.add("kit-1.0", {},
           {{"kit/__init__.py", ""},
            {"kit/cublas.py", "import ctypes\nctypes.CDLL('libcublas.so.12')"}});
  check_says(only_problem_in(looking_doctor())["message"], "cuBLAS");
  write_file(join(venv.site, "kit/cublas.py"),
             "import ctypes\ndef f(): ctypes.CDLL('libcublas.so.12')");
  CHECK(program_in(looking_doctor(), "kit")["verdict"] == "unknown");
}

TEST_CASE("one of the names that a file has for a library is enough") {
  const active_venv venv;
  put_on_loader_path(parent(put_cudnn_wheel(venv.site, "9.1.0.70", 12)));
  const std::string names =
      R"(const char* names[] = {"libcudnn.so.9.1.0", "libcudnn.so.9", "libcudnn.so.8"};)";
  venv.add("fancy-1.0", {"nvidia-cudnn-cu12"},
           {{"fancy/_core.so",
             shared_object(names, {venv.cudart, "-Wl,-rpath," + parent(venv.cudart)})}});
  check_says(summary(), "no problem found");
}

TEST_CASE("a required library for a special task that is only named may be found by a path") {
  const active_venv venv;
  venv.add("slides-1.0", {"nvidia-nvimgcodec-cu12"},
           {{"slides/_core.so", shared_object(R"(const char* name = "libnvimgcodec.so.0";)")}});
  CHECK(program_in(doctor(), "slides")["verdict"] == "problem");
  venv.add("nvidia_nvimgcodec_cu12-0.9.0", {},
           {{"nvidia/nvimgcodec/libnvimgcodec.so.0",
             shared_object("", {"-Wl,-soname,libnvimgcodec.so.0"})}});
  check_says(program_in(doctor(), "slides")["reason"], "would not find it");
}

TEST_CASE("a package that requires one of cuQuantum's wheels is judged") {
  const active_venv venv;
  venv.add("qubits-1.0", {"custatevec-cu12"}, {{"qubits/__init__.py", ""}});
  check_says(only_problem()["fix"], "custatevec-cu12");
}

TEST_CASE("a package's optional operators are checked against a framework that is installed") {
  const active_venv venv;
  venv.add_torch("2.2.0", "_Zold");
  venv.add("clouds-1.0", {},
           {{"clouds/core.so", shared_object("void PyInit_core(void) {}",
                                             {venv.cudart, "-Wl,-rpath," + parent(venv.cudart)})},
            {"clouds/torch_ops.so", venv.extension_calling("_Zold")}});
  CHECK(doctor()["warnings"].empty());
  CHECK(doctor()["skipped"].empty());
  venv.add_torch("2.2.0", "_Znew");
  check_says(summary(), "clouds: its optional part for torch is built for another release");
}

TEST_CASE("NVIDIA's bindings need an NVRTC and a driver of their own major") {
  const active_venv venv;
  venv.add("cuda_bindings-12.9.0", {"cuda-toolkit[nvrtc]==12.*; extra == 'all'"},
           {{"cuda/bindings/__init__.py", ""}});
  write_file(join(venv.site, "nvidia/cu13/lib/libnvrtc.so.13"),
             shared_object("", {"-Wl,-soname,libnvrtc.so.13"}));
  CHECK(program_in(looking_doctor(), "cuda-bindings")["evidence"] == "imported");
  check_has_all(summary(), {"it needs NVRTC", "nvidia-cuda-nvrtc-cu12"});
  CHECK(doctor({"--driver-cuda", "11.8"})["ok"] == false);
}

TEST_CASE("a package that builds its sources with PyTorch needs ninja, and an nvcc of that CUDA") {
  const active_venv venv;
  venv.add_torch("2.8.0", "f");
  set_variable("PATH", at("tools"));
  set_variable("CUDA_HOME", at("toolkit"));
  write_program(at("toolkit/bin/nvcc"), "");
  write_file(at("toolkit/include/cuda_runtime_api.h"), "#define CUDART_VERSION 13000\n");
  venv.add("lstm-1.0", {"torch"}, {{"lstm/__init__.py", ""}, {"lstm/src/cuda/cell.cu", ""}});
  CHECK(doctor()["programs"].size() == 1);
  write_file(join(venv.site, "lstm/src/build.py"),
             "from torch.utils.cpp_extension import load\nload()");
  check_has_all(summary(), {"lstm: it builds its kernels with ninja",
                            "of CUDA 13.0, and torch is built for CUDA 12"});
  write_program(at("tools/ninja"), "");
  write_program(at("tools/g++"), "");
  write_file(at("toolkit/include/cuda_runtime_api.h"), "#define CUDART_VERSION 12080\n");
  for (const std::string header : {"cuda_runtime.h", "cublas_v2.h", "cusparse.h", "cusolverDn.h"})
    write_file(at("toolkit/include/" + header), "");
  for (const std::string name : {"libcudart.so", "libcublas.so"})
    write_file(at("toolkit/lib64/" + name), "");
  check_says(summary(), "which lacks curand.h, libcurand.so");
  write_file(at("elsewhere/curand.h"), "");
  write_file(at("elsewhere/libcurand.so"), "");
  set_variable("CPATH", at("elsewhere"));
  set_variable("LIBRARY_PATH", at("elsewhere"));
  CHECK_FALSE(has(summary(), "lstm: "));

  write_file(at("toolkit/include/crt/host_config.h"), "#if __GNUC__ > 14\n");
  link(write_program(at("conda/bin/x86_64-conda-linux-gnu-gcc"), ""), at("tools/gcc"));
  write_file(at("conda/lib/gcc/x86_64-conda-linux-gnu/15.2.0/crtbegin.o"), "");
  check_says(summary(), "takes GCC up to 14, and gcc is 15");
  const std::string script = write_file(at("app.py"), "import torch\ntorch.cpp_extension.load()");
  check_says(looking_doctor({"--", join(at("venv"), "bin/python"), script})["summary"],
             "the command failed, likely because it compiles with the nvcc");
}

TEST_CASE("a package that is named is judged by what its installed extra for the GPU has brought") {
  const active_venv venv;
  venv.add_running("engine", "");
  venv.add("words-1.0", {"engine; extra == 'cuda12x'"}, {{"words/__init__.py", ""}});
  CHECK(program_in(doctor({"--for", "words"}), "engine")["verdict"] == "ok");
  venv.add("middle-1.0", {"engine"}, {{"middle/__init__.py", ""}});
  venv.add("app-1.0", {"middle"}, {{"app/__init__.py", ""}});
  CHECK(program_in(doctor({"--for", "app"}), "engine")["verdict"] == "ok");
}

TEST_CASE("an executable that says it is built without CUDA is a problem if it is named") {
  const active_venv venv;
  const std::string tool =
      compile("tool", R"(const char* s = "not compiled with CUDA"; int main() {})", {});
  check_says(doctor({"--for", tool})["summary"], "this build has no CUDA");
}

TEST_CASE("an executable with no CUDA of its own is judged by its plug-ins") {
  const active_venv venv;
  const std::string server = write_program(at("usr/bin/server"), read_file("/bin/true"));
  CHECK(doctor({"--for", server})["programs"][0]["verdict"] == "unknown");
  write_file(at("usr/lib/server/cuda_v12/libback.so"),
             library_with_rpath({"libcublas.so.12"}, "/nowhere"));
  check_says(doctor({"--for", server})["summary"], "it needs cuBLAS");
  put("cublas12", at("usr/lib/server/cuda_v12"));
  put("cublaslt12", at("usr/lib/server/cuda_v12"));
  check_says(doctor({"--for", server})["summary"], "it works if it puts");
}

TEST_CASE("of a file's names for two majors, the one that is installed is reported") {
  const active_venv venv;
  const std::string names = R"(const char* names[] = {"libcudart.so.11.0", "libcudart.so.12"};)";
  venv.add("front-1.0", {}, {{"front/_core.so", shared_object(names)}});
  check_says(summary(), "may open libcudart.so.12 by name, and would not find it");
}
