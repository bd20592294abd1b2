#include "listing.hpp"

#include <algorithm>

#include "host.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using library_list = std::vector<cuload::library_info>;

using file_list = std::vector<cuload::file_info>;

std::string list_as_table(const library_list& libraries, const file_list& files) {
  if (libraries.empty() && files.empty()) return "there is nothing to preload\n";
  std::vector<table_row> rows;
  for (const cuload::library_info& library : libraries) {
    rows.push_back({library.name, library.version.str(), to_string(library.source), library.path});
  }
  for (const cuload::file_info& file : files) {
    rows.push_back({file.name, file.version.str(), to_string(file.source), file.path});
    for (const std::string& directory : file.include_directories)
      rows.push_back({"", "", "include", directory});
  }
  return format_table(rows);
}

std::vector<std::string> paths_of(const library_list& libraries, const file_list& files) {
  std::vector<std::string> paths;
  for (const cuload::library_info& library : libraries) paths.push_back(library.path);
  for (const cuload::file_info& file : files) paths.push_back(file.path);
  return paths;
}

/// A program that reads the output needs the very bytes of a path, whatever their encoding.
std::string for_stdout(const std::string& path) {
  return is_terminal(stdout) ? cuload::printable(path) : path;
}

/// One that would end a line, or that a terminal would obey.
bool has_control_character(const std::string& path) {
  return std::any_of(path.begin(), path.end(),
                     [](unsigned char c) { return c < ' ' || c == 0x7F; });
}

std::string list_paths(const std::vector<std::string>& paths) {
  std::string text;
  for (const std::string& path : paths) text += for_stdout(path) + '\n';
  return text;
}

std::string list_directories(const library_list& libraries) {
  return for_stdout(join_directories(libraries)) + '\n';
}

void add_rejection_row(std::vector<table_row>& rows, const cuload::rejection& rejection) {
  table_row row = {"refused", to_string(rejection.reason),
                   rejection.path + ": " + rejection.detail};
  const bool repeats_last_row = !rows.empty() && rows.back() == row;
  if (!repeats_last_row) rows.push_back(std::move(row));
}

table_row location_row(const cuload::searched_place& location) {
  std::string description = location.path;
  if (!location.path.empty() && !location.note.empty()) description += ": ";
  description += location.note;
  return {"searched", to_string(location.source), description};
}

std::string list_notable_rejections(const std::vector<cuload::rejection>& rejected) {
  constexpr std::size_t most_rows = 5;
  std::vector<table_row> rows;
  for (const cuload::rejection& rejection : rejected) {
    if (rows.size() == most_rows) break;
    // A copy for another CUDA major is normal.
    if (rejection.reason != cuload::reason::wrong_cuda) add_rejection_row(rows, rejection);
  }
  return format_table(rows);
}

}  // namespace

std::vector<std::string> library_directories(library_list libraries) {
  // The driver is often in a system directory, beside other copies that must not come first.
  const auto comes_first = [](const cuload::library_info& library) {
    return library.source != cuload::source::system && library.name != "driver";
  };
  std::stable_partition(libraries.begin(), libraries.end(), comes_first);

  std::vector<std::string> directories;
  for (const cuload::library_info& library : libraries) {
    std::string directory = library.path.substr(0, library.path.find_last_of(directory_separators));
    if (std::find(directories.begin(), directories.end(), directory) == directories.end()) {
      directories.push_back(std::move(directory));
    }
  }
  return directories;
}

std::string join_directories(const library_list& libraries) {
  std::string joined;
  const char* separator = "";
  for (const std::string& directory : library_directories(libraries)) {
    joined += separator + directory;
    separator = path_list_separator;
  }
  return joined;
}

std::optional<std::string> first_unlistable_path(const library_list& libraries,
                                                 const file_list& files, listing_style style) {
  if (style == listing_style::paths) {
    for (const std::string& path : paths_of(libraries, files)) {
      if (has_control_character(path)) return path;
    }
  }
  if (style == listing_style::directories) {
    for (const std::string& directory : library_directories(libraries)) {
      if (has_control_character(directory) || !fits_loader_path(directory)) return directory;
    }
  }
  return std::nullopt;
}

std::string list_plan(const library_list& libraries, const file_list& files, listing_style style) {
  if (style == listing_style::paths) return list_paths(paths_of(libraries, files));
  if (style == listing_style::directories) return list_directories(libraries);
  return list_as_table(libraries, files);
}

std::string list_search(const options& given, const std::vector<cuload::rejection>& rejected,
                        const std::vector<cuload::searched_place>& searched) {
  if (given.listing != listing_style::table) return {};
  if (!given.verbose) return list_notable_rejections(rejected);
  std::vector<table_row> rows;
  for (const cuload::rejection& rejection : rejected) add_rejection_row(rows, rejection);
  for (const cuload::searched_place& location : searched) rows.push_back(location_row(location));
  return format_table(rows);
}

}  // namespace cli
