// Which GPUs a binary runs on, for files that nvcc built and for NVIDIA's own.
#include <dlfcn.h>

#include <map>
#include <sstream>

#include "support/support.hpp"

namespace {

std::string built(const std::string& name) {
  std::string path = build_path("tests/device/" + name);
  if (read_file(path).empty())
    skip("it needs nvcc (scripts/fetch.py nvcc129 nvcc13), and MinGW for the DLL");
  return path;
}

cuload::code_verdict judge(const std::string& path, const char* device, const char* driver = "") {
  return cuload::device_code(path).judge(cuload::version::parse(device),
                                         cuload::version::parse(driver));
}

/// The verdicts on these devices, with spaces between.
std::string verdicts(const std::string& path, const std::vector<const char*>& devices) {
  std::string text;
  for (const char* device : devices)
    text.append(text.empty() ? "" : " ").append(to_string(judge(path, device).verdict));
  return text;
}

/// By kind and number. cuobjdump gets the suffixes wrong, and lists no LTO IR.
std::map<std::string, std::size_t> counts(const std::string& path) {
  std::map<std::string, std::size_t> found;
  const cuload::code_inventory code = cuload::device_code(path);
  for (const cuload::code_entry& entry : code.entries()) {
    if (entry.kind != "lto")
      found[entry.kind + std::to_string(std::stoi(entry.arch.substr(3)))] += entry.count;
  }
  return found;
}

}  // namespace

TEST_CASE("a MEX file runs on the P600 and not on the GP100s, and says what to add") {
  const std::string plugin = built("plugin.mexw64");
  CHECK(verdicts(plugin, {"6.0", "6.1"}) == "cannot_run native");
  CHECK_HAS(judge(plugin, "6.0").fix, "-gencode arch=compute_60,code=sm_60");
  CHECK_HAS(judge(plugin, "6.0").fix, "add 60 to CMAKE_CUDA_ARCHITECTURES");
  const std::string folder =
      put_machine("NVIDIA Quadro GP100,6,0,16384,16000,0;NVIDIA Quadro P600,6,1,2048,2000,0");
  const outcome ran = run("bin/cuload", {"archs", plugin, "--only", "--path", folder});
  CHECK(ran.status == 1);
  CHECK_HAS(ran.text, "GP100  6.0         cannot_run");
  CHECK_HAS(ran.text, "P600   6.1         native");
  CHECK(
      run("bin/cuload", {"archs", plugin, "--device", "61", "--device", "sm_75", "--device", "5.2"})
          .status == 0);
}

TEST_CASE("a plug-in picks the devices it runs on, and its errors are explained") {
  built("plugin.fatbin");
  set_variable("CULOAD_PATH", put_machine("Quadro GP100,6,0,16384,16000,0;Quadro "
                                          "GP100,6,0,16384,16000,0;Quadro P600,6,1,2048,2000,0"));
  const std::string path = build_path("tests/libdevice_plugin.so");
  void* plugin = load_directly(path);
  REQUIRE(plugin);
  CHECK(reinterpret_cast<int (*)()>(dlsym(plugin, "first_usable_device"))() == 2);
  const auto explain = reinterpret_cast<void (*)(int, std::string*)>(dlsym(plugin, "explain"));
  std::string message;
  for (const int status : {209, 222, 13, 98}) {
    set_variable("STANDIN_CONTEXT", "0");
    explain(status, &message);
    CHECK_HAS(message, "code=sm_60");
    set_variable("STANDIN_CONTEXT", "2");
    explain(status, &message);
    CHECK_FALSE(has(message, "\n"));
  }
  CHECK_HAS(run("bin/cuload", {"doctor", "--for", path}).text,
            "cannot_run: device 1 (Quadro GP100)");
}

TEST_CASE("PTX is compiled for a later device, if the driver can read it") {
  CHECK(verdicts(built("ptx70.fatbin"), {"6.1", "7.5", "8.6"}) == "cannot_run native jit");
  CHECK_HAS(judge(built("ptx70.fatbin"), "8.6").reason, "first start is slow");
  const cuload::code_verdict old_driver = judge(built("ptx_only.fatbin"), "8.6", "12.4");
  CHECK(old_driver.verdict == cuload::verdict::cannot_run);
  CHECK_HAS(old_driver.fix,
            "update the driver to 580 or later, or rebuild with -gencode arch=compute_86");
  CHECK_HAS(old_driver.fix, "using CUDA 12");
  CHECK(judge(built("ptx_only.fatbin"), "8.6", "13.0").verdict == cuload::verdict::jit);
}

TEST_CASE("the JIT variables are honoured, and the _PTX_ name wins") {
  set_variable("CUDA_FORCE_JIT", "1");
  CHECK(verdicts(built("ptx70.fatbin"), {"7.0"}) + verdicts(built("80.fatbin"), {"8.0"}) ==
        "jitcannot_run");
  set_variable("CUDA_FORCE_PTX_JIT", "0");
  set_variable("CUDA_DISABLE_PTX_JIT", "1");
  CHECK(verdicts(built("ptx70.fatbin"), {"7.0", "8.6"}) == "native cannot_run");
  CHECK(judge(built("ptx70.fatbin"), "8.6").fix == "unset CUDA_DISABLE_PTX_JIT");
}

TEST_CASE("an a target runs on one device, an f target on its family, and Tegra is apart") {
  CHECK(verdicts(built("100a.fatbin"), {"10.0", "10.3", "12.0"}) == "native cannot_run cannot_run");
  CHECK(verdicts(built("100f.fatbin"), {"10.0", "10.3", "12.0"}) == "native native cannot_run");
  CHECK(verdicts(built("80.fatbin"), {"8.9", "8.7", "9.0"}) == "native unknown cannot_run");
  CHECK(cuload::device_code(built("90a.cubin")).entries().at(0).arch == "sm_90a");
  CHECK(verdicts(built("86.cubin"), {"8.0", "8.9"}) == "cannot_run native");
}

TEST_CASE("a link's empty containers are listed, and do not count") {
  for (const char* name : {"linked", "packed"}) {
    CHECK(verdicts(built(name), {"8.6", "7.5"}) == "native cannot_run");
    CHECK(counts(built(name)).count("sass75") == 1);
  }
  CHECK(verdicts(built("main.o"), {"7.5"}) == "unknown");
  CHECK_HAS(judge(built("linked"), "7.5").reason, "it has SASS for sm_86 and no PTX");
}

TEST_CASE(
    "a unit with no kernel does not count however it is built, and one with a variable does") {
  CHECK(verdicts(built("empties.a"), {"7.5", "8.6", "9.0"}) == "cannot_run native cannot_run");
  CHECK(verdicts(built("new_packed.o"), {"9.0", "10.0", "12.0"}) == "native native native");
  CHECK(verdicts(built("table.o"), {"7.5", "8.6"}) == "cannot_run native");
}

TEST_CASE("only a device link's own container is linked anew, wherever it stands") {
  for (const char* name : {"link_first", "link_last"})
    CHECK(verdicts(built(name), {"7.5", "8.6", "9.0"}) == "partial partial partial");
  CHECK(verdicts(built("link_without_arch"), {"7.5", "8.6"}) == "cannot_run jit");
  CHECK(verdicts(built("stub_last"), {"7.5", "8.6"}) == "cannot_run native");
  CHECK(verdicts(built("objects.a"), {"7.5", "8.6", "9.0"}) == "cannot_run native jit");
}

TEST_CASE("an archive may be partial, and relocatable code is linked anew") {
  CHECK(verdicts(built("both.a"), {"8.6", "7.5", "9.0"}) == "partial partial cannot_run");
  CHECK(verdicts(built("relocatable"), {"7.5", "8.0", "9.0"}) == "cannot_run native jit");
  CHECK(cuload::device_code(built("lto.o")).entries().at(0).kind == "lto");
  CHECK(verdicts(built("lto.o"), {"8.0"}) == "unknown");
}

TEST_CASE("a damaged or unknown file gives an error or unknown") {
  const std::string bytes = read_file(built("80.fatbin"));
  for (const std::string name : {"80.fatbin", "86.o", "both.a", "linked", "86.cubin"}) {
    const std::string whole = read_file(built(name));
    CHECK_FALSE(cuload::try_device_code(write_file(at("half"), whole.substr(0, whole.size() / 2)))
                    .has_value());
  }
  CHECK(verdicts(write_file(at("new kind"), bytes.substr(0, 16) + '\x40' + bytes.substr(17)),
                 {"8.0"}) == "unknown");
  const std::string program = read_file(built("linked"));
  CHECK(verdicts(write_file(at("stripped"),
                            program.substr(0, 40) + std::string(8, '\0') + program.substr(48)),
                 {"7.5"}) == "unknown");
  for (const std::string& path : {at("absent"), at(), write_file(at("text"), "text")})
    CHECK_THROWS_AS(cuload::device_code(path), cuload::error);
}

TEST_CASE("NVIDIA's libraries are judged by their parts, and by all their sections") {
  CHECK(verdicts(real_file("cu13", "libcudnn.so.9"), {"6.1", "7.0", "7.5", "9.0"}) ==
        "cannot_run cannot_run native native");
  CHECK(verdicts(real_file("cu13", "libcublas.so.13"), {"7.0", "7.5", "9.0"}) ==
        "cannot_run native native");
  CHECK(verdicts(real_file("cu13", "libcusparse.so.12"), {"7.0", "7.5"}) == "cannot_run native");
  CHECK_HAS(judge(real_file("cu13", "libcublas.so.13"), "7.0").fix, "an older release of cuBLAS");
  CHECK(verdicts(real_file("cu13-more", "libcufft.so.12"), {"6.1", "9.0"}) == "cannot_run native");
  CHECK(verdicts(real_file("cu129", "libcudnn.so.9"), {"6.1"}) == "native");
}

TEST_CASE(
    "the doctor finds libraries that have dropped the device, and a driver too old for a program") {
  const std::string machine = put_machine("Quadro P4000,6,1,8192,8000,0");
  const outcome old_device =
      run("bin/cuload", {"doctor", "cublas", "--only", "--path",
                         parent(real_file("cu13", "libcublas.so.13")), "--path", machine});
  CHECK_HAS(old_device.text,
            "unsupported_device: device 0 (Quadro P4000, 6.1) cannot run cuBLAS 13.");
  set_variable("STANDIN_CUDA", "12040");
  CHECK_HAS(run("bin/cuload",
                {"doctor", "--only", "--path", machine, "--for", built("link_without_arch")})
                .text,
            "driver_too_old");
}

TEST_CASE("the counts equal cuobjdump's, on five CUDA majors") {
  const std::pair<const char*, const char*> files[] = {
      {"cuda92", "libcublas.so.9.2"}, {"cuda101", "libcublasLt.so.10"},
      {"cu118", "libcusolver.so.11"}, {"cu118", "libnccl.so.2"},
      {"cu129", "libcublas.so.12"},   {"cu129", "libcudnn_adv.so.9"},
      {"cu13", "libcusparse.so.12"},  {"cu13", "libcublasLt.so.13"}};
  for (const auto& [set, name] : files) {
    const std::string path = real_file(set, name);
    std::istringstream listed(
        run(fetched("nvcc129") + "/bin/cuobjdump", {"--list-elf", "--list-ptx", path}).text);
    std::map<std::string, std::size_t> expected;
    for (std::string line; std::getline(listed, line);) {
      if (has(line, ".sm_"))
        ++expected[(line[0] == 'E' ? "sass" : "ptx") +
                   std::to_string(std::stoi(line.substr(line.rfind(".sm_") + 4)))];
    }
    CHECK_FALSE(expected.empty());
    CHECK_MESSAGE(counts(path) == expected, path);
  }
}

TEST_CASE("a real Windows DLL agrees with the Linux build of its release") {
  for (const auto& [dll, so] : {std::pair{"cublas64_13.dll", "libcublas.so.13"},
                                {"cusparse64_12.dll", "libcusparse.so.12"},
                                {"cudnn64_9.dll", "libcudnn.so.9"}}) {
    const std::vector<const char*> devices = {"6.1", "7.5", "8.6", "9.0", "12.0"};
    CHECK(verdicts(real_file("win13", dll), devices) == verdicts(real_file("cu13", so), devices));
    std::set<std::string> targets[2];
    for (const auto& entry : counts(real_file("win13", dll))) targets[0].insert(entry.first);
    for (const auto& entry : counts(real_file("cu13", so))) targets[1].insert(entry.first);
    CHECK(targets[0] == targets[1]);
  }
}
