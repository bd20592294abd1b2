// The verdict on one candidate by itself, whatever else is chosen.
#pragma once

#include "family.hpp"
#include "goal.hpp"

CULOAD_BEGIN_DETAIL

struct judgement {
  unit* whole = nullptr;
  std::optional<flaw> problem;
  bool near_miss = false;
  maybe_fault doubt;  // acceptable, but only if nothing better is found
  strings warnings;
};

/// One attempt at a goal: for one CUDA major, strictly or not.
struct attempt {
  cuda_range cuda;  // chooses among names
  int major = 0;    // 0 where nothing tells
  bool lenient = false;
};

/// Whether `found` is a name that `library` has in those CUDA releases.
inline bool answers_to(const library_name& found, const library_name& library, cuda_range cuda) {
  if (!library.soname.empty()) return os::same_name(found.soname, library.soname);
  if (found.entry != library.entry) return false;
  const std::optional<cuda_range> known = catalog::cuda_of(*found.entry, found.abi);
  return known ? !(*known & cuda).empty()
               : !found.abi.empty() && cuda.first / 100 > catalog::newest_cuda;
}

class judge {
 public:
  judge(context& search, unit_cache& units, const goal& target, attempt terms)
      : search_(search), units_(units), goal_(target), terms_(terms) {}

  /// Whether the file is the library at all.
  [[nodiscard]] judgement identify(const candidate& option, const library_name& library) const {
    file& subject = *option.subject;
    judgement result;
    const library_name label = subject.label();
    const bool named = option.named || answers_to(label, library, terms_.cuda);
    maybe_fault problem = subject.problem;
    if (!problem && (!option.held || (os::windows && subject.data))) problem = check_label(subject);
    if (problem) {
      // A broken libcudart.so.11.1.74 may be the one sought; a broken libcudart.so.12 is not.
      const bool may_be =
          label.abi.empty() ||
          (library.soname.empty() ? catalog::cuda_of(label).unbounded()
                                  : starts_with(label.abi, leading(library.abi, digits)));
      result.near_miss = !named && !may_be;
    } else if (!answers_to(subject.is, library, terms_.cuda)) {
      const cuda_range cuda = catalog::cuda_of(subject.is);
      result.near_miss = !named || option.held;
      const bool dated = subject.is.entry == library.entry && !cuda.unbounded();
      if (result.near_miss && dated) {
        const cuda_range exact = cuda & cuda_of(search_, subject);
        problem = refuse(reason::wrong_cuda,
                         {"is built for CUDA ", describe(exact.empty() ? cuda : exact)});
      } else {
        problem = refuse(reason::soname_mismatch,
                         {result.near_miss ? "is " : "is really ", subject.is.soname,
                          dated ? ", of CUDA " + describe(cuda) : ""});
      }
    }
    if (problem) result.problem = flaw{*problem, &subject};
    return result;
  }

  const judgement& operator()(const candidate& option, const demand& asked) {
    const std::string key =
        cat({option.held    ? "+"
             : option.named ? "="
                            : "-",
             asked.library.soname, "/", asked.library.name, "/", asked.own.rule.str(), "/",
             asked.own.built_with, option.subject->path});
    return verdicts_.of(key, [&](judgement& verdict) { verdict = examine(option, asked); });
  }

 private:
  judgement examine(const candidate& option, const demand& asked) {
    judgement result = identify(option, asked.library);
    if (result.problem) return result;
    file& subject = *option.subject;
    const auto fails = [&](file& culprit, const maybe_fault& problem) {
      if (!problem) return false;
      if (terms_.lenient && waivable(problem->reason)) {
        result.warnings.push_back(
            cat({sentence(culprit, *problem), " (", to_string(problem->reason), ", let through)"}));
        return false;
      }
      result.problem = flaw{*problem, &culprit};
      return true;
    };
    if (is_stub(search_, subject) && fails(subject, refuse(reason::stub, {"is a link-time stub"})))
      return result;

    unit& whole = units_.of(search_, option);
    result.whole = &whole;
    if (terms_.major != 0 && !whole.cuda.has_major(terms_.major) &&
        fails(subject, refuse(reason::wrong_cuda, {"is built for CUDA ", describe(whole.cuda),
                                                   overwritten(subject)}))) {
      return result;
    }
    for (const flaw& found : whole.flaws) {
      if (fails(*found.subject, found)) return result;
    }
    for (const member& part : whole.members) {
      if (fails(*part.subject, check_release(*part.subject, asked, result))) return result;
    }
    if (const mapped_module* holder = option.held ? nullptr : search_.holder(subject.is.soname)) {
      // Not even a lenient request maps a second copy: it takes the first, whatever its faults.
      result.problem = flaw{*refuse(reason::already_loaded,
                                    {"cannot be used while the process holds ", holder->path}),
                            &subject};
      return result;
    }
    if (option.held && !option.named && overriding_file(search_, asked.library) &&
        fails(subject,
              refuse(reason::already_loaded,
                     {"is not the file that ", override_variable(asked.library), " names"}))) {
      return result;
    }
    for (member& part : whole.members) {
      if (!part.needs) part.needs = dependency_walk(search_, *part.subject, false).take();
      if (fails(*part.subject, part.held ? check_bindings(*part.needs) : part.needs->problem))
        return result;
      if (!part.held && fails(*part.subject, search_.files.read_failure(*part.subject->data)))
        return result;
    }
    return result;
  }

  /// A library that was loaded lazily may lack an import, and would end the process at the call.
  maybe_fault check_bindings(const closure& needs) {
    for (const dependency& link : needs.links) {
      const mapped_module* holder = search_.holder(link.library.soname);
      std::string symbol;
      maybe_fault problem = holder ? check_link(search_, *link.importer, link.library.soname,
                                                search_.open_held(*holder), symbol)
                                   : std::nullopt;
      if (!symbol.empty()) return problem;
    }
    return {};
  }

  std::string overwritten(file& subject) {
    const package& origin = facts_of(search_, subject).origin;
    if (origin.rivals.empty()) return {};
    return cat({": ", origin.name, " and ", join(origin.rivals, " and "), " both wrote this file"});
  }

  maybe_fault check_release(file& subject, const demand& asked, judgement& result) {
    requirement wanted = goal_.rule_for(subject.is.listed() ? subject.is : asked.library);
    if (subject.is.name == asked.library.name || !subject.is.listed()) wanted.narrow(asked.own);
    const version& known = facts_of(search_, subject).version;
    const version_check checked = check_version(
        wanted, subject.is, known.known() ? known : catalog::version_in_soname(subject.is));
    if (!checked.warning.empty())
      result.warnings.push_back(cat({subject.path, " ", checked.warning}));
    if (!checked.certain)
      result.doubt = refuse(reason::wrong_version,
                            {"does not tell enough of its version before it is loaded"});
    if (subject.is.entry->is_driver && known.known()) {
      const version module = os::kernel_module_version();
      // A newer CUDA driver is forward compatibility. NVML has no such thing.
      if (module.known() && (known < module || (known != module && subject.is.name == "nvml"))) {
        result.doubt =
            refuse(reason::wrong_version, {"is ", known, ", and the kernel module is ", module});
        result.warnings.push_back(sentence(subject, *result.doubt));
      }
    }
    return checked.problem;
  }

  context& search_;
  unit_cache& units_;
  const goal& goal_;
  attempt terms_;
  memo<judgement> verdicts_;
};

CULOAD_END_DETAIL
