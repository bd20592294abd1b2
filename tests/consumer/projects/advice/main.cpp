// Prints the error for a library that is nowhere.
#include <cstdio>
#include <cuload/cuload.hpp>

int main() {
  const cuload::resolver nowhere{cuload::search_path{}};
  std::puts(nowhere.try_resolve(cuload::request{}.cuda(12).need("cublas")).error().message.c_str());
}
