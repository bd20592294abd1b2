// A file's version and its CUDA major, learnt without running it.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>
#include <cuload/detail/formats/fatbin.hpp>
#include <cuload/detail/packages/metadata.hpp>
#include "context.hpp"

CULOAD_BEGIN_DETAIL

/// The version in a real file name, libcublas.so.12.9.2.10, or in a DLL's resources. A wheel's name
/// has only the SONAME.
inline version version_in_name(file& subject) {
  version found;
  if (os::windows && subject.data) {
    found = pe::described_version(subject.data->in, subject.data->image);
  } else if (!os::windows) {
    const string_view name = os::file_name(subject.is_link ? subject.real_path() : subject.path);
    const string_view suffix = catalog::suffix_of(name, subject.is.base).value_or("");
    if (suffix != subject.is.abi) found = leading_version(suffix);
    if (found[1] < 0 || found[0] > 2000) found = {};  // CUPTI's file names hold a year
  }
  // WSL's driver is libcuda.so.1.1, and the file version of Windows' NVML is 8.17.
  return subject.is.entry->is_driver && found[0] < 100 ? version{} : found;
}

inline const release_facts& facts_of(context& search, file& subject) {
  if (subject.facts) return *subject.facts;
  release_facts& facts = subject.facts.emplace();
  const version major = catalog::version_in_soname(subject.is);
  const auto plausible = [&](const version& found) {
    return !major.known() || found[0] == major[0] ? found : version{};
  };
  if (subject.data) search.files.read(*subject.data);
  facts.version = plausible(version_in_name(subject));
  if (subject.is.listed() && !subject.is.entry->is_driver && (subject.data || subject.problem)) {
    // A link to a single file says nothing of its target's release, so the target is asked first.
    const std::string& first = subject.is_link ? subject.real_path() : subject.path;
    static_cast<void>(read_wheel(search.folders, first, subject, facts) ||
                      read_wheel(search.folders,
                                 subject.is_link ? subject.path : subject.real_path(), subject,
                                 facts) ||
                      read_conda(search.folders, subject.real_path(), subject, facts));
    facts.version = plausible(facts.version);
    facts.of_this_file = facts.version.known();
    // Where a wheel's file has changed, the wheel's headers do not describe it either.
    if (!facts.version.known() && facts.origin.kind != package::manager::pip) {
      facts.version =
          plausible(read_headers(search.folders, subject.real_path(), *subject.is.entry));
    }
  }
  for (const library_info& loaded : search.process.confirmed) {
    if (loaded.path != subject.path || !loaded.version.known()) continue;
    facts.version = loaded.version;
  }
  return facts;
}

/// The CUDA major that the file's own constants or device code give away.
inline cuda_range marked_cuda(context& search, file& subject) {
  std::optional<cuda_range>& known = subject.data->marked_cuda;
  if (known) return *known;
  known.emplace();
  reader& in = search.files.read(*subject.data);
  for (const auto& mark : catalog::cuda_marks) {
    const string_view text = mark.text.here();
    if (mark.library != subject.is.name || text.empty()) continue;
    in.scan(constants(in), text, text.size() + 3, [&](std::uint64_t, string_view found) {
      const auto major = static_cast<int>(leading_number(found.substr(text.size())));
      if (major >= catalog::oldest_cuda && major < 90) known = cuda_range::of_major(major);
      return known->unbounded();
    });
  }
  if (known->unbounded() && has_word(catalog::dated_by_ptx, subject.is.name)) {
    const version toolkit = catalog::cuda_for_ptx(first_ptx_version(in));
    if (toolkit.known()) known = cuda_range::of_major(toolkit[0]);
  }
  return *known;
}

/// The CUDA major in the name of a folder near the file: nvidia/cu13, or on Windows the bin\12.8 of
/// cuDNN's installer and the CUDA\v12.4 of a toolkit.
inline cuda_range cuda_of_folder(string_view path) {
  string_view at = os::parent(path);
  for (int depth = 0; depth < 3; ++depth, at = os::parent(at)) {
    const string_view name = os::file_name(at);
    const std::string above = os::folded(os::file_name(os::parent(at)));
    const bool wheel =
        starts_with(name, "cu") && name.size() == 4 && contains(os::folded(at), "nvidia");
    const bool installer = os::windows && (above == "bin" || above == "cuda");
    const int major = version::parse(wheel ? name.substr(2) : installer ? trim(name, "v") : "")[0];
    if (major >= catalog::oldest_cuda && major < 90) return cuda_range::of_major(major);
  }
  return {};
}

/// The CUDA majors that a sound file may have been built for. What the file says of itself
/// outranks what its surroundings say.
inline cuda_range cuda_of(context& search, file& subject) {
  cuda_range cuda = catalog::cuda_of(subject.is).whole_majors();
  const auto narrow = [&](cuda_range other) {
    if (!(cuda & other.whole_majors()).empty()) cuda = cuda & other.whole_majors();
  };
  if (!subject.data || subject.is.entry->is_driver) return cuda;
  for (const library_name& needed : subject.data->needs) narrow(catalog::cuda_of(needed));
  if (subject.is.name == "nvrtc-builtins" && contains(subject.is.abi, "."))
    narrow(cuda_range::of_major(leading_version(subject.is.abi)[0] % 100));
  if (catalog::single_major(cuda) == 0) narrow(marked_cuda(search, subject));
  if (cuda.first / 100 == cuda.last / 100) return cuda;
  const release_facts& facts = facts_of(search, subject);
  narrow(facts.cuda);
  narrow(catalog::cuda_of(*subject.is.entry, facts.version));
  narrow(cuda_of_folder(subject.path));
  return cuda;
}

inline bool is_stub(context& search, file& subject) {
  if (!subject.data || subject.data->id.size > catalog::largest_stub || !subject.is.listed())
    return false;
  if (!os::windows && subject.is.name == "driver") return subject.data->image.needed.empty();
  reader& in = search.files.read(*subject.data);
  bool marked = false;
  const string_view text = subject.is.entry->stub_text;
  in.scan({0, in.size()}, text, text.size(), [&](std::uint64_t, string_view) {
    marked = true;
    return false;
  });
  return marked;
}

CULOAD_END_DETAIL
