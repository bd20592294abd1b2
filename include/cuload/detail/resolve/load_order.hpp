// Sorts the chosen files so that each comes after all that it needs.
#pragma once

#include "solution.hpp"

CULOAD_BEGIN_DETAIL

/// One member of one chosen family.
struct plan_node {
  const choice* owner;
  const family_member* member;
  bool is_optional;

  [[nodiscard]] library_file& file() const { return *member->file; }
  [[nodiscard]] library_file& head() const { return owner->group->head(); }
  [[nodiscard]] candidate copy() const { return owner->copy.with_file(member->file); }
};

/// Whether `node` cannot be loaded without `other`. A head needs all of its parts.
inline bool needs(const plan_node& node, const plan_node& other) {
  if (&node.file() == &node.head() && other.owner == node.owner) return true;
  const vector<dependency>& imports = node.member->needs->to_plan;
  return any_of(imports, [&](const dependency& need) {
    return os::same_name(need.library.soname, other.file().name.soname);
  });
}

/// Whether the family of `node` opens `other` by name, and is always to find it loaded.
inline bool opens_later(const plan_node& node, const plan_node& other) {
  for (const auto& row : catalog::opened_later) {
    if (row.when != catalog::preload::always) continue;
    if (row.library == node.head().name.name && row.opens == other.file().name.name) return true;
  }
  return false;
}

/// Appends `start` to `order`, after whatever it needs that is not visited yet. A cycle is cut
/// where it closes.
inline void visit_in_load_order(const vector<plan_node>& nodes, std::size_t start,
                                vector<bool>& visited, vector<std::size_t>& order) {
  struct frame {
    std::size_t node;
    std::size_t next_other;
  };
  if (visited[start]) return;
  visited[start] = true;
  vector<frame> stack = {{start, 0}};
  while (!stack.empty()) {
    const std::size_t current = stack.back().node;
    const std::size_t other = stack.back().next_other++;
    if (other == nodes.size()) {
      order.push_back(current);
      stack.pop_back();
    } else if (!visited[other] &&
               (needs(nodes[current], nodes[other]) || opens_later(nodes[current], nodes[other]))) {
      visited[other] = true;
      stack.push_back({other, 0});
    }
  }
}

inline vector<plan_node> in_load_order(const vector<plan_node>& nodes) {
  vector<bool> visited;
  visited.resize(nodes.size());
  vector<std::size_t> order;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index].file().name.entry->loads_first)
      visit_in_load_order(nodes, index, visited, order);
  }
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    visit_in_load_order(nodes, index, visited, order);
  }
  vector<plan_node> sorted;
  for (const std::size_t index : order) sorted.push_back(nodes[index]);
  return sorted;
}

CULOAD_END_DETAIL
