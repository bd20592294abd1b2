// From the arguments to a search path, and to the subcommand that uses it.
#include "cli.hpp"

#include <algorithm>

#include <cuload/detail/base/arena.hpp>
#include "command_line.hpp"

#include "commands.hpp"
#include "output.hpp"
#include "which_python.hpp"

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
  const auto end = std::find(arguments.begin(), arguments.end(), "--");
  if (std::find(arguments.begin(), end, "--json") != end) {
    return output_format::json;
  }
  return output_format::text;
}

int run_subcommand(options given, const interpreter& own_python) {
  const variables as_started = activation_variables();
  const std::optional<chosen_python> python = choose_python(given, own_python);
  if (!python) {
    return print_usage_error("cannot get sys.path from \"" + given.search.python +
                                 "\": is it a Python interpreter, or an environment with one?",
                             given.format);
  }
  const cuload::search_path& paths = python->paths;
  // The others load nothing, so the command's own libraries must not count. An interpreter's do.
  if (given.command != subcommand::load && given.command != subcommand::init)
    given.request.fresh_program = python->executable;

  if (given.command == subcommand::run) {
    if (given.request.fresh_program->empty()) given.request.fresh_program = active_python();
    return run_program(given, paths, as_started);
  }
  if (given.command == subcommand::archs) return static_cast<int>(run_archs(given, paths));
  if (given.command == subcommand::stubs) return static_cast<int>(run_stubs(given, paths));
  if (given.command == subcommand::doctor) return run_doctor(given, *python, as_started);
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

int run(const strings& arguments, const interpreter& own_python) {
  try {
    // For the helpers that the command shares with the library.
    const cuload::detail::arena_scope scope;
    return run_command_line(arguments, own_python);
  } catch (const std::bad_alloc&) {
    return static_cast<int>(print_out_of_memory(guess_format(arguments)));
  }
}

}  // namespace cli
