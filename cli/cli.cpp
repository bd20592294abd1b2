// From the arguments to a search path, and to the subcommand that uses it.
#include "cli.hpp"

#include <algorithm>

#include "command_line.hpp"
#include "commands.hpp"
#include "host.hpp"
#include "output.hpp"

namespace cli {
namespace {

using strings = std::vector<std::string>;

exit_status print_usage_error(const std::string& message, output_format format) {
  output out;
  out.fail_with_usage_error(message);
  return out.print(format);
}

/// For arguments that could not be parsed.
output_format guess_format(const strings& arguments) {
  if (std::find(arguments.begin(), arguments.end(), "--json") != arguments.end()) {
    return output_format::json;
  }
  return output_format::text;
}

/// Empty if `python` does not run, or is no Python interpreter.
std::optional<strings> read_sys_path(const std::string& python) {
  // The current directory is removed first, so that no json.py there is imported. The list starts
  // a line, because start-up code may print too.
  constexpr const char* script =
      "import sys; sys.path[:] = [p for p in sys.path if p]; import json; "
      "print(); print(json.dumps(sys.path))";
  const std::optional<std::string> printed = run_python(python, script);
  if (!printed) return std::nullopt;
  const std::size_t start = printed->rfind("\n[");
  if (start == std::string::npos) return std::nullopt;

  const json entries = json::parse(printed->substr(start), nullptr, /*allow_exceptions=*/false);
  if (!entries.is_array()) return std::nullopt;
  strings directories;
  for (const json& entry : entries) {
    if (entry.is_string()) directories.push_back(entry.get<std::string>());
  }
  return directories;
}

/// In order of priority: the overrides, --path, and among the site-packages, --site-packages and
/// then `sys_path`.
cuload::search_path make_search_path(const search_options& search, const strings& sys_path) {
  cuload::search_path paths;
  if (!search.only_named) paths = cuload::search_path::defaults();
  paths.prepend_site_packages(sys_path);
  paths.prepend_site_packages(search.site_packages);

  cuload::search_path named;
  for (const std::string& directory : search.directories) named.append(directory);
  return paths.prepend(named);
}

exit_status run_subcommand(const options& given, const strings& own_sys_path) {
  std::optional<strings> sys_path = strings{};
  if (!given.search.python.empty()) {
    sys_path = read_sys_path(given.search.python);
  } else if (!given.search.only_named) {
    sys_path = own_sys_path;
  }
  if (!sys_path) {
    return print_usage_error(
        "cannot get sys.path from \"" + given.search.python + "\": is it a Python interpreter?",
        given.format);
  }

  const cuload::search_path paths = make_search_path(given.search, *sys_path);
  if (given.command == subcommand::archs) return run_archs(given, paths);
  if (given.command == subcommand::doctor) return run_doctor(given, paths);
  return run_find_load_or_init(given, paths);
}

exit_status run_command_line(const strings& arguments, const strings& own_sys_path) {
  const parsed_command_line parsed = parse_command_line(arguments);
  if (const auto* help = std::get_if<help_text>(&parsed)) {
    output out;
    out.text = help->text;
    return out.print(output_format::text);
  }
  if (const auto* error = std::get_if<usage_error>(&parsed)) {
    return print_usage_error(error->message, guess_format(arguments));
  }
  return run_subcommand(std::get<options>(parsed), own_sys_path);
}

}  // namespace

int run(const strings& arguments, const strings& own_sys_path) {
  return static_cast<int>(run_command_line(arguments, own_sys_path));
}

}  // namespace cli
