// cuload find, cuload load and cuload init.
#include "commands.hpp"
#include "host.hpp"
#include "library_headers.hpp"
#include "listing.hpp"
#include "output.hpp"

namespace cli {
namespace {

void describe_libraries(output& out, const options& given, const cuload::plan& plan,
                        const std::vector<cuload::library_info>& libraries) {
  out.data["libraries"] = to_json(libraries);
  if (const auto path = first_unlistable_path(libraries, plan.files(), given.listing)) {
    out.fail_with_unlistable_path(*path);
    return;
  }
  out.text = list_plan(libraries, plan.files(), given.listing);
  out.text += list_search(given, plan.rejected(), plan.searched());
}

void add_include_directories(output& out, const std::vector<std::vector<std::string>>& lists) {
  for (std::size_t index = 0; index < lists.size(); ++index) {
    out.data["libraries"][index]["include_directories"] = lists[index];
  }
}

/// Loaded libraries report their own versions, so this can say more than the plan did.
void describe_loaded_set(output& out, const options& given, const cuload::plan& plan,
                         const cuload::loaded_set& loaded) {
  std::vector<cuload::library_info> libraries;
  for (const cuload::loaded_library& library : loaded.libraries()) {
    libraries.push_back(library.info());
  }
  out.data["cuda"] = cuda_major_to_json(loaded.cuda());
  out.add_warnings(loaded.warnings());
  describe_libraries(out, given, plan, libraries);
}

/// The libraries that are named, or with --for, all that were loaded.
cuload::result<std::vector<cuload::loaded_library>> libraries_to_start(
    const request_options& request, const cuload::loaded_set& loaded) {
  std::vector<cuload::loaded_library> named;
  for (const library_argument& argument : request.libraries) {
    if (loaded.file(argument.name.substr(0, argument.name.find_first_of("<>=!~ (")))) continue;
    const cuload::result<cuload::loaded_library> library = loaded.try_get(argument.name);
    if (!library) return library.forward();
    named.push_back(*library);
  }
  if (request.binary) return loaded.libraries();
  return named;
}

cuload::result<void> start_libraries(output& out, const request_options& request,
                                     const cuload::loaded_set& loaded) {
  const auto libraries = libraries_to_start(request, loaded);
  if (!libraries) return libraries.forward();
  for (const cuload::loaded_library& library : *libraries) {
    const cuload::result<void> started = cuload::try_start(library);
    if (!started) return started.forward();
    out.text += cuload::printable(library.name()) + " started\n";
  }
  return {};
}

void describe_devices(output& out, cuload::search_path paths) {
  // A library opens the driver by name, whatever --only says.
  paths.append(cuload::search_path::defaults());
  const cuload::result<cuload::gpu_survey> survey = cuload::try_survey(paths);
  if (!survey) return;
  out.data["driver"] = to_json(survey->driver);
  out.data["devices"] = to_json(survey->devices);
}

cuload::result<void> run_steps(output& out, const options& given,
                               const cuload::search_path& paths) {
  const cuload::resolver resolver{paths};
  const cuload::result<cuload::request> request =
      cuload::try_expand(paths, make_request(given.request));
  if (!request) return request.forward();
  const cuload::result<cuload::plan> plan = resolver.try_resolve(*request);
  if (!plan) {
    if (given.verbose) out.text = list_search(given, plan.error().rejected, plan.error().searched);
    return plan.forward();
  }
  out.set_plan(*plan);
  out.add_warnings(plan->warnings());
  if (given.command == subcommand::find) {
    describe_libraries(out, given, *plan, plan->libraries());
    if (given.format == output_format::json)
      add_include_directories(out, include_directories_of(resolver, *plan, *request));
    return {};
  }

  const cuload::result<cuload::loaded_set> loaded = resolver.try_load(*plan);
  if (!loaded) return loaded.forward();
  describe_loaded_set(out, given, *plan, *loaded);
  if (given.command == subcommand::load) return {};

  const cuload::result<void> started = start_libraries(out, given.request, *loaded);
  if (!started) return started.forward();
  describe_devices(out, paths);
  return {};
}

}  // namespace

exit_status run_find_load_or_init(const options& given, const cuload::search_path& paths) {
  output out;
  if (given.command == subcommand::init) out.data["devices"] = json::array();
  const cuload::result<void> outcome = run_steps(out, given, paths);
  if (!outcome) out.fail(outcome.error());
  return out.print(given.format);
}

}  // namespace cli
