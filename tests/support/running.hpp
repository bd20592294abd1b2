// Real programs and real Python environments, started with and without `cuload run`. Linux only.
#pragma once

#include <filesystem>
#include <sstream>

#include "environments.hpp"

inline constexpr const char* system_python = "/usr/bin/python3";

inline outcome run_under(strings options, const strings& command) {
  options.insert(options.begin(), "run");
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  return run("bin/cuload", options);
}

/// Runs lines of shell, which may have any quotes.
inline outcome run_shell(const std::string& lines) {
  return run("/bin/sh", {write_file(at("lines.sh"), lines)});
}

inline std::string put_script(const std::string& name, const std::string& lines) {
  return write_program(at(name), "#!/bin/sh\n" + lines + '\n');
}

/// A program that links these libraries and prints its own map.
inline std::string put_program(const strings& needed, const std::string& rpath,
                               const std::string& name = "bin/app") {
  tiny::elf_file file;
  file.interpreter = "/lib64/ld-linux-x86-64.so.2";
  file.needed = needed;
  file.rpath = rpath;
  return write_program(at(name), tiny::bytes_of(file));
}

/// Compiles C. Returns the output's path, or is empty if the compiler lacks something.
inline std::string compile(const std::string& name, const std::string& source,
                           strings options = {}) {
  options.insert(options.begin(), {"cc", write_file(at(name + ".c"), source), "-o", at(name)});
  return run("/usr/bin/env", options).status == 0 ? at(name) : "";
}

/// The files of NVIDIA's in a listing of /proc/self/maps.
inline std::set<std::string> cuda_files_in(const std::string& maps) {
  std::set<std::string> files;
  std::istringstream lines(maps);
  for (std::string line; std::getline(lines, line);) {
    const bool is_from_nvidia =
        begins_with(name_of(line), "libcu") || begins_with(name_of(line), "libnv");
    if (is_from_nvidia && !has(line, "libcuload") && has(line, " /"))
      files.insert(line.substr(line.find(" /") + 1));
  }
  return files;
}

/// A real virtual environment, which is not activated.
class real_venv {
 public:
  explicit real_venv(const std::string& name) : prefix(at(name)), python(prefix + "/bin/python") {
    need_private_machine();
    if (run(system_python, {"-m", "venv", "--without-pip", prefix}).status != 0)
      skip("it needs Python's venv");
    site = files_in(prefix + "/lib").at(0) + "/site-packages";
  }

  void activate() const {
    set_variable("VIRTUAL_ENV", prefix);
    set_variable("PATH", prefix + "/bin:" + std::getenv("PATH"));
  }

  /// Its import loads its one native file. With `finds_wheels`, that has a RUNPATH to NVIDIA's
  /// wheels.
  void add_package(const std::string& name, const strings& needed, bool finds_wheels = true) const {
    add_package_with(name,
                     library_with_runpath(needed, finds_wheels ? wheel_directories("..") : ""));
  }

  void add_package_with(const std::string& name, const std::string& native_file) const {
    write_file(join(site, name + "/_core.so"), native_file);
    write_file(join(site, name + "/__init__.py"),
               "import _ctypes\n_ctypes.dlopen(__path__[0] + '/_core.so')\n");
    write_file(join(site, name + "-1.0.dist-info/METADATA"), "Metadata-Version: 2.1\n");
    write_file(join(site, name + "-1.0.dist-info/RECORD"),
               name + "/_core.so,,\n" + name + "/__init__.py,,\n");
  }

  std::string prefix;
  std::string python;
  std::string site;
};

/// A script that runs `code`, and then prints its own map.
inline std::string python_script(const std::string& name, const std::string& code,
                                 const std::string& first_line = "") {
  return write_program(at(name), first_line + "\nimport ctypes, subprocess, sys\n" + code +
                                     "\nprint(open('/proc/self/maps').read(), flush=True)\n");
}
