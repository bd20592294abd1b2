// Keeps two threads of this module from loading two copies of one SONAME at the same time.
//
// A thread announces each file before it looks at what the process has loaded, and withdraws the
// claim once the file is loaded. So it sees every other copy, either as a claim or as a module. A
// claim is no lock: the thread that waits for it gives up, and a forked child ignores its parent's.
#pragma once

#include <cuload/detail/base/published.hpp>
#include <cuload/detail/resolve/resolution.hpp>

CULOAD_BEGIN_DETAIL

struct claim {
  string soname;
  string path;
  os::identity id;
  std::uint32_t process;
  std::atomic<bool>* is_active;  // shared by the claims of one load
};

inline published<claim> module_claims;

/// The claims of one load, which end with it.
class load_claims {
 public:
  load_claims() = default;
  load_claims(const load_claims&) = delete;
  load_claims& operator=(const load_claims&) = delete;
  ~load_claims() {
    if (is_active_) is_active_->store(false);
  }

  /// Claims a file that is not loaded yet. Returns an earlier claim on another file with its
  /// SONAME, if one outlasts the wait for it; else null.
  const claim* add(const planned_file& file) {
    if (!is_active_) is_active_ = new std::atomic<bool>(true);
    const claim own = {lasting(file.name.soname), lasting(file.info.path), *file.id, process_,
                       is_active_};
    // Only older claims count, so of two threads exactly one gives way on each file.
    for (const auto* older = module_claims.add(own).next; older; older = older->next) {
      if (clashes(older->value, own) && !wait_for(older->value)) return &older->value;
    }
    return nullptr;
  }

 private:
  static bool clashes(const claim& older, const claim& own) {
    return older.is_active != own.is_active && older.process == own.process &&
           os::same_name(older.soname, own.soname) && !older.id.same_file(own.id);
  }

  /// Returns whether it has ended. It cannot if this thread is inside a library's constructor,
  /// because the other thread then waits for the system loader's lock.
  static bool wait_for(const claim& older) {
    constexpr int patience_milliseconds = 3000;
    for (int waited = 0; waited < patience_milliseconds && older.is_active->load(); ++waited) {
      os::sleep_milliseconds(1);
    }
    return !older.is_active->load();
  }

  std::uint32_t process_ = os::process_id();
  std::atomic<bool>* is_active_ = nullptr;  // it lasts as long as the claims do
};

CULOAD_END_DETAIL
