// The hints in the metadata of a framework's wheel: its name, and NVIDIA's wheels that it requires.
#pragma once

#include <cuload/detail/resolve/cuda_choice.hpp>
#include <cuload/detail/search/wheel_records.hpp>

#include "hints.hpp"
#include "wheel_metadata.hpp"

CULOAD_BEGIN_DETAIL

/// A library that a requirement names, for one CUDA major.
struct required_library {
  const catalog::entry* library;  // null if the requirement gives only a major
  int cuda;
};

/// The major in a name such as "cupy-cuda12x" or "libcudf-cu13"; 0 if there is none.
inline int major_in_wheel_name(string_view wheel) {
  const string name = canonical_name(wheel);
  for (const string_view marker : {"cuda", "-cu"}) {
    const std::size_t last = name.rfind(marker);
    if (last == npos) continue;
    const version cuda = parse_cuda(leading(after(string_view(name).substr(last), marker), digits));
    if (cuda.known()) return cuda[0];
  }
  return 0;
}

/// Whether some release of that major may meet the clause.
inline bool allows_major(const version_clause& clause, int cuda) {
  const bool is_pin = clause.relation == comparison::equal ||
                      clause.relation == comparison::same_text ||
                      clause.relation == comparison::compatible;
  if (is_pin) return leading_version(clause.operand)[0] == cuda;
  return meets(cat({cuda}), clause) != answer::no ||
         meets(cat({cuda, ".999"}), clause) != answer::no;
}

/// The majors that a requirement of cuda-toolkit allows, whose version is CUDA's.
inline vector<int> toolkit_majors(const requirement& toolkit) {
  int newest = catalog::newest_cuda;
  for (const version_clause& clause : toolkit.versions) {
    const int stated = leading_version(clause.operand)[0];
    const bool is_upper_bound =
        clause.relation == comparison::less || clause.relation == comparison::at_most;
    if (!is_upper_bound && stated < cuda_major_limit) newest = (std::max)(newest, stated);
  }
  vector<int> majors;
  for (int cuda = catalog::wheels_from; cuda <= newest; ++cuda) {
    const auto allows = [&](const version_clause& clause) { return allows_major(clause, cuda); };
    if (all_of(toolkit.versions, allows)) {
      majors.push_back(cuda);
    }
  }
  return majors;
}

/// What "nvidia-cublas-cu12>=12.1" or "cuda-toolkit[cublas,cudart]==12.*" names.
inline vector<required_library> libraries_in(const requirement& need) {
  vector<required_library> named;
  if (need.name == "cuda-toolkit") {
    const vector<int> majors = toolkit_majors(need);
    for (const int cuda : majors) named.push_back({nullptr, cuda});
    for (const string& extra : need.extras) {
      const catalog::entry* library = main_library_of(extra);
      if (!library) continue;
      for (const int cuda : majors) named.push_back({library, cuda});
    }
    return named;
  }
  for (const catalog::entry& library : catalog::libraries) {
    constexpr std::size_t quick_comparison = 8;
    if (!starts_with(need.name, library.package.view().substr(0, quick_comparison))) continue;
    const int cuda = catalog::cuda_of_package(library, need.name);
    if (cuda != 0) return {{main_library_of(library.wheel), cuda}};
  }
  return {};
}

/// 0 if they name none, or several.
inline int common_major(const vector<required_library>& named) {
  if (named.empty()) return 0;
  const auto agrees = [&](const required_library& other) { return other.cuda == named[0].cuda; };
  return all_of(named, agrees) ? named[0].cuda : 0;
}

/// Adds the hints of the wheel that owns `path`. A major is hinted by its name, or by a requirement
/// that surely applies. Returns what its other requirements name: those of an extra, for one.
inline vector<required_library> hint_from_metadata(directory_cache& directories, goal& wanted,
                                                   const string& path) {
  const optional<distribution> wheel = owner_of(directories, path);
  if (!wheel) return {};
  wanted.hinted_cuda = major_in_wheel_name(wheel->name);
  const marker_environment environment = environment_of(*wheel);
  vector<required_library> uncertain;
  for (const requirement& need : requirements_of(directories, *wheel)) {
    const answer applies = need.applies_in(environment);
    if (applies == answer::no) continue;
    const vector<required_library> named = libraries_in(need);
    for (const required_library& item : named) {
      if (!item.library || item.library->never_hinted) continue;
      hint_library(wanted, catalog::named(*item.library));
    }
    if (applies == answer::yes && wanted.hinted_cuda == 0) wanted.hinted_cuda = common_major(named);
    uncertain.append(named);
  }
  return uncertain;
}

/// For how many of the libraries in `named` the wheel for that major is installed.
inline std::size_t count_installed(search_context& search, const vector<required_library>& named,
                                   int cuda) {
  const vector<const location*> sites = locations_with_wheels(search);
  memo<bool> is_seen;
  std::size_t count = 0;
  for (const required_library& item : named) {
    if (item.cuda != cuda || !item.library || !is_seen.get(item.library->name).added) continue;
    const string prefix = normalised(catalog::package_for(*item.library, cuda)) + '-';
    const auto has_wheel = [&](const location* where) {
      return !distributions(search.directories, where->path, prefix).empty();
    };
    if (any_of(sites, has_wheel)) ++count;
  }
  return count;
}

/// The major that requirements point to which may or may not apply. No installer records which
/// extra was requested, so between "cu12" and "cu13" it is the one that the process has loaded, or
/// else the one with more of its wheels installed. 0 if that does not decide.
inline int likeliest_major(search_context& search, const vector<required_library>& named) {
  if (named.empty() || common_major(named) != 0) return common_major(named);
  major_set offered = 0;
  for (const required_library& item : named) {
    if (item.cuda < cuda_major_limit) offered |= only_major(item.cuda);
  }
  for (const loaded_major& loaded : loaded_majors(search)) {
    const bool is_offered =
        loaded.cuda < cuda_major_limit && (offered & only_major(loaded.cuda)) != 0;
    if (is_offered) return loaded.cuda;
  }
  int likeliest = 0;
  std::size_t most_installed = 0;
  for (int cuda = 0; cuda < cuda_major_limit; ++cuda) {
    if ((offered & only_major(cuda)) == 0) continue;
    const std::size_t installed = count_installed(search, named, cuda);
    if (installed == most_installed) likeliest = 0;
    if (installed > most_installed) likeliest = cuda;
    most_installed = (std::max)(most_installed, installed);
  }
  return likeliest;
}

CULOAD_END_DETAIL
