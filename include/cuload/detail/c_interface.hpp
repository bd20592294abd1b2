// The definitions of the functions in cuload.h, which includes this after their declarations.
#pragma once

#include <cuload/check.hpp>
#include <cuload/detail/os/linkage.hpp>
#include <cuload/module.hpp>

#include "module/last_error_text.hpp"

CULOAD_BEGIN_DETAIL
namespace c_interface {

inline constexpr int failed = -1;

inline std::atomic<int> cuda_major{0};

/// A null pointer is then reported as any other invalid name or path is.
inline string_view text(const char* pointer) { return pointer ? pointer : ""; }

inline const loaded_library& unwrap(const cuload_library* library) {
  return *reinterpret_cast<const loaded_library*>(library);
}

template <class T>
int status_of(const result<T>& outcome) {
  if (outcome) return 0;
  set_last_error(outcome.forward());
  return failed;
}

inline request for_chosen_cuda() {
  request asked;
  if (const int cuda = cuda_major.load(); cuda != 0) asked.cuda(cuda);
  return asked;
}

/// `path` is null if the library is to be searched for.
CULOAD_THROWS inline const cuload_library* load(const char* name, const char* path) {
  return without_throwing<const cuload_library*>(nullptr, [&]() -> const cuload_library* {
    const arena_scope scope;
    request asked = for_chosen_cuda();
    if (path) {
      asked.file(text(name), path);
    } else {
      asked.need(text(name));
    }
    const result<const loaded_library*> loaded = load_item(to_query(access::data(asked)));
    if (status_of(loaded) != 0) return nullptr;
    return reinterpret_cast<const cuload_library*>(*loaded);
  });
}

/// A result that C may keep. `directories` points into `info`.
struct found_file {
  std::shared_ptr<const file_info> info;
  std::vector<const char*> directories;
};

inline published<found_file> found_files;

inline const found_file& keep(const file_info& info) {
  for (const auto* node = found_files.first(); node; node = node->next) {
    const file_info& kept = *node->value.info;
    if (kept.path == info.path && kept.include_directories == info.include_directories)
      return node->value;
  }
  found_file added = {std::shared_ptr<const file_info>(new file_info(info)), {}};
  for (const std::string& directory : added.info->include_directories)
    added.directories.push_back(directory.c_str());
  added.directories.push_back(nullptr);
  return found_files.add(std::move(added)).value;
}

CULOAD_THROWS inline const found_file* find_file(const char* name) {
  return without_throwing<const found_file*>(nullptr, [&]() -> const found_file* {
    const arena_scope scope;
    const result<plan> planned =
        resolver{configured_paths()}.try_resolve(for_chosen_cuda().need(text(name)));
    if (status_of(planned) != 0) return nullptr;
    if (planned->files().empty()) {
      set_last_error(
          invalid_request(problem(problem_kind::library_is_no_file)
                              .saying("\"{found}\" is a shared library. Give it to cuload_load")
                              .with_found(text(name))));
      return nullptr;
    }
    for (const std::string& warning : planned->warnings()) log_warning(warning);
    return &keep(planned->files().front());
  });
}

/// A null library comes from a load that failed, whose message says more than a new one could.
inline void report_null_library() {
  const arena_scope scope;
  if (!this_thread_error().record)
    set_last_error(invalid_request(
        problem(problem_kind::null_library)
            .saying("the library is a null pointer. Pass what cuload_load has returned")));
}

}  // namespace c_interface

// NOLINTBEGIN(misc-definitions-in-headers): each is inline, or one file compiles this
extern "C" {

CULOAD_DETAIL_ALWAYS_EMITTED const cuload_library* cuload_load(const char* name_and_constraint) {
  return c_interface::load(name_and_constraint, nullptr);
}

CULOAD_DETAIL_ALWAYS_EMITTED const cuload_library* cuload_load_file(const char* name_and_constraint,
                                                                    const char* path) {
  return c_interface::load(name_and_constraint, path ? path : "");
}

CULOAD_DETAIL_ALWAYS_EMITTED int cuload_preload_for(const char* path) {
  return without_throwing(c_interface::failed, [&] {
    return c_interface::status_of(
        try_preload_for(c_interface::text(path), c_interface::for_chosen_cuda()));
  });
}

CULOAD_DETAIL_ALWAYS_EMITTED void* cuload_symbol(const cuload_library* library, const char* name) {
  return without_throwing<void*>(nullptr, [&]() -> void* {
    if (!library) {
      c_interface::report_null_library();
      return nullptr;
    }
    const arena_scope scope;
    const char* symbol = name ? name : "";
    void* address = find_function(c_interface::unwrap(library), symbol);
    if (!address) set_last_error(missing_function(c_interface::unwrap(library), symbol));
    return address;
  });
}

CULOAD_DETAIL_ALWAYS_EMITTED const char* cuload_library_path(const cuload_library* library) {
  return library ? c_interface::unwrap(library).path().c_str() : "";
}

CULOAD_DETAIL_ALWAYS_EMITTED int cuload_library_version(const cuload_library* library, int part) {
  if (!library || part < 0) return -1;
  return c_interface::unwrap(library).version()[static_cast<std::size_t>(part)];
}

CULOAD_DETAIL_ALWAYS_EMITTED const char* cuload_find_file(const char* name_and_constraint) {
  const c_interface::found_file* found = c_interface::find_file(name_and_constraint);
  return found ? found->info->path.c_str() : nullptr;
}

CULOAD_DETAIL_ALWAYS_EMITTED const char* const* cuload_include_directories(const char* header) {
  const c_interface::found_file* found = c_interface::find_file(header);
  return found ? found->directories.data() : nullptr;
}

CULOAD_DETAIL_ALWAYS_EMITTED int cuload_check_create(const cuload_library* library, int status,
                                                     int device) {
  if (status == 0) return 0;
  return without_throwing(c_interface::failed, [&] {
    if (!library) {
      c_interface::report_null_library();
      return c_interface::failed;
    }
    const loaded_library& loaded = c_interface::unwrap(library);
    tag_info tag;
    tag.name = loaded.name();
    tag.built_with = loaded.version();
    set_last_error(create_failure(tag, status, device));
    return c_interface::failed;
  });
}

CULOAD_DETAIL_ALWAYS_EMITTED void cuload_set_cuda(int cuda_major) {
  c_interface::cuda_major.store(cuda_major);
}

CULOAD_DETAIL_ALWAYS_EMITTED int cuload_prepend_directory(const char* directory) {
  return without_throwing(c_interface::failed, [&] {
    return c_interface::status_of(
        set_paths(search_path(configured_paths()).prepend(c_interface::text(directory))));
  });
}

CULOAD_DETAIL_ALWAYS_EMITTED int cuload_prepend_site_packages(const char* directory) {
  return without_throwing(c_interface::failed, [&] {
    const string_view site = c_interface::text(directory);
    return c_interface::status_of(
        set_paths(search_path(configured_paths()).prepend_site_packages(site)));
  });
}

CULOAD_DETAIL_ALWAYS_EMITTED int cuload_clear_search_path() {
  return without_throwing(c_interface::failed,
                          [] { return c_interface::status_of(set_paths({})); });
}

CULOAD_DETAIL_ALWAYS_EMITTED int cuload_set_logger(cuload_logger callback, void* context) {
  static_assert(static_cast<int>(log_level::warning) == CULOAD_LOG_WARNING &&
                static_cast<int>(log_level::error) == CULOAD_LOG_ERROR);
  return without_throwing(c_interface::failed, [&] {
    const auto forward = [callback, context](const log_record& record) {
      callback(static_cast<cuload_log_level>(record.level), record.message.c_str(), context);
    };
    set_logger(callback ? logger(forward) : logger());
    return 0;
  });
}

CULOAD_DETAIL_ALWAYS_EMITTED int cuload_set_error_note(const char* text) {
  return without_throwing(c_interface::failed, [&] {
    set_error_note(c_interface::text(text));
    return 0;
  });
}

CULOAD_DETAIL_ALWAYS_EMITTED const char* cuload_last_error() { return this_thread_error().message; }

CULOAD_DETAIL_ALWAYS_EMITTED const char* cuload_last_cause() { return this_thread_error().cause; }

}  // extern "C"
// NOLINTEND(misc-definitions-in-headers)

CULOAD_END_DETAIL
