#pragma once

#include "goal.hpp"

CULOAD_BEGIN_DETAIL

/// The demands in the order in which they are met. The optional ones come after the required ones,
/// so that they never disturb those. The libraries that are opened by name come last of all, so
/// that nothing which is chosen before them depends on whether they are preloaded.
class demand_queue {
  enum lane_index : std::size_t { required_lane, optional_lane, by_name_lane, lane_count };

 public:
  /// A state of the queue, to go back to.
  struct mark {
    std::size_t sizes[lane_count];
    std::size_t taken[lane_count];
  };

  void push(const demand& asked) {
    lane& own = lanes_[lane_of(asked.need)];
    if (own.size == own.demands.size()) own.demands.push_back(make<demand>());
    *own.demands[own.size++] = asked;
  }

  /// Null once all are taken. A demand keeps its address until a rewind drops it.
  const demand* take() {
    for (lane& waiting : lanes_) {
      if (waiting.taken < waiting.size) return waiting.demands[waiting.taken++];
    }
    return nullptr;
  }

  [[nodiscard]] mark here() const {
    mark state = {};
    for (std::size_t index = 0; index < lane_count; ++index) {
      state.sizes[index] = lanes_[index].size;
      state.taken[index] = lanes_[index].taken;
    }
    return state;
  }

  void rewind(const mark& earlier) {
    for (std::size_t index = 0; index < lane_count; ++index) {
      lane& waiting = lanes_[index];
      waiting.size = earlier.sizes[index];
      waiting.taken = earlier.taken[index];
    }
  }

 private:
  struct lane {
    vector<demand*> demands;  // those past `size` are kept to be used again
    std::size_t size = 0;
    std::size_t taken = 0;
  };

  static lane_index lane_of(necessity need) {
    if (need == necessity::required) return required_lane;
    return need == necessity::opened_by_name ? by_name_lane : optional_lane;
  }

  lane lanes_[lane_count];
};

CULOAD_END_DETAIL
