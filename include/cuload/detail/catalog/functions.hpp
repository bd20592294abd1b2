// Which library a function belongs to, by how its name starts.
#pragma once

#include <cstdint>
#include <string_view>

#include <cuload/detail/catalog/generated/functions.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

constexpr bool has_prefix(std::string_view function, const function_prefix& row) {
  const std::size_t size = row.prefix.size();
  if (function.substr(0, size) != row.prefix) return false;
  if (row.next == followed_by::anything) return true;
  return function.size() > size && function[size] >= 'A' && function[size] <= 'Z';
}

/// Empty for a function of no catalogued library. The longest prefix counts, and comes first.
constexpr std::string_view library_of_function(std::string_view name) {
  for (const function_prefix& row : function_prefixes) {
    if (has_prefix(name, row)) return row.library;
  }
  return {};
}

/// A name as a template argument (64-bit FNV-1a).
constexpr std::uint64_t key(std::string_view name) {
  constexpr std::uint64_t offset_basis = 0xCBF29CE484222325;
  constexpr std::uint64_t prime = 0x100000001B3;
  std::uint64_t hash = offset_basis;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * prime;
  return hash;
}

}  // namespace catalog
CULOAD_END_DETAIL
