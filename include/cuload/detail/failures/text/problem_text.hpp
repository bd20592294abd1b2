// One sentence for each kind of problem. sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/problem.hpp>

#include "names.hpp"
#include "sentence.hpp"
#include "system_text.hpp"

CULOAD_BEGIN_DETAIL

/// {subject} is the importer if the problem has one, and else the file.
constexpr const char* pattern_of(problem_kind what) {
  using kind = problem_kind;
  // clang-format off
  switch (what) {
    case kind::file_missing: return "{subject}does not exist";
    case kind::dangling_link: return "{subject}is a link to nothing";
    case kind::missing_from_wheel: return "{subject}is missing, though its wheel lists it: the install is damaged";
    case kind::cannot_open: return "{subject}cannot be opened: {error}";
    case kind::cannot_read: return "{subject}cannot be read: {error}";
    case kind::changed_since_planned: return "{subject}has changed since it was checked";
    case kind::search_starved: return "the search could not open a file: {error}";
    case kind::search_interrupted: return "the search could not read {file} ({error}), so it may have missed the right copy";

    case kind::directory: return "{subject}is a directory";
    case kind::special_file: return "{subject}is a pipe or a device";
    case kind::empty_file: return "{subject}is empty";
    case kind::text_file: return "{subject}is text, not a library";
    case kind::git_lfs_pointer: return "{subject}is a Git LFS pointer, not the file";
    case kind::link_unpacked_as_text: return "{subject}is text: a link that was unpacked as a file";
    case kind::static_archive: return "{subject}is a static archive";
    case kind::object_file: return "{subject}is an object or core file";
    case kind::executable: return "{subject}is a program";
    case kind::refuses_dlopen: return "{subject}was linked with -z nodlopen, so dlopen refuses it";
    case kind::unknown_format: return "{subject}is not a library";
    case kind::damaged_tables: return "{subject}has damaged or oversized tables";

    case kind::truncated: return "{subject}is truncated: it has {found} bytes of at least {expected}";

    case kind::other_processor: return "{subject}is built for {found}, and this process for {this_processor}";
    case kind::unknown_processor: return "{subject}is built for processor type {found}, and this process for {this_processor}";
    case kind::built_for_32_bits: return "{subject}is a 32-bit file";
    case kind::big_endian: return "{subject}is a big-endian file";
    case kind::other_os_abi: return "{subject}is built for another operating system";
    case kind::segments_not_page_aligned: return "{subject}is not aligned for this system's pages of {expected} bytes";
    case kind::other_system: return "{subject}is built for {found}";

    case kind::no_soname: return "{subject}has no SONAME";
    case kind::misnamed: return "{subject}is really {found}[, of CUDA {cuda}]";
    case kind::other_library: return "{subject}is {found}";
    case kind::misnamed_part: return "{subject}is {found}, not {expected}";
    case kind::misnamed_release: return "{subject}is really release {found}";

    case kind::link_stub: return "{subject}is a link-time stub";

    case kind::wrong_cuda: return "{subject}is built for CUDA {cuda}[: {names:and} both wrote this file]";
    case kind::set_has_other_cuda: return "{subject}is for CUDA {found}, and the program was built with the headers of CUDA {expected}. Ask for it with need<Tag>()";
    case kind::program_has_other_cuda: return "{subject}is built for CUDA {cuda}, not {expected}[: {names:and} both wrote this file]";
    case kind::cuda_of_request: return "[{cause}, but ]CUDA {found} was asked for";
    case kind::cuda_of_headers: return "[{cause}, but ]the program was built with the headers of CUDA {found}";
    case kind::cuda_of_soname: return "[{cause}, but ]{library} belongs to CUDA {found}";
    case kind::cuda_of_import: return "[{cause}, but ]{subject}needs {library} of CUDA {found}";

    case kind::version_outside_constraint: return "{subject}is {found}, not {expected}";
    case kind::version_unlike_headers: return "{subject}is {found}, and the program was built with {expected}";
    case kind::version_unknown_until_loaded: return "{subject}does not state enough of its version before it is loaded";
    case kind::version_unlike_kernel_module: return "{subject}is {found}, and the kernel module is {expected}";
    case kind::unlike_its_library: return "{subject}is {found}, and its library is {expected}:\n{other_file}";
    case kind::too_old_to_link: return "{subject}is {found}, and cannot link the device code of {other_file}: that needs {expected} or later";

    case kind::loaded_part_has_other_cuda:
    case kind::part_has_other_cuda: return "{subject}is built for CUDA {found}, unlike the rest of {other_file}";
    case kind::loaded_part_has_other_version:
    case kind::part_has_other_version: return "{subject}is {found}, but\n{other_file} is {expected}";
    case kind::part_not_from_wheel: return "{subject}is not the file that {library} {expected} installed";
    case kind::part_built_apart: return "{subject}is of another release than {other_file}: it has PTX {found}, and that file has PTX {expected}";
    case kind::part_of_other_minor: return "{subject}is {found}, and {other_file} is not its builtins";
    case kind::would_open_other_part: return "{subject}would open {other_file} by name, in place of its own part";
    case kind::opened_other_part: return "{subject}has opened {other_file} by name, in place of its own part";
    case kind::clashes_with_choice: return "{subject}does not go with {other_file}";

    case kind::not_found: return "it was not found";
    case kind::dependency_not_found: return "{subject}needs {library}, which was not found";
    case kind::dependency_broken:
    case kind::dependency_unusable: return "{subject}needs {library}, but\n{cause}";
    case kind::dependency_not_loaded: return "{subject}needs {other_file}";
    case kind::dependencies_too_deep: return "{subject}is reached through more than {expected} other libraries";
    case kind::parts_missing: return "{subject}needs {names} in its directory";
    case kind::reduced_build: return "{subject}has only some of the library's parts";
    case kind::not_in_set: return "it is not in this set, which has {names:or_nothing}";
    case kind::search_limit: return "no compatible set was found among {found} conflicting files before the limit of {expected} tries[. The first conflict: {cause}]";
    case kind::plan_too_long: return "it needs more than {expected} libraries, which is the limit of one plan";

    case kind::missing_symbol: return "{subject}needs {symbol}, which is not in\n{file}[ ({found})]";
    case kind::missing_symbol_version: return "{subject}needs the symbol version {symbol}, which is not in\n{file}";
    case kind::missing_function: return "{symbol} is not in {file}[ ({found})]";

    case kind::glibc_too_old: return "{subject}needs glibc {expected}, and this process runs on glibc {found}";
    case kind::glibc_absent: return "{subject}needs glibc {expected}, and this process runs on musl";
    case kind::cxx_runtime_too_old: return "{subject}needs {symbol}, and the newest in {file} is {names:or_none}";

    case kind::other_copy_loaded: return "{subject}cannot be used while the process has {other_file} loaded";
    case kind::other_copy_loading: return "{subject}cannot be used while another thread is loading {other_file}";
    case kind::second_copy_loaded: return "{subject}was loaded at the same time as {other_file}, so the process now has two copies";
    case kind::loaded_part_of_other_release: return "{subject}is loaded already, and is not of the release of {other_file}";
    case kind::loaded_copy_not_the_override: return "{subject}is not the file that {symbol} names";
    case kind::loaded_copy_not_the_requested_file: return "{subject}is not the requested file, {other_file}";

    case kind::mapping_over_address_limit: return "this process may map only {expected} MiB (ulimit -v), which leaves no room for {file}";
    case kind::mapping_over_data_limit: return "this process may have only {expected} MiB of data (ulimit -d), which leaves no room for {file}";
    case kind::mapping_without_memory: return "the host has too little memory to map {file}";
    case kind::mapping_on_noexec_mount: return "{subject}is on a file system that is mounted noexec";
    case kind::mapping_forbidden: return "a security policy forbids running the code in {file}";
    case kind::mapping_failed:
    case kind::load_failed: return "{subject}was refused by the system loader: {found}";

    case kind::bad_library_name: return "\"{found}\" is not the name of a library";
    case kind::unknown_library: return "no library is called \"{found}\". Give one that is not in the catalog by its SONAME";
    case kind::misspelt_library: return "no library is called \"{found}\". Did you mean \"{expected}\"?";
    case kind::bad_constraint: return "\"{found}\" is not a version constraint. Write one as pip does: \">=12.4,<13\"";
    case kind::bad_cuda_release: return "\"{found}\" is not a release of CUDA from 9 on. Write 12, 12.9 or cu12";
    case kind::bad_path: return "\"{found}\" is not the path of a file";
    case kind::too_many_libraries: return "a request may name at most {expected} libraries";
    case kind::too_many_locations: return "the search path has more than {expected} directories. Name fewer in its variables and .pth files";
    case kind::two_files_named: return "the request names two files for {library}: {found} and {expected}";

    case kind::program_uses_no_cuda: return "nothing in \"{found}\" uses CUDA";
    case kind::waived: return "{cause} ({cause:reason}, allowed by the lenient setting)";
    case kind::left_out: return "{library:title} is left out: {cause}";
    case kind::left_out_for_importer: return "{library:title} is left out ({importer} needs it): {cause}";
    case kind::left_out_for_opener: return "{library:title} is left out ({found:title} opens it by name once it runs on a GPU): {cause}";
    case kind::left_out_without_cuda: return "{library:title} is left out ({found:title} opens it by name once it runs on a GPU): nothing shows which CUDA it should be for";
    case kind::part_left_out_without_driver: return "{subject}is left out: it needs the driver, and there is none";
    case kind::wheel_lost_file: return "{subject}is missing: reinstall {library}";
    case kind::several_cuda_majors: return "the install has several CUDA majors, and the request names none: CUDA {found} was taken";
    case kind::other_cuda_loaded: return "the process has also loaded {file}, of CUDA {found}";
    case kind::constraint_unchecked: return "{subject}does not state enough of its version ({found}) to check {expected}";
    case kind::version_unlike_metadata: return "{subject}reports {found}, though its name or metadata says {expected}";
    case kind::contents_unlike_metadata: return "{subject}is version {found} by its contents, though its name or metadata says {expected}";
    case kind::version_unconfirmed: return "{subject}may not be the {expected} that its name or metadata says, so its version is unknown";
    case kind::opened_outside_plan: return "{subject}is not in the plan, but was opened by name while the plan was loaded";
    case kind::setting_missing: return "[{symbol}: ]\"{found}\" does not exist. Correct it, or remove it";
    case kind::setting_misspelt: return "[{symbol}: ]\"{found}\" does not exist. Did you mean \"{expected}\"?";
    case kind::setting_has_tilde: return "[{symbol}: ]\"{found}\" does not exist: only a shell expands \"~\". Write the full path[, \"{expected}\"]";
    case kind::setting_has_wrong_separator: return "{symbol}: \"{found}\" is read as one directory, which does not exist. Write \"{expected}\"";
    case kind::setting_names_several: return "[{symbol}: ]\"{found}\" is read as one directory, which does not exist. Give {names:and} one at a time";
    case kind::setting_is_file: return "[{symbol}: ]\"{found}\" is a file, not a directory. Write \"{expected}\"[, or name the file in {library}]";
    case kind::setting_unreadable: return "[{symbol}: ]\"{found}\" cannot be read: {error}. Make it readable, or remove it";
    case kind::setting_has_no_library: return "[{symbol}: ]\"{found}\" contains no library. Name a directory of libraries, or the root of an install[, such as \"{expected}\"]";
    case kind::setting_has_no_packages: return "\"{found}\" contains no Python package. Name a site-packages directory[, such as \"{expected}\"]";
    case kind::setting_is_no_file: return "{symbol}: \"{found}\" is a directory. Name the library's file, or put the directory in CULOAD_PATH";
    case kind::setting_passed_over: return "{cause}, so {file} is used in its place. Repair that install, or stop naming its directory";
    case kind::unknown_library_variable: return "{symbol} is ignored: no library has that name.[ Did you mean {expected}?]";
    case kind::unknown_variable: return "{symbol} is ignored: cuload has no such variable. Did you mean {expected}?";
    case kind::more_unusable_settings: return "{found} more entries of the search path cannot be used";
    case kind::directory_passed_over: return "{subject}could not be searched ({error}), so a copy in it may have been missed";
    case kind::companion_out_of_reach: return "{subject}is opened by name by {library:title}, but the system loader would not find it, and its SONAME ({found}) keeps preloading from helping: add {expected} to LD_LIBRARY_PATH";
    case kind::companion_of_other_release: return "{subject}is {found}, and {other_file}, which opens it by name, is {expected}";
    case kind::variable_not_set: return "{symbol} is not set";
    case kind::variable_forbids: return "{symbol} is set";
    case kind::no_toolkit_variable: return "CUDA_HOME and CUDA_PATH are not set";
    case kind::no_site_packages: return "none is named by the program, PYTHONPATH or VIRTUAL_ENV";
    case kind::no_user_site: return "pip has installed nothing for this user";
    case kind::venv_isolated: return "the virtual environment {found} does not include it";
    case kind::process_privileged: return "the process is privileged";
    case kind::bad_directory_name: return "\"{found}...\" is too long, or no directory's name";

    case kind::no_cause_found: return "no cause was found";
    case kind::driver_did_not_answer: return "the driver or NVML did not answer in time when it was loaded and started";
    case kind::driver_crashed: return "the driver or NVML crashed when it was called";

    // The rest are in start/text/causes.hpp and device_code/reasons.hpp. A test checks that no kind is left out.
    default: break;
  }
  // clang-format on
  return "";
}

/// `table` has the sentences of the kinds that bring none of their own.
inline const char* pattern_of(const problem& wrong,
                              const char* (*table)(problem_kind) = pattern_of) {
  return wrong.pattern ? wrong.pattern : table(wrong.kind);
}

/// A problem, and whether its sentence starts with the path of its subject.
struct problem_phrase {
  const problem& wrong;
  bool with_subject;
};

inline string breakable_sentence(const problem_phrase& phrase);

inline string describe_names(span<string> names, string_view style) {
  if (style == "and") return join(names, " and ");
  if (style == "titles") return list_of_titles(names);
  if (names.empty()) return after(style, "or_");
  return join(names, ", ");
}

inline string field_text(const problem& wrong, string_view field, string_view style) {
  static constexpr struct {
    string_view name;
    string problem::*member;
  } text_fields[] = {{"file", &problem::file},
                     {"importer", &problem::importer},
                     {"other_file", &problem::other_file},
                     {"library", &problem::library},
                     {"symbol", &problem::symbol},
                     {"found", &problem::found},
                     {"expected", &problem::expected}};
  for (const auto& known : text_fields) {
    if (known.name != field) continue;
    const string& value = wrong.*known.member;
    return style == "title" ? title(value) : value;
  }
  if (field == "names") return describe_names(wrong.names, style);
  if (field == "this_processor") return this_processor();
  if (field == "cuda") return describe(wrong.cuda);
  return describe(wrong.error);
}

inline string problem_value(const problem_phrase& phrase, string_view field, string_view style) {
  const problem& wrong = phrase.wrong;
  if (field == "subject") {
    const bool shown = phrase.with_subject && !subject_of(wrong).empty();
    return shown ? printable(subject_of(wrong)) + ' ' : "";
  }
  if (field != "cause") return printable(field_text(wrong, field, style));
  if (!wrong.cause) return {};
  if (style == "reason") return to_string(reason_of(*wrong.cause));
  return breakable_sentence({*wrong.cause, true});
}

/// With a line break wherever a long sentence may be broken.
inline string breakable_sentence(const problem_phrase& phrase) {
  string text = fill_pattern<problem_value>(pattern_of(phrase.wrong), phrase);
  if (phrase.wrong.file_is_loaded) text += ", and it is loaded already";
  return text;
}

/// "/lib/libcublas.so.12 is empty".
inline string describe(const problem& wrong) {
  return replaced(breakable_sentence({wrong, true}), "\n", " ");
}

/// The same, to be shown beside `path`: "is empty".
inline string describe_beside(string_view path, const problem& wrong) {
  return replaced(breakable_sentence({wrong, subject_of(wrong) != path}), "\n", " ");
}

CULOAD_END_DETAIL
