// Searches and loads in a process that is short of something, or whose disk is failing.
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <cuload/detail/os/os.hpp>
#include <thread>

#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

/// If set, these are called before cuload's system calls, and return an errno to fail with, or 0.
std::function<int(const std::string& path)> before_open;
std::function<int(const std::string& directory)> before_listing;

std::string path_of(long descriptor) { return real("/proc/self/fd/" + std::to_string(descriptor)); }

std::size_t open_descriptors() { return files_in("/proc/self/fd").size(); }

void set_soft_limit(decltype(RLIMIT_AS) resource, rlim_t value) {
  rlimit limit = {};
  REQUIRE(getrlimit(resource, &limit) == 0);
  limit.rlim_cur = value;
  REQUIRE(setrlimit(resource, &limit) == 0);
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

/// Runs `work` on a thread with that much stack, and returns what pthread_join gives.
void* run_on_thread(std::size_t stack_size, std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, stack_size) == 0);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread = {};
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  void* result = nullptr;
  REQUIRE(pthread_join(thread, &result) == 0);
  return result;
}

/// Two copies of cudart, of which the one in "first" should be taken.
search_path two_installs() {
  put("cudart12", at("first"), "12.1.0");
  put("cudart12", at("second"), "12.9.0");
  return directories({at("first"), at("second")});
}

/// A loader under which another thread loads its own copy just before this one does.
struct overtaken_loader : cuload::system_loader {
  static inline std::function<void()> overtake;

  static cuload::opened_library open(const std::string& path, bool global) {
    overtake();
    return system_loader::open(path, global);
  }
};

}  // namespace

// The linker's --wrap sends cuload's calls here: see CMakeLists.txt.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl50-cpp): the linker's names, and libc's
// signatures
extern "C" int __real_open(const char* path, int flags, ...);
extern "C" int __wrap_open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const int error = before_open ? before_open(path) : 0;
  if (error == 0) return __real_open(path, flags, mode);
  errno = error;
  return -1;
}

extern "C" long __real_syscall(long number, ...);
extern "C" long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
  const bool is_listing = number == SYS_getdents64 && before_listing;
  const int error = is_listing ? before_listing(path_of(static_cast<int>(a))) : 0;
  if (error == 0) return __real_syscall(number, a, b, c, d, e, f);
  errno = error;
  return -1;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl50-cpp)

TEST_CASE("an open that a signal interrupts is tried again") {
  const search_path paths = two_installs();
  int calls = 0;
  before_open = [&](const std::string&) { return ++calls % 3 == 0 ? 0 : EINTR; };
  const cuload::plan plan = plan_of(paths, request{}.need("cudart"));
  before_open = nullptr;
  CHECK(calls > 3);
  CHECK(parent(chosen(plan, "cudart").path) == at("first"));
  CHECK(plan.warnings().empty());
}

TEST_CASE(
    "a directory that fails once is listed again, and one that keeps failing fails the search") {
  const search_path paths = two_installs();
  for (const int error : {EIO, ESTALE}) {
    int failures_left = 1;
    before_listing = [&](const std::string& directory) {
      return directory == real(at("first")) && failures_left-- > 0 ? error : 0;
    };
    CHECK(parent(chosen(paths, "cudart").path) == at("first"));
    CHECK(failures_left < 0);

    failures_left = 1000;
    const cuload::failure failure = failure_of(paths, request{}.need("cudart"));
    CHECK(failure.cause == "unreadable");
    CHECK_HAS(first_line(failure.message), at("first"));
    const cuload::plan lenient = plan_of(paths, request{}.need("cudart").lenient());
    CHECK(parent(chosen(lenient, "cudart").path) == at("second"));
    CHECK_HAS(lenient.warnings().at(0), at("first"));
  }
  before_listing = nullptr;
}

TEST_CASE("an I/O error on a library fails the search, and a dead mount is a warning") {
  const search_path paths = two_installs();
  std::string failing = at("first/libcudart.so.12");
  before_open = [&](const std::string& path) { return path == failing ? EIO : 0; };
  CHECK_HAS(first_line(failure_of(paths, request{}.need("cudart")).message), failing);
  failing = at("first");
  const cuload::plan plan = plan_of(paths, request{}.need("cudart"));
  before_open = nullptr;
  CHECK(parent(chosen(plan, "cudart").path) == at("second"));
  CHECK_HAS(plan.warnings().at(0), failing);
}

TEST_CASE("the real cuSOLVER under ulimit -v names the limit in its first line") {
  if (sanitized) skip("a sanitizer needs more address space than the limit leaves");
  const cuload::resolver resolver{sites(wheels("cu129"))};
  const cuload::plan plan = resolver.resolve(request{}.need("cusolver"));
  set_soft_limit(RLIMIT_AS, 1400 * mebibyte);
  const auto loaded = resolver.try_load(plan);
  set_soft_limit(RLIMIT_AS, RLIM_INFINITY);
  REQUIRE_FALSE(loaded.has_value());
  CHECK_HAS(first_line(loaded.error().message), "1400 MiB (ulimit -v)");
  CHECK_HAS(loaded.error().message, "\nfix: ulimit -v unlimited");
  CHECK(resolver.try_load(plan).has_value());
}

TEST_CASE("a hundred libraries are planned and loaded on a 128 KiB stack") {
  if (sanitized) skip("a sanitizer makes every stack frame larger");
  request all;
  for (int i = 100; i < 200; ++i) {
    const std::string soname = "libnvfut" + std::to_string(i) + ".so.1";
    patch(write_file(at("a/" + soname), read_file(standin("future"))), "libnvfuture.so.1", soname);
    all.need(soname);
  }
  std::size_t loaded = 0;
  run_on_thread(std::size_t{128} * 1024,
                [&] { loaded = load_from(directories({at("a")}), all).libraries().size(); });
  CHECK(loaded == 100);
}

TEST_CASE("256 threads that search at once stay within ulimit -n 1024") {
  constexpr int thread_count = 256;
  put_cudnn(put_solver(at("a"), 12), "9.10.2", 12);
  const cuload::resolver resolver{directories({at("a")})};
  set_soft_limit(RLIMIT_NOFILE, 1024);
  // Each thread waits at its last library, with all that it has opened, until the others are there.
  std::atomic<int> arrived{0};
  static thread_local bool has_arrived = false;
  const auto arrive = [&] {
    if (!std::exchange(has_arrived, true)) ++arrived;
  };
  before_open = [&](const std::string& path) {
    if (name_of(path) != "libnvJitLink.so.12") return 0;
    for (arrive(); arrived < thread_count;) usleep(20'000);
    return 0;
  };
  std::atomic<int> planned{0};
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (int i = 0; i < thread_count; ++i) {
    threads.emplace_back([&] {
      if (resolver.try_resolve(request{}.cuda(12).need("cudnn").need("cusolver"))) ++planned;
      arrive();
    });
  }
  for (std::thread& thread : threads) thread.join();
  before_open = nullptr;
  CHECK(planned == thread_count);
}

TEST_CASE("a failed load in a directory with $ in its name leaves no descriptor open") {
  const std::string path = put("cusolver12", at("$LIB"));  // without its dependencies
  const std::size_t before = open_descriptors();
  CHECK(cuload::system_loader::open(path, false).handle == nullptr);
  CHECK(open_descriptors() == before);
}

TEST_CASE("running out of memory while the modules are listed does not stall a later fork") {
  namespace os = cuload::detail::os;
  const auto fail = [](const cuload::detail::os::module_info&) -> os::walk_step {
    throw std::bad_alloc();
  };
  CHECK_THROWS_AS(os::walk_modules(fail), std::bad_alloc);
  CHECK(os::threads_walking == 0);  // what a fork waits for
  CHECK(true_in_child([] { return !cuload::system_loader::mapped().empty(); }));
}

TEST_CASE("a thread that is cancelled during a search ends cleanly after it") {
  if (sanitized) skip("AddressSanitizer does not follow the unwinding of a cancelled thread");
  const cuload::resolver resolver{directories({put_solver(at("a"), 12)})};
  const std::size_t before = open_descriptors();
  before_open = [](const std::string& path) {
    if (name_of(path) == "libcublas.so.12") pthread_cancel(pthread_self());
    return 0;
  };
  bool has_plan = false;
  const void* result = run_on_thread(mebibyte, [&] {
    has_plan = resolver.try_resolve(request{}.need("cusolver")).has_value();
    pthread_testcancel();
  });
  before_open = nullptr;
  CHECK(result == PTHREAD_CANCELED);
  CHECK(has_plan);
  CHECK(open_descriptors() == before);
}

TEST_CASE("of two threads with different search paths, only one loads its cudart") {
  two_installs();
  for (int round = 0; round < 40; ++round) {
    CHECK(true_in_child([] {
      std::atomic<int> ready{0};
      std::atomic<int> refused_for_another_reason{0};
      const auto load = [&](const std::string& directory) {
        const cuload::resolver resolver{directories({directory})};
        const cuload::plan plan = resolver.resolve(request{}.need("cudart"));
        for (++ready; ready < 2;) std::this_thread::yield();
        const auto loaded = resolver.try_load(plan);
        if (!loaded && loaded.error().cause != "already_loaded") ++refused_for_another_reason;
      };
      std::thread other(load, at("first"));
      load(at("second"));
      other.join();
      return mapped("libcudart").size() == 1 && refused_for_another_reason == 0;
    }));
  }
}

TEST_CASE("a thread that cannot wait for another's copy gives an error that names it") {
  two_installs();
  const cuload::resolver second{directories({at("second")})};
  const cuload::plan second_plan = second.resolve(request{}.need("cudart"));
  cuload::failure failure;
  overtaken_loader::overtake = [&] {
    std::thread([&] {
      const auto loaded = second.try_load(second_plan);
      if (!loaded) failure = loaded.error();
    }).join();
  };
  const cuload::basic_resolver<overtaken_loader> first{directories({at("first")})};
  CHECK(first.try_load(first.resolve(request{}.need("cudart"))).has_value());
  CHECK(failure.cause == "already_loaded");
  CHECK_HAS(failure.message, at("first/libcudart.so.12"));
  CHECK(mapped("libcudart").size() == 1);
}

TEST_CASE("a copy that other code loads at the same moment is reported") {
  two_installs();
  overtaken_loader::overtake = [] { load_directly(at("second/libcudart.so.12")); };
  const cuload::basic_resolver<overtaken_loader> first{directories({at("first")})};
  const auto loaded = first.try_load(first.resolve(request{}.need("cudart")));
  REQUIRE_FALSE(loaded.has_value());
  CHECK(loaded.error().cause == "already_loaded");
  CHECK_HAS(first_line(loaded.error().message), at("second/libcudart.so.12"));
}

TEST_CASE("sixty installs with no solution give the conflict, and advice that can help") {
  if (sanitized) skip("it takes minutes under a sanitizer");
  strings installs;
  for (int i = 0; i < 60; ++i) {
    installs.push_back(put_solver(at(std::to_string(i)), 12));
    put("old_nvjitlink12", installs.back(), "12.1.0");
  }
  const cuload::failure failure =
      failure_of(directories(installs), request{}.cuda(12).need("cusolver").need("nvjitlink"));
  check_has_all(first_line(failure.message), {"libcusparse.so.12 needs", "libnvJitLink.so.12"});
  CHECK_FALSE(has(failure.message, "install what is missing"));
  CHECK(rejection_reason(failure.rejected, at("0/libcusparse.so.12")) == "missing_symbol");
}

TEST_CASE("a plan that passes the limit on libraries names that limit") {
  request all;
  for (int i = 100; i < 355; ++i) {
    const std::string soname = "libnvfut" + std::to_string(i) + ".so.1";
    patch(write_file(at("a/" + soname), read_file(standin("future"))), "libnvfuture.so.1", soname);
    all.need(soname);
  }
  const cuload::failure failure =
      failure_of(directories({put_solver(at("a"), 12)}), all.need("cusolver"));
  check_has_all(failure.message,
                {"more than 256 libraries", "\nfix: load some of those libraries first"});
}

TEST_CASE("--paths and --dirs print a Latin-1 name as it is, and refuse one that cannot work") {
  const auto listed = [](const std::string& name, const std::string& flag) {
    put("cudart12", at(name));
    return run("bin/cuload", {"find", "cudart", "--only", "--path", at(name), flag});
  };
  CHECK(listed("caf\xE9", "--dirs").text == at("caf\xE9") + '\n');
  CHECK(listed("caf\xE9", "--paths").text == at("caf\xE9/libcudart.so.12") + '\n');
  CHECK(listed("a;b", "--paths").text == at("a;b/libcudart.so.12") + '\n');
  CHECK(listed("a\nb", "--paths").status == 1);
  for (const std::string name : {"a;b", "a:b", "$LIB", "a\nb"}) {
    const outcome refused = listed(name, "--dirs");
    CHECK(refused.status == 1);
    CHECK(begins_with(refused.text, "error: "));
  }
}
