"""Each way to get the library gives a program that loads a real cudart."""

import functools
import re
import tarfile
import unittest
from pathlib import Path

import support
from support import WORK, run, version


def files_below(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def options_that_are_on(build_directory: Path) -> set[str]:
    """Raises KeyError if an option is gone."""
    cache = (build_directory / "CMakeCache.txt").read_text()
    values = dict(re.findall(r"^CULOAD_(\w+):BOOL=(.*)$", cache, re.MULTILINE))
    options = ("CLI", "EXAMPLES", "TESTS", "BENCHMARKS", "INSTALL")
    return {name for name in options if values[name] == "ON"}


class Packaging(unittest.TestCase):
    def setUp(self) -> None:
        self.wheels = support.wheels("cu129")

    def assert_loads_cudart(self, program: Path) -> None:
        cudart = support.library("cu129", "libcudart.so.12")
        self.assertEqual(run(program, PYTHONPATH=self.wheels), f"{cudart} 12090\n")

    def test_find_package_serves_a_moved_install(self) -> None:
        prefix = support.installed()
        folder = support.build("user", "found", CMAKE_PREFIX_PATH=prefix, VERSION=version())
        self.assert_loads_cudart(folder / "app")

    def test_find_package_refuses_an_install_that_is_too_old(self) -> None:
        source, prefix = support.project("user"), support.installed()
        with self.assertRaisesRegex(AssertionError, f"version: {version()}"):
            support.configure(source, support.scratch(), CMAKE_PREFIX_PATH=prefix, VERSION=99)

    def test_pkg_config_gives_the_version_and_a_plain_include_flag_that_is_enough(self) -> None:
        support.need("pkg-config")
        ask = functools.partial(run, PKG_CONFIG_PATH=support.installed() / "share/pkgconfig")
        self.assertEqual(ask("pkg-config", "--modversion", "cuload").strip(), version())
        include, *libraries = ask("pkg-config", "--cflags", "--libs", "cuload").split()
        self.assertEqual(Path(include[2:]).resolve(), support.installed() / "include")
        self.assertEqual(libraries, ["-ldl"])
        source = support.project("user") / "main.cpp"
        run(*support.compiler("c++"), "-std=c++17", include, "-c", source, "-o", "plain.o")
        run("c++", "plain.o", *libraries, "-o", "plain")
        self.assert_loads_cudart(WORK / "plain")

    def test_the_archive_holds_what_an_install_does(self) -> None:
        expected = files_below(support.installed())
        self.assertLessEqual(
            {f"include/{name}" for name in files_below(support.repository() / "include")}, expected
        )
        run("cpack", cwd=WORK / "library")
        (archive,) = (WORK / "library").glob(f"cuload-{version()}-*.tar.gz")
        with tarfile.open(archive) as contents:
            names = {item.name.partition("/")[2] for item in contents if item.isfile()}
        self.assertEqual(names, expected)

    def test_a_subdirectory_builds_installs_and_changes_nothing_of_its_own(self) -> None:
        folder = support.build(
            "user", "subdirectory", FROM_FOLDER=support.repository(), CMAKE_BUILD_TYPE=""
        )
        self.assert_loads_cudart(folder / "app")
        self.assertEqual((folder / "after.txt").read_text(), (folder / "before.txt").read_text())
        self.assertEqual([path.name for path in folder.rglob("*.o")], ["main.cpp.o"])
        # Only the command and the tests download, and their look-ups would be in the cache.
        self.assertNotRegex((folder / "CMakeCache.txt").read_text(), "FETCHCONTENT|_INCLUDE:")
        run("cmake", "--install", folder, "--prefix", folder / "prefix")
        self.assertFalse((folder / "prefix").exists())

    def test_compiled_mode_takes_a_namespace_and_is_exported_with_its_user(self) -> None:
        for name, settings in {
            "exported": {"CMAKE_PREFIX_PATH": support.installed()},
            "exported_within": {"FROM_FOLDER": support.repository(), "CULOAD_INSTALL": "ON"},
        }.items():
            with self.subTest(name):
                folder = support.build(
                    "user", name, EXPORTED="ON", CULOAD_NAMESPACE="own", **settings
                )
                self.assert_loads_cudart(folder / "app")
                self.assertIn("cuload::own::", run("nm", "-C", folder / "app"))
                run("cmake", "--install", folder, "--prefix", folder / "prefix")
                self.assertIn("lib/libcuload_compiled.a", files_below(folder / "prefix"))

    def test_fetch_content_takes_a_git_url(self) -> None:
        folder = support.build("user", "fetched", FROM_URL=support.repository().as_uri())
        self.assert_loads_cudart(folder / "app")
        self.assertEqual([path.name for path in (folder / "_deps").glob("*-src")], ["cuload-src"])
        self.assertEqual(options_that_are_on(folder), set())

    def test_the_top_level_project_has_its_options(self) -> None:
        folder = support.scratch()
        support.configure(support.repository(), folder)
        self.assertEqual(options_that_are_on(folder), {"CLI", "EXAMPLES", "INSTALL"})

    def test_compiled_mode_needs_no_build_system_and_no_exceptions(self) -> None:
        own = WORK / "implementation.cpp"
        own.write_text("#define CULOAD_IMPLEMENTATION\n#include <cuload/cuload.hpp>\n")
        main = support.project("user") / "main.cpp"
        line = [*support.compiler("c++"), "-std=c++17", "-DCULOAD_COMPILED", "-c"]
        line.append(f"-I{support.repository() / 'include'}")
        for source, *flags in (
            [own],
            [support.repository() / "cmake/compiled.cpp", "-fno-exceptions"],
        ):
            with self.subTest(source.name):
                run(*line, *flags, source, "-o", "implementation.o")
                run(*line, *flags, main, "-o", "main.o")
                run("c++", "main.o", "implementation.o", "-ldl", "-o", "by_hand")
                self.assert_loads_cudart(WORK / "by_hand")

    def test_only_the_doctor_s_target_gives_a_load_error_an_installer_s_command(self) -> None:
        settings = {"CMAKE_PREFIX_PATH": support.installed()}
        folder = support.build("advice", "advice", **settings)
        in_words = "fix: install the wheel nvidia-cublas-cu12"
        self.assertIn(in_words, run(folder / "alone"))
        self.assertRegex(run(folder / "with_doctor"), "fix: .*pip install nvidia-cublas-cu12")
