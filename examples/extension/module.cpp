// The Python module: where its libraries are found, and how its failures are raised.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cuload/cusolver.hpp>

#include "fit.hpp"

namespace nb = nanobind;

namespace {

std::vector<std::filesystem::path> sys_path() {
  std::vector<std::filesystem::path> directories;
  for (const nb::handle entry : nb::module_::import_("sys").attr("path")) {
    std::filesystem::path directory;
    if (nb::try_cast(entry, directory)) directories.push_back(directory);
  }
  return directories;
}

/// Raises cuload's errors as `type`, with the cause and the free memory for code to decide by.
void translate(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const cuload::error& error) {
    const cuload::failure& failure = error.details();
    const nb::object exception = nb::handle(static_cast<PyObject*>(type))(error.what());
    exception.attr("cause") =
        failure.diagnosis ? to_string(failure.diagnosis->cause) : failure.cause;
    exception.attr("free_memory") = failure.memory ? failure.memory->free : std::nullopt;
    PyErr_SetObject(static_cast<PyObject*>(type), exception.ptr());
  }
}

std::optional<std::string> why_unavailable() {
  try {
    start();
  } catch (const cuload::error& error) {
    return error.what();
  }
  if (cuload::usable_devices().empty()) return "this build has no code for any GPU here";
  return std::nullopt;
}

}  // namespace

NB_MODULE(ridge, module) {
  cuload::set_error_note("in ridge " RIDGE_VERSION);
  // It fails only once the libraries are loaded, as in a second import, when it does not matter.
  static_cast<void>(
      cuload::try_configure(cuload::search_path::defaults().prepend_site_packages(sys_path())));
  // A broken install fails the import. A machine with no GPU does not.
  const auto loaded =
      cuload::try_load(cuload::request{}.need<cuload::cublas>().need<cuload::cusolver>());
  if (!loaded) throw nb::import_error(loaded.error().what());

  PyObject* cuda_error = PyErr_NewException("ridge.CudaError", PyExc_RuntimeError, nullptr);
  module.attr("CudaError") = nb::handle(cuda_error);
  nb::register_exception_translator(translate, cuda_error);

  const nb::call_guard<nb::gil_scoped_release> unlocked;
  module.def("fit", &fit, nb::arg("x"), nb::arg("y"), nb::arg("penalty") = 1.0, unlocked);
  module.def("why_unavailable", &why_unavailable, unlocked, "None if the GPU can be used.");
  module.def(
      "is_available", [] { return !why_unavailable(); }, unlocked);
}
