// Where a library's version can be learnt. For the libraries here, the SONAME's first number is
// the version's major.
#pragma once

#include <cuload/detail/base/constraint.hpp>
#include "releases.hpp"

CULOAD_BEGIN_DETAIL
namespace catalog {

/// The shape of the function that reports a version.
enum class query {
  none,
  property,     // f(0, 1 or 2, int* part)
  major_minor,  // f(int* major, int* minor)
  cuda_number,  // f(int* n), n = 1000 * major + 10 * minor
  nccl_number,  // f(int* n), n = 10000 * major + 100 * minor + patch; 1000 * major before 2.9
};

struct version_source {
  string_view library;
  string_view conda;    // its packages there
  string_view headers;  // tried in order
  string_view macros;   // the major, minor and patch; one alone is a cuda_number
  query shape;
  const char* function;
  int ask_from;  // the first ABI that may be asked: an older cudart calls cuInit
};

// clang-format off
inline constexpr version_source version_sources[] = {
  {"cudart", "cuda-cudart", "cuda_runtime_api.h", "CUDART_VERSION", query::cuda_number, "cudaRuntimeGetVersion", 12},
  {"cublas", "libcublas", "cublas_api.h", "CUBLAS_VER_MAJOR CUBLAS_VER_MINOR CUBLAS_VER_PATCH", query::property, "cublasGetProperty", 0},
  {"cublaslt", "libcublas", "cublas_api.h", "CUBLAS_VER_MAJOR CUBLAS_VER_MINOR CUBLAS_VER_PATCH", query::property, "cublasLtGetProperty", 0},
  {"cusolver", "libcusolver", "cusolver_common.h", "CUSOLVER_VER_MAJOR CUSOLVER_VER_MINOR CUSOLVER_VER_PATCH", query::property, "cusolverGetProperty", 0},
  {"cusparse", "libcusparse", "cusparse.h", "CUSPARSE_VER_MAJOR CUSPARSE_VER_MINOR CUSPARSE_VER_PATCH", query::property, "cusparseGetProperty", 0},
  {"cufft", "libcufft", "cufft.h", "CUFFT_VER_MAJOR CUFFT_VER_MINOR CUFFT_VER_PATCH", query::property, "cufftGetProperty", 0},
  {"curand", "libcurand", "curand.h", "CURAND_VER_MAJOR CURAND_VER_MINOR CURAND_VER_PATCH", query::property, "curandGetProperty", 0},
  {"nvrtc", "cuda-nvrtc", "", "", query::major_minor, "nvrtcVersion", 0},
  {"nvjitlink", "libnvjitlink", "", "", query::major_minor, "nvJitLinkVersion", 0},
  {"cupti", "cuda-cupti", "", "", query::none, "", 0},
  {"nccl", "nccl", "nccl.h", "NCCL_MAJOR NCCL_MINOR NCCL_PATCH", query::nccl_number, "ncclGetVersion", 0},
  {"cudnn", "cudnn libcudnn", "cudnn_version.h cudnn.h", "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL", query::property, "cudnnGetProperty", 0},
  {"cudnn_", "cudnn libcudnn", "cudnn_version.h", "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL", query::none, "", 0},
};
// clang-format on

constexpr const version_source* version_source_of(const entry& library) {
  for (const version_source& row : version_sources) {
    if (row.library == library.name) return &row;
  }
  return nullptr;
}

/// Whether that CUDA major may have a release of `library` that passes `rule`.
inline bool has_release(const entry& library, const constraint& rule, int cuda) {
  if (cuda == 0 || cuda > newest_cuda || !version_source_of(library)) return true;
  const auto passes = [&](int major) { return rule.test(version{major}) != answer::no; };
  for (const auto& row : cudnn_releases) {
    if (library.name == "cudnn" && row.cuda.has_major(cuda) && passes(row.major)) return true;
  }
  for (const std::string& abi : suffixes(library, cuda_range::of_major(cuda), false)) {
    if (passes(leading_version(abi)[0])) return true;
  }
  return library.series == "any" && library.name != "cudnn";
}

/// Text among a file's constants that is followed by the CUDA major it was built for. These
/// libraries have one SONAME for every major, and need no other CUDA library.
inline constexpr struct {
  string_view library, elf, pe;
} cuda_marks[] = {{"cudnn_adv", "libcublasLt.so.", "cublasLt64_"},
                  {"cudnn_ops_infer", "libcublasLt.so.", "cublasLt64_"},
                  {"nccl", "+cuda", ""}};

/// Libraries that may tell their CUDA major in no other way than by the version of their PTX.
inline constexpr string_view dated_by_ptx = "cudnn cudnn_ops_infer curand cufft cusolver";

/// Libraries that promise nothing to a program built with a later minor.
inline constexpr string_view need_the_headers_minor = "cudnn";

}  // namespace catalog
CULOAD_END_DETAIL
