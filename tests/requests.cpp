// Input as people write it.
#include <sstream>

#include <filesystem>

#include "support/support.hpp"

TEST_CASE("a version prints as it was written, without the build") {
  using cuload::version;
  CHECK(version::parse("575.57.08").str() == "575.57.08");
  CHECK(version::parse("12.9.2.10").str() == "12.9.2");
  CHECK(version::parse("9.10") > version::parse("9.9.5"));
  for (const char* text : {"", ".", "12.", "1..2", "1.2.3.4.5", "12a", "-1", "99999999999"})
    CHECK_FALSE(version::parse(text).known());
  std::ostringstream out;
  out << version{} << ' ' << cuload::source::site_packages << ' ' << cuload::cause::out_of_memory;
  CHECK(out.str() == "unknown site-packages out_of_memory");
}

TEST_CASE("constraints read as pip's do") {
  put_wheel(at("site"), "nvidia_cublas_cu12", "12.9.2.10", "cublas", {"cublas12", "cublaslt12"});
  const auto passes = [](const char* rule) {
    return cuload::resolver{sites({at("site")})}
        .try_resolve(request{}.need("cublas", rule))
        .has_value();
  };
  for (const char* rule :
       {">=12.4,<13,!=12.5.1", " >= 12.1 , < 13 ", "==12.9.*", "==12.9.2", "==12.9.2.10", "~=12.4",
        "~=12.9.0", ">12.9", "!=12.9.1", "12.9", "=12", ">12.9.2.9", ""}) {
    CHECK_MESSAGE(passes(rule), std::string(rule));
  }
  for (const char* rule : {"<12.9", "<=12.9", "==12.9", "==12.8.*", "!=12.9.*", "!=12.9.2",
                           "~=12.8.0", ">=13", "12.1", "==12.9.2.9"}) {
    CHECK_MESSAGE(!passes(rule), std::string(rule));
  }
  for (const char* rule : {">=", "=>12", ">=12.*", "~=12", "new", ">=12.x"}) {
    CHECK(failure_of(sites({at("site")}), request{}.need("cublas", rule)).cause ==
          "invalid_request");
  }
}

TEST_CASE("names and releases are accepted as people type them") {
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  for (const std::string& name :
       strings{"cuBLAS", "libcublas", " CUBLAS ", "cublas >= 12.1, <13", "cublas (>=12.1)",
               "cublas\t<13", "cublas_v2", name_of(standin("cublas12"))}) {
    for (const char* cuda : {"12", "12.9.1", "cu12", "cu129", "CUDA 12.4", "12.x"}) {
      CHECK(parent(chosen(plan_of(paths, request{}.cuda(cuda).need(name)), "cublas").path) ==
            at("12"));
    }
  }
  for (const char* cuda : {"twelve", "8", "129", "12..1", "-12x3"})
    CHECK(failure_of(paths, request{}.cuda(cuda).need("cublas")).cause == "invalid_request");
}

TEST_CASE("a misspelt name gets the nearest right one") {
  CHECK_HAS(failure_of({}, request{}.need("cubals")).message, "\"cublas\"?");
  CHECK_HAS(failure_of({}, request{}.need("libcuSolve")).message, "\"cusolver\"?");
  CHECK_HAS(failure_of({}, request{}.need("zzzzzz")).message, "by its SONAME");
  for (const std::string& name :
       strings{"", "../libcublas.so", "\033[31m", std::string(100000, 'x')}) {
    const cuload::failure wrong = failure_of({}, request{}.need(name));
    CHECK(wrong.cause == "invalid_request");
    CHECK(wrong.message.size() < 400);
    CHECK_FALSE(has(wrong.message, "\033"));
  }
  CHECK_THROWS_AS(plan_of({}, request{}.need("cubals")), cuload::error);
}

TEST_CASE("folders may have trailing slashes, quotes or spaces") {
  const std::string path = put("cudart12", at("my libs"));
  for (const std::string& folder : {at("my libs") + "//", '"' + at("my libs") + '"',
                                    ' ' + at("my libs") + ' ', at("my libs/../my libs")}) {
    CHECK(chosen(plan_of(directories({folder}), request{}.need("cudart")), "cudart").path == path);
  }
}

TEST_CASE("control characters and invalid UTF-8 stay text") {
  CHECK(cuload::printable("a\n\033b\xFF\xC2\x9B") == "a\\x0a\\x1bb\\xff\\xc2\\x9b");
  CHECK(cuload::printable("한글 é") == "한글 é");
}

TEST_CASE("a request that is too large is refused at once") {
  request many;
  for (int i = 0; i < 300; ++i) many.need("libx" + std::to_string(i) + ".so.1");
  CHECK_HAS(failure_of({}, many).message, "at most 256");
}

TEST_CASE("a path may be any string or a filesystem path, and an install may be a site-packages") {
  const std::string wheel =
      put_wheel(at("site"), "nvidia_cuda_runtime_cu12", "12.9.79", "cuda_runtime", {"cudart12"});
  const std::string site = at("site");
  const std::filesystem::path path = std::filesystem::u8path(site);
  for (const search_path& paths :
       {search_path{}.prepend(path), search_path{}.append(std::string_view(site)),
        search_path{}.prepend_site_packages(path),
        search_path{}.append_site_packages(std::vector{path}),
        search_path{}.append_site_packages({"", site})}) {
    CHECK((*cuload::resolver{paths}.try_resolve(request{}.need("cudart"))).libraries()[0].path ==
          wheel);
  }
  CHECK_HAS(cuload::try_preload_for(path / "absent").error().what(), "does not exist");
  CHECK_HAS(cuload::try_device_code(path).error().what(), "is a folder");
  CHECK(failure_of(search_path::beside(&name_of), request{}.need("cudss")).searched.at(0).source ==
        cuload::source::bundle);
}
