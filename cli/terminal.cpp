#include "terminal.hpp"

#include <algorithm>
#include <cuload/cuload.hpp>
#include <sstream>
#include <string_view>

#include "host.hpp"

namespace cli {
namespace {

constexpr const char* bold = "\033[1m";
constexpr const char* bold_red = "\033[1;31m";
constexpr const char* bold_green = "\033[1;32m";
constexpr const char* green = "\033[32m";
constexpr const char* yellow = "\033[33m";
constexpr const char* reset = "\033[0m";

struct label_style {
  std::string_view label;
  const char* colour;
};

// Only the colour depends on these words: a label that is reworded is printed plain.
constexpr label_style label_styles[] = {
    {"error:", bold_red}, {"problems", bold_red},
    {"warning:", yellow}, {"conflicts", yellow},
    {"fix:", bold_green}, {"    fix:", bold_green},
    {" or:", green},      {"no problem found", bold_green},
    {"machine", bold},    {"installs", bold},
    {"would load", bold}, {"warnings", yellow},
    {"     or:", green},  {"   then:", bold_green},
    {"notes", bold},      {"skipped", bold},
    {"   next:", green},
};

std::string highlight_label(const std::string& line) {
  for (const label_style& style : label_styles) {
    const std::string start = line.substr(0, style.label.size());
    if (start == style.label) return style.colour + start + reset + line.substr(start.size());
  }
  return line;
}

std::vector<std::size_t> column_widths(const std::vector<table_row>& rows) {
  std::vector<std::size_t> widths;
  for (const table_row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  return widths;
}

}  // namespace

std::string format_table(const std::vector<table_row>& rows) {
  constexpr std::size_t gap = 2;
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (const table_row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += cuload::printable(row[column]);
      const bool is_last = column + 1 == row.size();
      if (!is_last) text.append(widths[column] - row[column].size() + gap, ' ');
    }
    text += '\n';
  }
  return text;
}

void print_lines(std::FILE* stream, const std::string& text) {
  const bool use_colour = supports_colour(stream);
  std::istringstream lines(text);
  std::string line;
  while (std::getline(lines, line)) {
    if (use_colour) line = highlight_label(line);
    static_cast<void>(std::fprintf(stream, "%s\n", line.c_str()));
  }
  static_cast<void>(std::fflush(stream));
}

}  // namespace cli
