// Which library a function belongs to, by how its name starts. No standard header is included.
#pragma once

#include <cuload/detail/catalog/generated/functions.hpp>

CULOAD_BEGIN_DETAIL

namespace catalog {

constexpr bool has_prefix(const char* function, const function_prefix& row) {
  for (const char* expected = row.prefix; *expected; ++expected, ++function) {
    if (*function != *expected) return false;
  }
  return row.next == followed_by::anything || (*function >= 'A' && *function <= 'Z');
}

/// Empty for a function of no catalogued library. The longest prefix counts, and comes first.
constexpr const char* library_of_function(const char* name) {
  for (const function_prefix& row : function_prefixes) {
    if (has_prefix(name, row)) return row.library;
  }
  return "";
}

/// A name as a template argument.
using name_key = unsigned long long;

/// 64-bit FNV-1a.
constexpr name_key key(const char* name) {
  constexpr name_key offset_basis = 0xCBF29CE484222325;
  constexpr name_key prime = 0x100000001B3;
  name_key hash = offset_basis;
  for (; *name; ++name) hash = (hash ^ static_cast<unsigned char>(*name)) * prime;
  return hash;
}

}  // namespace catalog

CULOAD_END_DETAIL
