#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "support.hpp"

// After cuload's headers here, and before them in windows.cpp: neither order may clash.
#ifdef _WIN32
#include <windows.h>
// tlhelp32.h needs windows.h first.
#include <tlhelp32.h>

#include <filesystem>
#else
#include <dlfcn.h>
#include <sys/wait.h>
#endif

void skip(const std::string& reason) {
  std::printf("skipped: %s\n", reason.c_str());
  remove_path(at());
  static_cast<void>(std::fflush(stdout));
  constexpr int skip_return_code = 77;  // as in tests/CMakeLists.txt
  std::_Exit(skip_return_code);
}

std::set<std::string> mapped(const std::string& part) {
  std::set<std::string> found;
  for (const std::string& path : mapped_files()) {
    if (has(name_of(path), part)) found.insert(path);
  }
  return found;
}

#ifdef _WIN32

namespace {
std::wstring wide(const std::string& text) { return std::filesystem::u8path(text).wstring(); }
}  // namespace

void set_variable(const std::string& name, const std::string& value) {
  _wputenv_s(wide(name).c_str(), wide(value).c_str());
  SetEnvironmentVariableW(wide(name).c_str(), wide(value).c_str());
}

void unset_variable(const std::string& name) {
  set_variable(name, "");
  SetEnvironmentVariableW(wide(name).c_str(), nullptr);
}

std::set<std::string> mapped_files() {
  std::set<std::string> found;
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, 0);
  MODULEENTRY32W entry = {};
  entry.dwSize = sizeof entry;
  for (BOOL more = Module32FirstW(snapshot, &entry); more != 0;
       more = Module32NextW(snapshot, &entry)) {
    found.insert(std::filesystem::path(entry.szExePath).u8string());
  }
  CloseHandle(snapshot);
  return found;
}

void* load_directly(const std::string& path) {
  return LoadLibraryExW(wide(path).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
}

outcome run(const std::string& program, const strings& arguments) {
  std::string line = "\"\"" + (has(program, ":") ? program : build_path(program)) + ".exe\"";
  for (const std::string& word : arguments) line += " \"" + word + '"';
  const int status = _wsystem(wide(line + " >\"" + at("output") + "\" 2>&1\"").c_str());
  std::string text = read_file(at("output"));
  text.erase(std::remove(text.begin(), text.end(), '\r'), text.end());
  return {status, text};
}

void enter_private_machine() {}

#else

void set_variable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), 1);
}
void unset_variable(const std::string& name) { unsetenv(name.c_str()); }

std::set<std::string> mapped_files() {
  std::set<std::string> found;
  std::istringstream maps(read_file("/proc/self/maps"));
  for (std::string line; std::getline(maps, line);) {
    if (has(line, "/")) found.insert(line.substr(line.find('/')));
  }
  return found;
}

void* load_directly(const std::string& path) { return dlopen(path.c_str(), RTLD_NOW); }

outcome run(const std::string& program, const strings& arguments) {
  std::string line = program;
  if (program[0] != '/') line = EMULATOR " '" + build_path(program) + '\'';
  for (const std::string& word : arguments) line += " '" + word + '\'';
  const int status =
      std::system((line + " >'" + at("output") + "' 2>&1").c_str());  // NOLINT(cert-env33-c)
  return {WEXITSTATUS(status), read_file(at("output"))};
}

#endif
