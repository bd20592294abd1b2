// A module's search path, and its record of what it has loaded. base/published.hpp has the rules.
#pragma once

#include <atomic>

#include <cuload/detail/base/published.hpp>
#include <cuload/detail/files/snapshot.hpp>
#include <cuload/detail/load/load_outcome.hpp>
#include <cuload/detail/load/load_plan.hpp>
#include <cuload/detail/load/public_records.hpp>
#include <cuload/library.hpp>
#include <cuload/loader_types.hpp>

CULOAD_BEGIN_DETAIL

struct configuration {
  std::shared_ptr<const search_path> paths;
  bool sealed;  // something has been loaded through it
};

inline published<configuration> configurations;
inline published<loaded_library> loaded_libraries;

inline std::shared_ptr<const search_path> share(search_path paths) {
  return std::shared_ptr<const search_path>(new search_path(std::move(paths)));
}

inline const configuration& current_configuration() {
  if (!configurations.first())
    configurations.add_if_first_is(nullptr, {share(search_path::defaults()), /*sealed=*/false});
  return configurations.first()->value;
}

inline const search_path& configured_paths() { return *current_configuration().paths; }

/// Fails once the configuration is sealed.
inline bool replace_configuration(const search_path& paths) {
  for (;;) {
    const auto* current = configurations.first();
    if (current && current->value.sealed) return false;
    if (configurations.add_if_first_is(current, {share(paths), /*sealed=*/false})) return true;
  }
}

/// Seals whichever configuration is current: another thread may have set one during the load.
inline void seal_configuration() {
  for (;;) {
    const auto* current = configurations.first();
    if (current && current->value.sealed) return;
    if (configurations.add_if_first_is(current, {current_configuration().paths, /*sealed=*/true}))
      return;
  }
}

inline process_view view_of(const loader_functions& loader) {
  process_view view = {modules_of(loader), {}};
  for (const auto* node = loaded_libraries.first(); node; node = node->next) {
    view.confirmed.push_back(to_found_library(node->value.info()));
  }
  return view;
}

inline bool is_recorded(const void* handle) {
  for (const auto* node = loaded_libraries.first(); node; node = node->next) {
    if (access::data(node->value)->handle == handle) return true;
  }
  return false;
}

/// What the libraries of a load will share. Its warnings are for the caller to put into words.
inline std::shared_ptr<load_summary> summary_of(const std::shared_ptr<const search_path>& paths,
                                                const load_outcome& load,
                                                const loader_functions& loader) {
  auto summary = new_shared<load_summary>();
  summary->cuda = load.cuda;
  summary->paths = paths;
  summary->find_symbol = loader.find_symbol;
  summary->lenient = load.lenient;
  return summary;
}

/// Records each library that was opened, and returns those that may be used. A refused one is
/// recorded too: it stays loaded, and later searches must know its version.
inline std::vector<loaded_library> record_libraries(
    const load_outcome& load, const std::shared_ptr<const load_summary>& summary) {
  std::vector<loaded_library> usable;
  for (const loading_file& file : load.files) {
    if (!file.handle) continue;
    const auto record = new_shared<library_record>();
    fill(record->info, file.info);
    record->handle = file.handle;
    record->load = summary;
    const auto library = access::make<loaded_library>(record);
    if (!is_recorded(file.handle)) loaded_libraries.add(library);
    if (!file.is_refused) usable.push_back(library);
  }
  return usable;
}

CULOAD_END_DETAIL
