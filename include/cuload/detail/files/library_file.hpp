// What one search knows of a file that may be a library.
#pragma once

#include <cuload/detail/base/memo.hpp>
#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/formats/native.hpp>

CULOAD_BEGIN_DETAIL

/// What the bytes of a file say. All the paths that lead to it share this.
struct file_contents {
  file_contents(const string& path, const os::file& opened) : id(opened.id), in(path, opened) {}

  os::identity id;
  reader in;  // use it through file_cache::reader_of, which limits the open descriptors
  image headers;
  maybe_problem error;
  vector<library_name> needed;  // its DT_NEEDED entries, less those that are built in
  /// The entries of its RUNPATH or else its RPATH, as written but each once. One may be empty.
  strings rpath;
  memo<strings> imports;  // by the library that supplies them
  optional<cuda_range> marked_cuda;
};

enum class package_manager { none, pip, conda };

/// How a file compares with the size that its package recorded. The best match comes first.
enum class size_match {
  equal,
  equal_before_edit,     // by patchelf or strip
  not_compared,          // no size is recorded, or the file is no library
  unexplained,           // an edit that left no trace, or another release
  less_unless_stripped,  // another release, unless the recorded file had symbols to strip
  too_much_code,         // another release: its code and data would not fit in the recorded size
};

constexpr bool is_recorded_file(size_match match) { return match < size_match::not_compared; }
constexpr bool is_unlike_record(size_match match) { return match > size_match::not_compared; }

/// The package that installed a file, which decides how to repair it.
struct package_origin {
  package_manager manager = package_manager::none;
  string name;
  string release;       // as the manager writes it
  span<string> rivals;  // other wheels that wrote the same path
  string record;        // conda: the path of the package's record, which is read only on suspicion
  size_match size = size_match::not_compared;
  bool file_is_newer = false;  // it was written after the package's record of it
  string sha256;  // as recorded, until the file is confirmed or has been compared with it
};

/// All the wheels that wrote the file, if there are several.
inline strings wheels_that_collide(const package_origin& origin) {
  if (origin.rivals.empty()) return {};
  strings wheels = {origin.name};
  wheels.append(origin.rivals);
  return wheels;
}

/// What a file's contents make of the version that its name or metadata states.
enum class claim_check {
  unchecked,     // nothing speaks for it or against it
  confirmed,     // or nothing states a version, and the contents give one
  doubted,       // so the version is unknown
  contradicted,  // so the version is that of the contents
};

/// What is known of a file's release before it is loaded.
struct release_facts {
  cuload::version version;
  cuload::version claimed;  // by its name, its package or the headers beside it
  claim_check check = claim_check::unchecked;
  bool is_own_version = false;    // the file's own, and not merely that of the headers beside it
  bool has_other_digest = false;  // than its wheel recorded
  cuda_range cuda;
  package_origin origin;

  void doubt() {
    check = claim_check::doubted;
    version = {};
    is_own_version = false;
  }
};

/// A file under one path.
struct library_file {
  string path;
  library_name name;    // by its SONAME; by its file name if it has an error
  maybe_problem error;  // why it is no library for this machine
  /// Null if it could not be opened, and for a loaded library whose file is gone.
  file_contents* contents = nullptr;
  bool is_link = false;
  /// If it is a link that has been turned into a copy: the file that the link led to.
  const library_file* original = nullptr;
  optional<release_facts> facts;  // filled in by facts_of

  [[nodiscard]] bool is_missing() const {
    return error && error->kind == problem_kind::file_missing;
  }

  [[nodiscard]] string directory() const { return os::parent(path); }

  /// The library that its file name claims it to be.
  [[nodiscard]] library_name claimed_name() const {
    const string_view file_name = os::file_name(path);
    return file_name == name.soname ? name : catalog::identify(file_name);
  }

  /// Whether it is a valid library with this SONAME.
  [[nodiscard]] bool provides(string_view soname) const {
    return !error && os::same_name(name.soname, soname);
  }

  [[nodiscard]] bool is_same_file(const library_file& other) const {
    return this == &other || (contents && contents == other.contents);
  }

  const string& real_path() const {
    if (!real_path_.empty()) return real_path_;
    const string file_name = real_name_in_directory();
    real_path_ = file_name.empty() ? os::real_path(path) : os::join(real_directory(), file_name);
    return real_path_;
  }

  const string& real_directory() const {
    string& real = shared_real_directory ? *shared_real_directory : real_directory_;
    if (real.empty()) real = os::real_path(directory());
    return real;
  }

  /// Where the files of one directory keep its real path, which takes a system call for each level.
  /// Null if they do not share it.
  string* shared_real_directory = nullptr;

 private:
  /// The name of the file that `path` leads to. Empty unless that is known to be in its directory.
  [[nodiscard]] string real_name_in_directory() const {
    constexpr int most_links = 4;
    if (!shared_real_directory || !contents) return {};
    string file_name(os::file_name(path));
    if (!is_link) return file_name;
    for (int followed = 0; followed < most_links; ++followed) {
      string target = os::link_target(os::join(directory(), file_name));
      if (target.empty() && followed > 0) return file_name;
      if (target.empty() || os::file_name(target) != target) break;
      file_name = target;
    }
    return {};
  }

  mutable string real_path_;
  mutable string real_directory_;
};

/// Whether two paths are one entry of one directory.
inline bool is_same_entry(const library_file& a, const library_file& b) {
  if (&a == &b) return true;
  return a.contents == b.contents && os::file_name(a.path) == os::file_name(b.path) &&
         a.real_directory() == b.real_directory();
}

/// Whether a valid file is named with the SONAME of another release: libcudart.so.12 -> 11.8.
inline bool has_misleading_name(const library_file& file) {
  if (os::file_name(file.path) == file.name.soname) return false;
  const library_name claimed = file.claimed_name();
  if (claimed.entry != file.name.entry) return false;
  if (claimed.abi.empty() || claimed.abi == file.name.abi) return false;
  const string_view true_major = leading(file.name.abi, digits);
  if (!contains(claimed.abi, ".")) return claimed.abi != true_major;
  // A name with dots is a SONAME only if some release has it; otherwise it is a full version.
  const bool is_a_soname = !catalog::cuda_of(claimed).unbounded();
  return is_a_soname && !starts_with(claimed.abi, true_major);
}

/// A problem that lies with `file` itself.
inline problem problem_with(const library_file& file, problem_kind kind) {
  return problem(kind).with_file(file.path);
}

CULOAD_END_DETAIL
