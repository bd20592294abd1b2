// The model of this platform's system loader. Each implementation answers:
//
//   find                     the file that the loader would open for a name; null if there is none
//   supplies_unseen          whether the system supplies a name that `find` has no file for
//   is_part_of_system        whether a file is the system's own, whose dependencies need no check
//   binds_to                 whether any import is tied to the library of that name
//   must_export_imports      whether a library that cuload does not plan is checked for each import
//   missing_unbound_import   an import that is tied to no library, and that only this one could
//   supply
#pragma once

#include "elf_linker.hpp"
#include "windows_linker.hpp"

CULOAD_BEGIN_DETAIL

using system_linker = os::for_this_platform<elf_linker, windows_linker>;

CULOAD_END_DETAIL
