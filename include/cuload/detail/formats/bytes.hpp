// Ranges of a file, and records in memory. Every format and every supported processor is
// little-endian, so a record is copied as it is.
#pragma once

#include <cstring>

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL

/// A range of a file.
struct extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  [[nodiscard]] constexpr std::uint64_t end() const { return offset + size; }

  /// The rest of the range, from an offset within it.
  [[nodiscard]] constexpr extent from(std::uint64_t start) const { return {start, end() - start}; }
};

/// Whether `range` lies within the first `size` bytes. No sum here can overflow.
constexpr bool fits_in(extent range, std::uint64_t size) {
  return range.offset <= size && range.size <= size - range.offset;
}

constexpr std::uint64_t round_up(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// The record at `bytes`, at any alignment.
template <class Record>
Record load_record(const char* bytes) {
  Record record;
  std::memcpy(&record, bytes, sizeof record);
  return record;
}

template <class Integer>
Integer load_integer(const char* bytes) {
  return load_record<Integer>(bytes);
}

/// All the characters of a field, which need not end with a NUL.
template <std::size_t Size>
constexpr string_view text_of(const char (&field)[Size]) {
  return {field, Size};
}

CULOAD_END_DETAIL
