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
  ~open_readers() { readers_open_in_module -= readers_.size(); }

  [[nodiscard]] bool empty() const { return readers_.empty(); }

  /// Counts `in` as open. Past either limit, it is the only one that this search keeps.
  void add(reader& in) {
    constexpr std::size_t most_in_search = 16;
    constexpr std::size_t most_in_module = 64;
    if (std::find(readers_.begin(), readers_.end(), &in) != readers_.end()) return;
    if (readers_.size() == most_in_search || readers_open_in_module >= most_in_module) close_all();
    readers_.push_back(&in);
    ++readers_open_in_module;
  }

  void close_all() {
    for (reader* in : readers_) in->close();
    readers_open_in_module -= readers_.size();
    readers_.clear();
  }

 private:
  std::vector<reader*> readers_;
};

CULOAD_END_DETAIL
