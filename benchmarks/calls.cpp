// Calls into the real cuBLAS, a thousand at a time.
#include <sched.h>

#include <atomic>
#include <thread>

#include "catch.hpp"
#include "counters.hpp"

extern "C" int direct_loop(int count);
extern "C" int typed_loop(int count);
extern "C" int stub_loop(int count);

namespace {

using loop = int (*)(int);
constexpr int calls = 1000;

struct call_mechanism {
  const char* name;
  loop run;
};

constexpr call_mechanism mechanisms[] = {
    {"direct", direct_loop}, {"typed", typed_loop}, {"stub", stub_loop}};

/// Keeps this thread on the core of that rank among those allowed. Left alone, a busy system runs
/// both threads on the same one.
void pin_to_core(int rank) {
  static const cpu_set_t allowed = [] {
    cpu_set_t all = {};
    sched_getaffinity(0, sizeof all, &all);
    return all;
  }();
  cpu_set_t one = {};
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed)) continue;
    if (rank == 0) CPU_SET(core, &one);
    --rank;
  }
  sched_setaffinity(0, sizeof one, &one);
}

/// A second thread that makes the same calls, for as long as this object lives.
class second_caller {
 public:
  explicit second_caller(loop run)
      : thread_([this, run] {
          pin_to_core(1);
          started_ = true;
          while (!stop_) run(calls);
        }) {
    while (!started_) {
    }
  }
  second_caller(const second_caller&) = delete;
  second_caller& operator=(const second_caller&) = delete;
  ~second_caller() {
    stop_ = true;
    thread_.join();
  }

 private:
  std::atomic<bool> started_{false};
  std::atomic<bool> stop_{false};
  std::thread thread_;
};

}  // namespace

TEST_CASE("a call takes no lock and allocates nothing") {
  for (const call_mechanism& mechanism : mechanisms) REQUIRE(mechanism.run(1) == 12);
  const counts baseline = counts_of([] { direct_loop(calls); });
  for (const call_mechanism& mechanism : mechanisms) {
    const counts used = counts_of([&] { mechanism.run(calls); });
    CHECK(used.allocations == baseline.allocations);
    CHECK(used.locks == baseline.locks);
  }
}

TEST_CASE("calls on one thread") {
  for (int round = 0; round < rounds; ++round) {
    for (const call_mechanism& mechanism : mechanisms) {
      BENCHMARK(std::string(mechanism.name) + " 1") { return mechanism.run(calls); };
    }
  }
}

TEST_CASE("calls on two threads") {
  pin_to_core(0);
  for (int round = 0; round < rounds; ++round) {
    for (const call_mechanism& mechanism : mechanisms) {
      const second_caller other(mechanism.run);
      BENCHMARK(std::string(mechanism.name) + " 2") { return mechanism.run(calls); };
    }
  }
}
