// The site directories of a Python environment, by the rules of Python's `site` module.
#pragma once

#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/files/patterns.hpp>

#include "site_packages.hpp"

CULOAD_BEGIN_DETAIL

/// What a virtual environment's pyvenv.cfg says.
struct venv_config {
  bool includes_system_site = true;  // Python's default, where the key is absent
  string home;                       // the directory of the base interpreter
  version python;
};

inline venv_config parse_venv_config(string_view text) {
  venv_config config;
  for (const string_view line : lines(text)) {
    if (!contains(line, "=")) continue;
    const string key = lower(trim(text_before(line, '=')));
    const string_view value = trim(after(line, "="));
    if (key == "include-system-site-packages") config.includes_system_site = lower(value) == "true";
    if (key == "home") config.home = value;
    // venv writes the first, uv the second, and virtualenv either.
    if (key == "version" || key == "version_info") config.python = python_minor(value);
  }
  return config;
}

/// A virtual environment, a conda prefix, or the prefix that a Python is installed in.
struct python_environment {
  string prefix;
  optional<venv_config> venv;
  version python;      // a major and a minor, or unknown
  span<string> sites;  // its own, for that version

  /// Whether it sees neither the user's site nor those of its base interpreter.
  [[nodiscard]] bool is_isolated() const { return venv && !venv->includes_system_site; }
};

/// Leaves out the sites that are known to be another Python's.
inline strings sites_for_version(span<string> sites, const version& python) {
  strings kept;
  for (const string& site : sites) {
    const version own = python_version_of_site(site);
    if (!python.known() || !own.known() || own == python) kept.push_back(site);
  }
  return kept;
}

/// The site directories below a prefix, of any version of Python.
inline strings sites_below(directory_cache& directories, const string& prefix) {
  // In most virtual environments lib64 is a link to lib, and would give each site twice.
  bool lib64_is_lib = false;
  if (directories.list(prefix).has("lib64")) {
    const optional<os::identity> lib64 = os::identify(os::join(prefix, "lib64"));
    const optional<os::identity> lib = os::identify(os::join(prefix, "lib"));
    lib64_is_lib = lib64 && lib && lib->index != 0 && lib64->same_file(*lib);
  }
  strings sites;
  for (const string_view pattern : split(catalog::site_layouts, " ")) {
    if (lib64_is_lib && starts_with(pattern, "lib64/")) continue;
    for (const string& site : expand_patterns(directories, prefix, pattern)) {
      // conda links python3.1 to python3.12, for tools that read only three characters.
      if (python_version_of_site(site) != version{3, 1}) add_once(sites, site);
    }
  }
  return sites;
}

/// The version that all of `sites` are for; unknown if they differ.
inline version common_python_version(span<string> sites) {
  if (sites.empty()) return {};
  const version first = python_version_of_site(sites[0]);
  const auto is_same = [&](const string& site) { return python_version_of_site(site) == first; };
  return all_of(sites, is_same) ? first : version{};
}

/// The file that the environment's `python` leads to, such as /usr/bin/python3.12.
inline string real_interpreter(const string& prefix) {
  constexpr os::per_platform<string_view> interpreter = {"bin/python", "python.exe"};
  return os::real_path(os::join(prefix, interpreter.here()));
}

/// The cheapest evidence comes first. pyvenv.cfg is not updated when the base interpreter is.
inline version python_version_of(directory_cache& directories,
                                 const python_environment& environment) {
  version python = common_python_version(environment.sites);
  if (python.known()) return python;
  python = python_version_in_name(os::file_name(real_interpreter(environment.prefix)));
  if (python.known()) return python;
  if (environment.venv) return environment.venv->python;
  // On Windows, python312.dll lies in the prefix.
  for (const string_view name : directories.list(environment.prefix).starting_with("python")) {
    if (ends_with(name, ".dll") && !python.known()) {
      python = python_version_in_name(text_before(name, '.'));
    }
  }
  return python;
}

/// `python` is its version, where the caller knows that.
inline python_environment read_python_environment(directory_cache& directories,
                                                  const string& prefix, version python = {}) {
  constexpr string_view config_name = "pyvenv.cfg";
  python_environment environment;
  environment.prefix = prefix;
  if (directories.list(prefix).has(config_name)) {
    environment.venv = parse_venv_config(directories.text(os::join(prefix, config_name)));
  }
  environment.sites = sites_below(directories, prefix);
  environment.python = python.known() ? python : python_version_of(directories, environment);
  environment.sites = sites_for_version(environment.sites, environment.python);
  return environment;
}

/// The environment that the file at `path` is installed in, if its path shows one.
inline optional<python_environment> environment_above(directory_cache& directories,
                                                      string_view path) {
  const string site = named_site_packages_above(path);
  const version python = python_version_of_site(site);
  string_view library_directory = os::parent(site);
  if (python.known()) library_directory = os::parent(library_directory);
  const string name = os::folded(os::file_name(library_directory));
  if (name != "lib" && name != "lib64") return std::nullopt;
  return read_python_environment(directories, os::parent(library_directory), python);
}

/// The prefix of a virtual environment's base interpreter; empty if it is unknown. As Python does,
/// this looks for the standard library, since `home` may contain only a link to the interpreter.
inline string base_prefix_of(directory_cache& directories, const python_environment& environment) {
  constexpr os::per_platform<string_view> landmarks = {
      "lib/python*/os.py lib64/python*/os.py lib/pypy*/os.py", "Lib/os.py"};
  const string& home = environment.venv->home;
  if (!os::is_absolute(home)) return {};
  const string interpreter = real_interpreter(environment.prefix);
  for (const string_view prefix :
       {os::parent(home), string_view(home), os::parent(os::parent(interpreter))}) {
    const strings found = expand_patterns(directories, prefix, landmarks.here());
    // Where /bin is a link to /usr/bin, the root has the standard library but not /usr/local.
    const bool is_root = os::parent(prefix) == prefix;
    if (!is_root && !sites_for_version(found, environment.python).empty()) {
      return prefix;
    }
  }
  return {};
}

/// The sites of the base interpreter, if this is a virtual environment that includes them.
inline strings system_sites_of(directory_cache& directories,
                               const python_environment& environment) {
  if (!environment.venv || environment.is_isolated()) return {};
  const string base = base_prefix_of(directories, environment);
  if (base.empty()) return {};
  // Fedora and Debian have changed `site`, in these ways.
  constexpr string_view fedora_layouts =
      "local/lib64/python*/site-packages local/lib/python*/site-packages";
  constexpr string_view debian_layouts =
      "local/lib/python*/dist-packages lib/python3/dist-packages lib/python*/dist-packages";
  const bool is_debian = directories.list(os::join(base, "lib/python3")).has("dist-packages");
  strings sites;
  if (!is_debian) sites = expand_patterns(directories, base, fedora_layouts);
  for (const string& site : sites_below(directories, base)) add_once(sites, site);
  for (const string& site : expand_patterns(directories, base, debian_layouts)) {
    add_once(sites, site);
  }
  return sites_for_version(sites, environment.python);
}

CULOAD_END_DETAIL
