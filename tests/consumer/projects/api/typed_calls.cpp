// Each library's header, tag and status type, on NVIDIA's CUDA 13 wheels.
#include <cuload/cublas.hpp>
#include <cuload/cublaslt.hpp>
#include <cuload/cudart.hpp>
#include <cuload/cudnn.hpp>
#include <cuload/cufft.hpp>
#include <cuload/cupti.hpp>
#include <cuload/curand.hpp>
#include <cuload/cusolver.hpp>
#include <cuload/cusparse.hpp>
#include <cuload/driver.hpp>
#include <cuload/nccl.hpp>
#include <cuload/nvjitlink.hpp>
#include <cuload/nvml.hpp>
#include <cuload/nvrtc.hpp>
#include <string_view>

#include "scenario.hpp"

// With its overloads, so that the macros have to choose the C function.
#include <cuda_runtime.h>

namespace {

/// `failure` is any status of that library but success, and `failure_name` is its enumerator.
template <class Tag, class Status>
void expect_library(std::string_view name, Status failure, std::string_view failure_name) {
  EXPECT(Tag::name == name);
  EXPECT(cuload::load<Tag>().name() == name);
  EXPECT(cuload::try_check(Status{}));
  EXPECT(cuload::try_check(failure).error().status_name == failure_name);
}

template <class... Tags>
constexpr bool are_for_cuda_13 = ((Tags::cuda == cuload::version{13, 0}) && ...);

}  // namespace

#define EXPECT_LIBRARY(tag, failure) expect_library<cuload::tag>(#tag, failure, #failure)

static_assert(are_for_cuda_13<cuload::cublas, cuload::cublaslt, cuload::cudart, cuload::cudnn,
                              cuload::cufft, cuload::cupti, cuload::curand, cuload::cusolver,
                              cuload::cusparse, cuload::nccl, cuload::nvjitlink, cuload::nvrtc>);
static_assert(cuload::cublas::built_with[0] == CUBLAS_VER_MAJOR);
static_assert(cuload::cublaslt::built_with[0] == CUBLAS_VER_MAJOR);
static_assert(cuload::cudart::built_with[0] == 13);
static_assert(cuload::cudnn::built_with[0] == CUDNN_MAJOR);
static_assert(cuload::cufft::built_with[0] == CUFFT_VER_MAJOR);
static_assert(cuload::curand::built_with[0] == CURAND_VER_MAJOR);
static_assert(cuload::cusolver::built_with[0] == CUSOLVER_VER_MAJOR);
static_assert(cuload::cusparse::built_with[0] == CUSPARSE_VER_MAJOR);
static_assert(cuload::nccl::built_with[0] == NCCL_MAJOR);
static_assert(cuload::nvjitlink::built_with[0] == 13);
static_assert(cuload::nvrtc::built_with[0] == 13);

SCENARIO(each_tag_loads_its_library_and_names_its_statuses) {
  EXPECT_LIBRARY(cublas, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_LIBRARY(cublaslt, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_LIBRARY(cudart, cudaErrorInvalidValue);
  EXPECT_LIBRARY(cudnn, CUDNN_STATUS_BAD_PARAM);
  EXPECT_LIBRARY(cufft, CUFFT_INVALID_PLAN);
  EXPECT_LIBRARY(cupti, CUPTI_ERROR_INVALID_PARAMETER);
  EXPECT_LIBRARY(curand, CURAND_STATUS_TYPE_ERROR);
  EXPECT_LIBRARY(cusolver, CUSOLVER_STATUS_INVALID_VALUE);
  EXPECT_LIBRARY(cusparse, CUSPARSE_STATUS_INVALID_VALUE);
  EXPECT_LIBRARY(nccl, ncclInvalidArgument);
  EXPECT_LIBRARY(nvjitlink, NVJITLINK_ERROR_INVALID_INPUT);
  EXPECT_LIBRARY(nvrtc, NVRTC_ERROR_INVALID_INPUT);
}

SCENARIO(the_macros_call_each_library) {
  int number = 0;
  cuload::check(CULOAD_FN(cublasGetProperty)(MAJOR_VERSION, &number));
  EXPECT(number == CUBLAS_VER_MAJOR);
  cuload::check(CULOAD_FN(cudaRuntimeGetVersion)(&number));
  EXPECT(number == CUDART_VERSION);
  cuload::check(CULOAD_FN(cufftGetVersion)(&number));
  EXPECT(number == CUFFT_VERSION);
  cuload::check(CULOAD_FN(curandGetVersion)(&number));
  EXPECT(number == CURAND_VERSION);
  cuload::check(CULOAD_FN(cusolverGetVersion)(&number));
  EXPECT(number == CUSOLVER_VERSION);
  cuload::check(CULOAD_FN(ncclGetVersion)(&number));
  EXPECT(number == NCCL_VERSION_CODE);
  EXPECT(CULOAD_FN(cublasLtGetVersion)() == CUBLAS_VERSION);
  EXPECT(CULOAD_FN(cudnnGetVersion)() == CUDNN_VERSION);
  EXPECT(CULOAD_FIND(cuptiGetVersion));
  EXPECT(CULOAD_FIND(cusparseGetProperty));
  EXPECT(CULOAD_FIND(nvJitLinkCreate));
  EXPECT(CULOAD_FIND(nvrtcVersion));
}

SCENARIO(the_macros_give_the_c_function_of_a_renamed_or_overloaded_name) {
  const auto cublas = cuload::load<cuload::cublas>();
  EXPECT_TYPE(CULOAD_FN(cublasSgemm), decltype(&cublasSgemm_v2));
  EXPECT_TYPE(CULOAD_FN(cudaMalloc), cudaError_t(*)(void**, std::size_t));
  EXPECT(reinterpret_cast<void*>(CULOAD_FN(cublasSgemm)) == cublas.symbol("cublasSgemm_v2"));
  EXPECT(reinterpret_cast<void*>(CULOAD_FN(cublasGemmEx)) == cublas.symbol("cublasGemmEx"));
  EXPECT(CULOAD_FN_IN(cublas, cublasSgemm) == CULOAD_FN(cublasSgemm));
  EXPECT(CULOAD_FN(cudaMalloc) && CULOAD_FN(cudaLaunchKernel) && CULOAD_FN(cudaMallocAsync));
}

SCENARIO(the_driver_and_nvml_have_tags) {
  cuload::configure(stand_ins());
  EXPECT_LIBRARY(driver, CUDA_ERROR_INVALID_VALUE);
  EXPECT_LIBRARY(nvml, NVML_ERROR_INVALID_ARGUMENT);
  EXPECT(CULOAD_FN(cuInit)(0) == CUDA_SUCCESS);
  EXPECT(CULOAD_FN(nvmlInit_v2)() == NVML_SUCCESS);
}
