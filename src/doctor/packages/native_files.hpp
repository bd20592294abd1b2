// Finds the libraries and programs below a directory that no RECORD describes.
#pragma once

#include <cuload/detail/catalog/directory_names.hpp>
#include <cuload/detail/files/snapshot.hpp>

#include "doctor/programs/program.hpp"

CULOAD_BEGIN_DETAIL

inline bool matches_any(string_view patterns, string_view name) {
  while (!patterns.empty()) {
    if (catalog::match_name(take_until(patterns, " "), name)) return true;
  }
  return false;
}

/// As libfoo.so, libfoo.so.1.2, foo.pyd or foo.dll.
inline bool has_library_name(string_view path) {
  const string_view name = os::file_name(path);
  const std::size_t at = name.rfind(".so");
  if (at != npos && only(name.substr(at + 3), dotted)) return true;
  return ends_with(name, ".pyd") || ends_with(name, ".dll");
}

struct native_files {
  strings paths;
  vector<problem> unread = {};  // directories
  maybe_problem cut_short = {};
};

/// An environment is judged by its packages, and not as part of the directory around it.
inline bool is_environment(const listing& entries) {
  return entries.has("pyvenv.cfg") || entries.has("conda-meta");
}

/// Unlike a search's listing it has names such as .libs and .venv, and also "." and "..".
inline listing list_with_hidden(const string& directory) {
  string_builder names;
  listing entries;
  entries.error = os::list(directory, names, /*with_hidden=*/true);
  entries.names = names.finish();
  return entries;
}

class native_file_walk {
 public:
  /// docs/safety.md states it.
  static constexpr std::size_t most_entries = 500'000;

  explicit native_file_walk(native_files& found) : found_(found) {}

  /// Links are followed, and each directory is entered once.
  void walk(const string& root) {
    visit(root);
    for (std::size_t next = 0; next < directories_.size() && !found_.cut_short; ++next) {
      enter(string(directories_[next]), next == 0);
    }
  }

 private:
  /// Most files are of these kinds, and need not be opened.
  static bool is_surely_not_native(string_view name) {
    constexpr string_view extensions =
        ".py .pyc .pyi .h .hpp .cuh .c .cpp .cu .o .cubin .txt .json";
    const std::size_t dot = name.rfind('.');
    return has_word(". .. .git __pycache__", name) ||
           (dot != npos && has_word(extensions, name.substr(dot)));
  }

  static bool starts_as_native_file(const os::file& opened) {
    char start[4] = {};
    const string_view bytes(start, opened.read(0, start, sizeof start));
    return starts_with(bytes, native_format::magic);
  }

  void enter(const string& directory, bool is_root) {
    const listing entries = list_with_hidden(directory);
    if (entries.error) {
      found_.unread.push_back(
          problem(problem_kind::cannot_read).with_file(directory).with_error(entries.error));
    }
    if (!is_root && is_environment(entries)) return;
    for (const string_view name : entries.starting_with("")) {
      if (++entries_seen_ > most_entries) {
        found_.cut_short = remark("only the first {expected} entries below {file} were looked at")
                               .with_expected(most_entries)
                               .with_file(directories_.front());
        return;
      }
      if (!is_surely_not_native(name)) visit(os::join(directory, name));
    }
  }

  void visit(const string& path) {
    os::file opened;
    const os::error error = opened.open(path);
    if (!error && opened.type == os::file_type::directory) {
      const os::identity& id = opened.id;
      const string key = id.index == 0 ? os::real_path(path) : cat({id.volume, ":", id.index});
      if (is_entered_.get(key).added) directories_.push_back(path);
    } else if (error.kind == os::error::denied && !has_library_name(path)) {
      found_.unread.push_back(problem(problem_kind::cannot_open).with_file(path).with_error(error));
    } else if (has_library_name(path) ||
               (!error && opened.type == os::file_type::regular && starts_as_native_file(opened))) {
      found_.paths.push_back(path);
    }
  }

  native_files& found_;
  strings directories_;
  memo<bool> is_entered_;
  std::size_t entries_seen_ = 0;
};

/// `root` may also be one file.
inline void add_native_files_below(const string& root, native_files& found) {
  native_file_walk(found).walk(root);
}

CULOAD_END_DETAIL
