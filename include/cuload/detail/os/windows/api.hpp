// The few Win32 functions and structures that cuload uses. windows.h would bring 26,000 macros into
// every file that includes cuload. These declarations match its own, so it may come before or
// after.
#pragma once
#ifdef _WIN32

#include <cstdint>

#include "constants.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-redundant-declaration)
struct HINSTANCE__;
struct _BY_HANDLE_FILE_INFORMATION;
struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;
struct _WIN32_FIND_DATAW;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define CULOAD_WIN32(type) extern "C" __declspec(dllimport) type __stdcall
CULOAD_WIN32(int) CloseHandle(void*);
CULOAD_WIN32(void*)
CreateFileW(const wchar_t*, unsigned long, unsigned long, _SECURITY_ATTRIBUTES*, unsigned long,
            unsigned long, void*);
CULOAD_WIN32(int) FindClose(void*);
CULOAD_WIN32(void*) FindFirstFileW(const wchar_t*, _WIN32_FIND_DATAW*);
CULOAD_WIN32(int) FindNextFileW(void*, _WIN32_FIND_DATAW*);
CULOAD_WIN32(int) FreeEnvironmentStringsW(wchar_t*);
CULOAD_WIN32(void*) GetCurrentProcess();
CULOAD_WIN32(unsigned long) GetCurrentProcessId();
CULOAD_WIN32(wchar_t*) GetEnvironmentStringsW();
CULOAD_WIN32(unsigned long) GetEnvironmentVariableW(const wchar_t*, wchar_t*, unsigned long);
CULOAD_WIN32(int) GetFileInformationByHandle(void*, _BY_HANDLE_FILE_INFORMATION*);
CULOAD_WIN32(unsigned long) GetFileType(void*);
CULOAD_WIN32(unsigned long)
GetFinalPathNameByHandleW(void*, wchar_t*, unsigned long, unsigned long);
CULOAD_WIN32(unsigned long) GetFullPathNameW(const wchar_t*, unsigned long, wchar_t*, wchar_t**);
CULOAD_WIN32(unsigned long) GetLastError();
CULOAD_WIN32(unsigned long) GetModuleFileNameW(HINSTANCE__*, wchar_t*, unsigned long);
CULOAD_WIN32(int) GetModuleHandleExW(unsigned long, const wchar_t*, HINSTANCE__**);
CULOAD_WIN32(unsigned) GetSystemDirectoryW(wchar_t*, unsigned);
CULOAD_WIN32(HINSTANCE__*) LoadLibraryExW(const wchar_t*, void*, unsigned long);
CULOAD_WIN32(int) MultiByteToWideChar(unsigned, unsigned long, const char*, int, wchar_t*, int);
CULOAD_WIN32(void*) OpenProcess(unsigned long, int, unsigned long);
CULOAD_WIN32(int) QueryFullProcessImageNameW(void*, unsigned long, wchar_t*, unsigned long*);
CULOAD_WIN32(int) ReadFile(void*, void*, unsigned long, unsigned long*, _OVERLAPPED*);
CULOAD_WIN32(int) SetThreadErrorMode(unsigned long, unsigned long*);
CULOAD_WIN32(void) Sleep(unsigned long);
CULOAD_WIN32(int)
WideCharToMultiByte(unsigned, unsigned long, const wchar_t*, int, char*, int, const char*, int*);
using cuload_win32_procedure = std::intptr_t(__stdcall*)();
CULOAD_WIN32(cuload_win32_procedure) GetProcAddress(HINSTANCE__*, const char*);
#undef CULOAD_WIN32
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-redundant-declaration)

CULOAD_BEGIN_DETAIL
namespace os::win32 {

using hmodule = HINSTANCE__*;

inline constexpr std::intptr_t invalid_handle_value = -1;

// Only windows.h may define its structures, so these have the same layout under other names.

struct filetime {
  dword low_date_time;
  dword high_date_time;
};

struct by_handle_file_information {
  dword file_attributes;
  filetime creation_time;
  filetime last_access_time;
  filetime last_write_time;
  dword volume_serial_number;
  dword file_size_high;
  dword file_size_low;
  dword number_of_links;
  dword file_index_high;
  dword file_index_low;
};

struct overlapped {
  std::uintptr_t internal;
  std::uintptr_t internal_high;
  std::uint64_t offset;  // Offset and OffsetHigh
  void* event;
};

struct win32_find_dataw {
  dword file_attributes;
  filetime creation_time;
  filetime last_access_time;
  filetime last_write_time;
  dword file_size_high;
  dword file_size_low;
  dword reserved[2];
  wchar_t file_name[max_path];
  wchar_t alternate_file_name[14];
};

struct memorystatusex {
  dword length;
  dword memory_load;
  std::uint64_t total_phys;
  std::uint64_t avail_phys;
  std::uint64_t total_page_file;  // the commit limit: RAM and the page file together
  std::uint64_t avail_page_file;
  std::uint64_t total_virtual;
  std::uint64_t avail_virtual;
  std::uint64_t avail_extended_virtual;
};

}  // namespace os::win32
CULOAD_END_DETAIL

#endif
