#include "support.hpp"

test_gpu test_gpu::with_name(const std::string& new_name) const {
  test_gpu gpu = *this;
  gpu.name = new_name;
  return gpu;
}

test_gpu test_gpu::with_capability(int new_major, int new_minor) const {
  test_gpu gpu = *this;
  gpu.major = new_major;
  gpu.minor = new_minor;
  return gpu;
}

test_gpu test_gpu::with_total_mib(int new_total) const {
  test_gpu gpu = *this;
  gpu.total_mib = new_total;
  return gpu;
}

test_gpu test_gpu::with_free_mib(int new_free) const {
  test_gpu gpu = *this;
  gpu.free_mib = new_free;
  return gpu;
}

test_gpu test_gpu::with_compute_mode(CUcomputemode new_mode) const {
  test_gpu gpu = *this;
  gpu.compute_mode = new_mode;
  return gpu;
}

test_gpu quadro_gp100() {
  return test_gpu{}
      .with_name("Quadro GP100")
      .with_capability(6, 0)
      .with_total_mib(16384)
      .with_free_mib(16000);
}

test_gpu quadro_p600() {
  return test_gpu{}
      .with_name("Quadro P600")
      .with_capability(6, 1)
      .with_total_mib(2048)
      .with_free_mib(2000);
}

test_gpu quadro_p4000() { return test_gpu{}.with_name("Quadro P4000").with_capability(6, 1); }

void set_gpus(const std::vector<test_gpu>& gpus) {
  set_standin(setting::gpu_count, static_cast<int>(gpus.size()));
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    const std::string bus_index = std::to_string(i);
    set_variable(setting::gpu_name + bus_index, gpus[i].name);
    set_standin(setting::gpu_major + bus_index, gpus[i].major);
    set_standin(setting::gpu_minor + bus_index, gpus[i].minor);
    set_standin(setting::gpu_total_mib + bus_index, gpus[i].total_mib);
    set_standin(setting::gpu_free_mib + bus_index, gpus[i].free_mib);
    set_standin(setting::gpu_compute_mode + bus_index, gpus[i].compute_mode);
  }
}

std::string put_machine(const std::vector<test_gpu>& gpus) {
  std::string directory = put_solver(at("machine"), 13);
  put_cudnn(directory, "9.19.0", 13);
  put("driver", directory);
  put("nvml", directory);
  set_gpus(gpus);
  cuload::configure(directories({directory}));
  return directory;
}

void set_standin(const std::string& variable, int value) {
  set_variable(variable, std::to_string(value));
}

void reset_standin(const std::string& variable) { unset_variable(variable); }

void set_driver_cuda(int major, int minor) {
  set_standin(setting::driver_cuda_version, 1000 * major + 10 * minor);
}
