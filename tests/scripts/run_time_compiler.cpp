// Compiles as a framework would at run time, with only what cuload finds. It writes kernel.ptx and
// linked.ptx into the current directory, and prints the paths of what it used.
#include <cuload/nvrtc.hpp>
#include <cuload/nvvm.hpp>
#include <fstream>
#include <iostream>
#include <iterator>

namespace {

constexpr const char* kernel = R"(
#include <cuda_fp16.h>
#include <cuda/std/limits>
extern "C" __global__ void fill(__half* out) {
  *out = __float2half(cuda::std::numeric_limits<float>::epsilon());
})";

constexpr const char* calls_libdevice = R"(
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
declare float @__nv_erff(float)
define void @apply(float* %value) {
  %old = load float, float* %value
  %new = call float @__nv_erff(float %old)
  store float %new, float* %value
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{void (float*)* @apply, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
)";

void compile_with_nvrtc(const cuload::loaded_set& set) {
  std::vector<std::string> options = {"-arch=compute_80", "-std=c++17"};
  for (const cuload::file_info& file : set.files()) {
    for (const std::string& directory : file.include_directories)
      options.push_back("-I" + directory);
  }
  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  cuload::check(CULOAD_FN(nvrtcCreateProgram)(&program, kernel, "kernel.cu", 0, nullptr, nullptr));
  const nvrtcResult status =
      CULOAD_FN(nvrtcCompileProgram)(program, static_cast<int>(words.size()), words.data());
  std::string text(1U << 20U, '\0');
  cuload::check(CULOAD_FN(nvrtcGetProgramLog)(program, text.data()));
  std::cerr
      << text.c_str();  // NOLINT(readability-redundant-string-cstr): up to the first null byte
  cuload::check(status, "nvrtcCompileProgram");
  cuload::check(CULOAD_FN(nvrtcGetPTX)(program, text.data()));
  std::ofstream("kernel.ptx") << text.substr(0, text.find('\0'));
}

void link_with_nvvm(const std::string& libdevice) {
  std::ifstream file(libdevice, std::ios::binary);
  const std::string bitcode(std::istreambuf_iterator<char>(file), {});
  const std::string_view source = calls_libdevice;
  const char* architecture = "-arch=compute_80";

  nvvmProgram program = nullptr;
  cuload::check(CULOAD_FN(nvvmCreateProgram)(&program));
  cuload::check(
      CULOAD_FN(nvvmAddModuleToProgram)(program, calls_libdevice, source.size(), "apply"));
  cuload::check(
      CULOAD_FN(nvvmLazyAddModuleToProgram)(program, bitcode.data(), bitcode.size(), "libdevice"));
  cuload::check(CULOAD_FN(nvvmCompileProgram)(program, 1, &architecture), "nvvmCompileProgram");
  std::string text(1U << 20U, '\0');
  cuload::check(CULOAD_FN(nvvmGetCompiledResult)(program, text.data()));
  std::ofstream("linked.ptx") << text.substr(0, text.find('\0'));
}

}  // namespace

int main() try {
  cuload::request asked;
  asked.need<cuload::nvrtc>().need<cuload::nvvm>();
  asked.need("ptxas").need("libdevice").need("cuda_fp16.h").need("cuda/std/limits");
  const cuload::loaded_set set = cuload::load(asked);
  compile_with_nvrtc(set);
  link_with_nvvm(set.files()[1].path);
  for (const cuload::file_info& file : set.files()) std::cout << file.path << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
