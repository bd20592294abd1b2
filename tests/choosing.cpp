// Which files are chosen, and why the others are rejected.
#include "support/support.hpp"

namespace {

// The tags of programs that were built with these headers.

struct cudnn_7_1_1 {
  static constexpr const char* name = "cudnn";
  static constexpr cuload::version built_with{7, 1, 1};
};

struct cusolver_11_7_5 {
  static constexpr const char* name = "cusolver";
  static constexpr cuload::version cuda{12, 9};
  static constexpr cuload::version built_with{11, 7, 5};
};

std::string put_cudnn7_wheel(const std::string& site, const std::string& version) {
  return put_wheel(site, "nvidia_cudnn_cu11", version, "cudnn", {"cudnn7"}, 11);
}

/// The library with another processor in its header: ELF's e_machine, or PE's Machine.
std::string for_another_processor(std::string bytes) {
  constexpr std::size_t e_machine_offset = 18;
  constexpr std::size_t e_lfanew_offset = 60;
  constexpr std::size_t pe_signature_size = 4;
  std::size_t offset = e_machine_offset;
  if (on_windows) offset = static_cast<unsigned char>(bytes[e_lfanew_offset]) + pe_signature_size;
  bytes[offset] ^= 0x55;
  return bytes;
}

}  // namespace

TEST_CASE("built with cuDNN 7.1.1: 7.0.5 is refused before loading, and a later 7.1.2 is used") {
  const request requested = request{}.need<cudnn_7_1_1>();
  const std::string too_old = put_cudnn7_wheel(at("a"), "7.0.5");
  const cuload::failure failure = failure_of(sites({at("a")}), requested);
  CHECK(failure.cause == "wrong_version");
  check_has_all(failure.message, {"7.0.5", "7.1.1", too_old, ">=7.1,<8"});

  const std::string compatible = put_cudnn7_wheel(at("b"), "7.1.2");
  const cuload::loaded_set set = load_from(sites({at("a"), at("b")}), requested);
  CHECK(set.get<cudnn_7_1_1>().path() == compatible);
  check_mapped(set, at());
}

TEST_CASE("a wrong version that shows only after loading is refused, and stays loaded") {
  const request requested = request{}.need<cudnn_7_1_1>();
  const std::string without_metadata = put("cudnn7", at("a"), "7.0.5");
  const cuload::failure failure = load_failure_of(directories({at("a")}), requested);
  CHECK(failure.cause == "wrong_version");
  check_has_all(failure.message, {"7.0.5", "7.1.1", "stays loaded   " + without_metadata});

  put_cudnn7_wheel(at("b"), "7.1.2");
  CHECK(failure_of(sites({at("b")}), requested).cause == "already_loaded");
}

TEST_CASE("under a constraint, a known version is preferred to an unknown one") {
  const std::string unknown = put("cudnn7", at("a"), "7.0.5");
  const std::string known = put_cudnn7_wheel(at("b"), "7.1.2");
  const search_path paths = directories({at("a")}).append_site_packages(at("b"));
  CHECK(chosen(plan_of(paths, request{}.need("cudnn", ">=7.1")), "cudnn").path == known);
  CHECK(chosen(paths, "cudnn").path == unknown);
}

TEST_CASE("a version is read from conda's records, or from the headers beside the library") {
  put("cudnn7", at(on_windows ? "conda/Library/bin" : "conda/lib"));
  write_file(at("conda/conda-meta/cudnn-7.6.5.32-h1.json"), "{}");
  const search_path conda = directories({at("conda")});
  CHECK(chosen(conda, "cudnn").version.str() == "7.6.5");
  CHECK_HAS(failure_of(conda, request{}.need("cudnn", ">=8")).message, "fix: conda install");

  put("cudnn7", at("archive/lib"));
  write_file(at("archive/include/cudnn.h"),
             "#define CUDNN_MAJOR 7\r\n#define CUDNN_MINOR 3\r\n#define CUDNN_PATCHLEVEL 1\r\n");
  CHECK(chosen(directories({at("archive")}), "cudnn").version.str() == "7.3.1");
}

TEST_CASE("a cuSOLVER older than the headers is accepted, with a warning if its minor is older") {
  put_solver(at("dependencies"), 12);
  const auto warnings_for = [](const std::string& version) {
    put_wheel(at(version), "nvidia_cusolver_cu12", version, "cusolver", {"cusolver12"});
    const search_path paths = sites({at(version)}).append(at("dependencies"));
    const cuload::plan plan = plan_of(paths, request{}.need<cusolver_11_7_5>());
    CHECK(chosen(plan, "cusolver").version.str() == version);
    return plan.warnings();
  };
  CHECK(warnings_for("11.7.4").empty());
  CHECK(warnings_for("11.6.1").size() == 1);
}

TEST_CASE("the headers and the request must agree on the CUDA major") {
  const search_path paths = directories({put_solver(at("a"), 13)});
  const cuload::failure failure = failure_of(paths, request{}.cuda(13).need<cusolver_11_7_5>());
  CHECK(failure.cause == "wrong_cuda");
  CHECK_HAS(failure.message, "CUDA 12.9");
}

TEST_CASE("with no CUDA major requested, the first install that has everything decides") {
  put("cudart13", at("partial"));
  const search_path paths =
      directories({at("partial"), put_solver(at("12"), 12), put_solver(at("13"), 13)});
  const cuload::plan plan = plan_of(paths, request{}.need("cudart").need("cublas"));
  CHECK(plan.cuda() == 12);
  CHECK(plan.warnings().empty());

  put("cudart12", at("partial"));
  const cuload::plan ambiguous = plan_of(paths, request{}.need("cudart"));
  CHECK(ambiguous.cuda() == 13);
  CHECK_HAS(ambiguous.warnings().at(0), "several CUDA majors");
}

TEST_CASE("with no CUDA major requested, the one that is already loaded decides") {
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  REQUIRE(load_directly(join(at("12"), standin_name("cudart12"))));
  CHECK(plan_of(paths, request{}.need("cusolver")).cuda() == 12);
  CHECK_HAS(plan_of(paths, request{}.cuda(13).need("cusolver")).warnings().at(0), "of CUDA 12");
}

TEST_CASE("a cuSPARSE of another CUDA is recognised by its dependencies") {
  const std::string for_cuda_13 = put("cusparse13", at("a"));
  const search_path paths = directories({at("a"), put_solver(at("b"), 12)});
  const cuload::plan plan = plan_of(paths, request{}.cuda(12).need("cusparse"));
  CHECK(rejection_reason(plan.rejected(), for_cuda_13) == "wrong_cuda");
}

TEST_CASE("a dependency comes from the same install, unless that copy is incompatible") {
  put_cublas_wheel(at("first"), "12.8.0");
  const search_path paths = sites({at("first")}).append(put_solver(at("own"), 12));
  const cuload::plan plan = plan_of(paths, request{}.need("cusolver"));
  CHECK(parent(chosen(plan, "cublas").path) == at("own"));

  put("old_cublas12", at("own"));
  const cuload::loaded_set set = load_from(paths, request{}.need("cusolver"));
  CHECK(set.get("cublas").version().str() == "12.8.0");
  check_mapped(set, at());
}

TEST_CASE("a library whose dependencies cannot be met is skipped for the next copy") {
  const std::string new_cusolver = put("cusolver12", at("new"));
  put_solver(at("old"), 12);
  put("old_cublas12", at("old"));
  const std::string old_cusolver = put("old_cusolver12", at("old"));
  const cuload::plan plan =
      plan_of(directories({at("new"), at("old")}), request{}.need("cublas").need("cusolver"));
  CHECK(chosen(plan, "cusolver").path == old_cusolver);
  CHECK(rejection_reason(plan.rejected(), new_cusolver) == "missing_symbol");
  CHECK(logged("loaded") == 0);
}

TEST_CASE("a symbol missing from an indirect dependency is named, with both files") {
  const search_path paths = directories({put_solver(at("a"), 12)});
  const std::string nvjitlink = put("old_nvjitlink12", at("a"));
  const cuload::failure too_old = failure_of(paths, request{}.need("cusolver"));
  CHECK(too_old.cause == "missing_symbol");
  check_has_all(too_old.message, {"its nvJitLink is too old", "nvJitLinkNewFunction", nvjitlink,
                                  standin_name("cusparse12")});

  remove_path(nvjitlink);
  const cuload::failure absent = failure_of(paths, request{}.need("cusolver"));
  CHECK(absent.cause == "missing_dependency");
  CHECK_HAS(absent.message, "fix: pip install nvidia-nvjitlink-cu12");
}

TEST_CASE("cuBLAS and cuBLASLt must come from one directory") {
  const std::string cublas = put("cublas12", at("a"));
  put("cublaslt12", at("b"));
  const cuload::failure failure =
      failure_of(directories({at("a"), at("b")}), request{}.need("cublas"));
  CHECK(rejection_reason(failure.rejected, cublas) == "missing_dependency");
  CHECK_HAS(failure.message, standin_name("cublaslt12"));
}

TEST_CASE("if two cuDNN wheels wrote the same path, the file's contents decide which it is") {
  put_cudnn_wheel(at("site"), "9.10.2.21", 12);
  put_cudnn_wheel(at("site"), "9.19.0.56", 13);
  const search_path paths = sites({at("site")});
  const cuload::failure failure = failure_of(paths, request{}.cuda(12).need("cudnn"));
  CHECK(failure.cause == "wrong_cuda");
  const std::string then = on_windows ? ";" : " &&";
  CHECK_HAS(failure.message, "fix: pip uninstall -y nvidia-cudnn-cu13" + then +
                                 " pip install --force-reinstall --no-deps ");
  CHECK_HAS(failure.message, "nvidia-cudnn-cu12==9.10.2.21");
  CHECK(load_from(paths, request{}.need("cudnn")).get("cudnn").version().str() == "9.19.0");
}

TEST_CASE("a wheel whose RECORD lists a deleted file is reported as damaged") {
  const std::string deleted = put_cublas_wheel(at("site"), "12.9.2.10");
  remove_path(deleted);
  const cuload::failure failure =
      failure_of(sites({at("site")}), request{}.cuda(12).need("cublas"));
  check_has_all(failure.message,
                {"the install is damaged", deleted, "pip install --force-reinstall --no-deps"});

  const search_path with_another_copy = sites({at("site")}).append(put_solver(at("other"), 12));
  const cuload::plan plan = plan_of(with_another_copy, request{}.need("cublas"));
  CHECK_HAS(plan.warnings().at(0), "reinstall nvidia-cublas-cu12");
}

TEST_CASE("the cuBLAS that cuDNN dlopens is preloaded, and its absence is a warning") {
  put_cudnn_wheel(at("dnn"), "9.10.2", 12);
  const cuload::plan without_cublas = plan_of(sites({at("dnn")}), request{}.need("cudnn"));
  CHECK_HAS(without_cublas.warnings().at(0), "cuBLAS is left out");

  put_cublas_wheel(at("blas"), "12.9.2");
  const cuload::loaded_set set = load_from(sites({at("dnn"), at("blas")}), request{}.need("cudnn"));
  CHECK(set.libraries().size() == 10);
  CHECK(set.libraries().back().name() == "cudnn");
  check_mapped(set, at());
}

TEST_CASE("the zlib that cuDNN needs is named if absent, and taken from the search path") {
  put_cudnn(at("a"), "9.1.0");
  put("cudnn_cnn_with_zlib", at("a"));
  const cuload::failure failure = failure_of(directories({at("a")}), request{}.need("cudnn"));
  CHECK(failure.cause == "missing_dependency");
  CHECK_HAS(failure.message, standin_name("zlib"));

  put("zlib", at("b"));
  check_mapped(load_from(directories({at("a"), at("b")}), request{}.need("cudnn")), at());
}

TEST_CASE("if only another CUDA's cuSOLVER exists, the error is not_found and lists that file") {
  const std::string near_miss = put("cusolver12", at("a"));
  const cuload::failure failure =
      failure_of(directories({at("a")}), request{}.cuda(11, 0).need("cusolver"));
  CHECK(failure.cause == "not_found");
  CHECK_HAS(failure.message, on_windows ? "cusolver64_10.dll" : "libcusolver.so.10");
  CHECK_HAS(failure.message, near_miss);
}

TEST_CASE("damaged files before a valid one are each rejected with their reason") {
  struct damaged_file {
    std::string directory;
    std::string contents;
    std::string reason;
  };
  const std::string valid = read_file(standin("cudart12"));
  const damaged_file files[] = {
      {"half", valid.substr(0, valid.size() / 2), "truncated"},
      {"half-a-header", valid.substr(0, 40), "truncated"},
      {"empty", "", "not_a_library"},
      {"git-lfs", "version https://git-lfs.github.com/spec/v1\n", "not_a_library"},
      {"other-processor", for_another_processor(valid), "wrong_machine"},
      {"other-system", on_windows ? "\177ELF" : "MZ", "wrong_machine"},
      {"other-major", read_file(standin("cudart11")), "soname_mismatch"},
      {"other-library", read_file(standin("cublaslt12")), "soname_mismatch"}};
  const auto library_in = [](const std::string& directory) {
    return join(at(directory), standin_name("cudart12"));
  };

  search_path paths;
  for (const damaged_file& file : files) {
    write_file(library_in(file.directory), file.contents);
    paths.append(at(file.directory));
  }
  // Here the library's name is that of a directory.
  write_file(join(library_in("directory"), "x"), "");
  put("cudart12", at("valid"), "12.9");
  paths.append(at("directory")).append(at("valid"));

  const cuload::plan plan = plan_of(paths, request{}.cuda(12).need("cudart"));
  for (const damaged_file& file : files) {
    INFO(file.directory);
    CHECK(rejection_reason(plan.rejected(), library_in(file.directory)) == file.reason);
  }
  CHECK(rejection_reason(plan.rejected(), library_in("directory")) == "not_a_library");
  check_mapped(cuload::resolver{}.load(plan), at());
}

TEST_CASE("a wanted library may be absent, and never changes the choice of a needed one") {
  const search_path paths = directories({put_solver(at("a"), 12)});
  const cuload::loaded_set set =
      load_from(paths, request{}.need("cublas").want("cufft").want("cudart", ">=13"));
  CHECK(set.libraries().size() == 2);
  CHECK(set.warnings().size() == 2);
  CHECK_FALSE(set.try_get("cufft").has_value());
  CHECK_THROWS_AS(static_cast<void>(set.get("cufft")), cuload::load_error);
}

TEST_CASE("a lenient request accepts a wrong version, but never a missing symbol") {
  put_wheel(at("a"), "nvidia_cublas_cu12", "12.1.3", "cublas", {"old_cublas12", "cublaslt12"});
  const search_path old_wheel = sites({at("a")});
  const request new_cublas = request{}.need("cublas", ">=12.9");
  CHECK_HAS(plan_of(old_wheel, request{new_cublas}.lenient()).warnings().at(0), "wrong_version");
  set_variable("CULOAD_LENIENT", "false");
  CHECK(failure_of(old_wheel, new_cublas).cause == "wrong_version");

  set_variable("CULOAD_LENIENT", "1");
  put("old_cublas12", put_solver(at("c"), 12));
  CHECK(failure_of(directories({at("c")}), request{}.need("cusolver")).cause == "missing_symbol");
  CHECK(load_from(old_wheel, new_cublas).get("cublas").version().str() == "12.1.3");
  // That cuBLAS is now loaded, and lacks the symbol too.
  const search_path complete = directories({put_solver(at("b"), 12)});
  CHECK(failure_of(complete, request{}.need("cusolver")).cause == "already_loaded");
}

TEST_CASE("with no driver, cuDNN loads without the sublibrary that links the driver") {
  put_cudnn(at("a"), "9.28.1", 13);
  const std::string sublibrary = put("cudnn_cnn_with_driver", at("a"));
  const search_path paths = directories({at("a")});
  const cuload::loaded_set set = load_from(paths, request{}.need("cudnn"));
  CHECK(set.warnings().back() ==
        sublibrary + " is left out: it needs the driver, and there is none");
  check_mapped(set, at());

  put("driver", at("a"));
  CHECK(load_from(paths, request{}.need("cudnn")).get("cudnn_cnn").path() == sublibrary);
}

TEST_CASE("a broken file of unknown CUDA does not let two majors into one plan") {
  put("cudnn", at("lone"));
  put_cudnn_wheel(at("a"), "9.10.2", 12);
  put_cublas_wheel(at("a"), "12.9.1");
  const search_path paths = sites({at("a")}).prepend(at("lone"));
  CHECK(chosen(plan_of(paths, request{}.need("cudnn")), "cublas").version.str() == "12.9.1");

  put("cudart13", at("lone"));
  const cuload::plan plan = plan_of(paths, request{}.need("cudnn").want("cudart"));
  CHECK(plan.cuda() == 12);
  CHECK(plan.libraries().size() == 10);
}

TEST_CASE("conda's records give no version to a file elsewhere in its prefix") {
  write_file(at("conda/conda-meta/cuda-cudart-12.1.105-h1_0.json"), "{}");
  put("cudart12", at("conda/opt/mine"));
  CHECK_FALSE(chosen(directories({at("conda/opt/mine")}), "cudart").version.known());
}

TEST_CASE("an override of cuBLAS applies to cuBLASLt too, and a bad override is named") {
  const search_path paths = defaults_without_system().prepend(put_solver(at("a"), 12));
  set_variable("CULOAD_LIBRARY_CUBLAS", put("cublas12", at("b")));
  const cuload::plan plan = plan_of(paths, request{}.need("cublaslt"));
  CHECK(parent(chosen(plan, "cublas").path) == at("b"));
  const std::string cublaslt = put("cublaslt12", at("b"));
  CHECK(chosen(paths, "cublaslt").path == cublaslt);

  unset_variable("CULOAD_LIBRARY_CUBLAS");
  set_variable("CULOAD_LIBRARY_CUBLASLT", put("cublaslt13", at("b")));
  const cuload::failure failure = failure_of(paths, request{}.need("cublas"));
  CHECK_HAS(failure.message, "fix: point CULOAD_LIBRARY_CUBLASLT");
}

TEST_CASE("a constraint that cannot be checked is a warning") {
  const std::string soname = name_of(put("greeter", at("a")));
  const cuload::loaded_set set = load_from(directories({at("a")}), request{}.need(soname, ">=2.3"));
  CHECK_HAS(set.warnings().at(0), "to check >=2.3");
}
