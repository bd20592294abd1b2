// The doctor's rows about what is installed, and what a load would take.
#pragma once

#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/start/text/machine_rows.hpp>
#include <cuload/doctor_report.hpp>

CULOAD_BEGIN_DETAIL

/// "cublas 12.9.2, cudnn 9.10.2". Parts are left out, and lesser libraries are only counted, unless
/// there is hardly anything else.
inline void write_versions(page& out, string_view label,
                           const std::vector<library_info>& libraries) {
  const bool names_all = libraries.size() < 3;
  strings items;
  std::size_t lesser = 0;
  for (const library_info& library : libraries) {
    const catalog::entry* listed = catalog::find(library.name);
    if (!listed || !listed->family.empty()) continue;
    if (listed->has_version || names_all) {
      add_once(items, cat({library.name, " ", library.version}));
    } else if (!listed->is_driver) {
      ++lesser;
    }
  }
  if (lesser != 0) items.push_back(cat({lesser, " more"}));
  write_wrapped(out, label, "  ", items, ",");
}

/// An install, with the libraries of others that are shown as part of it.
struct shown_install {
  doctor_report::install install;
  std::size_t more_directories = 0;
};

/// Wheels that each have a directory of their own are one install to a reader.
inline shown_install* find_install_to_join(std::vector<shown_install>& shown,
                                           const doctor_report::install& install) {
  constexpr std::size_t most_libraries_in_one_wheel = 3;
  if (install.source != source::site_packages) return nullptr;
  if (install.libraries.size() > most_libraries_in_one_wheel) return nullptr;
  for (shown_install& other : shown) {
    if (other.install.source == install.source && other.install.cuda == install.cuda) return &other;
  }
  return nullptr;
}

inline std::vector<shown_install> join_split_wheels(
    const std::vector<doctor_report::install>& installs) {
  std::vector<shown_install> shown;
  for (const doctor_report::install& install : installs) {
    shown_install* joined = find_install_to_join(shown, install);
    if (!joined) {
      shown.push_back({install, 0});
      continue;
    }
    for (const library_info& library : install.libraries) {
      joined->install.libraries.push_back(library);
    }
    ++joined->more_directories;
  }
  return shown;
}

inline void write_install(page& out, const shown_install& shown) {
  const doctor_report::install& install = shown.install;
  string text = install.path;
  if (shown.more_directories != 0)
    text += cat({" and ", shown.more_directories, " more directories"});
  if (install.cuda != 0) text += cat({"  CUDA ", install.cuda});
  out.row(to_string(install.source), {text});
  write_versions(out, to_string(install.source), install.libraries);
}

inline string rest_is_in_json(std::size_t count) {
  return cat({"... and ", count, " more, which --json lists"});
}

inline void write_installs(page& out, const std::vector<doctor_report::install>& installs) {
  constexpr std::size_t most = 12;
  const std::vector<shown_install> shown = join_split_wheels(installs);
  out.line({"installs"});
  for (std::size_t i = 0; i < shown.size() && i < most; ++i) write_install(out, shown[i]);
  if (shown.size() > most) out.row("", {rest_is_in_json(shown.size() - most)});
  if (shown.empty()) out.row("none", {"no CUDA library is on the search path"});
}

inline void write_chosen_set(page& out, const plan& chosen) {
  if (chosen.libraries().empty()) return;
  strings sources;
  for (const library_info& library : chosen.libraries()) {
    if (catalog::find(library.name) == &catalog::driver()) continue;
    add_once(sources, to_string(library.source));
  }
  const string label = chosen.cuda() != 0 ? cat({"CUDA ", chosen.cuda()}) : "any CUDA";
  out.line({"would load"});
  out.row(label, {"from ", join(sources, ", ")});
  write_versions(out, "", chosen.libraries());
}

CULOAD_END_DETAIL
