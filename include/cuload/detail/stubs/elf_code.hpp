// The machine code of link stubs for ELF, as text for the assembler.
//
// A stub jumps through its slot: {address, name, library}. The address starts as the stub's own
// tail, which passes the slot to CULOAD_STUB_BINDER. That saves every argument register, has
// cuload_stub_bind fill the slot, and jumps on. It has unwind data, for debuggers and profilers.
// Every target of an indirect jump is a landing pad, for CET and BTI.
#pragma once

// clang-format off
#if defined(__x86_64__)

#define CULOAD_STUB_BODY(slot, tail) \
  "endbr64\n jmp *" slot "(%rip)\n"  \
  tail ": endbr64\n lea " slot "(%rip), %r11\n jmp cuload_stub_binder\n"

// 64 bytes for the integer registers and 128 for xmm0-7, the widest arguments in NVIDIA's C APIs.
#define CULOAD_STUB_REGISTERS(move)                                                           \
  move("mov", "%rdi", "0") move("mov", "%rsi", "8") move("mov", "%rdx", "16")                 \
  move("mov", "%rcx", "24") move("mov", "%r8", "32") move("mov", "%r9", "40")                 \
  move("mov", "%rax", "48") move("mov", "%r10", "56")                                         \
  move("movups", "%xmm0", "64") move("movups", "%xmm1", "80") move("movups", "%xmm2", "96")   \
  move("movups", "%xmm3", "112") move("movups", "%xmm4", "128") move("movups", "%xmm5", "144") \
  move("movups", "%xmm6", "160") move("movups", "%xmm7", "176")
#define CULOAD_STUB_SAVE(op, name, at) op " " name ", " at "(%rsp)\n"
#define CULOAD_STUB_RESTORE(op, name, at) op " " at "(%rsp), " name "\n"
#define CULOAD_STUB_BINDER                                             \
  "sub $200, %rsp\n .cfi_adjust_cfa_offset 200\n"                      \
  CULOAD_STUB_REGISTERS(CULOAD_STUB_SAVE)                              \
  "mov %r11, %rdi\n call cuload_stub_bind\n mov %rax, %r11\n"          \
  CULOAD_STUB_REGISTERS(CULOAD_STUB_RESTORE)                           \
  "add $200, %rsp\n .cfi_adjust_cfa_offset -200\n jmp *%r11\n"

#elif defined(__aarch64__)

// hint #34 is "bti c". The load acquires, so that what the library set up is seen too.
#define CULOAD_STUB_BODY(slot, tail)                                                  \
  "hint #34\n adrp x17, " slot "\n add x17, x17, :lo12:" slot "\n ldar x16, [x17]\n br x16\n" \
  tail ": hint #34\n adrp x17, " slot "\n add x17, x17, :lo12:" slot "\n b cuload_stub_binder\n"

#define CULOAD_STUB_REGISTERS(op)                                                             \
  op " x0, x1, [sp, #16]\n" op " x2, x3, [sp, #32]\n" op " x4, x5, [sp, #48]\n"               \
  op " x6, x7, [sp, #64]\n" op " x8, x9, [sp, #80]\n" op " q0, q1, [sp, #96]\n"               \
  op " q2, q3, [sp, #128]\n" op " q4, q5, [sp, #160]\n" op " q6, q7, [sp, #192]\n"
#define CULOAD_STUB_BINDER                                                                    \
  "stp x29, x30, [sp, #-224]!\n .cfi_def_cfa_offset 224\n .cfi_offset 29, -224\n"             \
  ".cfi_offset 30, -216\n mov x29, sp\n"                                                      \
  CULOAD_STUB_REGISTERS("stp")                                                                \
  "mov x0, x17\n bl cuload_stub_bind\n mov x16, x0\n"                                         \
  CULOAD_STUB_REGISTERS("ldp")                                                                \
  "ldp x29, x30, [sp], #224\n .cfi_def_cfa_offset 0\n .cfi_restore 29\n .cfi_restore 30\n br x16\n"

#endif

/// A hidden function, in a section of its own so that the linker can drop it.
#define CULOAD_STUB_FUNCTION(name, binding, code)                                             \
  ".pushsection .text." name ",\"ax\",%progbits\n .p2align 4\n" binding " " name "\n"         \
  ".hidden " name "\n .type " name ", %function\n" name ":\n .cfi_startproc\n" code           \
  ".cfi_endproc\n .size " name ", .-" name "\n .popsection\n"

#define CULOAD_DETAIL_STUB_BINDER \
  __asm__(CULOAD_STUB_FUNCTION("cuload_stub_binder", ".local", CULOAD_STUB_BINDER));

/// The linker merges the groups of one mode. Those of two modes both define the second symbol.
#define CULOAD_DETAIL_ONE_MODE(id, mode)                                                       \
  __asm__(".pushsection .rodata.cuload." #id "." #mode ",\"aG\",%progbits,"                    \
          "cuload_stubs_" #id "_" #mode ",comdat\n"                                            \
          CULOAD_STUB_LABEL("cuload_stubs_" #id "_" #mode)                                     \
          CULOAD_STUB_LABEL("cuload_stubs_for_" #id "_must_all_throw_or_all_return")           \
          ".byte 0\n .popsection\n");
#define CULOAD_STUB_LABEL(name) ".globl " name "\n .hidden " name "\n" name ":\n"

#define CULOAD_DETAIL_STUB(id, f)                                                              \
  __asm__(CULOAD_STUB_FUNCTION(#f, ".weak", CULOAD_STUB_BODY(".Lslot_" #f, ".Ltail_" #f))      \
          ".pushsection .rodata.cuload." #f ",\"a\",%progbits\n"                               \
          ".Lname_" #f ": .asciz \"" #f "\"\n .popsection\n"                                   \
          ".pushsection .data.cuload." #f ",\"aw\",%progbits\n .p2align 3\n"                   \
          ".Lslot_" #f ": .quad .Ltail_" #f ", .Lname_" #f ", cuload_stubs_" #id "\n .popsection\n");
// clang-format on
