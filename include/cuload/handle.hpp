// The one template behind cublas_handle and the other handles.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "check.hpp"
#include "detail/catalog/handles.hpp"
#include "hooks.hpp"
#include "module.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): NVIDIA's name

CULOAD_BEGIN

/// The device to create a handle on, as CUDA numbers them.
struct on_device {
  int index;
};

namespace detail {

struct handle_data {
  void* native = nullptr;  // an integer is carried in the pointer
  void* destroy = nullptr;
  std::atomic<std::size_t>* live = nullptr;  // the count of the module that made it; null if empty
  const std::atomic<bool>* exiting = nullptr;  // that module's too: only it watches for exit
  void* context = nullptr;                     // the driver's, which was current then
  int device = 0;
  std::uint32_t process = 0;  // that made it
};

}  // namespace detail
CULOAD_END

CULOAD_BEGIN_DETAIL
CULOAD_API result<handle_data> create_handle(const loaded_library& library, std::size_t kind,
                                             void* stream);
CULOAD_API result<handle_data> create_handle(const loaded_library& library, std::size_t kind,
                                             on_device device, void* stream);
CULOAD_API handle_data adopt_handle(const loaded_library& library, std::size_t kind, void* native);
CULOAD_API result<void> bind_stream(const loaded_library& library, std::size_t kind,
                                    const handle_data& handle, void* stream);
/// Empties `handle`, and leaves the native handle alive.
CULOAD_API void forget_handle(handle_data& handle) noexcept;
/// Empties `handle`, and destroys the native handle if that is still safe.
CULOAD_API void destroy_handle(handle_data& handle) noexcept;
CULOAD_API result<void> start_library(const loaded_library& library);
CULOAD_API void store_hooks(memory_hooks hooks);
CULOAD_END_DETAIL

CULOAD_BEGIN

/// Owns a handle of one of NVIDIA's libraries. Move-only. Like the handle inside, it serves one
/// thread at a time; any number may be created at once.
template <class Tag, class Native, std::size_t Kind>
class CULOAD_PROTECTED basic_handle {
  using stream_type = ::CUstream_st*;
  using library_type = cuload::library<Tag>;

 public:
  using native_type = Native;
  /// If not, each of the library's calls takes its own stream.
  static constexpr bool has_stream = detail::catalog::handle_kinds[Kind].has_stream();

  /// Creates a handle on the current device, loading the library if need be. Throws `load_error`,
  /// or `init_error` with the cause and the memory state.
  CULOAD_THROWS basic_handle() : basic_handle(try_create().value()) {}
  CULOAD_THROWS explicit basic_handle(const library_type& from)
      : basic_handle(try_create(from).value()) {}

  /// Also sets the stream. Throws `status_error` if that fails.
  CULOAD_THROWS explicit basic_handle(stream_type stream)
      : basic_handle(try_create(stream).value()) {}
  CULOAD_THROWS basic_handle(const library_type& from, stream_type stream)
      : basic_handle(try_create(from, stream).value()) {}

  /// The same four, on a named device. The thread's current device stays as it was.
  CULOAD_THROWS explicit basic_handle(on_device device)
      : basic_handle(try_create(device).value()) {}
  CULOAD_THROWS basic_handle(const library_type& from, on_device device)
      : basic_handle(try_create(from, device).value()) {}
  CULOAD_THROWS basic_handle(on_device device, stream_type stream)
      : basic_handle(try_create(device, stream).value()) {}
  CULOAD_THROWS basic_handle(const library_type& from, on_device device, stream_type stream)
      : basic_handle(try_create(from, device, stream).value()) {}

  /// The same eight, which return the failure.
  static result<basic_handle> try_create() { return create(try_load<Tag>(), nullptr); }
  static result<basic_handle> try_create(const library_type& from) { return create(from, nullptr); }
  static result<basic_handle> try_create(stream_type stream) {
    return create(try_load<Tag>(), settable(stream));
  }
  static result<basic_handle> try_create(const library_type& from, stream_type stream) {
    return create(from, settable(stream));
  }
  static result<basic_handle> try_create(on_device device) {
    return create(try_load<Tag>(), device, nullptr);
  }
  static result<basic_handle> try_create(const library_type& from, on_device device) {
    return create(from, device, nullptr);
  }
  static result<basic_handle> try_create(on_device device, stream_type stream) {
    return create(try_load<Tag>(), device, settable(stream));
  }
  static result<basic_handle> try_create(const library_type& from, on_device device,
                                         stream_type stream) {
    return create(from, device, settable(stream));
  }

  /// Takes over a handle that `from` created successfully, or null. It never fails.
  static basic_handle adopt(const library_type& from, Native native) {
    if (native == null()) return {from, detail::handle_data{}};
    return {from, detail::adopt_handle(from, Kind, detail::to_pointer(native))};
  }
  /// The same, for this module's library. Throws `load_error`.
  CULOAD_THROWS static basic_handle adopt(Native native) { return adopt(load<Tag>(), native); }

  /// The empty handle keeps its library.
  basic_handle(basic_handle&& other) noexcept
      : basic_handle(other.library_, std::exchange(other.data_, {})) {}
  basic_handle& operator=(basic_handle&& other) noexcept {
    if (this == &other) return *this;
    detail::destroy_handle(data_);
    library_ = other.library_;
    data_ = std::exchange(other.data_, {});
    return *this;
  }
  basic_handle(const basic_handle&) = delete;
  basic_handle& operator=(const basic_handle&) = delete;

  /// Destroys it on its own device, whichever is current. Leaves it alone in a forked child, and
  /// once exit has begun.
  ~basic_handle() { detail::destroy_handle(data_); }

  /// Null after a move or a release. For cuFFT, whose handle is an int, that is -1.
  [[nodiscard]] Native get() const noexcept {
    return *this ? detail::from_pointer<Native>(data_.native) : null();
  }
  explicit operator bool() const noexcept { return data_.live != nullptr; }

  /// Binds it to another stream of its device; null is the default stream. Fails with
  /// `status_error`, or with `error` if the handle is empty.
  result<void> try_set_stream(stream_type stream) {
    return detail::bind_stream(library_, Kind, data_, settable(stream));
  }
  CULOAD_THROWS void set_stream(stream_type stream) { try_set_stream(stream).value(); }

  /// Gives the handle up, for the caller to destroy.
  [[nodiscard]] Native release() noexcept {
    const Native native = get();
    detail::forget_handle(data_);
    return native;
  }

  /// The device that it was created on, or that was current when it was adopted.
  [[nodiscard]] int device() const noexcept { return data_.device; }
  [[nodiscard]] const library_type& library() const noexcept { return library_; }

 private:
  friend detail::access;

  basic_handle(library_type from, const detail::handle_data& data)
      : library_(std::move(from)), data_(data) {}

  static constexpr Native null() {
    if constexpr (std::is_pointer_v<Native>) {
      return nullptr;
    } else {
      return -1;  // CUFFT_PLAN_NULL
    }
  }

  static void* settable(stream_type stream) {
    static_assert(has_stream, "this library takes a stream with each call");
    return stream;
  }

  template <class... Where>
  static result<basic_handle> create(const result<library_type>& from, Where... where) {
    if (!from) return from.forward();
    const result<detail::handle_data> made = detail::create_handle(*from, Kind, where...);
    if (!made) return made.forward();
    return basic_handle{*from, *made};
  }

  library_type library_;
  detail::handle_data data_;
};

/// Shows whether a library starts, with no CUDA header: creates and destroys each kind of handle
/// that it has. Fails with `init_error`, or with `symbol_error` if it lacks its create function. A
/// library with no handle fails where the driver and the device show that it could not start.
CULOAD_HIDDEN inline result<void> try_start(const loaded_library& library) {
  return detail::start_library(library);
}

/// Sets this module's hooks, in place of any before. Any thread may call it, at any time. It never
/// fails.
CULOAD_HIDDEN CULOAD_THROWS inline void set_memory_hooks(memory_hooks hooks) {
  detail::drop_exceptions(hooks.report);
  detail::drop_exceptions(hooks.release);
  detail::store_hooks(std::move(hooks));
}

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/start/handles.hpp"
#include "detail/start/named_device.hpp"
#include "detail/start/text/start_report.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

/// For each kind of handle, so that a create looks nothing up.
inline std::atomic<const binding*> create_bindings[catalog::handle_kind_count] = {};
inline std::atomic<const binding*> destroy_bindings[catalog::handle_kind_count] = {};
inline std::atomic<const binding*> stream_bindings[catalog::handle_kind_count] = {};

CULOAD_API handle_data adopt_handle(const loaded_library& library, std::size_t kind, void* native) {
  watch_for_exit(kind);
  live_handles.fetch_add(1, std::memory_order_relaxed);
  handle_data handle;
  handle.native = native;
  handle.destroy = bound(library, catalog::handle_kinds[kind].destroy, destroy_bindings[kind]);
  handle.live = &live_handles;
  handle.exiting = &os::exit_flag();
  const context_functions driver = find_context_functions();
  handle.context = current_context(driver);
  handle.device = current_device(driver);
  handle.process = os::process_id();
  return handle;
}

CULOAD_API void forget_handle(handle_data& handle) noexcept {
  if (handle.live) handle.live->fetch_sub(1, std::memory_order_relaxed);
  handle = {};
}

CULOAD_API void destroy_handle(handle_data& handle) noexcept {
  const handle_data doomed = handle;
  forget_handle(handle);
  if (!doomed.destroy || !may_destroy_handle(*doomed.exiting, doomed.process)) return;
  const context_scope as_created(doomed.context);
  reinterpret_cast<int (*)(void*)>(doomed.destroy)(doomed.native);
}

CULOAD_COLD inline failure_ptr empty_handle_failure() {
  const arena_scope scope;
  return make_failure(failure::category::other, invalid_request_cause,
                      "the handle is empty: it has been moved from or released");
}

CULOAD_COLD inline failure_ptr stream_failure(const loaded_library& library, int status,
                                              const char* function) {
  tag_info tag;
  tag.name = library.name();
  tag.built_with = library.version();
  return status_failure(tag, status, function);
}

CULOAD_API result<void> bind_stream(const loaded_library& library, std::size_t kind,
                                    const handle_data& handle, void* stream) {
  if (!handle.live) return empty_handle_failure();
  const char* name = catalog::handle_kinds[kind].set_stream;
  void* set_stream = bound(library, name, stream_bindings[kind]);
  if (!set_stream) return missing_function(library, name);
  const context_scope as_created(handle.context);
  const int status = reinterpret_cast<int (*)(void*, void*)>(set_stream)(handle.native, stream);
  if (status != 0) return stream_failure(library, status, name);
  return {};
}

CULOAD_API result<handle_data> create_handle(const loaded_library& library, std::size_t kind,
                                             void* stream) {
  const catalog::handle_kind& names = catalog::handle_kinds[kind];
  void* create = bound(library, names.create, create_bindings[kind]);
  if (!create) return missing_function(library, names.create);

  // Ownership follows the status: a failed cusolverDnCreate writes a handle that may not be
  // destroyed.
  void* native = nullptr;
  const auto try_once = [&] { return call_create(names, create, native); };
  if (const int status = try_once(); status != 0) {
    const arena_scope scope;
    const auto failed = retry_or_diagnose(attempt_in(library, names.create, status), try_once);
    if (failed) return to_failure(*failed);
  }
  handle_data handle = adopt_handle(library, kind, native);
  if (!stream) return handle;

  const result<void> has_stream = bind_stream(library, kind, handle, stream);
  if (has_stream) return handle;
  destroy_handle(handle);
  return has_stream.forward();
}

CULOAD_API result<handle_data> create_handle(const loaded_library& library, std::size_t kind,
                                             on_device device, void* stream) {
  void* context = nullptr;
  if (failure_ptr failed = find_context_of(device.index, library, context)) return failed;
  const context_scope on_that_device(context);
  return create_handle(library, kind, stream);
}

CULOAD_API result<void> start_library(const loaded_library& library) {
  const arena_scope scope;
  bool has_used_device = false;
  for (const std::size_t kind : handle_kinds_of(library)) {
    result<handle_data> handle = create_handle(library, kind, nullptr);
    if (!handle) return handle.forward();
    destroy_handle(*handle);
    if (!catalog::handle_kinds[kind].is_lazy) has_used_device = true;
  }
  if (has_used_device) return {};
  if (const auto failed = check_start(library)) return to_failure(*failed);
  return {};
}

CULOAD_API void store_hooks(memory_hooks hooks) { hook_history.add(std::move(hooks)); }

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
