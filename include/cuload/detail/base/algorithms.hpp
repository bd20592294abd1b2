// Those of <algorithm> that cuload uses, for whole ranges. The standard library's are unrolled and
// several templates deep, and cost ten times as much to compile.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <type_traits>

#include "vector.hpp"

CULOAD_BEGIN_DETAIL

/// The first item that passes; null if none does.
template <class Range, class Predicate>
auto find_if(Range& items, Predicate passes) -> decltype(&items[0]) {
  for (auto& item : items) {
    if (passes(item)) return &item;
  }
  return nullptr;
}

template <class Range, class Predicate>
bool any_of(Range&& items, Predicate passes) {
  for (auto&& item : items) {
    if (passes(item)) return true;
  }
  return false;
}

template <class Range, class Predicate>
bool all_of(Range&& items, Predicate passes) {
  for (auto&& item : items) {
    if (!passes(item)) return false;
  }
  return true;
}

template <class Range, class Predicate>
bool none_of(Range&& items, Predicate passes) {
  return !detail::any_of(items, passes);
}

template <class Range, class T>
bool has_item(const Range& items, const T& wanted) {
  for (const auto& item : items) {
    if (item == wanted) return true;
  }
  return false;
}

/// Sorts so that `IsBefore(a, b)` holds for no later `a` and earlier `b`. It is not stable.
template <auto IsBefore, class T>
void sort(vector<T>& items) {
  const auto compare = [](const void* left, const void* right) {
    const T& a = *static_cast<const T*>(left);
    const T& b = *static_cast<const T*>(right);
    if (IsBefore(a, b)) return -1;
    return IsBefore(b, a) ? 1 : 0;
  };
  if (items.size() > 1) std::qsort(items.begin(), items.size(), sizeof(T), compare);
}

template <class T>
bool is_less(const T& a, const T& b) {
  return a < b;
}

CULOAD_END_DETAIL
