// The advice for installers. A comment lists the arguments, of which one in
// brackets may be empty. failures/text/sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

CULOAD_BEGIN_DETAIL

namespace fix_action {
// clang-format off

// Getting a copy.
/// requirements...
inline constexpr char pip_install[] = "{tool:install} {words}";
/// requirement
inline constexpr char pip_upgrade[] = "{tool:upgrade} {0:word}";
/// [CUDA major], specs...
inline constexpr char conda_install[] = "{tool:install} {words:rest}[ cuda-version={0}]";
/// spec
inline constexpr char conda_update[] = "{tool:upgrade} {0:word}";
/// CUDA release
inline constexpr char conda_install_toolkit[] = "{tool:install} cudatoolkit={0}";
/// packages...
inline constexpr char apt_install[] = "{sudo}apt-get install -y {words}";

// Repairing the copy that is there.
/// requirement
inline constexpr char pip_reinstall[] = "{tool:reinstall}";
/// packages...; then
inline constexpr char pip_uninstall[] = CULOAD_DETAIL_BY_PLATFORM(
    "{tool:uninstall} {words}[ && {then}]",
    "{tool:uninstall} {words}[, and then {then}]");
/// package
inline constexpr char conda_reinstall[] = "{tool:reinstall}";
/// package
inline constexpr char apt_reinstall[] = "{sudo}apt-get install -y --reinstall {0:word}";
/// file
inline constexpr char rpm_reinstall[] = "{sudo}dnf reinstall -y \"$(rpm -qf {0:word})\"";

// Changing the request or the program.
/// wheel, then twice: [package], versions
inline constexpr char resolve_pins[] = "the requirements conflict: {1:holder} needs {0}{2}, and {3:holder} needs {0}{4}. Change one of them, or use separate environments";
/// package, its wheel, the wheel that writes the same files
inline constexpr char separate_environments[] = "use separate environments, for the requirements conflict: {0} needs {1}, which takes the place of {2}";

// clang-format on
}  // namespace fix_action

CULOAD_END_DETAIL
