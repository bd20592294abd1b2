// Input as people write it.
#include <sstream>

#include <filesystem>

#include "support/support.hpp"

TEST_CASE("a version prints as it was written, without the build number") {
  using cuload::version;
  CHECK(version::parse("575.57.08").str() == "575.57.08");
  CHECK(version::parse("12.9.2.10").str() == "12.9.2");
  CHECK(version::parse("9.10") > version::parse("9.9.5"));
  for (const char* text : {"", ".", "12.", "1..2", "1.2.3.4.5", "12a", "-1", "99999999999"}) {
    CHECK_FALSE(version::parse(text).known());
  }
  std::ostringstream out;
  out << version{} << ' ' << cuload::source::site_packages << ' ' << cuload::cause::out_of_memory;
  CHECK(out.str() == "unknown site-packages out_of_memory");
}

TEST_CASE("version constraints mean what they mean to pip") {
  put_cublas_wheel(at("site"), "12.9.2.10");
  const search_path paths = sites({at("site")});
  const auto is_met = [&](const char* constraint) {
    return cuload::resolver{paths}.try_resolve(request{}.need("cublas", constraint)).has_value();
  };
  for (const char* constraint :
       {">=12.4,<13,!=12.5.1", " >= 12.1 , < 13 ", "==12.9.*", "==12.9.2", "==12.9.2.10", "~=12.4",
        "~=12.9.0", ">12.9", "!=12.9.1", "12.9", "=12", ">12.9.2.9", ""}) {
    CHECK_MESSAGE(is_met(constraint), std::string(constraint));
  }
  for (const char* constraint : {"<12.9", "<=12.9", "==12.9", "==12.8.*", "!=12.9.*", "!=12.9.2",
                                 "~=12.8.0", ">=13", "12.1", "==12.9.2.9"}) {
    CHECK_MESSAGE(!is_met(constraint), std::string(constraint));
  }
  for (const char* constraint : {">=", "=>12", ">=12.*", "~=12", "new", ">=12.x"}) {
    CHECK(failure_of(paths, request{}.need("cublas", constraint)).cause == "invalid_request");
  }
}

TEST_CASE("library names and CUDA releases are accepted as people type them") {
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  for (const std::string& name :
       strings{"cuBLAS", "libcublas", " CUBLAS ", "cublas >= 12.1, <13", "cublas (>=12.1)",
               "cublas\t<13", "cublas_v2", standin_name("cublas12")}) {
    for (const char* cuda : {"12", "12.9.1", "cu12", "cu129", "CUDA 12.4", "12.x"}) {
      const cuload::plan plan = plan_of(paths, request{}.cuda(cuda).need(name));
      CHECK(parent(chosen(plan, "cublas").path) == at("12"));
    }
  }
  for (const char* cuda : {"twelve", "8", "129", "12..1", "-12x3"}) {
    CHECK(failure_of(paths, request{}.cuda(cuda).need("cublas")).cause == "invalid_request");
  }
}

TEST_CASE("a misspelt name gets a suggestion, and a senseless one a short error") {
  CHECK_HAS(failure_of({}, request{}.need("cubals")).message, "\"cublas\"?");
  CHECK_HAS(failure_of({}, request{}.need("libcuSolve")).message, "\"cusolver\"?");
  CHECK_HAS(failure_of({}, request{}.need("zzzzzz")).message, "by its SONAME");
  for (const std::string& name :
       strings{"", "../libcublas.so", "\033[31m", std::string(100000, 'x')}) {
    const cuload::failure failure = failure_of({}, request{}.need(name));
    CHECK(failure.cause == "invalid_request");
    CHECK(failure.message.size() < 400);
    CHECK_FALSE(has(failure.message, "\033"));
  }
  CHECK_THROWS_AS(plan_of({}, request{}.need("cubals")), cuload::error);
}

TEST_CASE("a directory may be written with trailing slashes, quotes or spaces") {
  const std::string path = put("cudart12", at("my libs"));
  for (const std::string& directory : {at("my libs") + "//", '"' + at("my libs") + '"',
                                       ' ' + at("my libs") + ' ', at("my libs/../my libs")}) {
    CHECK(chosen(directories({directory}), "cudart").path == path);
  }
}

TEST_CASE("printable escapes control characters and invalid UTF-8") {
  CHECK(cuload::printable("a\n\033b\xFF\xC2\x9B") == "a\\x0a\\x1bb\\xff\\xc2\\x9b");
  CHECK(cuload::printable("한글 é") == "한글 é");
}

TEST_CASE("a request for too many libraries is refused at once") {
  request too_many;
  for (int i = 0; i < 300; ++i) too_many.need("libx" + std::to_string(i) + ".so.1");
  CHECK_HAS(failure_of({}, too_many).message, "at most 256");
}

TEST_CASE("a path may be any string or a filesystem path, and may lead to a site-packages") {
  const std::string cudart = put_cudart_wheel(at("site"), "12.9.79");
  const std::string site = at("site");
  const std::filesystem::path path = std::filesystem::u8path(site);
  for (const search_path& paths :
       {search_path{}.prepend(path), search_path{}.append(std::string_view(site)),
        search_path{}.prepend_site_packages(path),
        search_path{}.append_site_packages(std::vector{path}),
        search_path{}.append_site_packages({"", site})}) {
    const cuload::plan plan = *cuload::resolver{paths}.try_resolve(request{}.need("cudart"));
    CHECK(plan.libraries()[0].path == cudart);
  }
  CHECK_HAS(cuload::try_preload_for(path / "absent").error().what(), "does not exist");
  CHECK_HAS(cuload::try_device_code(path).error().what(), "is a directory");
  // `beside` takes a function's address with no cast.
  const cuload::failure failure =
      failure_of(search_path::beside(&name_of), request{}.need("cudss"));
  CHECK(failure.searched.at(0).source == cuload::source::bundle);
}

TEST_CASE("the failure of a temporary result outlives it") {
  const auto fail = [] {
    return cuload::resolver{search_path{}}.try_resolve(request{}.need("cublas"));
  };
  static_assert(!std::is_reference_v<decltype(fail().error())>);
  const cuload::failure& failure = fail().error();
  const std::string& message = fail().error().message;
  const auto& forwarded = fail().forward();
  CHECK(failure.cause == "not_found");
  CHECK(message == failure.message);
  CHECK(forwarded->message == message);
}
