// The command line.
#include "cli.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "commands.hpp"
#include "host.hpp"

namespace cli {
namespace {

struct search_options {
  std::vector<std::string> folders;
  std::vector<std::string> site_packages;
  std::string python;
  bool only = false;
};

void add_search(CLI::App& command, options& given, search_options& search) {
  command
      .add_option("--path", search.folders,
                  "Search this library folder or install first; may repeat")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command
      .add_option("--site-packages", search.site_packages,
                  "Search the wheels in this folder; may repeat")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command.add_option("--python", search.python, "Search this interpreter's sys.path")
      ->type_name("EXE");
  command.add_flag("--only", search.only, "Search just the folders named here");
  command.add_flag("--json", given.json, "Print one JSON object");
  command.add_flag("-v,--verbose", given.verbose,
                   "List every place searched and every file refused");
}

void add_request(CLI::App& command, options& given) {
  command.add_option("name", given.names,
                     "Libraries, each with any constraint: cublas \"cudnn>=9.1\"");
  command.add_option("--cuda", given.cuda, "The CUDA release: 12, 12.9 or cu12")
      ->type_name("X[.Y]");
  command
      .add_option_function<std::string>(
          "--for", [&](const std::string& path) { given.binary = path; },
          "Take the request from what this file needs")
      ->type_name("BINARY");
  command.add_flag("--lenient", given.lenient,
                   "Where nothing fits, let a wrong version or CUDA through with a warning");
}

void define(CLI::App& app, options& given, search_options& search) {
  app.set_version_flag(
      "--version",
      "cuload " +
          cuload::version{CULOAD_VERSION_MAJOR, CULOAD_VERSION_MINOR, CULOAD_VERSION_PATCH}.str());
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 fine, 1 a problem was found, 2 a wrong call.");
  const std::pair<std::string, const char*> commands[] = {
      {"find", "Print the files that would be loaded, and run none of their code"},
      {"load", "Also load them, and confirm their versions"},
      {"init", "Also create and destroy each library's handle"},
      {"doctor", "Survey the driver, the devices, memory and every install"},
      {"archs", "List the device code in a file, and judge it for each device"}};
  for (const auto& [name, help] : commands) {
    CLI::App& command = *app.add_subcommand(name, help);
    if (name == "archs") {
      command
          .add_option("file", given.file,
                      "A library, program, object, archive, DLL, fat binary or cubin")
          ->required();
      command
          .add_option("--device", given.devices,
                      "A capability to judge in place of this machine's: 8.6 or sm_86")
          ->type_name("X.Y")
          ->allow_extra_args(false)
          ->delimiter(',');
      command
          .add_option("--driver-cuda", given.driver_cuda, "The newest CUDA that the driver runs")
          ->type_name("X.Y");
    } else {
      add_request(command, given);
    }
    add_search(command, given, search);
    if (name == "find" || name == "load") {
      CLI::Option* paths =
          command.add_flag("--paths", given.print_paths, "Print just the files, in load order");
      command
          .add_flag("--dirs", given.print_dirs,
                    "Print just their folders, joined as for LD_LIBRARY_PATH")
          ->excludes(paths);
    }
  }
}

/// The shell splits `cublas >= 12.1, <13` if it is quoted in pieces.
std::vector<std::string> rejoined(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const std::string& word : words) {
    const bool continues = !names.empty() && word.find_first_of("<>=!~,0123456789") == 0;
    if (continues) names.back() += ' ' + word;
    if (!continues) names.push_back(word);
  }
  return names;
}

int wrong_call(const std::string& message, bool as_json) {
  output out;
  out.fail("invalid_request", cuload::printable(message), 2);
  return out.print(as_json);
}

bool add_sys_path(const std::string& python, std::vector<std::string>& folders) {
  // The current folder comes off first, so that no json.py there is imported.
  const auto text = run_python(python,
                               "import sys; sys.path[:] = [p for p in sys.path if p]; import json; "
                               "print(); print(json.dumps(sys.path))");
  const std::size_t start = text ? text->rfind("\n[") : std::string::npos;
  const json list =
      start == std::string::npos ? json() : json::parse(text->substr(start), nullptr, false);
  if (!list.is_array()) return false;
  for (const json& folder : list) {
    if (folder.is_string()) folders.push_back(folder.get<std::string>());
  }
  return true;
}

}  // namespace

int run(std::vector<std::string> arguments, const std::vector<std::string>& site_packages) {
  const bool as_json = std::find(arguments.begin(), arguments.end(), "--json") != arguments.end();
  options given;
  search_options search;
  CLI::App app("Finds, checks and loads NVIDIA's libraries, and says why when that fails.",
               "cuload");
  define(app, given, search);
  try {
    std::reverse(arguments.begin(), arguments.end());
    app.parse(arguments);
  } catch (const CLI::ParseError& problem) {
    return problem.get_exit_code() == 0
               ? app.exit(problem)
               : wrong_call(std::string(problem.what()) + ". See cuload --help", as_json);
  }
  if (app.get_subcommands().empty())
    return wrong_call("name a command: find, load, init, doctor or archs. See cuload --help",
                      as_json);
  given.command = app.get_subcommands()[0]->get_name();
  given.names = rejoined(given.names);
  if (given.names.empty() && !given.binary && given.command != "doctor" &&
      given.command != "archs") {
    return wrong_call(
        "name a library, as in `cuload " + given.command + " cublas`, or a file with --for",
        as_json);
  }
  if (!search.python.empty() && !add_sys_path(search.python, search.site_packages)) {
    return wrong_call(
        "cannot get sys.path from \"" + search.python + "\": is it a Python interpreter?", as_json);
  }
  if (!search.only) given.paths = cuload::search_path::defaults();
  if (!search.only && search.python.empty()) given.paths.prepend_site_packages(site_packages);
  given.paths.prepend_site_packages(search.site_packages);
  for (auto folder = search.folders.rbegin(); folder != search.folders.rend(); ++folder)
    given.paths.prepend(*folder);

  if (given.command == "archs") return archs(given).print(given.json);
  if (given.command != "doctor") return find_load_init(given).print(given.json);
  std::string accident;
  const int status = isolated([&] { return doctor(given, "").print(given.json); }, accident);
  return accident.empty() ? status : doctor(given, accident).print(given.json);
}

}  // namespace cli
