// From what the system loader would complain of to what is really wrong: a library that is not
// installed, one that is out of the program's reach, or a damaged install.
#pragma once

#include "doctor/programs/alternatives.hpp"
#include "doctor/programs/program_list.hpp"

CULOAD_BEGIN_DETAIL

/// Often only one of a family's parts shows which CUDA it is for.
inline cuda_range cuda_of_family(snapshot& system, library_file& head) {
  cuda_range cuda = cuda_of(system, head);
  for (const string& soname : part_sonames(system, head)) {
    library_file* part = find_beside(system, head, catalog::identify(soname));
    if (part && !part->error && cuda.overlaps(cuda_of(system, *part)))
      cuda = cuda & cuda_of(system, *part);
  }
  return cuda;
}

inline bool is_usable_copy(snapshot& system, library_file& file, const library_name& name,
                           int cuda) {
  if (!file.provides(name.soname) || is_link_stub(system.files, file)) return false;
  return cuda == 0 || cuda_of_family(system, file).has_major(cuda);
}

/// Null if the search path has none.
inline library_file* usable_copy(search_context& search, const library_name& name, int cuda) {
  return find_copy(search, name, [&](const candidate& copy) {
    return is_usable_copy(search, *copy.file, name, cuda);
  });
}

/// The CUDA major of a copy that is not for `cuda`; 0 if there is none.
inline int other_major_installed(search_context& search, const library_name& name, int cuda) {
  library_file* other = find_copy(search, name, [&](const candidate& copy) {
    if (copy.file->error) return false;
    const cuda_range own = cuda_of_family(search, *copy.file);
    return !own.has_major(cuda) && catalog::single_major(own) != 0;
  });
  return other ? catalog::single_major(cuda_of_family(search, *other)) : 0;
}

/// What is wrong with a copy in a wheel or a conda package. A name with no ABI stands for any.
inline maybe_problem damage_to_copy(search_context& search, const library_name& name, int cuda) {
  const auto is_meant = [&](const library_file& file) {
    if (!naming::is_link_name(name) && !os::same_name(file.claimed_name().soname, name.soname))
      return false;
    const optional<distribution> wheel = owner_of(search.directories, file.path);
    const int of_wheel = wheel ? catalog::cuda_of_package(*name.entry, wheel->name) : 0;
    return cuda == 0 || of_wheel == 0 || of_wheel == cuda || name.entry->serves_any_cuda ||
           installed_wheel(search, catalog::package_for(*name.entry, cuda));
  };
  const library_file* damaged = find_copy(search, name, [&](const candidate& copy) {
    const bool is_packaged = copy.from == source::site_packages || copy.from == source::conda;
    return is_packaged && copy.file->error && is_meant(*copy.file);
  });
  if (damaged) return damaged->error;
  for (const location* where : locations_with_wheels(search)) {
    for (const candidate& lost : lost_files_in(search, *where, name)) {
      if (is_meant(*lost.file)) return problem_with(*lost.file, problem_kind::missing_from_wheel);
    }
  }
  return {};
}

/// A program's problems, sorted by what would cure them.
struct sorted_problems {
  vector<problem> of_files;
  vector<library_name> not_installed;
  int other_cuda = 0;  // of what is installed in their place
  vector<library_file*> out_of_reach;
  vector<const found_file*> in_the_way;  // of those that are not installed
};

/// A file of another CUDA fails in many ways, and all of them have that one cause.
inline problem underlying_problem(snapshot& system, const predicted_program& predicted,
                                  const problem& wrong) {
  maybe_problem highest;
  for (const string* path : {&wrong.file, &wrong.importer}) {
    // It brings in its own CUDA's dependencies, so the file nearest to the program counts.
    const found_file* found = predicted.outcome.find(*path);
    for (std::size_t depth = 0; found && depth < predicted.outcome.files.size(); ++depth) {
      if (found->file->error || !found->file->name.listed()) break;
      if (maybe_problem own = check_file(system, *found->file, predicted.user)) highest = own;
      found = found->importer ? predicted.outcome.find(found->importer->path) : nullptr;
    }
  }
  if (highest) return *highest;
  const bool is_of_nvidia = wrong.cause && catalog::identify(wrong.library).listed();
  return wrong.kind == problem_kind::dependency_broken && is_of_nvidia ? *wrong.cause : wrong;
}

inline void add_not_installed(sorted_problems& sorted, const library_name& library,
                              int other_cuda) {
  const library_name name = head_name(library);
  const auto is_same = [&](const library_name& other) { return other.name == name.name; };
  if (none_of(sorted.not_installed, is_same)) {
    sorted.not_installed.push_back(name);
  }
  if (other_cuda != 0) sorted.other_cuda = other_cuda;
}

/// The copy of a part's head that the program gets; null if it gets none.
inline const found_file* head_of(const program_outcome& outcome, const library_name& part) {
  for (const found_file& found : outcome.files) {
    const library_name& head = found.file->name;
    const bool is_other_major =
        !part.abi.empty() && leading(head.abi, digits) != leading(part.abi, digits);
    if (head.name != part.entry->family || is_other_major) continue;
    if (catalog::cuda_of(head).overlaps(catalog::cuda_of(part))) return &found;
  }
  return nullptr;
}

inline void sort_absence(search_context& search, const predicted_program& predicted,
                         const library_name& name, sorted_problems& sorted) {
  const int cuda = predicted.user.cuda;
  const bool is_part = !name.entry->family.empty();
  const found_file* head = is_part ? head_of(predicted.outcome, name) : nullptr;
  vector<library_file*>& unreached = sorted.out_of_reach;
  if (const maybe_problem damage = damage_to_copy(search, name, cuda)) {
    add_once(sorted.of_files, *damage);
  } else if (library_file* usable = usable_copy(search, name, cuda)) {
    const bool is_new = !has_item(unreached, usable);
    if (is_new) unreached.push_back(usable);
  } else if (head) {
    add_once(sorted.of_files,
             problem_with(*head->file, problem_kind::parts_missing).with_names({name.soname}));
  } else {
    add_not_installed(sorted, name, other_major_installed(search, name, cuda));
  }
}

/// Another install's file that the loader falls back on is not at fault: the program's own is gone.
inline bool sort_fallback(search_context& search, const predicted_program& predicted,
                          const problem& wrong, sorted_problems& sorted) {
  const found_file* found = predicted.outcome.find(wrong.file);
  if (!found || found->file->error || found->file->name.entry->is_driver) return false;
  const bool is_elsewhere = found->rule == loader_rule::ld_cache ||
                            found->rule == loader_rule::default_directory ||
                            found->rule == loader_rule::library_path;
  if (!is_elsewhere) return false;
  const library_name& name = found->file->name;
  if (usable_copy(search, name, predicted.user.cuda)) return false;
  if (const maybe_problem damage = damage_to_copy(search, name, predicted.user.cuda)) {
    add_once(sorted.of_files, *damage);
    return true;
  }
  if (wrong.kind != problem_kind::program_has_other_cuda) return false;
  add_not_installed(sorted, name, catalog::single_major(wrong.cuda));
  sorted.in_the_way.push_back(found);
  return true;
}

/// The parts of a family that is of another CUDA add nothing to their head's problem.
inline bool repeats_head(const predicted_program& predicted, const problem& wrong,
                         const vector<problem>& all) {
  const found_file* part = predicted.outcome.find(wrong.file);
  const found_file* head = part ? head_of(predicted.outcome, part->file->name) : nullptr;
  if (!head || head->file->directory() != part->file->directory()) return false;
  return any_of(all, [&](const problem& other) {
    return other.kind == wrong.kind && other.file == head->file->path;
  });
}

/// Whether the file is there only because another library of the wrong CUDA links or opens it.
inline bool follows_from_another(const predicted_program& predicted, const problem& wrong,
                                 const vector<problem>& all) {
  if (wrong.kind != problem_kind::program_has_other_cuda) return false;
  // As libcudnn.so.8, which the program may have asked for in good faith.
  const auto has_name_for_program = [&](const problem& one) {
    if (one.kind != wrong.kind) return false;
    const library_name& name = predicted.outcome.find(one.file)->file->name;
    const found_file* head = head_of(predicted.outcome, name);
    return catalog::cuda_of(head ? head->file->name : name).has_major(predicted.user.cuda);
  };
  if (has_name_for_program(wrong)) return false;
  if (any_of(all, has_name_for_program)) return true;
  const found_file& found = *predicted.outcome.find(wrong.file);
  const auto is_it = [&](const asked_library& asked) {
    return asked.name.soname == found.file->name.soname;
  };
  return (found.importer || !found.is_used) && none_of(predicted.outcome.asked, is_it);
}

/// Of several builds of a file that all fail, the user needs only the one that lacks the least.
inline void keep_nearest_builds(file_cache& files, vector<problem>& problems) {
  memo<std::size_t> lacking;  // by the importer
  vector<library_file*> importers;
  for (const problem& wrong : problems) {
    if (!is_absence(wrong) || wrong.importer.empty()) continue;
    library_file& importer = files.open(wrong.importer);
    if (++lacking.get(importer.path).value == 1) importers.push_back(&importer);
  }
  const alternatives builds(importers);
  memo<bool> is_further;
  for (const library_file* file : importers) {
    const auto lacks_less = [&](const library_file& other) {
      return *lacking.find(other.path) < *lacking.find(file->path);
    };
    if (builds.any_to(*file, lacks_less)) is_further.get(file->path);
  }
  problems.remove_if(
      [&](const problem& wrong) { return is_further.find(wrong.importer) != nullptr; });
}

inline bool is_absence_of_other_library(const problem& wrong) {
  return is_absence(wrong) && !catalog::identify(wrong.library).listed();
}

/// The libraries that a program lacks tend to be of one package, as FFmpeg's are, and its files may
/// be for several releases of that. So only what the first of them lacks is named.
inline void merge_other_absences(vector<problem>& problems) {
  const problem* found = find_if(problems, is_absence_of_other_library);
  if (!found) return;
  problem first = *found;
  strings names;
  for (const problem& wrong : problems) {
    if (is_absence_of_other_library(wrong) && wrong.importer == first.importer)
      add_once(names, wrong.library);
  }
  problems.remove_if(is_absence_of_other_library);
  if (names.size() > 1)
    first.saying("{subject}needs {names}, which were not found")
        .with_library(join(names, ", "))
        .with_names(names);
  problems.push_back(first);
}

/// As libnvparsers.so.8, which is in no table, and comes with libnvinfer.so.8.
inline bool comes_with_one_of(const vector<library_name>& libraries, const problem& wrong) {
  return is_absence_of_other_library(wrong) && matches_any("libnv* libcu*", wrong.library) &&
         any_of(libraries, [&](const library_name& name) {
           return !name.abi.empty() && ends_with(wrong.library, cat({".so.", name.abi}));
         });
}

inline sorted_problems sort_problems(search_context& search, const predicted_program& predicted) {
  vector<problem> causes;
  for (const problem& wrong : predicted.outcome.problems) {
    add_once(causes, underlying_problem(search, predicted, wrong));
  }
  keep_nearest_builds(search.files, causes);
  const vector<problem> all = causes;
  const auto follows = [&](const problem& wrong) {
    return follows_from_another(predicted, wrong, all);
  };
  if (!all_of(causes, follows)) causes.remove_if(follows);
  sorted_problems sorted;
  for (const problem& wrong : causes) {
    const library_name name = catalog::identify(wrong.library);
    const auto has_same_cause = [&](const problem& other) {
      const bool is_of_mount = wrong.kind == problem_kind::mapping_on_noexec_mount;
      return other.file == wrong.file || (is_of_mount && other.kind == wrong.kind);
    };
    const bool is_known = !wrong.file.empty() && any_of(sorted.of_files, has_same_cause);
    if (is_absence(wrong) && name.listed()) {
      sort_absence(search, predicted, name, sorted);
    } else if (!is_known && !repeats_head(predicted, wrong, causes) &&
               !sort_fallback(search, predicted, wrong, sorted)) {
      sorted.of_files.push_back(wrong);
    }
  }
  sorted.of_files.remove_if(
      [&](const problem& wrong) { return comes_with_one_of(sorted.not_installed, wrong); });
  merge_other_absences(sorted.of_files);
  // A program that has failed to load a library by its path then tries the bare name.
  if (!sorted.of_files.empty()) {
    sorted.out_of_reach.remove_if(
        [&](const library_file* file) { return predicted.outcome.find(file->path) != nullptr; });
  }
  return sorted;
}

CULOAD_END_DETAIL
