// Creates handles, and tries whether a library starts.
#pragma once

#include <cuload/detail/base/function_ref.hpp>
#include <cuload/detail/catalog/handles.hpp>

#include "failed_start.hpp"

CULOAD_BEGIN_DETAIL

inline exported exports_of(const loaded_library& library) {
  return {access::data(library)->handle, access::data(library)->load->find_symbol};
}

/// What a function such as cudnnGetLastErrorString says; empty if the library has none.
inline string last_error_of(const loaded_library& library) {
  const catalog::entry* listed = catalog::find(library.name());
  if (!listed || listed->last_error_function.empty()) return {};
  void* address = library.symbol(listed->last_error_function.c_str());
  if (!address) return {};
  char text[256] = {};
  reinterpret_cast<void (*)(char*, std::size_t)>(address)(text, sizeof text - 1);
  return text;
}

inline start_attempt attempt_in(const loaded_library& library, const char* function, int status) {
  const load_summary& load = *access::data(library)->load;
  start_attempt attempt;
  attempt.function = function;
  attempt.status = status;
  attempt.library = to_found_library(library.info());
  if (load.cuda != 0) attempt.cuda = version{load.cuda};
  attempt.paths = load.paths.get();
  const string last_error = last_error_of(library);
  if (!last_error.empty()) {
    attempt.notes.push_back(problem(problem_kind::library_last_error)
                                .saying("{library:title} says: {found}")
                                .with_library(library.name())
                                .with_found(trim(last_error)));
  }
  return attempt;
}

/// Returns the status. A create with one parameter ignores the second, in each ABI here.
inline int call_create(const catalog::handle_kind& kind, void* create, void*& native) {
  int number = 0;
  void* out = kind.is_integer ? static_cast<void*>(&number) : static_cast<void*>(&native);
  const int status = reinterpret_cast<int (*)(void*, int)>(create)(out, kind.argument);
  if (kind.is_integer) native = to_pointer(number);
  return status;
}

/// If memory may be the cause of `attempt`'s failure, runs the release hook and tries once more.
/// Empty if that succeeded.
inline optional<start_diagnosis> retry_or_diagnose(start_attempt attempt,
                                                   function_ref<int()> try_again) {
  start_diagnosis first = diagnose_start(attempt);
  if (!more_device_memory_may_help(first.concluded) || !run_release_hook()) return first;
  attempt.status = try_again();
  if (attempt.status == 0) return std::nullopt;
  attempt.notes.push_back(
      problem(problem_kind::second_try_failed)
          .saying("the framework released its cache, and a second try failed too"));
  return diagnose_start(std::move(attempt));
}

/// The kinds of handle to try, as indices of `catalog::handle_kinds`.
inline vector<std::size_t> handle_kinds_of(const loaded_library& library) {
  vector<std::size_t> kinds;
  for (std::size_t kind = 0; kind < catalog::handle_kind_count; ++kind) {
    const catalog::handle_kind& names = catalog::handle_kinds[kind];
    if (library.name() != names.library) continue;
    if (!names.is_optional || library.symbol(names.create)) kinds.push_back(kind);
  }
  return kinds;
}

/// A full device, or a full host, is no fault of a library's.
inline bool prevents_start(const start_diagnosis& diagnosed) {
  if (diagnosed.seen.devices.empty()) return true;
  const cause why = diagnosed.concluded.cause;
  return why != cause::unknown && why != cause::out_of_memory && why != cause::host_memory;
}

/// Empty unless the status is an error.
inline optional<start_diagnosis> diagnose_if_failed(const loaded_library& library,
                                                    const char* function, int status) {
  if (status <= 0) return std::nullopt;
  return diagnose_start(attempt_in(library, function, status));
}

/// For a library that has no handle whose create uses the device. Empty if it starts, as far as can
/// be told.
inline optional<start_diagnosis> check_start(const loaded_library& library) {
  const catalog::entry* listed = catalog::find(library.name());
  const exported code = exports_of(library);
  if (listed && !listed->device_count_function.empty()) {
    int count = 0;
    const int status = code.call(listed->device_count_function.c_str(), &count);
    return diagnose_if_failed(library, listed->device_count_function.c_str(), status);
  }
  if (listed && !listed->init_function.empty()) {
    const int status = code.call(listed->init_function.c_str());
    if (status == 0) code.call(listed->shutdown_function.c_str());
    return diagnose_if_failed(library, listed->init_function.c_str(), status);
  }
  // There is no function to try, so the evidence has to do.
  start_attempt attempt = attempt_in(library, "", 0);
  attempt.kind = attempt_kind::start;
  start_diagnosis diagnosed = diagnose_start(std::move(attempt));
  if (!prevents_start(diagnosed)) return std::nullopt;
  return diagnosed;
}

CULOAD_END_DETAIL
