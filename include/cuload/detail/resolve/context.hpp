#pragma once

#include <cuload/detail/files/files.hpp>
#include <cuload/detail/search/places.hpp>

CULOAD_BEGIN_DETAIL

/// The process, as a search needs to know it.
struct process_view {
  std::vector<mapped_module> mapped;
  std::vector<library_info> confirmed;  // what this module has loaded, and asked for its version
};

/// All that one search has learnt. Nothing outlives the search, so no failure is remembered.
struct context {
  context(const search_path& paths, const process_view& view, const std::string& binary)
      : process(view),
        files(folders),
        where(paths, folders, binary, false),
        driver_places(paths, folders, "", true) {}

  places& places_of(const library_name& library) {
    return library.entry->is_driver ? driver_places : where;
  }

  /// The copy that holds a SONAME: the first to be loaded.
  [[nodiscard]] const mapped_module* holder(string_view soname) const {
    for (const mapped_module& module : process.mapped) {
      if (os::same_name(module.soname, soname)) return &module;
    }
    return nullptr;
  }

  /// The file of a mapped module. It may have been deleted or replaced since; then it has no
  /// `data`, nothing is known of it, and nothing is held against it.
  file& open_held(const mapped_module& module) {
    held& known = held_.of(module.path, [&](held& made) {
      made.gone.is = catalog::identify(module.soname);
      const bool vague = !os::is_absolute(module.path) || starts_with(module.path, "/proc/");
      const os::mapped_file real =
          vague || made.gone.is.listed() ? os::file_of_module(module.path) : os::mapped_file{};
      made.gone.path = vague && !real.path.empty() ? real.path : os::absolute(module.path);
      made.found = real.deleted ? nullptr : &files.open(made.gone.path);
    });
    const bool sound = known.found && !known.found->problem &&
                       os::same_name(known.found->is.soname, module.soname);
    return sound ? *known.found : known.gone;
  }

  const std::string& ld_cache() { return folders.text("/etc/ld.so.cache"); }

  const strings& loader_folders() {
    if (!loader_folders_) loader_folders_ = os::loader_directories();
    return *loader_folders_;
  }

  const process_view& process;
  folder_cache folders;
  file_cache files;
  places where;
  places driver_places;

 private:
  struct held {
    file* found = nullptr;
    file gone;
  };
  memo<held> held_;
  std::optional<strings> loader_folders_;
};

CULOAD_END_DETAIL
