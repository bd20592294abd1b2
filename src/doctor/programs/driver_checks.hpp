// How a program gets the driver, and whether that is the machine's own.
#pragma once

#include <cuload/detail/catalog/driver_name.hpp>
#include <cuload/detail/loader_model/loader_path.hpp>
#include <cuload/detail/start/survey/driver_copies.hpp>

#include "doctor/packages/read_program.hpp"
#include "framework_start.hpp"

CULOAD_BEGIN_DETAIL

/// The runtime opens the driver, be it a library or linked into the program's own file.
inline void open_driver(program_run& run) {
  const predicted_file* opener = run.process.files().front();
  for (const library_file* file : run.user.files) {
    const predicted_file* own = run.process.find_mapped(*file);
    if (own && opener == run.process.files().front()) opener = own;
  }
  const library_name driver = catalog::identify(driver_soname());
  const load_result opened = run.process.open_name(*opener, driver.soname);
  // A machine with no driver at all is no fault of the program's.
  const bool is_absent = !opened.root && is_absence(opened.problems.front());
  if (!is_absent || first_copy_from(run.search, driver, {source::system})) run.require(opened);
}

inline problem lack_of_driver_link(const string& opener, const string& driver) {
  return problem(problem_kind::driver_lacks_link)
      .saying("{subject}opens the driver as {library}, and there is only {other_file}")
      .with_importer(opener)
      .with_library(catalog::named(catalog::driver()).base)
      .with_other_file(driver);
}

/// For a process that has the driver.
inline problem lack_of_driver_link(const program_run& run, const library_file& file) {
  return lack_of_driver_link(file.path, run.process.find_mapped(driver_soname())->file().path);
}

/// A machine with no driver at all is no fault of a program's. But where there is one, a file that
/// links another of its libraries, such as the video decoder, needs that too.
inline void check_parts_of_driver(program_run& run) {
  if (!run.process.find_mapped(driver_soname())) return;
  for (const predicted_file* known : run.process.files()) {
    const library_file& file = known->file();
    if (!known->is_used || file.error || !file.contents) continue;
    for (const library_name& name : file.contents->needed) {
      if (!name.entry->is_driver || search_by_name(run.search, file, name.soname).file ||
          run.process.find_mapped(name.soname))
        continue;
      if (name.entry == &catalog::driver()) {
        add_once(run.outcome.problems, lack_of_driver_link(run, file));
        continue;
      }
      add_once(run.outcome.problems, problem(problem_kind::dependency_not_found)
                                         .with_importer(file.path)
                                         .with_library(name.soname));
    }
  }
}

/// Some programs try libcuda.so, which a toolkit's stub also answers to. Most try the SONAME first.
inline void check_link_name_of_driver(program_run& run) {
  const string name = catalog::named(catalog::driver()).base;
  if (!naming::has_versioned_file_names) return;
  for (const library_file* file : run.user.files) {
    library_file* found = file->error ? nullptr : search_by_name(run.search, *file, name).file;
    if (!found || found->error || !is_link_stub(run.search.files, *found)) continue;
    if (!has_in_constants(run.search.files, *file, string_view(name.c_str(), name.size() + 1)))
      continue;
    return add_once(run.outcome.warnings,
                    remark("{importer} may open {library}, and would get {file}, a link-time stub. "
                           "Take its directory off the loader's path")
                        .with_importer(file->path)
                        .with_library(name)
                        .with_file(found->path));
  }
}

/// For a program that shows nothing of CUDA but the driver's name. Only the driver's package makes
/// the link libcuda.so, and a container may not get it.
inline void check_user_of_driver(program_run& run) {
  const library_file& file = *run.user.files.front();
  const string name = catalog::named(catalog::driver()).base;
  const bool is_by_link = naming::has_versioned_file_names &&
                          !has_in_constants(run.search.files, file, driver_soname());
  if (is_by_link && run.process.find_mapped(driver_soname()) &&
      !search_by_name(run.search, file, name).file) {
    add_once(run.outcome.problems, lack_of_driver_link(run, file));
  } else if (!is_named_for_gpu(run.user)) {
    run.outcome.doubts.push_back(
        {remark("it names the driver, and nothing shows what else it needs")});
  }
}

/// Whether the program has brought a driver along, by its run path or by its launcher. The
/// machine's is the one that cuload's own search finds first.
inline bool is_programs_own_driver(program_run& run, const predicted_file& known) {
  library_file& file = known.file();
  if (!file.name.listed()) return true;  // it has been renamed
  if (!run.user.site.empty() && starts_with(file.path, run.user.site)) return true;
  if (is_compat_directory(file.real_directory())) return false;
  const loader_rule rule = known.entry.rule;
  const bool is_by_launcher =
      rule == loader_rule::library_path && entry_leading_to(run.usual.library_path, file).empty();
  if (rule != loader_rule::rpath && rule != loader_rule::runpath && !is_by_launcher) return false;
  const library_file* usual = find_copy(run.search, file.name, [&](const candidate& copy) {
    return copy.file->provides(file.name.soname) && !is_link_stub(run.search.files, *copy.file);
  });
  if (usual) {
    const version release = release_in_file_name(file);
    return !run.search.files.look_alike(*usual->contents, *file.contents) &&
           (!release.known() || release != os::kernel_module_version());
  }
  // With no other driver, a run path to the system's own directory for it is no fault.
  const auto is_near = [&](const library_file* own) {
    return starts_with(file.path, os::parent(own->directory()));
  };
  return any_of(run.user.files, is_near);
}

inline maybe_problem check_bundled_driver(program_run& run, const predicted_file& known) {
  const library_file& file = known.file();
  if (identify_renamed(file.name).entry != &catalog::driver()) return {};
  if (!is_programs_own_driver(run, known)) return {};
  problem wrong = problem_with(file, problem_kind::driver_bundled)
                      .saying(
                          "{subject}uses {file}, a bundled copy of the driver, which works only "
                          "with the kernel module of that very release")
                      .with_library(file.name.soname);
  if (known.entry.importer) wrong.importer = known.entry.importer->file->path;
  return wrong;
}

CULOAD_END_DETAIL
