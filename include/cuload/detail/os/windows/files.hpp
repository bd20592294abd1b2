// Files and directories, on Windows.
#pragma once
#ifdef _WIN32

#include <cuload/detail/os/file.hpp>

#include "text.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

constexpr error::kind_type kind_of_error(int code) {
  switch (code) {
    case win32::error_file_not_found:
    case win32::error_path_not_found:
    case win32::error_directory: return error::missing;
    case win32::error_access_denied: return error::denied;
    case win32::error_sharing_violation: return error::being_written;
    case win32::error_too_many_open_files:
    case win32::error_not_enough_memory:
    case win32::error_outofmemory:
    case win32::error_no_system_resources:
    case win32::error_commitment_limit: return error::exhausted;
    case win32::error_crc:
    case win32::error_unexp_net_err:
    case win32::error_netname_deleted:
    case win32::error_sem_timeout:
    case win32::error_io_device: return error::io_failure;
    default: return error::other;
  }
}

inline error last_error() {
  const auto code = static_cast<int>(::GetLastError());
  return {kind_of_error(code), code};
}

// A path that starts with one of these may be longer than MAX_PATH.
inline constexpr string_view long_prefix = R"(\\?\)";
inline constexpr string_view long_unc_prefix =
    R"(\\?\UNC\)";  // in place of a share's two backslashes

/// `path` as Win32 takes it: with a prefix, if it is absolute and too long to do without.
inline std::wstring system_path(const string& path) {
  // A directory's path must leave room for an 8.3 name.
  constexpr std::size_t too_long = win32::max_path - string_view("12345678.123").size();
  if (path.size() < too_long || !is_absolute(path) || starts_with(path, long_prefix)) {
    return widen(path);
  }
  const bool has_drive = path[1] == ':';
  if (has_drive) return widen(cat({long_prefix, path}));
  return widen(cat({long_unc_prefix, path.substr(2)}));
}

inline string without_long_prefix(const string& path) {
  if (starts_with(path, long_unc_prefix)) return R"(\\)" + path.substr(long_unc_prefix.size());
  if (starts_with(path, long_prefix)) return path.substr(long_prefix.size());
  return path;
}

inline void* to_handle(std::intptr_t value) { return reinterpret_cast<void*>(value); }

/// Opens a file or a directory, and keeps no other program from using it.
inline std::intptr_t open_shared(const string& path, dword access) {
  constexpr dword sharing =
      win32::file_share_read | win32::file_share_write | win32::file_share_delete;
  void* handle = ::CreateFileW(system_path(path).c_str(), access, sharing, nullptr,
                               win32::open_existing, win32::file_flag_backup_semantics, nullptr);
  return reinterpret_cast<std::intptr_t>(handle);
}

inline identity identity_of(const win32::by_handle_file_information& info) {
  const auto combine = [](dword high, dword low) { return std::uint64_t{high} << 32U | low; };
  identity id;
  id.volume = info.volume_serial_number;
  id.index = combine(info.file_index_high, info.file_index_low);
  id.size = combine(info.file_size_high, info.file_size_low);
  id.modified = combine(info.last_write_time.high_date_time, info.last_write_time.low_date_time);
  return id;
}

inline error file_ref::open(const string& path) {
  close();
  handle_ = open_shared(path, win32::generic_read);
  if (!is_open()) return last_error();
  type = file_type::special;
  if (::GetFileType(to_handle(handle_)) != win32::file_type_disk) return {};

  win32::by_handle_file_information info = {};
  auto* info_pointer = reinterpret_cast<_BY_HANDLE_FILE_INFORMATION*>(&info);
  if (::GetFileInformationByHandle(to_handle(handle_), info_pointer) == 0) return last_error();
  id = identity_of(info);
  const bool is_directory = (info.file_attributes & win32::file_attribute_directory) != 0;
  type = is_directory ? file_type::directory : file_type::regular;
  is_link = true;  // it may be: only real_path can tell
  return {};
}

inline void file_ref::close() {
  if (is_open()) ::CloseHandle(to_handle(std::exchange(handle_, no_handle)));
}

inline std::size_t file_ref::read(std::uint64_t offset, void* into, std::size_t count,
                                  error* failure) const {
  win32::overlapped position = {};
  position.offset = offset;
  dword done = 0;
  const bool succeeded = ::ReadFile(to_handle(handle_), into, static_cast<dword>(count), &done,
                                    reinterpret_cast<_OVERLAPPED*>(&position)) != 0;
  if (!succeeded && failure && last_error().code != win32::error_handle_eof)
    *failure = last_error();
  return done;
}

inline optional<identity> identify(const string& path) {
  file source;
  if (source.open(path)) return std::nullopt;
  return source.id;
}

inline bool may_execute(const string& /*path*/) { return true; }

/// Why FindFirstFileW failed. Its code for a file in place of a directory differs among systems.
inline error listing_error(const string& directory) {
  const error failure = last_error();
  file probe;
  const bool is_a_file = !probe.open(directory) && probe.type != file_type::directory;
  return is_a_file ? error{error::not_a_directory, failure.code} : failure;
}

/// Appends the name of each entry of `directory` to `names`, with a NUL after it. Names that start
/// with a dot are left out, unless `with_hidden` is set.
inline error list(const string& directory, string_builder& names, bool with_hidden = false) {
  win32::win32_find_dataw entry = {};
  auto* entry_pointer = reinterpret_cast<_WIN32_FIND_DATAW*>(&entry);
  void* search = ::FindFirstFileW(system_path(join(directory, "*")).c_str(), entry_pointer);
  if (search == to_handle(win32::invalid_handle_value)) return listing_error(directory);
  std::size_t count = 0;
  do {
    ++count;
    if (entry.file_name[0] != L'.' || with_hidden) {
      names += narrow(entry.file_name);
      names += '\0';
    }
  } while (count <= limits::directory_entries && ::FindNextFileW(search, entry_pointer) != 0);
  const int code = last_error().code;
  ::FindClose(search);
  if (count > limits::directory_entries) return {error::too_many_entries};
  if (code != win32::error_no_more_files) return {error::listing_cut_off, code};
  return {};
}

/// Windows resolves links only all at once, in real_path.
inline string link_target(const string& /*path*/) { return {}; }

/// `path` with every link resolved, or unchanged where that fails.
inline string real_path(const string& path) {
  constexpr dword attributes_only = 0;
  const std::intptr_t handle = open_shared(path, attributes_only);
  if (handle == win32::invalid_handle_value) return path;
  const string resolved = text_from([&](wchar_t* buffer, dword size) {
    return ::GetFinalPathNameByHandleW(to_handle(handle), buffer, size,
                                       win32::file_name_normalized);
  });
  ::CloseHandle(to_handle(handle));
  return resolved.empty() ? path : without_long_prefix(resolved);
}

/// `path` from the root, with backslashes and none at the end.
inline string absolute(string_view path) {
  const std::wstring wide = widen(path);
  string whole = without_long_prefix(text_from([&](wchar_t* buffer, dword size) {
    return ::GetFullPathNameW(wide.c_str(), size, buffer, nullptr);
  }));
  if (whole.empty()) return path;
  constexpr std::size_t root_size = string_view(R"(C:\)").size();
  if (whole.size() > root_size && is_separator(whole.back()))
    whole = whole.substr(0, whole.size() - 1);
  return whole;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
