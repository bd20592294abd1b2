// The few Win32 functions that cuload calls. windows.h would bring 26,000 macros into every file
// that includes cuload. These declarations match its own, so it may come before or after.
#pragma once
#ifdef _WIN32

#include "types.hpp"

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
CULOAD_WIN32(int)
WideCharToMultiByte(unsigned, unsigned long, const wchar_t*, int, char*, int, const char*, int*);
using cuload_win32_procedure = std::intptr_t(__stdcall*)();
CULOAD_WIN32(cuload_win32_procedure) GetProcAddress(HINSTANCE__*, const char*);
#undef CULOAD_WIN32
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-redundant-declaration)

CULOAD_BEGIN_DETAIL
namespace os {

using dword = unsigned long;
inline constexpr unsigned utf8_code_page = 65001;

inline std::wstring widen(string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<std::size_t>(
      ::MultiByteToWideChar(utf8_code_page, 0, text.data(), size, wide.data(), size)));
  return wide;
}

inline std::string narrow(std::wstring_view wide) {
  std::string text(wide.size() * 3, '\0');
  const int size = static_cast<int>(wide.size());
  text.resize(static_cast<std::size_t>(::WideCharToMultiByte(
      utf8_code_page, 0, wide.data(), size, text.data(), size * 3, nullptr, nullptr)));
  return text;
}

/// Calls one of the functions that fill a buffer with text and return its length.
template <class Fill>
std::string filled(Fill fill) {
  for (const dword size : {512UL, 32768UL}) {
    std::wstring buffer(size, L'\0');
    const dword length = fill(buffer.data(), size);
    if (length < size) return narrow({buffer.data(), length});
  }
  return {};
}

}  // namespace os
CULOAD_END_DETAIL

#endif
