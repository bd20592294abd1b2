// Follows what a file needs, and splits it into what cuload plans and what the system loader finds.
#pragma once

#include <cuload/detail/catalog/functions.hpp>
#include <cuload/detail/linker/system_loader.hpp>
#include "candidates.hpp"
#include "facts.hpp"

CULOAD_BEGIN_DETAIL

/// One file's need of a library that cuload plans.
struct dependency {
  file* importer;
  library_name library;
  file* fixed;  // the file that the system loader will open, whatever is loaded before
};

struct closure {
  std::vector<dependency> links;
  std::vector<file*> followed;  // the file itself, and what is left to the system loader
  maybe_fault problem;          // its detail starts with the path of the file at fault
};

/// The fault as a sentence that starts with a path, as some details already do.
inline std::string sentence(const file& subject, const fault& problem) {
  return os::is_absolute(problem.detail) ? problem.detail
                                         : cat({subject.path, " ", problem.detail});
}

/// Where packages keep their own libraries, and those that a tool has bundled for them.
inline strings package_folders(context& search, const place& site) {
  strings folders = search.folders.expand_all(site.path, "*/lib");
  for (const string_view name : site.list(search.folders).starting("")) {
    if (ends_with(name, ".libs")) folders.push_back(os::join(site.path, name));
  }
  return folders;
}

/// A sound copy of an unlisted library on the search path; with `wheels_only`, in an nvidia/ tree.
inline candidate find_unlisted(context& search, const library_name& library, bool wheels_only) {
  for (std::size_t index = 0; const place* where = search.where.at(index); ++index) {
    const bool wheels = where->shape == place::layout::wheels;
    std::vector<candidate> found;
    if (wheels || !wheels_only) add_candidates(search, *where, library, found);
    // One package's extension often needs a library of another, which Python has imported first.
    for (const std::string& folder :
         wheels && !wheels_only ? package_folders(search, *where) : strings{}) {
      for (file* next : files_in(search, folder, library))
        found.push_back({next, where->source, where});
    }
    for (const candidate& next : found) {
      if (!next.subject->problem && os::same_name(next.subject->is.soname, library.soname))
        return next;
    }
  }
  return {};
}

/// The first function that `importer` takes from `name` and that `provider` lacks.
inline std::string missing_import(context& search, file& importer, const std::string& name,
                                  file& provider) {
  if (!importer.data || !provider.data) return {};
  const auto has = [&](file& other, const std::string& symbol) {
    return exports(search.files.read(*other.data), other.data->image, symbol);
  };
  const strings& named = search.files.imports(*importer.data, name);
  for (const std::string& symbol : named) {
    if (!has(provider, symbol)) return symbol;
  }
  if (os::windows || !named.empty() || !provider.is.listed()) return {};
  // NCCL and the driver have no symbol versions, so only its name ties an import to them. Another
  // library may use such a name too.
  for (const std::string& symbol : search.files.imports(*importer.data, "")) {
    if (catalog::library_of_function(symbol) != provider.is.name || has(provider, symbol)) continue;
    const strings& needed = importer.data->image.needed;
    const bool elsewhere = std::any_of(needed.begin(), needed.end(), [&](const std::string& other) {
      if (other == name || is_built_in(other)) return false;
      const mapped_module* held = search.holder(other);
      file* found = held ? &search.open_held(*held) : loader_finds(search, other, importer, {});
      if (!found) return !catalog::identify(other).listed() || starts_with(other, "libcudnn_");
      return !found->data || found->problem || has(*found, symbol);
    });
    if (!elsewhere) return symbol;
  }
  return {};
}

inline maybe_fault lacks(context& search, const file& importer, string_view symbol,
                         file& provider) {
  const version& found = facts_of(search, provider).version;
  return refuse(reason::missing_symbol,
                {importer.path, " needs ", symbol, ", which is not in ", provider.path,
                 found.known() ? cat({" (", found, ")"}) : ""});
}

/// Whether `provider` has all that `importer` takes from `name`. `symbol` receives what it lacks.
inline maybe_fault check_link(context& search, file& importer, const std::string& name,
                              file& provider, std::string& symbol) {
  if (!importer.data || !provider.data) return {};
  symbol = missing_import(search, importer, name, provider);
  for (file* side : {&importer, &provider}) {
    if (const maybe_fault unread = search.files.read_failure(*side->data)) {
      symbol.clear();
      return fault{unread->reason, sentence(*side, *unread)};
    }
  }
  if (!symbol.empty()) return lacks(search, importer, symbol, provider);
  const maybe_fault wrong = check_symbol_versions(importer.data->image, name, provider);
  return wrong ? fault{wrong->reason, sentence(importer, *wrong)} : wrong;
}

class dependency_walk {
 public:
  /// `framework` says that `root` is the file that libraries are sought for, and is not loaded.
  dependency_walk(context& search, file& root, bool framework)
      : search_(search), framework_(framework) {
    if (root.data) push(root, {});
    for (std::size_t next = 0; next < found_.followed.size() && !found_.problem; ++next)
      visit(next);
  }

  closure take() { return std::move(found_); }

 private:
  void push(file& next, strings inherited) {
    if (next.data->image.rpath_is_inherited) {
      for (const std::string& folder : run_path_folders(next.data->image, next.path))
        add_once(inherited, folder);
    }
    found_.followed.push_back(&next);
    inherited_.push_back(std::move(inherited));
    if (!next.data->image.soname.empty()) reached_.get(os::folded(next.data->image.soname), &next);
  }

  void fail(const file& importer, const maybe_fault& problem) {
    if (problem && !found_.problem)
      found_.problem = fault{problem->reason, sentence(importer, *problem)};
  }

  void visit(std::size_t index) {
    file& importer = *found_.followed[index];
    if (index >= limits::followed) {
      return fail(importer,
                  refuse(reason::missing_dependency,
                         {"lies behind more than ", limits::followed, " other libraries"}));
    }
    if (!os::windows) fail(importer, check_c_library(search_, importer.data->image));
    const strings inherited = std::move(inherited_[index]);
    for (const library_name& library : importer.data->needs) {
      if (found_.problem) return;
      if (file* fixed = by_link_name(importer, library, inherited)) {
        found_.links.push_back({&importer, fixed->is, fixed});
      } else if (library.listed() || follow(importer, library, inherited)) {
        found_.links.push_back({&importer, library, nullptr});
      }
    }
  }

  /// No other copy meets a need of "libcublas.so", which is no SONAME, than the one that the system
  /// loader finds under that name.
  file* by_link_name(file& importer, const library_name& library, const strings& inherited) {
    if (os::windows || !library.listed() || !library.abi.empty()) return nullptr;
    file* found = loader_finds(search_, library.soname, importer, inherited);
    return found && !found->problem && found->is.entry == library.entry && !found->is.abi.empty()
               ? found
               : nullptr;
  }

  /// Checks an unlisted dependency. Returns true if cuload has to plan it after all.
  bool follow(file& importer, const library_name& library, const strings& inherited) {
    const std::string& name = library.soname;
    if (const mapped_module* held = search_.holder(name)) {
      const auto& needs = importer.data->image.version_needs;
      const bool versioned = std::any_of(needs.begin(), needs.end(), [&](const version_need& need) {
        return need.library == name;
      });
      if (versioned || os::windows) check(importer, name, search_.open_held(*held));
      return false;
    }
    if (file** seen = reached_.find(os::folded(name))) {
      check(importer, name, **seen);
      return false;
    }
    const bool looks_like_nvidia =
        starts_with(library.name, "cu") || starts_with(library.name, "nv");
    if (looks_like_nvidia && find_unlisted(search_, library, true).subject) return true;
    file* found = loader_finds(search_, name, importer, inherited);
    if (!found) return plan_unseen(importer, library, inherited);
    // The helper that loads a delay import does not look beside the importer.
    if (contains(importer.data->image.delayed, name) && !framework_ && !in_windows(*found))
      return true;
    enter(importer, name, *found, inherited);
    return false;
  }

  /// The same for one that the system loader would not find.
  bool plan_unseen(file& importer, const library_name& library, const strings& inherited) {
    const std::string& name = library.soname;
    // On Arm, Windows' own DLLs serve both processors, though they name one.
    if (os::windows && os::identify(os::join(os::system_directory(), name))) return false;
    if (!framework_ || find_unlisted(search_, library, true).subject) return true;
    if (contains(importer.data->image.delayed, name) || starts_with(library.name, "python"))
      return false;
    // A framework may load a library of its own by path first, so it counts wherever it lies. What
    // only a variable leads to, nobody else will load.
    const candidate other = find_unlisted(search_, library, false);
    if (!other.subject) {
      fail(importer, refuse(reason::missing_dependency, {"needs ", name, ", which was not found"}));
      return false;
    }
    if (other.from == source::override || other.from == source::loader_path) return true;
    enter(importer, name, *other.subject, inherited);
    return false;
  }

  /// Checks the file that will supply `name`, and goes on to what that needs.
  void enter(file& importer, const std::string& name, file& found, const strings& inherited) {
    if (found.problem) {
      return fail(importer, refuse(reason::missing_dependency,
                                   {"needs ", name, ", but ", sentence(found, *found.problem)}));
    }
    check(importer, name, found);
    reached_.get(os::folded(name), &found);
    if (!in_windows(found)) push(found, inherited);
  }

  static bool in_windows(const file& subject) {
    return os::windows && os::same_name(os::parent(subject.path), os::system_directory());
  }

  void check(file& importer, const std::string& name, file& provider) {
    if (!provider.data || provider.problem) return;
    // Windows' own DLLs forward and redirect their functions. Its C++ runtime is often too old.
    const bool runtime = starts_with(lower(name), "msvcp") || starts_with(lower(name), "vcruntime");
    std::string symbol;
    if (!os::windows) fail(importer, check_symbol_versions(importer.data->image, name, provider));
    if (os::windows && (runtime || !in_windows(provider)))
      fail(importer, check_link(search_, importer, name, provider, symbol));
  }

  context& search_;
  bool framework_;
  closure found_;
  std::vector<strings> inherited_;  // for each of found_.followed
  memo<file*> reached_;
};

CULOAD_END_DETAIL
