// Whether a wheel gets each of NVIDIA's libraries that it links, on a machine with only a driver.
#pragma once

#include "actions.hpp"
#include "contents.hpp"

CULOAD_BEGIN_DETAIL

/// Whether a framework that the wheel imports has loaded the library by then.
inline bool comes_with_framework(const unpacked_wheel& wheel, const library_file& importer,
                                 const library_name& name) {
  return any_of(catalog::frameworks, [&](const catalog::framework_row& row) {
    const bool is_imported = framework_linked_by(importer) == &row ||
                             requires_framework(wheel.search.directories, *wheel.user.wheel, row);
    return is_imported && &row != wheel.user.framework &&
           any_of(row.steps, [&](const catalog::step_row& step) {
             return has_word(step.libraries, family_name(name));
           });
  });
}

/// The requirement that brings a library, by itself or through what NVIDIA's wheel requires; null
/// if there is none.
inline const pin* pin_that_brings(const program& user, const library_name& name) {
  constexpr std::pair<string_view, string_view> brings[] = {
      {"cusolver", "cublas cusparse nvjitlink"}, {"cusparse", "nvjitlink"}, {"cudnn", "cublas"}};
  const auto is_direct = [&](const pin& held) {
    return is_pin_on(held, *name.entry) ||
           (!name.entry->wheel.empty() && held.library->package == name.entry->package);
  };
  if (const pin* sure = sure_pin_on(user, *name.entry)) return sure;
  if (const pin* direct = find_if(user.pins, is_direct)) return direct;
  return find_if(user.pins, [&](const pin& held) {
    return any_of(brings, [&](const auto& row) {
      return held.library->name == row.first && has_word(row.second, family_name(name));
    });
  });
}

/// Another package with CUDA in its name may require any of NVIDIA's wheels, and may load them.
inline const requirement* requirement_with_cuda(const unpacked_wheel& wheel) {
  return find_if(wheel.requirements, [](const requirement& need) {
    program named;
    named.name = need.name;
    return !is_library_wheel(need.name) && need.name != toolkit_wheel &&
           (is_named_for_gpu(named) || framework_of(need.name));
  });
}

/// Whether a file's run path leads to a library. One that links the importer may load it first.
inline bool has_run_path_to(const unpacked_wheel& wheel, const library_file& importer,
                            const library_name& name) {
  const library_file* own = wheel.bundled(name.soname);
  const auto is_its_directory = [&](const string& directory) {
    if (own) return os::join(directory, name.soname) == wheel.member(*own);
    if (directory == wheel_directory_of(*name.entry, wheel.user.cuda)) return true;
    // The wheels outside the toolkit have had several layouts.
    return !name.entry->follows_cuda && !is_core_library(name) &&
           contains(directory, name.entry->wheel);
  };
  return any_of(wheel.natives, [&](const library_file* file) {
    const image& headers = file->contents->headers;
    const bool counts = file == &importer || contains(headers.needed, name.soname) ||
                        (headers.rpath_is_inherited && !importer.contents->headers.has_runpath);
    return counts && any_of(file->contents->rpath, [&](const string& entry) {
             const optional<string> directory = directory_in_site(wheel.member(*file), entry);
             return directory && is_its_directory(*directory);
           });
  });
}

inline preloading preloading_of(const unpacked_wheel& wheel, const library_name& name) {
  const program& user = wheel.user;
  const auto has_cuload = [&](const library_file* file) {
    return has_cuload_inside(wheel.search.files, *file);
  };
  if (any_of(user.files, has_cuload) ||
      (user.framework && reaches_wheels(wheel.search, user, {head_name(name)})))
    return preloading::of_nvidia_wheels;
  return wheel.preloads;
}

inline advised_problem lack_of_requirements(const unpacked_wheel& wheel,
                                            const library_file& importer,
                                            const vector<library_name>& libraries) {
  strings names;
  strings requirements;
  fixes advice;
  for (const library_name& name : libraries) {
    const blamed_library blamed = blame_for(wheel.search, wheel.user, head_name(name), nullptr);
    const string package = wheel_for(*blamed.name.entry, blamed.releases & catalog::cuda_of(name));
    const string versions = specifier_of(clauses_for_package(constraint_on_wheel(blamed)));
    add_once(names, family_name(name));
    if (package.empty() && advice.empty())
      advice.push_back(fix(fix_action::bundle_library, {name.name}));
    if (!package.empty()) add_once(requirements, cat({"\"", package, versions, "\""}));
  }
  if (advice.empty())
    advice.push_back(fix(fix_action::add_requirements, {join(requirements, ", ")}));
  return {problem(problem_kind::library_not_required)
              .saying("{file} links {names:titles}, and the wheel requires no package with that")
              .with_file(wheel.member(importer))
              .with_names(names),
          advice};
}

inline fix run_path_for(const unpacked_wheel& wheel, const library_file& importer,
                        const vector<library_name>& libraries) {
  strings entries;
  for (const library_name& name : libraries) {
    const library_file* own = wheel.bundled(name.soname);
    const string directory = own ? string(os::parent(wheel.member(*own)))
                                 : wheel_directory_of(*name.entry, wheel.user.cuda);
    add_once(entries, run_path_to(wheel.member(importer), directory));
  }
  return fix(fix_action::set_run_path, {"-Wl,-rpath," + join(entries, ":")});
}

inline advised_problem lack_of_run_path(const unpacked_wheel& wheel, const library_file& importer,
                                        const vector<library_name>& libraries) {
  strings names;
  for (const library_name& name : libraries) add_once(names, family_name(name));
  const string* mangled = find_if(importer.contents->rpath, [](const string& entry) {
    return starts_with(entry, "/../") || starts_with(entry, "RIGIN");
  });
  return {
      problem(problem_kind::library_off_run_path)
          .saying("{file} links {names:titles}, and neither its run path nor the package's code "
                  "leads there[. Its run path has {found}: a shell or make has eaten $ORIGIN]")
          .with_file(wheel.member(importer))
          .with_names(names)
          .with_found(mangled ? *mangled : ""),
      {run_path_for(wheel, importer, libraries)}};
}

/// Adds the problems of one file, or its doubts.
inline void check_libraries_of(const unpacked_wheel& wheel, const library_file& importer,
                               vector<advised_problem>& problems, program_outcome& outcome) {
  vector<library_name> unrequired;
  vector<library_name> unreached;
  const auto doubt_that = [&](const char* sentence, const library_name& name, string_view other) {
    outcome.doubts.push_back({remark(sentence)
                                  .with_file(wheel.member(importer))
                                  .with_library(family_name(name))
                                  .with_found(other),
                              fix(fix_action::install_and_judge)});
  };
  for (const library_name& name : importer.contents->needed) {
    if (!name.listed() || name.entry->is_driver || comes_with_framework(wheel, importer, name))
      continue;
    const pin* held = wheel.bundled(name.soname) ? nullptr : pin_that_brings(wheel.user, name);
    const bool is_supplied = wheel.bundled(name.soname) || held;
    if (held && !held->extra.empty()) {
      add_once(outcome.notes, remark("it gets {library:title} only with its extra {found}")
                                  .with_library(family_name(name))
                                  .with_found(held->extra));
    }
    const requirement* other = requirement_with_cuda(wheel);
    const preloading preloads = preloading_of(wheel, name);
    const bool is_reached =
        has_run_path_to(wheel, importer, name) || preloads == preloading::of_nvidia_wheels;
    if (is_supplied && is_reached) continue;
    if (other && (is_core_library(name) || !framework_of(other->name))) {
      doubt_that("{file} links {library:title}, and gets it only if {found} supplies it", name,
                 other->name);
    } else if (is_supplied && preloads == preloading::of_something) {
      doubt_that(
          "{file} links {library:title}, and finds it only if the package's code loads it first",
          name, "");
    } else {
      if (!is_supplied) unrequired.push_back(name);
      if (!is_reached) unreached.push_back(name);
    }
  }
  if (!unrequired.empty()) {
    problems.push_back(lack_of_requirements(wheel, importer, unrequired));
    const bool has_wheels = problems.back().advice.front().action == fix_action::add_requirements;
    if (has_wheels && !unreached.empty())
      problems.back().next_step = run_path_for(wheel, importer, unreached);
  } else if (!unreached.empty()) {
    problems.push_back(lack_of_run_path(wheel, importer, unreached));
  }
}

/// A program may do without a library that it opens by name.
inline void check_named_libraries(const unpacked_wheel& wheel, const library_file& opener,
                                  program_outcome& outcome) {
  strings names;
  for (const library_name& name : names_it_may_open(wheel.search, opener)) {
    const bool is_supplied = wheel.bundled(name.soname) || pin_that_brings(wheel.user, name) ||
                             comes_with_framework(wheel, opener, name);
    if (is_core_library(name) && !is_supplied) add_once(names, family_name(name));
  }
  if (names.empty() || requirement_with_cuda(wheel)) return;
  add_once(
      outcome.warnings,
      remark("{file} may open {names:titles} by name, and the wheel requires no package with that")
          .with_file(wheel.member(opener))
          .with_names(names));
}

CULOAD_END_DETAIL
