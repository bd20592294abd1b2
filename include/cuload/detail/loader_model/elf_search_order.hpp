// The lists of directories that ld.so searches for a name, in order.
#pragma once

#include <cuload/detail/base/function_ref.hpp>
#include "lookup.hpp"
#include "tokens.hpp"

CULOAD_BEGIN_DETAIL

inline bool is_secure(const snapshot& system) {
  if (system.process.environment) return system.process.environment->is_secure;
  return os::is_privileged();
}

inline bool is_below_default_directory(snapshot& system, string_view path) {
  for (const string& directory : system.loader_settings().default_directories) {
    if (starts_with(path, directory + '/')) return true;
  }
  return false;
}

/// `path` without "." and "..", by its text alone, and with a slash at its end.
inline string lexically_normal(string_view path) {
  strings parts;
  for (const string_view part : split(path, "/")) {
    if (part == ".." && !parts.empty()) parts.pop_back();
    if (part != ".." && part != ".") parts.push_back(part);
  }
  return cat({"/", join(parts, "/"), "/"});
}

/// The file whose $ORIGIN is meant.
struct token_owner {
  string_view path;  // empty if it is unknown
  bool is_program = false;
};

/// A library's $ORIGIN is the directory that it was opened in, and a program's is its real one.
inline token_owner as_token_owner(const library_file& file) {
  if (file.contents && file.contents->headers.is_program) return {file.real_path(), true};
  return {file.path, false};
}

/// Empty if the loader drops it. In secure mode $ORIGIN must be the whole first part of a path, and
/// that of the program must lead into a default directory.
inline string expand_for(snapshot& system, const string& text, const token_owner& owner) {
  if (!contains(text, "$")) return text;
  string expanded = expand_tokens(text, os::parent(owner.path));
  const std::size_t origins = count_tokens(text, token_kind::origin);
  if (origins == 0 || !is_secure(system)) return expanded;
  const string_view first_part = text_before(text, '/');
  if (origins > 1 || (first_part != "$ORIGIN" && first_part != "${ORIGIN}")) return {};
  if (owner.is_program && !is_below_default_directory(system, lexically_normal(expanded)))
    return {};
  return expanded;
}

/// Empty if the loader drops it. An empty entry is the working directory, but musl ignores it.
inline string expand_entry(snapshot& system, const string& entry, const token_owner& owner) {
  if (entry.empty() && !system.loader_settings().is_musl) return string::borrowed(".");
  return expand_for(system, entry, owner);
}

inline strings expand_entries(snapshot& system, span<string> entries, const token_owner& owner) {
  strings directories;
  for (const string& entry : entries) {
    const string directory = expand_entry(system, entry, owner);
    if (!directory.empty()) directories.push_back(directory);
  }
  return directories;
}

/// ld.so reports the program's RPATH and LD_LIBRARY_PATH as one list, with no entry twice in
/// either.
inline process_directories directories_of_running_process(snapshot& system) {
  const os::loader_settings& settings = system.loader_settings();
  const strings& added = settings.added_directories;
  if (settings.program_rpath.empty()) return {{}, added};

  const string program = os::executable_path();
  const strings entries = search_path_entries(settings.program_rpath, ":");
  process_directories found;
  const string* next = added.begin();
  for (const string& directory : expand_entries(system, entries, {program, true})) {
    if (next == added.end() || trim(*next, "/") != trim(directory, "/")) continue;
    if (!contains(found.program_rpath, *next)) found.program_rpath.push_back(*next++);
  }
  found.library_path.append({next, static_cast<std::size_t>(added.end() - next)});
  return found;
}

/// Null for the running process, and where the program is unknown or cannot be read.
inline const library_file* fresh_program(snapshot& system) {
  const optional<os::loader_environment>& fresh = system.process.environment;
  if (!fresh || fresh->program.empty()) return nullptr;
  const library_file& program = system.files.open(fresh->program);
  return program.error ? nullptr : &program;
}

inline process_directories directories_of_fresh_process(snapshot& system,
                                                        const os::loader_environment& fresh) {
  process_directories found;
  token_owner owner = {{}, true};
  if (const library_file* program = fresh_program(system)) {
    owner.path = program->real_path();
    if (program->contents->headers.rpath_is_inherited) {
      found.program_rpath = expand_entries(system, program->contents->rpath, owner);
    }
  }
  if (fresh.is_secure) return found;
  found.library_path = expand_entries(
      system, search_path_entries(fresh.library_path, os::loader_path_separators), owner);
  return found;
}

inline const process_directories& directories_of_process(snapshot& system) {
  optional<process_directories>& known = system.loader.process;
  const optional<os::loader_environment>& fresh = system.process.environment;
  if (!known && fresh) known = directories_of_fresh_process(system, *fresh);
  if (!known) known = directories_of_running_process(system);
  return *known;
}

/// The RPATH or RUNPATH of `owner`, whichever it has. `directories_in` expands it.
inline search_list rpath_list(const library_file& owner) {
  const bool has_runpath = owner.contents->headers.has_runpath;
  return {has_runpath ? loader_rule::runpath : loader_rule::rpath, {}, &owner};
}

/// The directories of a list, one at a time. A chain of importers may have thousands of entries on
/// each RPATH, and the first usually serves, so an entry is expanded only when a search comes to
/// it.
class directories_in {
 public:
  directories_in(snapshot& system, const search_list& list)
      : system_(system), entries_(list.directories) {
    if (!list.rpath_owner || !entries_.empty()) return;
    owner_ = list.rpath_owner;
    entries_ = owner_->contents->rpath;
  }

  /// Empty past the last.
  string next() {
    while (position_ < entries_.size()) {
      const string& entry = entries_[position_++];
      const string directory =
          owner_ ? expand_entry(system_, entry, as_token_owner(*owner_)) : entry;
      if (!directory.empty()) return directory;
    }
    return {};
  }

 private:
  snapshot& system_;
  span<string> entries_;
  const library_file* owner_ = nullptr;  // null if they are expanded already
  std::size_t position_ = 0;
};

enum class rpath_entries { absolute, from_origin };

/// Some of the directories on a file's RPATH or RUNPATH, were it opened as `path`.
inline strings rpath_directories(snapshot& system, const library_file& file, string_view path,
                                 rpath_entries wanted) {
  strings entries;
  for (const string& entry : file.contents->rpath) {
    const bool is_from_origin = leading_token(entry).kind == token_kind::origin;
    if (is_from_origin || (wanted == rpath_entries::absolute && os::is_absolute(entry))) {
      entries.push_back(entry);
    }
  }
  strings directories = expand_entries(system, entries, {path});
  for (string& directory : directories) directory = system.directories.absolute(directory);
  return directories;
}

/// Visits the importer, the file that first asked for that one, and so on. Returns the last.
inline const library_file& visit_importers(const loader_request& request,
                                           function_ref<void(const library_file&)> visit) {
  const library_file* last = &request.importer;
  visit(*last);
  for (const link_entry* entry = request.led_by; entry; entry = entry->importer) {
    last = entry->file;
    visit(*last);
  }
  return *last;
}

/// The RPATH of each importer, and then the program's.
inline void add_rpath_lists(snapshot& system, const loader_request& request,
                            vector<search_list>& lists) {
  const library_file& first = visit_importers(request, [&](const library_file& file) {
    if (file.contents->headers.rpath_is_inherited) lists.push_back(rpath_list(file));
  });
  const library_file* program = fresh_program(system);
  const strings& program_rpath = directories_of_process(system).program_rpath;
  if (&first != program && !program_rpath.empty()) {
    lists.push_back({loader_rule::rpath, program_rpath, program});
  }
}

/// In secure mode a preload comes from no cache, and must be set-uid.
inline bool is_secure_preload(const snapshot& system, const loader_request& request) {
  return request.kind == need_kind::preload && is_secure(system);
}

/// The order of ld.so(8). A RUNPATH serves only its own file's needs, and turns off every RPATH.
inline void add_glibc_lists(snapshot& system, const loader_request& request,
                            vector<search_list>& lists) {
  const image& importer = request.importer.contents->headers;
  if (!importer.has_runpath) add_rpath_lists(system, request, lists);
  lists.push_back({loader_rule::library_path, directories_of_process(system).library_path});
  if (importer.has_runpath) lists.push_back(rpath_list(request.importer));
  if (!is_secure_preload(system, request)) lists.push_back({loader_rule::ld_cache});
  if (!importer.skips_default_directories) {
    lists.push_back({loader_rule::default_directory, system.loader_settings().default_directories});
  }
}

/// musl has no cache, puts LD_LIBRARY_PATH first, and lets a RUNPATH be inherited too.
inline void add_musl_lists(snapshot& system, const loader_request& request,
                           vector<search_list>& lists) {
  lists.push_back({loader_rule::library_path, directories_of_process(system).library_path});
  visit_importers(request, [&](const library_file& file) { lists.push_back(rpath_list(file)); });
  const library_file& program = system.files.open(program_of(system));
  if (!program.error) lists.push_back(rpath_list(program));
  lists.push_back({loader_rule::default_directory, system.loader_settings().default_directories});
}

CULOAD_END_DETAIL
