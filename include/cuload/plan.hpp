#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "detail/base/access.hpp"
#include "records.hpp"

CULOAD_BEGIN
namespace detail {

/// The public half of a plan. `plan_data` adds the records that loading needs.
struct plan_summary {
  int cuda = 0;
  std::vector<library_info> libraries;
  std::vector<file_info> files;
  std::vector<rejection> rejected;
  std::vector<searched_place> searched;
  std::vector<std::string> warnings;
};

inline std::optional<file_info> file_named(const std::vector<file_info>& files,
                                           std::string_view name) {
  for (const file_info& file : files) {
    if (file.name == name) return file;
  }
  return std::nullopt;
}

}  // namespace detail

/// A set of files that are compatible with each other. Immutable, so any thread may read it, and
/// cheap to copy.
class plan {
 public:
  /// The CUDA major; 0 if neither the request nor any file has one.
  [[nodiscard]] int cuda() const noexcept { return data_->cuda; }
  /// In load order, with family members and dependencies.
  [[nodiscard]] const std::vector<library_info>& libraries() const& noexcept {
    return data_->libraries;
  }
  /// The tools, bitcode, headers and static libraries, in the order of the request.
  [[nodiscard]] const std::vector<file_info>& files() const& noexcept { return data_->files; }
  /// One of those, by the name in the request. Empty if it was only wanted, and is left out.
  [[nodiscard]] std::optional<file_info> file(std::string_view name) const {
    return detail::file_named(files(), name);
  }
  /// The files that were passed over on the way.
  [[nodiscard]] const std::vector<rejection>& rejected() const& noexcept { return data_->rejected; }
  [[nodiscard]] const std::vector<searched_place>& searched() const& noexcept {
    return data_->searched;
  }
  [[nodiscard]] const std::vector<std::string>& warnings() const& noexcept {
    return data_->warnings;
  }

  // A temporary gives copies, so that a loop over them does not dangle.
  [[nodiscard]] std::vector<library_info> libraries() const&& { return libraries(); }
  [[nodiscard]] std::vector<file_info> files() const&& { return files(); }
  [[nodiscard]] std::vector<rejection> rejected() const&& { return rejected(); }
  [[nodiscard]] std::vector<searched_place> searched() const&& { return searched(); }
  [[nodiscard]] std::vector<std::string> warnings() const&& { return warnings(); }

 private:
  friend detail::access;
  explicit plan(std::shared_ptr<const detail::plan_summary> data) : data_(std::move(data)) {}
  std::shared_ptr<const detail::plan_summary> data_;
};

CULOAD_END
