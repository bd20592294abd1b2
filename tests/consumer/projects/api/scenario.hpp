// A small test harness that also works without exceptions. A load cannot be undone, so each
// scenario runs in a process of its own.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuload/cuload.hpp>
#include <map>
#include <optional>
#include <string>
#include <type_traits>

#define EXPECT(...) expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

#define EXPECT_TYPE(expression, ...) \
  static_assert(std::is_same_v<decltype(expression), __VA_ARGS__>)

#define SCENARIO(name)                                      \
  static void name();                                       \
  static const bool has_##name = add_scenario(#name, name); \
  static void name()

inline std::map<std::string, void (*)()>& scenarios() {
  static std::map<std::string, void (*)()> by_name;
  return by_name;
}

inline bool add_scenario(const char* name, void (*body)()) {
  return scenarios().emplace(name, body).second;
}

inline void expect(bool is_true, const char* condition, const char* file, int line) {
  if (is_true) return;
  static_cast<void>(std::fprintf(stderr, "%s:%d: expected %s\n", file, line, condition));
  std::exit(1);
}

/// A path in the directory that fixtures.py fills.
inline std::string fixture(const std::string& name) {
  const char* directory = std::getenv("FIXTURES");
  expect(directory != nullptr, "FIXTURES to be set", __FILE__, __LINE__);
  return std::string(directory) + '/' + name;
}

/// A search path with the stand-ins and nothing else.
inline cuload::search_path stand_ins() { return cuload::search_path{}.append(fixture("lib")); }

#ifdef __cpp_exceptions
/// The exception that `action` must throw.
template <class Error, class Action>
Error thrown_by(Action action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error;
  }
  static_cast<void>(std::fputs("expected an exception\n", stderr));
  std::exit(1);
}
#endif
