// Loading, what the process holds already, and typed calls.
#include <cuload/cublas.hpp>
#include <cuload/cusolver.hpp>

#include "support/support.hpp"

extern "C" int greeting();

namespace {

struct greeter {
  static constexpr const char* name = "greeter";
  static constexpr const char* soname = on_windows ? "greeter.dll" : "libgreeter.so.1";
};

strings opened;

struct recording_loader : cuload::system_loader {
  static cuload::opened_library open(const std::string& path, bool global) {
    opened.push_back(path);
    if (has(path, "cusolver")) return {nullptr, "its own words", false};
    return system_loader::open(path, global);
  }
};

}  // namespace

TEST_CASE("the driver loads first, then dependencies, and nothing calls cuInit") {
  const std::string folder = put_machine("A,8,6,8192,8000,0");
  const cuload::loaded_set set = cuload::load(request{}.need("cusolver"));
  std::string order;
  for (const cuload::loaded_library& library : set.libraries()) order += library.name() + ' ';
  CHECK(order.rfind("driver ", 0) == 0);
  CHECK_HAS(order, "nvjitlink cusparse ");
  CHECK_HAS(order, "cublaslt cublas ");
  CHECK(set.libraries().back().name() == "cusolver");
  CHECK(logged("cuInit") == 0);
  check_mapped(set, folder);
}

TEST_CASE("a cudart before 12 is never asked for its version") {
  put("cudart11", at("a"), "11.8");
  CHECK_FALSE(load_from(directories({at("a")}), request{}.cuda(11).need("cudart"))
                  .get("cudart")
                  .version()
                  .known());
  CHECK(logged("cudaRuntimeGetVersion") == 0);
  put("cudart12", at("a"), "12.4");
  CHECK(load_from(directories({at("a")}), request{}.cuda(12).need("cudart"))
            .get("cudart")
            .version()
            .str() == "12.4");
}

TEST_CASE("what the process holds is reused, or named if it does not fit") {
  const std::string held =
      put_wheel(at("old"), "nvidia_cuda_runtime_cu12", "12.1.105", "cuda_runtime", {"cudart12"});
  put_wheel(at("new"), "nvidia_cuda_runtime_cu12", "12.9.79", "cuda_runtime", {"cudart12"});
  REQUIRE(load_directly(held));
  const cuload::loaded_library reused =
      load_from(sites({at("new")}), request{}.need("cudart")).get("cudart");
  CHECK(reused.path() == held);
  CHECK(reused.source() == cuload::source::process);
  const cuload::failure wrong = failure_of(sites({at("new")}), request{}.need("cudart", ">=12.9"));
  CHECK(wrong.cause == "already_loaded");
  CHECK_HAS(wrong.message, held);
  CHECK(mapped("cudart").size() == 1);
}

TEST_CASE("of two packages with the same cuDNN names, the loaded family is reused") {
  put_wheel(at("a"), "nvidia_cudnn_cu12", "9.1.0", "cudnn", cudnn_keys(), 12);
  const std::string second =
      put_wheel(at("b"), "nvidia_cudnn_cu12", "9.10.2", "cudnn", cudnn_keys(), 12);
  const std::string part = join(parent(second), name_of(standin("cudnn_ops")));
  REQUIRE(load_directly(part));
  const cuload::failure wrong = failure_of(sites({at("a")}), request{}.need("cudnn", "<9.5"));
  CHECK_HAS(wrong.message, part);
  CHECK_HAS(wrong.message, at("a"));
  const cuload::loaded_set set = load_from(sites({at("a"), at("b")}), request{}.need("cudnn"));
  CHECK(set.get("cudnn").path() == second);
  check_mapped(set, at());
}

TEST_CASE("a look-alike of cudart in the process is not taken for it") {
  REQUIRE(load_directly(put("lookalike", at("other"))));
  const std::string path = put("cudart12", at("a"), "12.9");
  CHECK(load_from(directories({at("other"), at("a")}), request{}.need("cudart"))
            .get("cudart")
            .path() == path);
}

TEST_CASE("a plan that has gone stale loads nothing") {
  const cuload::resolver resolver{directories({put_solver(at("a"), 12)})};
  const cuload::plan plan = resolver.resolve(request{}.need("cusolver"));
  write_file(chosen(plan, "cusolver").path, read_file(standin("cusolver12")).substr(0, 5000));
  CHECK_HAS(resolver.try_load(plan).error().message, "has changed since it was checked");
  CHECK(logged("loaded") == 0);

  const cuload::plan runtime = resolver.resolve(request{}.need("cudart"));
  REQUIRE(load_directly(put("cudart12", at("b"))));
  CHECK(resolver.try_load(runtime).error().cause == "already_loaded");
  CHECK(mapped("cudart").size() == 1);
}

TEST_CASE("a loader of the user's own is used, and its refusal lists what stays loaded") {
  const cuload::basic_resolver<recording_loader> resolver{directories({put_solver(at("a"), 12)})};
  const auto loaded = resolver.try_load(resolver.resolve(request{}.need("cusolver")));
  REQUIRE_FALSE(loaded.has_value());
  CHECK(opened.size() == 5);
  CHECK(loaded.error().cause == "load_failed");
  CHECK_HAS(loaded.error().message, "its own words");
  CHECK_HAS(loaded.error().message, opened[0]);
}

TEST_CASE("the first typed call loads, and a failure is not remembered") {
  cuload::configure(directories({at("absent")}));
  int major = 0;
  CHECK_THROWS_AS(CULOAD_FN(cublasGetProperty), cuload::load_error);
  CHECK(cuload::try_load<cuload::cublas>().error().cause == "not_found");
  cuload::configure(directories({put_solver(at("a"), 13)}));
  cuload::check(CULOAD_FN(cusolverGetProperty)(MAJOR_VERSION, &major));
  CHECK(major == 12);
  CHECK(cuload::load<cuload::cublas>().source() == cuload::source::caller);
  CHECK_THROWS_AS(cuload::configure({}), cuload::error);
}

TEST_CASE("an absent function is null to FIND and a symbol_error to FN") {
  put_machine("");
  CHECK(bool(CULOAD_FIND(cublasCreate)));
  CHECK_FALSE(bool(CULOAD_FIND(cublasSetWorkspace)));
  try {
    CULOAD_FN(cublasSgemm);
    FAIL("no exception");
  } catch (const cuload::symbol_error& absent) {
    CHECK(absent.symbol() == "cublasSgemm_v2");
    CHECK_HAS(absent.what(), cuload::load<cuload::cublas>().path());
  }
}

TEST_CASE("FN_IN calls the library that it is given, and a set checks a tag's headers") {
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  const cuload::loaded_set old = load_from(paths, request{}.cuda(12).need("cublas"));
  const auto current = load_from(paths, request{}.need<cuload::cublas>()).get<cuload::cublas>();
  for (const cuload::loaded_library& library :
       std::vector<cuload::loaded_library>{old.get("cublas"), current, old.get("cublas")}) {
    int major = 0;
    CULOAD_FN_IN(library, cublasGetProperty)(MAJOR_VERSION, &major);
    CHECK(library.soname() == name_of(standin("cublas" + std::to_string(major))));
  }
  CHECK(old.try_get<cuload::cublas>().error().cause == "wrong_cuda");
}

TEST_CASE("a tag of the user's own loads by the same rules") {
  const std::string broken = write_file(join(at("a"), greeter::soname), "");
  cuload::configure(directories({at("a"), at("b")}));
  CHECK(rejection_reason(cuload::try_load<greeter>().error().rejected, broken) == "not_a_library");
  put("greeter", at("b"));
  CHECK(CULOAD_FN_IN(cuload::load<greeter>(), greeting)() == 42);
  CHECK(cuload::load<greeter>().name() == "greeter");
}
