// Definitions that only C or machine code refers to, and that several files of a module may have.
#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define CULOAD_DETAIL_ALWAYS_EMITTED __attribute__((used)) inline
#elif defined(CULOAD_IMPLEMENTATION)
// MSVC drops an inline function that its file does not call, so C callers need compiled mode.
#define CULOAD_DETAIL_ALWAYS_EMITTED
#else
#define CULOAD_DETAIL_ALWAYS_EMITTED inline
#endif

#if defined(_MSC_VER)
#define CULOAD_DETAIL_SHARED_DATA __declspec(selectany)
#elif defined(_WIN32)
#define CULOAD_DETAIL_SHARED_DATA __attribute__((used, selectany))
#else
#define CULOAD_DETAIL_SHARED_DATA __attribute__((used, weak, visibility("hidden")))
#endif
