// The process and its environment, on Windows.
#pragma once
#ifdef _WIN32

#include <atomic>

#include "files.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline bool is_privileged() { return false; }
inline bool is_root() { return false; }

// Only the owners of MPS's pipe and of /proc/PID matter, and Windows has neither.
inline std::uint32_t user_id() { return 0; }
inline optional<std::uint32_t> file_owner(const string& /*path*/) { return std::nullopt; }

inline optional<string> variable(const string& name) {
  const std::wstring wide_name = widen(name);
  const bool is_set = ::GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0) != 0;
  if (!is_set) return std::nullopt;
  return text_from([&](wchar_t* buffer, dword size) {
    return ::GetEnvironmentVariableW(wide_name.c_str(), buffer, size);
  });
}

inline strings variable_names(string_view prefix) {
  wchar_t* block = ::GetEnvironmentStringsW();
  if (!block) return {};
  // Each NAME=value ends with a NUL, and an empty one ends the block.
  strings names;
  for (const wchar_t* entry = block; *entry != L'\0';
       entry += std::wstring_view(entry).size() + 1) {
    const string text = narrow(entry);
    const string_view start = string_view(text).substr(0, prefix.size());
    if (same_name(start, prefix)) names.push_back(text_before(text, '='));
  }
  ::FreeEnvironmentStringsW(block);
  return names;
}

inline version kernel_module_version() { return {}; }

inline std::uint32_t process_id() { return ::GetCurrentProcessId(); }
inline std::uint32_t cached_process_id() { return process_id(); }

inline string process_name(std::uint32_t pid) {
  void* process = ::OpenProcess(win32::process_query_limited_information, 0, pid);
  if (!process) return {};
  const string path = text_from([&](wchar_t* buffer, dword size) {
    dword length = size;
    const bool succeeded = ::QueryFullProcessImageNameW(process, 0, buffer, &length) != 0;
    return succeeded ? length : size;
  });
  ::CloseHandle(process);
  return file_name(path);
}

inline std::atomic<bool> has_begun_exit{false};
inline std::atomic<bool>& exit_flag() { return has_begun_exit; }

/// Windows has no earlier notice of exit than atexit, which the caller uses too.
inline void flag_exit_early() {}

}  // namespace os
CULOAD_END_DETAIL

#endif
