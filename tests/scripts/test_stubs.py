"""`cuload stubs`, and stubs that return a status, from C and from Rust."""

import fnmatch
import itertools
import json
import re
import shutil
import tempfile
from pathlib import Path

import tomllib
from common import (
    BUILD,
    CACHE,
    COMPILED,
    LIBRARY,
    ROOT,
    SHARED_TOOL,
    CaseWithFolder,
    fetched,
    includes,
    run,
    sites,
    wheels,
)

EXAMPLES = ROOT / "examples"
STRICT_C = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I", ROOT / "include"]

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(stubs LANGUAGES CXX)
add_subdirectory("%s" cuload)
add_library(user STATIC)
cuload_link_stubs(user %s NO_DEFAULT_PATH PATHS ${ROOTS})
"""


class Stubs(CaseWithFolder):
    def setUp(self):
        super().setUp()
        self.source = self.folder / "stubs.cpp"
        self.absent = str(self.folder / "absent.so")

    def command(self, *arguments):
        return run(BUILD / "bin/cuload", "stubs", *arguments, "--only", "--output", self.source)

    def stubs(self, *arguments):
        """Writes and compiles them."""
        self.passes(self.command(*arguments))
        self.passes(
            run("g++", *COMPILED, "-fPIC", "-c", self.source, "-o", self.folder / "stubs.o")
        )
        return self.folder / "stubs.o"

    def driver_stubs(self):
        (directory,) = fetched("stubs").glob("targets/*/lib/stubs")
        return self.stubs("driver", "--path", directory, "--on-failure", "return")

    def c_program(self, source, *objects):
        if isinstance(source, str):
            (self.folder / "main.c").write_text(source)
            source = self.folder / "main.c"
        program = self.folder / "program"
        line = ["gcc", *STRICT_C, *includes("cu13"), source, *objects, LIBRARY, "-lstdc++"]
        self.passes(run(*line, "-o", program))
        self.assertNotIn("libcu", run("readelf", "-d", program).stdout)
        return program

    def test_the_c_example_calls_the_real_cublas(self):
        program = self.c_program(EXAMPLES / "c/version.c")
        said = self.passes(run(program, PYTHONPATH=":".join(map(str, wheels("cu13")))))
        self.assertRegex(said, r"^cuBLAS 13 is .*/libcublas\.so\.13\n$")
        failed = run(program, CULOAD_LIBRARY_CUBLAS=self.absent)
        self.assertEqual(failed.returncode, 1)
        self.assertRegex(failed.stdout, r"(?s)^cannot load cuBLAS.*fix: ")

    def test_a_c_sample_falls_back_to_the_cpu_with_no_driver(self):
        program = self.c_program(EXAMPLES / "c/fallback.c", self.driver_stubs())
        said = self.passes(run(program, CULOAD_LIBRARY_DRIVER=self.absent))
        self.assertRegex(
            said, r"(?s)^using the CPU: CUDA_ERROR_NO_DEVICE: cannot load the NVIDIA driver.*fix: "
        )
        # A real driver answers for itself, whether or not it has a GPU.
        said = self.passes(run(program, CULOAD_PATH=str(fetched("driver595") / "cuda-compat")))
        self.assertRegex(said, r"^using (\d+ GPUs|the CPU: CUDA_ERROR_\w+: (?!cannot load))")

    def test_the_rust_example_gets_a_status_and_the_message(self):
        if not shutil.which("rustc"):
            self.skipTest("rustc is not installed")
        archive = shutil.copy(LIBRARY, self.folder / "libcuload.a")
        self.passes(run("ar", "rs", archive, self.driver_stubs()))
        line = [
            "rustc",
            "--edition=2021",
            "-Dwarnings",
            EXAMPLES / "rust/main.rs",
            "-L",
            self.folder,
        ]
        self.passes(run(*line, "-lstatic=cuload", "-lstdc++", "-o", self.folder / "rust"))
        wheel_path = ":".join(map(str, wheels("cu13")))
        said = self.passes(
            run(self.folder / "rust", PYTHONPATH=wheel_path, CULOAD_LIBRARY_DRIVER=self.absent)
        )
        self.assertRegex(
            said, r"(?s)^cuBLAS 13\nusing the CPU: cuInit gave 100: cannot load .*fix: "
        )

    def test_each_kind_of_function_fails_in_its_own_way_and_a_later_call_tries_again(self):
        stubs = self.stubs("cudart", "cublas", "cudnn", *sites("cu13"), "--on-failure", "return")
        source = r"""#include <cublas_v2.h>
        #include <cudnn.h>
        #include <cuload/cuload.h>
        #include <stdio.h>
        static void count(cuload_log_level level, const char* message, void* errors) {
          /* A logger may itself call a stub that fails. */
          if (level == CULOAD_LOG_ERROR && *message && cudnnGetVersion() == 0) ++*(int*)errors;
        }
        int main(int argc, char** argv) {
          int errors = 0, number = 0; char buffer[12]; cublasHandle_t blas; cudnnHandle_t dnn;
          cuload_clear_search_path();
          cuload_set_logger(count, &errors);
          const cudaError_t status = cudaGetDeviceCount(&number);
          const char* text = cudaGetErrorString(status);
          printf("%d %s\n", errors, cudaGetErrorName(status));
          printf("%s\n", cublasGetStatusName(cublasCreate(&blas)));
          printf("%d ", cudnnCreate(&dnn) == CUDNN_STATUS_NOT_INITIALIZED);
          printf("%d\n", (int)cudnnGetVersion());
          cudnnGetLastErrorString(buffer, sizeof buffer);
          (void)cudaCreateChannelDesc(8, 0, 0, 0, cudaChannelFormatKindUnsigned);
          printf("%s\n%.28s\n%s\n", buffer, text, cuload_last_cause());
          while (--argc > 0) cuload_prepend_site_packages(argv[argc]);
          cublasGetProperty(MAJOR_VERSION, &number);
          printf("%d\n", number);
          return 0;
        }"""
        said = self.passes(run(self.c_program(source, stubs), *wheels("cu13")))
        expected = ["1 cudaErrorInsufficientDriver", "CUBLAS_STATUS_NOT_INITIALIZED", "1 0"]
        expected += ["cannot load", "cannot load the CUDA runtime", "not_found", "13"]
        self.assertEqual(said.splitlines(), expected)

    def test_a_range_replaces_the_release_of_the_build(self):
        source = r"""#include <cublas_v2.h>
        #include <cuload/cuload.h>
        #include <stdio.h>
        int main(int argc, char** argv) {
          int major = 0; cublasEmulationStrategy_t strategy;
          cuload_clear_search_path();
          while (--argc > 0) cuload_prepend_site_packages(argv[argc]);
          cublasGetProperty(MAJOR_VERSION, &major);
          const int status = cublasGetEmulationStrategy(NULL, &strategy);
          printf("%d %d %s", major, status == CUBLAS_STATUS_NOT_SUPPORTED, cuload_last_cause());
          return 0;
        }"""
        outcomes = {"cublas": "0 0 not_found", "cublas>=12": "12 1 missing_symbol"}
        outcomes["cublas >= 12.4, <14"] = "0 0 wrong_version"
        for argument, expected in outcomes.items():
            stubs = self.stubs(argument, *sites("cu13"), "--on-failure", "return")
            self.assertEqual(
                self.passes(run(self.c_program(source, stubs), *wheels("cu121"))), expected
            )

    def test_cmake_writes_the_same_file(self):
        (stub_directory,) = fetched("stubs").glob("targets/*/lib/stubs")
        cases = [
            (["cusolver", "cublas", "cudnn>=9.1,!=9.10.0", "cudart"], "return", wheels("cu13")),
            (["nccl", "cufft", "cublaslt"], "throw", wheels("cu129")),
            (["cudart", "cusparse"], "throw", [fetched("cuda111")]),
            (["driver"], "return", [stub_directory]),
        ]
        for names, mode, roots in cases:
            project = Path(tempfile.mkdtemp(dir=self.folder))
            call = " ".join([*names, "ON_FAILURE", mode])
            (project / "CMakeLists.txt").write_text(PROJECT % (ROOT, call))
            self.passes(
                run(
                    "cmake",
                    SHARED_TOOL,
                    "-S",
                    project,
                    "-B",
                    project / "out",
                    f"-DROOTS={';'.join(map(str, roots))}",
                )
            )
            (written,) = (project / "out").glob("user_stubs_*.cpp")
            option = "--site-packages" if len(roots) > 1 else "--path"
            places = [word for root in roots for word in (option, root)]
            self.passes(self.command(*names, "--on-failure", mode, *places))
            self.assertEqual(self.source.read_text().splitlines(), written.read_text().splitlines())

    def test_a_file_and_a_range_for_one_library_go_together(self):
        (library,) = fetched("cu129").glob("*/nvidia/*/lib/libnccl.so.2")
        self.passes(self.command(f"nccl={library}", "NCCL>=2.18"))
        self.assertIn('"libnccl.so.2", (12), (2, 27, 5), ">=2.18"', self.source.read_text())

    def test_cmake_keeps_to_the_toolkit_of_find_package_cuda(self):
        project = PROJECT.replace("NO_DEFAULT_PATH PATHS ${ROOTS}", "")
        (self.folder / "CMakeLists.txt").write_text(project % (ROOT, "cublas"))
        found = [f"-DCUDA_TOOLKIT_ROOT_DIR={fetched('cuda111')}", "-DCUDA_VERSION=11.1"]
        line = ["cmake", "-S", self.folder, "-B", self.folder / "out", SHARED_TOOL, *found]
        self.passes(run(*line, CULOAD_PATH=":".join(map(str, wheels("cu13")))))
        self.assertIn('"libcublas.so.11"', (self.folder / "out/user_stubs_cublas.cpp").read_text())

    def test_a_mistake_is_named_and_nothing_is_written(self):
        (self.folder / "empty.c").write_text("int other(void) { return 0; }")
        library = self.folder / "libnccl.so.2"
        self.passes(
            run(
                "gcc", "-shared", "-Wl,-soname,libnccl.so.2", self.folder / "empty.c", "-o", library
            )
        )
        mistakes = [
            ([], 2, "name a library"),
            (["cublass"], 2, "cublas"),
            (['cublas>="9'], 2, "not a version constraint"),
            (["cublas", "--on-failure", "ignore"], 2, "throw,return"),
            (["ptxas"], 2, "is no shared library"),
            (["cublas"], 1, "cannot load cuBLAS"),
            ([f"nccl={library}"], 1, "has no C function"),
            (["cufftw", "--on-failure", "return", *sites("cu13-more")], 2, "no error status"),
        ]
        for arguments, status, words in mistakes:
            result = self.command(*arguments, "--json")
            self.assertEqual(result.returncode, status, result.stdout)
            self.assertIn(words, json.loads(result.stdout)["error"]["message"])
            self.assertFalse(self.source.exists())
        self.source = self.folder / "no/such/directory.cpp"
        self.assertIn("cannot write", self.command("cudart", *sites("cu13")).stderr)

    def test_the_table_of_results_agrees_with_the_return_types_in_the_headers(self):
        libraries = tomllib.loads((ROOT / "data/libraries.toml").read_text())["library"]
        rows = tomllib.loads((ROOT / "data/stubs.toml").read_text())["result"]
        # These have errors of their own as C, and are read as C++ by no tool that lists prototypes.
        not_c = {"nvtiff.h", "cusparseLt.h", "cufftMp.h"}
        checked = 0
        for sets in (["cu13", "cu13-more", "cu13-rest", "products"], ["cu135", "cu13"], ["cu118"]):
            flags = includes(*sets)
            headers = {i["header"] for i in libraries if "statuses" in i or "statuses_like" in i}
            headers = [
                h for h in sorted(headers - not_c) if any(Path(d, h).exists() for d in flags)
            ]
            listing = self.folder / "prototypes"
            text = "".join(f"#include <{header}>\n" for header in headers)
            self.passes(
                run(
                    "gcc",
                    "-w",
                    "-fsyntax-only",
                    "-aux-info",
                    listing,
                    *flags,
                    "-xc",
                    "-",
                    text=text,
                )
            )
            own = rf"(?m)^/\* {re.escape(str(CACHE))}\S+ \*/ extern (.*?) ?"
            own += r"\b((?:cu|nv|p?nccl|npp|commondx)\w+) \((.*)\);"
            for returned, name, parameters in re.findall(own, listing.read_text()):
                kinds = [
                    r["kind"]
                    for r in rows
                    if any(fnmatch.fnmatchcase(name, p) for p in r["functions"])
                ]
                self.assertIn(
                    [*kinds, "status"][0], allowed_kinds(returned, name, parameters), name
                )
                checked += 1
        self.assertGreater(checked, 12000)


def allowed_kinds(returned, name, parameters):
    if returned == "void":
        return {"status", "message_in_buffer"} if parameters == "char *, size_t" else {"status"}
    if returned == "const char *":
        return {"message", "status_name"}
    if returned.startswith("struct"):
        return {"large_struct"}
    if not re.fullmatch(r"\w*([sS]tatus|[rR]esult|Return|Error)(_t|Type)?", returned):
        return {"zero", "minus_one"}
    if re.fullmatch(r"\w+, const char \*\*", parameters) and re.search("Error|Result", name):
        return {"message_through_pointer", "status_name_through_pointer"}
    return {"status"}


class Modes(CaseWithFolder):
    """Two files of stubs for one library, in one module."""

    def test_stubs_that_throw_and_stubs_that_return_do_not_link_together(self):
        for mode in ("throw", "return"):
            source = self.folder / f"{mode}.cpp"
            line = ["stubs", "cublas", *sites("cu13"), "--only", "--on-failure", mode, "-o", source]
            self.passes(run(BUILD / "bin/cuload", *line))
            self.passes(
                run("g++", *COMPILED, "-fPIC", "-c", source, "-o", self.folder / f"{mode}.o")
            )
        for modes in itertools.product(("throw", "return"), repeat=2):
            objects = [self.folder / f"{mode}.o" for mode in modes]
            linked = run("g++", "-shared", *objects, LIBRARY, "-o", self.folder / "both.so")
            with self.subTest(modes):
                self.assertEqual(linked.returncode == 0, modes[0] == modes[1], linked.stderr)
                self.assertEqual("all_throw_or_all_return" in linked.stderr, modes[0] != modes[1])

    def test_cmake_makes_the_linker_see_the_stubs_of_each_static_library(self):
        project = PROJECT % (ROOT, "cublas") + f"""
            add_library(fallback STATIC)
            cuload_link_stubs(fallback cublas ON_FAILURE ${{MODE}} NO_DEFAULT_PATH PATHS ${{ROOTS}})
            add_executable(app main.cpp)
            target_link_libraries(app PRIVATE user fallback "{LIBRARY}")
        """  # fmt: skip
        (self.folder / "CMakeLists.txt").write_text(project)
        main = 'extern "C" int cublasCreate_v2(void*); int main() { return cublasCreate_v2(0); }'
        (self.folder / "main.cpp").write_text(main)
        out, roots = self.folder / "out", ";".join(map(str, wheels("cu13")))
        settings = [
            "-GNinja",
            SHARED_TOOL,
            f"-DROOTS={roots}",
            "-DCMAKE_CXX_FLAGS=-DCULOAD_COMPILED",
        ]
        for mode in ("throw", "return"):
            self.passes(run("cmake", "-S", self.folder, "-B", out, *settings, f"-DMODE={mode}"))
            built = run("cmake", "--build", out)
            self.assertEqual(built.returncode == 0, mode == "throw", built.stdout)
        self.assertIn("all_throw_or_all_return", built.stdout)

    def test_cmake_keeps_both_files_if_one_target_is_given_both_modes(self):
        call = "cuload_link_stubs(user cublas ON_FAILURE return NO_DEFAULT_PATH PATHS ${ROOTS})"
        (self.folder / "CMakeLists.txt").write_text(PROJECT % (ROOT, "cublas") + call)
        out, roots = self.folder / "out", ";".join(map(str, wheels("cu13")))
        self.passes(run("cmake", "-S", self.folder, "-B", out, SHARED_TOOL, f"-DROOTS={roots}"))
        text = "".join(path.read_text() for path in out.glob("user_stubs_*.cpp"))
        self.assertCountEqual(re.findall(r"nullptr, (\w+)", text), ["throw_error", "return_status"])
