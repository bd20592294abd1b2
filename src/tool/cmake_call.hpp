// One call from CMake: lines of KEY=VALUE come in, and CMake code goes out.
#pragma once

#include <cuload/detail/failures/text/problem_text.hpp>
#include <cuload/detail/resolve/search_record.hpp>

CULOAD_BEGIN_DETAIL

class cmake_call {
 public:
  explicit cmake_call(const string& text) : lines_(lines(text)) {}

  /// The values of every line with that key.
  [[nodiscard]] strings all(string_view key) const {
    strings values;
    for (const string_view line : lines_) {
      if (text_before(line, '=') == key) values.push_back(after(line, "="));
    }
    return values;
  }

  /// The first of those; empty if there is none.
  [[nodiscard]] string one(string_view key) const {
    const strings values = all(key);
    return values.empty() ? string() : values.front();
  }

  /// Each `path` is a library directory, an install or a site-packages directory. Each `source`
  /// stands for the default locations of that name.
  [[nodiscard]] search_path paths() const {
    search_path paths;
    for (const string& directory : all("path")) {
      paths.append(directory.c_str()).append_site_packages(directory.c_str());
    }
    search_path defaults = search_path::defaults();
    const search_path every_source = defaults;
    for (const search_step& step : access::data(every_source)) {
      if (!contains(all("source"), to_string(step.from))) defaults.remove(step.from);
    }
    return paths.append(defaults);
  }

  /// Sets the variable answer_NAME in the caller's scope.
  void set(string_view name, string_view value) {
    code_.append({"set(answer_", name, " ", bracketed(value), ")\n"});
  }

  void set_paths(string_view name, span<string> paths) {
    set(name, os::windows ? replaced(join(paths, ";"), "\\", "/") : join(paths, ";"));
  }

  void warn(string_view text) { message("WARNING", "cuload: " + text); }
  void stop(string_view text) { message("FATAL_ERROR", text); }

  /// Stops the build, if the caller requires what it has asked for.
  void stop_if_required(string_view wanted, const search_context& search,
                        span<rejected_file> rejected) {
    if (one("required") != "TRUE") return;
    strings searched;
    for (const searched_location& where : searched_locations(search)) {
      if (!where.path.empty()) add_once(searched, where.path);
    }
    string_builder text;
    const string cuda = one("cuda");
    text.append({"cannot find ", wanted, cuda.empty() ? "" : " for CUDA ", cuda, ". Searched:"});
    for (const string& directory : searched) text.append({"\n  ", printable(directory)});
    if (!rejected.empty()) text += "\nRefused:";
    for (const rejected_file& file : rejected) {
      text.append({"\n  ", printable(file.path), " "});
      if (file.release.known()) text.append({"(", file.release, ") "});
      text += describe_beside(file.path, file.why);
    }
    text += "\nfix: name its install, or its site-packages, in PATHS or CMAKE_PREFIX_PATH";
    stop(text.view());
  }

  [[nodiscard]] string_view code() const { return code_.view(); }

 private:
  /// A bracket argument, inside which CMake interprets nothing. It drops the first newline.
  static string bracketed(string_view text) {
    string signs = "=";
    while (contains(text, "]" + signs)) signs += '=';
    return cat({"[", signs, "[\n", text, "]", signs, "]"});
  }

  void message(string_view mode, string_view text) {
    code_.append({"message(", mode, " ", bracketed(text), ")\n"});
  }

  vector<string_view> lines_;
  string_builder code_;
};

CULOAD_END_DETAIL
