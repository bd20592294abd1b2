// The numbers of Win32 that cuload uses, under windows.h's names in lower case. They are defined on
// every platform, so that tables which mention them compile everywhere.
// tests/specifications/windows.cpp compares them with windows.h.
#pragma once

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL
namespace os::win32 {

using dword = unsigned long;

// GetLastError
inline constexpr int error_file_not_found = 2;
inline constexpr int error_path_not_found = 3;
inline constexpr int error_too_many_open_files = 4;
inline constexpr int error_access_denied = 5;
inline constexpr int error_not_enough_memory = 8;
inline constexpr int error_outofmemory = 14;
inline constexpr int error_no_more_files = 18;
inline constexpr int error_crc = 23;
inline constexpr int error_sharing_violation = 32;
inline constexpr int error_handle_eof = 38;
inline constexpr int error_unexp_net_err = 59;
inline constexpr int error_netname_deleted = 64;
inline constexpr int error_sem_timeout = 121;
inline constexpr int error_mod_not_found = 126;
inline constexpr int error_proc_not_found = 127;
inline constexpr int error_bad_exe_format = 193;
inline constexpr int error_directory = 267;
inline constexpr int error_dll_init_failed = 1114;
inline constexpr int error_io_device = 1117;
inline constexpr int error_no_system_resources = 1450;
inline constexpr int error_commitment_limit = 1455;

// Files
inline constexpr dword max_path = 260;
inline constexpr dword generic_read = 0x80000000;
inline constexpr dword file_share_read = 0x1;
inline constexpr dword file_share_write = 0x2;
inline constexpr dword file_share_delete = 0x4;
inline constexpr dword open_existing = 3;
inline constexpr dword file_flag_backup_semantics = 0x02000000;  // lets a directory be opened
inline constexpr dword file_type_disk = 1;
inline constexpr dword file_attribute_directory = 0x10;
inline constexpr dword file_name_normalized = 0;

// The loader
inline constexpr dword load_library_search_dll_load_dir = 0x100;
inline constexpr dword load_library_search_user_dirs = 0x400;
inline constexpr dword load_library_search_default_dirs = 0x1000;
inline constexpr dword sem_failcriticalerrors = 0x1;
inline constexpr dword sem_noopenfileerrorbox = 0x8000;
inline constexpr dword get_module_handle_ex_flag_unchanged_refcount = 0x2;
inline constexpr dword get_module_handle_ex_flag_from_address = 0x4;

// Processes and text
inline constexpr dword process_query_limited_information = 0x1000;
inline constexpr unsigned cp_utf8 = 65001;

}  // namespace os::win32
CULOAD_END_DETAIL
