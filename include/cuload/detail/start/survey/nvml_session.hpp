// Calls to NVML.
#pragma once

#include <cuload/detail/load/confirm.hpp>

#include "nvidia_api.hpp"

CULOAD_BEGIN_DETAIL

/// Bounds the work, whatever count a driver reports.
inline constexpr int most_devices = 1024;

/// NVML, started for as long as this lives. It counts its users, and has to be started again in a
/// forked child.
class nvml_session {
 public:
  explicit nvml_session(const exported& code) : code_(code), status_(code.call("nvmlInit_v2")) {}
  nvml_session(const nvml_session&) = delete;
  nvml_session& operator=(const nvml_session&) = delete;
  ~nvml_session() {
    if (status_ == nv::success) code_.call("nvmlShutdown");
  }

  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] const exported& code() const { return code_; }

  /// Returns whether it succeeded. Nothing is called if NVML did not start.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    return status_ == nv::success && code_.call(name, arguments...) == nv::success;
  }

 private:
  exported code_;
  int status_;
};

/// The size of NVML's buffers for a name or a version.
inline constexpr unsigned nvml_text_size = 96;

/// For the functions that take a device, a buffer and its size. Empty if it cannot be read.
inline string read_nvml_text(const nvml_session& nvml, const char* function, void* device) {
  char text[nvml_text_size + 1] = {};
  if (!nvml.call(function, device, &text[0], nvml_text_size)) return {};
  return text;
}

CULOAD_END_DETAIL
