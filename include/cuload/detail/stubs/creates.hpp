// A stub for a handle's create leads to one of these, so that a failure is explained.
#pragma once

#include <utility>

#include <cuload/detail/module/last_error_text.hpp>
#include <cuload/detail/start/handles.hpp>
#include <cuload/detail/start/text/start_report.hpp>

#include "replacements.hpp"

CULOAD_BEGIN_DETAIL

struct stubbed_create {
  std::atomic<const loaded_library*> library{nullptr};
  std::atomic<void*> address{nullptr};
};

inline stubbed_create stubbed_creates[catalog::handle_kind_count];

/// The caller gets the library's own status, so the release hook is not run.
CULOAD_DETAIL_NOINLINE inline int call_stubbed_create(void* handle, int argument,
                                                      std::size_t kind) {
  const stubbed_create& real = stubbed_creates[kind];
  const int status = reinterpret_cast<int (*)(void*, int)>(real.address.load())(handle, argument);
  if (status == 0) return status;
  return without_throwing(status, [&] {
    const arena_scope scope;
    const char* name = catalog::handle_kinds[kind].create;
    report_from_stub(to_failure(diagnose_start(attempt_in(*real.library.load(), name, status))));
    return status;
  });
}

template <std::size_t Kind>
int explaining_create(void* handle, int argument) {
  return call_stubbed_create(handle, argument, Kind);
}

template <std::size_t... Kinds>
void* explaining_create_of(std::size_t kind, std::index_sequence<Kinds...> /*all*/) {
  static constexpr int (*functions[])(void*, int) = {explaining_create<Kinds>...};
  return reinterpret_cast<void*>(functions[kind]);
}

/// What the stub for `function` is to jump to: `address`, unless that is a create.
inline void* target_of_stub(const loaded_library& library, string_view function, void* address) {
  for (std::size_t kind = 0; kind < catalog::handle_kind_count; ++kind) {
    if (function != catalog::handle_kinds[kind].create) continue;
    stubbed_creates[kind].library.store(&library);
    stubbed_creates[kind].address.store(address);
    return explaining_create_of(kind, std::make_index_sequence<catalog::handle_kind_count>());
  }
  return address;
}

CULOAD_END_DETAIL
