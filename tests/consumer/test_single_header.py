"""The single-header release, under the scenarios of projects/api."""

from __future__ import annotations

import functools
import shutil
import sys
import unittest
from pathlib import Path

import fixtures
import support
from support import run


@functools.cache
def prefix() -> Path:
    """An install whose headers are those of the single-header release."""
    copy = shutil.copytree(support.installed(), support.WORK / "single_header")
    (copy / "include").rename(copy / "share/cmake/cuload/include")  # for CMake's tool alone
    run(sys.executable, support.repository() / "scripts/single_header.py", copy / "include")
    return copy


def source_with(header: str) -> Path:
    source = support.WORK / "one_include.cpp"
    source.write_text(f"#include <cuload/{header}>\n")
    return source


def tokens(include_directory: Path, header: str, compiler: str, *flags: str) -> list[str]:
    """What the compiler sees of one of the headers."""
    source = source_with(header)
    return run(compiler, "-std=c++17", "-E", "-P", f"-I{include_directory}", *flags, source).split()


class Files(unittest.TestCase):
    def assert_same_as_in_the_tree(self, header: str, compiler: str, *flags: str) -> None:
        with self.subTest(header=header, compiler=compiler, flags=flags):
            support.need(compiler)
            single, tree = (
                tokens(top / "include", header, compiler, *flags)
                for top in (prefix(), support.installed())
            )
            self.assertTrue(single == tree)

    def test_the_compiler_sees_what_it_sees_in_the_tree(self) -> None:
        compiled = "-DCULOAD_COMPILED"
        for flags in ([], [compiled], [compiled, "-DCULOAD_IMPLEMENTATION"]):
            for compiler in ("c++", "x86_64-w64-mingw32-g++-posix"):
                self.assert_same_as_in_the_tree("cuload.hpp", compiler, *flags)

    def test_a_thin_header_stays_thin(self) -> None:
        includes = [f"-I{path}" for path in support.fetched("cu13").glob("*/nvidia/*/include")]
        self.assert_same_as_in_the_tree("call/cublas.hpp", "c++", *includes)

    def test_the_headers_for_c_and_for_stubs_compile_alone(self) -> None:
        include = prefix() / "include"
        for header, compiler, *flags in (
            ("cuload.h", "cc", "-xc", "-std=c99"),
            ("cuload.h", "c++", "-std=c++17"),
            ("link_stubs.hpp", "c++", "-std=c++17", "-DCULOAD_COMPILED"),
        ):
            with self.subTest(header=header, flags=flags):
                run(compiler, *flags, "-fsyntax-only", f"-I{include}", source_with(header))

    def test_the_main_header_needs_no_other(self) -> None:
        directory = support.scratch()
        (directory / "cuload").mkdir()
        shutil.copy(prefix() / "include/cuload/cuload.hpp", directory / "cuload")
        self.assertIn("preload_for(const", tokens(directory, "cuload.hpp", "c++"))

    def test_the_files_beside_it_are_small(self) -> None:
        directory = prefix() / "include/cuload"
        sizes = {path: path.stat().st_size for path in directory.rglob("*.h*")}
        main_size = sizes.pop(directory / "cuload.hpp")
        self.assertIn(directory / "cublas.hpp", sizes)
        self.assertLess(max(sizes.values()), main_size / 10)


class Scenarios(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.wheels = support.wheels("cu13", "cu13-more")
        cls.programs = support.WORK / "single_header_api"
        fixtures.configure_api(cls.programs, prefix())

    def assert_scenarios_pass(self, program: str) -> None:
        fixtures.build(self.programs, program)
        fixtures.assert_scenarios_pass(self, self.programs / program)

    @support.slow
    def test_compiled_mode(self) -> None:
        self.assert_scenarios_pass("compiled")

    def test_header_only_mode(self) -> None:
        self.assert_scenarios_pass("header_only")

    @support.slow
    def test_link_stubs(self) -> None:
        fixtures.build(self.programs, "stubs_private")
        self.assertEqual(run(self.programs / "stubs_private", PYTHONPATH=self.wheels), "13.0\n")
