// What cuload_find_file sets. Names are the target system's, as ptxas.exe in a cross build for
// Windows. A tool's processor and permissions are not checked.
#pragma once

#include "find_library.hpp"

CULOAD_BEGIN_DETAIL

/// The libraries that CMake has found so far, less those of another CUDA.
inline component_terms terms_of_call(cmake_call& call, search_context& search, int cuda) {
  component_terms terms = {cuda, false, {}};
  for (const string& path : call.all("library")) {
    library_file& file = search.files.open(os::absolute(path));
    if (file.error || (cuda != 0 && !cuda_of(search, file).has_major(cuda))) continue;
    found_library library = as_found(search, file);
    // The search starts beside each library, but with NO_DEFAULT_PATH only inside PATHS.
    const bool is_searched =
        !call.all("source").empty() || any_of(call.all("path"), [&](const string& directory) {
          return starts_with(file.path, os::absolute(directory) + os::separators[0]);
        });
    if (!is_searched) library.path.clear();
    terms.libraries.push_back(library);
  }
  return terms;
}

inline void find_file(cmake_call& call) {
  const optional<component> wanted = catalog::parse_component(call.one("name"));
  if (!wanted) return;
  call.set("NAME", wanted->name);

  const search_path paths = call.paths();
  const process_view no_process;
  search_context search(paths, no_process, {});
  const version cuda = version::parse(call.one("cuda"));
  const component_terms terms = terms_of_call(call, search, cuda.known() ? cuda[0] : 0);
  const bool prefers_minor = cuda[1] >= 0 && wanted->has_cuda_version();
  const constraint minor = *constraint::parse(prefers_minor ? cat({major_and_minor(cuda)}) : "");
  component_solution result = choose_components(search, terms, {{*wanted, minor}});
  if (result.unmet && prefers_minor) result = choose_components(search, terms, {{*wanted}});
  if (result.unmet) return call.stop_if_required(wanted->name, search, result.refused);

  const found_component& file = result.files.front();
  constexpr string_view fix = "\nfix: name an install with a matching copy in PATHS";
  for (const problem& doubt : result.warnings) call.warn(describe(doubt) + fix);
  if (minor.test(file.version) == answer::no) {
    call.warn(cat({printable(file.path), " is not from CUDA ", major_and_minor(cuda), fix}));
  }
  const bool serves_any_cuda =
      wanted->row.rule == catalog::component_rule::any_cuda || wanted->library->serves_any_cuda;
  call.set_paths("FILE", strings{file.path});
  if (file.version.known()) call.set("VERSION", file.version.str());
  if (result.cuda != 0 && !serves_any_cuda) call.set("CUDA", cat({result.cuda}));
  call.set_paths("INCLUDE_DIRS", file.include_directories);
}

CULOAD_END_DETAIL
