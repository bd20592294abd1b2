// The files that might be a given library, in search order.
#pragma once

#include <cuload/detail/formats/ld_cache.hpp>
#include <cuload/detail/packages/metadata.hpp>
#include "context.hpp"

CULOAD_BEGIN_DETAIL

struct candidate {
  file* subject = nullptr;
  source from = source::caller;
  const place* where = nullptr;  // null if no place led to it
  bool held = false;
  bool named = false;  // by CULOAD_LIBRARY_<NAME>
};

/// Whether a sound file's name is the SONAME of another release: libcudart.so.12 -> 11.8.
inline bool mislabelled(const file& subject) {
  if (os::file_name(subject.path) == subject.is.soname) return false;
  const library_name label = subject.label();
  if (label.entry != subject.is.entry || label.abi.empty() || label.abi == subject.is.abi)
    return false;
  if (!contains(label.abi, ".")) return label.abi != leading(subject.is.abi, digits);
  return !catalog::cuda_of(label).unbounded() &&
         !starts_with(label.abi, leading(subject.is.abi, digits));
}

/// What the SONAME selects comes before other releases that lie beside it. `cp` turns that link
/// into a copy, and the original then takes its place: its name has the version, and cuDNN would
/// open it by that name.
inline std::vector<file*> selected_first(context& search, std::vector<file*> others) {
  std::vector<file*> ordered;
  for (file*& item : others) {
    if (!item || os::file_name(item->path) != item->is.soname) continue;
    file* selected = std::exchange(item, nullptr);
    for (file*& other : others) {
      if (!other || other->problem || selected->problem || selected->is_link ||
          !starts_with(other->path, selected->path + '.') ||
          other->is.soname != selected->is.soname ||
          !search.files.look_alike(*other->data, *selected->data))
        continue;
      selected = std::exchange(other, nullptr);
      break;
    }
    ordered.push_back(selected);
  }
  for (file* item : others) {
    if (item) ordered.push_back(item);
  }
  return ordered;
}

/// The files in `folder` whose names start as `library`'s do, the newest ABI first, each under one
/// name. Where the folder is not listed, the usual names are tried.
inline std::vector<file*> files_in(context& search, const std::string& folder,
                                   const library_name& library, bool list = true) {
  std::vector<file*> found;
  const auto add = [&](string_view name, bool listed) {
    const std::string path = os::join(folder, name);
    if (!listed && !os::identify(path)) return;
    file& next = search.files.open(path);
    const auto twin = std::find_if(found.begin(), found.end(), [&](const file* other) {
      return other->same_as(next) && !mislabelled(*other);
    });
    if (twin == found.end() || os::windows || mislabelled(next)) return found.push_back(&next);
    if (name != next.is.soname) return;
    if (!next.is_link && !(*twin)->is_link) return found.push_back(&next);  // a hard link
    *twin = &next;
  };
  if (list && search.folders.list(folder).error.kind != os::error::denied) {
    for (const string_view name : search.folders.list(folder).starting(library.base)) {
      if (os::same_name(name, library.soname) || catalog::suffix_of(name, library.base))
        add(name, true);
    }
    return selected_first(search, found);
  }
  if (!library.soname.empty()) add(library.soname, false);
  for (const std::string& abi :
       library.soname.empty() ? catalog::suffixes(*library.entry, {}) : strings{}) {
    add(catalog::file_name(library.base, abi), false);
  }
  return found;
}

/// The folders of a place where `library` may lie.
inline strings folders_of(context& search, const place& where, const library_name& library) {
  if (where.shape == place::layout::folder) return {where.path};
  if (where.shape != place::layout::wheels && where.shape != place::layout::install) return {};
  const listing& top = where.list(search.folders);
  const bool install = where.shape == place::layout::install;
  // People name a site-packages folder where an install is asked for.
  if (install && (!top.has("nvidia") || library.entry->is_driver))
    return search.folders.expand_all(where.path, catalog::install_layouts);
  if (!top.may_have("nvidia") && !top.has(library.entry->wheel) && !top.has("torch")) return {};
  // A library that the catalog does not know is sought only in NVIDIA's own tree.
  const string_view all = catalog::wheel_layouts;
  const string_view layouts = library.listed() ? all : all.substr(0, all.find(" %"));
  return search.folders.expand_all(where.path, cat({install ? catalog::install_layouts : "", " ",
                                                    replaced(layouts, "%", library.entry->wheel)}));
}

inline void add_candidates(context& search, const place& where, const library_name& library,
                           std::vector<candidate>& into) {
  if (where.shape == place::layout::ld_cache) {
    for (const cached_library& row :
         find_in_ld_cache(search.ld_cache(), library.base, os::cpu.ld_cache)) {
      if (catalog::suffix_of(row.soname, library.base).value_or("").empty() &&
          row.soname != library.soname)
        continue;
      file& next = search.files.open(os::absolute(row.path));
      if (!next.missing) into.push_back({&next, where.source, &where});
    }
  }
  // Every load looks for a driver. The system's folders are long, and it has one name there.
  const bool list = !(library.entry->is_driver && where.source == source::system);
  for (const std::string& folder : folders_of(search, where, library)) {
    for (file* next : files_in(search, folder, library, list))
      into.push_back({next, where.source, &where});
  }
}

/// Whether two paths are one entry of one folder.
inline bool same_entry(const file& a, const file& b) {
  if (&a == &b) return true;
  return a.data == b.data && os::file_name(a.path) == os::file_name(b.path) &&
         a.real_folder() == b.real_folder();
}

/// The candidates for one library, found as they are asked for.
class candidate_list {
 public:
  /// Null past the last, and valid until the next call. Looks no further than the place numbered
  /// `last_place`.
  const candidate* at(context& search, const library_name& library, std::size_t index,
                      std::size_t last_place = npos) {
    while (index >= found_.size() && next_place_ <= last_place) {
      const place* where = search.places_of(library).at(next_place_);
      if (!where) break;
      ++next_place_;
      std::vector<candidate> more;
      add_candidates(search, *where, library, more);
      for (const candidate& next : more) {
        // One folder is often reached twice: lib64 and lib, or ld.so.cache and /usr/local/cuda.
        const auto recent =
            found_.end() - (std::min<std::ptrdiff_t>)(found_.end() - found_.begin(), 4);
        const bool repeated = std::any_of(recent, found_.end(), [&](const candidate& other) {
          return same_entry(*other.subject, *next.subject);
        });
        if (!repeated) found_.push_back(next);
      }
    }
    return index < found_.size() ? &found_[index] : nullptr;
  }

 private:
  std::vector<candidate> found_;
  std::size_t next_place_ = 0;
};

inline std::string override_variable(const library_name& library) {
  return "CULOAD_LIBRARY_" + shouted(library.name);
}

/// The one file that CULOAD_LIBRARY_<NAME> allows, if it is set.
inline file* overriding_file(context& search, const library_name& library) {
  if (!search.where.includes(source::override)) return nullptr;
  const std::string value = os::variable(override_variable(library)).value_or("");
  const string_view path = trim(value, " \t\r\n\"'");
  return path.empty() ? nullptr : &search.files.open(os::absolute(path));
}

/// The same, or else the part that goes with the file that is named for its family.
inline file* only_file(context& search, const library_name& library) {
  if (file* named = overriding_file(search, library)) return named;
  const catalog::entry* family = catalog::find(library.entry->family);
  const file* head = family ? overriding_file(search, catalog::named(*family)) : nullptr;
  if (!head) return nullptr;
  const string_view suffix =
      catalog::suffix_of(os::file_name(head->path), head->is.base).value_or("");
  file& part =
      search.files.open(os::join(head->folder(), catalog::file_name(library.base, suffix)));
  return part.problem ? nullptr : &part;
}

/// The copies of `library` that the process holds, one for each SONAME.
inline std::vector<candidate> held_copies(context& search, const library_name& library) {
  std::vector<candidate> found;
  for (const mapped_module& module : search.process.mapped) {
    const bool named = library.soname.empty()
                           ? catalog::suffix_of(module.soname, library.base).has_value()
                           : os::same_name(module.soname, library.soname);
    if (named && search.holder(module.soname) == &module)
      found.push_back({&search.open_held(module), source::process, nullptr, true});
  }
  return found;
}

/// The files of `library` that a wheel in `where` lists, and that are gone.
inline std::vector<file*> lost_files(context& search, const place& where,
                                     const library_name& library) {
  std::vector<file*> lost;
  if (where.shape != place::layout::wheels || library.entry->package.empty()) return lost;
  if (where.list(search.folders).starting(wheel_prefix(*library.entry)).empty()) return lost;
  for (const distribution& wheel : wheels_of(search.folders, where.path, *library.entry)) {
    for (const recorded_file& line :
         recorded_files(search.folders.text(os::join(wheel.folder, "RECORD")), library.base)) {
      if (!catalog::suffix_of(os::file_name(line.path), library.base)) continue;
      file& listed = search.files.open(os::join(where.path, line.path));
      if (listed.missing) lost.push_back(&listed);
    }
  }
  return lost;
}

CULOAD_END_DETAIL
