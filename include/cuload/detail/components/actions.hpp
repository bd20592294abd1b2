// The advice for a component that cannot be had. A comment lists the arguments, of which one in
// brackets may be empty. failures/text/sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

CULOAD_BEGIN_DETAIL

namespace fix_action {
// clang-format off

// Changing where the search looks.
/// file
inline constexpr char make_executable[] = "chmod +x {0:word}";
/// name, CUDA release
inline constexpr char install_component[] = "install the part of NVIDIA's toolkit[ {1}] that has {0}";
inline constexpr char name_other_install[] = "if you have a copy that matches, name its install in CULOAD_PATH";

// clang-format on
}  // namespace fix_action

CULOAD_END_DETAIL
