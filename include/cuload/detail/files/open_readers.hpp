// Limits the descriptors that searches keep open. A reader that is closed opens its file again when
// it has to.
#pragma once

#include <atomic>

#include <cuload/detail/formats/reader.hpp>

CULOAD_BEGIN_DETAIL

/// Of all this module's searches together. Every thread of a pool may search at its first call.
inline std::atomic<std::size_t> readers_open_in_module{0};

/// The readers that one search keeps open.
class open_readers {
 public:
  open_readers() = default;
  open_readers(const open_readers&) = delete;
  open_readers& operator=(const open_readers&) = delete;
  ~open_readers() { close_all(); }

  [[nodiscard]] bool empty() const { return count_ == 0; }

  /// Counts `in` as open, and will close it. Past either limit, it is the only one that this search
  /// keeps.
  void add(reader& in) {
    if (has_item(span<reader*>(readers_, count_), &in)) return;
    if (count_ == most_in_search || readers_open_in_module >= most_in_module) close_all();
    readers_[count_++] = &in;
    ++readers_open_in_module;
  }

  void close_all() {
    readers_open_in_module -= count_;
    while (count_ != 0) {
      reader& in = *readers_[--count_];
      in.close();
      if (++closed_ > most_with_blocks) in.forget_blocks();
    }
  }

 private:
  static constexpr std::size_t most_in_search = 16;
  static constexpr std::size_t most_in_module = 64;
  /// Beyond a plan's few files, as where the doctor reads a whole environment, memory counts for
  /// more than a second read.
  static constexpr std::size_t most_with_blocks = 512;

  reader* readers_[most_in_search] = {};
  std::size_t count_ = 0;
  std::size_t closed_ = 0;
};

CULOAD_END_DETAIL
