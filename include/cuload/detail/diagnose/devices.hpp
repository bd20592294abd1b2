// The bodies of api/devices.hpp, but for the doctor.
#pragma once

#include "diagnosing.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

/// The words of a device's name, without those of the maker, which drivers add and drop.
inline std::string name_words(string_view name) {
  std::string words = " ";
  const std::string text = lower(name);
  for (const string_view word : split(text, " -_\t")) {
    if (word != "nvidia") words.append(word) += ' ';
  }
  return words;
}

CULOAD_END_DETAIL
CULOAD_BEGIN

CULOAD_API result<gpu_survey> try_survey(const search_path& paths) {
  const detail::evidence seen = detail::survey(paths);
  if (!seen.devices.empty())
    return gpu_survey{seen.driver, {seen.devices.begin(), seen.devices.end()}};
  auto made = detail::make_failure(failure::category::init, "", "");
  made->diagnosis = detail::diagnose(seen);
  made->memory = detail::memory_of(seen);
  made->cause = to_string(made->diagnosis->cause);
  made->call = "cuInit";
  made->status = seen.init_status;
  made->status_name =
      seen.init_status > 0 ? detail::status_label("driver", {}, seen.init_status) : "";
  made->message = detail::write_init_error(*made, {});
  return detail::failure_ptr(made);
}

CULOAD_API std::vector<device> devices() {
  const detail::evidence seen = detail::survey(detail::configured_paths());
  return {seen.devices.begin(), seen.devices.end()};
}

CULOAD_API std::vector<device> find_devices(std::string_view name) {
  std::vector<device> exact;
  std::vector<device> found;
  const std::string sought = detail::name_words(name);
  for (device& gpu : devices()) {
    const std::string words = detail::name_words(gpu.name);
    if (!detail::trim(name).empty() && detail::contains(words, sought))
      (words == sought ? exact : found).push_back(std::move(gpu));
  }
  return exact.empty() ? found : exact;
}

CULOAD_API result<code_inventory> try_device_code(const detail::path_text& file) {
  const std::string& path = file.text;
  if (path.empty() || detail::contains(path, {"\0", 1}))
    return detail::invalid_request({"\"", path, "\" is not the path of a file"});
  auto data = std::make_shared<detail::inventory_data>();
  if (const detail::maybe_fault wrong = detail::read_inventory(detail::os::absolute(path), *data)) {
    const std::string words =
        detail::cat({"cannot read the device code of ", data->path, ": it ", wrong->detail});
    return detail::failure_ptr(detail::make_failure(
        failure::category::other, to_string(wrong->reason), detail::printable(words)));
  }
  return detail::access::make<code_inventory>(data);
}

CULOAD_API result<code_inventory> try_device_code() {
  return try_device_code(detail::os::module_path(&detail::exiting));
}

CULOAD_API code_verdict code_inventory::judge(const version& capability,
                                              const version& driver_cuda) const {
  return detail::describe(
      detail::weigh(static_cast<const detail::inventory_data&>(*data_), capability, driver_cuda));
}

CULOAD_API std::vector<device> usable_devices() {
  const detail::evidence seen = detail::survey(detail::configured_paths());
  const result<code_inventory> code = try_device_code();
  std::vector<device> usable;
  for (const device& gpu : seen.devices) {
    if (!code || code->judge(gpu.capability, seen.driver.cuda).verdict != verdict::cannot_run)
      usable.push_back(gpu);
  }
  return usable;
}

CULOAD_END
// NOLINTEND(misc-definitions-in-headers)
