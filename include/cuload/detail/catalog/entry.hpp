// What the catalog knows of one library. data/libraries.toml has the values.
#pragma once

#include <cuload/detail/catalog/generated/cuda.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

/// The signature of the function that reports a version.
enum class version_query {
  none,
  property,     // f(0, 1 or 2, int* part)
  major_minor,  // f(int* major, int* minor)
  cuda_number,  // f(int* n), n = 1000 * major + 10 * minor
  nccl_number,  // f(int* n), n = 10000 * major + 100 * minor + patch; 1000 * major before 2.9
};

/// How the version of a library of the driver must compare with the loaded kernel module's.
enum class kernel_module_match {
  none,
  at_least,  // a newer library may run on an older module: forward compatibility
  exact,
};

/// A list is words with spaces between. The name of a function is null where there is none.
struct entry {
  string_view name;
  string_view title;                 // with no article: "CUDA runtime"
  bool title_takes_article = false;  // "the CUDA runtime"
  string_view stem;                  // libSTEM.so
  string_view dll;                   // % stands for the suffix; empty where Windows has none
  string_view family;                // the library that it is a part of; empty for a head
  bool is_pattern = false;           // it stands for every file whose stem starts with `stem`

  // Its packages.
  string_view wheel;             // its directory in a wheel
  string_view package;           // on PyPI. A final "-cu" takes the CUDA major in every release
  string_view old_package;       // if not empty, its package before `unsuffixed_wheels_from`
  version wheels_below;          // if known, the first release of its wheel that lacks the file
  bool serves_any_cuda = false;  // whichever CUDA its wheel is named for

  // Its headers.
  string_view header;
  string_view header_includes;        // those of other libraries
  bool header_is_standalone = false;  // it does not include the runtime's headers

  // Its releases.
  bool follows_cuda = false;          // its file name follows the CUDA release
  table<file_name_row> file_names;    // oldest first
  bool suffix_is_cuda_major = false;  // since CUDA 12, so the names of a later CUDA are known
  bool named_by_minor = false;        // a part with its head's major.minor as suffix, no version
  table<version_row> cuda_by_version;
  table<major_row> majors;
  bool needs_headers_minor = false;  // it promises nothing to a program built with a later minor

  // Where its version can be read.
  bool has_version = false;     // if so, the first number of its SONAME is the version's major
  string_view conda;            // its conda packages
  string_view version_headers;  // tried in order
  string_view version_macros;   // the major, minor and patch; one alone is a cuda_number
  version_query query = version_query::none;
  const char* version_function = nullptr;
  int ask_from = 0;                     // the first CUDA major in which that may be called
  const char* cuda_function = nullptr;  // size_t f(): the CUDART_VERSION that it was built with

  // The driver's libraries. No package contains them.
  bool is_driver = false;
  string_view driver_suffix;  // of its SONAME; a DLL of the driver has none
  kernel_module_match kernel_module = kernel_module_match::none;
  bool loads_first = false;

  // Loading it.
  string_view stub_text = default_stub_text;  // text that only a link-time stub contains
  bool stub_has_no_dependencies = false;      // its ELF stub is the file with no DT_NEEDED
  int parts_from_abi = 0;  // from this ABI on, a call before its parts are loaded aborts; 0: never
  int opens_parts_by_version_from = 0;  // from this major on, it tries libPART.so.X.Y.Z first
  bool never_hinted = false;            // a package's requirement of it is no reason to load it
  bool has_versioned_symbols = false;   // __NAME_MAJOR_MINOR
  string_view functions_also_in;        // the libraries whose functions have the same prefix

  // Explaining its failures.
  bool runs_kernels = false;  // it is of no use on a device for which it has no code
  const char* last_error_function = nullptr;    // void f(char* text, size_t size)
  const char* status_name_function = nullptr;   // const char* f(int status)
  const char* status_text_function = nullptr;   // const char* f(int status)
  const char* device_count_function = nullptr;  // int f(int* count), which shows whether it starts
  const char* init_function = nullptr;          // int f(), likewise
  const char* shutdown_function = nullptr;      // int f(), after an init_function that succeeded
};

}  // namespace catalog
CULOAD_END_DETAIL
