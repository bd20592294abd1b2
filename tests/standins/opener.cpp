// A stand-in for a library that opens another by name once it runs on a GPU.
#include <dlfcn.h>
#include <link.h>

/// The path of the file that the system loader gives this library for `name`; empty if none.
extern "C" const char* standin_open(const char* name) {
  void* handle = dlopen(name, RTLD_NOW);
  link_map* opened = nullptr;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&opened)) != 0) return "";
  return opened->l_name;
}
