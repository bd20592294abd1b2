// Diagnoses a library that did not start, or a handle that could not be created. The public
// `init_error` is the result in words.
#pragma once

#include <cuload/detail/device_code/assess.hpp>
#include <cuload/request.hpp>

#include "causes/rules.hpp"
#include "hook_state.hpp"
#include "survey/survey.hpp"

CULOAD_BEGIN_DETAIL

enum class attempt_kind {
  call,          ///< Of a function that is known by name.
  driver_call,   ///< The same, where the function and the status are the driver's.
  users_create,  ///< A create call that the user made.
  start,         ///< Of a library that has no function to try. There is no status.
  survey,        ///< cuInit. Its status is an error only if it is positive.
};

struct start_attempt {
  attempt_kind kind = attempt_kind::call;
  string function;
  int status = 0;
  found_library library;  ///< The path is empty where it is not known, or is linked statically.
  version cuda;
  const search_path* paths = &configured_paths();
  device_to_report device;
  vector<problem> notes;  ///< What else is known, such as the library's own last error.
};

/// A function of the driver that could not be called has a negative status.
inline bool has_error_status(const start_attempt& attempt) {
  const bool is_drivers =
      attempt.kind == attempt_kind::survey || attempt.kind == attempt_kind::driver_call;
  return is_drivers ? attempt.status > 0 : attempt.status != 0;
}

struct start_diagnosis {
  start_attempt attempt;
  string status_name;               ///< NVIDIA's; empty if it is not known.
  vector<found_library> libraries;  ///< NVIDIA's in this process, the one that failed first.
  evidence seen;
  conclusion concluded;
  memory_report memory;
};

/// The library of that name that this module has loaded; null if there is none.
inline const loaded_library* loaded_here(string_view name) {
  for (const auto* node = loaded_libraries.first(); node; node = node->next) {
    if (node->value.name() == name) return &node->value;
  }
  return nullptr;
}

/// The search path that this module loaded that library from, or would.
inline const search_path& paths_of(string_view library) {
  if (const loaded_library* loaded = loaded_here(library))
    return *access::data(*loaded)->load->paths;
  return configured_paths();
}

inline bool is_the_one_attempted(const library_in_process& library, const start_attempt& attempt) {
  if (!attempt.library.path.empty()) return library.info.path == attempt.library.path;
  if (library.info.name != attempt.library.name) return false;
  return !attempt.cuda.known() || library.cuda.has_major(attempt.cuda[0]);
}

/// `stated`, with the major and the minor filled in where the library's file gives them.
inline version refine_cuda(version stated, const library_in_process& library) {
  if (!stated.known() && !library.cuda.unbounded()) stated = version{library.cuda.first_major()};
  const cuda_range by_name = catalog::cuda_of(library.name);
  if (stated[1] < 0 && by_name.first_major() == stated[0]) {
    return version{stated[0], by_name.first_minor()};
  }
  return stated;
}

/// Lists NVIDIA's libraries in this process, and completes the attempt from the one that failed.
inline void record_libraries(start_diagnosis& diagnosed) {
  start_attempt& attempt = diagnosed.attempt;
  vector<found_library>& libraries = diagnosed.libraries;
  for (const library_in_process& library : libraries_in_process()) {
    if (!is_the_one_attempted(library, attempt)) {
      libraries.push_back(library.info);
      continue;
    }
    attempt.library = library.info;
    attempt.cuda = refine_cuda(attempt.cuda, library);
    libraries.prepend(library.info);
  }
}

inline version release_of(const found_library& library) {
  if (library.version.known()) return library.version;
  return catalog::version_in_soname(catalog::identify(library.soname));
}

/// Whether it is of no use on a device that it has no code for. A part goes by its family.
inline bool family_runs_kernels(string_view library) {
  const catalog::entry* listed = catalog::find(library);
  if (listed && !listed->family.empty()) listed = catalog::find(listed->family);
  return listed && listed->runs_kernels;
}

inline optional<code_assessment> assess_library_code(const found_library& library,
                                                     const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (!gpu || !family_runs_kernels(library.name)) return std::nullopt;
  inventory file;
  if (read_inventory(library.path, file).has_value()) return std::nullopt;
  return assess_code(file, gpu->capability, seen.driver.cuda);
}

/// Only the driver and the runtime have statuses of start-up, and they number them alike.
inline void record_failed_call(int status, catalog::meaning meaning, evidence& seen) {
  seen.call_failed = true;
  seen.status_meaning = meaning;
  if (meaning == catalog::meaning::start_up) seen.call_status = status;
}

/// Runs the report hook, but not the release hook.
inline start_diagnosis diagnose_start(start_attempt failed) {
  start_diagnosis diagnosed;
  diagnosed.attempt = std::move(failed);
  record_libraries(diagnosed);
  const start_attempt& attempt = diagnosed.attempt;
  const found_library& library = attempt.library;

  evidence& seen = diagnosed.seen;
  seen = survey(paths_to_driver(*attempt.paths), attempt.device);
  seen.client = {client_kind::library, library.name, attempt.cuda};
  if (optional<code_assessment> code = assess_library_code(library, seen))
    seen.client_code = make<code_assessment>(std::move(*code));
  seen.live_handles = live_handles.load();
  if (has_error_status(attempt)) {
    const bool is_drivers = attempt.kind == attempt_kind::driver_call;
    const string_view owner =
        is_drivers ? catalog::driver().name.view() : string_view(library.name);
    const version release = is_drivers ? version{} : release_of(library);
    diagnosed.status_name = catalog::status_name(owner, release, attempt.status);
    record_failed_call(attempt.status, catalog::meaning_of(owner, release, attempt.status), seen);
  }
  diagnosed.concluded = diagnose(seen);
  diagnosed.memory = memory_of(seen);
  return diagnosed;
}

/// For the status of a create call that the user made.
inline start_diagnosis diagnose_users_create(const tag_info& tag, int status, int default_device) {
  start_attempt attempt;
  attempt.kind = attempt_kind::users_create;
  attempt.status = status;
  attempt.library.name = tag.name;
  attempt.library.version = tag.built_with;
  attempt.library.source = source::process;
  attempt.cuda = tag.cuda;
  attempt.paths = &paths_of(tag.name);
  attempt.device.index = default_device;
  return diagnose_start(std::move(attempt));
}

/// For a survey that found no device.
inline start_diagnosis diagnose_survey(const evidence& seen) {
  start_diagnosis diagnosed;
  diagnosed.attempt.kind = attempt_kind::survey;
  diagnosed.attempt.function = "cuInit";
  diagnosed.attempt.status = seen.init_status;
  diagnosed.status_name = catalog::status_name(catalog::driver().name, {}, seen.init_status);
  diagnosed.seen = seen;
  diagnosed.concluded = diagnose(seen);
  diagnosed.memory = memory_of(seen);
  return diagnosed;
}

CULOAD_END_DETAIL
