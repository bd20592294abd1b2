// Where the search looks.
#include "support/support.hpp"

namespace {

// Below a Python prefix, and below a toolkit.
const std::string site = on_windows ? "Lib/site-packages" : "lib/python3.12/site-packages";
const std::string lib = on_windows ? "bin" : "lib64";

std::string put_cudart(const std::string& directory) {
  return put_cudart_wheel(directory, "12.9.79");
}

cuload::library_info chosen_cudart(const search_path& paths = search_path::defaults()) {
  return chosen(plan_of(paths, request{}.cuda(12).need("cudart")), "cudart");
}

}  // namespace

TEST_CASE("each source takes priority over those after it") {
  // From the last source to the first: each new copy must be chosen over all those before it.
  search_path paths = search_path::defaults();
  const auto expect = [&](const std::string& path, const std::string& source) {
    CHECK(chosen_cudart(paths).path == path);
    CHECK(to_string(chosen_cudart(paths).source) == source);
  };
  set_variable("PYTHONUSERBASE", at("user"));
  expect(put_cudart(at(on_windows ? "user/Python312/site-packages" : "user/" + site)), "user-site");
  set_variable("CUDA_PATH_V12_9", at("versioned"));
  expect(put("cudart12", at("versioned/" + lib)), "toolkit");
  set_variable("CUDA_HOME", at("toolkit"));
  expect(put("cudart12", at("toolkit/" + lib)), "toolkit");
  set_variable(on_windows ? "PATH" : "LD_LIBRARY_PATH", at("loader"));
  expect(put("cudart12", at("loader")), "loader-path");
  set_variable("CONDA_PREFIX", at("conda"));
  expect(put("cudart12", at(on_windows ? "conda/Library/bin" : "conda/lib")), "conda");
  expect(put_cudart(at("conda/" + site)), "site-packages");
  set_variable("VIRTUAL_ENV", at("venv"));
  expect(put_cudart(at("venv/" + site)), "site-packages");
  set_variable("PYTHONPATH", at("python"));
  expect(put_cudart(at("python")), "site-packages");
  set_variable("RUNFILES_DIR", at("runfiles"));
  expect(put_cudart(at("runfiles/pypi_runtime/site-packages")), "site-packages");
  paths.prepend_site_packages({"", at("named")});
  expect(put_cudart(at("named")), "site-packages");
  paths.prepend(at("caller"));
  expect(put("cudart12", at("caller")), "caller");
  set_variable("CULOAD_PATH", at("listed"));
  expect(put("cudart12", at("listed")), "override");
  set_variable("CULOAD_LIBRARY_CUDART", put("cudart12", at("one")));
  expect(put("cudart12", at("one")), "override");
  paths.remove(cuload::source::override);
  expect(put("cudart12", at("caller")), "caller");
}

TEST_CASE("an override variable names one file, and nothing else is tried") {
  set_variable("CULOAD_PATH", parent(put("cudart12", at("good"))));
  set_variable("CULOAD_LIBRARY_CUDART", put("cudart13", at("other")));
  const cuload::failure failure =
      failure_of(search_path::defaults(), request{}.cuda(12).need("cudart"));
  CHECK(failure.cause == "soname_mismatch");
  CHECK_HAS(failure.message, "fix: point CULOAD_LIBRARY_CUDART");
  set_variable("CULOAD_LIBRARY_CUDART", at("absent"));
  CHECK(failure_of(search_path::defaults(), request{}.need("cudart")).cause == "unreadable");
}

TEST_CASE("a .pth file adds its directories, and its code is not run") {
  set_variable("VIRTUAL_ENV", at("venv"));
  write_file(at("venv/" + site + "/more.pth"),
             "\xEF\xBB\xBF# a comment\r\nimport os; os.abort()\r\n\r\n" + at("extra") + "\r\n");
  const std::string path = put_cudart(at("extra"));
  CHECK(chosen_cudart().path == path);
}

TEST_CASE("a .pth file's addsitedir adds a site with its own .pth files, and no circle") {
  const auto literal = [](const std::string& path) {
    std::string text = "\"";
    for (const char c : path)
      text += c == '\\' || c == '\'' ? std::string{'\\', c} : std::string{c};
    return text + '"';
  };
  set_variable("VIRTUAL_ENV", at("venv"));
  const std::string own = at("venv/" + site);
  const std::string overlay = at("it's; (here)");
  put_cudart(at("conditional"));
  write_file(join(own, "overlay.pth"), "import site; False and site.addsitedir(" +
                                           literal(at("conditional")) + "); site.addsitedir(" +
                                           literal(own) + "); site.addsitedir(" + literal(overlay) +
                                           ")");
  write_file(join(overlay, "more.pth"), "import site;site.addsitedir(r'" + at("deep") +
                                            "'); site.addsitedir(" + literal(own) + ")\r\n");
  const std::string deep = put_cudart(at("deep"));
  CHECK(chosen_cudart().path == deep);
  const std::string nearer = put_cudart(overlay);
  CHECK(chosen_cudart().path == nearer);

  std::string bytes = literal(at("a"));
  bytes.insert(bytes.size() - 1, "\\xc3\\xa9");
  write_file(join(own, "overlay.pth"),
             "import site; site.addsitedir(__import__(\"os\").fsdecode(b" + bytes + "))");
  const std::string decoded = put_cudart(at("a\xc3\xa9"));
  CHECK(chosen_cudart().path == decoded);
}

TEST_CASE("a long .pth file is followed to its end, and one past the limit is refused") {
  set_variable("VIRTUAL_ENV", at("venv"));
  const std::string path = put_cudart(at("extra"));
  const auto write_pth = [](int absent, int repeats) {
    std::string text;
    for (int i = 0; i < absent * repeats; ++i) text += "absent" + std::to_string(i % absent) + '\n';
    write_file(at("venv/" + site + "/more.pth"), text + at("extra"));
  };
  write_pth(2000, 60);
  CHECK(chosen_cudart().path == path);
  write_pth(100'001, 1);
  CHECK_HAS(failure_of(search_path::defaults(), request{}.need("cudart")).message, "100");
}

TEST_CASE("beside searches a module's own directory, then its site-packages") {
  const std::string module = put("greeter", at("site-packages/package"));
  const cuload::loaded_set set =
      load_from(directories({parent(module)}), request{}.need(name_of(module)));
  const search_path beside_module = search_path::beside(set.libraries()[0].symbol("greeting"));
  const std::string wheel = put_cudart(at("site-packages"));
  CHECK(chosen_cudart(beside_module).path == wheel);
  const std::string bundled = put("cudart12", parent(module));
  CHECK(chosen_cudart(beside_module).path == bundled);
  CHECK(chosen_cudart(beside_module).source == cuload::source::bundle);
}

TEST_CASE("the driver never comes from a wheel, a conda prefix or a toolkit") {
  set_variable("CUDA_HOME", parent(put("driver", at("toolkit"))));
  set_variable("CONDA_PREFIX", parent(put("driver", at("conda"))));
  CHECK(failure_of(defaults_without_system(), request{}.need("driver")).cause == "not_found");
}

TEST_CASE("the search stops once the plan is complete") {
  const std::string library = put_wheel(at("a"), "x", "1", "future", {"future"});
  const search_path paths = sites({library, at("a"), at("b")});
  const cuload::plan plan = plan_of(paths, request{}.need(name_of(library)));
  for (const cuload::searched_place& location : plan.searched()) CHECK(location.path != at("b"));
  CHECK(plan.libraries().size() == 1);
}

TEST_CASE("the search for a driver skips the locations that cannot contain one") {
  put_cudart(at("first"));
  set_variable("VIRTUAL_ENV", at("venv"));
  put_cudart(at("venv/" + site));
  const std::string driver = put("driver", at("last"));
  const search_path paths =
      defaults_without_system().prepend_site_packages(at("first")).append(at("last"));
  const cuload::plan plan = plan_of(paths, request{}.cuda(12).need("cudart"));
  CHECK(chosen(plan, "driver").path == driver);
  std::multiset<std::string> searched;
  for (const cuload::searched_place& location : plan.searched()) searched.insert(location.path);
  CHECK(searched.count(at("first")) == 1);
  CHECK(searched.count(at("last")) == 1);
  CHECK(searched.count(at("venv/" + site)) == 0);
}

TEST_CASE("a failure records every search location, and its message shortens the list") {
  strings many;
  for (int i = 0; i < 500; ++i) {
    const std::string directory = at("site" + std::to_string(i));
    write_file(join(directory, "x"), "");
    many.push_back(directory);
  }
  const search_path paths =
      defaults_without_system().prepend_site_packages(many).prepend(at("absent"));
  const request requested = request{}.cuda(12).need("cusolver");
  const cuload::failure failure = failure_of(paths, requested);
  CHECK(failure.cause == "not_found");
  CHECK(failure.searched.size() > 500);
  CHECK(failure.message.size() < 2500);
  check_has_all(failure.message,
                {"cannot load cuSOLVER for CUDA 12: it was not found", standin_name("cusolver12"),
                 at("absent") + "  does not exist", "and 499 more",
                 "conda (CONDA_PREFIX is not set)", "fix: pip install nvidia-cusolver-cu12"});

  set_variable("CONDA_PREFIX", at("conda"));
  CHECK_HAS(failure_of(defaults_without_system(), requested).message,
            "fix: conda install -c conda-forge libcusolver cuda-version=12");
}
