// The directories and text files that one search has read.
#pragma once

#include <cuload/detail/base/memo.hpp>
#include <cuload/detail/os/os.hpp>
#include <functional>

CULOAD_BEGIN_DETAIL

/// As in "cuda-12.9", "cuda-12.1", "cuda-9.2".
inline void sort_newest_first(std::vector<string_view>& names) {
  std::sort(names.begin(), names.end(),
            [](string_view a, string_view b) { return natural_less(b, a); });
}

/// The names in one directory. They share one string, since a directory may have thousands.
struct listing {
  os::error error;
  std::string names;  // each ends with a NUL

  /// The newest first.
  [[nodiscard]] std::vector<string_view> starting_with(string_view prefix) const {
    std::vector<string_view> matches;
    for (std::size_t offset = 0; offset < names.size();) {
      const string_view name = &names[offset];
      if (os::same_name(name.substr(0, prefix.size()), prefix)) matches.push_back(name);
      offset += name.size() + 1;
    }
    sort_newest_first(matches);
    return matches;
  }

  [[nodiscard]] bool has(string_view wanted) const {
    for (std::size_t offset = 0; offset < names.size();) {
      const string_view name = &names[offset];
      if (os::same_name(name, wanted)) return true;
      offset += name.size() + 1;
    }
    return false;
  }

  [[nodiscard]] bool has_name_ending_with(string_view suffix) const {
    return contains(names, std::string(suffix) + '\0');
  }

  /// A directory that may be entered but not listed can still be asked for a name.
  [[nodiscard]] bool is_unlistable() const { return error.kind == os::error::denied; }
  [[nodiscard]] bool may_have(string_view name) const { return is_unlistable() || has(name); }
};

/// A directory that is there, and whose entries an I/O error or their number has hidden.
struct unread_directory {
  std::string path;
  os::error error;
};

/// Each directory is listed once, however many libraries are requested: on a network file system,
/// system calls are the cost.
class directory_cache {
 public:
  const listing& list(const std::string& directory) {
    return listings_.of(directory, [&](listing& entries) {
      entries.error = os::list(directory, entries.names);
      if (entries.error.kind == os::error::listing_cut_off || freed_descriptors(entries.error)) {
        entries.names.clear();
        entries.error = os::list(directory, entries.names);
      }
      note_shortage(entries.error);
      if (hides_entries(entries.error)) unread_.push_back({directory, entries.error});
    });
  }

  /// Why a directory could not be listed. No error if that worked, or was never tried.
  [[nodiscard]] os::error error_of(const std::string& directory) const {
    const listing* entries = listings_.find(directory);
    return entries ? entries->error : os::error{};
  }

  /// Empty for a file that cannot be read.
  const std::string& text(const std::string& path, std::size_t limit = limits::text_file) {
    const text_file& read = texts_.of(path, [&](text_file& file) {
      os::error error;
      file.text = os::read_text(path, limit, &error, &file.id);
      if (freed_descriptors(error)) file.text = os::read_text(path, limit, &error, &file.id);
      note_shortage(error);
    });
    return read.text;
  }

  /// When a file that `text` has read was last written; 0 for any other.
  [[nodiscard]] std::uint64_t time_of_text(const std::string& path) const {
    const text_file* file = texts_.find(path);
    return file ? file->id.modified : 0;
  }

  /// Records a shortage of descriptors or memory. A file that was missed for that reason may well
  /// exist, so the search must not settle for a later copy.
  void note_shortage(const os::error& error) {
    if (error.kind == os::error::exhausted) shortage_ = error;
  }
  [[nodiscard]] const os::error& shortage() const { return shortage_; }

  [[nodiscard]] const std::vector<unread_directory>& unread() const { return unread_; }

  /// Closes the descriptors that the search keeps open, before a second try.
  std::function<void()> on_shortage;

 private:
  struct text_file {
    std::string text;
    os::identity id;
  };
  static bool hides_entries(const os::error& error) {
    return error.kind == os::error::io_failure || error.kind == os::error::listing_cut_off ||
           error.kind == os::error::too_many_entries;
  }

  [[nodiscard]] bool freed_descriptors(const os::error& error) const {
    if (error.kind != os::error::exhausted || !on_shortage) return false;
    on_shortage();
    return true;
  }

  memo<listing> listings_;
  memo<text_file> texts_;
  os::error shortage_;
  std::vector<unread_directory> unread_;
};

CULOAD_END_DETAIL
