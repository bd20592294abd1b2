// cuload._core: find, load, preload_for and the command. src/cuload/_core.pyi has their types.
#include <cuload/cuload.hpp>

#include "command.hpp"
#include "file_names.hpp"
#include "library_set.hpp"
#include "types.hpp"

namespace binding {
namespace {

/// One path or name stands for a list of one; otherwise a str would be taken letter by letter.
std::vector<std::string> fs_encode_each(nb::handle values) {
  const bool is_one_value = nb::isinstance<nb::str>(values) || nb::isinstance<nb::bytes>(values) ||
                            nb::hasattr(values, "__fspath__");
  if (is_one_value) return {fs_encode(values)};
  std::vector<std::string> encoded;
  for (const nb::handle value : values) encoded.push_back(fs_encode(value));
  return encoded;
}

std::string cuda_release(nb::handle cuda) {
  // A float is refused because 12.10 would be 12.1.
  if (!nb::isinstance<nb::str>(cuda) && !nb::isinstance<nb::int_>(cuda)) {
    throw nb::type_error("cuda must be an int or a str, such as 12 or \"12.9\"");
  }
  return fs_encode(nb::str(cuda));
}

cuload::request make_request(const nb::args& names, nb::handle cuda, nb::handle optional) {
  cuload::request request;
  if (!cuda.is_none()) request.cuda(cuda_release(cuda));
  for (const nb::handle name : names) {
    if (!nb::isinstance<nb::str>(name)) throw nb::type_error("a library's name must be a str");
    request.need(fs_encode(name));
  }
  for (const std::string& name : fs_encode_each(optional)) request.want(name);
  return request;
}

cuload::search_path make_search_path(nb::handle paths) {
  cuload::search_path named;
  for (const std::string& directory : fs_encode_each(paths)) named.append(directory);
  // Python has applied its own rules, and sys.path has the user's site if it counts.
  cuload::search_path defaults = cuload::search_path::defaults().remove(cuload::source::user_site);
  return defaults.prepend_site_packages(sys_path()).prepend(named);
}

/// Runs `find_set` or `load_set` with the GIL released, and raises its failure.
template <class Operation>
library_set run_without_gil(Operation operation, const cuload::request& request, nb::handle paths) {
  const cuload::search_path searched = make_search_path(paths);
  cuload::result<library_set> set = [&]() -> cuload::result<library_set> {
    const nb::gil_scoped_release unlocked;
    const cuload::result<cuload::request> expanded = cuload::try_expand(searched, request);
    if (!expanded) return expanded.forward();
    return operation(cuload::resolver{searched}, *expanded);
  }();
  if (!set) raise_failure(set.error());
  return std::move(*set);
}

library_set find(const nb::args& names, nb::handle cuda, nb::handle optional, nb::handle paths,
                 bool lenient, nb::handle binary) {
  cuload::request request = make_request(names, cuda, optional);
  request.lenient(lenient);
  if (!binary.is_none()) request.for_binary(fs_encode(binary));
  return run_without_gil(find_set, request, paths);
}

library_set load(const nb::args& names, nb::handle cuda, nb::handle optional, nb::handle paths,
                 bool lenient, bool global) {
  cuload::request request = make_request(names, cuda, optional);
  request.lenient(lenient).global(global);
  return run_without_gil(load_set, request, paths);
}

library_set preload_for(nb::handle path, const nb::args& names, nb::handle cuda,
                        nb::handle optional, nb::handle paths, bool lenient, bool global) {
  cuload::request request = make_request(names, cuda, optional);
  request.lenient(lenient).global(global).for_binary(fs_encode(path));
  return run_without_gil(load_set, request, paths);
}

void define_functions(nb::module_& module) {
  const nb::arg names("names");
  const auto cuda = nb::arg("cuda") = nb::none();
  const auto optional = nb::arg("optional") = nb::tuple();
  const auto paths = nb::arg("paths") = nb::tuple();
  const auto lenient = nb::arg("lenient") = false;
  const auto binary = nb::arg("binary") = nb::none();
  const auto global = nb::arg("global_") = false;

  module.def("find", &find, names, cuda, optional, paths, lenient, binary,
             "Choose compatible libraries, and run none of their code.");
  module.def("load", &load, names, cuda, optional, paths, lenient, global,
             "Load libraries, with their dependencies.");
  module.def(
      "preload_for", &preload_for, nb::arg("path"), names, cuda, optional, paths, lenient, global,
      "Load the CUDA libraries that a package, a directory or a file needs, but not that itself.");
}

}  // namespace
}  // namespace binding

NB_MODULE(_core, module) {
  const cuload::version version{CULOAD_VERSION_MAJOR, CULOAD_VERSION_MINOR, CULOAD_VERSION_PATCH};
  module.attr("__version__") = binding::to_python(version);
  binding::define_records(module);
  binding::define_exceptions(module);
  binding::define_library_set(module);
  binding::define_functions(module);
  binding::define_command(module);
}
