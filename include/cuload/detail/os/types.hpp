// The plain data of the interface that both sides of os.hpp implement.
#pragma once

#include <cuload/detail/base/text.hpp>
#include <cuload/loader_types.hpp>

#include "platform.hpp"
#include "processor.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

struct error {
  enum kind_type {
    none,
    missing,
    not_a_directory,
    denied,
    exhausted,        // the process is out of descriptors or memory: says nothing of the file
    io_failure,       // of the disk or the network: says nothing of the file either
    listing_cut_off,  // the same, after the directory was opened
    too_many_entries,
    being_written,
    changed,  // while it was being read
    other
  };
  kind_type kind = none;
  int code = 0;  // errno, or GetLastError

  explicit operator bool() const { return kind != none; }
};

/// Tells one file from another, and from a later state of itself.
struct identity {
  std::uint64_t volume = 0;
  std::uint64_t index = 0;
  std::uint64_t size = 0;
  std::uint64_t modified = 0;

  [[nodiscard]] bool same_file(const identity& other) const {
    // Some network and container file systems give every file the number 0.
    if (index == 0 && modified != other.modified) return false;
    return volume == other.volume && index == other.index && size == other.size;
  }
  [[nodiscard]] bool unchanged(const identity& other) const {
    return same_file(other) && modified == other.modified;
  }
};

/// The system loader's answer to a request to load a file.
struct open_result {
  void* handle = nullptr;       // null on failure
  int code = 0;                 // GetLastError; dlopen has no codes
  string system_text;           // dlerror's text, which may be translated: show it, never search it
  bool mapping_failed = false;  // for lack of memory or address space, or on a noexec mount
};

/// What keeps a library from being mapped.
struct mapping_obstacle {
  enum kind_type {
    none,
    address_space_limit,
    data_limit,
    memory,
    noexec_mount,
    execution_forbidden
  };
  kind_type kind = none;
  std::uint64_t limit = 0;  // in bytes, for the two limits
};

/// As the public `mapped_module`.
struct process_module {
  string path;
  string soname;
};

/// The file behind a loaded module.
struct mapped_file {
  string path;  // empty where it is not known
  bool deleted = false;
};

enum class file_type { regular, directory, special };

}  // namespace os

using os::process_module;

CULOAD_END_DETAIL
