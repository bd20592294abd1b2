// The GPUs, and the code that a file holds for them. Any thread may call these.
#pragma once

#include "device_code.hpp"
#include "doctor_report.hpp"
#include "module.hpp"

CULOAD_BEGIN

/// The driver and its devices.
struct gpu_survey {
  driver_info driver;
  std::vector<device> devices;  ///< In CUDA's order.
};

/// Asks the driver and NVML on `paths`. It calls cuInit, so call it after any fork; it makes no
/// context. Fails with `init_error`, which says why, where no device can be used.
CULOAD_API result<gpu_survey> try_survey(const search_path& paths);

/// The same on this module's search path. Empty where no device can be used.
CULOAD_API std::vector<device> devices();

/// The devices whose name has these words, in any case: "quadro gp100" finds "NVIDIA Quadro GP100",
/// "NVIDIA P600" finds "Quadro P600", and "P600" does not find "Quadro P6000". A whole name
/// finds only its own: "GeForce RTX 3080" leaves out a "GeForce RTX 3080 Ti" beside it.
CULOAD_API std::vector<device> find_devices(std::string_view name);

/// Reads the device code of an ELF or PE file, an archive, a fat binary or a cubin. It needs no
/// GPU, toolkit or driver. Fails with `error` if the file is unreadable, damaged or of another
/// kind.
CULOAD_API result<code_inventory> try_device_code(const detail::path_text& path);
CULOAD_HIDDEN CULOAD_THROWS inline code_inventory device_code(const detail::path_text& path) {
  return try_device_code(path).value();
}

/// The same for the module that calls it.
CULOAD_API result<code_inventory> try_device_code();
CULOAD_HIDDEN CULOAD_THROWS inline code_inventory device_code() {
  return try_device_code().value();
}

/// Those of `devices()` that this module's kernels are not known to fail on: every verdict but
/// `cannot_run`. It never fails.
CULOAD_API std::vector<device> usable_devices();

/// Surveys the machine. It loads the driver and NVML, if `ask_driver` is set, and only reads every
/// other library. With an empty request it plans the main libraries that it finds. Fails, with
/// `error`, only if the request makes no sense.
CULOAD_API result<doctor_report> try_doctor(const search_path& paths, const request& asked = {},
                                            bool ask_driver = true);

CULOAD_END
