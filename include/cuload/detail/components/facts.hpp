// Whether a component's file is valid, and which release it is, read without running it. The
// evidence, best first: its contents, its package, and the toolkit around it.
#pragma once

#include <cuload/detail/formats/archive_layout.hpp>
#include <cuload/detail/packages/cuda_of_file.hpp>

#include "conda_records.hpp"
#include "names.hpp"

CULOAD_BEGIN_DETAIL

/// A directory that is laid out as a toolkit is.
struct install_root {
  string path;
  string site;  // the site-packages directory that it is in; empty if there is none
  source from = source::caller;
};

struct component_file {
  string path;
  string directory;  // that its name is relative to
  install_root root;

  maybe_problem error = {};
  version release = {};
  int cuda = 0;  // 0 where nothing shows it
  package_origin origin = {};
};

inline strings directories_of_kind(directory_cache& directories, const string& root,
                                   file_kind kind) {
  const string_view patterns = catalog::component_directories[static_cast<int>(kind)].here();
  return expand_patterns(directories, root, patterns);
}

/// What a tool prints for --version. A script that wraps one has none.
inline version version_in_banner(reader& in) {
  constexpr string_view banner = "Cuda compilation tools, release ";
  constexpr std::size_t whole_line = banner.size() + 32;
  version stated;
  in.scan(constants(in), banner, whole_line, [&](std::uint64_t, string_view text) {
    stated = leading_version(after(text, ", V"));
    return !stated.known();
  });
  return stated;
}

inline maybe_problem check_tool(reader& in, const string& path) {
  // A cross build may want the tool for either machine.
  if (os::is_for_build &&
      (starts_with(first_bytes(in), elf::magic) || starts_with(first_bytes(in), pe::magic)))
    return {};
  if (!os::may_execute(path))
    return problem(problem_kind::not_executable).saying("{subject}may not be executed");
  if (starts_with(first_bytes(in), "#!")) return {};
  image program;
  maybe_problem error = read_image(in, program);
  // A static program has none of the tables that a library must have.
  const bool cannot_run = error && (reason_of(*error) == reason::wrong_machine ||
                                    reason_of(*error) == reason::truncated ||
                                    !starts_with(first_bytes(in), native_format::magic));
  return cannot_run ? error : std::nullopt;
}

inline maybe_problem check_contents(reader& in, file_kind kind, const string& path) {
  constexpr string_view bitcode_magic = "BC\xC0\xDE";
  constexpr string_view wrapped_bitcode_magic = "\xDE\xC0\x17\x0B";
  const string_view start = first_bytes(in);
  if (start.empty()) return problem(problem_kind::empty_file);
  const bool is_bitcode =
      starts_with(start, bitcode_magic) || starts_with(start, wrapped_bitcode_magic);
  if (kind == file_kind::tool) return check_tool(in, path);
  if (kind == file_kind::bitcode && !is_bitcode)
    return problem(problem_kind::not_bitcode).saying("{subject}is not LLVM bitcode");
  if (kind == file_kind::static_library && !starts_with(start, archive::magic)) {
    return problem(problem_kind::not_an_archive).saying("{subject}is not a static library");
  }
  return {};
}

/// Sets the file's error, and for a tool its release.
inline void read_component_file(directory_cache& directories, file_kind kind,
                                component_file& file) {
  os::file opened;
  const os::error error = opened.open(file.path);
  directories.note_shortage(error);
  if (error.kind == os::error::missing) {
    file.error = problem(opened.is_link ? problem_kind::dangling_link : problem_kind::file_missing);
  } else if (error) {
    file.error = problem(problem_kind::cannot_open).with_error(error);
  } else if (opened.type != os::file_type::regular) {
    const bool is_directory = opened.type == os::file_type::directory;
    file.error = problem(is_directory ? problem_kind::directory : problem_kind::special_file);
  } else {
    reader in(file.path, opened);
    file.error = check_contents(in, kind, file.path);
    if (!file.error && kind == file_kind::tool) file.release = version_in_banner(in);
  }
  if (file.error) file.error = problem(*file.error).with_file(file.path);
}

/// What the version macros of `library` say in one include directory.
inline version version_in_directory(directory_cache& directories, const catalog::entry& library,
                                    const string& directory) {
  for (const string_view header : split(library.version_headers, " ")) {
    if (!directories.list(directory).may_have(header)) continue;
    const string& text = directories.text(os::join(directory, header), version_macros_end);
    const version stated = version_in_header(text, library.version_macros);
    if (stated.known()) return stated;
  }
  return {};
}

/// The CUDA release of an install, from its runtime's headers, or else from its assembler.
inline version release_of_install(directory_cache& directories, const string& root) {
  for (const string& directory : directories_of_kind(directories, root, file_kind::header)) {
    const version stated = version_in_directory(directories, catalog::runtime(), directory);
    if (stated.known()) return stated;
  }
  const string assembler = catalog::parse_component(catalog::assembler)->file;
  for (const string& directory : directories_of_kind(directories, root, file_kind::tool)) {
    if (!directories.list(directory).has(assembler)) continue;
    component_file tool = {os::join(directory, assembler), directory, {}};
    read_component_file(directories, file_kind::tool, tool);
    if (tool.release.known()) return version{tool.release[0], tool.release[1]};
  }
  return {};
}

/// The wheel whose RECORD lists the file. Bazel and some images drop RECORD, and the wheel then has
/// to have the name of the component's.
inline optional<distribution> wheel_with(directory_cache& directories, const component& wanted,
                                         const component_file& file) {
  const catalog::entry supplier = catalog::supplier_of(wanted);
  const int major_of_directory = catalog::single_major(cuda_from_directory(file.path));
  for (const bool is_namesake : {true, false}) {
    for (const distribution& wheel :
         distributions(directories, file.root.site, is_namesake ? "" : "nvidia")) {
      const int cuda = catalog::cuda_of_package(supplier, wheel.name);
      if ((cuda != 0) != is_namesake) continue;
      const bool has_no_record = record_of(directories, wheel).empty();
      const bool is_in_its_directory =
          (major_of_directory != 0) == (cuda >= catalog::unsuffixed_wheels_from);
      if (is_namesake && has_no_record && is_in_its_directory) return wheel;
      if (has_recorded(directories, wheel, file.path)) return wheel;
    }
  }
  return std::nullopt;
}

inline void read_wheel(directory_cache& directories, const component& wanted,
                       component_file& file) {
  if (file.root.site.empty()) return;
  const optional<distribution> wheel = wheel_with(directories, wanted, file);
  if (!wheel) return;
  file.origin.manager = package_manager::pip;
  file.origin.name = wheel->name;
  file.origin.release = wheel->release;
  if (contains(wheel->name, "-cu1"))
    file.cuda = catalog::cuda_in_package_name(normalised(wheel->name));
}

/// conda splits a package, so that cuda-nvcc is also cuda-nvcc-tools and cuda-nvcc-dev_linux-64.
inline void read_conda_package(directory_cache& directories, const component& wanted,
                               component_file& file) {
  const string_view package = text_before(catalog::supplier_of(wanted).conda, ' ');
  for (const conda_record& record : conda_records(directories, file.root.path)) {
    const bool is_own = !package.empty() && starts_with(record.name, package);
    const bool is_whole_toolkit = record.name == conda_toolkit_package && wanted.has_cuda_version();
    if (!is_own && !is_whole_toolkit) continue;
    file.origin.manager = package_manager::conda;
    file.origin.name = record.name;
    file.origin.release = record.release;
    if (is_own) return;
  }
}

/// Where links gather files from several installs, each is of the install that it really lies in.
inline string real_root_of(const component_file& file) {
  const string real = os::real_path(file.path);
  const string_view below_root =
      string_view(file.path).substr((std::min)(file.root.path.size(), file.path.size()));
  if (!starts_with(file.path, file.root.path) || !ends_with(real, below_root))
    return file.root.path;
  return real.substr(0, real.size() - below_root.size());
}

/// Fills in all that is not known from where the file was found.
inline void read_component_facts(directory_cache& directories, const component& wanted,
                                 component_file& file) {
  read_component_file(directories, wanted.row.kind, file);
  read_wheel(directories, wanted, file);
  if (file.origin.manager == package_manager::none) read_conda_package(directories, wanted, file);
  if (file.error) return;

  const version of_package = leading_version(file.origin.release);
  if (wanted.row.kind == file_kind::header) {
    file.release = version_in_directory(directories, *wanted.library, file.directory);
    // The macros may lack the patch number.
    if (of_package.known() && !are_different(file.release, of_package)) file.release = of_package;
  }
  if (!file.release.known()) file.release = of_package;
  if (wanted.row.rule == catalog::component_rule::any_cuda || wanted.library->serves_any_cuda) {
    file.cuda = 0;
    return;
  }

  const bool is_of_toolkit = wanted.has_cuda_version() || wanted.library->follows_cuda ||
                             wanted.library == &catalog::unlisted;
  const bool needs_install = is_of_toolkit && (!wanted.has_cuda_version() || !file.release.known());
  const version of_install =
      needs_install ? release_of_install(directories, real_root_of(file)) : version{};
  if (wanted.has_cuda_version() && !file.release.known()) file.release = of_install;
  if (wanted.has_cuda_version() && file.release.known()) file.cuda = file.release[0];
  if (file.cuda == 0)
    file.cuda = catalog::single_major(cuda_from_directory(os::join(file.directory, "*")));
  if (file.cuda == 0 && of_install.known()) file.cuda = of_install[0];
}

CULOAD_END_DETAIL
