// cuload._command: the `cuload` command, searching this interpreter's sys.path.
#include "cli.hpp"
#include "file_names.hpp"
#include "start_state.hpp"

namespace binding {
namespace {

#ifdef _WIN32
constexpr const char* importing_program = "_base_executable";  // a venv's own is only a launcher
#else
constexpr const char* importing_program = "executable";
#endif

/// An attribute of `sys`; empty if Python does not know it.
std::string path_in_sys(const char* name) {
  PyObject* path = PySys_GetObject(name);
  if (!path || !PyUnicode_Check(path)) return {};
  return fs_encode(path);
}

int run(const nb::list& words) {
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

}  // namespace
}  // namespace binding

NB_MODULE(_command, module) {
  module.def("run", &binding::run);
  module.def("restore_start_state", &binding::restore_start_state);
}
