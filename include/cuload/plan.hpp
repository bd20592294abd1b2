#pragma once

#include <memory>
#include <vector>

#include "detail/base/access.hpp"
#include "records.hpp"

CULOAD_BEGIN
namespace detail {

/// The public half of a plan. `plan_data` adds the records that loading needs.
struct plan_summary {
  int cuda = 0;
  std::vector<library_info> libraries;
  std::vector<rejection> rejected;
  std::vector<searched_place> searched;
  std::vector<std::string> warnings;
};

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
  [[nodiscard]] std::vector<rejection> rejected() const&& { return rejected(); }
  [[nodiscard]] std::vector<searched_place> searched() const&& { return searched(); }
  [[nodiscard]] std::vector<std::string> warnings() const&& { return warnings(); }

 private:
  friend detail::access;
  explicit plan(std::shared_ptr<const detail::plan_summary> data) : data_(std::move(data)) {}
  std::shared_ptr<const detail::plan_summary> data_;
};

CULOAD_END
