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

/// A kind of handle. Its functions are create(&handle), destroy(handle) and
/// set_stream(handle, stream).
struct handle_kind {
  char library[16];
  char create[24];
  char destroy[24];
  char set_stream[24];  // empty if each call takes its own stream
  int argument;         // the create's second, if it has one
  bool is_integer;      // the handle is an int, and not a pointer
  bool is_optional;     // some releases lack its create
  bool is_lazy;         // the create succeeds on a machine with no GPU

  [[nodiscard]] constexpr bool has_stream() const { return set_stream[0] != '\0'; }
};

}  // namespace catalog
CULOAD_END_DETAIL
