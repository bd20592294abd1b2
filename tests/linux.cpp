// What only Linux has: symbolic links, SONAMEs, glibc, and its well-known directories.
#include <dlfcn.h>
#include <elf.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>

#include "specifications/libc.hpp"
#include "support/support.hpp"

namespace {

/// Installs a stand-in under its full version, with its SONAME as a link. Returns the link.
std::string put_versioned(const std::string& key, const std::string& directory,
                          const std::string& version, int cuda = 0) {
  const std::string path = put(key, directory, version, cuda);
  const std::string soname = name_of(path);
  const std::string full_name = soname.substr(0, soname.find(".so.")) + ".so." + version;
  write_file(join(directory, full_name), read_file(path));
  return link(full_name, path);
}

template <class Struct>
Struct read_struct(const std::string& bytes, std::size_t offset) {
  Struct value = {};
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

/// The file offset of each entry of an ELF file's dynamic section.
std::vector<std::size_t> dynamic_entry_offsets(const std::string& bytes) {
  std::size_t segment = read_struct<Elf64_Ehdr>(bytes, 0).e_phoff;
  while (read_struct<Elf64_Phdr>(bytes, segment).p_type != PT_DYNAMIC)
    segment += sizeof(Elf64_Phdr);

  std::vector<std::size_t> offsets;
  std::size_t entry = read_struct<Elf64_Phdr>(bytes, segment).p_offset;
  while (read_struct<Elf64_Dyn>(bytes, entry).d_tag != DT_NULL) {
    offsets.push_back(entry);
    entry += sizeof(Elf64_Dyn);
  }
  return offsets;
}

}  // namespace

TEST_CASE("a file may be named by its SONAME, its full version or the unversioned link") {
  const std::string bytes = read_file(standin("cudart11"));
  for (const std::string name : {"libcudart.so.11.0", "libcudart.so.11.1.74", "libcudart.so"}) {
    const std::string toolkit = at("toolkit-" + name);
    const std::string path = write_file(join(toolkit, "targets/sbsa-linux/lib/" + name), bytes);
    const cuload::plan plan = plan_of(directories({toolkit}), request{}.cuda(11, 1).need("cudart"));
    CHECK(chosen(plan, "cudart").path == path);
  }
}

TEST_CASE("a tree of links, to directories or to single files, is found and loaded") {
  const std::string target = put_cublas_wheel(at("store"), "12.9.2");
  link(at("store/nvidia/cublas"), at("directories/nvidia/cublas"));
  CHECK(chosen(sites({at("directories")}), "cublas").version.str() == "12.9.2");

  const std::string file_link = link(target, at("files/nvidia/cublas/lib/libcublas.so.12"));
  const cuload::loaded_set set = load_from(sites({at("files")}), request{}.need("cublas"));
  CHECK(set.get("cublas").path() == file_link);
  CHECK(parent(set.get("cublaslt").path()) == parent(target));
  check_mapped(set, at());
}

TEST_CASE("wheels under a venv's lib are found by an application under its lib64") {
  write_file(at("venv/lib64/python3.9/site-packages/app.py"), "");
  const std::string cudart = put_cudart_wheel(at("venv/lib/python3.9/site-packages"), "12.9.79");
  const std::string module = put("greeter", at("venv/lib64/python3.9/site-packages/app"));
  const request requested = request{}.cuda(12).need("cudart");
  const search_path beside_module = search_path::beside(dlsym(load_directly(module), "greeting"));
  CHECK(chosen(plan_of(beside_module, requested), "cudart").path == cudart);
  set_variable("VIRTUAL_ENV", at("venv"));
  CHECK(chosen(plan_of(search_path::defaults(), requested), "cudart").path == cudart);
}

TEST_CASE("a pipe, a 32-bit copy, a half-zeroed file, a program and bad links are skipped") {
  const auto library_in = [](const std::string& directory) {
    return at(directory + "/libcudart.so.12");
  };
  const std::string valid = read_file(standin("cudart12"));
  std::string elf32 = valid;
  elf32[EI_CLASS] = ELFCLASS32;
  const std::string first_page = valid.substr(0, 4096);

  remove_path(write_file(library_in("pipe"), ""));
  REQUIRE(mkfifo(library_in("pipe").c_str(), 0644) == 0);
  write_file(library_in("32-bit"), elf32);
  write_file(library_in("zeroed"),
             first_page + std::string(valid.size() - first_page.size(), '\0'));
  write_file(library_in("program"), read_file(build_path("bin/cuload")));
  link("absent", library_in("dangling"));
  link("libcudart.so.12", library_in("looping"));
  put("cudart12", at("valid"));

  const std::pair<std::string, std::string> expected[] = {
      {"pipe", "not_a_library"},    {"32-bit", "wrong_machine"}, {"zeroed", "not_a_library"},
      {"program", "not_a_library"}, {"dangling", "unreadable"},  {"looping", "unreadable"}};
  search_path paths;
  for (const auto& [directory, reason] : expected) paths.append(at(directory));
  paths.append(at("valid"));
  const cuload::plan plan = plan_of(paths, request{}.cuda(12).need("cudart"));
  for (const auto& [directory, reason] : expected) {
    CHECK(rejection_reason(plan.rejected(), library_in(directory)) == reason);
  }
}

TEST_CASE("unreadable, over-long and looping search path entries are skipped") {
  need_unprivileged_user();
  const std::string valid = put("cudart12", at("valid"));
  const std::string secret = put("cudart12", at("secret"));
  put("cudart12", at("closed"));
  put("cudart12", at("unlistable"));
  chmod(secret.c_str(), 0);
  chmod(at("closed").c_str(), 0);
  chmod(at("unlistable").c_str(), 0111);
  const std::string past_name_max = at(std::string(300, 'x'));
  const std::string past_path_max(9000, 'y');
  const std::string loop = link(at("loop"), at("loop"));
  const strings entries = {at("closed"), at("secret"), past_name_max, past_path_max,
                           loop,         valid,        at("valid")};

  CHECK(true_in_child([&] {
    drop_privileges();
    const cuload::plan plan = plan_of(directories(entries), request{}.need("cudart"));
    return plan.libraries()[0].path == valid &&
           rejection_reason(plan.rejected(), secret) == "unreadable" &&
           has(plan.searched()[0].note, "denied");
  }));
  // A file can be opened by name in a directory that cannot be listed.
  CHECK(true_in_child([] {
    drop_privileges();
    const cuload::plan plan = plan_of(directories({at("unlistable")}), request{}.need("cudart"));
    return plan.libraries().size() == 1;
  }));
}

TEST_CASE("an empty entry never means the current directory") {
  put("cudart12", at("here"));
  REQUIRE(chdir(at("here").c_str()) == 0);
  for (const char* list : {"CULOAD_PATH", "LD_LIBRARY_PATH", "PYTHONPATH"})
    set_variable(list, "::");
  set_variable("CUDA_HOME", "");
  const search_path paths = defaults_without_system().prepend("");
  CHECK(failure_of(paths, request{}.need("cudart")).cause == "not_found");
}

TEST_CASE("a directory named $LIB is not expanded") {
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
  const std::string loaded = put("cudart12", at("a"), "12.1");
  REQUIRE(load_directly(loaded));
  write_file(loaded, "pip has been here");
  const cuload::loaded_set set =
      load_from(directories({put_solver(at("b"), 12)}), request{}.need("cudart"));
  CHECK(set.get("cudart").version().str() == "12.1");
  CHECK(mapped("cudart").size() == 1);
}

TEST_CASE("a library that needs a newer glibc is refused, with both versions") {
  patch(put("cudart12", at("a")), "GLIBC_2.", "GLIBC_9.");
  const cuload::failure failure = failure_of(directories({at("a")}), request{}.need("cudart"));
  CHECK(failure.cause == "host_too_old");
  CHECK_HAS(failure.message, "needs glibc 9.");
  CHECK_HAS(failure.message, "runs on glibc 2.");
}

TEST_CASE("an extension may leave Python's symbols undefined, but not NCCL's") {
  for (const char* key : {"bundled", "framework"}) put(key, at("package"));
  const std::string extension = put("extension", at("package"));
  const search_path paths = directories({put_solver(at("a"), 12)});
  CHECK(plan_of(paths, request{}.for_binary(extension)).libraries().size() == 5);

  put("nccl", at("a"));
  const cuload::failure failure = failure_of(paths, request{}.for_binary(standin("nccl_user")));
  CHECK(failure.cause == "missing_symbol");
  CHECK_HAS(failure.message, "ncclNewFunction");
}

TEST_CASE("a cuDNN that would dlopen another install's sublibrary by full name is refused") {
  put_cudnn_wheel(at("site"), "9.10.2", 12);
  for (const std::string& key : cudnn_keys()) put_versioned(key, at("other"), "9.10.2", 13);
  restart_with_loader_path(at("other"));
  const cuload::failure failure = failure_of(sites({at("site")}), request{}.cuda(12).need("cudnn"));
  CHECK(failure.cause == "mixed_release");
  CHECK_HAS(failure.message, at("other/libcudnn_graph.so.9.10.2"));
}

TEST_CASE("the driver is found in the directories of Jetson, NixOS and WSL, with no ld.so.cache") {
  const std::string bytes = read_file(standin("driver"));
  replace_directory("/opt");
  const std::string jetson = write_file("/opt/nvidia/l4t-gpu-libs/openrm/libcuda.so.1", bytes);
  CHECK(chosen(search_path::defaults(), "driver").path == jetson);

  replace_directory("/run");
  const std::string nixos = write_file("/run/opengl-driver/lib/libcuda.so.1", bytes);
  CHECK(chosen(search_path::defaults(), "driver").path == nixos);

  // This hides the system's libraries, which the test program has already loaded. The driver may
  // then be refused for its dependencies, but it has been found either way.
  replace_directory("/usr/lib");
  const std::string wsl = write_file("/usr/lib/wsl/lib/libcuda.so.1", bytes);
  const auto plan = cuload::resolver{}.try_resolve(request{}.need("driver"));
  CHECK_HAS(plan ? plan->libraries()[0].path : plan.error().message, wsl);
}

TEST_CASE("a library is found through ld.so.cache") {
  if (emulated) skip("ldconfig is the host's");
  need_private_machine();
  const std::string path = put_versioned("cudart12", at("listed"), "12.4.127");
  const std::string configuration = write_file(at("conf"), at("listed"));
  REQUIRE(run("/sbin/ldconfig", {"-X", "-C", at("cache"), "-f", configuration}).status == 0);
  replace_directory("/etc");
  write_file("/etc/ld.so.cache", read_file(at("cache")));
  const cuload::library_info cudart = chosen(search_path::defaults(), "cudart");
  CHECK(cudart.path == path);
  CHECK(cudart.version.str() == "12.4.127");
  CHECK(cudart.source == cuload::source::system);
}

TEST_CASE("a file given as a directory, and a wheel for another machine, are each explained") {
  const std::string path = put_cudart_wheel(at("site"), "12.9.79");
  const request requested = request{}.need("cudart");
  CHECK_HAS(failure_of(directories({path}), requested).message, path + "  is not a directory");
  patch(path, ELFMAG, std::string(ELFMAG) + char{ELFCLASS32});
  CHECK_HAS(failure_of(sites({at("site")}), requested).message, "--force-reinstall");
}

TEST_CASE("the RUNPATH of a framework's dependency is searched, before CUDA_HOME") {
  const std::string framework = put("framework", at("app"));
  put("bundled_with_cuda", at("app"));
  const std::string runpath = put_solver(at("app/cuda"), 12);
  set_variable("CUDA_HOME", put_solver(at("toolkit"), 12));
  const auto cusolver_directory = [&](const search_path& paths) {
    const cuload::plan plan = plan_of(paths, request{}.for_binary(framework));
    return parent(chosen(plan, "cusolver").path);
  };
  CHECK(cusolver_directory(defaults_without_system()) == runpath);
  CHECK(cusolver_directory({}) == runpath);
  CHECK(cusolver_directory(defaults_without_system().prepend(at("toolkit"))) == at("toolkit"));
}

TEST_CASE("a link to a framework's library leads to the wheels beside its target") {
  const std::string framework = put("bundled", at("site-packages/package"));
  const std::string wheel_directory = put_solver(at("site-packages/nvidia/cu12/lib"), 12);
  const request requested = request{}.for_binary(link(framework, at("elsewhere/libhelper.so")));
  set_variable("RUNFILES_DIR", at("absent"));
  const cuload::plan plan = plan_of(search_path::defaults(), requested);
  CHECK(parent(chosen(plan, "cusolver").path) == wheel_directory);
}

TEST_CASE("a cuDNN whose links were copied as files is loaded under its full names") {
  for (const std::string& key : cudnn_keys()) {
    const std::string path = put(key, at("lib"), "9.10.2", 12);
    write_file(path + ".10.2", read_file(path));
  }
  restart_with_loader_path(at("lib"));
  const cuload::loaded_set set = load_from(directories({at("lib")}), request{}.need("cudnn"));
  for (const cuload::loaded_library& library : set.libraries()) {
    CHECK_HAS(library.path(), ".9.10.2");
  }
  check_mapped(set, at());
}

TEST_CASE("a sublibrary that is left over from a later cuDNN is ignored") {
  for (const std::string& key : cudnn_keys()) {
    const std::string path = put(key, at("lib"), "9.10.2", 12);
    link(write_file(path + ".10.2", read_file(path)), path);
  }
  const std::string leftover =
      write_file(at("lib/libcudnn_ext.so.9.21.0"), read_file(standin("cudnn_ops")));
  patch(leftover, "libcudnn_ops.so.9", "libcudnn_ext.so.9");
  CHECK(plan_of(directories({at("lib")}), request{}.need("cudnn")).libraries().size() == 8);
}

TEST_CASE("an unversioned DT_NEEDED gets the file that the system loader would open") {
  const std::string binary = put("bundled", at("app"));
  patch(binary, "libcusolver.so.11", "libcusolver.so" + std::string(3, '\0'));
  put_solver(at("lib"), 12);
  const std::string unversioned = link(at("lib/libcusolver.so.11"), at("lib/libcusolver.so"));
  restart_with_loader_path(at("lib"));
  const search_path paths = directories({put_solver(at("first"), 12)});
  CHECK(chosen(plan_of(paths, request{}.for_binary(binary)), "cusolver").path == unversioned);
  CHECK(failure_of(paths, request{}.cuda(13).for_binary(binary)).cause == "wrong_cuda");
}

TEST_CASE("a fully versioned file of the same size but other contents is not taken for a copy") {
  const std::string old_bytes = read_file(put("cudart12", at("a"), "12.1.105"));
  const std::string stale = write_file(at("a/libcudart.so.12.1.105"), old_bytes);
  const std::string current = put("cudart12", at("a"), "12.9.79");
  const cuload::loaded_set set = load_from(directories({at("a")}), request{}.need("cudart"));
  CHECK(set.get("cudart").path() == current);
  CHECK(mapped(name_of(stale)).empty());
}

TEST_CASE("a release may be requested by its full file name") {
  const std::string path = write_file(at("a/libcudart.so.11.1.74"), read_file(standin("cudart11")));
  const search_path paths = directories({at("a")});
  CHECK(chosen(plan_of(paths, request{}.need("libcudart.so.11.1.74")), "cudart").path == path);
  CHECK(failure_of(paths, request{}.need("libcudart.so.11.2.72")).cause == "wrong_version");
}

TEST_CASE("a file whose relocations or initialisers point outside it is skipped") {
  const std::string valid = read_file(put("cudart12", at("valid")));
  const search_path paths = directories({at("damaged"), at("valid")});
  const std::set<Elf64_Sxword> tags = {
      DT_RELA, DT_RELASZ, DT_RELAENT,    DT_RELACOUNT,    DT_JMPREL,     DT_PLTRELSZ,    DT_PLTREL,
      DT_INIT, DT_FINI,   DT_INIT_ARRAY, DT_INIT_ARRAYSZ, DT_FINI_ARRAY, DT_FINI_ARRAYSZ};
  std::size_t tried = 0;
  for (const std::size_t offset : dynamic_entry_offsets(valid)) {
    auto entry = read_struct<Elf64_Dyn>(valid, offset);
    if (tags.count(entry.d_tag) == 0) continue;
    entry.d_un.d_val |= 0x7F000000U;
    std::string bytes = valid;
    std::memcpy(bytes.data() + offset, &entry, sizeof entry);
    const std::string damaged = write_file(at("damaged/libcudart.so.12"), bytes);
    const cuload::plan plan = plan_of(paths, request{}.need("cudart"));
    CHECK(rejection_reason(plan.rejected(), damaged) == "not_a_library");
    ++tried;
  }
  CHECK(tried >= 10);
}

namespace {

ucontext_t scheduler;
ucontext_t* running_fiber = nullptr;
int finished_fibers = 0;

struct yielding_loader : cuload::system_loader {
  static cuload::opened_library open(const std::string& path, bool global) {
    swapcontext(running_fiber, &scheduler);
    return system_loader::open(path, global);
  }
};

void load_in_fiber() {
  const cuload::basic_resolver<yielding_loader> resolver{directories({at("lib")})};
  if (resolver.try_load(resolver.resolve(request{}.need("cudart")))) ++finished_fibers;
}

}  // namespace

TEST_CASE("a loader of one's own may switch to another fiber that is loading") {
  if (SANITIZED) skip("the sanitizers do not follow swapcontext");
  put("cudart12", at("lib"), "12.9.0");
  constexpr std::size_t stack_size = 1U << 20U;
  std::vector<char> stacks(2 * stack_size);
  ucontext_t fibers[2];
  for (std::size_t index = 0; index < 2; ++index) {
    getcontext(&fibers[index]);
    fibers[index].uc_stack = {&stacks[index * stack_size], 0, stack_size};
    fibers[index].uc_link = &scheduler;
    makecontext(&fibers[index], load_in_fiber, 0);
  }
  // Each stops once, inside its loader. The first then ends while the second is still there.
  for (const int index : {0, 1, 0, 1}) {
    running_fiber = &fibers[index];
    swapcontext(&scheduler, running_fiber);
  }
  CHECK(finished_fibers == 2);
}
