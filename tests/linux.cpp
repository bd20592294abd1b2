// What only Linux has: links, SONAMEs, glibc, and its well-known folders.
#include <dlfcn.h>
#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "support/support.hpp"

namespace {

/// Installs a stand-in under its full version, with the SONAME as a link.
std::string put_versioned(const std::string& key, const std::string& folder,
                          const std::string& release, int cuda = 0) {
  const std::string path = put(key, folder, release, cuda);
  const std::string full =
      write_file(path.substr(0, path.find(".so", folder.size()) + 4) + release, read_file(path));
  return link(name_of(full), path);
}

}  // namespace

TEST_CASE("a file may be named by its SONAME, its full version or the developer link") {
  const std::string bytes = read_file(standin("cudart11"));
  for (const std::string name : {"libcudart.so.11.0", "libcudart.so.11.1.74", "libcudart.so"}) {
    const std::string path =
        write_file(at("toolkit-" + name + "/targets/sbsa-linux/lib/" + name), bytes);
    CHECK(
        chosen(plan_of(directories({at("toolkit-" + name)}), request{}.cuda(11, 1).need("cudart")),
               "cudart")
            .path == path);
  }
}

TEST_CASE("a tree of links, to folders or to single files, is found and loaded") {
  const std::string target =
      put_wheel(at("store"), "nvidia_cublas_cu12", "12.9.2", "cublas", {"cublas12", "cublaslt12"});
  link(at("store/nvidia/cublas"), at("folders/nvidia/cublas"));
  CHECK(chosen(plan_of(sites({at("folders")}), request{}.need("cublas")), "cublas").version.str() ==
        "12.9.2");
  const std::string single = link(target, at("files/nvidia/cublas/lib/libcublas.so.12"));
  const cuload::loaded_set set = load_from(sites({at("files")}), request{}.need("cublas"));
  CHECK(set.get("cublas").path() == single);
  CHECK(parent(set.get("cublaslt").path()) == parent(target));
  check_mapped(set, at());
}

TEST_CASE("the application is under lib64, and the wheels under lib") {
  write_file(at("venv/lib64/python3.9/site-packages/app.py"), "");
  const std::string path =
      put_wheel(at("venv/lib/python3.9/site-packages"), "nvidia_cuda_runtime_cu12", "12.9.79",
                "cuda_runtime", {"cudart12"});
  const std::string module = put("greeter", at("venv/lib64/python3.9/site-packages/app"));
  const search_path own = search_path::beside(dlsym(load_directly(module), "greeting"));
  CHECK(chosen(plan_of(own, request{}.cuda(12).need("cudart")), "cudart").path == path);
  set_variable("VIRTUAL_ENV", at("venv"));
  CHECK(
      chosen(plan_of(search_path::defaults(), request{}.cuda(12).need("cudart")), "cudart").path ==
      path);
}

TEST_CASE("a pipe, a 32-bit copy, a half-zeroed file and bad links are passed over") {
  const std::string bytes = read_file(standin("cudart12"));
  const auto place = [](const std::string& folder) { return at(folder + "/libcudart.so.12"); };
  remove_path(write_file(place("pipe"), ""));
  REQUIRE(mkfifo(place("pipe").c_str(), 0644) == 0);
  write_file(place("small"), bytes.substr(0, 4) + '\1' + bytes.substr(5));
  write_file(place("zeroed"), bytes.substr(0, 4096) + std::string(bytes.size() - 4096, '\0'));
  write_file(place("program"), read_file(build_path("bin/cuload")));
  link("absent", place("dangling"));
  link("libcudart.so.12", place("looping"));
  const std::pair<std::string, std::string> kinds[] = {
      {"pipe", "not_a_library"},    {"small", "wrong_machine"}, {"zeroed", "not_a_library"},
      {"program", "not_a_library"}, {"dangling", "unreadable"}, {"looping", "unreadable"}};
  search_path paths;
  for (const auto& kind : kinds) paths.append(at(kind.first));
  const cuload::plan plan =
      plan_of(paths.append(parent(put("cudart12", at("good")))), request{}.cuda(12).need("cudart"));
  for (const auto& kind : kinds)
    CHECK(rejection_reason(plan.rejected(), place(kind.first)) == kind.second);
}

TEST_CASE("unreadable, over-long and looping entries come before a good one") {
  const std::string good = put("cudart12", at("good"));
  const std::string secret = put("cudart12", at("secret"));
  put("cudart12", at("closed"));
  put("cudart12", at("unlistable"));
  chmod(secret.c_str(), 0);
  chmod(at("closed").c_str(), 0);
  chmod(at("unlistable").c_str(), 0111);
  const strings entries = {at("closed"),
                           at("secret"),
                           at(std::string(300, 'x')),
                           std::string(9000, 'y'),
                           link(at("loop"), at("loop")),
                           good,
                           at("good")};
  if (getuid() == 0 && in_child([] { return setuid(65534); }) != 0)
    skip("it needs a user other than root");
  CHECK(in_child([&] {
          drop_privileges();
          const cuload::plan plan = plan_of(directories(entries), request{}.need("cudart"));
          const bool passed = plan.libraries()[0].path == good &&
                              rejection_reason(plan.rejected(), secret) == "unreadable" &&
                              has(plan.searched()[0].note, "denied");
          return passed && plan_of(directories({at("unlistable")}), request{}.need("cudart"))
                                   .libraries()
                                   .size() == 1
                     ? 0
                     : 1;
        }) == 0);
}

TEST_CASE("an empty entry never means the current folder") {
  REQUIRE(chdir(parent(put("cudart12", at("here"))).c_str()) == 0);
  for (const char* name : {"CULOAD_PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "CUDA_HOME"})
    set_variable(name, name[2] == 'D' ? "" : "::");
  CHECK(failure_of(search_path::defaults().remove(cuload::source::system).prepend(""),
                   request{}.need("cudart"))
            .cause == "not_found");
}

TEST_CASE("a folder named $LIB is not expanded") {
  put("cudart12", at("$LIB"), "12.9");
  check_mapped(load_from(directories({at("$LIB")}), request{}.need("cudart")), at());
}

TEST_CASE("symbols are local unless the request says global") {
  const search_path paths = directories({put_solver(at("a"), 12)});
  load_from(paths, request{}.need("cublas"));
  CHECK(dlsym(RTLD_DEFAULT, "cublasNewFunction") == nullptr);
  load_from(paths, request{}.need("cublas").global());
  CHECK(dlsym(RTLD_DEFAULT, "cublasNewFunction") != nullptr);
}

TEST_CASE("a loaded library whose file was replaced is still reused") {
  const std::string held = put("cudart12", at("a"), "12.1");
  REQUIRE(load_directly(held));
  write_file(held, "pip has been here");
  CHECK(load_from(directories({put_solver(at("b"), 12)}), request{}.need("cudart"))
            .get("cudart")
            .version()
            .str() == "12.1");
  CHECK(mapped("cudart").size() == 1);
}

TEST_CASE("a library that needs a newer glibc names both versions") {
  patch(put("cudart12", at("a")), "GLIBC_2.", "GLIBC_9.");
  const cuload::failure wrong = failure_of(directories({at("a")}), request{}.need("cudart"));
  CHECK(wrong.cause == "host_too_old");
  CHECK_HAS(wrong.message, "needs glibc 9.");
  CHECK_HAS(wrong.message, "runs on glibc 2.");
}

TEST_CASE("Python's symbols and a renamed bundled copy are no fault, and NCCL's are checked") {
  for (const char* key : {"bundled", "framework"}) put(key, at("package"));
  CHECK(plan_of(directories({put_solver(at("a"), 12)}),
                request{}.for_binary(put("extension", at("package"))))
            .libraries()
            .size() == 5);
  put("nccl", at("a"));
  const cuload::failure wrong =
      failure_of(directories({at("a")}), request{}.for_binary(standin("nccl_user")));
  CHECK(wrong.cause == "missing_symbol");
  CHECK_HAS(wrong.message, "ncclNewFunction");
}

TEST_CASE("a cuDNN that would open a foreign part by its full name is refused") {
  put_wheel(at("site"), "nvidia_cudnn_cu12", "9.10.2", "cudnn", cudnn_keys(), 12);
  for (const std::string& key : cudnn_keys()) put_versioned(key, at("other"), "9.10.2", 13);
  restart_with_loader_path(at("other"));
  const cuload::failure wrong = failure_of(sites({at("site")}), request{}.cuda(12).need("cudnn"));
  CHECK(wrong.cause == "mixed_release");
  CHECK_HAS(wrong.message, at("other/libcudnn_graph.so.9.10.2"));
}

TEST_CASE("the driver is found in the folders of NixOS, WSL and Jetson, with no ld.so.cache") {
  const std::string bytes = read_file(standin("driver"));
  const auto driver = [] {
    return chosen(plan_of(search_path::defaults(), request{}.need("driver")), "driver").path;
  };
  replace_directory("/opt");
  const std::string jetson = write_file("/opt/nvidia/l4t-gpu-libs/openrm/libcuda.so.1", bytes);
  CHECK(driver() == jetson);
  replace_directory("/run");
  const std::string nixos = write_file("/run/opengl-driver/lib/libcuda.so.1", bytes);
  CHECK(driver() == nixos);
  // The program is loaded already, so it can do without the system's libraries.
  replace_directory("/usr/lib");
  const std::string wsl = write_file("/usr/lib/wsl/lib/libcuda.so.1", bytes);
  const auto planned = cuload::resolver{}.try_resolve(request{}.need("driver"));
  CHECK_HAS(planned ? planned->libraries()[0].path : planned.error().message, wsl);
}

TEST_CASE("a library is found through ld.so.cache") {
  if (emulated) skip("ldconfig is the host's");
  need_private_machine();
  const std::string path = put_versioned("cudart12", at("listed"), "12.4.127");
  REQUIRE(
      run("/sbin/ldconfig", {"-X", "-C", at("cache"), "-f", write_file(at("conf"), at("listed"))})
          .status == 0);
  replace_directory("/etc");
  write_file("/etc/ld.so.cache", read_file(at("cache")));
  const cuload::library_info found =
      chosen(plan_of(search_path::defaults(), request{}.need("cudart")), "cudart");
  CHECK(found.path == path);
  CHECK(found.version.str() == "12.4.127");
  CHECK(found.source == cuload::source::system);
}

TEST_CASE("a file that is named as a folder, and a wheel of another machine, are told as such") {
  const std::string path =
      put_wheel(at("site"), "nvidia_cuda_runtime_cu12", "12.9.79", "cuda_runtime", {"cudart12"});
  CHECK_HAS(failure_of(directories({path}), request{}.need("cudart")).message,
            path + "  is not a folder");
  patch(path, "\177ELF", "\177ELF\001");
  CHECK_HAS(failure_of(sites({at("site")}), request{}.need("cudart")).message, "--force-reinstall");
}

TEST_CASE("the run path of a framework's second library is searched, before the system's places") {
  const std::string framework = put("framework", at("app"));
  put("bundled_with_cuda", at("app"));
  const std::string own = put_solver(at("app/cuda"), 12);
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  const search_path all = search_path::defaults().remove(cuload::source::system);
  const auto folder = [&](const search_path& paths) {
    return parent(chosen(plan_of(paths, request{}.for_binary(framework)), "cusolver").path);
  };
  CHECK(folder(all) == own);
  CHECK(folder({}) == own);
  CHECK(folder(search_path(all).prepend(at("toolkit"))) == at("toolkit"));
}

TEST_CASE("a link to a framework's library leads to the wheels beside its target") {
  const std::string framework = put("bundled", at("site-packages/package"));
  const std::string wheels = put_solver(at("site-packages/nvidia/cu12/lib"), 12);
  const request asked = request{}.for_binary(link(framework, at("elsewhere/libhelper.so")));
  set_variable("RUNFILES_DIR", at("absent"));
  CHECK(parent(chosen(plan_of(search_path::defaults(), asked), "cusolver").path) == wheels);
}

TEST_CASE("cuDNN whose links were copied as files is loaded under its full names") {
  for (const std::string& key : cudnn_keys()) {
    const std::string path = put(key, at("lib"), "9.10.2", 12);
    write_file(path + ".10.2", read_file(path));
  }
  restart_with_loader_path(at("lib"));
  const cuload::loaded_set set = load_from(directories({at("lib")}), request{}.need("cudnn"));
  for (const cuload::loaded_library& library : set.libraries())
    CHECK_HAS(library.path(), ".9.10.2");
  check_mapped(set, at());
}

TEST_CASE("a part that is left over from a later cuDNN is no part of this one") {
  for (const std::string& key : cudnn_keys()) {
    const std::string path = put(key, at("lib"), "9.10.2", 12);
    link(write_file(path + ".10.2", read_file(path)), path);
  }
  const std::string left =
      write_file(at("lib/libcudnn_ext.so.9.21.0"), read_file(standin("cudnn_ops")));
  patch(left, "libcudnn_ops.so.9", "libcudnn_ext.so.9");
  CHECK(plan_of(directories({at("lib")}), request{}.need("cudnn")).libraries().size() == 8);
}

TEST_CASE(
    "an import under a developer link's name gets the file that the system loader would open") {
  const std::string user = put("bundled", at("app"));
  patch(user, "libcusolver.so.11", std::string("libcusolver.so\0\0\0", 17));
  link(join(put_solver(at("lib"), 12), "libcusolver.so.11"), at("lib/libcusolver.so"));
  restart_with_loader_path(at("lib"));
  const search_path paths = directories({put_solver(at("first"), 12)});
  CHECK(chosen(plan_of(paths, request{}.for_binary(user)), "cusolver").path ==
        at("lib/libcusolver.so"));
  CHECK(failure_of(paths, request{}.cuda(13).for_binary(user)).cause == "wrong_cuda");
}

TEST_CASE("a file of the same size under the full name is no copy, unless it starts alike") {
  const std::string stale =
      write_file(at("a/libcudart.so.12.1.105"), read_file(put("cudart12", at("a"), "12.1.105")));
  const std::string fresh = put("cudart12", at("a"), "12.9.79");
  CHECK(load_from(directories({at("a")}), request{}.need("cudart")).get("cudart").path() == fresh);
  CHECK(mapped(name_of(stale)).empty());
}

TEST_CASE("a release may be asked for by the name of its file") {
  const std::string path = write_file(at("a/libcudart.so.11.1.74"), read_file(standin("cudart11")));
  CHECK(chosen(plan_of(directories({at("a")}), request{}.need("libcudart.so.11.1.74")), "cudart")
            .path == path);
  CHECK(failure_of(directories({at("a")}), request{}.need("libcudart.so.11.2.72")).cause ==
        "wrong_version");
}

TEST_CASE("a file whose relocations or start-up code lie outside it is passed over") {
  const std::string good = put("cudart12", at("good"));
  const std::string bytes = read_file(good);
  const auto number = [&](std::size_t offset, std::size_t size) {
    std::size_t value = 0;
    std::memcpy(&value, bytes.data() + offset, size);
    return value;
  };
  std::size_t segment = number(32, 8);
  while (number(segment, 4) != PT_DYNAMIC) segment += 56;
  const std::set<std::size_t> tags = {
      DT_RELA, DT_RELASZ, DT_RELAENT,    DT_RELACOUNT,    DT_JMPREL,     DT_PLTRELSZ,    DT_PLTREL,
      DT_INIT, DT_FINI,   DT_INIT_ARRAY, DT_INIT_ARRAYSZ, DT_FINI_ARRAY, DT_FINI_ARRAYSZ};
  std::size_t tried = 0;
  for (std::size_t entry = number(segment + 8, 8); number(entry, 8) != DT_NULL; entry += 16) {
    if (tags.count(number(entry, 8)) == 0) continue;
    const std::string bad =
        write_file(at("bad/libcudart.so.12"), std::string(bytes).replace(entry + 11, 1, "\x7F"));
    CHECK(rejection_reason(
              plan_of(directories({at("bad"), at("good")}), request{}.need("cudart")).rejected(),
              bad) == "not_a_library");
    ++tried;
  }
  CHECK(tried >= 10);
}
