// Diagnoses the status of any call. The public `status_error` is the result in words.
#pragma once

#include <cuload/detail/catalog/handles.hpp>

#include "failed_start.hpp"

CULOAD_BEGIN_DETAIL

/// A device that cannot run all of a file's code.
struct unserved_device {
  found_device gpu;
  string file;
  code_assessment code;
};

struct status_diagnosis {
  string library;
  int status = 0;
  string status_name;  ///< NVIDIA's; empty if it is not known.
  string status_text;  ///< The library's own description, if it has one.

  // Only a status with a known meaning is worth a survey.
  evidence seen;
  conclusion concluded;
  optional<unserved_device> unserved;  ///< For a status that missing code gives.
  optional<memory_report> memory;      ///< For a failed allocation.
  /// In place of those, for a status that a failed create gives.
  const start_diagnosis* as_create = nullptr;
};

/// What a function such as cudaGetErrorName says; empty if it does not know the status.
inline string_view ask_about_status(const loaded_library& library, const char* function,
                                    int status) {
  void* address = *function != '\0' ? library.symbol(function) : nullptr;
  if (!address) return {};
  const auto ask = [&](int number) -> string_view {
    const char* text = reinterpret_cast<const char* (*)(int)>(address)(number);
    return text ? text : "";
  };
  // It has one answer for every status that it does not know.
  constexpr int no_such_status = -1;
  return ask(status) == ask(no_such_status) ? string_view{} : ask(status);
}

/// A library that is loaded knows its statuses better than the catalog does.
inline void record_own_words(status_diagnosis& diagnosed) {
  const loaded_library* library = loaded_here(diagnosed.library);
  const catalog::entry* listed = catalog::find(diagnosed.library);
  if (!library || !listed) return;
  const int status = diagnosed.status;
  const string_view name = ask_about_status(*library, listed->status_name_function.c_str(), status);
  if (!name.empty()) diagnosed.status_name = name;
  diagnosed.status_text = ask_about_status(*library, listed->status_text_function.c_str(), status);
}

/// With no context the device in use is a guess, so any may be the one.
inline bool may_be_in_use(const gpu_state& gpu, const evidence& seen) {
  const gpu_state* in_use = device_in_use(seen);
  return !in_use || !in_use->has_context || in_use == &gpu;
}

/// The first device, of those that may be in use, that lacks code in this module.
inline optional<unserved_device> find_unserved_device(const evidence& seen) {
  inventory file;
  if (read_inventory(this_module_path(), file).has_value()) return std::nullopt;
  for (const gpu_state& gpu : seen.devices) {
    if (!may_be_in_use(gpu, seen)) continue;
    const code_assessment code = assess_code(file, gpu.capability, seen.driver.cuda);
    if (cannot_run(code) || code.verdict == verdict::partial) {
      return unserved_device{gpu, file.path, code};
    }
  }
  return std::nullopt;
}

inline bool is_about_memory(catalog::meaning meaning) {
  return meaning == catalog::meaning::device_memory || meaning == catalog::meaning::host_memory;
}

/// A status such as "not supported" is one of start-up only if cuInit gives it too, as it does when
/// the runtime passes it on. A driver that the process has not loaded cannot have given it.
inline bool comes_from_init(const tag_info& tag, int status) {
  const bool has_drivers_numbers =
      catalog::meaning_of(tag.name, tag.built_with, cu::no_device) == catalog::meaning::start_up;
  if (!has_drivers_numbers) return false;
  // The first is too common to ask about, and the second comes while the process exits.
  if (status == cu::invalid_value || status == cu::deinitialized) return false;
  if (status != cu::invalid_device && !causes::has_row(status)) return false;
  if (!is_in_process(driver_soname())) return false;
  return open_driver_library(catalog::driver(), paths_of(tag.name)).code.call("cuInit", 0U) ==
         status;
}

inline catalog::meaning meaning_of_call(const tag_info& tag, int status) {
  const catalog::meaning listed = catalog::meaning_of(tag.name, tag.built_with, status);
  if (listed != catalog::meaning::nothing || !comes_from_init(tag, status)) return listed;
  return catalog::meaning::start_up;
}

/// A status does not say which call gave it.
inline bool may_be_from_create(string_view library, catalog::meaning meaning) {
  return meaning == catalog::meaning::vague ||
         any_of(catalog::handle_kinds,
                [&](const catalog::handle_kind& kind) { return library == kind.library; });
}

inline status_diagnosis diagnose_status(const tag_info& tag, int status) {
  status_diagnosis diagnosed;
  diagnosed.library = tag.name;
  diagnosed.status = status;
  diagnosed.status_name = catalog::status_name(tag.name, tag.built_with, status);
  record_own_words(diagnosed);
  const catalog::meaning meaning = meaning_of_call(tag, status);
  if (meaning == catalog::meaning::nothing) return diagnosed;
  if (may_be_from_create(tag.name, meaning)) {
    diagnosed.as_create = make<start_diagnosis>(diagnose_users_create(tag, status, 0));
    return diagnosed;
  }

  evidence& seen = diagnosed.seen;
  seen = survey(paths_to_driver(paths_of(tag.name)));
  seen.client = {client_kind::this_program, "", tag.cuda};
  record_failed_call(status, meaning, seen);
  seen.live_handles = live_handles.load();
  if (meaning == catalog::meaning::missing_code) {
    diagnosed.unserved = find_unserved_device(seen);
    return diagnosed;
  }
  if (is_about_memory(meaning)) diagnosed.memory = memory_of(seen);
  diagnosed.concluded = diagnose(seen);
  return diagnosed;
}

CULOAD_END_DETAIL
