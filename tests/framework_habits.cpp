// What real frameworks do around preload_for, as frameworks/sweep.py sees it, on stand-ins.
#include "support/support.hpp"

namespace {

/// Installs a cuDNN of which one sublibrary links the driver. Returns that sublibrary's path.
std::string put_cudnn_that_links_driver(const std::string& directory) {
  put_cudnn(directory, "9.28.1", 13);
  return put("cudnn_cnn_with_driver", directory);
}

bool warns_of(const strings& warnings, const std::string& path) {
  for (const std::string& warning : warnings) {
    if (has(warning, path)) return true;
  }
  return false;
}

}  // namespace

TEST_CASE("a link that became a copy is loaded under its SONAME, which is what others open") {
  const std::string copy = put("cudart12", at("lib"), "12.9.79");
  write_file(copy + ".9.79", read_file(copy));
  const search_path paths = directories({at("lib")});
  CHECK(chosen(paths, "cudart").version.str() == "12.9.79");

  const cuload::loaded_set set = load_from(paths, request{}.need("cudart"));
  REQUIRE(load_directly(copy));  // as JAX loads each of its wheels
  CHECK(mapped("libcudart") == std::set<std::string>{real(copy)});
}

TEST_CASE("with no driver, a framework is not warned of a sublibrary that it does not link") {
  const std::string sublibrary = put_cudnn_that_links_driver(at("lib"));
  const std::string framework = put("cudnn_user", at("framework"));
  const search_path paths = directories({at("lib")});

  const request named_too = request{}.need("cudnn").for_binary(framework);
  CHECK(warns_of(plan_of(paths, named_too).warnings(), sublibrary));

  CHECK_FALSE(warns_of(load_from(paths, request{}.for_binary(framework)).warnings(), sublibrary));
  CHECK(load_directly(framework));
}

TEST_CASE("with no driver, a framework is warned of a sublibrary that it links") {
  const std::string sublibrary = put_cudnn_that_links_driver(at("lib"));
  const std::string framework = put("cudnn_cnn_user", at("framework"));
  const search_path paths = directories({at("lib")});
  CHECK(warns_of(load_from(paths, request{}.for_binary(framework)).warnings(), sublibrary));
  CHECK_FALSE(load_directly(framework));
}
