// What cuload::doctor adds to a failed search: installers' commands that keep every package's pins.
// Those age quickly, so the headers alone say what to install in words.
#pragma once

#include <atomic>

#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/search/search_context.hpp>

#include "resolution.hpp"

CULOAD_BEGIN_DETAIL

enum class install_goal { any_copy, newer_copy };

struct blamed_component;

/// For one library, on this machine.
class package_advice {
 public:
  /// Gets a copy for those CUDA releases. Empty if no package manager here is known to have one.
  [[nodiscard]] virtual fixes install(const blamed_library& blamed, cuda_range releases,
                                      install_goal aim) const = 0;
  [[nodiscard]] virtual optional<fix> install(const blamed_component& blamed) const = 0;

  /// Makes the command `first` do what `second` does too, if one command can.
  virtual bool merge(fix& first, const fix& second) const = 0;

  /// Restores the package of a file. Empty if it is in none.
  [[nodiscard]] virtual optional<fix> reinstall(const package_origin& origin,
                                                const string& path) const = 0;

 protected:
  ~package_advice() = default;
};

/// `copy` is the file at fault, and may be null. `user` is a file of the program that needs it.
using package_adviser = const package_advice* (*)(search_context& search,
                                                  const blamed_library& blamed,
                                                  const library_file* copy, const string& user);

/// Set when a module that links cuload::doctor starts.
inline std::atomic<package_adviser> module_adviser{nullptr};

/// Null if the module has no adviser.
inline const package_advice* advice_for(search_context& search, const blamed_library& blamed,
                                        const library_file* copy, const string& user) {
  const package_adviser adviser = module_adviser.load(std::memory_order_acquire);
  return adviser ? adviser(search, blamed, copy, user) : nullptr;
}

CULOAD_END_DETAIL
