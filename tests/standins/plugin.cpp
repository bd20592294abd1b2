// A plug-in that has its own copy of cuload, and uses it from a static constructor.
#include <cuload/cublas.hpp>

namespace {

const int major_at_start = [] {
  int major = 0;
  CULOAD_FN(cublasGetProperty)(MAJOR_VERSION, &major);
  return major;
}();

}  // namespace

extern "C" int plugin_major() { return major_at_start; }
