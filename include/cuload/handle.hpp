// The one template behind cublas_handle and its kin.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>

#include "detail/catalog/handles.hpp"
#include "hooks.hpp"
#include "module.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): NVIDIA's name

CULOAD_BEGIN
namespace detail {

struct handle_data {
  void* native = nullptr;
  void* destroy = nullptr;
  void* live = nullptr;  // the count of the module that made it
  int device = 0;
  std::uint32_t process = 0;
};

}  // namespace detail
CULOAD_END

CULOAD_BEGIN_DETAIL
CULOAD_API result<handle_data> create_handle(const loaded_library& library, std::size_t kind,
                                             void* stream);
CULOAD_API handle_data adopt_handle(const loaded_library& library, std::size_t kind, void* native);
/// Destroys it too if `destroy` is set, and that is still safe.
CULOAD_API void drop_handle(handle_data& handle, bool destroy) noexcept;
CULOAD_API result<void> start_library(const loaded_library& library);
CULOAD_API void store_hooks(memory_hooks hooks);
CULOAD_END_DETAIL

CULOAD_BEGIN

/// Owns a handle of one of NVIDIA's libraries. Move-only. Like the handle inside, it serves one
/// thread at a time; any number may be created at once.
template <class Tag, class Native, std::size_t Kind>
class CULOAD_PROTECTED basic_handle {
  using stream_type = ::CUstream_st*;

 public:
  /// Creates a handle on the current device, loading the library if need be. Throws `load_error`,
  /// or `init_error` with the cause and the memory state.
  CULOAD_THROWS basic_handle() : basic_handle(try_create().value()) {}
  CULOAD_THROWS explicit basic_handle(const cuload::library<Tag>& from)
      : basic_handle(try_create(from).value()) {}

  /// Also sets the stream. Throws `status_error` if that fails.
  CULOAD_THROWS explicit basic_handle(stream_type stream)
      : basic_handle(try_create(stream).value()) {}
  CULOAD_THROWS basic_handle(const cuload::library<Tag>& from, stream_type stream)
      : basic_handle(try_create(from, stream).value()) {}

  static result<basic_handle> try_create() { return create(try_load<Tag>(), nullptr); }
  static result<basic_handle> try_create(const cuload::library<Tag>& from) {
    return create(from, nullptr);
  }
  static result<basic_handle> try_create(stream_type stream) {
    return create(try_load<Tag>(), settable(stream));
  }
  static result<basic_handle> try_create(const cuload::library<Tag>& from, stream_type stream) {
    return create(from, settable(stream));
  }

  /// Takes over a handle that `from` created successfully, or null.
  static basic_handle adopt(const cuload::library<Tag>& from, Native native) {
    return {from, detail::adopt_handle(from, Kind, native)};
  }
  /// The same, for this module's library. Throws `load_error`.
  CULOAD_THROWS static basic_handle adopt(Native native) { return adopt(load<Tag>(), native); }

  /// The empty handle keeps its library.
  basic_handle(basic_handle&& other) noexcept
      : basic_handle(other.library_, std::exchange(other.data_, {})) {}
  basic_handle& operator=(basic_handle&& other) noexcept {
    if (this == &other) return *this;
    detail::drop_handle(data_, true);
    library_ = other.library_;
    data_ = std::exchange(other.data_, {});
    return *this;
  }
  basic_handle(const basic_handle&) = delete;
  basic_handle& operator=(const basic_handle&) = delete;

  /// Leaves the handle alone in a forked child, and once exit has begun.
  ~basic_handle() { detail::drop_handle(data_, true); }

  /// Null after a move or a release.
  [[nodiscard]] Native get() const noexcept { return static_cast<Native>(data_.native); }
  explicit operator bool() const noexcept { return data_.native != nullptr; }

  /// Gives the handle up, for the caller to destroy.
  [[nodiscard]] Native release() noexcept {
    const Native native = get();
    detail::drop_handle(data_, false);
    return native;
  }

  /// The device that was current when it was created or adopted.
  [[nodiscard]] int device() const noexcept { return data_.device; }
  [[nodiscard]] const cuload::library<Tag>& library() const noexcept { return library_; }

 private:
  basic_handle(cuload::library<Tag> from, const detail::handle_data& data)
      : library_(std::move(from)), data_(data) {}

  static void* settable(stream_type stream) {
    static_assert(detail::catalog::handle_kinds[Kind].has_stream,
                  "this library takes a stream with each call");
    return stream;
  }

  static result<basic_handle> create(const result<cuload::library<Tag>>& from, void* stream) {
    if (!from) return from.forward();
    const result<detail::handle_data> made = detail::create_handle(*from, Kind, stream);
    if (!made) return made.forward();
    return basic_handle{*from, *made};
  }

  cuload::library<Tag> library_;
  detail::handle_data data_;
};

/// Shows whether a library starts, with no CUDA header: creates and destroys each kind of handle
/// that it has. Fails with `init_error`. A library with no handle fails
/// where the driver and the device show that it could not start.
CULOAD_HIDDEN inline result<void> try_start(const loaded_library& library) {
  return detail::start_library(library);
}

/// Sets this module's hooks, in place of any before. Any thread may call it, at any time.
CULOAD_HIDDEN CULOAD_THROWS inline void set_memory_hooks(memory_hooks hooks) {
#if CULOAD_EXCEPTIONS
  // The catch is here because the core may be compiled without exceptions. A hook's own error
  // must not hide the one that is being explained.
  const auto guard = [](auto& hook) {
    if (!hook) return;
    hook = [inner = std::move(hook)]() -> decltype(hook()) {
      try {
        return inner();
      } catch (...) {
        if (!std::current_exception()) throw;  // the thread is being cancelled
        return decltype(inner())();
      }
    };
  };
  guard(hooks.report);
  guard(hooks.release);
#endif
  detail::store_hooks(std::move(hooks));
}

CULOAD_END
