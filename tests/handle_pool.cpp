// The pool, on stand-ins that count creates and destroys.
#include <atomic>
#include <cuload/cusolver.hpp>
#include <thread>

#include "support/support.hpp"

namespace {

using blas_pool = cuload::handle_pool<cuload::cublas_handle>;

cudaStream_t stream(std::size_t index) {
  static char streams[16];
  return reinterpret_cast<cudaStream_t>(&streams[index]);
}

void* last_stream() {
  return reinterpret_cast<void* (*)()>(
      cuload::load<cuload::cublas>().symbol("standin_last_stream"))();
}

int live_handles() {
  return reinterpret_cast<int (*)()>(
      cuload::load<cuload::cublas>().symbol("standin_live_handles"))();
}

}  // namespace

TEST_CASE(
    "a pool creates a handle only when none is free, and binds it to each borrower's stream") {
  put_machine({test_gpu{}});
  {
    blas_pool pool;
    cublasHandle_t first = pool.borrow(stream(0)).get();
    {
      const auto again = pool.borrow(stream(1));
      CHECK(again.get() == first);
      CHECK(last_stream() == stream(1));
      const auto other = pool.borrow();
      CHECK(other.get() != first);
      CHECK(last_stream() == nullptr);
    }
    // Of two that are free, a stream gets the one that it had.
    CHECK(pool.borrow(stream(1)).get() == first);
    CHECK(pool.borrow().get() != first);
    CHECK(logged("create") == 2);
    CHECK(logged("destroy") == 0);
  }
  CHECK(logged("destroy") == 2);
}

TEST_CASE("a pool serves a library whose calls each take a stream") {
  put_machine({test_gpu{}});
  cuload::handle_pool<cuload::cublaslt_handle> pool;
  cublasLtHandle_t first = pool.borrow().get();
  CHECK(pool.borrow()->get() == first);
}

TEST_CASE("a pool lends a handle of the current device, and of the first to a thread with none") {
  put_machine({test_gpu{}, test_gpu{}});
  blas_pool pool;
  for (const int device : {1, 0, 1, -1, 0}) {
    set_standin(setting::context_device, device);
    CHECK(pool.borrow().device() == (std::max)(device, 0));
  }
  CHECK(logged("create") == 2);
}

TEST_CASE("a lease can be moved, and may outlive its pool") {
  put_machine({test_gpu{}});
  std::optional<blas_pool> pool(std::in_place);
  {
    blas_pool::lease kept = pool->borrow();
    cublasHandle_t first = kept.get();
    kept = pool->borrow();
    CHECK(pool->borrow().get() == first);
    pool.reset();
    CHECK(kept.get() != first);
    CHECK(live_handles() > 0);
  }
  CHECK(live_handles() == 0);
}

TEST_CASE("a handle that refuses its stream stays in the pool") {
  put_machine({test_gpu{}});
  blas_pool pool;
  set_standin(setting::set_stream_status, CUBLAS_STATUS_INVALID_VALUE);
  CHECK_THROWS_AS(static_cast<void>(pool.borrow(stream(0))), cuload::status_error);
  reset_standin(setting::set_stream_status);
  CHECK(pool.try_borrow(stream(0)).has_value());
  CHECK(logged("create") == 1);
}

TEST_CASE("on a full GPU a pool runs the release hook, which may clear pools") {
  put_machine({test_gpu{}.with_free_mib(96)});
  blas_pool blas;
  cuload::handle_pool<cuload::cusolver_dn_handle> solvers;
  const auto in_use = blas.borrow();
  static_cast<void>(blas.borrow());
  set_standin(setting::create_status, CUSOLVER_STATUS_INTERNAL_ERROR);
  const cuload::failure failure = solvers.try_borrow().error();
  CHECK(failure.cause == "out_of_memory");
  CHECK(failure.memory->live_handles == 2);

  cuload::set_memory_hooks({{}, [&] {
                              blas.clear();
                              solvers.clear();
                              reset_standin(setting::create_status);
                            }});
  CHECK(solvers.try_borrow().has_value());
  CHECK(live_handles() == 1);
  CHECK(blas.borrow().get() != in_use.get());
}

TEST_CASE("threads never share a handle, and need no more than one each") {
  constexpr std::size_t thread_count = 8;
  constexpr int borrows = 3000;
  put_machine({test_gpu{}});
  unset_variable(setting::log_file);
  cuload::load<cuload::cublas>();
  for (const bool clears : {false, true}) {
    blas_pool pool;
    std::atomic<int> shared{0};
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (std::size_t index = 0; index < thread_count; ++index) {
      threads.emplace_back([&, index] {
        for (int round = 0; round < borrows; ++round) {
          const auto lease = pool.borrow(stream(index));
          // The stand-in's handle is a byte of its own.
          volatile char& mark = *reinterpret_cast<char*>(lease.get());
          mark = static_cast<char>(index);
          if (round % 64 == 0) std::this_thread::yield();
          if (clears && round % 100 == 0) pool.clear();
          if (mark != static_cast<char>(index)) ++shared;
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(shared == 0);
    CHECK(live_handles() <= static_cast<int>(thread_count));
  }
  CHECK(live_handles() == 0);
}

TEST_CASE("a forked child is lent none of its parent's handles, and destroys none") {
#ifdef _WIN32
  skip("Windows has no fork");
#else
  put_machine({test_gpu{}});
  std::optional<blas_pool> pool(std::in_place);
  cublasHandle_t parents = pool->borrow().get();
  CHECK(true_in_child([&] {
    const bool has_own = pool->borrow().get() != parents;
    pool->clear();
    pool.reset();
    return has_own;
  }));
  CHECK(logged("destroy") == 1);
  CHECK(pool->borrow().get() == parents);
#endif
}

TEST_CASE("a static pool and a static lease are safe at exit") {
  // These are destroyed after the stand-in's own statics, and it aborts if it is called then.
  static blas_pool pool;
  static std::optional<blas_pool::lease> kept;
  put_machine({test_gpu{}});
  kept.emplace(pool.borrow());
  static_cast<void>(pool.borrow());
  CHECK(logged("create") == 2);
}
