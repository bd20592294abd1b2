// Reads a file's device code.
#pragma once

#include <atomic>
#include <memory>

#include <cuload/detail/catalog/names.hpp>

#include "read/find_code.hpp"

CULOAD_BEGIN_DETAIL

/// What `code_outside_sections` has found. It outlives the call that asked for it.
struct scanned_code {
  arena memory;
  code_tally tally;
};

/// One file's device code. Any thread may use it once it is read.
struct inventory {
  inventory() = default;
  inventory(const inventory&) = delete;
  inventory& operator=(const inventory&) = delete;
  ~inventory() { delete scanned.load(); }

  string path;
  os::identity identity;
  file_code code;
  library_name library;                                       ///< Unlisted for a user's binary.
  mutable std::atomic<const scanned_code*> scanned{nullptr};  ///< See `code_outside_sections`.
};

inline os::platform platform_of(const file_code& code) {
  return code.is_dll ? os::platform::windows : os::platform::posix;
}

inline maybe_problem open_regular_file(const string& path, os::file& opened) {
  const os::error error = opened.open(path);
  if (error.kind == os::error::missing) return problem(problem_kind::file_missing);
  if (error) return problem(problem_kind::cannot_open).with_error(error);
  if (opened.type == os::file_type::directory) return problem(problem_kind::directory);
  if (opened.type != os::file_type::regular) return problem(problem_kind::special_file);
  return std::nullopt;
}

/// With `is_enough`, the counts may be of a part of the file.
inline maybe_problem read_inventory(const string& path, inventory& out,
                                    const code_question& is_enough = {}) {
  out.path = path;
  out.code.is_enough = is_enough;
  os::file opened;
  if (maybe_problem wrong = open_regular_file(path, opened)) return wrong;
  out.identity = opened.id;
  arena blocks;
  reader in(path, opened, blocks);
  if (maybe_problem wrong = read_device_code(in, out.code)) return wrong;
  out.library = catalog::identify(out.code.soname, platform_of(out.code));
  return std::nullopt;
}

/// The code that NVIDIA's libraries keep among their data. The scan is slow, so it is made at most
/// once, on demand. Null if the file can no longer be read.
inline const code_tally* code_outside_sections(const inventory& file) {
  const scanned_code* known = file.scanned.load(std::memory_order_acquire);
  if (known) return &known->tally;
  os::file opened;
  if (opened.open(file.path) || !opened.id.unchanged(file.identity)) return nullptr;
  arena blocks;
  reader in(file.path, opened, blocks);
  const file_code& code = file.code;
  // Fewer containers than the sections have may be taken for fragments.
  const auto is_enough = [&](const code_tally& found) {
    return code.is_enough && (*code.is_enough)(found) &&
           found.containers() >= code.loaded.containers();
  };
  auto scanned = std::make_unique<scanned_code>();
  {
    const arena_scope kept(scanned->memory);
    scanned->tally = scan_for_code(in, code.other_data, {is_enough});
  }
  if (in.failed()) return nullptr;
  if (file.scanned.compare_exchange_strong(known, scanned.get())) return &scanned.release()->tally;
  return &known->tally;  // another thread was first
}

/// Each module has its own, so its address tells which module this is.
inline char module_marker = 0;

/// The executable or shared library that this code is part of.
inline string this_module_path() { return os::module_path(&module_marker); }

CULOAD_END_DETAIL
