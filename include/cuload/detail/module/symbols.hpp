// Looks a function up in a loaded library.
#pragma once

#include <cuload/detail/catalog/functions.hpp>
#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/failures/problem.hpp>
#include <cuload/detail/files/snapshot.hpp>

#include "driver_functions.hpp"

CULOAD_BEGIN_DETAIL

/// nvJitLink's header wraps functions that have a release in their name, such as
/// __nvJitLinkCreate_12_1. Early releases export no other.
inline void* find_versioned_function(const loaded_library& library, string_view name) {
  constexpr int last_minor = 9;
  const int own_major = library.version()[0];
  const int cuda = own_major > 0 ? own_major : access::data(library)->load->cuda;
  for (int minor_number = last_minor; minor_number >= 0; --minor_number) {
    const string versioned = cat({"__", name, "_", cuda, "_", minor_number});
    if (void* address = library.symbol(versioned.c_str())) return address;
  }
  return nullptr;
}

/// Null where it is absent.
inline void* find_function(const loaded_library& library, const char* name) {
  if (void* address = library.symbol(name)) return address;
  if (void* address = find_driver_function(library, name)) return address;
  const catalog::entry* owner = catalog::find(catalog::library_of_function(name));
  return owner && owner->has_versioned_symbols ? find_versioned_function(library, name) : nullptr;
}

/// Which of `libraries` has a file beside `head` that exports `name`; empty if none has.
inline string_view neighbour_that_exports(const loaded_library& head, string_view libraries,
                                          const char* name) {
  const process_view no_process;
  snapshot system(no_process);
  const string abi = catalog::identify(head.soname()).abi;
  for (const string_view library : split(libraries, " ")) {
    const string file_name = catalog::file_name(catalog::named(*catalog::find(library)).base, abi);
    library_file& file = system.files.open(os::join(os::parent(head.path()), file_name));
    if (!file.error && system.files.has_export(*file.contents, name)) return library;
  }
  return {};
}

inline problem function_is_missing(const loaded_library& library, const char* name) {
  problem missing =
      problem(problem_kind::missing_function).with_file(library.path()).with_symbol(name);
  if (library.version().known()) missing.found = library.version().str();
  return missing;
}

CULOAD_END_DETAIL
