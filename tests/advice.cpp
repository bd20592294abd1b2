// The fix at the end of a failed search's message.
#include <algorithm>

#include "support/support.hpp"

namespace {

/// The first fix, with Windows' double quotes turned into single ones.
std::string fix_for(const request& requested, const search_path& paths = {}) {
  const std::string message = failure_of(paths, requested).message;
  const std::string label = "\nfix: ";
  const std::size_t start = message.find(label) + label.size();
  std::string fix = message.substr(start, message.find('\n', start) - start);
  std::replace(fix.begin(), fix.end(), '"', '\'');
  return fix;
}

}  // namespace

TEST_CASE("the fix names a wheel that has the requested version") {
  CHECK(fix_for(request{}.need("cublas<13")) == "pip install 'nvidia-cublas-cu12<13'");
  CHECK(fix_for(request{}.need("cudnn<9")) == "pip install 'nvidia-cudnn-cu12<9'");
  CHECK(fix_for(request{}.need("cudart==11.8.*")) ==
        "pip install 'nvidia-cuda-runtime-cu11==11.8.*'");
  const char* cudnn_8 = on_windows ? "cudnn64_8.dll" : "libcudnn.so.8";
  CHECK(fix_for(request{}.cuda(11).need(cudnn_8)) == "pip install 'nvidia-cudnn-cu11==8.*'");
}

TEST_CASE("the fix names no wheel if none has the file") {
  CHECK(fix_for(request{}.cuda(11, 4).need("cusolver")) == "pip install nvidia-cusolver-cu11");
  CHECK(fix_for(request{}.cuda(11, 0).need("cusolver")) ==
        "install cuSOLVER for CUDA 11.0 from NVIDIA's archive");
  CHECK_HAS(fix_for(request{}.cuda(13).need("cublas<13")), "CUDA 13 has no cuBLAS <13");
  CHECK_HAS(fix_for(request{}.cuda(11).need("nvjitlink")), "CUDA 11 has no nvJitLink");
  const char* never_released = on_windows ? "cudart64_111.dll" : "libcudart.so.11.1";
  CHECK_HAS(fix_for(request{}.need(never_released)), "no known release has the name");
}

TEST_CASE("in a conda environment the fix names conda's package for that CUDA") {
  set_variable("CONDA_PREFIX", at("conda"));
  const search_path paths = defaults_without_system();
  CHECK(fix_for(request{}.cuda(10, 2).need("cublas"), paths) ==
        "conda install -c conda-forge cudatoolkit=10.2");
  CHECK(fix_for(request{}.cuda(11).need("cudnn"), paths) ==
        "conda install -c conda-forge cudnn cuda-version=11");
  CHECK(fix_for(request{}.cuda(12).need("cublas"), paths) ==
        "conda install -c conda-forge libcublas cuda-version=12");
}

TEST_CASE("the error is about the CUDA major that could meet the constraint") {
  put_cublas_wheel(at("a"), "13.1.0");
  put_cublas_wheel(at("b"), "12.1.3");
  const search_path paths = sites({at("a"), at("b")});
  const request requested = request{}.need("cublas>=12.4,<13");
  CHECK(failure_of(paths, requested).cuda == 12);
  CHECK(fix_for(requested, paths) == "pip install 'nvidia-cublas-cu12>=12.4,<13'");
}

TEST_CASE("a broken dependency is the file to reinstall, not the library that needs it") {
  put("bundled", at("a"));
  const std::string framework = put("framework", at("a"));
  const std::string broken = write_file(at("a/" + standin_name("bundled")), "text");
  const std::string message = failure_of({}, request{}.for_binary(framework)).message;
  CHECK_HAS(message, "\nfix: reinstall the package that " + broken + " belongs to");
}
