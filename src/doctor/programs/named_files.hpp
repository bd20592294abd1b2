// A file that the user has named may have nothing to do with CUDA, or may hide that.
#pragma once

#include "program_list.hpp"

CULOAD_BEGIN_DETAIL

/// For a program that is one file, once it is predicted.
inline bool shows_cuda(snapshot& system, const predicted_program& predicted) {
  const program_outcome& outcome = predicted.outcome;
  const auto is_library = [](const found_file& found) {
    return found.is_used && (found.importer || !found.file->name.entry->is_driver);
  };
  const auto uses_it = [&](const library_file* file) {
    return uses_cuda(system, *file, file == predicted.user.files[0]);
  };
  return !outcome.asked.empty() || any_of(outcome.files, is_library) ||
         any_of(outcome.other_files, uses_it) || uses_it(predicted.user.files[0]);
}

inline void check_shows_cuda(snapshot& system, predicted_program& predicted) {
  if (!predicted.user.is_one_file || shows_cuda(system, predicted)) return;
  predicted.outcome.doubts.push_back(
      {remark("it links nothing of CUDA's, and names none of its libraries")});
}

/// An executable with no CUDA of its own may have that in plug-ins, as Ollama does: among the files
/// of its conda package, or in lib/NAME beside its bin.
inline vector<program> plug_ins_of(search_context& search, const library_file& executable) {
  const string path = executable.real_path();
  vector<program> found;
  const string owner =
      conda_owner_of(search.directories, conda_prefix_for(search.directories, {path}), path);
  if (!owner.empty()) add_conda_packages(search, found, owner);
  if (!owner.empty() && found.empty()) add_conda_build_for_cpu(search, found, owner);
  const string directory = os::join(os::parent(os::parent(path)), "lib/" + os::file_name(path));
  const listing& entries = search.directories.list(directory);
  const bool is_pythons = entries.has("os.py");
  if (!found.empty() || entries.error || is_pythons) return found;
  program user = read_directory(search, directory);
  if (concerns_gpu(user)) found.push_back(std::move(user));
  return found;
}

/// Puts those in the place of such an executable, unless that has a problem of its own. It may also
/// turn out to be a build for the CPU.
inline void take_plug_ins(program_list& list) {
  if (list.programs.size() != 1 || !list.programs[0].user.is_one_file) return;
  predicted_program named = list.programs[0];
  const library_file* file = named.user.files[0];
  if (!is_executable(file)) return;
  named.predict(*list.world);
  if (!named.outcome.problems.empty() || shows_cuda(list.world->search, named)) return;
  const vector<program> parts = plug_ins_of(list.world->search, *file);
  if (!parts.empty()) list.programs[0] = to_predict(list, parts[0]);
  if (parts.empty())
    list.programs[0].user.is_without_cuda = refuses_gpu(list.world->search.files, *file);
}

CULOAD_END_DETAIL
