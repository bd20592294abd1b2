// The subcommands. Each prints its output, and returns the exit status.
#pragma once

#include <cuload/cuload.hpp>

#include "exit_status.hpp"
#include "host.hpp"
#include "options.hpp"
#include "which_python.hpp"

namespace cli {

/// find, load and init: each goes one step further than the one before.
exit_status run_find_load_or_init(const options& given, const cuload::search_path& paths);

/// `as_started` is as for run_program.
int run_doctor(const options& given, const chosen_python& python, const variables& as_started);

/// Returns only if the program cannot be started, or on Windows once it has ended. `as_started` has
/// the variables that the command has changed for itself.
int run_program(const options& given, const cuload::search_path& paths,
                const variables& as_started);

exit_status run_archs(const options& given, const cuload::search_path& paths);

exit_status run_stubs(const options& given, const cuload::search_path& paths);

inline cuload::request make_request(const request_options& given) {
  cuload::request request;
  request.cuda(given.cuda).lenient(given.lenient);
  for (const library_argument& library : given.libraries) {
    if (library.file) {
      request.file(library.name, *library.file);
    } else {
      request.need(library.name);
    }
  }
  if (given.binary) request.for_binary(*given.binary);
  if (given.fresh_program) request.fresh_process(*given.fresh_program);
  return request;
}

}  // namespace cli
