// preload_for, on files that call NVIDIA's functions without linking their library. ld.so is the
// judge of whether they then load.
#include <dlfcn.h>

#include "support/support.hpp"

namespace {

bool loads(const std::string& path) { return dlopen(path.c_str(), RTLD_NOW) != nullptr; }

/// Returns the file, with a cudart where cuload searches.
std::string put_user(const std::string& key) {
  put("cudart12", at("a"));
  cuload::configure(directories({at("a"), at("b")}));
  return put(key, at("framework"));
}

}  // namespace

TEST_CASE("a library that a file calls without linking it is loaded for all to see") {
  const std::string user = put_user("unlinked_user");
  put("cublaslt12", at("a"));
  put("old_cublas12", at("a"));
  put_solver(at("b"), 12);
  CHECK(parent(cuload::preload_for(user).get("cublas").path()) == at("b"));
  CHECK(loads(user));
  CHECK(dlsym(RTLD_DEFAULT, "cudaRuntimeGetVersion") == nullptr);
}

TEST_CASE("an unlinked library that is loaded already is made visible") {
  const std::string user = put_user("unlinked_user");
  put_solver(at("a"), 12);
  cuload::load(request{}.need("cublas").need("cudart"));
  CHECK_FALSE(loads(user));
  cuload::preload_for(user);
  CHECK(loads(user));
}

TEST_CASE("preload_for fails if an unlinked library is absent, or lacks the function") {
  const std::string user = put_user("unlinked_user");
  CHECK_HAS(cuload::try_preload_for(user).error().message, "cuBLAS was not found");
  put("cublaslt12", at("a"));
  put("old_cublas12", at("a"));
  const cuload::failure failure = cuload::try_preload_for(user).error();
  CHECK(failure.cause == "missing_symbol");
  CHECK_HAS(failure.message, "cublasNewFunction");
}

TEST_CASE("a function that only has a name like NVIDIA's asks for no library") {
  CHECK(cuload::preload_for(put_user("unlinked_other")).libraries().size() == 1);
}

TEST_CASE("a function that the file's own dependency or the process has asks for no library") {
  const std::string user = put_user("unlinked_user");
  const std::string own = put("own_function", at("elsewhere"));
  load_directly(own);
  CHECK(cuload::preload_for(put("own_function_user", at("framework"))).libraries().empty());

  REQUIRE(dlopen(own.c_str(), RTLD_NOW | RTLD_GLOBAL));
  CHECK(cuload::preload_for(user).libraries().size() == 1);
  CHECK(loads(user));
}

TEST_CASE("a function of a neighbour that the framework loads later asks for no library") {
  const std::string user = put_user("unlinked_user");
  const std::string own = put("own_function", at("framework"));
  CHECK(cuload::preload_for(user).libraries().size() == 1);
  REQUIRE(dlopen(own.c_str(), RTLD_NOW | RTLD_GLOBAL));
  CHECK(loads(user));
}
