// The request whose plan is the set that cuload would choose for a program.
#pragma once

#include <cuload/detail/preload/framework_walk.hpp>
#include <cuload/detail/resolve/resolve.hpp>

#include "find_programs.hpp"
#include "predict.hpp"

CULOAD_BEGIN_DETAIL

/// The file that a search should start from: the largest whose other dependencies are in order.
inline const library_file* main_file_of(simulation& world, const program& user) {
  if (user.is_one_file) return user.files.front();
  for (library_file* file : user.framework ? user.files : files_to_load(user)) {
    if (file->error) continue;
    if (user.framework) return file;
    const process_view nothing_loaded = {{}, {}, world.environment};
    search_context search(world.paths, nothing_loaded, file->path);
    if (!needs_of_binary(search, search.files.open(file->path)).error) return file;
  }
  return nullptr;
}

/// The constraint that keeps a copy from being one that the doctor would report.
inline string floor_for(const program& user, const library_name& library) {
  for (const pin& held : user.pins) {
    const version floor = enforced_floor(held);
    const bool numbers_agree = floor[0] == leading_version(library.abi)[0];
    if (held.library == library.entry && concerns(held, user) && numbers_agree) {
      return cat({">=", floor});
    }
  }
  return {};
}

/// `base`, with all that the program asks for in place of any `for_binary`.
inline request request_for(simulation& world, const program& user, const program_outcome& outcome,
                           request base) {
  request_data& data = access::data(base);
  data.has_binary = false;
  data.binary.clear();
  if (const library_file* file = main_file_of(world, user)) base.for_binary(file->path);
  if (data.cuda.empty() && user.cuda != 0) base.cuda(user.cuda);
  for (const asked_library& asked : outcome.asked) {
    const library_name& name = asked.name;
    if (name.entry->is_driver || naming::is_link_name(name)) continue;
    if (asked.is_required) {
      base.need(name.soname, floor_for(user, name));
    } else if (has_valid_copy(world.search, name)) {
      base.want(name.soname);
    }
  }
  return base;
}

/// A program, and what it would load as things are.
struct predicted_program {
  program user;
  optional<program> host;
  program_outcome outcome;

  [[nodiscard]] program_outcome predict_in(simulation& world,
                                           const os::loader_environment& environment) const {
    return predict_program(world, user, {environment, host ? &*host : nullptr});
  }
};

/// The programs that a request is about, each with its prediction.
struct program_list {
  std::unique_ptr<simulation> world;
  vector<predicted_program> programs;
  maybe_problem error;              // the request's target stands for nothing
  vector<program> frameworks = {};  // all that are installed
};

inline program_list no_programs(const search_path& paths, const request_data& asked) {
  os::loader_environment environment = os::inherited_environment();
  if (!asked.program.empty()) environment.program = os::absolute(asked.program);
  return {std::make_unique<simulation>(paths_around(paths, asked.binary), environment), {}, {}};
}

inline predicted_program predict_one(const program_list& list, program user) {
  const program* host = host_of(list.world->search.directories, user, list.frameworks);
  adopt_major_of_host(user, host);
  predicted_program predicted;
  predicted.user = std::move(user);
  if (host) predicted.host = *host;
  predicted.outcome = predicted.predict_in(*list.world, list.world->environment);
  return predicted;
}

/// Those that the request's `for_binary` names, or else all on the search path.
inline program_list predict_programs(const search_path& paths, const request_data& asked) {
  const os::cancellation_guard uninterrupted;
  program_list list = no_programs(paths, asked);
  resolve_context& search = list.world->search;
  list.frameworks = find_frameworks(search);

  named_programs named;
  if (asked.has_binary) named = programs_for(search, asked.binary);
  if (!asked.has_binary) named.programs = find_programs(search, list.frameworks);
  list.error = named.error;
  for (program& user : named.programs) list.programs.push_back(predict_one(list, std::move(user)));
  return list;
}

CULOAD_END_DETAIL
