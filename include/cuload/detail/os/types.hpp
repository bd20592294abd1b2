// The plain data of the interface that both sides of os.hpp implement.
#pragma once

#include <optional>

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
  std::string system_text;      // dlerror's text, which may be translated: show it, never search it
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

/// The file behind a loaded module.
struct mapped_file {
  std::string path;  // empty where it is not known
  bool deleted = false;
};

enum class file_type { regular, directory, special };

/// In bytes. Empty where the system does not say, or sets no limit.
struct host_memory {
  std::optional<std::uint64_t> available;
  std::optional<std::uint64_t> total;
  std::optional<std::uint64_t> unused;  // `available` also counts what the kernel could free
  std::optional<std::uint64_t> page_cache;
  std::optional<std::uint64_t> address_space_limit;
  std::optional<std::uint64_t> address_space_used;
  std::optional<std::uint64_t> container_limit;
  std::optional<std::uint64_t> container_used;
  std::optional<std::uint64_t> container_tmpfs;  // the part of that in /dev/shm and its kin
};

/// Whether the driver has a kernel module, which a user can load, unload and read the version of.
inline constexpr bool has_kernel_modules = !windows;

enum class node_role { control, uvm, gpu, wsl, tegra, render };

enum class node_state {
  untried,
  opens,
  missing,
  blocked,  // EPERM: from a device cgroup whatever the mode, or for a GPU that is excluded
  denied,   // EACCES, from the mode or from a security module
  dead,     // no working driver is behind it
};

/// One of the driver's files in /dev.
struct device_node {
  std::string path;
  node_role role = node_role::gpu;
  node_state state = node_state::untried;
  error failure;
  std::string group;
  std::uint32_t group_id = 0;
  bool mode_admits_all = false;
  std::uint32_t major_number = 0;  // 0 if it is no character device
};

/// One of NVIDIA's GPUs on the PCI bus.
struct pci_gpu {
  std::string address;
  std::string driver;       // the kernel's driver that is bound to it; empty if there is none
  std::uint32_t model = 0;  // its PCI device id; 0 if that is not known
};

enum class module_flavour { unknown, open, proprietary };

/// A flag is false where the system does not say.
struct kernel_state {
  std::optional<std::vector<pci_gpu>> gpus;
  module_flavour flavour = module_flavour::unknown;
  std::uint32_t uvm_major_number = 0;  // 0 unless nvidia_uvm is known to be loaded
  bool filters_system_calls = false;   // of this process, with seccomp
  bool secure_boot = false;
  bool has_suspended = false;   // since it booted
  bool hmm_is_allowed = false;  // by nvidia_uvm's parameter
  std::string excluded_gpus;    // the UUIDs that the nvidia module was told to leave alone
};

/// Whether a process has a library from its parent, through a fork.
enum class inheritance { not_inherited, inherited, unknown };

}  // namespace os
CULOAD_END_DETAIL
