// What the solver returns.
#pragma once

#include "candidate_source.hpp"

CULOAD_BEGIN_DETAIL

/// One family, chosen for one demand. Its index among the choices is its level.
struct choice {
  candidate copy;
  demand asked;
  const family* group;
  span<problem> warnings;
};

/// A candidate that was passed over.
struct refused_candidate {
  candidate copy;
  string library;
  problem why;
  bool is_near_miss;
};

class level_set {
 public:
  [[nodiscard]] bool has(std::size_t level) const {
    return (words_[level / word_size] & bit_of(level)) != 0;
  }
  [[nodiscard]] bool any() const {
    return any_of(words_, [](std::uint64_t word) { return word != 0; });
  }
  void add(std::size_t level) { words_[level / word_size] |= bit_of(level); }
  void remove(std::size_t level) { words_[level / word_size] &= ~bit_of(level); }

  void add(const level_set& other) {
    for (std::size_t index = 0; index < word_count; ++index) words_[index] |= other.words_[index];
  }

 private:
  static constexpr std::size_t word_size = 64;
  static constexpr std::size_t word_count = limits::plan / word_size + 1;

  static std::uint64_t bit_of(std::size_t level) { return std::uint64_t{1} << level % word_size; }

  std::uint64_t words_[word_count] = {};
};

/// A demand that cannot be met, and the choices to go back to.
struct unmet_demand {
  problem why;                    // as the importer sees it
  level_set blamed_levels;        // only another choice at one of these can help
  int raised_at = request_level;  // the level whose demand `why` is about
  library_name library;           // the demanded one

  // The end of the chain of causes.
  library_name root_library;
  candidate root_copy;  // it has no file if no copy was found

  /// Empty if no copy was found.
  [[nodiscard]] optional<reason> root_reason() const {
    if (!root_copy.file) return std::nullopt;
    return reason_of(root_cause(why));
  }

  void blame(int level) {
    if (level != request_level) blamed_levels.add(static_cast<std::size_t>(level));
  }
};

struct solution {
  vector<choice> choices;  // empty on failure
  vector<refused_candidate> refused;
  vector<problem> warnings;
  optional<unmet_demand> unmet;   // empty on success
  bool hit_limit = false;         // limits::steps or limits::plan; `unmet` then means little
  bool plan_is_too_long = false;  // the limit was limits::plan
  component_solution components;  // chosen once the libraries are

  [[nodiscard]] bool is_complete() const { return !unmet && !components.unmet; }
};

/// A chosen file, and the level of its choice.
struct chosen_file {
  library_file* file = nullptr;
  int level = request_level;
};

/// The chosen file that answers to `library`. It has no file if there is none.
inline chosen_file find_chosen(const vector<choice>& choices, const library_name& library,
                               cuda_range cuda) {
  for (std::size_t level = 0; level < choices.size(); ++level) {
    for (const family_member& member : choices[level].group->members) {
      if (answers_to(member.file->name, library, cuda))
        return {member.file, static_cast<int>(level)};
    }
  }
  return {};
}

CULOAD_END_DETAIL
