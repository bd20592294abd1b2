// Which files are chosen, and why the others are refused.
#include "support/support.hpp"

namespace {

struct cudnn_7_1_1 {
  static constexpr const char* name = "cudnn";
  static constexpr cuload::version built_with{7, 1, 1};
};

struct cusolver_11_7_5 {
  static constexpr const char* name = "cusolver";
  static constexpr cuload::version cuda{12, 9};
  static constexpr cuload::version built_with{11, 7, 5};
};

std::string put_cudnn7(const std::string& site, const std::string& release) {
  return put_wheel(at(site), "nvidia_cudnn_cu11", release, "cudnn", {"cudnn7"}, 11);
}

std::string put_cublas(const std::string& site, const std::string& release,
                       const std::string& key = "cublas12") {
  return put_wheel(at(site), "nvidia_cublas_cu12", release, "cublas", {key, "cublaslt12"});
}

}  // namespace

TEST_CASE("built with cuDNN 7.1.1: 7.0.5 is refused unloaded, and a later 7.1.2 is used") {
  const std::string old = put_cudnn7("a", "7.0.5");
  const cuload::failure wrong = failure_of(sites({at("a")}), request{}.need<cudnn_7_1_1>());
  CHECK(wrong.cause == "wrong_version");
  for (const std::string& part : strings{"7.0.5", "7.1.1", old, ">=7.1,<8"})
    CHECK_HAS(wrong.message, part);
  const std::string fitting = put_cudnn7("b", "7.1.2");
  const cuload::loaded_set set =
      load_from(sites({at("a"), at("b")}), request{}.need<cudnn_7_1_1>());
  CHECK(set.get<cudnn_7_1_1>().path() == fitting);
  check_mapped(set, at());
}

TEST_CASE("a version that only loading reveals is refused then, for good") {
  const std::string hidden = put("cudnn7", at("a"), "7.0.5");
  const cuload::resolver resolver{directories({at("a")})};
  const auto loaded = resolver.try_load(resolver.resolve(request{}.need<cudnn_7_1_1>()));
  REQUIRE_FALSE(loaded.has_value());
  CHECK(loaded.error().cause == "wrong_version");
  for (const std::string& part : strings{"7.0.5", "7.1.1", "stays loaded   " + hidden})
    CHECK_HAS(loaded.error().message, part);
  put_cudnn7("b", "7.1.2");
  CHECK(failure_of(sites({at("b")}), request{}.need<cudnn_7_1_1>()).cause == "already_loaded");
}

TEST_CASE("under a constraint a known version outranks an unknown one") {
  const std::string unknown = put("cudnn7", at("a"), "7.0.5");
  const std::string known = put_cudnn7("b", "7.1.2");
  const search_path paths = directories({at("a")}).append_site_packages(at("b"));
  CHECK(chosen(plan_of(paths, request{}.need("cudnn", ">=7.1")), "cudnn").path == known);
  CHECK(chosen(plan_of(paths, request{}.need("cudnn")), "cudnn").path == unknown);
}

TEST_CASE("a version is learnt from conda's records and from headers") {
  const std::string lib = on_windows ? "Library/bin" : "lib";
  put("cudnn7", at("conda/" + lib));
  write_file(at("conda/conda-meta/cudnn-7.6.5.32-h1.json"), "{}");
  CHECK(
      chosen(plan_of(directories({at("conda")}), request{}.need("cudnn")), "cudnn").version.str() ==
      "7.6.5");
  CHECK_HAS(failure_of(directories({at("conda")}), request{}.need("cudnn", ">=8")).message,
            "fix: conda install");
  put("cudnn7", at("archive/lib"));
  write_file(at("archive/include/cudnn.h"),
             "#define CUDNN_MAJOR 7\r\n#define CUDNN_MINOR 3\r\n#define CUDNN_PATCHLEVEL 1\r\n");
  CHECK(chosen(plan_of(directories({at("archive")}), request{}.need("cudnn")), "cudnn")
            .version.str() == "7.3.1");
}

TEST_CASE("cuSOLVER a patch older than the headers is accepted, and a minor older warned of") {
  put_solver(at("rest"), 12);
  for (const std::string release : {"11.7.4", "11.6.1"}) {
    put_wheel(at(release), "nvidia_cusolver_cu12", release, "cusolver", {"cusolver12"});
    const cuload::plan plan =
        plan_of(sites({at(release)}).append(at("rest")), request{}.need<cusolver_11_7_5>());
    CHECK(chosen(plan, "cusolver").version.str() == release);
    CHECK(plan.warnings().size() == (release == "11.7.4" ? 0 : 1));
  }
}

TEST_CASE("the headers and the request must agree on the CUDA major") {
  const cuload::failure clash = failure_of(directories({put_solver(at("a"), 13)}),
                                           request{}.cuda(13).need<cusolver_11_7_5>());
  CHECK(clash.cause == "wrong_cuda");
  CHECK_HAS(clash.message, "CUDA 12.9");
}

TEST_CASE("with no major stated, the first install that serves the request decides") {
  put("cudart13", at("partial"));
  const search_path paths =
      directories({at("partial"), put_solver(at("12"), 12), put_solver(at("13"), 13)});
  const cuload::plan plan = plan_of(paths, request{}.need("cudart").need("cublas"));
  CHECK(plan.cuda() == 12);
  CHECK(plan.warnings().empty());
  put("cudart12", at("partial"));
  const cuload::plan both = plan_of(paths, request{}.need("cudart"));
  CHECK(both.cuda() == 13);
  CHECK_HAS(both.warnings().at(0), "several CUDA majors");
}

TEST_CASE("with no major stated, the one that is loaded decides") {
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  REQUIRE(load_directly(join(at("12"), name_of(standin("cudart12")))));
  CHECK(plan_of(paths, request{}.need("cusolver")).cuda() == 12);
  CHECK_HAS(plan_of(paths, request{}.cuda(13).need("cusolver")).warnings().at(0), "of CUDA 12");
}

TEST_CASE("a cuSPARSE of another CUDA is told by what it needs") {
  const std::string other = put("cusparse13", at("a"));
  const cuload::plan plan =
      plan_of(directories({at("a"), put_solver(at("b"), 12)}), request{}.cuda(12).need("cusparse"));
  CHECK(rejection_reason(plan.rejected(), other) == "wrong_cuda");
}

TEST_CASE("dependencies come from the same install, else from where they fit") {
  put_cublas("first", "12.8.0");
  const search_path paths = sites({at("first")}).append(put_solver(at("own"), 12));
  CHECK(parent(chosen(plan_of(paths, request{}.need("cusolver")), "cublas").path) == at("own"));
  put("old_cublas12", at("own"));
  const cuload::loaded_set set = load_from(paths, request{}.need("cusolver"));
  CHECK(set.get("cublas").version().str() == "12.8.0");
  check_mapped(set, at());
}

TEST_CASE("a choice that cannot be completed gives way to the next") {
  const std::string hopeful = put("cusolver12", at("new"));
  put_solver(at("old"), 12);
  put("old_cublas12", at("old"));
  const std::string modest = put("old_cusolver12", at("old"));
  const cuload::plan plan =
      plan_of(directories({at("new"), at("old")}), request{}.need("cublas").need("cusolver"));
  CHECK(chosen(plan, "cusolver").path == modest);
  CHECK(rejection_reason(plan.rejected(), hopeful) == "missing_symbol");
  CHECK(logged("loaded") == 0);
}

TEST_CASE("a symbol missing two levels down is named, with both files") {
  put_solver(at("a"), 12);
  const std::string provider = put("old_nvjitlink12", at("a"));
  const cuload::failure wrong = failure_of(directories({at("a")}), request{}.need("cusolver"));
  CHECK(wrong.cause == "missing_symbol");
  for (const std::string& part : strings{"its nvJitLink is too old", "nvJitLinkNewFunction",
                                         provider, name_of(standin("cusparse12"))})
    CHECK_HAS(wrong.message, part);
  remove_path(provider);
  const cuload::failure absent = failure_of(directories({at("a")}), request{}.need("cusolver"));
  CHECK(absent.cause == "missing_dependency");
  CHECK_HAS(absent.message, "fix: pip install nvidia-nvjitlink-cu12");
}

TEST_CASE("a family comes from one folder") {
  const std::string alone = put("cublas12", at("a"));
  put("cublaslt12", at("b"));
  const cuload::failure wrong =
      failure_of(directories({at("a"), at("b")}), request{}.need("cublas"));
  CHECK(rejection_reason(wrong.rejected, alone) == "missing_dependency");
  CHECK_HAS(wrong.message, name_of(standin("cublaslt12")));
}

TEST_CASE("of two cuDNN wheels that wrote one path, the file tells which won") {
  put_wheel(at("site"), "nvidia_cudnn_cu12", "9.10.2.21", "cudnn", cudnn_keys(), 12);
  put_wheel(at("site"), "nvidia_cudnn_cu13", "9.19.0.56", "cudnn", cudnn_keys(), 13);
  const cuload::failure wrong = failure_of(sites({at("site")}), request{}.cuda(12).need("cudnn"));
  CHECK(wrong.cause == "wrong_cuda");
  CHECK_HAS(wrong.message,
            std::string("fix: pip uninstall -y nvidia-cudnn-cu12 nvidia-cudnn-cu13") +
                (on_windows ? ", and then" : " &&") + " pip install nvidia-cudnn-cu12");
  CHECK(load_from(sites({at("site")}), request{}.need("cudnn")).get("cudnn").version().str() ==
        "9.19.0");
}

TEST_CASE("a wheel whose RECORD lists a file that is gone is called damaged") {
  const std::string gone = put_cublas("site", "12.9.2.10");
  remove_path(gone);
  const cuload::failure wrong = failure_of(sites({at("site")}), request{}.cuda(12).need("cublas"));
  for (const std::string& part :
       strings{"the install is damaged", gone, "pip install --force-reinstall --no-deps"})
    CHECK_HAS(wrong.message, part);
  const cuload::plan plan =
      plan_of(sites({at("site")}).append(put_solver(at("other"), 12)), request{}.need("cublas"));
  CHECK_HAS(plan.warnings().at(0), "reinstall nvidia-cublas-cu12");
}

TEST_CASE("cuDNN brings the cuBLAS that it opens by name, or a warning") {
  put_wheel(at("dnn"), "nvidia_cudnn_cu12", "9.10.2", "cudnn", cudnn_keys(), 12);
  CHECK_HAS(plan_of(sites({at("dnn")}), request{}.need("cudnn")).warnings().at(0),
            "cuBLAS is left out");
  put_cublas("blas", "12.9.2");
  const cuload::loaded_set set = load_from(sites({at("dnn"), at("blas")}), request{}.need("cudnn"));
  CHECK(set.libraries().size() == 10);
  CHECK(set.libraries().back().name() == "cudnn");
  check_mapped(set, at());
}

TEST_CASE("a cuDNN part whose zlib is absent names it, and one on the path is used") {
  for (const std::string& key : cudnn_keys()) put(key, at("a"), "9.1.0");
  put("cudnn_cnn_with_zlib", at("a"));
  const cuload::failure wrong = failure_of(directories({at("a")}), request{}.need("cudnn"));
  CHECK(wrong.cause == "missing_dependency");
  CHECK_HAS(wrong.message, name_of(standin("zlib")));
  put("zlib", at("b"));
  check_mapped(load_from(directories({at("a"), at("b")}), request{}.need("cudnn")), at());
}

TEST_CASE("only another CUDA's cuSOLVER exists: not found, with the near miss") {
  const std::string near = put("cusolver12", at("a"));
  const cuload::failure wrong =
      failure_of(directories({at("a")}), request{}.cuda(11, 0).need("cusolver"));
  CHECK(wrong.cause == "not_found");
  CHECK_HAS(wrong.message, on_windows ? "cusolver64_10.dll" : "libcusolver.so.10");
  CHECK_HAS(wrong.message, near);
}

TEST_CASE("damaged files before a good one are each noted") {
  const std::string bytes = read_file(standin("cudart12"));
  const std::string name = name_of(standin("cudart12"));
  std::string foreign = bytes;
  foreign[on_windows ? static_cast<unsigned char>(bytes[60]) + 4U : 18] ^= 0x55;
  const std::pair<std::string, std::string> kinds[] = {
      {bytes.substr(0, bytes.size() / 2), "truncated"},
      {bytes.substr(0, 40), "truncated"},
      {"", "not_a_library"},
      {"version https://git-lfs.github.com/spec/v1\n", "not_a_library"},
      {foreign, "wrong_machine"},
      {on_windows ? "\177ELF" : "MZ", "wrong_machine"},
      {read_file(standin("cudart11")), "soname_mismatch"},
      {read_file(standin("cublaslt12")), "soname_mismatch"}};
  strings list;
  for (const auto& kind : kinds)
    list.push_back(parent(write_file(at(std::to_string(list.size()) + '/' + name), kind.first)));
  list.push_back(parent(parent(write_file(at("folder/" + name + "/x"), ""))));
  list.push_back(parent(put("cudart12", at("good"), "12.9")));
  const cuload::plan plan = plan_of(directories(list), request{}.cuda(12).need("cudart"));
  for (std::size_t i = 0; i < std::size(kinds); ++i)
    CHECK(rejection_reason(plan.rejected(), join(list[i], name)) == kinds[i].second);
  CHECK(rejection_reason(plan.rejected(), at("folder/" + name)) == "not_a_library");
  check_mapped(cuload::resolver{}.load(plan), at());
}

TEST_CASE("a wanted library may be absent, and never disturbs a needed one") {
  const cuload::loaded_set set =
      load_from(directories({put_solver(at("a"), 12)}),
                request{}.need("cublas").want("cufft").want("cudart", ">=13"));
  CHECK(set.libraries().size() == 2);
  CHECK(set.warnings().size() == 2);
  CHECK_FALSE(set.try_get("cufft").has_value());
  CHECK_THROWS_AS(static_cast<void>(set.get("cufft")), cuload::load_error);
}

TEST_CASE("lenient lets a wrong version through, but never a missing symbol") {
  put_cublas("a", "12.1.3", "old_cublas12");
  CHECK_HAS(
      plan_of(sites({at("a")}), request{}.need("cublas", ">=12.9").lenient()).warnings().at(0),
      "wrong_version");
  set_variable("CULOAD_LENIENT", "false");
  CHECK(failure_of(sites({at("a")}), request{}.need("cublas", ">=12.9")).cause == "wrong_version");
  set_variable("CULOAD_LENIENT", "1");
  put("old_cublas12", put_solver(at("c"), 12));
  CHECK(failure_of(directories({at("c")}), request{}.need("cusolver")).cause == "missing_symbol");
  CHECK(load_from(sites({at("a")}), request{}.need("cublas", ">=12.9"))
            .get("cublas")
            .version()
            .str() == "12.1.3");
  CHECK(failure_of(directories({put_solver(at("b"), 12)}), request{}.need("cusolver")).cause ==
        "already_loaded");
}

TEST_CASE("a cuDNN part that links the driver does not stop a load where there is none") {
  for (const std::string& key : cudnn_keys()) put(key, at("a"), "9.28.1", 13);
  const std::string part = put("cudnn_cnn_with_driver", at("a"));
  const cuload::loaded_set set = load_from(directories({at("a")}), request{}.need("cudnn"));
  CHECK(set.warnings().back() == part + " is left out: it needs the driver, and there is none");
  check_mapped(set, at());
  put("driver", at("a"));
  CHECK(load_from(directories({at("a")}), request{}.need("cudnn")).get("cudnn_cnn").path() == part);
}

TEST_CASE("a broken file of unknown CUDA does not let two majors into one plan") {
  put("cudnn", at("lone"));
  put_wheel(at("a"), "nvidia_cudnn_cu12", "9.10.2", "cudnn", cudnn_keys(), 12);
  put_cublas("a", "12.9.1");
  const search_path paths = sites({at("a")}).prepend(at("lone"));
  CHECK(chosen(plan_of(paths, request{}.need("cudnn")), "cublas").version.str() == "12.9.1");
  put("cudart13", at("lone"));
  CHECK(plan_of(paths, request{}.need("cudnn").want("cudart")).cuda() == 12);
  CHECK(plan_of(paths, request{}.need("cudnn").want("cudart")).libraries().size() == 10);
}

TEST_CASE("conda's records say nothing of a file that lies elsewhere in its prefix") {
  write_file(at("conda/conda-meta/cuda-cudart-12.1.105-h1_0.json"), "{}");
  const std::string folder = parent(put("cudart12", at("conda/opt/mine")));
  CHECK_FALSE(
      chosen(plan_of(directories({folder}), request{}.need("cudart")), "cudart").version.known());
}

TEST_CASE("an override holds for a family's parts, and its fault is told as the variable's") {
  const search_path paths =
      search_path::defaults().remove(cuload::source::system).prepend(put_solver(at("a"), 12));
  set_variable("CULOAD_LIBRARY_CUBLAS", put("cublas12", at("b")));
  CHECK(parent(chosen(plan_of(paths, request{}.need("cublaslt")), "cublas").path) == at("b"));
  const std::string part = put("cublaslt12", at("b"));
  CHECK(chosen(plan_of(paths, request{}.need("cublaslt")), "cublaslt").path == part);
  unset_variable("CULOAD_LIBRARY_CUBLAS");
  set_variable("CULOAD_LIBRARY_CUBLASLT", put("cublaslt13", at("b")));
  CHECK_HAS(failure_of(paths, request{}.need("cublas")).message,
            "fix: point CULOAD_LIBRARY_CUBLASLT");
}

TEST_CASE("a constraint that cannot be checked is a warning") {
  const std::string path = put("greeter", at("a"));
  const cuload::loaded_set set =
      load_from(directories({at("a")}), request{}.need(name_of(path), ">=2.3"));
  CHECK_HAS(set.warnings().at(0), "to check >=2.3");
}
