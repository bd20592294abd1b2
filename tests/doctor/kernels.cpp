// A program's device code counts wherever it is linked from. nvcc has built all of it.
#include "support.hpp"

TEST_CASE("a program has no code for a device if a library that it links has none") {
  put_driver();
  write_file(at("lib/libkernels.so"), with_kernels("80"));
  write_file(at("lib/libmiddle.so"), library_with_rpath({"libkernels.so"}, "$ORIGIN"));
  const strings options = {"--for", put_program({"libmiddle.so"}, "$ORIGIN/../lib")};
  CHECK(doctor(options)["programs"][0]["verdict"] == "ok");
  set_gpus({test_gpu{}.with_capability(7, 0)});
  check_has_all(only_problem(options)["message"], {"libkernels.so", "no code for sm_70"});
}

TEST_CASE("a device that several packages have no code for is one problem") {
  put_venv();
  for (const std::string name : {"frames", "solvers"})
    put_package(name + "-1.0", {}, {{name + "/_C.so", with_kernels("80")}});
  set_gpus({test_gpu{}.with_capability(7, 0)});
  const json problem = only_problem();
  CHECK(problem["programs"] == json{"frames", "solvers"});
  check_has_all(problem["message"], {"no code for sm_70", "1 more"});
  check_has_all(problem["fix"], {"a build of frames, solvers", "an older one, for CUDA 12 or"});
}

TEST_CASE("PTX that is too new for the driver is a problem, though another file runs") {
  put_venv();
  put_package(
      "serve-1.0", {},
      {{"serve/_C.so", with_kernels("80")}, {"serve/_attention.so", with_kernels("ptx_only")}});
  CHECK(doctor()["ok"] == true);
  set_driver_cuda(12, 8);
  check_says(doctor()["summary"], "_attention.so: its PTX");
}

TEST_CASE("a file for a newer device is an extra, and one that a device is too new for is not") {
  put_venv();
  put_package("quant-1.0", {}, {{"quant/_C_100a.so", with_kernels("100a")}});
  CHECK(doctor()["programs"][0]["verdict"] == "ok");
  put_package("quant-1.0", {}, {{"quant/_C.so", with_kernels("100a")}});
  CHECK(only_problem()["cause"] == "cannot_run");
  put_package("quant-1.0", {},
              {{"quant/_C.so", with_kernels("80")}, {"quant/_fast.so", with_kernels("100f")}});
  CHECK(doctor()["ok"] == true);
  set_gpus({test_gpu{}.with_capability(10, 0)});
  const json problem = only_problem();
  check_says(problem["message"], "quant/_C.so");
  check_says(problem["fix"], "a newer one, for CUDA 12.8 or later");
}

TEST_CASE("a file of tuned kernels may leave out a device that its package was built for") {
  put_venv();
  const package_file tuned = {"serve/_attention.so", with_kernels("75_90a")};
  put_package("serve-1.0", {}, {{"serve/_C.so", with_kernels("80")}, tuned});
  CHECK(doctor({"--device", "8.0"})["ok"] == true);
  put_package("serve-1.0", {}, {{"serve/_C.so", with_kernels("ptx_only")}, tuned});
  check_says(only_problem({"--device", "8.0"})["message"], "_attention.so");
}

TEST_CASE("a file with variants for newer devices also shows that its package knows an older one") {
  put_venv();
  put_package("serve-1.0", {},
              {{"serve/_C.so", with_units({"80", "100f"})},
               {"serve/_attention.so", with_kernels("75_90a")}});
  CHECK(doctor({"--device", "8.0"})["ok"] == true);
}

TEST_CASE("the code of a static library in a file is no support for an old device") {
  put_venv();
  const auto is_ok_with = [](const strings& units) {
    put_package("vision-1.0", {}, {{"vision/_C.so", with_units(units)}});
    return doctor({"--device", "6.1"})["ok"] == true;
  };
  CHECK_FALSE(is_ok_with({"80", "80", "plugin"}));
  // These have variants of some kernels for newer devices.
  CHECK(is_ok_with({"plugin", "80", "80"}));
  CHECK(is_ok_with({"80", "plugin", "plugin", "plugin"}));
}

TEST_CASE("a program that takes only PTX from NVRTC needs a driver that is as new as that") {
  put_venv();
  const std::string name = "nvidia/cuda_nvrtc/lib/libnvrtc.so.12";
  put_package(
      "nvidia_cuda_nvrtc_cu12-12.6.77", {},
      {{name, shared_object("void nvrtcGetPTX(void) {} void nvrtcGetCUBIN(void) {}",
                            {"-Wl,-soname,libnvrtc.so.12", "-Wl,--default-symver,-rpath,$ORIGIN"})},
       {"nvidia/cuda_nvrtc/lib/libnvrtc-builtins.so.12.6",
        shared_object("", {"-Wl,-soname,libnvrtc-builtins.so.12.6"})}});
  const std::string library = join(site(), name);
  const auto put_caller = [&](const std::string& calls) {
    put_package(
        "sim-1.0", {},
        {{"sim/_core.so",
          shared_object("void nvrtcGetPTX(void), nvrtcGetCUBIN(void); void f(void) {" + calls + "}",
                        {library, "-Wl,-rpath," + parent(library)})}});
  };
  put_caller("nvrtcGetPTX();");
  CHECK(doctor()["ok"] == true);
  set_driver_cuda(12, 4);
  const json problem = only_problem();
  check_has_all(problem["message"], {"of CUDA 12.6", "up to CUDA 12.4"});
  check_says(problem["fix"], "nvidia-cuda-nvrtc-cu12<12.5");
  put_caller("nvrtcGetPTX(); nvrtcGetCUBIN();");
  CHECK(doctor()["ok"] == true);
}

TEST_CASE("a framework that serves a device only through its PTX gets a warning") {
  put_venv();
  put_package("torch-2.16.0", {}, {{"torch/lib/libtorch_cuda.so", with_kernels("ptx_only")}});
  check_says(doctor()["warnings"].at(0),
             "torch: it has no machine code for a device of capability");
}

TEST_CASE("a library of NVIDIA's that links the driver as libcuda.so needs that link") {
  put_venv();
  write_file(at("lib/libcurand.so.10"), library_with_rpath({"libcuda.so"}, ""));
  put_package("fancy-1.0", {},
              {{"fancy/_core.so", library_with_rpath({"libcurand.so.10"}, at("lib"))}});
  check_says(only_problem()["fix"],
             "ln -s " + at("driver/libcuda.so.1 ") + at("driver/libcuda.so"));
}

TEST_CASE("an NVRTC from before the device, or after the linker, gets a warning") {
  put_venv();
  const auto put_wheel = [](const std::string& wheel, const std::string& name) {
    put_package(wheel, {},
                {{name, shared_object("", {"-Wl,-rpath,$ORIGIN,-soname," + name_of(name)})}});
  };
  put_wheel("nvidia_cuda_nvrtc_cu12-12.6.77", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
  put_wheel("nvidia_nvjitlink_cu12-12.4.127", "nvidia/nvjitlink/lib/libnvJitLink.so.12");
  write_file(join(site(), "nvidia/cuda_nvrtc/lib/libnvrtc-builtins.so.12.6"),
             shared_object("", {"-Wl,-soname,libnvrtc-builtins.so.12.6"}));
  const auto put_caller = [](const strings& requirements) {
    put_package("sim-1.0", requirements,
                {{"sim/_core.so",
                  library_with_runpath(
                      {"libnvrtc.so.12", "libnvJitLink.so.12"},
                      "$ORIGIN/../nvidia/cuda_nvrtc/lib:$ORIGIN/../nvidia/nvjitlink/lib")}});
  };
  const auto warnings = [](const char* device) {
    return doctor({"--device", device})["warnings"].dump();
  };
  put_caller({});
  CHECK_FALSE(has(warnings("9.0"), "cannot compile for a device"));
  check_has_all(warnings("12.0"),
                {"of CUDA 12.6, and cannot compile for a device of capability 12.0",
                 "nvidia-cuda-nvrtc-cu12>=12.8"});
  CHECK_FALSE(has(warnings("9.0"), "LTO"));
  put_caller({"nvidia-cuda-nvrtc-cu12", "nvidia-nvjitlink-cu12"});
  check_has_all(warnings("9.0"),
                {"of CUDA 12.4, and cannot link the LTO code", "nvidia-nvjitlink-cu12>=12.6"});
}

TEST_CASE("nobody is told to rebuild a file of a conda package") {
  put_driver();
  const std::string file = write_file(at("env/lib/libfancy.so"), with_kernels("80"));
  set_gpus({test_gpu{}.with_capability(7, 0)});
  check_says(only_problem({"--for", file})["fix"], "-gencode");
  write_file(at("env/conda-meta/fancy-1.0-cuda_0.json"), R"({"files": ["lib/libfancy.so"]})");
  check_says(only_problem({"--for", file})["fix"], "install a build of fancy that supports");
}
