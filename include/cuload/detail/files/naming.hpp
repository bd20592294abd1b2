// What a library's name means to the system loader. ELF goes by the SONAME inside the file, and
// Windows by the file's name.
#pragma once

#include <cuload/detail/catalog/layouts.hpp>

#include "library_file.hpp"

CULOAD_BEGIN_DETAIL

struct elf_naming {
  /// The name by which importers ask for a valid file.
  static string_view soname_of(const library_file& file) { return file.contents->headers.soname; }

  /// Whether the system supplies `soname` without a file that could be looked for.
  static bool is_built_in(string_view soname) {
    if (has_word(catalog::glibc_parts, soname)) return true;
    const bool is_musl = soname == "libc.so" || starts_with(soname, "libc.musl");
    return is_musl && !os::glibc_version().known();
  }

  /// Whether this is a name for the linker, such as "libcublas.so", and no file's SONAME.
  static bool is_link_name(const library_name& library) {
    return library.listed() && !library.soname.empty() && library.abi.empty();
  }

  /// Whether two names in one directory are one library to the loader.
  static bool are_aliases(const library_file& a, const library_file& b) {
    return a.is_same_file(b) && !has_misleading_name(a) && !has_misleading_name(b);
  }

  /// Why a valid file cannot go by the name that it has.
  static maybe_problem check_name(const library_file& file) {
    const string& soname = file.contents->headers.soname;
    if (soname.empty()) return problem_with(file, problem_kind::no_soname);
    if (!has_misleading_name(file)) return {};
    return problem_with(file, problem_kind::misnamed).with_found(soname);
  }

  /// Once a library is loaded, its file name no longer matters.
  static constexpr bool file_name_is_identity = false;

  /// The linker needs a shared object to link against, which may be an empty shell.
  static constexpr bool has_shells_for_linking = true;

  /// As libcublas.so.12.9.2, which the SONAME links to.
  static constexpr bool has_versioned_file_names = true;

  /// The SONAME has settled the major before anything is loaded.
  static bool contradicts_name(const library_name& /*library*/, const version& /*reported*/) {
    return false;
  }

  /// The version in a real file name, such as libcublas.so.12.9.2.10. In a wheel the name is only
  /// the SONAME.
  static version version_of(const library_file& requested) {
    const library_file& file = requested.original ? *requested.original : requested;
    const string_view name = os::file_name(file.is_link ? file.real_path() : file.path);
    const string_view suffix = catalog::suffix_of(name, file.name.base).value_or("");
    if (suffix == file.name.abi) return {};
    const version stated = leading_version(suffix);
    const bool is_a_year = stated[0] > 2000;  // as in CUPTI's file names
    return stated[1] < 0 || is_a_year ? version{} : stated;
  }

  /// The CUDA release that an installer has put in the name of a directory.
  static version cuda_of_install_directory(string_view /*directory*/) { return {}; }

  /// What NVIDIA's file names start with, and what all of them contain. Each start costs a pass
  /// over a file's constants.
  static constexpr string_view nvidia_prefixes[] = {"lib"};
  static constexpr string_view extension = ".so.";
};

struct dll_naming {
  static string_view soname_of(const library_file& file) { return os::file_name(file.path); }

  /// API sets.
  static bool is_built_in(string_view soname) {
    const string name = lower(soname);
    return starts_with(name, "api-ms-") || starts_with(name, "ext-ms-");
  }

  static bool is_link_name(const library_name& /*library*/) { return false; }

  static bool are_aliases(const library_file& /*a*/, const library_file& /*b*/) { return false; }

  /// Compares the file name with the name in the export table. NVIDIA renames some DLLs itself:
  /// nvrtc-builtins64_129.dll is nvrtc-builtins.dll inside.
  static maybe_problem check_name(const library_file& file) {
    const string& export_name = file.contents->headers.soname;
    if (export_name.empty() || !file.name.listed()) return {};
    const string base = lower(file.name.base);
    const string_view stem = trim(string_view(base).substr(0, base.rfind("64_")), "_");
    const library_name inside = catalog::identify(export_name);
    const bool has_other_abi = !inside.abi.empty() && inside.abi != file.name.abi;
    const bool is_other_library =
        inside.listed() && (inside.name != file.name.name || has_other_abi);
    if (starts_with(lower(export_name), stem) && !is_other_library) return {};
    return problem_with(file, problem_kind::misnamed).with_found(export_name);
  }

  static constexpr bool file_name_is_identity = true;

  /// Import libraries serve that purpose.
  static constexpr bool has_shells_for_linking = false;

  static constexpr bool has_versioned_file_names = false;

  /// Nothing but its name may have given a DLL's major, and people rename DLLs.
  static bool contradicts_name(const library_name& library, const version& reported) {
    const bool suffix_is_major = library.abi.size() <= 2;
    return suffix_is_major && reported[0] > 0 && !starts_with(library.abi, cat({reported[0]}));
  }

  static version version_of(const library_file& /*file*/) { return {}; }

  /// The bin\12.8 of cuDNN's installer, and the CUDA\v12.4 of a toolkit.
  static version cuda_of_install_directory(string_view directory) {
    const string parent = os::folded(os::file_name(os::parent(directory)));
    if (parent != "bin" && parent != "cuda") return {};
    return version::parse(trim(os::file_name(directory), "v"));
  }

  static constexpr string_view nvidia_prefixes[] = {"cu", "nv"};
  static constexpr string_view extension = ".dll";
};

using naming = os::for_this_platform<elf_naming, dll_naming>;

/// Why a valid file cannot be loaded as the library that its name claims.
inline maybe_problem check_file_name(const library_file& file) {
  if (file.contents->headers.is_program) return problem_with(file, problem_kind::executable);
  return naming::check_name(file);
}

CULOAD_END_DETAIL
