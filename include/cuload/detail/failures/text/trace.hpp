// The lines that CULOAD_DEBUG turns on.
#pragma once

#include <cstdio>

#include <cuload/detail/base/escape.hpp>
#include <cuload/detail/os/os.hpp>

CULOAD_BEGIN_DETAIL

inline bool is_tracing() { return os::is_switched_on("CULOAD_DEBUG"); }

inline void trace(std::initializer_list<piece> words) {
  static_cast<void>(std::fprintf(stderr, "cuload: %s\n", printable(cat(words)).c_str()));
}

inline void trace_loading(const string& path) {
  if (is_tracing()) trace({"loading ", path});
}

CULOAD_END_DETAIL
