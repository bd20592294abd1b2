// The name of a directory never changes a diagnosis, even if it reads like one of cuload's
// messages.
//
// Each test builds a broken install twice, under such a name and under a neutral one, and compares
// everything that the two failures say.
#include <sys/stat.h>

#include <fstream>

#include "support/support.hpp"

namespace {

const char* const misleading_names[] = {
    "denied", "musl-notes", "x by name", "link-time stub", "a needs b",    "a, but b",
    "not in", "x not in y", "fix: x",    "does not exist", "failed to map"};

/// Builds a broken install in a directory, and returns what cuload reports about it.
using broken_install = std::function<cuload::failure(const std::string& directory)>;

/// A name with no words. It keeps the length and the spaces of `name`, since those rightly decide
/// where a line breaks and whether a shell command quotes the path.
std::string neutral_name_for(std::string name) {
  for (char& character : name) {
    if (character != ' ') character = 'z';
  }
  return name;
}

std::string replace_all(std::string text, const std::string& from, const std::string& to) {
  std::size_t offset = text.find(from);
  while (offset != std::string::npos) {
    text.replace(offset, from.size(), to);
    offset = text.find(from, offset + to.size());
  }
  return text;
}

/// The cause on the first line, then each rejection, then the message.
std::string describe(const cuload::failure& failure) {
  std::string text = failure.cause + '\n';
  for (const cuload::rejection& rejection : failure.rejected) {
    text += "rejected " + rejection.path + ": " + to_string(rejection.reason);
    text += ": " + rejection.detail + '\n';
  }
  return text + failure.message + '\n';
}

/// Runs in a child process, because an install may load a library or drop privileges.
std::string report_for(const broken_install& install, const std::string& directory) {
  const bool reported = true_in_child([&] {
    std::ofstream report(at("report"));
    try {
      report << describe(install(directory));
    } catch (...) {
      return false;
    }
    return report.flush().good();
  });
  REQUIRE(reported);
  remove_path(directory);
  return read_file(at("report"));
}

/// Returns the report under `name`.
std::string check_name(const std::string& name, const std::string& cause,
                       const broken_install& install) {
  const std::string neutral_directory = at(neutral_name_for(name));
  const std::string neutral_report = report_for(install, neutral_directory);
  REQUIRE_MESSAGE(begins_with(neutral_report, cause + '\n'), neutral_report);
  REQUIRE_MESSAGE(has(neutral_report, neutral_directory), neutral_report);

  const std::string expected = replace_all(neutral_report, neutral_directory, at(name));
  std::string actual = report_for(install, at(name));
  const bool same = actual == expected;
  CHECK_MESSAGE(same, "in \"", name, "\", expected:\n", expected, "but got:\n", actual);
  return actual;
}

void check_all_names(const std::string& cause, const broken_install& install) {
  for (const char* name : misleading_names) check_name(name, cause, install);
}

cuload::failure failure_in(const std::string& directory, const std::string& library) {
  return failure_of(directories({directory}), request{}.cuda(12).need(library));
}

cuload::failure dangling_link(const std::string& directory) {
  link("absent", join(directory, "libcudart.so.12"));
  return failure_in(directory, "cudart");
}

cuload::failure needs_glibc_2_99(const std::string& directory) {
  const std::string path = put("cudart12", directory);
  patch(path, "GLIBC_2.2.5", std::string("GLIBC_2.99") + '\0');  // the oldest on x86-64
  patch(path, "GLIBC_2.17", "GLIBC_2.99");                       // the oldest on aarch64
  return failure_in(directory, "cudart");
}

}  // namespace

TEST_CASE("a dangling link in a directory named denied is not blamed on permissions") {
  const std::string report = check_name("denied", "unreadable", dangling_link);
  CHECK_FALSE(has(report, "chmod"));
}

TEST_CASE("a library that needs glibc 2.99 in musl-notes is not blamed on musl") {
  const std::string report = check_name("musl-notes", "host_too_old", needs_glibc_2_99);
  CHECK_HAS(report, "2.99");
  CHECK_FALSE(has(replace_all(report, "musl-notes", ""), "musl"));
}

TEST_CASE("a dangling link is reported alike in any directory") {
  check_all_names("unreadable", dangling_link);
}

TEST_CASE("a need for a newer glibc is reported alike in any directory") {
  check_all_names("host_too_old", needs_glibc_2_99);
}

TEST_CASE("a file without read permission is reported alike in any directory") {
  need_unprivileged_user();
  check_all_names("unreadable", [](const std::string& directory) {
    chmod(put("cudart12", directory).c_str(), 0);
    drop_privileges();
    return failure_in(directory, "cudart");
  });
}

TEST_CASE("a directory that does not exist is reported alike under any name") {
  check_all_names("not_found",
                  [](const std::string& directory) { return failure_in(directory, "cudart"); });
}

TEST_CASE("a link-time stub is reported alike in any directory") {
  check_all_names("stub", [](const std::string& directory) {
    put("stub_nvjitlink12", directory);
    return failure_in(directory, "nvjitlink");
  });
}

TEST_CASE("a truncated file is reported alike in any directory") {
  check_all_names("truncated", [](const std::string& directory) {
    const std::string path = put("cudart12", directory);
    write_file(path, read_file(path).substr(0, 5000));
    return failure_in(directory, "cudart");
  });
}

TEST_CASE("a renamed file is reported alike in any directory") {
  check_all_names("soname_mismatch", [](const std::string& directory) {
    write_file(join(directory, "libcudart.so.12"), read_file(standin("cudart11")));
    return failure_in(directory, "cudart");
  });
}

TEST_CASE("a wheel of the wrong version is reported alike in any directory") {
  check_all_names("wrong_version", [](const std::string& directory) {
    put_cudart_wheel(directory, "12.1.105");
    return failure_of(sites({directory}), request{}.need("cudart>=12.9"));
  });
}

TEST_CASE("a mixed release is reported alike in any directory") {
  check_all_names("mixed_release", [](const std::string& directory) {
    write_file(join(directory, "libcublas.so.12.1.3"), read_file(standin("cublas12")));
    write_file(join(directory, "libcublasLt.so.12.9.2"), read_file(standin("cublaslt12")));
    return failure_in(directory, "cublas");
  });
}

TEST_CASE("a missing dependency is reported alike in any directory") {
  check_all_names("missing_dependency", [](const std::string& directory) {
    put("cusparse12", directory);
    return failure_in(directory, "cusparse");
  });
}

TEST_CASE("a dependency that is a dangling link is reported alike in any directory") {
  check_all_names("unreadable", [](const std::string& directory) {
    link("absent", join(put_solver(directory, 12), "libnvJitLink.so.12"));
    return failure_in(directory, "cusolver");
  });
}

TEST_CASE("a missing symbol is reported alike in any directory") {
  check_all_names("missing_symbol", [](const std::string& directory) {
    put("old_nvjitlink12", put_solver(directory, 12));
    return failure_in(directory, "cusolver");
  });
}

TEST_CASE("a framework's missing library is reported alike in any directory") {
  check_all_names("not_found", [](const std::string& directory) {
    put("bundled", directory);
    return failure_of({}, request{}.for_binary(put("framework", directory)));
  });
}

TEST_CASE("an older copy that is already loaded is reported alike in any directory") {
  check_all_names("already_loaded", [](const std::string& directory) {
    load_directly(put_cudart_wheel(join(directory, "old"), "12.1.105"));
    put_cudart_wheel(join(directory, "new"), "12.9.79");
    return failure_of(sites({join(directory, "new")}), request{}.need("cudart>=12.9"));
  });
}

TEST_CASE("an error from dlopen is reported alike in any directory") {
  check_all_names("load_failed", [](const std::string& directory) {
    // cuload does not check imports from libc, so only dlopen finds that this one is undefined.
    patch(put("cudart12", directory), "getenv", "absent");
    return load_failure_of(directories({directory}), request{}.need("cudart"));
  });
}

TEST_CASE("a loaded driver that cannot be used is reported alike in any directory") {
  check_all_names("no_driver", [](const std::string& directory) {
    load_directly(put("driver", join(directory, "loaded")));
    set_variable("CULOAD_LIBRARY_DRIVER", put("driver", join(directory, "requested")));
    cuload::failure failure = cuload::try_survey(defaults_without_system()).error();
    // The rest of the message has the host's free memory, which changes from run to run.
    failure.message = failure.diagnosis->evidence + '\n' + failure.diagnosis->fix;
    return failure;
  });
}
