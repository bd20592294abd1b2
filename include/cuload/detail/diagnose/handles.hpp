// The bodies of api/handle.hpp.
#pragma once

#include <cuload/handle.hpp>
#include "diagnosing.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

inline exported exports_of(const loaded_library& library) {
  return {access::data(library)->handle, access::data(library)->load->find_symbol};
}

inline failed_call call_in(const loaded_library& library, const char* function, int status) {
  const load_summary& load = *access::data(library)->load;
  failed_call call = {
      function, status, library.info(), load.cuda != 0 ? version{load.cuda} : version{}, load.paths,
      0,        {}};
  char words[256] = {};
  void* last_error =
      library.name() == "cudnn" ? library.symbol("cudnnGetLastErrorString") : nullptr;
  if (last_error)
    reinterpret_cast<void (*)(char*, std::size_t)>(last_error)(words, sizeof words - 1);
  if (words[0] != '\0') call.notes.push_back(cat({"cuDNN says: ", trim(words)}));
  return call;
}

/// The create and destroy functions of each kind, so that a create looks nothing up.
inline std::atomic<const binding*> handle_functions[catalog::handle_kind_count][2] = {};

CULOAD_API handle_data adopt_handle(const loaded_library& library, std::size_t kind, void* native) {
  if (!native) return {};
  watch_for_exit(kind);
  live_handles.fetch_add(1, std::memory_order_relaxed);
  return {native, bound(library, catalog::handle_kinds[kind].destroy, handle_functions[kind][1]),
          &live_handles, device_of_new_handle(), os::process_id()};
}

CULOAD_API void drop_handle(handle_data& handle, bool destroy) noexcept {
  const handle_data dropped = std::exchange(handle, {});
  if (!dropped.native) return;
  static_cast<std::atomic<std::size_t>*>(dropped.live)->fetch_sub(1, std::memory_order_relaxed);
  if (destroy && dropped.destroy && !exiting.load(std::memory_order_relaxed) &&
      dropped.process == os::process_id()) {
    reinterpret_cast<int (*)(void*)>(dropped.destroy)(dropped.native);
  }
}

CULOAD_API result<handle_data> create_handle(const loaded_library& library, std::size_t kind,
                                             void* stream) {
  const catalog::handle_kind& names = catalog::handle_kinds[kind];
  const auto create =
      reinterpret_cast<int (*)(void**)>(bound(library, names.create, handle_functions[kind][0]));
  if (!create) return missing_function(library, names.create);
  // Ownership follows the status. A failed cusolverDnCreate writes a handle that may not be
  // destroyed.
  void* native = nullptr;
  if (const int status = create(&native); status != 0) {
    failure_ptr first = explain_create(call_in(library, names.create, status));
    const diagnosis& found = *first->diagnosis;
    const bool suspected =
        std::any_of(found.suspects.begin(), found.suspects.end(),
                    [](string_view words) { return starts_with(words, "device memory"); });
    const bool memory =
        found.cause == cause::out_of_memory || (found.cause == cause::unknown && suspected);
    if (!memory || !release_cached_memory()) return first;
    if (const int again = create(&native); again != 0) {
      failed_call call = call_in(library, names.create, again);
      call.notes.emplace_back("the framework released its cache, and a second try failed too");
      return explain_create(call);
    }
  }
  handle_data made = adopt_handle(library, kind, native);
  const int status = stream ? exports_of(library).call(names.set_stream, native, stream) : 0;
  if (status == 0) return made;
  drop_handle(made, true);
  return status_failure({library.name(), {}, {}, {}, library.version()}, status, names.set_stream);
}

CULOAD_API result<void> start_library(const loaded_library& library) {
  bool has_handles = false;
  for (std::size_t kind = 0; kind < catalog::handle_kind_count; ++kind) {
    const catalog::handle_kind& names = catalog::handle_kinds[kind];
    // NVIDIA has deprecated cuSOLVER's sparse half, so a release may lack it.
    if (library.name() != names.library || (has_handles && !library.symbol(names.create))) continue;
    has_handles = true;
    result<handle_data> made = create_handle(library, kind, nullptr);
    if (!made) return made.forward();
    drop_handle(*made, true);
  }
  if (has_handles) return {};
  const exported code = exports_of(library);
  if (library.name() == "cudart") {
    int count = 0;
    const int status = code.call("cudaGetDeviceCount", &count);
    return status <= 0 ? nullptr : explain_create(call_in(library, "cudaGetDeviceCount", status));
  }
  if (library.name() == "nvml") {
    const int status = nvml_session(code).status();
    return status <= 0 ? nullptr : explain_create(call_in(library, "nvmlInit_v2", status));
  }
  // There is no call to try, so the evidence has to do. A full device is no fault of a library's.
  const std::string action = cat({"starting ", catalog::identify(library.soname()).title()});
  const failure_ptr found = explain_create(call_in(library, action.c_str(), 0));
  const cause why = found->diagnosis->cause;
  const bool sound =
      why == cause::unknown || why == cause::out_of_memory || why == cause::host_memory;
  return sound && !found->diagnosis->devices.empty() ? nullptr : found;
}

CULOAD_API void store_hooks(memory_hooks hooks) { hook_history.add(std::move(hooks)); }

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)
