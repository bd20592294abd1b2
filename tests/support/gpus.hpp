// The GPUs of a test's machine, and the rest of what the stand-ins report.
#pragma once

#include <cuda.h>

#include <string>
#include <vector>

#include "../standins/settings.hpp"

/// One GPU. The default is idle and healthy; a test changes only what matters to it:
/// `test_gpu{}.with_free_mib(96)`.
struct test_gpu {
  std::string name = "A";
  int major = 8;
  int minor = 6;
  int total_mib = 8192;
  int free_mib = 8000;
  CUcomputemode compute_mode = CU_COMPUTEMODE_DEFAULT;

  [[nodiscard]] test_gpu with_name(const std::string& new_name) const;
  [[nodiscard]] test_gpu with_capability(int new_major, int new_minor) const;
  [[nodiscard]] test_gpu with_total_mib(int new_total) const;
  [[nodiscard]] test_gpu with_free_mib(int new_free) const;
  [[nodiscard]] test_gpu with_compute_mode(CUcomputemode new_mode) const;
};

// Idle GPUs that CUDA 13 has dropped.
test_gpu quadro_gp100();  ///< 6.0, 16 GiB.
test_gpu quadro_p600();   ///< 6.1, 2 GiB.
test_gpu quadro_p4000();  ///< 6.1, 8 GiB.

/// Sets the GPUs that the stand-in driver and NVML report, in the order of the bus.
void set_gpus(const std::vector<test_gpu>& gpus);
/// Installs a driver and NVML that report these GPUs, and CUDA 13's libraries, and makes their
/// directory this module's search path. Returns the directory.
std::string put_machine(const std::vector<test_gpu>& gpus);

/// Sets one of the variables in standins/settings.hpp.
void set_standin(const std::string& variable, int value);
/// Gives one of them its default again.
void reset_standin(const std::string& variable);
/// Sets the newest CUDA that the stand-in driver supports.
void set_driver_cuda(int major, int minor);
