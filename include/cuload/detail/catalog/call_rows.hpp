// The rows of the tables that typed calls use. The thin headers include this, so it includes no
// standard header.
#pragma once

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

enum class followed_by : char { anything, capital };

/// How the names of a library's functions start.
struct function_prefix {
  char prefix[16];  // arrays need no relocations
  char library[16];
  followed_by next;
};

/// A kind of handle. Every create is int(void**), every destroy int(void*).
struct handle_kind {
  const char* library;
  const char* create;
  const char* destroy;
  const char* set_stream;  // null unless `has_stream`
  bool has_stream;         // if not, each call takes its own stream
};

}  // namespace catalog
CULOAD_END_DETAIL
