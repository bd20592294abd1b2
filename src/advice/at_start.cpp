// Each target that links cuload::doctor compiles this file, since a linker would take nothing from
// a static library that the program does not call.
#include "install.hpp"

namespace {

[[maybe_unused]] const bool has_adviser =
    (cuload::detail::install_adviser(), true);  // NOLINT(cert-err58-cpp)

}  // namespace
