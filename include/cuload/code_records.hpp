// What is known of a file's device code, as plain data. Nothing here fails.
#pragma once

#include <cstddef>
#include <string>

#include "enums.hpp"
#include "version.hpp"

CULOAD_BEGIN

/// The entries of one kind for one target.
struct code_entry {
  std::string kind;  ///< "sass", "ptx", "tile" (Tile IR), "lto" or "unknown".
  std::string arch;  ///< Such as "sm_90a".
  std::size_t count = 0;
  version ptx_version;  ///< The newest among them, for PTX.
};

/// Whether one device runs a file's code.
struct code_verdict {
  cuload::verdict verdict = cuload::verdict::unknown;
  std::string reason;  ///< For people.
  std::string fix;     ///< Empty where there is nothing to do.
};

CULOAD_END
