// The functions of <cuload/doctor.hpp> and <cuload/programs.hpp>. They share one file, so that the
// search is compiled once.
#include <cuload/doctor.hpp>
#include <cuload/programs.hpp>

#include "advice/commands.hpp"
#include "advice/install.hpp"
#include "machine/doctor.hpp"
#include "predictions.hpp"
#include "report/report.hpp"

CULOAD_BEGIN_DETAIL

result<program_list> list_programs(const search_path& paths, const request& asked) {
  const request_data& data = access::data(asked);
  program_list list = find_program_list(paths, data);
  if (list.error) return invalid_request(*list.error);
  vector<predicted_program>& programs = list.programs;
  if (programs.empty() && list.library_directories.empty()) return {std::move(list)};
  programs.remove_if([](const predicted_program& one) {
    return !may_load_cuda(one.user) || one.user.only_names_driver;
  });
  predict_all(list);
  if (!data.has_binary || !programs.empty()) return {std::move(list)};
  return invalid_request(problem(problem_kind::program_uses_no_cuda).with_found(data.binary));
}

request request_of(const program_list& list, const predicted_program& predicted,
                   const request& asked) {
  return request_for(*list.world, predicted.user, predicted.outcome, asked);
}

/// A search that fails reads every RECORD, and all packages may lack the same library.
static bool lacks_library(simulation& world, const predicted_program& predicted) {
  const auto is_lacking = [&](const asked_library& asked) {
    return asked.is_required && !asked.name.entry->is_driver && !naming::is_link_name(asked.name) &&
           !only_allowed_file(world.search, asked.name) &&
           !has_valid_copy(world.search, asked.name);
  };
  const auto has_none = [&](const asked_library& asked) {
    return is_lacking(asked) && none_of(predicted.outcome.files, [&](const found_file& found) {
             return found.file->name.name == asked.name.name;
           });
  };
  if (none_of(predicted.outcome.asked, has_none)) return false;
  if (!std::exchange(world.has_read_every_record, true)) read_every_record(world.search);
  return any_of(predicted.outcome.asked, has_none);
}

std::optional<plan> plan_of(const program_list& list, const predicted_program& predicted,
                            const request& asked) {
  if (access::data(asked).items.empty() && lacks_library(*list.world, predicted))
    return std::nullopt;
  return plan_of_request(*list.world, request_of(list, predicted, asked));
}

bool loads_libraries_first(const program_list& list, const program& user) {
  if (!user.framework)
    return user.files.empty() || may_preload(list.world->search.directories, user);
  const catalog::step_kind first = user.framework->steps.begin()->does;
  return first != catalog::step_kind::load && first != catalog::step_kind::try_load;
}

vector<vector<problem>> problems_of_loading(const strings& files) {
  simulation world({}, os::inherited_environment());
  vector<vector<problem>> problems;
  for (const string& path : files) {
    predicted_process process(world, world.environment);
    problems.push_back(process.load_path(world.search.files.open(path)).problems);
  }
  return problems;
}

strings files_without_run_path(const strings& names) {
  simulation world({}, os::inherited_environment());
  const predicted_process process(world, world.environment);
  strings paths;
  for (const string& name : names) {
    const library_file* found =
        search_by_name(world.search, process.files().front()->file(), name).file;
    paths.push_back(found ? found->real_path() : "");
  }
  return paths;
}

result<doctor_report> run_doctor(const search_path& paths, const request& asked,
                                 const doctor_settings& settings) {
  install_adviser();
  const arena_scope scope;
  doctor_plan planned = plan_for_doctor(paths, asked, settings);
  if (planned.list.error) return invalid_request(*planned.list.error);
  if (settings.wheel.empty()) trace_searches(planned);
  if (planned.chosen.error && is_invalid_request(*planned.chosen.error)) {
    return to_failure(planned.chosen);
  }
  const examination examined = examine_machine(paths, planned, settings);
  return to_doctor_report(planned, examined);
}

void sample_gpus(const search_path& paths, const std::function<bool(std::vector<device>)>& take) {
  const arena_scope scope;
  const nvml_session nvml(open_driver_library(catalog::nvml(), paths).code);
  for (bool goes_on = nvml.status() == nv::success; goes_on;) {
    const arena_scope sample;
    std::vector<device> gpus;
    fill_each(gpus, read_installed_gpus(nvml));
    goes_on = take(std::move(gpus));
  }
}

void install_adviser() { module_adviser.store(read_advice, std::memory_order_release); }

CULOAD_END_DETAIL
CULOAD_BEGIN

result<doctor_report> try_doctor(const search_path& paths, const request& asked,
                                 const doctor_options& options) {
  return detail::run_doctor(paths, asked, {options});
}

result<std::vector<program_request>> try_find_programs(const search_path& paths,
                                                       const request& asked) {
  const detail::arena_scope scope;
  const detail::request_data& data = detail::access::data(asked);
  const result<detail::program_list> list = detail::list_programs(paths, asked);
  if (!list) return list.forward();
  // A search will say what is wrong with that file.
  if (data.has_binary && list->programs.empty())
    return std::vector<program_request>{{data.binary, asked}};
  std::vector<program_request> found;
  for (const detail::predicted_program& predicted : list->programs) {
    found.push_back({predicted.user.name, detail::request_of(*list, predicted, asked)});
  }
  return found;
}

result<request> try_expand(const search_path& paths, const request& asked) {
  const detail::arena_scope scope;
  const detail::request_data& data = detail::access::data(asked);
  if (!data.has_binary || detail::kind_of_target(data.binary) == detail::target_kind::file)
    return asked;
  const result<std::vector<program_request>> found = try_find_programs(paths, asked);
  if (!found) return found.forward();
  if (found->size() == 1) return found->front().needs;
  detail::strings names;
  for (const program_request& one : *found) names.push_back(one.name);
  return detail::invalid_request(
      detail::problem(detail::problem_kind::several_programs)
          .saying("\"{found}\" contains several packages that use CUDA. Name one of {names}")
          .with_found(data.binary)
          .with_names(names));
}

CULOAD_END
