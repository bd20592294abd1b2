// Chooses one family for each demand, so that the whole set links. It touches no file.
//
// This is a depth-first search with conflict-directed backjumping. An unmet demand names the
// choices that caused it, and the search returns straight to the latest of them. The choices in
// between are not tried again, which keeps many conflicting installs from making it exponential.
// The stack is a vector, so a long plan needs no more of the thread's own than a short one.
#pragma once

#include <cuload/detail/files/snapshot.hpp>

#include "demand_queue.hpp"
#include "explanation.hpp"
#include "linked_code.hpp"

CULOAD_BEGIN_DETAIL

/// What becomes of a required library that breaks a rule of linked_code.hpp.
enum class linking_rules {
  enforced,   // it is refused, which may undo an earlier choice
  preferred,  // like an optional one, it is taken after all the other copies, with a warning
};

class solver {
 public:
  solver(candidate_source& installed, cuda_range cuda, linking_rules rules)
      : source_(installed), cuda_(cuda), rules_(rules) {}

  [[nodiscard]] bool has_enforced_a_rule() const { return has_enforced_a_rule_; }

  /// Makes `solve` go on past each unmet demand, and add here the libraries that have no copy.
  void collect_absent(vector<library_name>& absent) { absent_ = &absent; }

  /// Call it once.
  solution solve(const vector<demand>& demands) {
    for (const demand& asked : demands) queue_.push(asked);
    while (const demand* asked = queue_.take()) {
      outcome unmet = meet(*asked);
      while (unmet && !leave_out(*asked, *unmet)) {
        if (levels_.empty()) {
          result_.unmet = unmet;
          return std::move(result_);
        }
        asked = levels_.back().asked;
        unmet = go_back(*unmet);
      }
    }
    return std::move(result_);
  }

 private:
  /// Empty if the demand is met.
  using outcome = optional<unmet_demand>;

  /// A demand for which a choice is being made, or has been.
  struct level {
    const demand* asked;
    candidate_cursor* cursor;  // null once it is used up
    tally failures;
    demand_queue::mark queue_before;
    std::size_t warnings_before;
    vector<candidate> doubtful = {};  // tried after all the others
    std::size_t next_doubtful = 0;
  };

  [[nodiscard]] chosen_file chosen(const library_name& library) const {
    return find_chosen(result_.choices, library, cuda_);
  }

  [[nodiscard]] const candidate& copy_at(int index) const {
    return result_.choices[static_cast<std::size_t>(index)].copy;
  }

  [[nodiscard]] bool uses_cuda() const {
    return any_of(result_.choices, [](const choice& earlier) {
      const library_name& library = earlier.copy.file->name;
      return library.listed() && !library.entry->is_driver;
    });
  }

  outcome meet(const demand& asked) {
    if (asked.need == necessity::driver && !uses_cuda()) return {};
    const chosen_file provider = chosen(asked.library);
    if (provider.file) return check_earlier_choice(asked, provider);
    const candidate* parent =
        asked.raised_at == request_level ? nullptr : &copy_at(asked.raised_at);
    levels_.push_back({&asked,
                       source_.candidates(asked, parent),
                       {not_found(asked)},
                       queue_.here(),
                       result_.warnings.size()});
    return choose();
  }

  /// The library is chosen already, so that copy has to serve this demand too.
  outcome check_earlier_choice(const demand& asked, const chosen_file& provider) {
    library_file& file = *provider.file;
    found_library library;
    library.path = file.path;
    library.version = source_.version_of(file);
    // Only a wanted library has a rule of its own here, and that never undoes a required choice.
    if (maybe_problem mismatch = check_version(asked.rule, *file.name.entry, library)) {
      result_.warnings.push_back(*mismatch);
    }
    if (const auto clash = find_linking_clash(source_, result_.choices, asked, file)) {
      warn_once(clash->why);
    }
    maybe_problem wrong = check_link(asked, file);
    if (!wrong) return {};
    const candidate culprit = copy_at(provider.level).with_file(&file);
    unmet_demand unmet = failure_of_copy(asked, culprit, noting_if_loaded(culprit, *wrong));
    unmet.root_library = file.name;
    unmet.blame(provider.level);
    unmet.blame(asked.raised_at);
    return unmet;
  }

  maybe_problem check_link(const demand& asked, library_file& provider) {
    return asked.importer ? source_.check_link(asked, provider) : std::nullopt;
  }

  /// Makes the next possible choice for the top level. If there is none, removes that level.
  outcome choose() {
    level& top = levels_.back();
    while (!result_.hit_limit && !reuse_known_failure(top)) {
      const optional<candidate> copy = next_candidate(top);
      if (!copy) {
        remember_failure(top);
        break;
      }
      if (try_candidate(top, *copy)) return {};
    }
    unmet_demand unmet = top.failures.unmet;
    levels_.pop_back();
    return unmet;
  }

  static optional<candidate> next_candidate(level& top) {
    if (top.cursor) {
      if (const candidate* copy = top.cursor->next()) return *copy;
      top.cursor = nullptr;
    }
    if (top.next_doubtful == top.doubtful.size()) return std::nullopt;
    return top.doubtful[top.next_doubtful++];
  }

  /// Returns whether it was chosen.
  bool try_candidate(level& top, const candidate& copy) {
    if (++steps_ > limits::steps) result_.hit_limit = true;
    const assessment& verdict = source_.assess(copy, *top.asked);
    if (verdict.error) {
      refuse_by_itself(top, copy, verdict);
      return false;
    }
    if (verdict.doubt && defer(top, copy, *verdict.doubt)) return false;
    if (!fits_earlier_choices(top, copy, *verdict.group) || !fits_importer(top, copy)) return false;
    if (!fits_linking_rules(top, copy)) return false;
    if (result_.choices.size() == limits::plan) {
      result_.hit_limit = true;
      result_.plan_is_too_long = true;
    }
    if (result_.hit_limit) return false;
    commit(top, copy, verdict);
    return true;
  }

  /// Leaves a doubtful copy until the others have been tried. Returns false if that cannot be done.
  bool defer(level& top, const candidate& copy, const problem& doubt) {
    if (!top.cursor || copy.is_loaded) return false;
    note_refusal(top, copy, doubt);
    top.doubtful.push_back(copy);
    return true;
  }

  void refuse_by_itself(level& top, const candidate& copy, const assessment& verdict) {
    if (verdict.is_near_miss) {
      note_near_miss(top, copy, *verdict.error);
      return;
    }
    const problem wrong = noting_if_loaded(copy, *verdict.error);
    note_refusal(top, copy, wrong);
    top.failures.consider(failure_of_copy(*top.asked, copy.with_file(verdict.culprit), wrong),
                          top.asked);
  }

  /// No member of the family may have the SONAME of another file that is chosen.
  bool fits_earlier_choices(level& top, const candidate& copy, const family& group) {
    for (const family_member& member : group.members) {
      const chosen_file other = chosen(member.file->name);
      if (!other.file || other.file->is_same_file(*member.file)) continue;
      refuse(top, copy,
             problem_with(*copy.file, problem_kind::clashes_with_choice)
                 .with_other_file(other.file->path));
      top.failures.unmet.blame(other.level);
      top.failures.is_independent = false;
      return false;
    }
    return true;
  }

  bool fits_importer(level& top, const candidate& copy) {
    const maybe_problem wrong = check_link(*top.asked, *copy.file);
    if (!wrong) return true;
    refuse(top, copy, noting_if_loaded(copy, *wrong));
    top.failures.note_link_failure(*wrong);
    return false;
  }

  bool fits_linking_rules(level& top, const candidate& copy) {
    const auto clash = find_linking_clash(source_, result_.choices, *top.asked, *copy.file);
    if (!clash) return true;
    top.failures.is_independent = false;
    if (rules_ == linking_rules::enforced && is_all_required()) {
      has_enforced_a_rule_ = true;
      refuse(top, copy, clash->why);
      top.failures.unmet.blame(clash->other_level);
      return false;
    }
    if (defer(top, copy, clash->why)) return false;
    warn_once(clash->why);
    return true;
  }

  /// Whether the choice that is being made is for the request's sake, and not an optional one's.
  [[nodiscard]] bool is_all_required() const {
    return all_of(levels_,
                  [](const level& entered) { return entered.asked->need == necessity::required; });
  }

  void warn_once(const problem& wrong) {
    for (const problem& earlier : result_.warnings) {
      const bool has_same_files =
          earlier.file == wrong.file && earlier.other_file == wrong.other_file;
      if (earlier.kind == wrong.kind && has_same_files) return;
    }
    result_.warnings.push_back(wrong);
  }

  void refuse(level& top, const candidate& copy, const problem& wrong) {
    note_refusal(top, copy, wrong);
    top.failures.consider(failure_of_copy(*top.asked, copy, wrong), top.asked);
  }

  void commit(const level& top, const candidate& copy, const assessment& verdict) {
    const auto index = static_cast<int>(result_.choices.size());
    result_.choices.push_back({copy, *top.asked, verdict.group, verdict.warnings});
    for (demand raised : verdict.demands) {
      raised.raised_at = index;
      // What a library merely wants is no more pressing than that library itself.
      if (raised.need == necessity::wanted && top.asked->need == necessity::opened_by_name) {
        raised.need = necessity::opened_by_name;
      }
      queue_.push(raised);
    }
  }

  /// Undoes the latest choice. If `unmet` blames it, tries the next candidate in its place.
  outcome go_back(unmet_demand unmet) {
    level& top = levels_.back();
    const candidate undone = result_.choices.back().copy;
    result_.choices.pop_back();
    queue_.rewind(top.queue_before);
    result_.warnings.truncate(top.warnings_before);

    const std::size_t index = result_.choices.size();
    if (result_.hit_limit || !unmet.blamed_levels.has(index)) {
      levels_.pop_back();
      return unmet;
    }
    note_refusal(top, undone, unmet.why);
    unmet.blamed_levels.remove(index);
    top.failures.unmet.blamed_levels.add(unmet.blamed_levels);
    if (unmet.blamed_levels.any()) top.failures.is_independent = false;
    const bool is_own_dependency = unmet.raised_at == static_cast<int>(index);
    top.failures.consider(unmet, is_own_dependency ? top.asked : nullptr);
    return choose();
  }

  /// Returns false if the demand is required.
  bool leave_out(const demand& asked, const unmet_demand& unmet) {
    if (result_.hit_limit) return false;
    if (asked.need == necessity::required) {
      if (absent_ && !unmet.root_copy.file) absent_->push_back(unmet.root_library);
      return absent_ != nullptr;
    }
    const bool is_chosen_anyway = chosen(asked.library).file != nullptr;
    if (maybe_problem warning = left_out_warning(asked, unmet, is_chosen_anyway)) {
      result_.warnings.push_back(*warning);
    }
    return true;
  }

  /// Many copies of one release fail alike, because no copy of their dependency is usable or has
  /// the symbol. Remembering that keeps n importers and n providers from costing n * n steps.
  void remember_failure(const level& top) {
    const demand& asked = *top.asked;
    const tally& failures = top.failures;
    if (!failures.is_independent || !failures.is_explained || !asked.importer || asked.only_file)
      return;
    if (asked.library.soname.empty()) return;
    known_failures_.get(asked.library.soname).value = {failures, asked.importer->path};
  }

  /// Returns whether a remembered failure stands for the rest of the candidates.
  bool reuse_known_failure(level& top) {
    const demand& asked = *top.asked;
    if (!asked.importer || !top.failures.is_independent || !top.doubtful.empty()) return false;
    const known_failure* known = known_failures_.find(asked.library.soname);
    if (!known || !top.cursor || !top.cursor->at_shared_candidates()) return false;
    const tally& earlier = *known->failures;
    if (!earlier.missing_symbol.empty() && !source_.imports(asked, earlier.missing_symbol))
      return false;
    if (top.failures.is_explained) return true;

    unmet_demand& unmet = top.failures.unmet;
    unmet.why = earlier.unmet.why;
    if (unmet.why.importer == known->importer) unmet.why.importer = asked.importer->path;
    unmet.root_library = earlier.unmet.root_library;
    unmet.root_copy = earlier.unmet.root_copy;
    return true;
  }

  /// Keeps the latest reason for each file.
  void note_refusal(const level& top, const candidate& copy, const problem& wrong) {
    const auto [index, is_new] = refusal_indices_.get(copy.file->path, result_.refused.size());
    refused_candidate refused = {copy, top.asked->library.name, wrong, false};
    if (is_new) {
      result_.refused.push_back(refused);
    } else {
      result_.refused[index] = refused;
    }
  }

  /// A near miss never replaces a real reason.
  void note_near_miss(const level& top, const candidate& copy, const problem& wrong) {
    if (refusal_indices_.get(copy.file->path, result_.refused.size()).added) {
      result_.refused.push_back({copy, top.asked->library.name, wrong, true});
    }
  }

  struct known_failure {
    optional<tally> failures;
    string importer;
  };

  candidate_source& source_;
  cuda_range cuda_;
  linking_rules rules_;
  bool has_enforced_a_rule_ = false;
  vector<library_name>* absent_ = nullptr;
  demand_queue queue_;
  vector<level> levels_;  // one for each choice, and one more while a choice is being made
  solution result_;
  memo<std::size_t> refusal_indices_;   // by path, into result_.refused
  memo<known_failure> known_failures_;  // by SONAME
  std::size_t steps_ = 0;
};

/// `cuda` chooses among the file names of a library that is demanded without a SONAME.
inline solution solve(candidate_source& installed, const vector<demand>& demands, cuda_range cuda) {
  solver strict(installed, cuda, linking_rules::enforced);
  solution result = strict.solve(demands);
  if (!result.unmet || !strict.has_enforced_a_rule()) return result;
  // Such a set loads, and works for a program that links nothing, so it is not refused.
  return solver(installed, cuda, linking_rules::preferred).solve(demands);
}

CULOAD_END_DETAIL
