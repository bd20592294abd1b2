// The ways that NVIDIA ships its libraries, with stand-ins. real_layouts.cpp has NVIDIA's files.
#include "support/support.hpp"

namespace {

const std::string lib = on_windows ? "bin" : "lib";

std::string path_of(const search_path& paths, const std::string& name, int cuda) {
  const cuload::plan plan = plan_of(paths, request{}.cuda(cuda).need(name));
  for (const std::string& warning : plan.warnings()) FAIL_CHECK(warning);
  return chosen(plan, name).path;
}

}  // namespace

TEST_CASE("a directory of unpacked archives, one for each component, is one install") {
  const auto archive = [](const std::string& component, const std::string& version) {
    return at("redist/" + component + "-linux-x86_64-" + version + "-archive/" + lib);
  };
  put("cublas12", archive("libcublas", "12.9.1.4"), "12.9.1");
  put("cublaslt12", archive("libcublas", "12.9.1.4"), "12.9.1");
  put("cusparse12", archive("libcusparse", "12.5.10.65"), "12.5.10");
  put("cusolver12", archive("libcusolver", "11.7.5.82"), "11.7.5");
  put("nvjitlink12", archive("libnvjitlink", "12.1.105"), "12.1.0");
  const std::string newest = put("nvjitlink12", archive("libnvjitlink", "12.9.86"), "12.9.0");

  const cuload::loaded_set set = load_from(directories({at("redist")}), request{}.need("cusolver"));
  CHECK(set.get("nvjitlink").path() == newest);
  CHECK(set.warnings().empty());
  check_mapped(set, at("redist"));
}

TEST_CASE("a directory for each CUDA major tells apart files that are otherwise alike") {
  // This stand-in, like nvCOMP or NVSHMEM, has one name for every major and needs no CUDA library.
  for (const std::string layout : {"lib/", "product-1.0_cuda"}) {
    const std::string end = layout == "lib/" ? "" : "-archive/" + lib;
    const auto directory = [&](const std::string& major) {
      return at(std::string("root/").append(layout).append(major).append(end));
    };
    const std::string for_12 = put("future", directory("12"));
    const std::string for_13 = put("future", directory("13"));
    const search_path paths = directories({at("root")});
    const auto path_for = [&](int cuda) {
      return plan_of(paths, request{}.cuda(cuda).need(name_of(for_12))).libraries().at(0).path;
    };
    CHECK(path_for(12) == for_12);
    CHECK(path_for(13) == for_13);
    remove_path(at("root"));
  }
}

TEST_CASE("an install's own copy comes before a nested one, and both before the next location") {
  put("greeter", at("first"));
  const search_path paths = directories({at("first"), at("second")});
  for (const std::string directory : {"second", "first/x-archive/lib", "first/lib"}) {
    const std::string path = put("cudart12", at(directory));
    CHECK(path_of(paths, "cudart", 12) == path);
  }
}

TEST_CASE("a product's variable names an install of that product alone") {
  const std::string in_toolkit = put("nccl", at("toolkit/" + lib));
  const std::string cudart = put("cudart12", at("toolkit/" + lib));
  set_variable("CUDA_HOME", at("toolkit"));
  const std::string own = put("nccl", at("nccl/" + lib));
  put("cudart12", at("nccl/" + lib));
  put_cudnn(at("cudnn/" + lib), "9.10.2", 12);
  const search_path paths = defaults_without_system();

  for (const std::string variable : {"NCCL_HOME", "NCCL_ROOT", "NCCL_ROOT_DIR"}) {
    set_variable(variable, at("nccl"));
    CHECK(path_of(paths, "cudart", 12) == cudart);
    const cuload::plan plan = plan_of(paths, request{}.need("cudart"));
    for (const cuload::searched_place& where : plan.searched()) CHECK(where.path != at("nccl"));
    // NVIDIA builds no NCCL for Windows.
    if (!on_windows) CHECK(path_of(paths, "nccl", 12) == own);
    unset_variable(variable);
  }
  if (!on_windows) CHECK(path_of(paths, "nccl", 12) == in_toolkit);

  set_variable("CUDNN_HOME", at("cudnn"));
  CHECK(parent(chosen(paths, "cudnn").path) == at("cudnn/" + lib));
  // The same directory may be named twice.
  set_variable("CUDNN_HOME", at("toolkit"));
  CHECK(path_of(paths, "cudart", 12) == cudart);
}

TEST_CASE("a tree of nested installs without end is searched only so far") {
  for (int i = 0; i < 300; ++i) write_file(at("wide/" + std::to_string(i) + "/1/x"), "");
  if (!on_windows) {
    for (const std::string name : {"1", "2", "3", "cuda", "usr"}) link(".", at("loop/" + name));
  }
  const std::string path = put("cudart12", at("last"));
  CHECK(chosen(directories({at("wide"), at("loop"), at("last")}), "cudart").path == path);
}

TEST_CASE("the newer products are known by the names that people use") {
  const std::vector<std::pair<std::string, std::string>> titles = {
      {"nvCOMP", "nvCOMP"},
      {"nvImageCodec", "nvImageCodec"},
      {"nvJPEG2000", "nvJPEG2000"},
      {"nvTIFF", "nvTIFF"},
      {"NVENC", "NVENC"},
      {"libnvcuvid", "NVDEC"},
      {"nvinfer_lean", "TensorRT's lean runtime"},
      {"tensorrt-rtx", "TensorRT-RTX"}};
  for (const auto& [written, title] : titles) {
    const cuload::failure failure = failure_of(search_path{}, request{}.need(written));
    CHECK(failure.cause == "not_found");
    CHECK(begins_with(failure.message, "cannot load " + title));
  }
  CHECK_HAS(failure_of(search_path{}, request{}.cuda(13).need("nvcomp")).message,
            "pip install nvidia-libnvcomp-cu13");
  CHECK_HAS(failure_of(search_path{}, request{}.need("nvenc")).message, "NVIDIA's driver");
}
