// Loaded libraries. Any module and thread may use one, while the module that loaded it is loaded.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "detail/base/access.hpp"
#include "records.hpp"
#include "search_path.hpp"

CULOAD_BEGIN
namespace detail {

/// What the libraries of one load share.
struct load_summary {
  int cuda = 0;
  std::vector<std::string> warnings;
  std::shared_ptr<const search_path>
      paths;  // for a later diagnosis, which has to find the same driver
  void* (*find_symbol)(void* handle, const char* name) = nullptr;
  bool lenient = false;
  std::vector<file_info> files;
};

struct library_record {
  library_info info;
  void* handle = nullptr;
  std::shared_ptr<const load_summary> load;
};

}  // namespace detail

/// One loaded library. Immutable, and cheap to copy.
class loaded_library {
 public:
  [[nodiscard]] const library_info& info() const noexcept { return data_->info; }
  [[nodiscard]] const std::string& name() const noexcept { return info().name; }
  [[nodiscard]] const std::string& path() const noexcept { return info().path; }
  [[nodiscard]] const std::string& soname() const noexcept { return info().soname; }
  /// As the library itself reports it, where it can be asked.
  [[nodiscard]] const cuload::version& version() const noexcept { return info().version; }
  [[nodiscard]] cuload::source source() const noexcept { return info().source; }
  /// Those of the load that brought it in.
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept {
    return data_->load->warnings;
  }

  /// What dlopen or LoadLibraryExW returned. Do not close it.
  [[nodiscard]] void* native_handle() const noexcept { return data_->handle; }

  /// The address of an export; null where it is absent. CULOAD_FN_IN gives it its type.
  [[nodiscard]] void* symbol(const char* name) const {
    return data_->load->find_symbol(data_->handle, name);
  }

 private:
  friend detail::access;
  explicit loaded_library(std::shared_ptr<const detail::library_record> data)
      : data_(std::move(data)) {}
  std::shared_ptr<const detail::library_record> data_;
};

/// A loaded library that is known to suit the headers of `Tag`.
template <class Tag>
class library : public loaded_library {
  friend detail::access;
  explicit library(const loaded_library& loaded) : loaded_library(loaded) {}
};

CULOAD_END
