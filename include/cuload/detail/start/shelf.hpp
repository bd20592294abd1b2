// The handles that a pool has for one context. As in base/published.hpp, there is no lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include <cuload/config.hpp>

CULOAD_BEGIN
namespace detail {

/// Where a thread's CUDA calls go.
struct handle_place {
  void* context = nullptr;  // null if the thread has none yet
  int device = 0;
  std::uint32_t process = 0;

  bool operator==(const handle_place& other) const {
    return context == other.context && device == other.device && process == other.process;
  }
};

/// It is deleted when the pool and every lease have let go of it.
template <class Handle>
class CULOAD_PROTECTED shelf {
 public:
  enum class state { empty, idle, lent };

  struct slot {
    std::atomic<state> now{state::lent};
    std::atomic<const void*> last_stream{nullptr};
    std::optional<Handle> handle;  // only the thread that has made it `lent` may touch this
    slot* next = nullptr;
  };

  explicit shelf(const handle_place& where) : place(where) {}
  shelf(const shelf&) = delete;
  shelf& operator=(const shelf&) = delete;

  void hold() noexcept { holders_.fetch_add(1, std::memory_order_relaxed); }
  void let_go() noexcept {
    if (holders_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  /// Null only if no handle is idle. One that last served `stream` comes first.
  slot* take_idle(const void* stream) noexcept {
    if (!reserve()) return nullptr;
    for (slot* at = first(); at; at = at->next) {
      const bool has_stream = at->last_stream.load(std::memory_order_relaxed) == stream;
      if (has_stream && claim(*at, state::idle)) return at;
    }
    // The reservation leaves one for this thread, though others may take the ones that it sees.
    for (;;) {
      for (slot* at = first(); at; at = at->next) {
        if (claim(*at, state::idle)) return at;
      }
    }
  }

  /// Adds a handle, which is then lent.
  slot* add(Handle handle) {
    slot* vacant = first();
    while (vacant && !claim(*vacant, state::empty)) vacant = vacant->next;
    if (!vacant) {
      vacant = new slot;
      vacant->next = first();
      while (!first_.compare_exchange_weak(vacant->next, vacant, std::memory_order_acq_rel)) {
      }
    }
    vacant->handle.emplace(std::move(handle));
    return vacant;
  }

  void give_back(slot& lent) noexcept {
    lent.now.store(state::idle, std::memory_order_release);
    idle_.fetch_add(1, std::memory_order_release);
  }

  void destroy_idle() noexcept {
    while (slot* taken = take_idle(nullptr)) {
      taken->handle.reset();
      taken->now.store(state::empty, std::memory_order_release);
    }
  }

  const handle_place place;
  /// Its context is the one that a thread gets at its first CUDA call.
  std::atomic<bool> is_default{false};
  shelf* next = nullptr;

 private:
  ~shelf() {
    for (slot* at = first(); at;) delete std::exchange(at, at->next);
  }

  [[nodiscard]] slot* first() const noexcept { return first_.load(std::memory_order_acquire); }

  bool reserve() noexcept {
    std::size_t idle = idle_.load(std::memory_order_acquire);
    while (idle != 0 && !idle_.compare_exchange_weak(idle, idle - 1, std::memory_order_acquire)) {
    }
    return idle != 0;
  }

  static bool claim(slot& wanted, state expected) noexcept {
    return wanted.now.load(std::memory_order_relaxed) == expected &&
           wanted.now.compare_exchange_strong(expected, state::lent, std::memory_order_acquire);
  }

  std::atomic<slot*> first_{nullptr};
  std::atomic<std::size_t> idle_{0};  // less those that threads have reserved
  std::atomic<std::size_t> holders_{1};
};

}  // namespace detail
CULOAD_END
