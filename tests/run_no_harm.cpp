// Real commands that work alone must do the same under cuload run: the same output, the same status
// and the same files of NVIDIA's.
#include <pwd.h>
#include <unistd.h>

#include "support/running.hpp"

namespace {

/// The output, with each listing of /proc/self/maps cut down to NVIDIA's files.
std::string comparable(const outcome& done) {
  std::string text = "status " + std::to_string(done.status) + '\n';
  std::istringstream lines(done.text);
  for (std::string line; std::getline(lines, line);) {
    const bool is_mapping = has(line, "-") && (has(line, "p 0") || has(line, "s 0"));
    if (!is_mapping) text += line + '\n';
  }
  for (const std::string& path : cuda_files_in(done.text)) text += path + '\n';
  return text;
}

/// Each command is shell. `variables` are set for cuload too.
void compare(const strings& commands, const std::string& variables = "") {
  const std::string cuload = build_path("bin/cuload") + " run -- ";
  for (const std::string& command : commands) {
    INFO(variables, " ", command);
    const std::string start = "cd " + at() + "\necho input | " + variables + ' ';
    const outcome alone = run_shell(start + command);
    REQUIRE_MESSAGE(alone.status == (has(command, "exit") ? 3 : 0), alone.text);
    CHECK(comparable(run_shell(start + cuload + command)) == comparable(alone));
  }
}

/// A machine on which cuload has much to offer: CUDA 13 that ld.so does not find, and the
/// environments "a" and "b", each with a package and wheels of its own for CUDA 12.
struct machine {
  machine() {
    put_cudnn(put_solver(at("cuda13"), 13), "9.19.0", 13);
    set_variable("CUDA_HOME", at("cuda13"));
    for (const real_venv* venv : {&a, &b}) {
      venv->add_package("fancy", {"libcudart.so.12", "libcusparse.so.12", "libnvJitLink.so.12"});
      put_cudart_wheel(venv->site, venv == &a ? "12.1.105" : "12.9.79");
      put_wheel(venv->site, "nvidia_cusparse_cu12", "12.5.10", "cusparse", {"cusparse12"});
      put_wheel(venv->site, "nvidia_nvjitlink_cu12", "12.9.86", "nvjitlink", {"nvjitlink12"});
    }
    python_script("use.py", "import fancy");
    python_script("a/bin/train", "import fancy", "#!" + a.python);
    python_script("parent.py",
                  "import fancy\nsubprocess.run(['b/bin/python', 'use.py'], check=True)");
    python_script("pool.py",
                  "import multiprocessing, fancy\n"
                  "if __name__ == '__main__':\n"
                  "  child = multiprocessing.get_context('spawn').Process(target=print); "
                  "child.start(); child.join()");
    put_script("launch", ". a/bin/activate\nexec python \"$@\"");
    put_script("python_train.sh", "echo started; a/bin/train");
    put_program({"libcusparse.so.12", "libnvJitLink.so.12"}, put_solver(at("cuda12"), 12));
    write_file(at("Makefile"), "all:\n\t@b/bin/python use.py\n");
    REQUIRE_MESSAGE(has(run_under({}, {"/usr/bin/env"}).text, "LD_AUDIT"),
                    "or nothing would be tested");
  }

  real_venv a{"a"};
  real_venv b{"b"};
};

const strings python_commands = {
    "a/bin/python use.py",
    "a/bin/python -I use.py",
    "a/bin/train",
    "env a/bin/python use.py",
    "env -u HOME X=1 b/bin/python use.py",
    "env -i a/bin/python use.py",
    "env LD_LIBRARY_PATH=cuda12 a/bin/python use.py",
    "sh -c 'a/bin/python use.py | cat'",
    "bash -c '. b/bin/activate; python use.py'",
    "./launch use.py",
    "./python_train.sh",
    "a/bin/python parent.py",
    "a/bin/python pool.py",
    "nice timeout 60 a/bin/train",
    "setsid -w a/bin/train",
    "stdbuf -oL a/bin/train",
    "xargs b/bin/python use.py",
    "find use.py -exec a/bin/python {} ';'",
    "bin/app",
    "sh -c bin/app",
    "/lib64/ld-linux-x86-64.so.2 bin/app",
    "a/bin/python -c 'import sys; print(sys.stdin.read()); sys.exit(3)'",
};

bool has_command(const std::string& name) { return run_shell(name + " --version").status == 0; }

/// Empty if it is not installed.
std::string system_library(const std::string& name) {
  const std::string path = "/usr/lib/x86_64-linux-gnu/" + name;
  return std::filesystem::exists(path) ? path : "";
}

}  // namespace

TEST_CASE("scripts, wrappers and launchers are unchanged with no environment active") {
  const machine installed;
  compare(python_commands);
}

TEST_CASE("scripts, wrappers and launchers are unchanged with one environment active") {
  const machine installed;
  installed.a.activate();
  compare(python_commands);
  compare({"python use.py", "sh -c 'python use.py'", "python parent.py"},
          "LD_LIBRARY_PATH=" + at("cuda12"));
}

TEST_CASE("scripts, wrappers and launchers are unchanged beside a package that run would cure") {
  const machine installed;
  installed.a.add_package("broken", {"libcudart.so.12", "libnvJitLink.so.12"},
                          /*finds_wheels=*/false);
  installed.a.activate();
  compare(python_commands);
}

TEST_CASE("compilers and common tools are unchanged") {
  const machine installed;
  write_file(at("hello.c"), "#include <stdio.h>\nint main(void) { return puts(\"hello\") < 0; }");
  compare({"sh -c 'cc hello.c -o hello && ./hello'", "c++ -x c++ -fsyntax-only hello.c",
           "cmake -E echo hello", "ls -l a/bin", "sort", "grep -c in", "sh -c 'exit 3'",
           "grep Sig[IB] /proc/self/status", "ls /proc/self/fd", "cat /proc/self/comm",
           "/sbin/ldconfig --version", "sh -c 'ldd /bin/sh | wc -l'"});
}

TEST_CASE("a thread with the smallest stack still starts") {
  const machine installed;
  compile("threads", R"(#include <pthread.h>
    static void* work(void* none) { return none; }
    int main(void) {
      pthread_attr_t small; pthread_t thread;
      pthread_attr_init(&small); pthread_attr_setstacksize(&small, 16384);
      return pthread_create(&thread, &small, work, 0) || pthread_join(thread, 0);
    })",
          {"-pthread"});
  compare({"./threads", "sh -c ./threads"});
}

TEST_CASE("programs under another allocator are unchanged") {
  const machine installed;
  for (const char* name : {"libjemalloc.so.2", "libtcmalloc_minimal.so.4", "libmimalloc.so.2"}) {
    const std::string preload = "LD_PRELOAD=" + system_library(name);
    if (system_library(name).empty()) skip(std::string(name) + " is not installed");
    compare({"a/bin/python use.py", "a/bin/train", "./launch parent.py", "cat /proc/self/comm"},
            preload);
    compare({"env " + preload + " a/bin/train", "sh -c '" + preload + " ls a'"});
    compare({"/lib64/ld-linux-x86-64.so.2 --inhibit-cache /bin/echo a '' b",
             "a/bin/python -c \"import os; os.execve(os.open('/bin/echo', 0), ['echo', 'a'], "
             "os.environ)\""},
            preload);
  }
}

TEST_CASE("programs that are built with a sanitizer are unchanged") {
  const machine installed;
  for (const std::string kind : {"thread", "leak", "address", "undefined"}) {
    const std::string source =
        "#include <stdio.h>\nint main(int n, char** words) { return puts(words[n - 1]) < 0; }";
    if (compile(kind, source, {"-fsanitize=" + kind}).empty())
      skip("cc has no runtime for -fsanitize=" + kind);
    // An older TSan fails at random where the kernel randomises more bits of an address.
    compare({"./" + kind + " word", "sh -c './" + kind + " word'"}, "setarch -R");
  }
}

TEST_CASE("rustc, make, perl, git, java and node are unchanged") {
  const machine installed;
  set_variable("HOME", getpwuid(getuid())->pw_dir);  // where rustup keeps its compilers
  write_file(at("hello.rs"), "fn main() { println!(\"hello\"); }");
  if (!has_command("rustc")) skip("rustc is not installed");
  compare({"rustc --version", "sh -c 'rustc hello.rs && ./hello'"});
  const std::pair<std::string, std::string> others[] = {{"make", "--no-print-directory"},
                                                        {"perl", "-e 'system(\"a/bin/train\")'"},
                                                        {"git", "hash-object --stdin"},
                                                        {"java", "--version"},
                                                        {"node", "-p 1+1"}};
  for (const auto& [tool, arguments] : others) {
    if (has_command(tool)) compare({tool + ' ' + arguments});
  }
}
