// What the catalog knows of one library. data/libraries.toml has the values.
#pragma once

#include <cuload/detail/catalog/generated/cuda.hpp>

#include "generated/releases.hpp"

CULOAD_BEGIN_DETAIL
namespace catalog {

/// The signature of the function that reports a version.
enum class version_query : std::uint8_t {
  none,
  property,     // f(0, 1 or 2, int* part)
  major_minor,  // f(int* major, int* minor)
  cuda_number,  // f(int* n), n = 1000 * major + 10 * minor
  nccl_number,  // f(int* n), n = 10000 * major + 100 * minor + patch; 1000 * major before 2.9
};

/// How the version of a library of the driver must compare with the loaded kernel module's.
enum class kernel_module_match : std::uint8_t {
  none,
  at_least,  // a newer library may run on an older module: forward compatibility
  exact,
};

/// Adjacent rows of a table.
template <const auto& Table>
struct rows_of {
  std::uint16_t first = 0;
  std::uint16_t count = 0;

  [[nodiscard]] constexpr auto begin() const { return Table + first; }
  [[nodiscard]] constexpr auto end() const { return begin() + count; }
  [[nodiscard]] constexpr bool empty() const { return count == 0; }
};

/// A list is words with spaces between. The name of a function is empty where there is none.
struct entry {
  packed_text name;
  packed_text title;                 // with no article: "CUDA runtime"
  bool title_takes_article = false;  // "the CUDA runtime"
  packed_text stem;                  // libSTEM.so
  packed_text dll;                   // % stands for the suffix; empty where Windows has none
  packed_text family;                // the library that it is a part of; empty for a head
  bool is_pattern = false;           // it stands for every file whose stem starts with `stem`

  // Its packages.
  packed_text wheel;             // its directory in a wheel
  packed_text package;           // on PyPI. A final "-cu" takes the CUDA major in every release
  packed_text old_package;       // if not empty, its package before `unsuffixed_wheels_from`
  version wheels_below;          // if known, the first release of its wheel that lacks the file
  bool serves_any_cuda = false;  // whichever CUDA its wheel is named for

  // Its headers.
  packed_text header;
  packed_text header_includes;        // those of other libraries
  bool header_is_standalone = false;  // it does not include the runtime's headers

  // Its releases.
  bool follows_cuda = false;           // its file name follows the CUDA release
  rows_of<all_file_names> file_names;  // oldest first
  bool suffix_is_cuda_major = false;   // since CUDA 12, so the names of a later CUDA are known
  bool named_by_minor = false;         // a part with its head's major.minor as suffix, no version
  rows_of<all_cuda_by_version> cuda_by_version;
  rows_of<all_majors> majors;
  bool needs_headers_minor = false;  // it promises nothing to a program built with a later minor

  // Where its version can be read.
  bool has_version = false;     // if so, the first number of its SONAME is the version's major
  packed_text conda;            // its conda packages
  packed_text version_headers;  // tried in order
  packed_text version_macros;   // the major, minor and patch; one alone is a cuda_number
  version_query query = version_query::none;
  packed_text version_function;
  std::uint8_t ask_from = 0;  // the first CUDA major in which that may be called
  packed_text cuda_function;  // size_t f(): the CUDART_VERSION that it was built with

  // The driver's libraries. No package contains them.
  bool is_driver = false;
  packed_text driver_suffix;  // of its SONAME; a DLL of the driver has none
  kernel_module_match kernel_module = kernel_module_match::none;
  bool loads_first = false;

  // Loading it.
  packed_text stub_text;                  // text that only a link-time stub contains
  bool stub_has_no_dependencies = false;  // its ELF stub is the file with no DT_NEEDED
  std::uint8_t parts_from_abi =
      0;  // from this ABI on, a call before its parts are loaded aborts; 0: never
  std::uint8_t opens_parts_by_version_from =
      0;                               // from this major on, it tries libPART.so.X.Y.Z first
  bool never_hinted = false;           // a package's requirement of it is no reason to load it
  bool has_versioned_symbols = false;  // __NAME_MAJOR_MINOR
  packed_text functions_also_in;       // the libraries whose functions have the same prefix

  // Explaining its failures.
  bool runs_kernels = false;          // it is of no use on a device for which it has no code
  packed_text last_error_function;    // void f(char* text, size_t size)
  packed_text status_name_function;   // const char* f(int status)
  packed_text status_text_function;   // const char* f(int status)
  packed_text device_count_function;  // int f(int* count), which shows whether it starts
  packed_text init_function;          // int f(), likewise
  packed_text shutdown_function;      // int f(), after an init_function that succeeded
};

}  // namespace catalog
CULOAD_END_DETAIL
