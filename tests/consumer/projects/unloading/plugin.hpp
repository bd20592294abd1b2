// A shared library whose own interface has cuload's types in it.
#pragma once

#include <cuload/cuload.hpp>
#include <vector>

struct engine {
  cuload::loaded_library runtime;
  cuload::request asked;
  std::vector<cuload::rejection> rejected;
};

/// Throws `cuload::load_error`.
engine start_engine(const cuload::request& asked);

/// Uses each part of cuload that registers something with the process, and prints what it loaded.
extern "C" void use_cuda();

/// Leaves an atexit function that lets go of a handle. cuBLAS would crash if it were to destroy it.
void drop_handle_at_exit();
