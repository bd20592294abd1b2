// The subcommands, their flags and their help texts.
#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cuload/cuload.hpp>
#include <sstream>

#include "fleet.hpp"

namespace cli {
namespace {

struct subcommand_definition {
  subcommand command;
  const char* name;
  const char* help;
};

constexpr subcommand_definition subcommands[] = {
    {subcommand::find, "find", "Print the files that would be loaded, and run none of their code"},
    {subcommand::load, "load", "Also load them, and confirm their versions"},
    {subcommand::init, "init", "Also create and destroy each library's handles"},
    {subcommand::doctor, "doctor",
     "Say whether each package will work on the GPU, and if not, why"},
    {subcommand::run, "run", "Run an unchanged program on the chosen set: cuload run -- COMMAND"},
    {subcommand::archs, "archs", "List the device code in a file, and which devices can run it"},
    {subcommand::stubs, "stubs", "Write a C++ file that stands in for libraries on the link line"},
};

/// `cublas ">=" 12.1, "<13"` arrives as four arguments, and is one name with its constraint.
std::vector<std::string> join_constraints(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const std::string& word : words) {
    const bool is_part_of_constraint = word.find_first_of("<>=!~,0123456789") == 0;
    if (is_part_of_constraint && !names.empty()) {
      names.back() += ' ' + word;
    } else {
      names.push_back(word);
    }
  }
  return names;
}

/// nccl=/path/file.so names a file. nccl=2.27 is conda's spelling of a constraint.
library_argument parse_library_argument(const std::string& word) {
  const std::size_t sign = word.find_first_of("<>=!~");
  if (sign == std::string::npos || word[sign] != '=') return {word, std::nullopt};
  const std::string rest = word.substr(sign + 1);
  const bool is_constraint = rest.find_first_not_of("<>=!~,.*() \t0123456789") == std::string::npos;
  if (is_constraint || rest.front() == '=') return {word, std::nullopt};
  return {word.substr(0, sign), rest};
}

void add_library_flags(CLI::App& parser, request_options& request) {
  const auto set_libraries = [&request](const std::vector<std::string>& words) {
    for (const std::string& word : join_constraints(words)) {
      request.libraries.push_back(parse_library_argument(word));
    }
  };
  parser.add_option_function<std::vector<std::string>>(
      "name", set_libraries,
      "Libraries, tools, bitcode, headers or static libraries, each with an optional constraint or "
      "file: cublas \"cudnn>=9.1\" ptxas nccl=FILE");
  parser.add_option("--cuda", request.cuda, "The CUDA release: 12, 12.9 or cu12")
      ->type_name("X[.Y]");
}

void add_stubs_flags(CLI::App& parser, stubs_options& stubs) {
  parser.add_option("-o,--output", stubs.output, "The file to write")
      ->type_name("FILE.cpp")
      ->required();
  const auto set_mode = [&stubs](const std::string& word) {
    stubs.mode = word == "return" ? failure_mode::return_status : failure_mode::throw_error;
  };
  parser
      .add_option_function<std::string>(
          "--on-failure", set_mode,
          "If a library cannot be loaded, throw, or return its own error status")
      ->check(CLI::IsMember({"throw", "return"}));
}

void add_request_flags(CLI::App& parser, request_options& request) {
  add_library_flags(parser, request);
  const auto set_binary = [&request](const std::string& path) { request.binary = path; };
  parser
      .add_option_function<std::string>("--for", set_binary,
                                        "A package, a directory or a file: add what it needs")
      ->type_name("PROGRAM");
  parser.add_flag("--lenient", request.lenient,
                  "If no set is compatible, accept a wrong version or CUDA with a warning");
}

void add_fleet_flags(CLI::App& parser, fleet_options& fleet) {
  parser
      .add_option("--device", fleet.capabilities,
                  "Compute capabilities to check in place of this machine's: 8.6, sm_86 or 8.0,9.0")
      ->type_name("X.Y")
      ->allow_extra_args(false);
  parser.add_option("--driver-cuda", fleet.driver_cuda, "The newest CUDA that the driver supports")
      ->type_name("X.Y");
}

void add_archs_flags(CLI::App& parser, options& parsed) {
  parser
      .add_option("file", parsed.archs_file,
                  "A library, program, object, archive, DLL, fat binary or cubin")
      ->required();
  add_fleet_flags(parser, parsed.fleet);
}

void add_search_flags(CLI::App& parser, search_options& search) {
  parser
      .add_option("--path", search.directories,
                  "Search this library directory or install first; may repeat")
      ->type_name("DIR")
      ->allow_extra_args(false);
  parser
      .add_option("--site-packages", search.site_packages,
                  "Search the wheels in this directory; may repeat")
      ->type_name("DIR")
      ->allow_extra_args(false);
  parser
      .add_option("--python", search.python,
                  "Search the sys.path and conda prefix of this interpreter, or environment")
      ->type_name("EXE");
  parser.add_flag("--only", search.only_named, "Search only the directories named here");
}

void add_output_flags(CLI::App& parser, options& parsed) {
  const auto use_json = [&parsed] { parsed.format = output_format::json; };
  parser.add_flag_callback("--json", use_json, "Print one JSON object");
  parser.add_flag("-v,--verbose", parsed.verbose,
                  "Give the details, such as every search location and every refused file");
}

void add_listing_flags(CLI::App& parser, listing_style& listing) {
  const auto list_paths = [&listing] { listing = listing_style::paths; };
  const auto list_directories = [&listing] { listing = listing_style::directories; };
  CLI::Option* paths =
      parser.add_flag_callback("--paths", list_paths, "Print only the files, in load order");
  CLI::Option* directories = parser.add_flag_callback(
      "--dirs", list_directories, "Print only their directories, joined as for LD_LIBRARY_PATH");
  directories->excludes(paths);
}

void add_doctor_flags(CLI::App& parser, options& parsed) {
  constexpr unsigned one_day = 86'400;
  parser.add_flag_callback(
      "--no-gpu", [&parsed] { parsed.needs_gpu = false; },
      "The absence of a driver or a device is no problem");
  add_fleet_flags(parser, parsed.fleet);
  parser.add_flag("--strict", parsed.is_strict,
                  "Fail also on a warning, on unknown, and if nothing was checked");
  parser.add_flag("--static", parsed.is_static, "Import no package, and only predict");
  parser
      .add_option("--time-limit", parsed.time_limit,
                  "Give up an import that makes no progress for this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(1U, one_day))
      ->capture_default_str();
  parser.footer("To run any program and judge what it loads: cuload doctor -- COMMAND...");
}

void add_subcommand(CLI::App& app, const subcommand_definition& definition, options& parsed) {
  const subcommand command = definition.command;
  CLI::App& parser = *app.add_subcommand(definition.name, definition.help);
  parser.callback([&parsed, command] { parsed.command = command; });
  if (command == subcommand::archs) {
    add_archs_flags(parser, parsed);
  } else if (command == subcommand::stubs) {
    add_library_flags(parser, parsed.request);
    add_stubs_flags(parser, parsed.stubs);
  } else {
    add_request_flags(parser, parsed.request);
  }
  add_search_flags(parser, parsed.search);
  add_output_flags(parser, parsed);
  if (command == subcommand::doctor) add_doctor_flags(parser, parsed);
  if (command == subcommand::find || command == subcommand::load) {
    add_listing_flags(parser, parsed.listing);
  }
}

void define_command_line(CLI::App& app, options& parsed) {
  const cuload::version version{CULOAD_VERSION_MAJOR, CULOAD_VERSION_MINOR, CULOAD_VERSION_PATCH};
  app.set_version_flag("--version", "cuload " + version.str());
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 success, 1 a problem was found, 2 a usage error.");
  for (const subcommand_definition& definition : subcommands) {
    add_subcommand(app, definition, parsed);
  }
}

bool lacks_request(const options& parsed) {
  const bool needs_one = parsed.command == subcommand::find || parsed.command == subcommand::load ||
                         parsed.command == subcommand::init;
  return needs_one && parsed.request.libraries.empty() && !parsed.request.binary;
}

/// Removes and returns what follows the "--" of `cuload run` or `cuload doctor`, none of which is
/// an option of cuload's.
std::vector<std::string> take_program(std::vector<std::string>& arguments) {
  if (arguments.empty() || (arguments.front() != "run" && arguments.front() != "doctor")) return {};
  const auto separator = std::find(arguments.begin(), arguments.end(), "--");
  if (separator == arguments.end()) return {};
  std::vector<std::string> program(separator + 1, arguments.end());
  arguments.erase(separator, arguments.end());
  return program;
}

}  // namespace

parsed_command_line parse_command_line(std::vector<std::string> arguments) {
  options parsed;
  parsed.program = take_program(arguments);
  CLI::App app("Finds, checks and loads NVIDIA's libraries, and says why when that fails.",
               "cuload");
  define_command_line(app, parsed);
  try {
    // CLI11 takes the arguments last first.
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    // CLI11 also reports --help and --version with an exception.
    if (error.get_exit_code() != 0) {
      const bool lacks_separator =
          !arguments.empty() && arguments.front() == "run" && parsed.program.empty();
      const char* advice = lacks_separator ? ". Name the program after --" : ". See cuload --help";
      return usage_error{error.what() + std::string(advice)};
    }
    std::ostringstream text;
    app.exit(error, text, text);
    return help_text{text.str()};
  }

  if (app.get_subcommands().empty()) {
    return usage_error{
        "name a command: doctor, run, find, load, init, archs or stubs. See cuload --help"};
  }
  if (parsed.command == subcommand::run && parsed.program.empty()) {
    return usage_error{"name the program after --, as in `cuload run -- python train.py`"};
  }
  if (parsed.command == subcommand::doctor && !parsed.program.empty() &&
      (parsed.is_static || parsed.request.binary || !parsed.request.libraries.empty())) {
    return usage_error{
        "a command after -- is run and judged by what it loads, so it goes with no name, no --for "
        "and no --static"};
  }
  if (parsed.command == subcommand::doctor) {
    if (const std::optional<std::string> error = find_usage_error(parsed.fleet))
      return usage_error{*error};
  }
  if (parsed.command == subcommand::stubs && parsed.request.libraries.empty()) {
    return usage_error{"name a library, as in `cuload stubs cublas --output stubs.cpp`"};
  }
  if (lacks_request(parsed)) {
    const std::string example = "cuload " + app.get_subcommands().front()->get_name() + " cublas";
    return usage_error{"name a library, as in `" + example +
                       "`, or a package or a file with --for"};
  }
  return parsed;
}

}  // namespace cli
