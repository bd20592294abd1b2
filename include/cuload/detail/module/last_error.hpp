// Each thread's last failure, for the C interface and for link stubs.
#pragma once

#include <memory>

#include <cuload/detail/base/published.hpp>
#include <cuload/failure.hpp>

CULOAD_BEGIN_DETAIL

/// A thread_local with a destructor would keep a shared library from being unloaded, and MinGW runs
/// one after its memory is freed. So the module owns the failure, in a record that passes to the
/// next thread whose storage has the same address.
struct thread_record {
  const void* storage;
  mutable std::shared_ptr<const failure> failed;
};

inline published<thread_record> thread_records;

struct last_error {
  const thread_record* record;  // null until the thread's first failure
  const char* message;
  const char* cause;
};

inline last_error& this_thread_error() {
  static thread_local last_error own = {nullptr, "", ""};
  return own;
}

inline void set_last_error(std::shared_ptr<const failure> failed) {
  last_error& own = this_thread_error();
  for (const auto* node = thread_records.first(); node && !own.record; node = node->next) {
    if (node->value.storage == &own) own.record = &node->value;
  }
  if (!own.record) own.record = &thread_records.add({&own, nullptr}).value;
  own.message = failed->message.c_str();
  own.cause = failed->cause.c_str();
  own.record->failed = std::move(failed);
}

CULOAD_END_DETAIL
