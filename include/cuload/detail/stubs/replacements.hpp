// What runs in place of a function that a link stub could not bind, where the program wants a
// status. Each reads at most the first two arguments, which every C ABI here allows.
#pragma once

#include <cuload/detail/catalog/directory_names.hpp>
#include <cuload/detail/catalog/generated/stubs.hpp>
#include <cuload/detail/catalog/statuses.hpp>
#include <cuload/detail/module/last_error.hpp>
#include <cuload/detail/module/log.hpp>

CULOAD_BEGIN_DETAIL

inline published<std::shared_ptr<const failure>> kept_failures;

/// A caller of cudaGetErrorString may keep its text for good. A failure that recurs is kept once.
inline const std::shared_ptr<const failure>& keep_failure(std::shared_ptr<const failure> failed) {
  for (const auto* node = kept_failures.first(); node; node = node->next) {
    if (node->value->message == failed->message) return node->value;
  }
  return kept_failures.add(std::move(failed)).value;
}

/// For a stub that returns an error status. The program may do no more than fall back, so
/// CULOAD_DEBUG prints the message too.
inline void report_from_stub(const std::shared_ptr<const failure>& failed) {
  if (is_tracing()) {
    for (const string_view line : split(failed->message, "\n")) trace({line});
  }
  set_last_error(failed);
  write_to_log({log_level::error, failed->message, nullptr});
  set_last_error(failed);  // the logger may have called other stubs
}

struct unbound_call {
  const catalog::entry* library = &catalog::unlisted;
  version release;
  bool has_library = false;                                // and so lacks only the function
  const std::shared_ptr<const failure>* failed = nullptr;  // null if memory ran out
};

/// Set just before the jump to a replacement, which has only the caller's arguments.
inline unbound_call& current_unbound_call() {
  static thread_local unbound_call call;
  return call;
}

namespace replacement {

/// As wide as a register, with the upper half zero, since cuFile returns two statuses in one.
inline std::uint64_t status() {
  constexpr int any_error = 1;
  const unbound_call& call = current_unbound_call();
  const catalog::status_table* statuses = catalog::statuses_of(call.library->name, call.release);
  if (!statuses) return any_error;
  return static_cast<std::uint32_t>(call.has_library ? statuses->without_function
                                                     : statuses->without_library);
}

inline const char* message() {
  const unbound_call& call = current_unbound_call();
  return call.failed ? (*call.failed)->message.c_str() : this_thread_error().message;
}

inline published<string> kept_names;

inline const char* status_name(int number) {
  const arena_scope scope;
  const unbound_call& call = current_unbound_call();
  string name = catalog::status_name(call.library->name, call.release, number);
  if (name.empty()) name = cat({number});
  for (const auto* node = kept_names.first(); node; node = node->next) {
    if (node->value == name) return node->value.c_str();
  }
  return kept_names.add(lasting(name)).value.c_str();
}

inline int status_name_through_pointer(int number, const char** name) {
  if (name) *name = status_name(number);
  return 0;
}

inline int message_through_pointer(int /*number*/, const char** text) {
  if (text) *text = message();
  return 0;
}

inline void message_in_buffer(char* text, std::size_t size) {
  if (text && size != 0) text[string_view(message()).copy(text, size - 1)] = '\0';
}

inline std::int64_t zero() { return 0; }
inline std::int64_t minus_one() { return -1; }

/// On x86-64 the caller expects the address of its memory back. The memory is left as it is.
inline void* large_struct(void* memory) { return memory; }

}  // namespace replacement

inline catalog::result_kind result_of(string_view function) {
  for (const catalog::result_row& row : catalog::unusual_results) {
    if (catalog::matches_one_of(row.functions, function)) return row.kind;
  }
  return catalog::result_kind::status;
}

/// Such a function is called to report a failure, which has been logged by then.
inline bool describes_a_status(string_view function) {
  const catalog::result_kind kind = result_of(function);
  return kind >= catalog::result_kind::status_name &&
         kind <= catalog::result_kind::message_in_buffer;
}

inline void* replacement_for(string_view function) {
  using catalog::result_kind;
  const auto address = [](auto* code) { return reinterpret_cast<void*>(code); };
  switch (result_of(function)) {
    case result_kind::status: break;
    case result_kind::status_name: return address(&replacement::status_name);
    case result_kind::status_name_through_pointer:
      return address(&replacement::status_name_through_pointer);
    case result_kind::message: return address(&replacement::message);
    case result_kind::message_through_pointer:
      return address(&replacement::message_through_pointer);
    case result_kind::message_in_buffer: return address(&replacement::message_in_buffer);
    case result_kind::zero: return address(&replacement::zero);
    case result_kind::minus_one: return address(&replacement::minus_one);
    case result_kind::large_struct: return address(&replacement::large_struct);
  }
  return address(&replacement::status);
}

CULOAD_END_DETAIL
