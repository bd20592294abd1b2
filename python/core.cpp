// cuload._core: find, load and preload_for. src/cuload/_core.pyi has their types.
#include <algorithm>
#include <cuload/cuload.hpp>

#include "file_names.hpp"

namespace binding {
namespace {

// Made at import, and never freed.
nb::handle error_type, load_error_type, library_type, rejection_type;

/// A named tuple, without the cost of importing `collections`. `fields` ends with a null name.
nb::handle record_type(const char* name, const char* doc, PyStructSequence_Field* fields) {
  PyStructSequence_Desc description{name, doc, fields, 0};
  while (fields[description.n_in_sequence].name) ++description.n_in_sequence;
  return checked(reinterpret_cast<PyObject*>(PyStructSequence_NewType(&description))).release();
}

template <class... Fields>
nb::object record(nb::handle type, const Fields&... fields) {
  return type(nb::make_tuple(fields...));
}

nb::object to_python(const std::string& text) { return decoded(text); }
nb::object to_python(const cuload::version& version) {
  return version.known() ? decoded(version.str()) : nb::none();
}
nb::object to_python(const cuload::library_info& file) {
  return record(library_type, decoded(file.name), decoded(file.path), decoded(file.soname),
                to_python(file.version), to_string(file.source));
}
nb::object to_python(const cuload::rejection& file) {
  return record(rejection_type, decoded(file.name), decoded(file.path), to_python(file.version),
                to_string(file.source), to_string(file.reason), decoded(file.detail));
}
template <class Item>
nb::list to_python(const std::vector<Item>& items) {
  nb::list made;
  for (const Item& item : items) made.append(to_python(item));
  return made;
}

[[noreturn]] void raise(const cuload::failure& failure) {
  const bool of_load = failure.kind == cuload::failure::category::load;
  const nb::handle type = of_load ? load_error_type : error_type;
  const nb::object exception = type(decoded(failure.message));
  exception.attr("cause") = decoded(failure.cause);
  if (of_load) exception.attr("rejected") = to_python(failure.rejected);
  PyErr_SetObject(type.ptr(), exception.ptr());
  throw nb::python_error();
}

struct library_set {
  int cuda = 0;
  std::vector<cuload::library_info> libraries;
  std::vector<cuload::rejection> rejected;
  std::vector<std::string> warnings;

  [[nodiscard]] const cuload::library_info* find(const nb::str& name) const {
    const auto lower = nb::borrow<nb::str>(name.attr("lower")());
    const auto found = std::find_if(libraries.begin(), libraries.end(), [&](const auto& file) {
      return file.name == lower.c_str() || file.soname == name.c_str();
    });
    return found == libraries.end() ? nullptr : &*found;
  }
};

cuload::result<library_set> search(const cuload::resolver& resolver, const cuload::request& asked,
                                   bool load) {
  constexpr int attempts = 4;
  for (int attempt = 1;; ++attempt) {
    const auto plan = resolver.try_resolve(asked);
    if (!plan) return plan.forward();
    if (!load)
      return library_set{plan->cuda(), plan->libraries(), plan->rejected(), plan->warnings()};
    const auto loaded = resolver.try_load(*plan);
    if (loaded) {
      library_set set{loaded->cuda(), {}, plan->rejected(), loaded->warnings()};
      for (const auto& library : loaded->libraries()) set.libraries.push_back(library.info());
      return set;
    }
    // Another thread may have loaded a copy since the plan was made. The next plan builds on it.
    if (loaded.error().cause != "already_loaded" || attempt == attempts) return loaded.forward();
  }
}

/// One value stands for a list of one, or a str would be taken letter by letter.
std::vector<std::string> encoded_list(nb::handle values) {
  if (nb::isinstance<nb::str>(values) || nb::isinstance<nb::bytes>(values) ||
      nb::hasattr(values, "__fspath__")) {
    return {encoded(values)};
  }
  std::vector<std::string> list;
  for (const nb::handle value : values) list.push_back(encoded(value));
  return list;
}

cuload::request request_of(const nb::args& names, nb::handle cuda, nb::handle optional) {
  cuload::request asked;
  if (!cuda.is_none()) {
    if (!nb::isinstance<nb::str>(cuda) && !nb::isinstance<nb::int_>(cuda))
      throw nb::type_error("cuda must be an int or a str, such as 12 or \"12.9\"");
    asked.cuda(encoded(nb::str(cuda)));
  }
  for (const nb::handle name : names) {
    if (!nb::isinstance<nb::str>(name)) throw nb::type_error("a library's name must be a str");
    asked.need(encoded(name));
  }
  for (const std::string& name : encoded_list(optional)) asked.want(name);
  return asked;
}

library_set serve(const cuload::request& asked, nb::handle folders, bool load) {
  cuload::search_path named;
  for (const std::string& folder : encoded_list(folders)) named.append(folder);
  const cuload::resolver resolver{
      cuload::search_path::defaults().prepend_site_packages(sys_path()).prepend(named)};
  auto found = [&] {
    const nb::gil_scoped_release unlocked;
    return search(resolver, asked, load);
  }();
  if (!found) raise(found.error());
  return std::move(*found);
}

void define_records(nb::module_& module) {
  static PyStructSequence_Field library[] = {{"name", nullptr},   {"path", nullptr},
                                             {"soname", nullptr}, {"version", nullptr},
                                             {"source", nullptr}, {nullptr, nullptr}};
  static PyStructSequence_Field rejection[] = {
      {"name", nullptr},   {"path", nullptr},   {"version", nullptr}, {"source", nullptr},
      {"reason", nullptr}, {"detail", nullptr}, {nullptr, nullptr}};
  module.attr("Library") = library_type = record_type("cuload.Library", "A chosen file.", library);
  module.attr("Rejection") = rejection_type =
      record_type("cuload.Rejection", "A file that was passed over, and why.", rejection);
}

void define_errors(nb::module_& module) {
  const auto exception = [](const char* name, const char* doc, nb::handle base) {
    return checked(PyErr_NewExceptionWithDoc(name, doc, base.ptr(), nullptr)).release();
  };
  module.attr("Error") = error_type =
      exception("cuload.Error", "The base of cuload's errors, and a request that makes no sense.",
                PyExc_RuntimeError);
  module.attr("LoadError") = load_error_type = exception(
      "cuload.LoadError", "No fitting set was found, or it could not be loaded.", error_type);
}

void define_set(nb::module_& module) {
  using set = library_set;
  nb::class_<set>(module, "LibrarySet", "Libraries that fit together, in load order.")
      .def_prop_ro("cuda",
                   [](const set& self) -> nb::object {
                     return self.cuda == 0 ? nb::none() : nb::cast(self.cuda);
                   })
      .def_prop_ro("libraries", [](const set& self) { return to_python(self.libraries); })
      .def_prop_ro("rejected", [](const set& self) { return to_python(self.rejected); })
      .def_prop_ro("warnings", [](const set& self) { return to_python(self.warnings); })
      .def("__len__", [](const set& self) { return self.libraries.size(); })
      .def("__iter__", [](const set& self) { return nb::iter(to_python(self.libraries)); })
      .def("__contains__",
           [](const set& self, const nb::str& name) { return self.find(name) != nullptr; })
      .def("__getitem__",
           [](const set& self, const nb::str& name) {
             const cuload::library_info* found = self.find(name);
             if (!found) throw nb::key_error(name.c_str());
             return to_python(*found);
           })
      .def("__repr__", [](const set& self) {
        return nb::str("LibrarySet({})").format(to_python(self.libraries));
      });
}

void define_functions(nb::module_& module) {
  using namespace nb::literals;
  module.def(
      "find",
      [](const nb::args& names, nb::handle cuda, nb::handle optional, nb::handle paths,
         bool lenient, nb::handle binary) {
        cuload::request asked = request_of(names, cuda, optional).lenient(lenient);
        if (!binary.is_none()) asked.for_binary(encoded(binary));
        return serve(asked, paths, false);
      },
      "names"_a, "cuda"_a = nb::none(), "optional"_a = nb::tuple(), "paths"_a = nb::tuple(),
      "lenient"_a = false, "binary"_a = nb::none(),
      "Choose libraries that fit together, and run none of their code.");
  module.def(
      "load",
      [](const nb::args& names, nb::handle cuda, nb::handle optional, nb::handle paths,
         bool lenient, bool global) {
        return serve(request_of(names, cuda, optional).lenient(lenient).global(global), paths,
                     true);
      },
      "names"_a, "cuda"_a = nb::none(), "optional"_a = nb::tuple(), "paths"_a = nb::tuple(),
      "lenient"_a = false, "global_"_a = false, "Load libraries, with all that they need.");
  module.def(
      "preload_for",
      [](nb::handle path, const nb::args& names, nb::handle cuda, nb::handle optional,
         nb::handle paths, bool lenient, bool global) {
        cuload::request asked = request_of(names, cuda, optional).lenient(lenient).global(global);
        return serve(asked.for_binary(encoded(path)), paths, true);
      },
      "path"_a, "names"_a, "cuda"_a = nb::none(), "optional"_a = nb::tuple(),
      "paths"_a = nb::tuple(), "lenient"_a = false, "global_"_a = false,
      "Load the CUDA libraries that the file at `path` needs, however deep; not that file.");
}

}  // namespace
}  // namespace binding

NB_MODULE(_core, module) {
  module.attr("__version__") = binding::to_python(
      cuload::version{CULOAD_VERSION_MAJOR, CULOAD_VERSION_MINOR, CULOAD_VERSION_PATCH});
  binding::define_records(module);
  binding::define_errors(module);
  binding::define_set(module);
  binding::define_functions(module);
}
