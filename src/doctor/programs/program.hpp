// A program is whatever the doctor gives one verdict: a package, a directory, a file, or a process
// that it has watched.
#pragma once

#include <cuload/detail/files/library_file.hpp>
#include <cuload/detail/packages/dist_info.hpp>
#include "doctor/generated/frameworks.hpp"

#include "advice/pins.hpp"

CULOAD_BEGIN_DETAIL

/// The files point into a snapshot.
struct program {
  string name;  // as --for takes it
  string release;
  int cuda = 0;  // 0 where nothing shows it

  /// Its own files that use CUDA, the largest first. For a framework, the first is its binary.
  vector<library_file*> files;
  /// Those that only link a framework. They too must be built for the one that is installed.
  vector<library_file*> cpu_extensions;
  /// Those for a framework that it does not require. Most of its users never load them.
  vector<library_file*> optional_extensions;
  /// Its native files that are not judged, each with the reason.
  vector<problem> skipped;
  bool has_valid_native_file = false;  // of whatever kind
  maybe_problem cut_short;             // the limit that kept some of its files from being found

  const catalog::framework_row* framework = nullptr;
  const catalog::compiler_row* compiler = nullptr;
  optional<distribution> wheel;
  string site;           // the site-packages directory that it is in; empty if there is none
  strings import_roots;  // that, and for an editable install the directories of its sources
  strings modules;       // what Python imports to start it
  vector<pin> pins;
  bool reaches_cuda_through_others = false;  // packages that it requires
  string unbuilt_checkout;  // of an editable install that has CUDA code, and no native file
  string absent_build;      // the requirement for its code for CUDA, as "fancy-cu12==1.0"
  string gpu_extra;         // that it lacks, and without which it runs only on the CPU
  maybe_problem damage;     // to its own files, so that nothing else about it matters
  maybe_problem lost_file;  // one of a framework's that its start is not known to need

  bool is_from_conda = false;
  string conda_build;              // as "cpu_py311_0"
  bool is_one_file = false;        // the user has named that file, so none of it is optional
  bool is_without_cuda = false;    // a framework's build for the CPU
  bool has_other_layout = false;   // than its framework's row, whose files it may lack
  bool only_names_driver = false;  // and shows no other sign of CUDA
  bool opens_from_python = false;  // some of NVIDIA's libraries, through ctypes
  bool is_process = false;         // of a command that was watched
};

/// Whether it has a use for NVIDIA's libraries, as far as its files and requirements show.
inline bool may_load_cuda(const program& user) {
  return !user.is_without_cuda && (!user.files.empty() || !user.pins.empty());
}

/// As torchtext, or a build of torchvision for the CPU.
inline bool is_extension_without_cuda(const program& user) {
  return !user.cpu_extensions.empty() && !may_load_cuda(user) && !user.compiler;
}

/// Also a package whose wheel for CUDA is optional, and is not installed.
inline bool has_only_cpu_code(const program& user) {
  return is_extension_without_cuda(user) || (!user.absent_build.empty() && !may_load_cuda(user));
}

/// Whether a pin is on a package for the program's own CUDA.
inline bool concerns(const pin& held, const program& user) {
  return held.cuda == 0 || user.cuda == 0 || held.cuda == user.cuda;
}

/// The library that a package is named after: cuBLAS, for cuBLASLt.
inline bool is_pin_on(const pin& held, const catalog::entry& library) {
  return held.library->name == library.name || held.library->name == library.family;
}

/// Null unless the program surely requires a package of that library.
inline const pin* sure_pin_on(const program& user, const catalog::entry& library) {
  return find_if(user.pins,
                 [&](const pin& held) { return held.extra.empty() && is_pin_on(held, library); });
}

inline problem absence_of_build(const program& user) {
  return problem(problem_kind::requirement_unmet)
      .saying("its code for CUDA is in {expected}, which is not installed")
      .with_expected(user.absent_build);
}

/// A finding that only its sentence tells from others.
inline problem remark(const char* sentence) {
  return problem(problem_kind::remark_of_doctor).saying(sentence);
}

CULOAD_END_DETAIL
