#pragma once

#include <utility>

#include <cuload/config.hpp>

CULOAD_BEGIN
namespace detail {

/// The friend of every public class, so that what only cuload needs does not become public.
struct access {
  template <class T>
  static auto& data(T& object) {
    return object.data_;
  }

  template <class T, class... Arguments>
  static T make(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace detail
CULOAD_END
