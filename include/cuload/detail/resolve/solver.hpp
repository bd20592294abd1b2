// Chooses one unit for each demand, so that the whole set links.
//
// It is a depth-first search with conflict-directed backjumping: a dead end names the choices that
// caused it, and the search returns straight to the latest of them. Other choices are not tried
// again, which is what keeps many conflicting installs from making it exponential.
#pragma once

#include <bitset>

#include "judge.hpp"
#include "options.hpp"

CULOAD_BEGIN_DETAIL

struct choice {
  candidate option;
  demand asked;
  const judgement* verdict;
};

/// The deepest cause of a dead end.
struct blame {
  library_name library;
  std::optional<reason> why;  // empty: no copy was found
  candidate culprit;          // has no subject if none was found
  bool waivable = false;      // by a lenient request
};

/// A dead end.
struct conflict {
  std::bitset<limits::plan + 1> levels;  // the choices that caused it
  int consumer = -1;                     // the one whose need was not met
  fault problem;                         // as that one sees it
  blame cause;
  library_name root;  // the library of the request that it stopped
};

struct refusal {
  candidate option;
  library_name library;
  fault problem;
  bool near_miss;
};

class solver {
 public:
  solver(context& search, candidate_cache& candidates, unit_cache& units, const goal& target,
         attempt terms)
      : search_(search),
        candidates_(candidates),
        judge_(search, units, target, terms),
        terms_(terms) {
    for (const demand& asked : target.demands) enqueue(asked);
    demand driver;
    driver.library = catalog::named(*catalog::find("driver"));
    driver.need = urgency::driver;
    optional_.push_back(driver);
    dead_end_ = solve(0, 0);
  }

  [[nodiscard]] const std::optional<conflict>& dead_end() const { return dead_end_; }
  [[nodiscard]] bool gave_up() const { return steps_ > limits::steps || too_deep_; }
  [[nodiscard]] const std::vector<choice>& chosen() const { return chosen_; }
  [[nodiscard]] const std::vector<refusal>& refusals() const { return refusals_; }
  [[nodiscard]] const strings& warnings() const { return warnings_; }
  [[nodiscard]] const attempt& terms() const { return terms_; }

  /// The chosen file that answers to `library`, and the number of its choice.
  [[nodiscard]] std::pair<file*, int> provider_of(const library_name& library) const {
    for (std::size_t level = 0; level < chosen_.size(); ++level) {
      for (const member& part : chosen_[level].verdict->whole->members) {
        if (answers_to(part.subject->is, library, terms_.cuda))
          return {part.subject, static_cast<int>(level)};
      }
    }
    return {nullptr, -1};
  }

 private:
  using outcome = std::optional<conflict>;

  void enqueue(demand asked) {
    (asked.need == urgency::required ? required_ : optional_).push_back(std::move(asked));
  }

  static void mark(conflict& dead, int level) {
    if (level >= 0) dead.levels.set(static_cast<std::size_t>(level));
  }

  /// Meets the demands from these two positions on. The optional ones come last, so they never
  /// disturb a required one.
  outcome solve(std::size_t required, std::size_t optional) {
    while (required < required_.size() || optional < optional_.size()) {
      const demand asked =
          required < required_.size() ? required_[required++] : optional_[optional++];
      if (asked.need == urgency::driver && !uses_cuda()) continue;
      outcome dead = check_provider(asked);
      if (!dead && !provider_of(asked.library).first) {
        dead = choose(asked, required, optional);
        if (!dead) return dead;
      }
      if (dead && (asked.need == urgency::required || gave_up())) return dead;
      if (dead) skip(asked, *dead);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool uses_cuda() const {
    return std::any_of(chosen_.begin(), chosen_.end(), [](const choice& made) {
      return made.option.subject->is.listed() && !made.option.subject->is.entry->is_driver;
    });
  }

  /// Nothing can replace what the process holds, so that is the cause, whatever is wrong with it.
  static fault as_told(const candidate& option, const file& culprit, const fault& problem) {
    if (!option.held) return problem;
    return {reason::already_loaded,
            cat({sentence(culprit, problem), ", and it is loaded already"})};
  }

  /// If the library is chosen already, holds the demand against that choice.
  outcome check_provider(const demand& asked) {
    const auto [provider, level] = provider_of(asked.library);
    if (!provider) return std::nullopt;
    const version_check checked =
        check_version(asked.own, provider->is, facts_of(search_, *provider).version);
    if (checked.problem) warnings_.push_back(sentence(*provider, *checked.problem));
    std::string symbol;
    const maybe_fault problem = asked.importer ? check_link(search_, *asked.importer,
                                                            asked.library.soname, *provider, symbol)
                                               : std::nullopt;
    if (!problem) return std::nullopt;
    candidate culprit = chosen_[static_cast<std::size_t>(level)].option;
    culprit.subject = provider;
    const fault told = as_told(culprit, *provider, *problem);
    conflict dead = {
        {}, asked.level, told, {provider->is, told.reason, culprit, false}, asked.library};
    mark(dead, level);
    mark(dead, asked.level);
    return dead;
  }

  /// What the candidates for one demand have come to.
  struct round {
    conflict dead;
    bool explained = false;
    bool uniform = true;  // each failed whatever else is chosen, or for lack of `symbol`
    std::string symbol;
    const file* importer = nullptr;
  };

  /// Tries each candidate, and with it all the remaining demands.
  outcome choose(const demand& asked, std::size_t required, std::size_t optional) {
    const candidate* asker =
        asked.level < 0 ? nullptr : &chosen_[static_cast<std::size_t>(asked.level)].option;
    option_order options(search_, candidates_, asked, asker);
    round so_far = {
        {{}, asked.level, not_found(asked), {asked.library, {}, {}, false}, asked.library},
        false,
        true,
        {},
        asked.importer};
    mark(so_far.dead, asked.level);
    std::vector<candidate> doubtful;
    for (std::size_t retried = 0; !gave_up();) {
      if (options.only_far_ones_left() && doubtful.empty() && known_hopeless(asked, so_far))
        return so_far.dead;
      const candidate* next = retried == 0 ? options.next() : nullptr;
      const bool first_pass = next != nullptr;
      if (!first_pass && retried == doubtful.size()) break;
      const candidate option = first_pass ? *next : doubtful[retried++];
      ++steps_;
      const judgement& verdict = judge_(option, asked);
      if (first_pass && !verdict.problem && verdict.doubt && !option.held) {
        note(option, asked.library, *verdict.doubt, false);
        doubtful.push_back(option);
      } else if (admit(option, asked, verdict, so_far)) {
        outcome dead = descend({option, asked, &verdict}, required, optional);
        const std::size_t level = chosen_.size();
        if (!dead || !dead->levels[level]) return dead;
        learn(option, asked, dead->levels.reset(level), *dead, so_far);
      }
    }
    if (so_far.uniform && asked.importer && !asked.fixed && so_far.explained && !gave_up())
      hopeless_.get(asked.library.soname).value = so_far;
    return so_far.dead;
  }

  /// Many copies of one release fail alike: no copy of their provider is usable and has `symbol`.
  bool known_hopeless(const demand& asked, round& so_far) {
    const round* found = asked.importer ? hopeless_.find(asked.library.soname) : nullptr;
    if (!found || !so_far.uniform || !asked.importer->data) return false;
    const round& earlier = *found;
    const auto imports = [&](const std::string& provider) {
      return contains(search_.files.imports(*asked.importer->data, provider), earlier.symbol);
    };
    if (!earlier.symbol.empty() && !imports(asked.library.soname) && !imports("")) return false;
    if (!so_far.explained) {
      so_far.dead.cause = earlier.dead.cause;
      so_far.dead.problem = {
          earlier.dead.problem.reason,
          replaced(earlier.dead.problem.detail, earlier.importer->path, asked.importer->path)};
    }
    return true;
  }

  static fault not_found(const demand& asked) {
    if (!asked.importer) return {reason::missing_dependency, "it was not found"};
    return {reason::missing_dependency,
            cat({asked.importer->path, " needs ", asked.library.soname, ", which was not found"})};
  }

  /// Whether a candidate passes by itself, and fits the choices so far.
  bool admit(const candidate& option, const demand& asked, const judgement& verdict,
             round& so_far) {
    if (verdict.problem) {
      const flaw& found = *verdict.problem;
      const fault problem =
          as_told(verdict.near_miss ? candidate{} : option, *found.subject, found);
      note(option, asked.library, problem, verdict.near_miss);
      candidate culprit = option;
      culprit.subject = found.subject;
      if (!verdict.near_miss)
        explain(so_far, asked, {problem.reason, sentence(*option.subject, problem)},
                {asked.library, problem.reason, culprit, waivable(found.reason)});
      return false;
    }
    for (const member& part : verdict.whole->members) {
      const auto [other, level] = provider_of(part.subject->is);
      if (!other || other->same_as(*part.subject)) continue;
      const fault problem = {reason::mixed_release,
                             cat({option.subject->path, " does not go with ", other->path})};
      note(option, asked.library, problem, false);
      explain(so_far, asked, problem, {asked.library, problem.reason, option, false});
      mark(so_far.dead, level);
      return so_far.uniform = false;
    }
    std::string symbol;
    const maybe_fault problem =
        asked.importer
            ? check_link(search_, *asked.importer, asked.library.soname, *option.subject, symbol)
            : std::nullopt;
    if (!problem) return true;
    const fault told = as_told(option, *option.subject, *problem);
    note(option, asked.library, told, false);
    explain(so_far, asked, told, {asked.library, told.reason, option, false});
    so_far.uniform =
        so_far.uniform && !symbol.empty() && (so_far.symbol.empty() || so_far.symbol == symbol);
    so_far.symbol = symbol;
    return false;
  }

  /// Keeps the most telling failure of a round: the first, unless that is only another CUDA's copy,
  /// or one that was tried because it lies beside the part that stands in the way of the others.
  static bool explain(round& so_far, const demand& asked, fault problem, const blame& cause) {
    const blame& first = so_far.dead.cause;
    const bool more_telling =
        first.why != cause.why &&
        (first.why == reason::wrong_cuda ||
         (first.culprit.from == source::process && cause.why == reason::already_loaded));
    if (so_far.explained && !more_telling) return false;
    if (asked.importer && !starts_with(problem.detail, asked.importer->path + " needs ")) {
      const bool passed_on =
          problem.reason == reason::missing_symbol || problem.reason == reason::host_too_old;
      problem = {
          passed_on ? problem.reason : reason::missing_dependency,
          cat({asked.importer->path, " needs ", asked.library.soname, ", but ", problem.detail})};
    }
    so_far.dead.problem = problem;
    so_far.dead.cause = cause;
    return so_far.explained = true;
  }

  /// Takes in the dead end that a candidate led to.
  void learn(const candidate& option, const demand& asked,
             const std::bitset<limits::plan + 1>& levels, const conflict& dead, round& so_far) {
    note(option, asked.library, dead.problem, false);
    so_far.dead.levels |= levels;
    so_far.uniform = so_far.uniform && levels.none();
    const bool its_own_need = dead.consumer == static_cast<int>(chosen_.size());
    if (explain(so_far, its_own_need ? asked : demand{}, dead.problem, dead.cause) &&
        !its_own_need) {
      so_far.dead.consumer = dead.consumer;
    }
  }

  /// Makes a choice, and solves the rest. A dead end undoes it.
  outcome descend(choice made, std::size_t required, std::size_t optional) {
    if (chosen_.size() == limits::plan) {
      too_deep_ = true;
      return conflict{};
    }
    const std::size_t sizes[] = {required_.size(), optional_.size(), warnings_.size()};
    const auto level = static_cast<int>(chosen_.size());
    const unit& whole = *made.verdict->whole;
    chosen_.push_back(std::move(made));
    for (const member& part : whole.members) {
      for (const dependency& link : part.needs->links) {
        const bool late =
            part.subject->data && contains(link.importer->data->image.delayed, link.library.soname);
        if (late && (part.held || link.library.entry->is_driver)) continue;
        // What a loaded library imports is bound for good. A part that links the driver is of no
        // use without one, and is then left out of the plan.
        const bool spare = part.subject != &whole.head() && link.library.entry->is_driver;
        const urgency need = part.held ? urgency::hinted
                             : spare   ? urgency::driver
                                       : urgency::required;
        enqueue(
            {link.library, need, {}, part.held ? nullptr : link.importer, level, {}, link.fixed});
      }
    }
    for (const auto& row : catalog::opened_later) {
      const library_name& opener = whole.head().is;
      if (row.library != opener.name || leading_version(opener.abi)[0] < row.from_abi) continue;
      const std::string purpose = cat({opener.title(), " opens it by name once it runs on a GPU"});
      const library_name library = catalog::named(*catalog::find(row.opens));
      if (terms_.major != 0)
        enqueue({library, urgency::wanted, {}, nullptr, level, purpose, nullptr});
      if (terms_.major == 0)
        warnings_.push_back(cat({library.title(), " is left out (", purpose,
                                 "): nothing tells which CUDA it should be for"}));
    }
    outcome dead = solve(required, optional);
    if (!dead) return dead;
    chosen_.pop_back();
    required_.resize(sizes[0]);
    optional_.resize(sizes[1]);
    warnings_.resize(sizes[2]);
    return dead;
  }

  void skip(const demand& asked, const conflict& dead) {
    const bool quiet = asked.need == urgency::driver || asked.need == urgency::hinted;
    if (quiet && (!dead.cause.why || dead.cause.why == reason::wrong_cuda)) return;
    if (provider_of(asked.library).first) return add_once(warnings_, dead.problem.detail);
    add_once(warnings_,
             cat({asked.library.title(), " is left out",
                  asked.purpose.empty() ? "" : cat({" (", asked.purpose, ")"}), ": ",
                  dead.cause.culprit.subject ? dead.problem.detail : "it was not found"}));
  }

  /// Keeps the last word on each file.
  void note(const candidate& option, const library_name& library, const fault& problem,
            bool near_miss) {
    const auto [index, added] = noted_.get(option.subject->path, refusals_.size());
    if (added) refusals_.push_back({option, library, problem, near_miss});
    if (!added && !near_miss) refusals_[index] = {option, library, problem, false};
  }

  context& search_;
  candidate_cache& candidates_;
  judge judge_;
  attempt terms_;
  std::vector<demand> required_;
  std::vector<demand> optional_;
  std::vector<choice> chosen_;
  std::vector<refusal> refusals_;
  memo<std::size_t> noted_;
  memo<round> hopeless_;
  strings warnings_;
  std::size_t steps_ = 0;
  bool too_deep_ = false;
  outcome dead_end_;
};

CULOAD_END_DETAIL
