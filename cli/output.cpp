#include "output.hpp"

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "host.hpp"

namespace cli {
namespace {

template <class T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

json to_json(const cuload::device_memory& memory) {
  json processes = json::array();
  for (const cuload::process_memory& holder : memory.processes) {
    processes.push_back(
        {{"pid", holder.pid}, {"name", holder.name}, {"bytes", or_null(holder.bytes)}});
  }
  return {{"free", or_null(memory.free)},
          {"total", or_null(memory.total)},
          {"shared_with_host", memory.shared_with_host},
          {"processes", processes}};
}

/// Colours the words that start a line and tell what kind it is.
void write(std::FILE* stream, const std::string& text) {
  constexpr struct {
    std::string_view start;
    const char* colour;
  } marks[] = {
      {"error:", "1;31"}, {"problems", "1;31"}, {"warning:", "33"}, {"conflicts", "33"},
      {"fix:", "1;32"},   {"    fix:", "1;32"}, {" or:", "32"},     {"no problem found", "1;32"},
      {"machine", "1"},   {"installs", "1"},    {"would load", "1"}};
  const bool colour = wants_colour(stream);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    for (const auto& mark : marks) {
      if (!colour || line.compare(0, mark.start.size(), mark.start) != 0) continue;
      line.insert(mark.start.size(), "\033[0m").insert(0, std::string("\033[") + mark.colour + 'm');
    }
    static_cast<void>(std::fprintf(stream, "%s\n", line.c_str()));
  }
  static_cast<void>(std::fflush(stream));
}

}  // namespace

json to_json(const cuload::version& value) { return value.known() ? json(value.str()) : json(); }

json to_json(const cuload::library_info& library) {
  return {{"name", library.name},
          {"path", library.path},
          {"soname", library.soname},
          {"version", to_json(library.version)},
          {"source", to_string(library.source)}};
}

json to_json(const cuload::rejection& item) {
  return {{"name", item.name},
          {"path", item.path},
          {"reason", to_string(item.reason)},
          {"detail", item.detail},
          {"version", to_json(item.version)},
          {"source", to_string(item.source)},
          {"near_miss", item.near_miss}};
}

json to_json(const cuload::searched_place& where) {
  return {{"source", to_string(where.source)}, {"path", where.path}, {"note", where.note}};
}

json to_json(const cuload::driver_info& driver) {
  return {{"path", driver.path.empty() ? json() : json(driver.path)},
          {"version", to_json(driver.version)},
          {"cuda", to_json(driver.cuda)},
          {"kernel_module", to_json(driver.kernel_module)}};
}

json to_json(const cuload::device& gpu) {
  return {{"index", gpu.index},
          {"name", gpu.name},
          {"capability", to_json(gpu.capability)},
          {"uuid", gpu.uuid},
          {"memory", to_json(gpu.memory)}};
}

json to_json(const cuload::code_entry& entry) {
  return {{"kind", entry.kind},
          {"arch", entry.arch},
          {"count", entry.count},
          {"ptx_version", to_json(entry.ptx_version)}};
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += cuload::printable(row[i]);
      text.append(i + 1 < row.size() ? widths[i] - row[i].size() + 2 : 0, ' ');
    }
    text += '\n';
  }
  return text;
}

output::output()
    : data({{"schema", 1},
            {"ok", true},
            {"cuda", nullptr},
            {"libraries", json::array()},
            {"rejected", json::array()},
            {"warnings", json::array()},
            {"error", nullptr}}) {}

void output::fail(const std::string& cause, const std::string& message, int exit_status) {
  status = exit_status;
  data["ok"] = false;
  data["error"] = {{"cause", cause}, {"message", message}};
}

void output::fail(const cuload::failure& problem) {
  fail(problem.cause, problem.message, problem.cause == "invalid_request" ? 2 : 1);
  if (problem.cuda != 0) data["cuda"] = problem.cuda;
  if (problem.kind == cuload::failure::category::load) {
    data["libraries"] = json::array();
    data["rejected"] = to_json(problem.rejected);
    data["searched"] = to_json(problem.searched);
    warn(problem.warnings);
  }
  if (!problem.diagnosis || !problem.memory) return;
  const cuload::memory_state& memory = *problem.memory;
  json state = to_json(memory);
  state.update({{"host_available", or_null(memory.host_available)},
                {"host_total", or_null(memory.host_total)},
                {"address_space_limit", or_null(memory.address_space_limit)},
                {"container_limit", or_null(memory.container_limit)},
                {"live_handles", memory.live_handles}});
  data["error"].update({{"call", problem.call},
                        {"status", problem.status},
                        {"status_name", problem.status_name},
                        {"fix", problem.diagnosis->fix},
                        {"suspects", problem.diagnosis->suspects},
                        {"ruled_out", problem.diagnosis->ruled_out},
                        {"memory", state}});
  data["driver"] = to_json(problem.diagnosis->driver);
  data["devices"] = to_json(problem.diagnosis->devices);
}

void output::warn(const std::vector<std::string>& warnings) {
  json& known = data["warnings"];
  for (const std::string& words : warnings) {
    if (std::find(known.begin(), known.end(), words) == known.end()) known.push_back(words);
  }
}

int output::print(bool as_json) const {
  if (as_json) {
    // All ASCII, so that no name can reach a terminal as a control sequence.
    write(stdout, data.dump(2, ' ', true, json::error_handler_t::replace));
    return std::ferror(stdout) != 0 ? 1 : status;
  }
  write(stdout, text);
  for (const json& words : data["warnings"]) write(stderr, "warning: " + words.get<std::string>());
  if (status != 0 && !error_is_in_text)
    write(stderr, "error: " + data["error"]["message"].get<std::string>());
  return std::ferror(stdout) != 0 ? 1 : status;
}

}  // namespace cli
