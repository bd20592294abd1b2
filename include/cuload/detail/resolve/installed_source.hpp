// The solver's view of the files that are installed, for one attempt.
#pragma once

#include "assess.hpp"
#include "candidate_order.hpp"
#include "opened_by_name.hpp"

CULOAD_BEGIN_DETAIL

/// The demand that one dependency of a family's member raises, if any.
inline optional<demand> demand_for(const family& group, const family_member& member,
                                   const dependency& need) {
  const bool is_driver = need.library.entry->is_driver;
  if (need.is_delay_loaded() && (member.is_loaded || is_driver)) return std::nullopt;
  demand raised = demand::of(need.library, necessity::required);
  raised.only_file = need.only_file;
  if (member.is_loaded) {
    raised.need = necessity::hinted;  // what a loaded library imports is bound for good
    return raised;
  }
  raised.importer = need.importer;
  // A part that links the driver is of no use without one, and is then left out of the plan.
  if (is_driver && member.file != &group.head()) raised.need = necessity::driver;
  return raised;
}

/// Adds the demand for a library that is preloaded wherever it is.
inline void add_always_preloaded(assessment& result, const attempt& terms,
                                 const catalog::opened_later_row& row) {
  if (terms.cuda_major == 0) {
    result.warnings.push_back(problem(problem_kind::left_out_without_cuda)
                                  .with_library(row.opens)
                                  .with_found(row.library));
    return;
  }
  demand raised = demand::of(catalog::named(*catalog::find(row.opens)), necessity::wanted);
  raised.opener = row.library;
  result.demands.push_back(raised);
}

/// Adds the demand for a library that is preloaded only if the system loader would miss it.
inline void add_preloaded_if_missed(snapshot& system, assessment& result, const attempt& terms,
                                    library_file& opener, const catalog::opened_later_row& row) {
  if (was_loaded_by_cuload(system, opener)) return;
  const optional<library_name> library = name_opened(row, terms.cuda);
  if (!library) return;
  const bool may_be_for_any_cuda = terms.cuda_major == 0 && !library->entry->is_driver;
  if (may_be_for_any_cuda) return;
  demand raised = demand::of(*library, necessity::opened_by_name);
  raised.opener = row.library;
  raised.opener_gets = file_opened_by(system, opener, library->soname);
  result.demands.push_back(raised);
}

/// Adds the libraries that one member of a family opens by name once it runs on a GPU.
inline void add_opened_later(snapshot& system, assessment& result, const attempt& terms,
                             library_file& opener) {
  for (const auto& row : catalog::opened_later) {
    if (!is_opener(system, opener, row)) continue;
    if (row.when == catalog::preload::always) {
      add_always_preloaded(result, terms, row);
    } else {
      add_preloaded_if_missed(system, result, terms, opener, row);
    }
  }
}

inline void add_demands(snapshot& system, assessment& result, const attempt& terms) {
  for (const family_member& member : result.group->members) {
    for (const dependency& need : member.needs->to_plan) {
      optional<demand> raised = demand_for(*result.group, member, need);
      if (raised) result.demands.push_back(*raised);
    }
  }
  for (const family_member& member : result.group->members) {
    add_opened_later(system, result, terms, *member.file);
  }
}

class installed_source final : public candidate_source {
 public:
  installed_source(resolve_context& search, const goal& wanted, attempt terms)
      : search_(search), wanted_(wanted), terms_(terms) {}

  candidate_cursor* candidates(const demand& asked, const candidate* parent) override {
    return order_candidates(search_, asked, parent);
  }

  const assessment& assess(const candidate& copy, const demand& asked) override {
    // Leniency is for what was asked for: no doubtful copy is preloaded unasked.
    attempt terms = terms_;
    if (asked.need == necessity::opened_by_name) terms.lenient = false;
    // All that an assessment depends on. Backtracking asks for the same one many times.
    const string key =
        cat({static_cast<int>(copy.is_loaded), static_cast<int>(copy.is_named),
             static_cast<int>(terms.lenient), asked.library.soname, "/", asked.library.name, "/",
             asked.rule.allowed.str(), "/", asked.rule.headers, copy.file->path});
    return assessments_.of(key, [&](assessment& result) {
      result = detail::assess(search_, wanted_, terms, copy, asked);
      if (!result.error) add_demands(search_, result, terms);
    });
  }

  maybe_problem check_link(const demand& asked, library_file& provider) override {
    return detail::check_link(search_, *asked.importer, asked.library.soname, provider);
  }

  bool imports(const demand& asked, const string& symbol) override {
    file_contents& importer = *asked.importer->contents;
    return contains(search_.files.imports(importer, asked.library.soname), symbol) ||
           contains(search_.files.imports(importer, ""), symbol);
  }

  version version_of(library_file& file) override { return facts_of(search_, file).version; }

  library_file* loaded_copy(string_view library) override {
    const library_name name = catalog::named(*catalog::find(library));
    for (const candidate& copy : loaded_copies(search_, name)) {
      if (answers_to(copy.file->name, name, terms_.cuda)) return copy.file;
    }
    return nullptr;
  }

 private:
  resolve_context& search_;
  const goal& wanted_;
  attempt terms_;
  memo<assessment> assessments_;
};

CULOAD_END_DETAIL
