// The doctor starts only a Python that the user has named or activated, or that a shell would
// start.
#include "which_python.hpp"

#include <algorithm>
#include <cuload/detail/packages/site_packages.hpp>
#include <cuload/doctor.hpp>

namespace cli {
namespace {

namespace os = cuload::detail::os;
using strings = std::vector<std::string>;

/// In order of priority: the overrides, --path, and among the site-packages, --site-packages and
/// then `sys_path`.
cuload::search_path make_search_path(const search_options& search, const strings& sys_path) {
  cuload::search_path paths;
  if (!search.only_named) paths = cuload::search_path::defaults();
  // Python has applied its own rules, and sys.path has the user's site if it counts.
  if (!sys_path.empty()) paths.remove(cuload::source::user_site);
  paths.prepend_site_packages(sys_path);
  // Unlike an entry of sys.path, each of these gets a warning if it cannot be used.
  std::vector<cuload::detail::search_step> stated;
  for (const std::string& site : search.site_packages) {
    if (!site.empty()) stated.push_back({cuload::source::site_packages, site, nullptr});
  }
  auto& steps = cuload::detail::access::data(paths);
  const auto is_later = [](const auto& step) { return step.from >= cuload::source::site_packages; };
  steps.insert(std::find_if(steps.begin(), steps.end(), is_later), stated.begin(), stated.end());

  cuload::search_path named;
  for (const std::string& directory : search.directories) named.append(directory);
  return paths.prepend(named);
}

/// Empty if `python` does not answer.
std::optional<chosen_python> ask(const options& given, const std::string& python) {
  // A command will print whatever its Python has to say.
  const std::optional<interpreter> found =
      ask_interpreter(python, given.program.empty() ? error_output::shown : error_output::hidden,
                      given.is_static ? site_code::is_skipped : site_code::runs);
  if (!found) return std::nullopt;
  activate(*found);
  cuload::search_path paths = make_search_path(given.search, found->sys_path);
  // With --only, no variable is read.
  if (given.search.only_named) paths.append(found->conda_prefix);
  return chosen_python{paths, found->executable, python, found->sys_path};
}

/// A module in the working directory is not the user's choice merely because `python -m` has put
/// that first.
chosen_python own_python(const options& given, const interpreter& own) {
  if (given.search.only_named) return {make_search_path(given.search, {}), own.executable};
  strings sys_path = own.sys_path;
  if (!sys_path.empty() && (sys_path.front().empty() || sys_path.front() == os::absolute(".")))
    sys_path.erase(sys_path.begin());
  chosen_python chosen = {make_search_path(given.search, own.sys_path), own.executable,
                          own.launcher, sys_path};
  chosen.ignores_variables = own.ignores_variables;
  return chosen;
}

bool is_prefix(const std::string& directory) {
  return os::identify(os::join(directory, "pyvenv.cfg")) ||
         os::identify(os::join(directory, "conda-meta"));
}

/// That of the environment which a path is, or among whose packages it lies; empty if there is
/// none.
std::string python_around(const std::string& target) {
  if (target.find('\0') != std::string::npos || !os::identify(target)) return {};
  const std::string path = os::absolute(target);
  if (is_prefix(path)) return python_below(path);
  std::string directory = cuload::detail::named_site_packages_above(os::join(path, "*"));
  constexpr int deepest_site = 3;  // lib/python3.12/site-packages
  for (int level = 0; level < deepest_site && !directory.empty(); ++level) {
    directory = os::parent(directory);
    if (is_prefix(directory)) return python_below(directory);
  }
  return {};
}

bool is_same_environment(const std::string& python, const std::string& other) {
  return !other.empty() && os::real_path(os::parent(python)) == os::real_path(os::parent(other));
}

bool has_programs(const cuload::search_path& paths) {
  const auto found = cuload::try_find_programs(paths);
  return found && !found->empty();
}

/// A cuload that is installed by itself, as by pipx, is about the active environment.
std::optional<chosen_python> active_environment(const options& given, const interpreter& own) {
  const std::string python = active_python();
  if (python.empty() || is_same_environment(python, own.launcher)) return std::nullopt;
  if (!own.sys_path.empty() &&
      has_programs(cuload::search_path().append_site_packages(own.sys_path)))
    return std::nullopt;
  std::optional<chosen_python> chosen = given.is_static ? std::nullopt : ask(given, python);
  if (!chosen) chosen = chosen_python{make_search_path(given.search, {}), python, python};
  chosen->is_active = true;
  return chosen;
}

/// A project's environment that is not activated is judged where the Python in use has nothing to
/// judge. Nobody has named its interpreter, so that is not started.
chosen_python or_project_environment(const options& given, chosen_python chosen) {
  const bool names_something = given.request.binary || !given.request.libraries.empty() ||
                               !given.search.site_packages.empty() || !given.program.empty();
  for (const char* name : {".venv", "venv"}) {
    const std::string python = is_prefix(name) ? python_below(os::absolute(name)) : "";
    if (names_something || python.empty() || is_same_environment(python, chosen.launcher)) continue;
    const std::string option = std::string("pass --python ") + name;
    if (chosen.is_active || has_programs(chosen.paths)) {
      chosen.remark =
          std::string("./") + name + " is not active, and was not looked at. For that, " + option;
      return chosen;
    }
    set_variable("VIRTUAL_ENV", os::absolute(name));
    return {make_search_path(given.search, {}),
            python,
            "",
            {},
            false,
            std::string("this is ./") + name +
                ", which is not active. To have its packages imported, " + option};
  }
  return chosen;
}

/// That which a shell would start, unless a relative entry of PATH leads to it.
std::optional<chosen_python> python_on_path(const options& given, const interpreter& own) {
  const bool has_environment = !own.sys_path.empty() || !given.search.site_packages.empty() ||
                               variable("VIRTUAL_ENV") || variable("CONDA_PREFIX");
  const std::string python = has_environment ? "" : find_program(usual_python);
  std::optional<chosen_python> chosen = os::is_absolute(python) ? ask(given, python) : std::nullopt;
  if (chosen) chosen->for_imports = {{"CONDA_PREFIX", ""}};
  return chosen;
}

/// Where --python names none.
std::optional<chosen_python> implied_python(const options& given, const interpreter& own) {
  const bool is_doctor = given.command == subcommand::doctor;
  if (!is_doctor && given.command != subcommand::run) return std::nullopt;
  std::string python = python_of_command(given.program);
  if (is_doctor && given.request.binary) python = python_around(*given.request.binary);
  if (!python.empty()) {
    const bool is_own =
        is_doctor ? is_same_environment(python, own.launcher) : python == own.executable;
    if (is_own) return std::nullopt;
    const bool is_active = is_same_environment(python, active_python());
    std::optional<chosen_python> chosen = ask(given, python);
    if (chosen) chosen->is_active = is_active;
    if (chosen || !is_doctor) return chosen;
  }
  if (auto active = is_doctor ? active_environment(given, own) : std::nullopt) return active;
  return python_on_path(given, own);
}

}  // namespace

std::optional<chosen_python> choose_python(const options& given, const interpreter& own) {
  if (const std::string& named = given.search.python; !named.empty()) {
    const std::string in_prefix = python_below(named);
    const bool is_active =
        is_same_environment(in_prefix.empty() ? named : in_prefix, active_python());
    std::optional<chosen_python> chosen = ask(given, in_prefix.empty() ? named : in_prefix);
    if (chosen) chosen->is_active = is_active;
    return chosen;
  }
  if (given.search.only_named) return own_python(given, own);
  chosen_python chosen = implied_python(given, own).value_or(own_python(given, own));
  return given.command == subcommand::doctor ? or_project_environment(given, std::move(chosen))
                                             : chosen;
}

}  // namespace cli
