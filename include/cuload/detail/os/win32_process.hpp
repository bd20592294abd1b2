#pragma once
#ifdef _WIN32

#include "win32_loader.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline bool is_privileged() { return false; }

inline std::optional<std::string> variable(const std::string& name) {
  const std::wstring wide = widen(name);
  if (::GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0) return std::nullopt;
  return filled([&](wchar_t* buffer, dword size) {
    return ::GetEnvironmentVariableW(wide.c_str(), buffer, size);
  });
}

inline strings variable_names(string_view prefix) {
  strings names;
  wchar_t* block = ::GetEnvironmentStringsW();
  for (const wchar_t* entry = block; entry && *entry;
       entry += std::wstring_view(entry).size() + 1) {
    const std::string text = narrow(entry);
    if (same_name(string_view(text).substr(0, prefix.size()), prefix)) {
      names.push_back(text.substr(0, text.find('=')));
    }
  }
  if (block) ::FreeEnvironmentStringsW(block);
  return names;
}

inline std::uint32_t process_id() { return ::GetCurrentProcessId(); }

inline std::string process_name(std::uint32_t pid) {
  constexpr dword query_limited = 0x1000;
  void* process = ::OpenProcess(query_limited, 0, pid);
  if (!process) return {};
  const std::string path = filled([&](wchar_t* buffer, dword size) {
    dword length = size;
    return ::QueryFullProcessImageNameW(process, 0, buffer, &length) != 0 ? length : size;
  });
  ::CloseHandle(process);
  return std::string(file_name(path));
}

/// Windows has no earlier notice of exit than atexit, which the caller uses too.
template <void (*Callback)()>
void before_exit() {}

inline bool has_address_sanitizer() { return false; }
inline version kernel_module_version() { return {}; }
inline std::vector<device_node> device_nodes() { return {}; }

/// Commit memory, which is what runs out on Windows: RAM and the page file together.
inline host_memory read_host_memory() {
  struct {
    dword length, load;
    std::uint64_t physical[2], commit_total, commit_available, virtual_space[3];
  } status = {};
  status.length = sizeof status;
  host_memory memory;
  // Looked up, not declared: the tag of its struct differs among SDKs.
  const auto ask = reinterpret_cast<int(__stdcall*)(void*)>(
      find_symbol(existing_module(L"kernel32.dll", 0), "GlobalMemoryStatusEx"));
  if (ask && ask(&status) != 0) {
    memory.total = status.commit_total;
    memory.available = status.commit_available;
  }
  return memory;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
