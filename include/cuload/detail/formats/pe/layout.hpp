// The records and constants of PE and COFF, under winnt.h's names in lower case, since windows.h
// defines the upper-case ones. tests/specifications/windows.cpp compares the two.
//
// Specified by Microsoft's "PE Format". An RVA is an address, counted from where the file is
// mapped.
#pragma once

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL
namespace pe {

// The headers. An image, which is a program or a DLL, starts with a DOS header that leads to the NT
// headers. An object starts with a file header. The section headers follow in both.

inline constexpr string_view magic = "MZ";

struct image_dos_header {
  std::uint16_t e_magic;
  std::uint16_t for_dos[29];
  std::uint32_t e_lfanew;  // the offset of the NT headers
};
static_assert(sizeof(image_dos_header) == 64);

struct image_file_header {
  std::uint16_t machine;  // the values are in os/processor.hpp
  std::uint16_t number_of_sections;
  std::uint32_t time_date_stamp;
  std::uint32_t pointer_to_symbol_table;
  std::uint32_t number_of_symbols;
  std::uint16_t size_of_optional_header;
  std::uint16_t characteristics;
};
static_assert(sizeof(image_file_header) == 20);

inline constexpr std::uint16_t image_file_dll = 0x2000;

struct image_data_directory {
  std::uint32_t virtual_address;
  std::uint32_t size;
};
static_assert(sizeof(image_data_directory) == 8);

inline constexpr std::uint32_t image_directory_entry_export = 0;
inline constexpr std::uint32_t image_directory_entry_import = 1;
inline constexpr std::uint32_t image_directory_entry_resource = 2;
inline constexpr std::uint32_t image_directory_entry_delay_import = 13;

struct image_optional_header64 {
  std::uint16_t magic;
  std::uint8_t major_linker_version;
  std::uint8_t minor_linker_version;
  std::uint32_t size_of_code;
  std::uint32_t size_of_initialized_data;
  std::uint32_t size_of_uninitialized_data;
  std::uint32_t address_of_entry_point;
  std::uint32_t base_of_code;
  std::uint64_t image_base;
  std::uint32_t section_alignment;
  std::uint32_t file_alignment;
  std::uint16_t major_operating_system_version;
  std::uint16_t minor_operating_system_version;
  std::uint16_t major_image_version;
  std::uint16_t minor_image_version;
  std::uint16_t major_subsystem_version;
  std::uint16_t minor_subsystem_version;
  std::uint32_t win32_version_value;
  std::uint32_t size_of_image;
  std::uint32_t size_of_headers;
  std::uint32_t check_sum;
  std::uint16_t subsystem;
  std::uint16_t dll_characteristics;
  std::uint64_t size_of_stack_reserve;
  std::uint64_t size_of_stack_commit;
  std::uint64_t size_of_heap_reserve;
  std::uint64_t size_of_heap_commit;
  std::uint32_t loader_flags;
  std::uint32_t number_of_rva_and_sizes;  // how many of the data directories the file has
  image_data_directory data_directory[16];
};
static_assert(sizeof(image_optional_header64) == 240);

inline constexpr std::uint16_t image_nt_optional_hdr64_magic = 0x20B;

struct image_nt_headers64 {
  std::uint32_t signature;
  image_file_header file_header;
  image_optional_header64 optional_header;
};
static_assert(sizeof(image_nt_headers64) == 264);

inline constexpr std::uint32_t image_nt_signature = 0x00004550;  // "PE\0\0"

/// In place of the file header, in an object that is compiled with /bigobj.
struct anon_object_header_bigobj {
  std::uint16_t sig1;  // image_file_machine_unknown
  std::uint16_t sig2;  // import_object_hdr_sig2
  std::uint16_t version;
  std::uint16_t machine;
  std::uint32_t time_date_stamp;
  std::uint8_t class_id[16];
  std::uint32_t size_of_data;
  std::uint32_t flags;
  std::uint32_t meta_data_size;
  std::uint32_t meta_data_offset;
  std::uint32_t number_of_sections;
  std::uint32_t pointer_to_symbol_table;
  std::uint32_t number_of_symbols;
};
static_assert(sizeof(anon_object_header_bigobj) == 56);

inline constexpr std::uint16_t import_object_hdr_sig2 = 0xFFFF;
inline constexpr std::uint16_t bigobj_version = 2;

// The string table follows the symbols, which have these sizes.
inline constexpr std::uint64_t image_sizeof_symbol = 18;
inline constexpr std::uint64_t sizeof_image_symbol_ex = 20;  // with /bigobj

// Sections

inline constexpr std::size_t image_sizeof_short_name = 8;

struct image_section_header {
  char name[image_sizeof_short_name];  // or "/" and a decimal offset into the string table
  std::uint32_t virtual_size;          // 0 in an object
  std::uint32_t virtual_address;
  std::uint32_t size_of_raw_data;  // rounded up, in an image
  std::uint32_t pointer_to_raw_data;
  std::uint32_t pointer_to_relocations;
  std::uint32_t pointer_to_linenumbers;
  std::uint16_t number_of_relocations;
  std::uint16_t number_of_linenumbers;
  std::uint32_t characteristics;
};
static_assert(sizeof(image_section_header) == 40);

inline constexpr std::uint32_t image_scn_cnt_code = 0x20;
inline constexpr std::uint32_t image_scn_cnt_initialized_data = 0x40;

// Exports

struct image_export_directory {
  std::uint32_t characteristics;
  std::uint32_t time_date_stamp;
  std::uint16_t major_version;
  std::uint16_t minor_version;
  std::uint32_t name;
  std::uint32_t base;
  std::uint32_t number_of_functions;
  std::uint32_t number_of_names;
  std::uint32_t address_of_functions;
  std::uint32_t address_of_names;  // an array of RVAs, sorted by name
  std::uint32_t address_of_name_ordinals;
};
static_assert(sizeof(image_export_directory) == 40);

using rva = std::uint32_t;

// Imports. Each table has a descriptor for each DLL, and ends with one that has no name.

struct image_import_descriptor {
  std::uint32_t original_first_thunk;  // the import lookup table
  std::uint32_t time_date_stamp;
  std::uint32_t forwarder_chain;
  std::uint32_t name;
  std::uint32_t first_thunk;  // the import address table: the same, until the loader fills it in
};
static_assert(sizeof(image_import_descriptor) == 20);

struct image_delayload_descriptor {
  std::uint32_t attributes;
  std::uint32_t dll_name_rva;
  std::uint32_t module_handle_rva;
  std::uint32_t import_address_table_rva;
  std::uint32_t import_name_table_rva;  // the import lookup table
  std::uint32_t bound_import_address_table_rva;
  std::uint32_t unload_information_table_rva;
  std::uint32_t time_date_stamp;
};
static_assert(sizeof(image_delayload_descriptor) == 32);

/// An entry of an import lookup table: an ordinal, the RVA of an image_import_by_name, or the 0
/// that ends the table.
using image_thunk_data64 = std::uint64_t;

inline constexpr image_thunk_data64 image_ordinal_flag64 = 1ULL << 63U;

struct image_import_by_name {
  std::uint16_t hint;
  char name[1];  // the rest follows
};

}  // namespace pe
CULOAD_END_DETAIL
