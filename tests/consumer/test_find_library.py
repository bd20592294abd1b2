"""cuload_find_library, on NVIDIA's own files."""

from __future__ import annotations

import functools
import shutil
import unittest
from pathlib import Path
from subprocess import CompletedProcess

import fixtures
import support
from support import fetched, library

FACTS = "FOUND LIBRARY SONAME VERSION CUDA INCLUDE_DIRS STATIC_CUDART"


@functools.cache
def workspace() -> Path:
    return support.scratch()


def configure(code: str, name: str, prefix: Path, **variables: object) -> CompletedProcess:
    """Runs CMake code with the cuload in `prefix`, and prints the facts of the library `name`."""
    (workspace() / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(finder LANGUAGES CXX)
        find_package(cuload REQUIRED)
        {code}
        foreach(fact {FACTS})
          message(STATUS "fact ${{fact}}=${{cuload_{name}_${{fact}}}}")
        endforeach()
    """)
    options = [f"-Dcuload_DIR={prefix}/share/cmake/cuload"]
    options.append(f"-DCULOAD_TOOL_DIRECTORY={support.WORK / 'tool'}")
    return support.call(
        "cmake", "-GNinja", "-S.", "-Bbuild", *options, cwd=workspace(), **variables
    )


def facts(done: CompletedProcess) -> dict[str, str]:
    if done.returncode != 0:
        raise AssertionError(done.stdout + done.stderr)
    lines = [line[8:] for line in done.stdout.splitlines() if line.startswith("-- fact ")]
    return dict(line.split("=", 1) for line in lines)


def evaluate(code: str, name: str, **variables: object) -> dict[str, str]:
    """Runs CMake code, and returns what it found out about the library `name`."""
    return facts(configure(code, name, support.installed(), **variables))


def only(*paths: object) -> str:
    return "NO_DEFAULT_PATH PATHS " + " ".join(f'"{path}"' for path in paths)


def find(name: str, cuda: object, *paths: object) -> dict[str, str]:
    return evaluate(f"cuload_find_library({name} CUDA {cuda} {only(*paths)})", name)


def wheels(*names: str) -> str:
    return support.wheels(*names, separator=";")


class Toolkit(unittest.TestCase):
    """CUDA 11.1, whose libcudart.so.11.1.74 has the SONAME libcudart.so.11.0."""

    def setUp(self) -> None:
        self.root = support.scratch() / "cuda [11.1]"
        self.lib = self.root / "targets/x86_64-linux/lib"
        self.include = self.lib.with_name("include")
        self.lib.mkdir(parents=True)
        self.include.mkdir()
        self.cudart = Path(shutil.copy(fetched("cuda111") / "lib/libcudart.so.11.1.74", self.lib))
        # The conda package has neither the headers nor the archive.
        (self.include / "cuda_runtime_api.h").write_text("#define CUDART_VERSION  11010\n")
        (self.lib / "libcudart_static.a").write_text("!<arch>\n")
        self.expected = {
            "FOUND": "TRUE",
            "LIBRARY": str(self.cudart),
            "SONAME": "libcudart.so.11.0",
            "VERSION": "11.1.74",
            "CUDA": "11",
            "INCLUDE_DIRS": str(self.include),
            "STATIC_CUDART": str(self.lib / "libcudart_static.a"),
        }

    def test_the_file_is_found_with_its_true_soname(self) -> None:
        self.assertEqual(find("cudart", "11.1", self.root), self.expected)

    def test_a_link_under_the_guessed_name_changes_nothing(self) -> None:
        (self.lib / "libcudart.so.11.1").symlink_to(self.cudart.name)
        self.assertEqual(find("cudart", "11.1", self.root), self.expected)

    def test_a_link_does_not_make_it_cuda_12(self) -> None:
        (self.lib / "libcudart.so.12").symlink_to(self.cudart.name)
        self.assertEqual(find("cudart", 12, self.root)["FOUND"], "FALSE")

    def test_broken_files_before_it_are_passed_over(self) -> None:
        (self.root / "libcudart.so.11.0").write_bytes(self.cudart.read_bytes()[:100_000])
        (self.root / "libcudart.so.11.2").touch()
        (self.root / "libcudart.so").symlink_to("gone")
        self.assertEqual(find("cudart", "11.1", self.root), self.expected)

    def test_the_environment_can_name_it(self) -> None:
        found = evaluate("cuload_find_library(libCUDART)", "cudart", CUDA_HOME=self.root)
        self.assertEqual(found, self.expected)

    def test_cudnn_8_0_is_accepted_beside_it(self) -> None:
        found = find("cudnn", "11.1", self.root, fetched("cudnn80"))
        self.assertEqual(found["VERSION"], "8.0.5")
        self.assertEqual(found["INCLUDE_DIRS"], f"{fetched('cudnn80')}/include;{self.include}")


class Locations(unittest.TestCase):
    def test_a_whole_toolkit_wins_over_a_lone_library_before_it(self) -> None:
        lone = support.scratch()
        (lone / "libcublas.so.11").write_bytes(library("cu118", "libcublas.so.11").read_bytes())
        found = find("cublas", 11, lone, fetched("cuda111"))
        self.assertEqual(found["VERSION"], "11.3.0")
        self.assertEqual(find("cublas", 11, lone)["LIBRARY"], str(lone / "libcublas.so.11"))

    def test_it_searches_what_cmake_variables_name(self) -> None:
        toolkit, site = fixtures.files() / "toolkit", fixtures.files() / "site-packages"
        for name, directory in {
            "CUDAToolkit_ROOT": toolkit,
            "CMAKE_PREFIX_PATH": toolkit,
            "Python_SITEARCH": site,
            "Python3_SITEARCH": site,
        }.items():
            with self.subTest(name):
                code = f"set({name} {directory})\ncuload_find_library(cudart CUDA 13)"
                self.assertIn(directory, Path(evaluate(code, "cudart")["LIBRARY"]).parents)

    def test_it_searches_what_the_environment_names(self) -> None:
        toolkits = "CULOAD_PATH CMAKE_PREFIX_PATH CONDA_PREFIX CUDAToolkit_ROOT CUDA_HOME CUDA_PATH"
        directories = dict.fromkeys([*toolkits.split(), "CUDNN_PATH"], fixtures.files() / "toolkit")
        directories["PYTHONPATH"] = fixtures.files() / "site-packages"
        directories["VIRTUAL_ENV"] = support.scratch()
        site = directories["VIRTUAL_ENV"] / "lib/python3.12/site-packages"
        fixtures.cudart_at(site / fixtures.CUDART_IN_SITE_PACKAGES)
        for name, directory in directories.items():
            with self.subTest(name):
                code = "cuload_find_library(cudart CUDA 13)"
                found = evaluate(code, "cudart", **{name: directory})
                self.assertIn(directory, Path(found["LIBRARY"]).parents)

    def test_a_directory_s_name_is_only_text(self) -> None:
        directory = support.scratch() / 'é ${x} "[=[a]=]'
        cudart = fixtures.cudart_at(directory / fixtures.CUDART)
        code = f"cuload_find_library(cudart NO_DEFAULT_PATH PATHS [==[{directory}]==])"
        self.assertEqual(evaluate(code, "cudart")["LIBRARY"], str(cudart))


class Tool(unittest.TestCase):
    def test_it_is_built_by_the_first_call_and_not_again(self) -> None:
        source = support.scratch()
        start = "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\nfind_package(cuload)\n"
        line = ["cmake", "-GNinja", "-S", source, "-B", source / "build"]
        line.append(f"-DCMAKE_PREFIX_PATH={support.installed()}")
        built = []
        for call in ("", *["cuload_find_library(cudart NO_DEFAULT_PATH)"] * 2):
            (source / "CMakeLists.txt").write_text(start + call)
            built.append("building its tool" in support.run(*line))
        self.assertEqual(built, [False, True, False])

    def test_a_compiler_that_does_not_work_is_named_with_the_fix(self) -> None:
        code = "set(CULOAD_HOST_CXX /absent/c++)\ncuload_find_library(cudart)"
        with self.assertRaisesRegex(AssertionError, "(?s)/absent/c.*fix: .*CULOAD_HOST_CXX"):
            evaluate(code, "cudart")


class Names(unittest.TestCase):
    def test_each_name_is_known_and_an_absent_library_has_empty_variables(self) -> None:
        for name in fixtures.LIBRARY_NAMES:
            with self.subTest(name):
                found = evaluate(f"cuload_find_library({name} NO_DEFAULT_PATH)", name)
                self.assertEqual(found, {**dict.fromkeys(FACTS.split(), ""), "FOUND": "FALSE"})

    def find_as(self, written: str, name: str, *paths: object) -> dict[str, str]:
        return evaluate(f"cuload_find_library({written} {only(*paths)})", name)

    def test_every_spelling_sets_the_variables_of_the_catalog_name(self) -> None:
        for written, name, soname in [
            ("cuda-runtime", "cudart", "libcudart.so.12"),
            ("libCUDA_Runtime", "cudart", "libcudart.so.12"),
            ("cublas_v2", "cublas", "libcublas.so.12"),
            ("NVRTC_builtins", "nvrtc-builtins", "libnvrtc-builtins.so.12.9"),
            ("libcublasLt.so", "cublaslt", "libcublasLt.so.12"),
            ("libcudnn_ops.so.9", "cudnn_ops", "libcudnn_ops.so.9"),
            ("libnvperf_host.so", "nvperf_host", "libnvperf_host.so"),
        ]:
            with self.subTest(written):
                self.assertEqual(self.find_as(written, name, wheels("cu129"))["SONAME"], soname)

    def test_a_soname_selects_that_file(self) -> None:
        found = self.find_as("libcublas.so.12", "cublas", wheels("cu13", "cu129"))
        self.assertEqual(found["LIBRARY"], str(library("cu129", "libcublas.so.12")))
        found = self.find_as("libcublas.so.12", "cublas", wheels("cu13"))
        self.assertEqual(found["FOUND"], "FALSE")

    def test_the_name_of_one_release_selects_that_release(self) -> None:
        found = self.find_as("libcublas.so.12.1.3", "cublas", wheels("cu129", "cu121"))
        self.assertEqual(found["LIBRARY"], str(library("cu121", "libcublas.so.12")))

    def test_a_windows_target_takes_the_names_of_dlls(self) -> None:
        for written, name, dll, cuda in [
            ("cuda-runtime", "cudart", "cudart64_13.dll", "13"),
            ("CUBLASLT64_12.DLL", "cublaslt", "cublasLt64_12.dll", "12"),
            ("nvJitLink_120_0.dll", "nvjitlink", "nvJitLink_120_0.dll", "12"),
            ("cudnn_ops64_9.dll", "cudnn_ops", "cudnn_ops64_9.dll", "13"),
        ]:
            with self.subTest(written):
                code = f"""set(WIN32 TRUE)
                           cuload_find_library({written} {only(wheels("win13", "win12"))})"""
                found = evaluate(code, name)
                self.assertEqual((found["SONAME"], found["CUDA"]), (dll, cuda))

    def test_the_formatting_of_the_headers_changes_nothing(self) -> None:
        prefix = shutil.copytree(support.installed(), support.scratch() / "prefix")
        headers = list((prefix / "include/cuload/detail/catalog").rglob("*.hpp"))
        self.assertTrue(headers)
        for header in headers:
            header.write_text(header.read_text().replace("}, {", "},\n{").replace(" = ", "="))
        code = f"cuload_find_library(cudart CUDA 12 REQUIRED {only(wheels('cu13', 'cu129'))})"
        self.assertEqual(facts(configure(code, "cudart", prefix)), evaluate(code, "cudart"))


class Minor(unittest.TestCase):
    """CUDA 11.1 and 11.8 have the same SONAMEs, and so have 12.1 and 12.9."""

    def search(self, name: str, cuda: object, *paths: object) -> tuple[dict[str, str], str]:
        """The facts, and the warnings on one line."""
        code = f"cuload_find_library({name} CUDA {cuda} {only(*paths)})"
        done = configure(code, name, support.installed())
        return facts(done), " ".join(done.stderr.split())

    def test_the_requested_minor_wins_over_one_listed_before_it(self) -> None:
        for name, version in (("cudart", "11.1.74"), ("cublas", "11.3.0"), ("cusolver", "11.0.1")):
            with self.subTest(name):
                found, warnings = self.search(name, "11.1", wheels("cu118"), fetched("cuda111"))
                self.assertEqual((found["VERSION"], warnings), (version, ""))
                found, warnings = self.search(name, "11.8", fetched("cuda111"), wheels("cu118"))
                self.assertRegex(found["LIBRARY"], f"^{fetched('cu118')}/")
                self.assertEqual(warnings, "")

    def test_the_runtime_headers_are_of_the_requested_minor_too(self) -> None:
        for name in ("nvjitlink", "cublas", "cusparse"):
            with self.subTest(name):
                found, _ = self.search(name, "12.1", wheels("cu129", "cu121"))
                self.assertRegex(found["LIBRARY"], f"^{fetched('cu121')}/")
                self.assertIn("/cu121/nvidia-cuda-runtime-cu12/", found["INCLUDE_DIRS"])
                self.assertNotIn("/cu129/nvidia-cuda-runtime-cu12/", found["INCLUDE_DIRS"])

    def test_another_minor_is_taken_for_want_of_a_better_and_is_reported(self) -> None:
        for name in ("cudart", "cublas"):
            with self.subTest(name):
                found, warnings = self.search(name, "11.1", wheels("cu118"))
                self.assertRegex(found["LIBRARY"], f"^{fetched('cu118')}/")
                self.assertIn(f"CUDA 11.1 was requested, but {name} is from CUDA 11.8", warnings)

    def test_a_major_alone_takes_the_first(self) -> None:
        found, warnings = self.search("cudart", 11, fetched("cuda111"), wheels("cu118"))
        self.assertEqual((found["VERSION"], warnings), ("11.1.74", ""))


class Conda(unittest.TestCase):
    def test_the_active_prefix_is_searched(self) -> None:
        prefix = fetched("cuda111")
        found = evaluate("cuload_find_library(cusolver)", "cusolver", CONDA_PREFIX=prefix)
        self.assertEqual(found["LIBRARY"], f"{prefix}/lib/libcusolver.so.11.0.1.105")
        self.assertEqual((found["SONAME"], found["CUDA"]), ("libcusolver.so.11", "11"))

    def test_the_toolkit_that_the_project_uses_outranks_the_active_prefix(self) -> None:
        toolkit = fetched("nvcc129") / "targets/x86_64-linux"
        code = f"""set(CUDAToolkit_VERSION 12.9.86)
                   set(CUDAToolkit_TARGET_DIR {toolkit})
                   cuload_find_library(cudart)"""
        found = evaluate(code, "cudart", CONDA_PREFIX=fetched("cuda111"))
        self.assertEqual(found["INCLUDE_DIRS"], f"{toolkit}/include")

    def test_a_driver_comes_with_the_headers_of_the_cuda_that_is_asked_for(self) -> None:
        found = find("driver", 13, fetched("stubs"), wheels("cu13"))
        self.assertRegex(found["INCLUDE_DIRS"], f"^{fetched('cu13')}/")

    def test_a_stub_is_enough_to_build_against_nvml(self) -> None:
        found = find("nvml", 12, fetched("stubs"))
        self.assertEqual(found["SONAME"], "libnvidia-ml.so.1")
        self.assertEqual(found["INCLUDE_DIRS"], f"{fetched('stubs')}/targets/x86_64-linux/include")


class SplitWheels(unittest.TestCase):
    def test_the_asked_major_wins_over_one_listed_before_it(self) -> None:
        for name, file_12, file_13 in [
            ("cublas", "libcublas.so.12", "libcublas.so.13"),
            ("cusparse", "libcusparse.so.12", "libcusparse.so.12"),
            ("cudnn", "libcudnn.so.9", "libcudnn.so.9"),
        ]:
            with self.subTest(name):
                found = find(name, 12, wheels("cu13", "cu129"))
                self.assertEqual(found["LIBRARY"], str(library("cu129", file_12)))
                self.assertNotIn(f"{fetched('cu13')}/", found["INCLUDE_DIRS"])
                found = find(name, 13, wheels("cu129", "cu13"))
                self.assertEqual(found["LIBRARY"], str(library("cu13", file_13)))
                self.assertNotIn(f"{fetched('cu129')}/", found["INCLUDE_DIRS"])

    def test_one_soname_for_every_major_is_told_apart(self) -> None:
        for name in ("curand", "nccl"):
            with self.subTest(name):
                self.assertEqual(find(name, 12, wheels("cu129"))["FOUND"], "TRUE")
                self.assertEqual(find(name, 13, wheels("cu129"))["FOUND"], "FALSE")

    def test_a_later_call_keeps_to_the_cuda_of_the_first(self) -> None:
        code = f"""cuload_find_library(cudart {only(wheels("cu129"))})
                   cuload_find_library(cublas {only(wheels("cu13", "cu129"))})"""
        found = evaluate(code, "cublas")
        self.assertEqual((found["SONAME"], found["VERSION"]), ("libcublas.so.12", "12.9.2"))
        self.assertEqual(found["STATIC_CUDART"], str(library("cu129", "libcudart_static.a")))

    def test_the_project_may_set_that_cuda_itself(self) -> None:
        code = f"set(CULOAD_FOUND_CUDA 12)\ncuload_find_library(cudart {only(wheels('cu13'))})"
        self.assertEqual(evaluate(code, "cudart")["FOUND"], "FALSE")

    def test_a_required_library_that_is_absent_stops_the_build(self) -> None:
        code = f"cuload_find_library(cublas CUDA 11 REQUIRED {only(wheels('cu129'))})"
        with self.assertRaisesRegex(AssertionError, "cannot find cuBLAS for CUDA 11"):
            evaluate(code, "cublas")

    def test_a_wrong_call_is_refused(self) -> None:
        for arguments in ("cublass", "cublas CUDA twelve", "cublas cudnn", "a/libcublas.so.12"):
            with self.subTest(arguments), self.assertRaisesRegex(AssertionError, "give one name"):
                evaluate(f"cuload_find_library({arguments})", "cublas")
