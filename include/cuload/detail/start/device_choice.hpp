// Chooses among devices, by their names or by the code that they run.
#pragma once

#include <cuload/detail/device_code/assess.hpp>

#include "survey/evidence.hpp"

CULOAD_BEGIN_DETAIL

/// The words of a device's name in lower case, with a space before and after each. The maker's name
/// is left out, because drivers add and drop it.
inline string name_words(string_view name) {
  string_builder words;
  words += " ";
  const string text = lower(name);
  for (const string_view word : split(text, " -_\t")) {
    if (word != "nvidia") words.append({word, " "});
  }
  return words.finish();
}

/// Those with exactly that name; if there are none, those whose name contains its words.
inline std::vector<device> devices_named(const std::vector<device>& all, string_view name) {
  if (trim(name).empty()) return {};
  const string requested = name_words(name);
  std::vector<device> exact;
  std::vector<device> containing;
  for (const device& gpu : all) {
    const string words = name_words(gpu.name);
    if (words == requested) exact.push_back(gpu);
    if (contains(words, requested)) containing.push_back(gpu);
  }
  return exact.empty() ? containing : exact;
}

/// Those that the file's kernels are not known to fail on; all of them if it cannot be read.
inline std::vector<device> devices_that_may_run(const string& path, const evidence& seen) {
  inventory file;
  if (read_inventory(path, file).has_value()) return devices_of(seen);
  std::vector<device> usable;
  for (const gpu_state& gpu : seen.devices) {
    if (!cannot_run(assess_code(file, gpu.capability, seen.driver.cuda)))
      fill(usable.emplace_back(), gpu);
  }
  return usable;
}

CULOAD_END_DETAIL
