// cuload stubs. cmake/cuload_link_stubs.cmake writes the same text, and a test compares the two.
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <cuload/detail/base/constraint.hpp>
#include <cuload/detail/catalog/generated/stubs.hpp>
#include <cuload/detail/catalog/statuses.hpp>
#include <cuload/detail/components/names.hpp>
#include <cuload/detail/files/snapshot.hpp>
#include <filesystem>
#include <fstream>
#include <set>
#include "tool/export_lists.hpp"

#include "commands.hpp"
#include "output.hpp"

namespace cli {
namespace {

namespace detail = cuload::detail;
namespace catalog = cuload::detail::catalog;

/// One argument: a library, with the range that the program accepts when it runs.
struct stubbed_library {
  library_argument library;
  std::string accepted;  ///< With no spaces.
};

stubbed_library split_range(library_argument argument) {
  const std::size_t name_end = argument.name.find_first_of("<>=!~ ");
  if (name_end == std::string::npos) return {argument, ""};
  std::string accepted = argument.name.substr(name_end);
  accepted.erase(std::remove(accepted.begin(), accepted.end(), ' '), accepted.end());
  argument.name.resize(name_end);
  return {argument, accepted};
}

/// `cudnn=FILE` and `cudnn>=9.1` are one library.
std::vector<stubbed_library> merge_arguments(const std::vector<library_argument>& arguments) {
  const auto name_of = [](const stubbed_library& one) {
    const auto parsed = catalog::parse_name(one.library.name);
    return parsed ? parsed->name.c_str() : one.library.name;
  };
  std::vector<stubbed_library> merged;
  for (const library_argument& argument : arguments) {
    const stubbed_library next = split_range(argument);
    const auto earlier =
        std::find_if(merged.begin(), merged.end(),
                     [&](const stubbed_library& one) { return name_of(one) == name_of(next); });
    if (earlier == merged.end()) {
      merged.push_back(next);
      continue;
    }
    if (next.library.file) earlier->library.file = next.library.file;
    earlier->accepted +=
        (earlier->accepted.empty() || next.accepted.empty() ? "" : ",") + next.accepted;
  }
  return merged;
}

struct library_to_read {
  cuload::library_info info;
  int cuda = 0;
};

/// A build machine often has a toolkit's stub in place of the driver, and lacks what a library
/// needs. Such a file has the same exports.
std::optional<library_to_read> unloadable_copy(const cuload::failure& failed,
                                               const std::string& name) {
  for (const cuload::rejection& file : failed.rejected) {
    const bool has_its_exports =
        file.reason == cuload::reason::stub || file.reason == cuload::reason::missing_dependency;
    if (file.name != name || !has_its_exports) continue;
    return library_to_read{{name, file.path, "", file.version, file.source}, failed.cuda};
  }
  return std::nullopt;
}

/// No search for the driver looks into a toolkit.
cuload::search_path with_toolkit_stubs(cuload::search_path paths, const request_options& request) {
  const auto runtime = cuload::resolver{paths}.try_resolve(
      cuload::request{}.cuda(request.cuda).need(catalog::runtime().name).fresh_process());
  if (!runtime) return paths;
  const std::string directory(detail::os::parent(runtime->libraries().back().path));
  return paths.append(detail::os::join(directory, "stubs"));
}

cuload::result<library_to_read> find_library(cuload::search_path paths, request_options request,
                                             const library_argument& library) {
  const auto parsed = catalog::parse_name(library.name);
  const std::string name = parsed ? parsed->name.c_str() : library.name;
  if (parsed && parsed->entry->is_driver) paths = with_toolkit_stubs(paths, request);
  request.libraries = {library};
  const cuload::result<cuload::plan> plan =
      cuload::resolver{paths}.try_resolve(make_request(request));
  if (!plan) {
    if (auto copy = unloadable_copy(plan.error(), name)) return *copy;
    return plan.forward();
  }
  const std::vector<cuload::library_info>& planned = plan->libraries();
  const auto found =
      std::find_if(planned.begin(), planned.end(),
                   [&](const cuload::library_info& file) { return file.name == name; });
  return library_to_read{found == planned.end() ? planned.back() : *found, plan->cuda()};
}

bool is_identifier_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool gets_a_stub(const std::string& function) {
  const auto prefixes = detail::split(catalog::stub_prefixes, " ");
  return std::all_of(function.begin(), function.end(), is_identifier_character) &&
         std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view prefix) {
           return detail::starts_with(function, prefix);
         });
}

/// Sorted, and empty if the file cannot be read. Also sets the library's SONAME.
std::set<std::string> read_functions(cuload::library_info& library) {
  const detail::process_view no_process;
  detail::snapshot system(no_process);
  detail::library_file& file = system.files.open(library.path);
  if (file.error) return {};
  library.soname = file.name.soname;
  std::set<std::string> functions;
  for (const auto& name :
       detail::exported_functions(system.files.reader_of(*file.contents), file.contents->headers)) {
    if (gets_a_stub(name)) functions.insert(name);
  }
  if (system.files.read_error(file)) return {};
  return functions;
}

/// "(13, 1, 0)", or "()" where it is unknown.
std::string in_parentheses(const cuload::version& release) {
  return "(" + (release.known() ? detail::replaced(release.str(), ".", ", ") : "") + ")";
}

class stub_source {
 public:
  explicit stub_source(failure_mode mode) : mode_(mode) {}

  /// A function that an earlier library has keeps that stub.
  void add(const library_to_read& library, const std::string& accepted,
           const std::set<std::string>& functions) {
    std::string id = library.info.name;
    std::replace_if(
        id.begin(), id.end(), [](char c) { return !is_identifier_character(c); }, '_');
    std::string stubs;
    for (const std::string& function : functions) {
      if (stubbed_.insert(function).second)
        stubs += detail::cat({"CULOAD_STUB(", id, ", ", function, ")\n"});
    }
    if (stubs.empty()) return;

    // The version is compared with the loaded one only where the catalog knows how to read that.
    const catalog::entry& entry = *catalog::identify(library.info.soname).entry;
    const bool has_cuda = library.cuda != 0 && !entry.is_driver;
    text_ += detail::cat(
        {"\nCULOAD_STUB_LIBRARY(", id, ", \"", library.info.soname, "\", ",
         in_parentheses(has_cuda ? cuload::version{library.cuda} : cuload::version{}), ", ",
         in_parentheses(entry.has_version ? library.info.version : cuload::version{}), ", ",
         accepted.empty() ? "nullptr" : '"' + accepted + '"', ", ",
         mode_ == failure_mode::return_status ? "return_status" : "throw_error", ")\n", stubs});
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return stubbed_.size(); }

 private:
  failure_mode mode_;
  std::set<std::string> stubbed_;
  std::string text_ =
      "// Link stubs, written by cuload. Do not edit.\n#include <cuload/link_stubs.hpp>\n";
};

/// The SONAME goes into a string literal.
bool is_plain_name(const std::string& soname) {
  return std::all_of(soname.begin(), soname.end(), [](char c) {
    return is_identifier_character(c) || c == '.' || c == '+' || c == '-';
  });
}

/// Returns whether it succeeded. The first library sets the CUDA major of `request`.
bool add_library(output& out, stub_source& source, const options& given,
                 const cuload::search_path& paths, request_options& request,
                 const stubbed_library& wanted) {
  if (!detail::constraint::parse(wanted.accepted)) {
    out.fail_with_usage_error("\"" + wanted.accepted +
                              "\" is not a version constraint, such as >=9.1");
    return false;
  }
  if (catalog::parse_component(wanted.library.name)) {
    out.fail_with_usage_error(wanted.library.name + " is no shared library");
    return false;
  }
  cuload::result<library_to_read> library = find_library(paths, request, wanted.library);
  if (!library) {
    out.fail(library.error());
    return false;
  }
  cuload::library_info& info = library->info;
  const std::set<std::string> functions = read_functions(info);
  if (functions.empty() || !is_plain_name(info.soname)) {
    out.fail_with_problem("no_functions", cuload::printable(info.path) +
                                              " has no C function of NVIDIA's to write a stub for");
    return false;
  }
  if (given.stubs.mode == failure_mode::return_status && !catalog::statuses_of(info.name, {})) {
    out.fail_with_usage_error(
        info.name +
        " has no error status to return. Give it stubs of its own, with --on-failure throw");
    return false;
  }
  source.add(*library, wanted.accepted, functions);
  out.data["libraries"].push_back(to_json(info));
  out.text += cuload::printable(info.name + " " + info.version.str() + " " + info.path) + "\n";
  if (library->cuda != 0 && request.cuda.empty()) request.cuda = std::to_string(library->cuda);
  if (library->cuda != 0) out.data["cuda"] = library->cuda;
  return true;
}

void write_source(output& out, const std::string& path, const stub_source& source) {
  std::ofstream file(std::filesystem::u8path(path), std::ios::binary);
  file << source.text();
  file.close();
  if (!file) {
    out.fail_with_problem("cannot_write",
                          "cannot write " + cuload::printable(path) + ": " + std::strerror(errno));
    return;
  }
  out.text +=
      "wrote " + std::to_string(source.size()) + " stubs to " + cuload::printable(path) + "\n";
}

}  // namespace

exit_status run_stubs(const options& given, const cuload::search_path& paths) {
  output out;
  stub_source source(given.stubs.mode);
  request_options request = given.request;
  for (const stubbed_library& wanted : merge_arguments(given.request.libraries)) {
    if (!add_library(out, source, given, paths, request, wanted)) return out.print(given.format);
  }
  write_source(out, given.stubs.output, source);
  return out.print(given.format);
}

}  // namespace cli
