// Devices, PTX versions and drivers, by CUDA release. data/cuda.toml has the values.
#pragma once

#include <cuload/detail/catalog/generated/cuda.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

/// The CUDA after the table's last: a lower bound for whatever is too new for the catalog.
constexpr version next_cuda() {
  version last;
  for (const toolkit& row : toolkits) last = row.cuda;
  return version{last[0], last[1] + 1};
}

/// The first CUDA whose driver reads this PTX.
constexpr version cuda_for_ptx(const version& ptx) {
  if (!ptx.known()) return {};
  for (const toolkit& row : toolkits) {
    if (ptx <= row.ptx) return row.cuda;
  }
  return next_cuda();
}

/// The first driver branch for that CUDA; 0 past the table.
constexpr int driver_for_cuda(const version& cuda) {
  for (const toolkit& row : toolkits) {
    if (cuda <= row.cuda) return row.driver;
  }
  return 0;
}

/// Tegra's machine code is promised to no other architecture.
constexpr bool is_tegra(int arch) {
  for (const int tegra : tegra_architectures) {
    if (tegra == arch) return true;
  }
  return false;
}

/// The toolkits that build for `arch`. Both limits are unknown where the catalog has none.
constexpr builder builder_for(int arch) {
  builder found = {};
  for (const builder& row : builders) {
    if (row.arch <= arch) found = row;
  }
  const bool is_too_new = found.arch != 0 && found.arch != arch && !found.newest.known();
  if (is_too_new) found.oldest = next_cuda();
  return found;
}

}  // namespace catalog
CULOAD_END_DETAIL
