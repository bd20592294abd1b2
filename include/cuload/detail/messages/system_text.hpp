// The operating system's errors, in words.
#pragma once

#include <cuload/detail/os/os.hpp>

CULOAD_BEGIN_DETAIL

inline std::string describe(const os::error& error) {
  switch (error.kind) {
    case os::error::missing: return "does not exist";
    case os::error::not_a_directory: return "is not a folder";
    case os::error::too_many_entries: return "has too many entries";
    case os::error::being_written: return "another program is writing it";
    case os::error::changed: return "it changed while it was being read";
    default: return os::system_message(error.code);
  }
}

CULOAD_END_DETAIL
