// Where the search looks.
#include "support/support.hpp"

namespace {

const std::string site = on_windows ? "Lib/site-packages" : "lib/python3.12/site-packages";
const std::string lib = on_windows ? "bin" : "lib64";

std::string put_runtime(const std::string& folder) {
  return put_wheel(folder, "nvidia_cuda_runtime_cu12", "12.9.79", "cuda_runtime", {"cudart12"});
}

cuload::library_info runtime(const search_path& paths = search_path::defaults()) {
  return chosen(plan_of(paths, request{}.cuda(12).need("cudart")), "cudart");
}

}  // namespace

TEST_CASE("each source outranks those after it") {
  search_path paths = search_path::defaults();
  const auto expect = [&](const std::string& path, const std::string& source) {
    CHECK(runtime(paths).path == path);
    CHECK(to_string(runtime(paths).source) == source);
  };
  set_variable("PYTHONUSERBASE", at("user"));
  expect(put_runtime(at(on_windows ? "user/Python312/site-packages" : "user/" + site)),
         "user-site");
  set_variable("CUDA_PATH_V12_9", at("versioned"));
  expect(put("cudart12", at("versioned/" + lib)), "toolkit");
  set_variable("CUDA_HOME", at("toolkit"));
  expect(put("cudart12", at("toolkit/" + lib)), "toolkit");
  set_variable(on_windows ? "PATH" : "LD_LIBRARY_PATH", at("loader"));
  expect(put("cudart12", at("loader")), "loader-path");
  set_variable("CONDA_PREFIX", at("conda"));
  expect(put("cudart12", at(on_windows ? "conda/Library/bin" : "conda/lib")), "conda");
  expect(put_runtime(at("conda/" + site)), "site-packages");
  set_variable("VIRTUAL_ENV", at("venv"));
  expect(put_runtime(at("venv/" + site)), "site-packages");
  set_variable("PYTHONPATH", at("python"));
  expect(put_runtime(at("python")), "site-packages");
  set_variable("RUNFILES_DIR", at("runfiles"));
  expect(put_runtime(at("runfiles/pypi_runtime/site-packages")), "site-packages");
  paths.prepend_site_packages({"", at("named")});
  expect(put_runtime(at("named")), "site-packages");
  paths.prepend(at("caller"));
  expect(put("cudart12", at("caller")), "caller");
  set_variable("CULOAD_PATH", at("listed"));
  expect(put("cudart12", at("listed")), "override");
  set_variable("CULOAD_LIBRARY_CUDART", put("cudart12", at("one")));
  expect(put("cudart12", at("one")), "override");
  paths.remove(cuload::source::override);
  expect(put("cudart12", at("caller")), "caller");
}

TEST_CASE("an override names one file, and nothing else is tried") {
  set_variable("CULOAD_PATH", parent(put("cudart12", at("good"))));
  set_variable("CULOAD_LIBRARY_CUDART", put("cudart13", at("other")));
  const cuload::failure wrong =
      failure_of(search_path::defaults(), request{}.cuda(12).need("cudart"));
  CHECK(wrong.cause == "soname_mismatch");
  CHECK_HAS(wrong.message, "fix: point CULOAD_LIBRARY_CUDART");
  set_variable("CULOAD_LIBRARY_CUDART", at("absent"));
  CHECK(failure_of(search_path::defaults(), request{}.need("cudart")).cause == "unreadable");
}

TEST_CASE("a .pth file adds its folders, and its code is not run") {
  set_variable("VIRTUAL_ENV", at("venv"));
  write_file(at("venv/" + site + "/more.pth"),
             "\xEF\xBB\xBF# a comment\r\nimport os; os.abort()\r\n\r\n" + at("extra") + "\r\n");
  const std::string path = put_runtime(at("extra"));
  CHECK(runtime().path == path);
}

TEST_CASE("a module's own folder and tree can be searched by its address") {
  const std::string module = put("greeter", at("site-packages/package"));
  const auto greeter =
      load_from(directories({parent(module)}), request{}.need(name_of(module))).libraries()[0];
  const search_path own = search_path::beside(greeter.symbol("greeting"));
  const std::string wheel = put_runtime(at("site-packages"));
  CHECK(runtime(own).path == wheel);
  const std::string bundled = put("cudart12", parent(module));
  CHECK(runtime(own).path == bundled);
  CHECK(runtime(own).source == cuload::source::bundle);
}

TEST_CASE("the driver never comes from a wheel, a conda prefix or a toolkit") {
  set_variable("CUDA_HOME", parent(put("driver", at("toolkit"))));
  set_variable("CONDA_PREFIX", parent(put("driver", at("conda"))));
  const search_path paths = search_path::defaults().remove(cuload::source::system);
  CHECK(failure_of(paths, request{}.need("driver")).cause == "not_found");
}

TEST_CASE("the search stops once the plan is complete") {
  const cuload::plan plan =
      plan_of(sites({put_wheel(at("a"), "x", "1", "future", {"future"}), at("a"), at("b")}),
              request{}.need(name_of(standin("future"))));
  for (const cuload::searched_place& where : plan.searched()) CHECK(where.path != at("b"));
  CHECK(plan.libraries().size() == 1);
}

TEST_CASE("the look for a driver does not go through the places that cannot hold one") {
  put_runtime(at("first"));
  set_variable("VIRTUAL_ENV", at("venv"));
  put_runtime(at("venv/" + site));
  const std::string driver = put("driver", at("last"));
  const cuload::plan plan = plan_of(search_path::defaults()
                                        .remove(cuload::source::system)
                                        .prepend_site_packages(at("first"))
                                        .append(at("last")),
                                    request{}.cuda(12).need("cudart"));
  CHECK(chosen(plan, "driver").path == driver);
  std::multiset<std::string> searched;
  for (const cuload::searched_place& where : plan.searched()) searched.insert(where.path);
  CHECK(searched.count(at("first")) == 1);
  CHECK(searched.count(at("last")) == 1);
  CHECK(searched.count(at("venv/" + site)) == 0);
}

TEST_CASE("a failure lists every place, and folds a long list") {
  strings many;
  for (int i = 0; i < 500; ++i)
    many.push_back(parent(write_file(at("site" + std::to_string(i) + "/x"), "")));
  const cuload::failure lost = failure_of(search_path::defaults()
                                              .remove(cuload::source::system)
                                              .prepend_site_packages(many)
                                              .prepend(at("absent")),
                                          request{}.cuda(12).need("cusolver"));
  CHECK(lost.cause == "not_found");
  CHECK(lost.searched.size() > 500);
  CHECK(lost.message.size() < 2500);
  for (const std::string& part :
       strings{"cannot load cuSOLVER for CUDA 12: it was not found", name_of(standin("cusolver12")),
               at("absent") + "  does not exist", "497 more", "skipped: CONDA_PREFIX is not set",
               "fix: pip install nvidia-cusolver-cu12"}) {
    CHECK_HAS(lost.message, part);
  }
  set_variable("CONDA_PREFIX", at("conda"));
  CHECK_HAS(failure_of(search_path::defaults().remove(cuload::source::system),
                       request{}.cuda(12).need("cusolver"))
                .message,
            "fix: conda install -c conda-forge libcusolver cuda-version=12");
}
