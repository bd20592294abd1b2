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

#include <cuload/detail/module/last_error_text.hpp>

#include "replacements.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

/// Sets the thread's last error and returns null if it fails.
inline void* find_stubbed_function(const stub_slot& slot, unbound_call& call) {
  query_item item = item_of_tag(slot.library->tag);
  if (slot.library->accepted) item.accepted = string(slot.library->accepted);
  const result<const loaded_library*> library = library_for_calls(item);
  if (!library) {
    call.failed = &keep_failure(library.forward());
    return nullptr;
  }
  call.has_library = true;
  call.release = (*library)->version();
  void* address = find_function(**library, slot.name);
  if (!address) call.failed = &keep_failure(missing_function(**library, slot.name));
  return address;
}

CULOAD_API void* bind_stub(stub_slot& slot) {
  const arena_scope scope;
  const tag_info& tag = slot.library->tag;
  unbound_call call;
  call.release = tag.built_with;
  void* address = without_throwing<void*>(nullptr, [&] {
    call.library = catalog::identify(tag.name).entry;
    void* found = find_stubbed_function(slot, call);
    if (found) return found;
    set_last_error(*call.failed);
    if (slot.library->mode == on_failure::return_status && !describes_a_status(slot.name)) {
      log_unbound_stub((*call.failed)->message);
      set_last_error(*call.failed);  // the logger may have called other stubs
    }
    return found;
  });
  if (address) {
    os::store_release(slot.address, address);
    return address;
  }
  current_unbound_call() = call;
  return slot.library->mode == on_failure::return_status ? replacement_for(slot.name) : nullptr;
}

CULOAD_API std::shared_ptr<const failure> stub_failure() {
  const unbound_call& call = current_unbound_call();
  return call.failed ? *call.failed : nullptr;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
