// Which file name, and which version, belongs to which CUDA.
#pragma once

#include <cuload/detail/base/constraint.hpp>
#include <cuload/detail/catalog/file_names.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

/// The newest major of `cuda` that is known to exist.
constexpr int newest_major(cuda_range cuda) {
  return (std::min)(cuda.last_major(), (std::max)(cuda.first_major(), newest_cuda));
}

/// The one major that `cuda` stands for; 0 if it has several.
constexpr int single_major(cuda_range cuda) {
  return cuda.first_major() == newest_major(cuda) ? cuda.first_major() : 0;
}

/// The releases that may be mixed with a library of `cuda`. From CUDA 11 on, any minor may.
constexpr cuda_range mixable_with(cuda_range cuda) {
  return cuda.last_major() < minor_compatibility_from ? cuda : cuda.whole_majors();
}

inline bool has_suffix(const file_name_row& row, string_view abi, os::platform platform) {
  const string_view suffix = row.suffix.on(platform);
  if (suffix.empty()) return false;
  if (!row.last_dll.known()) return suffix == abi;
  const version number = version::parse(abi);
  return version::parse(suffix) <= number && number <= row.last_dll;
}

/// The CUDA major in a suffix that is one: "14", or NVRTC's "140_0" on Windows.
inline int major_in_suffix(string_view abi) {
  const auto number = static_cast<int>(leading_number(abi) % 10000);
  return contains(abi, "_") ? number / 10 : number;
}

/// The CUDA releases that have `library` under the suffix `abi`. Empty if none is known to.
inline optional<cuda_range> cuda_of(const entry& library, string_view abi,
                                    os::platform platform = os::this_platform) {
  if (!library.follows_cuda) return cuda_range{};
  for (const file_name_row& row : library.file_names) {
    if (has_suffix(row, abi, platform)) return row.cuda;
  }
  const int future = major_in_suffix(abi);
  // The newest major may yet get a DLL that is named by a later minor, as nppc64_133_0.dll was.
  const bool may_be_new = future > newest_cuda || (future == newest_cuda && contains(abi, "_"));
  if (library.suffix_is_cuda_major && may_be_new && future < implausible_major) {
    return cuda_range::of_major(future);
  }
  return std::nullopt;
}

/// The CUDA releases that have this version of `library`; all of them where that is not known.
inline cuda_range cuda_of(const entry& library, const version& found) {
  if (found[2] < 0) return {};
  for (const version_row& row : library.cuda_by_version) {
    if (row.from <= found && found < row.below) return row.cuda;
  }
  return {};
}

/// The suffixes that `library` has in those releases, newest first. "*" stands for a range of them.
inline strings suffixes(const entry& library, cuda_range cuda,
                        os::platform platform = os::this_platform) {
  if (library.is_driver) {
    const os::per_platform<string_view> suffix = {library.driver_suffix, ""};
    return {suffix.on(platform)};
  }
  strings found;
  for (const file_name_row& row : library.file_names) {
    const string_view suffix = row.suffix.on(platform);
    if (suffix.empty() || !row.cuda.overlaps(cuda)) continue;
    found.prepend(row.last_dll.known() ? "*" : suffix);
  }
  return found;
}

/// Whether that CUDA major may have a release of `library` that passes `rule`.
inline bool has_release(const entry& library, const constraint& rule, int cuda) {
  if (cuda == 0 || cuda > newest_cuda || !library.has_version) return true;
  if (!library.follows_cuda && library.majors.empty()) return true;
  const auto passes = [&](int number) { return rule.test(version{number}) != answer::no; };
  for (const major_row& row : library.majors) {
    if (row.cuda.has_major(cuda) && passes(row.number)) return true;
  }
  for (const file_name_row& row : library.file_names) {
    const version soname = leading_version(row.suffix.posix);
    if (soname.known() && row.cuda.has_major(cuda) && passes(soname[0])) return true;
  }
  return false;
}

/// `own`, widened to the CUDA of each major of the library that `rule` admits and `own` lacks. So
/// cuBLAS ">=12" reaches from CUDA 13 into 12, and cuDNN ">=9.0" does not.
inline cuda_range widened_by(cuda_range own, const entry& library, const constraint& rule) {
  cuda_range widened = own;
  const auto consider = [&](int number, cuda_range cuda) {
    if (number < 0 || cuda.overlaps(own.whole_majors())) return;
    if (rule.test(version{number}) == answer::no) return;
    widened = widened.joined_with(cuda).whole_majors();
  };
  for (const major_row& row : library.majors) consider(row.number, row.cuda);
  for (const file_name_row& row : library.file_names) {
    consider(leading_version(row.suffix.posix)[0], row.cuda);
  }
  return widened;
}

}  // namespace catalog
CULOAD_END_DETAIL
