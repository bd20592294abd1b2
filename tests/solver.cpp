// The solver by itself, on candidates in memory.
#include <random>

#include "support/memory_source.hpp"
#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

using kind = d::problem_kind;

d::solution solve(memory_source& world, const strings& required, const strings& wanted = {}) {
  d::vector<d::demand> demands;
  for (const std::string& library : wanted) {
    demands.push_back(d::demand::of(fake_copy::name_of(library), d::necessity::wanted));
  }
  for (const std::string& library : required) {
    demands.push_back(d::demand::of(fake_copy::name_of(library), d::necessity::required));
  }
  return d::solve(world, demands, {});
}

std::string chosen_paths(const d::solution& result) {
  d::strings paths;
  for (const d::choice& made : result.choices) paths.push_back(made.copy.file->path);
  return d::join(paths, " ");
}

/// Libraries 0 to `length` - 1, each of which needs the next.
void add_chain(memory_source& world, int length) {
  for (int i = 0; i < length; ++i) {
    fake_copy& copy = world.add(std::to_string(i), "only");
    if (i + 1 < length) copy.needs(std::to_string(i + 1));
  }
}

using assignment = std::map<std::string, const fake_copy*>;

/// Whether `library`, and all that it needs, is assigned a copy that is valid and links.
// NOLINTNEXTLINE(misc-no-recursion)
bool is_served(const assignment& chosen, const std::string& library, const std::string& symbol) {
  const auto found = chosen.find(library);
  if (found == chosen.end()) return false;
  const fake_copy& copy = *found->second;
  if (copy.verdict.error || !copy.supplies(symbol)) return false;
  return std::all_of(copy.imports.begin(), copy.imports.end(), [&](const auto& import) {
    return is_served(chosen, import.first, import.second);
  });
}

bool serves_all(const assignment& chosen, const strings& required) {
  return std::all_of(required.begin(), required.end(),
                     [&](const std::string& library) { return is_served(chosen, library, ""); });
}

/// Tries every combination of copies.
bool has_solution(const memory_source& world, const strings& required) {
  std::size_t combinations = 1;
  for (const auto& library : world.copies) combinations *= library.second.size();
  for (std::size_t number = 0; number < combinations; ++number) {
    assignment chosen;
    std::size_t digits = number;
    for (const auto& [library, copies] : world.copies) {
      chosen[library] = copies[digits % copies.size()];
      digits /= copies.size();
    }
    if (serves_all(chosen, required)) return true;
  }
  return false;
}

void add_random_copy(memory_source& world, std::mt19937& random, char library, int number) {
  const strings symbols = {"x", "y", "z"};
  fake_copy& copy = world.add({library}, std::to_string(number));
  for (const std::string& symbol : symbols) {
    if (random() % 2 == 0) copy.exports(symbol);
  }
  for (char later = static_cast<char>(library + 1); later <= 'e'; ++later) {
    if (random() % 2 == 0) copy.needs({later}, symbols[random() % symbols.size()]);
  }
  if (random() % 8 == 0) copy.has_error(kind::truncated);
  if (random() % 8 == 0) copy.is_doubtful();
}

}  // namespace

TEST_CASE("the first valid copy is chosen, and later ones are not looked at") {
  memory_source world;
  world.add("blas", "broken").has_error(kind::truncated);
  world.add("blas", "first");
  world.add("blas", "second");
  const d::solution result = solve(world, {"blas"});
  CHECK(chosen_paths(result) == "blas/first");
  REQUIRE(result.refused.size() == 1);
  CHECK(result.refused[0].why.kind == kind::truncated);
  CHECK(world.times_assessed.count("blas/second") == 0);
}

TEST_CASE("an earlier choice is undone when a later library needs a symbol that it lacks") {
  memory_source world;
  world.add("blas", "old");
  world.add("blas", "new").exports("gemm");
  world.add("solver", "only").needs("blas", "gemm");
  CHECK(chosen_paths(solve(world, {"blas", "solver"})) == "blas/new solver/only");
}

TEST_CASE("choices that have nothing to do with a failure are not tried again") {
  memory_source world;
  world.add("solver", "new").needs("blas", "gemm");
  world.add("solver", "old").needs("blas");
  world.add("fft", "first");
  world.add("fft", "second");
  world.add("blas", "only");
  CHECK(chosen_paths(solve(world, {"solver", "fft"})) == "solver/old fft/first blas/only");
  CHECK(world.times_assessed.count("fft/second") == 0);
}

TEST_CASE("a failure is a chain of problems from the requested library to the file at fault") {
  memory_source world;
  world.add("solver", "only").needs("sparse");
  world.add("sparse", "only").needs("linker");
  world.add("linker", "only").has_error(kind::link_stub);
  const d::solution result = solve(world, {"solver"});
  REQUIRE(result.unmet.has_value());
  CHECK(result.choices.empty());
  const d::problem& why = result.unmet->why;
  CHECK(why.importer == "solver/only");
  REQUIRE(bool(why.cause));
  CHECK(why.cause->importer == "sparse/only");
  CHECK(d::root_cause(why).kind == kind::link_stub);
  CHECK(result.unmet->library.name == "solver");
  CHECK(result.unmet->root_copy.file->path == "linker/only");
}

TEST_CASE("a copy for another CUDA is blamed only if no other copy failed") {
  memory_source world;
  world.add("blas", "other").has_error(kind::wrong_cuda);
  CHECK(solve(world, {"blas"}).unmet->why.kind == kind::wrong_cuda);
  world.add("blas", "cut").has_error(kind::truncated);
  world.add("blas", "stub").has_error(kind::link_stub);
  CHECK(solve(world, {"blas"}).unmet->why.file == "blas/cut");
}

TEST_CASE("whatever is wrong with a loaded copy, the reason is that it is loaded") {
  memory_source world;
  world.add("solver", "only").needs("blas", "gemm");
  world.add("blas", "old").is_loaded = true;
  const d::solution result = solve(world, {"solver"});
  REQUIRE(result.unmet.has_value());
  CHECK(result.unmet->why.kind == kind::missing_symbol);
  CHECK(result.unmet->root_reason() == cuload::reason::already_loaded);
}

TEST_CASE("a doubtful copy is taken only after all the others") {
  memory_source world;
  world.add("blas", "doubtful").is_doubtful();
  world.add("blas", "broken").has_error(kind::truncated);
  CHECK(chosen_paths(solve(world, {"blas"})) == "blas/doubtful");
  world.add("blas", "certain");
  CHECK(chosen_paths(solve(world, {"blas"})) == "blas/certain");
}

TEST_CASE("a wanted library is left out with a warning, and never changes a required choice") {
  memory_source world;
  world.add("blas", "old");
  world.add("blas", "new").exports("gemm");
  world.add("solver", "only").needs("blas", "gemm");
  const d::solution result = solve(world, {"blas"}, {"solver", "absent"});
  CHECK(chosen_paths(result) == "blas/old");
  REQUIRE(result.warnings.size() == 2);
  CHECK(result.warnings[0].cause->kind == kind::missing_symbol);
  CHECK(result.warnings[1].library == "absent");
  CHECK(result.warnings[1].cause->kind == kind::not_found);
}

TEST_CASE("a family never takes the part of another install") {
  memory_source world;
  world.add("lt", "a");
  fake_copy& own_part = world.add("lt", "b");
  world.add("blas", "b").has_part(own_part);
  CHECK(chosen_paths(solve(world, {"lt", "blas"})) == "lt/b blas/b");
}

TEST_CASE("a linker that is older than the compiler gives way to a newer one") {
  memory_source world;
  world.add("nvrtc", "12.9.86");
  world.add("nvjitlink", "12.1");
  world.add("nvjitlink", "12.9.41");
  const d::solution result = solve(world, {"nvrtc", "nvjitlink"});
  CHECK(chosen_paths(result) == "nvrtc/12.9.86 nvjitlink/12.9.41");
  CHECK(result.warnings.empty());
  REQUIRE(result.refused.size() == 1);
  CHECK(result.refused[0].why.kind == kind::too_old_to_link);
  CHECK(chosen_paths(solve(world, {"nvjitlink", "nvrtc"})) == "nvjitlink/12.9.41 nvrtc/12.9.86");
  CHECK(chosen_paths(solve(world, {"nvrtc"}, {"nvjitlink"})) == "nvrtc/12.9.86 nvjitlink/12.9.41");
  CHECK(chosen_paths(solve(world, {"nvjitlink"})) == "nvjitlink/12.1");
}

TEST_CASE("the compiler is undone when no linker is as new as it") {
  memory_source world;
  world.add("nvrtc", "12.9");
  world.add("nvrtc", "12.1");
  world.add("fft", "first");
  world.add("fft", "second");
  world.add("nvjitlink", "12.4");
  const d::solution result = solve(world, {"nvrtc", "fft", "nvjitlink"});
  CHECK(chosen_paths(result) == "nvrtc/12.1 fft/first nvjitlink/12.4");
  CHECK(result.warnings.empty());
  CHECK(world.times_assessed.count("fft/second") == 0);
}

TEST_CASE("with no linker that is new enough the first is taken, with a warning") {
  memory_source world;
  world.add("nvrtc", "12.9");
  world.add("nvjitlink", "12.1");
  world.add("nvjitlink", "12.4");
  for (const d::solution& result :
       {solve(world, {"nvrtc", "nvjitlink"}), solve(world, {}, {"nvrtc", "nvjitlink"})}) {
    CHECK(chosen_paths(result) == "nvrtc/12.9 nvjitlink/12.1");
    REQUIRE(result.warnings.size() == 1);
    CHECK(result.warnings[0].kind == kind::too_old_to_link);
    CHECK(result.warnings[0].expected == "12.9");
  }
}

TEST_CASE("a compiler that is loaded already counts for the choice of a linker") {
  memory_source world;
  world.add("nvrtc", "12.9").is_loaded = true;
  world.add("nvjitlink", "12.1");
  world.add("nvjitlink", "12.9");
  CHECK(chosen_paths(solve(world, {"nvjitlink"})) == "nvjitlink/12.9");
}

TEST_CASE("a linker of unknown version, or one that is only a dependency, may be older") {
  memory_source world;
  world.add("nvrtc", "12.9");
  world.add("sparse", "only").needs("nvjitlink");
  world.add("nvjitlink", "12.1");
  world.add("nvjitlink", "unknown");
  const d::solution as_dependency = solve(world, {"sparse", "nvrtc"});
  CHECK(chosen_paths(as_dependency) == "sparse/only nvrtc/12.9 nvjitlink/12.1");
  CHECK(as_dependency.warnings.empty());
  const d::solution requested = solve(world, {"nvrtc", "nvjitlink"});
  CHECK(chosen_paths(requested) == "nvrtc/12.9 nvjitlink/unknown");
  CHECK(requested.warnings.empty());
}

TEST_CASE("a library with code of its own gets a linker of its toolkit or later") {
  memory_source world;
  world.add("cufft", "11.3.3").opens("nvjitlink");
  world.add("nvjitlink", "12.6");
  world.add("nvjitlink", "12.8");
  CHECK(chosen_paths(solve(world, {"cufft"})) == "cufft/11.3.3 nvjitlink/12.8");
}

TEST_CASE("a library that is opened by name is chosen last, and its absence is no warning") {
  memory_source world;
  world.add("fft", "only").opens("absent").opens("broken").opens("compiler");
  world.add("broken", "only").has_error(kind::truncated);
  world.add("compiler", "only");
  world.add("solver", "only").needs("blas");
  world.add("blas", "only");
  const d::solution result = solve(world, {"fft"}, {"solver"});
  CHECK(chosen_paths(result) == "fft/only solver/only blas/only compiler/only");
  CHECK(result.warnings.empty());
}

TEST_CASE("many importers that fail alike cost one pass over their providers") {
  constexpr std::size_t copies = 200;
  memory_source world;
  for (std::size_t i = 0; i < copies; ++i) {
    world.add("solver", std::to_string(i)).needs("blas", "gemm");
    world.add("blas", std::to_string(i));
  }
  const d::solution result = solve(world, {"solver"});
  REQUIRE(result.unmet.has_value());
  CHECK(world.steps == 2 * copies);
  CHECK(result.refused.back().why.importer == "solver/199");
}

TEST_CASE("the longest plan needs no more stack than the shortest") {
  memory_source world;
  add_chain(world, d::limits::plan);
  CHECK(solve(world, {"0"}).choices.size() == d::limits::plan);
  if (sanitized) return;  // AddressSanitizer may keep local variables on the heap
  CHECK(*world.stack_addresses.rbegin() - *world.stack_addresses.begin() < 4096);
}

TEST_CASE("a plan that is longer than the limit is given up") {
  memory_source world;
  add_chain(world, d::limits::plan + 1);
  const d::solution result = solve(world, {"0"});
  CHECK(result.hit_limit);
  CHECK(result.choices.empty());
}

TEST_CASE("on random installs a set is found exactly when trying every combination finds one") {
  const strings required = {"c", "a", "b"};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same installs on every run
  int solved = 0;
  constexpr int rounds = 600;
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    memory_source world;
    for (char library = 'a'; library <= 'e'; ++library) {
      const auto count = static_cast<int>(1 + random() % 3);
      for (int number = 0; number < count; ++number)
        add_random_copy(world, random, library, number);
    }
    const bool expected = has_solution(world, required);
    const d::solution result = solve(world, required);
    REQUIRE(result.unmet.has_value() != expected);
    assignment chosen;
    for (const auto& [library, copies] : world.copies) {
      for (const fake_copy* copy : copies) {
        if (d::find_chosen(result.choices, copy->file.name, {}).file == &copy->file)
          chosen[library] = copy;
      }
    }
    CHECK(serves_all(chosen, required) == expected);
    solved += expected ? 1 : 0;
  }
  CHECK(solved > rounds / 5);
  CHECK(solved < rounds * 4 / 5);
}
