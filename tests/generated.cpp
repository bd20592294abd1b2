// Generated installs: whole, mixed and broken. Each plan is checked against the system loader.
#include <random>

#include "support/support.hpp"

namespace {

/// The keys of the usable stand-ins on a search path.
using key_set = std::set<std::string>;

/// The oracle: whether some cuSOLVER among these files can be linked for that CUDA major.
bool has_compatible_set(const key_set& keys, int cuda) {
  const auto present = [&](const char* key) { return keys.count(key) != 0; };
  if (cuda == 13) {
    return present("cusolver13") && present("cublas13") && present("cusparse13") &&
           present("nvjitlink13");
  }
  // A new library needs a new dependency. An old one accepts either.
  const bool any_nvjitlink = present("nvjitlink12") || present("old_nvjitlink12");
  const bool any_cublas = present("cublas12") || present("old_cublas12");
  const bool new_cusparse_links = present("cusparse12") && present("nvjitlink12");
  const bool old_cusparse_links = present("old_cusparse12") && any_nvjitlink;
  const bool new_cusolver_links = present("cusolver12") && present("cublas12");
  const bool old_cusolver_links = present("old_cusolver12") && any_cublas;
  return (new_cusparse_links || old_cusparse_links) && (new_cusolver_links || old_cusolver_links);
}

enum class condition { absent, truncated, without_cublaslt, whole };

condition random_condition(std::mt19937& random) {
  switch (random() % 10) {
    case 0:
    case 1: return condition::absent;
    case 2: return condition::truncated;
    case 3: return condition::without_cublaslt;  // which harms only cuBLAS
    default: return condition::whole;
  }
}

/// Installs a random build of one library, in a random condition. Adds its key if it is usable.
void put_random_library(std::mt19937& random, const std::string& name, const std::string& directory,
                        key_set& usable) {
  const strings keys = {name + "12", name + "12", "old_" + name + "12", name + "13"};
  const std::string& key = keys[random() % keys.size()];
  const std::string cuda = has(key, "13") ? "13" : "12";
  const condition state = random_condition(random);
  if (state == condition::absent) return;

  const bool is_cusolver_11 = name == "cusolver" && cuda == "12";
  const std::string path = put(key, directory, is_cusolver_11 ? "11.7.5" : "12.1.0");
  if (state == condition::truncated) {
    const std::string bytes = read_file(path);
    write_file(path, bytes.substr(0, random() % bytes.size()));
  }
  if (name == "cublas") {
    if (state == condition::without_cublaslt) return;
    put("cublaslt" + cuda, directory, cuda + ".1.0");
  }
  if (state != condition::truncated) usable.insert(key);
}

struct random_installs {
  search_path paths;
  key_set usable;
};

/// From one to six directories below `root`.
random_installs put_random_installs(std::mt19937& random, const std::string& root) {
  random_installs installs;
  const std::size_t count = 1 + random() % 6;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string directory = join(root, std::to_string(i));
    installs.paths.append(directory);
    for (const char* name : {"cusolver", "cublas", "cusparse", "nvjitlink"}) {
      put_random_library(random, name, directory, installs.usable);
    }
  }
  return installs;
}

bool loads_exactly_its_files(const cuload::resolver& resolver, const cuload::plan& plan) {
  std::set<std::string> planned;
  for (const cuload::library_info& library : plan.libraries()) planned.insert(library.path);
  if (!resolver.try_load(plan)) return false;
  std::set<std::string> loaded = mapped("libcu");
  loaded.merge(mapped("libnv"));
  return loaded == planned;
}

/// That many directories, named by number, each with links to these stand-ins.
strings put_identical_installs(int count, const strings& keys) {
  strings installs;
  for (int i = 0; i < count; ++i) {
    const std::string directory = at(std::to_string(i));
    for (const std::string& key : keys) link(standin(key), join(directory, standin_name(key)));
    installs.push_back(directory);
  }
  return installs;
}

}  // namespace

TEST_CASE("a compatible set is found whenever one exists, and loading maps exactly its files") {
  std::mt19937 random(20261225);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on each run
  constexpr int any_cuda = 0;
  const int rounds = emulated ? 30 : 300;
  int solved = 0;
  for (int round = 0; round < rounds; ++round) {
    const random_installs installs = put_random_installs(random, at("round"));
    const int cuda = std::vector{any_cuda, 12, 13}[random() % 3];
    request requested;
    if (cuda != any_cuda) requested.cuda(cuda);
    if (random() % 2 == 0) requested.need("cublas").need("nvjitlink");
    requested.need("cusolver");

    const bool solvable_for_12 = cuda != 13 && has_compatible_set(installs.usable, 12);
    const bool solvable_for_13 = cuda != 12 && has_compatible_set(installs.usable, 13);
    const cuload::resolver resolver{installs.paths};
    const auto plan = resolver.try_resolve(requested);
    INFO("round ", round, ": ", plan ? "" : plan.error().message);
    REQUIRE(plan.has_value() == (solvable_for_12 || solvable_for_13));
    if (plan) {
      ++solved;
      CHECK(true_in_child([&] { return loads_exactly_its_files(resolver, *plan); }));
    }
    remove_path(at("round"));
  }
  // The generator must produce plenty of both outcomes.
  CHECK(solved > rounds / 5);
  CHECK(solved < rounds * 4 / 5);
}

TEST_CASE("hundreds of conflicting installs do not make the search exponential") {
  // Every cuSOLVER, cuBLAS and cuSPARSE is compatible, and no nvJitLink is: 200^4 sets all fail.
  strings installs = put_identical_installs(
      200, {"cusolver12", "cublas12", "cublaslt12", "cusparse12", "old_nvjitlink12"});
  const request requested = request{}.need("cusolver").need("cublas");
  const cuload::failure failure = failure_of(directories(installs), requested);
  CHECK(failure.cause == "missing_symbol");
  CHECK(failure.message.size() < 6000);

  installs.push_back(parent(put("nvjitlink12", at("last"))));
  CHECK(plan_of(directories(installs), requested).libraries().size() == 5);
}

TEST_CASE("if a thousand installs all lack one library, the error names it") {
  // Trying each cuSOLVER with each cuSPARSE would exceed the limit on candidates.
  const strings installs = put_identical_installs(1000, {"cusolver12", "cusparse12"});
  for (const char* key : {"cublas12", "cublaslt12"}) put(key, installs[0]);
  const cuload::failure failure = failure_of(directories(installs), request{}.need("cusolver"));
  CHECK_HAS(failure.message, "its nvJitLink was not found");
}
