// The package's Python types, and the conversions from C++ to them.
#pragma once

#include <cuload/cuload.hpp>
#include <initializer_list>

#include "file_names.hpp"
#include "library_set.hpp"

namespace binding {

// Created at import, and never freed.
inline nb::handle library_type;
inline nb::handle file_type;
inline nb::handle rejection_type;
inline nb::handle error_type;
inline nb::handle load_error_type;

inline nb::object to_python(const std::string& text) { return fs_decode(text); }

inline nb::object to_python(const cuload::version& version) {
  if (!version.known()) return nb::none();
  return to_python(version.str());
}

inline nb::object handle_to_python(void* handle) {
  if (!handle) return nb::none();
  return steal_or_throw(PyLong_FromVoidPtr(handle));
}

inline nb::object to_python(const chosen_library& chosen) {
  const cuload::library_info& library = chosen.info;
  return library_type(nb::make_tuple(to_python(library.name), to_python(library.path),
                                     to_python(library.soname), to_python(library.version),
                                     to_string(library.source), handle_to_python(chosen.handle)));
}

inline nb::object to_python(const cuload::file_info& file) {
  nb::list directories;
  for (const std::string& directory : file.include_directories) {
    directories.append(to_python(directory));
  }
  return file_type(nb::make_tuple(to_python(file.name), to_string(file.kind), to_python(file.path),
                                  to_python(file.version), to_string(file.source),
                                  nb::tuple(directories)));
}

inline nb::object to_python(const cuload::rejection& rejection) {
  return rejection_type(nb::make_tuple(to_python(rejection.name), to_python(rejection.path),
                                       to_python(rejection.version), to_string(rejection.source),
                                       to_string(rejection.reason), to_python(rejection.detail)));
}

template <class Item>
nb::list to_python(const std::vector<Item>& items) {
  nb::list list;
  for (const Item& item : items) list.append(to_python(item));
  return list;
}

[[noreturn]] inline void raise_failure(const cuload::failure& failure) {
  const bool is_load_error = failure.kind == cuload::failure::category::load;
  const nb::handle type = is_load_error ? load_error_type : error_type;
  const nb::object exception = type(to_python(failure.message));
  exception.attr("cause") = to_python(failure.cause);
  if (is_load_error) exception.attr("rejected") = to_python(failure.rejected);
  PyErr_SetObject(type.ptr(), exception.ptr());
  throw nb::python_error();
}

/// A named tuple, without the cost of importing `collections`. The strings must be literals.
/// An attribute is read by its name only, so it changes neither unpacking nor equality.
inline nb::handle new_record_type(const char* name, const char* doc,
                                  std::initializer_list<const char*> field_names,
                                  std::initializer_list<const char*> attribute_names = {}) {
  // Python copies the array, which must end with a null name.
  std::vector<PyStructSequence_Field> fields;
  for (const char* field_name : field_names) fields.push_back({field_name, nullptr});
  for (const char* attribute : attribute_names) fields.push_back({attribute, nullptr});
  fields.push_back({nullptr, nullptr});
  PyStructSequence_Desc description{name, doc, fields.data(), static_cast<int>(field_names.size())};
  PyTypeObject* type = PyStructSequence_NewType(&description);
  return steal_or_throw(reinterpret_cast<PyObject*>(type)).release();
}

inline nb::handle new_exception_type(const char* name, const char* doc, nb::handle base) {
  return steal_or_throw(PyErr_NewExceptionWithDoc(name, doc, base.ptr(), nullptr)).release();
}

inline void define_records(nb::module_& module) {
  library_type = new_record_type("cuload.Library", "A chosen file.",
                                 {"name", "path", "soname", "version", "source"}, {"handle"});
  file_type = new_record_type("cuload.File", "A tool, bitcode, a header or a static library.",
                              {"name", "kind", "path", "version", "source", "include_directories"});
  rejection_type = new_record_type("cuload.Rejection", "A file that was refused, and why.",
                                   {"name", "path", "version", "source", "reason", "detail"});
  module.attr("Library") = library_type;
  module.attr("File") = file_type;
  module.attr("Rejection") = rejection_type;
}

inline void define_exceptions(nb::module_& module) {
  error_type = new_exception_type(
      "cuload.Error", "The base of cuload's errors. It is raised itself for an invalid request.",
      PyExc_RuntimeError);
  load_error_type = new_exception_type(
      "cuload.LoadError", "No compatible set was found, or it could not be loaded.", error_type);
  module.attr("Error") = error_type;
  module.attr("LoadError") = load_error_type;
}

/// By name in any case, or by exact SONAME. Null if the set has no such library.
inline const chosen_library* find_library(const library_set& set, const nb::str& key) {
  const auto lower_case_key = nb::borrow<nb::str>(key.attr("lower")());
  for (const chosen_library& chosen : set.libraries) {
    const cuload::library_info& library = chosen.info;
    if (library.name == lower_case_key.c_str() || library.soname == key.c_str()) return &chosen;
  }
  return nullptr;
}

inline bool has_library(const library_set& set, const nb::str& key) {
  return find_library(set, key) != nullptr;
}

inline nb::object get_library(const library_set& set, const nb::str& key) {
  const chosen_library* library = find_library(set, key);
  if (!library) throw nb::key_error(key.c_str());
  return to_python(*library);
}

inline nb::object get_file(const library_set& set, const nb::str& name) {
  const std::string encoded = fs_encode(name);
  for (const cuload::file_info& file : set.files) {
    if (file.name == encoded) return to_python(file);
  }
  return nb::none();
}

/// By its length alone, a set that has only files would be false.
inline bool has_anything(const library_set& set) {
  return !set.libraries.empty() || !set.files.empty();
}

inline nb::object get_cuda(const library_set& set) {
  if (set.cuda == 0) return nb::none();
  return nb::cast(set.cuda);
}

inline nb::str represent(const library_set& set) {
  if (set.files.empty()) return nb::str("LibrarySet({})").format(to_python(set.libraries));
  return nb::str("LibrarySet({}, files={})").format(to_python(set.libraries), to_python(set.files));
}

inline void define_library_set(nb::module_& module) {
  nb::class_<library_set>(module, "LibrarySet", "Compatible libraries, in load order.")
      .def_prop_ro("cuda", &get_cuda)
      .def_prop_ro("libraries", [](const library_set& set) { return to_python(set.libraries); })
      .def_prop_ro("files", [](const library_set& set) { return to_python(set.files); })
      .def_prop_ro("rejected", [](const library_set& set) { return to_python(set.rejected); })
      .def_prop_ro("warnings", [](const library_set& set) { return to_python(set.warnings); })
      .def("file", &get_file, "One of `files`, by the name in the request; None if there is none.")
      .def("__bool__", &has_anything)
      .def("__len__", [](const library_set& set) { return set.libraries.size(); })
      .def("__iter__", [](const library_set& set) { return nb::iter(to_python(set.libraries)); })
      .def("__contains__", &has_library)
      .def("__getitem__", &get_library)
      .def("__repr__", &represent);
}

}  // namespace binding
