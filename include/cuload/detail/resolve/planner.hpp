// From a request to a plan. It runs no library code.
#pragma once

#include "cuda_choice.hpp"
#include "framework.hpp"
#include "plan_data.hpp"
#include "solver.hpp"

CULOAD_BEGIN_DETAIL

struct search_result {
  std::shared_ptr<plan_data> data;  // on failure too, for what was searched and refused
  std::optional<dead_end> stuck;
  failure_ptr refused;  // the request itself
};

class planner {
 public:
  planner(const search_path& paths, const request_data& asked, const process_view& process)
      : binary_(asked.binary.empty() ? "" : os::absolute(asked.binary)),
        search_(paths, process, binary_) {
    result_.data = std::make_shared<plan_data>();
    plan_data& made = *result_.data;
    made.paths = paths;
    made.global = asked.global;
    request_data whole = asked;
    made.lenient = whole.lenient = asked.lenient || os::is_switched_on("CULOAD_LENIENT");
    result_.refused = parse_request(whole, goal_);
    if (asked.has_binary && (binary_.empty() || contains(binary_, {"\0", 1})))
      result_.refused = invalid_request({"\"", asked.binary, "\" is not the path of a file"});
    maybe_fault problem;
    if (!result_.refused && asked.has_binary)
      read_framework(search_, binary_, goal_, problem, result_.refused);
    if (result_.refused) return;
    if (problem) stop(problem->reason, problem->detail);
    if (!problem) run();
    if (!search_.folders.shortage().empty())
      stop(reason::unreadable,
           cat({"the search could not open a file: ", search_.folders.shortage()}));
    if (search_.where.too_many() || search_.driver_places.too_many())
      result_.refused =
          invalid_request({"the search path has more than ", limits::locations, " folders"});
    list_places();
  }

  search_result take() { return std::move(result_); }

 private:
  /// A failure that is no library's.
  void stop(reason why, const std::string& sentence) {
    dead_end& stuck = result_.stuck.emplace();
    stuck.subject = subject(nullptr);
    stuck.why = why;
    stuck.sentence = sentence;
  }

  [[nodiscard]] std::string subject(const library_name* root) const {
    if (!binary_.empty()) return cat({"what ", binary_, " needs"});
    if (!root && !goal_.demands.empty()) root = &goal_.demands[0].library;
    return std::string(root ? root->title() : "anything");
  }

  void run() {
    // Dependents first, so that the order of a request does not matter.
    std::vector<demand> given = std::exchange(goal_.demands, {});
    for (std::ptrdiff_t rank = -1; goal_.demands.size() < given.size(); ++rank) {
      for (const demand& item : given) {
        const bool in_table = item.library.listed() && !item.library.entry->is_pattern;
        if (rank == (in_table ? item.library.entry - catalog::libraries : -1))
          goal_.demands.push_back(item);
      }
    }
    const auto held = held_majors(search_);
    int major =
        goal_.cuda.first / 100 == goal_.cuda.last / 100 ? catalog::newest_major(goal_.cuda) : 0;
    if (major == 0 && goal_.hinted_cuda != 0 && goal_.cuda.has_major(goal_.hinted_cuda))
      major = goal_.hinted_cuda;
    for (const auto& [loaded, path] : held) {
      if (major == 0 && goal_.cuda.has_major(loaded)) major = loaded;
    }
    settled_ = major != 0;
    if (!attempt_all(major, false) && goal_.lenient) attempt_all(major, true);
    write_rejections();
    if (best_->dead_end()) return write_dead_end();
    write_plan();
    for (const auto& [loaded, path] : held) {
      if (result_.data->cuda != 0 && loaded != result_.data->cuda)
        warn(cat({"the process also holds ", path, ", of CUDA ", loaded}));
    }
  }

  bool attempt_all(int major, bool lenient) {
    if (major != 0) return attempt_one(major, lenient);
    major_scan scan(search_, candidates_, units_, goal_);
    while (const major_scan::majors offered = scan.next()) {
      for (unsigned next = 64; next-- > 0;) {
        if ((offered >> next & 1U) == 0 || !attempt_one(static_cast<int>(next), lenient)) continue;
        several_ = (offered & ~(major_scan::majors{1} << next)) != 0;
        return true;
      }
    }
    if (best_ && (!lenient || best_->terms().lenient)) return false;
    return attempt_one(scan.first_seen(), lenient);
  }

  /// Whether the request's constraints leave any release of that CUDA.
  [[nodiscard]] bool can_be_met(int major) const {
    return std::all_of(goal_.rules.begin(), goal_.rules.end(), [&](const demand& item) {
      return catalog::has_release(*item.library.entry, item.own.rule, major);
    });
  }

  /// Keeps any success, and else the first failure of a major that could have served.
  bool attempt_one(int major, bool lenient) {
    const cuda_range cuda = major == 0 ? goal_.cuda : goal_.cuda & cuda_range::of_major(major);
    auto next = std::make_unique<solver>(search_, candidates_, units_, goal_,
                                         attempt{cuda, major, lenient});
    const bool solved = !next->dead_end();
    // With no major nothing is held to one, so the first file that tells one decides.
    for (const choice& made : next->chosen()) {
      const int told = catalog::single_major(made.verdict->whole->cuda);
      if (major == 0 && told != 0 && goal_.cuda.has_major(told)) return attempt_one(told, lenient);
    }
    if (best_ && solved && !lenient) earlier_ = best_->refusals();
    const bool likelier = best_ && !can_be_met(best_->terms().major) && can_be_met(major);
    if (solved || !best_ || likelier || (lenient && !best_->terms().lenient))
      best_ = std::move(next);
    return solved;
  }

  void warn(const std::string& words) { add_once(result_.data->warnings, printable(words)); }

  void write_rejections() {
    const bool failed = best_->dead_end().has_value();
    memo<bool> listed;
    for (const choice& made : best_->chosen()) {
      for (const member& part : made.verdict->whole->members) listed.get(part.subject->path);
    }
    for (const refusal& item : best_->refusals()) earlier_.push_back(item);
    for (const refusal& item : earlier_) {
      file& subject = *item.option.subject;
      if ((item.near_miss && !failed) || !listed.get(subject.path).added) continue;
      const version known = subject.problem ? version{} : facts_of(search_, subject).version;
      result_.data->rejected.push_back({item.library.name, subject.path, known, item.option.from,
                                        item.problem.reason, printable(item.problem.detail),
                                        item.near_miss});
    }
  }

  /// The files of `library` that a wheel on the search path should hold, ahead of the place `end`.
  std::vector<candidate> lost_ahead_of(const library_name& library, const place* end) {
    std::vector<candidate> lost;
    for (const place* where : search_.where.reached()) {
      if (where == end) break;
      for (file* gone : lost_files(search_, *where, library)) {
        if (!answers_to(gone->is, library, best_->terms().cuda)) continue;
        lost.push_back({gone, where->source, where});
        result_.data->rejected.push_back(
            {library.name,
             gone->path,
             {},
             where->source,
             reason::unreadable,
             "is gone, though its wheel lists it: the install is damaged",
             false});
      }
    }
    return lost;
  }

  void write_dead_end() {
    if (best_->gave_up()) {
      return stop(reason::missing_dependency,
                  cat({"the search gave up, at ", limits::plan, " libraries or ", limits::steps,
                       " candidates"}));
    }
    const conflict& dead = *best_->dead_end();
    dead_end& stuck = result_.stuck.emplace();
    const attempt& terms = best_->terms();
    result_.data->cuda = terms.major;
    stuck.subject = subject(&dead.root);
    stuck.library = dead.cause.library;
    stuck.is_dependency = dead.cause.library.name != dead.root.name || !binary_.empty();
    stuck.why = dead.cause.why;
    stuck.waivable = dead.cause.waivable && !goal_.lenient;
    if (!stuck.why && dead.cause.library.name != dead.root.name)
      stuck.why = reason::missing_dependency;
    stuck.sentence = dead.problem.detail;
    stuck.wanted = goal_.rule_for(stuck.library);
    stuck.releases = terms.cuda;
    stuck.cuda_is_stated = settled_;
    stuck.cuda = terms.major == 0   ? ""
                 : terms.major < 12 ? describe(terms.cuda)
                                    : cat({terms.major});
    stuck.prefers_conda = os::variable("CONDA_PREFIX") && !os::variable("VIRTUAL_ENV") &&
                          search_.where.includes(source::conda);
    for (const std::string& abi : catalog::suffixes(*stuck.library.entry, terms.cuda))
      add_once(stuck.sought, catalog::file_name(stuck.library.base, abi));
    if (stuck.sought.empty() || stuck.sought.size() > 3)
      stuck.sought = {catalog::file_name(stuck.library.base, "*")};
    if (!stuck.library.soname.empty()) stuck.sought = {stuck.library.soname};
    candidate culprit = dead.cause.culprit;
    const std::vector<candidate> lost = lost_ahead_of(stuck.library, nullptr);
    if (!lost.empty() && (!culprit.subject || stuck.why == reason::wrong_cuda)) {
      culprit = lost[0];
      stuck.lost = true;
    }
    if (!culprit.subject) return;
    stuck.path = culprit.subject->path;
    stuck.from = culprit.from;
    if (overriding_file(search_, culprit.subject->is) == culprit.subject)
      stuck.variable = override_variable(culprit.subject->is);
    if (culprit.named && stuck.variable.empty() && overriding_file(search_, stuck.library))
      stuck.variable = override_variable(stuck.library);
    stuck.held = search_.holder(culprit.subject->is.soname) != nullptr;
    // Where links have mixed two installs, each install is sound.
    if (stuck.why != reason::mixed_release || !culprit.subject->is_link)
      stuck.origin = facts_of(search_, *culprit.subject).origin;
  }

  /// Some releases of cuDNN have a part that links the driver. The rest loads without it.
  bool lacks_driver(const member& part) {
    const auto& links = part.needs->links;
    const bool lacks =
        !part.held && std::any_of(links.begin(), links.end(), [&](const dependency& link) {
          const bool late = contains(link.importer->data->image.delayed, link.library.soname);
          return link.library.entry->is_driver && !late && !best_->provider_of(link.library).first;
        });
    if (lacks)
      warn(cat({part.subject->path, " is left out: it needs the driver, and there is none"}));
    return lacks;
  }

  void write_plan() {
    plan_data& made = *result_.data;
    for (const std::string& words : goal_.warnings) warn(words);
    for (const std::string& words : best_->warnings()) warn(words);
    if (settled_) made.cuda = best_->terms().major;
    bool optional = false;
    std::vector<node> nodes;
    for (const choice& next : best_->chosen()) {
      optional = optional || next.asked.need != urgency::required;
      for (const member& part : next.verdict->whole->members) {
        const bool listed = std::any_of(nodes.begin(), nodes.end(), [&](const node& other) {
          return other.part->subject->same_as(*part.subject);
        });
        if (!listed && !lacks_driver(part)) nodes.push_back({&next, &part, optional, false, npos});
      }
      for (const std::string& words : next.verdict->warnings) warn(words);
      const int only = catalog::single_major(next.verdict->whole->cuda);
      if (made.cuda == 0 && only != 0)
        made.cuda = best_->terms().major != 0 ? best_->terms().major : only;
      if (next.option.where) {
        for (const candidate& gone : lost_ahead_of(next.asked.library, next.option.where))
          warn(cat({gone.subject->path, " is gone: reinstall ",
                    facts_of(search_, *gone.subject).origin.name}));
      }
    }
    if (several_ && made.cuda != 0)
      warn(cat({"the install holds several CUDA majors, and the request names none: CUDA ",
                made.cuda, " was taken"}));
    for (node& next : nodes) {
      if (next.part->subject->is.name == "driver") list_file(nodes, next);
    }
    for (node& next : nodes) list_file(nodes, next);
  }

  struct node {
    const choice* owner;
    const member* part;
    bool optional;
    bool visited;
    std::size_t position;
  };

  /// Lists a file after all that it needs.
  void list_file(std::vector<node>& nodes, node& next) {
    if (std::exchange(next.visited, true)) return;
    file& subject = *next.part->subject;
    const bool is_head = &subject == &next.owner->verdict->whole->head();
    planned_file entry;
    for (node& other : nodes) {
      const auto& links = next.part->needs->links;
      const bool needed =
          (is_head && other.owner == next.owner) ||
          std::any_of(links.begin(), links.end(), [&](const dependency& link) {
            return os::same_name(link.library.soname, other.part->subject->is.soname);
          });
      const bool opened_later = std::any_of(
          std::begin(catalog::opened_later), std::end(catalog::opened_later), [&](const auto& row) {
            return row.library == next.owner->verdict->whole->head().is.name &&
                   row.opens == other.part->subject->is.name;
          });
      if (needed || opened_later) list_file(nodes, other);
      if (needed && other.position != npos) entry.after.push_back(other.position);
    }
    const mapped_module* holder = search_.holder(subject.is.soname);
    const bool held = next.part->held && holder;
    const demand& asked = next.owner->asked;
    entry.is = subject.is;
    if (!subject.is.listed()) entry.is.name = asked.library.name;
    if (held) entry.loaded_as = holder->path;
    if (!held) entry.id = subject.data->id;
    entry.wanted = goal_.rule_for(entry.is);
    if (entry.is.name == asked.library.name) entry.wanted.narrow(asked.own);
    entry.optional = next.optional;
    const bool builtins = subject.is.name == "nvrtc-builtins" && !is_head;
    library_info info = {
        entry.is.name, subject.path, subject.is.soname,
        facts_of(search_, builtins ? next.owner->verdict->whole->head() : subject).version,
        held && !next.owner->option.named ? source::process : next.owner->option.from};
    for (const library_info& loaded : search_.process.confirmed) {
      if (held && loaded.path == info.path) info.source = loaded.source;
    }
    next.position = result_.data->files.size();
    result_.data->files.push_back(std::move(entry));
    result_.data->libraries.push_back(std::move(info));
  }

  void list_places() {
    for (const places* all : {&search_.where, &search_.driver_places}) {
      for (const place* where : all->reached()) {
        if (all != &search_.where && where->step < search_.where.steps_taken()) continue;
        searched_place& listed = result_.data->searched.emplace_back(*where);
        const os::error* problem = search_.folders.error_of(where->path);
        if (problem && *problem) listed.note = describe(*problem);
      }
    }
  }

  std::string binary_;
  context search_;
  candidate_cache candidates_;
  unit_cache units_;
  goal goal_;
  std::unique_ptr<solver> best_;
  std::vector<refusal> earlier_;  // of the attempts for other majors
  bool settled_ = false;          // something other than the search gave the major
  bool several_ = false;
  search_result result_;
};

CULOAD_END_DETAIL
