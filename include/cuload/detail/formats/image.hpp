// What the ELF and PE parsers report of a library, in common terms.
#pragma once

#include <cuload/detail/failures/problem.hpp>

#include "reader.hpp"

CULOAD_BEGIN_DETAIL

struct section {
  string name;
  extent range;
  bool is_data = false;  // loaded, and not code
};

/// Turns an address into an offset in the file.
class address_map {
 public:
  void add(std::uint64_t address, extent range) { segments_.push_back({address, range}); }

  /// Where nothing is mapped, an offset past the end of any file, so that reading there fails.
  [[nodiscard]] std::uint64_t offset(std::uint64_t address) const {
    for (const segment& part : segments_) {
      const std::uint64_t distance = address - part.address;
      if (distance < part.range.size) return part.range.offset + distance;
    }
    return unmapped;
  }

 private:
  static constexpr std::uint64_t unmapped = 1ULL << 62U;  // leaves room to add to it

  struct segment {
    std::uint64_t address;
    extent range;
  };
  vector<segment> segments_;
};

/// A symbol version that a file needs of a library, such as GLIBC_2.28 of libc.so.6.
struct version_need {
  string library;
  string name;
  std::uint16_t index = 0;
};

struct imported_symbol {
  string name;
  std::size_t version = 0;  // the index of a version_need, or of no version
};

/// A library that the loader maps in front of the one that names it: DT_FILTER or DT_AUXILIARY.
struct filtee {
  string name;
  bool is_optional = false;  // DT_AUXILIARY
};

/// A library or a program.
struct image {
  bool is_program = false;
  string soname;                    // PE: the export name
  strings needed;                   // DT_NEEDED, or the imported DLLs
  strings delayed;                  // PE: those of `needed` that are loaded at the first call
  bool rpath_is_inherited = false;  // an RPATH, which also serves dependencies
  bool has_runpath = false;         // even an empty one turns every RPATH off for this file's needs
  bool skips_default_directories = false;  // DF_1_NODEFLIB
  bool refuses_dlopen = false;             // DF_1_NOOPEN
  /// The bits in which the address and the offset of some PT_LOAD differ. None may be within a
  /// page.
  std::uint64_t segment_displacements = 0;
  vector<filtee> filtees;
  vector<version_need> version_needs;
  strings versions_defined;
  vector<imported_symbol> imports;  // ELF: read at the first question about them
  bool has_read_imports = false;

  // Where in the file the tables lie; 0 for one that is absent.
  address_map addresses;
  std::uint64_t strings_at = 0;          // DT_STRTAB
  std::uint64_t rpath_at = 0;            // DT_RUNPATH, or else DT_RPATH
  std::uint64_t symbols_at = 0;          // DT_SYMTAB
  std::uint64_t symbol_versions_at = 0;  // DT_VERSYM
  std::uint64_t gnu_hash_at = 0;         // DT_GNU_HASH
  std::uint64_t hash_at = 0;             // DT_HASH
  std::uint64_t exports_at = 0;          // PE: the export directory
  vector<std::uint64_t> import_lists;    // PE: the lookup table for each of `needed`
  extent resources;                      // PE
};

/// Its RUNPATH or else its RPATH, as written.
inline string_view read_rpath(reader& in, const image& file, std::string& buffer) {
  return file.rpath_at == 0 ? "" : in.text_in_buffer(file.rpath_at, limits::rpath, buffer);
}

// The problems that every parser reports.

inline maybe_problem truncated(const reader& in, std::uint64_t expected) {
  return problem(problem_kind::truncated).with_found(in.size()).with_expected(expected);
}

/// The bytes make no sense, or could not be read.
inline maybe_problem damaged(const reader& in) {
  if (in.io_error()) return problem(problem_kind::cannot_read).with_error(in.io_error());
  return problem(problem_kind::damaged_tables);
}

inline maybe_problem damaged_if_failed(const reader& in) {
  if (in.failed()) return damaged(in);
  return {};
}

/// `format` selects the column of os::processors that `machine` is from. There, 0 means none.
inline maybe_problem other_processor(std::uint16_t machine, std::uint16_t os::processor::*format) {
  for (const os::processor& known : os::processors) {
    if (machine == 0 || known.*format != machine) continue;
    return problem(problem_kind::other_processor)
        .with_found(known.name)
        .with_expected(os::cpu.name);
  }
  return problem(problem_kind::unknown_processor).with_found(machine).with_expected(os::cpu.name);
}

CULOAD_END_DETAIL
