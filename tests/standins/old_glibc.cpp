// For a process with glibc 2.17 on aarch64. It needs no later symbol of the C library.

// Too large for registers, so its address is passed in x8.
struct large {  // NOLINT(misc-use-internal-linkage): both halves use it
  long words[8];
};

extern "C" large make_large(long last);

#ifdef OLD_GLIBC_LIBRARY

large make_large(long last) { return {{0, 0, 0, 0, 0, 0, 0, last}}; }

/// As a preload, this makes the command, which needs a later glibc, take its own for that one.
extern "C" const char* gnu_get_libc_version() { return "2.17"; }

#else

extern "C" [[noreturn]] void _exit(int status);  // NOLINT(bugprone-reserved-identifier)

extern "C" void start() { _exit(static_cast<int>(make_large(42).words[7])); }

#endif
