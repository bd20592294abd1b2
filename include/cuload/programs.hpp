// Requests for whole packages. Any thread may call these, and they run no library's code.
// They are not header-only: link cuload::doctor.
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
CULOAD_HIDDEN result<std::vector<program_request>> try_find_programs(const search_path& paths,
                                                                     const request& asked = {});

/// `asked` itself, unless its `for_binary` names a directory or a package: then the request of that
/// one program. Fails, with `error`, if the name stands for none, or for several.
CULOAD_HIDDEN result<request> try_expand(const search_path& paths, const request& asked);

CULOAD_END
