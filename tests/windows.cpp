// What only Windows has. windows.h comes first here, with its min and max.
#undef NOMINMAX
#include <windows.h>

#include <cuload/detail/os/os.hpp>

#include "support/support.hpp"

namespace {

struct starved_loader : cuload::system_loader {
  static cuload::opened_library open(const std::string& /*path*/, bool /*global*/) {
    return cuload::detail::os::refused_by_loader(ERROR_COMMITMENT_LIMIT);
  }
};

void check_wheels(const std::string& set, int cuda, const std::string& versions) {
  const request asked = request{}.need("cusolver").need("cudnn").need("cudart");
  const cuload::plan plan = plan_of(sites(wheels(set)), asked);
  CHECK(plan.cuda() == cuda);
  CHECK(plan.libraries().size() == 16);
  const cuload::loaded_set loaded = cuload::resolver{}.load(plan);
  std::string found;
  for (const char* name : {"cudart", "cublas", "cusolver", "cusparse", "nvrtc", "cudnn"})
    found += loaded.get(name).version().str() + ' ';
  CHECK(found == versions);
  for (const std::string& words : loaded.warnings()) FAIL_CHECK(words);
  check_mapped(loaded, fetched(set));
  for (const char* name : {"cublas", "cusolver", "cudnn"})
    CHECK(cuload::try_start(loaded.get(name)).error().cause == "no_driver");
}

}  // namespace

TEST_CASE("DLLs are found in each of NVIDIA's layouts") {
  set_variable("ProgramW6432", at("programs"));
  const auto found = [](const search_path& paths, const char* name) {
    return chosen(plan_of(paths, request{}.need(name)), name).path;
  };
  const std::string wheel = put("cudart13", at("site/nvidia/cu13/bin/x86_64"));
  CHECK(found(sites({at("site")}), "cudart") == wheel);
  const std::string torch = put("cudart12", at("other/torch/lib"));
  CHECK(found(sites({at("other")}), "cudart") == torch);
  const std::string toolkit =
      put("cudart13", at("programs/NVIDIA GPU Computing Toolkit/CUDA/v13.0/bin/x64"));
  CHECK(found(search_path::defaults(), "cudart") == toolkit);
  for (const std::string& key : cudnn_keys())
    put(key, at("programs/NVIDIA/CUDNN/v9.7/bin/12.8"), "9.7.0", 12);
  CHECK(found(search_path::defaults(), "cudnn") ==
        at("programs/NVIDIA/CUDNN/v9.7/bin/12.8/cudnn64_9.dll"));
  const std::string nvml = put("nvml", at("programs/NVIDIA Corporation/NVSMI"));
  CHECK(found(search_path::defaults(), "nvml") == nvml);
}

TEST_CASE("of the folders of cuDNN's installer, that of the CUDA which is asked for is taken") {
  for (const char* folder : {"11.8", "12.8/x64", "13.0"}) {
    for (const std::string& key : cudnn_keys()) put(key, join(at("v9.7/bin"), folder));
  }
  CHECK(parent(chosen(plan_of(directories({at("v9.7")}), request{}.cuda(12).need("cudnn")), "cudnn")
                   .path) == at("v9.7/bin/12.8/x64"));
}

TEST_CASE("a DLL in a folder that the program has added is no missing dependency") {
  const std::string framework = put("framework", at("package"));
  put("bundled", at("added"));
  CHECK(failure_of({}, request{}.for_binary(framework)).cause == "missing_dependency");
  REQUIRE(AddDllDirectory(cuload::detail::os::widen(at("added")).c_str()) != nullptr);
  load_from(directories({put_solver(at("cuda"), 12)}), request{}.for_binary(framework));
  CHECK(mapped("cusolver").size() == 1);
  CHECK(mapped("helper").empty());
}

TEST_CASE("a renamed DLL is refused when it is loaded already, or tells only once it is") {
  REQUIRE(load_directly(write_file(at("a/cudart64_110.dll"), read_file(standin("cudart12")))));
  CHECK(failure_of({}, request{}.cuda(11).need("cudart")).cause == "already_loaded");
  for (const char* key : {"cublaslt12", "cublas12"}) put(key, at("b"), "13.1.0");
  const cuload::resolver resolver{directories({at("b")})};
  CHECK(resolver.try_load(resolver.resolve(request{}.cuda(12).need("cublas"))).error().cause ==
        "soname_mismatch");
}

TEST_CASE("nvcuda64.dll is not the driver, and NCCL is not to be had") {
  write_file(at("a/nvcuda64.dll"), read_file(standin("driver")));
  const std::string driver = put("driver", at("a"));
  CHECK(chosen(plan_of(directories({at("a")}), request{}.need("driver")), "driver").path == driver);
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
  const cuload::failure wrong =
      failure_of(directories({at("a")}), request{}.cuda(11).need("cublas"));
  CHECK(rejection_reason(wrong.rejected, renamed) == "soname_mismatch");
  CHECK_HAS(wrong.message, "is really cublas64_12.dll");
}

TEST_CASE("a folder with a Korean name loads, in any case, and the current folder never") {
  put_solver(at("현재"), 12);
  REQUIRE(SetCurrentDirectoryW(cuload::detail::os::widen(at("현재")).c_str()) != 0);
  CHECK(failure_of(search_path::defaults(), request{}.need("cublas")).cause == "not_found");
  put_solver(at("한글 폴더"), 12);
  const std::string bytes = read_file(at("한글 폴더/cublas64_12.dll"));
  remove_path(at("한글 폴더/cublas64_12.dll"));
  write_file(at("한글 폴더/CUBLAS64_12.DLL"), bytes);
  check_mapped(load_from(directories({at("한글 폴더")}), request{}.need("cusolver")), at());
}

TEST_CASE("error 1455 is about the host's commit memory") {
  const cuload::basic_resolver<starved_loader> resolver{directories({put_solver(at("a"), 12)})};
  const std::string message =
      resolver.try_load(resolver.resolve(request{}.need("cublas"))).error().message;
  CHECK_HAS(message, "commit memory (RAM and page file) ran out, not the GPU's");
  CHECK_HAS(message, "enlarge the page file");
}

TEST_CASE("a delay import is held against its provider") {
  const std::string user = build_path("tests/standins/delay_user.dll");
  if (read_file(user).empty())
    skip("it needs clang and lld-link, to make a DLL with delay imports");
  put_solver(at("a"), 12);
  CHECK(plan_of(directories({at("a")}), request{}.for_binary(user)).libraries().size() == 2);
  put("old_cublas12", at("a"));
  CHECK_HAS(failure_of(directories({at("a")}), request{}.for_binary(user)).message,
            "cublasNewFunction");
}

TEST_CASE("a real DLL's version resource is read where there is no other hint") {
  write_file(at("a/cudart64_13.dll"), read_file(real_file("win13", "cudart64_13.dll")));
  CHECK(chosen(plan_of(directories({at("a")}), request{}.need("cudart")), "cudart").version.str() ==
        "13.0.96");
  // With no version in its description there is only 6,14,11,13000, which is none.
  patch(at("a/cudart64_13.dll"), std::string(",\0 \0V\0e\0r", 9), std::string(";\0 \0V\0e\0r", 9));
  CHECK(
      chosen(plan_of(directories({at("a")}), request{}.need("cudart>=13")), "cudart").version[0] !=
      6);
}

TEST_CASE("a driver's DLL gives the version that is a driver's, and no other") {
  const auto wide = [](const std::string& text) {
    std::string bytes;
    for (const char c : text) bytes.append(1, c).append(1, '\0');
    return bytes;
  };
  const std::string path =
      write_file(at("a/nvcuda.dll"), read_file(real_file("win13", "cudart64_13.dll")));
  patch(path, "cudart64_13.dll", std::string("nvcuda.dll\0", 11));
  const auto told = [] {
    return chosen(plan_of(directories({at("a")}), request{}.need("driver")), "driver")
        .version.str();
  };
  CHECK(told() == "unknown");
  patch(path, wide("Version 13.0.96"), wide("Version 560.94 "));
  CHECK(told() == "560.94");
}

TEST_CASE("the real Windows wheels of CUDA 12 load") {
  check_wheels("win12", 12, "12.9.79 12.9.2 11.7.5 12.5.10 12.9.86 9.10.2 ");
}

TEST_CASE("the real Windows wheels of CUDA 13 load") {
  check_wheels("win13", 13, "13.0.96 13.1.0 12.0.4 12.6.3 13.0.88 9.19.0 ");
}
