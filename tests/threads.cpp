// Threads and processes. The tsan preset runs these under ThreadSanitizer.
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support/diagnosis.hpp"

namespace {

/// Runs `work` on that many threads at once, and counts those that return true.
int together(int count, const std::function<bool(int)>& work) {
  std::atomic<int> ready{0};
  std::atomic<int> passed{0};
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      for (++ready; ready < count;) std::this_thread::yield();
      passed += work(i) ? 1 : 0;
    });
  }
  for (std::thread& thread : threads) thread.join();
  return passed;
}

}  // namespace

TEST_CASE("32 threads meet at the first use, and each library is mapped once") {
  put_machine("A,8,6,8192,8000,0");
  CHECK(together(32, [](int i) {
          int major = 0;
          if (i % 2 == 0) CULOAD_FN(cublasGetProperty)(MAJOR_VERSION, &major);
          if (i % 2 == 1) CULOAD_FN(cusolverGetProperty)(MAJOR_VERSION, &major);
          static thread_local const cuload::cusparse_handle handle;
          return major == 13 - i % 2 && !CULOAD_FIND(cublasSetWorkspace);
        }) == 32);
  CHECK(logged("loaded") == 5);
  CHECK(logged("destroy") == 32);
}

TEST_CASE("32 threads fail at once, while the hooks change") {
  put_machine("A,8,6,8192,96,0");
  set_variable("STANDIN_CREATE", "1");
  cuload::devices();
  CHECK(together(32, [](int) {
          cuload::set_memory_hooks({[] {
                                      return std::vector<cuload::memory_figure>{{"cache", 1}};
                                    },
                                    {}});
          return cuload::cublas_handle::try_create().error().memory->framework.size() == 1;
        }) == 32);
}

TEST_CASE("a plug-in's constructor uses cuload while another thread loads") {
  set_variable("CULOAD_PATH", put_machine(""));
  set_variable("STANDIN_SLOW_START", "1");
  CHECK(together(2, [](int i) {
          if (i == 0) return cuload::try_load<cuload::cublas>().has_value();
          void* plugin = load_directly(standin("plugin"));
          return plugin && reinterpret_cast<int (*)()>(dlsym(plugin, "plugin_major"))() == 13;
        }) == 2);
  CHECK(mapped("libcublas.").size() == 1);
}

TEST_CASE("a child that is forked during a load can load too") {
  put_machine("");
  set_variable("STANDIN_SLOW_START", "2");
  std::thread loader([] { cuload::load<cuload::cudart>(); });
  while (logged("loaded") == 0) std::this_thread::yield();
  usleep(100'000);  // past the stand-in's own use of the allocator
  CHECK(in_child([] { return cuload::try_load<cuload::cublaslt>() ? 0 : 1; }) == 0);
  loader.join();
}

TEST_CASE("a file that is cut or replaced while it is read gives an error or a plan") {
  const std::string path = put("cusolver13", put_solver(at("a"), 13), "12.0.4");
  const std::string bytes = read_file(path);
  std::atomic<bool> done{false};
  std::thread writer([&] {
    for (off_t size = 0; !done; size = (size + 1237) % static_cast<off_t>(bytes.size())) {
      if (truncate(write_file(path, bytes).c_str(), size) != 0) break;
    }
  });
  for (int i = 0; i < 300; ++i) {
    const auto planned =
        cuload::resolver{directories({at("a")})}.try_resolve(request{}.cuda(13).need("cusolver"));
    // A read that meets the cut may give zeros, so any reason is possible.
    if (planned) CHECK(chosen(*planned, "cusolver").path == path);
    if (!planned && planned.error().cause != "not_found") CHECK_HAS(planned.error().message, path);
  }
  done = true;
  writer.join();
}

TEST_CASE("a child that is forked while another thread lists the modules does not hang") {
  if (sanitized || emulated)
    skip("a sanitizer's or an emulator's own locks are not safe across this fork");
  std::atomic<bool> done{false};
  std::thread lister([&] {
    while (!done) cuload::system_loader::mapped();
  });
  for (int i = 0; i < 100; ++i)
    CHECK(in_child([] { return cuload::system_loader::mapped().empty() ? 1 : 0; }) == 0);
  done = true;
  lister.join();
}
