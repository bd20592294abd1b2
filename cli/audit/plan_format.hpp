// What `cuload run` and its audit module agree on.
//
// The plan is one variable, with a `tag` at the start of each line. A section says which processes
// its libraries are for, and the first section that has an answer for a name gives it.
#pragma once

namespace audit {

inline constexpr char module_name[] = "libcuload_audit.so";
inline constexpr char plan_variable[] = "_CULOAD_RUN_PLAN";
/// Linux allows a variable 128 KiB, with its name.
inline constexpr unsigned longest_plan = (128U << 10U) - sizeof plan_variable - 1;

/// A prediction holds for a process that starts with the same values of these.
inline constexpr const char* loader_variables[] = {"LD_LIBRARY_PATH", "LD_PRELOAD"};

enum class tag : char {
  variable = 'V',  ///< NAME=VALUE, for each of `loader_variables`, before any section.
  section = 'S',   ///< Its `reach`.
  owner = 'O',     ///< A real path. A process that maps or is a file at or below it is an owner.
  library = 'L',   ///< A SONAME. The lines up to the next one are about that library.
  file = 'F',      ///< The file to open for it.
  faulty = 'X',    ///< The real path of a copy that is known not to work.
  runtime = 'R',   ///< For a SONAME that several CUDA majors share: the SONAME of its own cudart.
  driver = 'D',    ///< It is one of the driver's.
};

/// Where a section's files replace those that the system loader would find. In any other process
/// that the section is for, they only stand in for a library that is missing or faulty.
enum class reach : char {
  everywhere = 'e',
  /// In all but the programs of another Python environment. The owners are `bin` directories.
  environment = 'v',
  /// In its owners. It is for no other process.
  owners = 'o',
  /// The same, unless a wrapper has changed the `loader_variables` and so left no faulty copy.
  broken_owners = 'b',
  nowhere = 'n',
};

}  // namespace audit
