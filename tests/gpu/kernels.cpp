// Launches of device/kernel.cu, built for every architecture.
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "../../examples/device_array.hpp"
#include "support.hpp"

namespace {

strings fat_binaries(const std::string& directory) {
  strings found;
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
  void* arguments[] = {static_cast<void*>(&out)};
  CUresult status = CULOAD_FN(cuModuleLoad)(&module, path.c_str());
  if (status == CUDA_SUCCESS) status = CULOAD_FN(cuModuleGetFunction)(&kernel, module, "store");
  if (status == CUDA_SUCCESS) {
    status = CULOAD_FN(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  }
  if (status == CUDA_SUCCESS) status = CULOAD_FN(cuStreamSynchronize)(nullptr);
  return status;
}

template <class Function>
Function* in(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

void sticky_error(const strings& arguments) {
  make_context();
  for (const std::string& path : fat_binaries(arguments[0])) {
    if (launch(path, nullptr) == CUDA_ERROR_ILLEGAL_ADDRESS) {
      require(failed_create().cause == "earlier_error", "the cause is earlier_error");
      return;
    }
  }
  throw skipped("no fat binary runs on this device");
}

void verdicts(const strings& arguments) {
  make_context();
  const cuload::gpu_survey machine = cuload::try_survey(cuload::search_path::defaults()).value();
  int compared = 0;
  for (const std::string& path : fat_binaries(arguments[0])) {
    const device_array<int> out({0});
    const cuload::verdict verdict =
        cuload::device_code(path).judge(machine.devices[0].capability, machine.driver.cuda).verdict;
    const bool ran = launch(path, out.get()) == CUDA_SUCCESS && out.to_host()[0] == 42;
    if (verdict == cuload::verdict::unknown) continue;
    require(ran == (verdict != cuload::verdict::cannot_run),
            "the launch of " + path + " agrees with the verdict " + to_string(verdict));
    ++compared;
  }
  std::cout << compared << " launches agree with their verdicts\n";
  require(compared != 0, "some verdict is known");
}

/// The arguments are the driver's path, a file of PTX, and "cuload" or "dlopen".
void compile_ptx(const strings& arguments) {
  const std::string& path = arguments.at(1);
  if (arguments.at(3) == "cuload") {
    const std::string directory = std::filesystem::path(path).parent_path().string();
    const cuload::resolver resolver{cuload::search_path{}.append(directory)};
    const cuload::plan plan = resolver.try_resolve(cuload::request{}.need("driver")).value();
    require(static_cast<bool>(resolver.try_load(plan)), "cuload loads the driver");
  }
  void* driver = dlopen(path.c_str(), RTLD_NOW);
  require(driver != nullptr, "the driver loads");
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  in<decltype(cuInit)>(driver, "cuInit")(0);
  in<decltype(cuDevicePrimaryCtxRetain)>(driver, "cuDevicePrimaryCtxRetain")(&context, 0);
  in<decltype(cuCtxSetCurrent)>(driver, "cuCtxSetCurrent")(context);
  CUresult status =
      in<decltype(cuModuleLoad)>(driver, "cuModuleLoad")(&module, arguments.at(2).c_str());
  // With lazy loading the driver may put off its work until a kernel is asked for.
  CUfunction kernel = nullptr;
  if (status == CUDA_SUCCESS) {
    status =
        in<decltype(cuModuleGetFunction)>(driver, "cuModuleGetFunction")(&kernel, module, "store");
  }
  require(status == CUDA_SUCCESS,
          "PTX compiles after " + arguments[3] + ", not status " + std::to_string(status));
}

void driver_off_the_path(const strings& arguments) {
  const cuload::gpu_survey machine = cuload::try_survey(cuload::search_path::defaults()).value();
  std::string ptx;
  for (const std::string& path : fat_binaries(arguments[0])) {
    const auto judged =
        cuload::device_code(path).judge(machine.devices[0].capability, machine.driver.cuda);
    if (judged.verdict == cuload::verdict::jit) ptx = path;
  }
  if (ptx.empty()) throw skipped("the driver can compile none of this toolkit's PTX");
  unsetenv("LD_LIBRARY_PATH");
  setenv("CUDA_CACHE_DISABLE", "1", /*overwrite=*/1);
  const auto compiles_after = [&](const char* how) {
    return run_self({"compile_ptx", arguments[0], machine.driver.path, ptx, how}) == 0;
  };
  require(compiles_after("cuload"), "PTX compiles once cuload has loaded the driver by its path");
  if (compiles_after("dlopen"))
    throw skipped("PTX compiles, but here the system loader finds the compiler by itself");
}
