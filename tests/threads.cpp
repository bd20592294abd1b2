// Threads, forks, and files that change during a search. The tsan preset runs these under
// ThreadSanitizer.
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <thread>

#include "support/diagnosis.hpp"

namespace {

/// Starts `work` on that many threads at once, and counts those that return true.
int count_true_on_threads(int thread_count, const std::function<bool(int)>& work) {
  std::atomic<int> started{0};
  std::atomic<int> true_count{0};
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(thread_count));
  for (int index = 0; index < thread_count; ++index) {
    threads.emplace_back([&, index] {
      ++started;
      while (started < thread_count) std::this_thread::yield();
      if (work(index)) ++true_count;
    });
  }
  for (std::thread& thread : threads) thread.join();
  return true_count;
}

/// If set, it is called before each of cuload's reads, with the file descriptor.
std::function<void(int)> before_read;

bool is_descriptor_of(int descriptor, const std::string& path) {
  struct stat opened = {};
  struct stat named = {};
  if (fstat(descriptor, &opened) != 0 || stat(path.c_str(), &named) != 0) return false;
  return opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

cuload::result<cuload::plan> resolve_cusolver(const std::string& directory) {
  return cuload::resolver{directories({directory})}.try_resolve(
      request{}.cuda(13).need("cusolver"));
}

/// A failure caused by a truncated file must name it. The file exists, so it is never not_found.
void check_names_the_file(const cuload::failure& failure, const std::string& path) {
  CHECK_MESSAGE(failure.cause != "not_found", failure.message);
  CHECK_HAS(failure.message, path);
}

}  // namespace

// The linker's --wrap=pread sends cuload's reads here: see CMakeLists.txt.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" ssize_t __real_pread(int descriptor, void* buffer, size_t count, off_t offset);
extern "C" ssize_t __wrap_pread(int descriptor, void* buffer, size_t count, off_t offset) {
  if (before_read) before_read(descriptor);
  return __real_pread(descriptor, buffer, count, offset);
}
// NOLINTEND(bugprone-reserved-identifier)

TEST_CASE("32 threads make their first call at once, and each library is loaded once") {
  put_machine({test_gpu{}});
  const int correct_threads = count_true_on_threads(32, [](int index) {
    const bool uses_cublas = index % 2 == 0;
    const int expected_major = uses_cublas ? 13 : 12;
    int major = 0;
    if (uses_cublas) {
      CULOAD_FN(cublasGetProperty)(MAJOR_VERSION, &major);
    } else {
      CULOAD_FN(cusolverGetProperty)(MAJOR_VERSION, &major);
    }
    static thread_local const cuload::cusparse_handle handle;
    return major == expected_major && !CULOAD_FIND(cublasSetWorkspace);
  });
  CHECK(correct_threads == 32);
  CHECK(logged("loaded") == 5);
  CHECK(logged("destroy") == 32);
}

TEST_CASE("32 threads fail at once while the hooks change, and each gets the hook's figures") {
  put_machine({test_gpu{}.with_free_mib(96)});
  set_standin(setting::create_status, CUBLAS_STATUS_NOT_INITIALIZED);
  cuload::devices();
  const int correct_threads = count_true_on_threads(32, [](int) {
    cuload::memory_hooks hooks;
    hooks.report = [] { return std::vector<cuload::memory_figure>{{"cache", 1}}; };
    cuload::set_memory_hooks(hooks);
    const cuload::failure failure = cuload::cublas_handle::try_create().error();
    return failure.memory->framework.size() == 1;
  });
  CHECK(correct_threads == 32);
}

TEST_CASE("a plug-in's constructor uses cuload while another thread loads") {
  set_variable("CULOAD_PATH", put_machine({}));
  set_standin(setting::constructor_seconds, 1);
  const int correct_threads = count_true_on_threads(2, [](int index) {
    if (index == 0) return cuload::try_load<cuload::cublas>().has_value();
    void* plugin = load_directly(standin("plugin"));
    if (!plugin) return false;
    const auto plugin_major = reinterpret_cast<int (*)()>(dlsym(plugin, "plugin_major"));
    return plugin_major() == 13;
  });
  CHECK(correct_threads == 2);
  CHECK(mapped("libcublas.").size() == 1);
}

TEST_CASE("a child that is forked during a load can load too") {
  put_machine({});
  set_standin(setting::constructor_seconds, 2);
  std::thread loader([] { cuload::load<cuload::cudart>(); });
  while (logged("loaded") == 0) std::this_thread::yield();
  usleep(100'000);  // until the stand-in has finished with the allocator
  CHECK(true_in_child([] { return cuload::try_load<cuload::cublaslt>().has_value(); }));
  loader.join();
}

TEST_CASE("a file that is truncated just before any one of its reads is refused by name") {
  const std::string path = join(put_solver(at("a"), 13), standin_name("cusolver13"));
  const std::string bytes = read_file(path);
  int reads = 0;
  int read_to_interrupt = 0;  // counted from 1
  before_read = [&](int descriptor) {
    if (!is_descriptor_of(descriptor, path)) return;
    if (++reads == read_to_interrupt) CHECK(truncate(path.c_str(), 0) == 0);
  };

  REQUIRE(resolve_cusolver(at("a")).has_value());
  const int total_reads = reads;
  REQUIRE(total_reads > 1);

  for (read_to_interrupt = 1; read_to_interrupt <= total_reads; ++read_to_interrupt) {
    INFO("truncated before read ", read_to_interrupt, " of ", total_reads);
    write_file(path, bytes);
    reads = 0;
    const auto plan = resolve_cusolver(at("a"));
    REQUIRE_FALSE(plan.has_value());
    check_names_the_file(plan.error(), path);
    CHECK(rejection_reason(plan.error().rejected, path) == "unreadable");
  }
  before_read = nullptr;
}

TEST_CASE("a file that another thread keeps replacing and truncating is chosen or named") {
  const std::string path = join(put_solver(at("a"), 13), standin_name("cusolver13"));
  const std::string bytes = read_file(path);
  const std::string replacement = at("replacement");
  int plans = 0;
  int refusals = 0;
  const auto search = [&] {
    const auto plan = resolve_cusolver(at("a"));
    if (plan) {
      ++plans;
      CHECK(chosen(*plan, "cusolver").path == path);
    } else {
      ++refusals;
      // A read that meets the truncation may give zeros, so any reason is possible.
      check_names_the_file(plan.error(), path);
    }
  };

  // The first search sees a whole file and the last a truncated one, however the threads are run.
  search();
  std::atomic<bool> done{false};
  std::thread writer([&] {
    std::size_t size = 0;
    do {
      // Renamed into place, so that the path always exists.
      CHECK(std::rename(write_file(replacement, bytes).c_str(), path.c_str()) == 0);
      CHECK(truncate(path.c_str(), static_cast<off_t>(size)) == 0);
      size = (size + 1237) % bytes.size();
    } while (!done);
  });
  for (int i = 0; i < 300; ++i) search();
  done = true;
  writer.join();
  search();

  CHECK(plans > 0);
  CHECK(refusals > 0);
}

TEST_CASE("a child that is forked while another thread lists the modules does not hang") {
  if (sanitized || emulated) {
    skip("a sanitizer's or an emulator's own locks are not safe across this fork");
  }
  std::atomic<bool> done{false};
  std::thread lister([&] {
    while (!done) cuload::system_loader::mapped();
  });
  for (int i = 0; i < 100; ++i) {
    CHECK(true_in_child([] { return !cuload::system_loader::mapped().empty(); }));
  }
  done = true;
  lister.join();
}
