// A wheel's RECORD: a CSV file with the path, hash and size of each file that was installed.
#pragma once

#include <cstring>

#include <cuload/detail/os/os.hpp>

CULOAD_BEGIN_DETAIL

struct recorded_file {
  string_view path;        // absolute, or from the site-packages directory; it may climb with ".."
  string_view hash;        // such as "sha256=...". Empty where none is given
  std::uint64_t size = 0;  // 0 where none is given
};

/// The length of the field that `text` starts with. A comma or a line end between its quotes is
/// part of it, and a quote counts only at its start.
constexpr std::size_t csv_field_length(string_view text) {
  std::size_t end = 0;
  // A doubled quote reads as one quoted stretch that follows another.
  while (end < text.size() && text[end] == '"') {
    end = text.find('"', end + 1);
    if (end == npos) return text.size();
    ++end;
  }
  return (std::min)(text.find_first_of(",\r\n", end), text.size());
}

inline string_view unquoted_csv_field(string_view field) {
  if (!starts_with(field, "\"")) return field;
  string_builder value;
  while (starts_with(field, "\"")) {
    field.remove_prefix(1);
    const string_view quoted = text_before(field, '"');
    value += quoted;
    field = after(field, "\"");
    if (starts_with(field, "\"")) value += '"';
  }
  value += field;
  return value.finish();
}

/// Removes one row from the start of `text`, with the first character of its line end. The result
/// may refer to `text`.
inline recorded_file take_record_row(string_view& text) {
  recorded_file row;
  for (std::size_t column = 0;; ++column) {
    const string_view field = text.substr(0, csv_field_length(text));
    if (column == 0) row.path = unquoted_csv_field(field);
    if (column == 1) row.hash = unquoted_csv_field(field);
    if (column == 2) row.size = leading_number(unquoted_csv_field(field));
    const bool has_more_fields = starts_with(text.substr(field.size()), ",");
    text.remove_prefix((std::min)(field.size() + 1, text.size()));
    if (!has_more_fields) return row;
  }
}

/// As `rows.find(name)`, and ten times as quick. A NUL must follow `rows` somewhere.
inline std::size_t find_file_name(string_view rows, const string& name) {
  for (std::size_t start = 0; start < rows.size(); start += std::strlen(&rows[start]) + 1) {
    const char* found = std::strstr(&rows[start], name.c_str());
    if (!found) continue;
    const auto at = static_cast<std::size_t>(found - rows.data());
    return at + name.size() <= rows.size() ? at : npos;
  }
  return npos;
}

/// Appends those of `rows` whose path contains `part`. They are part of a text that ends with a
/// NUL.
inline void add_recorded_files(string_view rows, string_view part, vector<recorded_file>& found) {
  // A RECORD may have 20,000 rows. Without quotes a row is a line, so most need not be parsed.
  const bool rows_are_lines = !contains(rows, "\"");
  const string wanted = part;
  while (!rows.empty()) {
    if (rows_are_lines) {
      const std::size_t match = find_file_name(rows, wanted);
      if (match == npos) break;
      const std::size_t previous_line_end = rows.substr(0, match).find_last_of("\r\n");
      if (previous_line_end != npos) rows.remove_prefix(previous_line_end + 1);
    }
    recorded_file row = take_record_row(rows);
    if (!row.path.empty() && contains(row.path, part)) {
      found.push_back({string(row.path), string(row.hash), row.size});
    }
  }
}

/// The rows of a RECORD whose path contains `part`.
inline vector<recorded_file> recorded_files(const string& record, string_view part) {
  vector<recorded_file> found;
  add_recorded_files(without_byte_order_mark(record), part, found);
  return found;
}

/// The same, from a file. TensorFlow's has 3 MB, so it is read in pieces that end with a row.
inline vector<recorded_file> recorded_files(const os::file& record, string_view part) {
  constexpr std::size_t piece_size = 64U << 10U;
  const std::size_t size = at_most(record.id.size, limits::text_file);
  vector<recorded_file> found;
  std::string buffer;
  const auto read = [&](std::size_t offset, std::size_t count) {
    buffer.resize(count);
    return string_view(buffer.data(), record.read(offset, buffer.data(), count));
  };
  for (std::size_t offset = 0; offset < size;) {
    string_view rows = read(offset, (std::min)(piece_size, size - offset));
    if (rows.size() < size - offset) {
      // Between quotes a line end does not end a row, so from there on it is one piece.
      const std::size_t line_end = contains(rows, "\"") ? npos : rows.rfind('\n');
      rows = line_end == npos ? read(offset, size - offset) : rows.substr(0, line_end + 1);
    }
    if (rows.empty()) break;
    add_recorded_files(offset == 0 ? without_byte_order_mark(rows) : rows, part, found);
    offset += rows.size();
  }
  return found;
}

/// Whether bisection finds a row for `path`. Installers sort the rows, though nothing obliges them
/// to, so false says nothing.
inline bool has_sorted_row(const os::file& record, string_view path) {
  constexpr std::uint64_t quicker_to_read = 256U << 10U;
  if (record.id.size < quicker_to_read) return false;
  const string wanted = cat({"\n", path, ","});
  char buffer[2048];
  for (std::uint64_t low = 0, high = record.id.size; low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    const string_view rows(buffer, record.read(middle, buffer, sizeof buffer));
    if (contains(rows, wanted)) return true;
    if (after(rows, "\n") < path) {
      low = middle + sizeof buffer / 2;
    } else {
      high = middle;
    }
  }
  return false;
}

/// The full path of a file that Python names from `directory`. As in os.path.abspath, ".." removes
/// the name before it, even that of a link.
inline string python_join(string_view directory, string_view path) {
  if (os::is_absolute(path)) {
    const std::size_t first_dots = path.find("..");
    if (first_dots == npos) return path;
    directory = os::parent(path.substr(0, first_dots));
    path.remove_prefix(directory.size());
  }
  string_builder whole;
  whole += directory;
  while (!path.empty()) {
    const string_view part = take_until(path, os::separators);
    if (part == "..") {
      whole.truncate(os::parent(whole.view()).size());
    } else if (!part.empty() && part != ".") {
      if (whole.empty() || !os::is_separator(whole.view().back())) whole += os::separators[0];
      whole += part;
    }
  }
  return whole.finish();
}

CULOAD_END_DETAIL
