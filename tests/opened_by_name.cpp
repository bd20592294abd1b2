// What NVIDIA's libraries open by name. The judge is the real ld.so: a stand-in opener calls dlopen
// itself, and for a real one, which needs a GPU to get that far, a name that is loaded is the same
// for every caller.
#include <dlfcn.h>
#include <link.h>

#include "support/support.hpp"

namespace {

constexpr const char* ptx_compiler = "libnvidia-ptxjitcompiler.so.1";
constexpr const char* builder_resource = "libnvinfer_builder_resource.so.8.5.3";

/// Installs a stand-in as a toolkit does: the version is in the file's name, and the SONAME is a
/// link. Returns the file's path.
std::string put_release(const std::string& key, const std::string& directory,
                        const std::string& release) {
  const std::string soname = standin_name(key);
  const std::string name = soname.substr(0, soname.find(".so.")) + ".so." + release;
  link(name, join(directory, soname));
  return write_file(join(directory, name), read_file(standin(key)));
}

/// Installs NVRTC 13.5 with its builtins. Returns NVRTC's path.
std::string put_nvrtc(const std::string& key, const std::string& directory) {
  put_release("opened_builtins", directory, "13.5.79");
  return put_release(key, directory, "13.5.79");
}

template <class Function>
Function* function_in(const std::string& loaded, const char* name) {
  void* handle = dlopen(loaded.c_str(), RTLD_NOW | RTLD_NOLOAD);
  REQUIRE_MESSAGE(handle != nullptr, loaded);
  void* address = dlsym(handle, name);
  REQUIRE_MESSAGE(address != nullptr, name);
  return reinterpret_cast<Function*>(address);
}

/// The real path of what a loaded stand-in gets when it opens `name`; empty if it gets nothing.
std::string opened_by(const std::string& opener, const std::string& name) {
  const std::string path =
      function_in<const char*(const char*)>(opener, "standin_open")(name.c_str());
  return path.empty() ? path : real(path);
}

/// The real path of the loaded file that serves `name`; empty if there is none.
std::string loaded_as(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD);
  link_map* opened = nullptr;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&opened)) != 0) return {};
  return real(opened->l_name);
}

/// Loads one library and checks that there is no warning. Returns the names in its set.
std::set<std::string> load_quietly(const search_path& paths, const std::string& library) {
  const cuload::loaded_set set = load_from(paths, request{}.need(library));
  for (const std::string& warning : set.warnings()) FAIL_CHECK(warning);
  std::set<std::string> names;
  for (const cuload::loaded_library& loaded : set.libraries()) names.insert(loaded.name());
  return names;
}

std::string only_warning(const search_path& paths, const request& requested) {
  const cuload::loaded_set set = load_from(paths, requested);
  REQUIRE(set.warnings().size() == 1);
  return set.warnings().front();
}

using names = std::set<std::string>;

std::string driver_directory(const std::string& branch) {
  return fetched("driver" + branch) + "/cuda-compat";
}

/// Checks that a real driver that the system loader knows nothing of gets its own companions.
void check_real_driver(const std::string& branch) {
  const std::string directory = driver_directory(branch);
  load_quietly(directories({directory}), "driver");
  for (const char* name : {ptx_compiler, "libnvidia-nvvm.so.4"}) {
    CHECK(loaded_as(name) == real(join(directory, name)));
  }
}

/// Replaces ld.so.cache with one that ldconfig writes for these directories, one on each line.
void write_ld_cache(const std::string& lines) {
  const std::string configuration = write_file(at("conf"), lines);
  REQUIRE(run("/sbin/ldconfig", {"-X", "-C", at("cache"), "-f", configuration}).status == 0);
  replace_directory("/etc");
  write_file("/etc/ld.so.cache", read_file(at("cache")));
}

/// The LTO-IR that the loaded NVRTC 12 gives for a kernel.
std::string compile_kernel() {
  const std::string nvrtc = "libnvrtc.so.12";
  const char* const options[] = {"-dlto", "-rdc=true", "-arch=compute_80"};
  void* program = nullptr;
  using create = int(void**, const char*, const char*, int, const char* const*, const char* const*);
  REQUIRE(function_in<create>(nvrtc, "nvrtcCreateProgram")(
              &program, "__global__ void fill(int* p) { *p = 1; }", "k.cu", 0, nullptr, nullptr) ==
          0);
  using compile = int(void*, int, const char* const*);
  REQUIRE(function_in<compile>(nvrtc, "nvrtcCompileProgram")(program, 3, options) == 0);
  std::size_t size = 0;
  REQUIRE(function_in<int(void*, std::size_t*)>(nvrtc, "nvrtcGetLTOIRSize")(program, &size) == 0);
  std::string code(size, '\0');
  REQUIRE(function_in<int(void*, char*)>(nvrtc, "nvrtcGetLTOIR")(program, code.data()) == 0);
  return code;
}

/// The status with which the loaded nvJitLink 12 links the loaded NVRTC's output.
int status_of_linking() {
  const std::string linker = "libnvJitLink.so.12";
  constexpr int lto_ir_input = 3;
  const std::string code = compile_kernel();
  const char* const options[] = {"-lto", "-arch=sm_80"};
  void* job = nullptr;
  using create = int(void**, unsigned, const char* const*);
  REQUIRE(function_in<create>(linker, "__nvJitLinkCreate_12_0")(&job, 2, options) == 0);
  using add = int(void*, int, const void*, std::size_t, const char*);
  const int status = function_in<add>(linker, "__nvJitLinkAddData_12_0")(
      job, lto_ir_input, code.data(), code.size(), "k");
  if (status != 0) return status;
  return function_in<int(void*)>(linker, "__nvJitLinkComplete_12_0")(job);
}

/// The wheel of nvJitLink 12.1, and then a toolkit with these files of CUDA 12.9.
search_path old_linker_then_toolkit(const strings& files) {
  for (const std::string& name : files) link(real_file("cu129", name), at("cuda/lib64/" + name));
  return sites({join(fetched("cu121"), "nvidia-nvjitlink-cu12")}).append(at("cuda"));
}

search_path old_linker_then_whole_toolkit() {
  return old_linker_then_toolkit(
      {"libnvrtc.so.12", "libnvrtc-builtins.so.12.9", "libnvJitLink.so.12", "libcufft.so.11"});
}

}  // namespace

TEST_CASE("what cuFFT would not find is preloaded") {
  need_private_machine();
  put_release("opening_cufft_origin", at("fft"), "12.5.0");
  const std::string nvrtc = put_nvrtc("opening_nvrtc", at("rtc"));
  const std::string linker = put_release("nvjitlink13", at("link"), "13.5.79");
  load_quietly(directories({at("fft"), at("rtc"), at("link")}), "cufft");
  CHECK(opened_by("libcufft.so.12", "libnvJitLink.so.13") == real(linker));
  CHECK(opened_by("libcufft.so.12", "libnvrtc.so.13") == real(nvrtc));
  CHECK_HAS(opened_by("libnvrtc.so.13", "libnvrtc-builtins.so.13.5"), real(at("rtc")));
}

TEST_CASE("what cuFFT finds by itself is not mapped until it asks") {
  need_private_machine();
  const std::string cufft = put_release("opening_cufft_origin", at("cuda"), "12.5.0");
  const std::string nvrtc = put_nvrtc("opening_nvrtc_origin", at("cuda"));
  const std::string linker = put_release("nvjitlink13", at("cuda"), "13.5.79");
  CHECK(load_quietly(directories({at("cuda")}), "cufft") == names{"cufft"});
  CHECK(mapped("libnv").empty());
  CHECK(opened_by(cufft, "libnvJitLink.so.13") == real(linker));
  CHECK(opened_by(cufft, "libnvrtc.so.13") == real(nvrtc));
}

TEST_CASE("only the builtins are preloaded where cuFFT finds an NVRTC that would not find them") {
  need_private_machine();
  const std::string cufft = put_release("opening_cufft_origin", at("cuda"), "12.5.0");
  const std::string nvrtc = put_nvrtc("opening_nvrtc", at("cuda"));
  CHECK(load_quietly(directories({at("cuda")}), "cufft") == names{"cufft", "nvrtc-builtins"});
  CHECK(opened_by(cufft, "libnvrtc.so.13") == real(nvrtc));
  CHECK_HAS(opened_by(nvrtc, "libnvrtc-builtins.so.13.5"), real(at("cuda")));
}

TEST_CASE("a copy on LD_LIBRARY_PATH does not displace the one beside cuFFT") {
  need_private_machine();
  const std::string cufft = put_release("opening_cufft_origin", at("cuda"), "12.5.0");
  const std::string linker = put_release("nvjitlink13", at("cuda"), "13.5.79");
  put_release("nvjitlink13", at("old"), "13.0.88");
  restart_with_loader_path(at("old"));
  load_quietly(defaults_without_system().prepend(at("cuda")), "cufft");
  CHECK(opened_by(cufft, "libnvJitLink.so.13") == real(linker));
}

TEST_CASE("the absence of what cuFFT opens, or a broken copy that it never gets, is no warning") {
  need_private_machine();
  put_release("opening_cufft", at("fft"), "12.5.0");
  write_file(at("other/libnvJitLink.so.13"), "");
  put("nvjitlink12", at("other"));
  CHECK(load_quietly(directories({at("fft"), at("other")}), "cufft") == names{"cufft"});
}

TEST_CASE("a broken copy that cuFFT would get is a warning") {
  need_private_machine();
  put_release("opening_cufft_origin", at("cuda"), "12.5.0");
  const std::string broken = write_file(at("cuda/libnvJitLink.so.13"), "");
  check_has_all(only_warning(directories({at("cuda")}), request{}.need("cufft")),
                {"cuFFT opens it by name", broken});
}

TEST_CASE("a variable that names a broken copy of what cuFFT opens is a warning") {
  need_private_machine();
  put_release("opening_cufft", at("fft"), "12.5.0");
  const std::string broken = write_file(at("other/libnvJitLink.so.13"), "");
  set_variable("CULOAD_LIBRARY_NVJITLINK", broken);
  CHECK_HAS(only_warning(defaults_without_system().prepend(at("fft")), request{}.need("cufft")),
            broken);
}

TEST_CASE("an nvJitLink beside cuFFT that is older than cuFFT's toolkit gives way") {
  need_private_machine();
  const std::string cufft = put_release("opening_cufft_origin", at("mixed"), "12.5.0");
  put_release("nvjitlink13", at("mixed"), "13.0.88");
  const std::string linker = put_release("nvjitlink13", at("new"), "13.5.79");
  load_quietly(directories({at("mixed"), at("new")}), "cufft");
  CHECK(opened_by(cufft, "libnvJitLink.so.13") == real(linker));
}

TEST_CASE("the real NCCL gets the NVML of a driver that the system loader does not know") {
  need_private_machine();
  put("driver", at("nvidia"));
  const std::string nvml = put("nvml", at("nvidia"));
  load_quietly(sites(wheels("cu13-more")).append(at("nvidia")), "nccl");
  CHECK(loaded_as("libnvidia-ml.so.1") == real(nvml));
}

TEST_CASE("cuFFTMp gets NVSHMEM from another directory") {
  need_private_machine();
  const std::string cufftmp = put("opening_cufftmp", at("fft"));
  const std::string nvshmem = put("opened_nvshmem", at("shmem"));
  load_quietly(directories({at("fft"), at("shmem")}), "cufftmp");
  CHECK(opened_by(cufftmp, "libnvshmem_host.so.3") == real(nvshmem));
}

TEST_CASE("a driver gets the PTX compiler of its own release, though that has no link") {
  need_private_machine();
  const std::string driver = put_release("opening_driver", at("nvidia"), "575.57.08");
  const std::string own = put_release("opened_ptx_compiler", at("nvidia"), "575.57.08");
  put_release("opened_ptx_compiler", at("nvidia"), "595.45.04");
  remove_path(join(at("nvidia"), ptx_compiler));
  load_quietly(directories({at("nvidia")}), "driver");
  CHECK(opened_by(driver, ptx_compiler) == real(own));
}

TEST_CASE("a driver on LD_LIBRARY_PATH is left to find its PTX compiler") {
  need_private_machine();
  const std::string driver = put_release("opening_driver", at("nvidia"), "575.57.08");
  const std::string own = put_release("opened_ptx_compiler", at("nvidia"), "575.57.08");
  restart_with_loader_path(at("nvidia"));
  CHECK(load_quietly(defaults_without_system(), "driver") == names{"driver"});
  CHECK(opened_by(driver, ptx_compiler) == real(own));
}

TEST_CASE("a PTX compiler of another release, earlier on LD_LIBRARY_PATH, is not the driver's") {
  need_private_machine();
  const std::string driver = put_release("opening_driver", at("nvidia"), "575.57.08");
  const std::string own = put_release("opened_ptx_compiler", at("nvidia"), "575.57.08");
  put_release("opened_ptx_compiler", at("stale"), "535.54.03");
  restart_with_loader_path(at("stale") + ':' + at("nvidia"));
  load_quietly(defaults_without_system(), "driver");
  CHECK(opened_by(driver, ptx_compiler) == real(own));
}

TEST_CASE("a driver in ld.so.cache is left to find its PTX compiler") {
  need_private_machine();
  const std::string driver = put_release("opening_driver", at("nvidia"), "575.57.08");
  const std::string own = put_release("opened_ptx_compiler", at("nvidia"), "575.57.08");
  write_ld_cache(at("nvidia"));
  CHECK(load_quietly(search_path::defaults(), "driver") == names{"driver"});
  CHECK(opened_by(driver, ptx_compiler) == real(own));
}

TEST_CASE("a PTX compiler of another release, earlier in ld.so.cache, is not the driver's") {
  need_private_machine();
  const std::string driver = put_release("opening_driver", at("nvidia"), "575.57.08");
  const std::string own = put_release("opened_ptx_compiler", at("nvidia"), "575.57.08");
  put_release("opened_ptx_compiler", at("stale"), "535.54.03");
  write_ld_cache(at("stale") + '\n' + at("nvidia"));
  CHECK(load_quietly(search_path::defaults(), "driver").size() == 2);
  CHECK(opened_by(driver, ptx_compiler) == real(own));
}

TEST_CASE("a driver in a container runtime's directory gets the PTX compiler beside it") {
  need_private_machine();
  replace_directory("/usr/local");
  const std::string directory = "/usr/local/nvidia/lib64";
  const std::string driver = put_release("opening_driver", directory, "575.57.08");
  const std::string own = put_release("opened_ptx_compiler", directory, "575.57.08");
  load_quietly(search_path::defaults(), "driver");
  CHECK(opened_by(driver, ptx_compiler) == own);
}

TEST_CASE("a driver that can only get another release's PTX compiler is a warning") {
  need_private_machine();
  put_release("opening_driver", at("nvidia"), "575.57.08");
  put_release("opened_ptx_compiler", at("stale"), "535.54.03");
  restart_with_loader_path(at("stale"));
  check_has_all(only_warning(directories({at("nvidia")}), request{}.need("driver")),
                {at("stale"), "535.54.03", "575.57.08"});
}

TEST_CASE("a builder resource that TensorRT would miss is a warning that names the directory") {
  need_private_machine();
  const std::string tensorrt = put_release("opening_tensorrt", at("trt"), "8.5.3");
  const std::string resource =
      write_file(join(at("trt"), builder_resource), read_file(standin("opened_resource")));
  check_has_all(only_warning(directories({at("trt")}), request{}.need("tensorrt")),
                {resource, "add " + at("trt") + " to LD_LIBRARY_PATH"});
  REQUIRE(load_directly(resource) != nullptr);
  CHECK(opened_by(tensorrt, builder_resource).empty());
}

TEST_CASE("a builder resource that TensorRT finds is no warning") {
  need_private_machine();
  const std::string tensorrt = put_release("opening_tensorrt_origin", at("trt"), "8.5.3");
  const std::string resource =
      write_file(join(at("trt"), builder_resource), read_file(standin("opened_resource")));
  CHECK(load_quietly(directories({at("trt")}), "tensorrt") == names{"tensorrt"});
  CHECK(opened_by(tensorrt, builder_resource) == real(resource));
}

TEST_CASE("the real driver 575 gets its own compilers") {
  need_private_machine();
  check_real_driver("575");
}

TEST_CASE("the real driver 595 gets its own compilers, with 575 on LD_LIBRARY_PATH") {
  need_private_machine();
  restart_with_loader_path(driver_directory("575"));
  check_real_driver("595");
}

TEST_CASE("a real driver on LD_LIBRARY_PATH maps nothing more") {
  need_private_machine();
  restart_with_loader_path(driver_directory("595"));
  CHECK(load_quietly(defaults_without_system(), "driver") == names{"driver"});
  CHECK(mapped("libnvidia-").empty());
}

TEST_CASE("the real cuSPARSE and cuBLAS of CUDA 13.5 get what they open from other wheels") {
  need_private_machine();
  const search_path paths = sites(wheels("cu135"));
  load_quietly(paths, "cusparse");
  CHECK(loaded_as("libnvJitLink.so.13") == real(real_file("cu135", "libnvJitLink.so.13")));
  CHECK(loaded_as("libnvrtc.so.13").empty());
  load_quietly(paths, "cublas");
  CHECK(loaded_as("libnvrtc.so.13") == real(real_file("cu135", "libnvrtc.so.13")));
}

TEST_CASE("the real cuFFT of CUDA 12.9 gets nvJitLink and NVRTC from other wheels") {
  need_private_machine();
  load_quietly(sites(wheels("cu129")), "cufft");
  CHECK(loaded_as("libnvJitLink.so.12") == real(real_file("cu129", "libnvJitLink.so.12")));
  CHECK(status_of_linking() == 0);
}

TEST_CASE("the real wheels of CUDA 13.5 in one site-packages map nothing more") {
  need_private_machine();
  for (const std::string& site : wheels("cu135")) {
    REQUIRE(run("/bin/cp", {"-rsf", site + "/.", at("site")}).status == 0);
  }
  for (const char* library : {"cusparse", "cufft", "cublas"}) {
    load_quietly(sites({at("site")}), library);
  }
  CHECK(mapped("libnv").empty());
}

TEST_CASE("NVRTC 12.9 gets a toolkit's nvJitLink, though a wheel of 12.1 comes first") {
  const request both = request{}.need("nvjitlink").need("nvrtc");
  const cuload::loaded_set set = load_from(old_linker_then_whole_toolkit(), both);
  CHECK(set.get("nvjitlink").version()[1] == 9);
  CHECK(set.warnings().empty());
  CHECK(status_of_linking() == 0);
}

TEST_CASE("an NVRTC that an earlier request loaded gets an nvJitLink that is as new") {
  const search_path paths = old_linker_then_whole_toolkit();
  load_quietly(paths, "nvrtc");
  load_quietly(paths, "nvjitlink");
  CHECK(status_of_linking() == 0);
}

TEST_CASE("nvJitLink 12.1 alone is loaded with a warning, and cannot link NVRTC 12.9's output") {
  constexpr int internal_error = 6;
  const search_path paths =
      old_linker_then_toolkit({"libnvrtc.so.12", "libnvrtc-builtins.so.12.9"});
  check_has_all(only_warning(paths, request{}.need("nvrtc").need("nvjitlink")),
                {"libnvJitLink.so.12 is 12.1", "libnvrtc.so.12", "12.9 or later"});
  CHECK(status_of_linking() == internal_error);
}
