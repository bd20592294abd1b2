// A string of the generated tables. With pointers in their place, the tables would need more bytes
// of relocations than they have of text.
#pragma once

#include <cstdint>

#include <cuload/detail/base/text.hpp>

#include "generated/text.hpp"

CULOAD_BEGIN_DETAIL

namespace catalog {

static_assert(sizeof text_pool <= UINT16_MAX);

/// A part of `text_pool`, which a NUL follows.
struct packed_text {
  std::uint16_t offset = 0;
  std::uint16_t length = 0;

  [[nodiscard]] constexpr bool empty() const { return length == 0; }
  [[nodiscard]] constexpr std::size_t size() const { return length; }
  [[nodiscard]] constexpr const char* c_str() const { return text_pool + offset; }
  [[nodiscard]] constexpr string_view view() const { return {c_str(), length}; }

  constexpr operator string() const { return string::borrowed(view()); }
  operator piece() const { return view(); }

  /// The pool has each text once.
  constexpr bool operator==(packed_text other) const { return offset == other.offset; }
  constexpr bool operator!=(packed_text other) const { return offset != other.offset; }
};

}  // namespace catalog

CULOAD_END_DETAIL
