// What --for takes besides a package: a directory, an executable and a command.
#include "support.hpp"

namespace {

std::string put_healthy_app() {
  put("cudart12", at("app/lib"));
  return put_program({"libcudart.so.12"}, "$ORIGIN/../lib:" + std::string(4000, 'x'),
                     "app/bin/large");
}

/// Not the machine's, as its size shows.
std::string put_other_driver(const std::string& directory) {
  return write_file(join(directory, "libcuda.so.1"), read_file(standin("driver")) + "older");
}

}  // namespace

TEST_CASE("a directory's bad file is found in any subdirectory, and in any executable") {
  put_driver();
  set_variable("PATH", "/usr/bin:/bin");  // a Python of the user's may have NVIDIA's wheels
  put_healthy_app();
  const strings options = {"--for", at("app")};
  CHECK(doctor(options)["programs"][0]["verdict"] == "ok");
  const std::string bad = library_with_rpath({"libcudart.so.12", "libcublas.so.12"}, "");
  for (const char* place : {"app/plugin-1.0/libbad.so", "app/.libs/libbad.so",
                            "app/a/b/c/d/e/f/g/h/i/j/k/bad.plugin"}) {
    const std::string path = write_file(at(place), bad);
    check_says(only_problem(options)["message"], "it needs cuBLAS");
    remove_path(path);
  }
  put_program({"libcufft.so.11"}, "", "app/bin/small");
  link("..", at("app/bin/loop"));
  check_says(only_problem(options)["message"], "it needs cuFFT");
}

TEST_CASE("a file with no use for CUDA is not called ok") {
  put_driver();
  const json report = looking_doctor({"--for", "/bin/ls"});
  CHECK(report["programs"][0]["verdict"] == "unknown");
  CHECK_FALSE(has(text(report["summary"]), "no problem found"));
}

TEST_CASE("--for takes a command on PATH, and says what to do with a script") {
  put_driver();
  const std::string program = put_healthy_app();
  put_script("app/bin/wrapper", "large");
  set_variable("PATH", parent(program) + ":/usr/bin");
  CHECK(program_in(doctor({"--for", "large"}), program)["verdict"] == "ok");
  CHECK_HAS(run("bin/cuload", {"doctor", "--for", "wrapper"}).text, "cuload doctor -- wrapper");
}

TEST_CASE("--for takes a directory of NVIDIA's own libraries") {
  put_driver();
  put_solver(at("toolkit/lib64"), 12);
  CHECK(doctor({"--for", at("toolkit")})["installs"][0]["cuda"] == 12);
  write_file(at("toolkit/lib64/libcusparse.so.12"), "");
  check_says(doctor({"--for", at("toolkit")})["problems"].at(0)["message"], "is empty");
}

TEST_CASE("a program that another loader starts is said to be one") {
  put_driver();
  tiny::elf_file file;
  file.interpreter = write_file(at("ld-other.so"), "");
  file.needed = {"libcudart.so.12"};
  const std::string program = write_program(at("app"), tiny::bytes_of(file));
  check_says(doctor({"--for", program})["programs"][0]["reason"],
             "is started by " + file.interpreter);
}

TEST_CASE("a driver on a program's RPATH is a problem, unless it is the machine's") {
  put_driver();
  const std::string program = put_healthy_app();
  link(at("driver/libcuda.so.1"), at("app/lib/libcuda.so.1"));
  CHECK(doctor({"--for", program})["ok"] == true);
  remove_path(at("app/lib/libcuda.so.1"));
  const std::string driver = put_other_driver(at("app/lib"));
  CHECK(only_problem({"--for", program})["fix"] == "rm " + driver);
}

TEST_CASE("a program of PyInstaller's finds what is in _internal, and so also a driver there") {
  put_driver();
  const std::string program = put_program({}, "", "dist/app");
  write_file(at("dist/_internal/base_library.zip"), "");
  put("cudart12", at("dist/_internal"));
  write_file(at("dist/_internal/fancy/_core.so"), library_with_runpath({"libcudart.so.12"}, ""));
  for (const std::string& target : {program, at("dist")})
    CHECK(doctor({"--for", target})["programs"][0]["verdict"] == "ok");
  const std::string driver = put_other_driver(at("dist/_internal"));
  for (const std::string& target : {program, at("dist")})
    CHECK(only_problem({"--for", target})["fix"] == "rm " + driver);
}

TEST_CASE("where memory runs out, the doctor and run name the limit") {
  const active_venv env;
  const auto limited = [](const std::string& words) {
    return run("/bin/sh",
               {"-c", "ulimit -v 40960; exec \"$0\" " + words + " 2>&1", build_path("bin/cuload")});
  };
  if (limited("--version").status != 0) skip("a sanitizer needs more address space");
  const std::string library = library_with_runpath({"libcudart.so.12"}, "$ORIGIN");
  for (int count = 0; count < 2000; ++count) {
    const std::string name = "package" + std::to_string(count);
    env.add(name + "-1.0", {}, {{name + "/_core.so", library}});
  }
  for (const char* words : {"doctor --static --no-gpu", "run -- true"}) {
    const outcome ended = limited(words);
    CHECK(ended.status == 1);
    check_says(ended.text, "ran out of memory, which ulimit keeps to 40 MiB");
  }
}

TEST_CASE("a script stands for the wheel that has installed it") {
  const active_venv env;
  env.add("fancy-1.0", {},
          {{"fancy/_core.so", library_with_runpath({"libcudart.so.12"}, wheel_directories(".."))},
           {"../../../bin/fancy-train", "#!/usr/bin/python3\n"}});
  CHECK(doctor({"--for", env.prefix + "/bin/fancy-train"})["programs"][0]["name"] == "fancy");
  const outcome other = run("bin/cuload", {"doctor", "--for", put_script("start", "exit")});
  check_has_all(other.text, {"is a script", "cuload doctor -- " + at("start")});
}

TEST_CASE("a package that only its extras tie to a framework stands for that") {
  const active_venv env;
  env.add_torch("2.9.0", "run");
  env.add("models-1.0", {"torch>=2; extra == 'torch'"}, {{"models/__init__.py", ""}});
  CHECK(doctor({"--for", "models"})["programs"][0]["name"] == "torch");
}

TEST_CASE("a conda package in pure Python stands for those for CUDA that it depends on") {
  put_driver();
  write_file(at("conda/conda-meta/front-1.0-py_0.json"), R"({"depends": ["libengine >=1"]})");
  write_file(at("conda/conda-meta/libengine-1.0-cuda126_0.json"),
             R"({"depends": ["cuda-version >=12.6,<13"], "files": ["lib/libengine.so"]})");
  write_file(at("conda/lib/libengine.so"), library_with_rpath({"libcudart.so.12"}, "$ORIGIN"));
  set_variable("CONDA_PREFIX", at("conda"));
  CHECK(only_problem({"--for", "front"})["program"] == "libengine");
}

TEST_CASE("a named wheel whose description speaks of CUDA, and that has none, is for the CPU") {
  const active_venv env;
  env.add("llama-1.0", {}, {{"llama/libllama.so", shared_object("")}});
  check_says(run("bin/cuload", {"doctor", "--for", "llama"}).text, "nothing in \"llama\" uses");
  const std::string metadata = env.site + "/llama-1.0.dist-info/METADATA";
  write_file(metadata, read_file(metadata) + "\nTo build it with cuBLAS, set CMAKE_ARGS.\n");
  check_says(only_problem({"--for", "llama"})["message"], "this build has no CUDA");
}
