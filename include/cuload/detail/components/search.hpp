// The components of one request, from its items to the plan or the failure.
#pragma once

#include <cuload/detail/failures/text/names.hpp>
#include <cuload/detail/load/public_records.hpp>
#include <cuload/detail/resolve/blame.hpp>
#include <cuload/detail/resolve/cuda_choice.hpp>

#include "choose.hpp"
#include "fixes.hpp"

CULOAD_BEGIN_DETAIL

/// The chosen libraries, and then those of the same CUDA that the process has loaded.
inline component_terms terms_of_solution(resolve_context& search, const solution& result,
                                         const attempt& terms) {
  component_terms matched = {terms.cuda_major, terms.lenient, {}};
  const auto add = [&](library_file& file, source from) {
    matched.libraries.push_back(
        {file.name.name, file.path, file.name.soname, facts_of(search, file).version, from});
  };
  for (const choice& chosen : result.choices) {
    for (const family_member& member : chosen.group->members) add(*member.file, chosen.copy.from);
  }
  for (const process_module& module : search.process.mapped) {
    if (!catalog::identify(module.soname).listed()) continue;
    library_file& file = search.file_of(module);
    const bool is_of_this_cuda =
        terms.cuda_major == 0 || cuda_of(search, file).has_major(terms.cuda_major);
    if (is_of_this_cuda) add(file, source::process);
  }
  return matched;
}

/// Why the library that a component fails to match could be passed over. Empty if there is none, or
/// it is loaded.
inline maybe_problem library_to_exclude(const solution& result) {
  const unmet_component& unmet = *result.components.unmet;
  for (const choice& chosen : result.choices) {
    const bool is_to_blame = chosen.copy.file->path == unmet.why.other_file;
    if (!is_to_blame || chosen.copy.is_loaded) continue;
    return problem(problem_kind::no_component_matches)
        .saying("{subject}matches no copy of {library}")
        .with_file(unmet.why.other_file)
        .with_library(unmet.asked.wanted.name);
  }
  return {};
}

/// `user` is a file of the program that needs it, and may be empty.
inline blamed_component blame_component(search_context& search, const component_solution& result,
                                        const string& user) {
  const catalog::entry supplier = catalog::supplier_of(result.unmet->asked.wanted);
  blamed_library as_library;
  as_library.name = catalog::named(supplier);
  if (result.cuda != 0) as_library.releases = cuda_range::of_major(result.cuda);
  return {*result.unmet, result.cuda, prefers_conda(search),
          advice_for(search, as_library, nullptr, user)};
}

inline string component_headline(const blamed_component& blamed) {
  const problem& wrong = blamed.unmet.why;
  const string name = printable(blamed.unmet.asked.wanted.name);
  const string cuda = blamed.cuda == 0 ? "" : cat({" for CUDA ", blamed.cuda});
  if (wrong.kind == problem_kind::not_found) return cat({"cannot find ", name, cuda});
  if (wrong.other_file.empty()) return cat({"cannot find a usable ", name, cuda});
  return cat({"cannot find a ", name, " that matches ", title(wrong.library), " ", wrong.expected});
}

inline maybe_problem add_component(vector<component_demand>& demands, const query_item& item,
                                   component parsed) {
  version_rule rule;
  const string_view after_name = trim(item.name).substr(parsed.name.size());
  maybe_problem error = add_constraint(rule, trim(after_name, " \t()"));
  if (!error) error = add_constraint(rule, item.constraint);
  if (!error && item.file) error = check_path(*item.file);
  if (error) return error;
  component_demand asked = {parsed, rule.allowed, !item.is_optional};
  if (item.file) asked.file = os::absolute(*item.file);
  for (component_demand& earlier : demands) {
    if (earlier.wanted.name != asked.wanted.name) continue;
    earlier.allowed.narrow(asked.allowed);
    earlier.is_required = earlier.is_required || asked.is_required;
    if (asked.file) earlier.file = asked.file;
    return {};
  }
  demands.push_back(asked);
  return {};
}

inline void fill(file_info& out, const found_component& file) {
  fill(out.name, file.name);
  out.kind = file.kind;
  fill(out.path, file.path);
  out.version = file.version;
  out.source = file.source;
  fill_each(out.include_directories, file.include_directories);
}

class requested_components final : public component_search {
 public:
  void start() override { demands_.clear(); }

  bool take(const query_item& item, maybe_problem& error) override {
    const optional<component> parsed =
        catalog::parse_component(name_before_constraint(trim(item.name)));
    if (parsed) error = add_component(demands_, item, *parsed);
    return parsed.has_value();
  }

  string_view nearest_name(string_view name) override { return catalog::nearest_tool(name); }

  /// If a component matches no copy of a chosen library, this tries that library's other copies. If
  /// none helps, the first failure stands.
  void complete(resolve_context& search, const goal& wanted, const attempt& terms,
                solution& first) override {
    if (demands_.empty()) return;
    const auto add_components = [&](solution& result) {
      result.components =
          choose_components(search, terms_of_solution(search, result, terms), demands_);
    };
    add_components(first);
    goal narrowed = wanted;
    solution latest = first;
    while (latest.components.unmet && narrowed.excluded.size() < limits::excluded) {
      const maybe_problem excluded = library_to_exclude(latest);
      if (!excluded) return;
      narrowed.excluded.push_back(*excluded);
      latest = solve_libraries(search, narrowed, terms);
      if (latest.unmet) return;
      add_components(latest);
    }
    if (latest.is_complete()) first = std::move(latest);
  }

  void write_failure(search_context& search, const component_solution& result,
                     resolution& failed) override {
    const blamed_component blamed = blame_component(search, result, failed.binary);
    failed.error = blamed.unmet.why;
    failed.cuda = result.cuda;
    failed.requested = blamed.unmet.asked.wanted.name;
    failed.lacking = lacking_component{component_headline(blamed), fixes_for(blamed),
                                       blamed.unmet.asked.file.has_value()};
  }

  void list_files(const resolution& plan, std::vector<file_info>& files) override {
    fill_each(files, plan.components);
  }

 private:
  vector<component_demand> demands_;
};

CULOAD_END_DETAIL
