// What one search knows of a file that may be a library.
#pragma once

#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/formats/native.hpp>

CULOAD_BEGIN_DETAIL

/// What the bytes of a file say. All the paths that lead to it share this.
struct file_contents {
  file_contents(const std::string& path, os::file& opened) : id(opened.id), in(path, opened) {}

  os::identity id;
  reader in;  // use it through file_cache::reader_of, which limits the open descriptors
  image headers;
  maybe_problem error;
  std::vector<library_name> needed;  // its DT_NEEDED entries, less those that are built in
  memo<strings> imports;             // by the library that supplies them
  std::optional<cuda_range> marked_cuda;
};

enum class package_manager { none, pip, conda };

/// The package that installed a file, which decides how to repair it.
struct package_origin {
  package_manager manager = package_manager::none;
  std::string name;
  std::string release;         // as the manager writes it
  strings rivals;              // other wheels that wrote the same path
  bool file_replaced = false;  // the file is far from the size that its wheel recorded
};

/// All the wheels that wrote the file, if there are several.
inline strings wheels_that_collide(const package_origin& origin) {
  if (origin.rivals.empty()) return {};
  strings wheels = {origin.name};
  wheels.insert(wheels.end(), origin.rivals.begin(), origin.rivals.end());
  return wheels;
}

/// What is known of a file's release before it is loaded.
struct release_facts {
  cuload::version version;
  bool is_own_version = false;  // the file's own, and not merely that of the headers beside it
  cuda_range cuda;
  package_origin origin;
};

/// A file under one path.
struct library_file {
  std::string path;
  library_name name;    // by its SONAME; by its file name if it has an error
  maybe_problem error;  // why it is no library for this machine
  /// Null if it could not be opened, and for a loaded library whose file is gone.
  file_contents* contents = nullptr;
  bool is_link = false;
  std::optional<release_facts> facts;  // filled in by facts_of

  [[nodiscard]] bool is_missing() const {
    return error && error->kind == problem_kind::file_missing;
  }

  [[nodiscard]] std::string directory() const { return std::string(os::parent(path)); }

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

  const std::string& real_path() const {
    if (real_path_.empty()) real_path_ = os::real_path(path);
    return real_path_;
  }

  const std::string& real_directory() const {
    if (real_directory_.empty()) real_directory_ = os::real_path(directory());
    return real_directory_;
  }

 private:
  mutable std::string real_path_;
  mutable std::string real_directory_;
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
CULOAD_COLD inline problem problem_with(const library_file& file, problem_kind kind) {
  return problem(kind).with_file(file.path);
}

CULOAD_END_DETAIL
