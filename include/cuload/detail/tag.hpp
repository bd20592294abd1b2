// What a tag type says of its library.
#pragma once

#include <string_view>

#include <cuload/version.hpp>

CULOAD_BEGIN
namespace detail {

/// What a tag type says. Only its name is required.
struct tag_info {
  std::string_view name;
  std::string_view soname;
  std::string_view constraint;
  version cuda;        // of the headers that the program was compiled with
  version built_with;  // the library's own version in those headers
};

// `member_or<Tag>(0)` is the tag's member, or an empty value where it has none.
#define CULOAD_TAG_MEMBER(member, type)               \
  template <class Tag, class = decltype(Tag::member)> \
  CULOAD_HIDDEN constexpr type member##_or(int) {     \
    return type(Tag::member);                         \
  }                                                   \
  template <class Tag>                                \
  CULOAD_HIDDEN constexpr type member##_or(long) {    \
    return {};                                        \
  }
CULOAD_TAG_MEMBER(soname, std::string_view)
CULOAD_TAG_MEMBER(constraint, std::string_view)
CULOAD_TAG_MEMBER(cuda, version)
CULOAD_TAG_MEMBER(built_with, version)
#undef CULOAD_TAG_MEMBER

template <class Tag>
CULOAD_HIDDEN constexpr tag_info info_of() {
  constexpr tag_info info = {Tag::name, soname_or<Tag>(0), constraint_or<Tag>(0), cuda_or<Tag>(0),
                             built_with_or<Tag>(0)};
  return info;
}

}  // namespace detail
CULOAD_END
