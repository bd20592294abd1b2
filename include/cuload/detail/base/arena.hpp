// The memory of cuload's private records. None of them has a destructor: all that a call has
// allocated is freed at once when it returns. That is what keeps the library quick to compile.
//
// Each public function that builds records opens an `arena_scope`, and copies what it returns into
// the public types, which are the standard library's. A user's logger, hook or loader is called in
// a scope of its own, since it may switch fibers. A module's state keeps nothing from an arena: it
// copies with `lasting`.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL

#if defined(__SANITIZE_ADDRESS__)
#define CULOAD_DETAIL_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#define CULOAD_DETAIL_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define CULOAD_DETAIL_ADDRESS_SANITIZER 0
#endif

/// A bump allocator, as LLVM's BumpPtrAllocator.
class arena {
 public:
  static constexpr std::size_t alignment = 8;

  arena() = default;
  arena(const arena&) = delete;
  arena& operator=(const arena&) = delete;

  ~arena() {
    while (last_block_) ::operator delete(std::exchange(last_block_, last_block_->previous));
  }

  void* allocate(std::size_t size) {
    if (size >= own_block_size) return add_block(size);
    if (aligned(size) > static_cast<std::size_t>(end_ - next_)) {
      next_ = add_block(shared_block_size);
      end_ = next_ + shared_block_size;
    }
    return std::exchange(next_, next_ + aligned(size));
  }

  /// Gives `memory` another size where it lies. That works only for the latest allocation.
  bool resize(void* memory, std::size_t old_size, std::size_t size) {
    char* start = static_cast<char*>(memory);
    if (!start || old_size >= own_block_size || size >= own_block_size) return false;
    if (start + aligned(old_size) != next_) return false;
    if (aligned(size) > static_cast<std::size_t>(end_ - start)) return false;
    next_ = start + aligned(size);
    return true;
  }

  void* spare_blocks = nullptr;  ///< A list of those that its readers have done with.

 private:
  struct alignas(alignment) block {
    block* previous;
  };

  static constexpr std::size_t shared_block_size = 32U << 10U;
  /// Under AddressSanitizer every allocation is a block of its own, so that it sees each overrun.
  static constexpr std::size_t own_block_size = CULOAD_DETAIL_ADDRESS_SANITIZER ? 0 : 8U << 10U;

  static constexpr std::size_t aligned(std::size_t size) {
    return (size + alignment - 1) / alignment * alignment;
  }

  char* add_block(std::size_t size) {
    last_block_ = new (::operator new(sizeof(block) + size)) block{last_block_};
    return reinterpret_cast<char*>(last_block_ + 1);
  }

  block* last_block_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

/// That of this thread's innermost scope.
inline arena*& current_arena() {
  static thread_local arena* current = nullptr;
  return current;
}

/// Makes an arena the current one, for as long as it lives.
class arena_scope {
 public:
  /// With an arena of its own.
  arena_scope() : arena_scope(own_) {}
  /// With one that outlives it, such as a plan's.
  explicit arena_scope(arena& memory) : outer_(std::exchange(current_arena(), &memory)) {}
  arena_scope(const arena_scope&) = delete;
  arena_scope& operator=(const arena_scope&) = delete;
  ~arena_scope() { current_arena() = outer_; }

 private:
  arena own_;
  arena* outer_;
};

/// There must be a scope.
inline void* allocate(std::size_t size) { return current_arena()->allocate(size); }

template <class T>
inline constexpr bool fits_arena = std::is_trivially_destructible_v<T> &&
                                   alignof(T) <= arena::alignment;

/// A new object in the current arena.
template <class T, class... Arguments>
T* make(Arguments&&... arguments) {
  static_assert(fits_arena<T>);
  return new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
}

CULOAD_END_DETAIL
