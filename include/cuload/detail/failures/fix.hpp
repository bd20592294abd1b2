// The one record for "what to do about it". messages/fix_text.hpp turns it into words and commands.
#pragma once

#include <cuload/detail/base/text.hpp>
#include <memory>
#include <utility>

CULOAD_BEGIN_DETAIL

/// The comments list the arguments. One in brackets may be empty.
enum class fix_action {
  // Getting a copy.
  pip_install,            // requirement
  pip_upgrade,            // requirement
  conda_install,          // spec, [CUDA major]
  conda_update,           // spec
  conda_install_toolkit,  // CUDA release
  install_from_archive,   // library, [constraint], [CUDA release]
  upgrade_from_archive,   // library, [constraint], [CUDA release]
  install_over,           // library, [constraint], [CUDA release], directory
  upgrade_over,           // library, [constraint], [CUDA release], directory
  install_provider,       // SONAME
  install_what_is_missing,
  install_driver,
  install_visual_cpp_runtime,

  // Repairing the copy that is there.
  pip_reinstall,          // requirement
  pip_uninstall,          // packages...; then
  conda_reinstall,        // package
  reinstall_library,      // library, directory
  reinstall_directory,    // directory
  make_readable,          // file, directory
  remove_misnamed_file,   // file; then
  remove_stub_directory,  // directory; then
  remove_other_copy,      // library

  // Changing where the search looks.
  name_other_copy,
  restart_with_other_copy,
  add_to_loader_path,  // directory
  correct_variable,    // variable
  unset_variable,      // variable
  check_path,

  // Changing the request or the program.
  request_by_name,        // library, SONAME
  request_other_release,  // library, [constraint]
  request_other_cuda,     // library, [constraint], CUDA release
  request_built_cuda,
  do_without,    // library
  load_earlier,  // library
  resolve_again,
  set_lenient,
  match_headers,

  // Changing the system.
  use_glibc,
  use_newer_system,
  use_newer_system_or_older_library,  // library
  raise_descriptor_limit,
  free_address_space,
};

struct fix {
  CULOAD_COLD explicit fix(fix_action what, std::initializer_list<piece> values = {})
      : action(what) {
    for (const piece& value : values) arguments.push_back(cat({value}));
  }

  fix_action action;
  strings arguments;                ///< Paths, names and versions, unquoted.
  std::shared_ptr<const fix> then;  ///< The step that follows, for an action that has one.

  CULOAD_COLD fix&& followed_by(const fix& next) && {
    then = std::make_shared<const fix>(next);
    return std::move(*this);
  }
};

/// Alternatives, the likeliest first.
using fixes = std::vector<fix>;

CULOAD_END_DETAIL
