// The libraries that NVIDIA ships. cmake/cuload_catalog.cmake reads these rows too, so each keeps
// to one line.
#pragma once

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

struct entry {
  string_view name;
  string_view title;
  string_view stem;    // libSTEM.so
  string_view dll;     // % stands for the suffix; empty where Windows has none
  string_view series;  // which rows of releases.hpp name it
  string_view wheel;   // its folder in a wheel
  string_view
      package;  // on PyPI. A final "-cu" takes the CUDA major; others drop it from CUDA 13 on
  string_view header;
  string_view family;  // the library that it is a part of
};

// A library stands before those that it needs.
// clang-format off
inline constexpr entry libraries[] = {
  {"nvinfer_plugin", "TensorRT's plug-ins", "nvinfer_plugin", "nvinfer_plugin_%", "any", "tensorrt_libs", "tensorrt-cu", "NvInferPlugin.h", ""},
  {"nvonnxparser", "TensorRT's ONNX parser", "nvonnxparser", "nvonnxparser_%", "any", "tensorrt_libs", "tensorrt-cu", "NvOnnxParser.h", ""},
  {"tensorrt", "TensorRT", "nvinfer", "nvinfer_%", "any", "tensorrt_libs", "tensorrt-cu", "NvInfer.h", ""},
  {"cudensitymat", "cuDensityMat", "cudensitymat", "", "any", "cuquantum", "cudensitymat-cu", "cudensitymat.h", ""},
  {"cutensornet", "cuTensorNet", "cutensornet", "", "any", "cuquantum", "cutensornet-cu", "cutensornet.h", ""},
  {"custatevec", "cuStateVec", "custatevec", "", "any", "cuquantum", "custatevec-cu", "custatevec.h", ""},
  {"cupauliprop", "cuPauliProp", "cupauliprop", "", "any", "cuquantum", "cupauliprop-cu", "cupauliprop.h", ""},
  {"custabilizer", "cuStabilizer", "custabilizer", "", "any", "cuquantum", "custabilizer-cu", "custabilizer.h", ""},
  {"cutensormg", "cuTENSORMg", "cutensorMg", "cutensorMg%", "any", "cutensor", "cutensor-cu", "cutensorMg.h", ""},
  {"cutensormp", "cuTENSORMp", "cutensorMp", "", "any", "cutensor", "cutensor-cu", "cutensorMp.h", ""},
  {"cutensor", "cuTENSOR", "cutensor", "cutensor%", "any", "cutensor", "cutensor-cu", "cutensor.h", ""},
  {"cudss", "cuDSS", "cudss", "cudss64_%", "any", "cudss", "nvidia-cudss-cu", "cudss.h", ""},
  {"cusolvermp", "cuSOLVERMp", "cusolverMp", "", "any", "cusolvermp", "nvidia-cusolvermp-cu", "cusolverMp.h", ""},
  {"cublasmp", "cuBLASMp", "cublasmp", "", "any", "cublasmp", "nvidia-cublasmp-cu", "cublasmp.h", ""},
  {"cufftmp", "cuFFTMp", "cufftMp", "", "cufft", "cufftmp", "nvidia-cufftmp-cu", "cufftMp.h", ""},
  {"mathdx", "MathDx", "mathdx", "mathdx64_%", "any", "libmathdx", "nvidia-libmathdx-cu", "libmathdx.h", ""},
  {"cusparselt", "cuSPARSELt", "cusparseLt", "cusparseLt%", "any", "cusparselt", "nvidia-cusparselt-cu", "cusparseLt.h", ""},
  {"cudnn", "cuDNN", "cudnn", "cudnn64_%", "any", "cudnn", "nvidia-cudnn-cu", "cudnn.h", ""},
  {"cusolver", "cuSOLVER", "cusolver", "cusolver64_%", "cusolver", "cusolver", "nvidia-cusolver", "cusolverDn.h", ""},
  {"cusolvermg", "cuSOLVERMg", "cusolverMg", "cusolverMg64_%", "cusolver", "cusolver", "nvidia-cusolver", "cusolverMg.h", ""},
  {"cusparse", "cuSPARSE", "cusparse", "cusparse64_%", "cusparse", "cusparse", "nvidia-cusparse", "cusparse.h", ""},
  {"nvblas", "NVBLAS", "nvblas", "nvblas64_%", "cublas", "cublas", "nvidia-cublas", "nvblas.h", ""},
  {"cublas", "cuBLAS", "cublas", "cublas64_%", "cublas", "cublas", "nvidia-cublas", "cublas_v2.h", ""},
  {"cublaslt", "cuBLASLt", "cublasLt", "cublasLt64_%", "cublas", "cublas", "nvidia-cublas", "cublasLt.h", "cublas"},
  {"cufftw", "cuFFTW", "cufftw", "cufftw64_%", "cufft", "cufft", "nvidia-cufft", "cufftw.h", ""},
  {"cufft", "cuFFT", "cufft", "cufft64_%", "cufft", "cufft", "nvidia-cufft", "cufft.h", ""},
  {"curand", "cuRAND", "curand", "curand64_%", "curand", "curand", "nvidia-curand", "curand.h", ""},
  {"nppial", "NPP's arithmetic", "nppial", "nppial64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppicc", "NPP's colour conversion", "nppicc", "nppicc64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppidei", "NPP's data exchange", "nppidei", "nppidei64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppif", "NPP's filters", "nppif", "nppif64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppig", "NPP's geometry", "nppig", "nppig64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppim", "NPP's morphology", "nppim", "nppim64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppist", "NPP's statistics", "nppist", "nppist64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppisu", "NPP's memory support", "nppisu", "nppisu64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppitc", "NPP's thresholds", "nppitc", "nppitc64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"npps", "NPP's signal processing", "npps", "npps64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nppc", "NPP", "nppc", "nppc64_%", "npp", "npp", "nvidia-npp", "npp.h", ""},
  {"nvjpeg", "nvJPEG", "nvjpeg", "nvjpeg64_%", "npp", "nvjpeg", "nvidia-nvjpeg", "nvjpeg.h", ""},
  {"nvshmem_host", "NVSHMEM", "nvshmem_host", "", "any", "nvshmem", "nvidia-nvshmem-cu", "nvshmem.h", ""},
  {"nccl", "NCCL", "nccl", "", "any", "nccl", "nvidia-nccl-cu", "nccl.h", ""},
  {"cufile", "cuFile", "cufile", "", "any", "cufile", "nvidia-cufile", "cufile.h", ""},
  {"cupti", "CUPTI", "cupti", "cupti64_%", "cupti", "cuda_cupti", "nvidia-cuda-cupti", "cupti.h", ""},
  {"nvtoolsext", "NVTX", "nvToolsExt", "nvToolsExt64_%", "any", "nvtx", "nvidia-nvtx", "nvToolsExt.h", ""},
  {"nvrtc", "NVRTC", "nvrtc", "nvrtc64_%", "nvrtc", "cuda_nvrtc", "nvidia-cuda-nvrtc", "nvrtc.h", ""},
  {"nvrtc-builtins", "NVRTC's builtins", "nvrtc-builtins", "nvrtc-builtins64_%", "any", "cuda_nvrtc", "nvidia-cuda-nvrtc", "nvrtc.h", "nvrtc"},
  {"nvjitlink", "nvJitLink", "nvJitLink", "nvJitLink_%", "nvjitlink", "nvjitlink", "nvidia-nvjitlink", "nvJitLink.h", ""},
  {"nvfatbin", "nvFatbin", "nvfatbin", "nvfatbin_%", "nvjitlink", "nvfatbin", "nvidia-nvfatbin", "nvFatbin.h", ""},
  {"nvvm", "NVVM", "nvvm", "nvvm64_%", "nvvm", "cuda_nvcc", "nvidia-nvvm", "nvvm.h", ""},
  {"nvpl_fftw", "NVPL FFT", "nvpl_fftw", "", "any", "nvpl", "", "nvpl_fftw.h", ""},
  {"cudla", "cuDLA", "cudla", "cudla%", "any", "cudla", "nvidia-cudla", "cudla.h", ""},
  {"cudart", "the CUDA runtime", "cudart", "cudart64_%", "cudart", "cuda_runtime", "nvidia-cuda-runtime", "cuda_runtime_api.h", ""},
  {"nvcudla", "the DLA driver", "nvcudla", "", "driver", "", "", "", ""},
  {"nvml", "NVML", "nvidia-ml", "nvml%", "driver", "", "", "nvml.h", ""},
  {"driver", "the NVIDIA driver", "cuda", "nvcuda%", "driver", "", "", "cuda.h", ""},
};

/// Stands for every libcudnn_*.so: new releases add parts.
inline constexpr entry cudnn_part = {"cudnn_", "a part of cuDNN", "cudnn_", "", "any", "cudnn", "nvidia-cudnn-cu", "", "cudnn"};

/// Stands for a library that is known only by its SONAME.
inline constexpr entry unlisted = {"", "", "", "", "any", "*", "", "", ""};
// clang-format on

/// Other names that people use.
inline constexpr struct {
  string_view alias, name;
} aliases[] = {{"cuda", "driver"},          {"nvcuda", "driver"},
               {"nvidia_ml", "nvml"},       {"runtime", "cudart"},
               {"cuda_runtime", "cudart"},  {"nvinfer", "tensorrt"},
               {"nvshmem", "nvshmem_host"}, {"npp", "nppc"},
               {"cublas_v2", "cublas"},     {"cusolverdn", "cusolver"},
               {"nvtx", "nvtoolsext"}};

/// The parts that a family opens by name, without which its first call aborts the process.
inline constexpr struct {
  string_view family, abi, configuration, parts;
} required_parts[] = {
    {"cudnn", "8", "", "ops_infer ops_train cnn_infer cnn_train adv_infer adv_train"},
    {"cudnn", "9", "GRAPH_JIT_ONLY", "graph engines_runtime_compiled"},  // by CUDNN_LIB_CONFIG
    {"cudnn", "9", "", "graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled"},
};

/// The parts whose kernels a family needs on every device. Its other parts serve only some.
inline constexpr struct {
  string_view family, abi, stems;
} parts_with_kernels[] = {
    {"cublas", "", "cublasLt"},
    {"cudnn", "8", "cudnn_ops_infer cudnn_cnn_infer cudnn_adv_infer"},
    {"cudnn", "9", "cudnn_ops cudnn_cnn cudnn_adv cudnn_engines_precompiled"}};

/// The libraries that are of no use on a device for which they hold no code.
inline constexpr string_view run_kernels = "cublas cusolver cusparse cufft curand cudnn nccl";

/// Libraries that another opens by name once it runs on a GPU, from this ABI on.
inline constexpr struct {
  string_view library;
  int from_abi;
  string_view opens;
} opened_later[] = {{"cudnn", 8, "cublas"}, {"cudnn", 8, "nvrtc"}};

/// Text that only a link-time stub holds. The driver's stub has none, and needs no library.
inline constexpr struct {
  string_view library, text;
} stub_marks[] = {{"nvml", "is a stub library"}, {"", "running using the stub version of"}};
inline constexpr std::uint64_t largest_stub = 512U << 10U;

/// No package holds the driver.
inline constexpr string_view install_driver =
    "install NVIDIA's driver; in a container, start it with --gpus all";

constexpr bool is_driver(const entry& library) { return library.series == "driver"; }

constexpr const entry* find(string_view name) {
  for (const entry& library : libraries) {
    if (library.name == name) return &library;
  }
  return nullptr;
}

/// The name to give pip. Empty if there is no wheel for that CUDA.
inline std::string package_for(const entry& library, int cuda) {
  if (library.package.empty() || cuda < 11) return {};
  if (ends_with(library.package, "-cu")) return cat({library.package, cuda});
  if (cuda >= 13) return std::string(library.package);
  return cat({library.name == "nvvm" ? "nvidia-cuda-nvcc" : library.package, "-cu", cuda});
}

/// The CUDA major that a wheel of this name holds `library` for; 0 if it does not hold it.
inline int cuda_of_package(const entry& library, string_view package) {
  const std::string name = replaced(normalised(package), "_libs", "");
  const std::size_t suffix = name.rfind("_cu");
  const auto stated =
      static_cast<int>(suffix == npos ? 0 : leading_number(name.substr(suffix + 3)) % 100);
  const int cuda = stated != 0 ? stated : 13;
  return normalised(package_for(library, cuda)) == name && !name.empty() ? cuda : 0;
}

}  // namespace catalog
CULOAD_END_DETAIL
