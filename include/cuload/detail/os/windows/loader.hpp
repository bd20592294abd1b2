// The system loader, on Windows: opening a DLL, and where it searches.
#pragma once
#ifdef _WIN32

#include "modules.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline open_result refused_by_loader(int code) {
  open_result result;
  result.code = code;
  result.mapping_failed =
      code == win32::error_not_enough_memory || code == win32::error_commitment_limit;
  return result;
}

/// Imports come from the DLL's own directory, the program's, the system's and those given to
/// AddDllDirectory: never from the current directory or PATH.
inline open_result open_library(const string& path, bool /*global*/) {
  constexpr dword search =
      win32::load_library_search_dll_load_dir | win32::load_library_search_default_dirs;
  constexpr dword no_dialogs = win32::sem_failcriticalerrors | win32::sem_noopenfileerrorbox;
  dword earlier_mode = 0;
  ::SetThreadErrorMode(no_dialogs, &earlier_mode);
  open_result result;
  result.handle = ::LoadLibraryExW(system_path(path).c_str(), nullptr, search);
  const auto code = static_cast<int>(::GetLastError());
  ::SetThreadErrorMode(earlier_mode, nullptr);
  if (!result.handle) return refused_by_loader(code);
  return result;
}

/// LoadLibraryExW's own error code says what ran out.
inline mapping_obstacle find_mapping_obstacle(const string& /*path*/) { return {}; }

inline std::uint64_t address_space_limit() { return 0; }

/// Every import names its DLL.
inline bool is_global_symbol(const char* /*name*/) { return false; }

inline bool has_address_sanitizer() { return false; }

inline version glibc_version() { return {}; }

/// System32, where the driver is.
inline string system_directory() {
  return text_from([](wchar_t* buffer, dword size) { return ::GetSystemDirectoryW(buffer, size); });
}

/// The directories given to AddDllDirectory, with ';' between. No documented function lists them,
/// so the ones used here may be absent.
inline string added_directories() {
  using ldr_get_dll_path = long(__stdcall*)(const wchar_t*, dword, wchar_t**, wchar_t**);
  using rtl_release_path = void(__stdcall*)(wchar_t*);
  const auto get_path = system_function<ldr_get_dll_path>(L"ntdll.dll", "LdrGetDllPath");
  const auto release_path = system_function<rtl_release_path>(L"ntdll.dll", "RtlReleasePath");
  if (!get_path || !release_path) return {};

  wchar_t* path = nullptr;
  wchar_t* unused = nullptr;
  const long status = get_path(L"cuload.dll", win32::load_library_search_user_dirs, &path, &unused);
  if (status != 0 || !path) return {};
  string directories = narrow(path);
  release_path(path);
  return directories;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
