// The `cuload` command, searching this interpreter's sys.path.
#pragma once

#include "cli.hpp"
#include "file_names.hpp"
#include "start_state.hpp"

namespace binding {

#ifdef _WIN32
inline constexpr const char* importing_program =
    "_base_executable";  // a venv's own is only a launcher
#else
inline constexpr const char* importing_program = "executable";
#endif

/// An attribute of `sys`; empty if Python does not know it.
inline std::string path_in_sys(const char* name) {
  PyObject* path = PySys_GetObject(name);
  if (!path || !PyUnicode_Check(path)) return {};
  return fs_encode(path);
}

inline int run_command(const nb::list& words) {
  std::vector<std::string> arguments;
  for (const nb::handle word : words) arguments.push_back(fs_encode(word));
  cli::interpreter own;
  own.sys_path = sys_path();
  own.executable = path_in_sys(importing_program);
  own.launcher = path_in_sys("executable");
  own.ignores_variables =
      nb::cast<int>(nb::handle(PySys_GetObject("flags")).attr("ignore_environment")) != 0;
  const nb::gil_scoped_release unlocked;
  return cli::run(arguments, own);
}

inline void define_command(nb::module_& module) {
  module.def("run_command", &run_command);
  module.def("restore_start_state", &restore_start_state);
}

}  // namespace binding
