// Asks a loaded library what it is. None of these calls touches a device.
#pragma once

#include <cuload/detail/catalog/names.hpp>

CULOAD_BEGIN_DETAIL

/// A library's exports, under whichever loader opened it.
struct exported {
  void* handle = nullptr;
  void* (*find_symbol)(void*, const char*) = nullptr;

  /// Calls a function that returns a status; -1 where it is absent.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* address = handle ? find_symbol(handle, name) : nullptr;
    return address ? reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) : -1;
  }
};

/// f(MAJOR_VERSION, &part), and likewise for the minor and the patch.
inline version version_by_property(const exported& code, const char* function) {
  int parts[3] = {-1, -1, -1};
  for (int property = 0; property < 3; ++property) {
    if (code.call(function, property, &parts[property]) != 0) return {};
  }
  return version{parts[0], parts[1], parts[2]};
}

inline version version_by_major_and_minor(const exported& code, const char* function) {
  int parts[2] = {-1, -1};
  if (code.call(function, &parts[0], &parts[1]) != 0) return {};
  return version{parts[0], parts[1]};
}

/// 12090 is 12.9.
inline version version_by_cuda_number(const exported& code, const char* function) {
  int number = -1;
  if (code.call(function, &number) != 0) return {};
  return version{number / 1000, number % 1000 / 10};
}

/// 22602 is 2.26.2. Before NCCL 2.9 the minor had one digit.
inline version version_by_nccl_number(const exported& code, const char* function) {
  int number = -1;
  if (code.call(function, &number) != 0) return {};
  const int per_major = number < 10000 ? 1000 : 10000;
  return version{number / per_major, number % per_major / 100, number % 100};
}

/// Unknown where it cannot, or must not, be asked.
inline version reported_version(const library_name& library, const exported& code) {
  using kind = catalog::version_query;
  const catalog::entry& entry = *library.entry;
  if (catalog::cuda_of(library).first_major() < entry.ask_from) return {};
  switch (entry.query) {
    case kind::property: return version_by_property(code, entry.version_function.c_str());
    case kind::major_minor: return version_by_major_and_minor(code, entry.version_function.c_str());
    case kind::cuda_number: return version_by_cuda_number(code, entry.version_function.c_str());
    case kind::nccl_number: return version_by_nccl_number(code, entry.version_function.c_str());
    case kind::none: break;
  }
  return {};
}

/// The CUDA major that a library says it was built for; 0 if it has no way to say.
inline int reported_cuda(const library_name& library, const exported& code) {
  const catalog::packed_text function = library.entry->cuda_function;
  void* address = function.empty() ? nullptr : code.find_symbol(code.handle, function.c_str());
  if (!address) return 0;
  return static_cast<int>(reinterpret_cast<std::size_t (*)()>(address)() / 1000);
}

CULOAD_END_DETAIL
