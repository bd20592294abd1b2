// The machine code of link stubs for MinGW on x86-64, as text for the assembler. It is the code of
// msvc_code.hpp, whose form lld would not make executable here.
#pragma once

// clang-format off
/// A section of which the linker keeps one copy.
#define CULOAD_DETAIL_ONE_COPY(section, flags, name) \
  ".section " section "$" name ",\"" flags "\"\n .linkonce discard\n .p2align 3\n .globl " name "\n" name ":\n"

// The four register arguments are in rcx, rdx, r8 and r9, or in xmm0-3. The frame has 32 bytes of
// shadow space for the callee, and then those.
#define CULOAD_DETAIL_ARGUMENTS(move)                                                             \
  move("mov", "%rcx", "32") move("mov", "%rdx", "40") move("mov", "%r8", "48")                    \
  move("mov", "%r9", "56") move("movups", "%xmm0", "64") move("movups", "%xmm1", "80")            \
  move("movups", "%xmm2", "96") move("movups", "%xmm3", "112")
#define CULOAD_DETAIL_SAVE(op, name, at) op " " name ", " at "(%rsp)\n"
#define CULOAD_DETAIL_RESTORE(op, name, at) op " " at "(%rsp), " name "\n"

#define CULOAD_DETAIL_STUB_BINDER                                                                 \
  __asm__(".text\n .seh_proc cuload_stub_binder\n cuload_stub_binder:\n"                          \
          "sub $136, %rsp\n .seh_stackalloc 136\n .seh_endprologue\n"                             \
          CULOAD_DETAIL_ARGUMENTS(CULOAD_DETAIL_SAVE)                                             \
          "mov %r11, %rcx\n call cuload_stub_bind\n"                                              \
          CULOAD_DETAIL_ARGUMENTS(CULOAD_DETAIL_RESTORE)                                          \
          "add $136, %rsp\n jmp *%rax\n .seh_endproc\n");

/// The linker merges the sections of one mode. Those of two modes both define the second symbol.
#define CULOAD_DETAIL_ONE_MODE(id, mode)                                                          \
  __asm__(CULOAD_DETAIL_ONE_COPY(".rdata", "dr", "cuload_stubs_" #id "_" #mode)                   \
          ".globl cuload_stubs_for_" #id "_must_all_throw_or_all_return\n"                        \
          "cuload_stubs_for_" #id "_must_all_throw_or_all_return: .byte 0\n .text\n");

// A header that declares a function with dllimport, as NVML's does, calls it through __imp_NAME.
#define CULOAD_DETAIL_STUB(id, f)                                                                 \
  __asm__(".section .rdata,\"dr\"\n .Lname_" #f ": .asciz \"" #f "\"\n"                           \
          ".data\n .p2align 3\n"                                                                  \
          ".Lslot_" #f ": .quad cuload_stub_binder, .Lname_" #f ", cuload_stubs_" #id "\n"        \
          CULOAD_DETAIL_ONE_COPY(".text", "xr", #f) "lea .Lslot_" #f "(%rip), %r11\n jmp *(%r11)\n" \
          CULOAD_DETAIL_ONE_COPY(".rdata", "dr", "__imp_" #f) ".quad " #f "\n .text\n");
// clang-format on
