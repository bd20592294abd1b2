// The solver's view of the files that are installed, for one attempt.
#pragma once

#include "assess.hpp"
#include "candidate_order.hpp"

CULOAD_BEGIN_DETAIL

/// The demand that one dependency of a family's member raises, if any.
inline std::optional<demand> demand_for(const family& group, const family_member& member,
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

/// Adds the libraries that the family opens by name once it runs on a GPU.
inline void add_opened_later(assessment& result, const attempt& terms) {
  const library_name& head = result.group->head().name;
  for (const auto& row : catalog::opened_later) {
    if (row.library != head.name || leading_version(head.abi)[0] < row.from_abi) continue;
    if (terms.cuda_major == 0) {
      result.warnings.push_back(problem(problem_kind::left_out_without_cuda)
                                    .with_library(row.opens)
                                    .with_found(head.name));
      continue;
    }
    demand raised = demand::of(catalog::named(*catalog::find(row.opens)), necessity::wanted);
    raised.opener = row.library;
    result.demands.push_back(std::move(raised));
  }
}

inline void add_demands(assessment& result, const attempt& terms) {
  for (const family_member& member : result.group->members) {
    for (const dependency& need : member.needs->to_plan) {
      std::optional<demand> raised = demand_for(*result.group, member, need);
      if (raised) result.demands.push_back(std::move(*raised));
    }
  }
  add_opened_later(result, terms);
}

class installed_source final : public candidate_source {
 public:
  installed_source(resolve_context& search, const goal& wanted, attempt terms)
      : search_(search), wanted_(wanted), terms_(terms) {}

  std::unique_ptr<candidate_cursor> candidates(const demand& asked,
                                               const candidate* parent) override {
    return order_candidates(search_, asked, parent);
  }

  const assessment& assess(const candidate& copy, const demand& asked) override {
    // All that an assessment depends on. Backtracking asks for the same one many times.
    const std::string key =
        cat({static_cast<int>(copy.is_loaded), static_cast<int>(copy.is_named),
             asked.library.soname, "/", asked.library.name, "/", asked.rule.allowed.str(), "/",
             asked.rule.headers, copy.file->path});
    return assessments_.of(key, [&](assessment& result) {
      result = detail::assess(search_, wanted_, terms_, copy, asked);
      if (!result.error) add_demands(result, terms_);
    });
  }

  maybe_problem check_link(const demand& asked, library_file& provider) override {
    return detail::check_link(search_, *asked.importer, asked.library.soname, provider);
  }

  bool imports(const demand& asked, const std::string& symbol) override {
    file_contents& importer = *asked.importer->contents;
    return contains(search_.files.imports(importer, asked.library.soname), symbol) ||
           contains(search_.files.imports(importer, ""), symbol);
  }

  version version_of(library_file& file) override { return facts_of(search_, file).version; }

 private:
  resolve_context& search_;
  const goal& wanted_;
  attempt terms_;
  memo<assessment> assessments_;
};

CULOAD_END_DETAIL
