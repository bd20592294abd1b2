// A file is of the release that its contents are of. These are NVIDIA's own files, edited by the
// real patchelf and strip, and copied into each other's places.
#include <filesystem>

#include <cuload/detail/formats/sha256.hpp>
#include <cuload/detail/packages/version_marks.hpp>

#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

namespace fs = std::filesystem;

/// Runs a tool from the PATH.
void run_tool(const std::string& tool, strings arguments) {
  if (run("/usr/bin/env", {tool, "--version"}).status != 0) skip(tool + " is not installed");
  arguments.insert(arguments.begin(), tool);
  REQUIRE(run("/usr/bin/env", arguments).status == 0);
}

/// A hard link, which has the time of the original. A copy, where that cannot be.
std::string link_or_copy(const std::string& original, const std::string& path) {
  fs::create_directories(parent(path));
  std::error_code error;
  fs::create_hard_link(fs::canonical(original), path, error);
  if (!error) return path;
  fs::copy_file(original, path);
  fs::last_write_time(path, fs::last_write_time(original));
  return path;
}

/// Installs a wheel of `set` in "site". Returns the directory of its libraries.
std::string install(const std::string& set, const std::string& wheel) {
  const std::string from = join(fetched(set), wheel);
  std::string libraries;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const std::string path = entry.path().string();
    const bool is_library = has(name_of(path), ".so.");
    if (!is_library && name_of(path) != "RECORD") continue;
    const std::string installed = link_or_copy(path, at("site") + path.substr(from.size()));
    if (is_library) libraries = parent(installed);
  }
  return libraries;
}

/// Puts a new copy of `original` at `path`. It never writes through a link into the cache.
std::string replace_file(const std::string& path, const std::string& original) {
  fs::create_directories(parent(path));
  fs::copy_file(original, at("copy"));
  fs::rename(at("copy"), path);
  return path;
}

/// Runs a tool on a copy of the file, which takes its place.
void edit(const std::string& path, const std::string& tool, strings arguments) {
  arguments.push_back(replace_file(path, path));
  run_tool(tool, arguments);
}

void set_long_rpath(const std::string& path) {
  edit(path, "patchelf", {"--set-rpath", "$ORIGIN:/nix/store/" + std::string(200, 'a') + "/lib"});
}

/// Puts a real file into `directory` as a toolkit has it: under a full version, behind its SONAME.
std::string put_as(const std::string& directory, const std::string& set, const std::string& soname,
                   const std::string& rest_of_version) {
  const std::string path = join(directory, soname + rest_of_version);
  link_or_copy(real_file(set, soname), path);
  return link(name_of(path), join(directory, soname));
}

search_path site() { return sites({at("site")}); }

/// The warnings that name a file below the test's directory.
std::string about_files(const strings& warnings) {
  std::string text;
  for (const std::string& warning : warnings) {
    if (has(warning, at())) text += warning + '\n';
  }
  return text;
}

/// Checks that the library is found with that version, and with no warning about any file.
void check_found_as(const search_path& paths, const std::string& name, const std::string& version) {
  const cuload::plan plan = plan_of(paths, request{}.need(name));
  CHECK(chosen(plan, name).version.str() == version);
  CHECK(about_files(plan.warnings()) == "");
}

/// Checks that the library is found with the version of its contents, and a warning.
void check_contradicted(const search_path& paths, const std::string& name,
                        const std::string& version) {
  const cuload::plan plan = plan_of(paths, request{}.need(name));
  CHECK(chosen(plan, name).version.str() == version);
  CHECK_HAS(about_files(plan.warnings()), version + " by its contents");
}

void check_cublas_is_unknown(const cuload::loaded_set& set) {
  CHECK_FALSE(set.get("cublas").version().known());
  CHECK_HAS(about_files(set.warnings()), "so its version is unknown");
}

/// The version in a file for any processor.
std::string marked_version_of(const std::string& path) {
  namespace d = cuload::detail;
  d::os::file opened;
  REQUIRE_FALSE(opened.open(path));
  d::reader in(path, opened);
  d::image file;
  REQUIRE_FALSE(d::elf::read(in, file, in.field(0, &d::elf::elf64_ehdr::e_machine)));
  return d::marked_version(in, file, d::catalog::identify(file.soname)).str();
}

}  // namespace

TEST_CASE("cuDNN 9.19 is still 9.19 after patchelf has set its RPATH") {
  const std::string directory = install("cu13", "nvidia-cudnn-cu13");
  for (const char* name : {"libcudnn.so.9", "libcudnn_graph.so.9", "libcudnn_heuristic.so.9"}) {
    set_long_rpath(join(directory, name));
  }
  check_found_as(site(), "cudnn", "9.19.0");
  const cuload::loaded_set set = load_from(site(), request{}.need("cudnn==9.19"));
  CHECK(set.get("cudnn").version().str() == "9.19.0");
  CHECK(about_files(set.warnings()) == "");
}

TEST_CASE("a file with no version inside keeps its wheel's through one edit after another") {
  const std::string path = install("cu13", "nvidia-cudnn-cu13") + "/libcudnn.so.9";
  const std::vector<strings> edits = {{"--set-rpath", "/a"},
                                      {"--add-needed", "libm.so.6"},
                                      {"--replace-needed", "libm.so.6", "libresolv.so.2"},
                                      {"--remove-rpath"}};
  for (const strings& arguments : edits) {
    edit(path, "patchelf", arguments);
    check_found_as(site(), "cudnn", "9.19.0");
  }
  edit(path, "strip", {});
  check_found_as(site(), "cudnn", "9.19.0");
}

TEST_CASE("NCCL is still its release once strip has removed its debug information") {
  const std::string path = install("cu13-more", "nvidia-nccl-cu13") + "/libnccl.so.2";
  const std::uintmax_t size = fs::file_size(path);
  run_tool("strip", {path, "-o", at("stripped")});
  fs::rename(at("stripped"), path);
  REQUIRE(fs::file_size(path) < size);
  check_found_as(site(), "nccl", "2.28.9");
}

TEST_CASE("cuDNN 8 loads with the DT_NEEDED that Nix adds") {
  const std::string directory = at("nix/lib");
  for (const std::string part :
       {"", "_ops_infer", "_ops_train", "_cnn_infer", "_cnn_train", "_adv_infer", "_adv_train"}) {
    const std::string soname = put_as(directory, "cu118", "libcudnn" + part + ".so.8", ".9.6");
    link(name_of(soname), join(directory, "libcudnn" + part + ".so"));
  }
  edit(directory + "/libcudnn.so.8.9.6", "patchelf",
       {"--add-needed", "libcudnn_cnn_infer.so", "--set-rpath", "$ORIGIN"});
  const cuload::loaded_set set = load_from(directories({at("nix")}), request{}.need("cudnn"));
  CHECK(set.get("cudnn").version().str() == "8.9.6");
  CHECK(about_files(set.warnings()) == "");
  CHECK(mapped("libcudnn_cnn_infer").size() == 1);
}

TEST_CASE("cuBLAS 12.1.3's file in the 12.9.2 wheel is a mix, and never 12.9.2") {
  const std::string path = install("cu129", "nvidia-cublas-cu12") + "/libcublas.so.12";
  replace_file(path, real_file("cu121", "libcublas.so.12"));
  for (const char* requested : {"cublas", "cublas>=12.9"}) {
    const cuload::failure failure = failure_of(site(), request{}.need(requested));
    CHECK(failure.cause == "mixed_release");
    CHECK_HAS(failure.message, "--force-reinstall");
  }
  set_long_rpath(path);
  CHECK(failure_of(site(), request{}.need("cublas")).cause == "mixed_release");

  // Loaded all the same, it reports the version of its cuBLASLt.
  const cuload::loaded_set set = load_from(site(), request{}.need("cublas>=12.9").lenient());
  check_cublas_is_unknown(set);
  CHECK_HAS(about_files(set.warnings()), "to check >=12.9");
}

TEST_CASE("cuBLAS 12.9.2's file in the 12.1.3 wheel is a mix") {
  const std::string directory = install("cu121", "nvidia-cublas-cu12");
  replace_file(directory + "/libcublas.so.12", real_file("cu129", "libcublas.so.12"));
  CHECK(failure_of(site(), request{}.need("cublas")).cause == "mixed_release");
}

TEST_CASE("both files of cuBLAS 12.1.3 in the 12.9.2 wheel load, and not as 12.9.2") {
  const std::string directory = install("cu129", "nvidia-cublas-cu12");
  for (const char* name : {"libcublas.so.12", "libcublasLt.so.12"}) {
    remove_path(join(directory, name));
    link_or_copy(real_file("cu121", name), join(directory, name));
  }
  const cuload::loaded_set set = load_from(site(), request{}.need("cublas"));
  check_cublas_is_unknown(set);
  CHECK(set.get("cublaslt").version().str() == "12.1.3");
}

TEST_CASE("a part of another cuDNN in the wheel is a mix, whether it is larger or smaller") {
  const std::string directory = install("cu13", "nvidia-cudnn-cu13");
  for (const char* part : {"graph", "cnn", "heuristic", "engines_precompiled"}) {
    CAPTURE(part);
    const std::string name = std::string("libcudnn_") + part + ".so.9";
    const std::string path = join(directory, name);
    fs::rename(path, at("own"));
    link_or_copy(real_file("cu129", name), path);
    CHECK(failure_of(site(), request{}.need("cudnn")).cause == "mixed_release");
    fs::rename(at("own"), path);
  }
  check_found_as(site(), "cudnn", "9.19.0");
}

TEST_CASE("a later file of the recorded size is confirmed by its digest, or else unknown") {
  const std::string directory = install("cu13", "nvidia-cudnn-cu13");
  const std::string part = directory + "/libcudnn_engines_runtime_compiled.so.9";
  const std::string head = directory + "/libcudnn.so.9";
  replace_file(part, part);
  replace_file(head, head);
  check_found_as(site(), "cudnn", "9.19.0");

  // As little as tells the heads of 9.10.1 and 9.10.2 apart.
  patch(head, "%s.%d.%d.%d", "%s.%d.%d.%u");
  patch(part, "CUDNN_STATUS", "CUDNN_STATUs");
  const cuload::plan plan = plan_of(site(), request{}.need("cudnn"));
  CHECK_FALSE(chosen(plan, "cudnn").version.known());
  CHECK_HAS(about_files(plan.warnings()), head);
  CHECK_HAS(about_files(plan.warnings()), part);
}

TEST_CASE(
    "where the patch level decides, a file that has kept its size and time is still checked") {
  const std::string head = install("cu13", "nvidia-cublas") + "/libcublas.so.13";
  const request by_patch = request{}.need("cublas!=13.1.7");
  CHECK(chosen(plan_of(site(), by_patch), "cublas").version.str() == "13.1.0");

  const fs::file_time_type installed = fs::last_write_time(head);
  patch(replace_file(head, head), "On entry to", "On entry To");
  fs::last_write_time(head, installed);
  const cuload::failure refused = failure_of(site(), by_patch);
  check_has_all(refused.message,
                {"is not the file that nvidia-cublas 13.1.0.3 installed", "reinstall"});
  // Reading all of it takes longer than loading it, so a minor that suffices is taken on trust.
  CHECK(chosen(plan_of(site(), request{}.need("cublas>=13.1")), "cublas").path == head);
}

TEST_CASE("another release's file in a wheel has the version of its contents") {
  const std::string cudart = install("cu129", "nvidia-cuda-runtime-cu12") + "/libcudart.so.12";
  replace_file(cudart, real_file("cu121", "libcudart.so.12"));
  check_contradicted(site(), "cudart", "12.1");
  CHECK(failure_of(site(), request{}.need("cudart>=12.9")).cause == "wrong_version");

  const std::string linker = install("cu129", "nvidia-nvjitlink-cu12") + "/libnvJitLink.so.12";
  replace_file(linker, real_file("cu121", "libnvJitLink.so.12"));
  check_contradicted(site(), "nvjitlink", "12.1.105");
}

TEST_CASE("a toolkit's file names do not outrank the contents") {
  const search_path paths = directories({at("lib64")});
  put_as(at("lib64"), "cu121", "libcudart.so.12", ".9.79");
  put_as(at("lib64"), "cu121", "libnvJitLink.so.12", ".9.86");
  put_as(at("lib64"), "cu121", "libcusparse.so.12", ".5.10.65");
  put_as(at("lib64"), "cu121", "libnccl.so.2", ".27.5");
  put_as(at("lib64"), "cu121", "libnvrtc.so.12", ".9.86");
  put_as(at("lib64"), "cu121", "libnvrtc-builtins.so.12.1", ".105");
  check_contradicted(paths, "cudart", "12.1");
  check_contradicted(paths, "nvjitlink", "12.1.105");
  check_contradicted(paths, "cusparse", "12.1.0");
  check_contradicted(paths, "nccl", "2.18.1");
  check_contradicted(paths, "nvrtc", "12.1");
}

TEST_CASE("an older cuBLAS beside a newer cuBLASLt is a mix, whatever they are named") {
  put_as(at("toolkit"), "cu121", "libcublas.so.12", ".9.2.10");
  put_as(at("toolkit"), "cu129", "libcublasLt.so.12", ".9.2.10");
  link_or_copy(real_file("cu121", "libcublas.so.12"), at("bare/libcublas.so.12"));
  link_or_copy(real_file("cu129", "libcublasLt.so.12"), at("bare/libcublasLt.so.12"));
  for (const char* directory : {"toolkit", "bare"}) {
    const search_path paths = directories({at(directory)});
    CHECK(failure_of(paths, request{}.need("cublas")).cause == "mixed_release");
  }
}

TEST_CASE("a whole cuBLAS under another release's names is no mix, and not that release") {
  put_as(at("lib64"), "cu121", "libcublas.so.12", ".9.2.10");
  put_as(at("lib64"), "cu121", "libcublasLt.so.12", ".9.2.10");
  check_cublas_is_unknown(load_from(directories({at("lib64")}), request{}.need("cublas")));
}

TEST_CASE("neither conda's records nor the headers outrank the contents") {
  link_or_copy(real_file("cu121", "libnccl.so.2"), at("conda/lib/libnccl.so.2"));
  write_file(at("conda/conda-meta/nccl-2.27.5.1-h1_0.json"), "{}");
  check_contradicted(directories({at("conda")}), "nccl", "2.18.1");

  link_or_copy(real_file("cu121", "libcudart.so.12"), at("archive/lib/libcudart.so.12"));
  write_file(at("archive/include/cuda_runtime_api.h"), "#define CUDART_VERSION 12090\n");
  CHECK(chosen(directories({at("archive")}), "cudart").version.str() == "12.1");
}

TEST_CASE("conda's record tells a patched cuDNN from another release's file in its place") {
  for (const std::string directory : {"/lib", "/conda-meta"}) {
    for (const auto& entry : fs::directory_iterator(fetched("cudnn80") + directory)) {
      const std::string name = entry.path().filename().string();
      if (!has(name, "cudnn")) continue;
      const std::string path = join(at("conda") + directory, name);
      if (entry.is_symlink()) {
        link(fs::read_symlink(entry.path()).string(), path);
      } else {
        link_or_copy(entry.path().string(), path);
      }
    }
  }
  const search_path paths = directories({at("conda")});
  const std::string head = at("conda/lib/libcudnn.so.8.0.5");
  set_long_rpath(head);
  check_found_as(paths, "cudnn", "8.0.5");

  replace_file(head, real_file("cu118", "libcudnn.so.8"));
  const cuload::plan plan = plan_of(paths, request{}.need("cudnn"));
  CHECK_FALSE(chosen(plan, "cudnn").version.known());
  CHECK_HAS(about_files(plan.warnings()), "may not be the 8.0.5");
}

TEST_CASE("the version is read from the code of x86-64 and of Arm") {
  const std::pair<std::string, std::string> versions[] = {
      {"libcublasLt.so.13", "13.1.0"},  {"libcudart.so.13", "13.0"},
      {"libcusolver.so.12", "12.0.4"},  {"libcusparse.so.12", "12.6.3"},
      {"libnvrtc.so.13", "13.0"},       {"libnvJitLink.so.13", "13.0.88"},
      {"libcudnn_graph.so.9", "9.19.0"}};
  for (const char* set : {"cu13", "arm13"}) {
    for (const auto& [name, version] : versions) {
      CHECK(marked_version_of(real_file(set, name)) == version);
    }
  }
  CHECK(marked_version_of(real_file("cu13", "libcudnn_adv.so.9")) == "9.19.0");
}

TEST_CASE("the doctor has the versions of a toolkit's NVRTC, nvJitLink and CUPTI") {
  // With no package and no version in a file's name, only the contents can tell.
  const std::string directory = at("toolkit/lib64");
  for (const char* name :
       {"libnvrtc.so.13", "libnvrtc-builtins.so.13.5", "libnvJitLink.so.13", "libcupti.so.13"}) {
    link_or_copy(real_file("cu135", name), join(directory, name));
  }
  const outcome report = run("bin/cuload", {"doctor", "nvrtc", "nvjitlink", "cupti", "--no-gpu",
                                            "-v", "--only", "--path", at("toolkit")});
  for (const char* stated : {"nvrtc 13.5", "nvjitlink 13.5.79", "cupti 13.5"}) {
    CHECK_HAS(report.text, stated);
  }
}

TEST_CASE("the level of CUPTI's API gives its CUDA release") {
  CHECK(marked_version_of(real_file("cu118", "libcupti.so.11.8")) == "11.8");
  CHECK(marked_version_of(real_file("cu129", "libcupti.so.12")) == "12.9");
  CHECK(marked_version_of(real_file("cu13-more", "libcupti.so.13")) == "13.0");
  // The level of CUDA 11.8, which 12.0 and 12.1 both have too.
  CHECK_FALSE(cuload::detail::release_of_api_level(18, 12).known());
}

TEST_CASE("SHA-256 agrees with sha256sum at the ends of blocks and of reads") {
  for (const std::size_t size : {0U, 1U, 55U, 56U, 64U, 131'071U, 131'072U, 131'073U}) {
    const std::string bytes = read_file(real_file("cu13", "libcudart.so.13")).substr(0, size);
    const outcome expected =
        run("/bin/sh", {"-c",
                        "sha256sum <\"$0\" | cut -c-64 | tr a-f A-F | basenc -d --base16 | "
                        "basenc --base64url",
                        write_file(at("bytes"), bytes)});
    cuload::detail::reader in(bytes);
    CHECK(cuload::detail::sha256::digest(in) + "=\n" == expected.text);
  }
}
