// The plain data of the interface that both sides of machine.hpp implement.
#pragma once

#include <optional>

#include <cuload/detail/os/types.hpp>

CULOAD_BEGIN_DETAIL

namespace os {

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
  std::optional<std::uint64_t> container_tmpfs;  // the part of that in a tmpfs, such as /dev/shm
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
  string path;
  node_role role = node_role::gpu;
  node_state state = node_state::untried;
  error failure;
  string group;
  std::uint32_t group_id = 0;
  bool mode_admits_all = false;
  std::uint32_t major_number = 0;  // 0 if it is no character device
};

/// One of NVIDIA's GPUs on the PCI bus.
struct pci_gpu {
  string address;
  string driver;            // the kernel's driver that is bound to it; empty if there is none
  std::uint32_t model = 0;  // its PCI device id; 0 if that is not known
};

enum class module_flavour { unknown, open, proprietary };

/// A flag is false where the system does not say.
struct kernel_state {
  optional<span<pci_gpu>> gpus;
  module_flavour flavour = module_flavour::unknown;
  std::uint32_t uvm_major_number = 0;  // 0 unless nvidia_uvm is known to be loaded
  bool filters_system_calls = false;   // of this process, with seccomp
  bool secure_boot = false;
  bool has_suspended = false;   // since it booted
  bool hmm_is_allowed = false;  // by nvidia_uvm's parameter
  string excluded_gpus;         // the UUIDs that the nvidia module was told to leave alone
};

/// Whether a process has a library from its parent, through a fork.
enum class inheritance { not_inherited, inherited, unknown };

}  // namespace os

CULOAD_END_DETAIL
