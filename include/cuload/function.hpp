// Typed calls with no link-time dependency.
#pragma once

#include "detail/catalog/functions.hpp"
#include "module.hpp"

/// A pointer to the function `f` of NVIDIA's headers, with its exact type. The first use loads its
/// library; later ones cost one atomic load. Throws `load_error` or `symbol_error`.
#define CULOAD_FN(f) CULOAD_DETAIL_FN(function, f)

/// The same, but null where the library lacks the function.
#define CULOAD_FIND(f) CULOAD_DETAIL_FN(optional_function, f)

/// The function `f` of one loaded library, which may be of a tag of your own. Throws
/// `symbol_error`.
#define CULOAD_FN_IN(library, f) CULOAD_DETAIL_FN_IN(library, f)

// The second level sees the name after the headers' own macros: cublasSgemm is cublasSgemm_v2, and
// the library has another function under the first name.
#define CULOAD_DETAIL_KEY(f) ::cuload::detail::catalog::key(#f)
#define CULOAD_DETAIL_TYPE(f) decltype(::cuload::detail::pointer_to<CULOAD_DETAIL_KEY(f)>(&::f, 0))
#define CULOAD_DETAIL_FN(how, f)                                      \
  (::cuload::detail::how<CULOAD_DETAIL_TYPE(f), CULOAD_DETAIL_KEY(f), \
                         ::cuload::detail::owner_key(#f)>(#f))
#define CULOAD_DETAIL_FN_IN(library, f) \
  (::cuload::detail::function_in<CULOAD_DETAIL_TYPE(f), CULOAD_DETAIL_KEY(f)>(library, #f))

/// Gives the C signature of a function that the header also overloads, where decltype cannot
/// choose. Each use is checked against the header, since one of the overloads must have exactly
/// this type.
#define CULOAD_DETAIL_OVERLOADED(f, ...) CULOAD_DETAIL_SIGNATURE(f, __VA_ARGS__)
#define CULOAD_DETAIL_SIGNATURE(f, ...)      \
  template <>                                \
  struct c_signature<CULOAD_DETAIL_KEY(f)> { \
    using type = __VA_ARGS__;                \
  }

CULOAD_BEGIN_DETAIL

template <std::uint64_t Key>
struct c_signature {};

template <std::uint64_t Key, class Function>
Function* pointer_to(Function*, int);
template <std::uint64_t Key>
typename c_signature<Key>::type* pointer_to(typename c_signature<Key>::type*, long);

constexpr std::uint64_t owner_key(std::string_view function) {
  return catalog::key(catalog::library_of_function(function));
}

/// Each library's header names its tag here.
template <std::uint64_t LibraryKey>
struct tag_for {
  static_assert(LibraryKey == 0,
                "include this function's header from <cuload/...>; for a library that has none, "
                "use CULOAD_FN_IN with a tag of your own");
};

/// A function of one library. They form a list, as CULOAD_FN_IN may meet several.
struct binding {
  const void* library;
  void* address;  // null where it is absent
  const binding* next;
};

template <std::uint64_t Key>
struct function_state {
  static inline std::atomic<void*> address{nullptr};
  static inline std::atomic<const binding*> bindings{nullptr};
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

CULOAD_THROWS CULOAD_COLD inline const loaded_library& first_use(const tag_info& tag,
                                                                 library_slot& slot) {
  static_cast<void>(load_tag(tag, slot).value());
  return *slot.load(std::memory_order_acquire);
}

template <std::uint64_t LibraryKey>
CULOAD_THROWS const loaded_library& library_for() {
  using tag = typename tag_for<LibraryKey>::type;
  const loaded_library* known = tag_state<tag>::slot.load(std::memory_order_acquire);
  return known ? *known : first_use(info_of<tag>(), tag_state<tag>::slot);
}

template <std::uint64_t LibraryKey>
CULOAD_THROWS CULOAD_COLD void* bind(const char* name, std::atomic<void*>& address,
                                     std::atomic<const binding*>& list) {
  const loaded_library& library = library_for<LibraryKey>();
  void* found = bound(library, name, list);
  if (!found) raise(missing_function(library, name));
  address.store(found, std::memory_order_release);
  return found;
}

template <class Pointer, std::uint64_t Key, std::uint64_t LibraryKey>
CULOAD_THROWS inline Pointer function(const char* name) {
  using state = function_state<Key>;
  void* known = state::address.load(std::memory_order_acquire);
  return reinterpret_cast<Pointer>(
      known ? known : detail::bind<LibraryKey>(name, state::address, state::bindings));
}

template <class Pointer, std::uint64_t Key, std::uint64_t LibraryKey>
CULOAD_THROWS inline Pointer optional_function(const char* name) {
  return reinterpret_cast<Pointer>(
      bound(library_for<LibraryKey>(), name, function_state<Key>::bindings));
}

template <class Pointer, std::uint64_t Key>
CULOAD_THROWS inline Pointer function_in(const loaded_library& library, const char* name) {
  void* found = bound(library, name, function_state<Key>::bindings);
  if (!found) raise(missing_function(library, name));
  return reinterpret_cast<Pointer>(found);
}

CULOAD_END_DETAIL

#if CULOAD_DEFINITIONS

#include "detail/load/symbols.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

CULOAD_API void* add_binding(const loaded_library& library, const char* name,
                             std::atomic<const binding*>& list) {
  void* address = find_function(library, name);
  auto* added =
      new binding{access::data(library)->handle, address, list.load(std::memory_order_acquire)};
  while (!list.compare_exchange_weak(added->next, added, std::memory_order_acq_rel)) {
  }
  return address;
}

CULOAD_API failure_ptr missing_function(const loaded_library& library, const char* name) {
  return symbol_failure(function_is_missing(library, name));
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
