// The stand-in's create and destroy do nothing, so all of the difference is cuload's.
#include <cuload/cublas.hpp>

#include "catch.hpp"
#include "counters.hpp"

namespace {

const cuload::loaded_set& stand_ins() {
  static const cuload::loaded_set loaded = [] {
    const cuload::resolver resolver{cuload::search_path{}.append(BUILD_DIRECTORY "/stand_ins")};
    return resolver.load(resolver.resolve(cuload::request{}.need<cuload::cublas>()));
  }();
  return loaded;
}

cuload::handle_pool<cuload::cublas_handle>& warm_pool() {
  static cuload::handle_pool<cuload::cublas_handle> pool;
  static_cast<void>(stand_ins());
  REQUIRE(pool.borrow().device() == 1);
  return pool;
}

}  // namespace

TEST_CASE("a handle that is created does no work for the diagnosis") {
  const auto blas = stand_ins().get<cuload::cublas>();
  const auto* diagnosis_calls =
      static_cast<const int*>(stand_ins().get("driver").symbol("diagnosis_calls"));
  REQUIRE(cuload::cublas_handle{blas}.device() == 1);
  mark();
  const counts used = counts_of([&] { const cuload::cublas_handle handle{blas}; });
  mark();
  CHECK(used.allocations == 0);
  CHECK(used.locks == 0);
  CHECK(*diagnosis_calls == 0);
}

TEST_CASE("create and destroy a handle") {
  const auto blas = stand_ins().get<cuload::cublas>();
  auto* const create = CULOAD_FN_IN(blas, cublasCreate);
  auto* const destroy = CULOAD_FN_IN(blas, cublasDestroy);
  for (int round = 0; round < rounds; ++round) {
    BENCHMARK("raw") {
      cublasHandle_t handle = nullptr;
      create(&handle);
      return destroy(handle);
    };
    BENCHMARK("owned") { return cuload::cublas_handle{blas}.device(); };
  }
}

TEST_CASE("a warm borrow makes no allocation") {
  auto& pool = warm_pool();
  mark();
  const counts used = counts_of([&] { const auto lease = pool.borrow(); });
  mark();
  CHECK(used.allocations == 0);
  CHECK(used.locks == 0);
}

TEST_CASE("borrow a handle and give it back") {
  auto& pool = warm_pool();
  for (int round = 0; round < rounds; ++round) {
    BENCHMARK("borrowed") { return pool.borrow().get(); };
  }
}
