// The file system and the process, as one search sees them. Nothing here outlives the search, so no
// failure is remembered.
#pragma once

#include <cuload/detail/os/conventions.hpp>
#include <cuload/records.hpp>

#include "file_cache.hpp"
#include "loader_cache.hpp"

CULOAD_BEGIN_DETAIL

/// As the public `library_info`.
struct found_library {
  string name;
  string path;
  string soname;
  cuload::version version;
  cuload::source source = cuload::source::caller;
};

/// What the process has loaded.
struct process_view {
  vector<process_module> mapped;
  /// What this module has loaded through cuload, with the versions that the libraries reported.
  vector<found_library> confirmed;
  /// Set if this is not the running process, but a fresh one that starts in that environment.
  optional<os::loader_environment> environment = {};
  /// Of an earlier search, where one program after another is planned for.
  const directory_cache* listed = nullptr;
};

class snapshot {
 public:
  explicit snapshot(const process_view& view) : process(view), files(directories) {
    directories.earlier = view.listed;
  }

  /// The module that serves a SONAME: the first to be loaded. Null if there is none.
  [[nodiscard]] const process_module* loaded_module(string_view soname) const {
    for (const process_module& module : process.mapped) {
      if (os::same_name(module.soname, soname)) return &module;
    }
    return nullptr;
  }

  /// The file of a loaded module. If that has been deleted or replaced, the result has no
  /// `contents`: nothing is known of it, and so nothing counts against it.
  library_file& file_of(const process_module& module) {
    module_file& known =
        module_files_.of(module.path, [&](module_file& added) { locate(module, added); });
    if (known.on_disk && known.on_disk->provides(module.soname)) return *known.on_disk;
    return known.placeholder;
  }

  /// The bytes of ld.so.cache.
  const string& ld_cache() { return directories.text(string::borrowed(os::ld_cache_path)); }

  const os::loader_settings& loader_settings() {
    if (!loader_settings_) loader_settings_ = os::read_loader_settings();
    return *loader_settings_;
  }

  const os::hardware_capabilities& hardware() {
    if (!hardware_) hardware_ = os::read_hardware_capabilities();
    return *hardware_;
  }

  const process_view& process;
  directory_cache directories;
  file_cache files;
  loader_cache loader;

 private:
  struct module_file {
    library_file* on_disk = nullptr;
    library_file placeholder;
  };

  void locate(const process_module& module, module_file& found) {
    library_file& placeholder = found.placeholder;
    placeholder.name = catalog::identify(module.soname);
    // Such a name may lead elsewhere by now. Asking the kernel has a cost, so only these and
    // NVIDIA's libraries are worth it.
    const bool is_vague = !os::is_absolute(module.path) || starts_with(module.path, "/proc/");
    os::mapped_file mapped;
    const bool is_running = !process.environment;
    if (is_running && (is_vague || placeholder.name.listed()))
      mapped = os::file_of_module(module.path);
    placeholder.path = is_vague && !mapped.path.empty() ? mapped.path : os::absolute(module.path);
    if (!mapped.deleted) found.on_disk = &files.open(placeholder.path);
  }

  memo<module_file> module_files_;
  optional<os::loader_settings> loader_settings_;
  optional<os::hardware_capabilities> hardware_;
};

CULOAD_END_DETAIL
