// Which GPUs a binary runs on, for files that nvcc built and for NVIDIA's own.
#include <dlfcn.h>
#include <driver_types.h>
#include <elf.h>

#include <cstddef>
#include <map>
#include <sstream>

#include <cuload/detail/catalog/architectures.hpp>

#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

/// A file that device/build.sh has built.
std::string built(const std::string& name) {
  std::string path = build_path("tests/device/" + name);
  if (read_file(path).empty()) {
    skip("it needs nvcc (scripts/fetch.py nvcc129 nvcc13), and MinGW for the DLL");
  }
  return path;
}

/// A file that device/build_newest.sh has built.
std::string built_by_newest(const std::string& name) {
  std::string path = build_path("tests/device_newest/" + name);
  if (read_file(path).empty()) skip("it needs the newest nvcc (scripts/fetch.py nvcc135)");
  return path;
}

cuload::code_verdict judge(const std::string& path, const char* device,
                           const char* driver_cuda = "") {
  return cuload::device_code(path).judge(cuload::version::parse(device),
                                         cuload::version::parse(driver_cuda));
}

/// The verdicts on these devices, with spaces between.
std::string verdicts(const std::string& path, const std::vector<const char*>& devices) {
  std::string text;
  for (const char* device : devices) {
    if (!text.empty()) text += ' ';
    text += to_string(judge(path, device).verdict);
  }
  return text;
}

/// The number of entries for each target, under keys such as "sass86" and "ptx70". There are no
/// suffixes and no LTO IR, since cuobjdump gets the first wrong and does not list the second.
using target_counts = std::map<std::string, std::size_t>;

/// The key for an architecture such as "sm_90a".
std::string target_key(const std::string& kind, const std::string& arch) {
  return kind + std::to_string(std::stoi(arch.substr(arch.find('_') + 1)));
}

target_counts counts(const std::string& path) {
  target_counts found;
  const cuload::code_inventory code = cuload::device_code(path);
  for (const cuload::code_entry& entry : code.entries()) {
    if (entry.kind != "lto") found[target_key(entry.kind, entry.arch)] += entry.count;
  }
  return found;
}

target_counts cuobjdump_counts(const std::string& path) {
  const std::string cuobjdump = fetched("nvcc129") + "/bin/cuobjdump";
  std::istringstream listing(run(cuobjdump, {"--list-elf", "--list-ptx", path}).text);
  target_counts found;
  for (std::string line; std::getline(listing, line);) {
    if (!has(line, ".sm_")) continue;
    const std::string kind = begins_with(line, "ELF") ? "sass" : "ptx";
    ++found[target_key(kind, line.substr(line.rfind(".sm_")))];
  }
  return found;
}

std::set<std::string> targets(const std::string& path) {
  std::set<std::string> keys;
  for (const auto& [key, count] : counts(path)) keys.insert(key);
  return keys;
}

/// Each entry, as in "sass sm_90a".
std::multiset<std::string> listing(const std::string& path) {
  std::multiset<std::string> rows;
  const cuload::code_inventory code = cuload::device_code(path);
  for (const cuload::code_entry& entry : code.entries()) {
    for (std::size_t i = 0; i < entry.count; ++i) rows.insert(entry.kind + " " + entry.arch);
  }
  return rows;
}

/// The same from the newest cuobjdump, which takes the suffix from the cubin. It lists no Tile IR.
std::multiset<std::string> cuobjdump_listing(const std::string& path) {
  const std::string cuobjdump = fetched("nvcc135") + "/nvidia/cu13/bin/cuobjdump";
  std::istringstream lines(run(cuobjdump, {"--list-elf", "--list-ptx", path}).text);
  std::multiset<std::string> rows;
  for (std::string line; std::getline(lines, line);) {
    if (!has(line, ".sm_")) continue;
    const std::size_t start = line.rfind(".sm_") + 1;
    const std::string kind = begins_with(line, "ELF") ? "sass " : "ptx ";
    rows.insert(kind + line.substr(start, line.rfind('.') - start));
  }
  return rows;
}

}  // namespace

TEST_CASE("a MEX file runs on the P600 and not on the GP100s, and the fix names the flag") {
  const std::string plugin = built("plugin.mexw64");
  CHECK(verdicts(plugin, {"6.0", "6.1"}) == "cannot_run native");
  CHECK_HAS(judge(plugin, "6.0").fix, "-gencode arch=compute_60,code=sm_60");
  CHECK_HAS(judge(plugin, "6.0").fix, "add 60 to CMAKE_CUDA_ARCHITECTURES");
  const std::string directory = put_machine({quadro_gp100().with_name("NVIDIA Quadro GP100"),
                                             quadro_p600().with_name("NVIDIA Quadro P600")});
  const outcome result = run("bin/cuload", {"archs", plugin, "--only", "--path", directory});
  CHECK(result.status == 1);
  CHECK_HAS(result.text, "GP100  6.0         cannot_run");
  CHECK_HAS(result.text, "P600   6.1         native");
  const outcome named_devices = run(
      "bin/cuload", {"archs", plugin, "--device", "61", "--device", "sm_75", "--device", "5.2"});
  CHECK(named_devices.status == 0);
}

TEST_CASE("a plug-in picks the devices it runs on, and its errors are explained") {
  built("plugin.fatbin");
  set_variable("CULOAD_PATH", put_machine({quadro_gp100(), quadro_gp100(), quadro_p600()}));
  const std::string path = build_path("tests/libdevice_plugin.so");
  void* plugin = load_directly(path);
  REQUIRE(plugin);
  const auto first_usable_device =
      reinterpret_cast<int (*)()>(dlsym(plugin, "first_usable_device"));
  CHECK(first_usable_device() == 2);
  const auto explain = reinterpret_cast<void (*)(int, std::string*)>(dlsym(plugin, "explain"));
  std::string message;
  for (const int status : {cudaErrorNoKernelImageForDevice, cudaErrorUnsupportedPtxVersion,
                           cudaErrorInvalidSymbol, cudaErrorInvalidDeviceFunction}) {
    set_standin(setting::context_device, 0);
    explain(status, &message);
    CHECK_HAS(message, "code=sm_60");
    // On a device that has code, there is nothing to add to the status.
    set_standin(setting::context_device, 2);
    explain(status, &message);
    CHECK(message.substr(message.find('\n')) == message_ending());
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

TEST_CASE("the JIT variables are honoured, and the newer names with _PTX_ win") {
  set_variable("CUDA_FORCE_JIT", "1");
  CHECK(verdicts(built("ptx70.fatbin"), {"7.0"}) == "jit");
  CHECK(verdicts(built("80.fatbin"), {"8.0"}) == "cannot_run");
  set_variable("CUDA_FORCE_PTX_JIT", "0");
  set_variable("CUDA_DISABLE_PTX_JIT", "1");
  CHECK(verdicts(built("ptx70.fatbin"), {"7.0", "8.6"}) == "native cannot_run");
  CHECK(judge(built("ptx70.fatbin"), "8.6").fix == "unset CUDA_DISABLE_PTX_JIT");
}

TEST_CASE("sm_100a runs on one capability, sm_100f on its family, and Tegra is unknown") {
  CHECK(verdicts(built("100a.fatbin"), {"10.0", "10.3", "12.0"}) == "native cannot_run cannot_run");
  CHECK(verdicts(built("100f.fatbin"), {"10.0", "10.3", "12.0"}) == "native native cannot_run");
  CHECK(verdicts(built("80.fatbin"), {"8.9", "8.7", "9.0"}) == "native unknown cannot_run");
  CHECK(cuload::device_code(built("90a.cubin")).entries().at(0).arch == "sm_90a");
  CHECK(verdicts(built("86.cubin"), {"8.0", "8.9"}) == "cannot_run native");
}

TEST_CASE("the empty containers that nvcc's link step adds are listed, and do not count") {
  for (const char* name : {"linked", "packed"}) {
    CHECK(verdicts(built(name), {"8.6", "7.5"}) == "native cannot_run");
    CHECK(counts(built(name)).count("sass75") == 1);
  }
  CHECK(verdicts(built("main.o"), {"7.5"}) == "unknown");
  CHECK_HAS(judge(built("linked"), "7.5").reason, "it has SASS for sm_86 and no PTX");
}

TEST_CASE("a unit with no kernel never counts, unless it has a device variable") {
  CHECK(verdicts(built("empties.a"), {"7.5", "8.6", "9.0"}) == "cannot_run native cannot_run");
  CHECK(verdicts(built("new_packed.o"), {"9.0", "10.0", "12.0"}) == "native native native");
  CHECK(verdicts(built("table.o"), {"7.5", "8.6"}) == "cannot_run native");
}

TEST_CASE("only a device link's own container can be relinked, wherever it is in the file") {
  for (const char* name : {"link_first", "link_last"}) {
    CHECK(verdicts(built(name), {"7.5", "8.6", "9.0"}) == "partial partial partial");
  }
  CHECK(verdicts(built("link_without_arch"), {"7.5", "8.6"}) == "cannot_run jit");
  CHECK(verdicts(built("stub_last"), {"7.5", "8.6"}) == "cannot_run native");
  CHECK(verdicts(built("objects.a"), {"7.5", "8.6", "9.0"}) == "cannot_run native jit");
}

TEST_CASE("an archive may be partial, and relocatable code is relinked by the driver") {
  CHECK(verdicts(built("both.a"), {"8.6", "7.5", "9.0"}) == "partial partial cannot_run");
  CHECK(verdicts(built("relocatable"), {"7.5", "8.0", "9.0"}) == "cannot_run native jit");
  CHECK(cuload::device_code(built("lto.o")).entries().at(0).kind == "lto");
  CHECK(verdicts(built("lto.o"), {"8.0"}) == "unknown");
}

TEST_CASE("each member of a --concat entry is listed and judged") {
  const std::string two = built_by_newest("concat.fatbin");
  CHECK(verdicts(two, {"9.0", "10.0", "10.3", "12.0"}) == "cannot_run native native native");
  // Its members' headers differ in length, since they have a source's name and options.
  const std::string mixed = built_by_newest("concat_mixed.fatbin");
  CHECK(verdicts(mixed, {"7.5", "8.6", "9.0", "12.0"}) == "cannot_run native native jit");
  CHECK(listing(mixed).size() == 5);
  for (const std::string& path : {two, mixed}) CHECK(listing(path) == cuobjdump_listing(path));
  CHECK(verdicts(built_by_newest("concat_empty.o"), {"10.0"}) == "unknown");
}

TEST_CASE("--concat gives no verdict on a driver that is older than the option") {
  const std::string path = built_by_newest("concat.fatbin");
  CHECK(judge(path, "10.0", "13.4").verdict == cuload::verdict::native);
  CHECK(judge(path, "10.0", "13.0").verdict == cuload::verdict::unknown);
  CHECK_HAS(judge(path, "10.0", "13.0").reason, "--concat, which came with CUDA 13.4");
  CHECK(judge(path, "9.0", "13.0").verdict == cuload::verdict::cannot_run);
}

TEST_CASE("a --concat entry whose members do not fit it is of an unknown kind") {
  constexpr std::size_t member_count_at = 16 + 64;
  constexpr std::size_t first_member_at = member_count_at + 8;
  const std::pair<std::size_t, char> changes[] = {
      {member_count_at, 0},        {member_count_at, 1},       {member_count_at, 3},
      {member_count_at + 3, 127},  {first_member_at + 7, 127}, {first_member_at + 15, 127},
      {first_member_at + 31, 127}, {first_member_at + 71, 127}};
  for (const auto& [offset, value] : changes) {
    std::string fatbin = read_file(built_by_newest("concat.fatbin"));
    fatbin[offset] = value;
    const cuload::code_verdict judged = judge(write_file(at("changed"), fatbin), "10.0");
    CHECK_HAS(judged.reason, "a kind of code that cuload does not know");
  }
}

TEST_CASE("a Tile kernel's machine code is for one architecture, whatever nvcc was asked for") {
  // Built for sm_100 and sm_120f, with --concat.
  const std::string machine_code = built_by_newest("tile_sass.o");
  CHECK(verdicts(machine_code, {"10.0", "10.3", "12.0", "12.1"}) ==
        "native cannot_run native cannot_run");
  CHECK_HAS(judge(machine_code, "10.3").reason, "it has SASS for sm_100a, sm_120a and no PTX");

  const std::string with_ir = built_by_newest("tile.o");
  std::multiset<std::string> expected = cuobjdump_listing(with_ir);
  CHECK(expected.count("sass sm_100a") == 1);
  expected.insert("tile sm_100");
  CHECK(listing(with_ir) == expected);
  CHECK(verdicts(with_ir, {"9.0", "10.0", "10.3", "12.0"}) == "cannot_run native jit jit");
  CHECK_HAS(judge(with_ir, "9.0").reason, "Tile IR for compute_100");
}

TEST_CASE("Tile IR needs a driver of its own version, and may be turned off") {
  const std::string path = built_by_newest("tile.o");
  CHECK(judge(path, "10.3", "13.5").verdict == cuload::verdict::jit);
  CHECK(judge(path, "10.0", "13.0").verdict == cuload::verdict::native);
  const cuload::code_verdict old_driver = judge(path, "10.3", "13.4");
  CHECK(old_driver.verdict == cuload::verdict::cannot_run);
  CHECK_HAS(old_driver.reason, "its Tile IR (version 13.5) needs a driver for CUDA 13.5");
  CHECK_HAS(old_driver.fix, "update the driver to 620 or later");
  set_variable("CUDA_DISABLE_PTX_JIT", "1");
  CHECK(verdicts(path, {"10.3"}) == "jit");
  set_variable("CUDA_DISABLE_TILE_JIT", "1");
  CHECK(judge(path, "10.3").fix == "unset CUDA_DISABLE_TILE_JIT");
}

TEST_CASE("the dummy kernel of a unit with no Tile kernel does not count") {
  for (const char* name : {"no_tile.o", "no_tile_packed.o"}) {
    CHECK(verdicts(built_by_newest(name), {"10.0", "10.3"}) == "native native");
  }
}

TEST_CASE("Tile kernels hide neither relocatable code nor its device link") {
  CHECK(verdicts(built_by_newest("no_tile_rdc.o"), {"9.0", "10.3", "12.0"}) ==
        "cannot_run native jit");
  CHECK(verdicts(built_by_newest("tile_link_last"), {"9.0", "10.0", "12.0"}) ==
        "cannot_run native jit");
}

TEST_CASE("PTX 9.5 names its driver") {
  const cuload::code_verdict judged = judge(built_by_newest("concat_mixed.fatbin"), "12.0", "13.4");
  CHECK_HAS(judged.reason, "its PTX (version 9.5) needs a driver for CUDA 13.5");
  CHECK_HAS(judged.fix, "update the driver to 620 or later");
}

TEST_CASE("the fix names a toolkit that has the device's target") {
  const std::string path = built("80.fatbin");
  CHECK_HAS(judge(path, "9.0").fix, "using CUDA 11.8 or later");
  CHECK_HAS(judge(path, "10.3").fix, "using CUDA 12.9 or later");
  CHECK_HAS(judge(path, "10.7").fix, "using CUDA 13.4 or later");
  // No toolkit in the catalog has these.
  const std::string later = "using CUDA " + cuload::detail::catalog::next_cuda().str();
  for (const char* device : {"10.9", "30.0"}) CHECK_HAS(judge(path, device).fix, later);
  CHECK(verdicts(built("100f.fatbin"), {"10.7"}) == "native");
}

TEST_CASE("a damaged or unknown file gives an error, or the verdict unknown") {
  for (const std::string name : {"80.fatbin", "86.o", "both.a", "linked", "86.cubin"}) {
    const std::string whole = read_file(built(name));
    const std::string half = write_file(at("half"), whole.substr(0, whole.size() / 2));
    CHECK_FALSE(cuload::try_device_code(half).has_value());
  }

  // The first entry's kind follows the container's header.
  constexpr std::size_t container_header_size = 16;
  constexpr char unknown_kind = 0x40;
  std::string fatbin = read_file(built("80.fatbin"));
  fatbin[container_header_size] = unknown_kind;
  CHECK(verdicts(write_file(at("new kind"), fatbin), {"8.0"}) == "unknown");

  std::string without_sections = read_file(built("linked"));
  without_sections.replace(offsetof(Elf64_Ehdr, e_shoff), sizeof(Elf64_Off), sizeof(Elf64_Off),
                           '\0');
  CHECK(verdicts(write_file(at("stripped"), without_sections), {"7.5"}) == "unknown");

  for (const std::string& path : {at("absent"), at(), write_file(at("text"), "text")}) {
    CHECK_THROWS_AS(cuload::device_code(path), cuload::error);
  }
}

TEST_CASE("NVIDIA's libraries are judged by their sublibraries, and by all their sections") {
  CHECK(verdicts(real_file("cu13", "libcudnn.so.9"), {"6.1", "7.0", "7.5", "9.0"}) ==
        "cannot_run cannot_run native native");
  CHECK(verdicts(real_file("cu13", "libcublas.so.13"), {"7.0", "7.5", "9.0"}) ==
        "cannot_run native native");
  CHECK(verdicts(real_file("cu13", "libcusparse.so.12"), {"7.0", "7.5"}) == "cannot_run native");
  CHECK_HAS(judge(real_file("cu13", "libcublas.so.13"), "7.0").fix, "an older release of cuBLAS");
  CHECK(verdicts(real_file("cu13-more", "libcufft.so.12"), {"6.1", "9.0"}) == "cannot_run native");
  CHECK(verdicts(real_file("cu129", "libcudnn.so.9"), {"6.1"}) == "native");
}

TEST_CASE("the doctor reports a library with no code for the device, and a too old driver") {
  const std::string machine = put_machine({quadro_p4000()});
  const std::string cublas_13 = parent(real_file("cu13", "libcublas.so.13"));
  const outcome old_device =
      run("bin/cuload", {"doctor", "cublas", "--only", "--path", cublas_13, "--path", machine});
  CHECK_HAS(old_device.text,
            "unsupported_device: device 0 (Quadro P4000, 6.1) cannot run cuBLAS 13.");
  set_driver_cuda(12, 4);
  const outcome old_driver = run(
      "bin/cuload", {"doctor", "--only", "--path", machine, "--for", built("link_without_arch")});
  CHECK_HAS(old_driver.text, "driver_too_old");
}

TEST_CASE("the doctor reads on until it has found code for every device, in either order") {
  const std::string cublas_13 = parent(real_file("cu13", "libcublas.so.13"));
  const std::vector<std::vector<test_gpu>> orders = {{test_gpu{}, quadro_p4000()},
                                                     {quadro_p4000(), test_gpu{}}};
  for (const std::vector<test_gpu>& gpus : orders) {
    const outcome report = run("bin/cuload", {"doctor", "cublas", "--only", "--path", cublas_13,
                                              "--path", put_machine(gpus)});
    CHECK_HAS(report.text, "(Quadro P4000, 6.1) cannot run cuBLAS 13.");
  }
}

TEST_CASE("the counts equal cuobjdump's, on five CUDA majors") {
  const std::pair<const char*, const char*> files[] = {
      {"cuda92", "libcublas.so.9.2"}, {"cuda101", "libcublasLt.so.10"},
      {"cu118", "libcusolver.so.11"}, {"cu118", "libnccl.so.2"},
      {"cu129", "libcublas.so.12"},   {"cu129", "libcudnn_adv.so.9"},
      {"cu13", "libcusparse.so.12"},  {"cu13", "libcublasLt.so.13"}};
  for (const auto& [set, name] : files) {
    const std::string path = real_file(set, name);
    const target_counts expected = cuobjdump_counts(path);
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
    CHECK(targets(real_file("win13", dll)) == targets(real_file("cu13", so)));
  }
}
