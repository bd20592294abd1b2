// The libraries that a diagnosis asks, and those that it lists.
#pragma once

#include <cuload/detail/load/load_plan.hpp>
#include <cuload/detail/module/state.hpp>
#include <cuload/detail/resolve/resolve.hpp>

CULOAD_BEGIN_DETAIL

/// The driver or NVML. With no problem and an empty path, there is none.
struct driver_library {
  exported code = {nullptr, &os::find_symbol};
  found_library info;
  maybe_problem problem;
};

/// Opens the copy that the process has loaded, or else the first real one on `paths`.
inline driver_library open_driver_library(const catalog::entry& entry, const search_path& paths) {
  const loader_functions& loader = native_loader;
  const resolution plan = resolve_query(paths, {{query_item{entry.name}}}, view_of(loader));
  driver_library opened;
  if (plan.error) {
    const bool has_a_copy = !is_invalid_request(*plan.error) && reason_of_failure(plan).has_value();
    if (has_a_copy) opened.problem = plan.error;
    return opened;
  }
  const load_outcome load = load_files(plan, loader);
  opened.problem = load.error;
  for (const loaded_library& library :
       record_libraries(load, summary_of(share(paths), load, loader))) {
    if (library.name() != entry.name.view()) continue;
    opened.info = to_found_library(library.info());
    opened.code.handle = access::data(library)->handle;
  }
  return opened;
}

inline bool is_in_process(string_view soname) {
  for (const process_module& module : os::mapped_modules()) {
    if (os::same_name(module.soname, soname)) return true;
  }
  return false;
}

struct library_in_process {
  library_name name;
  found_library info;
  cuda_range cuda;
};

/// NVIDIA's libraries in this process, in load order, less the driver's and cuDNN's many parts.
inline vector<library_in_process> libraries_in_process() {
  const process_view process = view_of(native_loader);
  snapshot system(process);
  vector<library_in_process> libraries;
  for (const process_module& module : process.mapped) {
    const library_name name = catalog::identify(module.soname);
    if (!name.listed() || name.entry->is_driver || name.entry->is_pattern) continue;
    library_file& file = system.file_of(module);
    found_library info = {name.name, file.path, module.soname, facts_of(system, file).version,
                          source::process};
    for (const found_library& loaded : process.confirmed) {
      if (loaded.path == file.path) info = loaded;
    }
    libraries.push_back({name, info, cuda_of(system, file)});
  }
  return libraries;
}

CULOAD_END_DETAIL
