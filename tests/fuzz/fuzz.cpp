// libFuzzer's entry for each of cuload's own parsers. FUZZ_TARGET names one.
#include <cstdlib>

#include "targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  static const auto target = fuzz::find(std::getenv("FUZZ_TARGET"));
  if (!target) std::abort();
  const cuload::detail::arena_scope scope;
  target({data, size});
  return 0;
}
