// The little that the audit module needs of a C library. A real one would be a second copy in every
// process, and might not suit the program's own ld.so.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>

namespace audit {

// Text.

inline std::size_t length(const char* text) {
  std::size_t size = 0;
  while (text[size] != '\0') ++size;
  return size;
}

/// What follows `prefix`; null if `text` does not start with it.
inline const char* after_prefix(const char* text, const char* prefix) {
  for (; *prefix != '\0'; ++prefix, ++text) {
    if (*text != *prefix) return nullptr;
  }
  return text;
}

inline bool equal(const char* a, const char* b) {
  const char* rest = after_prefix(a, b);
  return rest && *rest == '\0';
}

/// What follows the last `part` in `text`; null if there is none.
inline const char* after_last(const char* text, const char* part) {
  const char* found = nullptr;
  for (; *text != '\0'; ++text) {
    if (const char* rest = after_prefix(text, part)) found = rest;
  }
  return found;
}

inline const char* file_name(const char* path) {
  const char* name = after_last(path, "/");
  return name ? name : path;
}

inline bool is_path(const char* name) { return file_name(name) != name; }

/// The value in NAME=VALUE, if it has that name; else null.
inline const char* value_of(const char* variable, const char* name) {
  const char* rest = after_prefix(variable, name);
  return rest ? after_prefix(rest, "=") : nullptr;
}

/// Text as long as a path. What does not fit is left out.
class path_buffer {
 public:
  static constexpr std::size_t capacity = 4096;

  path_buffer() { clear(); }
  path_buffer(const path_buffer&) = delete;
  path_buffer& operator=(const path_buffer&) = delete;

  [[nodiscard]] const char* text() const { return text_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  path_buffer& clear() {
    size_ = 0;
    text_[0] = '\0';
    return *this;
  }

  path_buffer& add(const char* more, std::size_t most = capacity) {
    for (; most != 0 && *more != '\0' && size_ + 1 < capacity; --most) text_[size_++] = *more++;
    text_[size_] = '\0';
    return *this;
  }

  path_buffer& add_number(std::size_t number) {
    if (number >= 10) add_number(number / 10);
    return add(&"0123456789"[number % 10], 1);
  }

  /// Adds the directory of `path`, with its slash.
  path_buffer& add_directory_of(const char* path) {
    return is_path(path) ? add(path, static_cast<std::size_t>(file_name(path) - path)) : add("./");
  }

  /// Becomes the real path of `path`, which may be its own text; empty if there is no such file.
  /// Without /proc it becomes `path`.
  path_buffer& resolve(const char* path);

 private:
  char text_[capacity];
  std::size_t size_;
};

// System calls. A negative result is an error.

inline long system_call_with(long number, const long (&words)[6]) {
#if defined(__x86_64__)
  register long fourth __asm__("r10") = words[3];
  register long fifth __asm__("r8") = words[4];
  register long sixth __asm__("r9") = words[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth),
                     "r"(sixth)
                   : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = words[0];
  register long x1 __asm__("x1") = words[1];
  register long x2 __asm__("x2") = words[2];
  register long x3 __asm__("x3") = words[3];
  register long x4 __asm__("x4") = words[4];
  register long x5 __asm__("x5") = words[5];
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
#endif
}

inline long as_word(long number) { return number; }
inline long as_word(const void* pointer) { return reinterpret_cast<long>(pointer); }

template <class... Arguments>
long system_call(long number, Arguments... arguments) {
  return system_call_with(number, {as_word(arguments)...});
}

inline bool exists(const char* path) {
  return system_call(SYS_faccessat, AT_FDCWD, path, F_OK) == 0;
}

inline path_buffer& path_buffer::resolve(const char* path) {
  const long file = system_call(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
  if (file < 0) return clear();
  path_buffer link;
  link.add("/proc/self/fd/").add_number(static_cast<std::size_t>(file));
  const long size = system_call(SYS_readlinkat, AT_FDCWD, link.text(), text_, long{capacity - 1});
  system_call(SYS_close, file);
  if (size < 0) return path == text_ ? *this : clear().add(path);
  size_ = static_cast<std::size_t>(size);
  return add("");
}

/// A file's bytes, or zeroed memory. It is empty if it cannot be had.
class mapping {
 public:
  explicit mapping(std::size_t size) { map(static_cast<long>(size), MAP_ANONYMOUS, -1); }
  explicit mapping(const char* path) {
    const long file = system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return;
    map(system_call(SYS_lseek, file, 0L, SEEK_END), 0, file);
    system_call(SYS_close, file);
  }
  mapping(const mapping&) = delete;
  mapping& operator=(const mapping&) = delete;
  ~mapping() {
    if (bytes_) system_call(SYS_munmap, bytes_, static_cast<long>(size_));
  }

  /// Null unless all of them are inside.
  template <class T>
  [[nodiscard]] T* at(std::size_t offset, std::size_t count = 1) const {
    const bool fits = bytes_ && offset <= size_ && count <= (size_ - offset) / sizeof(T);
    return fits ? reinterpret_cast<T*>(bytes_ + offset) : nullptr;
  }

  /// `text` is compared with its NUL.
  [[nodiscard]] bool contains(const char* text) const {
    for (std::size_t offset = 0; offset + length(text) < size_; ++offset) {
      if (equal(bytes_ + offset, text)) return true;
    }
    return false;
  }

 private:
  void map(long size, int flags, long file) {
    if (size <= 0) return;
    const long address =
        system_call(SYS_mmap, 0L, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | flags, file, 0L);
    if (address < 0) return;
    bytes_ = reinterpret_cast<char*>(address);
    size_ = static_cast<std::size_t>(size);
  }

  char* bytes_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace audit
