// The macros that every other header is written with.
#pragma once

#define CULOAD_VERSION_MAJOR 0
#define CULOAD_VERSION_MINOR 3
#define CULOAD_VERSION_PATCH 0

// Projects that vendor different releases and meet in one process each name their own.
#ifndef CULOAD_NAMESPACE
#define CULOAD_NAMESPACE v0_3
#endif

// State belongs to one module. g++ merges inline variables across modules, even under RTLD_LOCAL,
// so the state and all code that reaches it is hidden.
//
// A class that reaches the state is protected instead. That too binds std::make_unique<handle>
// inside the module, but draws no warning on a user's struct that holds one.
#ifdef __ELF__
#define CULOAD_HIDDEN __attribute__((visibility("hidden")))
#define CULOAD_PROTECTED __attribute__((visibility("protected")))
#define CULOAD_VISIBLE __attribute__((visibility("default")))
#else
#define CULOAD_HIDDEN
#define CULOAD_PROTECTED
#define CULOAD_VISIBLE
#endif

#define CULOAD_BEGIN \
  namespace cuload { \
  inline namespace CULOAD_NAMESPACE {
#define CULOAD_END \
  }                \
  }

// The private code runs once, so an optimised build with g++ compiles it for size, and without the
// passes that gain it nothing. That halves the time to compile it. A frame pointer makes its unwind
// tables smaller. The few loops that count are between CULOAD_BEGIN_HOT and CULOAD_END_HOT.
// clang-format off
#define CULOAD_DETAIL_PRAGMA(text) _Pragma(#text)
#define CULOAD_DETAIL_OPTIMIZE                                                                   \
  _Pragma("GCC push_options")                                                                    \
  CULOAD_DETAIL_PRAGMA(GCC optimize(                                                             \
      "Os,no-omit-frame-pointer,no-expensive-optimizations,no-schedule-insns2,no-ipa-icf",       \
      "no-tree-vrp,no-tree-dominator-opts,no-tree-pre,no-code-hoisting,no-tree-loop-optimize",   \
      "no-gcse,no-rerun-cse-after-loop"))

#if !defined(__OPTIMIZE__) || !defined(__GNUC__) || defined(__clang__) || defined(__EDG__) || \
    (defined(__NVCC__) && !defined(__NVCC_DIAG_PRAGMA_SUPPORT__))
#define CULOAD_DETAIL_FOR_SIZE
#define CULOAD_DETAIL_AS_BEFORE
#elif defined(__NVCC__)  // it passes the pragma on to g++, but warns that it does not know it
#define CULOAD_DETAIL_FOR_SIZE                                   \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") \
  CULOAD_DETAIL_OPTIMIZE _Pragma("nv_diagnostic pop")
#define CULOAD_DETAIL_AS_BEFORE _Pragma("GCC pop_options")
#else
#define CULOAD_DETAIL_FOR_SIZE CULOAD_DETAIL_OPTIMIZE
#define CULOAD_DETAIL_AS_BEFORE _Pragma("GCC pop_options")
#endif
// clang-format on

#define CULOAD_BEGIN_HOT \
  CULOAD_BEGIN           \
  namespace detail CULOAD_HIDDEN {
#define CULOAD_END_HOT \
  }                    \
  CULOAD_END
#define CULOAD_BEGIN_DETAIL CULOAD_DETAIL_FOR_SIZE CULOAD_BEGIN_HOT
#define CULOAD_END_DETAIL \
  CULOAD_END_HOT          \
  CULOAD_DETAIL_AS_BEFORE

// Whether this translation unit sees the bodies of the CULOAD_API functions. With CULOAD_COMPILED
// only the one file that also defines CULOAD_IMPLEMENTATION does. Nor does a compiler of device
// code, which reads the file again for each architecture.
#if (defined(CULOAD_COMPILED) && !defined(CULOAD_IMPLEMENTATION)) || defined(__CUDA_ARCH__)
#define CULOAD_DETAIL_DEFINITIONS 0
#else
#define CULOAD_DETAIL_DEFINITIONS 1
#endif

// Marks a function whose body is seen only where CULOAD_DETAIL_DEFINITIONS is 1.
#if defined(CULOAD_COMPILED) || defined(__CUDA_ARCH__)
#define CULOAD_API CULOAD_HIDDEN
#else
#define CULOAD_API inline CULOAD_HIDDEN
#endif

// Marks a function that throws, or aborts where exceptions are off. The two bodies get different
// symbols, or the link order of a program that mixes both would decide which one runs.
#if defined(__cpp_exceptions) || (defined(_MSC_VER) && !defined(__clang__))
#define CULOAD_EXCEPTIONS 1
#define CULOAD_THROWS
#else
#define CULOAD_EXCEPTIONS 0
#define CULOAD_THROWS __attribute__((abi_tag("aborts")))
#endif

#ifdef __GNUC__
#define CULOAD_COLD __attribute__((cold))
#define CULOAD_DETAIL_NOINLINE __attribute__((noinline))
#else
#define CULOAD_COLD
#define CULOAD_DETAIL_NOINLINE
#endif
