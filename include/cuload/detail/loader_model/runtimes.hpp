// The libraries, other than NVIDIA's, that cuload knows by name.
#pragma once

#include <cuload/detail/catalog/names.hpp>

CULOAD_BEGIN_DETAIL

/// A process that has loaded this runs glibc's binaries on musl.
inline constexpr string_view glibc_shim = "libgcompat.so.0";

inline bool is_gnu_cxx_runtime(string_view soname) {
  return starts_with(soname, "libstdc++") || starts_with(soname, "libgcc_s");
}

inline bool is_visual_cpp_runtime(string_view name) {
  const string folded = lower(name);
  return starts_with(folded, "msvcp") || starts_with(folded, "vcruntime");
}

/// The interpreter has loaded this before it imports any extension.
inline bool is_python_runtime(const library_name& library) {
  return starts_with(library.name, "python");
}

/// Whether a library that the catalog lacks may still be one of NVIDIA's.
inline bool looks_like_nvidia(const library_name& library) {
  return starts_with(library.name, "cu") || starts_with(library.name, "nv");
}

CULOAD_END_DETAIL
