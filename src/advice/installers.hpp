// Which program installs packages into an environment, going by the traces that each leaves.
#pragma once

#include <cuload/detail/components/scan.hpp>
#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/os/conventions.hpp>
#include <cuload/detail/packages/dist_info.hpp>
#include <cuload/detail/packages/python_environment.hpp>

#include "packaging.hpp"

CULOAD_BEGIN_DETAIL

/// Whether a shell would find one of these.
inline bool has_program(directory_cache& directories, string_view names) {
  constexpr os::per_platform<string_view> extension = {"", ".exe"};
  return any_of(split(names, " "), [&](string_view name) {
    if (names_a_path(name)) return os::identify(name).has_value();
    return !programs_on_path(directories, name + extension.here()).empty();
  });
}

/// What wrote a wheel's files: "pip", "uv", "uv-pixi" or "conda". Empty if it did not say.
inline string_view installer_name(directory_cache& directories, const distribution& wheel) {
  return trim(directories.text(os::join(wheel.directory, "INSTALLER")));
}

inline bool is_conda_prefix(directory_cache& directories, const string& prefix) {
  return !prefix.empty() && !directories.list(os::join(prefix, "conda-meta")).error;
}

/// The workspace of the environment WORKSPACE/.pixi/envs/NAME; empty for any other prefix.
inline string pixi_workspace_of(string_view prefix) {
  const optional<catalog::path_match> match = catalog::match_end(".pixi/envs/*", prefix);
  return match ? string(match->root) : "";
}

inline installer conda_installer(directory_cache& directories, const string& prefix) {
  using kind = installer::kind;
  if (!is_conda_prefix(directories, prefix)) return {kind::conda};
  const string workspace = pixi_workspace_of(prefix);
  if (!workspace.empty()) return {kind::pixi, workspace};
  // The history has a line "# cmd: PROGRAM ARGUMENTS" for each change. The last one counts.
  kind program = kind::conda;
  for (const string_view line : lines(directories.text(os::join(prefix, "conda-meta/history")))) {
    if (!starts_with(line, "# cmd:")) continue;
    const string_view name = os::file_name(text_before(trim(after(line, ":")), ' '));
    program = kind::conda;
    if (starts_with(name, "mamba")) program = kind::mamba;
    if (starts_with(name, "micromamba")) program = kind::micromamba;
  }
  return {program, prefix};
}

/// Empty if the prefix has none.
inline string interpreter_in(const string& prefix) {
  constexpr os::per_platform<string_view> names = {"bin/python bin/python3",
                                                   "Scripts/python.exe python.exe"};
  for (const string_view name : split(names.here(), " ")) {
    string path = os::join(prefix, name);
    if (os::identify(path)) return path;
  }
  return {};
}

inline bool has_pip(directory_cache& directories, const python_environment& python) {
  strings sites = system_sites_of(directories, python);
  sites.append(python.sites);
  return any_of(sites, [&](const string& site) { return directories.list(site).has("pip"); });
}

/// The installer of a virtual environment. `recorded` is that of one of its wheels.
inline installer::kind venv_installer(directory_cache& directories,
                                      const python_environment& python, string_view recorded) {
  const string& config = directories.text(os::join(python.prefix, "pyvenv.cfg"));
  const bool was_made_by_uv = starts_with(config, "uv =") || contains(config, "\nuv =");
  const bool can_run_pip = has_pip(directories, python);
  if (recorded == "uv" || (was_made_by_uv && !(recorded == "pip" && can_run_pip))) {
    return installer::kind::uv;
  }
  return can_run_pip ? installer::kind::pip : installer::kind::pip_of_another_python;
}

/// Whether pip refuses to change the interpreter's own packages, by PEP 668.
inline bool is_externally_managed(directory_cache& directories, const string& interpreter) {
  const string prefix(os::parent(os::parent(os::real_path(interpreter))));
  return !expand_patterns(directories, prefix, "lib/python3*/EXTERNALLY-MANAGED").empty();
}

/// The array `dependencies` of a pyproject.toml, or Poetry's table of that name. Its tool removes a
/// package of any other group only with further options.
inline string main_dependencies(string_view manifest) {
  const string_view table = after(manifest, "[tool.poetry.dependencies]");
  const string all = cat({"\n", manifest});
  const string_view array = after(after(all, "\ndependencies"), "[");
  std::size_t end = 0;
  for (int depth = 1; end < array.size() && depth != 0; ++end)
    depth += static_cast<int>(array[end] == '[') - static_cast<int>(array[end] == ']');
  return cat({array.substr(0, end), "\n", table.substr(0, table.find("\n["))});
}

/// The project whose tool manages a virtual environment; `plain` if there is none. Poetry keeps its
/// environments elsewhere by default, and then only the working directory leads to the project.
inline installer project_installer(directory_cache& directories, const string& prefix,
                                   const installer& plain, string_view recorded) {
  using kind = installer::kind;
  struct lock_row {
    kind program;
    string_view file;
  };
  constexpr lock_row locks[] = {
      {kind::uv_project, "uv.lock"}, {kind::poetry, "poetry.lock"}, {kind::pdm, "pdm.lock"}};
  const bool is_inside = os::file_name(prefix) == ".venv";
  const bool is_apart_for_uv =
      os::real_path(os::variable_text("UV_PROJECT_ENVIRONMENT")) == os::real_path(prefix);
  const bool is_apart_for_poetry =
      starts_with(lower(recorded), "poetry") || contains(prefix, "pypoetry");
  strings roots;
  if (is_inside) roots = {os::parent(prefix)};
  if (!is_inside && (is_apart_for_uv || is_apart_for_poetry)) {
    roots = {os::absolute(".")};
    while (os::parent(roots.back()) != roots.back()) roots.push_back(os::parent(roots.back()));
  }
  for (const string& root : roots) {
    const string& manifest = directories.text(os::join(root, "pyproject.toml"));
    for (const lock_row& row : locks) {
      const bool is_its_own = is_apart_for_poetry ? row.program == kind::poetry
                                                  : is_inside || row.program == kind::uv_project;
      const string& lock = directories.text(os::join(root, row.file));
      if (!is_its_own || manifest.empty() || lock.empty()) continue;
      return {row.program,
              root,
              {},
              {},
              make<locked_project>(locked_project{plain, main_dependencies(manifest), lock})};
    }
  }
  return plain;
}

inline bool is_python(string_view program) {
  return starts_with(lower(os::file_name(program)), "python");
}

/// Whether pip would refuse to install there.
inline bool refuses_wheels(directory_cache& directories, const installer& tool) {
  const bool is_plain = tool.program == installer::kind::pip || tool.program == installer::kind::uv;
  const bool is_virtual =
      os::identify(os::join(os::parent(os::parent(tool.target)), "pyvenv.cfg")).has_value();
  return is_plain && !tool.target.empty() && !is_virtual &&
         tool.option != "--break-system-packages" &&
         is_externally_managed(directories, tool.target);
}

/// `python` is the environment to install into, and `running` the program that runs it, if that is
/// known: the user's site and Debian's /usr/local have no interpreter of their own.
inline installer wheel_installer(directory_cache& directories, const python_environment& python,
                                 string_view recorded, const string& running) {
  using kind = installer::kind;
  const string workspace = pixi_workspace_of(python.prefix);
  if (!workspace.empty() && recorded != "pip") return {kind::pixi_pypi, workspace};

  installer tool = {recorded == "uv" ? kind::uv : kind::pip, interpreter_in(python.prefix)};
  if (python.venv) {
    if (tool.target.empty()) return tool;
    tool.program = venv_installer(directories, python, recorded);
    return project_installer(directories, python.prefix, tool, recorded);
  }
  if (tool.target.empty()) {
    if (is_python(running)) tool.target = running;
    if (python.prefix == os::python_user_base() && tool.program == kind::pip)
      tool.option = "--user";
  }
  // The wheels that are there were installed in this way too.
  const bool was_overridden = (recorded == "pip" || recorded == "uv") && !tool.target.empty();
  if (was_overridden && is_externally_managed(directories, tool.target)) {
    tool.option = "--break-system-packages";
  }
  return tool;
}

CULOAD_END_DETAIL
