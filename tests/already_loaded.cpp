// Libraries that other code has already loaded, in ways that only Linux allows.
#include <dlfcn.h>
#include <unistd.h>

#include "support/support.hpp"

namespace {

void need_mappings() {
  if (emulated) skip("an emulator does not show its program's mappings");
}

}  // namespace

TEST_CASE("a library that was loaded by a relative path is recognised after a chdir") {
  need_mappings();
  const std::string path = put_wheel(at("site"), "nvidia_nccl_cu12", "2.27.5", "nccl", {"nccl"});
  REQUIRE(chdir(at("site").c_str()) == 0);
  REQUIRE(load_directly("nvidia/nccl/lib/libnccl.so.2"));
  REQUIRE(chdir("/") == 0);
  CHECK(load_from({}, request{}.need("nccl")).get("nccl").path() == real(path));
  CHECK(failure_of({}, request{}.cuda(13).need("nccl")).cause == "already_loaded");
}

TEST_CASE("a loaded library does not get the version of the file that replaced it") {
  need_mappings();
  const std::string path = put_cudart_wheel(at("site"), "11.7.99");
  REQUIRE(load_directly(path));
  remove_path(path);
  remove_path(at("site/nvidia_cuda_runtime_cu11-11.7.99.dist-info/RECORD"));
  put_cudart_wheel(at("site"), "11.8.89");
  const cuload::loaded_set set = load_from({}, request{}.need("cudart"));
  CHECK_FALSE(set.get("cudart").version().known());
}

TEST_CASE("a library that was loaded lazily, with an undefined symbol, is not reused") {
  REQUIRE(load_directly(put("old_nvjitlink12", at("a"))));
  REQUIRE(dlopen(put("cusparse12", at("a")).c_str(), RTLD_LAZY));
  const cuload::failure failure = failure_of({}, request{}.need("cusparse"));
  CHECK(failure.cause == "already_loaded");
  CHECK_HAS(failure.message, "which is not in");
  CHECK_FALSE(has(failure.message, "CULOAD_LENIENT"));
}

TEST_CASE("a loaded dependency that lacks a symbol is blamed, though a good one is installed") {
  REQUIRE(load_directly(put("old_nvjitlink12", at("old"))));
  put_solver(at("a"), 12);
  const cuload::failure failure = failure_of(directories({at("a")}), request{}.need("cusparse"));
  CHECK(failure.cause == "already_loaded");
  CHECK_HAS(failure.message, at("old"));
}

TEST_CASE("an older cuBLASLt that is loaded is blamed, and not the cuBLAS beside it") {
  const std::string old_cublas = put_cublas_wheel(at("old"), "12.1.3");
  put_cublas_wheel(at("new"), "12.9.1");
  REQUIRE(load_directly(join(parent(old_cublas), standin_name("cublaslt12"))));
  CHECK(failure_of(sites({at("new")}), request{}.need("cublas>=12.4")).cause == "already_loaded");
}

TEST_CASE("a loaded cuDNN is refused if it would dlopen another install's sublibrary") {
  const std::string cudnn = put_cudnn_wheel(at("site"), "9.10.2", 12);
  const std::string foreign =
      write_file(at("foreign/libcudnn_graph.so.9.10.2"), read_file(standin("cudnn_graph")));
  restart_with_loader_path(at("foreign"));
  REQUIRE(load_directly(cudnn));
  CHECK_HAS(failure_of({}, request{}.need("cudnn")).message, foreign);
}
