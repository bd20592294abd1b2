// What only a GPU can show. Usage: gpu_tests NAME DIRECTORY, where DIRECTORY contains fat binaries
// of device/kernel.cu. Exit status 77 means skipped.
#include <sys/wait.h>
#include <unistd.h>

#include <cuload/cusolver.hpp>
#include <cuload/driver.hpp>
#include <filesystem>
#include <iostream>
#include <map>

#include "../../examples/device_array.hpp"

#if __has_include(<cudnn.h>)
#include <cuload/cudnn.hpp>
#endif

namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;
constexpr std::size_t gibibyte = 1024 * mebibyte;

struct skipped : std::runtime_error {
  using runtime_error::runtime_error;
};

void require(bool condition, const std::string& what) {
  if (!condition) throw std::logic_error("expected: " + what);
}

void make_context() { cuload::check(CULOAD_FN(cudaFree)(nullptr)); }

std::vector<std::string> fat_binaries(const std::string& directory) {
  std::vector<std::string> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
    if (entry.path().extension() == ".fatbin") found.push_back(entry.path().string());
  }
  if (found.empty()) throw skipped("no fat binary was built in " + directory);
  return found;
}

/// The first failure of loading the file, launching its kernel on `out`, and waiting for it.
CUresult launch(const std::string& path, int* out) {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  void* arguments[] = {&out};
  CUresult status = CULOAD_FN(cuModuleLoad)(&module, path.c_str());
  if (status == CUDA_SUCCESS) status = CULOAD_FN(cuModuleGetFunction)(&kernel, module, "store");
  if (status == CUDA_SUCCESS) {
    status = CULOAD_FN(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  }
  if (status == CUDA_SUCCESS) status = CULOAD_FN(cuStreamSynchronize)(nullptr);
  return status;
}

cuload::failure failed_create() {
  const auto handle = cuload::cusolver_dn_handle::try_create();
  // The create may succeed without allocating. The diagnosis must be right all the same.
  if (handle) std::cout << "the create succeeded; diagnosing its usual status\n";
  cuload::failure failure =
      handle ? cuload::try_check_create(CUSOLVER_STATUS_NOT_INITIALIZED).error() : handle.error();
  std::cout << failure.message << std::endl;
  return failure;
}

void handles(const std::string& /*directory*/) {
  cudaStream_t stream = nullptr;
  cuload::check(CULOAD_FN(cudaStreamCreate)(&stream));
  require(
      cuload::cublas_handle{stream} && cuload::cublaslt_handle{} && cuload::cusparse_handle{stream},
      "BLAS handles");
  require(cuload::cusolver_dn_handle{stream} && cuload::cusolver_sp_handle{stream},
          "cuSOLVER's handles");
#ifdef CUDNN_MAJOR
  require(cuload::cudnn_handle{stream}.device() == 0, "cuDNN's handle");
#endif
}

void product(const std::string& /*directory*/) {
  const cuload::cublas_handle blas;
  const device_array<float> values({1, 2, 3});
  float sum = 0;
  cuload::check(CULOAD_FN(cublasSdot)(blas.get(), 3, values.get(), 1, values.get(), 1, &sum));
  require(sum == 14, "1 + 4 + 9 is 14");
}

void full_card(const std::string& /*directory*/) {
  cuload::load<cuload::cusolver>();
  if (cuload::devices()[0].memory.shared_with_host) {
    throw skipped("filling this GPU would fill the host");
  }
  void* memory = nullptr;
  for (std::size_t size = 4 * gibibyte; size >= 64 * kibibyte; size /= 2) {
    while (CULOAD_FN(cudaMalloc)(&memory, size) == cudaSuccess) {
    }
  }
  CULOAD_FN(cudaGetLastError)();
  const cuload::failure failure = failed_create();
  std::size_t free = 0;
  std::size_t total = 0;
  cuload::check(CULOAD_FN(cudaMemGetInfo)(&free, &total));
  require(failure.cause == "out_of_memory", "the cause is out_of_memory");
  require(failure.memory->total == total && failure.memory->free < free + 64 * mebibyte,
          "the figures are the runtime's");
}

void sticky_error(const std::string& directory) {
  make_context();
  for (const std::string& path : fat_binaries(directory)) {
    if (launch(path, nullptr) == CUDA_ERROR_ILLEGAL_ADDRESS) {
      require(failed_create().cause == "earlier_error", "the cause is earlier_error");
      return;
    }
  }
  throw skipped("no fat binary runs on this device");
}

void fork_after_init(const std::string& /*directory*/) {
  const cuload::cublas_handle parent_handle;
  const pid_t child = fork();
  if (child == 0) _exit(failed_create().cause == "forked" ? 0 : 1);
  int status = 0;
  require(waitpid(child, &status, 0) == child && status == 0, "the cause in the child is forked");
}

void verdicts(const std::string& directory) {
  make_context();
  const cuload::gpu_survey machine = cuload::try_survey(cuload::search_path::defaults()).value();
  for (const std::string& path : fat_binaries(directory)) {
    const device_array<int> out({0});
    const cuload::verdict verdict =
        cuload::device_code(path).judge(machine.devices[0].capability, machine.driver.cuda).verdict;
    const bool ran = launch(path, out.get()) == CUDA_SUCCESS && out.to_host()[0] == 42;
    std::cout << path << ": " << verdict << (ran ? ", ran\n" : ", did not run\n");
    if (verdict == cuload::verdict::unknown) continue;
    const bool should_run = verdict != cuload::verdict::cannot_run;
    require(ran == should_run, "the launch agrees with the verdict");
  }
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)(const std::string&)> tests = {
      {"handles", handles},           {"product", product},      {"full_card", full_card},
      {"sticky_error", sticky_error}, {"fork", fork_after_init}, {"verdicts", verdicts}};
  if (count != 3 || tests.count(arguments[1]) == 0) return 2;
  try {
    const auto machine = cuload::try_survey(cuload::search_path::defaults());
    if (!machine) throw skipped("there is no usable GPU (" + machine.error().cause + ')');
    tests.at(arguments[1])(arguments[2]);
    std::cout << arguments[1] << " passed on " << machine->devices[0].name << ", driver "
              << machine->driver.version << '\n';
  } catch (const skipped& reason) {
    std::cout << arguments[1] << " skipped: " << reason.what() << '\n';
    return 77;
  } catch (const std::exception& problem) {
    std::cout << arguments[1] << " FAILED: " << problem.what() << '\n';
    return 1;
  }
}
