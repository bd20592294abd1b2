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
  // Before any section.
  variable = 'V',           ///< NAME=VALUE, for each of `loader_variables`.
  default_directory = 'C',  ///< One of those that ld.so searches after its cache.

  section = 'S',  ///< Its `reach`.
  owner = 'O',    ///< A real path. A process that maps or is a file at or below it is an owner.

  library = 'L',  ///< A SONAME. The lines up to the next one are about that library.
  file = 'F',     ///< The file to open for it.
  faulty = 'X',   ///< The real path of a copy that is known not to work.
  runtime = 'R',  ///< For a SONAME that several CUDA majors share: the SONAME of its own cudart.
  driver = 'D',   ///< It is one of the driver's.
  wheel = 'W',    ///< It is the Python environment's own, and so for no other environment.
};

/// Where a section's files replace those that the system loader would find. Wherever else the
/// section applies, they only stand in for a library that is missing or faulty.
enum class reach : char {
  // These apply to every process. The programs of no Python environment count as owners too.
  everywhere = 'e',
  environment = 'v',  ///< In its owners.
  nowhere = 'n',

  // These apply to their owners alone.
  owners = 'o',
  /// Unless a wrapper has changed the `loader_variables`, and so left no faulty copy.
  broken_owners = 'b',
  faults_of_owners = 'f',  ///< Nowhere.
};

constexpr bool applies_to_all(reach where) {
  return where == reach::everywhere || where == reach::environment || where == reach::nowhere;
}

}  // namespace audit
