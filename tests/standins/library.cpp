// Every stand-in except the driver and NVML. A macro chooses which.
#include <cstddef>
#include <ctime>

#include "standin.hpp"

namespace {

/// A test writes its copy's version over these digits.
const volatile char release[] = "STANDIN-RELEASE=00.00.00.00";

/// The numbers in `release`. The first three are in the order of NVIDIA's libraryPropertyType.
enum release_field { major_field, minor_field, patch_field, cuda_major_field };

[[maybe_unused]] int release_number(int field) {
  constexpr std::ptrdiff_t prefix_length = sizeof "STANDIN-RELEASE=" - 1;
  constexpr std::ptrdiff_t field_length = sizeof "00." - 1;
  const volatile char* digits = release + prefix_length + field * field_length;
  return (digits[0] - '0') * 10 + (digits[1] - '0');
}

/// The library's own statics. As in the real libraries, a call after their destruction is fatal.
struct statics {
  statics() {
    standin::log("loaded");
    const std::time_t end = std::time(nullptr) + standin::number(setting::constructor_seconds);
    while (std::time(nullptr) < end) {
    }
  }
  statics(const statics&) = delete;
  statics& operator=(const statics&) = delete;
  ~statics() { alive = false; }
  volatile bool alive = true;
} state;

int live_handles = 0;
void* last_stream = nullptr;
/// A handle is the address of one of these.
[[maybe_unused]] char handles[4096];
[[maybe_unused]] unsigned handles_created = 0;

/// What a failed create does with the handle. The real cusolverDnCreate writes it all the same.
enum class on_failure { leaves_handle, writes_handle };

template <class Status, class Handle>
Status create(Handle* handle, on_failure behaviour) {
  const int status = standin::number(setting::create_status);
  if (status == 0 || behaviour == on_failure::writes_handle) {
    const unsigned index = __atomic_fetch_add(&handles_created, 1, __ATOMIC_RELAXED);
    *handle = reinterpret_cast<Handle>(&handles[index % sizeof handles]);
  }
  if (status == 0) __atomic_add_fetch(&live_handles, 1, __ATOMIC_RELAXED);
  standin::log(status == 0 ? "create" : "failed create");
  return static_cast<Status>(status);
}

template <class Status>
Status log_call(const char* event, int status = 0) {
  if (!state.alive) std::abort();
  standin::log(event);
  return static_cast<Status>(status);
}

template <class Status>
Status destroy() {
  __atomic_sub_fetch(&live_handles, 1, __ATOMIC_RELAXED);
  return log_call<Status>("destroy");
}

template <class Status>
Status set_stream(void* stream) {
  __atomic_store_n(&last_stream, stream, __ATOMIC_RELAXED);
  return log_call<Status>("stream", standin::number(setting::set_stream_status));
}

template <class Status>
Status get_property(int field, int* value) {
  *value = release_number(field);
  return Status{};
}

}  // namespace

extern "C" int standin_live_handles() { return live_handles; }
extern "C" void* standin_last_stream() { return last_stream; }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define HANDLE(status, type, create_name, destroy_name, behaviour)                           \
  status create_name(type* handle) { return create<status>(handle, on_failure::behaviour); } \
  status destroy_name(type) { return destroy<status>(); }
#define STREAM(status, type, name) \
  status name(type, cudaStream_t stream) { return set_stream<status>(stream); }
#define PROPERTY(status, name) \
  status name(libraryPropertyType field, int* value) { return get_property<status>(field, value); }
// NOLINTEND(bugprone-macro-parentheses)

// OLD makes an older release: one that lacks the "New" functions, and imports none of them.
#if defined(CUDART)
#include <cuda_runtime_api.h>
cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = release_number(major_field) * 1000 + release_number(minor_field) * 10;
  return log_call<cudaError_t>("cudaRuntimeGetVersion");
}

#elif defined(CUBLASLT)
#include <cublasLt.h>
HANDLE(cublasStatus_t, cublasLtHandle_t, cublasLtCreate, cublasLtDestroy, leaves_handle)
PROPERTY(cublasStatus_t, cublasLtGetProperty)

#elif defined(CUBLAS)
#include <cublasLt.h>
#include <cublas_v2.h>
HANDLE(cublasStatus_t, cublasHandle_t, cublasCreate, cublasDestroy, leaves_handle)
STREAM(cublasStatus_t, cublasHandle_t, cublasSetStream)
cublasStatus_t cublasGetProperty(libraryPropertyType field, int* value) {
  return cublasLtGetProperty(field, value);
}
#ifndef OLD
extern "C" int cublasNewFunction() { return 0; }
#endif

#elif defined(NVJITLINK)
extern "C" int nvJitLinkOldFunction() { return 0; }
#ifndef OLD
extern "C" int nvJitLinkNewFunction() { return 0; }
#endif

#elif defined(CUSPARSE)
#include <cusparse.h>
HANDLE(cusparseStatus_t, cusparseHandle_t, cusparseCreate, cusparseDestroy, leaves_handle)
STREAM(cusparseStatus_t, cusparseHandle_t, cusparseSetStream)
PROPERTY(cusparseStatus_t, cusparseGetProperty)
extern "C" int nvJitLinkOldFunction();
extern "C" int nvJitLinkNewFunction();
#ifdef OLD
extern "C" int cusparseLink() { return nvJitLinkOldFunction(); }
#else
extern "C" int cusparseLink() { return nvJitLinkNewFunction(); }
#endif

#elif defined(CUSOLVER)
#include <cusolverDn.h>
#include <cusolverSp.h>
HANDLE(cusolverStatus_t, cusolverDnHandle_t, cusolverDnCreate, cusolverDnDestroy, writes_handle)
HANDLE(cusolverStatus_t, cusolverSpHandle_t, cusolverSpCreate, cusolverSpDestroy, leaves_handle)
STREAM(cusolverStatus_t, cusolverDnHandle_t, cusolverDnSetStream)
STREAM(cusolverStatus_t, cusolverSpHandle_t, cusolverSpSetStream)
PROPERTY(cusolverStatus_t, cusolverGetProperty)
extern "C" int cusparseLink();
extern "C" int cublasNewFunction();
#ifdef OLD
extern "C" int cusolverWork() { return cusparseLink() + cublasDestroy(nullptr); }
#else
extern "C" int cusolverWork() { return cusparseLink() + cublasNewFunction(); }
#endif

#elif defined(CUDNN)
#include <cudnn.h>
HANDLE(cudnnStatus_t, cudnnHandle_t, cudnnCreate, cudnnDestroy, leaves_handle)
STREAM(cudnnStatus_t, cudnnHandle_t, cudnnSetStream)
PROPERTY(cudnnStatus_t, cudnnGetProperty)
size_t cudnnGetCudartVersion() {
  return static_cast<size_t>(release_number(cuda_major_field)) * 1000;
}

#elif defined(CUDNN_PART)
// A real sublibrary's CUDA major shows only in this name. A test writes over the number.
extern "C" const char* cudnnPartOpens() { return "libcublasLt.so.00 cublasLt64_00.dll"; }

#elif defined(NCCL)
extern "C" int ncclGetVersion(int* version) {
  *version = release_number(major_field) * 10000 + release_number(minor_field) * 100 +
             release_number(patch_field);
  return 0;
}

#elif defined(PROVIDES)
extern "C" int PROVIDES() { return 42; }
#endif

#ifdef STUB
// The text by which cuload recognises NVIDIA's link-time stubs.
extern "C" const char* stubWarning() { return "You are running using the stub version of it"; }
#endif

#ifdef NAMES_CUBLAS
extern "C" const char* nameToOpen() { return "libcublas.so.12 cublas64_12.dll"; }
#endif

#ifdef LARGE_CONSTANTS
extern "C" const char standin_table[2 << 20] = "table";
#endif

#ifdef IMPORTS
extern "C" int IMPORTS();
extern "C" int standin_work() { return IMPORTS(); }
#endif
