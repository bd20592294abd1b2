#pragma once
#ifndef _WIN32

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "file.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline error last_error() {
  const int code = errno;
  error::kind_type kind = error::other;
  if (code == ENOENT || code == ENOTDIR) kind = error::missing;
  if (code == EACCES || code == EPERM) kind = error::denied;
  if (code == EMFILE || code == ENFILE || code == ENOMEM) kind = error::exhausted;
  return {kind, code};
}

/// The system's own words for an error.
inline std::string system_message(int code) { return std::generic_category().message(code); }

inline identity identity_of(const struct stat& status) {
  const auto seconds = static_cast<std::uint64_t>(status.st_mtim.tv_sec);
  return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
          seconds * 1'000'000'000 + static_cast<std::uint64_t>(status.st_mtim.tv_nsec)};
}

inline std::optional<identity> identify(const std::string& path) {
  struct stat status = {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return identity_of(status);
}

inline error file::open(const std::string& path) {
  close();
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;  // a pipe must not block
  int descriptor = ::open(path.c_str(), flags | O_NOFOLLOW);
  is_link = descriptor < 0 && errno == ELOOP;
  if (is_link) descriptor = ::open(path.c_str(), flags);
  if (descriptor < 0) return last_error();
  handle_ = descriptor;
  struct stat status = {};
  if (::fstat(descriptor, &status) != 0) return last_error();
  id = identity_of(status);
  type = S_ISREG(status.st_mode)   ? file_type::regular
         : S_ISDIR(status.st_mode) ? file_type::directory
                                   : file_type::special;
  return {};
}

inline void file::close() {
  if (is_open()) ::close(static_cast<int>(std::exchange(handle_, -1)));
}

inline std::size_t file::read(std::uint64_t offset, void* into, std::size_t count) const {
  std::size_t done = 0;
  while (done < count) {
    const ssize_t got = ::pread(static_cast<int>(handle_), static_cast<char*>(into) + done,
                                count - done, static_cast<off_t>(offset + done));
    if (got > 0) done += static_cast<std::size_t>(got);
    if (got == 0 || (got < 0 && errno != EINTR)) break;
  }
  return done;
}

/// Appends the name of each entry of `folder` to `names`, with a NUL after it. It takes three or
/// four system calls, where opendir takes five and 32 KiB of the heap.
inline error list(const std::string& folder, std::string& names) {
  struct entry {  // as the kernel writes it
    std::uint64_t inode;
    std::int64_t next;
    std::uint16_t size;
    char type;
    char name;
  };
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_DIRECTORY);
  if (descriptor < 0 && errno == ENOTDIR) return {error::not_a_directory, ENOTDIR};
  if (descriptor < 0) return last_error();
  alignas(entry) char bytes[8192];
  entry last = {};
  std::size_t count = 0;
  // ext4 marks its last entry with the greatest position. Elsewhere an empty read is the end.
  while (last.next != INT64_MAX && count <= limits::directory_entries) {
    const long got = ::syscall(SYS_getdents64, descriptor, bytes, sizeof bytes);
    if (got == 0 || (got < 0 && errno != EINTR)) break;
    for (long at = 0; at < got; at += last.size, ++count) {
      std::memcpy(&last, bytes + at, sizeof last);
      if (last.name != '.') names.append(bytes + at + offsetof(entry, name)) += '\0';
    }
  }
  ::close(descriptor);
  return count > limits::directory_entries ? error{error::too_many_entries} : error{};
}

/// `path` with every link resolved, or unchanged where that fails.
inline std::string real_path(const std::string& path) {
  char resolved[PATH_MAX];
  return ::realpath(path.c_str(), resolved) ? std::string(resolved) : path;
}

/// `path` from the root, without doubled or trailing separators. Links stay as they are.
inline std::string absolute(string_view path) {
  std::string whole = join(is_absolute(path) ? "/" : real_path("."), path);
  if (!contains(whole, "..")) return whole;
  // What precedes a ".." may be a link, so only the file system can remove one.
  const std::size_t up = (whole + '/').rfind("/../");
  if (up == npos) return whole;
  return join(real_path(whole.substr(0, up + 3)), string_view(whole).substr(up + 3));
}

}  // namespace os
CULOAD_END_DETAIL

#endif
