// From a program's verdict to its public records.
#pragma once

#include <cuload/detail/device_code/report.hpp>
#include <cuload/detail/start/text/causes.hpp>

#include "doctor/actions.hpp"
#include "doctor/machine/doctor.hpp"
#include "doctor/verdicts/shared_causes.hpp"

CULOAD_BEGIN_DETAIL

using doctor_problems = std::vector<doctor_report::problem>;

inline string and_more_of_this_kind(std::size_t count) {
  return cat({" (and ", count, " more of this kind)"});
}

/// As `mapped_library::rule`.
constexpr const char* name_of(const found_file& found) {
  if (found.is_preload) return "preload";
  switch (found.rule) {
    case loader_rule::rpath: return "rpath";
    case loader_rule::library_path: return "loader_path";
    case loader_rule::runpath: return "runpath";
    case loader_rule::ld_cache: return "ld_cache";
    case loader_rule::default_directory: return "default_directory";
    case loader_rule::dll_directory:
    case loader_rule::program_directory:
    case loader_rule::added_directory:
    case loader_rule::working_directory: return "dll_directory";
    default: return "path";
  }
}

/// "the entry /opt/lib of LD_LIBRARY_PATH". Empty where the file's path says it all.
inline string describe_origin(const os::loader_environment& environment, const found_file& found) {
  const string entry = entry_of(environment, found);
  if (found.is_preload) return entry.empty() ? "/etc/ld.so.preload" : "LD_PRELOAD";
  const string_view owner =
      found.rpath_owner ? os::file_name(found.rpath_owner->path) : "the program";
  switch (found.rule) {
    case loader_rule::library_path:
      return cat({"the entry ", entry.empty() ? found.file->directory() : entry, " of ",
                  os::loader_path_variable});
    case loader_rule::rpath: return cat({"the RPATH of ", owner});
    case loader_rule::runpath: return cat({"the RUNPATH of ", owner});
    case loader_rule::ld_cache: return "ld.so.cache";
    case loader_rule::default_directory: return "the system loader's default directories";
    case loader_rule::path: return "a path that the program's own code gives";
    default: return {};
  }
}

/// The problem, and the rule that brings in each of its files.
inline string describe_with_origins(const os::loader_environment& environment,
                                    const program_outcome& outcome, const problem& wrong) {
  string text = describe(wrong);
  if (is_one_of(wrong.kind,
                {problem_kind::libraries_out_of_reach, problem_kind::packages_need_two_releases,
                 problem_kind::packages_need_two_majors}))
    return text;
  for (const found_file* found : files_in(outcome, wrong)) {
    // An importer that is where it should be has no part in the trouble.
    const bool is_bystander =
        found->file->path == wrong.importer && entry_of(environment, *found).empty();
    const string origin = describe_origin(environment, *found);
    if (origin.empty() || is_bystander) continue;
    text += printable(cat({". ", os::file_name(found->file->path), " comes from ", origin}));
  }
  return text;
}

inline string cause_name(const problem& wrong) {
  const bool is_of_driver = wrong.kind == problem_kind::driver_bundled ||
                            wrong.kind == problem_kind::companion_of_other_release ||
                            wrong.kind == problem_kind::nvml_unlike_kernel_module;
  if (is_of_driver) return to_string(cause::driver_mismatch);
  if (wrong.kind == problem_kind::libraries_not_installed) return not_found_cause;
  if (wrong.kind == problem_kind::device_full) return to_string(cause::out_of_memory);
  if (wrong.kind == problem_kind::failed_when_run) return "failed_when_run";
  return to_string(reason_of(wrong));
}

inline doctor_report::problem to_problem(const advised_problem& advised, const string& text) {
  doctor_report::problem out = {cause_name(advised.what), text, ""};
  fill_each(out.other_fixes, describe(advised.advice));
  if (!out.other_fixes.empty()) {
    out.fix = out.other_fixes.front();
    out.other_fixes.erase(out.other_fixes.begin());
  }
  if (advised.next_step) out.next_step = describe(*advised.next_step);
  return out;
}

inline doctor_report::problem to_problem(const unsupported_model& model) {
  strings libraries;
  for (const found_library& library : model.libraries) {
    libraries.push_back(cat({title(library.name), " ", library.version}));
  }
  const found_device& gpu = model.gpu;
  const string text = cat({"device ", gpu.index, " (", gpu.name, ", ", gpu.capability,
                           ") cannot run ", join(libraries, ", ")});
  return {to_string(cause::unsupported_device), printable(text), describe(*model.advice)};
}

inline doctor_report::problem to_problem(const missing_code& missing, const evidence& seen) {
  const code_verdict judged = to_verdict(missing.code);
  const found_device& gpu = seen.devices[missing.device];
  const string text = cat(
      {"device ", gpu.index, " (", gpu.name, ") cannot run ", missing.path, ": ", judged.reason});
  return {to_string(verdict::cannot_run), printable(text), judged.fix};
}

inline void add_binary_problems(doctor_problems& out, const binary_examination& binary,
                                const evidence& seen) {
  for (std::size_t index = 0; index < binary.by_device.size(); ++index) {
    const code_assessment& code = binary.by_device[index];
    if (cannot_run(code)) out.push_back(to_problem({binary.path, index, code}, seen));
  }
}

inline fix fix_by_other_build(const strings& packages, const code_facts& facts) {
  const catalog::builder toolkits = catalog::builder_for(facts.terms.arch);
  const bool is_new_device =
      all_of(facts.contents, [&](const listed_code& row) { return row.arch < facts.terms.arch; });
  const version bound = is_new_device ? toolkits.oldest : toolkits.newest;
  const string cuda = bound.known() ? cat({bound}) : "";
  return fix(fix_action::use_build_for_device,
             {join(packages, ", "), is_new_device ? cuda : "", is_new_device ? "" : cuda});
}

/// Nobody rebuilds a package, so its code has another fix than a file that the user has built.
inline void add_code_problems(doctor_problems& out, const program_verdict& judged,
                              const examination& examined) {
  for (const missing_code& missing : judged.without_code) {
    if (!needs_other_build(judged, missing)) {
      out.push_back(to_problem(missing, examined.seen));
      continue;
    }
    const shared_lack shared = lack_shared_with(examined.programs, judged, missing);
    doctor_report::problem& item = out.emplace_back(to_problem(*shared.first, examined.seen));
    if (shared.files.size() > 1) item.text += and_more_of_this_kind(shared.files.size() - 1);
    const fix other_build = fix_by_other_build(shared.packages, shared.first->code.facts);
    fix advice = is_hindered(missing.code) ? *missing.code.advice : other_build;
    item.fix = describe(is_hindered(missing.code) ? advice.followed_by(other_build) : advice);
  }
  for (const unsupported_model& model : judged.unsupported) out.push_back(to_problem(model));
}

/// What is wrong between a program and the driver or a device.
inline doctor_problems own_misfits_of(const program_verdict& judged, const examination& examined) {
  doctor_problems out;
  if (judged.old_driver) {
    evidence for_program = examined.seen;
    for_program.client = judged.client;
    out.push_back({to_string(cause::driver_too_old), describe(judged.old_driver->what, for_program),
                   describe(*judged.old_driver->advice)});
  }
  add_code_problems(out, judged, examined);
  return out;
}

/// One other build cures all that its framework has, and so the framework's first stands for them.
inline doctor_report::problem misfit_with_command(const program_verdict& judged,
                                                  const examination& examined) {
  const program_verdict* listed = verdict_of_root(examined.programs, judged);
  const program_verdict& of_root = listed ? *listed : judged;
  doctor_report::problem first = own_misfits_of(of_root, examined).front();
  if (judged.builds.next_step) first.next_step = describe(*judged.builds.next_step);
  const std::string by_driver = first.fix;
  fill_each(first.other_fixes, describe(judged.builds.commands));
  first.fix = first.other_fixes.front();
  first.other_fixes.erase(first.other_fixes.begin());
  if (of_root.old_driver) first.other_fixes.push_back(by_driver);
  return first;
}

/// The one problem of all programs that the driver is too old for. Its fix has the command for each
/// one's other build. It has no programs if there is no such command.
inline doctor_report::problem shared_problem_of_old_driver(const examination& examined) {
  doctor_report::problem shared;
  strings commands;
  strings without_command;
  const program_verdict* neediest = nullptr;
  for (const program_verdict& judged : examined.programs) {
    const bool has_command = !judged.builds.commands.empty();
    const program_verdict* of_root =
        has_command ? verdict_of_root(examined.programs, judged) : nullptr;
    const program_verdict& owner = of_root ? *of_root : judged;
    if (!owner.old_driver) continue;
    if (!neediest || owner.client.cuda > neediest->client.cuda) neediest = &owner;
    if (!has_command) {
      without_command.push_back(judged.predicted->user.name);
      continue;
    }
    const doctor_report::problem own = misfit_with_command(judged, examined);
    if (commands.empty()) shared = own;
    if (shared.next_step.empty()) shared.next_step = own.next_step;
    // A problem has one next step, which may be a command.
    if (!own.next_step.empty() && own.next_step != shared.next_step) continue;
    add_once(commands, own.fix);
    shared.programs.push_back(judged.predicted->user.name);
  }
  if (commands.empty()) return shared;
  shared.fix = join(commands, command_separator());
  if (commands.size() > 1) shared.other_fixes.resize(1);
  shared.other_fixes.back() = describe(*neediest->old_driver->advice);
  if (without_command.empty()) return shared;
  shared.programs.insert(shared.programs.end(), without_command.begin(), without_command.end());
  const fix for_rest(fix_action::use_build_for_cuda,
                     {join(without_command, ", "), examined.seen.driver.cuda[0]});
  shared.next_step =
      cat({describe(for_rest), shared.next_step.empty() ? "" : "; then ", shared.next_step});
  return shared;
}

inline doctor_problems misfits_of(const program_verdict& judged, const examination& examined,
                                  const doctor_report::problem& of_old_driver) {
  doctor_problems out = judged.builds.commands.empty()
                            ? own_misfits_of(judged, examined)
                            : doctor_problems{misfit_with_command(judged, examined)};
  if (!out.empty() && has_item(of_old_driver.programs, judged.predicted->user.name))
    out.front() = of_old_driver;
  return out;
}

inline string describe(const predicted_program& predicted, const advised_problem& advised) {
  const predicted_program& in = advised.order ? *advised.order : predicted;
  const string text = describe_with_origins(in.environment, in.outcome, advised.what);
  if (advised.order)
    return cat(
        {"it works alone, but if ", printable(in.earlier_package), " is imported first, ", text});
  const maybe_problem& failure = predicted.outcome.seen_failure;
  if (predicted.outcome.seen_cure) return cat({describe(*failure), ". But ", text});
  if (!failure || advised.what.kind == problem_kind::failed_when_run) return text;
  return cat({text, ". That is the likely reason why ", describe(*failure)});
}

inline doctor_problems problems_of(const program_verdict& judged, const examination& examined,
                                   const doctor_report::problem& of_old_driver) {
  const predicted_program& predicted = *judged.predicted;
  doctor_problems out = misfits_of(judged, examined, of_old_driver);
  // The other build brings its own libraries.
  for (const advised_problem& advised :
       judged.builds.commands.empty() ? judged.problems : vector<advised_problem>{})
    out.push_back(
        to_problem(first_with_same_cure(examined.programs, advised), describe(predicted, advised)));
  for (doctor_report::problem& item : out) {
    item.program = predicted.user.name;
    item.programs = {item.program};
  }
  return out;
}

/// As `program::evidence`.
inline const char* evidence_of(const predicted_program& predicted) {
  if (!predicted.seen) return "predicted";
  return predicted.user.is_process ? "watched" : "imported";
}

/// As `program::verdict`.
constexpr const char* name_of(program_status status) {
  switch (status) {
    case program_status::ok: return "ok";
    case program_status::problem: return "problem";
    case program_status::no_cuda: return "no_cuda";
    case program_status::unknown: break;
  }
  return "unknown";
}

/// As `program::by_device`.
inline const char* verdict_on_device(const program_verdict& judged, const examination& examined,
                                     std::size_t device) {
  const version& capability = examined.seen.devices[device].capability;
  const missing_code* missing =
      find_if(judged.without_code, [&](const missing_code& one) { return one.device == device; });
  const auto is_that_model = [&](const unsupported_model& model) {
    return model.gpu.capability == capability;
  };
  if (missing && missing->code.why.kind == problem_kind::ptx_too_new) return "old_driver";
  if (missing || any_of(judged.unsupported, is_that_model)) return "no_code";
  // A GPU needs the driver that came with the first CUDA for it.
  const version first = catalog::builder_for(terms_for(capability, {}).arch).oldest;
  const bool is_too_new =
      examined.options.fleet.is_given() && is_known_to_be_older(examined.seen.driver.cuda, first);
  if (judged.old_driver || is_too_new) return "old_driver";
  if (!judged.problems.empty()) return "problem";
  if (judged.predicted->user.is_without_cuda || has_only_cpu_code(judged.predicted->user))
    return "no_cuda";
  return doubt_about(judged, examined) ? "unknown" : "ok";
}

inline doctor_report::program to_program(const program_verdict& judged,
                                         const examination& examined) {
  const program& user = judged.predicted->user;
  const program_status status = status_of(judged, examined);
  doctor_report::program out = {user.name, user.release, user.cuda, name_of(status), "", {}};
  out.evidence = evidence_of(*judged.predicted);
  for (std::size_t device = 0; device < examined.seen.devices.size(); ++device)
    out.by_device.emplace_back(verdict_on_device(judged, examined, device));
  if (status == program_status::unknown) {
    const doubt why = *doubt_about(judged, examined);
    out.reason = describe(why.what);
    out.next_step = describe(why.next_step);
  }
  for (const found_library& library : judged.libraries) {
    const found_file& found = *judged.predicted->outcome.find(library.path);
    out.libraries.push_back(
        {library.name, library.path, library.version, name_of(found), found.is_at_start});
  }
  return out;
}

CULOAD_END_DETAIL
