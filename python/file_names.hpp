// File names between Python and C++. They are bytes on Linux, and need not be UTF-8.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

namespace binding {

namespace nb = nanobind;

/// Takes over what a function of Python's C API returned, or throws what it raised.
inline nb::object checked(PyObject* made) {
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

/// From str, bytes or os.PathLike.
inline std::string encoded(nb::handle path) {
  PyObject* made = nullptr;
  if (!PyUnicode_FSConverter(path.ptr(), &made)) throw nb::python_error();
  const auto bytes = nb::steal<nb::bytes>(made);
  return {bytes.c_str(), bytes.size()};
}

inline nb::object decoded(const std::string& text) {
  return checked(
      PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

/// The folders of sys.path as it is now. Like `import`, this passes over what names no folder.
inline std::vector<std::string> sys_path() {
  std::vector<std::string> folders;
  const nb::object list = nb::borrow(PySys_GetObject("path"));
  if (!list.is_valid()) return folders;
  for (const nb::handle entry : list) {
    try {
      folders.push_back(encoded(entry));
    } catch (const nb::python_error& problem) {
      if (!problem.matches(PyExc_TypeError) && !problem.matches(PyExc_ValueError)) throw;
    }
  }
  return folders;
}

}  // namespace binding
