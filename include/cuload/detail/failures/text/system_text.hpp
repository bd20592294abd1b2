// What the operating system reports, in words.
#pragma once

#include <system_error>

#include <cuload/detail/os/os.hpp>
#include <cuload/detail/os/windows/constants.hpp>

CULOAD_BEGIN_DETAIL

/// POSIX has words of its own.
struct posix_text {
  static string error(int code) { return std::generic_category().message(code); }

  static string loader_refusal(const os::open_result& refusal) {
    if (refusal.system_text.empty()) return "dlopen failed";
    return refusal.system_text;
  }
};

/// Windows gives a number.
struct windows_text {
  static string numbered(int code) { return cat({"Windows error ", code}); }

  static string error(int code) {
    if (code == os::win32::error_access_denied) return "Access is denied";
    return numbered(code);
  }

  /// What an error means when it comes from LoadLibraryExW; empty for an unusual one.
  static constexpr string_view loader_meaning(int code) {
    namespace win32 = os::win32;
    // clang-format off
    switch (code) {
      case win32::error_access_denied: return "access is denied, perhaps by a security policy";
      case win32::error_mod_not_found: return "a DLL that it imports was not found";
      case win32::error_proc_not_found: return "a DLL that it imports lacks a function";
      case win32::error_bad_exe_format: return "it, or a DLL that it imports, is damaged or for another processor";
      case win32::error_dll_init_failed: return "its start-up code failed";
      case win32::error_commitment_limit: return "the host's commit memory (RAM and page file) ran out, not the GPU's memory";
      default: return {};
    }
    // clang-format on
  }

  static string loader_refusal(const os::open_result& refusal) {
    const string_view meaning = loader_meaning(refusal.code);
    if (meaning.empty()) return numbered(refusal.code);
    return cat({meaning, " (", numbered(refusal.code), ")"});
  }
};

using native_text = os::for_this_platform<posix_text, windows_text>;

inline string describe(const os::error& error) {
  switch (error.kind) {
    case os::error::missing: return "does not exist";
    case os::error::not_a_directory: return "is not a directory";
    case os::error::too_many_entries: return "has too many entries";
    case os::error::being_written: return "another program is writing it";
    case os::error::changed: return "it changed while it was being read";
    default: return native_text::error(error.code);
  }
}

/// Why the system loader refused a file.
inline string describe(const os::open_result& refusal) {
  return native_text::loader_refusal(refusal);
}

/// The processor that this process runs on, for a message.
constexpr string_view this_processor() {
  if (os::cpu.name.empty()) return "a processor that CUDA does not serve";
  return os::cpu.name;
}

CULOAD_END_DETAIL
