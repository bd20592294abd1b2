"""Stubs in source that knows nothing of them: creates, destructors, loops and kernels."""

import shutil

from common import (
    BUILD,
    COMPILED,
    LIBRARY,
    ROOT,
    SHARED_TOOL,
    CaseWithFolder,
    fetched,
    includes,
    run,
    run_alone,
    sites,
)

STAND_INS = BUILD / "tests/standins"
KERNEL = """#include <cstdio>
__global__ void kernel() {}
int main() {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  kernel<<<1, 1>>>();
  std::printf("%d", version);
}"""


class Traps(CaseWithFolder):
    def stubs(self, *arguments):
        source = self.folder / "stubs.cpp"
        line = ["stubs", *arguments, *sites("cu13"), "--only", "-o", source]
        self.passes(run(BUILD / "bin/cuload", *line))
        return source

    def program(self, source, stubs):
        line = ["g++", *COMPILED, *includes("cu13"), "-include", "cuload/cuload.h", stubs]
        line += ["-include", "cstdio", "-xc++", "-", "-xnone", LIBRARY]
        self.passes(run(*line, "-o", self.folder / "program", text=source))
        return self.folder / "program"

    def test_a_failed_create_gives_its_own_status_and_logs_the_diagnosis(self):
        source = r"""#include <cusolverDn.h>
        void log(cuload_log_level level, const char* text, void*) {
          if (level == CULOAD_LOG_ERROR) std::printf("logged %s\n", text);
        }
        int main() {
          cusolverDnHandle_t handle = nullptr;
          cuload_set_logger(log, nullptr);
          const int status = cusolverDnCreate(&handle);
          std::printf("%d %d %s|%s", status, !handle, cuload_last_cause(), cuload_last_error());
        }"""
        # Each stand-in reports the version that is written into it.
        for key in [
            "driver",
            "nvml",
            "cusolver13",
            "cusparse13",
            "cublas13",
            "cublaslt13",
            "nvjitlink13",
        ]:
            (built,) = (STAND_INS / key).iterdir()
            release = b"12.00.04.13" if key.startswith("cus") else b"13.01.00.13"
            (self.folder / built.name).write_bytes(
                built.read_bytes().replace(b"00.00.00.00", release)
            )
        machine = {"CULOAD_PATH": self.folder}
        machine |= {"STANDIN_GPU_COUNT": 1, "STANDIN_GPU_TOTAL_MIB_0": 8192}
        machine |= {"STANDIN_GPU_FREE_MIB_0": 96, "STANDIN_GPU_MAJOR_0": 8}
        for mode in ("throw", "return"):
            program = self.program(source, self.stubs("cusolver", "--on-failure", mode))
            self.assertEqual(self.passes(run_alone(program, **machine)), "0 0 |")
            said = self.passes(run_alone(program, **machine, STANDIN_CREATE=7))
            logged, message = said.split("\n7 0 out_of_memory|")
            self.assertEqual(logged, f"logged {message}")
            self.assertRegex(message, r"(?s)^cusolverDnCreate failed: .*96 MiB free of 8.00 GiB")

    def test_a_destructor_gets_a_status_during_and_after_a_failed_load(self):
        source = r"""#include <cuda_runtime_api.h>
        #include <stdexcept>
        struct waits { ~waits() { std::printf("%d ", cudaDeviceSynchronize()); } };
        struct frees { ~frees() { std::printf("%d ", cudaFree(nullptr)); } };
        int main() {
          cuload_clear_search_path();
          const frees after_the_handlers;
          try { const waits unwound; cudaFree(nullptr); }
          catch (const std::runtime_error& error) { std::printf("%.11s ", error.what()); }
          try { cudaSetDevice(0); } catch (const std::runtime_error&) { std::printf("again "); }
        }"""
        said = self.passes(run_alone(self.program(source, self.stubs("cudart"))))
        self.assertEqual(said, "35 cannot load again 35 ")

    def test_a_loop_does_not_search_at_each_call_and_finds_a_library_that_appears(self):
        source = r"""#include <cuda_runtime_api.h>
        #include <cstdlib>
        #include <unistd.h>
        int main(int, char** argv) {
          int version = 0, failures = 0;
          cuload_clear_search_path();
          cuload_prepend_site_packages(argv[1]);
          for (int call = 0; call < 200; ++call) failures += cudaRuntimeGetVersion(&version) != 0;
          if (std::system(argv[2]) != 0) return 1;
          std::printf("%d %d", failures, cudaRuntimeGetVersion(&version));
        }"""
        program = self.program(source, self.stubs("cudart", "--on-failure", "return"))
        site = self.folder / "site"
        runtime = fetched("cu13") / "nvidia-cuda-runtime/nvidia"
        # A new wheel changes its site-packages. A change further down takes up to a second.
        changes = {
            "empty": f"cp -r '{runtime}' '{site}'",
            "nvidia/cu13/lib": f"cp -r '{runtime}/cu13/lib' '{site}/nvidia/cu13' && sleep 1.1",
        }
        for directory, change in changes.items():
            shutil.rmtree(site, ignore_errors=True)
            (site / directory).mkdir(parents=True)
            result = run_alone(program, site, change, CULOAD_DEBUG=1)
            self.assertEqual(self.passes(result), "200 0")
            self.assertIn(result.stderr.count("searched site-packages"), range(1, 50))

    def nvcc(self, *arguments):
        toolkit = fetched("nvcc13") / "nvidia/cu13"
        (self.folder / "kernel.cu").write_text(KERNEL)
        line = [toolkit / "bin/nvcc", *COMPILED, "-L", toolkit / "lib", self.folder / "kernel.cu"]
        self.passes(run(*line, *arguments, LIBRARY, "-o", self.folder / "program"))
        self.assertNotIn("libcu", run("readelf", "-d", self.folder / "program").stdout)
        return run_alone(self.folder / "program", CULOAD_LIBRARY_CUDART=self.folder / "absent")

    def test_a_file_with_kernels_runs_with_no_libcudart(self):
        self.assertEqual(self.passes(self.nvcc(self.stubs("cudart", "cublas"))), "13000")

    def test_a_stored_file_that_has_stubs_for_registering_kernels_reaches_main(self):
        stubs = self.stubs("cudart")
        names = "RegisterFatBinary RegisterFatBinaryEnd RegisterFunction UnregisterFatBinary"
        more = "".join(f"CULOAD_STUB(cudart, __cuda{name})\n" for name in names.split())
        stubs.write_text(stubs.read_text() + more)
        (self.folder / "catch.cpp").write_text("""#include <cstdio>
        #include <stdexcept>
        extern "C" int __real_main();
        extern "C" int __wrap_main() {
          try { return __real_main(); }
          catch (const std::exception& error) { std::puts(error.what()); }
          return 0;
        }""")
        ran = self.nvcc(stubs, self.folder / "catch.cpp", "-cudart=none", "-Xlinker=--wrap=main")
        self.assertRegex(self.passes(ran), "^cannot load the CUDA runtime")

    def test_cmake_says_what_to_write_if_kernels_would_have_no_runtime(self):
        (self.folder / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.21)
            project(kernels LANGUAGES CXX)
            add_subdirectory("{ROOT}" cuload)
            add_library(ext MODULE)
            cuload_link_stubs(ext PRIVATE cudart NO_DEFAULT_PATH PATHS "{fetched("nvcc13")}")
            target_sources(ext PRIVATE kernel.cu)
            target_link_libraries(ext PRIVATE ${{LINKED}})
            set_target_properties(ext PROPERTIES CUDA_RUNTIME_LIBRARY ${{RUNTIME}})""")
        (self.folder / "kernel.cu").write_text(KERNEL)
        line = ["cmake", "-S", self.folder, "-B", self.folder / "out", SHARED_TOOL]
        for runtime in ("None", "Shared"):
            refused = run(*line, f"-DRUNTIME={runtime}")
            self.assertNotEqual(refused.returncode, 0)
            self.assertIn("CUDA_RUNTIME_LIBRARY Static)", " ".join(refused.stderr.split()))
        self.passes(run(*line, "-DRUNTIME=Static"))
        self.passes(run(*line, "-DRUNTIME=None", "-DLINKED=cudart_static"))
