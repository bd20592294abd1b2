// Candidates for the solver that exist only in memory.
#pragma once

#include <cuload/detail/resolve/solver.hpp>
#include <deque>
#include <map>
#include <set>

namespace d = cuload::detail;

// These have fields of types that cuload hides.
#pragma GCC visibility push(hidden)

/// One copy of a library.
class fake_copy {
 public:
  fake_copy(const std::string& library, const std::string& path) {
    file.path = path;
    file.name = name_of(library);
    group.members.push_back({&file});
    verdict.group = &group;
    verdict.culprit = &file;
  }

  static d::library_name name_of(const std::string& library) {
    return {&d::catalog::unlisted, library, library, library, ""};
  }

  /// It needs `library`, and takes `symbol` from it unless that is empty.
  fake_copy& needs(const std::string& library, const std::string& symbol = "") {
    d::demand raised = d::demand::of(name_of(library), d::necessity::required);
    raised.importer = &file;
    verdict.demands.push_back(raised);
    imports[library] = symbol;
    return *this;
  }
  /// It opens `library` by name.
  fake_copy& opens(const std::string& library) {
    verdict.demands.push_back(d::demand::of(name_of(library), d::necessity::opened_by_name));
    return *this;
  }
  fake_copy& exports(const std::string& symbol) {
    exported.insert(symbol);
    return *this;
  }
  fake_copy& has_error(d::problem_kind kind) {
    verdict.error = d::problem_with(file, kind);
    return *this;
  }
  fake_copy& is_doubtful() {
    verdict.doubt = d::problem_with(file, d::problem_kind::version_unknown_until_loaded);
    return *this;
  }
  fake_copy& has_part(fake_copy& part) {
    group.members.push_back({&part.file});
    return *this;
  }

  [[nodiscard]] bool supplies(const std::string& symbol) const {
    return symbol.empty() || exported.count(symbol) != 0;
  }

  d::library_file file;
  d::family group;
  d::assessment verdict;
  std::map<std::string, std::string> imports;  // the symbol, by library
  std::set<std::string> exported;
  cuload::version release;
  bool is_loaded = false;
};

class memory_source final : public d::candidate_source {
 public:
  /// Adds a copy after the others of its library. Its path is "LIBRARY/LABEL". A label such as
  /// "12.9" is its version too.
  fake_copy& add(const std::string& library, const std::string& label) {
    fake_copy& copy = storage_.emplace_back(library, library + "/" + label);
    copy.release = cuload::version::parse(label);
    copies[library].push_back(&copy);
    by_file_[&copy.file] = &copy;
    return copy;
  }

  d::candidate_cursor* candidates(const d::demand& asked, const d::candidate* /*parent*/) override {
    return d::make<cursor>(copies[asked.library.name]);
  }

  const d::assessment& assess(const d::candidate& copy, const d::demand& /*asked*/) override {
    const char marker = 0;
    stack_addresses.insert(reinterpret_cast<std::uintptr_t>(&marker));
    ++times_assessed[copy.file->path];
    ++steps;
    return by_file_.at(copy.file)->verdict;
  }

  d::maybe_problem check_link(const d::demand& asked, d::library_file& provider) override {
    const std::string& symbol = by_file_.at(asked.importer)->imports.at(asked.library.name);
    if (by_file_.at(&provider)->supplies(symbol)) return {};
    return d::problem_with(provider, d::problem_kind::missing_symbol)
        .with_importer(asked.importer->path)
        .with_symbol(symbol);
  }

  bool imports(const d::demand& asked, const d::string& symbol) override {
    return by_file_.at(asked.importer)->imports.at(asked.library.name) == symbol;
  }

  cuload::version version_of(d::library_file& file) override { return by_file_.at(&file)->release; }

  d::library_file* loaded_copy(std::string_view library) override {
    const auto found = copies.find(std::string(library));
    if (found == copies.end()) return nullptr;
    for (fake_copy* copy : found->second) {
      if (copy->is_loaded) return &copy->file;
    }
    return nullptr;
  }

  std::map<std::string, std::vector<fake_copy*>> copies;  // by library
  std::map<std::string, int> times_assessed;              // by path
  std::size_t steps = 0;
  std::set<std::uintptr_t> stack_addresses;  // at which `assess` has run

 private:
  class cursor final : public d::candidate_cursor {
   public:
    explicit cursor(const std::vector<fake_copy*>& list) : list_(list) {}

    const d::candidate* next() override {
      if (index_ == list_.size()) return nullptr;
      fake_copy& copy = *list_[index_++];
      current_ = copy.is_loaded ? d::candidate::loaded(copy.file) : d::candidate{&copy.file};
      return &current_;
    }
    bool at_shared_candidates() override { return index_ == 0; }

   private:
    const std::vector<fake_copy*>& list_;
    std::size_t index_ = 0;
    d::candidate current_;
  };

  std::deque<fake_copy> storage_;
  std::map<const d::library_file*, fake_copy*> by_file_;
};

#pragma GCC visibility pop
