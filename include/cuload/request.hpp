#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <cstdio>
#include "detail/base/access.hpp"
#include "detail/base/path_text.hpp"
#include "detail/tag.hpp"
#include "version.hpp"

CULOAD_BEGIN
namespace detail {

/// One `need` or `want`, as written. It is parsed when it is resolved.
struct request_item {
  std::string name;
  std::string soname;
  std::string constraint;
  version cuda;
  version built_with;
  bool optional = false;
  std::optional<std::string> file;  // the only one that may serve

  bool is_tag = false;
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

inline request_item item_of(std::string_view name, std::string_view constraint, bool optional) {
  request_item item;
  item.name = name;
  item.constraint = constraint;
  item.optional = optional;
  return item;
}

inline request_item item_of(const tag_info& tag, std::string_view constraint, bool optional) {
  request_item item = item_of(tag.name, tag.constraint, optional);
  item.constraint.append(tag.constraint.empty() || constraint.empty() ? "" : ",")
      .append(constraint);
  item.soname = tag.soname;
  item.cuda = tag.cuda;
  item.built_with = tag.built_with;
  item.is_tag = true;
  return item;
}

}  // namespace detail

/// What to find. A plain value: a wrong name or constraint is reported when it is resolved.
class request {
 public:
  /// Sets the CUDA release. The minor matters only where names follow it, up to CUDA 11.
  request& cuda(int major) { return cuda(decimal(major)); }
  request& cuda(int major, int minor) { return cuda(decimal(major) + '.' + decimal(minor)); }
  /// As people write it: "12", "12.9.1", "cu12" or "cu129".
  request& cuda(std::string_view text) {
    data_.cuda = text;
    return *this;
  }
  request& cuda(double) = delete;  // 12.10 would be 12.1

  /// Adds a library by its name or its SONAME. A constraint reads as pip's do, and may follow the
  /// name instead: "cudnn>=9.1,!=9.10.0". Also adds a tool, bitcode, a header or a static library,
  /// by its own name: "ptxas", "libdevice", "cuda_fp16.h" or "libcudadevrt.a".
  request& need(std::string_view name, std::string_view constraint = {}) {
    return add(detail::item_of(name, constraint, false));
  }
  /// Adds a library by its tag, which ties it to the headers that this file was compiled with.
  template <class Tag>
  CULOAD_HIDDEN request& need(std::string_view constraint = {}) {
    return add(detail::item_of(detail::info_of<Tag>(), constraint, false));
  }

  /// Adds a library whose absence is only a warning.
  request& want(std::string_view name, std::string_view constraint = {}) {
    return add(detail::item_of(name, constraint, true));
  }
  template <class Tag>
  CULOAD_HIDDEN request& want(std::string_view constraint = {}) {
    return add(detail::item_of(detail::info_of<Tag>(), constraint, true));
  }

  /// Adds a library that must be the file at `path`, whatever the search path and the variables
  /// say. It is checked as any other, and what it needs is searched for.
  request& file(std::string_view name, const detail::path_text& path) {
    return add_file(detail::item_of(name, {}, false), path);
  }
  template <class Tag>
  CULOAD_HIDDEN request& file(const detail::path_text& path) {
    return add_file(detail::item_of(detail::info_of<Tag>(), {}, false), path);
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

  /// std::to_string has a static symbol that would keep a module from being unloaded.
  static std::string decimal(int number) {
    char text[sizeof "-2147483648"];
    static_cast<void>(std::snprintf(text, sizeof text, "%d", number));
    return text;
  }

  request& add(detail::request_item item) {
    data_.items.push_back(std::move(item));
    return *this;
  }

  request& add_file(detail::request_item item, const detail::path_text& path) {
    item.file = path.text;
    return add(std::move(item));
  }

  detail::request_data data_;
};

CULOAD_END
