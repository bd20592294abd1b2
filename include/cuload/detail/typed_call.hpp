// Typed calls with no link-time dependency. Each header of cuload/call/ adds one library to this,
// and none of them includes a standard header.
#pragma once

#include <cuload/detail/catalog/functions.hpp>
#include <cuload/detail/os/atomic_pointer.hpp>

/// A pointer to the function `f` of NVIDIA's headers, with its exact type. The first use loads its
/// library; later ones cost one atomic load. Throws `load_error` or `symbol_error`.
#define CULOAD_FN(f) CULOAD_DETAIL_FN(function, f)

/// The same, but null where the library lacks the function.
#define CULOAD_FIND(f) CULOAD_DETAIL_FN(optional_function, f)

// The second level sees the name after the headers' own macros: cublasSgemm is cublasSgemm_v2, and
// the library has another function under the first name.
#define CULOAD_DETAIL_KEY(f) ::cuload::detail::catalog::key(#f)
#define CULOAD_DETAIL_TYPE(f) decltype(::cuload::detail::pointer_to<CULOAD_DETAIL_KEY(f)>(&::f, 0))
#define CULOAD_DETAIL_FN(how, f)                     \
  CULOAD_DETAIL_CALL(how, CULOAD_DETAIL_TYPE(f), #f, \
                     ::cuload::detail::catalog::library_of_function(#f))
#define CULOAD_DETAIL_CALL(how, type, name, library)                             \
  (::cuload::detail::how<                                                        \
      type, ::cuload::detail::catalog::key(name),                                \
      ::cuload::detail::called_library<::cuload::detail::catalog::key(library)>, \
      ::cuload::detail::CULOAD_DETAIL_BINDER>(name))

/// What makes a first call. function.hpp replaces it with one that needs no compiled file.
#define CULOAD_DETAIL_BINDER compiled_binder

/// Adds a library. The other arguments are the members of `header_facts` after its name.
#define CULOAD_DETAIL_CALLS(library, ...)                                     \
  template <>                                                                 \
  struct headers_of<catalog::key(#library)> {                                 \
    static constexpr header_facts facts() { return {#library, __VA_ARGS__}; } \
  }

/// Gives the C signature of a function that the header also overloads, where decltype cannot
/// choose. Each use is checked against the header, since one of the overloads must have exactly
/// this type.
#define CULOAD_DETAIL_OVERLOADED(f, ...) CULOAD_DETAIL_SIGNATURE(f, __VA_ARGS__)
#define CULOAD_DETAIL_SIGNATURE(f, ...)      \
  template <>                                \
  struct c_signature<CULOAD_DETAIL_KEY(f)> { \
    using type = __VA_ARGS__;                \
  }

CULOAD_BEGIN_HOT

using catalog::name_key;

template <name_key Function>
struct c_signature {};

template <name_key Function, class Signature>
Signature* pointer_to(Signature*, int);
template <name_key Function>
typename c_signature<Function>::type* pointer_to(typename c_signature<Function>::type*, long);

/// A version in macros. -1 is unknown.
struct macro_version {
  int first = -1;
  int second = -1;
  int third = -1;
};

/// What the headers that a file is compiled with say of one library.
struct header_facts {
  const char* library;
  macro_version cuda;
  macro_version built_with;
};

template <name_key Library>
struct headers_of {
  static_assert(Library == 0,
                "include this function's header from <cuload/...>; for a library that has none, "
                "use CULOAD_FN_IN with a tag of your own");
};

/// The library that is called for the functions of `Library`. cuFFTMp stands in for cuFFT.
template <name_key Library>
inline constexpr name_key called_library = Library;

enum class if_absent { fail, give_null };

/// Defined by the one file of compiled mode. `may_throw` is false for a caller that is compiled
/// without exceptions.
CULOAD_HIDDEN void* bind_for_thin_header(const header_facts& facts, const char* name,
                                         if_absent absence, bool may_throw);

struct compiled_binder {
  CULOAD_THROWS static void* bind(const header_facts& facts, const char* name, if_absent absence) {
    return bind_for_thin_header(facts, name, absence, CULOAD_EXCEPTIONS != 0);
  }
};

struct function_slot {
  void* address;
  void* is_absent;  // not null once that is known
};

template <name_key Function, name_key Library>
struct function_state {
  static inline function_slot slot = {};
};

template <name_key Library, class Binder>
CULOAD_THROWS CULOAD_COLD void* first_call(function_slot& slot, const char* name,
                                           if_absent absence) {
  void* address = Binder::bind(headers_of<Library>::facts(), name, absence);
  if (address) {
    os::store_release(slot.address, address);
  } else {
    os::store_release(slot.is_absent, &slot);
  }
  return address;
}

template <class Pointer, name_key Function, name_key Library, class Binder>
CULOAD_THROWS inline Pointer function(const char* name) {
  function_slot& slot = function_state<Function, Library>::slot;
  void* address = os::load_acquire(slot.address);
  if (!address) address = first_call<Library, Binder>(slot, name, if_absent::fail);
  return reinterpret_cast<Pointer>(address);
}

template <class Pointer, name_key Function, name_key Library, class Binder>
CULOAD_THROWS inline Pointer optional_function(const char* name) {
  function_slot& slot = function_state<Function, Library>::slot;
  void* address = os::load_acquire(slot.address);
  if (!address && !os::load_acquire(slot.is_absent)) {
    address = first_call<Library, Binder>(slot, name, if_absent::give_null);
  }
  return reinterpret_cast<Pointer>(address);
}

CULOAD_END_HOT
