// Which of the loads that failed in a real process matter. A healthy program tries many names and
// paths before one serves, and probes for libraries that it can do without.
#pragma once

#include "doctor/programs/alternatives.hpp"
#include "doctor/programs/extensions.hpp"

CULOAD_BEGIN_DETAIL

enum class gravity { none, note, warning, doubt, problem };

inline library_name library_of(const seen_load& load) {
  return catalog::identify(os::file_name(load.name));
}

inline bool is_last_of_failed_command(const observation& seen, const seen_load& load) {
  return seen.command && seen.command->end.is_failure() && &load == seen.loads.back();
}

inline bool is_opened_by_nvidia(const seen_load& load) {
  return identify_renamed(catalog::identify(os::file_name(load.opener))).listed();
}

/// Whether the same file, or another name of the same library, has loaded after all.
inline bool has_recovered(const observation& seen, std::size_t index) {
  const seen_load& failed = *seen.loads[index];
  if (seen.has_mapped(failed.name)) return true;
  const library_name wanted = library_of(failed);
  if (!wanted.listed()) return false;
  const bool is_last = is_last_of_failed_command(seen, failed) && !is_opened_by_nvidia(failed);
  // A libX.so.N that is mapped does not answer to libX.so.
  const bool is_in_error = seen.import && contains(seen.import->error_text, failed.name + ":");
  if ((is_last || is_in_error) && naming::is_link_name(wanted)) return false;
  for (std::size_t other = 0; other < seen.loads.size(); ++other) {
    const seen_load& load = *seen.loads[other];
    if (!load.succeeded) continue;
    // A program may try every major's name, though the one before has loaded.
    const bool is_near = other > index || (other + 1 == index && !is_last);
    const bool is_other_try = is_near && (load.opener.empty() || load.opener == failed.opener);
    if (is_other_try && library_of(load).name == wanted.name) return true;
    const auto serves = [&](const seen_file& file) {
      const library_name mapped = catalog::identify(os::file_name(file.path));
      return mapped.name == wanted.name &&
             (wanted.abi.empty() || leading(wanted.abi, digits) == leading(mapped.abi, digits));
    };
    if (any_of(load.files, serves)) return true;
  }
  return false;
}

inline bool has_failed_to_open_driver(const observation& seen) {
  for (std::size_t index = 0; index < seen.loads.size(); ++index) {
    const seen_load& load = *seen.loads[index];
    if (!load.succeeded && load.name == driver_soname() && !has_recovered(seen, index)) return true;
  }
  return false;
}

/// If so, the program takes any major of that library, and its name says nothing of its CUDA.
inline bool has_missed_other_name(const observation& seen, const library_name& name) {
  return any_of(seen.loads, [&](const seen_load* load) {
    const library_name other = library_of(*load);
    return !load->succeeded && other.name == name.name && !other.abi.empty() &&
           other.abi != name.abi;
  });
}

/// JAX tries the names of each CUDA whose wheels have left a directory, and has no use for them.
inline bool is_spare_name_of_other_cuda(const program_run& run, const library_name& name) {
  if (run.user.cuda == 0 || catalog::cuda_of(name).has_major(run.user.cuda)) return false;
  if (run.user.is_process) return has_missed_other_name(*run.seen, name);
  return run.user.framework || any_of(run.seen->loads, [&](const seen_load* load) {
           return load->succeeded && library_of(*load).name == name.name;
         });
}

/// As cuda-pathfinder, which tries the name of each major. The program's own is the one to report.
inline bool has_also_tried_own_name(const program_run& run, const library_name& name) {
  const int cuda = run.user.cuda;
  return name.listed() && cuda != 0 && !catalog::cuda_of(name).has_major(cuda) &&
         any_of(run.seen->loads, [&](const seen_load* load) {
           const library_name other = library_of(*load);
           return other.name == name.name && !other.abi.empty() &&
                  catalog::cuda_of(other).has_major(cuda) && !load->succeeded;
         });
}

/// As nvmath-python, whose import has ctypes try each library that it has bindings for.
inline bool is_one_of_many_probes(const observation& seen, const seen_load& failed) {
  if (seen.command->end.is_failure() || !starts_with(os::file_name(failed.opener), "_ctypes"))
    return false;
  constexpr std::size_t many = 4;
  strings libraries;
  bool has_found_one = false;
  for (const seen_load* load : seen.loads) {
    const library_name name = library_of(*load);
    if (!is_core_library(name)) continue;
    if (load->opener == failed.opener) add_once(libraries, name.name);
    has_found_one = has_found_one || load->succeeded;
  }
  return has_found_one && libraries.size() >= many;
}

inline bool has_later_try(const observation& seen, const seen_load& failed) {
  return any_of(seen.loads, [&](const seen_load* load) {
    return load->offset > failed.offset && library_of(*load).name == library_of(failed).name;
  });
}

/// A framework can do without it, but the user has installed it.
inline bool is_installed_option(const program_run& run, const library_name& name) {
  return run.user.framework && name.listed() && !is_core_library(name) &&
         copy_in_environment(run.search, name);
}

inline gravity gravity_for_nvidia_library(const program_run& run, const seen_load& load) {
  const library_name name = library_of(load);
  const program& user = run.user;
  if (name.entry->is_driver) return gravity::none;  // that is the machine's problem
  if (is_last_of_failed_command(*run.seen, load)) return gravity::problem;
  if (is_spare_name_of_other_cuda(run, name)) return gravity::none;
  // As cuBLASLt 11 tries NVRTC. It is only its own parts that a library cannot do without.
  if (is_opened_by_nvidia(load) && name.entry->family.empty()) return gravity::note;
  if (user.is_process && is_core_library(name) && is_one_of_many_probes(*run.seen, load))
    return has_later_try(*run.seen, load) ? gravity::none : gravity::warning;
  if (user.is_process) return is_core_library(name) ? gravity::problem : gravity::note;
  const bool is_pinned =
      any_of(user.pins, [&](const pin& held) { return is_pin_on(held, *name.entry); });
  if (is_installed_option(run, name)) return gravity::warning;
  if (!is_core_library(name)) return gravity::note;
  if (user.framework || is_pinned) return gravity::problem;
  return gravity::doubt;
}

inline bool is_own_file(const program& user, const library_file& file) {
  const auto is_it = [&](const library_file* own) { return own->is_same_file(file); };
  return any_of(user.files, is_it) || any_of(user.cpu_extensions, is_it);
}

/// For a plug-in or an extension module of a command.
inline gravity gravity_for_file(const program_run& run, const seen_load& load,
                                const library_file& file) {
  const library_name missing = catalog::identify(load.missing ? load.missing->name : "");
  const bool is_extension = !file.error && framework_linked_by(file) && !load.symbol.empty();
  const bool is_for_gpu = missing.listed() || is_own_file(run.user, file) ||
                          any_of(load.files, [](const seen_file& linked) {
                            return catalog::identify(linked.name).listed();
                          });
  const bool was_last = is_last_of_failed_command(*run.seen, load);
  if (is_extension) return is_for_gpu || was_last ? gravity::problem : gravity::warning;
  if (!is_for_gpu) return was_last ? gravity::warning : gravity::none;

  vector<library_file*> loaded = run.user.files;
  loaded.remove_if([&](const library_file* own) {
    return !is_executable(own) && !run.seen->has_mapped(own->path);
  });
  if (alternatives(loaded).has_one_to(file)) return gravity::none;
  const bool is_optional = load.missing && !is_core_library(missing) && !loaded.empty();
  return is_optional && !was_last ? gravity::note : gravity::problem;
}

/// A package's own files are weighed with the rest of them, in package_start.hpp.
inline gravity gravity_of_failure(const program_run& run, std::size_t index) {
  const observation& seen = *run.seen;
  const seen_load& load = *seen.loads[index];
  if (index < seen.first_own || has_recovered(seen, index)) return gravity::none;
  if (has_also_tried_own_name(run, library_of(load))) return gravity::none;
  if (has_ended_import(seen, load)) return gravity::problem;
  if (library_of(load).listed()) return gravity_for_nvidia_library(run, load);
  if (load.missing && is_installed_option(run, catalog::identify(load.missing->name)))
    return gravity::warning;
  if (!run.user.is_process || load.files.empty()) return gravity::none;
  return gravity_for_file(run, load, run.search.files.open(os::absolute(load.files[0].path)));
}

CULOAD_END_DETAIL
