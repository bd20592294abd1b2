// Spares a loop of calls to a library that is not there a search for each.
#pragma once

#include <ctime>

#include <cuload/detail/module/loading.hpp>

#include "replacements.hpp"

CULOAD_BEGIN_DETAIL

/// A hash of what a failed search depended on, as far as that is cheap to read. A change deep in a
/// location does not show in it, so it also changes every second.
inline std::uint64_t circumstances_of(const failure& failed) {
  constexpr std::uint64_t prime = 0x100000001B3;  // of FNV-1a
  auto hash = static_cast<std::uint64_t>(std::time(nullptr));
  const auto add = [&](std::uint64_t value) { hash = (hash ^ value) * prime; };
  const auto add_file = [&](const std::string& path) {
    if (const optional<os::identity> id = os::identify(path)) add(id->modified + id->size);
  };
  const void* const states[] = {&failed, configurations.first(), accepted_ranges.first(),
                                served_libraries.first(), error_notes.first()};
  for (const void* state : states) add(reinterpret_cast<std::uintptr_t>(state));
  add(os::mapped_modules().size());
  for (const string_view prefix : {"CU", "PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    for (const string& name : os::variable_names(prefix))
      add(catalog::key(cat({name, "=", os::variable_text(name)}).c_str()));
  }
  for (const searched_place& place : failed.searched) add_file(place.path);
  for (const rejection& refused : failed.rejected) add_file(refused.path);
  return hash;
}

/// The last failure to load one library for its stubs. Any thread may use it.
class repeated_failure {
 public:
  /// Null if a search is due.
  [[nodiscard]] const failure_ptr* still_standing() const {
    constexpr unsigned always_searched = 8;
    if (count_.load() < always_searched) return nullptr;
    const failure_ptr* failed = failed_.load();
    return circumstances_of(**failed) == circumstances_.load() ? failed : nullptr;
  }

  /// `failed` is from `keep_failure`.
  void note(const failure_ptr& failed) {
    failed_.store(&failed);
    circumstances_.store(circumstances_of(*failed));
    ++count_;
  }

  void forget() { count_.store(0); }

 private:
  std::atomic<const failure_ptr*> failed_{nullptr};
  std::atomic<std::uint64_t> circumstances_{0};
  std::atomic<unsigned> count_{0};
};

struct failures_of_library {
  const void* stubs;
  std::unique_ptr<repeated_failure> last;
};

inline published<failures_of_library> failures_of_libraries;

inline repeated_failure& repeated_failure_of(const void* stubs) {
  for (const auto* node = failures_of_libraries.first(); node; node = node->next) {
    if (node->value.stubs == stubs) return *node->value.last;
  }
  return *failures_of_libraries.add({stubs, std::make_unique<repeated_failure>()}).value.last;
}

CULOAD_END_DETAIL
