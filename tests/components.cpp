// Tools, bitcode, headers and static libraries. tests/scripts/test_run_time_compiler.py uses them.
#include <cuload/cuload.h>
#include <sys/stat.h>

#include "support/support.hpp"

namespace {

const std::string bitcode = "BC\xC0\xDE";
const std::string archive = "!<arch>\n";
const std::string exe = on_windows ? ".exe" : "";

std::string put_tool(const std::string& path) {
  chmod(write_file(path + exe, "#!/bin/sh\n").c_str(), 0755);
  return path + exe;
}

/// `release` is as CUDART_VERSION. Returns the path of cuda_fp16.h.
std::string put_headers(const std::string& directory, int release) {
  write_file(join(directory, "cuda_runtime_api.h"),
             "#define CUDART_VERSION  " + std::to_string(release) + "\n");
  write_file(join(directory, "crt/host_config.h"), "//");
  write_file(join(directory, "nv/target"), "//");
  write_file(join(directory, "cuda/std/version"), "//");
  return write_file(join(directory, "cuda_fp16.h"), "//");
}

std::string put_toolkit(const std::string& root, int release) {
  put_headers(join(root, "include"), release);
  put_tool(join(root, "bin/ptxas"));
  put_tool(join(root, "bin/nvcc"));
  write_file(join(root, "nvvm/libdevice/libdevice.10.bc"), bitcode);
  return root;
}

/// A wheel with one file below nvidia/. Returns the file's path.
std::string put_file_wheel(const std::string& site, const std::string& wheel,
                           const std::string& file, const std::string& bytes) {
  write_file(join(site, wheel + ".dist-info/RECORD"), "nvidia/" + file + ",,\n");
  return write_file(join(site, "nvidia/" + file), bytes);
}

cuload::file_info found(const search_path& paths, const request& asked, const std::string& name) {
  const std::optional<cuload::file_info> file = plan_of(paths, asked).file(name);
  REQUIRE(file);
  return file.value_or(cuload::file_info{});
}

cuload::file_info found(const search_path& paths, const std::string& name) {
  return found(paths, request{}.need(name), name);
}

std::string wheel(const std::string& set, const std::string& name) {
  if (on_windows || emulated) skip("it reads NVIDIA's files for Linux on x86-64");
  return join(fetched(set), name);
}

}  // namespace

TEST_CASE("each kind of file is found in a toolkit, with its release") {
  const std::string root = put_toolkit(at("cuda"), 12040);
  const std::string library = write_file(
      join(root, on_windows ? "lib/x64/cudadevrt.lib" : "lib64/libcudadevrt.a"), archive);
  const cuload::plan plan =
      plan_of(directories({root}),
              request{}.need("ptxas").need("libdevice").need("cuda_fp16.h").need("libcudadevrt.a"));
  CHECK(plan.cuda() == 12);
  CHECK(plan.libraries().empty());
  CHECK(plan.warnings().empty());
  std::string listed;
  for (const cuload::file_info& file : plan.files()) {
    listed += file.name + ' ' + to_string(file.kind) + ' ' + file.version.str() + ", ";
  }
  CHECK(listed ==
        "ptxas tool 12.4, libdevice bitcode 12.4, cuda_fp16.h header 12.4, libcudadevrt.a "
        "static_library 12.4, ");
  CHECK(plan.files()[2].include_directories == strings{join(root, "include")});
  CHECK(plan.files()[3].path == library);
  CHECK(found(directories({root}), "cudadevrt.lib").path == library);
}

TEST_CASE("a header brings the directories of crt and CCCL from other wheels, of its own CUDA") {
  const std::string header = put_file_wheel(at("a"), "nvidia_cuda_runtime_cu12-12.9.79",
                                            "cuda_runtime/include/cuda_fp16.h", "//");
  write_file(join(parent(header), "cuda_runtime_api.h"), "#define CUDART_VERSION 12090");
  put_file_wheel(at("b"), "nvidia_cuda_crt-13.0.88", "cu13/include/crt/host_config.h", "//");
  put_file_wheel(at("c"), "nvidia_cuda_nvcc_cu12-12.9.86", "cuda_nvcc/include/crt/host_config.h",
                 "//");
  const cuload::plan lacking =
      plan_of(sites({at("a"), at("b"), at("c")}), request{}.need("cuda_fp16.h"));
  REQUIRE(lacking.warnings().size() == 1);
  CHECK_HAS(lacking.warnings()[0], "nv/target");

  put_file_wheel(at("d"), "nvidia_cuda_cccl_cu12-12.9.27", "cuda_cccl/include/nv/target", "//");
  const cuload::file_info file = found(sites({at("a"), at("b"), at("c"), at("d")}), "cuda_fp16.h");
  CHECK(file.version.str() == "12.9.79");
  CHECK(file.include_directories == strings{parent(header), at("c/nvidia/cuda_nvcc/include"),
                                            at("d/nvidia/cuda_cccl/include")});
}

TEST_CASE("a component is of the plan's CUDA, and from its library's install") {
  put_toolkit(at("newer"), 13000);
  put_toolkit(at("other"), 12090);
  put("cudart12", join(put_toolkit(at("own"), 12040), on_windows ? "bin" : "lib64"), "12.4");
  const search_path paths = directories({at("newer"), at("other"), at("own")});
  CHECK(found(paths, request{}.need("cudart").need("ptxas"), "ptxas").path ==
        at("own/bin/ptxas" + exe));
  CHECK(found(paths, request{}.cuda(12).need("ptxas"), "ptxas").path ==
        at("other/bin/ptxas" + exe));
  CHECK(found(paths, request{}.need("ptxas<12.5"), "ptxas").path == at("own/bin/ptxas" + exe));

  load_from(paths, request{}.need("cudart"));
  CHECK(found(paths, "libdevice").path == at("own/nvvm/libdevice/libdevice.10.bc"));
}

TEST_CASE("the CUDA major is one for which every component is there") {
  put("cudart13", at("thirteen"), "13.0");
  put_tool(at("thirteen/bin/ptxas"));
  put_headers(at("thirteen/include"), 13000);
  put("cudart12", join(put_toolkit(at("twelve"), 12090), on_windows ? "bin" : "lib64"), "12.9");
  const search_path paths = directories({at("thirteen"), at("twelve")});
  CHECK(plan_of(paths, request{}.need("cudart").need("libdevice")).cuda() == 12);
  CHECK(plan_of(paths, request{}.need("ptxas").need("libdevice")).cuda() == 12);

  const cuload::plan without = plan_of(paths, request{}.need("cudart").want("libdevice"));
  CHECK(without.cuda() == 13);
  CHECK_FALSE(without.file("libdevice"));
  CHECK_HAS(without.warnings().back(), "libdevice is left out");
}

TEST_CASE("a library's headers are of its own release") {
  const auto put_cudnn_headers = [](const std::string& root, int minor_number) {
    write_file(join(root, "include/cudnn_version.h"),
               "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR " + std::to_string(minor_number) +
                   "\n#define CUDNN_PATCHLEVEL 0\n");
    return write_file(join(root, "include/cudnn.h"), "//");
  };
  put_cudnn_wheel(at("site"), "9.10.2", 12);
  put_cudnn_headers(at("newer"), 19);
  const std::string older = put_cudnn_headers(at("older"), 1);
  const std::string same = put_cudnn_headers(at("same"), 10);
  const request both = request{}.need("cudnn").need("cudnn.h");
  const auto with = [](const strings& roots) {
    return directories(roots).append_site_packages(at("site"));
  };
  CHECK(found(with({at("newer"), at("older"), at("same")}), both, "cudnn.h").path == same);
  CHECK(found(with({at("newer"), at("older")}), both, "cudnn.h").path == older);
  check_has_all(failure_of(with({at("newer")}), both).message,
                {"cannot find a cudnn.h that matches cuDNN 9.10.2", "--force-reinstall --no-deps ",
                 "nvidia-cudnn-cu12==9.10.2"});
}

TEST_CASE("the layouts of conda, Debian and the HPC SDK are searched") {
  if (on_windows) skip("these are layouts of Linux");
  write_file(at("conda/conda-meta/cudatoolkit-11.1.1-h6406543_8.json"), "{}");
  write_file(at("conda/lib/libdevice.10.bc"), bitcode);
  CHECK(found(directories({at("conda")}), "libdevice").version.str() == "11.1.1");

  put_headers(at("usr/include"), 11080);
  write_file(at("usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"), bitcode);
  put_tool(at("usr/lib/nvidia-cuda-toolkit/bin/cicc"));
  CHECK(found(directories({at("usr")}), "libdevice").version.str() == "11.8");
  CHECK(found(directories({at("usr")}), "cicc").version.str() == "11.8");

  const std::string toolkit = at("sdk/25.9/cuda/12.9");
  put_headers(join(toolkit, "targets/x86_64-linux/include"), 12090);
  write_file(at("sdk/25.9/math_libs/13.0/include/curand.h"), "//");
  const std::string header = write_file(at("sdk/25.9/math_libs/12.9/include/curand.h"), "//");
  for (const std::string& named : {toolkit, at("sdk")}) {
    CHECK(found(directories({named}), request{}.cuda(12).need("curand.h"), "curand.h")
              .include_directories ==
          strings{parent(header), join(toolkit, "targets/x86_64-linux/include")});
  }
}

TEST_CASE("a toolkit is found by its nvcc on PATH, after CUDA_HOME") {
  const std::string separator = on_windows ? ";" : ":";
  set_variable("PATH", "relative" + separator + join(put_toolkit(at("module"), 12040), "bin"));
  const search_path paths = defaults_without_system();
  CHECK(found(paths, "libdevice").version.str() == "12.4");
  set_variable("CUDA_HOME", put_toolkit(at("home"), 12090));
  // On Windows PATH is also the loader's path, whose DLLs come before those of CUDA_HOME.
  CHECK(found(paths, "ptxas").version.str() == (on_windows ? "12.4" : "12.9"));
  CHECK(failure_of(directories({at("nothing")}), request{}.need("ptxas")).cause == "not_found");
}

TEST_CASE("a missing or broken component is explained, with the wheel that has it") {
  const auto message = [](const request& asked, const std::string& cause) {
    const cuload::failure failure = failure_of(sites({at("site")}), asked);
    CHECK_MESSAGE(failure.cause == cause, failure.message);
    return failure.message;
  };
  check_has_all(message(request{}.cuda(12).need("libdevice"), "not_found"),
                {"cannot find libdevice for CUDA 12", "pip install nvidia-cuda-nvcc-cu12"});
  CHECK_HAS(message(request{}.cuda(13).need("crt/mma.h"), "not_found"), "nvidia-cuda-crt==13.*");
  CHECK_FALSE(has(message(request{}.cuda(12).need("nvcc"), "not_found"), "pip"));

  put_file_wheel(at("site"), "nvidia_nvvm-13.0.88", "cu13/nvvm/libdevice/libdevice.10.bc", "text");
  check_has_all(message(request{}.need("libdevice"), "not_a_library"),
                {"is not LLVM bitcode", "--force-reinstall", "nvidia-nvvm==13.0.88"});
  put_file_wheel(at("site"), "nvidia_cuda_runtime-13.0.96", "cu13/include/cuda_fp16.h", "");
  CHECK_HAS(message(request{}.need("cuda_fp16.h"), "not_a_library"), "is empty");
  if (!on_windows) {
    const std::string tool =
        put_file_wheel(at("site"), "nvidia_cuda_nvcc-13.0.88", "cu13/bin/ptxas", "#!");
    CHECK_HAS(message(request{}.need("ptxas"), "unreadable"), "chmod +x " + tool);
  }
  CHECK_HAS(message(request{}.need("ptxs"), "invalid_request"), "ptxas");
  for (const char* name : {"../secret.h", "/etc/secret.h", "cuda/../../x", "ptxas>=twelve"}) {
    message(request{}.need(name), "invalid_request");
  }
}

TEST_CASE("a component may be one exact file, and is still checked") {
  put_toolkit(at("first"), 12090);
  const std::string own = join(put_toolkit(at("own"), 12040), "bin/ptxas" + exe);
  const search_path paths = directories({at("first")});
  CHECK(found(paths, request{}.file("ptxas", own), "ptxas").version.str() == "12.4");
  CHECK(failure_of(paths, request{}.cuda(13).file("ptxas", own)).cause == "wrong_cuda");
  CHECK(found(paths, request{}.cuda(13).file("ptxas", own).lenient(), "ptxas").path == own);
  CHECK_HAS(failure_of(paths, request{}.file("ptxas", at("absent"))).message, at("absent"));
}

TEST_CASE("a loaded set has its files, and C finds them too") {
  const std::string root = put_toolkit(at("cuda"), 12040);
  put("cudart12", join(root, on_windows ? "bin" : "lib64"), "12.4");
  cuload::configure(directories({put_toolkit(at("newer"), 13000), root}));
  const cuload::loaded_set set = cuload::load(request{}.need("cudart").need("ptxas"));
  REQUIRE(set.files().size() == 1);
  CHECK(cuload_find_file("ptxas") == set.files()[0].path);
  const char* const* directories = cuload_include_directories("cuda_fp16.h");
  REQUIRE(directories);
  CHECK(directories[0] == join(root, "include"));
  CHECK_FALSE(directories[1]);
  CHECK_FALSE(cuload_find_file("nvdisasm"));
  CHECK(std::string(cuload_last_cause()) == "not_found");
  CHECK_FALSE(cuload_find_file("cudart"));
  CHECK_HAS(cuload_last_error(), "cuload_load");
}

TEST_CASE("real headers that are newer than NVRTC send the search to another NVRTC") {
  const std::string old_nvrtc = wheel("cu121", "nvidia-cuda-nvrtc-cu12");
  const std::string headers = wheel("cu129", "nvidia-cuda-runtime-cu12");
  const request both = request{}.need("nvrtc").need("cuda_fp16.h");
  const cuload::failure failure = failure_of(sites({old_nvrtc, headers}), both);
  CHECK(failure.cause == "wrong_version");
  check_has_all(failure.message, {"matches NVRTC 12.1.105", "'nvidia-cuda-runtime-cu12==12.1.*'"});

  const search_path paths = sites({old_nvrtc, headers, wheel("cu129", "nvidia-cuda-nvrtc-cu12")});
  const cuload::plan plan = plan_of(paths, both);
  CHECK(chosen(plan, "nvrtc").version.str() == "12.9.86");
  CHECK(rejection_reason(plan.rejected(), real_file("cu121", "libnvrtc.so.12")) == "wrong_version");

  load_from(paths, request{}.need("nvrtc"));
  CHECK(failure_of(paths, request{}.need("cuda_fp16.h")).cause == "wrong_version");
}

TEST_CASE("a ptxas that cannot read the real NVRTC's PTX is passed over") {
  const std::string old =
      put_file_wheel(at("old"), "nvidia_cuda_nvcc_cu12-12.1.105", "cuda_nvcc/bin/ptxas", "");
  put_tool(old);
  const std::string nvrtc = wheel("cu129", "nvidia-cuda-nvrtc-cu12");
  const request both = request{}.need("nvrtc").need("ptxas");
  CHECK_HAS(failure_of(sites({nvrtc, at("old")}), both).message,
            "cannot read the PTX that NVRTC 12.9.86 writes");
  const search_path paths = sites({nvrtc, at("old"), wheel("cu129", "nvidia-cuda-nvcc-cu12")});
  CHECK(found(paths, both, "ptxas").version.str() == "12.9.86");
}

TEST_CASE("a real tool's release is read from its contents, and a cut one is refused") {
  const std::string bytes = read_file(join(wheel("nvcc129", "bin"), "cuobjdump"));

  chmod(write_file(at("bare/cuobjdump"), bytes).c_str(), 0755);
  CHECK(found(directories({at("bare")}), "cuobjdump").version.str() == "12.9.82");
  chmod(write_file(at("bare/cuobjdump"), bytes.substr(0, bytes.size() / 2)).c_str(), 0755);
  CHECK(failure_of(directories({at("bare")}), request{}.need("cuobjdump")).cause == "truncated");
}

TEST_CASE("the libdevice of a real conda prefix goes with its NVVM, which is numbered otherwise") {
  const search_path paths = directories({wheel("cuda111", "")});
  CHECK(found(paths, request{}.need("nvvm").need("libdevice"), "libdevice").version.str() ==
        "11.1.1");
}
