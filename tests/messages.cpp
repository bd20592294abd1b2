// What an adopter's user reads when a load or a create fails.
#include <cuload/cuload.h>

#include <cuload/cusolver.hpp>

#include "support/support.hpp"

#ifndef _WIN32
#include <unistd.h>
#endif

namespace {

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string evidence_of(const std::string& message) {
  return message.substr(0, message.find("\nfix: "));
}

std::string fix_of(const std::string& message) {
  return first_line(message.substr(evidence_of(message).size() + 1));
}

bool ends_with(const std::string& text, const std::string& end) {
  return text.size() >= end.size() && text.compare(text.size() - end.size(), end.size(), end) == 0;
}

int count_of(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// Short enough for Windows.
std::string long_directory() { return at("a directory with a name that is long enough to matter"); }

}  // namespace

TEST_CASE("every kind of message ends with cuload's version, and then the program's note") {
  put_machine({test_gpu{}.with_free_mib(96)});
  set_standin(setting::create_status, CUBLAS_STATUS_NOT_INITIALIZED);
  const auto check_ending = [](const std::string& ending) {
    CHECK(cuload_symbol(cuload_load("cublas"), "cublasAbsent") == nullptr);
    for (const std::string& message : {std::string(cuload_last_error()),
                                       cuload::try_load(request{}.need("nccl")).error().message,
                                       cuload::try_load(request{}.need("")).error().message,
                                       cuload::try_check(cudaErrorInvalidValue).error().message,
                                       cuload::cublas_handle::try_create().error().message}) {
      CHECK_MESSAGE(ends_with(message, ending), message);
    }
  };
  check_ending(message_ending());
  cuload::set_error_note("acme 1.2 {0} [x]\r\nreport it to\x1b us\n");
  check_ending(message_ending() + "\nacme 1.2 {0} [x]\nreport it to\\x1b us");
  CHECK(cuload_set_error_note(nullptr) == 0);
  check_ending(message_ending());
}

TEST_CASE("a failed create writes a long directory once") {
  const std::string directory = put_solver(join(long_directory(), "lib"), 13);
  put("driver", directory);
  put("nvml", directory);
  set_gpus({test_gpu{}.with_free_mib(96)});
  cuload::configure(directories({directory}));
  set_standin(setting::create_status, CUSOLVER_STATUS_NOT_INITIALIZED);
  const cuload::failure failure = cuload::cusolver_dn_handle::try_create().error();
  CHECK_MESSAGE(count_of(failure.message, long_directory()) == 1, failure.message);
  CHECK_HAS(failure.message, join("...", standin_name("cusolver13")));
  CHECK(failure.diagnosis->libraries.at(0).path == join(directory, standin_name("cusolver13")));
}

TEST_CASE("shortened paths tell two installs apart, and a fix keeps its path whole") {
  strings installs;
  for (const char* name : {"one/lib", "two/lib"}) {
    installs.push_back(put_solver(join(long_directory(), name), 12));
    put("old_cublas12", installs.back(), "12.1.3");
  }
  const std::string message = failure_of(directories(installs), request{}.need("cusolver")).message;
  CHECK_MESSAGE(count_of(evidence_of(message), long_directory()) == 1, message);
  for (const char* name : {"one/lib", "two/lib"})
    CHECK_HAS(message, join(join("...", name), standin_name("cublas12")));
  CHECK_HAS(message.substr(evidence_of(message).size()), installs[0]);
}

TEST_CASE("the first line names every library that is absent, and the fix installs them all") {
  put_cudart_wheel(at("site"), "12.9.79");
  const request three =
      request{}.cuda(12).need("cublas").need("cudnn").need("cufft").need("cudart");
  const cuload::failure failure = failure_of(sites({at("site")}), three);
  CHECK(failure.cause == "not_found");
  check_has_all(first_line(failure.message), {"cuBLAS", "cuDNN", "cuFFT"});
  CHECK_FALSE(has(first_line(failure.message), "runtime"));
  check_has_all(fix_of(failure.message),
                {"nvidia-cublas-cu12", "nvidia-cudnn-cu12", "nvidia-cufft-cu12"});
  CHECK(count_of(fix_of(failure.message), " install ") == 1);
}

TEST_CASE("a damaged library does not hide the absent ones after it") {
  write_file(join(at("a"), standin_name("cublas12")), "damaged");
  const request asked = request{}.cuda(12).need("cudnn").need("cublas").need("cudart");
  check_has_all(first_line(failure_of(directories({at("a")}), asked).message),
                {"cuDNN", "the CUDA runtime"});
}

TEST_CASE("the first line names every absent dependency, and no library that was only wanted") {
  put("cusolver12", at("a"));
  const cuload::failure failure =
      failure_of(directories({at("a")}), request{}.need("cusolver").want("cudnn"));
  check_has_all(first_line(failure.message), {"cuBLAS", "cuSPARSE"});
  CHECK_FALSE(has(first_line(failure.message), "cuDNN"));
}

TEST_CASE("a file that links a part of an absent family is said to lack the family") {
  if (on_windows) skip("the stand-in is built for Linux");
  const std::string user = put("cudnn_cnn_user", at("framework"));
  const cuload::failure failure = failure_of(search_path{}, request{}.for_binary(user));
  CHECK(ends_with(first_line(failure.message), ": cuDNN was not found"));
}

TEST_CASE("a copy for another CUDA is traced to the package that it was loaded for") {
  const std::string package = put_solver(at("lib/python3.12/site-packages/acme"), 12);
  load_from(directories({package}), request{}.need("cusolver"));
  const std::string importer = put("bundled", package);
  load_directly(importer);
  const cuload::failure failure =
      failure_of(directories({put_solver(at("new"), 13)}), request{}.need("cusolver").cuda(13));
  CHECK(failure.cause == "already_loaded");
  CHECK_HAS(failure.message, "loaded for");
  CHECK_HAS(failure.message, name_of(importer));
  CHECK(fix_of(failure.message) ==
        "fix: install the CUDA 13 build of the package that loaded cuSPARSE, which is acme");
  CHECK_HAS(failure.message, " or: install the CUDA 12 build of the package that fails here");
  CHECK_FALSE(has(failure.message, "CULOAD_LENIENT"));
}

TEST_CASE("entries of sys.path that only Python's importer reads are not reported") {
  const strings path = {at("python311.zip"), "__editable__.acme-1.finder.__path_hook__",
                        at("typo")};
  const cuload::failure failure =
      failure_of(search_path{}.prepend_site_packages(path), request{}.need("cublas"));
  CHECK(count_of(failure.message, "does not exist") == 1);
  CHECK_HAS(failure.message, "typo");
}

TEST_CASE("only the user's own process is offered for stopping") {
#ifdef _WIN32
  skip("a process's owner is read only on Linux");
#else
  need_unprivileged_user();
  put_machine({test_gpu{}.with_free_mib(96)});
  set_standin(setting::other_processes, 1);
  set_standin(setting::other_process_mib, 7000);
  set_standin(setting::first_other_pid, getpid());
  set_standin(setting::create_status, CUBLAS_STATUS_NOT_INITIALIZED);
  const auto fix = [] { return fix_of(cuload::cublas_handle::try_create().error().message); };
  CHECK(true_in_child([&] { return begins_with(fix(), "fix: stop "); }));
  CHECK(true_in_child([&] {
    drop_privileges();
    return begins_with(fix(), "fix: wait for ") && !has(fix(), "stop");
  }));
#endif
}
