// cuload._command: the `cuload` command, searching this interpreter's sys.path.
#include "cli.hpp"
#include "file_names.hpp"

namespace binding {
namespace {

int run(const nb::list& words) {
  std::vector<std::string> arguments;
  for (const nb::handle word : words) arguments.push_back(fs_encode(word));
  const std::vector<std::string> directories = sys_path();
  const nb::gil_scoped_release unlocked;
  return cli::run(arguments, directories);
}

}  // namespace
}  // namespace binding

NB_MODULE(_command, module) { module.def("run", &binding::run); }
