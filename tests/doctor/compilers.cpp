// The doctor has each run-time compiler build a kernel. nvcc is the real one.
#include "support.hpp"

namespace {

std::string warnings() { return looking_doctor()["warnings"].dump(); }

}  // namespace

TEST_CASE("an nvcc that cannot build a kernel is reported in its own words") {
  const active_venv env;
  set_variable("PATH", parent(real_file("nvcc13", "nvcc")) + ':' + std::getenv("PATH"));
  env.add("pycuda-2025.1", {}, {{"pycuda/__init__.py", ""}});
  CHECK(warnings() == "[]");
  write_file(at("headers/cmath"), "#error too old for this nvcc\n");
  set_variable("CPATH", at("headers"));
  check_says(warnings(), "pycuda: its first compile will fail: error: #error too old for this");
  CHECK(doctor()["warnings"].empty());
}

TEST_CASE("a warning that does not explain a failed build does not hide it") {
  const active_venv env;
  set_variable("CUDA_HOME", parent(parent(real_file("nvcc13", "nvcc"))));
  env.add_torch("2.4.1", "function");
  env.add("gsplat-1.5", {"torch"}, {{"gsplat/__init__.py", ""}});
  write_file(at("headers/cmath"), "#error too old for this nvcc\n");
  set_variable("CPATH", at("headers"));
  check_has_all(warnings(), {"torch is built for CUDA 12", "#error too old for this"});
}

TEST_CASE("a package that looks for nvcc only on PATH is not served by CUDA_HOME") {
  put_venv();
  put_package("pycuda-2025.1", {}, {{"pycuda/__init__.py", ""}});
  set_variable("PATH", at("tools"));
  set_variable("CUDA_HOME", parent(parent(write_program(at("toolkit/bin/nvcc"), ""))));
  check_has_all(doctor()["summary"], {"none on PATH", "such as " + at("toolkit/bin")});
}

TEST_CASE("a compiler that crashes is no failure of the import") {
  const active_venv env;
  env.add("triton-2.3.1", {},
          {{"triton/__init__.py", "import triton.common.build"},
           {"triton/common/build.py", "import os\ndef libcuda_dirs(): os.abort()"}});
  CHECK(looking_doctor()["problems"].empty());
  check_says(warnings(), "triton: its first compile will fail: the compiler crashes");
}

TEST_CASE("a compiler that fails and prints nothing is reported with its exit status") {
  const active_venv env;
  env.add("triton-2.3.1", {},
          {{"triton/__init__.py", "import triton.common.build"},
           {"triton/common/build.py",
            "import subprocess\ndef libcuda_dirs(): subprocess.check_call('exit 3', shell=True)"}});
  check_says(warnings(), "a compiler has ended with status 3, and printed nothing");
}

TEST_CASE("a compiler's cache has to be a directory that can be written") {
  const active_venv env;
  env.add("triton-2.3.1", {},
          {{"triton/__init__.py", "import triton.common.build"},
           {"triton/common/build.py", "def libcuda_dirs(): pass"}});
  set_variable("TRITON_CACHE_DIR", at("new/cache"));
  CHECK_FALSE(has(warnings(), "cache"));
  write_file(at("new"), "");
  check_has_all(warnings(), {at("new/cache") + ", cannot be written", "set TRITON_CACHE_DIR to"});
}

TEST_CASE("an import that prints a compiler's error, or that it does without CUDA, is quoted") {
  const active_venv env;
  env.add_running("fancy", "print('found CUDA 12, and compiled for it')");
  CHECK(warnings() == "[]");
  env.add_running("fancy", "print('jit.cpp:5:10: fatal error: nvrtc.h: No such file\\nOK')");
  check_says(warnings(), "fancy: its import goes on after printing: fatal error: nvrtc.h");
  env.add_running("fancy", "import warnings; warnings.warn('no kernels, falling back to the CPU')");
  check_says(warnings(), "falling back to the CPU");
  CHECK(looking_doctor()["problems"].empty());
}
