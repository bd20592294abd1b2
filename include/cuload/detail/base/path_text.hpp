#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <cuload/config.hpp>

CULOAD_BEGIN
namespace detail {

/// A path as an argument: any UTF-8 string, or a std::filesystem::path, whose header is too slow
/// to include.
struct path_text {
  template <class Text,
            std::enable_if_t<std::is_convertible_v<const Text&, std::string_view>, int> = 0>
  path_text(const Text& path) : text(std::string_view(path)) {}

  template <class Path, class = decltype(std::declval<const Path&>().u8string())>
  path_text(const Path& path) {
    for (const auto c : path.u8string()) text += static_cast<char>(c);
  }

  std::string text;
};

}  // namespace detail
CULOAD_END
