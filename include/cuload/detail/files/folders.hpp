#pragma once

#include <functional>

#include <cuload/detail/base/memo.hpp>
#include <cuload/detail/os/os.hpp>

#include <cuload/detail/base/fault.hpp>

CULOAD_BEGIN_DETAIL

/// As in "cuda-12.9", "cuda-12.1", "cuda-9.2".
inline void sort_newest_first(std::vector<string_view>& names) {
  std::sort(names.begin(), names.end(),
            [](string_view a, string_view b) { return natural_less(b, a); });
}

/// The names in one folder.
struct listing {
  os::error error;
  std::string names;  // each follows a NUL, and a NUL ends the last

  /// Those that start with `prefix`, the newest first.
  [[nodiscard]] std::vector<string_view> starting(string_view prefix) const {
    std::vector<string_view> found;
    for (std::size_t at = 1; at < names.size();) {
      const string_view name = &names[at];
      if (os::same_name(name.substr(0, prefix.size()), prefix)) found.push_back(name);
      at += name.size() + 1;
    }
    sort_newest_first(found);
    return found;
  }

  [[nodiscard]] bool has(string_view name) const {
    for (std::size_t at = 1; at < names.size();) {
      const string_view entry = &names[at];
      if (os::same_name(entry, name)) return true;
      at += entry.size() + 1;
    }
    return false;
  }

  /// A folder that may be entered but not listed can still be asked for a name.
  [[nodiscard]] bool may_have(string_view name) const {
    return error.kind == os::error::denied || has(name);
  }
};

/// The folders that one search has seen. Each is listed once, however many libraries are sought:
/// on a network file system, system calls are the cost.
class folder_cache {
 public:
  const listing& list(const std::string& folder) {
    return listings_.of(folder, [&](listing& found) {
      found.names.assign(1, '\0');
      found.error = os::list(folder, found.names);
      if (relieved(found.error)) found.error = os::list(folder, found.names);
      note(found.error);
    });
  }

  /// Why a folder could not be listed; null if that was never tried.
  [[nodiscard]] const os::error* error_of(const std::string& folder) const {
    const listing* found = listings_.find(folder);
    return found ? &found->error : nullptr;
  }

  /// Appends the folders below `root` that match `pattern`, written as in catalog/layouts.hpp.
  void expand(const std::string& root, string_view pattern, strings& into) {
    if (pattern.empty() || pattern == ".") return add_once(into, root);
    const string_view part = pattern.substr(0, pattern.find('/'));
    const string_view rest = after(pattern, "/");
    const listing& here = list(root);
    const std::size_t wild = part.find_first_of("*#");
    if (wild == npos) {
      const std::string name = replaced(part, "@", os::cpu.name);
      if (here.may_have(name)) expand(os::join(root, name), rest, into);
      return;
    }
    for (const string_view name : here.starting(part.substr(0, wild))) {
      const bool matches =
          part[wild] == '*' || (name.size() > wild && only(name.substr(wild), dotted));
      if (matches) expand(os::join(root, name), rest, into);
    }
  }

  /// The same for several patterns, with spaces between.
  strings expand_all(const std::string& root, string_view patterns) {
    strings found;
    const listing& here = list(root);
    if (here.names.size() > 1 || here.error.kind == os::error::denied) {
      for (const string_view pattern : split(patterns, " ")) expand(root, pattern, found);
    }
    return found;
  }

  const std::string& text(const std::string& path, std::size_t limit = limits::text_file) {
    return texts_.of(path, [&](std::string& found) {
      os::error problem;
      found = os::read_text(path, limit, &problem);
      if (relieved(problem)) found = os::read_text(path, limit, &problem);
      note(problem);
    });
  }

  /// Records a shortage of descriptors or memory. What was missed for that reason may well exist,
  /// so the search must not settle for a later copy.
  void note(const os::error& problem) {
    if (problem.kind == os::error::exhausted) shortage_ = describe(problem);
  }
  [[nodiscard]] const std::string& shortage() const { return shortage_; }

  /// Gives back the descriptors that the search holds, before a second try.
  std::function<void()> on_shortage;

 private:
  [[nodiscard]] bool relieved(const os::error& problem) const {
    if (problem.kind != os::error::exhausted || !on_shortage) return false;
    on_shortage();
    return true;
  }

  memo<listing> listings_;
  memo<std::string> texts_;
  std::string shortage_;
};

CULOAD_END_DETAIL
