// An import that fails for no reason that the model knows is run again, each time with one change
// to its surroundings. A change that makes it work is both the cause and a fix that has been seen
// to cure.
#pragma once

#include "cures.hpp"
#include "doctor/watch/import_endings.hpp"
#include "doctor/watch/imports.hpp"

CULOAD_BEGIN_DETAIL

struct experiment {
  import_change change;
  problem finding;  // what its success would show
};

inline problem finding(const char* sentence) {
  return problem(problem_kind::failed_when_run).saying(sentence);
}

inline bool is_named_for(string_view variable, const program& user) {
  return starts_with(variable, to_env_name(user.name) + '_');
}

/// A scheduler sets those that choose the devices, and they are not the doctor's to lift.
inline bool may_steer_cuda(string_view variable, const program& user) {
  constexpr string_view words = "CUDA CUDNN NVCC NCCL PTXAS TRITON XLA JAX TORCH";
  if (contains(variable, "VISIBLE_DEVICES") || starts_with(variable, "CULOAD")) return false;
  return contains_any(variable, words) || starts_with(variable, "TF_") ||
         is_named_for(variable, user);
}

/// Those that the error names, or that are named for the package, come first. Then come those that
/// were read last.
inline void add_variables_to_unset(const predicted_program& predicted,
                                   std::vector<experiment>& all) {
  const import_result& result = *predicted.import;
  const string said = cat({result.error_text, result.complaint, result.last_output});
  strings names = os::variable_names("");
  names.remove_if([&](const string& name) {
    return !contains(said, name) && !is_named_for(name, predicted.user);
  });
  for (auto name = result.variables.rbegin(); name != result.variables.rend(); ++name)
    add_once(names, *name);
  for (const string& name : names) {
    const string value = os::variable_text(name);
    if (value.empty() || !may_steer_cuda(name, predicted.user)) continue;
    all.push_back(
        {{name}, finding("it works without {symbol}={found}").with_symbol(name).with_found(value)});
  }
}

/// Some of conda's packages find their libraries by a variable that activation sets.
inline void add_activation(search_context& search, const predicted_program& predicted,
                           std::vector<experiment>& all) {
  constexpr const char* variable = "CONDA_PREFIX";
  if (!predicted.user.is_from_conda || !has_item(predicted.import->variables, variable)) return;
  const string prefix = conda_prefix_for(search.directories, {os::join(predicted.user.site, "*")});
  all.push_back({{variable, prefix}, finding("it works once its conda environment is activated")});
}

/// A package may look for the toolkit only where a variable says, though the loader finds one.
inline void add_toolkit_to_name(search_context& search, const predicted_program& predicted,
                                std::vector<experiment>& all) {
  const library_name name = name_to_open(search, predicted.user, catalog::runtime());
  const library_file* runtime =
      name.soname.empty()
          ? nullptr
          : first_copy_from(search, name, {source::toolkit, source::loader_path, source::system});
  if (!runtime) return;
  const string directory = runtime->directory();
  const string root = contains(directory, "/targets/")
                          ? directory.substr(0, directory.rfind("/targets/"))
                          : os::parent(directory);
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (!has_item(predicted.import->variables, variable) || os::variable(variable)) continue;
    return all.push_back(
        {{variable, root},
         finding("it works with {symbol}={found}").with_symbol(variable).with_found(root)});
  }
}

/// The entries of LD_PRELOAD, and those of the loader's path that have supplied a file.
inline void add_entries_to_remove(simulation& world, const predicted_program& predicted,
                                  std::vector<experiment>& all) {
  const os::loader_environment& now = predicted.environment;
  for (const string_view entry : split(now.preload, " :")) {
    all.push_back({{"LD_PRELOAD", without_entries(now.preload, {entry}, " :")},
                   finding("it works without {file} in LD_PRELOAD").with_file(entry)});
  }
  // A library that was loaded late is likelier to be at fault than one that Python starts with.
  const vector<const seen_load*>& loads = predicted.seen->loads;
  for (std::size_t index = loads.size(); index-- > 0;) {
    for (const seen_file& seen : loads[index]->files) {
      if (seen.rule != loader_rule::library_path) continue;
      const library_file& file = world.search.files.open(os::absolute(seen.path));
      const string entry = entry_leading_to(now.library_path, file);
      if (entry.empty() || file.name.entry->is_driver) continue;
      all.push_back(
          {{std::string(os::loader_path_variable), without_entries(now.library_path, {entry})},
           finding("it works without the entry {found} of {symbol}, from which it loads {library}")
               .with_found(entry)
               .with_symbol(os::loader_path_variable)
               .with_library(seen.name)});
    }
  }
}

inline strings modules_in(directory_cache& directories, const string& site) {
  strings names;
  for (const string_view entry : directories.list(site).starting_with("")) {
    const bool is_module =
        is_identifier(entry) || ends_with(entry, ".py") || has_library_name(entry);
    if (is_module && entry != "__pycache__" && entry != "bin")
      names.push_back(module_name_of(entry));
  }
  return names;
}

/// Leaves out an entry of sys.path if later ones have all of its modules. Otherwise nothing may be
/// lost, so `own` goes before it.
inline import_change change_to_pass_over(std::vector<std::string> sys_path, const string& entry,
                                         const string& own, bool is_needed) {
  const string variable = os::variable_text("PYTHONPATH");
  if (is_needed) {
    sys_path.insert(sys_path.begin(), own);
    return {"PYTHONPATH", cat({own, variable.empty() ? "" : os::list_separator, variable}),
            sys_path};
  }
  sys_path.erase(std::find(sys_path.begin(), sys_path.end(), std::string(entry)));
  const string rest = without_entries(variable, {entry}, os::list_separator);
  if (rest == without_entries(variable, {}, os::list_separator))
    return {"PYTHONNOUSERSITE", "1", sys_path};
  return {"PYTHONPATH", rest, sys_path};
}

/// PYTHONPATH and the user's own site come before an environment, and may hide its packages.
inline void add_sites_to_pass_over(directory_cache& directories, const predicted_program& predicted,
                                   const std::vector<std::string>& sys_path,
                                   std::vector<experiment>& all) {
  memo<string> later_site;  // of each module
  for (auto site = sys_path.rbegin(); site != sys_path.rend(); ++site) {
    const strings modules = modules_in(directories, *site);
    const auto is_hidden = [&](const string& name) { return later_site.find(name) != nullptr; };
    const string* hidden = find_if(modules, [&](const string& name) {
      return is_hidden(name) && (has_item(predicted.import->packages, name) ||
                                 has_item(predicted.import->suspects, name));
    });
    if (hidden && ends_with(*later_site.find(*hidden), "-packages")) {
      const string own = *later_site.find(*hidden);
      all.push_back({change_to_pass_over(sys_path, *site, own, !all_of(modules, is_hidden)),
                     finding("it takes {library} from {file}, and works with that of {other_file}")
                         .with_library(*hidden)
                         .with_file(*site)
                         .with_other_file(own)});
    }
    for (const string& name : modules) later_site.get(name, *site);
  }
}

/// Also one that has raised an exception which the doctor could not judge.
inline bool has_unexplained_failure(const predicted_program& predicted) {
  if (!predicted.import || !predicted.seen) return false;
  const program_outcome& outcome = predicted.outcome;
  if (outcome.has_only_seen_failure()) return outcome.seen_failure->importer.empty();
  // The framework that it fails with may hide the one of its own environment.
  if (predicted.host && predicted.host->site != predicted.user.site)
    return predicted.import->has_failed();
  return outcome.problems.empty() && predicted.import->how == import_result::ending::raised;
}

/// The likeliest first.
inline std::vector<experiment> experiments_for(simulation& world,
                                               const predicted_program& predicted,
                                               const importer& python) {
  std::vector<experiment> all;
  add_sites_to_pass_over(world.search.directories, predicted, python.sys_path, all);
  if (predicted.outcome.problems.empty()) return all;
  add_activation(world.search, predicted, all);
  add_variables_to_unset(predicted, all);
  add_toolkit_to_name(world.search, predicted, all);
  add_entries_to_remove(world, predicted, all);
  return all;
}

/// What the experiments are run with.
struct test_bench {
  program_list& list;
  const importer& python;
  bool runtime_can_start;  // otherwise no framework finds a GPU, whatever is changed
};

/// Those of the programs that work after the change. Each is imported after its framework.
inline vector<predicted_program*> working_after(const test_bench& bench,
                                                const import_change& change,
                                                const vector<predicted_program*>& programs) {
  vector<predicted_program*> chosen;
  for (predicted_program& predicted : bench.list.programs) {
    const bool is_host = any_of(programs, [&](const predicted_program* other) {
      return other->host && other->host->name == predicted.user.name;
    });
    if (predicted.import && (is_host || has_item(programs, &predicted)))
      chosen.insert(predicted.user.framework ? 0 : chosen.size(), &predicted);
  }
  if (chosen.empty()) return {};
  const import_batch batch = bench.python.run(jobs_for(chosen), change);
  vector<predicted_program*> working;
  for (std::size_t index = 0; index < batch.results.size(); ++index) {
    const import_result& now = batch.results[index];
    const bool lacks_gpu = now.has_gpu == false && bench.runtime_can_start;
    if (!now.has_failed() && !lacks_gpu && has_item(programs, chosen[index]))
      working.push_back(chosen[index]);
  }
  return working;
}

/// By the model, which also knows what would be loaded at first use.
inline bool loader_allows(const program_list& list, const import_change& change,
                          const vector<predicted_program*>& programs) {
  os::loader_environment changed = list.world->environment;
  if (change.variable == "LD_PRELOAD") {
    changed.preload = change.value;
  } else if (change.variable == os::loader_path_variable) {
    changed.library_path = change.value;
  } else {
    return true;
  }
  return does_no_harm(list, changed) && all_of(programs, [&](const predicted_program* one) {
           return predict_program(*list.world, one->user, {changed, one->host}).problems.empty();
         });
}

/// Returns the programs that it has cured.
inline vector<predicted_program*> run_experiment(const test_bench& bench, const experiment& tried,
                                                 const vector<predicted_program*>& failing) {
  vector<predicted_program*> cured = working_after(bench, tried.change, failing);
  vector<predicted_program*> healthy;
  for (predicted_program& predicted : bench.list.programs) {
    if (predicted.import && !predicted.import->has_failed() && !predicted.outcome.seen_failure)
      healthy.push_back(&predicted);
  }
  if (cured.empty() || !loader_allows(bench.list, tried.change, cured) ||
      working_after(bench, tried.change, healthy).size() != healthy.size())
    return {};
  for (predicted_program* predicted : cured) {
    program_outcome& outcome = predicted->outcome;
    if (!outcome.seen_failure) outcome.seen_failure = failure_of_import(*predicted->import);
    outcome.problems = {tried.finding};
    outcome.seen_cure = assign_variable(tried.change.variable, tried.change.value);
  }
  return cured;
}

inline void try_imports_again(const test_bench& bench) {
  constexpr std::size_t most_experiments = 4;  // each takes as long as an import
  vector<predicted_program*> failing;
  for (predicted_program& predicted : bench.list.programs) {
    if (has_unexplained_failure(predicted)) failing.push_back(&predicted);
  }
  strings done;
  for (const predicted_program* predicted : vector<predicted_program*>(failing)) {
    for (const experiment& next : experiments_for(*bench.list.world, *predicted, bench.python)) {
      const string key = cat({next.change.variable, "=", next.change.value});
      if (done.size() == most_experiments) return;
      if (predicted->outcome.seen_cure || contains(done, key)) continue;
      done.push_back(key);
      const vector<predicted_program*> cured = run_experiment(bench, next, failing);
      failing.remove_if([&](predicted_program* one) { return has_item(cured, one); });
    }
  }
}

CULOAD_END_DETAIL
