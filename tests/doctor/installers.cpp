// A fix speaks the environment's own tool, and gets a package from where it came.
#include "support.hpp"

namespace {

/// Its one native file is empty.
void put_damaged(const std::string& name, const std::string& into = site()) {
  put_package(name, {"nvidia-cuda-runtime-cu12"},
              {{"fancy/_core.so", library_with_rpath({"libcudart.so.12"}, "")}}, into);
  write_file(join(into, "fancy/_core.so"), "");
}

/// Makes and activates the environment of a project. Returns its site-packages.
std::string put_project(const std::string& lock_file) {
  put_driver();
  write_file(at("app/pyproject.toml"), "dependencies = [\"Fancy>=1\"]\n");
  write_file(at("app/" + lock_file), "name = \"fancy\"\n");
  write_file(at("app/.venv/pyvenv.cfg"), "uv = 0.13.15\n");
  write_program(at("app/.venv/bin/python"), "#!/bin/sh\n");
  set_variable("VIRTUAL_ENV", at("app/.venv"));
  return at("app/.venv/lib/python3.12/site-packages");
}

void put_user_of(const std::string& soname, const std::string& into) {
  put_package("fancy-1.0", {},
              {{"fancy/_core.so", library_with_rpath({soname}, wheel_directories(".."))}}, into);
}

void put_pip_on_path() {
  set_variable("PATH", parent(write_program(at("tools/pip"), "#!/bin/sh\n")));
  set_variable("HOME", at("home"));
}

}  // namespace

TEST_CASE("in a project with a lock file, the fix is that project's own tool's") {
  const struct {
    const char* lock;
    std::string install;
    std::string restore;
  } tools[] = {{"uv.lock", "uv add --project ",
                "uv sync --project " + at("app") + " --inexact --reinstall-package fancy"},
               {"poetry.lock", "poetry -C ", "poetry -C " + at("app") + " install"},
               {"pdm.lock", "pdm add -p ", "pdm sync -p "}};
  for (const auto& tool : tools) {
    const std::string into = put_project(tool.lock);
    put_user_of("libcudart.so.12", into);
    check_has_all(only_problem()["fix"], {tool.install + at("app"), " nvidia-cuda-runtime-cu12"});
    put_damaged("fancy-1.0", into);
    check_says(only_problem()["fix"], tool.restore);
    write_file(at("app/") + tool.lock, "name = \"another\"\n");
    check_says(only_problem()["fix"], "uv pip install --python ");
    remove_path(at("app/") + tool.lock);
  }
}

TEST_CASE(
    "a package is restored from its URL or its index, and never asked for by a private name") {
  put_venv();
  const std::string restore = python() + " -m pip install --force-reinstall --no-deps ";
  put_damaged("fancy-1.0");
  const std::string origin = join(site(), "fancy-1.0.dist-info/direct_url.json");
  write_file(origin,
             R"({"archive_info": {}, "url": "https://example.com/fancy-1.0-py3-none-any.whl"})");
  CHECK(only_problem()["fix"] ==
        restore + "'fancy @ https://example.com/fancy-1.0-py3-none-any.whl'");
  write_file(
      origin,
      R"({"url":"ssh://git@example.com/all","subdirectory":"gpu","vcs_info":{"commit_id":"abc","vcs":"git"}})");
  CHECK(only_problem()["fix"] ==
        restore + "'fancy @ git+ssh://git@example.com/all@abc#subdirectory=gpu'");

  remove_path(parent(origin));
  put_damaged("fancy-1.0+corp");
  check_says(only_problem()["fix"], "reinstall fancy 1.0+corp from the index that it came from");
  remove_path(join(site(), "fancy-1.0+corp.dist-info"));
  put_damaged("xformers-0.0.27+cu121");
  check_has_all(only_problem()["fix"], {"--index-url ", "/whl/cu121 ", "xformers==0.0.27+cu121"});
}

TEST_CASE("the name of a package's metadata never becomes an installer's option") {
  put_venv();
  put_damaged("__index_url=x-1.0");
  const json problem = only_problem();
  CHECK_FALSE(has(problem["fix"], "pip"));
  check_says(problem["fix"], "no installer takes that name");
}

TEST_CASE("a tool that is gone from its wheel is restored, since installing would do nothing") {
  put_venv();
  put_package("nvidia_cuda_nvcc_cu12-12.9.86", {}, {{"nvidia/cuda_nvcc/bin/ptxas", "x"}});
  remove_path(join(site(), "nvidia/cuda_nvcc/bin/ptxas"));
  CHECK_HAS(run("bin/cuload", {"find", "ptxas", "--cuda", "12"}).text,
            "--force-reinstall --no-deps nvidia-cuda-nvcc-cu12==12.9.86");
}

TEST_CASE("a program with no environment gets wheels in a directory, which cuload run is told of") {
  put_driver();
  put_pip_on_path();
  const std::string program = put_program({"libcudart.so.12"}, "");
  const json problem = only_problem({"--for", program});
  const std::string directory = at("home/.local/share/cuload/") + name_of(program);
  CHECK(problem["fix"] ==
        "pip install --upgrade --target " + directory + " nvidia-cuda-runtime-cu12");
  check_has_all(problem["next_step"], {"cuload run --for ", "--site-packages " + directory});
  remove_path(at("tools/pip"));
  check_says(only_problem({"--for", program})["fix"], "install the wheel nvidia-cuda-runtime-cu12");
}

TEST_CASE("pip is not told to change a Python that the system manages") {
  put_driver();
  put_pip_on_path();
  write_program(at("usr/bin/python3"), "#!/bin/sh\n");
  write_file(at("usr/lib/python3.12/EXTERNALLY-MANAGED"), "");
  write_file(at("usr/lib/python3.12/os.py"), "");
  put_user_of("libcudart.so.12", at("usr/lib/python3.12/site-packages"));
  const json problem = only_problem({"--site-packages", at("usr/lib/python3.12/site-packages")});
  check_says(problem["fix"], "pip install --upgrade --target ");
  check_says(problem["next_step"], "--site-packages " + at("home"));
}

TEST_CASE("a conda program gets any library from its prefix's own channel") {
  put_driver();
  set_variable("CONDA_PREFIX", at("conda"));
  write_file(at("conda/conda-meta/history"), "# cmd: /opt/bin/micromamba create\n");
  write_file(
      at("conda/conda-meta/cuda-cudart-12.9.79-0.json"),
      R"({"channel": "https://example.com/nvidia/label/cuda-12.9.1/linux-64", "subdir": "linux-64"})");
  write_file(at("conda/conda-meta/images-2.1-0.json"),
             R"({"depends": ["cuda-version >=12.9,<13"], "files": ["lib/libimages.so"]})");
  write_file(at("conda/lib/libimages.so"),
             library_with_rpath({"libnppc.so.12", "libnppig.so.12"}, "$ORIGIN"));
  const json problem = only_problem();
  CHECK(problem["fix"] ==
        "micromamba install -y -p " + at("conda") +
            " -c https://example.com/nvidia/label/cuda-12.9.1 libnpp cuda-version=12");
  CHECK(problem["next_step"].is_null());
}

TEST_CASE("pixi is never told to upgrade, which takes no specifier and no indirect dependency") {
  put_driver();
  const std::string prefix = at("work/.pixi/envs/default");
  write_file(join(prefix, "conda-meta/history"), "");
  write_program(join(prefix, "bin/python"), "#!/bin/sh\n");
  set_variable("CONDA_PREFIX", prefix);
  const std::string into = join(prefix, "lib/python3.12/site-packages");
  const auto library = [](const std::string& function) {
    return shared_object("void " + function + "(void) {}",
                         {"-Wl,--default-symver,-soname,libcurand.so.10"});
  };
  const std::string path =
      write_file(join(into, "nvidia/curand/lib/libcurand.so.10"), library("newer"));
  put_package("fancy-1.0", {"nvidia-curand-cu12>=10.1"},
              {{"fancy/_core.so", shared_object("void newer(void); void f(void) { newer(); }",
                                                {path, "-Wl,-rpath," + parent(path)})}},
              into);
  put_package("nvidia_curand_cu12-10.3.2.106", {},
              {{"nvidia/curand/lib/libcurand.so.10", library("older")}}, into);
  CHECK(only_problem()["fix"] ==
        "pixi add --manifest-path " + at("work") + " --pypi 'nvidia-curand-cu12>10.3.2.106'");
}
