// The device code of a file, counted. Memory stays small, since containers with the same targets
// are counted together.
#pragma once

#include <map>
#include <unordered_map>

#include "fatbin.hpp"

CULOAD_BEGIN_DETAIL

/// Containers that hold the same targets.
struct container_group {
  std::vector<fatbin::target> targets;
  bool from_device_link = false;  // the driver can link it anew from the relocatable code
  std::size_t count = 0;
};

struct code_tally {
  std::map<std::uint64_t, std::pair<fatbin::target, std::size_t>> entries;  // every one
  std::unordered_map<std::string, container_group> groups;                  // those with code

  /// A device link's result counts even with no code of its own, for the driver links it anew.
  void add(const std::vector<fatbin::entry>& container, bool has_code, bool from_device_link) {
    std::string key(1, !from_device_link ? 'o' : has_code ? 'd' : 'e');
    for (const fatbin::entry& next : container) {
      const std::uint64_t id = next.code.key();
      ++entries.try_emplace(id, next.code, 0).first->second.second;
      key.append(reinterpret_cast<const char*>(&id), sizeof id);
    }
    if (!has_code && !from_device_link) return;
    container_group& group = groups[key];
    group.from_device_link = from_device_link;
    if (group.count++ != 0 || !has_code) return;
    for (const fatbin::entry& next : container) group.targets.push_back(next.code);
  }

  void add_targets(const code_tally& other) {
    for (const auto& [key, group] : other.groups) {
      for (const fatbin::target& code : group.targets) entries[code.key()].first = code;
    }
  }

  [[nodiscard]] bool all_later_than(int arch) const {
    return std::all_of(entries.begin(), entries.end(),
                       [&](const auto& row) { return row.second.first.arch > arch; });
  }

  /// Those with code.
  [[nodiscard]] std::size_t containers() const {
    std::size_t count = 0;
    for (const auto& [key, group] : groups) count += group.targets.empty() ? 0 : group.count;
    return count;
  }

  [[nodiscard]] bool too_large() const {
    return entries.size() > limits::table || groups.size() > limits::table;
  }
};

struct file_code {
  code_tally loaded;       // what the driver is given
  code_tally relocatable;  // the objects of a device link, which stay in the linked file
  std::vector<extent> other_data;
  std::string soname;
  bool is_dll = false;
  bool has_loose_objects = false;  // relocatable code among `loaded`, as in an archive
  bool has_sections = true;
};

CULOAD_END_DETAIL
