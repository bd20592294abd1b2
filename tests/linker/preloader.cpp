// `preloader FILE` loads a file with the system loader alone, and `preloader FILE MORE` calls
// preload_for first. The status is 0, or 1 if the loader fails, or 2 if cuload refuses. On Linux it
// prints its own map.
#include <cuload/cuload.hpp>
#include <fstream>
#include <iostream>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

int main(int argc, char** argv) {
  if (argc == 3) {
    const auto preloaded = cuload::try_preload_for(argv[1]);
    if (!preloaded) std::cout << preloaded.error().message;
    if (!preloaded) return 2;
  }
#ifdef _WIN32
  SetErrorMode(SEM_FAILCRITICALERRORS);
  // As Python loads an extension.
  const DWORD flags = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  const bool is_loaded = LoadLibraryExA(argv[1], nullptr, flags) != nullptr;
#else
  const bool is_loaded = dlopen(argv[1], RTLD_NOW) != nullptr;
  if (is_loaded) std::cout << std::ifstream("/proc/self/maps").rdbuf();
  if (!is_loaded) std::cout << dlerror();
#endif
  return is_loaded ? 0 : 1;
}
