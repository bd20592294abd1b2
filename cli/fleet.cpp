#include "fleet.hpp"

#include <cuload/detail/base/text.hpp>

namespace cli {
namespace {

/// "8.6" of "8.6", "86" of "sm_86" and "90" of "compute_90a". Empty for any other form.
std::string number_in_capability(const std::string& text) {
  constexpr const char* digits = "0123456789";
  constexpr const char* prefix_characters = "smcoputeSMCOPUTE_-";  // those of sm_ and compute_
  constexpr const char* suffix_characters = "af";
  const std::size_t start = text.find_first_of(digits);
  if (start == std::string::npos) return {};
  const std::size_t end = text.find_last_of(digits) + 1;
  const bool has_valid_prefix = text.find_first_not_of(prefix_characters) == start;
  const bool has_valid_suffix = text.find_first_not_of(suffix_characters, end) == std::string::npos;
  if (!has_valid_prefix || !has_valid_suffix) return {};
  return text.substr(start, end - start);
}

/// Unknown if `text` is no compute capability.
cuload::version parse_capability(const std::string& text) {
  const cuload::version number = cuload::version::parse(number_in_capability(text));
  const bool has_patch = number[2] >= 0;
  if (!number.known() || has_patch) return {};

  int major = number[0];
  int minor = number[1];
  if (minor < 0) {
    // With no dot, 9 means 9.0 and 86 means 8.6.
    constexpr int first_number_with_minor = 20;
    minor = 0;
    if (major >= first_number_with_minor) {
      minor = major % 10;
      major /= 10;
    }
  }
  // 860 is how __CUDA_ARCH__ has 8.6, and must not be read as 86.0.
  constexpr int largest_major = 29;
  if (major < 1 || major > largest_major || minor > 9) return {};
  return cuload::version{major, minor};
}

std::vector<std::string> split_at_commas(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (const std::string_view item : cuload::detail::split(list, ", ")) items.emplace_back(item);
  }
  return items;
}

}  // namespace

cuload::version parse_cuda_release(const std::string& text) {
  const cuload::version release = cuload::version::parse(text);
  if (release[0] > 99) return {};
  return release;
}

std::optional<std::string> find_usage_error(const fleet_options& given) {
  for (const std::string& list : given.capabilities) {
    const std::vector<std::string> items = split_at_commas({list});
    for (const std::string& text : items.empty() ? std::vector<std::string>{list} : items) {
      const bool has_decimal_comma = text.size() == 1 && items.size() > 1;
      if (parse_capability(text).known() && !has_decimal_comma) continue;
      return '"' + (has_decimal_comma ? list : text) +
             "\" is not a compute capability. Write 8.6, 86 or sm_86";
    }
  }
  if (!given.driver_cuda.empty() && !parse_cuda_release(given.driver_cuda).known()) {
    return '"' + given.driver_cuda +
           "\" is not a release of CUDA. Write it as nvidia-smi does: 12.4";
  }
  return std::nullopt;
}

cuload::gpu_survey named_devices(const std::vector<std::string>& capabilities) {
  cuload::gpu_survey survey;
  for (const std::string& text : split_at_commas(capabilities)) {
    cuload::device device;
    device.index = static_cast<int>(survey.devices.size());
    device.capability = parse_capability(text);
    device.name = "sm_" + std::to_string(device.capability[0] * 10 + device.capability[1]);
    survey.devices.push_back(device);
  }
  return survey;
}

}  // namespace cli
