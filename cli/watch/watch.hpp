// The two ways in which the doctor sees a program load: by its import, and by running a command.
#pragma once

#include <cuload/cuload.hpp>

#include "options.hpp"
#include "scratch_directory.hpp"

namespace cli {

/// The text of imports.py and of the two modules that it imports.
extern const char imports_script[];
extern const char cuload_starters_script[];
extern const char cuload_compilers_script[];

/// Set during an import. A package may ask the doctor as it starts, and that one must import
/// nothing.
inline constexpr const char* importing_variable = "_CULOAD_IMPORTING";

struct import_settings {
  std::string python;
  std::vector<std::string> sys_path;
  unsigned time_limit = 0;
  bool asks_frameworks = true;     ///< For their devices, which starts the driver.
  bool ignores_variables = false;  ///< As the Python does that the packages are judged for.
  variables changes = {};
};

/// The batch's trace is in `scratch`. On a terminal, it shows which packages it is waiting for.
cuload::detail::import_batch watch_imports(const import_settings& settings,
                                           const std::vector<cuload::detail::import_job>& jobs,
                                           scratch_directory& scratch);

/// Its traces are in `scratch`, which must have been created. Returns nothing, and sets errno, if
/// it cannot be started.
std::optional<cuload::detail::command_record> watch_command(child_launch launch,
                                                            const cuload::search_path& paths,
                                                            const scratch_directory& scratch);

}  // namespace cli
