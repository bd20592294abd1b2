// The one walk over the files that a load maps: breadth first, as the system loader goes. A plan
// and a prediction each say what becomes of a name.
#pragma once

#include "link_checks.hpp"
#include "link_map.hpp"

CULOAD_BEGIN_DETAIL

/// One name that the loader was asked for.
struct predicted_need {
  library_file* importer;
  string name;  // as written
  need_kind kind;
  loader_answer answer;  // its `file` is set for a loaded module too
};

/// The files point into the snapshot.
struct prediction {
  vector<library_file*> files;   // newly mapped, the root first
  vector<predicted_need> needs;  // in the loader's order
  /// The first is where the loader stops. The rest are what it would meet next.
  vector<problem> problems;
};

/// What the system loader does about a name that it cannot find.
enum class absence {
  is_an_error,
  is_ignored,  // DT_AUXILIARY, or a preload
  is_delayed,  // a delay import, which is not looked for until its first call
};

class dependency_walk {
 public:
  dependency_walk(const dependency_walk&) = delete;
  dependency_walk& operator=(const dependency_walk&) = delete;

 protected:
  dependency_walk(snapshot& system, load_time time) : map_(system, time) {}
  ~dependency_walk() = default;

  /// Maps a valid file, whose needs will then have their turn.
  const link_entry& enter(const link_entry& entry) {
    queue_.push_back(&map_.add(entry));
    return *queue_.back();
  }

  void run() {
    for (std::size_t position = 0; position < queue_.size() && !has_ended_; ++position) {
      const link_entry& entry = *queue_[position];
      if (position >= limits::followed) {
        return report(problem_with(*entry.file, problem_kind::dependencies_too_deep)
                          .with_expected(limits::followed));
      }
      if (loader_model::is_part_of_system(*entry.file)) continue;
      visit(entry);
      const image& headers = entry.file->contents->headers;
      for (const string& name : headers.needed) {
        if (has_ended_) return;
        follow(entry, name,
               contains(headers.delayed, name) ? absence::is_delayed : absence::is_an_error);
      }
      follow_filtees(position);
    }
  }

  link_map map_;
  bool has_ended_ = false;

 private:
  /// Called for each file, before its needs.
  virtual void visit(const link_entry& /*file*/) {}

  /// Deals with one name that `importer` asks for. Returns the file that is mapped for it, if any.
  virtual const library_file* follow(const link_entry& importer, const string& written,
                                     absence if_absent) = 0;

  /// Takes in a problem, and may end the walk.
  virtual void report(const problem& wrong) = 0;

  /// The needs of a filtee come next, ahead of all that were waiting. `position` is the filter's.
  void follow_filtees(std::size_t position) {
    const link_entry& filter = *queue_[position];
    std::size_t next = position + 1;
    for (const filtee& named : filter.file->contents->headers.filtees) {
      if (has_ended_) return;
      const library_file* file = follow(
          filter, named.name, named.is_optional ? absence::is_ignored : absence::is_an_error);
      for (std::size_t i = next; file && i < queue_.size(); ++i) {
        const link_entry* waiting = queue_[i];
        if (waiting->file != file) continue;
        queue_.erase(&queue_[i]);
        queue_.insert(next++, waiting);
        break;
      }
    }
  }

  vector<const link_entry*> queue_;
};

CULOAD_END_DETAIL
