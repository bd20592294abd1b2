#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "detail/base/access.hpp"
#include "detail/base/path_text.hpp"
#include "version.hpp"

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

/// One `need` or `want`, as written. It is parsed when it is resolved.
struct request_item {
  std::string name;
  std::string soname;
  std::string constraint;
  version cuda;
  version built_with;
  bool optional = false;
};

struct request_data {
  std::vector<request_item> items;
  std::string cuda;
  std::string binary;
  bool has_binary = false;
  bool global = false;
  bool lenient = false;
  bool fresh_process = false;
  std::string program;  // of the fresh process; empty if it is unknown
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

inline request_item item_of(const tag_info& tag, std::string_view constraint, bool optional) {
  std::string rule(tag.constraint);
  rule.append(rule.empty() || constraint.empty() ? "" : ",").append(constraint);
  return {std::string(tag.name), std::string(tag.soname), rule, tag.cuda, tag.built_with, optional};
}

}  // namespace detail

/// What to find. A plain value: a wrong name or constraint is reported when it is resolved.
class request {
 public:
  /// Sets the CUDA release. The minor matters only where names follow it, up to CUDA 11.
  request& cuda(int major) { return cuda(std::to_string(major)); }
  request& cuda(int major, int minor) {
    return cuda(std::to_string(major) + '.' + std::to_string(minor));
  }
  /// As people write it: "12", "12.9.1", "cu12" or "cu129".
  request& cuda(std::string_view text) {
    data_.cuda = text;
    return *this;
  }
  request& cuda(double) = delete;  // 12.10 would be 12.1

  /// Adds a library by its name or its SONAME. A constraint reads as pip's do, and may follow the
  /// name instead: "cudnn>=9.1,!=9.10.0".
  request& need(std::string_view name, std::string_view constraint = {}) {
    return add({name, {}, {}, {}, {}}, constraint, false);
  }
  /// Adds a library by its tag, which ties it to the headers that this file was compiled with.
  template <class Tag>
  CULOAD_HIDDEN request& need(std::string_view constraint = {}) {
    return add(detail::info_of<Tag>(), constraint, false);
  }

  /// Adds a library whose absence is only a warning.
  request& want(std::string_view name, std::string_view constraint = {}) {
    return add({name, {}, {}, {}, {}}, constraint, true);
  }
  template <class Tag>
  CULOAD_HIDDEN request& want(std::string_view constraint = {}) {
    return add(detail::info_of<Tag>(), constraint, true);
  }

  /// Adds all that the library or program at `path` needs, however deep; not that file itself.
  request& for_binary(const detail::path_text& path) {
    data_.binary = path.text;
    data_.has_binary = true;
    return *this;
  }

  /// Makes the symbols visible to the whole process.
  request& global(bool on = true) {
    data_.global = on;
    return *this;
  }

  /// Where no set passes, takes one whose only problems are `wrong_version`, `wrong_cuda`,
  /// `mixed_release` or `already_loaded`, with a warning for each. CULOAD_LENIENT=1 does the same.
  request& lenient(bool on = true) {
    data_.lenient = on;
    return *this;
  }

  /// Plans for a new process with this one's environment variables, and not for this one: only the
  /// preloads, and `program` with its dependencies and its RPATH, count as loaded. This is for
  /// reports, since such a plan may not load here.
  request& fresh_process(const detail::path_text& program = "") {
    data_.fresh_process = true;
    data_.program = program.text;
    return *this;
  }

 private:
  friend detail::access;

  request& add(const detail::tag_info& tag, std::string_view constraint, bool optional) {
    data_.items.push_back(detail::item_of(tag, constraint, optional));
    return *this;
  }

  detail::request_data data_;
};

CULOAD_END
