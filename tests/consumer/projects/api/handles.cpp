// Handles, statuses and memory hooks, on the stand-ins.
#include <cuload/cublas.hpp>
#include <cuload/cudnn.hpp>
#include <cuload/cusolver.hpp>
#include <cuload/cusparse.hpp>
#include <utility>
#include <vector>

#include "scenario.hpp"

extern "C" int standin_live_handles();
extern "C" void* standin_last_stream();

namespace {

template <class Handle, class Tag, class Native>
void expect_ownership() {
  static_assert(!std::is_copy_constructible_v<Handle> && !std::is_copy_assignable_v<Handle>);
  static_assert(std::is_nothrow_move_constructible_v<Handle>);
  static_assert(std::is_nothrow_move_assignable_v<Handle>);
  const cuload::library<Tag> library = cuload::load<Tag>();
  const auto live_handles = CULOAD_FN_IN(library, standin_live_handles);
  {
    Handle first;
    Handle second{library};
    EXPECT_TYPE(first.get(), Native);
    EXPECT_TYPE(first.release(), Native);
    EXPECT_TYPE(first.library(), const cuload::library<Tag>&);
    EXPECT_TYPE(Handle::try_create(), cuload::result<Handle>);
    EXPECT(first && first.get() && first.device() == 0);
    EXPECT(first.library().path() == library.path());
    EXPECT(Handle::try_create() && Handle::try_create(library));

    const Handle adopted = Handle::adopt(first.release());
    const Handle adopted_with_library = Handle::adopt(library, second.release());
    EXPECT(!first && !second && adopted && adopted_with_library);
    EXPECT(live_handles() == 2);
  }
  EXPECT(live_handles() == 0);
  EXPECT(cuload::try_start(library));
}

template <class Handle, class Tag>
void expect_streams() {
  const cuload::library<Tag> library = cuload::load<Tag>();
  const auto last_stream = CULOAD_FN_IN(library, standin_last_stream);
  EXPECT(Handle{cudaStreamPerThread} && last_stream() == cudaStreamPerThread);
  EXPECT(Handle{library, cudaStreamLegacy} && last_stream() == cudaStreamLegacy);
  EXPECT(Handle::try_create(cudaStreamPerThread) && last_stream() == cudaStreamPerThread);
  EXPECT(Handle::try_create(library, cudaStreamLegacy) && last_stream() == cudaStreamLegacy);
}

template <class Tag, class Native, std::size_t Kind>
constexpr bool is_basic_handle(const cuload::basic_handle<Tag, Native, Kind>* /*handle*/) {
  return true;
}

}  // namespace

static_assert(is_basic_handle(static_cast<cuload::cublas_handle*>(nullptr)));
static_assert(std::is_base_of_v<cuload::error, cuload::init_error>);
static_assert(std::is_base_of_v<cuload::error, cuload::status_error>);

SCENARIO(each_handle_owns_its_native_handle) {
  cuload::configure(stand_ins());
  expect_ownership<cuload::cublas_handle, cuload::cublas, cublasHandle_t>();
  expect_ownership<cuload::cublaslt_handle, cuload::cublaslt, cublasLtHandle_t>();
  expect_ownership<cuload::cudnn_handle, cuload::cudnn, cudnnHandle_t>();
  expect_ownership<cuload::cusolver_dn_handle, cuload::cusolver, cusolverDnHandle_t>();
  expect_ownership<cuload::cusolver_sp_handle, cuload::cusolver, cusolverSpHandle_t>();
  expect_ownership<cuload::cusparse_handle, cuload::cusparse, cusparseHandle_t>();
}

SCENARIO(a_handle_takes_a_stream) {
  cuload::configure(stand_ins());
  expect_streams<cuload::cublas_handle, cuload::cublas>();
  expect_streams<cuload::cudnn_handle, cuload::cudnn>();
  expect_streams<cuload::cusolver_dn_handle, cuload::cusolver>();
  expect_streams<cuload::cusolver_sp_handle, cuload::cusolver>();
  expect_streams<cuload::cusparse_handle, cuload::cusparse>();

  setenv("STANDIN_STREAM", "7", 1);
  const auto refused =
      thrown_by<cuload::status_error>([] { return cuload::cublas_handle{cudaStreamLegacy}; });
  EXPECT(refused.status() == CUBLAS_STATUS_INVALID_VALUE);
}

SCENARIO(a_failed_create_has_a_diagnosis) {
  cuload::configure(stand_ins());
  setenv("STANDIN_GPU_FREE_MIB_0", "96", 1);
  setenv("STANDIN_CREATE", "1", 1);
  const auto error = thrown_by<cuload::init_error>([] { return cuload::cublas_handle{}; });
  EXPECT_TYPE(error.memory(), const cuload::memory_state&);
  EXPECT_TYPE(error.diagnosis(), const cuload::diagnosis&);
  EXPECT(error.cause() == cuload::cause::out_of_memory);
  EXPECT(error.call() == "cublasCreate_v2");
  EXPECT(error.status() == CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT(error.status_name() == "CUBLAS_STATUS_NOT_INITIALIZED");
  EXPECT(error.memory().free == 96U << 20U);
  EXPECT(error.memory().processes.at(0).pid == 4200042);
  EXPECT(error.details().kind == cuload::failure::category::init);
  EXPECT(error.details().cause == "out_of_memory");

  const cuload::diagnosis& diagnosis = error.diagnosis();
  EXPECT(!diagnosis.evidence.empty() && !diagnosis.fix.empty() && !diagnosis.ruled_out.empty());
  EXPECT(!diagnosis.libraries.empty());
  EXPECT(diagnosis.driver.cuda == cuload::version{13, 2});
  EXPECT(diagnosis.devices.size() == 1 && diagnosis.device.value().name == "NVIDIA RTX A4000");
  EXPECT(cuload::try_start(cuload::load<cuload::cublas>()).error().cause == "out_of_memory");
}

SCENARIO(memory_hooks_report_and_release) {
  cuload::configure(stand_ins());
  setenv("STANDIN_GPU_FREE_MIB_0", "96", 1);
  setenv("STANDIN_CREATE", "1", 1);
  const auto report = [] { return std::vector<cuload::memory_figure>{{"reserved", 123}}; };
  cuload::set_memory_hooks({report, {}});
  const cuload::failure failure = cuload::cublas_handle::try_create().error();
  EXPECT(failure.memory.value().framework.at(0).label == "reserved");
  EXPECT(failure.memory.value().framework.at(0).bytes == 123);

  cuload::set_memory_hooks({report, [] { unsetenv("STANDIN_CREATE"); }});
  EXPECT(cuload::cublas_handle::try_create());
}

SCENARIO(check_turns_a_status_into_an_error) {
  cuload::configure(stand_ins());
  cuload::check(CUBLAS_STATUS_SUCCESS);
  cuload::check_create(CUBLAS_STATUS_SUCCESS);
  EXPECT_TYPE(cuload::try_check(CUBLAS_STATUS_SUCCESS), cuload::result<void>);
  EXPECT(cuload::try_check(CUBLAS_STATUS_SUCCESS, "call"));
  EXPECT(cuload::try_check_create(CUBLAS_STATUS_SUCCESS, 0));

  const auto invalid =
      thrown_by<cuload::status_error>([] { cuload::check(CUBLAS_STATUS_INVALID_VALUE, "call"); });
  EXPECT_TYPE(invalid.memory(), const std::optional<cuload::memory_state>&);
  EXPECT(invalid.status() == CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(invalid.status_name() == "CUBLAS_STATUS_INVALID_VALUE");
  EXPECT(!invalid.memory());
  EXPECT(invalid.details().kind == cuload::failure::category::status);
  EXPECT(invalid.details().cause == "status" && invalid.details().call == "call");
  EXPECT(cuload::try_check(CUBLAS_STATUS_ALLOC_FAILED).error().memory);

  setenv("STANDIN_GPU_FREE_MIB_0", "96", 1);
  const auto create =
      thrown_by<cuload::init_error>([] { cuload::check_create(CUBLAS_STATUS_NOT_INITIALIZED, 0); });
  EXPECT(create.cause() == cuload::cause::out_of_memory);
}

SCENARIO(an_absent_function_is_null_or_an_error) {
  cuload::configure(stand_ins());
  EXPECT(CULOAD_FIND(cublasCreate) == CULOAD_FN(cublasCreate));
  EXPECT(!CULOAD_FIND(cublasSgemm));
  const auto absent = thrown_by<cuload::symbol_error>([] { return CULOAD_FN(cublasSgemm); });
  EXPECT(absent.symbol() == "cublasSgemm_v2");
}
