// The driver's functions that are not plain exports.
#pragma once

#include <atomic>

#include <cuload/detail/base/text.hpp>
#include <cuload/library.hpp>

CULOAD_BEGIN_DETAIL

// The flags of cuGetProcAddress.
inline constexpr std::uint64_t legacy_stream = 1;
inline constexpr std::uint64_t per_thread_stream = 2;

/// The start of the names of cudaTypedefs.h.
inline constexpr string_view driver_typedef_prefix = "PFN_";

/// As CUDA_VERSION; 0 if it does not say.
inline int newest_api_version(const loaded_library& driver) {
  void* get_version = driver.symbol("cuDriverGetVersion");
  int newest = 0;
  return get_version && reinterpret_cast<int (*)(int*)>(get_version)(&newest) == 0 ? newest : 0;
}

/// The function of a type such as PFN_cuMemcpyBatchAsync_v12080_ptsz. Null if the driver lacks it
/// at that API version. cuInit is not needed.
inline void* find_by_api_version(const loaded_library& driver, string_view type_name) {
  type_name.remove_prefix(driver_typedef_prefix.size());
  const std::size_t name_end = type_name.rfind("_v");
  void* look_up =
      driver.symbol("cuGetProcAddress");  // the first form, which every later driver keeps
  if (name_end == npos || !look_up) return nullptr;
  const string name(type_name.substr(0, name_end));
  const int api_version = leading_version(type_name.substr(name_end + 2))[0];
  // Asked for a later version than its own, a driver answers with its own, of another signature.
  if (api_version > newest_api_version(driver)) return nullptr;
  const bool is_per_thread = ends_with(type_name, "_ptsz") || ends_with(type_name, "_ptds");

  void* address = nullptr;
  const int status = reinterpret_cast<int (*)(const char*, void**, int, std::uint64_t)>(look_up)(
      name.c_str(), &address, api_version, is_per_thread ? per_thread_stream : legacy_stream);
  return status == 0 ? address : nullptr;
}

/// With per-thread streams, cuda.h wraps cuGetProcAddress in an inline function that changes its
/// default. This does the same. `Rest` is the parameter that CUDA 12 added, or nothing.
template <class... Rest>
class per_thread_look_up {
 public:
  /// Null if `real` is.
  static void* wrapping(void* real) {
    if (!real) return nullptr;
    real_function().store(real, std::memory_order_release);
    return reinterpret_cast<void*>(&call);
  }

 private:
  /// A process has one driver.
  static std::atomic<void*>& real_function() {
    static std::atomic<void*> address{nullptr};
    return address;
  }

  static int call(const char* name, void** address, int api_version, std::uint64_t flags,
                  Rest... rest) {
    if ((flags & (legacy_stream | per_thread_stream)) == 0) flags |= per_thread_stream;
    void* real = real_function().load(std::memory_order_acquire);
    return reinterpret_cast<decltype(&call)>(real)(name, address, api_version, flags, rest...);
  }
};

/// Null for any other name.
inline void* find_driver_function(const loaded_library& driver, string_view name) {
  if (starts_with(name, driver_typedef_prefix)) return find_by_api_version(driver, name);
  if (name == "cuGetProcAddress_ptsz") {
    return per_thread_look_up<>::wrapping(driver.symbol("cuGetProcAddress"));
  }
  if (name == "cuGetProcAddress_v2_ptsz") {
    return per_thread_look_up<void*>::wrapping(driver.symbol("cuGetProcAddress_v2"));
  }
  return nullptr;
}

CULOAD_END_DETAIL
