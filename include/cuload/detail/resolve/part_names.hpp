// Which parts the head of a family needs. The catalog says how each family names them.
#pragma once

#include <cuload/detail/packages/release_facts.hpp>

CULOAD_BEGIN_DETAIL

/// The directory of the file's path, and that of its target if it is a link.
inline strings directories_beside(const library_file& file) {
  strings directories = {file.directory()};
  if (file.is_link) add_once(directories, os::parent(file.real_path()));
  return directories;
}

/// The files of the kind `part` that are beside `head`, whatever their ABI.
inline vector<library_file*> parts_beside(snapshot& system, const library_file& head,
                                          const catalog::entry& part) {
  const string prefix = catalog::file_prefix(part);
  vector<library_file*> parts;
  for (const string& directory : directories_beside(head)) {
    for (const string_view name : system.directories.list(directory).starting_with(prefix)) {
      if (!catalog::identify(name).listed()) continue;
      library_file& file = system.files.open(os::join(directory, name));
      if (file.name.entry->family == head.name.name) parts.push_back(&file);
    }
  }
  return parts;
}

/// The first of the catalog's rows of required parts that applies to a head; null if none does.
inline const auto* required_parts_of(const library_file& file) {
  const string_view wheel = os::file_name(os::parent(os::parent(file.path)));
  const auto applies = [&](const auto& row) {
    if (row.family != file.name.name || row.abi != file.name.abi) return false;
    if (!row.variable.empty() && os::variable_text(row.variable) != row.value) return false;
    return row.wheel.empty() || row.wheel == wheel;
  };
  return find_if(catalog::required_parts, applies);
}

/// Whether a head is from a wheel that leaves parts out, and nothing has asked for such a build.
inline bool is_reduced_build(const library_file& file) {
  const auto* row = required_parts_of(file);
  return row && !row->wheel.empty();
}

/// Adds the parts that the head opens by name, and without which its first call aborts the process.
inline void add_required_parts(const library_file& file, strings& sonames) {
  const auto* row = required_parts_of(file);
  if (!row) return;
  for (const string_view stem : split(row->stems, " ")) {
    add_once(sonames, catalog::part_file_name(stem, file.name.abi));
  }
}

/// Adds every part that matches `pattern` beside the head, since new releases add parts.
inline void add_present_parts(snapshot& system, library_file& head, const catalog::entry& pattern,
                              strings& sonames) {
  const release_facts& of_head = facts_of(system, head);
  for (library_file* part : parts_beside(system, head, pattern)) {
    const release_facts& of_part = facts_of(system, *part);
    const bool is_left_from_later_release = of_head.is_own_version && of_part.is_own_version &&
                                            are_different(of_part.version, of_head.version) &&
                                            of_part.version > of_head.version;
    if (part->name.abi == head.name.abi && !is_left_from_later_release) {
      add_once(sonames, os::folded(part->name.soname));
    }
  }
}

/// Adds a part that has the head's minor in its name. If that is unknown, adds every copy that may
/// be the right one: each has a SONAME of its own.
inline void add_part_named_by_minor(snapshot& system, library_file& head,
                                    const catalog::entry& part, strings& sonames) {
  const string base = catalog::named(part).base;
  const version release = facts_of(system, head).version;
  if (release[1] >= 0) {
    add_once(sonames, catalog::file_name(base, catalog::minor_suffix(release)));
    return;
  }
  const string suffix_start =
      catalog::minor_suffix(version{catalog::cuda_of(head.name).first_major()});
  for (const library_file* file : parts_beside(system, head, part)) {
    if (starts_with(file->name.abi, suffix_start)) add_once(sonames, file->name.soname);
  }
  for (const process_module& module : system.process.mapped) {
    const string_view suffix = catalog::suffix_of(module.soname, base).value_or("");
    if (starts_with(suffix, suffix_start)) add_once(sonames, module.soname);
  }
  // No file has this name, so the part is reported as missing.
  if (sonames.empty()) sonames.push_back(catalog::file_name(base, suffix_start + "*"));
}

/// Nix adds a DT_NEEDED of "libcudnn_cnn_infer.so", which is the name of a link and no SONAME.
inline string soname_of_part(const library_name& needed, const library_file& head) {
  if (!naming::is_link_name(needed) || needed.entry->named_by_minor) return needed.soname;
  return catalog::file_name(needed.base, head.name.abi);
}

inline strings part_sonames(snapshot& system, library_file& head) {
  if (!head.name.listed()) return {};
  strings sonames;
  if (head.contents) {
    for (const library_name& needed : head.contents->needed) {
      if (needed.entry->family == head.name.name) add_once(sonames, soname_of_part(needed, head));
    }
  }
  add_required_parts(head, sonames);
  for (const catalog::entry* part : catalog::parts_of(*head.name.entry)) {
    if (part->is_pattern) add_present_parts(system, head, *part, sonames);
    if (part->named_by_minor) add_part_named_by_minor(system, head, *part, sonames);
  }
  return sonames;
}

CULOAD_END_DETAIL
