// The device code of a file, counted. Memory stays small, since containers with the same targets
// are counted together.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "fatbin.hpp"

CULOAD_BEGIN_DETAIL

/// What is known of a container, besides its entries.
struct container_traits {
  bool has_code = false;
  bool from_device_link = false;
};

/// Containers that have the same targets.
struct container_group {
  std::vector<fatbin::target> targets;  // none if the containers have no code
  bool from_device_link = false;        // the driver can link it anew from the relocatable code
  std::size_t count = 0;
};

struct code_tally {
  /// Every target, with the number of entries for it, by its key.
  std::map<std::uint64_t, std::pair<fatbin::target, std::size_t>> entries;
  /// The containers with code. A device link's result is here even with no code of its own, since
  /// the driver links it anew.
  std::unordered_map<std::string, container_group> groups;

  void add(const fatbin::container& container, container_traits traits) {
    for (const fatbin::entry& item : container) {
      auto& [code, count] = entries[item.code.key()];
      code = item.code;
      ++count;
    }
    if (!traits.has_code && !traits.from_device_link) return;
    container_group& group = groups[group_key(container, traits)];
    group.from_device_link = traits.from_device_link;
    ++group.count;
    if (group.count == 1 && traits.has_code) {
      for (const fatbin::entry& item : container) group.targets.push_back(item.code);
    }
  }

  /// Lists the targets that `other` has code for, without adding to their counts.
  void add_targets(const code_tally& other) {
    for (const auto& [key, group] : other.groups) {
      for (const fatbin::target& code : group.targets) entries[code.key()].first = code;
    }
  }

  [[nodiscard]] bool all_later_than(int arch) const {
    for (const auto& [key, counted] : entries) {
      const fatbin::target& code = counted.first;
      if (code.arch <= arch) return false;
    }
    return true;
  }

  /// How many containers have code.
  [[nodiscard]] std::size_t containers() const {
    std::size_t count = 0;
    for (const auto& [key, group] : groups) {
      if (!group.targets.empty()) count += group.count;
    }
    return count;
  }

  [[nodiscard]] bool too_large() const {
    return entries.size() > limits::table || groups.size() > limits::table;
  }

 private:
  /// A letter for an ordinary container, a device link or an empty one, and then each target's key.
  static std::string group_key(const fatbin::container& container, container_traits traits) {
    std::string key = "o";
    if (traits.from_device_link) key = traits.has_code ? "d" : "e";
    for (const fatbin::entry& item : container) {
      const std::uint64_t target_key = item.code.key();
      key.append(reinterpret_cast<const char*>(&target_key), sizeof target_key);
    }
    return key;
  }
};

/// Says whether the containers so far answer the caller's question, so that reading may stop.
using code_question = std::function<bool(const code_tally&)>;

struct file_code {
  code_question is_enough;         // empty if every container is to be counted
  code_tally loaded;               // what the driver is given
  code_tally relocatable;          // the objects of a device link, which stay in the linked file
  std::vector<extent> other_data;  // the data sections that were not searched
  std::string soname;
  bool is_dll = false;
  bool has_loose_objects = false;  // relocatable code among `loaded`, as in an archive
  bool has_sections = true;        // false if an ELF file has no valid section table to search

  [[nodiscard]] bool too_large() const { return loaded.too_large() || relocatable.too_large(); }
  [[nodiscard]] bool has_enough() const { return is_enough && is_enough(loaded); }
};

CULOAD_END_DETAIL
