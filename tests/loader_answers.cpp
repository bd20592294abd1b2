// Installs that work by ld.so's rarer rules. linker_interfaces.cpp generates many more.
#include "support/running.hpp"

namespace {

std::string put_library(const std::string& path, const strings& needed,
                        const std::string& rpath = "") {
  tiny::elf_file file;
  file.soname = name_of(path);
  file.needed = needed;
  if (!rpath.empty()) file.rpath = rpath;
  return write_file(at(path), tiny::bytes_of(file));
}

/// Each interface must accept `file`, and come to `expected`, as the real loader does.
void check_accepted(const std::string& file, const std::string& expected) {
  need_private_machine();
  const outcome alone = run("tests/linker/preloader", {file});
  REQUIRE_MESSAGE(cuda_files_in(alone.text).count(expected) == 1, alone.text);
  const outcome preloaded = run("tests/linker/preloader", {file, "preload"});
  CHECK_MESSAGE(cuda_files_in(preloaded.text) == cuda_files_in(alone.text), preloaded.text);
  for (const strings& command : {strings{"load", "--paths"}, {"doctor", "--no-gpu", "--json"}}) {
    strings arguments = command;
    arguments.insert(arguments.end(), {"--for", file});
    const outcome done = run("bin/cuload", arguments);
    CHECK_HAS(done.text, expected);
    if (command[0] == "load") CHECK(done.status == 0);
    if (command[0] == "doctor") CHECK(json::parse(done.text)["programs"][0]["verdict"] == "ok");
  }
}

}  // namespace

TEST_CASE("a DT_RPATH serves the needs of the libraries below its own, ahead of a toolkit") {
  put_library("app/libmid.so", {"libcudart.so.12"});
  put_library("app/libtop.so", {"libmid.so"}, "$ORIGIN:" + at("cuda"));
  const std::string extension =
      write_file(at("app/ext.so"), library_with_runpath({"libtop.so"}, "$ORIGIN"));
  const std::string cudart = put("cudart12", at("cuda"));
  check_accepted(extension, cudart);
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  check_accepted(extension, cudart);
}

TEST_CASE("an inherited DT_RPATH gives the CUDA major where no SONAME does") {
  put_library("app/libmid.so", {"libcusparse.so.12"});
  put_library("app/libtop.so", {"libmid.so"}, "$ORIGIN:" + put_solver(at("cuda"), 12));
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 13));
  check_accepted(write_file(at("app/ext.so"), library_with_runpath({"libtop.so"}, "$ORIGIN")),
                 at("cuda/libcusparse.so.12"));
}

TEST_CASE("LD_LIBRARY_PATH may have semicolons and glibc-hwcaps, also for a plain request") {
  const std::string extension = put_library("app/ext.so", {"libcudart.so.12"});
  for (const std::string& cudart :
       {put("cudart12", at("a")), put("cudart12", at("b/glibc-hwcaps/x86-64-v2"))}) {
    set_variable("LD_LIBRARY_PATH", "/nowhere;" + at(has(cudart, "hwcaps") ? "b" : "a"));
    check_accepted(extension, cudart);
    CHECK(run("bin/cuload", {"find", "--paths", "cudart"}).text == cudart + '\n');
    CHECK(run("bin/cuload", {"find", "--only", "--for", extension}).status == 1);
  }
}

TEST_CASE("an empty entry is the working directory only for a file whose own load comes to it") {
  const std::string cudart = put("cudart12", at("here"));
  std::filesystem::current_path(at("here"));
  set_variable("LD_LIBRARY_PATH", "/nowhere:");
  check_accepted(put_library("app/ext.so", {"libcudart.so.12"}), cudart);
  CHECK(run("bin/cuload", {"find", "cudart"}).status == 1);
}

TEST_CASE("a need of a full version is met by the file of that name, and by no other") {
  const std::string extension = put_library("app/ext.so", {"libcudart.so.12.9.79"}, "$ORIGIN");
  put("cudart12", at("app"));
  const cuload::failure refused =
      failure_of(defaults_without_system(), request{}.for_binary(extension));
  CHECK_HAS(refused.message, "needs libcudart.so.12.9.79, which was not found");
  std::filesystem::rename(at("app/libcudart.so.12"), at("app/libcudart.so.12.9.79"));
  check_accepted(extension, at("app/libcudart.so.12.9.79"));
}

TEST_CASE("a library that links its part may get it from another directory") {
  put("cublas12", at("a"));
  set_variable("LD_LIBRARY_PATH", at("a") + ':' + at("b"));
  check_accepted(put_library("app/ext.so", {"libcublas.so.12"}), put("cublaslt12", at("b")));
}

TEST_CASE(
    "preloading does not leave a framework with the system's copy of a library that it brings") {
  put_library("system/libz.so.1", {});
  const std::string own = put_library("app/libz.so.1", {});
  put_library("system/libcufft.so.11", {"libz.so.1"});
  set_variable("LD_LIBRARY_PATH", at("system"));
  const std::string extension =
      put_library("app/ext.so", {"libcufft.so.11", "libz.so.1"}, "$ORIGIN");
  const outcome preloaded = run("tests/linker/preloader", {extension, "preload"});
  CHECK_HAS(preloaded.text, own);
  CHECK_FALSE(has(preloaded.text, "system/libz"));
}

TEST_CASE(
    "a relative that cannot be mapped does not count against a library that loads without it") {
  tiny::elf_file misaligned;
  misaligned.address = 0x800;
  const auto put_misaligned = [&](const std::string& path) {
    misaligned.soname = name_of(path);
    write_file(at(path), tiny::bytes_of(misaligned));
  };
  put_misaligned("a/libcublas.so.12");
  const std::string part = put("cublaslt12", at("a"));
  check_accepted(put_library("app/ext.so", {"libcublasLt.so.12"}, at("a")), part);

  put_misaligned("b/libcublasLt.so.12");
  put("cublas12", at("b"));
  const std::string extension =
      put_library("app/ext.so", {"libcublas.so.12"}, at("c") + ':' + at("b"));
  check_accepted(extension, put("cublaslt12", at("c")));
  set_variable("LD_PRELOAD", part);
  check_accepted(extension, part);
}
