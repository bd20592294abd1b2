// A program that works alone keeps its files. So a plan replaces files only where the user has
// named others, or in the processes of a program that is predicted to fail.
#include "run_plan.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include "doctor/predictions.hpp"

#include "commands.hpp"

namespace cli {
namespace {

namespace detail = cuload::detail;
namespace catalog = cuload::detail::catalog;
namespace os = cuload::detail::os;
using audit::reach;
using detail::predicted_program;
using run_libraries = std::vector<run_library>;

template <class Predicate>
run_libraries those_of(run_libraries all, Predicate keeps) {
  all.erase(std::remove_if(all.begin(), all.end(), std::not_fn(keeps)), all.end());
  return all;
}

/// The files that several plans or programs have for each SONAME.
class files_by_soname {
 public:
  void add(const std::string& soname, const std::string& path) { files_[soname].insert(path); }

  [[nodiscard]] bool has_another_than(const cuload::library_info& library) const {
    const auto known = files_.find(library.soname);
    return known != files_.end() &&
           std::any_of(known->second.begin(), known->second.end(), [&](const std::string& path) {
             return path != library.path && os::real_path(path) != os::real_path(library.path);
           });
  }

 private:
  std::map<std::string, std::set<std::string>> files_;
};

/// Each SONAME once, and none for which the list has two files.
run_libraries undisputed(const run_libraries& all) {
  files_by_soname files;
  for (const run_library& library : all) files.add(library.info.soname, library.info.path);
  std::set<std::string> seen;
  run_libraries kept;
  for (const run_library& library : all) {
    if (!files.has_another_than(library.info) && seen.insert(library.info.soname).second)
      kept.push_back(library);
  }
  return kept;
}

/// Those of its problems, and of the problems that it has unless its own code preloads libraries.
detail::vector<detail::problem> faults_of(const detail::program_outcome& outcome) {
  detail::vector<detail::problem> faults = outcome.problems;
  for (const detail::doubt& doubt : outcome.doubts) {
    const bool needs_preloading = doubt.what.kind == detail::problem_kind::may_preload_by_itself ||
                                  doubt.what.kind == detail::problem_kind::may_preload_on_request;
    if (needs_preloading) faults.push_back(*doubt.what.cause);
  }
  return faults;
}

void add_faulty_copy(run_library& library, const std::string& path) {
  const std::string real = os::real_path(path);
  if (real != os::real_path(library.info.path)) detail::add_once(library.faulty_copies, real);
}

void add_faulty_copies(run_libraries& planned, const detail::vector<detail::problem>& faults) {
  for (const detail::problem& fault : faults) {
    const detail::problem& root = detail::root_cause(fault);
    for (const detail::string& path : {root.file, root.other_file}) {
      for (run_library& library : planned) {
        if (os::same_name(os::file_name(path), library.info.soname)) add_faulty_copy(library, path);
      }
    }
  }
}

/// Its files that use CUDA. Of a framework's only the main one is known, so its directory counts.
detail::strings roots_of(const detail::program& user) {
  detail::strings roots;
  for (const detail::library_file* file : user.files) {
    detail::add_once(roots, user.framework ? file->real_directory() : file->real_path());
  }
  return roots;
}

/// Its own code may do without cuload, in a way that nothing shows.
bool may_cure_itself(const detail::program_outcome& outcome) {
  return outcome.problems.empty() &&
         std::any_of(outcome.doubts.begin(), outcome.doubts.end(), [](const detail::doubt& doubt) {
           return doubt.what.kind == detail::problem_kind::may_preload_by_itself;
         });
}

detail::strings each_field(const run_libraries& all, std::string cuload::library_info::*field) {
  detail::strings values;
  for (const run_library& library : all) values.push_back(library.info.*field);
  return values;
}

class planner {
 public:
  planner(const options& given, const cuload::search_path& paths)
      : given_(given),
        paths_(paths),
        request_(make_request(given.request)),
        python_(given.request.fresh_program.value_or("")),
        command_(find_program(given.program.front())) {}

  /// For what the options name. Failing that the command itself, if it is a binary that uses CUDA,
  /// or else the environment's packages, or else the main libraries that are installed.
  cuload::result<run_plan> make() {
    if (!given_.request.binary && !given_.request.libraries.empty()) return plan_request();
    serves_command_ = !given_.request.binary && command_uses_cuda();
    if (serves_command_) request_.for_binary(command_).fresh_process();
    const cuload::result<detail::program_list> list = detail::list_programs(paths_, request_);
    if (!list) return list.forward();
    // For a file that is not valid, a search will say what is wrong.
    if (list->programs.empty())
      return given_.request.binary ? plan_request() : plan_installed_libraries();
    for (const predicted_program& predicted : list->programs) {
      const cuload::result<void> added = add_program(*list, predicted);
      if (!added) return added.forward();
    }
    return finish();
  }

 private:
  [[nodiscard]] bool command_uses_cuda() const {
    if (command_.empty()) return false;
    const auto plan = cuload::resolver{paths_}.try_resolve(
        cuload::request{}.for_binary(command_).fresh_process());
    return (plan ? plan->cuda() : plan.error().cuda) != 0;
  }

  [[nodiscard]] bool names_releases() const {
    return !given_.request.libraries.empty() || !given_.request.cuda.empty();
  }

  [[nodiscard]] bool is_named(const run_library& library) const {
    const cuload::source from = library.info.source;
    const std::vector<std::string>& sites = given_.search.site_packages;
    return from == cuload::source::override || from == cuload::source::caller ||
           std::any_of(sites.begin(), sites.end(), [&](const std::string& site) {
             return detail::starts_with(library.info.path, os::absolute(site) + os::separators[0]);
           });
  }

  /// The site-packages of the Python's own prefix that has the library; empty if none does.
  std::string site_of(const cuload::library_info& library) {
    const std::string named = detail::named_site_packages_above(library.path);
    if (python_.empty() || named.empty()) return {};
    return own_sites_.of(named, [&](detail::string& site) {
      site = os::real_path(named);
      if (!detail::starts_with(site, os::parent(real_directory_of(python_)))) site.clear();
    });
  }

  /// The owners of a section that is for the whole environment.
  detail::strings roots_of_environment(const run_libraries& planned) {
    detail::strings roots;
    for (const std::string& program : {python_, command_}) {
      if (!program.empty()) detail::add_once(roots, real_directory_of(program));
    }
    for (const run_library& library : planned) {
      if (library.is_wheel) detail::add_once(roots, site_of(library.info));
    }
    return roots;
  }

  /// A script may open a planned library by its path, and the system loader then give that a
  /// dependency which it does not link with.
  void add_cures_for_libraries(const run_libraries& planned) {
    const detail::strings files = each_field(planned, &cuload::library_info::path);
    const auto problems = detail::problems_of_loading(files);
    for (std::size_t index = 0; index < files.size(); ++index) {
      run_libraries cures = planned;
      add_faulty_copies(cures, problems[index]);
      cures = those_of(std::move(cures), [](const run_library& cure) {
        return !cure.is_driver && !cure.faulty_copies.empty();
      });
      add_section({reach::faults_of_owners, {os::real_path(files[index])}, std::move(cures)});
    }
  }

  /// Also takes over the plan's warnings, if the user is to see them.
  run_libraries libraries_of(const cuload::plan& plan) {
    if (given_.verbose || given_.request.binary || !given_.request.libraries.empty()) {
      for (const std::string& warning : plan.warnings()) detail::add_once(plan_.warnings, warning);
    }
    const detail::strings runtimes =
        catalog::suffixes(catalog::runtime(), detail::cuda_range::of_major(plan.cuda()));
    run_libraries planned;
    for (const cuload::library_info& info : plan.libraries()) {
      const detail::library_name name = catalog::identify(info.soname);
      run_library library = {info, name.entry->is_driver};
      library.is_wheel = !site_of(info).empty();
      const bool is_shared = name.listed() && catalog::single_major(catalog::cuda_of(name)) == 0;
      if (is_shared && !library.is_driver && !name.entry->serves_any_cuda && !runtimes.empty()) {
        library.runtime = detail::with_abi(catalog::runtime(), runtimes.front()).soname;
      }
      // A stub, or a driver that is older than the kernel module, works for no program.
      for (const cuload::rejection& refused : plan.rejected()) {
        if (library.is_driver && refused.name == info.name) add_faulty_copy(library, refused.path);
      }
      planned.push_back(std::move(library));
    }
    return planned;
  }

  /// With --for, only a named driver is for other programs too.
  void share(const run_libraries& planned) {
    for (const run_library& library : planned) {
      if (is_named(library) && (library.is_driver || !given_.request.binary))
        named_.push_back(library);
      plan_.supplied.libraries.push_back(library);
    }
  }

  /// For libraries that belong to no one program.
  cuload::result<run_plan> finish_with(const cuload::plan& plan) {
    const run_libraries planned = libraries_of(plan);
    share(planned);
    if (names_releases()) add_section({reach::environment, roots_of_environment(planned), planned});
    add_cures_for_libraries(planned);
    return finish();
  }

  cuload::result<run_plan> plan_request() {
    const cuload::result<cuload::plan> plan = cuload::resolver{paths_}.try_resolve(request_);
    if (!plan) return plan.forward();
    return finish_with(*plan);
  }

  /// For a script that opens libraries by itself.
  cuload::result<run_plan> plan_installed_libraries() {
    const auto report = cuload::try_doctor(paths_, request_, {/*ask_driver=*/false});
    if (!report) return report.forward();
    return report->chosen ? finish_with(*report->chosen) : finish();
  }

  /// A program that has no plan fails the command only if it was named, since the command may not
  /// use it.
  cuload::result<void> add_program(const detail::program_list& list,
                                   const predicted_program& predicted) {
    const detail::vector<detail::problem> faults = faults_of(predicted.outcome);
    const bool is_asked_for = given_.request.binary.has_value();
    const bool is_broken = !faults.empty() || (is_asked_for && !predicted.outcome.doubts.empty());
    std::optional<cuload::plan> plan = detail::plan_of(list, predicted, request_);
    if (!plan && is_asked_for && (is_broken || names_releases())) {
      const cuload::result<cuload::plan> explained =
          cuload::resolver{paths_}.try_resolve(detail::request_of(list, predicted, request_));
      if (!explained) return explained.forward();
      plan = *explained;
    }
    if (!plan && !predicted.outcome.problems.empty()) {
      plan_.warnings.push_back(
          cuload::printable(predicted.user.name) +
          " has no compatible set of libraries, so it is left as it is. Run cuload doctor");
    }

    run_libraries planned = plan ? libraries_of(*plan) : run_libraries{};
    const bool is_forced =
        names_releases() ||
        std::any_of(planned.begin(), planned.end(), [&](const run_library& library) {
          return is_named(library) && !library.is_driver;
        });
    if (!plan || !(is_broken || is_forced)) {
      leave_alone(predicted, std::move(planned));
      return {};
    }
    share(planned);
    add_faulty_copies(planned, faults);
    reach where = is_forced ? reach::owners : reach::broken_owners;
    if (!is_forced && !is_asked_for && may_cure_itself(predicted.outcome))
      where = reach::faults_of_owners;
    for (const run_library& library : planned)
      in_environment_.add(library.info.soname, library.info.path);
    if (!predicted.user.site.empty() &&
        (is_asked_for || detail::loads_libraries_first(list, predicted.user))) {
      for_python_.push_back({is_forced ? where : reach::faults_of_owners, python_root(), planned});
    }
    add_section({where, roots_of(predicted.user), std::move(planned)});
    return {};
  }

  void leave_alone(const predicted_program& predicted, run_libraries planned) {
    for (const detail::found_file& found : predicted.outcome.files) {
      in_environment_.add(found.file->name.soname, found.file->path);
      // The command has this one, so nothing needs to be done for it.
      if (!serves_command_ || !found.is_mapped) continue;
      planned = those_of(std::move(planned), [&](const run_library& library) {
        return library.is_driver || library.info.soname != found.file->name.soname;
      });
    }
    share(planned);
  }

  /// Packages that have the same files share a section, since the plan's size is limited.
  void add_section(run_section added) {
    const auto is_same = [](const run_library& a, const run_library& b) {
      return a.info.path == b.info.path && a.faulty_copies == b.faulty_copies;
    };
    const bool is_for_nobody = added.owners.empty() && !audit::applies_to_all(added.where);
    if (is_for_nobody || added.libraries.empty()) return;
    for (run_section& section : plan_.replacing) {
      if (section.where != added.where ||
          !std::equal(section.libraries.begin(), section.libraries.end(), added.libraries.begin(),
                      added.libraries.end(), is_same)) {
        continue;
      }
      for (const detail::string& owner : added.owners) detail::add_once(section.owners, owner);
      return;
    }
    plan_.replacing.push_back(std::move(added));
  }

  static std::string real_directory_of(const std::string& program) {
    return os::real_path(std::string(os::parent(os::absolute(program))));
  }

  /// A virtual environment's Python is a link, so its directory stands for it.
  [[nodiscard]] detail::strings python_root() const {
    if (python_.empty()) return {};
    const std::string directory = real_directory_of(python_);
    const bool is_venv = os::identify(os::join(os::parent(directory), "pyvenv.cfg")).has_value();
    return {is_venv ? detail::string(directory) : os::real_path(python_)};
  }

  void mark_those_out_of_reach() {
    run_libraries& supplied = plan_.supplied.libraries;
    const detail::strings found =
        detail::files_without_run_path(each_field(supplied, &cuload::library_info::soname));
    for (std::size_t index = 0; index < supplied.size(); ++index) {
      supplied[index].is_out_of_reach =
          found[index].empty() || detail::contains(supplied[index].faulty_copies, found[index]);
    }
  }

  run_plan finish() {
    // A Python that has imported nothing yet may be about to import any of its packages.
    for (run_section& section : for_python_) {
      section.libraries = those_of(std::move(section.libraries), [&](const run_library& library) {
        return !in_environment_.has_another_than(library.info);
      });
      add_section(std::move(section));
    }
    if (run_libraries named = undisputed(named_); !named.empty()) {
      plan_.replacing.insert(plan_.replacing.begin(), {reach::everywhere, {}, std::move(named)});
    }
    plan_.supplied.libraries = undisputed(plan_.supplied.libraries);
    plan_.supplied.owners = roots_of_environment(plan_.supplied.libraries);
    plan_.default_directories = os::read_loader_settings().default_directories;
    mark_those_out_of_reach();
    return std::move(plan_);
  }

  const options& given_;
  const cuload::search_path& paths_;
  cuload::request request_;
  std::string python_;   // empty if it is unknown
  std::string command_;  // likewise
  bool serves_command_ = false;

  run_plan plan_;
  run_libraries named_;
  detail::memo<detail::string> own_sites_;  // for site_of
  std::vector<run_section> for_python_;
  files_by_soname in_environment_;  // what each package gets under this plan
};

}  // namespace

cuload::result<run_plan> plan_run(const options& given, const cuload::search_path& paths) {
  return planner(given, paths).make();
}

}  // namespace cli
