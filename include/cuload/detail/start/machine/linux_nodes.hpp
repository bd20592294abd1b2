// The driver's device nodes, and why one cannot be opened.
#pragma once
#ifndef _WIN32

#include <cuload/detail/os/posix/process.hpp>

#include "types.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// A group's name in the text of /etc/group, or else its number.
inline string group_name(string_view group_file, std::uint32_t group) {
  const string number = cat({group});
  string name = number;
  for (const string_view line : lines(group_file)) {
    // name:password:number:members
    const string_view from_number = after(after(line, ":"), ":");
    if (leading(from_number, digits) == number) name = text_before(line, ':');
  }
  return name;
}

/// As Linux encodes it. <sys/sysmacros.h> would define `major` and `minor` in the user's code.
constexpr std::uint32_t major_number_of(std::uint64_t device) {
  return static_cast<std::uint32_t>((device >> 8U) & 0xfffU);
}

inline device_node examine_node(const string& path, node_role role, string_view group_file) {
  device_node node;
  node.path = path;
  node.role = role;
  libc::file_status status = {};
  if (libc::stat(path.c_str(), &status) != 0) {
    node.state = node_state::missing;
    return node;
  }
  constexpr std::uint32_t for_everyone = libc::s_iroth | libc::s_iwoth;
  node.mode_admits_all = (status.mode & for_everyone) == for_everyone;
  if ((status.mode & libc::s_ifmt) == libc::s_ifchr)
    node.major_number = major_number_of(status.special_device);
  node.group_id = status.group;
  node.group = group_name(group_file, status.group);
  return node;
}

/// The nodes that every CUDA process opens, and each GPU's. None is opened.
inline vector<device_node> device_nodes() {
  const string groups = read_text("/etc/group");  // getgrgid would load NSS modules
  vector<device_node> nodes = {examine_node("/dev/nvidiactl", node_role::control, groups),
                               examine_node("/dev/nvidia-uvm", node_role::uvm, groups)};
  bool is_tegra = false;
  for (const string& name : names_in("/dev")) {
    const auto add = [&](node_role role) {
      nodes.push_back(examine_node(join("/dev", name), role, groups));
    };
    const string_view number = after(name, "nvidia");
    if (starts_with(name, "nvidia") && !number.empty() && only(number, digits)) add(node_role::gpu);
    if (name == "dxg") add(node_role::wsl);
    if (has_word("nvmap nvhost-ctrl-gpu", name)) {
      add(node_role::tegra);
      is_tegra = true;
    }
  }
  if (!is_tegra) return nodes;
  for (const string& name : names_in("/dev/dri")) {
    if (!starts_with(name, "renderD")) continue;
    nodes.push_back(examine_node(join("/dev/dri", name), node_role::render, groups));
  }
  return nodes;
}

constexpr node_state state_for_errno(int code) {
  switch (code) {
    case ENOENT: return node_state::missing;
    case EPERM: return node_state::blocked;
    case EACCES: return node_state::denied;
    case ENXIO:
    case ENODEV:
    case EIO: return node_state::dead;
    default: return node_state::untried;  // such as EMFILE, which says nothing of the node
  }
}

/// Opens the node and closes it again. That may wake a GPU, so it is for after a failure.
inline void try_node(device_node& node) {
  if (node.state == node_state::missing) return;
  // Tegra's memory manager is read-only by design.
  const int direction = node.path == "/dev/nvmap" ? libc::o_rdonly : libc::o_rdwr;
  // With O_NONBLOCK the nvidia module starts a GPU in the background, and open hides its failure.
  const int waiting = node.role == node_role::gpu ? 0 : libc::o_nonblock;
  const int descriptor =
      open_descriptor(node.path, direction | waiting | libc::o_cloexec | libc::o_noctty);
  if (descriptor < 0) {
    node.failure = last_error();
    node.state = state_for_errno(node.failure.code);
    return;
  }
  close_descriptor(descriptor);
  node.state = node_state::opens;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
