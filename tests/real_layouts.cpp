// NVIDIA's own files, in each of the ways that NVIDIA ships them.
#include <sys/stat.h>

#include <cuload/detail/catalog/names.hpp>

#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

using versions = std::vector<std::pair<std::string, std::string>>;

/// Gives `directory` files of `set`, with none of their metadata. A link would lead back to that,
/// so it is a hard link where the file system allows one.
void install(const std::string& directory, const std::string& set, const strings& names) {
  for (const std::string& name : names) {
    const std::string path = write_file(join(directory, name), "");
    const std::string original = real_file(set, name);
    if (run("/bin/ln", {"-f", original, path}).status == 0) continue;
    REQUIRE(run("/bin/cp", {original, path}).status == 0);
  }
}

void link_files(const std::string& directory, const std::string& set, const strings& names) {
  for (const std::string& name : names) link(real_file(set, name), join(directory, name));
}

/// One CUDA of an HPC SDK. Its lib64 directories are links, as in NVIDIA's.
void install_sdk(const std::string& root, const std::string& release, const std::string& set) {
  const std::string major = release.substr(0, 2);
  const std::string targets = "targets/x86_64-linux/lib";
  const std::string toolkit = join(root, "cuda/" + release);
  const std::string math = join(root, "math_libs/" + release);
  link_files(join(toolkit, targets), set, {"libcudart.so." + major, "libnvJitLink.so." + major});
  link_files(join(math, targets), set,
             {"libcublas.so." + major, "libcublasLt.so." + major, "libcusparse.so.12",
              major == "12" ? "libcusolver.so.11" : "libcusolver.so.12"});
  link(targets, join(toolkit, "lib64"));
  link(targets, join(math, "lib64"));
  link_files(join(root, "comm_libs/" + release + "/nccl/lib"), major == "12" ? set : "cu13-more",
             {"libnccl.so.2"});
}

void check_from_sdk(const search_path& paths, const std::string& root, const std::string& release) {
  const cuload::plan plan =
      plan_of(paths, request{}.cuda(release).need("cudart").need("cusolver").need("nccl"));
  CHECK(begins_with(chosen(plan, "cudart").path, join(root, "cuda/" + release)));
  CHECK(begins_with(chosen(plan, "nvjitlink").path, join(root, "cuda/" + release)));
  CHECK(begins_with(chosen(plan, "cusolver").path, join(root, "math_libs/" + release)));
  CHECK(begins_with(chosen(plan, "cublas").path, join(root, "math_libs/" + release)));
  CHECK(begins_with(chosen(plan, "nccl").path, join(root, "comm_libs/" + release)));
  for (const std::string& warning : plan.warnings()) FAIL_CHECK(warning);
}

cuload::loaded_set check_loads(const search_path& paths, const versions& expected) {
  request requested;
  for (const auto& [name, version] : expected) requested.need(name);
  cuload::loaded_set set = load_from(paths, requested);
  CHECK(set.cuda() == 13);
  for (const auto& [name, version] : expected) CHECK(set.get(name).version().str() == version);
  for (const std::string& warning : set.warnings()) FAIL_CHECK(warning);
  return set;
}

}  // namespace

TEST_CASE("the wheels of CUDA 13.5 and cuDNN 9.29 load") {
  const cuload::loaded_set set = check_loads(sites(wheels("cu135")), {{"cudart", "13.5.76"},
                                                                      {"cublas", "13.11.0"},
                                                                      {"cusolver", "12.4.2"},
                                                                      {"cusparse", "12.9.8"},
                                                                      {"cufft", "12.5.0"},
                                                                      {"curand", "10.4.5"},
                                                                      {"nvjitlink", "13.5.79"},
                                                                      {"nvrtc", "13.5.79"},
                                                                      {"cupti", "13.5.76"},
                                                                      {"nvvm", "13.5.79"},
                                                                      {"cudnn", "9.29.0"}});
  check_mapped(set, cache_path(""));
}

TEST_CASE("the wheels of the newer products load") {
  const cuload::loaded_set set =
      check_loads(sites(wheels("products")), {{"nvcomp", "6.0.0"},
                                              {"nvcomp_cpu", "6.0.0"},
                                              {"nvimgcodec", "0.9.0"},
                                              {"nvjpeg2k", "0.11.0"},
                                              {"nvtiff", "0.8.0"},
                                              {"tensorrt_lean", "11.4.0"},
                                              {"nvinfer_vc_plugin", "11.4.0"},
                                              {"tensorrt_dispatch", "11.4.0"}});
  check_mapped(set, cache_path(""));
}

TEST_CASE("the wheels of the newer products are found without their metadata") {
  for (const std::string& site : wheels("products")) {
    REQUIRE(run("/bin/cp", {"-rsf", site + "/.", at("site")}).status == 0);
  }
  for (const std::string& path : files_in(at("site"))) {
    if (has(path, ".dist-info")) remove_path(path);
  }
  // TensorRT-RTX is too large to pin for this, so a sibling stands in for it.
  const std::string sibling = "libnvinfer_dispatch.so.11";
  const std::string rtx = "libtensorrt_rtx.so.1";
  const std::string bytes = read_file(real_file("products", sibling));
  patch(write_file(at("site/tensorrt_rtx_libs/" + rtx), bytes), sibling, rtx + '\0');

  const versions directories = {
      {"nvcomp", "nvidia/libnvcomp/lib64"},    {"cudnn", "nvidia/cudnn_jit/lib"},
      {"nvimgcodec", "nvidia/nvimgcodec"},     {"nvtiff", "nvidia/nvtiff/lib"},
      {"tensorrt_lean", "tensorrt_lean_libs"}, {"tensorrt_rtx", "tensorrt_rtx_libs"}};
  for (const auto& [name, directory] : directories) {
    CHECK(parent(chosen(sites({at("site")}), name).path) == at("site/" + directory));
  }
}

TEST_CASE("the wheel of cuDNN's JIT parts loads, and is not taken for another CUDA") {
  const search_path paths = sites({join(fetched("products"), "nvidia-cudnn-jit-cu13")});
  CHECK(failure_of(paths, request{}.cuda(12).need("cudnn")).cause == "wrong_cuda");
  CHECK(load_from(paths, request{}.need("cudnn")).get("cudnn").version().str() == "9.27.0");
}

TEST_CASE("a full cuDNN is preferred to the wheel of its JIT parts, unless those are asked for") {
  const std::string jit_only = join(fetched("products"), "nvidia-cudnn-jit-cu13");
  const search_path paths = sites({jit_only}).append_site_packages(wheels("cu13"));
  CHECK_FALSE(begins_with(chosen(paths, "cudnn").path, jit_only));
  set_variable("CUDNN_LIB_CONFIG", "GRAPH_JIT_ONLY");
  CHECK(begins_with(chosen(paths, "cudnn").path, jit_only));
}

TEST_CASE("CUDA_HOME in an HPC SDK leads to its math and communication libraries") {
  for (const std::string root : {"hpc_sdk/Linux_x86_64/25.9", "moved"}) {
    install_sdk(at(root), "12.9", "cu129");
    install_sdk(at(root), "13.0", "cu13");
    set_variable("CUDA_HOME", at(root + "/cuda/12.9"));
    check_from_sdk(defaults_without_system(), at(root), "12.9");
    CHECK(failure_of(defaults_without_system(), request{}.cuda(13).need("cublas")).cause ==
          "not_found");
    set_variable("CUDA_HOME", at(root + "/cuda"));
    check_from_sdk(defaults_without_system(), at(root), "12.9");
    check_from_sdk(defaults_without_system(), at(root), "13.0");
  }
  set_variable("CUDA_HOME", at("moved/cuda/12.9"));
  check_mapped(load_from(defaults_without_system(), request{}.need("cusolver")), cache_path(""));
}

TEST_CASE("an HPC SDK is found from its root, and where its installer puts it") {
  need_private_machine();
  replace_directory("/opt");
  const std::string root = "/opt/nvidia/hpc_sdk/Linux_x86_64/25.9";
  install_sdk(root, "12.9", "cu129");
  check_from_sdk(search_path::defaults(), root, "12.9");
  set_variable("NVHPC_ROOT", root);
  check_from_sdk(defaults_without_system(), root, "12.9");
}

TEST_CASE("a toolkit that is known only by its library directory has NVVM and CUPTI beside it") {
  const std::string targets = "targets/x86_64-linux/lib";
  link_files(at("toolkit/" + targets), "cu135", {"libcudart.so.13"});
  link(targets, at("toolkit/lib64"));
  link_files(at("toolkit/nvvm/lib64"), "cu135", {"libnvvm.so.4"});
  link_files(at("toolkit/extras/CUPTI/lib64"), "cu135", {"libcupti.so.13"});
  const auto check_found = [](const search_path& paths) {
    CHECK(chosen(paths, "nvvm").path == at("toolkit/nvvm/lib64/libnvvm.so.4"));
    CHECK(chosen(paths, "cupti").path == at("toolkit/extras/CUPTI/lib64/libcupti.so.13"));
  };
  for (const std::string& directory : {at("toolkit/lib64"), at("toolkit/" + targets) + '/'}) {
    set_variable("LD_LIBRARY_PATH", directory);
    check_found(defaults_without_system());
    check_found(directories({directory}));
  }

  // A directory that is only named like a toolkit's leads nowhere.
  remove_path(at("toolkit/" + targets + "/libcudart.so.13"));
  CHECK(failure_of(defaults_without_system(), request{}.need("nvvm")).cause == "not_found");
}

TEST_CASE("NVIDIA's packages have a directory for each CUDA major, off the loader's path") {
  need_private_machine();
  const std::string name = "libnvjpeg2k.so.0";
  install(at("unpacked/usr/lib/x86_64-linux-gnu/libnvjpeg2k/12"), "products", {name});
  install(at("unpacked/usr/lib/x86_64-linux-gnu/libnvjpeg2k/13"), "products", {name});
  const std::string copy = read_file(real_file("products", name));
  const auto path_for = [](const search_path& paths, int cuda) {
    return chosen(plan_of(paths, request{}.cuda(cuda).need("nvjpeg2k")), "nvjpeg2k").path;
  };
  CHECK_HAS(path_for(directories({at("unpacked")}), 12), "/libnvjpeg2k/12/");
  CHECK_HAS(path_for(directories({at("unpacked/usr")}), 13), "/libnvjpeg2k/13/");

  // As the rpm packages install them, with update-alternatives' link to one.
  replace_directory("/usr/lib64");
  const std::string for_12 = write_file("/usr/lib64/libnvjpeg2k/12/" + name, copy);
  link(write_file("/usr/lib64/libnvjpeg2k/13/" + name, copy), "/usr/lib64/" + name);
  CHECK(path_for(search_path::defaults(), 13) == "/usr/lib64/" + name);
  CHECK(path_for(search_path::defaults(), 12) == for_12);
}

TEST_CASE("NVIDIA's DLLs are known by their names") {
  namespace catalog = cuload::detail::catalog;
  constexpr auto windows = cuload::detail::os::platform::windows;
  const versions names = {{"nvcomp64_6.dll", "nvcomp"},
                          {"nvcomp_cpu64_6.dll", "nvcomp_cpu"},
                          {"nvimgcodec_0.dll", "nvimgcodec"},
                          {"nvjpeg2k_0.dll", "nvjpeg2k"},
                          {"nvjpeg64_13.dll", "nvjpeg"},
                          {"nvtiff_0.dll", "nvtiff"},
                          {"nvinfer_lean_11.dll", "tensorrt_lean"},
                          {"tensorrt_rtx_1_7.dll", "tensorrt_rtx"},
                          {"nvEncodeAPI64.dll", "nvenc"},
                          {"nvcuvid.dll", "nvdec"},
                          {"cusparseLt_13.dll", "cusparselt"},
                          {"cupti64_13.dll", "cupti"},
                          {"nppc64_133_0.dll", "nppc"},
                          {"nppial64_134_0.dll", "nppial"},
                          {"nvvm64_40_0.dll", "nvvm"},
                          {"nvvm70.dll", "nvvm"}};
  for (const auto& [file, name] : names) {
    const cuload::detail::library_name library = catalog::identify(file, windows);
    CHECK(library.name == name);
    const auto releases = catalog::cuda_of(*library.entry, library.abi, windows);
    CHECK((releases && releases->has_major(13)));
  }
}

TEST_CASE("a directory that may not be read is a warning, unless it can be asked for a name") {
  need_unprivileged_user();
  const search_path paths = directories({at("named"), parent(put("cudart12", at("later")))});
  put("cudart12", at("named/lib64"));
  const auto check_warnings = [&](const std::string& directory, mode_t mode, std::size_t count) {
    REQUIRE(chmod(at(directory).c_str(), mode) == 0);
    CHECK(true_in_child([&] {
      drop_privileges();
      const strings warnings = plan_of(paths, request{}.need("cudart")).warnings();
      if (warnings.size() != count) return false;
      return count == 0 || (has(warnings[0], at(directory)) && has(warnings[0], "denied"));
    }));
    REQUIRE(chmod(at(directory).c_str(), 0755) == 0);
  };
  check_warnings("named", 0, 1);
  check_warnings("named/lib64", 0, 1);
  check_warnings("named/lib64", 0444, 1);
  check_warnings("named", 0111, 0);
}
