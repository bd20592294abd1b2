// A public `plan`, and the records that it keeps of its search in order to be loaded.
#pragma once

#include <memory>

#include <cuload/detail/components/search.hpp>
#include <cuload/detail/load_error/report.hpp>
#include <cuload/plan.hpp>

CULOAD_BEGIN_DETAIL

struct plan_data : plan_summary {
  std::shared_ptr<const search_path> paths;
  arena memory;  // of `order`
  load_order order;
};

/// The same, with nothing left in an earlier arena.
inline planned_file copied(planned_file file) {
  for (string* text : {&file.name.name, &file.name.base, &file.name.soname, &file.name.abi,
                       &file.info.name, &file.info.path, &file.info.soname, &file.loaded_as}) {
    *text = text->copied();
  }
  file.rule.allowed = file.rule.allowed.copied();
  file.needs = vector<std::size_t>(file.needs);
  return file;
}

inline void fill(library_info& out, const planned_file& file) { fill(out, file.info); }

inline plan to_plan(const resolution& found) {
  const auto data = new_shared<plan_data>();
  data->cuda = found.cuda;
  fill_each(data->libraries, found.files);
  fill_each(data->files, found.components);
  fill_each(data->rejected, found.rejected);
  fill_each(data->searched, found.searched);
  fill_each(data->warnings, warnings_of(found));
  data->paths = share(*found.paths);

  const arena_scope in_plan(data->memory);
  data->order = {found.cuda, found.global, found.lenient, {}};
  for (const planned_file& file : found.files) data->order.files.push_back(copied(file));
  return access::make<plan>(data);
}

inline const plan_data& data_of(const plan& planned) {
  return static_cast<const plan_data&>(*access::data(planned));
}

CULOAD_END_DETAIL
