// Compiles only if the layouts of PE and COFF, and cuload's part of Win32, agree with windows.h.
#undef NOMINMAX
#include <windows.h>

#include <cuload/detail/formats/pe/layout.hpp>
#include <cuload/detail/os/os.hpp>

#include "compare.hpp"

namespace os = cuload::detail::os;
namespace pe = cuload::detail::pe;
namespace win32 = cuload::detail::os::win32;

// PE and COFF

SAME_VALUE(pe::magic[0] | pe::magic[1] << 8, IMAGE_DOS_SIGNATURE);
SAME_VALUE(os::image_file_machine_unknown, IMAGE_FILE_MACHINE_UNKNOWN);
SAME_VALUE(os::image_file_machine_i386, IMAGE_FILE_MACHINE_I386);
SAME_VALUE(os::image_file_machine_amd64, IMAGE_FILE_MACHINE_AMD64);
SAME_VALUE(os::image_file_machine_arm64, IMAGE_FILE_MACHINE_ARM64);
SAME_VALUE(pe::image_file_dll, IMAGE_FILE_DLL);
SAME_VALUE(pe::image_directory_entry_export, IMAGE_DIRECTORY_ENTRY_EXPORT);
SAME_VALUE(pe::image_directory_entry_import, IMAGE_DIRECTORY_ENTRY_IMPORT);
SAME_VALUE(pe::image_directory_entry_resource, IMAGE_DIRECTORY_ENTRY_RESOURCE);
SAME_VALUE(pe::image_directory_entry_delay_import, IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT);
SAME_VALUE(pe::image_nt_optional_hdr64_magic, IMAGE_NT_OPTIONAL_HDR64_MAGIC);
SAME_VALUE(pe::image_nt_signature, IMAGE_NT_SIGNATURE);
SAME_VALUE(pe::import_object_hdr_sig2, IMPORT_OBJECT_HDR_SIG2);
SAME_VALUE(pe::image_sizeof_symbol, IMAGE_SIZEOF_SYMBOL);
SAME_VALUE(pe::sizeof_image_symbol_ex, sizeof(IMAGE_SYMBOL_EX));
SAME_VALUE(pe::image_sizeof_short_name, IMAGE_SIZEOF_SHORT_NAME);
SAME_VALUE(pe::image_scn_cnt_code, IMAGE_SCN_CNT_CODE);
SAME_VALUE(pe::image_scn_cnt_initialized_data, IMAGE_SCN_CNT_INITIALIZED_DATA);
SAME_VALUE(pe::image_ordinal_flag64, IMAGE_ORDINAL_FLAG64);
SAME_SIZE(pe::image_thunk_data64, IMAGE_THUNK_DATA64);

namespace check_image_dos_header {
using ours = pe::image_dos_header;
using theirs = IMAGE_DOS_HEADER;
SAME_SIZE(ours, theirs);
SAME_FIELD(e_magic, e_magic);
SAME_FIELD(e_lfanew, e_lfanew);
}  // namespace check_image_dos_header

namespace check_image_file_header {
using ours = pe::image_file_header;
using theirs = IMAGE_FILE_HEADER;
SAME_SIZE(ours, theirs);
SAME_FIELD(machine, Machine);
SAME_FIELD(number_of_sections, NumberOfSections);
SAME_FIELD(time_date_stamp, TimeDateStamp);
SAME_FIELD(pointer_to_symbol_table, PointerToSymbolTable);
SAME_FIELD(number_of_symbols, NumberOfSymbols);
SAME_FIELD(size_of_optional_header, SizeOfOptionalHeader);
SAME_FIELD(characteristics, Characteristics);
}  // namespace check_image_file_header

namespace check_image_data_directory {
using ours = pe::image_data_directory;
using theirs = IMAGE_DATA_DIRECTORY;
SAME_SIZE(ours, theirs);
SAME_FIELD(virtual_address, VirtualAddress);
SAME_FIELD(size, Size);
}  // namespace check_image_data_directory

namespace check_image_optional_header64 {
using ours = pe::image_optional_header64;
using theirs = IMAGE_OPTIONAL_HEADER64;
SAME_SIZE(ours, theirs);
SAME_FIELD(magic, Magic);
SAME_FIELD(major_linker_version, MajorLinkerVersion);
SAME_FIELD(minor_linker_version, MinorLinkerVersion);
SAME_FIELD(size_of_code, SizeOfCode);
SAME_FIELD(size_of_initialized_data, SizeOfInitializedData);
SAME_FIELD(size_of_uninitialized_data, SizeOfUninitializedData);
SAME_FIELD(address_of_entry_point, AddressOfEntryPoint);
SAME_FIELD(base_of_code, BaseOfCode);
SAME_FIELD(image_base, ImageBase);
SAME_FIELD(section_alignment, SectionAlignment);
SAME_FIELD(file_alignment, FileAlignment);
SAME_FIELD(major_operating_system_version, MajorOperatingSystemVersion);
SAME_FIELD(minor_operating_system_version, MinorOperatingSystemVersion);
SAME_FIELD(major_image_version, MajorImageVersion);
SAME_FIELD(minor_image_version, MinorImageVersion);
SAME_FIELD(major_subsystem_version, MajorSubsystemVersion);
SAME_FIELD(minor_subsystem_version, MinorSubsystemVersion);
SAME_FIELD(win32_version_value, Win32VersionValue);
SAME_FIELD(size_of_image, SizeOfImage);
SAME_FIELD(size_of_headers, SizeOfHeaders);
SAME_FIELD(check_sum, CheckSum);
SAME_FIELD(subsystem, Subsystem);
SAME_FIELD(dll_characteristics, DllCharacteristics);
SAME_FIELD(size_of_stack_reserve, SizeOfStackReserve);
SAME_FIELD(size_of_stack_commit, SizeOfStackCommit);
SAME_FIELD(size_of_heap_reserve, SizeOfHeapReserve);
SAME_FIELD(size_of_heap_commit, SizeOfHeapCommit);
SAME_FIELD(loader_flags, LoaderFlags);
SAME_FIELD(number_of_rva_and_sizes, NumberOfRvaAndSizes);
SAME_FIELD(data_directory, DataDirectory);
}  // namespace check_image_optional_header64

namespace check_image_nt_headers64 {
using ours = pe::image_nt_headers64;
using theirs = IMAGE_NT_HEADERS64;
SAME_SIZE(ours, theirs);
SAME_FIELD(signature, Signature);
SAME_FIELD(file_header, FileHeader);
SAME_FIELD(optional_header, OptionalHeader);
}  // namespace check_image_nt_headers64

namespace check_anon_object_header_bigobj {
using ours = pe::anon_object_header_bigobj;
using theirs = ANON_OBJECT_HEADER_BIGOBJ;
SAME_SIZE(ours, theirs);
SAME_FIELD(sig1, Sig1);
SAME_FIELD(sig2, Sig2);
SAME_FIELD(version, Version);
SAME_FIELD(machine, Machine);
SAME_FIELD(time_date_stamp, TimeDateStamp);
SAME_FIELD(class_id, ClassID);
SAME_FIELD(size_of_data, SizeOfData);
SAME_FIELD(flags, Flags);
SAME_FIELD(meta_data_size, MetaDataSize);
SAME_FIELD(meta_data_offset, MetaDataOffset);
SAME_FIELD(number_of_sections, NumberOfSections);
SAME_FIELD(pointer_to_symbol_table, PointerToSymbolTable);
SAME_FIELD(number_of_symbols, NumberOfSymbols);
}  // namespace check_anon_object_header_bigobj

namespace check_image_section_header {
using ours = pe::image_section_header;
using theirs = IMAGE_SECTION_HEADER;
SAME_SIZE(ours, theirs);
SAME_FIELD(name, Name);
SAME_FIELD(virtual_size, Misc.VirtualSize);
SAME_FIELD(virtual_address, VirtualAddress);
SAME_FIELD(size_of_raw_data, SizeOfRawData);
SAME_FIELD(pointer_to_raw_data, PointerToRawData);
SAME_FIELD(pointer_to_relocations, PointerToRelocations);
SAME_FIELD(pointer_to_linenumbers, PointerToLinenumbers);
SAME_FIELD(number_of_relocations, NumberOfRelocations);
SAME_FIELD(number_of_linenumbers, NumberOfLinenumbers);
SAME_FIELD(characteristics, Characteristics);
}  // namespace check_image_section_header

namespace check_image_export_directory {
using ours = pe::image_export_directory;
using theirs = IMAGE_EXPORT_DIRECTORY;
SAME_SIZE(ours, theirs);
SAME_FIELD(characteristics, Characteristics);
SAME_FIELD(time_date_stamp, TimeDateStamp);
SAME_FIELD(major_version, MajorVersion);
SAME_FIELD(minor_version, MinorVersion);
SAME_FIELD(name, Name);
SAME_FIELD(base, Base);
SAME_FIELD(number_of_functions, NumberOfFunctions);
SAME_FIELD(number_of_names, NumberOfNames);
SAME_FIELD(address_of_functions, AddressOfFunctions);
SAME_FIELD(address_of_names, AddressOfNames);
SAME_FIELD(address_of_name_ordinals, AddressOfNameOrdinals);
}  // namespace check_image_export_directory

namespace check_image_import_descriptor {
using ours = pe::image_import_descriptor;
using theirs = IMAGE_IMPORT_DESCRIPTOR;
SAME_SIZE(ours, theirs);
SAME_FIELD(original_first_thunk, OriginalFirstThunk);
SAME_FIELD(time_date_stamp, TimeDateStamp);
SAME_FIELD(forwarder_chain, ForwarderChain);
SAME_FIELD(name, Name);
SAME_FIELD(first_thunk, FirstThunk);
}  // namespace check_image_import_descriptor

namespace check_image_delayload_descriptor {
using ours = pe::image_delayload_descriptor;
using theirs = IMAGE_DELAYLOAD_DESCRIPTOR;
SAME_SIZE(ours, theirs);
SAME_FIELD(attributes, Attributes);
SAME_FIELD(dll_name_rva, DllNameRVA);
SAME_FIELD(module_handle_rva, ModuleHandleRVA);
SAME_FIELD(import_address_table_rva, ImportAddressTableRVA);
SAME_FIELD(import_name_table_rva, ImportNameTableRVA);
SAME_FIELD(bound_import_address_table_rva, BoundImportAddressTableRVA);
SAME_FIELD(unload_information_table_rva, UnloadInformationTableRVA);
SAME_FIELD(time_date_stamp, TimeDateStamp);
}  // namespace check_image_delayload_descriptor

namespace check_image_import_by_name {
using ours = pe::image_import_by_name;
using theirs = IMAGE_IMPORT_BY_NAME;
SAME_SIZE(ours, theirs);
SAME_FIELD(hint, Hint);
SAME_FIELD(name, Name);
}  // namespace check_image_import_by_name

// Win32

SAME_VALUE(win32::error_file_not_found, ERROR_FILE_NOT_FOUND);
SAME_VALUE(win32::error_no_more_files, ERROR_NO_MORE_FILES);
SAME_VALUE(win32::error_crc, ERROR_CRC);
SAME_VALUE(win32::error_handle_eof, ERROR_HANDLE_EOF);
SAME_VALUE(win32::error_unexp_net_err, ERROR_UNEXP_NET_ERR);
SAME_VALUE(win32::error_netname_deleted, ERROR_NETNAME_DELETED);
SAME_VALUE(win32::error_sem_timeout, ERROR_SEM_TIMEOUT);
SAME_VALUE(win32::error_io_device, ERROR_IO_DEVICE);
SAME_VALUE(win32::error_path_not_found, ERROR_PATH_NOT_FOUND);
SAME_VALUE(win32::error_too_many_open_files, ERROR_TOO_MANY_OPEN_FILES);
SAME_VALUE(win32::error_access_denied, ERROR_ACCESS_DENIED);
SAME_VALUE(win32::error_not_enough_memory, ERROR_NOT_ENOUGH_MEMORY);
SAME_VALUE(win32::error_outofmemory, ERROR_OUTOFMEMORY);
SAME_VALUE(win32::error_sharing_violation, ERROR_SHARING_VIOLATION);
SAME_VALUE(win32::error_mod_not_found, ERROR_MOD_NOT_FOUND);
SAME_VALUE(win32::error_proc_not_found, ERROR_PROC_NOT_FOUND);
SAME_VALUE(win32::error_bad_exe_format, ERROR_BAD_EXE_FORMAT);
SAME_VALUE(win32::error_directory, ERROR_DIRECTORY);
SAME_VALUE(win32::error_dll_init_failed, ERROR_DLL_INIT_FAILED);
SAME_VALUE(win32::error_no_system_resources, ERROR_NO_SYSTEM_RESOURCES);
SAME_VALUE(win32::error_commitment_limit, ERROR_COMMITMENT_LIMIT);
SAME_VALUE(win32::max_path, MAX_PATH);
SAME_VALUE(win32::generic_read, GENERIC_READ);
SAME_VALUE(win32::file_share_read, FILE_SHARE_READ);
SAME_VALUE(win32::file_share_write, FILE_SHARE_WRITE);
SAME_VALUE(win32::file_share_delete, FILE_SHARE_DELETE);
SAME_VALUE(win32::open_existing, OPEN_EXISTING);
SAME_VALUE(win32::file_flag_backup_semantics, FILE_FLAG_BACKUP_SEMANTICS);
SAME_VALUE(win32::file_type_disk, FILE_TYPE_DISK);
SAME_VALUE(win32::file_attribute_directory, FILE_ATTRIBUTE_DIRECTORY);
SAME_VALUE(win32::file_name_normalized, FILE_NAME_NORMALIZED);
SAME_VALUE(win32::load_library_search_dll_load_dir, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
SAME_VALUE(win32::load_library_search_user_dirs, LOAD_LIBRARY_SEARCH_USER_DIRS);
SAME_VALUE(win32::load_library_search_default_dirs, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
SAME_VALUE(win32::sem_failcriticalerrors, SEM_FAILCRITICALERRORS);
SAME_VALUE(win32::sem_noopenfileerrorbox, SEM_NOOPENFILEERRORBOX);
SAME_VALUE(win32::get_module_handle_ex_flag_unchanged_refcount,
           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
SAME_VALUE(win32::get_module_handle_ex_flag_from_address, GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS);
SAME_VALUE(win32::process_query_limited_information, PROCESS_QUERY_LIMITED_INFORMATION);
SAME_VALUE(win32::cp_utf8, CP_UTF8);

namespace check_filetime {
using ours = win32::filetime;
using theirs = FILETIME;
SAME_SIZE(ours, theirs);
SAME_FIELD(low_date_time, dwLowDateTime);
SAME_FIELD(high_date_time, dwHighDateTime);
}  // namespace check_filetime

namespace check_by_handle_file_information {
using ours = win32::by_handle_file_information;
using theirs = BY_HANDLE_FILE_INFORMATION;
SAME_SIZE(ours, theirs);
SAME_FIELD(file_attributes, dwFileAttributes);
SAME_FIELD(creation_time, ftCreationTime);
SAME_FIELD(last_access_time, ftLastAccessTime);
SAME_FIELD(last_write_time, ftLastWriteTime);
SAME_FIELD(volume_serial_number, dwVolumeSerialNumber);
SAME_FIELD(file_size_high, nFileSizeHigh);
SAME_FIELD(file_size_low, nFileSizeLow);
SAME_FIELD(number_of_links, nNumberOfLinks);
SAME_FIELD(file_index_high, nFileIndexHigh);
SAME_FIELD(file_index_low, nFileIndexLow);
}  // namespace check_by_handle_file_information

namespace check_overlapped {
using ours = win32::overlapped;
using theirs = OVERLAPPED;
SAME_SIZE(ours, theirs);
SAME_FIELD(internal, Internal);
SAME_FIELD(internal_high, InternalHigh);
SAME_FIELD(offset, Pointer);
SAME_FIELD(event, hEvent);
}  // namespace check_overlapped

namespace check_win32_find_dataw {
using ours = win32::win32_find_dataw;
using theirs = WIN32_FIND_DATAW;
SAME_SIZE(ours, theirs);
SAME_FIELD(file_attributes, dwFileAttributes);
SAME_FIELD(creation_time, ftCreationTime);
SAME_FIELD(last_access_time, ftLastAccessTime);
SAME_FIELD(last_write_time, ftLastWriteTime);
SAME_FIELD(file_size_high, nFileSizeHigh);
SAME_FIELD(file_size_low, nFileSizeLow);
SAME_FIELD(file_name, cFileName);
SAME_FIELD(alternate_file_name, cAlternateFileName);
}  // namespace check_win32_find_dataw

namespace check_memorystatusex {
using ours = win32::memorystatusex;
using theirs = MEMORYSTATUSEX;
SAME_SIZE(ours, theirs);
SAME_FIELD(length, dwLength);
SAME_FIELD(memory_load, dwMemoryLoad);
SAME_FIELD(total_phys, ullTotalPhys);
SAME_FIELD(avail_phys, ullAvailPhys);
SAME_FIELD(total_page_file, ullTotalPageFile);
SAME_FIELD(avail_page_file, ullAvailPageFile);
SAME_FIELD(total_virtual, ullTotalVirtual);
SAME_FIELD(avail_virtual, ullAvailVirtual);
SAME_FIELD(avail_extended_virtual, ullAvailExtendedVirtual);
}  // namespace check_memorystatusex
