// Random choices that a seed repeats.
#pragma once

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

class dice {
 public:
  explicit dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool percent(std::size_t chance) { return below(100) < chance; }
  std::string one_of(const std::vector<std::string>& items) { return items[below(items.size())]; }

 private:
  std::mt19937 engine_;
};

/// CULOAD_TEST_INSTALLS asks for a longer run.
inline unsigned count_of_installs(unsigned usual) {
  const char* asked = std::getenv("CULOAD_TEST_INSTALLS");
  return asked ? static_cast<unsigned>(std::strtoul(asked, nullptr, 10)) : usual;
}
