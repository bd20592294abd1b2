// What the libraries of a started program open by name, and whether the whole set is sound. These
// are the checks of a plan, on files that nobody has chosen.
#pragma once

#include <cuload/detail/catalog/driver_name.hpp>
#include <cuload/detail/loader_model/loader_path.hpp>
#include <cuload/detail/resolve/companions.hpp>
#include <cuload/detail/resolve/opened_by_name.hpp>
#include <cuload/detail/start/survey/driver_copies.hpp>

#include "doctor/packages/read_program.hpp"
#include "framework_start.hpp"

CULOAD_BEGIN_DETAIL

/// The parts of a head, even one that a wheel has renamed, which it opens by their usual names.
inline strings parts_to_open(snapshot& system, library_file& head) {
  if (head.name.listed())
    return head.name.entry->family.empty() ? part_sonames(system, head) : strings{};
  const library_name original = identify_renamed(head.name);
  strings sonames;
  for (const auto& row : catalog::required_parts) {
    const bool is_usual_row = row.variable.empty() && row.wheel.empty();
    if (!is_usual_row || row.family != original.name || row.abi != leading(original.abi, digits))
      continue;
    for (const string_view stem : split(row.stems, " ")) {
      sonames.push_back(catalog::part_file_name(stem, row.abi));
    }
  }
  return sonames;
}

/// Adds the parts to the process, and checks that they are of their head's release.
inline void open_parts(program_run& run, const predicted_file& head) {
  library_file& file = head.file();
  family group;
  group.members.push_back({&file});
  strings required;
  if (file.name.listed()) add_required_parts(file, required);
  for (const string& soname : parts_to_open(run.search, file)) {
    const library_name part = catalog::identify(soname);
    const load_result opened = run.process.open_name(head, soname);
    const bool is_required = contains(required, soname) || !file.name.listed();
    // NVRTC needs its builtins only to compile, which most programs that link it never do.
    if (opened.root || !part.entry->named_by_minor) {
      is_required ? run.require({opened.root, opened.problems}) : run.use_if_found(opened);
    } else if (find_beside(run.search, file, part)) {
      run.use_if_found(opened);
    } else {
      add_once(run.outcome.problems,
               problem_with(file, problem_kind::parts_missing).with_names({soname}));
    }
    if (opened.root) group.members.push_back({&opened.root->file()});
  }
  if (!file.name.listed() || group.members.size() == 1) return;
  check_one_release(run.search, group);
  if (!group.problems.empty()) add_once(run.outcome.problems, group.problems.front());
}

inline void open_later_libraries(program_run& run, const predicted_file& opener) {
  if (run.user.cuda == 0) return;
  for (const auto& row : catalog::opened_later) {
    if (!is_opener(run.search, opener.file(), row)) continue;
    const optional<library_name> name = name_opened(row, cuda_range::of_major(run.user.cuda));
    if (!name || name->entry->is_driver) continue;
    run.use_if_found(run.process.open_name(opener, name->soname));
  }
}

/// As TensorRT's builder opens its resource. An install for inference alone may leave that out on
/// purpose, unless it came as one package with the program.
inline void open_companions(program_run& run, const predicted_file& opener) {
  library_file& file = opener.file();
  for (const auto& row : catalog::companions) {
    const bool applies = row.library == file.name.name && is_named_by_release(row);
    if (!applies || file.name.entry->is_driver || !naming::has_versioned_file_names) continue;
    const vector<companion> found = own_companions(run.search, file, row);
    // Where there is one for each kind of device, the first stands for all.
    if (!found.empty()) {
      run.use_if_found(run.process.load_path(*found.front().file));
    } else if (has_in_constants(run.search.files, file, name_start(row))) {
      const bool is_own =
          run.user.wheel && has_recorded(run.search.directories, *run.user.wheel, file.path);
      add_once(is_own ? run.outcome.problems : run.outcome.warnings,
               problem_with(file, problem_kind::parts_missing).with_names({name_start(row)}));
    }
  }
}

/// Goes on until every library that is used has had its turn, as each may bring in more.
inline void open_what_libraries_open(program_run& run) {
  run.process.is_starting = false;
  vector<const predicted_file*> done;
  for (std::size_t index = 0; index < run.process.files().size(); ++index) {
    const predicted_file* known = run.process.files()[index];
    const bool is_done = has_item(done, known);
    if (!known->is_used || is_done || !is_nvidia_library(known->file())) continue;
    done.push_back(known);
    open_parts(run, *known);
    open_later_libraries(run, *known);
    open_companions(run, *known);
    index = 0;
  }
}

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

/// For a process that has the driver.
inline problem lack_of_driver_link(const program_run& run, const library_file& file) {
  return problem(problem_kind::driver_lacks_link)
      .saying("{subject}opens the driver as {library}, and there is only {other_file}")
      .with_importer(file.path)
      .with_library(catalog::named(catalog::driver()).base)
      .with_other_file(run.process.find_mapped(driver_soname())->file().path);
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

/// Says who has loaded an old C++ runtime, if the file that needs a newer one has that on its run
/// path.
inline void explain_old_runtime(program_run& run, problem& wrong) {
  if (wrong.kind != problem_kind::cxx_runtime_too_old) return;
  const library_file& old = run.search.files.open(wrong.file);
  const predicted_file* loaded = run.process.find_mapped(old);
  const library_file& importer = run.search.files.open(wrong.importer);
  if (!loaded || !loaded->entry.importer || importer.error) return;
  for (const string& entry : importer.contents->rpath) {
    const library_file& own = run.search.files.open(
        os::absolute(os::join(replaced(replaced(entry, "${ORIGIN}", importer.directory()),
                                       "$ORIGIN", importer.directory()),
                              old.name.soname)));
    if (own.error || !contains(own.contents->headers.versions_defined, wrong.symbol)) continue;
    wrong
        .saying(
            "{subject}needs {symbol}, and has it in {other_file}. But {library} has loaded the "
            "older {file} first")
        .with_other_file(own.real_path())
        .with_library(loaded->entry.importer->file->path);
    return;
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

/// The checks of a plan, in the terms of a program.
inline maybe_problem check_file(snapshot& system, library_file& file, const program& user) {
  const maybe_problem wrong = check_use(system, file, user.cuda);
  if (!wrong || wrong->kind != problem_kind::wrong_cuda) return wrong;
  problem of_program = *wrong;
  of_program.kind = problem_kind::program_has_other_cuda;
  return of_program.with_expected(user.cuda);
}

/// The least major and minor that the pin allows, if a program may fail with an older one. Of the
/// pins of an extra, which may not apply, that is only true where NVIDIA promises nothing.
inline version enforced_floor(const pin& held) {
  const version least = lower_bound_of(held.versions);
  if (least[1] < 0 || (!held.extra.empty() && !held.library->needs_headers_minor)) return {};
  return version{least[0], least[1]};
}

/// An exact pin says what was tested, and a later release usually works. A bound says what fails.
inline bool is_ruled_out(const version& found, const pin& held) {
  const version floor = enforced_floor(held);
  if (floor[0] == found[0] && is_known_to_be_older(found, floor)) return true;
  if (!held.extra.empty() || !held.library->has_version || found[2] < 0) return false;
  return any_of(held.versions, [&](const version_clause& clause) {
    const bool is_bound =
        clause.relation == comparison::less || clause.relation == comparison::unequal;
    return is_bound && meets(version{found[0], found[1], found[2]}.str(), clause) == answer::no;
  });
}

inline void check_pins(program_run& run, library_file& file) {
  const release_facts& facts = facts_of(run.search, file);
  for (const pin& held : run.user.pins) {
    if (held.library != file.name.entry || !concerns(held, run.user)) continue;
    const bool is_that_package = canonical_name(facts.origin.name) == held.package;
    const bool is_unmet = is_that_package && !may_meet(facts.origin.release, held.versions);
    const bool fails = is_ruled_out(facts.version, held);
    if (!fails && !is_unmet) continue;
    const problem unmet =
        problem_with(file, problem_kind::version_outside_pin)
            .saying("{subject}is {found}, and {library} requires {expected}")
            .with_found(is_unmet ? facts.origin.release : cat({facts.version}))
            .with_library(held.extra.empty() ? held.holder
                                             : cat({held.holder, "[", held.extra, "]"}))
            .with_expected(held.package + specifier_of(held.versions));
    add_once(fails ? run.outcome.problems : run.outcome.warnings, unmet);
    return;
  }
}

inline library_file* used_library(const program_run& run, string_view name) {
  for (const predicted_file* known : run.process.files()) {
    if (known->is_used && known->file().name.name == name) return &known->file();
  }
  return nullptr;
}

/// The row of a compiler is left out: few programs link its output.
inline maybe_problem check_code_of(const program_run& run, library_file& producer) {
  for (const auto& row : catalog::linked_code) {
    if (row.producer != producer.name.name || !row.at_least.known()) continue;
    library_file* linker = used_library(run, row.linker);
    if (!linker) continue;
    maybe_problem wrong = check_linked_code(row, {producer, facts_of(run.search, producer).version},
                                            {*linker, facts_of(run.search, *linker).version});
    if (wrong) return wrong;
  }
  return {};
}

/// For a process that has done its work: the parts that it has mapped must be of one release.
inline void check_mapped_families(program_run& run) {
  for (const predicted_file* known : run.process.files()) {
    library_file& head = known->file();
    if (!known->is_mapped || !head.name.listed() || !head.name.entry->family.empty()) continue;
    const predicted_file* first = run.process.find_mapped(head.name.soname);
    if (first && first != known) {
      if (!are_different(facts_of(run.search, head).version,
                         facts_of(run.search, first->file()).version))
        continue;
      add_once(run.outcome.warnings,
               remark("it has loaded two releases of {library}: {file} and {other_file}")
                   .with_library(head.name.soname)
                   .with_file(first->file().path)
                   .with_other_file(head.path));
      continue;
    }
    family group;
    group.members.push_back({&head});
    for (const string& soname : part_sonames(run.search, head)) {
      if (predicted_file* part = run.process.find_mapped(soname))
        group.members.push_back({&part->file()});
    }
    if (group.members.size() == 1) continue;
    check_one_release(run.search, group);
    if (!group.problems.empty()) add_once(run.outcome.problems, group.problems.front());
  }
}

inline void check_set(program_run& run) {
  for (const predicted_file* known : run.process.files()) {
    library_file& file = known->file();
    if (!known->is_used || !is_nvidia_library(file)) continue;
    maybe_problem wrong;
    if (file.name.listed()) wrong = check_file(run.search, file, run.user);
    if (!wrong) wrong = check_bundled_driver(run, *known);
    if (wrong) {
      add_once(run.outcome.problems, *wrong);
    } else if (file.name.listed()) {
      check_pins(run, file);
      if (const maybe_problem too_old = check_code_of(run, file))
        add_once(run.outcome.problems, *too_old);
    }
  }
}

CULOAD_END_DETAIL
