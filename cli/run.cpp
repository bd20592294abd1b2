// cuload run.
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

#include "audit.hpp"
#include "commands.hpp"
#include "listing.hpp"
#include "output.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

// As a shell reports them.
constexpr int cannot_execute = 126;
constexpr int not_found = 127;

using programs = std::vector<cuload::program_request>;
using libraries = std::vector<cuload::library_info>;

void warn(const std::string& text) { print_lines(stderr, "warning: " + text); }

bool names_something(const request_options& request) {
  return request.binary || !request.libraries.empty();
}

/// For a script that opens libraries by itself: the main ones that are installed.
cuload::result<libraries> installed_libraries(const options& given,
                                              const cuload::search_path& paths) {
  const auto report = cuload::try_doctor(paths, make_request(given.request), /*ask_driver=*/false);
  if (!report) return report.forward();
  return report->chosen ? report->chosen->libraries() : libraries{};
}

/// What the options name. Failing that the program itself, if it is a binary that uses CUDA, or
/// else the environment's packages.
cuload::result<programs> programs_to_serve(const options& given, const cuload::search_path& paths) {
  const cuload::request request = make_request(given.request);
  if (given.request.binary) return cuload::try_find_programs(paths, request);
  if (!given.request.libraries.empty())
    return programs{{given.request.libraries.front().name, request}};

  const std::string file = find_program(given.program.front());
  cuload::request for_file = request;
  const auto own_plan =
      cuload::resolver{paths}.try_resolve(for_file.for_binary(file).fresh_process());
  const bool uses_cuda = own_plan ? own_plan->cuda() != 0 : own_plan.error().cuda != 0;
  if (!file.empty() && uses_cuda) return cuload::try_find_programs(paths, for_file);

  return cuload::try_find_programs(paths, request);
}

/// Adds the files of one plan. A SONAME for which two plans have different files goes in
/// `disputed`.
void merge(libraries& chosen, const libraries& more, std::set<std::string>& disputed) {
  for (const cuload::library_info& library : more) {
    const auto has_soname = [&](const cuload::library_info& other) {
      return other.soname == library.soname;
    };
    const auto known = std::find_if(chosen.begin(), chosen.end(), has_soname);
    if (known == chosen.end()) {
      chosen.push_back(library);
    } else if (!is_same_file(known->path, library.path)) {
      disputed.insert(library.soname);
    }
  }
}

/// A package that has no plan fails the command only if it was named, since the program may not use
/// it.
cuload::result<libraries> choose_libraries(const options& given, const cuload::search_path& paths) {
  const cuload::result<programs> served = programs_to_serve(given, paths);
  if (!served) return served.forward();
  if (served->empty()) return installed_libraries(given, paths);
  libraries chosen;
  std::set<std::string> disputed;
  for (const cuload::program_request& program : *served) {
    const cuload::result<cuload::plan> plan = cuload::resolver{paths}.try_resolve(program.needs);
    if (!plan && names_something(given.request)) return plan.forward();
    if (!plan) {
      warn(cuload::printable(program.name) +
           " has no compatible set of libraries, so it is left as it is. Run cuload doctor");
      continue;
    }
    merge(chosen, plan->libraries(), disputed);
    if (!given.verbose && !names_something(given.request)) continue;
    for (const std::string& warning : plan->warnings()) warn(warning);
  }
  for (const std::string& soname : disputed) {
    warn("the packages need different copies of " + cuload::printable(soname) +
         ", so none is chosen. Name one package with --for");
  }
  const auto is_disputed = [&](const cuload::library_info& library) {
    return disputed.count(library.soname) != 0;
  };
  chosen.erase(std::remove_if(chosen.begin(), chosen.end(), is_disputed), chosen.end());
  return chosen;
}

/// `entry` first, and not twice: one `cuload run` may start another.
std::string with_first_entry(const std::string& entry, const std::string& name) {
  const std::string old_value = variable(name).value_or("");
  if (old_value.empty()) return entry;
  const std::string start = entry + path_list_separator;
  return (old_value + path_list_separator).rfind(start, 0) == 0 ? old_value : start + old_value;
}

variables redirect_with_audit(const std::string& module, const libraries& chosen) {
  std::string plan;
  for (const cuload::library_info& library : chosen)
    plan += library.soname + '\n' + library.path + '\n';
  return {{"LD_AUDIT", with_first_entry(module, "LD_AUDIT")}, {audit_variable, plan}};
}

variables redirect_with_path(const libraries& chosen) {
  warn(std::string("the chosen directories are put first on ") + loader_path_variable + ", " +
       loader_path_limit);
  const std::string directories = join_directories(chosen);
  return {{loader_path_variable, with_first_entry(directories, loader_path_variable)}};
}

}  // namespace

int run_program(const options& given, const cuload::search_path& paths,
                const variables& as_started) {
  const std::string module = find_audit_module();
  const cuload::result<libraries> chosen = choose_libraries(given, paths);
  output out;
  const listing_style style = module.empty() ? listing_style::directories : listing_style::paths;
  if (!chosen) {
    out.fail(chosen.error());
    return static_cast<int>(out.print(given.format));
  }
  if (const auto path = first_unlistable_path(*chosen, {}, style)) {
    out.fail_with_unlistable_path(*path);
    return static_cast<int>(out.print(given.format));
  }
  if (given.verbose) print_lines(stderr, list_plan(*chosen, {}, listing_style::table));

  variables changes = as_started;
  if (!chosen->empty())
    changes.merge(module.empty() ? redirect_with_path(*chosen)
                                 : redirect_with_audit(module, *chosen));
  for (const auto& [name, value] : changes) {
    if (value != variable(name).value_or("")) set_variable(name, value);
  }
  if (const std::optional<int> status = replace_process(given.program)) return *status;
  const int error = errno;
  print_lines(stderr, "error: cannot run " + cuload::printable(given.program.front()) + ": " +
                          std::strerror(error));
  return error == ENOENT ? not_found : cannot_execute;
}

}  // namespace cli
