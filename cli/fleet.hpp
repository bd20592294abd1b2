// The machines that --device and --driver-cuda describe, in place of this one.
#pragma once

#include <cuload/cuload.hpp>

#include "options.hpp"

namespace cli {

std::optional<std::string> find_usage_error(const fleet_options& given);

/// Unknown if `text` is no CUDA release. A driver's own version, such as 550.54, is none.
cuload::version parse_cuda_release(const std::string& text);

cuload::gpu_survey named_devices(const std::vector<std::string>& capabilities);

}  // namespace cli
