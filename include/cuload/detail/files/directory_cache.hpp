// The directories and text files that one search has read.
#pragma once

#include <cuload/detail/base/memo.hpp>
#include <cuload/detail/os/os.hpp>

#include "open_readers.hpp"

CULOAD_BEGIN_DETAIL

constexpr bool is_newer_name(string_view a, string_view b) { return natural_less(b, a); }

/// As in "cuda-12.9", "cuda-12.1", "cuda-9.2".
inline void sort_newest_first(vector<string_view>& names) { sort<is_newer_name>(names); }

/// The names in one directory. They share one string, since a directory may have thousands.
struct listing {
  os::error error;
  string names;  // each ends with a NUL
  /// The `initial_bit` of every name. Most directories on a long search path have a few names, so
  /// this answers most questions about them.
  std::uint32_t initials = ~0U;

  /// The same for both cases of a letter. `name` must not be empty.
  static constexpr std::uint32_t initial_bit(string_view name) {
    constexpr unsigned letter_bits = 0x1F;
    return 1U << (static_cast<unsigned char>(name[0]) & letter_bits);
  }
  [[nodiscard]] bool lacks_initial_of(string_view name) const {
    return !name.empty() && (initials & initial_bit(name)) == 0;
  }

  class iterator {
   public:
    explicit iterator(const char* name) : name_(name) {}
    string_view operator*() const { return name_; }
    void operator++() { name_ = name_.data() + name_.size() + 1; }
    bool operator!=(const iterator& other) const { return name_.data() != other.name_.data(); }

   private:
    string_view name_;
  };

  [[nodiscard]] iterator begin() const { return iterator(names.c_str()); }
  [[nodiscard]] iterator end() const { return iterator(names.c_str() + names.size()); }

  /// The newest first.
  [[nodiscard]] vector<string_view> starting_with(string_view prefix) const {
    vector<string_view> matches;
    for (const string_view name : *this) {
      if (os::same_name(name.substr(0, prefix.size()), prefix)) matches.push_back(name);
    }
    sort_newest_first(matches);
    return matches;
  }

  [[nodiscard]] bool has(string_view wanted) const {
    if (lacks_initial_of(wanted)) return false;
    for (const string_view name : *this) {
      if (os::same_name(name, wanted)) return true;
    }
    return false;
  }

  [[nodiscard]] bool has_name_starting_with(string_view prefix) const {
    if (lacks_initial_of(prefix)) return false;
    for (const string_view name : *this) {
      if (os::same_name(name.substr(0, prefix.size()), prefix)) return true;
    }
    return false;
  }

  [[nodiscard]] bool has_name_ending_with(string_view suffix) const {
    for (const string_view name : *this) {
      if (ends_with(name, suffix)) return true;
    }
    return false;
  }

  /// A directory that may be entered but not listed can still be asked for a name.
  [[nodiscard]] bool is_unlistable() const { return error.kind == os::error::denied; }
  [[nodiscard]] bool may_have(string_view name) const { return is_unlistable() || has(name); }
};

/// A directory that is there, and whose entries an I/O error or their number has hidden.
struct unread_directory {
  string path;
  os::error error;
};

/// Each directory is listed once, however many libraries are requested: on a network file system,
/// system calls are the cost.
class directory_cache {
 public:
  const listing& list(const string& directory) {
    return listings_.of(directory, [&](listing& entries) {
      const listing* known = earlier ? earlier->listings_.find(directory) : nullptr;
      if (known && !known->error) {
        entries = *known;
        return;
      }
      string_builder names;
      entries.error = os::list(directory, names);
      if (entries.error.kind == os::error::listing_cut_off || freed_descriptors(entries.error)) {
        names.clear();
        entries.error = os::list(directory, names);
      }
      entries.names = names.finish();
      entries.initials = 0;
      for (const string_view name : entries) entries.initials |= listing::initial_bit(name);
      note_shortage(entries.error);
      if (hides_entries(entries.error)) unread_.push_back({directory, entries.error});
    });
  }

  /// Why a directory could not be listed. No error if that worked, or was never tried.
  [[nodiscard]] os::error error_of(const string& directory) const {
    const listing* entries = listings_.find(directory);
    return entries ? entries->error : os::error{};
  }

  /// As os::absolute. A ".." costs a system call for each directory before it, and the entries of
  /// an RPATH start alike, so that start is resolved once.
  string absolute(string_view path) {
    const std::size_t dots = path.rfind("/../");
    if (dots == npos) return os::absolute(path);
    const string_view start = path.substr(0, dots + string_view("/..").size());
    const string& resolved =
        resolved_.of(start, [&](string& added) { added = os::absolute(start); });
    if (contains(resolved, "..")) return os::absolute(path);
    return os::absolute(os::join(resolved, path.substr(start.size())));
  }

  /// Empty for a file that cannot be read.
  const string& text(const string& path, std::size_t limit = limits::text_file) {
    const text_file& read = texts_.of(path, [&](text_file& kept) {
      os::file source;
      if (open(source, path)) kept.text = os::read_text(source, limit);
      kept.id = source.id;
    });
    return read.text;
  }

  /// The same, but not kept: for the files of which each package in an environment has one.
  std::string text_once(const string& path) {
    if (const string* known = kept_text(path)) return *known;
    os::file source;
    return open(source, path) ? os::read_text_once(source) : "";
  }

  /// Null unless `text` has read the file.
  [[nodiscard]] const string* kept_text(const string& path) const {
    const text_file* file = texts_.find(path);
    return file ? &file->text : nullptr;
  }

  /// Whether `path` is a regular file, which `source` then has open.
  bool open(os::file& source, const string& path) {
    os::error error = source.open(path);
    if (freed_descriptors(error)) error = source.open(path);
    note_shortage(error);
    return !error && source.type == os::file_type::regular;
  }

  /// When a file that `text` has read was last written; 0 for any other.
  [[nodiscard]] std::uint64_t time_of_text(const string& path) const {
    const text_file* file = texts_.find(path);
    return file ? file->id.modified : 0;
  }

  /// Records a shortage of descriptors or memory. A file that was missed for that reason may well
  /// exist, so the search must not settle for a later copy.
  void note_shortage(const os::error& error) {
    if (error.kind == os::error::exhausted) shortage_ = error;
  }
  [[nodiscard]] const os::error& shortage() const { return shortage_; }

  [[nodiscard]] const vector<unread_directory>& unread() const { return unread_; }

  /// They are closed for a second try, where descriptors have run out.
  open_readers readers;
  const directory_cache* earlier = nullptr;  ///< Its listings serve this one too.

 private:
  struct text_file {
    string text;
    os::identity id;
  };

  static bool hides_entries(const os::error& error) {
    return error.kind == os::error::io_failure || error.kind == os::error::listing_cut_off ||
           error.kind == os::error::too_many_entries;
  }

  bool freed_descriptors(const os::error& error) {
    if (error.kind != os::error::exhausted) return false;
    readers.close_all();
    return true;
  }

  memo<listing> listings_;
  memo<text_file> texts_;
  memo<string> resolved_;
  os::error shortage_;
  vector<unread_directory> unread_;
};

CULOAD_END_DETAIL
