// What `try_doctor` returns, as plain data. Nothing here fails.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine.hpp"
#include "plan.hpp"

CULOAD_BEGIN

/// A survey of the machine, for a bug report.
struct doctor_report {
  /// Something that would make a load or a call fail.
  struct problem {
    std::string cause;  ///< As `failure::cause`.
    std::string text;
    std::string fix;  ///< Empty where none is known.
  };

  /// The libraries of one CUDA major in one search location.
  struct install {
    cuload::source source = cuload::source::caller;
    std::string path;
    int cuda = 0;  ///< 0 where it is not known.
    std::vector<library_info> libraries;
  };

  std::vector<problem> problems;  ///< The gravest first.
  driver_info driver;
  std::vector<device> devices;
  std::vector<install> installs;
  std::optional<plan> chosen;          ///< What a load would take; empty if no set is compatible.
  std::vector<rejection> rejected;     ///< The broken files that the survey met.
  std::vector<std::string> conflicts;  ///< Copies and releases that may be mixed up.
  std::string text;                    ///< All of it, on about one screen.
};

CULOAD_END
