// One cause is one problem, however many files and programs it affects. Problems of one kind that
// one fix cures are taken to have one cause.
#pragma once

#include <map>

#include "programs.hpp"

CULOAD_BEGIN_DETAIL

/// "torch, jax and 3 more".
inline string list_of_programs(const std::vector<std::string>& names) {
  constexpr std::size_t most = 5;
  strings shown;
  for (std::size_t index = 0; index < names.size() && index < most; ++index)
    shown.push_back(printable(names[index]));
  return cat(
      {join(shown, ", "), names.size() > most ? cat({" and ", names.size() - most, " more"}) : ""});
}

/// An alternative stays only if it serves both.
inline void absorb(doctor_report::problem& first, const doctor_report::problem& second) {
  for (const std::string& name : second.programs) {
    if (!has_item(first.programs, name)) first.programs.push_back(name);
  }
  std::vector<std::string>& others = first.other_fixes;
  const auto is_only_first_s = [&](const std::string& other) {
    return !has_item(second.other_fixes, other);
  };
  others.erase(std::remove_if(others.begin(), others.end(), is_only_first_s), others.end());
}

/// Also starts each text with the names of its programs, unless the user has named one file.
inline doctor_problems merged(doctor_problems all, bool is_of_one_file) {
  doctor_problems kept;
  std::vector<std::size_t> more_files;
  std::map<std::vector<std::string>, std::size_t> index_by_cause;
  for (doctor_report::problem& item : all) {
    const bool is_of_device = item.cause == to_string(verdict::cannot_run) ||
                              item.cause == to_string(cause::unsupported_device);
    const bool has_own_cause = item.fix.empty() || is_of_device;
    const auto [known, is_new] = index_by_cause.try_emplace(
        {item.cause, item.fix, item.next_step, has_own_cause ? item.text : ""}, kept.size());
    if (is_new) {
      kept.push_back(std::move(item));
      more_files.push_back(0);
      continue;
    }
    doctor_report::problem& first = kept[known->second];
    if (item.program == first.program && item.text != first.text) ++more_files[known->second];
    absorb(first, item);
  }
  for (std::size_t index = 0; index < kept.size(); ++index) {
    doctor_report::problem& item = kept[index];
    if (more_files[index] != 0) item.text += and_more_of_this_kind(more_files[index]);
    if (!item.programs.empty() && !is_of_one_file)
      item.text = cat({list_of_programs(item.programs), ": ", item.text});
  }
  return kept;
}

CULOAD_END_DETAIL
