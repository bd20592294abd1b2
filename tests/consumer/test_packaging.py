"""Each way to get the library gives a program that loads a real cudart."""

import functools
import tarfile
import unittest
from pathlib import Path

import support
from support import WORK, run, version


def files_below(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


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
