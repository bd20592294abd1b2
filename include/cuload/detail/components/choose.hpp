// Chooses the tools, bitcode, headers and static libraries that go with a set of libraries.
#pragma once

#include "checks.hpp"
#include "scan.hpp"
#include "solution.hpp"

CULOAD_BEGIN_DETAIL

class component_chooser {
 public:
  component_chooser(search_context& search, component_terms terms)
      : search_(search), terms_(std::move(terms)) {}

  /// Call it once. It stops at the first required component that cannot be had.
  component_solution choose_all(const vector<component_demand>& demands) {
    for (const component_demand& asked : demands) {
      const optional<component_file> copy = choose(asked);
      if (copy) {
        add(asked, *copy);
      } else if (asked.is_required) {
        result_.unmet = make<unmet_component>(last_unmet_);
        break;
      } else {
        result_.warnings.push_back(problem(problem_kind::left_out)
                                       .with_library(asked.wanted.name)
                                       .with_cause(last_unmet_.why));
      }
    }
    result_.cuda = terms_.cuda;
    return std::move(result_);
  }

 private:
  /// Its own library's install, its compiler's, those of the components so far, then the others'.
  install_roots roots_near(const component& wanted) {
    install_roots roots;
    const auto add_install_of = [&](const found_library* library) {
      if (!library || library->name == catalog::driver().name) return;
      for (install_root& root : roots_around(search_.directories, *library)) roots.push_back(root);
    };
    add_install_of(terms_.find(*wanted.library));
    const bool is_for_nvvm = wanted.row.rule == catalog::component_rule::read_by_nvvm;
    add_install_of(terms_.find(is_for_nvvm ? catalog::nvvm() : catalog::nvrtc()));
    for (const install_root& earlier : chosen_roots_) {
      roots.push_back(earlier);
      if (!earlier.site.empty())
        add_wheel_roots(search_.directories, earlier.site, earlier.from, roots);
    }
    for (const found_library& library : terms_.libraries) add_install_of(&library);
    return roots;
  }

  component_file named_copy(const component_demand& asked) {
    const string& path = *asked.file;
    // A header's name may have directories in it.
    string directory(os::parent(path));
    for (std::size_t depth = split(asked.wanted.file, "/").size(); depth > 1; --depth) {
      directory = os::parent(directory);
    }
    install_roots roots;
    add_root(search_.directories, os::parent(directory), source::caller, roots);
    component_file copy = {path, directory, roots.empty() ? install_root{} : roots.front()};
    read_component_facts(search_.directories, asked.wanted, copy);
    return copy;
  }

  /// Empty if no copy passes. `last_unmet_` then says why.
  optional<component_file> choose(const component_demand& asked, install_roots first = {}) {
    last_unmet_ = {asked, problem(problem_kind::not_found), {}, {}};
    if (const found_library* model = terms_.model_for(asked.wanted))
      last_unmet_.wanted_release = model->version;
    optional<component_file> doubtful;
    maybe_problem first_doubt;
    for (install_root& root : roots_near(asked.wanted)) first.push_back(root);
    component_cursor cursor(search_, asked.wanted, std::move(first));
    for (optional<component_file> copy = asked.file ? named_copy(asked) : cursor.next(); copy;
         copy = asked.file ? std::nullopt : cursor.next()) {
      maybe_problem doubt = check_component(asked, *copy, terms_);
      if (doubt && !(terms_.lenient && is_waivable(*doubt))) {
        refuse(asked, *copy, *doubt);
        continue;
      }
      doubt = doubt ? problem(problem_kind::waived).with_cause(*doubt)
                    : doubt_about(asked, *copy, terms_);
      if (!doubt) return copy;
      if (doubtful) continue;
      doubtful = copy;
      first_doubt = doubt;
    }
    if (doubtful) result_.warnings.push_back(*first_doubt);
    return doubtful;
  }

  /// A copy for another CUDA explains less than any other refusal does.
  void refuse(const component_demand& asked, const component_file& copy, const problem& why) {
    result_.refused.push_back({asked.wanted.name, copy.path, copy.release, copy.root.from, why});
    const problem_kind so_far = last_unmet_.why.kind;
    const bool is_other_cuda = why.kind == problem_kind::component_of_other_cuda;
    if (so_far == problem_kind::not_found ||
        (so_far == problem_kind::component_of_other_cuda && !is_other_cuda)) {
      last_unmet_.why = why;
      last_unmet_.origin = copy.origin;
    }
  }

  void add(const component_demand& asked, const component_file& copy) {
    // If the request names no CUDA major, use the major of the first file that has one.
    if (terms_.cuda == 0) terms_.cuda = copy.cuda;
    chosen_roots_.push_back(copy.root);
    const component& wanted = asked.wanted;
    found_component info = {wanted.name,  wanted.row.kind, copy.path,
                            copy.release, copy.root.from,  {}};
    if (wanted.row.kind == file_kind::header)
      info.include_directories = include_directories(wanted, copy);
    result_.files.push_back(info);
  }

  [[nodiscard]] strings headers_included_by(const component& wanted) const {
    if (wanted.library->header_is_standalone) return {};
    strings names;
    for (const string_view name : split(wanted.library->header_includes, " "))
      names.push_back(name);
    for (const catalog::common_header_row& row : catalog::common_headers) {
      if (terms_.cuda == 0 || terms_.cuda >= row.since) names.push_back(row.name);
    }
    return names;
  }

  /// A program may not come to include the one that is missing, so that is only a warning.
  strings include_directories(const component& wanted, const component_file& copy) {
    strings directories = {copy.directory};
    const std::size_t refused_before = result_.refused.size();
    for (const string& name : headers_included_by(wanted)) {
      const component_demand included = {*catalog::parse_component(name)};
      if (const optional<component_file> found = choose(included, {copy.root})) {
        add_once(directories, found->directory);
      } else {
        result_.warnings.push_back(
            problem(problem_kind::included_header_missing)
                .saying("{subject}may include {library}, of which no copy serves: {cause}")
                .with_file(copy.path)
                .with_library(name)
                .with_cause(last_unmet_.why));
      }
    }
    result_.refused.truncate(refused_before);
    return directories;
  }

  search_context& search_;
  component_terms terms_;
  install_roots chosen_roots_;
  unmet_component last_unmet_;
  component_solution result_;
};

/// Where nothing gives a CUDA major, and the first that is found does not serve, tries the others.
inline component_solution choose_components(search_context& search, component_terms terms,
                                            const vector<component_demand>& demands) {
  component_solution first = component_chooser(search, terms).choose_all(demands);
  if (terms.cuda != 0 || first.cuda == 0 || !first.unmet) return first;
  for (int cuda = catalog::newest_cuda; cuda >= catalog::oldest_cuda; --cuda) {
    terms.cuda = cuda;
    component_solution other = component_chooser(search, terms).choose_all(demands);
    if (!other.unmet) return other;
  }
  return first;
}

CULOAD_END_DETAIL
