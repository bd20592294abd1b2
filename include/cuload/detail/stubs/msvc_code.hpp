// The machine code of link stubs for MSVC and clang-cl on x86-64.
//
// MSVC has no inline assembly there, so the code is constant data in an executable section, and the
// linker fills in its addresses. A stub puts its slot in r11, and jumps through it. The slot starts
// as the binder's address.
#pragma once

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL

struct stub_slot;

namespace os {

#pragma pack(push, 1)
struct stub_code {
  unsigned char load_slot[2];
  stub_slot* slot;
  unsigned char jump[3];
};

struct binder_code {
  unsigned char save[35];
  void* (*bind)(stub_slot*);
  unsigned char restore[35];
};
#pragma pack(pop)

}  // namespace os
CULOAD_END_DETAIL

// clang-format off
#pragma section(".cuload", read, execute)
#pragma comment(linker, "/SECTION:.cuload,ER")  // clang-cl marks constants as not executable

// The four register arguments are in rcx, rdx, r8 and r9, or in xmm0-3. The frame has 32 bytes of
// shadow space, 64 for those vector registers, and 8 to align it.
#define CULOAD_DETAIL_STUB_BINDER                                                   \
  __declspec(allocate(".cuload"))                                                   \
  static const cuload::detail::os::binder_code cuload_stub_binder = {               \
      {0x51, 0x52, 0x41, 0x50, 0x41, 0x51,  /* push rcx, rdx, r8, r9 */             \
       0x48, 0x83, 0xEC, 0x68,              /* sub rsp, 104 */                      \
       0x0F, 0x11, 0x44, 0x24, 0x20,        /* movups [rsp + 32], xmm0 */           \
       0x0F, 0x11, 0x4C, 0x24, 0x30,        /* movups [rsp + 48], xmm1 */           \
       0x0F, 0x11, 0x54, 0x24, 0x40,        /* movups [rsp + 64], xmm2 */           \
       0x0F, 0x11, 0x5C, 0x24, 0x50,        /* movups [rsp + 80], xmm3 */           \
       0x4C, 0x89, 0xD9,                    /* mov rcx, r11 */                      \
       0x48, 0xB8},                         /* mov rax, ... */                      \
      &cuload::detail::cuload_stub_bind,                                            \
      {0xFF, 0xD0,                          /* call rax */                          \
       0x0F, 0x10, 0x44, 0x24, 0x20,        /* movups xmm0, [rsp + 32] */           \
       0x0F, 0x10, 0x4C, 0x24, 0x30,        /* movups xmm1, [rsp + 48] */           \
       0x0F, 0x10, 0x54, 0x24, 0x40,        /* movups xmm2, [rsp + 64] */           \
       0x0F, 0x10, 0x5C, 0x24, 0x50,        /* movups xmm3, [rsp + 80] */           \
       0x48, 0x83, 0xC4, 0x68,              /* add rsp, 104 */                      \
       0x41, 0x59, 0x41, 0x58, 0x5A, 0x59,  /* pop r9, r8, rdx, rcx */              \
       0x48, 0xFF, 0xE0}};                  /* jmp rax */

#define CULOAD_DETAIL_ONE_MODE(id, mode)                                            \
  extern "C" { __declspec(selectany) extern const char cuload_stubs_##id##_##mode = 0; } \
  __pragma(detect_mismatch("cuload_stubs_for_" #id "_must_all_throw_or_all_return", #mode))

// A header that declares a function with dllimport, as NVML's does, calls it through __imp_NAME.
#define CULOAD_DETAIL_STUB(id, f)                                                   \
  static cuload::detail::stub_slot cuload_slot_##f = {                              \
      const_cast<cuload::detail::os::binder_code*>(&cuload_stub_binder), #f,        \
      &cuload_stubs_##id};                                                          \
  extern "C" {                                                                      \
  __declspec(allocate(".cuload")) __declspec(selectany)                             \
  extern const cuload::detail::os::stub_code f = {                                  \
      {0x49, 0xBB}, &cuload_slot_##f,       /* mov r11, slot */                     \
      {0x41, 0xFF, 0x23}};                  /* jmp [r11] */                         \
  __declspec(selectany) extern const void* const __imp_##f = &f;                    \
  }
// clang-format on
