// A wheel that is not installed, as its checks see it.
#pragma once

#include "doctor/verdicts/verdicts.hpp"

CULOAD_BEGIN_DETAIL

struct unpacked_wheel {
  search_context& search;
  const program& user;
  vector<library_file*> natives;     // all that are valid, NVIDIA's own too
  vector<requirement> requirements;  // that hold with no extra
  preloading preloads = preloading::none;

  /// As the archive names it.
  [[nodiscard]] string member(const library_file& file) const {
    return string_view(file.path).substr(user.site.size() + 1);
  }

  /// Null if it has no file of that name.
  [[nodiscard]] const library_file* bundled(string_view soname) const {
    library_file* const* found = find_if(
        natives, [&](const library_file* file) { return os::file_name(file->path) == soname; });
    return found ? *found : nullptr;
  }
};

/// The directory below site-packages that an entry of a run path stands for; empty for any other.
/// It need not exist yet.
inline optional<string> directory_in_site(string_view member, string_view entry) {
  const string relative = replaced(entry, "${ORIGIN}", "$ORIGIN");
  if (text_before(relative, '/') != "$ORIGIN") return std::nullopt;
  vector<string_view> parts = split(member, "/");
  parts.pop_back();
  for (const string_view part : split(after(relative, "/"), "/")) {
    if (part == ".." && parts.empty()) return std::nullopt;
    if (part == "..") parts.pop_back();
    if (part != ".." && part != ".") parts.push_back(part);
  }
  strings kept;
  for (const string_view part : parts) kept.push_back(part);
  return join(kept, "/");
}

/// The entry of a run path that leads from a member to a directory below site-packages.
inline string run_path_to(string_view member, string_view directory) {
  string entry = "$ORIGIN";
  for (std::size_t depth = split(member, "/").size(); depth > 1; --depth) entry += "/..";
  return cat({entry, "/", directory});
}

CULOAD_END_DETAIL
