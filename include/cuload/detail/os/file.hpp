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
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file() { close(); }

  inline error open(const std::string& path);
  inline void close();

  /// Returns the count of bytes read, which is short only at the end or on an error.
  inline std::size_t read(std::uint64_t offset, void* into, std::size_t count) const;

  /// Takes over what `other` has open.
  void take(file& other) {
    close();
    handle_ = std::exchange(other.handle_, -1);
    id = other.id;
  }

  [[nodiscard]] bool is_open() const { return handle_ != -1; }

  // Set by `open`.
  identity id;
  file_type type = file_type::special;
  bool is_link = false;

 private:
  std::intptr_t handle_ = -1;
};

/// The start of a regular file, or nothing. Files under /proc and /sys do not know their size.
inline std::string read_text(const std::string& path, std::size_t limit = limits::text_file,
                             error* problem = nullptr) {
  file source;
  std::string text;
  const error failed = source.open(path);
  if (problem) *problem = failed;
  if (failed || source.type != file_type::regular) return text;
  const std::uint64_t expected = source.id.size != 0 ? source.id.size : 65536;
  text.resize(static_cast<std::size_t>((std::min<std::uint64_t>)(expected, limit)));
  text.resize(source.read(0, text.data(), text.size()));
  return text;
}

}  // namespace os
CULOAD_END_DETAIL
