// cuload stubs.
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <cuload/detail/components/names.hpp>
#include <cuload/detail/requests/to_query.hpp>
#include <filesystem>
#include <fstream>

#include "commands.hpp"
#include "output.hpp"
#include "tool/build_library.hpp"
#include "tool/stub_source.hpp"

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

/// Returns whether it succeeded. The first library sets the CUDA major of `given`.
bool add_library(output& out, detail::stub_source& source, cuload::search_path paths,
                 request_options& given, const stubbed_library& wanted) {
  if (!detail::constraint::parse(wanted.accepted)) {
    out.fail_with_usage_error("\"" + wanted.accepted +
                              "\" is not a version constraint, such as >=9.1");
    return false;
  }
  if (catalog::parse_component(wanted.library.name)) {
    out.fail_with_usage_error(wanted.library.name + " is no shared library");
    return false;
  }
  const auto parsed = catalog::parse_name(wanted.library.name);
  if (parsed && parsed->entry->is_driver) paths = detail::with_toolkit_stubs(paths);
  given.libraries = {wanted.library};
  const cuload::request request = make_request(given);

  const detail::process_view no_process;
  detail::resolve_context search(paths, no_process, {});
  detail::goal goal;
  goal.lenient = given.lenient || detail::os::is_switched_on("CULOAD_LENIENT");
  const bool is_valid = !detail::parse_query(detail::to_query(detail::access::data(request)), goal);
  const auto chosen = is_valid ? detail::choose_for_build(search, goal) : detail::build_library();
  if (!chosen.file) {
    // A plan fails likewise, and says why.
    const auto plan = cuload::resolver{paths}.try_resolve(request);
    if (plan) {
      out.fail_with_problem("no_functions",
                            "cannot read " + cuload::printable(wanted.library.name));
    } else {
      out.fail(plan.error());
    }
    return false;
  }

  detail::library_file& file = *chosen.file;
  const cuload::library_info info = {file.name.name, file.path, file.name.soname,
                                     detail::facts_of(search, file).version, chosen.from};
  const auto outcome = source.add(search, file, chosen.cuda, wanted.accepted);
  if (outcome == detail::stub_source::outcome::no_status) {
    out.fail_with_usage_error(
        info.name +
        " has no error status to return. Give it stubs of its own, with --on-failure throw");
    return false;
  }
  if (outcome != detail::stub_source::outcome::added) {
    out.fail_with_problem("no_functions", cuload::printable(info.path) +
                                              " has no C function of NVIDIA's to write a stub for");
    return false;
  }
  out.data["libraries"].push_back(to_json(info));
  out.text += cuload::printable(info.name + " " + info.version.str() + " " + info.path) + "\n";
  if (chosen.cuda != 0 && given.cuda.empty()) given.cuda = std::to_string(chosen.cuda);
  if (chosen.cuda != 0) out.data["cuda"] = chosen.cuda;
  return true;
}

void write_source(output& out, const std::string& path, const detail::stub_source& source) {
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
  detail::stub_source source(given.stubs.mode == failure_mode::return_status);
  request_options request = given.request;
  for (const stubbed_library& wanted : merge_arguments(given.request.libraries)) {
    if (!add_library(out, source, paths, request, wanted)) return out.print(given.format);
  }
  write_source(out, given.stubs.output, source);
  return out.print(given.format);
}

}  // namespace cli
