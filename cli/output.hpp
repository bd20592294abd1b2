// What a command has to say, kept both as text and as JSON until one is printed.
#pragma once

#include <cuload/cuload.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace cli {

using json = nlohmann::ordered_json;

json to_json(const cuload::version& value);
json to_json(const cuload::library_info& library);
json to_json(const cuload::rejection& item);
json to_json(const cuload::searched_place& where);
json to_json(const cuload::driver_info& driver);
json to_json(const cuload::device& gpu);
json to_json(const cuload::code_entry& entry);

template <class T>
json to_json(const std::vector<T>& items) {
  json list = json::array();
  for (const T& item : items) list.push_back(to_json(item));
  return list;
}

/// Rows with their columns lined up.
std::string table(const std::vector<std::vector<std::string>>& rows);

class output {
 public:
  output();

  json data;
  std::string text;  // for stdout
  int status = 0;

  void fail(const cuload::failure& problem);
  void fail(const std::string& cause, const std::string& message, int exit_status);
  void warn(const std::vector<std::string>& warnings);

  /// Prints the JSON, or else the text, with warnings and the error on stderr.
  [[nodiscard]] int print(bool as_json) const;

  /// Set where the text already tells the error.
  bool error_is_in_text = false;
};

}  // namespace cli
