// The process that the audit module finds itself in.
#pragma once

#include <link.h>

#include "system.hpp"

namespace audit {

struct process {
  char** arguments;
  char** variables;

  /// Null if it is not set.
  [[nodiscard]] const char* variable(const char* name) const {
    for (char** next = variables; *next; ++next) {
      if (const char* value = value_of(*next, name)) return value;
    }
    return nullptr;
  }

  /// An entry of the auxiliary vector, which follows the variables; 0 if there is none.
  [[nodiscard]] ElfW(Addr) auxiliary(ElfW(Addr) type) const {
    char** end = variables;
    while (*end) ++end;
    for (const auto* entry = reinterpret_cast<ElfW(auxv_t)*>(end + 1); entry->a_type != AT_NULL;
         ++entry) {
      if (entry->a_type == type) return entry->a_un.a_val;
    }
    return 0;
  }

  /// The path that was given to execve: that of a script, and not of its interpreter.
  [[nodiscard]] const char* executed_path() const {
    const char* path = reinterpret_cast<const char*>(auxiliary(AT_EXECFN));
    return path ? path : "";
  }

  /// The path by which Python finds its environment, whose links are not followed.
  [[nodiscard]] const char* program_path() const {
    return arguments[0] && is_path(arguments[0]) ? arguments[0] : executed_path();
  }

  /// Whether the program is in the `bin` of a directory that has this entry.
  [[nodiscard]] bool prefix_has(const char* name) const {
    return exists(path_buffer().add_directory_of(program_path()).add("../").add(name).text());
  }
};

}  // namespace audit
