#pragma once

#include "goal.hpp"

CULOAD_BEGIN_DETAIL

/// The demands in the order in which they are met. The optional ones come last, so that they never
/// disturb a required one.
class demand_queue {
 public:
  /// A state of the queue, to go back to.
  struct mark {
    std::size_t required_size, optional_size, next_required, next_optional;
  };

  void push(demand asked) {
    (asked.need == necessity::required ? required_ : optional_)
        .push_back(std::make_unique<demand>(std::move(asked)));
  }

  /// Null once all are taken. A demand keeps its address until a rewind drops it.
  const demand* take() {
    if (next_required_ < required_.size()) return required_[next_required_++].get();
    if (next_optional_ < optional_.size()) return optional_[next_optional_++].get();
    return nullptr;
  }

  [[nodiscard]] mark here() const {
    return {required_.size(), optional_.size(), next_required_, next_optional_};
  }

  void rewind(const mark& earlier) {
    while (required_.size() > earlier.required_size) required_.pop_back();
    while (optional_.size() > earlier.optional_size) optional_.pop_back();
    next_required_ = earlier.next_required;
    next_optional_ = earlier.next_optional;
  }

 private:
  std::vector<std::unique_ptr<demand>> required_;
  std::vector<std::unique_ptr<demand>> optional_;
  std::size_t next_required_ = 0;
  std::size_t next_optional_ = 0;
};

CULOAD_END_DETAIL
