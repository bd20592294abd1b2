// For the source that `cuload stubs` and cuload_link_stubs write, and nothing else. A project may
// keep that source, so CULOAD_STUB_LIBRARY and CULOAD_STUB keep their arguments.
#pragma once

#include <new>

#include "cuload.h"
#include "cuload.hpp"
#include "detail/os/linkage.hpp"
#include "detail/stubs/binding.hpp"
#include "detail/stubs/machine_code.hpp"

CULOAD_BEGIN_DETAIL

/// Runs in place of the function, and so throws to its caller.
[[noreturn]] CULOAD_THROWS inline void throw_stub_failure() {
  if (const std::shared_ptr<const failure> failed = stub_failure()) raise(failed);
#if CULOAD_EXCEPTIONS
  throw std::bad_alloc();
#else
  std::abort();
#endif
}

extern "C" CULOAD_HIDDEN CULOAD_DETAIL_ALWAYS_EMITTED void* cuload_stub_bind(stub_slot* slot) {
  void* address = bind_stub(*slot);
  return address ? address : reinterpret_cast<void*>(&throw_stub_failure);
}

CULOAD_END_DETAIL

// Each file has a binder of its own, and the linker keeps one copy of each stub: two targets of one
// program may both have stubs for a library.
CULOAD_DETAIL_STUB_BINDER

// clang-format off
/// `cuda` and `built_with` are versions in parentheses, and `accepted` is a constraint or nullptr.
/// `mode` is throw_error or return_status. The linker keeps one stub for each function, so a module
/// with both modes for one library does not link: a caller in C would get an exception.
#define CULOAD_STUB_LIBRARY(id, soname, cuda, built_with, accepted, mode)                    \
  extern "C" {                                                                               \
  CULOAD_DETAIL_SHARED_DATA cuload::detail::stub_library cuload_stubs_##id = {               \
      {soname, {}, {}, cuload::version cuda, cuload::version built_with}, accepted,          \
      cuload::detail::on_failure::mode};                                                     \
  }                                                                                          \
  CULOAD_DETAIL_ONE_MODE(id, mode)
// clang-format on

#define CULOAD_STUB(id, f) CULOAD_DETAIL_STUB(id, f)
