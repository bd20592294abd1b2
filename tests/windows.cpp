// What only Windows has. windows.h comes first here, with its min and max.
#undef NOMINMAX
#include <windows.h>
#include <cuload/detail/load/native_loader.hpp>

#include <cuload/detail/failures/text/system_text.hpp>

#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

/// Fails as LoadLibrary does when commit memory has run out.
struct out_of_memory_loader : cuload::system_loader {
  static cuload::opened_library open(const std::string& /*path*/, bool /*global*/) {
    return cuload::detail::to_opened_library(
        cuload::detail::os::refused_by_loader(ERROR_COMMITMENT_LIMIT));
  }
};

void check_wheels(const std::string& set, int cuda,
                  const std::vector<std::pair<std::string, std::string>>& versions) {
  const request requested = request{}.need("cusolver").need("cudnn").need("cudart");
  const cuload::plan plan = plan_of(sites(wheels(set)), requested);
  CHECK(plan.cuda() == cuda);
  CHECK(plan.libraries().size() == 16);
  const cuload::loaded_set loaded = cuload::resolver{}.load(plan);
  for (const auto& [name, version] : versions) CHECK(loaded.get(name).version().str() == version);
  for (const std::string& warning : loaded.warnings()) FAIL_CHECK(warning);
  check_mapped(loaded, fetched(set));
  for (const char* name : {"cublas", "cusolver", "cudnn"}) {
    CHECK(cuload::try_start(loaded.get(name)).error().cause == "no_driver");
  }
}

/// ASCII text as a version resource stores it.
std::string utf16(const std::string& text) {
  std::string bytes;
  for (const char character : text) {
    bytes += character;
    bytes += '\0';
  }
  return bytes;
}

}  // namespace

TEST_CASE("DLLs are found in each of NVIDIA's layouts") {
  set_variable("ProgramW6432", at("programs"));
  const auto found = [](const search_path& paths, const char* name) {
    return chosen(paths, name).path;
  };
  const std::string wheel = put("cudart13", at("site/nvidia/cu13/bin/x86_64"));
  CHECK(found(sites({at("site")}), "cudart") == wheel);
  const std::string torch = put("cudart12", at("other/torch/lib"));
  CHECK(found(sites({at("other")}), "cudart") == torch);
  const std::string toolkit =
      put("cudart13", at("programs/NVIDIA GPU Computing Toolkit/CUDA/v13.0/bin/x64"));
  CHECK(found(search_path::defaults(), "cudart") == toolkit);
  put_cudnn(at("programs/NVIDIA/CUDNN/v9.7/bin/12.8"), "9.7.0", 12);
  CHECK(found(search_path::defaults(), "cudnn") ==
        at("programs/NVIDIA/CUDNN/v9.7/bin/12.8/cudnn64_9.dll"));
  const std::string nvml = put("nvml", at("programs/NVIDIA Corporation/NVSMI"));
  CHECK(found(search_path::defaults(), "nvml") == nvml);
}

TEST_CASE("from cuDNN's installer, the directory for the requested CUDA is chosen") {
  for (const char* cuda : {"11.8", "12.8/x64", "13.0"}) put_cudnn(join(at("v9.7/bin"), cuda));
  const cuload::plan plan = plan_of(directories({at("v9.7")}), request{}.cuda(12).need("cudnn"));
  CHECK(parent(chosen(plan, "cudnn").path) == at("v9.7/bin/12.8/x64"));
}

TEST_CASE("a DLL in a directory given to AddDllDirectory is not a missing dependency") {
  const std::string framework = put("framework", at("package"));
  put("bundled", at("added"));
  CHECK(failure_of({}, request{}.for_binary(framework)).cause == "missing_dependency");
  REQUIRE(AddDllDirectory(cuload::detail::os::widen(at("added")).c_str()) != nullptr);
  load_from(directories({put_solver(at("cuda"), 12)}), request{}.for_binary(framework));
  CHECK(mapped("cusolver").size() == 1);
  CHECK(mapped("helper").empty());
}

TEST_CASE("a renamed DLL is refused if it is already loaded, or if only loading reveals it") {
  REQUIRE(load_directly(write_file(at("a/cudart64_110.dll"), read_file(standin("cudart12")))));
  CHECK(failure_of({}, request{}.cuda(11).need("cudart")).cause == "already_loaded");
  for (const char* key : {"cublaslt12", "cublas12"}) put(key, at("b"), "13.1.0");
  const cuload::failure failure =
      load_failure_of(directories({at("b")}), request{}.cuda(12).need("cublas"));
  CHECK(failure.cause == "soname_mismatch");
}

TEST_CASE("nvcuda64.dll is not the driver, and NCCL does not exist for Windows") {
  write_file(at("a/nvcuda64.dll"), read_file(standin("driver")));
  const std::string driver = put("driver", at("a"));
  CHECK(chosen(directories({at("a")}), "driver").path == driver);
  CHECK_HAS(failure_of(directories({at("a")}), request{}.need("nccl")).message, "none for Windows");
}

TEST_CASE("another product's old cudart on PATH does not hide the requested major") {
  put("cudart11", at("product"));
  const std::string path = put("cudart12", at("toolkit"), "12.9");
  set_variable("PATH", at("product") + ";;.;\"" + at("toolkit") + '"');
  load_from(search_path::defaults(), request{}.cuda(12).need("cudart"));
  CHECK(mapped("cudart") == std::set{path});
}

TEST_CASE("a DLL that was renamed to another major is refused") {
  const std::string renamed = write_file(at("a/cublas64_11.dll"), read_file(standin("cublas12")));
  const cuload::failure failure =
      failure_of(directories({at("a")}), request{}.cuda(11).need("cublas"));
  CHECK(rejection_reason(failure.rejected, renamed) == "soname_mismatch");
  CHECK_HAS(failure.message, "is really cublas64_12.dll");
}

TEST_CASE("a DLL loads from a Korean path in upper case, but never from the current directory") {
  put_solver(at("현재"), 12);
  REQUIRE(SetCurrentDirectoryW(cuload::detail::os::widen(at("현재")).c_str()) != 0);
  CHECK(failure_of(search_path::defaults(), request{}.need("cublas")).cause == "not_found");
  put_solver(at("한글 폴더"), 12);
  const std::string bytes = read_file(at("한글 폴더/cublas64_12.dll"));
  remove_path(at("한글 폴더/cublas64_12.dll"));
  write_file(at("한글 폴더/CUBLAS64_12.DLL"), bytes);
  check_mapped(load_from(directories({at("한글 폴더")}), request{}.need("cusolver")), at());
}

TEST_CASE("error 1455 is explained as a lack of the host's commit memory") {
  const cuload::basic_resolver<out_of_memory_loader> resolver{
      directories({put_solver(at("a"), 12)})};
  const std::string message =
      resolver.try_load(resolver.resolve(request{}.need("cublas"))).error().message;
  CHECK_HAS(message, "commit memory (RAM and page file) ran out, not the GPU's");
  CHECK_HAS(message, "enlarge the page file");
}

TEST_CASE("a delay import is checked against the DLL that provides it") {
  const std::string binary = build_path("tests/standins/delay_user.dll");
  if (read_file(binary).empty()) {
    skip("it needs clang and lld-link, to make a DLL with delay imports");
  }
  put_solver(at("a"), 12);
  CHECK(plan_of(directories({at("a")}), request{}.for_binary(binary)).libraries().size() == 2);
  put("old_cublas12", at("a"));
  CHECK_HAS(failure_of(directories({at("a")}), request{}.for_binary(binary)).message,
            "cublasNewFunction");
}

TEST_CASE("a real DLL's version resource is read if nothing else gives its version") {
  write_file(at("a/cudart64_13.dll"), read_file(real_file("win13", "cudart64_13.dll")));
  CHECK(chosen(directories({at("a")}), "cudart").version.str() == "13.0.96");
  // With no version in its description there is only 6,14,11,13000, which is not cudart's.
  patch(at("a/cudart64_13.dll"), utf16(", Ver"), utf16("; Ver"));
  const cuload::plan plan = plan_of(directories({at("a")}), request{}.need("cudart>=13"));
  CHECK(chosen(plan, "cudart").version[0] != 6);
}

TEST_CASE("a version in nvcuda.dll is used only if it has the form of a driver's") {
  // The real cudart, relabelled as the driver.
  const std::string path =
      write_file(at("a/nvcuda.dll"), read_file(real_file("win13", "cudart64_13.dll")));
  patch(path, "cudart64_13.dll", std::string("nvcuda.dll") + '\0');
  const auto driver_version = [] { return chosen(directories({at("a")}), "driver").version.str(); };
  CHECK(driver_version() == "unknown");
  patch(path, utf16("Version 13.0.96"), utf16("Version 560.94 "));
  CHECK(driver_version() == "560.94");
}

TEST_CASE("the real Windows wheels of CUDA 12 load") {
  check_wheels("win12", 12,
               {{"cudart", "12.9.79"},
                {"cublas", "12.9.2"},
                {"cusolver", "11.7.5"},
                {"cusparse", "12.5.10"},
                {"nvrtc", "12.9.86"},
                {"cudnn", "9.10.2"}});
}

TEST_CASE("the real Windows wheels of CUDA 13 load") {
  check_wheels("win13", 13,
               {{"cudart", "13.0.96"},
                {"cublas", "13.1.0"},
                {"cusolver", "12.0.4"},
                {"cusparse", "12.6.3"},
                {"nvrtc", "13.0.88"},
                {"cudnn", "9.19.0"}});
}
