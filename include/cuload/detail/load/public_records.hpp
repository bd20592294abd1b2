// Copies private records into the public ones. Each `fill` writes in place: to move or to assign
// the standard library's types takes several times the code.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <cuload/detail/resolve/resolution.hpp>
#include <cuload/records.hpp>

CULOAD_BEGIN_DETAIL

template <class T>
struct deleter {
  /// Out of line, or shared_ptr would have two copies of the destructor.
  CULOAD_DETAIL_NOINLINE void operator()(T* object) const { delete object; }
};

/// As std::make_shared, which has a static symbol that would keep a module from being unloaded.
template <class T>
std::shared_ptr<T> new_shared() {
  return std::shared_ptr<T>(new T(), deleter<T>());
}

inline void fill(std::string& out, const string& text) { out.assign(text.c_str(), text.size()); }

inline void fill(library_info& out, const found_library& library) {
  fill(out.name, library.name);
  fill(out.path, library.path);
  fill(out.soname, library.soname);
  out.version = library.version;
  out.source = library.source;
}

template <class Public, class Records>
void fill_each(std::vector<Public>& out, const Records& records) {
  std::vector<Public>(records.size()).swap(out);
  Public* next = out.data();
  for (const auto& record : records) fill(*next++, record);
}

inline found_library to_found_library(const library_info& library) {
  return {library.name, library.path, library.soname, library.version, library.source};
}

CULOAD_END_DETAIL
