"""Each released way to get the library, CMake's options, and cuload_find_library."""

from __future__ import annotations

import re
import sys
import unittest
from pathlib import Path

import fixtures
from fixtures import support

OPTIONS = ("CLI", "EXAMPLES", "TESTS", "BENCHMARKS", "INSTALL")


def options_that_are_on(build_directory: Path) -> set[str]:
    """Raises KeyError if an option is gone."""
    cache = (build_directory / "CMakeCache.txt").read_text()
    values = dict(re.findall(r"^CULOAD_(\w+):BOOL=(.*)$", cache, re.MULTILINE))
    return {name for name in OPTIONS if values[name] == "ON"}


class Routes(unittest.TestCase):
    def setUp(self) -> None:
        self.project = fixtures.project("subproject")

    def assert_loads_cudart(self, program: Path) -> None:
        lib = fixtures.files() / "lib"
        self.assertEqual(support.run(program, CULOAD_PATH=lib), f"{lib / fixtures.CUDART}\n")

    def compile(self, source: Path, output: str, *flags: str) -> str:
        support.run(*support.compiler("c++"), "-std=c++17", *flags, "-c", source, "-o", output)
        return output

    def test_the_top_level_project_has_its_options(self) -> None:
        directory = support.scratch()
        support.configure(support.repository(), directory)
        self.assertEqual(options_that_are_on(directory), {"CLI", "EXAMPLES", "INSTALL"})

    def test_a_subdirectory_takes_a_namespace_and_can_be_exported(self) -> None:
        directory = support.WORK / "subdirectory"
        settings = {"CULOAD_NAMESPACE": "own", "CULOAD_INSTALL": "ON"}
        support.configure(self.project, directory, DIRECTORY=support.repository(), **settings)
        fixtures.build(directory)
        self.assert_loads_cudart(directory / "app")
        self.assertTrue("cuload::own::" in support.run("nm", "-C", directory / "app"))
        prefix = directory / "prefix"
        support.run("cmake", "--install", directory, "--prefix", prefix)
        self.assertTrue((prefix / "include/cuload/cuload.hpp").is_file())
        self.assertTrue((prefix / "share/cmake/cuload/cuload-config.cmake").is_file())

    def test_fetch_content_gives_the_targets_with_every_option_off(self) -> None:
        directory = support.scratch()
        support.configure(self.project, directory, URL=support.repository().as_uri())
        self.assertEqual(options_that_are_on(directory), set())

    def test_pkg_config_and_an_implementation_file_of_ones_own(self) -> None:
        support.need("pkg-config")
        variables = {"PKG_CONFIG_PATH": support.installed() / "share/pkgconfig"}
        flags = support.run("pkg-config", "--cflags", "cuload >= 0.1", **variables).split()
        libraries = support.run("pkg-config", "--libs", "cuload", **variables).split()
        flags.append("-DCULOAD_COMPILED")
        source = support.WORK / "implementation.cpp"
        source.write_text("#define CULOAD_IMPLEMENTATION\n#include <cuload/cuload.hpp>\n")
        implementation = self.compile(source, "implementation.o", *flags)
        main = self.compile(self.project / "main.cpp", "main.o", *flags)
        support.run("c++", main, implementation, *libraries, "-o", "with_pkg_config")
        self.assert_loads_cudart(support.WORK / "with_pkg_config")

    def test_compiled_cpp_with_no_build_system_and_no_exceptions(self) -> None:
        source = support.repository()
        flags = [f"-I{source / 'include'}", "-DCULOAD_COMPILED", "-fno-exceptions"]
        implementation = self.compile(source / "cmake/compiled.cpp", "compiled.o", *flags)
        main = self.compile(self.project / "main.cpp", "main.o", *flags)
        support.run("c++", main, implementation, "-ldl", "-o", "by_hand")
        self.assert_loads_cudart(support.WORK / "by_hand")

    def test_the_fetch_script_keeps_a_set_that_is_in_the_cache(self) -> None:
        script = [sys.executable, support.repository() / "cmake/fetch.py"]
        fetched = support.fetched("nvcc13")
        cache = support.scratch()
        (cache / "nvcc13").mkdir()
        fixtures.copy(fetched / ".fetched", cache / "nvcc13/.fetched")
        support.run(*script, "nvcc13", CULOAD_CACHE=cache, PIP_NO_INDEX=1)
        self.assertEqual([path.name for path in (cache / "nvcc13").iterdir()], [".fetched"])
        self.assertEqual(support.call(*script, "no-such-set").returncode, 2)


class FindLibrary(unittest.TestCase):
    def variables_after(self, calls: str, **environment: object) -> dict[str, str]:
        # The tests share one build directory, so that CMake examines the compiler once.
        directory = support.WORK / "find_library"
        script = support.scratch() / "calls.cmake"
        script.write_text(calls)
        support.run(
            *("cmake", "-G", "Ninja", "-S", fixtures.project("find_library"), "-B", directory),
            f"-Dcuload_DIR={support.installed() / 'share/cmake/cuload'}",
            f"-DCALLS={script}",
            **environment,
        )
        lines = (directory / "variables.txt").read_text().splitlines()
        return dict(line.split("=", 1) for line in lines if "=" in line)

    def test_it_sets_the_result_variables(self) -> None:
        wheels = support.wheels("cu13", separator=";")
        found = self.variables_after(
            f"cuload_find_library(cudart CUDA 13.0 PATHS {wheels} NO_DEFAULT_PATH REQUIRED)"
        )
        cudart = support.library("cu13", fixtures.CUDART)
        self.assertEqual(found["cuload_cudart_FOUND"], "TRUE")
        self.assertEqual(found["cuload_cudart_LIBRARY"], str(cudart))
        self.assertEqual(found["cuload_cudart_SONAME"], fixtures.CUDART)
        self.assertEqual(found["cuload_cudart_VERSION"], "13.0.96")
        self.assertEqual(found["cuload_cudart_CUDA"], "13")
        include_directories = found["cuload_cudart_INCLUDE_DIRS"].split(";")
        self.assertIn(str(cudart.parents[1] / "include"), include_directories)
        static_cudart = cudart.with_name("libcudart_static.a")
        self.assertEqual(found["cuload_cudart_STATIC_CUDART"], str(static_cudart))
        self.assertEqual(found["CULOAD_FOUND_CUDA"], "13")

    def test_it_knows_each_name_and_leaves_the_variables_of_an_absent_library_empty(self) -> None:
        calls = [f"cuload_find_library({name} NO_DEFAULT_PATH)" for name in fixtures.LIBRARY_NAMES]
        found = self.variables_after("\n".join(calls))
        for name in fixtures.LIBRARY_NAMES:
            self.assertEqual(found[f"cuload_{name}_FOUND"], "FALSE")
            for fact in ("LIBRARY", "SONAME", "VERSION", "CUDA", "INCLUDE_DIRS", "STATIC_CUDART"):
                self.assertEqual(found[f"cuload_{name}_{fact}"], "")

    def test_required_stops_the_build_if_the_cuda_major_differs(self) -> None:
        call = f"cuload_find_library(cudart PATHS {fixtures.files() / 'toolkit'} NO_DEFAULT_PATH"
        found = self.variables_after(f"set(CULOAD_FOUND_CUDA 12)\n{call})")
        self.assertEqual(found["cuload_cudart_FOUND"], "FALSE")
        self.variables_after(f"{call} CUDA 13 REQUIRED)")
        with self.assertRaises(AssertionError):
            self.variables_after(f"{call} CUDA 12 REQUIRED)")

    def test_it_searches_what_cmake_variables_name(self) -> None:
        toolkit, site = fixtures.files() / "toolkit", fixtures.files() / "site-packages"
        for name, directory in {
            "CUDAToolkit_ROOT": toolkit,
            "CMAKE_PREFIX_PATH": toolkit,
            "Python_SITEARCH": site,
            "Python3_SITEARCH": site,
        }.items():
            with self.subTest(name):
                calls = f"set({name} {directory})\ncuload_find_library(cudart CUDA 13)"
                library = self.variables_after(calls)["cuload_cudart_LIBRARY"]
                self.assertIn(directory, Path(library).parents)

    def test_it_searches_what_the_environment_names(self) -> None:
        toolkits = "CULOAD_PATH CMAKE_PREFIX_PATH CONDA_PREFIX CUDAToolkit_ROOT CUDA_HOME CUDA_PATH"
        directories = dict.fromkeys([*toolkits.split(), "CUDNN_PATH"], fixtures.files() / "toolkit")
        directories["PYTHONPATH"] = fixtures.files() / "site-packages"
        directories["VIRTUAL_ENV"] = support.scratch()
        site = directories["VIRTUAL_ENV"] / "lib/python3.12/site-packages"
        fixtures.cudart_at(site / fixtures.CUDART_IN_SITE_PACKAGES)
        for name, directory in directories.items():
            with self.subTest(name):
                calls = "cuload_find_library(cudart CUDA 13)"
                library = self.variables_after(calls, **{name: directory})["cuload_cudart_LIBRARY"]
                self.assertIn(directory, Path(library).parents)
