// What Linux reports that bears on the driver's kernel modules. No file read here wakes a GPU.
#pragma once
#ifndef _WIN32

#include <cuload/detail/os/posix/process.hpp>

#include "types.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline string read_value(const string& path) { return trim(read_text(path, one_value)); }

/// gVisor reports one fixed build date, whichever release of Linux it imitates.
inline bool is_in_gvisor() {
  const string banner = read_text("/proc/version");
  return contains(banner, "gvisor") || contains(banner, "#1 SMP Sun Jan 10 15:06:54 PST 2016");
}

/// For a file that contains a number such as "0x2b85"; 0 if it does not.
inline std::uint32_t read_hexadecimal(const string& path) {
  return static_cast<std::uint32_t>(std::strtoul(read_value(path).c_str(), nullptr, 16));
}

/// A driver's name may not be its module's, which is what modprobe takes: NovaCore is in nova_core.
inline string read_bound_module(const string& device) {
  string target = link_target(device + "/driver/module");
  if (target.empty()) target = link_target(device + "/driver");
  return file_name(target);
}

/// Empty where the bus cannot be listed, or seems bare as it does in a sandbox.
inline optional<span<pci_gpu>> read_pci_gpus() {
  constexpr string_view nvidia = "0x10de";
  constexpr string_view display_class = "0x03";
  const string bus = "/sys/bus/pci/devices";
  const strings addresses = names_in(bus);
  if (addresses.empty()) return std::nullopt;
  vector<pci_gpu> gpus;
  for (const string& address : addresses) {
    const string device = join(bus, address);
    if (read_value(join(device, "vendor")) != nvidia) continue;
    if (!starts_with(read_value(join(device, "class")), display_class)) continue;
    gpus.push_back({address, read_bound_module(device), read_hexadecimal(join(device, "device"))});
  }
  return span<pci_gpu>(gpus);
}

/// The variable's file has four bytes of attributes, and then its value.
inline bool has_secure_boot() {
  const string bytes = read_text(
      "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c", one_value);
  return bytes.size() == 5 && bytes.back() == 1;
}

inline module_flavour read_module_flavour() {
  const string banner = read_text("/proc/driver/nvidia/version");
  if (contains(banner, "Open Kernel Module")) return module_flavour::open;
  if (contains(banner, "Kernel Module")) return module_flavour::proprietary;
  return module_flavour::unknown;
}

/// The kernel chooses it anew each time that the module is loaded.
inline std::uint32_t read_uvm_major_number() {
  const string drivers = read_text("/proc/devices");
  for (const string_view line : lines(drivers)) {
    if (!ends_with(line, " nvidia-uvm")) continue;
    return static_cast<std::uint32_t>(leading_number(trim(line)));
  }
  return 0;
}

inline kernel_state read_kernel_state() {
  kernel_state kernel;
  kernel.gpus = read_pci_gpus();
  kernel.flavour = read_module_flavour();
  kernel.uvm_major_number = read_uvm_major_number();
  kernel.filters_system_calls = contains(read_text("/proc/self/status"), "\nSeccomp:\t2");
  kernel.secure_boot = has_secure_boot();
  kernel.has_suspended = leading_number(read_value("/sys/power/suspend_stats/success")) != 0;
  kernel.hmm_is_allowed = read_value("/sys/module/nvidia_uvm/parameters/uvm_disable_hmm") == "N";
  const string parameters = read_text("/proc/driver/nvidia/params");
  kernel.excluded_gpus = text_before(after(parameters, "ExcludedGpus: \""), '"');
  return kernel;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
