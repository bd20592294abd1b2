// cuload run. The system loader is the judge.
#include <csignal>

#include "support/running.hpp"

namespace {

using files = std::set<std::string>;

/// Requires that it succeeds.
files files_under_run(const strings& options, const strings& command) {
  const outcome done = run_under(options, command);
  REQUIRE_MESSAGE(done.status == 0, json(options).dump(), json(command).dump(), done.text);
  return cuda_files_in(done.text);
}

/// An environment whose package "broken" gets an nvJitLink that is too old, from LD_LIBRARY_PATH.
struct shadowed_environment : real_venv {
  shadowed_environment() : real_venv("a") {
    add_package("broken", {"libcusparse.so.12", "libnvJitLink.so.12"});
    own = {put_wheel(site, "nvidia_cusparse_cu12", "12.5.10", "cusparse", {"cusparse12"}),
           put_wheel(site, "nvidia_nvjitlink_cu12", "12.9.86", "nvjitlink", {"nvjitlink12"})};
    old_linker = put("old_nvjitlink12", at("old"));
    set_variable("LD_LIBRARY_PATH", at("old"));
    REQUIRE(run(python, {script}).status != 0);
  }

  std::string script = python_script("use.py", "import broken");
  files own;
  std::string old_linker;
};

}  // namespace

TEST_CASE("run gives a program and its children the chosen file, even against a DT_RPATH") {
  const std::string own = real(put("cudart12", at("own")));
  const std::string better = real(put("cudart12", at("better")));
  const std::string program = put_program({"libcudart.so.12"}, at("own"));
  CHECK_HAS(run(program, {}).text, own);
  const strings options = {"--only", "--path", at("better")};
  for (const strings& command : {strings{program}, {"/bin/sh", "-c", "/bin/sh -c " + program}}) {
    const outcome done = run_under(options, command);
    CHECK_HAS(done.text, better);
    CHECK_FALSE(has(done.text, own));
  }
}

TEST_CASE(
    "run serves the environment's packages, and maps nothing that the program does not open") {
  put_venv();
  put_extension("fancy", {"libcudart.so.12", "libcublas.so.12"});
  const std::string cudart = real(put_cudart_wheel(site(), "12.9.79"));
  put_cublas_wheel(site(), "12.9.2.10");
  const std::string program = put_program({"libcudart.so.12"}, "");
  CHECK(run(program, {}).status != 0);
  const outcome done = run_under({}, {"/bin/sh", "-c", program});
  CHECK_HAS(done.text, cudart);
  CHECK_FALSE(has(done.text, "cublas"));
  CHECK_FALSE(has(done.text, "libcuda.so"));
}

TEST_CASE(
    "run becomes the program, so that its status and signals are its own, and leaves nothing") {
  const strings options = {"cudart", "--only", "--path", put_solver(at("a"), 12)};
  set_variable("TMPDIR", parent(write_file(at("tmp/mark"), "")));
  CHECK(run_under(options, {"/bin/sh", "-c", "exit 42"}).status == 42);
  CHECK(run_under(options, {"/bin/sh", "-c", "kill -TERM $$"}).status == 128 + SIGTERM);
  CHECK(run_under(options, {"/bin/echo", "--json", "-v", "--", "a b"}).text ==
        "--json -v -- a b\n");
  CHECK(run_under(options, {at("absent")}).status == 127);
  CHECK(run_under(options, {write_file(at("text"), "")}).status == 126);
  CHECK(files_in(at("tmp")).size() == 1);
  CHECK(files_in(at("home")).empty());
}

TEST_CASE("run cures a package however its Python is started") {
  const shadowed_environment a;
  const std::string train = python_script("a/bin/train", "import broken", "#!" + a.python);
  const std::string through_sh = python_script(
      "a/bin/long", "import broken", "#!/bin/sh\n'''exec' " + a.python + " \"$0\"\n' '''");
  for (const strings& command :
       {strings{a.python, a.script}, {train}, {through_sh}, {"env", "X=1", a.python, a.script}}) {
    CHECK(files_under_run({}, command) == a.own);
  }
  const std::string launcher =
      put_script("launch", "LD_LIBRARY_PATH=/mpi:$LD_LIBRARY_PATH " + train);
  CHECK(files_under_run({"--for", "broken", "--python", a.python}, {launcher}) == a.own);
  a.activate();
  CHECK(files_under_run({}, {launcher}) == a.own);
  CHECK(files_under_run({}, {"/bin/sh", "-c", "python " + a.script}) == a.own);
}

TEST_CASE("run cures a package that preloads its libraries before any file of its own") {
  const shadowed_environment a;
  write_file(
      join(a.site, "broken/__init__.py"),
      "import ctypes\nctypes.CDLL(__path__[0] + '/../nvidia/cusparse/lib/libcusparse.so.12')\n");
  REQUIRE(run(a.python, {a.script}).status != 0);
  CHECK(files_under_run({}, {a.python, a.script}) == a.own);
}

TEST_CASE("a cure is not forced on another package, or on a script that has cured itself") {
  const shadowed_environment a;
  a.add_package("healthy", {"libnvJitLink.so.12"});
  a.add_package("hopeless", {"libnvJitLink.so.12", "libcudnn.so.9"});
  write_file(join(a.site, "hopeless/__init__.py"),
             "import ctypes\nctypes.CDLL('libnvJitLink.so.12')\n");
  for (const std::string package : {"healthy", "hopeless"}) {
    CHECK(files_under_run({}, {a.python, python_script("other.py", "import " + package)}) ==
          files{a.old_linker});
  }
  CHECK_HAS(run_under({}, {a.python, a.script}).text, "hopeless has no compatible set");

  a.activate();
  const files toolkit = {put("cusparse12", at("toolkit")), put("nvjitlink12", at("toolkit"))};
  CHECK(files_under_run({}, {"env", "LD_LIBRARY_PATH=" + at("toolkit"), "python", a.script}) ==
        toolkit);
}

TEST_CASE("each of two broken packages gets its own copy of a SONAME that they share") {
  const real_venv a("a");
  for (const std::string cuda : {"12", "13"}) {
    a.add_package("user" + cuda, {"libcusparse.so.12", "libcudart.so." + cuda});
  }
  put_solver(at("a12"), 12);
  put_solver(at("a13"), 13);
  set_variable("CUDA_HOME", at("a12"));
  set_variable("CUDA_PATH", at("a13"));
  for (const std::string cuda : {"12", "13"}) {
    CHECK(files_under_run({}, {a.python, python_script("use.py", "import user" + cuda)}) ==
          files{at("a" + cuda + "/libcusparse.so.12"), at("a" + cuda + "/libcudart.so." + cuda),
                at("a" + cuda + "/libnvJitLink.so." + cuda)});
  }
  // Nothing says which of the two an unknown program is for.
  const std::string launcher = put_script("launch", put_program({"libcusparse.so.12"}, ""));
  CHECK(run_under({"--python", a.python}, {launcher}).status == 127);
}

TEST_CASE("a child in another environment keeps its own libraries, whatever is named") {
  const real_venv a("a");
  const real_venv b("b");
  a.add_package("fancy", {"libcudart.so.12"}, /*finds_wheels=*/false);
  b.add_package("fancy", {"libcudart.so.12"});
  const files both = {put_cudart_wheel(a.site, "12.1.105"), put_cudart_wheel(b.site, "12.9.79")};
  const std::string child = python_script("child.py", "import fancy");
  const std::string parent =
      python_script("parent.py", "import fancy\nsubprocess.run(['" + b.python + "', '" + child +
                                     "'], check=True)");
  for (const strings& options : {strings{}, {"--for", "fancy"}, {"cudart"}, {"--cuda", "12"}}) {
    CHECK(files_under_run(options, {a.python, parent}) == both);
  }
}

TEST_CASE(
    "another environment is not supplied with this one's wheels, since it may have a fallback") {
  const real_venv a("a");
  const real_venv b("b");
  a.add_package("fancy", {"libcudart.so.12"});
  b.add_package("fancy", {"libcudart.so.12"}, /*finds_wheels=*/false);
  const std::string of_a = put_cudart_wheel(a.site, "12.1.105");
  const std::string of_b = put_cudart_wheel(b.site, "12.9.79");
  a.activate();
  const std::string script =
      python_script("use.py", "try: import fancy\nexcept OSError: ctypes.CDLL('" + of_b + "')");
  CHECK(files_under_run({}, {"nice", b.python, script}) == files{of_b});
  // As `uv run --with` puts an environment of its own over a project's.
  const std::string over_a =
      python_script("over.py", "sys.path.insert(0, '" + a.site +
                                   "')\nimport fancy\nctypes.CDLL('libcudart.so.12')");
  CHECK(files_under_run({}, {"nice", b.python, over_a}) == files{of_a});
}

TEST_CASE("a package that may load its libraries itself, or shares a directory, keeps its files") {
  const real_venv a("a");
  const std::string wheel = put_cudart_wheel(a.site, "12.1.105");
  const std::string own = put("cudart12", at("opt"));
  a.add_package("fancy", {"libcudart.so.12"}, /*finds_wheels=*/false);
  write_file(join(a.site, "fancy/inner/_core.so"),
             library_with_runpath({"libcudart.so.12"}, at("opt")));
  const std::string inner =
      python_script("inner.py", "ctypes.CDLL('" + a.site + "/fancy/inner/_core.so')");
  const std::string script = python_script("use.py", "import fancy");
  CHECK(files_under_run({}, {a.python, script}) == files{wheel});
  CHECK(files_under_run({}, {a.python, inner}) == files{own});

  const std::string start = join(a.site, "fancy/__init__.py");
  write_file(start, "import ctypes\nctypes.CDLL('" + own + "')\n" + read_file(start));
  CHECK(files_under_run({}, {a.python, script}) == files{own});
}

TEST_CASE("a library that a script opens by path gets a dependency that it links with") {
  const shadowed_environment a;
  for (const char* part : {"broken", "broken-1.0.dist-info"}) remove_path(join(a.site, part));
  const std::string cusparse = join(a.site, "nvidia/cusparse/lib/libcusparse.so.12");
  CHECK(files_under_run(
            {}, {a.python, python_script("use.py", "ctypes.CDLL('" + cusparse + "')")}) == a.own);
  CHECK(files_under_run({},
                        {a.python, python_script("use.py", "ctypes.CDLL('libnvJitLink.so.12')")}) ==
        files{a.old_linker});
}

TEST_CASE("with --for, a faulty copy is kept from the packages that are imported first") {
  const shadowed_environment a;
  a.add_package("first", {"libnvJitLink.so.12"});
  CHECK(files_under_run({"--for", "broken"},
                        {a.python, python_script("use.py", "import first, broken")}) == a.own);
}

TEST_CASE("a missing name that several CUDA majors share is supplied only for its own major") {
  const real_venv a("a");
  a.add_package("fancy", {"libcudart.so.12"});
  const std::string cudart = put_cudart_wheel(a.site, "12.9.79");
  set_variable("CUDA_HOME", put_solver(at("cuda13"), 13));
  const std::string probe = "try: ctypes.CDLL('libcusparse.so.12')\nexcept OSError: pass";
  const auto hidden = [&](const std::string& code) {
    return strings{put_script("launch", a.python + ' ' + python_script("use.py", code))};
  };
  CHECK(files_under_run({}, hidden("import fancy\n" + probe)) == files{cudart});
  CHECK(files_under_run({}, hidden(probe)) ==
        files{at("cuda13/libcusparse.so.12"), at("cuda13/libnvJitLink.so.13")});
}

TEST_CASE("a name is not supplied where any rule of ld.so finds it") {
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  replace_directory("/etc");
  const auto files_of = [](const std::string& rpath, const std::string& first = "") {
    return files_under_run(
        {}, {put_script("launch", first + '\n' + put_program({"libcudart.so.12"}, rpath))});
  };
  const std::string own = put("cudart12", at("own"));
  CHECK(files_of("") == files{at("toolkit/libcudart.so.12")});
  CHECK(files_of("$ORIGIN/../own") == files{own});
  CHECK(files_of("", "export LD_LIBRARY_PATH='/absent;" + at("own") + "'") == files{own});
  CHECK(files_of("", "cd " + at("own") + "; export LD_LIBRARY_PATH=:") == files{own});
  const std::string tuned = put("cudart12", at("tuned/glibc-hwcaps/x86-64-v2"));
  CHECK(files_of(at("tuned")) == files{tuned});
  std::string foreign = read_file(own);
  foreign[EI_CLASS] = ELFCLASS32;
  CHECK(files_of(parent(write_file(at("lib32/libcudart.so.12"), foreign))) ==
        files{at("toolkit/libcudart.so.12")});
  for (const std::string format : {"new", "compat", "old"}) {
    CHECK(files_of("", "/sbin/ldconfig -i -X -c " + format + ' ' + at("own")) == files{own});
    remove_path("/etc/ld.so.cache");
  }
  const std::string opener = python_script("use.py", "ctypes.CDLL('libcudart.so.12'); sys.exit()");
  const outcome without_proc = run_under(
      {}, {put_script("launch",
                      "mount -t tmpfs none /proc; LD_DEBUG=files LD_LIBRARY_PATH=" + at("own") +
                          ' ' + system_python + ' ' + opener + "; umount /proc")});
  CHECK_HAS(without_proc.text, "calling init: " + own);
}

TEST_CASE("the driver is replaced only by name, or where the one that is found cannot work") {
  const shadowed_environment a;
  a.activate();
  set_kernel_module("575.57.08");
  const auto put_driver = [](const std::string& directory, const std::string& release) {
    const std::string path =
        write_file(at(directory + "/libcuda.so." + release), read_file(standin("driver")));
    link(name_of(path), at(directory + "/libcuda.so.1"));
    return path;
  };
  const std::string driver = put_driver("driver", "575.57.08");
  const std::string compat = put_driver("compat", "595.45.04");
  put_driver("stale", "535.104.05");
  const std::string script = python_script("use.py", "import broken\nctypes.CDLL('libcuda.so.1')");
  const std::string entry =
      put_script("entry", "LD_LIBRARY_PATH=" + at("compat") + ":$LD_LIBRARY_PATH python " + script);
  put_on_loader_path(at("driver"));
  CHECK(files_under_run({}, {entry}).count(compat) == 1);
  CHECK(files_under_run({"--for", "broken"}, {entry}).count(compat) == 1);
  CHECK(files_under_run({"--path", at("driver")}, {entry}).count(driver) == 1);
  put_on_loader_path(at("stale"));
  CHECK(files_under_run({}, {"python", script}).count(driver) == 1);
  CHECK(files_under_run({}, {entry}).count(compat) == 1);
}

TEST_CASE("a faulty driver in ld.so.cache is replaced, though a default directory has a good one") {
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  replace_directory("/etc");
  tiny::elf_file stub;
  stub.soname = "libcuda.so.1";
  const std::string faulty = write_file(at("stubs/libcuda.so.1"), tiny::bytes_of(stub));
  REQUIRE(run("/sbin/ldconfig", {"-i", "-X", at("stubs")}).status == 0);
  const std::string libraries = "/usr/lib/x86_64-linux-gnu";
  put("driver", at("layer"));
  if (run("/bin/mount",
          {"-t", "overlay", "-o", "lowerdir=" + at("layer") + ':' + libraries, "none", libraries})
          .status != 0) {
    skip("it needs an overlay mount, to add a file to a default directory");
  }
  const std::string launcher = put_script("launch", put_program({"libcuda.so.1"}, ""));
  REQUIRE(cuda_files_in(run(launcher, {}).text) == files{faulty});
  CHECK(files_under_run({}, {launcher}) == files{libraries + "/libcuda.so.1"});
}

TEST_CASE("a shim of the driver, as WSL has, gets the file that it opens by path") {
  put_solver(at("toolkit"), 12);
  set_variable("CUDA_HOME", at("toolkit"));
  for (const std::string name : {"libcuda.so.1.1", "libcuda.so.1"}) {
    const std::string behind = write_file(at("drivers/" + name), read_file(standin("driver")));
    const std::string shim = compile(
        "wsl/libcuda.so.1",
        "#include <dlfcn.h>\n__attribute__((constructor)) static void start(void) { dlopen(\"" +
            behind + "\", RTLD_NOW); }",
        {"-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"});
    const std::string launcher = put_script("launch", put_program({"libcuda.so.1"}, ""));
    CHECK(files_under_run({"--path", at("wsl")}, {launcher}) == files{shim, behind});
    set_variable("LD_LIBRARY_PATH", at("wsl"));
    CHECK(files_under_run({}, {launcher}) == files{shim, behind});
    unset_variable("LD_LIBRARY_PATH");
  }
}

TEST_CASE("a run inside a run follows its own plan, even an empty one") {
  const std::string own = put("cudart12", at("own"));
  const strings outer = {"--only", "--path", put_solver(at("better"), 12)};
  const std::string launcher =
      put_script("launch", "echo \"[$LD_AUDIT]\"; " + put_program({"libcudart.so.12"}, at("own")));
  const outcome done =
      run_under(outer, {build_path("bin/cuload"), "run", "--only", "--", launcher});
  CHECK(cuda_files_in(done.text) == files{own});
  CHECK_HAS(done.text, "[]");
}

TEST_CASE("run leaves the environment as it is where nothing needs to change") {
  need_private_machine();
  set_variable("LD_LIBRARY_PATH", put_solver(at("toolkit"), 12));
  CHECK(run_under({}, {"/usr/bin/env"}).text == run("/usr/bin/env", {}).text);
  unset_variable("LD_LIBRARY_PATH");
  const outcome done = run_under({}, {put_program({"libcudart.so.12"}, at("toolkit"))});
  CHECK(cuda_files_in(done.text).size() == 1);
  CHECK_FALSE(has(done.text, "libcuload_audit"));
}

TEST_CASE("a program whose name only starts like Python's is run once") {
  for (const std::string name :
       {"python_train.sh", "pythonic", "python3-config", "python.sh", "pythond"}) {
    const std::string program = put_script(name, "echo once >> " + at(name + ".log"));
    CHECK(run_under({}, {program}).status == 0);
    CHECK(read_file(at(name + ".log")) == "once\n");
  }
}

TEST_CASE("a program with much static TLS is cured too, and its children inherit no setting") {
  const std::string library =
      compile("libtls.so", "__thread char block[300000]; char* get(void) { return block; }",
              {"-shared", "-fPIC", "-ftls-model=initial-exec"});
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  set_variable("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=0x400");
  const std::string launcher =
      put_script("launch", "echo \"[$GLIBC_TUNABLES] $0 $#\"; cat /proc/$$/comm; " +
                               put_program({library, "libcudart.so.12"}, ""));
  const outcome done = run_under({}, {"env", "LD_PRELOAD=" + library, launcher, launcher, ""});
  CHECK(cuda_files_in(done.text) == files{at("toolkit/libcudart.so.12")});
  CHECK_HAS(done.text, "[glibc.rtld.optional_static_tls=0x400] " + launcher + " 2\nlaunch\n");
}

TEST_CASE(
    "with a glibc that cannot make room for static TLS, the program runs without the module") {
  const std::string root = fetched("gcc9") + "/x86_64-conda-linux-gnu/sysroot/lib64";
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  const std::string library =
      compile("libtls.so", "__thread char block[9000]; char* get(void) { return block; }",
              {"-shared", "-fPIC", "-ftls-model=initial-exec", "-nostdlib"});
  tiny::elf_file cudart;
  cudart.soname = "libcudart.so.12";
  write_file(at("toolkit/libcudart.so.12"), tiny::bytes_of(cudart));
  tiny::elf_file program;
  program.interpreter = root + "/ld-linux-x86-64.so.2";
  program.rpath = root;
  for (const std::string& needed : {library, *cudart.soname}) {
    program.needed = {needed, "libc.so.6"};
    const outcome done =
        run_under({}, {put_script("launch", write_program(at("app"), tiny::bytes_of(program)))});
    CHECK(done.status == 0);
    CHECK_HAS(done.text, needed);
  }
}

TEST_CASE("a module whose path ld.so would ignore is not used, and the user is told") {
  const std::string prefix = at(std::string(150, 'a') + '/' + std::string(150, 'b'));
  const std::string command =
      write_program(prefix + "/bin/cuload", read_file(build_path("bin/cuload")));
  write_file(prefix + "/lib/cuload/libcuload_audit.so",
             read_file(build_path("lib/cuload/libcuload_audit.so")));
  const outcome done = run(command, {"run", "--path", put_solver(at("toolkit"), 12), "--",
                                     put_program({"libcudart.so.12"}, "")});
  CHECK(cuda_files_in(done.text) == files{at("toolkit/libcudart.so.12")});
  CHECK_HAS(done.text, "less than 255 bytes");
}

TEST_CASE("with SIGCHLD ignored the doctor gives one report, and run passes that setting on") {
  set_variable("CULOAD_PATH", put_solver(at("toolkit"), 12));
  const std::string ignoring = "env --ignore-signal=CHLD ";
  const std::string command = ignoring + build_path("bin/cuload");
  const std::string arguments = std::string(" doctor --no-gpu --json --python ") + system_python;
  const outcome report = run_shell(command + arguments);
  CHECK(report.status == run_shell(build_path("bin/cuload") + arguments).status);
  CHECK(json::parse(report.text)["cuda"] == 12);
  const std::string probe = "grep SigIgn /proc/self/status";
  CHECK(run_shell(command + " run -- " + probe).text == run_shell(ignoring + probe).text);
}
