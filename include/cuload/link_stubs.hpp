// For the source that cuload_link_stubs writes, and nothing else.
#pragma once

#include "cuload.hpp"
#include "detail/os/stub_code.hpp"

#ifdef CULOAD_STUB_BINDER
CULOAD_BEGIN_DETAIL

struct stub_library {
  tag_info tag;
  library_slot loaded;
};

struct stub_slot {
  std::atomic<void*> address;
  const char* name;
  stub_library* library;
};

extern "C" CULOAD_HIDDEN __attribute__((used)) inline void* cuload_stub_bind(stub_slot* slot) {
  const loaded_library& library = first_use(slot->library->tag, slot->library->loaded);
  void* address = library.symbol(slot->name);
  if (!address) raise(missing_function(library, slot->name));
  slot->address.store(address, std::memory_order_release);
  return address;
}

CULOAD_END_DETAIL

// Each file has a binder of its own, and the stubs are weak: two targets of one program may both
// have stubs for a library.
__asm__(CULOAD_STUB_FUNCTION("cuload_stub_binder", ".local", CULOAD_STUB_BINDER));

// clang-format off
#define CULOAD_STUB_LIBRARY(id, soname, cuda, built_with)                                      \
  extern "C" {                                                                                 \
  CULOAD_HIDDEN __attribute__((used, weak)) cuload::detail::stub_library cuload_stubs_##id = { \
      {soname, {}, {}, cuload::version cuda, cuload::version built_with}, {nullptr}};          \
  }

#define CULOAD_STUB(id, f)                                                                     \
  __asm__(CULOAD_STUB_FUNCTION(#f, ".weak", CULOAD_STUB_BODY(".Lslot_" #f, ".Ltail_" #f))      \
          ".pushsection .rodata.cuload." #f ",\"a\",%progbits\n"                               \
          ".Lname_" #f ": .asciz \"" #f "\"\n .popsection\n"                                   \
          ".pushsection .data.cuload." #f ",\"aw\",%progbits\n .p2align 3\n"                   \
          ".Lslot_" #f ": .quad .Ltail_" #f ", .Lname_" #f ", cuload_stubs_" #id "\n .popsection\n");
// clang-format on

#endif
