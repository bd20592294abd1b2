// The first library of a name that a process loads serves all who come later. So a package that
// works alone may fail after another, and one that fails alone may work.
#pragma once

#include "program_list.hpp"

CULOAD_BEGIN_DETAIL

inline bool is_loaded_by_import(const found_file& found) {
  return found.is_mapped && found.is_at_start && found.file->name.listed() &&
         !found.file->name.entry->is_driver;
}

/// Whether `first` loads, at its import, another copy of a library than `second` would use.
inline bool takes_its_place(const program_outcome& first, const program_outcome& second) {
  return any_of(first.files, [&](const found_file& loaded) {
    return is_loaded_by_import(loaded) && any_of(second.files, [&](const found_file& own) {
             return own.is_used && own.file->name.soname == loaded.file->name.soname &&
                    !own.file->is_same_file(*loaded.file);
           });
  });
}

inline predicted_program* predict_after(simulation& world, const predicted_program& first,
                                        const predicted_program& second) {
  predicted_program& after = *make<predicted_program>(second);
  after.earlier_package = first.user.name;
  vector<found_file> loaded = first.outcome.files;
  loaded.remove_if([](const found_file& found) { return !is_loaded_by_import(found); });
  after.earlier_files = loaded;
  after.predict(world);
  return &after;
}

/// The packages that may be imported first. Of those that load the same files, one stands for all.
inline vector<const predicted_program*> first_imports(const program_list& list) {
  vector<const predicted_program*> firsts;
  memo<bool> is_known;
  for (const predicted_program& predicted : list.programs) {
    if (predicted.host || predicted.user.modules.empty() || !predicted.outcome.problems.empty())
      continue;
    string_builder paths;
    for (const found_file& found : predicted.outcome.files) {
      if (is_loaded_by_import(found)) paths += found.file->path;
    }
    if (!paths.empty() && is_known.get(paths.view()).added) firsts.push_back(&predicted);
  }
  return firsts;
}

/// A library of another CUDA, or outside a pin, often works. One that does not link, or whose parts
/// are of two releases, does not.
inline bool is_fatal_mix(const problem& wrong) {
  const reason why = reason_of(wrong);
  return why != reason::wrong_cuda && why != reason::wrong_version;
}

inline void find_failing_orders(simulation& world, const vector<const predicted_program*>& firsts,
                                predicted_program& second) {
  vector<const predicted_program*> failing;
  for (const predicted_program* first : firsts) {
    if (first == &second || !takes_its_place(first->outcome, second.outcome)) continue;
    predicted_program& after = *predict_after(world, *first, second);
    vector<problem>& problems = after.outcome.problems;
    if (problems.empty()) continue;
    if (any_of(problems, is_fatal_mix)) {
      problems.remove_if([](const problem& wrong) { return !is_fatal_mix(wrong); });
      failing.push_back(&after);
    } else {
      add_once(second.outcome.warnings, remark("if {library} is imported first, {cause}")
                                            .with_library(first->user.name)
                                            .with_cause(problems.front()));
    }
  }
  second.failing_orders = failing;
}

/// Whether some package that requires this one is for the framework, and so imports that first.
inline bool is_imported_after(const program_list& list, const program& user,
                              const catalog::framework_row& framework) {
  directory_cache& directories = list.world->search.directories;
  return any_of(list.installed->visible, [&](const distribution& wheel) {
    return surely_requires(directories, wheel, user.name) &&
           is_for_framework(directories, wheel, framework);
  });
}

/// A package that was not imported may import that framework by itself.
inline void find_saving_order(const program_list& list,
                              const vector<const predicted_program*>& firsts,
                              predicted_program& second) {
  if (second.user.damage || none_of(second.outcome.problems, is_absence)) return;
  for (const predicted_program* first : firsts) {
    if (!first->user.framework) continue;
    const program_outcome& after = predict_after(*list.world, *first, second)->outcome;
    const bool is_usual_order =
        !second.user.framework && is_imported_after(list, second.user, *first->user.framework);
    if (is_usual_order && !after.problems.empty() && none_of(after.problems, is_absence)) {
      second.outcome = after;
      return;
    }
    if (!after.problems.empty()) continue;
    second.works_after = first->user.name;
    if (second.seen && !is_usual_order) return;
    second.outcome.doubts.prepend(
        {remark("it works if {library} is imported first. Otherwise {cause}")
             .with_library(first->user.name)
             .with_cause(second.outcome.problems.front()),
         fix(fix_action::import_first, {first->user.name, second.user.name})});
    second.outcome.problems.clear();
    second.import = nullptr;
    return;
  }
}

/// An extension follows its framework, so only the others are tried.
inline void check_import_orders(program_list& list) {
  const os::cancellation_guard uninterrupted;
  const vector<const predicted_program*> firsts = first_imports(list);
  for (predicted_program& second : list.programs) {
    if (second.host || second.user.modules.empty() || second.user.is_without_cuda) continue;
    if (second.outcome.problems.empty()) {
      find_failing_orders(*list.world, firsts, second);
    } else {
      find_saving_order(list, firsts, second);
    }
  }
}

CULOAD_END_DETAIL
