// The rows of the generated tables. A list of stems or libraries is words with spaces between.
#pragma once

#include <cuload/detail/base/cuda_range.hpp>
#include <cuload/detail/base/text.hpp>
#include <cuload/detail/os/platform.hpp>

#include "packed_text.hpp"

CULOAD_BEGIN_DETAIL
namespace catalog {

/// Another name that people use for a library.
struct alias_row {
  packed_text alias;
  packed_text name;
};

/// The libraries whose install a variable such as NCCL_HOME names.
struct product_row {
  packed_text variable_prefixes;
  packed_text libraries;
};

/// The suffix that a library's file has in some CUDA releases.
struct file_name_row {
  cuda_range cuda;
  os::per_platform<packed_text> suffix;  // empty where the row is for the other platform
  version last_dll;                      // if known, a DLL may have any suffix up to this one
};

/// Where one SONAME serves several CUDA majors, the library's own version separates them.
struct version_row {
  version from;
  version below;
  cuda_range cuda;
};

/// The CUDA releases for which one major of a library was built. For advice only: a file is never
/// refused by this.
struct major_row {
  int number;
  cuda_range cuda;
};

/// The parts that a family opens by name, without which its first call aborts the process. The
/// first row that matches counts.
struct required_parts_row {
  packed_text family;
  packed_text abi;
  packed_text variable;  // if not empty, the row matches only where this variable has `value`
  packed_text value;
  packed_text wheel;  // if not empty, the row matches only in this directory of a wheel
  packed_text stems;
};

/// The parts whose kernels a family needs on every device. Its other parts serve only some.
struct kernel_parts_row {
  packed_text family;
  packed_text abi;  // empty for every ABI
  packed_text stems;
};

/// When a library that another opens by name is preloaded.
enum class preload {
  if_missed,  // the system loader would not find the chosen copy. Its absence is no warning
  always,     // its absence is a warning
};

/// A library that another opens by name once it runs on a GPU.
struct opened_later_row {
  packed_text library;
  version since;  // the first version of `library` that opens it; unknown if all do
  version below;  // its first later version that does not; unknown if there is none
  packed_text opens;
  packed_text abi;  // of the name that is opened; empty where the CUDA release gives it
  preload when;
};

/// A shared object that a library opens by name, and that must be of the library's own release and
/// from its own directory. It is no library of the catalog, and cannot be requested.
struct companion_row {
  packed_text library;
  packed_text file;  // a final * stands for a text that ends with the release
  bool warns_of_other_release;
};

/// A library whose device code another links at run time. That one cannot read newer code, and no
/// symbol shows it.
struct linked_code_row {
  packed_text producer;
  version since;  // the first version of `producer` that the row is for; unknown if it is for all
  packed_text linker;
  version at_least;  // unknown for a compiler, whose own major and minor are the least
};

/// Text among a file's constants that is followed by the CUDA major it was built for. These
/// libraries have one SONAME for every major, and need no other CUDA library.
struct cuda_mark_row {
  packed_text library;  // or a part of one
  os::per_platform<packed_text> text;
};

/// How a version is written in a file.
enum class packing {
  thousands,        // 11705 is 11.7.5
  ten_thousands,    // 120902 is 12.9.2
  either,           // of those two: the library changed over when its minor reached 10
  cuda_number,      // 12090 is 12.9; the function leaves the work to one that it calls
  major_and_minor,  // two constants
  api_level,        // CUPTI's: 28 is 12.9, and 130501 is 13.5
  text,             // "12.9.86", among the first of its string constants
};

/// Where an ELF file has its own version, so that it can be read without running the file.
struct version_mark_row {
  packed_text library;  // or a part of one
  packed_text abi;      // empty for every ABI
  packed_text at;       // an exported function; for `text`, the words before the version
  packing written_as;
};

/// The last release of a family that has code for some architectures.
struct last_release_row {
  packed_text family;
  int from_arch;
  int below_arch;
  version release;
  int cuda;  // the major to take it for
};

struct toolkit {
  version ptx;  // the ISA that it writes
  version cuda;
  int driver;  // the first branch that runs all of it
};

/// Which toolkits build for the architectures from `arch` on, up to the next row. An unknown
/// version is no limit.
struct builder {
  int arch;
  version oldest;
  version newest;
};

/// What a status says by itself.
enum class meaning : std::uint8_t {
  nothing,
  device_memory,
  host_memory,
  architecture,  // the library does not support the device
  old_driver,
  mismatch,      // the driver's library and its kernel module differ
  missing_code,  // what a binary with no code for the device gets; it has other causes too
  start_up,      // CUDA did not start, or lost its device; the driver's number says no more
  vague,         // a create gives it whatever is wrong with the machine, and so do other calls
};

struct meaning_row {
  std::int16_t status;
  meaning means;
};

/// The statuses of some libraries, from one of their versions on.
struct status_table {
  packed_text libraries;
  version since;
  packed_text prefix;
  int without_library;   // what a link stub returns if the library cannot be loaded
  int without_function;  // and if the loaded release lacks the function
  span<meaning_row> meanings;
  /// "1=ONE TWO 7=SEVEN", numbered as a C enum is. One string needs only one relocation.
  string_view names;
};

/// What a function gives back, which a link stub that cannot be bound has to imitate.
enum class result_kind {
  status,
  status_name,                  // const char* f(int status)
  status_name_through_pointer,  // int f(int status, const char** name)
  message,                      // const char* f(...)
  message_through_pointer,      // int f(int status, const char** text)
  message_in_buffer,            // void f(char* text, size_t size)
  zero,                         // a version, a count or a pointer
  minus_one,                    // a count of bytes, as read() returns
  large_struct,                 // in memory that the caller supplies
};

struct result_row {
  result_kind kind;
  string_view functions;  // patterns
};

}  // namespace catalog
CULOAD_END_DETAIL
