// Installs made at random, whole, mixed and broken, held against the system loader.
#include <random>

#include "support/support.hpp"

namespace {

/// What a search path offers, by the keys of its sound files.
struct offer {
  std::set<std::string> keys;

  [[nodiscard]] bool any(const std::string& key) const { return keys.count(key) != 0; }

  [[nodiscard]] bool fits(int cuda) const {
    if (cuda == 13)
      return any("cusolver13") && any("cublas13") && any("cusparse13") && any("nvjitlink13");
    const bool sparse = (any("cusparse12") && any("nvjitlink12")) ||
                        (any("old_cusparse12") && (any("nvjitlink12") || any("old_nvjitlink12")));
    return sparse && ((any("cusolver12") && any("cublas12")) ||
                      (any("old_cusolver12") && (any("cublas12") || any("old_cublas12"))));
  }
};

void generate(std::mt19937& random, const std::string& folder, offer& offered) {
  for (const std::string name : {"cusolver", "cublas", "cusparse", "nvjitlink"}) {
    const std::string key =
        strings{name + "12", name + "12", "old_" + name + "12", name + "13"}[random() % 4];
    const auto fate = random() % 10;
    if (fate < 2) continue;
    const std::string path =
        put(key, folder, name == "cusolver" && !has(key, "13") ? "11.7.5" : "12.1.0");
    if (fate == 2) write_file(path, read_file(path).substr(0, random() % read_file(path).size()));
    const bool whole = name != "cublas" || fate != 3;
    if (name == "cublas" && whole)
      put(has(key, "13") ? "cublaslt13" : "cublaslt12", folder,
          has(key, "13") ? "13.1.0" : "12.1.0");
    if (fate != 2 && whole) offered.keys.insert(key);
  }
}

}  // namespace

TEST_CASE("where a fitting set exists it is found, loads at once, and maps just its files") {
  std::mt19937 random(20261225);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on each run
  int solved = 0;
  const int rounds = emulated ? 30 : 300;
  for (int round = 0; round < rounds; ++round) {
    offer offered;
    strings list(1 + random() % 6);
    for (std::size_t i = 0; i < list.size(); ++i)
      generate(random, list[i] = at("round/" + std::to_string(i)), offered);
    const int cuda = std::vector{0, 12, 13}[random() % 3];
    request asked;
    if (cuda != 0) asked.cuda(cuda);
    if (random() % 2 == 0) asked.need("cublas").need("nvjitlink");
    const cuload::resolver resolver{directories(list)};
    const auto plan = resolver.try_resolve(asked.need("cusolver"));
    INFO("round ", round, ": ", plan ? "" : plan.error().message);
    REQUIRE(plan.has_value() ==
            (cuda != 0 ? offered.fits(cuda) : offered.fits(12) || offered.fits(13)));
    if (plan) {
      ++solved;
      CHECK(in_child([&] {
              std::set<std::string> planned;
              for (const cuload::library_info& library : plan->libraries())
                planned.insert(library.path);
              const bool loaded = resolver.try_load(*plan).has_value();
              std::set<std::string> found = mapped("libcu");
              found.merge(mapped("libnv"));
              return loaded && found == planned ? 0 : 1;
            }) == 0);
    }
    remove_path(at("round"));
  }
  CHECK(solved > rounds / 5);
  CHECK(solved < rounds * 4 / 5);
}

TEST_CASE("hundreds of conflicting installs do not make the search exponential") {
  // Every cuSOLVER, cuBLAS and cuSPARSE fit, and no nvJitLink does: 200^4 sets, each a dead end.
  strings list;
  for (int i = 0; i < 200; ++i) {
    list.push_back(at(std::to_string(i)));
    for (const char* key :
         {"cusolver12", "cublas12", "cublaslt12", "cusparse12", "old_nvjitlink12"})
      link(standin(key), join(list.back(), name_of(standin(key))));
  }
  const cuload::failure wrong =
      failure_of(directories(list), request{}.need("cusolver").need("cublas"));
  CHECK(wrong.cause == "missing_symbol");
  CHECK(wrong.message.size() < 6000);
  list.push_back(parent(put("nvjitlink12", at("last"))));
  CHECK(plan_of(directories(list), request{}.need("cusolver").need("cublas")).libraries().size() ==
        5);
}

TEST_CASE("a thousand installs that each lack one library are told to lack it") {
  // Trying each cuSOLVER with each cuSPARSE would pass the limit on candidates.
  strings list;
  for (int i = 0; i < 1000; ++i) {
    list.push_back(at(std::to_string(i)));
    for (const char* key : {"cusolver12", "cusparse12"})
      link(standin(key), join(list.back(), name_of(standin(key))));
  }
  for (const char* key : {"cublas12", "cublaslt12"}) put(key, at("0"));
  CHECK_HAS(failure_of(directories(list), request{}.need("cusolver")).message,
            "its nvJitLink was not found");
}
