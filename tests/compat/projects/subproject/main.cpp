// Prints the path of the cudart that it loads.
#include <cstdio>
#include <cuload/cuload.hpp>

int main() {
  const cuload::loaded_set loaded = cuload::load(cuload::request{}.cuda(13).need("cudart"));
  std::puts(loaded.get("cudart").path().c_str());
}
