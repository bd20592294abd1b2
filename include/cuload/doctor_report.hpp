#pragma once

#include <optional>

#include "machine.hpp"
#include "plan.hpp"

CULOAD_BEGIN

/// A survey of the machine, for a bug report.
struct doctor_report {
  struct problem {
    std::string cause;  ///< As `failure::cause`.
    std::string text;
    std::string fix;
  };

  /// The libraries of one CUDA major in one place.
  struct install {
    cuload::source source = cuload::source::caller;
    std::string path;
    int cuda = 0;  ///< 0 where nothing tells.
    std::vector<library_info> libraries;
  };

  std::vector<problem> problems;  ///< The gravest first.
  driver_info driver;
  std::vector<device> devices;
  std::vector<install> installs;
  std::optional<plan> chosen;       ///< What a load would take; empty if no set fits.
  std::vector<rejection> rejected;  ///< The broken files that the survey met.
  std::vector<std::string> conflicts;
  std::string text;  ///< All of it, on about one screen.
};

CULOAD_END
