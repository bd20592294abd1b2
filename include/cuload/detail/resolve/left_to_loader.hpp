// A library that is opened by name is chosen and checked like any other, but is preloaded only if
// the system loader would not come to the chosen file by itself. So an install that works without
// cuload maps no more with it.
#pragma once

#include "load_order.hpp"
#include "opened_by_name.hpp"

CULOAD_BEGIN_DETAIL

/// Whether `node` will ask the system loader for `other`, at its start or later.
inline bool asks_for(snapshot& system, const plan_node& node, const plan_node& other) {
  if (&node == &other) return false;
  if (needs(node, other)) return true;
  for (const auto& row : catalog::opened_later) {
    if (row.opens == other.file().name.name && is_opener(system, node.file(), row)) return true;
  }
  return false;
}

/// Whether a file of the plan would ask for `opened`, and get another file or none.
inline bool would_be_missed(snapshot& system, const vector<plan_node>& nodes,
                            const plan_node& opened) {
  if (opened.member->is_loaded) return false;
  return any_of(nodes, [&](const plan_node& node) {
    if (!asks_for(system, node, opened)) return false;
    const library_file* file = file_opened_by(system, node.file(), opened.file().name.soname);
    return !file || !file->is_same_file(opened.file());
  });
}

/// Marks all that a preloaded node needs, however deep, as preloaded too.
inline void preload_what_is_needed(const vector<plan_node>& nodes, std::size_t first_opened,
                                   vector<bool>& is_preloaded) {
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t user = first_opened; user < nodes.size(); ++user) {
      for (std::size_t used = first_opened; used < nodes.size(); ++used) {
        if (!is_preloaded[user] || is_preloaded[used] || !needs(nodes[user], nodes[used])) continue;
        is_preloaded[used] = true;
        has_grown = true;
      }
    }
  }
}

/// `nodes` are in the order of their choices, so those that are only opened by name, and what they
/// need, are at the end. A part may stay without its head: NVRTC 13.0 does not find the builtins
/// that are beside it.
inline vector<plan_node> without_those_left_to_loader(snapshot& system, vector<plan_node> nodes) {
  std::size_t first_opened = 0;
  for (const plan_node& node : nodes) {
    if (node.owner->asked.need == necessity::opened_by_name) break;
    ++first_opened;
  }
  if (first_opened == nodes.size()) return nodes;

  vector<bool> is_preloaded;
  is_preloaded.resize(nodes.size(), true);
  for (std::size_t index = first_opened; index < nodes.size(); ++index) {
    is_preloaded[index] = would_be_missed(system, nodes, nodes[index]);
  }
  preload_what_is_needed(nodes, first_opened, is_preloaded);
  vector<plan_node> preloaded;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (is_preloaded[index]) preloaded.push_back(nodes[index]);
  }
  return preloaded;
}

CULOAD_END_DETAIL
