// An open file. posix/files.hpp and win32_files.hpp each define the three members that need the
// system.
#pragma once

#include <utility>

#include <cuload/detail/base/limits.hpp>

#include "path.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// An open file that somebody else closes. Opening never blocks, whatever the path names.
class file_ref {
 public:
  file_ref() = default;
  explicit file_ref(std::intptr_t handle) : handle_(handle) {}

  inline error open(const string& path);
  inline void close();

  /// Returns the count of bytes read, which is short only at the end or on an error.
  inline std::size_t read(std::uint64_t offset, void* into, std::size_t count,
                          error* failure = nullptr) const;

  /// Forgets it without closing it, since a copy has taken it over.
  void release() { handle_ = no_handle; }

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

/// One that closes itself.
class file : public file_ref {
 public:
  using file_ref::file_ref;
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file() { close(); }
};

/// How many bytes to ask for, to get the first `limit`.
inline std::size_t size_to_read(const file& source, std::size_t limit) {
  // Files under /proc and /sys report a size of 0.
  constexpr std::uint64_t assumed_size = 64U << 10U;
  return at_most(source.id.size != 0 ? source.id.size : assumed_size, limit);
}

/// The first `limit` bytes of an open file.
inline string read_text(const file& source, std::size_t limit = limits::text_file) {
  const std::size_t size = size_to_read(source, limit);
  char* text = static_cast<char*>(allocate(size + 1));
  const std::size_t length = source.read(0, text, size);
  text[length] = '\0';
  return string::borrowed({text, length});
}

/// The same, outside the arena: for the files of which each package in an environment has one.
inline std::string read_text_once(const file& source, std::size_t limit = limits::text_file) {
  std::string text(size_to_read(source, limit), '\0');
  text.resize(source.read(0, text.data(), text.size()));
  return text;
}

/// The first `limit` bytes of a regular file. Empty for anything else.
inline string read_text(const string& path, std::size_t limit = limits::text_file) {
  file source;
  if (source.open(path) || source.type != file_type::regular) return {};
  return read_text(source, limit);
}

}  // namespace os
CULOAD_END_DETAIL
