// Judges a wheel by its files and its metadata alone. Nothing on this machine counts.
#pragma once

#include "advice/generated/builds.hpp"
#include "libraries.hpp"

CULOAD_BEGIN_DETAIL

inline void check_bundled_files(const unpacked_wheel& wheel, vector<advised_problem>& problems) {
  for (library_file* file : wheel.natives) {
    const library_name name = identify_renamed(file->name);
    const string member = wheel.member(*file);
    const auto links_it = [&](const library_file* other) {
      return contains(other->contents->headers.needed, file->name.soname);
    };
    const bool is_stub = name.listed() && is_link_stub(wheel.search.files, *file);
    if (name.listed() && (name.entry->is_driver || is_stub) &&
        (!is_stub || any_of(wheel.natives, links_it))) {
      const char* sentence =
          is_stub ? "it bundles {file}, a link-time stub, in which every call fails (error 34)"
                  : "it bundles {file}, the builder's driver, which works only with the kernel "
                    "module of that very release (error 803)";
      const string soname = name.entry->is_driver
                                ? catalog::file_name(catalog::named(*name.entry).base, "1")
                                : name.soname;
      problems.push_back({problem(problem_kind::driver_bundled).saying(sentence).with_file(member),
                          {fix(fix_action::exclude_driver, {soname})}});
    }
    const string* stubs = find_if(file->contents->rpath, [](const string& entry) {
      return os::file_name(trim(entry, "/")) == "stubs";
    });
    if (stubs && links_cuda(*file)) {
      problems.push_back({problem(problem_kind::stubs_on_run_path)
                              .saying("{file} has {found} on its run path. Where that exists it "
                                      "gets a link-time stub, in which every call fails (error 34)")
                              .with_file(member)
                              .with_found(*stubs),
                          {fix(fix_action::drop_stubs_from_run_path, {*stubs})}});
    }
  }
}

/// The CUDA major that its name or its version says, or else its requirements; 0 if none does.
inline int labelled_major(const program& user) {
  if (const int named = major_in_wheel_name(user.wheel->name)) return named;
  const string_view local = leading(after(user.release, "+cu"), digits);
  if (local.size() >= 2) return static_cast<int>(leading_number(local.substr(0, 2)));
  const pin* required = find_if(user.pins, [](const pin& held) {
    return held.extra.empty() && held.cuda != 0 && held.library->follows_cuda;
  });
  return required ? required->cuda : 0;
}

/// A package may have the same file for each of several majors.
inline optional<advised_problem> check_one_major(const unpacked_wheel& wheel) {
  const program& user = wheel.user;
  const int labelled = labelled_major(user);
  const int cuda = labelled == 0 ? user.cuda : labelled;
  vector<library_file*> for_it = user.files;
  for_it.remove_if([&](const library_file* file) { return linked_major(*file) != cuda; });
  const alternatives builds(for_it);
  for (const library_file* file : user.files) {
    const int own = linked_major(*file);
    if (own == 0 || own == cuda || builds.has_one_to(*file)) continue;
    const char* sentence =
        labelled == 0 ? "{file} links CUDA {found}, and others of its files CUDA {expected}"
                      : "it is labelled for CUDA {expected}, and {file} links CUDA {found}";
    return advised_problem{problem(problem_kind::program_has_other_cuda)
                               .saying(sentence)
                               .with_file(wheel.member(*file))
                               .with_found(own)
                               .with_expected(cuda),
                           {fix(fix_action::match_label, {cuda, own})}};
  }
  return std::nullopt;
}

/// An installer takes the newest release of a framework that the wheel allows, whatever its CUDA. A
/// wheel with a local version is for an index that has only one CUDA's builds.
inline optional<advised_problem> check_cuda_of_framework(const unpacked_wheel& wheel) {
  const program& user = wheel.user;
  if (user.framework || user.cuda == 0 || contains(user.release, "+")) return std::nullopt;
  const auto is_extension = [](const library_file* file) {
    return framework_linked_by(*file) != nullptr;
  };
  for (const requirement& need :
       any_of(user.files, is_extension) ? wheel.requirements : vector<requirement>{}) {
    const catalog::build_row* taken = nullptr;
    const catalog::build_row* suitable = nullptr;
    for (const catalog::build_row& build : catalog::builds) {
      if (build.package != need.name || !build.local_version.empty() ||
          !may_meet(build.release, need.versions))
        continue;
      taken = &build;
      if (build.cuda == user.cuda) suitable = &build;
    }
    if (!taken || taken == suitable || !suitable) continue;
    return advised_problem{problem(problem_kind::framework_has_other_cuda)
                               .saying("it is built for CUDA {found}, and an installer would take "
                                       "{library} {symbol}, which is for CUDA {expected}")
                               .with_found(user.cuda)
                               .with_library(need.name)
                               .with_symbol(taken->release)
                               .with_expected(taken->cuda),
                           {fix(fix_action::pin_framework, {need.name, suitable->release})}};
  }
  return std::nullopt;
}

/// A framework has files for libraries that a user may add, as ONNX Runtime has for TensorRT.
inline bool is_optional_part(const program& framework, const library_file& file) {
  return any_of(file.contents->needed, [&](const library_name& name) {
    const bool is_usual = any_of(framework.framework->steps, [&](const catalog::step_row& step) {
      return has_word(step.libraries, family_name(name));
    });
    return name.listed() && !name.entry->is_driver && name.entry != &catalog::runtime() &&
           !is_usual;
  });
}

/// The directory's one package. If its files are for another platform, it has a doubt and no file.
inline program_list list_wheel(const search_path& paths, const string& file_name) {
  program_list list = no_programs(paths, {});
  read_packages(list);
  const distribution& wheel = list.installed->visible.front();
  const bool is_framework = !list.frameworks.empty() && !list.frameworks.front().is_without_cuda;
  predicted_program predicted;
  predicted.user = is_framework ? list.frameworks.front() : read_wheel(*list.installed, wheel);
  program& user = predicted.user;
  user.name = canonical_name(wheel.name);
  for (library_file* file :
       is_framework ? read_wheel(*list.installed, wheel).files : vector<library_file*>{}) {
    if (!has_item(user.files, file) && !is_optional_part(user, *file)) user.files.push_back(file);
  }
  if (!concerns_gpu(user)) user = read_wheel_by_driver_name(*list.installed, user);
  const bool is_foreign =
      !user.has_valid_native_file && user.files.empty() && !user.skipped.empty();
  if (is_foreign || !naming::has_versioned_file_names) {
    const string_view tags = os::file_name(file_name);
    predicted.outcome.doubts.push_back(
        {remark("it is for {found}, and only a wheel for this machine's Linux is judged")
             .with_found(text_before(tags.substr(tags.rfind('-') + 1), '.')),
         fix(fix_action::install_and_judge)});
    user.files.clear();
    user.damage = {};
  } else if (user.files.empty() && !user.damage) {
    predicted.outcome.doubts.push_back(
        {remark("none of its native files uses CUDA"), fix(fix_action::install_and_judge)});
  }
  list.programs.push_back(std::move(predicted));
  return list;
}

/// Each comes with its fix for the maintainer. Doubts and warnings go into the program's outcome.
inline vector<advised_problem> judge_wheel(program_list& list) {
  predicted_program& predicted = list.programs.front();
  const program& user = predicted.user;
  unpacked_wheel wheel = {list.world->search, user, {}, {}};
  if (user.damage) return {{*user.damage, {}}};
  if (user.files.empty()) return {};
  for (const string& path : list.installed->contents_of(*user.wheel).natives.paths) {
    library_file& file = wheel.search.files.open(path);
    if (!file.error) wheel.natives.push_back(&file);
  }
  marker_environment environment = environment_of(*user.wheel);
  environment.extra = string();
  for (const requirement& need : requirements_of(wheel.search.directories, *user.wheel)) {
    if (need.applies_in(environment) != answer::no) wheel.requirements.push_back(need);
  }

  wheel.preloads = preloading_in(wheel.search.directories, user, /*is_thorough=*/true);

  vector<advised_problem> problems;
  check_bundled_files(wheel, problems);
  if (optional<advised_problem> mixed = check_one_major(wheel)) {
    problems.push_back(*mixed);
    return problems;
  }
  if (optional<advised_problem> other = check_cuda_of_framework(wheel)) problems.push_back(*other);
  for (const library_file* file : libraries_to_load(user)) {
    check_libraries_of(wheel, *file, problems, predicted.outcome);
    check_named_libraries(wheel, *file, predicted.outcome);
  }
  if (user.only_names_driver && !is_named_for_gpu(user))
    predicted.outcome.doubts.push_back(
        {remark("it names the driver, and nothing shows what else it needs"),
         fix(fix_action::install_and_judge)});
  return problems;
}

CULOAD_END_DETAIL
