// Asks a loaded library what it is.
#pragma once

#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/catalog/releases.hpp>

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

/// Unknown where it cannot, or must not, be asked. None of these calls touches a device.
inline version reported_version(const library_name& library, const exported& code) {
  const catalog::entry* row = library.entry;
  const cuda_range cuda = catalog::cuda_of(library);
  if (cuda.first / 100 < row->ask_from) return {};
  int parts[3] = {-1, -1, -1};
  switch (row->query) {
    case catalog::version_query::property:
      for (int i = 0; i < 3; ++i) {
        if (code.call(row->version_function, i, &parts[i]) != 0) return {};
      }
      return version{parts[0], parts[1], parts[2]};
    case catalog::version_query::major_minor:
      return code.call(row->version_function, &parts[0], &parts[1]) == 0
                 ? version{parts[0], parts[1]}
                 : version{};
    case catalog::version_query::cuda_number:
      return code.call(row->version_function, &parts[0]) == 0
                 ? version{parts[0] / 1000, parts[0] % 1000 / 10}
                 : version{};
    case catalog::version_query::nccl_number: {
      if (code.call(row->version_function, &parts[0]) != 0) return {};
      const int unit = parts[0] < 10000 ? 1000 : 10000;
      return version{parts[0] / unit, parts[0] % unit / 100, parts[0] % 100};
    }
    case catalog::version_query::none: break;
  }
  return {};
}

/// The CUDA major that cuDNN says it was built for; 0 for any other library.
inline int reported_cuda(const library_name& library, const exported& code) {
  void* address =
      library.name == "cudnn" ? code.find_symbol(code.handle, "cudnnGetCudartVersion") : nullptr;
  return address ? static_cast<int>(reinterpret_cast<std::size_t (*)()>(address)() / 1000) : 0;
}

CULOAD_END_DETAIL
