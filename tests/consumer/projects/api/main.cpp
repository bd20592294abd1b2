// With no argument, lists the scenarios. With one, runs that scenario.
#include "scenario.hpp"

int main(int argc, char** argv) {
  if (argc > 1) {
    scenarios().at(argv[1])();
    return 0;
  }
  for (const auto& scenario : scenarios()) std::puts(scenario.first.c_str());
}
