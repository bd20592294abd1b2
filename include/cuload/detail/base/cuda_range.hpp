#pragma once

#include <algorithm>
#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL

/// A range of CUDA releases, each written as 100 * major + minor. By default it has them all.
struct cuda_range {
  static constexpr int open_end = 9999;

  int first = 0;
  int last = open_end;

  static constexpr cuda_range of_major(int cuda) { return {cuda * 100, cuda * 100 + 99}; }
  static constexpr cuda_range of_release(int cuda, int minor_number) {
    return {cuda * 100 + minor_number, cuda * 100 + minor_number};
  }
  static constexpr cuda_range none() { return {1, 0}; }

  [[nodiscard]] constexpr bool empty() const { return first > last; }
  [[nodiscard]] constexpr bool unbounded() const { return first == 0 && last == open_end; }
  [[nodiscard]] constexpr int first_major() const { return first / 100; }
  [[nodiscard]] constexpr int first_minor() const { return first % 100; }
  [[nodiscard]] constexpr int last_major() const { return last / 100; }
  [[nodiscard]] constexpr int last_minor() const { return last % 100; }

  [[nodiscard]] constexpr cuda_range operator&(cuda_range other) const {
    return {(std::max)(first, other.first), (std::min)(last, other.last)};
  }
  [[nodiscard]] constexpr bool overlaps(cuda_range other) const { return !(*this & other).empty(); }
  [[nodiscard]] constexpr bool has_major(int cuda) const { return overlaps(of_major(cuda)); }

  /// Both, and all that lies between them.
  [[nodiscard]] constexpr cuda_range joined_with(cuda_range other) const {
    return {(std::min)(first, other.first), (std::max)(last, other.last)};
  }

  /// Widened to every minor of its majors.
  [[nodiscard]] constexpr cuda_range whole_majors() const {
    return {of_major(first_major()).first, of_major(last_major()).last};
  }
};

CULOAD_END_DETAIL
