// A pool that lends handles to any number of threads.
#pragma once

#include "detail/start/shelf.hpp"
#include "handle.hpp"

CULOAD_BEGIN_DETAIL
/// Once the driver is loaded, only the first call allocates or makes a system call.
CULOAD_API handle_place current_place();
/// Whether a thread with no context would get the handle's. It creates none.
CULOAD_API bool has_default_context(const handle_data& handle);
CULOAD_END_DETAIL

CULOAD_BEGIN

/// Lends handles of one kind, such as `cublas_handle`, and creates one only when none is free on
/// the current device. Any thread may call its members. A forked child gets none of its parent's.
template <class Handle>
class CULOAD_PROTECTED handle_pool {
  using stream_type = ::CUstream_st*;
  using shelf = detail::shelf<Handle>;

 public:
  /// A borrowed handle, which goes back to the pool when this ends. Move-only. It may pass to
  /// another thread, and may outlive the pool.
  class lease {
   public:
    lease(lease&& other) noexcept
        : from_(std::exchange(other.from_, nullptr)), slot_(std::exchange(other.slot_, nullptr)) {}
    lease& operator=(lease&& other) noexcept {
      lease ended(std::move(other));
      std::swap(from_, ended.from_);
      std::swap(slot_, ended.slot_);
      return *this;
    }
    lease(const lease&) = delete;
    lease& operator=(const lease&) = delete;
    ~lease() {
      if (!from_) return;
      from_->give_back(*slot_);
      from_->let_go();
    }

    /// False after a move, when no other member may be called.
    explicit operator bool() const noexcept { return from_ != nullptr; }
    [[nodiscard]] typename Handle::native_type get() const noexcept { return slot_->handle->get(); }
    [[nodiscard]] int device() const noexcept { return slot_->handle->device(); }
    const Handle& operator*() const noexcept { return *slot_->handle; }
    const Handle* operator->() const noexcept { return &*slot_->handle; }

   private:
    friend handle_pool;

    lease(shelf& from, typename shelf::slot* slot) noexcept : from_(&from), slot_(slot) {
      from.hold();
    }

    shelf* from_;
    typename shelf::slot* slot_;
  };

  constexpr handle_pool() = default;
  handle_pool(const handle_pool&) = delete;
  handle_pool& operator=(const handle_pool&) = delete;

  /// Once exit has begun it leaves everything as it is, since other threads may still borrow.
  ~handle_pool() {
    const std::atomic<bool>* exiting = exiting_.load(std::memory_order_acquire);
    if (exiting && exiting->load(std::memory_order_relaxed)) return;
    for (shelf* at = first(); at;) std::exchange(at, at->next)->let_go();
  }

  /// A handle for the current device, bound to `stream`. Fails as creating a handle does.
  result<lease> try_borrow(stream_type stream) {
    result<lease> borrowed = take_or_create(stream);
    if (!borrowed) return borrowed;
    // Always, since the last borrower may have set another stream through the native handle.
    const result<void> bound = borrowed->slot_->handle->try_set_stream(stream);
    if (!bound) return bound.forward();
    borrowed->slot_->last_stream.store(stream, std::memory_order_relaxed);
    return borrowed;
  }
  [[nodiscard]] CULOAD_THROWS lease borrow(stream_type stream) {
    return try_borrow(stream).value();
  }

  /// The same on the default stream, or for a library whose calls each take a stream.
  result<lease> try_borrow() {
    if constexpr (Handle::has_stream) {
      return try_borrow(nullptr);
    } else {
      return take_or_create(nullptr);
    }
  }
  [[nodiscard]] CULOAD_THROWS lease borrow() { return try_borrow().value(); }

  /// Destroys the handles that are not lent. A release hook may call it.
  void clear() noexcept {
    const std::uint32_t process = detail::current_place().process;
    for (shelf* at = first(); at; at = at->next) {
      if (at->place.process == process) at->destroy_idle();
    }
  }

 private:
  [[nodiscard]] shelf* first() const noexcept { return first_.load(std::memory_order_acquire); }

  std::optional<lease> take_idle(const detail::handle_place& here, stream_type stream) {
    for (shelf* at = first(); at; at = at->next) {
      const bool is_default = !here.context && at->place.process == here.process &&
                              at->is_default.load(std::memory_order_relaxed);
      if (!is_default && !(at->place == here)) continue;
      if (auto* slot = at->take_idle(stream)) return lease(*at, slot);
    }
    return std::nullopt;
  }

  result<lease> take_or_create(stream_type stream) {
    const detail::handle_place here = detail::current_place();
    if (std::optional<lease> idle = take_idle(here, stream)) return std::move(*idle);
    result<Handle> created = Handle::try_create();
    if (!created) {
      // On a full GPU, one that has come back meanwhile will do.
      if (std::optional<lease> idle = take_idle(here, stream)) return std::move(*idle);
      return created.forward();
    }
    const detail::handle_data& data = detail::access::data(*created);
    exiting_.store(data.exiting, std::memory_order_release);
    shelf& home = shelf_for({data.context, data.device, data.process});
    if (detail::has_default_context(data)) home.is_default.store(true, std::memory_order_relaxed);
    return lease(home, home.add(std::move(*created)));
  }

  shelf& shelf_for(const detail::handle_place& place) {
    for (;;) {
      shelf* newest = first();
      for (shelf* at = newest; at; at = at->next) {
        if (at->place == place) return *at;
      }
      auto* added = new shelf(place);
      added->next = newest;
      if (first_.compare_exchange_strong(newest, added, std::memory_order_acq_rel)) return *added;
      added->let_go();
    }
  }

  std::atomic<shelf*> first_{nullptr};
  std::atomic<const std::atomic<bool>*> exiting_{nullptr};  // null until it has a handle
};

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

CULOAD_API handle_place current_place() {
  const context_functions driver = find_context_functions();
  return {current_context(driver), current_device(driver), os::cached_process_id()};
}

CULOAD_API bool has_default_context(const handle_data& handle) {
  constexpr int first_device = 0;
  if (handle.device != first_device) return false;
  const exported driver = {find_context_functions().driver, os::find_symbol};
  unsigned flags = 0;
  int is_active = 0;
  // Only a driver that can be asked can have a context that is not the primary one.
  if (driver.call("cuDevicePrimaryCtxGetState", first_device, &flags, &is_active) != 0) return true;
  void* primary = nullptr;
  if (is_active == 0 || driver.call("cuDevicePrimaryCtxRetain", &primary, first_device) != 0)
    return false;
  driver.call("cuDevicePrimaryCtxRelease", first_device);
  return primary == handle.context;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
