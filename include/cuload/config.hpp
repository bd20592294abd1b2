// The macros that every other header is written with.
#pragma once

#define CULOAD_VERSION_MAJOR 0
#define CULOAD_VERSION_MINOR 2
#define CULOAD_VERSION_PATCH 0

// Projects that vendor different releases and meet in one process each name their own.
#ifndef CULOAD_NAMESPACE
#define CULOAD_NAMESPACE v0_2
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
#define CULOAD_BEGIN_DETAIL \
  CULOAD_BEGIN              \
  namespace detail CULOAD_HIDDEN {
#define CULOAD_END_DETAIL \
  }                       \
  CULOAD_END

// Whether this translation unit sees the bodies of the CULOAD_API functions. With CULOAD_COMPILED
// only the one file that also defines CULOAD_IMPLEMENTATION does.
#if defined(CULOAD_COMPILED) && !defined(CULOAD_IMPLEMENTATION)
#define CULOAD_DETAIL_DEFINITIONS 0
#else
#define CULOAD_DETAIL_DEFINITIONS 1
#endif

// Marks a function whose body is seen only where CULOAD_DETAIL_DEFINITIONS is 1.
#ifdef CULOAD_COMPILED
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
#else
#define CULOAD_COLD
#endif
