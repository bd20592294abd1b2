// The DLLs that this process has loaded, on Windows.
#pragma once
#ifdef _WIN32

#include "files.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline void* find_symbol(void* handle, const char* name) {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<win32::hmodule>(handle), name));
}

/// Null if there is no such module. It loads nothing.
inline win32::hmodule existing_module(const wchar_t* name_or_address, dword flags) {
  win32::hmodule module = nullptr;
  ::GetModuleHandleExW(flags | win32::get_module_handle_ex_flag_unchanged_refcount, name_or_address,
                       &module);
  return module;
}

/// A function of one of Windows' own DLLs, for those that cannot be declared. Null if it is absent.
template <class Pointer>
Pointer system_function(const wchar_t* dll, const char* name) {
  return reinterpret_cast<Pointer>(find_symbol(existing_module(dll, 0), name));
}

inline string module_file(win32::hmodule module) {
  return without_long_prefix(text_from(
      [&](wchar_t* buffer, dword size) { return ::GetModuleFileNameW(module, buffer, size); }));
}

inline vector<win32::hmodule> module_handles() {
  // psapi.h declares it in another way for each PSAPI_VERSION.
  using enum_process_modules = int(__stdcall*)(void*, win32::hmodule*, dword, dword*);
  const auto enumerate =
      system_function<enum_process_modules>(L"kernel32.dll", "K32EnumProcessModules");
  if (!enumerate) return {};

  // Another thread may load more between two calls, so ask until the list fits.
  constexpr std::size_t first_guess = 256;
  vector<win32::hmodule> handles;
  handles.resize(first_guess);
  for (bool complete = false; !complete;) {
    const auto size = static_cast<dword>(handles.size() * sizeof(void*));
    dword needed = 0;
    if (enumerate(::GetCurrentProcess(), handles.begin(), size, &needed) == 0) return {};
    handles.resize(needed / sizeof(void*));
    complete = needed <= size;
  }
  return handles;
}

/// In load order. Of two DLLs with one name imports bind to the first, which GetModuleHandle may
/// not return.
inline vector<process_module> mapped_modules() {
  vector<process_module> modules;
  for (win32::hmodule handle : module_handles()) {
    const string path = module_file(handle);
    modules.push_back({path, file_name(path)});
  }
  return modules;
}

inline string executable_path() { return module_file(nullptr); }

/// The file that `address` lies in; empty if there is none.
inline string module_path(const void* address) {
  if (!address) return {};
  win32::hmodule module = existing_module(static_cast<const wchar_t*>(address),
                                          win32::get_module_handle_ex_flag_from_address);
  if (!module) return {};
  return module_file(module);
}

/// There is nothing to add to a module's name: it is a whole path, and Windows keeps the file
/// there.
inline mapped_file file_of_module(const string& /*name*/) { return {}; }

}  // namespace os
CULOAD_END_DETAIL

#endif
