// Every install on a search path, read and never loaded.
#pragma once

#include <map>

#include <cuload/detail/messages/load_fix.hpp>
#include <cuload/detail/resolve/planner.hpp>
#include <cuload/doctor_report.hpp>

CULOAD_BEGIN_DETAIL

class install_survey {
 public:
  install_survey(const search_path& paths, const process_view& process, doctor_report& out)
      : search_(paths, process, ""), out_(out) {
    for (places* all : {&search_.driver_places, &search_.where}) {
      for (std::size_t index = 0; const place* where = all->at(index); ++index) {
        for (const catalog::entry& library : catalog::libraries) {
          if (library.family.empty() && library.is_driver == (all != &search_.where))
            look_for(library, *where);
        }
      }
    }
    find_conflicts();
  }

 private:
  void look_for(const catalog::entry& library, const place& where) {
    std::vector<candidate> found;
    add_candidates(search_, where, catalog::named(library), found);
    for (const candidate& next : found) examine(next, library);
    for (file* gone : lost_files(search_, where, catalog::named(library))) {
      complain({gone, where.source, &where}, *gone,
               {reason::unreadable, "is gone, though its wheel lists it: the install is damaged"},
               library);
    }
  }

  void complain(const candidate& option, file& culprit, const fault& problem,
                const catalog::entry& library) {
    dead_end stuck;
    stuck.library = catalog::named(library);
    stuck.releases = catalog::cuda_of(culprit.is);
    stuck.why = problem.reason;
    stuck.sentence = sentence(culprit, problem);
    stuck.path = culprit.path;
    stuck.from = option.from;
    stuck.origin = facts_of(search_, culprit).origin;
    out_.rejected.push_back({stuck.library.name,
                             culprit.path,
                             {},
                             option.from,
                             problem.reason,
                             printable(problem.detail),
                             false});
    out_.problems.push_back(
        {to_string(problem.reason), printable(stuck.sentence), printable(advice_for(stuck)[0])});
  }

  void examine(const candidate& option, const catalog::entry& library) {
    file& subject = *option.subject;
    const std::string key =
        subject.data ? cat({reinterpret_cast<std::uintptr_t>(subject.data)}) : subject.path;
    if (!seen_.get(key).added && !(subject.data && mislabelled(subject))) return;
    maybe_fault problem = subject.problem ? subject.problem : check_label(subject);
    if (!problem && is_stub(search_, subject))
      problem = refuse(reason::stub, {"is a link-time stub"});
    if (!problem && subject.is.entry != &library)
      problem = refuse(reason::soname_mismatch, {"is really ", subject.is.soname});
    if (problem) return complain(option, subject, *problem, library);
    if (library.is_driver) return;
    const unit& whole = units_.of(search_, option);
    if (!whole.flaws.empty()) complain(option, *whole.flaws[0].subject, whole.flaws[0], library);
    const release_facts& facts = facts_of(search_, subject);
    if (!facts.origin.rivals.empty())
      out_.conflicts.push_back(
          printable(cat({facts.origin.name, " and ", join(facts.origin.rivals, " and "),
                         " both wrote ", subject.path})));
    const bool by_folder = option.where->shape == place::layout::ld_cache;
    install_for(option.from, by_folder ? subject.folder() : option.where->path,
                catalog::single_major(whole.cuda))
        .libraries.push_back(
            {subject.is.name, subject.path, subject.is.soname, facts.version, option.from});
  }

  doctor_report::install& install_for(source from, const std::string& path, int cuda) {
    for (auto known = out_.installs.rbegin();
         known != out_.installs.rend() && known - out_.installs.rbegin() < 16; ++known) {
      if (known->path != path || (known->cuda != cuda && known->cuda != 0 && cuda != 0)) continue;
      known->cuda = (std::max)(known->cuda, cuda);
      return *known;
    }
    return out_.installs.emplace_back(doctor_report::install{from, path, cuda, {}});
  }

  void find_conflicts() {
    strings majors;
    std::map<std::string, strings> releases;
    for (const doctor_report::install& next : out_.installs) {
      if (next.cuda != 0) add_once(majors, cat({next.cuda}));
      for (const library_info& library : next.libraries) {
        if (releases[library.soname].size() < 4)
          add_once(releases[library.soname],
                   cat({library.version, " (", to_string(library.source), ")"}));
      }
    }
    if (majors.size() > 1)
      out_.conflicts.push_back("several CUDA majors are on the search path: " + join(majors, ", "));
    for (const auto& [soname, found] : releases) {
      if (found.size() > 1)
        out_.conflicts.push_back(
            printable(cat({soname, " has several copies: ", join(found, ", ")})));
    }
  }

  context search_;
  unit_cache units_;
  doctor_report& out_;
  memo<bool> seen_;
};

CULOAD_END_DETAIL
