// Why an import may have failed, where the model of the loader finds nothing wrong.
#pragma once

#include "advice/origins.hpp"
#include "doctor/programs/program_list.hpp"

CULOAD_BEGIN_DETAIL

/// The package's extension for another Python that has the name of a module which was not found.
inline const library_file* extension_for_other_python(const program& user, string_view module) {
  const string_view name = module.substr(module.rfind('.') + 1);
  library_file* const* file = find_if(user.files, [&](const library_file* own) {
    return module_name_of(own->path) == name && python_of_extension(own->path).known();
  });
  return file ? *file : nullptr;
}

/// One of its wheel's extensions, if all of them are for other Pythons than its environment's.
inline optional<string> extension_of_foreign_wheel(installed_packages& installed,
                                                   const program& user) {
  const version own = python_version_of_site(user.site);
  if (!user.wheel || !own.known()) return std::nullopt;
  optional<string> foreign;
  for (const string& path : installed.contents_of(*user.wheel).natives.paths) {
    const version python = python_of_extension(path);
    if (python == own || contains(os::file_name(path), ".abi3.")) return std::nullopt;
    if (python.known()) foreign = path;
  }
  return foreign;
}

/// A file that the loader's path has supplied in place of the package's own of that name.
inline maybe_problem own_file_passed_over(simulation& world, const predicted_program& predicted) {
  const program& user = predicted.user;
  for (const seen_load* load :
       user.files.empty() ? vector<const seen_load*>{} : predicted.seen->loads) {
    for (const seen_file& file : load->files) {
      if (file.rule != loader_rule::library_path) continue;
      const library_file& own =
          world.search.files.open(os::join(user.files.front()->directory(), file.name));
      const library_file& taken = world.search.files.open(os::absolute(file.path));
      if (own.error || taken.error || own.name.listed() || own.is_same_file(taken)) continue;
      return problem_with(taken, problem_kind::own_file_shadowed)
          .saying("it has loaded {file} in place of its own {other_file}")
          .with_other_file(own.path);
    }
  }
  return {};
}

/// Some releases of cuDNN 8 open a library by its link name, and end the process without it. No
/// wheel has such a link, and WSL or a container may lack libcuda.so.
inline maybe_problem link_name_missed(const predicted_program& predicted) {
  const found_file* driver = find_if(predicted.outcome.files, [](const found_file& found) {
    return found.is_mapped && found.file->name.entry == &catalog::driver();
  });
  for (const seen_load* load : predicted.seen->loads) {
    const library_name name = catalog::identify(load->name);
    if (load->succeeded || !name.listed() || !naming::is_link_name(name) ||
        !contains(predicted.import->last_output, load->name + ":"))
      continue;
    if (!name.entry->is_driver) {
      return problem(problem_kind::dependency_not_found)
          .with_importer(load->opener)
          .with_library(load->name);
    }
    if (driver) return lack_of_driver_link(load->opener, driver->file->path);
  }
  return {};
}

/// Whether a wheel has the top-level package of any of these modules.
inline bool has_any_of(installed_packages& installed, const distribution& wheel,
                       const std::vector<std::string>& modules) {
  return any_of(installed.contents_of(wheel).top_level, [&](const string& entry) {
    return any_of(modules, [&](const std::string& module) {
      return module_name_of(entry) == text_before(module, '.');
    });
  });
}

/// "a.b" for "a/b.py", "a/b/__init__.py" and "a/b.abi3.so"; empty for any other file.
inline string module_in_file(string_view path) {
  if (!ends_with(path, ".py") && !has_library_name(path)) return {};
  return replaced(replaced(text_before(path, '.'), "/__init__", ""), "/", ".");
}

/// A module that the import has missed, and that its wheel had installed.
inline maybe_problem lost_module(installed_packages& installed, const import_result& result) {
  std::vector<std::string> missed = result.unfound;
  missed.insert(missed.end(), result.empty_packages.begin(), result.empty_packages.end());
  for (const distribution& wheel : installed.visible) {
    if (missed.empty() || !has_any_of(installed, wheel, missed)) continue;
    for (const recorded_file& row : recorded_files(installed.search.directories, wheel, ".")) {
      if (!has_item(missed, module_in_file(row.path))) continue;
      const string path = python_join(wheel.site(), row.path);
      if (!os::identify(path)) return problem(problem_kind::missing_from_wheel).with_file(path);
    }
  }
  return {};
}

/// A requirement that had a part in the failure, and whose files another build of it has replaced.
inline maybe_problem overwritten_requirement(installed_packages& installed,
                                             const predicted_program& predicted) {
  if (!predicted.user.wheel || predicted.user.framework) return {};
  for (const requirement& need :
       sure_requirements(installed.search.directories, *predicted.user.wheel)) {
    const optional<distribution> wheel = installed_wheel(installed.search, need.name);
    if (!wheel || !has_any_of(installed, *wheel, predicted.import->suspects)) continue;
    if (const optional<overwritten_file> overwritten = find_rival_build(installed, *wheel))
      return overwritten_problem(*wheel, *overwritten);
  }
  return {};
}

/// A module that it misses may be any other package's.
inline maybe_problem lack_of_own_build(const predicted_program& predicted) {
  const program& user = predicted.user;
  const string_view missed = text_before(predicted.import->missing_module, '.');
  const bool is_of_own_code = missed.empty() || starts_with(canonical_name(missed), user.name);
  if (user.absent_build.empty() || !is_of_own_code || !predicted.import->has_failed()) return {};
  return absence_of_build(user);
}

/// Another of the programs, whose release lacks a module or a name that the import has asked for.
inline const program* program_that_lacks(const program_list& list,
                                         const predicted_program& predicted) {
  for (const predicted_program& other : list.programs) {
    const auto is_its_part = [&](const std::string& name) {
      return contains(name, ".") && contains(other.user.modules, text_before(name, '.'));
    };
    if (&other != &predicted && any_of(predicted.import->unfound, is_its_part)) return &other.user;
  }
  return nullptr;
}

/// A package that it requires, and in which it has looked for a name in vain; empty if none.
inline string requirement_that_lacks(installed_packages& installed,
                                     const predicted_program& predicted) {
  if (!predicted.user.wheel) return {};
  for (const requirement& need :
       requirements_of(installed.search.directories, *predicted.user.wheel)) {
    const optional<distribution> wheel = installed_wheel(installed.search, need.name);
    if (wheel && has_any_of(installed, *wheel, predicted.import->unfound)) return need.name;
  }
  return {};
}

/// Another wheel of the same project, which the error names with its version: they have to agree,
/// though no requirement says so.
inline maybe_problem sibling_of_other_release(const installed_packages& installed,
                                              const program& user, const import_result& result) {
  const string error = replaced(lower(result.error_text), "_", "-");
  for (const distribution& wheel : installed.visible) {
    const string name = canonical_name(wheel.name);
    if (text_before(name, '-') != text_before(user.name, '-') || wheel.release == user.release ||
        !contains(error, name) || !contains(error, wheel.release) ||
        !contains(error, user.release) || user.release.empty() || !is_from_usual_index(wheel))
      continue;
    return problem(problem_kind::packages_of_two_releases)
        .saying("{library} is {expected}, and {names} is {found}")
        .with_library(user.wheel ? canonical_name(user.wheel->name) : user.name)
        .with_expected(user.release)
        .with_names({name})
        .with_found(wheel.release);
  }
  return {};
}

/// What `pip check` would say of a package that had a part in the failure.
struct unmet_dependency {
  problem what;
  bool has_native_code;
};

/// Nothing says which modules a package has until it is installed, so its name has to resemble one.
inline bool may_provide(const requirement& need, string_view module) {
  const string top = canonical_name(text_before(module, '.'));
  return !top.empty() &&
         (need.name == top || need.name == "py" + top || need.name == canonical_name(module));
}

inline optional<unmet_dependency> check_dependency(installed_packages& installed,
                                                   const distribution& holder,
                                                   const requirement& need,
                                                   const import_result& result) {
  problem unmet = problem(problem_kind::requirement_unmet)
                      .saying("{importer} requires {expected}, which is not installed")
                      .with_importer(canonical_name(holder.name))
                      .with_expected(need.name + specifier_of(need.versions))
                      .with_library(need.name);
  const optional<distribution> wheel = installed_wheel(installed.search, need.name);
  if (!wheel) {
    // A private package may require another, whose name a stranger has on the public index.
    const auto is_missed = [&](const std::string& module) { return may_provide(need, module); };
    if (none_of(result.unfound, is_missed) || !is_from_usual_index(holder)) return std::nullopt;
    return unmet_dependency{unmet, false};
  }
  const bool is_suspect = has_any_of(installed, *wheel, result.suspects) ||
                          (result.how == import_result::ending::died &&
                           has_any_of(installed, *wheel, {result.last_module}));
  if (!is_suspect || may_meet(wheel->release, need.versions)) return std::nullopt;
  return unmet_dependency{
      unmet.saying("{importer} requires {expected}, and {library} {found} is installed")
          .with_found(wheel->release),
      !installed.contents_of(*wheel).natives.paths.empty()};
}

/// Among what the program requires at any depth. A framework may be found by another of its wheels
/// than the one that is imported, as JAX is.
inline optional<unmet_dependency> find_unmet_dependency(installed_packages& installed,
                                                        const predicted_program& predicted) {
  directory_cache& directories = installed.search.directories;
  optional<distribution> root = installed_wheel(installed.search, predicted.user.name);
  if (!root) root = predicted.user.wheel;
  if (!root) return std::nullopt;
  for (const distribution& holder :
       required_wheels(directories, *root, installed.sites, string())) {
    for (const requirement& need : sure_requirements(directories, holder)) {
      // An extension has fixes of its own for the wrong release of its framework.
      if (framework_of(need.name)) continue;
      if (auto unmet = check_dependency(installed, holder, need, *predicted.import)) return unmet;
    }
  }
  return std::nullopt;
}

CULOAD_END_DETAIL
