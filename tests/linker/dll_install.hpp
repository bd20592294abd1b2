// Generates an install that uses every rule of Windows' loader.
#pragma once

#include <cuload/detail/os/os.hpp>
#include <filesystem>
#include <fstream>

#include "../support/support.hpp"
#include "dice.hpp"
#include "tiny_dll.hpp"

namespace generated {

template <class Range>
std::string with_spaces(const Range& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

namespace d = cuload::detail;
namespace fs = std::filesystem;

inline constexpr DWORD as_python_loads =
    LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;

/// Its DLLs have names that no other install has, since some lie in the system's directories.
class install {
 public:
  /// With `has_cuda`, one is cudart, whose name is always the same.
  install(unsigned seed, const strings& directories, bool has_cuda = false)
      : roll_(seed), directories_(directories) {
    const std::string stem =
        "tiny" + std::to_string(GetCurrentProcessId()) + '_' + std::to_string(seed);
    for (const char* letter : {"a", "b", "c", "d"}) names_.push_back(stem + letter);
    if (has_cuda) names_.back() = "cudart64_12";
    root = roll_.one_of(own_directories()) + '\\' + stem + "root.dll";
  }
  install(const install&) = delete;
  install& operator=(const install&) = delete;

  ~install() {
    for (void* cookie : cookies_) RemoveDllDirectory(cookie);
    std::error_code ignored;
    for (const std::string& path : written_) fs::remove(fs::u8path(path), ignored);
  }

  static strings own_directories() { return {at("one"), at("two"), at("three"), at("four")}; }

  void create() {
    for (std::size_t index = 0; index < names_.size(); ++index) {
      for (std::size_t count = 2 + roll_.below(5); count != 0; --count) add_copy(index);
    }
    const strings needed = {need(0), need(0)};
    write(root, tiny::dll_bytes(name_of(root), needed));
    description += "the root needs " + with_spaces(needed) + '\n';
    // Windows does not define the order of several added directories.
    if (roll_.percent(60)) {
      const std::string added = roll_.one_of(own_directories());
      cookies_.push_back(AddDllDirectory(fs::u8path(added).c_str()));
      description += "added: " + added + '\n';
    }
    environment.program = d::os::executable_path();
    environment.working_directory = roll_.one_of(own_directories());
    environment.library_path = roll_.one_of(own_directories()) +
                               roll_.one_of({";", "\\;", ";;", ";C:\\absent;"}) +
                               roll_.one_of({at("one"), "..\\two", "."});
    description +=
        "in " + environment.working_directory + ", PATH=" + environment.library_path + '\n';
  }

  /// Gives this process the install's working directory and PATH.
  void enter() const {
    fs::current_path(fs::u8path(environment.working_directory.c_str()));
    set_variable("PATH", environment.library_path);
  }

  std::string root;
  d::os::loader_environment environment;
  std::string description;

 private:
  /// Only a later DLL is needed, since a cycle could not be unloaded.
  std::string need(std::size_t first) {
    const std::string& name = names_[first + roll_.below(names_.size() - first)];
    return roll_.one_of({name + ".dll", name + ".dll", name + ".DLL",
                         static_cast<char>(std::toupper(name[0])) + name.substr(1) + ".dll", name});
  }

  void write(const std::string& path, const std::string& bytes) {
    std::ofstream(fs::u8path(path), std::ios::binary) << bytes;
    written_.push_back(path);
  }

  void add_copy(std::size_t index) {
    const std::string name = names_[index] + ".dll";
    const std::string path = roll_.one_of(directories_) + '\\' + name;
    // cuload trusts the DLLs of System32, and does not follow their imports.
    const bool is_system = parent(path) == d::os::system_directory();
    strings needed;
    if (!is_system && index + 1 < names_.size() && roll_.percent(70))
      needed.push_back(need(index + 1));
    const bool is_valid = is_system || roll_.percent(85);
    const std::string kind = is_valid ? "valid" : roll_.one_of({"32-bit", "32-bit", "text"});
    if (kind == "valid") write(path, tiny::dll_bytes(name, needed));
    if (kind == "32-bit") write(path, tiny::dll_bytes<IMAGE_NT_HEADERS32>(name, needed));
    if (kind == "text") write(path, std::string(200, 'x'));
    description += path + ": " + kind + ' ' + with_spaces(needed) + '\n';
  }

  dice roll_;
  const strings& directories_;
  strings names_;
  strings written_;
  std::vector<void*> cookies_;
};

inline strings all_directories() {
  strings directories = install::own_directories();
  for (const std::string& directory : directories) fs::create_directories(fs::u8path(directory));
  const std::string system32 = d::os::system_directory();
  fs::create_directory(fs::u8path(parent(system32) + "\\system"));  // wine has none
  directories.insert(directories.end(), {parent(d::os::executable_path()), system32,
                                         parent(system32), parent(system32) + "\\system"});
  return directories;
}

/// In lower case and in order, with a space between. Empty if the load fails.
inline std::string load_for_real(const install& made, DWORD flags) {
  made.enter();
  HMODULE module = LoadLibraryExW(fs::u8path(made.root).c_str(), nullptr, flags);
  std::set<std::string> files;
  for (const std::string& path : mapped_files()) {
    const std::string name = d::lower(name_of(path));
    if (begins_with(name, "tiny") || begins_with(name, "cudart")) files.insert(d::lower(path));
  }
  if (module) FreeLibrary(module);
  // After a failure wine keeps the imports that it had loaded, and so their files.
  for (const std::string& path : files) {
    while (HMODULE left = GetModuleHandleW(fs::u8path(path).c_str())) FreeLibrary(left);
  }
  fs::current_path(fs::u8path(at()).root_path());
  return module ? with_spaces(files) : "";
}

}  // namespace generated
