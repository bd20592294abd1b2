// An atomic pointer for the thin headers, which cannot afford <atomic>, and for the slots that
// link stubs jump through.
#pragma once

#include <cuload/config.hpp>

#if !defined(__GNUC__) && !defined(__clang__) && defined(_M_ARM64)
#include <intrin.h>
#endif

CULOAD_BEGIN_HOT

namespace os {

#if defined(__GNUC__) || defined(__clang__)

inline void* load_acquire(void* const& slot) { return __atomic_load_n(&slot, __ATOMIC_ACQUIRE); }
inline void store_release(void*& slot, void* value) {
  __atomic_store_n(&slot, value, __ATOMIC_RELEASE);
}

#elif defined(_M_ARM64)

inline void* load_acquire(void* const& slot) {
  void* value = static_cast<void* const volatile&>(slot);
  __dmb(_ARM64_BARRIER_ISH);
  return value;
}
inline void store_release(void*& slot, void* value) {
  __dmb(_ARM64_BARRIER_ISH);
  static_cast<void* volatile&>(slot) = value;
}

#else

// On x86-64, MSVC gives a volatile access these semantics.
inline void* load_acquire(void* const& slot) { return static_cast<void* const volatile&>(slot); }
inline void store_release(void*& slot, void* value) { static_cast<void* volatile&>(slot) = value; }

#endif

}  // namespace os

CULOAD_END_HOT
