// Passes cuload's types to the shared library, and catches its exception. With an argument, it
// only exits while the library has a handle.
#include <cstdio>

#include "plugin.hpp"

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    drop_handle_at_exit();
    return 0;
  }
  const engine started = start_engine(cuload::request{}.cuda(11).need("cudart"));
  std::puts(started.runtime.soname().c_str());
  try {
    start_engine(cuload::request{}.cuda(11).need("cudart", ">=99"));
  } catch (const cuload::load_error& error) {
    std::puts(error.cause().c_str());
  }
}
