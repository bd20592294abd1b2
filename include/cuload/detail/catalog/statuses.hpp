// The names of the libraries' statuses. They are a table because cuSOLVER has no function for them,
// a static cudart cannot be asked, and the command is built with no CUDA header.
#pragma once

#include <cstdlib>

#include <cuload/detail/catalog/generated/statuses.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

/// `release` is the library's own version. Where it is unknown, the newest numbering counts.
inline const status_table* statuses_of(string_view library, const version& release) {
  for (const status_table& statuses : status_tables) {
    if (!has_word(statuses.libraries, library)) continue;
    if (!release.known() || release >= statuses.since) return &statuses;
  }
  return nullptr;
}

/// Empty for a status that the catalog does not know.
inline string status_name(string_view library, const version& release, int status) {
  const status_table* statuses = statuses_of(library, release);
  if (!statuses) return {};
  int number = 0;
  for (string_view names = statuses->names; !names.empty(); ++number) {
    string_view name = take_until(names, " ");
    if (contains(name, "=")) {
      number = std::atoi(name.data());  // NOLINT(bugprone-*,cert-*): the table's numbers are valid
      name = after(name, "=");
    }
    if (number == status) return cat({statuses->prefix, name});
  }
  return {};
}

inline meaning meaning_of(string_view library, const version& release, int status) {
  const status_table* statuses = statuses_of(library, release);
  if (!statuses) return meaning::nothing;
  for (const meaning_row& row : statuses->meanings) {
    if (row.status == status) return row.means;
  }
  return meaning::nothing;
}

/// The driver's errors that spoil a context for good.
constexpr bool is_sticky(int status) {
  for (const int sticky : sticky_statuses) {
    if (sticky == status) return true;
  }
  return false;
}

}  // namespace catalog
CULOAD_END_DETAIL
