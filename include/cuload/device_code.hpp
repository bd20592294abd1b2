// The device code in a file, and what it runs on.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "detail/base/access.hpp"
#include "enums.hpp"
#include "version.hpp"

CULOAD_BEGIN

/// The entries of one kind for one target.
struct code_entry {
  std::string kind;  ///< "sass", "ptx", "lto" or "unknown".
  std::string arch;  ///< Such as "sm_90a".
  std::size_t count = 0;
  version ptx_version;  ///< The newest among them, for PTX.
};

struct code_verdict {
  cuload::verdict verdict = cuload::verdict::unknown;
  std::string reason;
  std::string fix;  ///< Empty where there is nothing to do.
};

namespace detail {

/// The public half of an inventory. device/inventory.hpp adds what a verdict needs.
struct inventory_summary {
  std::string path;
  std::vector<code_entry> entries;
  std::vector<code_entry> relocatable;
};

}  // namespace detail

/// What `device_code` found. Any thread may use it, and it is cheap to copy.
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
  /// be readable. It never fails. For NVIDIA's own libraries it may read the file, and its parts,
  /// again.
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

CULOAD_END
