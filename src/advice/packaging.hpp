// How packages get onto this machine.
#pragma once

#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/packages/dist_info.hpp>

#include "pins.hpp"

CULOAD_BEGIN_DETAIL

/// The program that installs packages into an environment.
struct installer {
  enum class kind { pip, pip_of_another_python, uv, conda, mamba, micromamba, pixi_pypi, pixi };

  kind program = kind::pip;
  /// The interpreter, the conda prefix, or pixi's workspace. Empty where it is not known.
  string target = {};
  string_view option = {};  ///< One that the environment calls for, such as "--user".
};

/// As far as one library goes.
struct packaging {
  installer for_wheels;
  installer for_conda = {installer::kind::conda};
  vector<pin> pins;             // of every installed package, on the library's wheels
  vector<distribution> wheels;  // those of the library that are installed
  string dpkg_owner;            // of the copy at fault
  string dpkg_toolkit;          // as dpkg_toolkit_suffix
  bool may_be_from_rpm = false;
};

CULOAD_END_DETAIL
