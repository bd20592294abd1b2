// Has the packages imported.
#pragma once

#include "doctor/packages/build_toolkit.hpp"
#include "doctor/programs/program_list.hpp"

CULOAD_BEGIN_DETAIL

/// Damage is known for certain, and may crash an import. Whatever else is predicted may be wrong.
inline bool is_to_import(const predicted_program& predicted, const strings& sys_path) {
  const program& user = predicted.user;
  if (user.modules.empty() || user.is_without_cuda || user.damage || predicted.is_bystander)
    return false;
  if (predicted.host && (predicted.host->damage || check_major_of_host(user, predicted.host)))
    return false;
  return sys_path.empty() || contains(sys_path, os::real_path(user.site));
}

struct job_pair {
  std::size_t framework;
  std::size_t compiler;
};

/// A compiler has an LLVM of its own, whose symbols may clash with those of a framework's. Only an
/// import of one after the other shows that, and it is quick in a fork of the framework.
inline vector<job_pair> pairs_to_import(const vector<predicted_program*>& chosen) {
  vector<job_pair> pairs;
  for (std::size_t first = 0; first < chosen.size() && chosen[first]->user.framework; ++first) {
    for (std::size_t second = 0; second < chosen.size(); ++second) {
      const program& user = chosen[second]->user;
      if (user.compiler && !user.compiler->runs_nvcc && !chosen[second]->host)
        pairs.push_back({first, second});
    }
  }
  return pairs;
}

/// A framework has to come before its extensions.
inline std::vector<import_job> jobs_for(const vector<predicted_program*>& chosen) {
  std::vector<import_job> jobs;
  for (const predicted_program* predicted : chosen) {
    const strings& modules = predicted->user.modules;
    import_job job = {predicted->user.name, {modules.begin(), modules.end()}, std::nullopt};
    for (std::size_t index = 0; predicted->host && index < jobs.size(); ++index) {
      if (jobs[index].name == predicted->host->name) job.host = index;
    }
    jobs.push_back(std::move(job));
  }
  return jobs;
}

/// The index of the job that tries the program's nvcc, which is added if it is new.
inline optional<std::size_t> add_trial_of_nvcc(search_context& search,
                                               const predicted_program& predicted,
                                               std::vector<import_job>& jobs) {
  const catalog::compiler_row* row = predicted.user.compiler;
  const string toolkit = row && row->runs_nvcc ? toolkit_for_builds(search, predicted.user) : "";
  if (toolkit.empty()) return std::nullopt;
  import_job trial = {"nvcc", {}, std::nullopt, /*tries_compiler=*/true};
  trial.nvcc = os::join(toolkit, "bin/nvcc");
  if (row->builds_extensions && predicted.host)
    trial.torch = os::join(predicted.host->site, "torch");
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (jobs[index].nvcc == trial.nvcc && jobs[index].torch == trial.torch) return index;
  }
  jobs.push_back(std::move(trial));
  return jobs.size() - 1;
}

/// The results have to outlive the list's predictions.
inline import_batch import_programs(program_list& list, const importer& python) {
  strings sys_path;
  for (const std::string& entry : python.sys_path) sys_path.push_back(os::real_path(entry));
  vector<predicted_program*> chosen;
  for (predicted_program& predicted : list.programs) {
    if (is_to_import(predicted, sys_path))
      chosen.insert(predicted.user.framework ? 0 : chosen.size(), &predicted);
  }
  if (chosen.empty()) return {};

  std::vector<import_job> jobs = jobs_for(chosen);
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    const program& user = chosen[index]->user;
    jobs[index].tries_compiler =
        user.compiler || (user.framework && !user.framework->compiles_with.empty());
  }
  const vector<job_pair> pairs = pairs_to_import(chosen);
  for (const job_pair& pair : pairs)
    jobs.push_back({jobs[pair.compiler].name, jobs[pair.compiler].modules, pair.framework});
  vector<optional<std::size_t>> trials;
  for (const predicted_program* predicted : chosen)
    trials.push_back(add_trial_of_nvcc(list.world->search, *predicted, jobs));
  import_batch batch = python.run(jobs, {});
  batch.results.resize(jobs.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    chosen[pairs[index].compiler]->later_imports.push_back(
        {chosen[pairs[index].framework]->user.name, &batch.results[chosen.size() + index]});
  }
  vector<seen_process*> processes;
  memo<bool> is_read;
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    for (const trace_extent& part : batch.results[index].lineage) {
      const string path = cat({batch.trace, ".", part.pid});
      if (is_read.get(path).added) processes.append(read_trace(path));
    }
  }
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    const import_result& result = batch.results[index];
    chosen[index]->import = &result;
    if (const optional<std::size_t> trial = trials[index])
      chosen[index]->nvcc_trial = &batch.results[*trial];
    if (result.how != import_result::ending::not_started)
      chosen[index]->seen = observe_import(result, processes);
  }
  return batch;
}

CULOAD_END_DETAIL
