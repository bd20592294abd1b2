// The doctor judges a wheel that is not installed, and any program for machines that it is not on.
#include "support.hpp"

namespace {

/// Zips these files into a wheel, with Python's own module. `name` is as in "fancy_cu12-1.0".
std::string put_wheel_file(const std::string& name, const strings& requirements,
                           const std::vector<package_file>& files,
                           const std::string& tag = "manylinux_2_28_x86_64") {
  static int count = 0;
  const std::string tree = at("tree" + std::to_string(++count));
  put_package(name, requirements, files, tree);
  const std::string path = at(name + "-py3-none-" + tag + ".whl");
  strings arguments = {"-m", "zipfile", "-c", path};
  for (const std::string& entry : files_in(tree)) arguments.push_back(entry);
  if (run(system_python, arguments).status != 0) skip("it needs Python");
  return path;
}

json report_on(const std::string& wheel, strings options = {}) {
  set_variable("PATH", parent(system_python));
  options.insert(options.end(), {"--for", wheel});
  return looking_doctor(options);
}

package_file extension(const strings& needed, const std::string& runpath) {
  return {"fancy/_core.so", library_with_runpath(needed, runpath)};
}

constexpr const char* to_cublas = "$ORIGIN/../nvidia/cublas/lib";

}  // namespace

TEST_CASE("a wheel passes if it requires and reaches its libraries, and none of its code runs") {
  const package_file code = {"fancy/__init__.py", "open('" + at("ran") + "', 'w').write('x')"};
  set_variable("TMPDIR", parent(write_file(at("tmp/other"), "")));
  const json report =
      report_on(put_wheel_file("fancy-1.0", {"nvidia-cublas-cu12"},
                               {extension({"libcublas.so.12", "libcuda.so.1"}, to_cublas), code}));
  CHECK(report["programs"][0]["verdict"] == "ok");
  CHECK(report["support"] ==
        "It has no kernels of its own, and needs driver 525 or later (CUDA 12).");
  CHECK(read_file(at("ran")).empty());
  CHECK(files_in(at("tmp")).size() == 1);
}

TEST_CASE(
    "a library that a wheel links and does not require is a problem, whatever the machine has") {
  set_variable("LD_LIBRARY_PATH",
               parent(write_file(at("toolkit/libnppc.so.12"), library_with_runpath({}, ""))));
  const json problem = only_problem_in(
      report_on(put_wheel_file("fancy-1.0", {"nvidia-cublas-cu12"},
                               {extension({"libcublas.so.12", "libnppc.so.12"}, to_cublas)})));
  check_says(problem["message"],
             "fancy: fancy/_core.so links NPP, and the wheel requires no package");
  check_says(problem["fix"], "add \"nvidia-npp-cu12\" to the dependencies");
  check_says(problem["next_step"], "'-Wl,-rpath,$ORIGIN/../nvidia/npp/lib'");
}

TEST_CASE("a run path whose $ORIGIN was eaten, or that is one level off, leads nowhere") {
  const auto problem_with = [](const std::string& runpath) {
    return only_problem_in(report_on(put_wheel_file("fancy-1.0", {"nvidia-cublas-cu12"},
                                                    {extension({"libcublas.so.12"}, runpath)})));
  };
  check_says(problem_with("/../../nvidia/cublas/lib")["message"], "has eaten $ORIGIN");
  check_says(problem_with("$ORIGIN/../../nvidia/cublas/lib")["fix"],
             std::string("-rpath,") + to_cublas);
}

TEST_CASE("a wheel's own code, or its framework, may load a library for it") {
  const package_file file = extension({"libcublas.so.12"}, "");
  const auto verdict = [](const strings& requirements, const std::vector<package_file>& files) {
    return report_on(put_wheel_file("fancy-1.0", requirements, files))["programs"][0]["verdict"];
  };
  CHECK(verdict({"torch"}, {file}) == "ok");
  CHECK(verdict({"nvidia-cublas-cu12"},
                {file, {"fancy/__init__.py", "import nvidia.cublas; CDLL(path)"}}) == "ok");
  CHECK(verdict({"nvidia-cublas-cu12"}, {file, {"fancy/__init__.py", "CDLL(path)"}}) == "unknown");
  CHECK(verdict({"libother-cu12"}, {file}) == "unknown");
}

TEST_CASE("a wheel that is labelled for one CUDA must not link another") {
  for (const char* name : {"fancy_cu12-1.0", "fancy-1.0+cu128"}) {
    check_says(only_problem_in(report_on(
                   put_wheel_file(name, {}, {extension({"libcudart.so.13"}, "")})))["message"],
               "it is labelled for CUDA 12, and fancy/_core.so links CUDA 13");
  }
}

TEST_CASE("a wheel must bring no driver, and no way to a stub") {
  tiny::elf_file driver;
  driver.needed = {"libc.so.6"};
  for (const char* name : {"libcuda.so.1", "libcuda-0a1b2c3d.so.575.57.08"}) {
    driver.soname = name;
    const json problem = only_problem_in(
        report_on(put_wheel_file("fancy-1.0", {},
                                 {extension({name}, "$ORIGIN/../fancy.libs"),
                                  {std::string("fancy.libs/") + name, tiny::bytes_of(driver)}})));
    check_says(problem["message"], "error 803");
    check_says(problem["fix"], "auditwheel repair --exclude libcuda.so.1");
  }
  check_says(only_problem_in(report_on(put_wheel_file(
                 "fancy-1.0", {},
                 {extension({"libcuda.so.1"}, "/usr/local/cuda/lib64/stubs")})))["message"],
             "error 34");
}

TEST_CASE("a wheel's GPUs are listed, and code for one GPU alone or only new PTX is warned of") {
  const auto with = [](const std::string& code, const strings& options = {}) {
    return report_on(put_wheel_file("fancy-1.0", {}, {{"fancy/_core.so", with_kernels(code)}}),
                     options);
  };
  check_says(with("80")["support"], "It runs on compute capability 8.0, 8.6, 8.9 with ");
  CHECK(with("80", {"--strict"})["ok"] == true);
  check_says(with("100a")["warnings"].at(0), "it has code only for 10.0");
  check_says(with("ptx_only")["warnings"].at(0), "it has only PTX");
  CHECK(with("ptx_only", {"--strict"})["ok"] == false);
  const json problem = only_problem_in(with("80", {"--device", "8.6,9.0"}));
  check_has_all(problem["message"], {"cannot run fancy/_core.so", "no code for sm_90"});
  check_says(problem["fix"], "-gencode");
}

TEST_CASE("a wheel for another platform is unknown") {
  const json report = report_on(put_wheel_file(
      "fancy-1.0", {}, {{"fancy/_core.pyd", "MZ" + std::string(200, '\0')}}, "win_amd64"));
  check_says(report["programs"][0]["reason"], "it is for win_amd64");
}

TEST_CASE(
    "a damaged archive, a member that leads out, and a huge one are refused, and leave nothing") {
  const std::string whole =
      read_file(put_wheel_file("fancy-1.0", {}, {{"fancy/data.txt", std::string(9000, 'x')}}));
  set_variable("PATH", parent(system_python));
  set_variable("TMPDIR", parent(write_file(at("tmp/other"), "")));
  const auto refusal_of = [](const std::string& path) {
    const outcome result = run("bin/cuload", {"doctor", "--for", path});
    CHECK(result.status == 2);
    CHECK(files_in(at("tmp")).size() == 1);
    return result.text;
  };
  const auto made_by = [](const std::string& code) {
    const std::string script =
        "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w') as z:\n  "
        "z.writestr('a-1.dist-info/METADATA', 'x')\n  " +
        code;
    REQUIRE(run(system_python, {write_file(at("make.py"), script), at("made.whl")}).status == 0);
    return at("made.whl");
  };
  check_says(refusal_of(write_file(at("cut.whl"), whole.substr(0, whole.size() / 2))),
             "not a zip file");
  check_says(refusal_of(made_by("z.writestr('a/b.txt', 'x'); z.filelist[1].CRC += 1")), "CRC");
  check_says(refusal_of(made_by("z.writestr('a/../../b.so', 'x')")), "leads out of its directory");
  check_says(refusal_of(made_by("z.writestr('a/b.so', 'x'); z.filelist[1].file_size = 1 << 40")),
             "more than 32 GiB");
  check_says(refusal_of(at("absent.whl")), "No such file");
}

TEST_CASE("an environment is judged for a fleet, on a machine with no driver") {
  put_venv();
  unset_variable("LD_LIBRARY_PATH");
  put_cudart_wheel(site(), "12.9.79");
  put_package("older-1.0", {}, {{"older/_C.so", with_kernels("80")}});
  put_extension("plain", {"libcudart.so.12"});
  CHECK(doctor({"--device", "8.0", "--driver-cuda", "13.0"})["ok"] == true);
  const json report = doctor({"--device", "8.0,9.0"});
  CHECK(program_in(report, "older")["by_device"] == json({"ok", "no_code"}));
  check_has_all(report["summary"],
                {"         8.0  9.0\n", "  older  ok   no code\n", "  plain  ok   ok\n"});
  CHECK(program_in(doctor({"--device", "8.0", "--driver-cuda", "11.8"}), "plain")["by_device"][0] ==
        "old_driver");
  check_says(doctor({"--for", "plain", "--device", "12.0", "--driver-cuda", "12.2"})["summary"],
             "needs a driver for CUDA 12.8");
  CHECK(run("bin/cuload", {"doctor", "--device", "8,6"}).status == 2);
}

TEST_CASE("--strict fails on a warning, on unknown, and where nothing was checked") {
  put_venv();
  put_cudart_wheel(site(), "12.9.79");
  CHECK(doctor()["ok"] == true);
  check_says(only_problem({"--strict"})["message"], "no package that uses CUDA was checked");
  put_extension("fancy", {"libcudart.so.12"});
  CHECK(doctor({"--strict"})["ok"] == true);
  put_extension("fancy", {"libcudart.so.12"}, {"nvidia-cuda-runtime-cu12==12.8.90"});
  CHECK(only_problem({"--strict"})["cause"] == "strict");
  check_says(only_problem({"--strict", "--for", "/bin/ls"})["message"], "could not be judged");
}

TEST_CASE("an extension must not allow a release of its framework that is for another CUDA") {
  const auto with = [](const std::string& requirement) {
    return report_on(put_wheel_file("fancy-1.0", {requirement},
                                    {extension({"libc10.so", "libcudart.so.12"}, "")}));
  };
  CHECK(with("torch==2.4.1")["ok"] == true);
  check_says(only_problem_in(with("torch>=2.4.1"))["fix"], "2.10.0 or older");
}
