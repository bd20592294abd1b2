// What a subcommand has to say, kept both as text and as JSON until one of them is printed.
#pragma once

#include <cuload/cuload.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "exit_status.hpp"
#include "options.hpp"

namespace cli {

using json = nlohmann::ordered_json;

/// Null for 0, which means that the major is unknown.
json cuda_major_to_json(int major);

json to_json(const cuload::version& version);
json to_json(const cuload::library_info& library);
json to_json(const cuload::file_info& file);
json to_json(const cuload::rejection& rejection);
json to_json(const cuload::searched_place& location);
json to_json(const cuload::driver_info& driver);
json to_json(const cuload::device& device);
json to_json(const cuload::code_entry& entry);
json to_json(const cuload::doctor_report::install& install);
json to_json(const cuload::doctor_report::problem& problem);
json to_json(const cuload::doctor_report::mapped_library& library);
json to_json(const cuload::doctor_report::program& program);
json to_json(const cuload::doctor_report::skipped_file& file);

template <class T>
json to_json(const std::vector<T>& items) {
  json list = json::array();
  for (const T& item : items) list.push_back(to_json(item));
  return list;
}

class output {
 public:
  /// Starts with the keys that every report has.
  output();

  json data;
  std::string text;  ///< For stdout.

  /// Sets the JSON keys that describe a plan.
  void set_plan(const cuload::plan& plan);

  /// A warning that is already there is not repeated.
  void add_warning(const std::string& warning);
  void add_warnings(const std::vector<std::string>& warnings);

  void fail(const cuload::failure& failure);
  void fail_with_problem(const std::string& cause, const std::string& message);
  void fail_with_unlistable_path(const std::string& path);
  void fail_with_usage_error(const std::string& message);
  /// For a problem that `text` already describes, so that `message` appears only in the JSON.
  void fail_as_described_in_text(const std::string& cause, const std::string& message);
  [[nodiscard]] bool has_failed() const { return status_ != exit_status::success; }

  /// Prints the JSON; or else the text, with the warnings and the error on stderr.
  [[nodiscard]] exit_status print(output_format format) const;

 private:
  void set_error(const std::string& cause, const std::string& message, exit_status status);
  void add_search_details(const cuload::failure& failure);
  void add_handle_details(const cuload::failure& failure);

  exit_status status_ = exit_status::success;
  bool error_is_in_text_ = false;
};

exit_status print_out_of_memory(output_format format);

}  // namespace cli
