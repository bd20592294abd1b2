// What a DLL or a Windows program imports and exports.
#pragma once

#include <cstddef>

#include <cuload/detail/formats/image.hpp>

#include "layout.hpp"

CULOAD_BEGIN_DETAIL
namespace pe {

inline string imported_name(reader& in, const image& file, image_thunk_data64 thunk) {
  const std::uint64_t hint_and_name = file.addresses.offset(static_cast<rva>(thunk));
  return in.text(hint_and_name + offsetof(image_import_by_name, name));
}

/// What is imported by name from `library`, which may have several descriptors.
inline strings imports(reader& in, const image& file, string_view library) {
  strings names;
  std::size_t count = 0;
  for (std::size_t i = 0; i < file.needed.size(); ++i) {
    if (!equal_ignoring_case(file.needed[i], library)) continue;
    for (std::uint64_t at = file.import_lists[i];; at += sizeof(image_thunk_data64)) {
      const auto thunk = in.record<image_thunk_data64>(at);
      if (thunk == 0 || in.failed()) break;
      if ((thunk & image_ordinal_flag64) == 0) names.push_back(imported_name(in, file, thunk));
      if (++count > limits::symbols) in.fail();
    }
  }
  return names;
}

/// A binary search of the sorted names, as the loader makes.
inline bool exports(reader& in, const image& file, string_view name) {
  if (file.exports_at == 0) return false;
  const rva name_table = in.field(file.exports_at, &image_export_directory::address_of_names);
  const std::uint64_t name_table_at = file.addresses.offset(name_table);
  std::uint64_t low = 0;
  std::uint64_t high = in.field(file.exports_at, &image_export_directory::number_of_names);
  while (low < high && !in.failed()) {
    const std::uint64_t middle = (low + high) / 2;
    const auto middle_name = in.record<rva>(name_table_at + middle * sizeof(rva));
    const int order = in.compare(file.addresses.offset(middle_name), name);
    if (order == 0) return true;
    if (order < 0) low = middle + 1;
    if (order > 0) high = middle;
  }
  return false;
}

}  // namespace pe
CULOAD_END_DETAIL
