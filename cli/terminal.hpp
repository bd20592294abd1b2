// Text for people: columns and colour.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace cli {

using table_row = std::vector<std::string>;

/// The rows with their columns lined up, and with control characters escaped.
std::string format_table(const std::vector<table_row>& rows);

/// Writes `text` and flushes, ending the last line if need be. On a terminal, a label such as
/// "error:" at the start of a line is highlighted.
void print_lines(std::FILE* stream, const std::string& text);

}  // namespace cli
