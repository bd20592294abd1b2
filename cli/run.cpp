// cuload run: from its plan to the variables that carry it out, and then to the program.
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sstream>

#include "commands.hpp"
#include "listing.hpp"
#include "output.hpp"
#include "run_plan.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

// As a shell reports them.
constexpr int cannot_execute = 126;
constexpr int not_found = 127;

using libraries = std::vector<cuload::library_info>;

void warn(const std::string& text) { print_lines(stderr, "warning: " + text); }

void add_once(libraries& files, const cuload::library_info& added) {
  const auto is_same = [&](const cuload::library_info& file) { return file.path == added.path; };
  if (std::none_of(files.begin(), files.end(), is_same)) files.push_back(added);
}

/// The files that take the place of others.
libraries replacements(const run_plan& plan) {
  libraries files;
  for (const run_section& section : plan.replacing) {
    for (const run_library& library : section.libraries) add_once(files, library.info);
  }
  return files;
}

/// The files that stand in for one that is missing or faulty.
libraries additions(const run_plan& plan) {
  libraries files;
  for (const run_library& library : plan.supplied.libraries) {
    if (library.is_out_of_reach) files.push_back(library.info);
  }
  return files;
}

std::string joined(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : path_list_separator) + second;
}

/// LD_AUDIT, less the module of a `cuload run` that has started this one.
std::string other_audit_modules() {
  std::istringstream modules(variable("LD_AUDIT").value_or(""));
  std::string others;
  for (std::string path; std::getline(modules, path, ':');) {
    if (path.substr(path.rfind('/') + 1) != audit::module_name) others = joined(others, path);
  }
  return others;
}

/// A line end would end the line. A path that has one then matches no file.
std::string line(audit::tag kind, std::string text) {
  std::replace(text.begin(), text.end(), '\n', '?');
  return std::string{static_cast<char>(kind), ' '} + text + '\n';
}

std::string section_text(const run_section& section) {
  using audit::tag;
  std::string text = line(tag::section, {static_cast<char>(section.where)});
  for (const auto& owner : section.owners) text += line(tag::owner, owner);
  for (const run_library& library : section.libraries) {
    text += line(tag::library, library.info.soname) + line(tag::file, library.info.path);
    for (const auto& copy : library.faulty_copies) text += line(tag::faulty, copy);
    if (!library.runtime.empty()) text += line(tag::runtime, library.runtime);
    if (library.is_wheel) text += line(tag::wheel, "");
    if (library.is_driver) text += line(tag::driver, "");
  }
  return text;
}

variables redirect_with_audit(const audit_module& module, const run_plan& plan) {
  std::string text;
  for (const std::string name : audit::loader_variables) {
    text += line(audit::tag::variable, name + '=' + variable(name).value_or(""));
  }
  for (const auto& directory : plan.default_directories)
    text += line(audit::tag::default_directory, directory);
  for (const run_section& section : plan.replacing) text += section_text(section);
  text += section_text(plan.supplied);
  variables changes = {{"LD_AUDIT", joined(module.path, other_audit_modules())},
                       {audit::plan_variable, text}};
  if (module.breaks_lazy_calls) changes["LD_BIND_NOW"] = "1";
  return changes;
}

variables redirect_with_path(const libraries& first, const libraries& missing) {
  const std::string old_value = variable(loader_path_variable).value_or("");
  std::string value = old_value;
  if (!first.empty()) {
    warn(std::string("the chosen directories are put first on ") + loader_path_variable + ", " +
         loader_path_limit);
    const std::string directories = join_directories(first);
    // One `cuload run` may start another.
    const bool are_first =
        (old_value + path_list_separator).rfind(directories + path_list_separator, 0) == 0;
    if (!are_first) value = joined(directories, old_value);
  }
  if (loader_path_is_searched_last) value = joined(value, join_directories(missing));
  return {{loader_path_variable, value}};
}

/// Returns nothing if `out` has failed.
variables variables_for(output& out, const run_plan& plan) {
  const libraries first = replacements(plan);
  const libraries missing = additions(plan);
  if (first.empty() && missing.empty()) return {};

  const audit_module module = find_audit_module();
  const bool is_audited = !module.path.empty();
  // Each of the other ways changes programs that work, so it is not taken merely in case of need.
  const bool is_harmless = is_audited ? !module.breaks_lazy_calls : loader_path_is_searched_last;
  if (first.empty() && !is_harmless) {
    warn(
        "no program is known to be broken, so nothing is changed. To give it libraries all the "
        "same, name them, as in cuload run cudart -- COMMAND");
    return {};
  }
  libraries all = first;
  for (const run_library& library : plan.supplied.libraries) all.push_back(library.info);
  if (const auto path = first_unlistable_path(
          all, {}, is_audited ? listing_style::paths : listing_style::directories)) {
    out.fail_with_unlistable_path(*path);
    return {};
  }
  if (!is_audited) return redirect_with_path(first, missing);
  variables changes = redirect_with_audit(module, plan);
  if (changes[audit::plan_variable].size() <= audit::longest_plan) return changes;
  out.fail_with_problem("unfinished",
                        "the plan is longer than the 128 KiB that a variable can hold\n"
                        "fix: name one package, as in cuload run --for torch -- COMMAND");
  return {};
}

void describe(const run_plan& plan) {
  const auto list = [](const char* title, const libraries& files) {
    if (!files.empty()) print_lines(stderr, title + list_plan(files, {}, listing_style::table));
  };
  const libraries first = replacements(plan);
  const libraries missing = additions(plan);
  list("for what is broken or named:\n", first);
  list("for any program that would find no copy:\n", missing);
  if (first.empty() && missing.empty()) print_lines(stderr, "nothing needs to change");
}

}  // namespace

int run_program(const options& given, const cuload::search_path& paths,
                const variables& as_started) {
  output out;
  const cuload::result<run_plan> plan = plan_run(given, paths);
  variables changes;
  if (plan) {
    for (const auto& warning : plan->warnings) warn(warning);
    changes = variables_for(out, *plan);
  } else {
    out.fail(plan.error());
  }
  if (out.has_failed()) return static_cast<int>(out.print(given.format));
  if (given.verbose) describe(*plan);

  changes.insert(as_started.begin(), as_started.end());
  // The plan of an outer `cuload run` was not made for this command.
  if (variable(audit::plan_variable)) {
    changes.insert({{audit::plan_variable, ""}, {"LD_AUDIT", other_audit_modules()}});
  }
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
