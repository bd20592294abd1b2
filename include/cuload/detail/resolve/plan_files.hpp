// From the solver's choices to the files of a plan, and its warnings.
#pragma once

#include "companions.hpp"
#include "left_to_loader.hpp"
#include "search_record.hpp"

CULOAD_BEGIN_DETAIL

/// Some releases of cuDNN have a part that links the driver. The rest loads without it.
inline bool lacks_driver(const best_attempt& best, const family_member& member) {
  if (member.is_loaded) return false;
  const vector<dependency>& imports = member.needs->to_plan;
  return any_of(imports, [&](const dependency& need) {
    return need.library.entry->is_driver && !need.is_delay_loaded() &&
           !find_chosen(best.result.choices, need.library, best.terms.cuda).file;
  });
}

/// Whether anyone asked for a part: the request, for its whole family, or a file that links it. A
/// framework that only uses the family loads without the part, and reports a missing driver itself.
inline bool is_missed(const demand& asked, const library_file& part) {
  if (asked.importer) return part.provides(asked.library.soname);
  return asked.need == necessity::required || asked.need == necessity::wanted;
}

/// Each chosen file once. All that is chosen from the first optional demand on is optional.
inline vector<plan_node> plan_nodes(const best_attempt& best, vector<problem>& warnings) {
  vector<plan_node> nodes;
  bool is_optional = false;
  for (const choice& chosen : best.result.choices) {
    if (chosen.asked.need != necessity::required) is_optional = true;
    for (const family_member& member : chosen.group->members) {
      const auto is_same = [&](const plan_node& node) {
        return node.file().is_same_file(*member.file);
      };
      if (any_of(nodes, is_same)) continue;
      if (!lacks_driver(best, member)) {
        nodes.push_back({&chosen, &member, is_optional});
      } else if (is_missed(chosen.asked, *member.file)) {
        warnings.push_back(problem_with(*member.file, problem_kind::part_left_out_without_driver));
      }
    }
  }
  return nodes;
}

/// A file that this module has loaded before keeps the source that it had then.
inline source source_of_loaded(const process_view& process, const plan_node& node) {
  source from = node.owner->copy.is_named ? node.owner->copy.from : source::process;
  for (const found_library& loaded : process.confirmed) {
    if (loaded.path == node.file().path) from = loaded.source;
  }
  return from;
}

inline planned_file plan_file(snapshot& system, const goal& wanted, const plan_node& node) {
  library_file& file = node.file();
  const demand& asked = node.owner->asked;
  planned_file planned;
  planned.name = file.name;
  if (!file.name.listed()) planned.name.name = asked.library.name;
  planned.is_optional = node.is_optional;
  planned.is_global = contains(wanted.global_libraries, planned.name.name);
  planned.rule = rule_for(wanted, planned.name);
  if (planned.name.name == asked.library.name) planned.rule.narrow(asked.rule);

  library_file& versioned = file.name.entry->named_by_minor ? node.head() : file;
  planned.info = {planned.name.name, file.path, file.name.soname,
                  facts_of(system, versioned).version, node.owner->copy.from};
  planned.is_in_doubt = facts_of(system, file).check == claim_check::doubted;
  const process_module* loaded = system.loaded_module(file.name.soname);
  if (node.member->is_loaded && loaded) {
    planned.loaded_as = loaded->path;
    planned.info.source = source_of_loaded(system.process, node);
  } else {
    planned.id = file.contents->id;
  }
  return planned;
}

inline vector<planned_file> plan_files(snapshot& system, const goal& wanted,
                                       const vector<plan_node>& in_order) {
  vector<planned_file> files;
  for (const plan_node& node : in_order) {
    planned_file planned = plan_file(system, wanted, node);
    vector<std::size_t> needed;
    for (std::size_t earlier = 0; earlier < files.size(); ++earlier) {
      if (needs(node, in_order[earlier])) needed.push_back(earlier);
    }
    planned.needs = needed;
    files.push_back(planned);
  }
  return files;
}

/// 0 if neither the request nor any chosen file has a major.
inline int cuda_of_plan(const best_attempt& best) {
  const int attempted = best.terms.cuda_major;
  if (best.major_was_given) return attempted;
  for (const choice& chosen : best.result.choices) {
    const int own = catalog::single_major(chosen.group->cuda);
    if (own != 0) return attempted != 0 ? attempted : own;
  }
  return best.result.components.files.empty() ? 0 : best.result.components.cuda;
}

/// A wheel that should have had the library comes before the copy that was chosen.
inline void warn_of_lost_files(search_context& search, const choice& chosen, cuda_range cuda,
                               resolution& plan) {
  if (!chosen.copy.found_in) return;
  const library_name& library = chosen.asked.library;
  for (const candidate& lost : lost_files_before(search, chosen.copy.found_in, library, cuda)) {
    plan.rejected.push_back(rejection_of_lost(lost, library));
    plan.warnings.push_back(problem_with(*lost.file, problem_kind::wheel_lost_file)
                                .with_library(facts_of(search, *lost.file).origin.name));
  }
}

inline void warn_of_other_majors(const best_attempt& best, resolution& plan) {
  if (plan.cuda == 0) return;
  if (best.had_other_majors) {
    plan.warnings.push_back(problem(problem_kind::several_cuda_majors).with_found(plan.cuda));
  }
  for (const loaded_major& loaded : best.in_process) {
    if (loaded.cuda == plan.cuda) continue;
    plan.warnings.push_back(
        problem(problem_kind::other_cuda_loaded).with_file(loaded.path).with_found(loaded.cuda));
  }
}

inline bool has_node_of(const vector<plan_node>& nodes, const choice& chosen) {
  return any_of(nodes, [&](const plan_node& node) { return node.owner == &chosen; });
}

inline void write_plan(search_context& search, const goal& wanted, const best_attempt& best,
                       resolution& plan) {
  const auto warn_of = [&](span<problem> warnings) { plan.warnings.append(warnings); };
  plan.cuda = cuda_of_plan(best);
  warn_of(wanted.warnings);
  warn_of(best.result.warnings);
  warn_of(best.result.components.warnings);
  plan.components = best.result.components.files;
  const vector<plan_node> nodes =
      in_load_order(without_those_left_to_loader(search, plan_nodes(best, plan.warnings)));
  for (const choice& chosen : best.result.choices) {
    if (chosen.asked.need == necessity::opened_by_name && !has_node_of(nodes, chosen)) continue;
    warn_of(chosen.warnings);
    warn_of_lost_files(search, chosen, best.terms.cuda, plan);
  }
  for (const plan_node& node : nodes) {
    const maybe_problem warning = claim_warning(node.file(), facts_of(search, node.file()));
    if (warning) plan.warnings.push_back(*warning);
  }
  warn_of_other_majors(best, plan);
  plan.files = plan_files(search, wanted, nodes);
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    add_companions(search, nodes[index], index, plan);
  }
}

CULOAD_END_DETAIL
