// Devices, PTX versions and drivers, by CUDA release.
#pragma once

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

struct toolkit {
  version ptx;  // the ISA that it writes
  version cuda;
  int driver;  // the first branch that runs all of it
};

inline constexpr toolkit toolkits[] = {
    {version{6, 0}, version{9, 0}, 384},  {version{6, 1}, version{9, 1}, 387},
    {version{6, 2}, version{9, 2}, 396},  {version{6, 3}, version{10, 0}, 410},
    {version{6, 4}, version{10, 1}, 418}, {version{6, 5}, version{10, 2}, 440},
    {version{7, 0}, version{11, 0}, 450}, {version{7, 1}, version{11, 1}, 455},
    {version{7, 2}, version{11, 2}, 460}, {version{7, 3}, version{11, 3}, 465},
    {version{7, 4}, version{11, 4}, 470}, {version{7, 5}, version{11, 5}, 495},
    {version{7, 6}, version{11, 6}, 510}, {version{7, 7}, version{11, 7}, 515},
    {version{7, 8}, version{11, 8}, 520}, {version{8, 0}, version{12, 0}, 525},
    {version{8, 1}, version{12, 1}, 530}, {version{8, 2}, version{12, 2}, 535},
    {version{8, 3}, version{12, 3}, 545}, {version{8, 4}, version{12, 4}, 550},
    {version{8, 5}, version{12, 5}, 555}, {version{8, 6}, version{12, 7}, 565},
    {version{8, 7}, version{12, 8}, 570}, {version{8, 8}, version{12, 9}, 575},
    {version{9, 0}, version{13, 0}, 580}, {version{9, 1}, version{13, 1}, 590},
    {version{9, 2}, version{13, 2}, 595}, {version{9, 3}, version{13, 3}, 610},
    {version{9, 4}, version{13, 4}, 615},
};

/// The first CUDA whose driver reads this PTX. Past the table it is the CUDA after the last row,
/// which is a lower bound.
constexpr version cuda_for_ptx(const version& ptx) {
  version last;
  for (const toolkit& row : toolkits) {
    if (ptx <= row.ptx) return ptx.known() ? row.cuda : version{};
    last = row.cuda;
  }
  return version{last[0], last[1] + 1};
}

/// The first driver branch for that CUDA; 0 past the table.
constexpr int driver_for_cuda(const version& cuda) {
  for (const toolkit& row : toolkits) {
    if (cuda <= row.cuda) return row.driver;
  }
  return 0;
}

/// From this major on, any minor runs on the driver of the major's first.
inline constexpr int minor_compatibility_from = 11;

/// Tegra's architectures, whose machine code is promised to no other. CUDA 13 renamed 101 to 110.
constexpr bool is_tegra(int arch) {
  return arch == 53 || arch == 62 || arch == 72 || arch == 87 || arch == 88 || arch == 101 ||
         arch == 110;
}

/// Which toolkits build for the architectures from `arch` on, up to the next row.
inline constexpr struct {
  int arch;
  string_view toolkits;
} builders[] = {{30, "CUDA 10 or older"},    {35, "CUDA 11 or older"},
                {50, "CUDA 12 or older"},    {75, ""},
                {80, "CUDA 11 or later"},    {86, "CUDA 11.1 or later"},
                {87, "CUDA 11.4 or later"},  {88, "CUDA 13 or later"},
                {89, "CUDA 11.8 or later"},  {100, "CUDA 12.8 or later"},
                {103, "CUDA 12.9 or later"}, {110, "CUDA 13 or later"},
                {120, "CUDA 12.8 or later"}, {121, "CUDA 12.9 or later"}};

/// The last cuDNN for devices before 7.5.
inline constexpr string_view last_cudnn_for_old_devices = "9.10";

}  // namespace catalog
CULOAD_END_DETAIL
