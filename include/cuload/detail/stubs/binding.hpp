// The first call through a link stub.
//
// A stub jumps through its slot, which at first leads to a binder in machine code. That saves the
// arguments, calls `bind_stub`, restores them, and jumps to the address that it was given. Where
// the function cannot be had, that is one which fails in its place. So no exception passes through
// the binder.
#pragma once

#include <cuload/function.hpp>

CULOAD_BEGIN_DETAIL

enum class on_failure { throw_error, return_status };

struct stub_library {
  tag_info tag;          // its name is the SONAME of the build
  const char* accepted;  // the range in place of the tag's; null if there is none
  on_failure mode;
};

/// The stubs' machine code knows this layout.
struct stub_slot {
  void* address;
  const char* name;
  const stub_library* library;
};

/// The function, or one that returns an error status. Null if the caller is to throw.
CULOAD_API void* bind_stub(stub_slot& slot);

/// Why `bind_stub` has just returned null; null if it ran out of memory.
CULOAD_API std::shared_ptr<const failure> stub_failure();

CULOAD_END_DETAIL

#if CULOAD_DETAIL_DEFINITIONS

#include "creates.hpp"
#include "repeated_failures.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

inline std::atomic<bool> a_stub_has_thrown{false};
inline std::atomic<bool> kernels_are_unregistered{false};

/// Null if it fails, and `call` then has the failure.
inline void* find_stubbed_function(const stub_slot& slot, unbound_call& call) {
  repeated_failure& earlier = repeated_failure_of(slot.library);
  call.failed = earlier.still_standing();
  if (call.failed) return nullptr;

  query_item item = item_of_tag(slot.library->tag);
  if (slot.library->accepted) item.accepted = string(slot.library->accepted);
  const result<const loaded_library*> library = library_for_calls(item);
  if (!library) {
    call.failed = &keep_failure(library.forward());
    earlier.note(*call.failed);
    return nullptr;
  }
  earlier.forget();
  call.has_library = true;
  call.release = (*library)->version();
  if (void* address = find_function(**library, slot.name))
    return target_of_stub(**library, slot.name, address);
  call.failed = &keep_failure(missing_function(**library, slot.name));
  return nullptr;
}

inline bool registers_kernels(const stub_slot& slot) {
  return catalog::matches_one_of(catalog::registering_functions, slot.name);
}

/// An exception from a destructor, or from before main, would end the process.
inline bool may_throw(const stub_slot& slot) {
  if (slot.library->mode != on_failure::throw_error) return false;
  if (std::uncaught_exceptions() != 0 || registers_kernels(slot)) return false;
  return !a_stub_has_thrown.load() ||
         !catalog::matches_one_of(catalog::releasing_functions, slot.name);
}

CULOAD_API void* bind_stub(stub_slot& slot) {
  // A runtime that is loaded later must not be given the null handle of that registration.
  if (registers_kernels(slot) && kernels_are_unregistered.load())
    return reinterpret_cast<void*>(&replacement::zero);

  const arena_scope scope;
  const tag_info& tag = slot.library->tag;
  const bool throws = may_throw(slot);
  unbound_call call;
  call.release = tag.built_with;
  void* address = without_throwing<void*>(nullptr, [&] {
    call.library = catalog::identify(tag.name).entry;
    void* found = find_stubbed_function(slot, call);
    if (found) return found;
    if (throws || describes_a_status(slot.name)) {
      set_last_error(*call.failed);
    } else {
      report_from_stub(*call.failed);
    }
    return found;
  });
  if (address) {
    os::store_release(slot.address, address);
    return address;
  }
  current_unbound_call() = call;
  if (registers_kernels(slot) && !call.has_library) kernels_are_unregistered.store(true);
  if (throws) a_stub_has_thrown.store(true);
  return throws ? nullptr : replacement_for(slot.name);
}

CULOAD_API std::shared_ptr<const failure> stub_failure() {
  const unbound_call& call = current_unbound_call();
  return call.failed ? *call.failed : nullptr;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
