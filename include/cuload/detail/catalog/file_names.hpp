// How each platform spells the file name of a library. A name is a base, such as "libcublas.so" or
// "cublas64_", and a suffix, such as "12".
#pragma once

#include <cuload/detail/catalog/libraries.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

/// No CUDA major is this high. A DLL's suffix from here on is a major and a minor: "90" is 9.0.
inline constexpr int implausible_major = 90;

/// libSTEM.so.SUFFIX
struct so_names {
  static constexpr string_view minor_separator = ".";

  static string base(const entry& library) { return cat({"lib", library.stem, ".so"}); }
  static string prefix(string_view stem) { return cat({"lib", stem}); }

  static string file_name(string_view base_name, string_view suffix) {
    if (suffix.empty()) return base_name;
    return cat({base_name, ".", suffix});
  }

  static string part_file_name(string_view stem, string_view suffix) {
    return cat({"lib", stem, ".so.", suffix});
  }

  /// The suffix in what follows the base, if that is well formed.
  static optional<string_view> parse_suffix(string_view rest) {
    if (rest.empty()) return rest;
    if (rest[0] != '.' || !only(rest, dotted)) return std::nullopt;
    return rest.substr(1);
  }

  static bool starts_with_major(string_view) { return true; }

  /// No SONAME has three numbers, so such a suffix is that of one release's file.
  static version pinned_release(string_view suffix) {
    constexpr int first_year = 2000;  // CUPTI's file names contain a year, not its version
    const version release = version::parse(suffix);
    return release[2] >= 0 && release[0] < first_year ? release : version{};
  }
};

/// STEM64_SUFFIX.dll, with exceptions that the entries spell out.
struct dll_names {
  static constexpr string_view minor_separator = {};
  static constexpr string_view extension = ".dll";
  static constexpr string_view before_suffix = "64_";
  static constexpr string_view suffix_characters = "0123456789._";

  static string base(const entry& library) { return replaced(library.dll, "%", ""); }
  static string prefix(string_view stem) { return stem; }

  static string file_name(string_view base_name, string_view suffix) {
    return cat({base_name, suffix, extension});
  }

  static string part_file_name(string_view stem, string_view suffix) {
    return cat({stem, before_suffix, suffix, extension});
  }

  static optional<string_view> parse_suffix(string_view rest) {
    if (!ends_with(lower(rest), extension)) return std::nullopt;
    rest.remove_suffix(extension.size());
    if (!only(rest, suffix_characters)) return std::nullopt;
    return rest;
  }

  /// "12" is a major; "110" and "92" are a major and a minor.
  static bool starts_with_major(string_view suffix) {
    return suffix.size() <= 2 && leading_number(suffix) < implausible_major;
  }

  static version pinned_release(string_view) { return {}; }
};

using native_names = os::for_this_platform<so_names, dll_names>;

inline string file_name(string_view base, string_view abi) {
  return native_names::file_name(base, abi);
}

/// "libSTEM.so.ABI" or "STEM64_ABI.dll".
inline string part_file_name(string_view stem, string_view abi,
                             os::platform platform = os::this_platform) {
  using function = string (*)(string_view, string_view);
  constexpr os::per_platform<function> spell = {so_names::part_file_name,
                                                dll_names::part_file_name};
  return spell.on(platform)(stem, abi);
}

/// What the names of its files start with: "libcudnn_" for a pattern, otherwise the base.
inline string file_prefix(const entry& library) {
  return library.is_pattern ? native_names::prefix(library.stem) : native_names::base(library);
}

/// "12.9", or "129" on Windows. Where the minor is unknown, it is how those start: "12." or "12".
inline string minor_suffix(const version& release) {
  string suffix = cat({release[0], native_names::minor_separator});
  if (release[1] >= 0) suffix += cat({release[1]});
  return suffix;
}

}  // namespace catalog
CULOAD_END_DETAIL
