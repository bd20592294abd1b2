"""cuload_link_stubs, with each compiler and on each processor that it serves."""

from __future__ import annotations

import unittest
from pathlib import Path

import support
from support import run

VERSIONS = "13 12 CUBLAS_STATUS_NOT_INITIALIZED\n"
ARGUMENTS = " ".join(f"{n} {n}.5" for n in range(1, 11))


class Stubs:
    compiler: str
    wheels = "cu13"
    emulator: tuple[str, ...] = ()
    settings: dict[str, str] = {}
    targets = ("host", "arguments")
    folder: Path
    stand_in: Path

    @classmethod
    def setUpClass(cls) -> None:
        support.need(cls.compiler, *cls.emulator[:1])
        cls.stand_in = support.scratch()
        settings = {
            "STAND_IN": cls.stand_in,
            "cuload_DIR": support.installed() / "share/cmake/cuload",
            "CMAKE_CXX_COMPILER": cls.compiler,
            # Those for aarch64 lack some headers.
            "WHEELS": support.wheels(cls.wheels, "cu13", separator=";"),
            "LTO": "OFF",
            **cls.settings,
        }
        source, name = support.project("stubs") / "stand_in.cpp", "libcutensor.so.2"
        flags = ["-shared", "-fPIC", f"-Wl,-soname,{name}"]
        run(cls.compiler, *flags, source, "-o", cls.stand_in / name)
        cls.folder = support.build("stubs", cls.__name__, *cls.targets, **settings)

    def start(self, program: str, *arguments: object, **variables: object) -> str:
        variables["PYTHONPATH"] = support.wheels(self.wheels)
        return run(*self.emulator, self.folder / program, *arguments, **variables)

    def assert_needs_no_cuda(self, file: str) -> None:
        needed = run("readelf", "-d", self.folder / file)
        self.assertIn("[libc.so.6]", needed)
        self.assertNotRegex(needed, r"\[lib(cu|nv)")
        self.assertNotRegex(
            run("readelf", "--dyn-syms", "-W", self.folder / file), " cu(blas|solv)"
        )

    def test_a_shared_library_calls_the_real_libraries_and_needs_none(self) -> None:
        self.assertEqual(self.start("host"), VERSIONS)
        self.assert_needs_no_cuda("libunchanged_library.so")

    def test_it_runs_from_its_build_tree_on_wheels_in_separate_directories(self) -> None:
        self.assertEqual(run(*self.emulator, self.folder / "host"), VERSIONS)

    def test_a_failed_load_is_thrown_out_of_a_shared_library(self) -> None:
        caught = self.start("host", CULOAD_LIBRARY_CUSOLVER=self.folder / "absent.so")
        self.assertRegex(caught, "^caught: cannot load cuSOLVER")

    def test_a_stub_throws_load_error_and_then_passes_every_argument_on(self) -> None:
        lines = self.start("arguments", self.stand_in).splitlines()
        self.assertEqual(lines, ["not_found", ARGUMENTS, ARGUMENTS, "0.25 7 0.75"])


class Gcc(Stubs, unittest.TestCase):
    compiler = "g++"
    settings = {"LTO": "ON"}
    targets = (*Stubs.targets, "unchanged")

    def test_a_header_only_program_may_call_before_main(self) -> None:
        self.assertEqual(self.start("unchanged"), VERSIONS)
        self.assert_needs_no_cuda("unchanged")

    def test_a_static_library_passes_the_rpath_on_and_an_install_has_none(self) -> None:
        run("cmake", "--build", self.folder, "--target", "static_host")
        self.assertEqual(run(self.folder / "static_host"), VERSIONS)
        prefix = support.scratch()
        run("cmake", "--install", self.folder, "--prefix", prefix)
        for file in ("bin/static_host", "lib/libunchanged_library.so"):
            self.assertNotIn("nvidia", run("readelf", "-d", prefix / file))


class Clang(Stubs, unittest.TestCase):
    compiler = "clang++"


class Aarch64(Stubs, unittest.TestCase):
    compiler = "aarch64-linux-gnu-g++"
    wheels = "arm13"
    emulator = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
    settings = {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": "aarch64"}
