// The little that cuload reads of a package's record in conda-meta, which is JSON.
#pragma once

#include <cuload/detail/packages/conda.hpp>

CULOAD_BEGIN_DETAIL

/// NAME-VERSION-BUILD.json.
struct conda_record {
  string path;
  string name;
  string release;
};

inline vector<conda_record> conda_records(directory_cache& directories, const string& prefix) {
  const string conda_meta = os::join(prefix, "conda-meta");
  vector<conda_record> records;
  for (const string_view file : directories.list(conda_meta).starting_with("")) {
    const string_view name_and_release = file.substr(0, file.rfind('-'));
    const std::size_t name_end = name_and_release.rfind('-');
    if (!ends_with(file, ".json") || name_end == npos) continue;
    records.push_back({os::join(conda_meta, file), file.substr(0, name_end),
                       name_and_release.substr(name_end + 1)});
  }
  return records;
}

/// The strings in the array under `key`. None of those that cuload reads contains a quote.
inline vector<string_view> strings_under(string_view json, string_view key) {
  string_view rest = trim(after(json, cat({"\"", key, "\":"})));
  vector<string_view> values;
  while (starts_with(rest, "[") || starts_with(rest, ",")) {
    rest = trim(rest.substr(1));
    if (!starts_with(rest, "\"")) break;
    values.push_back(text_before(rest.substr(1), '"'));
    rest = trim(after(rest.substr(1), "\""));
  }
  return values;
}

/// Its match specs, such as "libcublas >=12.9.1.4,<13.0a0". They come before its long file lists.
inline strings conda_dependencies(const conda_record& record) {
  constexpr std::size_t end_of_dependencies = 32U << 10U;
  os::file source;
  if (source.open(record.path) || source.type != os::file_type::regular) return {};
  const std::string start = os::read_text_once(source, end_of_dependencies);
  strings specs;
  for (const string_view spec : strings_under(start, "depends")) specs.push_back(spec);
  return specs;
}

/// The CUDA major that the dependencies ask for; 0 if they ask for none.
inline int major_in_specs(const strings& specs) {
  for (const string& spec : specs) {
    const string_view name = text_before(spec, ' ');
    if (name != "cuda-version" && name != conda_toolkit_package) continue;
    const version least = leading_version(trim(after(spec, " "), ">= "));
    if (least.known()) return least[0];
  }
  return 0;
}

CULOAD_END_DETAIL
