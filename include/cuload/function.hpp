// CULOAD_FN_IN, and the first call of CULOAD_FN and CULOAD_FIND, which detail/typed_call.hpp has.
#pragma once

#include <atomic>
#include "detail/tag.hpp"
#include "detail/typed_call.hpp"
#include "library.hpp"
#include "result.hpp"

/// The function `f` of one loaded library, which may be of a tag of your own. Throws
/// `symbol_error`.
#define CULOAD_FN_IN(library, f) CULOAD_DETAIL_FN_IN(library, f)
#define CULOAD_DETAIL_FN_IN(library, f) \
  (::cuload::detail::function_in<CULOAD_DETAIL_TYPE(f), CULOAD_DETAIL_KEY(f)>(library, #f))

#undef CULOAD_DETAIL_BINDER
#define CULOAD_DETAIL_BINDER inline_binder

/// The members of a library's tag, from what its header in cuload/call/ says.
#define CULOAD_DETAIL_TAG(library)                                                               \
  static constexpr const char* name = #library;                                                  \
  static constexpr version cuda = detail::tag_in_headers<detail::catalog::key(#library)>().cuda; \
  static constexpr version built_with =                                                          \
      detail::tag_in_headers<detail::catalog::key(#library)>().built_with

CULOAD_BEGIN_HOT

constexpr version version_from(const macro_version& macros) {
  return version{macros.first, macros.second, macros.third};
}

constexpr tag_info tag_from(const header_facts& facts) {
  return {facts.library, {}, {}, version_from(facts.cuda), version_from(facts.built_with)};
}

template <name_key Library>
constexpr tag_info tag_in_headers() {
  return tag_from(headers_of<Library>::facts());
}

/// Loads the library if need be.
CULOAD_API result<void*> bind_function(const tag_info& tag, const char* name, if_absent absence);

/// Throws from the caller's own file, since the core may be compiled without exceptions.
struct inline_binder {
  CULOAD_THROWS static void* bind(const header_facts& facts, const char* name, if_absent absence) {
    return bind_function(tag_from(facts), name, absence).value();
  }
};

/// A function of one library. They form a list, as CULOAD_FN_IN may meet several.
struct binding {
  const void* library;
  void* address;  // null where it is absent
  const binding* next;
};

template <name_key Function>
struct bindings_of {
  static inline std::atomic<const binding*> list{nullptr};
};

CULOAD_API void* add_binding(const loaded_library& library, const char* name,
                             std::atomic<const binding*>& list);
CULOAD_API std::shared_ptr<const failure> missing_function(const loaded_library& library,
                                                           const char* name);

inline void* bound(const loaded_library& library, const char* name,
                   std::atomic<const binding*>& list) {
  const void* handle = access::data(library)->handle;
  for (const binding* known = list.load(std::memory_order_acquire); known; known = known->next) {
    if (known->library == handle) return known->address;
  }
  return add_binding(library, name, list);
}

template <class Pointer, name_key Function>
CULOAD_THROWS inline Pointer function_in(const loaded_library& library, const char* name) {
  void* found = bound(library, name, bindings_of<Function>::list);
  if (!found) raise(missing_function(library, name));
  return reinterpret_cast<Pointer>(found);
}

CULOAD_END_HOT

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/module/loading.hpp"
#include "detail/module/symbols.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

CULOAD_API void* add_binding(const loaded_library& library, const char* name,
                             std::atomic<const binding*>& list) {
  const arena_scope scope;
  void* address = find_function(library, name);
  auto* added =
      new binding{access::data(library)->handle, address, list.load(std::memory_order_acquire)};
  while (!list.compare_exchange_weak(added->next, added, std::memory_order_acq_rel)) {
  }
  return address;
}

CULOAD_API failure_ptr missing_function(const loaded_library& library, const char* name) {
  const arena_scope scope;
  return symbol_failure(function_is_missing(library, name));
}

/// NPP's functions have one prefix, and lie in eleven libraries. Only the one whose file exports
/// `name` is loaded. `head` is returned if none does.
inline result<const loaded_library*> library_that_exports(const loaded_library& head, tag_info tag,
                                                          const char* name) {
  const string_view others = catalog::identify(head.soname()).entry->functions_also_in;
  if (others.empty() || head.symbol(name)) return &head;
  const std::string_view other = neighbour_that_exports(head, others, name);
  if (other.empty()) return &head;
  tag.name = other;
  return library_for_calls(item_of_tag(tag));
}

CULOAD_API result<void*> bind_function(const tag_info& tag, const char* name, if_absent absence) {
  const arena_scope scope;
  const result<const loaded_library*> head = library_for_calls(item_of_tag(tag));
  if (!head) return head.forward();
  const result<const loaded_library*> library = library_that_exports(**head, tag, name);
  if (!library) return library.forward();
  void* address = find_function(**library, name);
  if (!address && absence == if_absent::fail) return missing_function(**library, name);
  return address;
}

#ifdef CULOAD_IMPLEMENTATION
void* bind_for_thin_header(const header_facts& facts, const char* name, if_absent absence,
                           bool may_throw) {
  const result<void*> address = bind_function(tag_from(facts), name, absence);
  if (!address && !may_throw) print_and_abort(address.error());
  return address.value();
}
#endif

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
