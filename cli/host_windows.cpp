#include <io.h>
#include <windows.h>
// shellapi.h needs windows.h first.
#include <shellapi.h>

#include <cerrno>
#include <cstdlib>
#include <cuload/detail/base/text.hpp>

#include "host.hpp"
#include "windows.hpp"

namespace cli {

std::string to_utf8(const std::wstring& wide) {
  constexpr std::size_t most_bytes_per_unit = 3;
  std::string text(wide.size() * most_bytes_per_unit, '\0');
  const int written =
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                          static_cast<int>(text.size()), nullptr, nullptr);
  text.resize(static_cast<std::size_t>(written));
  return text;
}

std::wstring to_utf16(const std::string& text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  const int written = MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size);
  wide.resize(static_cast<std::size_t>(written));
  return wide;
}

namespace {

namespace detail = cuload::detail;

void use_utf8_console_until_exit() {
  // The code page belongs to the console, and would outlast this program.
  static const UINT original_code_page = GetConsoleOutputCP();
  static_cast<void>(std::atexit([] {
    static_cast<void>(std::fflush(nullptr));
    SetConsoleOutputCP(original_code_page);
  }));
  SetConsoleOutputCP(CP_UTF8);
}

std::string in_quotes(const std::string& text) { return '"' + text + '"'; }

/// One argument, as CommandLineToArgvW reads it back: backslashes are doubled only before a quote.
std::string quoted_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"") == std::string::npos) return word;
  std::string quoted;
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return in_quotes(quoted.append(backslashes, '\\'));
}

/// The same for a batch file, whose arguments cmd.exe reads by other rules. It expands a variable
/// even between quotes, so an empty part of one is put after each percent sign.
std::string quoted_for_cmd(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\"&|<>^()%!,;=") == std::string::npos) return word;
  return in_quotes(detail::replaced(detail::replaced(word, "\"", "\"\""), "%", "%%cd:~,%"));
}

std::string command_line(const std::string& program, const std::vector<std::string>& command) {
  const std::string name = detail::lower(program);
  const bool is_batch = detail::ends_with(name, ".cmd") || detail::ends_with(name, ".bat");
  std::string line = in_quotes(program);
  for (auto word = command.begin() + 1; word != command.end(); ++word) {
    line += ' ' + (is_batch ? quoted_for_cmd(*word) : quoted_argument(*word));
  }
  if (!is_batch) return line;
  return in_quotes(variable("ComSpec").value_or("cmd.exe")) + " /d /s /c " + in_quotes(line);
}

bool is_file(const std::string& path) {
  const DWORD attributes = GetFileAttributesW(to_utf16(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

/// `path` itself if it has an extension, or else with the first of PATHEXT's that gives a file.
std::string with_program_extension(const std::string& path) {
  const bool has_extension =
      path.find('.', path.find_last_of(directory_separators) + 1) != std::string::npos;
  if (has_extension && is_file(path)) return path;
  const std::string extensions = variable("PATHEXT").value_or(".COM;.EXE;.BAT;.CMD");
  for (const std::string_view extension : detail::split(extensions, ";")) {
    if (is_file(path + detail::lower(extension))) return path + detail::lower(extension);
  }
  return {};
}

}  // namespace

const char* const loader_path_variable = "PATH";
const char* const loader_path_limit =
    "which is all that Windows allows. The program's own directory comes before it, and Python "
    "does not search it for the imports of an extension";
const bool loader_path_is_searched_last = true;
const char* const path_list_separator = ";";
const char* const directory_separators = "\\/";
const char* const usual_python = "python";

std::vector<std::string> program_arguments(int /*argc*/, char** /*argv*/) {
  use_utf8_console_until_exit();
  int count = 0;
  wchar_t** wide_arguments = CommandLineToArgvW(GetCommandLineW(), &count);
  if (!wide_arguments) return {};
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(to_utf8(wide_arguments[i]));
  LocalFree(wide_arguments);
  return arguments;
}

bool fits_loader_path(const std::string& directory) {
  return directory.find(';') == std::string::npos;
}

std::optional<std::uint64_t> memory_limit_mib() { return std::nullopt; }

bool is_terminal(std::FILE* stream) { return _isatty(_fileno(stream)) != 0; }

bool supports_colour(std::FILE* stream) {
  const char* no_color = std::getenv("NO_COLOR");
  if (no_color && *no_color != '\0') return false;
  HANDLE console = GetStdHandle(stream == stderr ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
  DWORD mode = 0;
  if (GetConsoleMode(console, &mode) == 0) return false;
  return SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::optional<std::string> variable(const std::string& name) {
  constexpr DWORD longest_value = 32767;
  std::wstring value(longest_value, L'\0');
  value.resize(GetEnvironmentVariableW(to_utf16(name).c_str(), value.data(), longest_value));
  if (value.empty()) return std::nullopt;
  return to_utf8(value);
}

void set_variable(const std::string& name, const std::string& value) {
  const std::wstring wide_value = to_utf16(value);
  SetEnvironmentVariableW(to_utf16(name).c_str(), value.empty() ? nullptr : wide_value.c_str());
}

std::optional<std::string> run_python(const std::string& python, const std::string& option,
                                      const std::string& script, error_output errors) {
  // No path contains a quote, and cmd.exe would expand a percent sign.
  if (python.find_first_of("\"%") != std::string::npos) return std::nullopt;
  // cmd.exe removes the outer quotes.
  const std::string command = in_quotes(in_quotes(python) + ' ' + option + ' ' + in_quotes(script) +
                                        (errors == error_output::hidden ? " 2>nul" : ""));
  std::FILE* pipe = _wpopen(to_utf16(command).c_str(), L"r");
  if (!pipe) return std::nullopt;
  std::string text;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) text += static_cast<char>(c);
  if (_pclose(pipe) != 0) return std::nullopt;
  return text;
}

/// As cmd.exe does. Windows' own search would start beside this program, which may be the base of
/// the virtual environment whose Python is meant.
std::string find_program(const std::string& word) {
  if (word.find_first_of("\\/:") != std::string::npos)
    return with_program_extension(detail::replaced(word, "/", "\\"));
  const bool searches_here = NeedCurrentDirectoryForExePathW(to_utf16(word).c_str()) != 0;
  const std::string directories = (searches_here ? ".;" : "") + variable("PATH").value_or("");
  for (const std::string_view directory : detail::split(directories, ";")) {
    std::string path =
        with_program_extension(std::string(detail::trim(directory, "\"")) + '\\' + word);
    if (!path.empty()) return path;
  }
  return {};
}

audit_module find_audit_module() { return {}; }

std::optional<PROCESS_INFORMATION> start_process(const std::vector<std::string>& command,
                                                 STARTUPINFOW start) {
  const std::string program = find_program(command.front());
  if (program.empty()) {
    errno = ENOENT;
    return std::nullopt;
  }
  std::wstring wide_line = to_utf16(command_line(program, command));
  start.cb = sizeof start;
  PROCESS_INFORMATION child = {};
  static_cast<void>(std::fflush(nullptr));
  if (CreateProcessW(nullptr, wide_line.data(), nullptr, nullptr, /*bInheritHandles=*/TRUE, 0,
                     nullptr, nullptr, &start, &child) == 0) {
    errno = GetLastError() == ERROR_FILE_NOT_FOUND ? ENOENT : EACCES;
    return std::nullopt;
  }
  CloseHandle(child.hThread);
  return child;
}

std::optional<int> replace_process(const std::vector<std::string>& command) {
  const std::optional<PROCESS_INFORMATION> started = start_process(command, {});
  if (!started) return std::nullopt;
  const PROCESS_INFORMATION& child = *started;
  // The console sends Ctrl+C to the child too, and it is for the child to act on.
  SetConsoleCtrlHandler(nullptr, TRUE);
  WaitForSingleObject(child.hProcess, INFINITE);
  DWORD status = 1;
  GetExitCodeProcess(child.hProcess, &status);
  CloseHandle(child.hProcess);
  return static_cast<int>(status);
}

child_outcome run_in_child_process(const std::function<exit_status(const step_starter&)>& work) {
  return work([](int, unsigned) {});
}

}  // namespace cli
