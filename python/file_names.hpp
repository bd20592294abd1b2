// File names between Python and C++. They are bytes on Linux, and need not be UTF-8.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

namespace binding {

namespace nb = nanobind;

/// Takes over the new reference that a function of Python's C API returned, or throws what it
/// raised.
inline nb::object steal_or_throw(PyObject* reference) {
  if (!reference) throw nb::python_error();
  return nb::steal(reference);
}

/// As os.fsencode: from str, bytes or os.PathLike.
inline std::string fs_encode(nb::handle path) {
  PyObject* converted = nullptr;
  if (!PyUnicode_FSConverter(path.ptr(), &converted)) throw nb::python_error();
  const auto bytes = nb::steal<nb::bytes>(converted);
  return {bytes.c_str(), bytes.size()};
}

/// As os.fsdecode.
inline nb::object fs_decode(const std::string& text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  return steal_or_throw(PyUnicode_DecodeFSDefaultAndSize(text.data(), size));
}

/// The directories of sys.path as it is now. Like `import`, this skips an entry that is no path.
inline std::vector<std::string> sys_path() {
  std::vector<std::string> directories;
  const nb::object entries = nb::borrow(PySys_GetObject("path"));
  if (!entries.is_valid()) return directories;
  for (const nb::handle entry : entries) {
    try {
      directories.push_back(fs_encode(entry));
    } catch (const nb::python_error& error) {
      const bool is_no_path = error.matches(PyExc_TypeError) || error.matches(PyExc_ValueError);
      if (!is_no_path) throw;
    }
  }
  return directories;
}

}  // namespace binding
