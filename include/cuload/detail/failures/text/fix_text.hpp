// The advice or the command for each fix. sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>
#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/os/os.hpp>

#include "names.hpp"
#include "sentence.hpp"
#include "shell.hpp"

CULOAD_BEGIN_DETAIL

/// "CUDA 11.8 or later" for "89"; empty if any toolkit will do.
inline string toolkits_that_build_for(string_view arch) {
  const catalog::builder toolkits = catalog::builder_for(static_cast<int>(leading_number(arch)));
  if (toolkits.newest.known()) return cat({"CUDA ", toolkits.newest, " or older"});
  if (toolkits.oldest.known()) return cat({"CUDA ", toolkits.oldest, " or later"});
  return {};
}

inline string describe(const fix& advice);

inline string fix_value(const fix& advice, string_view field, string_view style) {
  if (field == "then") return advice.then ? describe(*advice.then) : "";
  if (field == "loader_path") return os::loader_path_variable;
  if (field == "sudo") return os::is_root() ? "" : "sudo ";
  if (field == "tool") return advice.spell(advice, style);
  if (field == "words") {
    strings words;
    for (const string& argument : advice.arguments) words.push_back(shell_word(argument));
    if (style == "rest") words.erase(words.begin());
    return join(words, " ");
  }
  const auto index = static_cast<std::size_t>(leading_number(field));
  if (index >= advice.arguments.size()) return {};
  const string& argument = advice.arguments[index];
  if (style == "word") return shell_word(argument);
  if (style == "title") return printable(title(argument));
  if (style == "bare_title") return printable(bare_title(argument));
  if (style == "toolkits") return toolkits_that_build_for(argument);
  if (style == "holder" && argument.empty()) return "the request";
  if (style == "or_process" && argument.empty()) return "process";
  return printable(argument);
}

inline string describe(const fix& advice) {
  const string text = fill_pattern<fix_value>(advice.action, advice);
  return advice.also ? cat({text, "; and ", describe(*advice.also)}) : text;
}

inline strings describe(const fixes& alternatives) {
  strings lines;
  for (const fix& advice : alternatives) lines.push_back(describe(advice));
  return lines;
}

CULOAD_END_DETAIL
