// The kinds of handle: `handle_kinds`, and the index of each, such as `cublas_kind`.
#pragma once

#include <cstdint>
#include <type_traits>

#include <cuload/detail/catalog/generated/handles.hpp>

CULOAD_BEGIN_HOT

/// Every handle is carried as a pointer. Each ABI here passes an int in the low half of the same
/// register, so one signature serves a library's destroy and set_stream.
template <class Native>
void* to_pointer(Native native) {
  if constexpr (std::is_pointer_v<Native>) {
    return native;
  } else {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced
    return reinterpret_cast<void*>(static_cast<std::intptr_t>(native));
  }
}

template <class Native>
Native from_pointer(void* pointer) {
  if constexpr (std::is_pointer_v<Native>) {
    return static_cast<Native>(pointer);
  } else {
    return static_cast<Native>(reinterpret_cast<std::intptr_t>(pointer));
  }
}

CULOAD_END_HOT
