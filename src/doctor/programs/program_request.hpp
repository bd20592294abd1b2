// The request whose plan is the set that cuload would choose for a program.
#pragma once

#include <cuload/detail/module/loading.hpp>
#include <cuload/detail/preload/framework_walk.hpp>
#include <cuload/detail/requests/plan_data.hpp>
#include <cuload/detail/requests/to_query.hpp>
#include <cuload/detail/resolve/resolve.hpp>
#include <cuload/resolver.hpp>

#include "doctor/packages/named_programs.hpp"
#include "predict.hpp"

CULOAD_BEGIN_DETAIL

/// The file that a search should start from: the largest whose other dependencies are in order.
inline const library_file* main_file_of(simulation& world, const program& user) {
  if (user.is_one_file) return user.files.front();
  if (user.is_process) return nullptr;
  for (library_file* file : user.files) {
    const bool is_for_other_cuda = linked_major(*file) != 0 && linked_major(*file) != user.cuda;
    if (file->error || (is_for_other_cuda && !user.framework)) continue;
    if (user.framework) return file;
    const arena_scope scratch;
    const process_view nothing_loaded = {{}, {}, world.environment, &world.search.directories};
    search_context search(world.paths, nothing_loaded, file->path);
    if (!needs_of_binary(search, search.files.open(file->path)).error) return file;
  }
  return nullptr;
}

/// The constraint that keeps a copy from being one that the doctor would report.
inline string floor_for(const program& user, const library_name& library) {
  for (const pin& held : user.pins) {
    const version floor = enforced_floor(held);
    const bool numbers_agree =
        (floor.known() && library.abi.empty()) || floor[0] == leading_version(library.abi)[0];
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

/// For a fresh process. Each program needs a search of its own, but no directory is listed again.
inline std::optional<plan> plan_of_request(simulation& world, request asked) {
  const arena_scope scratch;
  access::data(asked).fresh_process = true;
  query question = to_query(access::data(asked));
  process_view view = *question.fresh_process;
  view.listed = &world.search.directories;
  question.fresh_process = &view;
  const resolution outcome = search_for(world.paths, question, view);
  if (outcome.error) return std::nullopt;
  return to_plan(outcome);
}

CULOAD_END_DETAIL
