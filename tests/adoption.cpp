// What a program decides for itself: accepted versions, exact files, and a logger. The last tests
// have the shapes of real projects' loaders, with the loading code taken out.
#include <cuload/cublas.hpp>
#include <cuload/cudnn.hpp>
#include <stdexcept>

#include "support/support.hpp"

extern "C" int ncclGetVersion(int* version);

namespace {

/// As <cuload/nccl.hpp> would give it, for NCCL 2.28's headers.
struct nccl {
  static constexpr const char* name = "nccl";
  static constexpr cuload::version built_with{2, 28, 9};
};

std::string put_nccl(const std::string& directory, const std::string& version) {
  if (on_windows) skip("NVIDIA builds no NCCL for Windows");
  return put("nccl", directory, version);
}

/// The headers are those of cuDNN 9.19 and CUDA 13.
void use_cudnn(const std::string& version, int cuda = 13) {
  put_cudnn_wheel(at("site"), version, cuda);
  cuload::configure(sites({at("site")}));
}

int cudnn_minor() {
  int minor_number = -1;
  cuload::check(CULOAD_FN(cudnnGetProperty)(MINOR_VERSION, &minor_number));
  return minor_number;
}

int cublas_major() {
  int major_number = -1;
  cuload::check(CULOAD_FN(cublasGetProperty)(MAJOR_VERSION, &major_number));
  return major_number;
}

strings log_lines;

void log_to_lines() {
  cuload::set_logger([](const cuload::log_record& record) {
    const char* level = record.level == cuload::log_level::info ? "info: " : "warning: ";
    log_lines.push_back(level + record.message);
  });
}

}  // namespace

TEST_CASE("an accepted range replaces the headers' for tags, macros and handles") {
  use_cudnn("9.10.2");
  CHECK(cuload::try_load<cuload::cudnn>().error().cause == "wrong_version");
  CHECK_FALSE(cuload::try_load(request{}.need<cuload::cudnn>(">=9.0")));

  cuload::accept<cuload::cudnn>(">=9.0,<10");
  const cuload::loaded_set set = cuload::load(request{}.need<cuload::cudnn>());
  CHECK(set.get<cuload::cudnn>().version().str() == "9.10.2");
  for (const std::string& warning : set.warnings()) CHECK_FALSE(has(warning, "built with"));
  CHECK(cudnn_minor() == 10);
  CHECK(cuload::cudnn_handle{}.get() != nullptr);
}

TEST_CASE("an accepted range can be narrower, and the last one counts") {
  use_cudnn("9.19.0");
  cuload::accept<cuload::cudnn>(">=9.20");
  CHECK_THROWS_AS(cudnn_minor(), cuload::load_error);
  CHECK(mapped("cudnn").empty());
  CHECK(plan_of(sites({at("site")}), request{}.need("cudnn")).cuda() == 13);
  cuload::accept<cuload::cudnn>("");
  CHECK(cudnn_minor() == 19);
}

TEST_CASE("an invalid range is refused at once, and changes nothing") {
  use_cudnn("9.10.2");
  const cuload::result<void> accepted = cuload::try_accept<cuload::cudnn>("nine or so");
  CHECK(accepted.error().cause == "invalid_request");
  CHECK_HAS(accepted.error().message, "nine or so");
  CHECK_FALSE(cuload::try_load<cuload::cudnn>());
}

TEST_CASE("a wide range of cuDNN keeps to the headers' CUDA, until the runtime's is wide too") {
  use_cudnn("9.10.2", 12);
  cuload::accept<cuload::cudnn>(">=9.0");
  CHECK(cuload::try_load<cuload::cudnn>().error().cause == "wrong_cuda");
  cuload::accept<cuload::cudart>(">=12");
  CHECK(cudnn_minor() == 10);
}

TEST_CASE("a range that admits another CUDA's release takes it, with its family") {
  put_cublas_wheel(at("site"), "12.9.2");
  cuload::configure(sites({at("site")}));
  cuload::accept<cuload::cublas>(">=13");
  CHECK_FALSE(cuload::try_load<cuload::cublas>());
  cuload::accept<cuload::cublas>(">=12");
  CHECK(cublas_major() == 12);
  CHECK(cuload::load<cuload::cublaslt>().version()[0] == 12);
}

TEST_CASE("what was loaded leniently serves typed calls") {
  put_cublas_wheel(at("site"), "12.9.2");
  cuload::configure(sites({at("site")}));
  cuload::load(request{}.need("cublas").lenient());
  log_to_lines();
  CHECK(cublas_major() == 12);
  CHECK(cuload::cublas_handle{}.library().version().str() == "12.9.2");
  REQUIRE(log_lines.size() == 1);
  CHECK(begins_with(log_lines[0], "warning: "));
}

TEST_CASE("what a resolver has loaded serves typed calls, with a warning for an older minor") {
  put_cudnn_wheel(at("own"), "9.10.2", 13);
  cuload::configure(search_path{});
  load_from(sites({at("own")}), request{}.need("cudnn"));
  log_to_lines();
  CHECK(cudnn_minor() == 10);
  REQUIRE(log_lines.size() == 1);
  check_has_all(log_lines[0], {"warning: ", "9.10.2", "built with 9.19"});
}

TEST_CASE("another major serves typed calls only if the program has said so") {
  put_cublas_wheel(at("old"), "12.9.2");
  cuload::configure(search_path{});
  load_from(sites({at("old")}), request{}.need("cublas"));
  CHECK_THROWS_AS(cublas_major(), cuload::load_error);
}

TEST_CASE("a library that was refused after it was loaded serves no typed call") {
  put_cudnn(at("lib"), "9.10.2", 13);
  cuload::configure(directories({at("lib")}));
  CHECK_FALSE(cuload::try_load<cuload::cudnn>());
  REQUIRE_FALSE(mapped("cudnn").empty());
  CHECK_THROWS_AS(cudnn_minor(), cuload::load_error);
}

TEST_CASE("a requested file is loaded with its parts, whatever the path and the variables say") {
  const std::string other = put_cublas_wheel(at("other"), "13.1.0");
  const std::string own = put_cublas_wheel(at("own"), "13.0.2");
  set_variable("CULOAD_LIBRARY_CUBLAS", other);
  set_variable("CULOAD_LIBRARY_CUBLASLT", join(parent(other), standin_name("cublaslt13")));
  cuload::configure(defaults_without_system().prepend_site_packages(at("other")));
  const cuload::loaded_set set = cuload::load(request{}.file<cuload::cublas>(own));
  CHECK(set.get("cublas").path() == own);
  CHECK(set.get("cublas").source() == cuload::source::caller);
  CHECK(parent(set.get("cublaslt").path()) == parent(own));
  CHECK(cuload::load<cuload::cublas>().path() == own);
}

TEST_CASE("a requested file is checked, and no other is taken in its place") {
  const std::string good = put_cublas_wheel(at("good"), "13.1.0");
  const std::string old = put_cublas_wheel(at("old"), "12.1.3");
  const auto fails = [&](const request& asked, const std::string& cause) {
    const cuload::failure failure = failure_of(sites({at("good")}), asked);
    CHECK_MESSAGE(failure.cause == cause, failure.message);
    CHECK_FALSE(has(failure.message, "CULOAD_LIBRARY"));
    return failure.message;
  };
  check_has_all(fails(request{}.file("cublas", at("absent")), "unreadable"),
                {at("absent"), "name a compatible file of cuBLAS"});
  fails(request{}.file("cublas", write_file(at("notes"), "some text")), "not_a_library");
  fails(request{}.file("cublas", put("cudart13", at("lib"))), "soname_mismatch");
  fails(request{}.file("cublas>=12.9", old), "wrong_version");
  fails(request{}.cuda(13).file("cublas", old), "soname_mismatch");
  fails(request{}.file("cublas", ""), "invalid_request");
  check_has_all(fails(request{}.file("cublas", good).file("cublas", old), "invalid_request"),
                {good, old});

  const std::string second = put_cublas_wheel(at("second"), "13.0.2");
  load_from(sites({at("good")}), request{}.need("cublas"));
  check_has_all(fails(request{}.file("cublas", second), "already_loaded"), {good, second});
}

TEST_CASE("a requested file serves the libraries that need it") {
  put_solver(at("lib"), 13);
  const std::string own = put_cublas_wheel(at("own"), "13.1.0");
  const cuload::plan plan =
      plan_of(directories({at("lib")}), request{}.need("cusolver").file("cublas", own));
  CHECK(chosen(plan, "cublas").path == own);
  CHECK(parent(chosen(plan, "cublaslt").path) == parent(own));
}

TEST_CASE("the logger hears of each library once, and of the warnings of a first call") {
  const std::string path = put_cublas_wheel(at("site"), "13.0.2");
  cuload::configure(sites({at("site")}));
  log_to_lines();
  CHECK(cublas_major() == 13);
  REQUIRE(log_lines.size() >= 3);
  CHECK(begins_with(log_lines[0], "info: loaded cuBLASLt 13.0.2 from "));
  CHECK(log_lines[1] == "info: loaded cuBLAS 13.0.2 from " + path);
  check_has_all(log_lines.back(), {"warning: ", "built with 13.1"});

  log_lines.clear();
  cuload::load(request{}.need("cublas"));
  CHECK(log_lines.empty());
}

TEST_CASE("a logger may call the library that it is told of, throw, and be removed") {
  put_cublas_wheel(at("site"), "13.1.0");
  put_cudnn_wheel(at("site"), "9.19.0", 13);
  cuload::configure(sites({at("site")}));
  std::vector<int> majors;
  cuload::set_logger([&](const cuload::log_record& record) {
    if (record.library && record.library->name == "cublas") majors.push_back(cublas_major());
    throw std::runtime_error("the logger's own");
  });
  CHECK(cublas_major() == 13);
  CHECK(majors == std::vector<int>{13});

  log_to_lines();
  cuload::set_logger({});
  CHECK(cudnn_minor() == 19);
  CHECK(log_lines.empty());
}

TEST_CASE("a shim takes the path that its user gives, or falls back to the CPU") {
  const auto collective_backend = [](const std::string& option) -> std::string {
    const auto loaded =
        cuload::try_load(option.empty() ? request{}.need<nccl>() : request{}.file<nccl>(option));
    if (!loaded) return "CPU, since " + loaded.error().message;
    int release = 0;
    CULOAD_FN_IN(cuload::load<nccl>(), ncclGetVersion)(&release);
    return "NCCL " + std::to_string(release);
  };
  const std::string custom =
      write_file(at("opt/libnccl-custom.so"), read_file(put_nccl(at("built"), "2.29.1")));
  cuload::configure(search_path{});
  CHECK(begins_with(collective_backend(""), "CPU, since cannot load NCCL"));
  CHECK_HAS(collective_backend(at("typo.so")), at("typo.so"));
  CHECK(collective_backend(custom) == "NCCL 22901");
  CHECK(mapped("nccl") == std::set<std::string>{real(custom)});
}

TEST_CASE("a header library supports any 9.x, and tests for newer functions") {
  const auto backend = [] {
    cuload::accept<cuload::cudnn>("9");
    return cuload::load<cuload::cudnn>();
  };
  use_cudnn("9.1.0");
  CHECK(backend().version().str() == "9.1.0");
  CHECK(backend().version().str() == "9.1.0");
  CHECK((CULOAD_FIND(cudnnBackendPopulateCudaGraph) == nullptr));
  CHECK_THROWS_AS(CULOAD_FN(cudnnBackendPopulateCudaGraph), cuload::symbol_error);
  CHECK((CULOAD_FIND(cudnnCreate) == CULOAD_FN(cudnnCreate)));
}
