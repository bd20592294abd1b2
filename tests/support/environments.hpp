// Python environments with packages of stand-ins, and the command's reports on them. Linux only.
#pragma once

#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "../linker/tiny_elf.hpp"
#include "support.hpp"

using nlohmann::json;

inline std::string venv() { return at("venv"); }
inline std::string site() { return at("venv/lib/python3.12/site-packages"); }
inline std::string python() { return at("venv/bin/python"); }

inline std::string write_program(const std::string& path, const std::string& bytes) {
  chmod(write_file(path, bytes).c_str(), 0755);
  return path;
}

/// A machine with a driver and one GPU.
inline void put_driver() {
  // The machine's own toolkit may have links there.
  for (const char* directory : {"/usr/local/bin", "/usr/local/include", "/usr/local/lib"}) {
    replace_directory(directory);
  }
  put("driver", at("driver"));
  put("nvml", at("driver"));
  set_gpus({test_gpu{}});
  set_variable("LD_LIBRARY_PATH", at("driver"));
}

/// Makes and activates a virtual environment on such a machine.
inline void put_venv(const std::string& installer = "pip") {
  put_driver();
  write_file(join(venv(), "pyvenv.cfg"), std::string("include-system-site-packages = false\n") +
                                             (installer == "uv" ? "uv = 0.13.15\n" : ""));
  write_program(python(), "#!/bin/sh\n");
  if (installer == "pip") write_file(join(site(), "pip/__init__.py"), "");
  set_variable("VIRTUAL_ENV", venv());
}

/// Puts a directory first on LD_LIBRARY_PATH, ahead of the driver's.
inline void put_on_loader_path(const std::string& directory) {
  set_variable("LD_LIBRARY_PATH", directory + ':' + std::getenv("LD_LIBRARY_PATH"));
}

/// Unlike the real one, the stand-in cuDNN has no RUNPATH by which to find its parts.
inline void put_cudnn_parts_in_reach() { put_on_loader_path(join(site(), "nvidia/cudnn/lib")); }

struct package_file {
  std::string path;  // below site-packages
  std::string bytes;
};

/// `name` is that of its dist-info directory, such as "torch-2.16.0".
inline void put_package(const std::string& name, const strings& requirements,
                        const std::vector<package_file>& files, const std::string& into = site()) {
  std::string metadata = "Metadata-Version: 2.1\n";
  for (const std::string& line : requirements) metadata += "Requires-Dist: " + line + '\n';
  std::string record;
  for (const package_file& file : files) {
    write_file(join(into, file.path), file.bytes);
    record += file.path + ",," + std::to_string(file.bytes.size()) + '\n';
  }
  write_file(join(into, name + ".dist-info/METADATA"), metadata);
  write_file(join(into, name + ".dist-info/RECORD"), record);
}

/// The directories of CUDA 12's wheels, from a file that many levels below site-packages.
inline std::string wheel_directories(const std::string& up) {
  std::string list = "$ORIGIN";
  for (const char* wheel :
       {"cuda_runtime", "cublas", "cudnn", "cufft", "cusolver", "cusparse", "nccl", "nvjitlink"}) {
    list += ":$ORIGIN/" + up + "/nvidia/" + wheel + "/lib";
  }
  return list;
}

inline std::string library_with_runpath(const strings& needed, const std::string& runpath) {
  tiny::elf_file file;
  file.needed = needed;
  file.runpath = runpath;
  return tiny::bytes_of(file);
}

inline std::string library_with_rpath(const strings& needed, const std::string& rpath) {
  tiny::elf_file file;
  file.needed = needed;
  file.rpath = rpath;
  return tiny::bytes_of(file);
}

/// A package that no table names, with one extension that links these libraries.
inline std::string put_extension(const std::string& name, const strings& needed,
                                 const strings& requirements = {}) {
  const package_file extension = {name + "/_core.so",
                                  library_with_rpath(needed, wheel_directories(".."))};
  put_package(name + "-1.0", requirements, {extension, {name + "/__init__.py", ""}});
  return join(site(), extension.path);
}

/// Runs the doctor, and checks that its exit status follows from its problems.
inline json looking_doctor(strings arguments = {}) {
  arguments.insert(arguments.begin(), {"doctor", "--json"});
  const outcome result = run("bin/cuload", arguments);
  // A command that is watched prints first.
  json report = json::parse(result.text.substr(('\n' + result.text).rfind("\n{")));
  REQUIRE_MESSAGE(report.contains("problems"), result.text);
  CHECK_MESSAGE(result.status == (report["problems"].empty() ? 0 : 1), result.text);
  return report;
}

/// The same with --static, since `put_venv` has no real Python.
inline json doctor(strings arguments = {}) {
  arguments.insert(arguments.begin(), "--static");
  return looking_doctor(arguments);
}

/// Less the line that says that the verdicts are predictions.
inline std::string summary(const strings& arguments = {}) {
  std::string text = doctor(arguments)["summary"];
  const std::size_t line = text.find("\nthese verdicts are predictions");
  return line == std::string::npos ? text : text.erase(line, text.find('\n', line + 1) - line);
}

/// Requires that the report has it.
inline json program_in(const json& report, const std::string& name) {
  for (const json& program : report["programs"]) {
    if (program["name"] == name) return program;
  }
  FAIL(name, " is not in:\n", report["summary"].get<std::string>());
  return {};
}

/// Requires that there is just one.
inline json only_problem_in(const json& report) {
  REQUIRE_MESSAGE(report["problems"].size() == 1, report["summary"].get<std::string>());
  return report["problems"][0];
}

inline json only_problem(const strings& arguments = {}) {
  return only_problem_in(doctor(arguments));
}

/// Unlike CHECK_HAS, this evaluates `value` once, so that may run the doctor.
inline void check_says(const json& value, const std::string& part) { check_has_all(value, {part}); }

inline std::string text(const json& value) { return value; }
