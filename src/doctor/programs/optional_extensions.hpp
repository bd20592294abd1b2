// A package's operators for a framework that it does not require. Its import leaves them out, so
// one that cannot load is only a warning.
#pragma once

#include "program_list.hpp"

CULOAD_BEGIN_DETAIL

/// Why the files would not load after their framework; empty if they would.
inline maybe_problem check_against_host(const program_list& list,
                                        const predicted_program& predicted,
                                        const vector<library_file*>& files, const program& host) {
  program part = predicted.user;
  part.files.clear();
  part.pins.clear();
  part.cpu_extensions = files;
  const program_outcome outcome = predict_with(*list.world, part, {predicted.environment, &host});
  const doubt* mismatch = find_if(outcome.doubts, [&](const doubt& one) {
    return framework_at_odds(list.world->search, one.what) == host.framework;
  });
  if (!mismatch) return {};
  return remark(
             "its optional part for {library} is built for another release than {found}: {cause}")
      .with_library(host.name)
      .with_found(host.release)
      .with_cause(mismatch->what);
}

/// Those whose framework is absent, or has no CUDA, stay skipped.
inline void check_optional_extensions(const program_list& list, predicted_program& predicted) {
  program& user = predicted.user;
  for (const program& host : list.frameworks) {
    vector<library_file*> files = user.optional_extensions;
    files.remove_if([&](const auto* file) { return framework_linked_by(*file) != host.framework; });
    if (files.empty() || host.is_without_cuda) continue;
    user.skipped.remove_if([&](const problem& why) {
      return any_of(files, [&](const library_file* file) { return file->path == why.file; });
    });
    if (const maybe_problem wrong = check_against_host(list, predicted, files, host))
      predicted.outcome.warnings.push_back(*wrong);
  }
}

CULOAD_END_DETAIL
