// A load for which the program's own code first loads what the system loader would not find.
#pragma once

#include "outcome.hpp"

CULOAD_BEGIN_DETAIL

/// `find` gives the file for a library that is absent, or null if the program has none.
template <class Find>
load_result load_with_help(program_run& run, library_file& file, Find find) {
  vector<library_file*> waiting = {&file};
  strings tried;
  for (;;) {
    load_result loaded = run.process.load_path(*waiting.back());
    library_file* supplied = nullptr;
    for (const problem& wrong : loaded.problems) {
      if (supplied || !is_absence(wrong) || contains(tried, wrong.library)) continue;
      supplied = find(wrong);
      if (supplied) tried.push_back(wrong.library);
    }
    if (supplied && tried.size() < limits::plan) {
      waiting.push_back(supplied);
    } else if (!loaded.root || waiting.size() == 1) {
      return loaded;
    } else {
      for (const library_name& name : loaded.asked) run.ask(name, !name.entry->is_driver);
      waiting.pop_back();
    }
  }
}

CULOAD_END_DETAIL
