// The device code of a file, counted. Memory stays small, since containers with the same targets
// are counted together.
#pragma once

#include <cuload/detail/base/memo.hpp>
#include <cuload/detail/formats/fatbin/containers.hpp>

CULOAD_BEGIN_DETAIL

/// What is known of a container, besides its entries.
struct container_traits {
  bool has_code = false;
  bool from_device_link = false;
};

/// Containers that have the same targets.
struct container_group {
  span<fatbin::target> targets;   // none if the containers have no code
  bool from_device_link = false;  // the driver can link it anew from the relocatable code
  std::size_t count = 0;
};

/// A target, and the number of entries for it.
struct counted_target {
  fatbin::target code;
  std::size_t count = 0;
};

class code_tally {
 public:
  /// Every target, in no order.
  [[nodiscard]] const vector<counted_target>& entries() const { return entries_; }

  /// The containers with code. A device link's result is here even with no code of its own, since
  /// the driver links it anew.
  [[nodiscard]] const vector<container_group>& groups() const { return groups_; }

  void add(const fatbin::container& container, container_traits traits) {
    for (const fatbin::entry& item : container) ++entry_of(item.code).count;
    if (!traits.has_code && !traits.from_device_link) return;

    const auto [index, is_new] = group_indices_.get(group_key(container, traits), groups_.size());
    if (is_new) {
      vector<fatbin::target> targets;
      for (const fatbin::entry& item : container) {
        if (traits.has_code) targets.push_back(item.code);
      }
      groups_.push_back({targets, traits.from_device_link, 0});
    }
    ++groups_[index].count;
  }

  /// Lists the targets that `other` has code for, without adding to their counts.
  void add_targets(const code_tally& other) {
    for (const container_group& group : other.groups_) {
      for (const fatbin::target& code : group.targets) entry_of(code);
    }
  }

  [[nodiscard]] bool all_later_than(int arch) const {
    return all_of(entries_, [&](const counted_target& entry) { return entry.code.arch > arch; });
  }

  /// How many containers have code.
  [[nodiscard]] std::size_t containers() const {
    std::size_t count = 0;
    for (const container_group& group : groups_) {
      if (!group.targets.empty()) count += group.count;
    }
    return count;
  }

  [[nodiscard]] bool too_large() const {
    return entries_.size() > limits::table || groups_.size() > limits::table;
  }

 private:
  counted_target& entry_of(const fatbin::target& code) {
    const std::uint64_t key = code.key();
    const auto [index, is_new] =
        entry_indices_.get({reinterpret_cast<const char*>(&key), sizeof key}, entries_.size());
    if (is_new) entries_.push_back({code});
    return entries_[index];
  }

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

  vector<counted_target> entries_;
  vector<container_group> groups_;
  memo<std::size_t> entry_indices_;  // by the target's key
  memo<std::size_t> group_indices_;
};

/// Says whether the containers so far answer the caller's question, so that reading may stop. What
/// it refers to must outlive the `file_code`.
using code_question = optional<function_ref<bool(const code_tally&)>>;

struct file_code {
  code_question is_enough;    // empty if every container is to be counted
  code_tally loaded;          // what the driver is given
  code_tally relocatable;     // the objects of a device link, which stay in the linked file
  vector<extent> other_data;  // the data sections that were not searched
  string soname;
  bool is_dll = false;
  bool has_loose_objects = false;  // relocatable code among `loaded`, as in an archive
  bool has_sections = true;        // false if an ELF file has no valid section table to search

  [[nodiscard]] bool too_large() const { return loaded.too_large() || relocatable.too_large(); }
  [[nodiscard]] bool has_enough() const { return is_enough && (*is_enough)(loaded); }
};

CULOAD_END_DETAIL
