// What the system loader would do with the dependencies that cuload leaves to it.
#pragma once

#include <cuload/detail/formats/ld_cache.hpp>
#include <cuload/detail/resolve/context.hpp>

CULOAD_BEGIN_DETAIL

/// The file that the loader would open for `name` on behalf of `importer`; null if there is none.
/// `inherited` are the RPATH folders of the files that led to `importer`.
inline file* loader_finds(context& search, const std::string& name, file& importer,
                          const strings& inherited) {
  const auto usable = [&](const std::string& path) -> file* {
    file& found = search.files.open(path);
    // The loader passes over these, and stops at any other fault.
    const bool skipped = found.problem && (found.problem->reason == reason::wrong_machine ||
                                           found.problem->reason == reason::unreadable);
    return skipped ? nullptr : &found;
  };
  if (name.find_first_of(os::separators) != npos) {
    return usable(os::absolute(
        replaced(replaced(name, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", importer.folder())));
  }
  const image& head = importer.data->image;
  const strings own =
      os::windows ? strings{importer.folder()} : run_path_folders(head, importer.path);
  const strings none;
  const bool own_first = os::windows || head.rpath_is_inherited || head.rpath.empty();
  // The loader's list ends with its default folders, which come after run paths and the cache.
  const strings& listed = search.loader_folders();
  const auto defaults = std::find_if(listed.begin(), listed.end(), [](string_view folder) {
    return starts_with(folder, "/lib") || starts_with(folder, "/usr/lib");
  });
  const strings early(listed.begin(), defaults);
  for (const strings* folders : {own_first ? &own : &none, own_first ? &inherited : &none, &early,
                                 own_first ? &none : &own}) {
    for (const std::string& folder : *folders) {
      if (file* found = usable(os::absolute(os::join(folder, name)))) return found;
    }
  }
  for (const cached_library& row : find_in_ld_cache(
           os::windows ? "" : string_view(search.ld_cache()), name, os::cpu.ld_cache)) {
    if (file* found = row.soname == name ? usable(std::string(row.path)) : nullptr) return found;
  }
  for (auto folder = defaults; folder != listed.end(); ++folder) {
    if (file* found = usable(os::join(*folder, name))) return found;
  }
  return nullptr;
}

/// Whether the process's C library is as new as `importer` needs.
inline maybe_fault check_c_library(const context& search, const image& importer) {
  version needed;
  for (const version_need& need : importer.version_needs) {
    const version stated = version::parse(after(need.name, "GLIBC_"));
    if (stated > needed && has_word(catalog::glibc_parts, need.library)) needed = stated;
  }
  const version present = os::glibc_version();
  if (needed <= present || search.holder("libgcompat.so.0")) return {};
  return refuse(reason::host_too_old, {"needs glibc ", needed, ", and this process runs on ",
                                       present.known() ? cat({"glibc ", present}) : "musl"});
}

/// Whether `provider` defines each symbol version that `importer` needs of `name`.
inline maybe_fault check_symbol_versions(const image& importer, const std::string& name,
                                         const file& provider) {
  const strings& defined = provider.data->image.versions_defined;
  for (const version_need& need : importer.version_needs) {
    if (need.library != name || defined.empty() || contains(defined, need.name)) continue;
    if (!starts_with(name, "libstdc++") && !starts_with(name, "libgcc_s")) {
      return refuse(reason::missing_symbol,
                    {"needs the symbol version ", need.name, ", which is not in ", provider.path});
    }
    string_view newest = "none";
    const string_view series = string_view(need.name).substr(0, need.name.rfind('_') + 1);
    for (const std::string& offered : defined) {
      const bool numbered =
          starts_with(offered, series) && version::parse(offered.substr(series.size())).known();
      if (numbered && (newest == "none" || natural_less(newest, offered))) newest = offered;
    }
    return refuse(reason::host_too_old,
                  {"needs ", need.name, ", and the newest in ", provider.path, " is ", newest});
  }
  return {};
}

CULOAD_END_DETAIL
