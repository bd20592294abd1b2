// The version that is compiled into an ELF file. The catalog says where each library has it.
//
// A number counts only if it has the major of the SONAME, and is the only such number there. So a
// release that is compiled in some new way gives no version, rather than a wrong one.
#pragma once

#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/formats/elf/functions.hpp>
#include <cuload/detail/formats/native.hpp>

CULOAD_BEGIN_DETAIL

/// The CUDA release of a level of CUPTI's API, if it has this major. From CUDA 13 on a level is
/// 10000 * major + 100 * minor + a count of updates, which is not the release's patch number.
inline version release_of_api_level(int level, int major) {
  // From cupti_version.h. CUDA 12.0 and 12.1 both kept the level of 11.8, so they have no row.
  constexpr int last_counted_major = 12;
  constexpr std::pair<int, int> minors_by_level[] = {{20, 2}, {21, 3}, {22, 4}, {23, 5},
                                                     {24, 6}, {26, 8}, {27, 9}, {28, 9}};
  if (level / 10000 == major) return version{major, level % 10000 / 100};
  if (major != last_counted_major) return {};
  for (const auto& [counted, minor] : minors_by_level) {
    if (counted == level) return version{major, minor};
  }
  return {};
}

/// `number` as a version with this major; unknown if it cannot be one.
inline version unpack_version(std::uint32_t number, catalog::packing written_as, int major) {
  using catalog::packing;
  constexpr std::uint32_t largest = 999'999;
  if (number > largest) return {};
  const int packed = static_cast<int>(number);
  if (written_as == packing::api_level) return release_of_api_level(packed, major);
  if (packed / 10000 == major) {
    if (written_as != packing::ten_thousands && written_as != packing::either) return {};
    return version{major, packed % 10000 / 100, packed % 100};
  }
  if (packed / 1000 != major || written_as == packing::ten_thousands) return {};
  if (written_as != packing::cuda_number) return version{major, packed % 1000 / 100, packed % 100};
  if (packed % 10 != 0) return {};
  return version{major, packed % 1000 / 10};
}

inline version only_version_among(const vector<std::uint32_t>& numbers, catalog::packing written_as,
                                  int major) {
  version found;
  for (const std::uint32_t number : numbers) {
    const version unpacked = unpack_version(number, written_as, major);
    if (!unpacked.known()) continue;
    if (found.known() && found != unpacked) return {};
    found = unpacked;
  }
  return found;
}

/// For a function that stores the major and the minor, and has no other constant but its status.
inline version version_in_pair(vector<std::uint32_t> stored, int major) {
  constexpr std::uint32_t largest_minor = 99;
  const auto at_major = std::find(stored.begin(), stored.end(), static_cast<std::uint32_t>(major));
  if (at_major == stored.end()) return {};
  stored.erase(at_major);
  if (stored.empty()) return version{major, 0};  // Arm stores 0 from a register that is always 0
  if (stored.size() > 1 || stored[0] > largest_minor) return {};
  return version{major, static_cast<int>(stored[0])};
}

/// For text such as "Cuda compilation tools, release 12.9, V12.9.86", where the last word counts.
inline version version_after_words(reader& in, string_view words, int major) {
  constexpr std::uint64_t searched_size = 32U << 10U;
  constexpr std::size_t longest_rest = 32;
  const extent all = constants(in);
  version found;
  in.scan({all.offset, (std::min)(all.size, searched_size)}, words, words.size() + longest_rest,
          [&](std::uint64_t, string_view text) {
            const string_view line = text_before(text, '\0');
            found = leading_version(trim(line.substr(line.rfind(' ') + 1), "V"));
            return !found.known();
          });
  return found[0] == major ? found : version{};
}

inline version version_at_mark(reader& in, const image& file, const catalog::version_mark_row& mark,
                               int major) {
  using catalog::packing;
  if (mark.written_as == packing::text) return version_after_words(in, mark.at, major);
  const elf::code_range getter = elf::find_function(in, file, mark.at);
  if (mark.written_as == packing::major_and_minor) {
    return version_in_pair(elf::operands_in(in, file, getter).constants, major);
  }
  if (mark.written_as == packing::cuda_number) {
    return only_version_among(elf::constants_in_callees(in, file, getter), mark.written_as, major);
  }
  return only_version_among(elf::constants_in(in, file, getter), mark.written_as, major);
}

/// Unknown for a library with no mark.
inline version marked_version(reader& in, const image& file, const library_name& library) {
  // Before CUDA 11 a SONAME with a minor has all that a getter says, which is the CUDA release.
  constexpr int first_with_own_numbers = 11;
  const version in_soname = leading_version(library.abi);
  if (in_soname[0] <= 0 || (in_soname[1] >= 0 && in_soname[0] < first_with_own_numbers)) return {};
  for (const catalog::version_mark_row& mark : catalog::version_marks) {
    if (mark.library != library.name || (!mark.abi.empty() && mark.abi != library.abi)) continue;
    // In CUDA 11 each minor has a SONAME of its own, but not a level.
    if (mark.written_as == catalog::packing::api_level && in_soname[1] >= 0) return in_soname;
    return version_at_mark(in, file, mark, in_soname[0]);
  }
  return {};
}

CULOAD_END_DETAIL
