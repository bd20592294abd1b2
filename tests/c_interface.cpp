// <cuload/cuload.h>. tests/scripts/test_stubs.py calls it from C and from Rust.
#include <cublas_v2.h>
#include <cuload/cuload.h>

#include <thread>

#include "support/support.hpp"

namespace {

void search_only_wheels(const std::string& site) {
  REQUIRE(cuload_clear_search_path() == 0);
  REQUIRE(cuload_prepend_site_packages(site.c_str()) == 0);
}

std::string last_cause() { return cuload_last_cause(); }

}  // namespace

TEST_CASE("C loads a library, and looks a function up by the headers' name") {
  const std::string path = put_cublas_wheel(at("site"), "13.1.0");
  search_only_wheels(at("site"));
  const cuload_library* cublas = cuload_load("cublas>=13");
  REQUIRE_MESSAGE(cublas, cuload_last_error());
  CHECK(cuload_load("cuBLAS") == cublas);
  CHECK(cuload_library_path(cublas) == path);
  CHECK(cuload_library_version(cublas, 1) == 1);
  CHECK(cuload_library_version(cublas, 7) == -1);
  CHECK(cuload_symbol(cublas, CULOAD_SYMBOL_NAME(cublasCreate)) != nullptr);
  CHECK(std::string(cuload_last_error()).empty());

  CHECK(cuload_symbol(cublas, "cublasCreate") == nullptr);
  CHECK(last_cause() == "missing_symbol");
  CHECK(cuload_prepend_directory(at("late").c_str()) == -1);
  CHECK_HAS(cuload_last_error(), "first load");
}

TEST_CASE("C gets the whole message of a failed load, on its own thread alone") {
  put_cublas_wheel(at("site"), "12.1.3");
  search_only_wheels(at("site"));
  CHECK(cuload_symbol(cuload_load("cublas>=12.9"), "cublasCreate_v2") == nullptr);
  const std::string expected = cuload::try_load(request{}.need("cublas>=12.9")).error().message;
  CHECK(cuload_last_error() == expected);
  CHECK(last_cause() == "wrong_version");

  for (int round = 0; round < 2; ++round) {
    strings causes;
    std::thread([&] {
      causes.push_back(last_cause());
      cuload_load("cudnn");
      causes.push_back(last_cause());
    }).join();
    CHECK(causes == strings{"", "not_found"});
  }
  CHECK(cuload_last_error() == expected);
}

TEST_CASE("the CUDA major that C has set applies to cuload_preload_for too") {
  if (on_windows) skip("the stand-in that links cuDNN is an ELF file");
  put_cudnn_wheel(at("for12"), "9.10.2", 12);
  const std::string wanted = put_cudnn_wheel(at("for13"), "9.19.0", 13);
  search_only_wheels(at("for13"));
  REQUIRE(cuload_prepend_site_packages(at("for12").c_str()) == 0);
  cuload_set_cuda(13);
  REQUIRE_MESSAGE(cuload_preload_for(put("cudnn_user", at("app")).c_str()) == 0,
                  cuload_last_error());
  CHECK(mapped("libcudnn.so") == std::set{real(wanted)});
}

TEST_CASE("null and empty arguments are errors in C, and no crash") {
  CHECK(cuload_symbol(nullptr, "cuInit") == nullptr);
  CHECK_HAS(cuload_last_error(), "null pointer");
  CHECK(cuload_check_create(nullptr, 1, 0) == -1);
  CHECK(std::string(cuload_library_path(nullptr)).empty());
  CHECK(cuload_library_version(nullptr, 0) == -1);
  CHECK(cuload_prepend_directory(nullptr) == 0);
  for (const char* text : {static_cast<const char*>(nullptr), ""}) {
    CHECK(cuload_load(text) == nullptr);
    CHECK(cuload_load_file("cublas", text) == nullptr);
    CHECK(cuload_preload_for(text) == -1);
    CHECK(last_cause() == "invalid_request");
  }
}

TEST_CASE("C chooses the CUDA major or one file, and has a logger") {
  put_cudnn_wheel(at("a"), "9.19.0", 13);
  const std::string for_12 = put_cudnn_wheel(at("b"), "9.10.2", 12);
  const std::string runtime = put("cudart12", at("own"), "12.4");
  search_only_wheels(at("b"));
  REQUIRE(cuload_prepend_site_packages(at("a").c_str()) == 0);
  strings lines;
  const cuload_logger collect = [](cuload_log_level level, const char* message, void* context) {
    if (level == CULOAD_LOG_INFO) static_cast<strings*>(context)->emplace_back(message);
  };
  REQUIRE(cuload_set_logger(collect, &lines) == 0);

  cuload_set_cuda(12);
  CHECK(cuload_library_path(cuload_load("cudnn")) == for_12);
  CHECK(cuload_library_path(cuload_load_file("cudart", runtime.c_str())) == runtime);
  CHECK(lines.back() == "loaded the CUDA runtime 12.4 from " + runtime);
  CHECK(cuload_set_logger(nullptr, nullptr) == 0);
}

TEST_CASE("C preloads for a file") {
  put_solver(at("lib"), 12);
  const std::string user = put("bundled", at("app"));
  REQUIRE(cuload_clear_search_path() == 0);
  CHECK(cuload_preload_for(user.c_str()) == -1);
  REQUIRE(cuload_prepend_directory(at("lib").c_str()) == 0);
  REQUIRE_MESSAGE(cuload_preload_for(user.c_str()) == 0, cuload_last_error());
  CHECK(load_directly(user));
}

TEST_CASE("C gets the cause of a failed create") {
  put_machine({test_gpu{}.with_free_mib(96)});
  const cuload_library* cublas = cuload_load("cublas");
  CHECK(cuload_check_create(cublas, CUBLAS_STATUS_SUCCESS, 0) == 0);
  CHECK(cuload_check_create(cublas, CUBLAS_STATUS_NOT_INITIALIZED, 0) == -1);
  CHECK(last_cause() == "out_of_memory");
  check_has_all(cuload_last_error(), {"CUBLAS_STATUS_NOT_INITIALIZED", "96 MiB"});
}
