// From the traces of a command to one program for each of its processes that has to do with CUDA.
#pragma once

#include "advice/origins.hpp"
#include "doctor/programs/program_list.hpp"

CULOAD_BEGIN_DETAIL

struct watched_command {
  vector<observation*> processes;  // those that differ, and that may have to do with CUDA
  strings sites;                   // of the packages that they have loaded
  bool is_traced = false;
  bool has_run_nvcc = false;
};

inline const seen_process* started_process(const seen_process* process) {
  return process->parent ? process->parent : process;
}

/// Most of a script's processes load only the system's libraries. Those are not read.
inline bool may_concern_cuda(const seen_process& process) {
  return any_of(process.loads, [](const seen_load& load) {
    const auto is_notable = [](const seen_file& file) {
      return identify_renamed(catalog::identify(os::file_name(file.name))).listed() ||
             !elf_loader::is_default_directory(file.path);
    };
    const bool has_not_started = load.name.empty() && !load.succeeded;
    return has_not_started || library_of(load).listed() || any_of(load.files, is_notable) ||
           (load.missing && catalog::identify(load.missing->name).listed());
  });
}

/// Processes that have the same are judged once.
inline string signature_of(const seen_process& process) {
  string_builder text;
  text += started_process(&process)->program;
  for (const seen_load& load : process.loads) {
    text.append({"\n", load.name, load.succeeded ? "+" : "-"});
    for (const seen_file& file : load.files) text += file.path;
  }
  return text.finish();
}

inline watched_command read_command(const command_record& command) {
  watched_command watched;
  memo<bool> is_known;
  for (const std::string& trace : command.traces) {
    for (const seen_process* process : read_trace(trace)) {
      watched.is_traced = true;
      if (os::file_name(process->program) == "nvcc") watched.has_run_nvcc = true;
      if (!may_concern_cuda(*process) || !is_known.get(signature_of(*process)).added) continue;
      watched.processes.push_back(observe_process(command, *process));
    }
  }
  if (!watched.is_traced && !command.mapped.empty()) {
    watched.processes.push_back(make<observation>());
    watched.processes.back()->command = &command;
    add_mapped_files(command.mapped, *watched.processes.back());
  }
  for (const observation* seen : watched.processes) {
    for (const seen_load* load : seen->loads) {
      const string site = load->files.empty() ? "" : named_site_packages_above(load->files[0].path);
      if (!site.empty()) add_once(watched.sites, os::absolute(site));
    }
  }
  return watched;
}

/// A trace names a program as its argv[0] does.
inline string path_of_program(directory_cache& directories, const observation& seen) {
  if (!seen.process) return seen.command->program;
  const string& name = started_process(seen.process)->program;
  if (names_a_path(name)) return os::absolute(name);
  const strings on_path = programs_on_path(directories, name);
  return on_path.empty() ? name : on_path.front();
}

/// As the process had it, which may be a launcher's doing.
inline os::loader_environment environment_of(const simulation& world, const observation& seen,
                                             const string& program) {
  os::loader_environment environment = world.environment;
  environment.program = program;
  if (!seen.process) return environment;
  const optional<string>& searched = started_process(seen.process)->library_path;
  const auto entries = [](string_view list) {
    strings directories;
    for (const string_view entry : split(list, ":")) add_once(directories, os::absolute(entry));
    return directories;
  };
  if (searched && !(entries(*searched) == entries(environment.library_path)))
    environment.library_path = *searched;
  return environment;
}

/// The one major that the names of these files' wheels give, as cupy-cuda12x does; 0 if none does.
inline int major_in_wheels_of(directory_cache& directories, const vector<library_file*>& files) {
  int agreed = 0;
  for (const library_file* file : files) {
    const optional<distribution> wheel = owner_of(directories, file->path);
    const int cuda = wheel ? major_in_wheel_name(wheel->name) : 0;
    if (cuda != 0 && agreed != 0 && cuda != agreed) return 0;
    if (cuda != 0) agreed = cuda;
  }
  return agreed;
}

inline program read_process(search_context& search, const observation& seen, const string& path) {
  program user;
  user.name = path;
  user.is_process = true;
  native_files natives = {{path}};
  vector<library_name> named;
  for (std::size_t index = 0; index < seen.loads.size(); ++index) {
    const seen_load& load = *seen.loads[index];
    for (const seen_file& file : load.files) {
      const string found = os::absolute(file.path);
      if (user.site.empty()) user.site = named_site_packages_above(found);
      if (index >= seen.first_own) natives.paths.push_back(found);
    }
    const bool counts = is_core_library(library_of(load)) &&
                        (load.succeeded || (!has_recovered(seen, index) &&
                                            !has_missed_other_name(seen, library_of(load))));
    if (counts) named.push_back(library_of(load));
  }
  for (const string& native : natives.paths) {
    library_file& file = search.files.open(native);
    if (file.error && has_library_name(native)) user.skipped.push_back(*file.error);
    if (file.error || is_nvidia_library(file) || has_item(user.files, &file)) continue;
    if (!links_cuda(file) && !has_kernels(search.files, file)) continue;
    user.files.push_back(&file);
    if (is_executable(&file) || seen.has_mapped(native)) named.append(file.contents->needed);
  }
  sort<is_larger>(user.files);
  // A process may well have two majors, and then no file is held to either.
  user.cuda = major_of_names(named);
  if (named.empty() && !user.files.empty()) user.cuda = linked_major(*user.files.front());
  if (user.cuda == 0 && none_of(named, is_core_library))
    user.cuda = major_in_wheels_of(search.directories, user.files);
  return user;
}

inline bool has_used_cuda(const predicted_program& process) {
  const observation& seen = *process.seen;
  for (std::size_t index = seen.first_own; index < seen.loads.size(); ++index) {
    const auto is_nvidia_s = [](const seen_file& file) {
      return identify_renamed(catalog::identify(os::file_name(file.path))).listed();
    };
    if (library_of(*seen.loads[index]).listed() || any_of(seen.loads[index]->files, is_nvidia_s))
      return true;
  }
  return !process.user.files.empty();
}

/// A framework's build for the CPU is the commonest reason why a command loads nothing of CUDA's.
inline void add_frameworks_without_cuda(program_list& list, const watched_command& watched) {
  for (const program& framework : list.frameworks) {
    const string directory = os::join(framework.site, framework.name);
    const auto has_loaded_it = [&](const observation* seen) {
      return any_of(seen->loads,
                    [&](const seen_load* load) { return starts_with(load->name, directory); });
    };
    if (framework.is_without_cuda && any_of(watched.processes, has_loaded_it))
      list.programs.push_back(to_predict(list, framework));
  }
}

/// The conda package that has this program, if it is a build for the CPU.
inline optional<program> build_for_cpu_with(directory_cache& directories, const string& path) {
  const string prefix = conda_prefix_for(directories, {path});
  const string owner = conda_owner_of(directories, prefix, path);
  for (const conda_record& record : conda_records(directories, prefix)) {
    if (record.name == owner && is_build_for_cpu(record)) return conda_build_without_cuda(record);
  }
  return std::nullopt;
}

/// The command itself, where no process of it was seen to use CUDA.
inline predicted_program unseen_command(program_list& list, const command_record& command,
                                        const watched_command& watched) {
  if (const auto build = build_for_cpu_with(list.world->search.directories, command.program))
    return to_predict(list, *build);
  library_file& file = list.world->search.files.open(command.program);
  program user;
  user.name = command.program;
  const bool can_predict = !watched.is_traced && !file.error;
  predicted_program predicted =
      to_predict(list, can_predict ? read_file_as_program(list.world->search, file) : user);
  if (can_predict) predict_with_major(*list.world, predicted);
  if (watched.is_traced) {
    predicted.outcome.doubts.prepend(
        {remark("it loaded nothing of CUDA's"), fix(fix_action::watch_gpu_work)});
  } else {
    predicted.outcome.doubts.prepend(
        {remark("what it loaded was not seen, since only glibc's loader keeps a trace"),
         fix(fix_action::judge_files_instead)});
  }
  return predicted;
}

/// Of the processes of one program, those with a problem are listed, or else the first.
inline void add_process(program_list& list, predicted_program process) {
  predicted_program* same = find_if(list.programs, [&](const predicted_program& other) {
    return other.user.name == process.user.name;
  });
  if (same && process.outcome.problems.empty()) return;
  if (same && same->outcome.problems.empty()) list.programs.erase(same);
  list.programs.push_back(std::move(process));
}

inline program_list list_processes(search_path paths, const request_data& asked,
                                   const command_record& command) {
  const os::cancellation_guard uninterrupted;
  const watched_command watched = read_command(command);
  program_list list = no_programs(paths.prepend_site_packages(watched.sites), asked);
  list.has_run_nvcc = watched.has_run_nvcc;
  read_packages(list);
  for (const observation* seen : watched.processes) {
    const string path = path_of_program(list.world->search.directories, *seen);
    predicted_program process;
    process.user = read_process(list.world->search, *seen, path);
    process.seen = seen;
    process.environment = environment_of(*list.world, *seen, path);
    const bool has_started = !seen->process || seen->loads.front()->succeeded;
    if (!has_used_cuda(process) && has_started && !command.end.is_failure()) continue;
    process.predict(*list.world);
    const bool has_findings =
        !process.outcome.problems.empty() || !process.outcome.warnings.empty();
    if (!watched.is_traced) {
      process.outcome.notes.push_back(
          remark("only the files of its first process were seen, and no load that failed"));
    }
    if (has_used_cuda(process) || has_findings) add_process(list, std::move(process));
  }
  if (list.programs.empty()) list.programs.push_back(unseen_command(list, command, watched));
  add_frameworks_without_cuda(list, watched);
  return list;
}

CULOAD_END_DETAIL
