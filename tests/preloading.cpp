// preload_for.
#include "support/support.hpp"

namespace {

/// A framework that needs a bundled library beside it, which needs cuSOLVER for CUDA 12.
std::string put_framework() {
  put("bundled", at("site-packages/framework"));
  return put("framework", at("site-packages/framework"));
}

/// Installs a stand-in as the wheel "lazy", with that METADATA. Returns the stand-in's path.
std::string put_wheel_with_metadata(const std::string& key, const std::string& metadata) {
  std::string path = put(key, at("site-packages/lazy"));
  write_file(at("site-packages/lazy-1.0.dist-info/RECORD"), "lazy/" + name_of(path) + ",,\n");
  write_file(at("site-packages/lazy-1.0.dist-info/METADATA"), metadata);
  return path;
}

/// A wheel of NVIDIA's whose library is not in the catalog.
std::string put_future_wheel(const std::string& site) {
  return put_wheel(site, "nvidia_future", "1.0", "future", {"future"});
}

}  // namespace

TEST_CASE("preload_for loads what a bundled library needs, and not the file itself") {
  const std::string framework = put_framework();
  REQUIRE_FALSE(load_directly(framework));
  cuload::configure(directories({put_solver(at("13"), 13), put_solver(at("12"), 12)}));
  const cuload::loaded_set set = cuload::preload_for(framework);
  CHECK(set.cuda() == 12);
  check_mapped(set, at());
  CHECK(load_directly(framework));
}

TEST_CASE("a framework's dependencies must exist, and agree with the requested CUDA") {
  const std::string framework = put_framework();
  const search_path paths = directories({put_solver(at("12"), 12)});
  CHECK(failure_of(paths, request{}.cuda(13).for_binary(framework)).cause == "wrong_cuda");

  const cuload::failure without_cusolver = failure_of({}, request{}.for_binary(framework));
  CHECK_HAS(without_cusolver.message, "cuSOLVER was not found");
  CHECK_HAS(without_cusolver.message, standin_name("bundled"));

  remove_path(join(parent(framework), standin_name("bundled")));
  const cuload::failure without_bundled = failure_of(paths, request{}.for_binary(framework));
  CHECK(without_bundled.cause == "missing_dependency");
  CHECK_HAS(without_bundled.message, standin_name("bundled"));
}

TEST_CASE("preload_for says what is wrong with a bad path") {
  const std::string absent = at("absent");
  CHECK_HAS(cuload::try_preload_for(absent).error().message, absent + " does not exist");
  const std::string script = write_file(at("script.py"), "import os\n");
  CHECK(cuload::try_preload_for(script).error().cause == "not_a_library");
  CHECK(cuload::try_preload_for("").error().cause == "invalid_request");
  CHECK(cuload::preload_for(standin("greeter")).libraries().empty());
}

TEST_CASE("a library outside the catalog is found in an nvidia wheel by its SONAME") {
  const std::string library = put_future_wheel(at("site-packages"));
  const std::string binary = put("future_user", at("site-packages/package"));
  CHECK(cuload::preload_for(binary).libraries().at(0).path() == library);
  CHECK(load_directly(binary));
}

TEST_CASE("a CUDA newer than the catalog works when a binary names it") {
  const std::string cudart_14 = put("cudart14", at("a"), "14.0");
  const search_path paths = directories({put_solver(at("13"), 13), at("a")});
  const cuload::loaded_set set = load_from(paths, request{}.for_binary(standin("cuda14_user")));
  CHECK(set.cuda() == 14);
  CHECK(set.get("cudart").path() == cudart_14);
}

TEST_CASE("what a framework's wheel requires is preloaded if it is installed") {
  const std::string binary = put_wheel_with_metadata(
      "greeter", "Requires-Dist: nvidia-cublas-cu12>=12.1\r\nRequires-Dist: nvidia-nccl-cu12\r\n");
  put_cublas_wheel(at("site-packages"), "12.9.2");
  put_cublas_wheel(at("site-packages"), "13.1.0");
  const cuload::loaded_set set =
      load_from(sites({at("site-packages")}), request{}.for_binary(binary));
  CHECK(set.get("cublas").version().str() == "12.9.2");
  CHECK(set.warnings().empty());
}

TEST_CASE("hinted and uncatalogued libraries are found wherever the system loader cannot look") {
  const std::string binary =
      put_wheel_with_metadata("future_user", "Requires-Dist: nvidia-cublas-cu12\n");
  put_future_wheel(at("late"));
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  const search_path paths = search_path::defaults().append_site_packages(at("late"));
  const cuload::plan plan = plan_of(paths, request{}.for_binary(binary));
  CHECK(chosen(plan, "cublas").source == cuload::source::toolkit);
  CHECK(chosen(plan, "nvfuture").source == cuload::source::site_packages);
}

TEST_CASE("a framework's own dependency is found in package.libs, or preloaded from CULOAD_PATH") {
  const std::string framework = put("framework", at("site-packages/package"));
  const search_path paths = search_path::defaults().prepend(put_solver(at("cuda"), 12));
  const std::string bundled = put("bundled", at("site-packages/package.libs"));
  CHECK(plan_of(paths, request{}.for_binary(framework)).libraries().size() == 5);

  remove_path(bundled);
  put("bundled", at("elsewhere"));
  set_variable("CULOAD_PATH", at("elsewhere"));
  load_from(paths, request{}.for_binary(framework));
  CHECK(load_directly(framework));
}
