// Turns a search path into places, one source at a time, so that a search that ends early never
// touches the later ones.
#pragma once

#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/formats/native.hpp>
#include <cuload/records.hpp>
#include <cuload/search_path.hpp>
#include "python.hpp"

CULOAD_BEGIN_DETAIL

/// One install, or one folder.
struct place : searched_place {
  enum class layout { none, folder, install, wheels, ld_cache };
  layout shape = layout::none;
  std::size_t step = 0;  // of the search path
  mutable const listing* listed = nullptr;

  /// What the folder holds. Every library asks, so the answer is kept at hand.
  const listing& list(folder_cache& folders) const {
    if (!listed) listed = &folders.list(path);
    return *listed;
  }
};

/// Whether the driver and NVML may come from there: no wheel or toolkit has the real ones.
constexpr bool may_hold_driver(source from) {
  return from == source::override || from == source::caller || from == source::loader_path ||
         from == source::system;
}

/// The folders of `file`'s run path. One that the loader would take from the current folder, or
/// that holds a token other than $ORIGIN, is left out.
inline strings run_path_folders(const image& file, string_view path, bool relative_only = false) {
  strings folders;
  for (const std::string& entry : file.rpath) {
    const std::string plain = replaced(entry, "${ORIGIN}", "$ORIGIN");
    if (starts_with(plain, "$ORIGIN") && !contains(plain.substr(1), "$")) {
      folders.push_back(cat({os::parent(path), string_view(plain).substr(7)}));
    } else if (!relative_only && os::is_absolute(plain) && !contains(plain, "$")) {
      folders.push_back(plain);
    }
  }
  return folders;
}

class places {
 public:
  /// `binary` is the file that libraries are sought for, if there is one. Every load looks for a
  /// driver, so with `for_driver` the places that cannot hold one are not even looked at.
  places(const search_path& paths, folder_cache& folders, std::string binary, bool for_driver)
      : paths_(paths), folders_(folders), binary_(std::move(binary)), for_driver_(for_driver) {}

  /// Null past the last.
  const place* at(std::size_t index) {
    const auto& steps = access::data(paths_);
    while (index >= found_.size() && next_step_ <= steps.size() && !too_many()) {
      if (next_step_ == steps.size()) {
        // What a file brings along is part of it, on any search path.
        if (!binary_.empty()) add_module(source::bundle, binary_, true);
      } else if (!for_driver_ || may_hold_driver(steps[next_step_].from)) {
        expand(steps[next_step_].from, steps[next_step_].folder, steps[next_step_].address);
      }
      ++next_step_;
    }
    return index < found_.size() ? found_[index] : nullptr;
  }

  /// Those that the search has reached.
  [[nodiscard]] const std::vector<const place*>& reached() const { return found_; }
  [[nodiscard]] std::size_t steps_taken() const { return next_step_; }
  [[nodiscard]] bool too_many() const { return found_.size() > limits::locations; }

  /// Whether the path has the default places of this source.
  [[nodiscard]] bool includes(source from) const {
    const auto& steps = access::data(paths_);
    return std::any_of(steps.begin(), steps.end(), [&](const auto& step) {
      return step.from == from && step.folder.empty() && !step.address;
    });
  }

 private:
  using layout = place::layout;

  void expand(source from, const std::string& folder, const void* address) {
    const bool wheels = from == source::site_packages;
    if (!folder.empty()) return add(from, wheels ? layout::wheels : layout::install, folder);
    if (address && wheels) return add_tree_of(os::module_path(address), true);
    if (address) return add_module(from, os::module_path(address), false);
    switch (from) {
      case source::override: return add_listed(from, layout::install, "CULOAD_PATH");
      case source::bundle: return add_bundle();
      case source::site_packages: return add_site_packages();
      case source::conda: return add_listed(from, layout::install, "CONDA_PREFIX", false);
      case source::loader_path: return add_listed(from, layout::folder, os::loader_path_variable);
      case source::toolkit: return add_toolkits();
      case source::user_site: return add_user_site();
      case source::system: return add_system();
      default: return;
    }
  }

  void add(source from, layout shape, string_view written) {
    // People leave quotes and blanks in variables. A folder that really has them wins.
    const string_view bare = trim(written, " \t\r\n\"'");
    const string_view folder =
        bare == written || os::identify(std::string(written)) ? written : bare;
    if (folder.empty() || too_many()) return;
    if (folder.size() > (os::windows ? 32767 : limits::name) || contains(folder, {"\0", 1})) {
      return skip(from,
                  cat({"\"", folder.substr(0, 40), "...\" is too long, or no folder's name"}));
    }
    record({{from, os::absolute(folder), ""}, shape, next_step_});
  }

  void skip(source from, const std::string& why) {
    record({{from, "", why}, layout::none, next_step_});
  }

  /// A folder counts once for each source and layout.
  void record(place next) {
    const char kind[] = {static_cast<char>(next.shape), static_cast<char>(next.source)};
    const std::string key = cat({string_view(kind, 2), os::folded(next.path), next.note});
    const auto [kept, added] = known_.get(key, std::move(next));
    if (added) found_.push_back(&kept);
  }

  static std::string value_of(string_view name) {
    return os::variable(std::string(name)).value_or("");
  }

  void add_listed(source from, layout shape, string_view name, bool is_list = true) {
    const std::string value = value_of(name);
    if (value.empty()) return skip(from, cat({name, " is not set"}));
    for (const string_view folder : split(value, is_list ? os::list_separator : "")) {
      // Windows would take these from the current folder.
      if (os::windows && from == source::loader_path && !os::is_absolute(trim(folder, " \"")))
        continue;
      add(from, shape, folder);
    }
  }

  static std::string own_module() {
    static const char anchor = 0;
    return os::module_path(&anchor);
  }

  void add_module(source from, const std::string& path, bool relative_only) {
    if (path.empty()) return;
    add(from, layout::folder, os::parent(path));
    os::file opened;
    if (opened.open(path) || opened.type != os::file_type::regular) return;
    const std::string real = opened.is_link ? os::real_path(path) : path;
    reader in(path, opened);
    image file;
    if (read_image(in, file)) return;
    for (const std::string& folder : run_path_folders(file, path, relative_only))
      add(from, layout::folder, folder);
    if (real == path) return;
    add(from, layout::folder, os::parent(real));
    for (const std::string& folder : run_path_folders(file, real, true))
      add(from, layout::folder, folder);
  }

  void add_bundle() {
    const std::string program = os::executable_path();
    const std::string own = own_module();
    add_module(source::bundle, binary_, false);
    // Whoever starts a set-uid program through a hard link chooses its folder.
    if (os::is_privileged()) return skip(source::bundle, "the process is privileged");
    if (own != program) add_module(source::bundle, own, false);
    add_module(source::bundle, program, false);
  }

  void add_tree_of(const std::string& path, bool by_contents) {
    const std::string site = path.empty() ? "" : site_packages_above(folders_, path, by_contents);
    add(source::site_packages, layout::wheels, site);
    // Some systems put compiled packages under lib64, and NVIDIA's wheels under lib.
    if (contains(site, "/lib64/python"))
      add(source::site_packages, layout::wheels, replaced(site, "/lib64/python", "/lib/python"));
  }

  void add_environment(source from, const std::string& prefix) {
    if (prefix.empty()) return;
    for (const std::string& site :
         folders_.expand_all(os::absolute(trim(prefix, " \"")), catalog::site_layouts)) {
      add(from, layout::wheels, site);
      for (const std::string& more : pth_folders(folders_, site)) add(from, layout::wheels, more);
    }
  }

  void add_runfiles(const std::string& module) {
    const std::size_t inside = module.find(".runfiles/");
    for (const std::string& root :
         {value_of("RUNFILES_DIR"), value_of("TEST_SRCDIR"),
          inside != npos ? module.substr(0, inside + 9) : module + ".runfiles"}) {
      if (root.empty()) continue;
      for (const std::string& site :
           folders_.expand_all(os::absolute(root), catalog::runfiles_layouts))
        add(source::site_packages, layout::wheels, site);
    }
  }

  void add_site_packages() {
    const std::size_t before = found_.size();
    const std::string program = os::executable_path();
    const std::string own = own_module();
    add_tree_of(binary_, true);
    if (!binary_.empty()) add_tree_of(os::real_path(binary_), true);
    if (!os::is_privileged()) add_tree_of(own, own != program);
    for (const std::string& module : {binary_, own, program}) {
      if (!module.empty() && !os::is_privileged()) add_runfiles(module);
    }
    const std::string python_path = value_of("PYTHONPATH");
    for (const string_view folder : split(python_path, os::list_separator))
      add(source::site_packages, layout::wheels, folder);
    add_environment(source::site_packages, value_of("VIRTUAL_ENV"));
    add_environment(source::site_packages, value_of("CONDA_PREFIX"));
    if (found_.size() == before &&
        (found_.empty() || found_.back()->source != source::site_packages)) {
      skip(source::site_packages, "none is named by the program, PYTHONPATH or VIRTUAL_ENV");
    }
  }

  void add_toolkits() {
    const std::size_t before = found_.size();
    for (const string_view name : split(catalog::toolkit_variables, " ")) {
      const strings set = ends_with(name, "*") ? os::variable_names(name.substr(0, name.size() - 1))
                                               : strings{std::string(name)};
      std::vector<string_view> names(set.begin(), set.end());
      sort_newest_first(names);
      for (const string_view next : names) add(source::toolkit, layout::install, value_of(next));
    }
    if (found_.size() == before) skip(source::toolkit, "CUDA_HOME and CUDA_PATH are not set");
  }

  void add_user_site() {
    if (!value_of("PYTHONNOUSERSITE").empty())
      return skip(source::user_site, "PYTHONNOUSERSITE is set");
    const std::string home = value_of(os::windows ? "APPDATA" : "HOME");
    std::string base = value_of("PYTHONUSERBASE");
    if (base.empty() && !home.empty()) base = os::join(home, os::windows ? "Python" : ".local");
    const std::size_t before = found_.size();
    add_environment(source::user_site, base);
    if (found_.size() == before) skip(source::user_site, "pip has installed nothing for this user");
  }

  void add_system() {
    if (os::windows) add(source::system, layout::folder, os::system_directory());
    if (!os::windows) add(source::system, layout::ld_cache, "/etc/ld.so.cache");
    std::string root = os::windows ? value_of("ProgramW6432") : "/";
    if (root.empty()) root = value_of("ProgramFiles");
    for (const string_view pattern : catalog::system_installs) {
      // Only the last part of a pattern is wild: the folders above it need no listing.
      strings installs;
      if (!root.empty() && (os::windows || !for_driver_))
        folders_.expand(os::join(root, os::parent(pattern)), os::file_name(pattern), installs);
      for (const std::string& install : installs) add(source::system, layout::install, install);
    }
    for (const string_view folder : split(catalog::system_directories, " ")) {
      add(source::system, layout::folder, replaced(folder, "@", os::cpu.name));
    }
  }

  const search_path& paths_;
  folder_cache& folders_;
  std::string binary_;
  bool for_driver_;
  std::size_t next_step_ = 0;
  memo<place> known_;
  std::vector<const place*> found_;
};

CULOAD_END_DETAIL
