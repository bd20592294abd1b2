// cuload._command: the `cuload` command, searching this interpreter's sys.path.
#include "cli.hpp"
#include "file_names.hpp"

NB_MODULE(_command, module) {
  namespace nb = nanobind;
  module.def("run", [](const nb::list& words) {
    std::vector<std::string> arguments;
    for (const nb::handle word : words) arguments.push_back(binding::encoded(word));
    const std::vector<std::string> folders = binding::sys_path();
    const nb::gil_scoped_release unlocked;
    return cli::run(std::move(arguments), folders);
  });
}
