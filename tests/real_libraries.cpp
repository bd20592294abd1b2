// NVIDIA's own libraries, of several releases.
#include <cuload/nvrtc.hpp>

#include <algorithm>

#include "support/support.hpp"

namespace {

std::string wheel(const std::string& set, const std::string& name) {
  return join(fetched(set), name);
}

/// Links the files of `set` that have these names into one of the test's directories.
std::string link_files(const std::string& directory, const std::string& set, const strings& names) {
  for (const std::string& name : names) link(real_file(set, name), join(at(directory), name));
  return at(directory);
}

/// A copy with no metadata and no neighbours.
std::string copy_alone(const std::string& directory, const std::string& set,
                       const std::string& name) {
  return write_file(join(at(directory), name), read_file(real_file(set, name)));
}

/// Several sets of wheels, installed into one site-packages.
std::string merge_wheels(const strings& sets) {
  for (const std::string& set : sets) {
    for (const std::string& site : wheels(set)) {
      REQUIRE(run("/bin/cp", {"-rsf", site + "/.", at("tree")}).status == 0);
    }
  }
  return at("tree");
}

/// How many of the paths contain `part`.
std::size_t count_with(const std::set<std::string>& paths, const std::string& part) {
  std::size_t count = 0;
  for (const std::string& path : paths) {
    if (has(path, part)) ++count;
  }
  return count;
}

/// Loads the libraries named in `versions`, and checks that each has its version.
void check_release(const search_path& paths, int major, int minor,
                   const std::vector<std::pair<std::string, std::string>>& versions) {
  request requested;
  for (const auto& [name, version] : versions) requested.need(name);
  const cuload::loaded_set set = load_from(paths, requested.cuda(major, minor));
  for (const auto& [name, version] : versions) CHECK(set.get(name).version().str() == version);
  for (const std::string& warning : set.warnings()) FAIL_CHECK(warning);
  check_mapped(set, cache_path(""));
}

}  // namespace

TEST_CASE("CUDA 9.2 loads") {
  check_release(directories({fetched("cuda92")}), 9, 2,
                {{"cudart", "9.2.148"},
                 {"cublas", "9.2.148"},
                 {"cusolver", "9.2.148"},
                 {"cusparse", "9.2.148"},
                 {"cufft", "9.2.148"},
                 {"curand", "9.2.148"},
                 {"nvrtc", "9.2.148"},
                 {"cupti", "9.2.148"}});
}

TEST_CASE("CUDA 10.1 loads, with cuDNN 7") {
  check_release(directories({fetched("cuda101")}), 10, 1,
                {{"cudart", "10.1.243"},
                 {"cublas", "10.2.1"},
                 {"cusolver", "10.2.0"},
                 {"cusparse", "10.3.0"},
                 {"cufft", "10.1.1"},
                 {"curand", "10.1.1"},
                 {"nvrtc", "10.1.243"},
                 {"cupti", "10.1.208"},
                 {"cudnn", "7.6.5"}});
}

TEST_CASE("the wheels of CUDA 11.8 load") {
  need_private_machine();
  check_release(sites(wheels("cu118")), 11, 8,
                {{"cudart", "11.8.89"},
                 {"cublas", "11.11.3"},
                 {"cusolver", "11.4.1"},
                 {"cusparse", "11.7.5"},
                 {"cufft", "10.9.0"},
                 {"curand", "10.3.0"},
                 {"nvrtc", "11.8.89"},
                 {"cupti", "11.8.87"},
                 {"cudnn", "8.9.6"},
                 {"nccl", "2.21.5"},
                 {"nvvm", "11.8.89"}});
}

TEST_CASE("the wheels of CUDA 12.1 load") {
  check_release(sites(wheels("cu121")), 12, 1,
                {{"cudart", "12.1.105"},
                 {"cublas", "12.1.3"},
                 {"cusolver", "11.4.5"},
                 {"cusparse", "12.1.0"},
                 {"nvjitlink", "12.1.105"},
                 {"nvrtc", "12.1.105"},
                 {"nccl", "2.18.1"}});
}

TEST_CASE("the wheels of CUDA 12.9 load from separate directories, despite CUDA 13 on the path") {
  need_private_machine();
  std::string cuda_13;
  for (const std::string& site : wheels("cu13")) {
    cuda_13 += site + "/nvidia/cu13/lib:" + site + "/nvidia/cudnn/lib:";
  }
  cuda_13.pop_back();
  restart_with_loader_path(cuda_13);
  check_release(search_path::defaults().prepend_site_packages(wheels("cu129")), 12, 9,
                {{"cudart", "12.9.79"},
                 {"cublas", "12.9.2"},
                 {"cusolver", "11.7.5"},
                 {"cusparse", "12.5.10"},
                 {"cufft", "11.4.1"},
                 {"curand", "10.3.10"},
                 {"nvrtc", "12.9.86"},
                 {"cupti", "12.9.79"},
                 {"cudnn", "9.10.2"},
                 {"nccl", "2.27.5"}});
}

TEST_CASE("the wheels of CUDA 13 load") {
  check_release(sites(wheels("cu13")), 13, 0,
                {{"cudart", "13.0.96"},
                 {"cublas", "13.1.0"},
                 {"cusolver", "12.0.4"},
                 {"cusparse", "12.6.3"},
                 {"nvjitlink", "13.0.88"},
                 {"nvrtc", "13.0.88"},
                 {"cudnn", "9.19.0"}});
}

TEST_CASE("with CUDA 12 and 13 wheels in one tree, the requested major is taken") {
  const search_path tree = sites({merge_wheels({"cu129", "cu13", "cu13-more"})});
  for (const int cuda : {12, 13}) {
    const request requested =
        request{}.cuda(cuda).need("cusolver").need("curand").need("cufft").need("cudart");
    const std::string set_directory = cuda == 12 ? "/cu129/" : "/cu13";
    // cuFFT 12.9 would miss NVRTC. That of 13.0 finds it, but it would miss its builtins.
    const std::size_t files = cuda == 12 ? 10 : 9;
    CHECK(true_in_child([&] {
      const cuload::loaded_set set = load_from(tree, requested);
      return set.libraries().size() == files &&
             count_with(mapped_files(), set_directory) == files && mapped("libcu").size() == 7;
    }));
  }
}

TEST_CASE("the wheel's nvJitLink is used, though 12.1 is on LD_LIBRARY_PATH") {
  restart_with_loader_path(parent(real_file("cu121", "libnvJitLink.so.12")));
  load_from(search_path::defaults().prepend_site_packages(wheels("cu129")),
            request{}.cuda(12).need("cusparse"));
  CHECK(mapped("nvJitLink") == std::set{real(real_file("cu129", "libnvJitLink.so.12"))});
}

TEST_CASE("cuSOLVER of 12.9 with only cuBLAS 12.1 names the symbol, and loads nothing") {
  const search_path paths =
      sites({wheel("cu129", "nvidia-cusolver-cu12"), wheel("cu129", "nvidia-cusparse-cu12"),
             wheel("cu129", "nvidia-nvjitlink-cu12"), wheel("cu121", "nvidia-cublas-cu12")});
  const cuload::failure failure = failure_of(paths, request{}.cuda(12).need("cusolver"));
  CHECK(failure.cause == "missing_symbol");
  check_has_all(
      failure.message,
      {"cannot load cuSOLVER for CUDA 12: its cuBLAS is too old", "cublasSetEnvironmentMode",
       real_file("cu129", "libcusolver.so.11"), real_file("cu121", "libcublas.so.12"),
       "fix: pip install --upgrade nvidia-cublas-cu12"});
  CHECK(mapped("libcu").empty());
}

TEST_CASE("cuBLAS 12.1 beside cuBLASLt 12.9 is a mixed release") {
  link_files("mixed", "cu121", {"libcublas.so.12"});
  link_files("mixed", "cu129", {"libcublasLt.so.12"});
  const cuload::failure failure = failure_of(directories({at("mixed")}), request{}.need("cublas"));
  CHECK(failure.cause == "mixed_release");
  CHECK_HAS(failure.message, "12.1.3");
  CHECK_HAS(failure.message, "12.9.2");
}

TEST_CASE("for libcudnn.so.8 alone in a directory, the error lists the missing sublibraries") {
  copy_alone("alone", "cu118", "libcudnn.so.8");
  const cuload::failure failure = failure_of(directories({at("alone")}), request{}.need("cudnn"));
  CHECK(failure.cause == "missing_dependency");
  CHECK_HAS(failure.message, "libcudnn_ops_infer.so.8");
  CHECK_HAS(failure.message, "libcudnn_adv_train.so.8");
}

TEST_CASE("cuDNN for CUDA 13 loads its own sublibraries, with CUDA 12's on LD_LIBRARY_PATH") {
  restart_with_loader_path(parent(real_file("cu129", "libcudnn.so.9")));
  need_private_machine();
  check_release(search_path::defaults().append_site_packages(merge_wheels({"cu13"})), 13, 0,
                {{"cudnn", "9.19.0"}});
}

TEST_CASE("a library with one SONAME for several CUDA majors is identified by its contents") {
  const auto cause_for = [](const std::string& set, int cuda, const std::string& name) {
    return failure_of(directories({fetched(set)}), request{}.cuda(cuda).need(name)).cause;
  };
  CHECK(cause_for("cuda101", 12, "cudnn") == "wrong_cuda");
  CHECK(cause_for("cudnn80", 12, "cudnn") == "wrong_cuda");
  CHECK(cause_for("cuda111", 12, "cusolver") == "wrong_cuda");
  CHECK(cause_for("cuda111", 13, "curand") == "wrong_cuda");
  copy_alone("nccl", "cu118", "libnccl.so.2");
  CHECK(plan_of(directories({at("nccl")}), request{}.need("nccl")).cuda() == 11);
}

TEST_CASE("NVRTC in a private directory compiles a kernel, and needs its builtins") {
  copy_alone("private", "cu13", "libnvrtc.so.13");
  cuload::configure(directories({at("private")}));
  CHECK(cuload::try_load<cuload::nvrtc>().error().cause == "missing_dependency");
  copy_alone("private", "cu13", "libnvrtc-builtins.so.13.0");
  nvrtcProgram program = nullptr;
  std::size_t size = 0;
  cuload::check(CULOAD_FN(nvrtcCreateProgram)(&program, "__global__ void k(int* p) { *p = 1; }",
                                              "k.cu", 0, nullptr, nullptr));
  cuload::check(CULOAD_FN(nvrtcCompileProgram)(program, 0, nullptr));
  cuload::check(CULOAD_FN(nvrtcGetPTXSize)(program, &size));
  CHECK(size > 100);
  CHECK(mapped("builtins") == std::set{at("private/libnvrtc-builtins.so.13.0")});
}

TEST_CASE("an older NCCL that is already loaded is named when a newer one is required") {
  const std::string old = real_file("cu121", "libnccl.so.2");
  REQUIRE(load_directly(old));
  const cuload::failure failure =
      failure_of(sites(wheels("cu129")), request{}.need("nccl", ">=2.27"));
  CHECK(failure.cause == "already_loaded");
  CHECK_HAS(failure.message, old);
  CHECK(mapped("libnccl").size() == 1);
}

TEST_CASE("CUDA 11.1 loads the file whose SONAME is 11.0, and a cuDNN built for 11.0") {
  const std::string lib = "toolkit/targets/x86_64-linux/lib";
  const std::string cudart = copy_alone(lib, "cuda111", "libcudart.so.11.1.74");
  const search_path paths = directories({at("toolkit"), fetched("cudnn80")});
  const request requested = request{}.cuda(11, 1).need("cudart").need("cudnn");
  CHECK(chosen(plan_of(paths, requested), "cudart").path == cudart);
  link(cudart, at(lib + "/libcudart.so.11.1"));
  const cuload::loaded_set set = load_from(paths, requested);
  CHECK(set.get("cudart").soname() == "libcudart.so.11.0");
  CHECK(set.get("cudnn").version().str() == "8.0.5");
  CHECK(mapped("libcudart") == std::set{cudart});
  const std::string misnamed = link(cudart, at(lib + "/libcudart.so.12"));
  const cuload::failure failure = failure_of(paths, request{}.cuda(12).need("cudart"));
  CHECK(failure.cause == "soname_mismatch");
  CHECK(rejection_reason(failure.rejected, misnamed) == "soname_mismatch");
}

TEST_CASE("cuBLAS 11 and cuDNN 8 come from their wheels in any order, not from the system") {
  need_private_machine();
  restart_with_loader_path(fetched("cudnn80") + "/lib");
  strings site_packages = {wheel("torch113", "nvidia-cublas-cu11"),
                           wheel("torch113", "nvidia-cudnn-cu11"), wheel("torch113", "torch")};
  const std::string torch = real_file("torch113", "libtorch_global_deps.so");
  do {
    CHECK(true_in_child([&] {
      cuload::configure(search_path::defaults().prepend_site_packages(site_packages));
      cuload::preload_for(torch);
      const std::set<std::string> preloaded = mapped("libcu");
      return preloaded.size() == 9 && count_with(preloaded, "/torch113/") == 9 &&
             load_directly(torch) != nullptr;
    }));
  } while (std::next_permutation(site_packages.begin(), site_packages.end()));
}

TEST_CASE("a stray libnvrtc.so that cuBLASLt 11 would dlopen is a warning") {
  link(real_file("cu13", "libnvrtc.so.13"), at("stray/libnvrtc.so"));
  restart_with_loader_path(at("stray"));
  const cuload::loaded_set set = load_from(sites(wheels("cu118")), request{}.need("cublas"));
  CHECK_HAS(set.warnings().at(0), at("stray/libnvrtc.so"));
}

TEST_CASE("the CUDA major of cuRAND and NVVM is recognised with no metadata") {
  const std::string curand = copy_alone("bare", "cu118", "libcurand.so.10");
  const search_path paths = directories({at("bare")});
  CHECK(chosen(plan_of(paths, request{}.cuda(11).need("curand")), "curand").path == curand);
  CHECK(failure_of(paths, request{}.cuda(12).need("curand")).cause == "wrong_cuda");
  for (const char* set : {"cuda92", "cuda101", "cuda111"}) {
    CHECK(plan_of(directories({fetched(set)}), request{}.need("nvvm")).libraries().size() == 1);
    CHECK(failure_of(directories({fetched(set)}), request{}.cuda(13).need("nvvm")).cause ==
          "not_found");
  }
}

TEST_CASE("NVRTC with no metadata, beside another minor's builtins, is refused once loaded") {
  const std::string nvrtc = copy_alone("bare", "cu129", "libnvrtc.so.12");
  copy_alone("bare", "cu121", "libnvrtc-builtins.so.12.1");
  CHECK_HAS(failure_of(directories({at("bare")}), request{}.need("nvrtc")).message,
            "needs libnvrtc-builtins.so.12.9");

  // nvrtcVersion as another compiler might write it, so that only a call gives the version.
  const std::string store_major("\xC7\x07\x0C\0\0\0", 6);   // movl $12, (%rdi)
  const std::string store_minor = "\x31\xC0\xC7\x06\x09";   // xor %eax, %eax; movl $9, (%rsi)
  const std::string by_stack = "\x6A\x0C\x59\x89\x0F\x90";  // push $12; pop %rcx; mov %ecx, (%rdi)
  patch(nvrtc, store_major + store_minor, by_stack + store_minor);
  const cuload::failure failure =
      load_failure_of(directories({at("bare")}), request{}.need("nvrtc"));
  CHECK(failure.cause == "mixed_release");
}

TEST_CASE("the dependencies of a wheel that an override names are found through its RUNPATH") {
  const std::string tree = merge_wheels({"cu129"});
  set_variable("CULOAD_LIBRARY_CUSOLVER", tree + "/nvidia/cusolver/lib/libcusolver.so.11");
  const cuload::plan plan = plan_of(search_path::defaults(), request{}.need("cusolver"));
  CHECK_HAS(chosen(plan, "nvjitlink").path, tree);
}

TEST_CASE("before CUDA 11, one requested SONAME decides the minor for the other libraries") {
  // NVRTC 10.1, relabelled as 10.2.
  const std::string nvrtc_10_2 =
      write_file(at("10.2/libnvrtc.so.10.2"), read_file(real_file("cuda101", "libnvrtc.so.10.1")));
  patch(nvrtc_10_2, "libnvrtc.so.10.1", "libnvrtc.so.10.2");
  const std::string builtins_10_2 =
      write_file(at("10.2/libnvrtc-builtins.so.10.2"),
                 read_file(real_file("cuda101", "libnvrtc-builtins.so.10.1")));
  patch(builtins_10_2, "builtins.so.10.1", "builtins.so.10.2");
  const search_path paths = directories({at("10.2"), fetched("cuda101")});
  CHECK(chosen(paths, "nvrtc").path == nvrtc_10_2);
  const cuload::plan plan = plan_of(paths, request{}.need("libcudart.so.10.1").need("nvrtc"));
  CHECK(chosen(plan, "nvrtc").soname == "libnvrtc.so.10.1");
}
