// Loading, reuse of what is already loaded, and typed calls.
#include <cuload/cublas.hpp>
#include <cuload/cusolver.hpp>

#include "support/support.hpp"

extern "C" int greeting();

namespace {

/// A user's own tag.
struct greeter {
  static constexpr const char* name = "greeter";
  static constexpr const char* soname = on_windows ? "greeter.dll" : "libgreeter.so.1";
};

strings opened_paths;

/// Records each path that it is asked to open, and fails on cuSOLVER.
struct recording_loader : cuload::system_loader {
  static cuload::opened_library open(const std::string& path, bool global) {
    opened_paths.push_back(path);
    if (has(path, "cusolver")) return {nullptr, "its own words", false};
    return system_loader::open(path, global);
  }
};

}  // namespace

TEST_CASE("the driver loads first, then dependencies, and nothing calls cuInit") {
  const std::string directory = put_machine({test_gpu{}});
  const cuload::loaded_set set = cuload::load(request{}.need("cusolver"));
  std::string order;
  for (const cuload::loaded_library& library : set.libraries()) order += library.name() + ' ';
  CHECK(begins_with(order, "driver "));
  CHECK_HAS(order, "nvjitlink cusparse ");
  CHECK_HAS(order, "cublaslt cublas ");
  CHECK(set.libraries().back().name() == "cusolver");
  CHECK(logged("cuInit") == 0);
  check_mapped(set, directory);
}

TEST_CASE("cudaRuntimeGetVersion is never called before CUDA 12") {
  const auto loaded_version = [](int cuda) {
    const cuload::loaded_set set =
        load_from(directories({at("a")}), request{}.cuda(cuda).need("cudart"));
    return set.get("cudart").version();
  };
  put("cudart11", at("a"), "11.8");
  CHECK_FALSE(loaded_version(11).known());
  CHECK(logged("cudaRuntimeGetVersion") == 0);
  put("cudart12", at("a"), "12.4");
  CHECK(loaded_version(12).str() == "12.4");
}

TEST_CASE("a library that is already loaded is reused, or named if it is incompatible") {
  const std::string loaded = put_cudart_wheel(at("old"), "12.1.105");
  put_cudart_wheel(at("new"), "12.9.79");
  REQUIRE(load_directly(loaded));
  const search_path paths = sites({at("new")});
  const cuload::loaded_library reused = load_from(paths, request{}.need("cudart")).get("cudart");
  CHECK(reused.path() == loaded);
  CHECK(reused.source() == cuload::source::process);

  const cuload::failure failure = failure_of(paths, request{}.need("cudart", ">=12.9"));
  CHECK(failure.cause == "already_loaded");
  CHECK_HAS(failure.message, loaded);
  CHECK(mapped("cudart").size() == 1);
}

TEST_CASE("of two cuDNN installs, the one with a sublibrary already loaded is used") {
  put_cudnn_wheel(at("a"), "9.1.0", 12);
  const std::string second = put_cudnn_wheel(at("b"), "9.10.2", 12);
  const std::string sublibrary = join(parent(second), standin_name("cudnn_ops"));
  REQUIRE(load_directly(sublibrary));
  const cuload::failure failure = failure_of(sites({at("a")}), request{}.need("cudnn", "<9.5"));
  CHECK_HAS(failure.message, sublibrary);
  CHECK_HAS(failure.message, at("a"));

  const cuload::loaded_set set = load_from(sites({at("a"), at("b")}), request{}.need("cudnn"));
  CHECK(set.get("cudnn").path() == second);
  check_mapped(set, at());
}

TEST_CASE("a loaded library with a name like cudart's is not taken for it") {
  REQUIRE(load_directly(put("lookalike", at("other"))));
  const std::string cudart = put("cudart12", at("a"), "12.9");
  const cuload::loaded_set set =
      load_from(directories({at("other"), at("a")}), request{}.need("cudart"));
  CHECK(set.get("cudart").path() == cudart);
}

TEST_CASE("a plan loads nothing if its files or the process have changed since it was made") {
  const cuload::resolver resolver{directories({put_solver(at("a"), 12)})};
  const cuload::plan cusolver_plan = resolver.resolve(request{}.need("cusolver"));
  write_file(chosen(cusolver_plan, "cusolver").path,
             read_file(standin("cusolver12")).substr(0, 5000));
  CHECK_HAS(resolver.try_load(cusolver_plan).error().message, "has changed since it was checked");
  CHECK(logged("loaded") == 0);

  const cuload::plan cudart_plan = resolver.resolve(request{}.need("cudart"));
  REQUIRE(load_directly(put("cudart12", at("b"))));
  CHECK(resolver.try_load(cudart_plan).error().cause == "already_loaded");
  CHECK(mapped("cudart").size() == 1);
}

TEST_CASE("a custom loader is used, and its failure lists what stays loaded") {
  const cuload::basic_resolver<recording_loader> resolver{directories({put_solver(at("a"), 12)})};
  const auto loaded = resolver.try_load(resolver.resolve(request{}.need("cusolver")));
  REQUIRE_FALSE(loaded.has_value());
  CHECK(opened_paths.size() == 5);
  CHECK(loaded.error().cause == "load_failed");
  CHECK_HAS(loaded.error().message, "its own words");
  CHECK_HAS(loaded.error().message, opened_paths[0]);
}

TEST_CASE("the first typed call loads its library, and a failure is not cached") {
  cuload::configure(directories({at("absent")}));
  CHECK_THROWS_AS(CULOAD_FN(cublasGetProperty), cuload::load_error);
  CHECK(cuload::try_load<cuload::cublas>().error().cause == "not_found");

  cuload::configure(directories({put_solver(at("a"), 13)}));
  int major = 0;
  cuload::check(CULOAD_FN(cusolverGetProperty)(MAJOR_VERSION, &major));
  CHECK(major == 12);
  CHECK(cuload::load<cuload::cublas>().source() == cuload::source::caller);
  CHECK_THROWS_AS(cuload::configure({}), cuload::error);
}

TEST_CASE("for an absent function, CULOAD_FIND gives null and CULOAD_FN throws symbol_error") {
  put_machine({});
  CHECK(bool(CULOAD_FIND(cublasCreate)));
  CHECK_FALSE(bool(CULOAD_FIND(cublasSetWorkspace)));
  try {
    CULOAD_FN(cublasSgemm);
    FAIL("no exception");
  } catch (const cuload::symbol_error& error) {
    CHECK(error.symbol() == "cublasSgemm_v2");
    CHECK_HAS(error.what(), cuload::load<cuload::cublas>().path());
  }
}

TEST_CASE("CULOAD_FN_IN calls the library that it is given, and get checks a tag's headers") {
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  const cuload::loaded_set set_12 = load_from(paths, request{}.cuda(12).need("cublas"));
  const cuload::loaded_set set_13 = load_from(paths, request{}.need<cuload::cublas>());
  const std::vector<cuload::loaded_library> alternating = {
      set_12.get("cublas"), set_13.get<cuload::cublas>(), set_12.get("cublas")};
  for (const cuload::loaded_library& library : alternating) {
    int major = 0;
    CULOAD_FN_IN(library, cublasGetProperty)(MAJOR_VERSION, &major);
    CHECK(library.soname() == standin_name("cublas" + std::to_string(major)));
  }
  CHECK(set_12.try_get<cuload::cublas>().error().cause == "wrong_cuda");
}

TEST_CASE("a user's own tag loads by the same rules") {
  const std::string empty_file = write_file(join(at("a"), greeter::soname), "");
  cuload::configure(directories({at("a"), at("b")}));
  const cuload::failure failure = cuload::try_load<greeter>().error();
  CHECK(rejection_reason(failure.rejected, empty_file) == "not_a_library");

  put("greeter", at("b"));
  CHECK(CULOAD_FN_IN(cuload::load<greeter>(), greeting)() == 42);
  CHECK(cuload::load<greeter>().name() == "greeter");
}
