// The machine code of link stubs. Each platform defines CULOAD_DETAIL_STUB_BINDER, which a file has
// once, and CULOAD_DETAIL_STUB.
#pragma once

#if defined(__ELF__) && (defined(__x86_64__) || defined(__aarch64__))
#include "elf_code.hpp"
#elif defined(_MSC_VER) && defined(_M_X64) && !defined(_M_ARM64EC)
#include "msvc_code.hpp"
#elif defined(__MINGW64__) && defined(__x86_64__)
#include "mingw_code.hpp"
#else
#define CULOAD_DETAIL_STUB_BINDER
#define CULOAD_DETAIL_STUB(id, f) \
  static_assert(false, "link stubs serve Linux on x86-64 and aarch64, and Windows on x86-64");
#endif
