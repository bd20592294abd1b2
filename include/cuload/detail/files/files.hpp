// The files that one search has opened. Each is read once, by however many names it is reached.
#pragma once

#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/formats/native.hpp>
#include "folders.hpp"

CULOAD_BEGIN_DETAIL

/// Whether the system supplies `name` without a file that could be looked for.
inline bool is_built_in(string_view name) {
  if (os::windows)
    return starts_with(lower(name), "api-ms-") || starts_with(lower(name), "ext-ms-");
  return has_word(catalog::glibc_parts, name) ||
         ((name == "libc.so" || starts_with(name, "libc.musl")) && !os::glibc_version().known());
}

/// What the bytes of a file say.
struct contents {
  contents(const std::string& path, os::file& opened) : id(opened.id), in(path, opened) {}

  os::identity id;
  reader in;
  detail::image image;
  maybe_fault problem;
  std::vector<library_name> needs;  // `image.needed`, less what the system supplies
  memo<strings> imports;            // by provider
  std::optional<cuda_range> marked_cuda;
};

/// Where a file came from, which decides how to repair it.
struct package {
  enum class manager { none, pip, conda };
  manager kind = manager::none;
  std::string name;
  std::string release;    // as the manager writes it
  strings rivals;         // other wheels that wrote the same path
  bool replaced = false;  // the file is far from the size that its wheel recorded
};

/// What is known of a file's release before it is loaded.
struct release_facts {
  cuload::version version;
  bool of_this_file = false;  // not merely of the headers beside it
  cuda_range cuda;
  package origin;
};

/// A file under one name.
struct file {
  std::string path;
  maybe_fault problem;  // if set, `data` may be null
  contents* data = nullptr;
  bool missing = false;
  bool is_link = false;
  library_name is;  // by its SONAME
  std::optional<release_facts> facts;

  [[nodiscard]] std::string folder() const { return std::string(os::parent(path)); }

  /// What its file name claims it to be.
  [[nodiscard]] library_name label() const {
    return os::file_name(path) == is.soname ? is : catalog::identify(os::file_name(path));
  }

  const std::string& real_path() {
    if (real_.empty()) real_ = os::real_path(path);
    return real_;
  }

  const std::string& real_folder() const {
    if (real_folder_.empty()) real_folder_ = os::real_path(folder());
    return real_folder_;
  }

  [[nodiscard]] bool same_as(const file& other) const {
    return this == &other || (data && data == other.data);
  }

 private:
  std::string real_;
  mutable std::string real_folder_;
};

class file_cache {
 public:
  explicit file_cache(folder_cache& folders) : folders_(folders) {
    folders.on_shortage = [this] { rest(); };
  }

  file& open(const std::string& path) {
    return files_.of(path, [&](file& found) {
      found.path = path;
      found.problem = inspect(found);
      // Windows knows a DLL by its file name, whatever the name inside.
      const bool by_name = found.problem || os::windows;
      found.is = catalog::identify(by_name ? os::file_name(path) : found.data->image.soname);
    });
  }

  /// The reader of a sound file. Only a few stay open, for the process may be short of descriptors.
  reader& read(contents& data) {
    if (std::find(open_.begin(), open_.end(), &data) == open_.end()) {
      if (open_.size() == 16) rest();
      open_.push_back(&data);
    }
    return data.in;
  }

  const strings& imports(contents& data, const std::string& provider) {
    return data.imports.of(
        provider, [&](strings& names) { names = imports_from(read(data), data.image, provider); });
  }

  /// Whether two sound files are of one size, and start alike. The start has the build's id.
  bool look_alike(contents& a, contents& b) {
    if (&a == &b || a.id.size != b.id.size) return &a == &b;
    std::string starts[2];
    for (contents* data : {&a, &b}) {
      std::string& start = starts[data == &a ? 0 : 1];
      start.resize(static_cast<std::size_t>((std::min<std::uint64_t>)(a.id.size, 128U << 10U)));
      read(*data).read_once(0, start.data(), start.size());
    }
    return starts[0] == starts[1];
  }

  /// The fault, if a read since the file was opened has failed.
  maybe_fault read_failure(contents& data) {
    folders_.note(data.in.io_error());
    return data.in.failed() ? damaged(data.in) : std::nullopt;
  }

 private:
  void rest() {
    for (contents* data : open_) data->in.close();
    open_.clear();
  }

  maybe_fault inspect(file& found) {
    os::file opened;
    os::error failed = opened.open(found.path);
    if (failed.kind == os::error::exhausted && !open_.empty()) {
      rest();
      failed = opened.open(found.path);
    }
    folders_.note(failed);
    found.is_link = opened.is_link;
    found.missing = failed.kind == os::error::missing && !opened.is_link;
    if (found.missing) return refuse(reason::unreadable, {describe(failed)});
    if (failed.kind == os::error::missing)
      return refuse(reason::unreadable, {"is a link to nothing"});
    if (failed) return refuse(reason::unreadable, {"cannot be opened: ", describe(failed)});
    if (opened.type == os::file_type::directory)
      return refuse(reason::not_a_library, {"is a folder"});
    if (opened.type == os::file_type::special)
      return refuse(reason::not_a_library, {"is a pipe or a device"});

    const os::identity& id = opened.id;
    // Some network and container file systems give every file the number 0.
    const std::string key =
        cat({id.volume, ":", id.index, ":", id.size, id.index == 0 ? found.path : ""});
    const auto [data, added] = contents_.get(key, found.path, opened);
    found.data = &data;
    if (!added) return data.problem;
    data.problem = read_image(read(data), data.image);
    for (const std::string& name : data.image.needed) {
      if (!data.problem && !is_built_in(name)) data.needs.push_back(catalog::identify(name));
    }
    return data.problem;
  }

  folder_cache& folders_;
  memo<file> files_;
  memo<contents> contents_;  // by identity
  std::vector<contents*> open_;
};

CULOAD_END_DETAIL
