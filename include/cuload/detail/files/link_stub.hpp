// Recognises the stubs in a toolkit's lib/stubs, which have a library's SONAME and none of its
// code.
#pragma once

#include "file_cache.hpp"

CULOAD_BEGIN_DETAIL

inline bool is_link_stub(file_cache& files, const library_file& file) {
  if (!file.contents || !file.name.listed()) return false;
  if (file.contents->id.size > catalog::largest_stub) return false;
  const catalog::entry& library = *file.name.entry;
  if (library.stub_has_no_dependencies && naming::has_shells_for_linking) {
    return file.contents->headers.needed.empty();
  }

  reader& in = files.reader_of(*file.contents);
  bool has_stub_text = false;
  in.scan({0, in.size()}, library.stub_text, library.stub_text.size(),
          [&](std::uint64_t, string_view) {
            has_stub_text = true;
            return false;
          });
  return has_stub_text;
}

CULOAD_END_DETAIL
