// The Python packages on a search path, and the native files of each: by its RECORD, by the sources
// of an editable install, or else by its directories.
#pragma once

#include <cuload/detail/preload/wheel_metadata.hpp>
#include <cuload/detail/search/wheel_records.hpp>

#include "doctor/generated/frameworks.hpp"
#include "native_files.hpp"

CULOAD_BEGIN_DETAIL

/// The entries of sys.path.
inline strings python_sites(search_context& search) {
  strings sites;
  memo<bool> is_listed;
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    const bool is_site =
        where->shape == layout::wheels ||
        (may_have_wheels(*where) &&
         where->entries(search.directories).has_name_ending_with(dist_info_suffix));
    if (is_site && is_listed.get(where->path).added) sites.push_back(where->path);
  }
  return sites;
}

struct package_contents {
  strings import_roots;
  strings top_level;  // the names that it has in those directories
  native_files natives;
  /// Its libraries, and each __init__.py at the top. Another wheel may have written these too.
  /// They have no hash.
  vector<recorded_file> key_files;
  const catalog::compiler_row* compiler = nullptr;  // by the name of one of its modules
  bool has_cuda_sources = false;
};

/// "tool" for "tool.py" and for "tool.abi3.so".
inline string_view module_name_of(string_view file) {
  return text_before(os::file_name(file), '.');
}

class installed_packages {
 public:
  explicit installed_packages(search_context& within)
      : search(within), sites(python_sites(within)) {
    memo<bool> is_seen;
    for (const string& site : sites) {
      for (const string_view entry : search.directories.list(site).starting_with("")) {
        const optional<distribution> found = distribution_named_by(site, entry);
        if (!found) continue;
        // As for Python, a name means the package in the first site that has one.
        (is_seen.get(canonical_name(found->name)).added ? visible : shadowed_).push_back(*found);
      }
    }
  }

  search_context& search;
  const strings sites;
  vector<distribution> visible;  // with the last name of each site first

  const package_contents& contents_of(const distribution& package) {
    return contents_.of(package.directory, [&](package_contents& contents) {
      contents.import_roots = {package.site()};
      const bool has_record = read_record(package, contents);
      if (has_record && !is_editable(package)) return;
      add_stated_top_level(package, contents);
      if (has_record) return add_editable_sources(package, contents);
      for (const string& name : strings(contents.top_level)) {
        add_module(package.site(), name, contents);
      }
    });
  }

  /// The packages and extension modules that no metadata accounts for, as after `make install`.
  strings unowned_paths() {
    for (const auto* packages : {&visible, &shadowed_}) {
      for (const distribution& package : *packages) contents_of(package);
    }
    strings paths;
    for (const string& site : sites) {
      const listing& entries = search.directories.list(site);
      if (entries.has("os.py") || matches_any("lib-dynload DLLs", os::file_name(site))) continue;
      for (const string_view entry : entries.starting_with("")) {
        const string path = os::join(site, entry);
        if (!is_owned_.find(path) && is_package_or_extension(path)) paths.push_back(path);
      }
    }
    return paths;
  }

 private:
  static bool is_package_or_extension(const string& path) {
    if (has_library_name(path)) return !starts_with(os::file_name(path), "lib");
    return !contains(os::file_name(path), ".") &&
           os::identify(os::join(path, "__init__.py")).has_value();
  }

  /// setuptools writes NAME-VERSION-pyX.Y.egg-info, and in a source tree NAME.egg-info.
  optional<distribution> distribution_named_by(const string& site, string_view entry) {
    constexpr string_view egg_suffix = ".egg-info";
    if (ends_with(entry, dist_info_suffix)) return distribution_at(site, entry);
    if (!ends_with(entry, egg_suffix)) return std::nullopt;
    const string_view stem = entry.substr(0, entry.size() - egg_suffix.size());
    distribution egg = {os::join(site, entry), replaced(text_before(stem, '-'), "_", "-"),
                        text_before(after(stem, "-"), '-')};
    if (!egg.release.empty()) return egg;
    const strings stated = header_values(metadata_file(egg, "PKG-INFO"), "Version");
    if (!stated.empty()) egg.release = stated.front();
    return egg;
  }

  const string& metadata_file(const distribution& package, string_view name) {
    return search.directories.text(os::join(package.directory, name));
  }

  bool is_editable(const distribution& package) {
    const string origin = replaced(metadata_file(package, "direct_url.json"), " ", "");
    return contains(origin, "\"editable\":true");
  }

  /// Returns whether there is one.
  bool read_record(const distribution& package, package_contents& contents) {
    constexpr std::size_t longest_record = 256U << 20U;  // docs/safety.md states it
    const string path = os::join(package.directory, "RECORD");
    os::file source;
    if (!search.directories.open(source, path) || source.id.size == 0) return false;
    if (source.id.size > longest_record) {
      contents.natives.cut_short = remark("{subject}is larger than {expected} MiB")
                                       .with_file(path)
                                       .with_expected(longest_record >> 20U);
      return true;
    }
    const std::string record = os::read_text_once(source, longest_record);
    const string site = package.site();
    string last_top;
    line_reader rows(record);
    for (string_view line = rows.next(); !line.empty(); line = rows.next()) {
      string_view rest = line;
      const string_view file = line[0] == '"' ? take_record_row(rest).path : text_before(line, ',');
      const string_view top = text_before(file, '/');
      if (top != last_top) add_top(site, last_top = top, contents);
      note_compiler(file, contents);
      if (ends_with(file, ".cu")) contents.has_cuda_sources = true;
      const bool is_init = file.substr(top.size()) == "/__init__.py";
      if (!is_init && is_python_or_header(file)) continue;
      const bool is_key = is_init || has_library_name(file);
      if (is_key || may_be_program(file)) add_row(site, take_record_row(line), is_key, contents);
    }
    return true;
  }

  /// The earliest row counts, of those that its modules match.
  static void note_compiler(string_view file, package_contents& contents) {
    constexpr string_view init = "/__init__.py";
    constexpr string_view suffix = ".py";
    if (!ends_with(file, suffix)) return;
    file.remove_suffix(ends_with(file, init) ? init.size() : suffix.size());
    for (const catalog::compiler_row& row : catalog::compilers) {
      if (&row == contents.compiler) return;
      if (row.module.empty() || !ends_with(file, row.module)) continue;
      if (os::file_name(file) == row.module) contents.compiler = &row;
    }
  }

  /// As nearly all rows of a large RECORD are.
  static bool is_python_or_header(string_view file) {
    return ends_with(file, ".py") || ends_with(file, ".h") || ends_with(file, ".pyc");
  }

  static bool may_be_program(string_view file) {
    const string_view name = os::file_name(file);
    return ends_with(name, ".exe") || (!contains(name, ".") && contains(file, "bin/"));
  }

  void add_top(const string& site, string_view top, package_contents& contents) {
    if (top == ".." || ends_with(top, dist_info_suffix)) return;
    is_owned_.get(os::join(site, top));
    add_once(contents.top_level, top);
  }

  static void add_row(const string& site, const recorded_file& row, bool is_key,
                      package_contents& contents) {
    constexpr std::uint64_t largest_script = 4096;  // as an installer writes for an entry point
    const bool is_stub = os::file_name(os::parent(row.path)) == "stubs";
    if (is_stub || row.path.size() > os::longest_path || row.path.find('\0') != npos) return;
    if (!is_key && row.size != 0 && row.size <= largest_script) return;
    if (is_key) contents.key_files.push_back({string(row.path), "", row.size});
    if (!ends_with(row.path, ".py")) contents.natives.paths.push_back(installed_path(site, row));
  }

  void add_stated_top_level(const distribution& package, package_contents& contents) {
    const vector<string_view> stated = lines(metadata_file(package, "top_level.txt"));
    for (const string_view name : stated) add_once(contents.top_level, trim(name));
    if (stated.empty()) add_once(contents.top_level, normalised(package.name));
  }

  void add_module(const string& root, string_view name, package_contents& contents) {
    for (const string_view entry : search.directories.list(root).starting_with(name)) {
      if (module_name_of(entry) == name) add_sources(os::join(root, entry), contents);
    }
  }

  void add_sources(const string& path, package_contents& contents) {
    if (ends_with(path, "-info") || !is_walked_.get(path).added) return;
    is_owned_.get(path);
    add_once(contents.import_roots, os::parent(path));
    add_native_files_below(path, contents.natives);
  }

  /// An editable install leaves a .pth file with its source directory, or a module that maps each
  /// of its packages to a path.
  void add_editable_sources(const distribution& package, package_contents& contents) {
    for (const string& file : strings(contents.top_level)) {
      const string path = os::join(package.site(), file);
      if (ends_with(file, ".pth")) {
        for (const pth_entry& entry : pth_lines(search.directories.text(path))) {
          add_source_root(python_join(package.site(), entry.path), contents);
        }
      } else if (ends_with(file, ".py") && contains(file, "editable")) {
        add_mapped_sources(search.directories.text(path), contents);
      }
    }
  }

  void add_source_root(const string& root, package_contents& contents) {
    for (const string_view entry : search.directories.list(root).starting_with("")) {
      const string path = os::join(root, entry);
      if (!is_package_or_extension(path) && !contains(contents.top_level, entry)) continue;
      add_once(contents.top_level, entry);
      add_sources(path, contents);
    }
  }

  void add_mapped_sources(string_view code, package_contents& contents) {
    strings roots;
    for (std::size_t quote = 0; (quote = code.find_first_of("'\"")) != npos;) {
      code.remove_prefix(quote);
      string_view literal = code.substr(0, code.find('\n'));
      code.remove_prefix(1);
      string path = take_python_string(literal);
      if (os::file_name(path) == "__init__.py") path = os::parent(path);
      const auto is_above = [&](const string& root) {
        return starts_with(path, root + os::separators[0]);
      };
      const bool names_a_module = os::is_absolute(path) && os::parent(path) != path;
      if (!names_a_module || ends_with(path, ".py") || any_of(roots, is_above)) continue;
      const bool is_build_directory = os::identify(os::join(path, "build.ninja")).has_value();
      const bool is_stated = contains(contents.top_level, os::file_name(path));
      if (!is_package_or_extension(path) && !is_build_directory && !is_stated) continue;
      roots.push_back(path);
      add_sources(path, contents);
    }
  }

  vector<distribution> shadowed_;
  memo<package_contents> contents_;
  memo<bool> is_owned_;   // by path
  memo<bool> is_walked_;  // likewise
};

CULOAD_END_DETAIL
