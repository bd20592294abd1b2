#pragma once

#include "gather_family.hpp"

CULOAD_BEGIN_DETAIL

/// A search that gathers each candidate's family once, whatever CUDA it is tried for.
class resolve_context : public search_context {
 public:
  using search_context::search_context;

  family& family_of(const candidate& copy) {
    const string key = cat({static_cast<int>(copy.is_loaded), copy.file->path});
    return families_.of(key, [&](family& group) { group = gather_family(*this, copy); });
  }

  /// The file that one of a family's problems is about.
  library_file& culprit_of(const family& group, const problem& wrong) {
    for (const family_member& member : group.members) {
      if (member.file->path == wrong.file) return *member.file;
    }
    return files.open(wrong.file);
  }

 private:
  memo<family> families_;
};

CULOAD_END_DETAIL
