// What a file's own bytes say of its release, whatever its name and metadata say.
#pragma once

#include <cuload/detail/files/file_cache.hpp>
#include <cuload/detail/formats/elf/history.hpp>
#include <cuload/detail/formats/sha256.hpp>

#include "version_marks.hpp"

CULOAD_BEGIN_DETAIL

struct elf_evidence {
  /// Reading the version takes a few more blocks, so it is left out where a RECORD vouches.
  static constexpr bool is_always_read = false;

  static version own_version(reader& in, const library_file& file) {
    return marked_version(in, file.contents->headers, file.name);
  }
  static bool once_had_size(reader& in, std::uint64_t size) { return elf::once_had_size(in, size); }
  static bool was_edited_in_place(reader& in, const image& file) {
    return elf::has_remains_of_rpath(in, file);
  }
  static bool is_unstripped(reader& in) { return elf::is_unstripped(in); }
  static std::uint64_t program_size(reader& in) { return elf::program_size(in); }
};

/// A DLL states its version in its resources, so its layout need not be relied on.
struct dll_evidence {
  static constexpr bool is_always_read = true;

  static version own_version(reader& in, const library_file& file) {
    return resource_version(in, file.contents->headers);
  }
  static bool once_had_size(reader& /*in*/, std::uint64_t /*size*/) { return false; }
  static bool was_edited_in_place(reader& /*in*/, const image& /*file*/) { return false; }
  static bool is_unstripped(reader& /*in*/) { return false; }
  static std::uint64_t program_size(reader& in) {
    std::uint64_t total = 0;
    for (const section& part : native_sections(in)) total += part.range.size;
    return total;
  }
};

using file_evidence = os::for_this_platform<elf_evidence, dll_evidence>;

inline bool has_valid_contents(const library_file& file) { return file.contents && !file.error; }

inline version version_from_contents(file_cache& files, const library_file& file) {
  if (!has_valid_contents(file)) return {};
  return file_evidence::own_version(files.reader_of(*file.contents), file);
}

/// How a file compares with the size that its package recorded.
inline size_match compare_size(file_cache& files, const library_file& file,
                               std::uint64_t recorded) {
  // From a file with no symbols strip can still remove notes and comments.
  constexpr std::uint64_t largest_notes = 64U << 10U;
  if (recorded == 0 || !has_valid_contents(file)) return size_match::not_compared;
  const std::uint64_t size = file.contents->id.size;
  if (size == recorded) return size_match::equal;

  reader& in = files.reader_of(*file.contents);
  if (file_evidence::once_had_size(in, recorded)) return size_match::equal_before_edit;
  if (file_evidence::program_size(in) > recorded) return size_match::too_much_code;
  if (size + largest_notes < recorded) return size_match::less_unless_stripped;
  return size_match::unexplained;
}

/// Neighbouring releases may have one size, and differ in a few bytes. This reads all of a file of
/// the recorded size, so it is only for one that is small, or that there is reason to suspect.
inline bool digest_differs(file_cache& files, const library_file& file, string_view recorded) {
  if (recorded.size() != sha256::base64_size) return false;
  reader& in = files.reader_of(*file.contents);
  if (file_evidence::was_edited_in_place(in, file.contents->headers)) return false;
  return sha256::digest(in) != recorded;
}

CULOAD_END_DETAIL
