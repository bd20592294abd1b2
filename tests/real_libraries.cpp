// NVIDIA's own libraries, of several releases.
#include <cuload/nvrtc.hpp>

#include <algorithm>

#include "support/support.hpp"

namespace {

std::string wheel(const std::string& set, const std::string& name) {
  return join(fetched(set), name);
}

/// Links the files of `set` that have these names into one folder of the test's.
std::string gather(const std::string& folder, const std::string& set, const strings& names) {
  for (const std::string& name : names) link(real_file(set, name), join(at(folder), name));
  return at(folder);
}

/// A copy with no metadata and no neighbours.
std::string isolate(const std::string& folder, const std::string& set, const std::string& name) {
  return write_file(join(at(folder), name), read_file(real_file(set, name)));
}

/// Several sets of wheels, installed into one site-packages.
std::string merge(const strings& sets) {
  for (const std::string& set : sets) {
    for (const std::string& site : wheels(set))
      REQUIRE(run("/bin/cp", {"-rsf", site + "/.", at("tree")}).status == 0);
  }
  return at("tree");
}

void check_release(const search_path& paths, int major, int minor,
                   const std::vector<std::pair<std::string, std::string>>& versions) {
  request asked;
  for (const auto& row : versions) asked.need(row.first);
  const cuload::loaded_set set = load_from(paths, asked.cuda(major, minor));
  for (const auto& [name, version] : versions) CHECK(set.get(name).version().str() == version);
  for (const std::string& words : set.warnings()) FAIL_CHECK(words);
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

TEST_CASE("the wheels of CUDA 12.9 load from split folders, with CUDA 13 on the system") {
  need_private_machine();
  std::string system;
  for (const std::string& site : wheels("cu13"))
    system += site + "/nvidia/cu13/lib:" + site + "/nvidia/cudnn/lib:";
  restart_with_loader_path(system.substr(0, system.size() - 1));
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
  const search_path tree = sites({merge({"cu129", "cu13", "cu13-more"})});
  for (const int cuda : {12, 13}) {
    CHECK(in_child([&] {
            const cuload::loaded_set set = load_from(
                tree,
                request{}.cuda(cuda).need("cusolver").need("curand").need("cufft").need("cudart"));
            std::size_t right = 0;
            for (const std::string& path : mapped_files())
              right += has(path, cuda == 12 ? "/cu129/" : "/cu13") ? 1U : 0U;
            return right == 8 && mapped("libcu").size() == 7 && set.libraries().size() == 8 ? 0 : 1;
          }) == 0);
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
  const cuload::failure wrong = failure_of(paths, request{}.cuda(12).need("cusolver"));
  CHECK(wrong.cause == "missing_symbol");
  for (const std::string& part : strings{
           "cannot load cuSOLVER for CUDA 12: its cuBLAS is too old", "cublasSetEnvironmentMode",
           real_file("cu129", "libcusolver.so.11"), real_file("cu121", "libcublas.so.12"),
           "fix: pip install --upgrade nvidia-cublas-cu12"}) {
    CHECK_HAS(wrong.message, part);
  }
  CHECK(mapped("libcu").empty());
}

TEST_CASE("cuBLAS 12.1 beside cuBLASLt 12.9 is a mixed release") {
  gather("mixed", "cu121", {"libcublas.so.12"});
  const cuload::failure wrong = failure_of(
      directories({gather("mixed", "cu129", {"libcublasLt.so.12"})}), request{}.need("cublas"));
  CHECK(wrong.cause == "mixed_release");
  CHECK_HAS(wrong.message, "12.1.3");
  CHECK_HAS(wrong.message, "12.9.2");
}

TEST_CASE("libcudnn.so.8 alone in a folder lists its missing parts") {
  const cuload::failure wrong = failure_of(
      directories({parent(isolate("alone", "cu118", "libcudnn.so.8"))}), request{}.need("cudnn"));
  CHECK(wrong.cause == "missing_dependency");
  CHECK_HAS(wrong.message, "libcudnn_ops_infer.so.8");
  CHECK_HAS(wrong.message, "libcudnn_adv_train.so.8");
}

TEST_CASE("cuDNN for CUDA 13 keeps its own parts, with cuDNN for 12 on LD_LIBRARY_PATH") {
  restart_with_loader_path(parent(real_file("cu129", "libcudnn.so.9")));
  need_private_machine();
  check_release(search_path::defaults().append_site_packages(merge({"cu13"})), 13, 0,
                {{"cudnn", "9.19.0"}});
}

TEST_CASE("a library with one SONAME for every CUDA is told by its contents") {
  CHECK(failure_of(directories({fetched("cuda101")}), request{}.cuda(12).need("cudnn")).cause ==
        "wrong_cuda");
  CHECK(failure_of(directories({fetched("cudnn80")}), request{}.cuda(12).need("cudnn")).cause ==
        "wrong_cuda");
  CHECK(failure_of(directories({fetched("cuda111")}), request{}.cuda(12).need("cusolver")).cause ==
        "wrong_cuda");
  CHECK(failure_of(directories({fetched("cuda111")}), request{}.cuda(13).need("curand")).cause ==
        "wrong_cuda");
  CHECK(plan_of(directories({parent(isolate("nccl", "cu118", "libnccl.so.2"))}),
                request{}.need("nccl"))
            .cuda() == 11);
}

TEST_CASE("NVRTC in a private folder compiles a kernel, and needs its builtins") {
  cuload::configure(directories({parent(isolate("private", "cu13", "libnvrtc.so.13"))}));
  CHECK(cuload::try_load<cuload::nvrtc>().error().cause == "missing_dependency");
  isolate("private", "cu13", "libnvrtc-builtins.so.13.0");
  nvrtcProgram program = nullptr;
  std::size_t size = 0;
  cuload::check(CULOAD_FN(nvrtcCreateProgram)(&program, "__global__ void k(int* p) { *p = 1; }",
                                              "k.cu", 0, nullptr, nullptr));
  cuload::check(CULOAD_FN(nvrtcCompileProgram)(program, 0, nullptr));
  cuload::check(CULOAD_FN(nvrtcGetPTXSize)(program, &size));
  CHECK(size > 100);
  CHECK(mapped("builtins") == std::set{at("private/libnvrtc-builtins.so.13.0")});
}

TEST_CASE("an older NCCL in the process is named when a newer one is required") {
  const std::string old = real_file("cu121", "libnccl.so.2");
  REQUIRE(load_directly(old));
  const cuload::failure wrong =
      failure_of(sites(wheels("cu129")), request{}.need("nccl", ">=2.27"));
  CHECK(wrong.cause == "already_loaded");
  CHECK_HAS(wrong.message, old);
  CHECK(mapped("libnccl").size() == 1);
}

TEST_CASE("CUDA 11.1 loads the file whose SONAME is 11.0, and a cuDNN built for 11.0") {
  const std::string lib = "toolkit/targets/x86_64-linux/lib";
  const std::string runtime = isolate(lib, "cuda111", "libcudart.so.11.1.74");
  const search_path paths = directories({at("toolkit"), fetched("cudnn80")});
  const request asked = request{}.cuda(11, 1).need("cudart").need("cudnn");
  CHECK(chosen(plan_of(paths, asked), "cudart").path == runtime);
  link(runtime, at(lib + "/libcudart.so.11.1"));
  const cuload::loaded_set set = load_from(paths, asked);
  CHECK(set.get("cudart").soname() == "libcudart.so.11.0");
  CHECK(set.get("cudnn").version().str() == "8.0.5");
  CHECK(mapped("libcudart") == std::set{runtime});
  const std::string false_name = link(runtime, at(lib + "/libcudart.so.12"));
  const cuload::failure wrong = failure_of(paths, request{}.cuda(12).need("cudart"));
  CHECK(wrong.cause == "soname_mismatch");
  CHECK(rejection_reason(wrong.rejected, false_name) == "soname_mismatch");
}

TEST_CASE("cuBLAS 11 and cuDNN 8 come from their wheels in any order, not from the system") {
  need_private_machine();
  restart_with_loader_path(fetched("cudnn80") + "/lib");
  strings list = {wheel("torch113", "nvidia-cublas-cu11"), wheel("torch113", "nvidia-cudnn-cu11"),
                  wheel("torch113", "torch")};
  const std::string torch = real_file("torch113", "libtorch_global_deps.so");
  do {
    CHECK(in_child([&] {
            cuload::configure(search_path::defaults().prepend_site_packages(list));
            cuload::preload_for(torch);
            std::size_t own = 0;
            for (const std::string& path : mapped("libcu"))
              own += has(path, "/torch113/") ? 1U : 100U;
            return load_directly(torch) && own == 9 ? 0 : 1;
          }) == 0);
  } while (std::next_permutation(list.begin(), list.end()));
}

TEST_CASE("a file that cuBLASLt 11 opens by name is a warning") {
  link(real_file("cu13", "libnvrtc.so.13"), at("stray/libnvrtc.so"));
  restart_with_loader_path(at("stray"));
  CHECK_HAS(load_from(sites(wheels("cu118")), request{}.need("cublas")).warnings().at(0),
            at("stray/libnvrtc.so"));
}

TEST_CASE("cuRAND and NVVM with no metadata are told apart by CUDA") {
  const std::string bare =
      write_file(at("bare/libcurand.so.10"), read_file(real_file("cu118", "libcurand.so.10")));
  CHECK(chosen(plan_of(directories({at("bare")}), request{}.cuda(11).need("curand")), "curand")
            .path == bare);
  CHECK(failure_of(directories({at("bare")}), request{}.cuda(12).need("curand")).cause ==
        "wrong_cuda");
  for (const char* set : {"cuda92", "cuda101", "cuda111"}) {
    CHECK(plan_of(directories({fetched(set)}), request{}.need("nvvm")).libraries().size() == 1);
    CHECK(failure_of(directories({fetched(set)}), request{}.cuda(13).need("nvvm")).cause ==
          "not_found");
  }
}

TEST_CASE(
    "NVRTC with no metadata, beside the builtins of another minor, is refused once it has told") {
  write_file(at("bare/libnvrtc.so.12"), read_file(real_file("cu129", "libnvrtc.so.12")));
  write_file(at("bare/libnvrtc-builtins.so.12.1"),
             read_file(real_file("cu121", "libnvrtc-builtins.so.12.1")));
  const cuload::resolver resolver{directories({at("bare")})};
  CHECK(resolver.try_load(resolver.resolve(request{}.need("nvrtc"))).error().cause ==
        "mixed_release");
}

TEST_CASE("a wheel that an override names finds its neighbours by its run path") {
  const std::string tree = merge({"cu129"});
  set_variable("CULOAD_LIBRARY_CUSOLVER", tree + "/nvidia/cusolver/lib/libcusolver.so.11");
  CHECK_HAS(chosen(plan_of(search_path::defaults(), request{}.need("cusolver")), "nvjitlink").path,
            tree);
}

TEST_CASE("before CUDA 11 a SONAME fixes the minor for the other libraries") {
  const std::string other =
      write_file(at("10.2/libnvrtc.so.10.2"), read_file(real_file("cuda101", "libnvrtc.so.10.1")));
  patch(other, "libnvrtc.so.10.1", "libnvrtc.so.10.2");
  patch(write_file(at("10.2/libnvrtc-builtins.so.10.2"),
                   read_file(real_file("cuda101", "libnvrtc-builtins.so.10.1"))),
        "builtins.so.10.1", "builtins.so.10.2");
  const search_path paths = directories({at("10.2"), fetched("cuda101")});
  CHECK(chosen(plan_of(paths, request{}.need("nvrtc")), "nvrtc").path == other);
  CHECK(chosen(plan_of(paths, request{}.need("libcudart.so.10.1").need("nvrtc")), "nvrtc").soname ==
        "libnvrtc.so.10.1");
}
