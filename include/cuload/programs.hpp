// Requests for whole packages. Any thread may call these, and they run no library's code.
#pragma once

#include <string>
#include <vector>

#include "request.hpp"
#include "result.hpp"
#include "search_path.hpp"

CULOAD_BEGIN

/// A package, directory or file that uses CUDA.
struct program_request {
  std::string name;
  request needs;  ///< For its own CUDA major, and all that it links or is known to open by name.
};

/// The programs that the `for_binary` of `asked` names: a file, a directory, or the import or
/// distribution name of a package. With no `for_binary`, every package on `paths` that uses CUDA.
/// Each request has all else that `asked` has. Fails, with `error`, if the name stands for none.
CULOAD_API result<std::vector<program_request>> try_find_programs(const search_path& paths,
                                                                  const request& asked = {});

/// `asked` itself, unless its `for_binary` names a directory or a package: then the request of that
/// one program. Fails, with `error`, if the name stands for none, or for several.
CULOAD_API result<request> try_expand(const search_path& paths, const request& asked);

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/messages/failures.hpp"
#include "detail/predictions.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API result<std::vector<program_request>> try_find_programs(const search_path& paths,
                                                                  const request& asked) {
  const detail::request_data& data = detail::access::data(asked);
  const result<detail::program_list> list = detail::list_programs(paths, asked);
  if (!list) return list.forward();
  // A search will say what is wrong with that file.
  if (data.has_binary && list->programs.empty())
    return std::vector<program_request>{{data.binary, asked}};

  std::vector<program_request> found;
  for (const detail::predicted_program& predicted : list->programs) {
    found.push_back({predicted.user.name, detail::request_of(*list, predicted, asked)});
  }
  return found;
}

CULOAD_API result<request> try_expand(const search_path& paths, const request& asked) {
  const detail::request_data& data = detail::access::data(asked);
  if (!data.has_binary || detail::kind_of_target(data.binary) == detail::target_kind::file)
    return asked;
  const result<std::vector<program_request>> found = try_find_programs(paths, asked);
  if (!found) return found.forward();
  if (found->size() == 1) return found->front().needs;
  detail::problem several(detail::problem_kind::several_programs);
  several.found = data.binary;
  for (const program_request& one : *found) several.names.push_back(one.name);
  return detail::invalid_request(several);
}

CULOAD_END
// NOLINTEND(misc-definitions-in-headers)

#endif
