// Prints what cuload reads from Python's metadata, for tests/scripts/test_packages.py to compare
// with Python's own answers. Each line of input is a JSON array, and gets one line of output.
#include <cuload/detail/preload/wheel_metadata.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

namespace {

namespace d = cuload::detail;
using nlohmann::json;

json list_of(const d::strings& texts) {
  return std::vector<std::string>(texts.begin(), texts.end());
}

json describe(d::answer value) {
  if (value == d::answer::unknown) return nullptr;
  return value == d::answer::yes;
}

/// The question is ["requirement", line, Python's version, extra or null].
json read_requirement(const json& question) {
  const d::optional<d::requirement> parsed = d::parse_requirement(question[1].get<std::string>());
  if (!parsed) return nullptr;
  d::marker_environment environment;
  environment.python = cuload::version::parse(question[2].get<std::string>());
  if (!question[3].is_null()) environment.extra = d::string(question[3].get<std::string>());
  d::strings versions;
  for (const d::version_clause& clause : parsed->versions) versions.push_back(clause.str());
  return {{"name", std::string(parsed->name)},
          {"extras", list_of(parsed->extras)},
          {"versions", list_of(versions)},
          {"applies", describe(parsed->applies_in(environment))}};
}

/// The question is ["record", text, part of a path].
json read_record(const json& question) {
  json rows = json::array();
  for (const d::recorded_file& row :
       d::recorded_files(question[1].get<std::string>(), question[2].get<std::string>())) {
    rows.push_back({row.path, row.hash, row.size});
  }
  return rows;
}

json reply_to(const json& question) {
  if (question[0] == "requirement") return read_requirement(question);
  if (question[0] == "record") return read_record(question);
  return list_of(d::header_values(question[1].get<std::string>(), "Requires-Dist"));
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): the test sees the abort
  for (std::string line; std::getline(std::cin, line);) {
    const d::arena_scope scope;
    std::cout << reply_to(json::parse(line)) << '\n';
  }
}
