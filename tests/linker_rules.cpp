// Single rules of ld.so, as a user meets them. linker_model.cpp compares all of them at random.
#include <sys/mount.h>
#include <sys/stat.h>

#include <cuload/detail/loader_model/prediction.hpp>

#include "linker/tiny_elf.hpp"
#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

namespace d = cuload::detail;

std::string write_library(const std::string& path, tiny::elf_file file = {}) {
  if (!file.soname) file.soname = name_of(path);
  return write_file(path, tiny::bytes_of(file));
}

tiny::elf_file needing(const std::string& name, const std::string& version = "") {
  tiny::elf_file file;
  file.needed = {name};
  if (!version.empty()) file.needed_version = {name, version};
  return file;
}

tiny::elf_file defining(const std::string& version) {
  tiny::elf_file file;
  file.defined_version = version;
  return file;
}

/// A copy in the test's directory, whose RPATH or RUNPATH is at("own").
std::string put_host(const std::string& name) {
  std::string path = write_file(at("bin/" + name), read_file(build_path("tests/linker/" + name)));
  chmod(path.c_str(), 0755);
  return path;
}

std::string host_with_rpath() { return put_host("host_disable_new_dtags"); }
std::string host_with_runpath() { return put_host("host_enable_new_dtags"); }

/// Whether ld.so itself resolves a library in a fresh process.
bool real_loader_links(const std::string& library) {
  const outcome traced = run("/usr/bin/ldd", {library});
  return traced.status == 0 && !has(traced.text, "not found");
}

outcome command(const strings& arguments) { return run("bin/cuload", arguments); }

/// The value of $LIB, from a path that only the real loader has expanded.
std::string real_lib_token() {
  for (const char* lib : {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
    write_library(at(std::string("probe/") + lib + "/libprobe.so"));
  }
  REQUIRE(load_directly(at("probe") + "/$LIB/libprobe.so"));
  return parent(*mapped("libprobe.so").begin()).substr(real(at("probe")).size() + 1);
}

}  // namespace

TEST_CASE("find and doctor do not judge a file by the command's own libstdc++") {
  const std::string conda = fetched("nvcc129") + "/lib";
  tiny::elf_file file = needing("libstdc++.so.6", "CXXABI_1.3.15");
  const std::string without_rpath = write_library(at("libplain.so"), file);
  if (real_loader_links(without_rpath)) skip("this system's libstdc++ is as new as conda's");
  file.rpath = conda;
  const std::string with_rpath = write_library(at("libconda.so"), file);
  REQUIRE(real_loader_links(with_rpath));

  const outcome found = command({"find", "--for", with_rpath});
  CHECK_MESSAGE(found.status == 0, found.text);
  CHECK_FALSE(has(command({"doctor", "--for", with_rpath}).text, "CXXABI_1.3.15"));
  CHECK_HAS(command({"doctor", "--for", without_rpath}).text, "CXXABI_1.3.15");
  CHECK_HAS(command({"find", "--for", without_rpath}).text, "CXXABI_1.3.15");

  // A process that has the older one already cannot load it.
  REQUIRE_FALSE(load_directly(with_rpath));
  CHECK_HAS(failure_of({}, request{}.for_binary(with_rpath)).message, "CXXABI_1.3.15");
}

TEST_CASE("a fresh process has its preloads, and its program's RPATH") {
  const std::string plugin = write_library(at("libplugin.so"), needing("libdep.so.1", "NEW"));
  const std::string dependency = write_library(at("own/libdep.so.1"), defining("NEW"));
  const auto plans_in = [&](const std::string& program) {
    const request asked = request{}.for_binary(plugin).fresh_process(program);
    return static_cast<bool>(cuload::resolver{search_path{}}.try_resolve(asked));
  };
  CHECK_FALSE(plans_in(""));
  for (const std::string& host : {host_with_rpath(), host_with_runpath()}) {
    CHECK(plans_in(host) == (run(host, {plugin}).status == 0));
  }
  CHECK(plans_in(host_with_rpath()));
  set_variable("LD_PRELOAD", dependency);
  CHECK(plans_in(""));
}

TEST_CASE("the last entry of a long RPATH with repeats serves, as it does for ld.so") {
  tiny::elf_file file = needing("libdep.so.1");
  file.rpath = "";
  for (int i = 0; i < 3000; ++i) *file.rpath += "$ORIGIN/../absent" + std::to_string(i % 700) + ':';
  *file.rpath += "$ORIGIN/../own";
  const std::string plugin = write_library(at("lib/libplugin.so"), file);
  CHECK(command({"find", "--only", "--for", plugin}).status != 0);
  write_library(at("own/libdep.so.1"));
  REQUIRE(real_loader_links(plugin));
  CHECK(command({"find", "--only", "--for", plugin}).status == 0);
}

TEST_CASE("--python refuses a program whose answer is not Python's") {
  for (const std::string answer : {"cuload: hello", "cuload-sys-path:no,,", "cuload-sys-path:2f"}) {
    const std::string program = write_file(at("python"), "#!/bin/sh\necho; echo " + answer + '\n');
    chmod(program.c_str(), 0755);
    CHECK(command({"find", "cudart", "--python", program}).status == 2);
  }
}

TEST_CASE("find counts the RPATH of the interpreter that --python names") {
  const std::string plugin = write_library(at("libplugin.so"), needing("libdep.so.1"));
  write_library(at("own/libdep.so.1"));
  const auto finds_with = [&](const std::string& program) {
    const std::string digits = "$(printf %s '" + program + "' | od -An -v -tx1 | tr -d ' \\n')";
    const std::string python =
        write_file(at("python"),
                   "#!/bin/sh\nPATH=/usr/bin:/bin\necho; echo cuload-sys-path:" + digits + ",,\n");
    chmod(python.c_str(), 0755);
    return command({"find", "--only", "--python", python, "--for", plugin}).status == 0;
  };
  CHECK(finds_with(host_with_rpath()));
  CHECK_FALSE(finds_with(host_with_runpath()));
}

TEST_CASE("an entry of LD_LIBRARY_PATH below /usr/lib does not hide the entries after it") {
  write_library(at("new/libz.so.1"), defining("ZLIB_9"));
  const std::string plugin = write_library(at("libplugin.so"), needing("libz.so.1", "ZLIB_9"));
  // The system's older copy is in the cache too, which the private machine has hidden.
  if (std::getenv("CULOAD_TEST_PRIVATE")) umount2("/etc/ld.so.cache", MNT_DETACH);
  REQUIRE_FALSE(real_loader_links(plugin));
  for (const char* first : {"/usr/lib/wsl/lib:", "/lib/absent;", "/usr/lib:"}) {
    set_variable("LD_LIBRARY_PATH", first + at("new"));
    REQUIRE(real_loader_links(plugin));
    for (const char* subcommand : {"find", "load"}) {
      const outcome result = command({subcommand, "--only", "--for", plugin});
      CHECK_MESSAGE(result.status == 0, result.text);
    }
  }
}

TEST_CASE("$LIB in a RUNPATH leads to a dependency, and to cudart") {
  const std::string directory = at("prefix/" + real_lib_token());
  write_library(directory + "/libdep.so.1");
  const std::string cudart = put("cudart12", directory);
  put("cudart12", at("toolkit/lib64"));
  set_variable("CUDA_HOME", at("toolkit"));
  tiny::elf_file file = needing("libdep.so.1");
  file.needed.emplace_back("libcudart.so.12");
  file.runpath = "$ORIGIN/../$LIB";
  const std::string plugin = write_library(at("prefix/bin/libplugin.so"), file);

  const cuload::plan plan = plan_of(defaults_without_system(), request{}.for_binary(plugin));
  CHECK(real(chosen(plan, "cudart").path) == real(cudart));
  REQUIRE(load_directly(plugin));
  CHECK(mapped("libcudart") == std::set<std::string>{real(cudart)});
}

TEST_CASE("the program's RPATH serves a library's needs, and its RUNPATH does not") {
  const std::string zlib = standin_name("zlib");
  const std::string library = write_library(at("cuda/libcudart.so.12"), needing(zlib));
  put("zlib", at("own"));
  REQUIRE(run(host_with_rpath(), {library}).status == 0);
  CHECK(run(host_with_rpath(), {"cudart", at("cuda")}).status == 0);

  REQUIRE(run(host_with_runpath(), {library}).status != 0);
  const outcome refused = run(host_with_runpath(), {"cudart", at("cuda")});
  CHECK_HAS(refused.text, "not planned");
  CHECK_HAS(refused.text, zlib);

  // Where that directory is on the search path, cuload loads the zlib first.
  const std::string beside = write_library(at("own/libcudart.so.12"), needing(zlib));
  REQUIRE(run(host_with_runpath(), {beside}).status != 0);
  CHECK(run(host_with_runpath(), {"cudart", at("own")}).status == 0);
}

TEST_CASE("a library's RUNPATH turns off the program's RPATH, but not LD_LIBRARY_PATH") {
  tiny::elf_file file = needing("libdep.so.1");
  file.runpath = "";
  const std::string library = write_library(at("cuda/libcudart.so.12"), file);
  write_library(at("own/libdep.so.1"));
  REQUIRE(run(host_with_rpath(), {library}).status != 0);
  CHECK_HAS(run(host_with_rpath(), {"cudart", at("cuda")}).text, "not planned");

  set_variable("LD_LIBRARY_PATH", at("own"));
  REQUIRE(run(host_with_rpath(), {library}).status == 0);
  CHECK(run(host_with_rpath(), {"cudart", at("cuda")}).status == 0);
}

TEST_CASE("a DT_NEEDED entry that is a path to cudart gets that copy and no other") {
  const std::string cudart = put("cudart12", at("store"));
  put("cudart12", at("other"));
  const std::string plugin = write_library(at("libplugin.so"), needing(cudart));
  load_from(directories({at("other")}), request{}.need("cudart").for_binary(plugin));
  REQUIRE(load_directly(plugin));
  CHECK(mapped("libcudart") == std::set<std::string>{real(cudart)});

  const std::string broken = write_library(at("libbroken.so"), needing(at("gone/libcudart.so.12")));
  REQUIRE_FALSE(load_directly(broken));
  CHECK_HAS(failure_of(directories({at("other")}), request{}.for_binary(broken)).message, "gone");
}

TEST_CASE("a file that dlopen would refuse is passed over for one that it loads") {
  tiny::elf_file no_dlopen;
  no_dlopen.flags_1 = DF_1_NOOPEN;
  tiny::elf_file misaligned;
  misaligned.address = 0x800;
  const std::string first = write_library(at("a/libcudart.so.12"), no_dlopen);
  const std::string second = write_library(at("b/libcudart.so.12"), misaligned);
  REQUIRE_FALSE(load_directly(first));
  REQUIRE_FALSE(load_directly(second));
  check_has_all(failure_of(directories({at("a"), at("b")}), request{}.need("cudart")).message,
                {"-z nodlopen", "is not aligned"});
  const std::string good = put("cudart12", at("c"));
  CHECK(chosen(directories({at("a"), at("b"), at("c")}), "cudart").path == good);
}

TEST_CASE("each answer names the rule that found the file") {
  tiny::elf_file program;
  program.needed = {"libmiddle.so", "libvariable.so", at("libpath.so"), "libm.so.6"};
  program.rpath = "$ORIGIN/rpath";
  tiny::elf_file middle;
  middle.needed = {"libleaf.so", "libvariable.so", "libabsent.so"};
  middle.runpath = at("runpath");
  write_library(at("program"), program);
  write_library(at("rpath/libmiddle.so"), middle);
  write_library(at("rpath/libinherited.so"));
  write_library(at("rpath/libabsent.so"));
  write_library(at("variable/libvariable.so"), needing("libinherited.so"));
  write_library(at("runpath/libleaf.so"));
  write_library(at("libpath.so"));

  d::os::loader_environment environment;
  environment.program = at("program");
  environment.library_path = "variable";
  environment.working_directory = at();
  const d::process_view process = {{}, {}, environment};
  d::snapshot system(process);
  const d::prediction predicted = d::predict_start(system, system.files.open(at("program")));

  using rule = d::loader_rule;
  const rule system_rule = system.ld_cache().empty() ? rule::default_directory : rule::ld_cache;
  const rule expected[] = {rule::rpath,   rule::library_path,   rule::path, system_rule,
                           rule::runpath, rule::already_loaded, rule::none, rule::rpath};
  REQUIRE(predicted.needs.size() >= std::size(expected));
  for (std::size_t i = 0; i < std::size(expected); ++i) {
    CHECK_MESSAGE(predicted.needs[i].answer.rule == expected[i], predicted.needs[i].name);
  }
  CHECK(predicted.needs[7].answer.rpath_owner->path == at("program"));
  REQUIRE(predicted.problems.size() == 1);
  CHECK(predicted.problems[0].library == "libabsent.so");
}
