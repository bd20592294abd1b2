// What other code has loaded already, in ways that only Linux allows.
#include <dlfcn.h>
#include <unistd.h>

#include "support/support.hpp"

namespace {

void need_mappings() {
  if (emulated) skip("an emulator does not show its program's mappings");
}

}  // namespace

TEST_CASE("a library that was loaded by a relative name is judged after the folder has changed") {
  need_mappings();
  const std::string path = put_wheel(at("site"), "nvidia_nccl_cu12", "2.27.5", "nccl", {"nccl"});
  REQUIRE(chdir(at("site").c_str()) == 0);
  REQUIRE(load_directly("nvidia/nccl/lib/libnccl.so.2"));
  REQUIRE(chdir("/") == 0);
  CHECK(load_from({}, request{}.need("nccl")).get("nccl").path() == real(path));
  CHECK(failure_of({}, request{}.cuda(13).need("nccl")).cause == "already_loaded");
}

TEST_CASE("a loaded library is not given the version of the file that has replaced it") {
  need_mappings();
  const auto install = [](const std::string& release) {
    return put_wheel(at("site"), "nvidia_cuda_runtime_cu11", release, "cuda_runtime", {"cudart11"});
  };
  const std::string path = install("11.7.99");
  REQUIRE(load_directly(path));
  remove_path(path);
  remove_path(at("site/nvidia_cuda_runtime_cu11-11.7.99.dist-info/RECORD"));
  install("11.8.89");
  CHECK_FALSE(load_from({}, request{}.need("cudart")).get("cudart").version().known());
}

TEST_CASE("a library that was loaded lazily, and lacks an import, is not reused") {
  REQUIRE(load_directly(put("old_nvjitlink12", at("a"))));
  REQUIRE(dlopen(put("cusparse12", at("a")).c_str(), RTLD_LAZY));
  const cuload::failure refused = failure_of({}, request{}.need("cusparse"));
  CHECK(refused.cause == "already_loaded");
  CHECK_HAS(refused.message, "which is not in");
  CHECK_FALSE(has(refused.message, "CULOAD_LENIENT"));
}

TEST_CASE("a loaded provider that lacks an import is the cause, though a good one is installed") {
  REQUIRE(load_directly(put("old_nvjitlink12", at("old"))));
  const cuload::failure refused =
      failure_of(directories({put_solver(at("a"), 12)}), request{}.need("cusparse"));
  CHECK(refused.cause == "already_loaded");
  CHECK_HAS(refused.message, at("old"));
}

TEST_CASE("a loaded part of an older release is the cause, not the library that lies beside it") {
  const std::string old =
      put_wheel(at("old"), "nvidia_cublas_cu12", "12.1.3", "cublas", {"cublaslt12", "cublas12"});
  put_wheel(at("new"), "nvidia_cublas_cu12", "12.9.1", "cublas", {"cublas12", "cublaslt12"});
  REQUIRE(load_directly(old));
  CHECK(failure_of(sites({at("new")}), request{}.need("cublas>=12.4")).cause == "already_loaded");
}

TEST_CASE("a cuDNN whose front alone is loaded is checked for what it would open by name") {
  const std::string front =
      put_wheel(at("site"), "nvidia_cudnn_cu12", "9.10.2", "cudnn", cudnn_keys(), 12);
  const std::string foreign =
      write_file(at("foreign/libcudnn_graph.so.9.10.2"), read_file(standin("cudnn_graph")));
  restart_with_loader_path(at("foreign"));
  REQUIRE(load_directly(front));
  CHECK_HAS(failure_of({}, request{}.need("cudnn")).message, foreign);
}
