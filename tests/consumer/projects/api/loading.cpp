// Loading through a resolver and through the module, with a user's own tags and loader.
#include <dlfcn.h>

#include <filesystem>
#include <vector>

#include "scenario.hpp"

extern "C" int acme_answer();
extern "C" int acme_absent();

namespace {

struct acme {
  static constexpr const char* name = "acme";
  static constexpr const char* soname = "libacme.so.2";
  static constexpr const char* constraint = ">=2.3";
};

struct newer_acme : acme {
  static constexpr const char* constraint = ">=2.5";
};

struct any_cudart {
  static constexpr const char* name = "cudart";
};

struct cudart_of_cuda_12 : any_cudart {
  static constexpr cuload::version cuda{12, 9};
};

struct cudart_with_headers_of_14 : any_cudart {
  static constexpr cuload::version built_with{14, 0};
};

struct logging_loader {
  static inline std::vector<std::string> opened;

  static cuload::opened_library open(const std::string& path, bool global) {
    opened.push_back(path);
    return cuload::system_loader::open(path, global);
  }
  static void* find_symbol(void* handle, const char* name) {
    return cuload::system_loader::find_symbol(handle, name);
  }
  static std::vector<cuload::mapped_module> mapped() { return cuload::system_loader::mapped(); }
};

struct failing_loader : cuload::system_loader {
  static cuload::opened_library open(const std::string& /*path*/, bool /*global*/) {
    return {nullptr, "refused", false};
  }
};

}  // namespace

SCENARIO(a_resolver_loads_a_plan) {
  const cuload::resolver resolver{stand_ins()};
  const cuload::plan plan = resolver.resolve(cuload::request{}.need("cudart").want("nccl"));
  EXPECT_TYPE(resolver.try_load(plan), cuload::result<cuload::loaded_set>);
  const cuload::loaded_set loaded = resolver.load(plan);
  EXPECT_TYPE(loaded.libraries(), const std::vector<cuload::loaded_library>&);
  EXPECT_TYPE(loaded.warnings(), const std::vector<std::string>&);
  EXPECT_TYPE(resolver.load(plan).libraries(), std::vector<cuload::loaded_library>);
  EXPECT_TYPE(resolver.load(plan).warnings(), std::vector<std::string>);
  EXPECT(resolver.try_load(plan));
  EXPECT(loaded.cuda() == 13);
  EXPECT(loaded.libraries().front().name() == "driver");
  EXPECT(!loaded.warnings().empty());
  EXPECT(loaded.try_get("cudart") && loaded.try_get<any_cudart>());
  EXPECT(!loaded.try_get("nccl") && !loaded.try_get<cudart_of_cuda_12>());
  EXPECT(thrown_by<cuload::load_error>([&] { return loaded.get("nccl"); }).cause() == "not_found");

  const cuload::library<any_cudart> typed = loaded.get<any_cudart>();
  const cuload::loaded_library& cudart = typed;
  EXPECT_TYPE(loaded.get("cudart"), cuload::loaded_library);
  EXPECT_TYPE(cudart.info(), const cuload::library_info&);
  EXPECT_TYPE(cudart.name(), const std::string&);
  EXPECT_TYPE(cudart.path(), const std::string&);
  EXPECT_TYPE(cudart.soname(), const std::string&);
  EXPECT_TYPE(cudart.version(), const cuload::version&);
  EXPECT_TYPE(cudart.symbol(""), void*);
  EXPECT(cudart.name() == "cudart" && cudart.info().name == "cudart");
  EXPECT(cudart.path() == fixture("lib/libcudart.so.13"));
  EXPECT(cudart.soname() == "libcudart.so.13");
  EXPECT(cudart.version() == cuload::version{13, 0, 96});
  EXPECT(cudart.source() == cuload::source::caller);
  EXPECT(cudart.warnings() == loaded.warnings());
  EXPECT(cudart.symbol("cudaRuntimeGetVersion") && !cudart.symbol("absent"));
}

SCENARIO(a_module_is_configured_before_its_first_load) {
  EXPECT_TYPE(cuload::try_configure({}), cuload::result<void>);
  EXPECT(cuload::try_configure(cuload::search_path{}));
  const cuload::request wanted = cuload::request{}.need("cudart");
  EXPECT(cuload::try_load(wanted).error().cause == "not_found");

  cuload::configure(stand_ins());
  EXPECT(cuload::load(wanted).get("cudart").path() == fixture("lib/libcudart.so.13"));
  EXPECT(!cuload::try_configure(stand_ins()));
  const auto too_late = thrown_by<cuload::error>([] { cuload::configure(stand_ins()); });
  EXPECT(too_late.details().cause == "invalid_request");
}

SCENARIO(symbols_are_global_only_on_request) {
  cuload::configure(stand_ins());
  cuload::load(cuload::request{}.need("cudart").global(false));
  EXPECT(!dlsym(RTLD_DEFAULT, "cudaRuntimeGetVersion"));
  cuload::load(cuload::request{}.need("cudart").global());
  EXPECT(dlsym(RTLD_DEFAULT, "cudaRuntimeGetVersion"));
}

SCENARIO(preload_for_lets_a_framework_open) {
  cuload::configure(stand_ins());
  const std::string framework = fixture("framework.so");
  const cuload::request more = cuload::request{}.need("cublas");
  EXPECT(cuload::preload_for(framework).try_get("cudart"));
  EXPECT(cuload::preload_for(std::filesystem::path{framework}, more).try_get("cublas"));
  EXPECT(cuload::try_preload_for(framework, more));
  EXPECT(cuload::try_preload_for(fixture("absent.so")).error().cause == "unreadable");
  EXPECT(dlopen(framework.c_str(), RTLD_NOW));
}

SCENARIO(a_tag_of_ones_own_loads_any_library) {
  cuload::configure(stand_ins());
  EXPECT(cuload::try_load<newer_acme>().error().cause == "wrong_version");
  EXPECT(cuload::try_load<cudart_of_cuda_12>().error().kind == cuload::failure::category::load);
  EXPECT(cuload::try_load<cudart_with_headers_of_14>().error().cause == "wrong_version");
  EXPECT(!cuload::try_load(cuload::request{}.need<acme>("<2.4")));
  EXPECT(!cuload::load(cuload::request{}.need<any_cudart>().want<acme>("<2.4")).try_get<acme>());
  EXPECT(cuload::load(cuload::request{}.want<acme>()).try_get<acme>());

  EXPECT_TYPE(cuload::try_load<acme>(), cuload::result<cuload::library<acme>>);
  const cuload::library<acme> library = cuload::load<acme>();
  EXPECT(library.version() == cuload::version{2, 4, 0});
  EXPECT_TYPE(CULOAD_FN_IN(library, acme_answer), int (*)());
  EXPECT(CULOAD_FN_IN(library, acme_answer)() == 42);

  static_assert(std::is_base_of_v<cuload::error, cuload::symbol_error>);
  const auto absent =
      thrown_by<cuload::symbol_error>([&] { return CULOAD_FN_IN(library, acme_absent); });
  EXPECT(absent.symbol() == "acme_absent");
  EXPECT(absent.details().kind == cuload::failure::category::symbol);
  EXPECT(absent.details().cause == "missing_symbol");
}

SCENARIO(a_loader_of_ones_own_opens_the_files) {
  const cuload::basic_resolver<failing_loader> failing{stand_ins()};
  const cuload::plan doomed = failing.resolve(cuload::request{}.need("cudart"));
  EXPECT(failing.try_load(doomed).error().cause == "load_failed");

  const cuload::basic_resolver<logging_loader> logging{stand_ins()};
  logging.load(logging.resolve(cuload::request{}.need("cudart")));
  EXPECT(logging_loader::opened.back() == fixture("lib/libcudart.so.13"));

  const cuload::opened_library absent = cuload::system_loader::open(fixture("absent.so"), false);
  EXPECT(!absent.handle && !absent.error.empty() && !absent.out_of_memory);
}
