#pragma once
#ifdef _WIN32

#include "file.hpp"
#include "win32_api.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline error last_error() {
  const auto code = static_cast<int>(::GetLastError());
  if (code == 2 || code == 3 || code == 267) return {error::missing, code};
  if (code == 5) return {error::denied, code};
  if (code == 32) return {error::being_written, code};
  const bool exhausted = code == 4 || code == 8 || code == 14 || code == 1450 || code == 1455;
  return {exhausted ? error::exhausted : error::other, code};
}

inline std::string system_message(int code) {
  return code == 5 ? "Access is denied" : cat({"Windows error ", code});
}

/// An absolute path in the form that may exceed 260 characters, where it has to.
inline std::wstring system_path(const std::string& path) {
  if (path.size() < 248 || !is_absolute(path) || starts_with(path, R"(\\?\)")) return widen(path);
  return widen(path[1] == ':' ? R"(\\?\)" + path : R"(\\?\UNC)" + path.substr(1));
}

inline void* to_handle(std::intptr_t value) { return reinterpret_cast<void*>(value); }

inline std::intptr_t open_existing(const std::string& path, dword access) {
  constexpr dword share_all = 7;
  constexpr dword existing = 3;
  constexpr dword folders_too = 0x02000000;
  return reinterpret_cast<std::intptr_t>(::CreateFileW(system_path(path).c_str(), access, share_all,
                                                       nullptr, existing, folders_too, nullptr));
}

inline error file::open(const std::string& path) {
  close();
  constexpr dword generic_read = 0x80000000;
  handle_ = open_existing(path, generic_read);
  if (!is_open()) return last_error();
  type = file_type::special;
  if (::GetFileType(to_handle(handle_)) != 1) return {};
  struct {
    dword attributes, created[2], accessed[2], written[2], volume, size[2], links, index[2];
  } info = {};
  if (::GetFileInformationByHandle(to_handle(handle_),
                                   reinterpret_cast<_BY_HANDLE_FILE_INFORMATION*>(&info)) == 0) {
    return last_error();
  }
  const auto whole = [](dword high, dword low) { return std::uint64_t{high} << 32U | low; };
  id = {info.volume, whole(info.index[0], info.index[1]), whole(info.size[0], info.size[1]),
        whole(info.written[1], info.written[0])};
  type = (info.attributes & 0x10U) != 0 ? file_type::directory : file_type::regular;
  is_link = true;  // it may be: only real_path can tell
  return {};
}

inline void file::close() {
  if (is_open()) ::CloseHandle(to_handle(std::exchange(handle_, -1)));
}

inline std::size_t file::read(std::uint64_t offset, void* into, std::size_t count) const {
  struct {
    std::uintptr_t internal[2];
    std::uint64_t offset;
    void* event;
  } position = {{}, offset, nullptr};
  dword done = 0;
  ::ReadFile(to_handle(handle_), into, static_cast<dword>(count), &done,
             reinterpret_cast<_OVERLAPPED*>(&position));
  return done;
}

inline std::optional<identity> identify(const std::string& path) {
  file source;
  return source.open(path) ? std::nullopt : std::optional<identity>(source.id);
}

/// Appends the name of each entry of `folder` to `names`, with a NUL after it.
inline error list(const std::string& folder, std::string& names) {
  struct {
    dword details[11];
    wchar_t name[260];
    wchar_t short_name[14];
  } entry = {};
  auto* data = reinterpret_cast<_WIN32_FIND_DATAW*>(&entry);
  void* stream = ::FindFirstFileW(system_path(join(folder, "*")).c_str(), data);
  if (stream == to_handle(-1)) return last_error();
  std::size_t count = 0;
  do {
    if (entry.name[0] != L'.') names.append(narrow(entry.name)) += '\0';
  } while (++count <= limits::directory_entries && ::FindNextFileW(stream, data) != 0);
  ::FindClose(stream);
  return count > limits::directory_entries ? error{error::too_many_entries} : error{};
}

inline std::string without_long_prefix(const std::string& path) {
  if (starts_with(path, R"(\\?\UNC\)")) return '\\' + path.substr(7);
  return starts_with(path, R"(\\?\)") ? path.substr(4) : path;
}

/// `path` with every link resolved, or unchanged where that fails.
inline std::string real_path(const std::string& path) {
  const std::intptr_t handle = open_existing(path, 0);
  if (handle == -1) return path;
  const std::string resolved = filled([&](wchar_t* buffer, dword size) {
    return ::GetFinalPathNameByHandleW(to_handle(handle), buffer, size, 0);
  });
  ::CloseHandle(to_handle(handle));
  return resolved.empty() ? path : without_long_prefix(resolved);
}

/// `path` from the root, with backslashes and none at the end.
inline std::string absolute(string_view path) {
  const std::wstring wide = widen(path);
  std::string whole = without_long_prefix(filled([&](wchar_t* buffer, dword size) {
    return ::GetFullPathNameW(wide.c_str(), size, buffer, nullptr);
  }));
  if (whole.size() > 3 && is_separator(whole.back())) whole.pop_back();
  return whole.empty() ? std::string(path) : whole;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
