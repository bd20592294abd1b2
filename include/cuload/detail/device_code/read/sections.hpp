// Counts the device code in the sections of one object, library or program.
#pragma once

#include "device_links.hpp"
#include "tally.hpp"

CULOAD_BEGIN_DETAIL

/// Calls `count(container, offset)`, which adds to `code`, for each container in the sections whose
/// names `is_selected` accepts.
template <class Count>
maybe_problem for_each_container(reader& in, const vector<section>& sections,
                                 bool (*is_selected)(string_view), const file_code& code,
                                 Count count) {
  for (const section& part : sections) {
    if (!is_selected(part.name)) continue;
    const bool valid =
        fatbin::walk(in, part.range, [&](const fatbin::container& entries, std::uint64_t at) {
          count(entries, at);
          return !code.too_large() && !code.has_enough();
        });
    if (in.io_error() || code.too_large()) return damaged(in);
    if (!valid)
      return problem(problem_kind::damaged_device_code)
          .saying("{subject}has damaged device code, or is truncated");
  }
  return {};
}

inline bool has_linked_code(const vector<section>& sections,
                            const fatbin::wrapper_summary& wrappers) {
  // Tile kernels are never relocatable, so an object has them in the linked section even with -rdc.
  if (wrappers.tile_containers != 0 && wrappers.links.empty()) return false;
  for (const section& part : sections) {
    if (fatbin::is_linked_section(part.name) && part.range.size != 0) return true;
  }
  return false;
}

/// Notes the other data sections, in which `scan_for_code` may find more.
inline void note_other_data(const vector<section>& sections, file_code& out) {
  for (const section& part : sections) {
    if (fatbin::is_linked_section(part.name) || fatbin::is_relocatable_section(part.name)) continue;
    if (part.is_data && out.other_data.size() < limits::table) out.other_data.push_back(part.range);
  }
}

/// Counts the containers of relocatable code, and sets `objects` to how many there are. Beside
/// linked code they are what a device link has left. Alone they are the file's own code.
inline maybe_problem count_relocatable_code(reader& in, const vector<section>& sections,
                                            bool is_linked, file_code& out, std::size_t& objects) {
  code_tally& tally = is_linked ? out.relocatable : out.loaded;
  objects = 0;
  const auto count = [&](const fatbin::container& entries, std::uint64_t) {
    container_traits traits;
    traits.has_code = has_code(in, entries, fatbin::counts_as_code::functions_and_variables);
    tally.add(entries, traits);
    if (!is_linked) out.has_loose_objects = true;
    ++objects;
  };
  return for_each_container(in, sections, fatbin::is_relocatable_section, out, count);
}

/// Of a device link's result only the functions count.
inline bool link_has_code(reader& in, const fatbin::container& entries, std::size_t objects) {
  // nvcc's link step adds an empty container even where it had no objects to link.
  const bool is_stub = objects == 0 && all_of(entries, fatbin::is_small_and_compressed);
  return !is_stub && has_code(in, entries, fatbin::counts_as_code::functions);
}

inline maybe_problem count_linked_code(reader& in, const vector<section>& sections,
                                       fatbin::wrapper_summary wrappers, file_code& out,
                                       std::size_t objects) {
  fatbin::link_matcher links(std::move(wrappers), objects);
  const auto count = [&](const fatbin::container& entries, std::uint64_t at) {
    container_traits traits;
    traits.from_device_link = links.next_is_link(entries, at);
    if (traits.from_device_link) {
      traits.has_code = link_has_code(in, entries, objects);
    } else {
      traits.has_code = has_code(in, entries, fatbin::counts_as_code::functions_and_variables);
    }
    out.loaded.add(entries, traits);
  };
  return for_each_container(in, sections, fatbin::is_linked_section, out, count);
}

inline maybe_problem read_code_in_sections(reader& in, const vector<section>& sections,
                                           file_code& out) {
  note_other_data(sections, out);
  fatbin::wrapper_summary wrappers = fatbin::read_wrappers(in, sections);
  const bool is_linked = has_linked_code(sections, wrappers);
  std::size_t objects = 0;
  if (auto wrong = count_relocatable_code(in, sections, is_linked, out, objects)) return wrong;
  return count_linked_code(in, sections, std::move(wrappers), out, objects);
}

CULOAD_END_DETAIL
