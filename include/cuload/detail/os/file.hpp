// An open file. posix_files.hpp and win32_files.hpp each define the three members that need the
// system.
#pragma once

#include <utility>

#include <cuload/detail/base/limits.hpp>
#include "path.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// An open file. Opening never blocks, whatever the path names.
class file {
 public:
  file() = default;
  /// Takes over a descriptor or a HANDLE.
  explicit file(std::intptr_t handle) : handle_(handle) {}
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file() { close(); }

  inline error open(const std::string& path);
  inline void close();

  /// Returns the count of bytes read, which is short only at the end or on an error.
  inline std::size_t read(std::uint64_t offset, void* into, std::size_t count,
                          error* failure = nullptr) const;

  /// Takes over what `other` has open.
  void take(file& other) {
    close();
    handle_ = std::exchange(other.handle_, no_handle);
    id = other.id;
  }

  [[nodiscard]] bool is_open() const { return handle_ != no_handle; }

  /// The descriptor or HANDLE, which stays this object's.
  [[nodiscard]] std::intptr_t native_handle() const { return handle_; }

  // Set by `open`.
  identity id;
  file_type type = file_type::special;
  bool is_link = false;

 private:
  static constexpr std::intptr_t no_handle = -1;  // also INVALID_HANDLE_VALUE

  std::intptr_t handle_ = no_handle;
};

/// The first `limit` bytes of an open file.
inline std::string read_text(const file& source, std::size_t limit = limits::text_file) {
  // Files under /proc and /sys report a size of 0.
  constexpr std::uint64_t assumed_size = 64U << 10U;
  const std::uint64_t size = source.id.size != 0 ? source.id.size : assumed_size;
  std::string text(at_most(size, limit), '\0');
  text.resize(source.read(0, text.data(), text.size()));
  return text;
}

/// The first `limit` bytes of a regular file. Empty for anything else.
inline std::string read_text(const std::string& path, std::size_t limit = limits::text_file) {
  file source;
  if (source.open(path) || source.type != file_type::regular) return {};
  return read_text(source, limit);
}

}  // namespace os
CULOAD_END_DETAIL
