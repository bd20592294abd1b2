"""Conan, vcpkg, Meson and Bazel each give a program that loads a real cudart."""

from __future__ import annotations

import functools
import os
import re
import shutil
import unittest
from pathlib import Path

import support
from support import WORK, repository, run


def new_project(name: str) -> Path:
    """A copy of projects/packaged beside the repository, with the program of projects/user."""
    directory = shutil.copytree(support.project("packaged"), WORK / name)
    shutil.copy(support.project("user") / "main.cpp", directory)
    return directory


class PackageManagers(unittest.TestCase):
    def setUp(self) -> None:
        self.wheels = support.wheels("cu129")

    def assert_loads_cudart(self, program: Path) -> None:
        cudart = support.library("cu129", "libcudart.so.12")
        self.assertEqual(run(program, PYTHONPATH=self.wheels), f"{cudart} 12090\n")

    def assert_cmake_package_works(self, project: Path, **settings: object) -> None:
        build = project / "build"
        support.configure(project, build, WHEELS=support.wheels("cu129", separator=";"), **settings)
        run("cmake", "--build", build, "-j2")
        self.assert_loads_cudart(build / "app")
        self.assertEqual(run(build / "stubbed", PYTHONPATH=self.wheels), "12090\n")

    def test_conan_with_cmake_deps(self) -> None:
        support.need("conan")
        conan = functools.partial(run, "conan", CONAN_HOME=support.scratch())
        project = new_project("conan")
        conan("profile", "detect")
        conan("create", "--no-remote", repository() / "packaging/conan")
        conan("install", "--no-remote", project, "--output-folder", project / "conan")
        self.assert_cmake_package_works(
            project,
            CMAKE_TOOLCHAIN_FILE=project / "conan/conan_toolchain.cmake",
            CMAKE_BUILD_TYPE="Release",
            CMAKE_CXX_FLAGS_RELEASE="-O0",
        )
        cache = (project / "build/CMakeCache.txt").read_text()
        self.assertIn(f"cuload_DIR:PATH={project / 'conan'}\n", cache)

    @support.slow
    def test_vcpkg(self) -> None:
        if "VCPKG_ROOT" not in os.environ:
            self.skipTest("VCPKG_ROOT is not set")
        self.assert_cmake_package_works(
            new_project("vcpkg"),
            CMAKE_TOOLCHAIN_FILE=Path(os.environ["VCPKG_ROOT"], "scripts/buildsystems/vcpkg.cmake"),
            VCPKG_OVERLAY_PORTS=repository() / "packaging/vcpkg",
            VCPKG_INSTALL_OPTIONS="--binarysource=clear;--disable-metrics",
        )

    def assert_meson_builds(self, program: str) -> None:
        support.need("meson")
        project = new_project(f"meson_{program}")
        wrap = (repository() / "packaging/meson/cuload.wrap").read_text()
        (project / "subprojects").mkdir()
        (project / "subprojects/cuload.wrap").write_text(wrap.replace("URL", repository().as_uri()))
        run("meson", "setup", "--wrap-mode=forcefallback", "build", cwd=project)
        run("meson", "compile", "-C", "build", program, cwd=project)
        self.assert_loads_cudart(project / "build" / program)

    def test_meson_in_compiled_mode(self) -> None:
        self.assert_meson_builds("compiled")

    @support.slow
    def test_meson_header_only(self) -> None:
        self.assert_meson_builds("header_only")

    @support.slow
    def test_bazel(self) -> None:
        support.need("bazel")
        repository()
        project = new_project("bazel")
        bazel = ["bazel", "--batch", f"--output_user_root={WORK / 'bazel_output'}"]
        run(*bazel, "build", "--cxxopt=-std=c++17", "//:all", cwd=project)
        for program in ("header_only", "compiled"):
            self.assert_loads_cudart(project / "bazel-bin" / program)

    def test_each_states_the_version_of_the_headers(self) -> None:
        for name in ("meson.build", "MODULE.bazel", "packaging/vcpkg/cuload/vcpkg.json"):
            with self.subTest(name):
                stated = re.search(r"\bversion\W+([\d.]+)", (support.ROOT / name).read_text())
                self.assertEqual(stated[1], support.version())
