// From a wheel, a conda package, a directory or a file that is no framework to a `program`.
#pragma once

#include <cuload/detail/search/directory_settings.hpp>
#include <unordered_set>

#include "modules.hpp"
#include "own_files.hpp"
#include "program_needs.hpp"

CULOAD_BEGIN_DETAIL

inline bool is_larger(library_file* const& a, library_file* const& b) {
  const std::uint64_t size = a->contents->id.size;
  return size != b->contents->id.size ? size > b->contents->id.size : a->path < b->path;
}

inline bool is_executable(const library_file* file) {
  return !file->error && file->contents->headers.is_program;
}

/// PyInstaller's programs start Python from this directory, and put it first on the loader's path.
/// Empty for any other file.
inline string frozen_directory_of(directory_cache& directories, const library_file& file) {
  if (!is_executable(&file)) return {};
  const string beside(os::parent(file.real_path()));
  for (const string& directory : {os::join(beside, "_internal"), beside}) {
    if (directories.list(directory).has("base_library.zip")) return directory;
  }
  return {};
}

/// A program that links one of the CUDA files uses CUDA too, and its RPATH serves that file. A
/// frozen one loads them all.
inline void add_executables_that_link(directory_cache& directories, vector<library_file*> others,
                                      vector<library_file*>& files) {
  memo<bool> leads_to_cuda;
  for (const library_file* file : files) leads_to_cuda.get(file->name.soname);
  for (std::size_t before = 0; std::exchange(before, others.size()) != others.size();) {
    others.remove_if([&](library_file* file) {
      const auto is_cuda = [&](const string& soname) { return leads_to_cuda.find(soname); };
      const bool is_frozen = !frozen_directory_of(directories, *file).empty();
      if (!is_frozen && none_of(file->contents->headers.needed, is_cuda)) return false;
      if (is_executable(file)) files.push_back(file);
      leads_to_cuda.get(file->name.soname);
      return true;
    });
  }
}

/// Gives each native file its place in `user`. `is_likely` if anything but the files points to
/// CUDA.
inline void sort_native_files(snapshot& system, const native_files& natives, bool is_likely,
                              program& user) {
  user.skipped.append(natives.unread);
  user.cut_short = natives.cut_short;
  vector<library_file*> others;
  std::unordered_set<const file_contents*> sorted;
  for (const string& path : natives.paths) {
    library_file& file = system.files.open(path);
    user.has_valid_native_file = user.has_valid_native_file || !file.error;
    if (file.error) {
      // One with no library's name is a script, or is no concern of this machine's.
      if (has_library_name(path)) user.skipped.push_back(*file.error);
    } else if (!sorted.insert(file.contents).second) {
      continue;
    } else if (uses_cuda(system, file, is_likely)) {
      user.files.push_back(&file);
    } else if (framework_linked_by(file)) {
      user.cpu_extensions.push_back(&file);
    } else if (!is_nvidia_library(file)) {
      others.push_back(&file);
      if (is_likely || file.contents->id.size <= largest_scanned) continue;
      user.skipped.push_back(
          remark("{subject}links nothing of CUDA's, and is too large to search for names")
              .with_file(path));
    }
  }
  if (!user.files.empty()) add_executables_that_link(system.directories, others, user.files);
  sort<is_larger>(user.files);
}

/// Moves the files that `is_skipped` is true of to `user.skipped`, unless no file would be left.
template <class Predicate>
void skip_files(program& user, const char* reason, Predicate is_skipped) {
  if (all_of(user.files, is_skipped)) return;
  user.files.remove_if([&](const library_file* file) {
    if (is_skipped(file)) user.skipped.push_back(remark(reason).with_file(file->path));
    return is_skipped(file);
  });
}

inline void skip_files_that_python_does_not_load(program& user) {
  skip_files(user, "{subject}is a program, and only the package's libraries were judged",
             is_executable);
  const version python = python_version_of_site(user.site);
  skip_files(user, "{subject}is for another version of Python", [&](const library_file* file) {
    return are_different(python_of_extension(file->path), python);
  });
}

/// As Open3D has operators for PyTorch, which it does not require, beside a module of its own.
inline void set_optional_extensions_apart(search_context& search, program& user) {
  const auto is_own_module = [&](const library_file* file) {
    return !framework_linked_by(*file) && is_extension_module(search.files, *file);
  };
  if (none_of(user.files, is_own_module)) return;
  const auto is_optional = [&](const library_file* file) {
    const catalog::framework_row* row = framework_linked_by(*file);
    return row && !requires_framework(search.directories, *user.wheel, *row);
  };
  for (const auto* files : {&user.files, &user.cpu_extensions}) {
    for (library_file* file : *files) {
      if (is_optional(file)) user.optional_extensions.push_back(file);
    }
  }
  skip_files(user, "{subject}is for a framework that its package does not require", is_optional);
  user.cpu_extensions.remove_if(is_optional);
}

inline bool has_sure_pin(const program& user) {
  return any_of(user.pins, [](const pin& held) { return held.extra.empty(); });
}

/// Whether it loads NVIDIA's libraries through NVIDIA's own Python packages, as numba-cuda does,
/// and one of its extras has been installed.
inline bool uses_cuda_from_python(search_context& search, const program& user) {
  if (user.pins.empty() || starts_with(user.name, "cuda-")) return false;
  const string& metadata = metadata_of(search.directories, *user.wheel);
  const bool has_bindings = contains(metadata, "Requires-Dist: cuda-bindings") ||
                            contains(metadata, "Requires-Dist: cuda-core");
  return has_bindings && any_of(user.pins, [&](const pin& held) {
           return installed_wheel(search, held.package).has_value();
         });
}

/// As faiss-gpu, spconv-cu120, or llama-cpp-python 0.2.90+cu121.
inline bool is_named_for_gpu(const program& user) {
  return any_of(split(cat({user.name, "-", after(user.release, "+")}), "-."), [](string_view word) {
    const string_view letters = word.substr(0, word.find_first_of(digits));
    return word == "gpu" || (word != letters && (letters == "cu" || letters == "cuda"));
  });
}

/// As where pip has removed an old wheel with the same paths. Images are often slimmed of tests,
/// and of whole directories, but not of a package's only extension module.
inline bool is_lost_module(const program& user, const problem& wrong) {
  const version python = python_version_of_site(user.site);
  const auto is_module = [&](const string& path) {
    return python.known() && python_of_extension(path) == python;
  };
  if (wrong.kind != problem_kind::file_missing || !user.wheel || user.is_from_conda ||
      !is_module(wrong.file) || contains(after(wrong.file, user.site), "test"))
    return false;
  return can_be_entered(os::parent(wrong.file)) ||
         none_of(user.files, [&](const library_file* file) { return is_module(file->path); });
}

/// Whether a skipped file is why the program has none that uses CUDA. Beside valid files, one that
/// is no library here may be meant for another machine.
inline bool is_damage(const program& user, const problem& wrong) {
  if (wrong.kind == problem_kind::remark_of_doctor || !has_library_name(wrong.file)) return false;
  if (wrong.kind == problem_kind::truncated) return true;  // it crashes whatever loads it
  if (is_lost_module(user, wrong)) return true;
  if (!user.files.empty() || !user.cpu_extensions.empty()) return false;
  return !user.has_valid_native_file || reason_of(wrong) == reason::unreadable ||
         wrong.kind == problem_kind::empty_file;
}

inline maybe_problem find_damage(const program& user) {
  const problem* damage =
      find_if(user.skipped, [&](const problem& wrong) { return is_damage(user, wrong); });
  if (!damage) return {};
  if (damage->kind != problem_kind::file_missing) return *damage;
  return problem(problem_kind::missing_from_wheel).with_file(damage->file);
}

/// The directory of its sources whose build script compiles for CUDA; empty if there is none.
inline string checkout_with_cuda_code(directory_cache& directories, const program& user) {
  for (const string& root : user.import_roots) {
    // `setup.py develop` leaves its metadata among the sources.
    const bool is_developed =
        ends_with(user.wheel->directory, ".egg-info") && !ends_with(root, "-packages");
    if (root == user.site && !is_developed) continue;
    const string top =
        has_word("src python", os::file_name(root)) ? string(os::parent(root)) : root;
    if (contains(directories.text(os::join(top, "setup.py")), "CUDAExtension") ||
        contains(directories.text(os::join(top, "CMakeLists.txt")), "CUDA"))
      return top;
  }
  return {};
}

/// Whether the doctor gives it a verdict without being asked to.
inline bool concerns_gpu(const program& user) {
  return may_load_cuda(user) || !user.cpu_extensions.empty() || user.compiler || user.damage ||
         user.cut_short || !user.unbuilt_checkout.empty() || !user.absent_build.empty();
}

/// Any wheel, whether it uses CUDA or not.
inline program read_wheel(installed_packages& installed, const distribution& wheel) {
  search_context& search = installed.search;
  const package_contents& contents = installed.contents_of(wheel);
  program user;
  user.name = canonical_name(wheel.name);
  user.release = wheel.release;
  user.site = wheel.site();
  user.import_roots = contents.import_roots;
  // A .pth file may have put one of its own directories on sys.path, which then names its modules.
  for (const string& site : installed.sites) {
    if (os::parent(os::parent(site)) == user.site &&
        contains(contents.top_level, os::file_name(os::parent(site))))
      user.import_roots.prepend(site);
  }
  user.wheel = wheel;
  user.compiler = compiler_of(wheel.name);
  read_pins(search, wheel, user);
  const bool is_likely =
      !user.pins.empty() || is_named_for_gpu(user) || starts_with(user.name, "nvidia-");
  sort_native_files(search, contents.natives, is_likely, user);
  skip_files_that_python_does_not_load(user);
  set_optional_extensions_apart(search, user);
  if (contents.natives.paths.empty() && !user.compiler)
    user.unbuilt_checkout = checkout_with_cuda_code(search.directories, user);
  if (user.files.empty() && !user.compiler && !user.is_from_conda)
    user.absent_build = absent_build_of(search, wheel);

  const bool uses_it =
      !user.files.empty() || has_sure_pin(user) || uses_cuda_from_python(search, user);
  if (uses_it || is_likely) user.damage = find_damage(user);
  if (!uses_it && !user.damage) user.pins.clear();
  // conda's records, and not the wheels', say whose a file is.
  if ((uses_it || is_likely) && !user.is_from_conda) {
    if (const optional<overwritten_file> overwritten = find_rival_build(installed, wheel))
      user.damage = overwritten_problem(wheel, *overwritten);
  }
  if (!concerns_gpu(user)) user.compiler = contents.compiler;
  if (!concerns_gpu(user) && contents.has_cuda_sources)
    user.compiler = compiler_of_sources(search.directories, wheel);
  if (!concerns_gpu(user)) return user;
  user.modules = modules_of(search, user, contents.top_level);
  // Its extensions may link a library of the absent wheel.
  for (const string& path : user.absent_build.empty() ? strings{} : contents.natives.paths) {
    const library_file& file = search.files.open(path);
    if (!is_extension_module(search.files, file)) continue;
    const string module = module_that_loads(search.files, user.site, file);
    if (!module.empty()) add_once(user.modules, module);
  }
  user.cuda = major_of_program(search, user);
  return user;
}

/// For a wheel that shows no other sign of CUDA. A file that names the driver may use it alone, or
/// with the static runtime; but it may also only probe for it.
inline program read_wheel_by_driver_name(installed_packages& installed, program user) {
  search_context& search = installed.search;
  const package_contents& contents = installed.contents_of(*user.wheel);
  const string driver = catalog::named(catalog::driver()).base;
  for (const string& path : contents.natives.paths) {
    library_file& file = search.files.open(path);
    if (!file.error && !is_executable(&file) && has_in_constants(search.files, file, driver))
      user.files.push_back(&file);
  }
  if (user.files.empty()) return user;
  user.damage = find_damage(user);
  user.skipped.clear();
  user.only_names_driver = true;
  user.modules = modules_of(search, user, contents.top_level);
  user.cuda = major_of_program(search, user);
  return user;
}

/// GROMACS has its programs in bin.AVX2_256 and the like.
inline native_files native_files_of(directory_cache& directories, const string& prefix,
                                    const conda_record& record) {
  native_files natives;
  for (const string_view file : strings_under(directories.text(record.path), "files")) {
    if (contains(file, "bin/") || starts_with(file, "bin.") || has_library_name(file))
      natives.paths.push_back(os::join(prefix, file));
  }
  return natives;
}

/// As faiss, whose modules reach CUDA only through the library of the package libfaiss.
inline void add_users_of_conda_libraries(search_context& search, const string& prefix,
                                         const native_files& natives, program& user) {
  const auto is_for_cuda = [&](const string& soname) {
    const library_file& linked = search.files.open(os::join(prefix, "lib/" + soname));
    return !linked.error && uses_cuda(search, linked, /*is_likely=*/false);
  };
  for (const string& path : natives.paths) {
    library_file& file = search.files.open(path);
    if (!file.error && any_of(file.contents->headers.needed, is_for_cuda))
      user.files.push_back(&file);
  }
  sort<is_larger>(user.files);
  user.reaches_cuda_through_others = !user.files.empty();
}

/// Empty if nothing in it uses CUDA.
inline optional<program> read_conda_package(search_context& search, const string& prefix,
                                            const conda_record& record) {
  program user;
  user.name = record.name;
  user.release = record.release;
  take_conda_record(record, user);
  if (user.cuda == 0) return std::nullopt;
  string own_module;  // whose native code may be in the prefix's lib, and not beside it
  const string own_init = cat({"site-packages/", normalised(record.name), "/__init__.py"});
  for (const string_view file : strings_under(search.directories.text(record.path), "files")) {
    if (ends_with(file, own_init)) own_module = os::parent(os::join(prefix, file));
  }
  const native_files natives = native_files_of(search.directories, prefix, record);
  sort_native_files(search, natives, /*is_likely=*/true, user);
  if (user.files.empty()) add_users_of_conda_libraries(search, prefix, natives, user);
  // It may have been the only file that uses CUDA.
  const problem* cut = find_if(
      user.skipped, [](const problem& wrong) { return wrong.kind == problem_kind::truncated; });
  if (cut) user.damage = *cut;
  if (user.files.empty()) return user.damage ? optional<program>(user) : std::nullopt;
  user.site = named_site_packages_above(user.files.front()->path);
  if (user.site.empty() && !own_module.empty()) user.site = os::parent(own_module);
  if (!user.site.empty()) user.import_roots = {user.site};
  user.modules = modules_of(search, user, {});
  if (!own_module.empty()) add_once(user.modules, os::file_name(own_module));
  user.cuda = major_of_program(search, user);
  return user;
}

/// A package or an extension module on sys.path that has no metadata.
inline program read_unowned_package(search_context& search, const string& path) {
  program user;
  user.name = module_name_of(path);
  user.site = os::parent(path);
  user.import_roots = {user.site};
  native_files natives;
  add_native_files_below(path, natives);
  sort_native_files(search, natives, /*is_likely=*/false, user);
  skip_files_that_python_does_not_load(user);
  if (!concerns_gpu(user)) return user;
  user.damage = find_damage(user);
  user.modules = modules_of(search, user, {os::file_name(path)});
  user.cuda = major_of_program(search, user);
  return user;
}

/// For a directory that no wheel owns.
inline program read_directory(search_context& search, const string& directory) {
  program user;
  user.name = directory;
  user.site = site_packages_above(search.directories, os::join(directory, "*"));
  native_files natives;
  add_native_files_below(directory, natives);
  sort_native_files(search, natives, /*is_likely=*/true, user);
  user.damage = find_damage(user);
  user.cuda = major_of_program(search, user);
  return user;
}

/// One valid file, with the pins of its wheel.
inline program read_file_as_program(search_context& search, library_file& file) {
  const optional<distribution> wheel = owner_of(search.directories, file.path);
  program user;
  user.name = file.path;
  user.is_one_file = true;
  user.files = {&file};
  user.wheel = wheel;
  user.site = wheel ? wheel->site() : named_site_packages_above(file.path);
  if (!user.site.empty() && !is_executable(&file)) user.import_roots = {user.site};
  if (wheel) read_pins(search, *wheel, user);
  user.modules = modules_of(search, user, {});
  user.cuda = major_of_program(search, user);
  return user;
}

CULOAD_END_DETAIL
