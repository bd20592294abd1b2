// preload_for.
#include "support/support.hpp"

namespace {

std::string put_framework() {
  put("bundled", at("site-packages/framework"));
  return put("framework", at("site-packages/framework"));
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

TEST_CASE("a framework's needs must agree with the request, and be somewhere") {
  const std::string framework = put_framework();
  const search_path paths = directories({put_solver(at("12"), 12)});
  CHECK(failure_of(paths, request{}.cuda(13).for_binary(framework)).cause == "wrong_cuda");
  const cuload::failure absent = failure_of({}, request{}.for_binary(framework));
  CHECK_HAS(absent.message, "cuSOLVER was not found");
  CHECK_HAS(absent.message, name_of(standin("bundled")));
  remove_path(join(parent(framework), name_of(standin("bundled"))));
  const cuload::failure broken = failure_of(paths, request{}.for_binary(framework));
  CHECK(broken.cause == "missing_dependency");
  CHECK_HAS(broken.message, name_of(standin("bundled")));
}

TEST_CASE("preload_for says what is wrong with a bad path") {
  CHECK_HAS(cuload::try_preload_for(at("absent")).error().message,
            at("absent") + " does not exist");
  CHECK(cuload::try_preload_for(write_file(at("script.py"), "import os\n")).error().cause ==
        "not_a_library");
  CHECK(cuload::try_preload_for("").error().cause == "invalid_request");
  CHECK(cuload::preload_for(standin("greeter")).libraries().empty());
}

TEST_CASE("a library in an nvidia tree is found by its SONAME alone") {
  const std::string path =
      put_wheel(at("site-packages"), "nvidia_future", "1.0", "future", {"future"});
  const std::string user = put("future_user", at("site-packages/package"));
  CHECK(cuload::preload_for(user).libraries().at(0).path() == path);
  CHECK(load_directly(user));
}

TEST_CASE("a CUDA newer than the catalog works when a binary names it") {
  const std::string path = put("cudart14", at("a"), "14.0");
  const cuload::loaded_set set = load_from(directories({put_solver(at("13"), 13), at("a")}),
                                           request{}.for_binary(standin("cuda14_user")));
  CHECK(set.cuda() == 14);
  CHECK(set.get("cudart").path() == path);
}

TEST_CASE("what a framework's wheel requires is preloaded if it is installed") {
  const std::string module = put("greeter", at("site-packages/lazy"));
  write_file(at("site-packages/lazy-1.0.dist-info/RECORD"), "lazy/" + name_of(module) + ",,\n");
  write_file(at("site-packages/lazy-1.0.dist-info/METADATA"),
             "Requires-Dist: nvidia-cublas-cu12>=12.1\r\nRequires-Dist: nvidia-nccl-cu12\r\n");
  put_wheel(at("site-packages"), "nvidia_cublas_cu12", "12.9.2", "cublas",
            {"cublas12", "cublaslt12"});
  put_wheel(at("site-packages"), "nvidia_cublas", "13.1.0", "cu13", {"cublas13", "cublaslt13"});
  const cuload::loaded_set set =
      load_from(sites({at("site-packages")}), request{}.for_binary(module));
  CHECK(set.get("cublas").version().str() == "12.9.2");
  CHECK(set.warnings().empty());
}

TEST_CASE("hints and unlisted libraries are sought in every place that the loader cannot see") {
  const std::string user = put("future_user", at("site-packages/lazy"));
  write_file(at("site-packages/lazy-1.0.dist-info/RECORD"), "lazy/" + name_of(user) + ",,\n");
  write_file(at("site-packages/lazy-1.0.dist-info/METADATA"),
             "Requires-Dist: nvidia-cublas-cu12\n");
  put_wheel(at("late"), "nvidia_future", "1.0", "future", {"future"});
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  const cuload::plan plan =
      plan_of(search_path::defaults().append_site_packages(at("late")), request{}.for_binary(user));
  CHECK(chosen(plan, "cublas").source == cuload::source::toolkit);
  CHECK(chosen(plan, "nvfuture").source == cuload::source::site_packages);
}

TEST_CASE(
    "a framework's other library is found among bundled ones, and preloaded from CULOAD_PATH") {
  const std::string framework = put("framework", at("site-packages/package"));
  put_solver(at("cuda"), 12);
  const search_path paths = search_path::defaults().prepend(at("cuda"));
  const std::string bundled = put("bundled", at("site-packages/package.libs"));
  CHECK(plan_of(paths, request{}.for_binary(framework)).libraries().size() == 5);
  remove_path(bundled);
  set_variable("CULOAD_PATH", parent(put("bundled", at("elsewhere"))));
  load_from(paths, request{}.for_binary(framework));
  CHECK(load_directly(framework));
}
