#pragma once
#ifdef _WIN32

#include "win32_files.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline opened_library refused_by_loader(dword code) {
  constexpr struct {
    dword code;
    string_view words;
  } known[] = {
      {5, "access is denied, perhaps by a security policy"},
      {126, "a DLL that it imports was not found"},
      {127, "a DLL that it imports lacks a function"},
      {193, "it, or a DLL that it imports, is damaged or for another processor"},
      {1114, "its start-up code failed"},
      {1455, "the host's commit memory (RAM and page file) ran out, not the GPU's memory"}};
  std::string words = cat({"Windows error ", code});
  for (const auto& row : known) {
    if (row.code == code) words = cat({row.words, " (", words, ")"});
  }
  return {nullptr, words, code == 8 || code == 1455};
}

/// Imports come from the DLL's own folder, the program's, the system's and those given to
/// AddDllDirectory: never from the current folder or PATH.
inline opened_library open_library(const std::string& path, bool /*global*/) {
  constexpr dword safe_search = 0x1100;
  constexpr dword no_dialogs = 0x8001;
  dword mode = 0;
  ::SetThreadErrorMode(no_dialogs, &mode);
  void* handle = ::LoadLibraryExW(system_path(path).c_str(), nullptr, safe_search);
  const dword code = ::GetLastError();
  ::SetThreadErrorMode(mode, nullptr);
  if (handle) return {handle, {}, false};
  return refused_by_loader(code);
}

inline void* find_symbol(void* handle, const char* name) {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HINSTANCE__*>(handle), name));
}

inline std::string module_file(HINSTANCE__* handle) {
  return without_long_prefix(filled(
      [&](wchar_t* buffer, dword size) { return ::GetModuleFileNameW(handle, buffer, size); }));
}

inline HINSTANCE__* existing_module(const wchar_t* name_or_address, dword flags) {
  constexpr dword no_reference = 2;
  HINSTANCE__* handle = nullptr;
  ::GetModuleHandleExW(flags | no_reference, name_or_address, &handle);
  return handle;
}

/// In load order. Of two DLLs with one name imports bind to the first, which GetModuleHandle may
/// not return.
inline std::vector<mapped_module> mapped_modules() {
  // Looked up, not declared: psapi.h declares it in another way for each PSAPI_VERSION.
  const auto enumerate = reinterpret_cast<int(__stdcall*)(void*, HINSTANCE__**, dword, dword*)>(
      find_symbol(existing_module(L"kernel32.dll", 0), "K32EnumProcessModules"));
  std::vector<HINSTANCE__*> handles;
  dword bytes = 256 * sizeof(void*);
  while (enumerate && bytes > handles.size() * sizeof(void*)) {
    handles.resize(bytes / sizeof(void*));
    if (enumerate(::GetCurrentProcess(), handles.data(), bytes, &bytes) == 0) return {};
  }
  std::vector<mapped_module> found;
  for (std::size_t i = 0; i < handles.size() && i < bytes / sizeof(void*); ++i) {
    const std::string path = module_file(handles[i]);
    found.push_back({path, std::string(file_name(path))});
  }
  return found;
}

inline std::string executable_path() { return module_file(nullptr); }

/// The file that `address` lies in; empty if there is none.
inline std::string module_path(const void* address) {
  constexpr dword from_address = 4;
  HINSTANCE__* handle = existing_module(static_cast<const wchar_t*>(address), from_address);
  return handle && address ? module_file(handle) : "";
}

/// Windows keeps a loaded file in place, under its whole path.
inline mapped_file file_of_module(const std::string& /*name*/) { return {}; }

inline version glibc_version() { return {}; }

inline std::string system_directory() {
  return filled([](wchar_t* buffer, dword size) { return ::GetSystemDirectoryW(buffer, size); });
}

/// The folders given to AddDllDirectory, with ';' between. No documented call lists them, so this
/// one is looked up, and may be absent.
inline std::string added_folders() {
  constexpr dword user_folders = 0x400;
  HINSTANCE__* ntdll = existing_module(L"ntdll.dll", 0);
  const auto get = reinterpret_cast<long(__stdcall*)(const wchar_t*, dword, wchar_t**, wchar_t**)>(
      find_symbol(ntdll, "LdrGetDllPath"));
  const auto release =
      reinterpret_cast<void(__stdcall*)(wchar_t*)>(find_symbol(ntdll, "RtlReleasePath"));
  wchar_t* list = nullptr;
  wchar_t* unused = nullptr;
  if (!get || !release || get(L"cuload.dll", user_folders, &list, &unused) != 0 || !list) return {};
  std::string folders = narrow(list);
  release(list);
  return folders;
}

/// Where `open_library` finds an import, besides the DLL's own folder.
inline strings loader_directories() {
  strings folders = {std::string(parent(executable_path()))};
  const std::string added = added_folders();
  for (const string_view folder : split(added, ";")) folders.emplace_back(folder);
  folders.push_back(system_directory());
  return folders;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
