// What the GPU tests share. They use no test framework, so that a toolkit alone can build them.
#pragma once

#include <cuload/cudart.hpp>
#include <cuload/driver.hpp>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

using strings = std::vector<std::string>;

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;
inline constexpr std::size_t gibibyte = std::size_t{1} << 30U;

struct skipped : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void require(bool condition, const std::string& what) {
  if (!condition) throw std::logic_error("expected: " + what);
}

inline void make_context() { cuload::check(CULOAD_FN(cudaFree)(nullptr)); }

/// Runs this program again, in a process that has not started CUDA. Returns its exit status.
int run_self(const strings& arguments);

/// The paths of the mapped files that contain `part`, as the kernel lists them.
strings mapped_files(const std::string& part);

// Each test gets the directory of the fat binaries, and then its own arguments.

// libraries.cpp
void handles(const strings& arguments);
void product(const strings& arguments);
void doctor_and_init(const strings& arguments);
void split_wheels(const strings& arguments);
void print_prediction(const strings& arguments);

// pools.cpp
void named_devices(const strings& arguments);
void pool(const strings& arguments);

// failures.cpp
void pool_on_full_card(const strings& arguments);
void full_card(const strings& arguments);
void full_card_without_context(const strings& arguments);
void fork_after_init(const strings& arguments);
void thresholds(const strings& arguments);
void create_in_fresh_process(const strings& arguments);
void create_with_context(const strings& arguments);
cuload::failure failed_create();

// kernels.cpp
void sticky_error(const strings& arguments);
void verdicts(const strings& arguments);
void driver_off_the_path(const strings& arguments);
void compile_ptx(const strings& arguments);
