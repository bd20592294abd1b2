// The records and constants of 64-bit ELF, under the specification's names in lower case, since
// <elf.h> defines the upper-case ones as macros. tests/specifications/elf.cpp compares the two.
//
// Specified by the System V gABI, in "Object Files" and "Program Loading and Dynamic Linking".
// Symbol versions are in the Linux Standard Base, in "Symbol Versioning". See also elf(5).
#pragma once

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL
namespace elf {

// The file header

inline constexpr string_view magic = "\177ELF";

/// The bytes of e_ident, each under the name of its index. They are the same in every class.
struct identification {
  char ei_mag[4];
  std::uint8_t ei_class;
  std::uint8_t ei_data;
  std::uint8_t ei_version;
  std::uint8_t ei_osabi;
  std::uint8_t ei_abiversion;
  std::uint8_t ei_pad[7];
};

struct elf64_ehdr {
  identification e_ident;
  std::uint16_t e_type;
  std::uint16_t e_machine;
  std::uint32_t e_version;
  std::uint64_t e_entry;
  std::uint64_t e_phoff;
  std::uint64_t e_shoff;
  std::uint32_t e_flags;
  std::uint16_t e_ehsize;
  std::uint16_t e_phentsize;
  std::uint16_t e_phnum;
  std::uint16_t e_shentsize;
  std::uint16_t e_shnum;
  std::uint16_t e_shstrndx;
};
static_assert(sizeof(elf64_ehdr) == 64);

inline constexpr std::size_t sizeof_elf32_ehdr = 52;

inline constexpr std::uint8_t elfclass32 = 1;
inline constexpr std::uint8_t elfclass64 = 2;
inline constexpr std::uint8_t elfdata2lsb = 1;
inline constexpr std::uint8_t elfdata2msb = 2;
inline constexpr std::uint8_t ev_current = 1;
inline constexpr std::uint8_t elfosabi_none = 0;
inline constexpr std::uint8_t elfosabi_gnu = 3;
inline constexpr std::uint16_t et_exec = 2;
inline constexpr std::uint16_t et_dyn = 3;
inline constexpr std::uint16_t em_cuda = 190;  // the host processors are in os/processor.hpp

// Segments

struct elf64_phdr {
  std::uint32_t p_type;
  std::uint32_t p_flags;
  std::uint64_t p_offset;
  std::uint64_t p_vaddr;
  std::uint64_t p_paddr;
  std::uint64_t p_filesz;
  std::uint64_t p_memsz;
  std::uint64_t p_align;
};
static_assert(sizeof(elf64_phdr) == 56);

inline constexpr std::uint32_t pt_load = 1;
inline constexpr std::uint32_t pt_dynamic = 2;
inline constexpr std::uint32_t pf_x = 0x1;
inline constexpr std::uint32_t pf_w = 0x2;

// Sections

struct elf64_shdr {
  std::uint32_t sh_name;
  std::uint32_t sh_type;
  std::uint64_t sh_flags;
  std::uint64_t sh_addr;
  std::uint64_t sh_offset;
  std::uint64_t sh_size;
  std::uint32_t sh_link;
  std::uint32_t sh_info;
  std::uint64_t sh_addralign;
  std::uint64_t sh_entsize;
};
static_assert(sizeof(elf64_shdr) == 64);

inline constexpr std::uint32_t sht_progbits = 1;
inline constexpr std::uint32_t sht_symtab = 2;
inline constexpr std::uint32_t sht_nobits = 8;
inline constexpr std::uint64_t shf_alloc = 0x2;
inline constexpr std::uint64_t shf_execinstr = 0x4;
inline constexpr std::uint16_t shn_undef = 0;
inline constexpr std::uint16_t shn_xindex = 0xFFFF;

// The dynamic section

struct elf64_dyn {
  std::int64_t d_tag;
  std::uint64_t d_val;  // or d_ptr
};
static_assert(sizeof(elf64_dyn) == 16);

inline constexpr std::int64_t dt_null = 0;
inline constexpr std::int64_t dt_needed = 1;
inline constexpr std::int64_t dt_pltrelsz = 2;
inline constexpr std::int64_t dt_hash = 4;
inline constexpr std::int64_t dt_strtab = 5;
inline constexpr std::int64_t dt_symtab = 6;
inline constexpr std::int64_t dt_rela = 7;
inline constexpr std::int64_t dt_relasz = 8;
inline constexpr std::int64_t dt_relaent = 9;
inline constexpr std::int64_t dt_init = 12;
inline constexpr std::int64_t dt_fini = 13;
inline constexpr std::int64_t dt_soname = 14;
inline constexpr std::int64_t dt_rpath = 15;
inline constexpr std::int64_t dt_pltrel = 20;
inline constexpr std::int64_t dt_jmprel = 23;
inline constexpr std::int64_t dt_init_array = 25;
inline constexpr std::int64_t dt_fini_array = 26;
inline constexpr std::int64_t dt_init_arraysz = 27;
inline constexpr std::int64_t dt_fini_arraysz = 28;
inline constexpr std::int64_t dt_runpath = 29;
inline constexpr std::int64_t dt_relrsz = 35;
inline constexpr std::int64_t dt_relr = 36;
inline constexpr std::int64_t dt_gnu_hash = 0x6FFFFEF5;
inline constexpr std::int64_t dt_versym = 0x6FFFFFF0;
inline constexpr std::int64_t dt_relacount = 0x6FFFFFF9;
inline constexpr std::int64_t dt_flags_1 = 0x6FFFFFFB;
inline constexpr std::int64_t dt_verdef = 0x6FFFFFFC;
inline constexpr std::int64_t dt_verneed = 0x6FFFFFFE;
inline constexpr std::int64_t dt_auxiliary = 0x7FFFFFFD;
inline constexpr std::int64_t dt_filter = 0x7FFFFFFF;

inline constexpr std::uint64_t df_1_noopen = 0x00000040;
inline constexpr std::uint64_t df_1_nodeflib = 0x00000800;
inline constexpr std::uint64_t df_1_pie = 0x08000000;

struct elf64_rela {
  std::uint64_t r_offset;
  std::uint64_t r_info;
  std::int64_t r_addend;
};
static_assert(sizeof(elf64_rela) == 24);

// Symbols

struct elf64_sym {
  std::uint32_t st_name;
  std::uint8_t st_info;
  std::uint8_t st_other;
  std::uint16_t st_shndx;
  std::uint64_t st_value;
  std::uint64_t st_size;
};
static_assert(sizeof(elf64_sym) == 24);

constexpr unsigned elf64_st_bind(unsigned st_info) { return st_info >> 4U; }
constexpr unsigned elf64_st_type(unsigned st_info) { return st_info & 0xFU; }

inline constexpr unsigned stb_local = 0;
inline constexpr unsigned stb_global = 1;
inline constexpr unsigned stt_func = 2;
inline constexpr std::uint32_t stn_undef = 0;

/// The type of each bucket and each link of a chain, in both kinds of hash table.
using elf64_word = std::uint32_t;

/// DT_HASH. The buckets follow, and then the chain, with one link for each symbol.
struct hash_header {
  elf64_word nbucket;
  elf64_word nchain;
};
static_assert(sizeof(hash_header) == 8);

/// DT_GNU_HASH, which only the GNU linker and glibc's loader define. A Bloom filter follows, then
/// the buckets, and then the hash of each symbol from `symoffset` on.
struct gnu_hash_header {
  elf64_word nbuckets;
  elf64_word symoffset;
  elf64_word bloom_size;
  elf64_word bloom_shift;
};
static_assert(sizeof(gnu_hash_header) == 16);

using gnu_bloom_word = std::uint64_t;

/// Replaces the lowest bit of the last hash in a bucket.
inline constexpr elf64_word gnu_hash_end_of_chain = 1;

// Symbol versions. Each `aux` and `next` is a distance in bytes from the start of its own record.

struct elf64_verneed {
  std::uint16_t vn_version;
  std::uint16_t vn_cnt;
  std::uint32_t vn_file;
  std::uint32_t vn_aux;
  std::uint32_t vn_next;
};
static_assert(sizeof(elf64_verneed) == 16);

struct elf64_vernaux {
  std::uint32_t vna_hash;
  std::uint16_t vna_flags;
  std::uint16_t vna_other;
  std::uint32_t vna_name;
  std::uint32_t vna_next;
};
static_assert(sizeof(elf64_vernaux) == 16);

struct elf64_verdef {
  std::uint16_t vd_version;
  std::uint16_t vd_flags;
  std::uint16_t vd_ndx;
  std::uint16_t vd_cnt;
  std::uint32_t vd_hash;
  std::uint32_t vd_aux;
  std::uint32_t vd_next;
};
static_assert(sizeof(elf64_verdef) == 20);

struct elf64_verdaux {
  std::uint32_t vda_name;
  std::uint32_t vda_next;
};
static_assert(sizeof(elf64_verdaux) == 8);

using elf64_versym = std::uint16_t;

inline constexpr std::uint16_t ver_flg_weak = 0x2;
inline constexpr elf64_versym ver_ndx_local = 0;
inline constexpr elf64_versym ver_ndx_global = 1;

/// The index in a versym, without the bit that marks a hidden symbol.
constexpr elf64_versym version_index(elf64_versym versym) {
  constexpr unsigned versym_version = 0x7FFF;
  return static_cast<elf64_versym>(versym & versym_version);
}

}  // namespace elf
CULOAD_END_DETAIL
