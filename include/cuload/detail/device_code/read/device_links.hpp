// Tells which containers are the results of device links (nvcc -dlink). A container does not say so
// itself: only the wrapper that registers it does.
#pragma once

#include "presence.hpp"

CULOAD_BEGIN_DETAIL
namespace fatbin {

/// The wrapper of a device link's container.
struct link_wrapper {
  std::size_t number;     // among all wrappers, which are in the order of their containers
  std::uint64_t address;  // of the container; 0 in an object, and where lld has linked
};

struct wrapper_summary {
  vector<link_wrapper> links;
  /// The containers with Tile kernels lie among the others, but their wrappers do not.
  std::size_t tile_containers = 0;
};

inline wrapper_summary read_wrappers(reader& in, const vector<section>& sections) {
  wrapper_summary wrappers;
  std::size_t number = 0;
  for (const section& part : sections) {
    if (!is_wrapper_section(part.name)) continue;
    for (std::uint64_t at = part.range.offset; at + sizeof(wrapper) <= part.range.end();
         at += wrapper_alignment) {
      if (number + wrappers.tile_containers == limits::symbols || in.failed()) return wrappers;
      if (in.field(at, &wrapper::magic) != fatbinc_magic) continue;
      if (is_tile_wrapper_section(part.name)) {
        ++wrappers.tile_containers;
        continue;
      }
      const auto found = in.record<wrapper>(at);
      if (found.version == fatbinc_link_version) wrappers.links.push_back({number, found.data});
      ++number;
    }
  }
  return wrappers;
}

/// Pairs the containers of the linked sections with the wrappers of device links.
class link_matcher {
 public:
  /// `objects` is the number of containers of relocatable code.
  link_matcher(wrapper_summary wrappers, std::size_t objects)
      : links_(std::move(wrappers.links)), tiles_(wrappers.tile_containers), objects_(objects) {}

  /// Whether the container at `offset` is a device link's. Call it once for each, in order.
  bool next_is_link(const container& entries, std::uint64_t offset) {
    const std::size_t number = containers_seen_++;
    while (next_ < links_.size() && links_[next_].number + tiles_ < number) ++next_;
    if (next_ == links_.size()) return false;
    const link_wrapper& link = links_[next_];

    // The objects' wrappers lie among the others, so the number leaves a few to choose from.
    if (link.number > number + objects_) return false;
    // A link's container has machine code or nothing.
    if (!all_of(entries, is_sass)) return false;
    if (link.address == 0) return number <= link.number;
    // In ELF and in PE an address ends as its offset does, and so picks out one container.
    constexpr std::uint64_t least_file_alignment = 512;
    if (link.address % least_file_alignment != offset % least_file_alignment) return false;
    ++next_;
    return true;
  }

 private:
  vector<link_wrapper> links_;
  std::size_t tiles_;
  std::size_t objects_;
  std::size_t next_ = 0;  // the first link that may still match
  std::size_t containers_seen_ = 0;
};

}  // namespace fatbin
CULOAD_END_DETAIL
