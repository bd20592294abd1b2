// With any audit module, glibc fixes the size of static thread-local storage before it has seen the
// program's libraries. So jemalloc, TSan, LSan and rustc do not fit, and exit with 127.
//
// A tunable makes room, but every thread pays for it from its stack, so no one value suits all
// processes. A process that needs more is therefore started again, with the value that it needs,
// before any of its code has run.
#pragma once

#include "loader.hpp"
#include "process.hpp"

namespace audit {

class static_tls {
 public:
  /// Takes over what a restart has granted, and keeps the program's children from inheriting it.
  /// A variable cannot be removed, since the auxiliary vector follows the last one.
  void begin(const process& self) {
    for (char** next = self.variables; *next; ++next) {
      const char* tunables = value_of(*next, "GLIBC_TUNABLES");
      const char* setting = tunables ? after_last(tunables, tunable_is) : nullptr;
      if (!setting) continue;
      if (const char* granted = after_last(tunables, granted_is)) {
        granted_ = parse_number(granted);
        *next = const_cast<char*>("_CULOAD_RUN_RESTARTED=1");
      } else {
        users_value_ = parse_number(setting);
      }
    }
  }

  /// For each library that the program starts with. It may not return.
  void make_room_for(const link_map& library, const process& self, const char* loader_path) {
    const std::size_t size = tls_size(library.l_name);
    const bool is_static = (dynamic_value(library, DT_FLAGS) & DF_STATIC_TLS) != 0;
    // Without the flag, another file may still take the block for static. A small one will fit.
    constexpr std::size_t largest_ignored = 256;
    if (!is_static && size <= largest_ignored) return;
    wanted_ += size;
    if (is_static) required_ += size;
    if (wanted_ <= reserved_for_module + granted_) return;

    if (has_tunable(loader_path)) {
      constexpr std::size_t slack = 1024;  // so that each small library does not restart it again
      path_buffer added;
      added.add("GLIBC_TUNABLES=").add(tunable_is).add_number(users_value_ + wanted_ + slack);
      added.add(":").add(granted_is).add_number(wanted_ + slack);
      restart(self, added.text(), nullptr);
    } else if (required_ > surplus_before_tunable) {
      restart(self, nullptr, "LD_AUDIT");
    }
  }

 private:
  static constexpr char tunable_is[] = "glibc.rtld.optional_static_tls=";
  static constexpr char granted_is[] =
      "cuload.granted=";  // glibc ignores a name that it does not know
  /// glibc adds this much for each audit module, and this one uses none of it.
  static constexpr std::size_t reserved_for_module = 288;
  static constexpr std::size_t surplus_before_tunable = 1664;

  /// Decimal, or hexadecimal after 0x.
  static std::size_t parse_number(const char* text) {
    const char* hexadecimal = after_prefix(text, "0x");
    std::size_t number = 0;
    for (const char* c = hexadecimal ? hexadecimal : text; *c != '\0' && *c != ':'; ++c) {
      const int digit = *c <= '9' ? *c - '0' : (*c | ' ') - 'a' + 10;
      number = number * (hexadecimal ? 16 : 10) + static_cast<std::size_t>(digit);
    }
    return number;
  }

  /// With the padding that its alignment may take.
  static std::size_t tls_size(const char* path) {
    const mapping file(path);
    const auto* header = file.at<ElfW(Ehdr)>(0);
    const auto* segments = header ? file.at<ElfW(Phdr)>(header->e_phoff, header->e_phnum) : nullptr;
    for (std::size_t index = 0; segments && index < header->e_phnum; ++index) {
      if (segments[index].p_type == PT_TLS)
        return segments[index].p_memsz + segments[index].p_align;
    }
    return 0;
  }

  /// It came with glibc 2.32, and distributions have added it to older ones.
  static bool has_tunable(const char* loader_path) {
    return mapping(loader_path).contains("optional_static_tls");
  }

  /// Repeats the execve, with a variable more or less. Returns if it cannot.
  static void restart(const process& self, const char* added, const char* removed) {
    std::size_t count = 0;
    while (self.variables[count]) ++count;
    const mapping memory((count + 2) * sizeof(char*));
    const char** variables = memory.at<const char*>(0);
    if (!variables) return;
    const char** next = variables;
    for (char** old = self.variables; *old; ++old) {
      if (!removed || !value_of(*old, removed)) *next++ = *old;
    }
    *next = added;
    // Where ld.so was run as a program, it has dropped its own arguments.
    if (self.auxiliary(AT_BASE) != 0) execute_same_path(self, variables);
    execute_same_file(variables);
  }

  /// This keeps the name of the process. It fails after fexecve.
  static void execute_same_path(const process& self, const char** variables) {
    const char* path = self.executed_path();
    char** arguments = self.arguments;
    const mapping file(path);
    const char* start = file.at<char>(0, SELFMAG);
    if (!start) return;
    // The kernel has put a script's interpreter, and any option for it, before the script's path.
    if (!after_prefix(start, ELFMAG)) {
      while (*arguments && !equal(*arguments, path)) ++arguments;
    }
    if (*arguments) system_call(SYS_execve, path, arguments, variables);
  }

  static void execute_same_file(const char** variables) {
    constexpr long most_bytes = 6L << 20U;  // that Linux allows for the arguments
    const mapping text_memory(std::size_t{most_bytes + 1});
    const mapping list_memory(most_bytes * sizeof(char*));
    char* text = text_memory.at<char>(0);
    char** arguments = list_memory.at<char*>(0);
    if (!text || !arguments) return;
    const long file = system_call(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    const long size = system_call(SYS_read, file, text, most_bytes);
    system_call(SYS_close, file);
    char** next = arguments;
    for (char* word = text; word - text < size; word += length(word) + 1) *next++ = word;
    if (size > 0) system_call(SYS_execve, "/proc/self/exe", arguments, variables);
  }

  std::size_t users_value_ = 512;  // glibc's default
  std::size_t granted_ = 0;
  std::size_t wanted_ = 0;
  std::size_t required_ = 0;
};

}  // namespace audit
