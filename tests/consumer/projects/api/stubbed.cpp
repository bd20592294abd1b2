// Written for -lnvrtc. It includes cuload only to catch what a stub throws.
#include <nvrtc.h>

#include <cstdio>
#include <cuload/cuload.hpp>

int main() {
  try {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);
    std::printf("%d.%d\n", major, minor);
  } catch (const cuload::load_error& error) {
    std::puts(error.cause().c_str());
  }
}
