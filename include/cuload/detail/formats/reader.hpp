#pragma once

#include <array>
#include <cstring>

#include <cuload/detail/base/memo.hpp>
#include <cuload/detail/os/os.hpp>

CULOAD_BEGIN_DETAIL

/// The little-endian integer at `bytes`, at any alignment.
template <class T>
T load_integer(const char* bytes) {
  T value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// A range of a file.
struct extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  [[nodiscard]] std::uint64_t end() const { return offset + size; }
};

/// Checked random access to a file or a buffer. A read that fails gives zeros and sets `failed`,
/// so a parser reads on and asks once.
///
/// A file is read, never mapped: one that is cut meanwhile gives an error, not SIGBUS. Blocks are
/// kept, so that no byte of a table is read twice.
class reader {
 public:
  explicit reader(string_view bytes) : memory_(bytes), size_(bytes.size()) {}
  reader(std::string path, os::file& opened) : path_(std::move(path)), size_(opened.id.size) {
    file_.take(opened);
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool contains(extent range) const {
    return range.offset <= size_ && range.size <= size_ - range.offset;
  }

  [[nodiscard]] bool failed() const { return failed_; }
  void fail() { failed_ = true; }

  /// Set when the bytes could not be had, as opposed to making no sense.
  [[nodiscard]] const os::error& io_error() const { return io_error_; }

  /// Gives the descriptor back. A later read opens the file again, if it is still the same.
  void close() { file_.close(); }

  /// Past the kept blocks, for bytes that are wanted once.
  bool read_once(std::uint64_t offset, char* into, std::size_t count) {
    if (!contains({offset, count}) || (!path_.empty() && !read_file(offset, into, count))) {
      std::memset(into, 0, count);
      failed_ = true;
      return false;
    }
    if (path_.empty() && count != 0) std::memcpy(into, memory_.data() + offset, count);
    return true;
  }

  std::string bytes(std::uint64_t offset, std::size_t count) {
    std::string out;
    while (out.size() < count) {
      const string_view part = from(offset + out.size());
      if (part.empty()) break;
      out.append(part.substr(0, count - out.size()));
    }
    out.resize(count);
    return out;
  }

  std::uint8_t u8(std::uint64_t offset) { return integer<std::uint8_t>(offset); }
  std::uint16_t u16(std::uint64_t offset) { return integer<std::uint16_t>(offset); }
  std::uint32_t u32(std::uint64_t offset) { return integer<std::uint32_t>(offset); }
  std::uint64_t u64(std::uint64_t offset) { return integer<std::uint64_t>(offset); }

  /// The string at `offset`, which must end within `limit` bytes.
  std::string text(std::uint64_t offset, std::size_t limit = limits::name) {
    std::string out;
    while (out.size() <= limit && text_taken_ <= limits::names) {
      const string_view part = from(offset + out.size()).substr(0, limit + 1);
      const std::size_t end = part.find('\0');
      out.append(part.substr(0, end));
      text_taken_ += (std::min)(end, part.size());
      if (end != npos) return out;
      if (part.empty()) break;
    }
    failed_ = true;
    return {};
  }

  /// Compares the string at `offset` with `name`, as strcmp does.
  int compare(std::uint64_t offset, string_view name) {
    for (std::size_t done = 0;;) {
      const string_view part = from(offset + done);
      if (part.empty()) return -1;
      for (const char c : part) {
        const char other = done < name.size() ? name[done] : '\0';
        if (c != other) return static_cast<unsigned char>(c) - static_cast<unsigned char>(other);
        if (done++ == name.size()) return 0;
      }
    }
  }

  /// Calls `found(offset, text)` at each `needle` in `range`, until it returns false. The text
  /// starts at the needle, and runs on for up to `context` bytes.
  template <class Found>
  void scan(extent range, string_view needle, std::size_t context, Found found) {
    constexpr std::size_t step = 128U << 10U;
    std::string buffer;
    for (std::uint64_t done = 0; done < range.size; done += step) {
      buffer.resize(
          static_cast<std::size_t>((std::min<std::uint64_t>)(range.size - done, step + context)));
      if (!read_once(range.offset + done, buffer.data(), buffer.size())) return;
      for (std::size_t at = buffer.find(needle); at < step; at = buffer.find(needle, at + 1)) {
        if (!found(range.offset + done + at, string_view(buffer).substr(at, context))) return;
      }
    }
  }

 private:
  static constexpr std::size_t block_size = 4096;
  static constexpr std::size_t kept_blocks = 1024;

  struct block {
    block() {}  // NOLINT(modernize-use-equals-default): that would write zeros first
    char bytes[block_size];
  };

  struct window {
    std::uint64_t start = 0;
    string_view bytes;
  };

  template <class T>
  T integer(std::uint64_t offset) {
    const window& known = recent_at(offset);
    const std::uint64_t into = offset - known.start;
    if (into < known.bytes.size() && known.bytes.size() - into >= sizeof(T))
      return load_integer<T>(known.bytes.data() + into);
    return load_integer<T>(bytes(offset, sizeof(T)).data());
  }

  /// Some of the bytes from `offset` on, valid until the next call. None on failure.
  string_view from(std::uint64_t offset) {
    const window& known = recent_at(offset);
    const std::uint64_t into = offset - known.start;
    return into < known.bytes.size() ? known.bytes.substr(static_cast<std::size_t>(into))
                                     : fetch(offset);
  }

  window& recent_at(std::uint64_t offset) {
    return recent_[static_cast<std::size_t>(offset / block_size % recent_.size())];
  }

  string_view fetch(std::uint64_t offset) {
    if (offset >= size_) {
      failed_ = true;
      return {};
    }
    if (path_.empty()) return memory_.substr(static_cast<std::size_t>(offset));
    const std::uint64_t start = offset - offset % block_size;
    if (blocks_.size() == kept_blocks) {
      blocks_.clear();
      recent_ = {};
    }
    const auto size =
        static_cast<std::size_t>((std::min<std::uint64_t>)(size_ - start, block_size));
    const auto [kept, added] = blocks_.get({reinterpret_cast<const char*>(&start), sizeof start});
    if (added) read_once(start, kept.bytes, size);
    recent_at(offset) = {start, {kept.bytes, size}};
    return string_view(kept.bytes, size).substr(static_cast<std::size_t>(offset - start));
  }

  bool read_file(std::uint64_t offset, char* into, std::size_t count) {
    if (io_error_) return false;
    const os::identity before = file_.id;
    if (!file_.is_open()) io_error_ = file_.open(path_);
    if (!io_error_ && !(file_.id.unchanged(before) && file_.read(offset, into, count) == count)) {
      io_error_ = {os::error::changed};
    }
    return !io_error_;
  }

  std::string path_;
  os::file file_;
  string_view memory_;
  std::uint64_t size_;
  memo<block> blocks_;                 // by their offsets
  std::array<window, 8> recent_ = {};  // a symbol's lookup alternates between several tables
  std::size_t text_taken_ = 0;
  bool failed_ = false;
  os::error io_error_;
};

CULOAD_END_DETAIL
