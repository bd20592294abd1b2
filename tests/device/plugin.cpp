// A plug-in with kernels, which asks cuload about its own device code.
#include <cuload/cudart.hpp>

__asm__(".pushsection .nv_fatbin, \"a\"\n.balign 8\n.incbin \"plugin.fatbin\"\n.popsection");

extern "C" int first_usable_device() {
  const std::vector<cuload::device> usable = cuload::usable_devices();
  return usable.size() == 1 ? usable[0].index : -1;
}

extern "C" void explain(int status, std::string* message) {
  *message = cuload::try_check(static_cast<cudaError_t>(status), "launch").error().message;
}
