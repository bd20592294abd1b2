// The CUDA major that a file was built for.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>
#include <cuload/detail/catalog/directory_names.hpp>
#include <cuload/detail/formats/fatbin/containers.hpp>

#include "release_facts.hpp"

CULOAD_BEGIN_DETAIL

/// Every release if `number` cannot be a CUDA major. From 90 on it is a major and a minor together.
constexpr cuda_range if_cuda_major(int number) {
  const bool is_major = number >= catalog::oldest_cuda && number < 90;
  return is_major ? cuda_range::of_major(number) : cuda_range{};
}

/// Looks among the file's constants for `mark`, which the major follows.
inline cuda_range cuda_after_mark(reader& in, string_view mark) {
  constexpr std::size_t longest_number = 3;
  cuda_range cuda;
  in.scan(constants(in), mark, mark.size() + longest_number, [&](std::uint64_t, string_view text) {
    cuda = if_cuda_major(static_cast<int>(leading_number(text.substr(mark.size()))));
    return cuda.unbounded();
  });
  return cuda;
}

/// What the file's own constants or device code give away.
inline cuda_range cuda_from_contents(snapshot& system, const library_file& file) {
  optional<cuda_range>& cuda = file.contents->marked_cuda;
  if (cuda) return *cuda;
  cuda.emplace();
  reader& in = system.files.reader_of(*file.contents);
  for (const auto& mark : catalog::cuda_marks) {
    const string_view text = mark.text.here();
    if (mark.library == file.name.name && !text.empty()) cuda = cuda_after_mark(in, text);
  }
  if (cuda->unbounded() && has_word(catalog::dated_by_ptx, file.name.name)) {
    const version toolkit = catalog::cuda_for_ptx(first_ptx_version(in));
    if (toolkit.known()) cuda = cuda_range::of_major(toolkit[0]);
  }
  return *cuda;
}

/// The major in the name of one directory: a wheel's nvidia/cu13, or an installer's.
inline int major_in_directory_name(string_view directory) {
  const string_view name = os::file_name(directory);
  const bool is_wheel_directory =
      starts_with(name, "cu") && name.size() == 4 && contains(os::folded(directory), "nvidia");
  if (is_wheel_directory) return version::parse(name.substr(2))[0];
  if (const int major = catalog::cuda_of_directory(directory)) return major;
  return naming::cuda_of_install_directory(directory)[0];
}

inline cuda_range cuda_from_directory(string_view path) {
  constexpr int deepest_layout = 3;
  string_view directory = os::parent(path);
  for (int depth = 0; depth < deepest_layout; ++depth) {
    const cuda_range cuda = if_cuda_major(major_in_directory_name(directory));
    if (!cuda.unbounded()) return cuda;
    directory = os::parent(directory);
  }
  return {};
}

/// The majors that a valid file may have been built for. Each piece of evidence narrows them,
/// unless it contradicts an earlier one: what the file says outranks what its surroundings say.
inline cuda_range cuda_of(snapshot& system, library_file& file) {
  const library_name& library = file.name;
  cuda_range cuda = catalog::cuda_of(library).whole_majors();
  if (!file.contents || library.entry->is_driver) return cuda;
  const auto narrow = [&cuda](cuda_range evidence) {
    if (cuda.overlaps(evidence.whole_majors())) cuda = cuda & evidence.whole_majors();
  };

  for (const library_name& needed : file.contents->needed) narrow(catalog::cuda_of(needed));
  if (library.entry->named_by_minor && contains(library.abi, ".")) {
    narrow(cuda_range::of_major(leading_version(library.abi)[0] % 100));
  }
  if (catalog::single_major(cuda) == 0) narrow(cuda_from_contents(system, file));
  if (cuda.first_major() == cuda.last_major()) return cuda;

  const release_facts& facts = facts_of(system, file);
  narrow(facts.cuda);
  narrow(catalog::cuda_of(*library.entry, facts.version));
  // update-alternatives links one major's file into the system's directory.
  if (file.is_link) narrow(cuda_from_directory(file.real_path()));
  narrow(cuda_from_directory(file.path));
  return cuda;
}

CULOAD_END_DETAIL
