// A program with an RPATH or a RUNPATH of its own. `host NAME DIRECTORY` plans NAME from DIRECTORY
// and loads it. `host FILE` loads it with dlopen alone.
#include <dlfcn.h>

#include <cuload/cuload.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc == 2) return dlopen(argv[1], RTLD_NOW) ? 0 : 1;
  if (argc != 3) return 2;
  const cuload::resolver resolver{cuload::search_path{}.append(argv[2])};
  const auto plan = resolver.try_resolve(cuload::request{}.need(argv[1]));
  if (!plan) {
    std::cout << "not planned: " << plan.error().message;
    return 1;
  }
  const auto loaded = resolver.try_load(*plan);
  if (!loaded) std::cout << "not loaded: " << loaded.error().message;
  return loaded ? 0 : 1;
}
