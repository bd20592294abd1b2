// The device code in a file, and what it runs on. Any thread may call these.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "code_records.hpp"
#include "detail/base/access.hpp"
#include "detail/base/path_text.hpp"
#include "result.hpp"

CULOAD_BEGIN
namespace detail {

/// The public half of an inventory. `inventory_data`, below, adds what a verdict needs.
struct inventory_summary {
  std::string path;
  std::vector<code_entry> entries;
  std::vector<code_entry> relocatable;
};

}  // namespace detail

/// What `device_code` found. Any thread may use it, it is cheap to copy, and none of
/// its members fails.
class code_inventory {
 public:
  [[nodiscard]] const std::string& path() const noexcept { return data_->path; }
  /// Every entry of the standard section, empty ones too, as cuobjdump counts them.
  [[nodiscard]] const std::vector<code_entry>& entries() const& noexcept { return data_->entries; }
  /// The objects that a device link (-rdc) left in the file beside its result.
  [[nodiscard]] const std::vector<code_entry>& relocatable() const& noexcept {
    return data_->relocatable;
  }

  /// Whether a device of that capability runs the code, under this process's JIT variables.
  /// `driver_cuda` is the newest CUDA that the driver runs; if it is unknown, any PTX is taken to
  /// be readable. For NVIDIA's own libraries it may read the file, and its parts, again.
  [[nodiscard]] CULOAD_API code_verdict judge(const version& capability,
                                              const version& driver_cuda = {}) const;

  // A temporary gives copies, so that a loop over them does not dangle.
  [[nodiscard]] std::vector<code_entry> entries() const&& { return entries(); }
  [[nodiscard]] std::vector<code_entry> relocatable() const&& { return relocatable(); }

 private:
  friend detail::access;
  explicit code_inventory(std::shared_ptr<const detail::inventory_summary> data)
      : data_(std::move(data)) {}
  std::shared_ptr<const detail::inventory_summary> data_;
};

/// Reads the device code of an ELF or PE file, an archive, a fat binary or a cubin. It needs no
/// GPU, toolkit or driver. Fails with `error` if the file is unreadable, damaged or of another
/// kind.
CULOAD_API result<code_inventory> try_device_code(const detail::path_text& path);
CULOAD_HIDDEN CULOAD_THROWS inline code_inventory device_code(const detail::path_text& path) {
  return try_device_code(path).value();
}

/// The same for the module that calls it, and it fails likewise.
CULOAD_API result<code_inventory> try_device_code();
CULOAD_HIDDEN CULOAD_THROWS inline code_inventory device_code() {
  return try_device_code().value();
}

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/device_code/assess.hpp"
#include "detail/device_code/report.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

struct inventory_data : inventory_summary {
  arena memory;  // of `file`
  inventory file;
};

inline result<code_inventory> read_code_inventory(const std::string& path) {
  if (path.empty() || path.find('\0') != npos) {
    return invalid_request(problem(problem_kind::bad_path).with_found(path));
  }
  auto data = new_shared<inventory_data>();
  data->path = os::absolute(path);
  const arena_scope in_inventory(data->memory);
  if (const maybe_problem wrong = read_inventory(data->path, data->file)) {
    return unreadable_code(data->path, *wrong);
  }
  data->entries = to_entries(list_code(data->file.code.loaded));
  data->relocatable = to_entries(list_code(data->file.code.relocatable));
  return access::make<code_inventory>(data);
}

CULOAD_END_DETAIL
CULOAD_BEGIN

CULOAD_API result<code_inventory> try_device_code(const detail::path_text& path) {
  const detail::arena_scope scope;
  return detail::read_code_inventory(path.text);
}

CULOAD_API result<code_inventory> try_device_code() {
  const detail::arena_scope scope;
  return detail::read_code_inventory(detail::this_module_path());
}

CULOAD_API code_verdict code_inventory::judge(const version& capability,
                                              const version& driver_cuda) const {
  const detail::arena_scope scope;
  const detail::inventory& file = static_cast<const detail::inventory_data&>(*data_).file;
  return detail::to_verdict(detail::assess_code(file, capability, driver_cuda));
}

CULOAD_END
// NOLINTEND(misc-definitions-in-headers)

#endif
