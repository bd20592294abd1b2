#include <io.h>
#include <windows.h>
// shellapi.h needs windows.h first.
#include <shellapi.h>

#include <cstdlib>

#include "host.hpp"

namespace cli {
namespace {

std::string narrow(const std::wstring& wide) {
  std::string text(wide.size() * 3, '\0');
  const int size = static_cast<int>(wide.size());
  text.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), size * 3, nullptr, nullptr)));
  return text;
}

std::wstring widen(const std::string& text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<std::size_t>(
      MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

}  // namespace

const char* const list_separator = ";";
const char* const path_separators = "\\/";

std::vector<std::string> arguments_of(int count, char** /*values*/) {
  // The code page is the console's, and would outlast this program.
  static const UINT before = GetConsoleOutputCP();
  static_cast<void>(std::atexit([] {
    static_cast<void>(std::fflush(nullptr));
    SetConsoleOutputCP(before);
  }));
  SetConsoleOutputCP(CP_UTF8);
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; wide && i < count; ++i) arguments.push_back(narrow(wide[i]));
  LocalFree(wide);
  return arguments;
}

bool wants_colour(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");
  HANDLE console = GetStdHandle(stream == stderr ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
  DWORD mode = 0;
  return !(refusal && *refusal) && GetConsoleMode(console, &mode) != 0 &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::optional<std::string> run_python(const std::string& python, const std::string& script) {
  // No path holds a quote, and cmd.exe would expand a percent sign.
  if (python.find_first_of("\"%") != std::string::npos) return std::nullopt;
  std::FILE* pipe = _wpopen(widen("\"\"" + python + "\" -c \"" + script + "\"\"").c_str(), L"r");
  if (!pipe) return std::nullopt;
  std::string text;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) text += static_cast<char>(c);
  return _pclose(pipe) == 0 ? std::optional(text) : std::nullopt;
}

int isolated(const std::function<int()>& work, std::string& /*accident*/) { return work(); }

}  // namespace cli
