// The C++ half of find and load. Nothing here touches Python, so it runs without the GIL.
#pragma once

#include <cuload/cuload.hpp>
#include <string>
#include <vector>

namespace binding {

struct chosen_library {
  cuload::library_info info;
  void* handle = nullptr;  ///< Null unless it was loaded.
};

struct library_set {
  int cuda = 0;  ///< 0 if unknown.
  std::vector<chosen_library> libraries;
  std::vector<cuload::file_info> files;
  std::vector<cuload::rejection> rejected;
  std::vector<std::string> warnings;
};

inline cuload::result<library_set> find_set(const cuload::resolver& resolver,
                                            const cuload::request& request) {
  const cuload::result<cuload::plan> plan = resolver.try_resolve(request);
  if (!plan) return plan.forward();
  library_set set;
  set.cuda = plan->cuda();
  set.files = plan->files();
  set.rejected = plan->rejected();
  set.warnings = plan->warnings();
  for (const cuload::library_info& library : plan->libraries()) set.libraries.push_back({library});
  return set;
}

inline library_set describe_loaded(const cuload::plan& plan, const cuload::loaded_set& loaded) {
  library_set set;
  set.cuda = loaded.cuda();
  set.files = loaded.files();
  set.rejected = plan.rejected();
  set.warnings = loaded.warnings();
  for (const cuload::loaded_library& library : loaded.libraries()) {
    set.libraries.push_back({library.info(), library.native_handle()});
  }
  return set;
}

inline cuload::result<library_set> load_set(const cuload::resolver& resolver,
                                            const cuload::request& request) {
  constexpr int most_attempts = 4;
  for (int attempt = 1;; ++attempt) {
    const cuload::result<cuload::plan> plan = resolver.try_resolve(request);
    if (!plan) return plan.forward();
    const cuload::result<cuload::loaded_set> loaded = resolver.try_load(*plan);
    if (loaded) return describe_loaded(*plan, *loaded);

    // Another thread may have loaded a copy since the plan was made. The next plan builds on it.
    const bool lost_race = loaded.error().cause == to_string(cuload::reason::already_loaded);
    if (!lost_race || attempt == most_attempts) return loaded.forward();
  }
}

}  // namespace binding
