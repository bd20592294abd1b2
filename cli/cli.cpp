// From the arguments to a search path, and to the subcommand that uses it.
#include "cli.hpp"

#include <algorithm>

#include <cuload/detail/base/arena.hpp>
#include "command_line.hpp"

#include "commands.hpp"
#include "interpreter.hpp"
#include "output.hpp"

namespace cli {
namespace {

using strings = std::vector<std::string>;

int print_usage_error(const std::string& message, output_format format) {
  output out;
  out.fail_with_usage_error(message);
  return static_cast<int>(out.print(format));
}

/// For arguments that could not be parsed.
output_format guess_format(const strings& arguments) {
  if (std::find(arguments.begin(), arguments.end(), "--json") != arguments.end()) {
    return output_format::json;
  }
  return output_format::text;
}

/// In order of priority: the overrides, --path, and among the site-packages, --site-packages and
/// then `sys_path`.
cuload::search_path make_search_path(const search_options& search, const strings& sys_path) {
  cuload::search_path paths;
  if (!search.only_named) paths = cuload::search_path::defaults();
  // Python has applied its own rules, and sys.path has the user's site if it counts.
  if (!sys_path.empty()) paths.remove(cuload::source::user_site);
  paths.prepend_site_packages(sys_path);
  // One at a time, so that each counts as explicit and gets a warning if it cannot be used.
  for (auto site = search.site_packages.rbegin(); site != search.site_packages.rend(); ++site) {
    paths.prepend_site_packages(*site);
  }

  cuload::search_path named;
  for (const std::string& directory : search.directories) named.append(directory);
  return paths.prepend(named);
}

/// The search path for the interpreter that --python names.
cuload::search_path search_path_for(const search_options& search, const interpreter& python) {
  activate(python);
  cuload::search_path paths = make_search_path(search, python.sys_path);
  // With --only, no variable is read.
  if (search.only_named) paths.append(python.conda_prefix);
  return paths;
}

/// The Python whose packages are meant, where --python names none: the one that `run` starts. For a
/// command that is in no Python, and with no environment active, it is the one on PATH.
std::optional<interpreter> implied_interpreter(const options& given,
                                               const interpreter& own_python) {
  if (given.search.only_named) return std::nullopt;
  // The program itself will print whatever its Python has to say.
  const bool is_run = given.command == subcommand::run;
  const error_output errors = is_run ? error_output::hidden : error_output::shown;
  if (const std::string python = is_run ? python_of_command(given.program) : ""; !python.empty()) {
    if (python == own_python.executable) return std::nullopt;
    return ask_interpreter(python, errors);
  }
  const bool judges_packages = given.command == subcommand::doctor || is_run;
  const bool has_environment = !own_python.sys_path.empty() ||
                               !given.search.site_packages.empty() || variable("VIRTUAL_ENV") ||
                               variable("CONDA_PREFIX");
  if (!judges_packages || has_environment) return std::nullopt;
  const std::string python = find_program(usual_python);
  if (python.empty()) return std::nullopt;
  return ask_interpreter(python, errors);
}

int run_subcommand(options given, const interpreter& own_python) {
  const search_options& search = given.search;
  const std::optional<interpreter> named_python =
      search.python.empty() ? implied_interpreter(given, own_python)
                            : ask_interpreter(search.python, error_output::shown);
  if (!search.python.empty() && !named_python) {
    return print_usage_error(
        "cannot get sys.path from \"" + search.python + "\": is it a Python interpreter?",
        given.format);
  }

  const variables as_started = activation_variables();
  cuload::search_path paths;
  if (named_python) {
    paths = search_path_for(search, *named_python);
  } else {
    paths = make_search_path(search, search.only_named ? strings{} : own_python.sys_path);
  }
  // The others load nothing, so the command's own libraries must not count. An interpreter's do.
  if (given.command != subcommand::load && given.command != subcommand::init) {
    given.request.fresh_program = named_python.value_or(own_python).executable;
  }

  if (given.command == subcommand::run) {
    if (given.request.fresh_program->empty()) given.request.fresh_program = active_python();
    return run_program(given, paths, as_started);
  }
  if (given.command == subcommand::archs) return static_cast<int>(run_archs(given, paths));
  if (given.command == subcommand::stubs) return static_cast<int>(run_stubs(given, paths));
  if (given.command == subcommand::doctor) return static_cast<int>(run_doctor(given, paths));
  return static_cast<int>(run_find_load_or_init(given, paths));
}

int run_command_line(const strings& arguments, const interpreter& own_python) {
  const parsed_command_line parsed = parse_command_line(arguments);
  if (const auto* help = std::get_if<help_text>(&parsed)) {
    output out;
    out.text = help->text;
    return static_cast<int>(out.print(output_format::text));
  }
  if (const auto* error = std::get_if<usage_error>(&parsed)) {
    return print_usage_error(error->message, guess_format(arguments));
  }
  return run_subcommand(std::get<options>(parsed), own_python);
}

}  // namespace

int run(const strings& arguments, const strings& own_sys_path, const std::string& own_executable) {
  const cuload::detail::arena_scope
      scope;  // for the helpers that the command shares with the library
  interpreter own_python;
  own_python.sys_path = own_sys_path;
  own_python.executable = own_executable;
  return run_command_line(arguments, own_python);
}

}  // namespace cli
