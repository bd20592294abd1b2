"""The oldest compilers of docs/platforms.md, on glibc 2.17, with the documented command line."""

from __future__ import annotations

import unittest
from pathlib import Path

import support
from support import run

TARGET = "x86_64-conda-linux-gnu"


class Gcc(unittest.TestCase):
    @classmethod
    def compiler(cls) -> list[object]:
        return [cls.toolchain / f"bin/{TARGET}-g++"]

    @classmethod
    def setUpClass(cls) -> None:
        cls.toolchain = support.fetched("gcc9")
        cls.sysroot = cls.toolchain / TARGET / "sysroot"
        cls.directory = support.scratch()
        includes = support.fetched("cu118").glob("*/nvidia/*/include")
        cls.build(
            *support.WARNINGS.split(),
            *(f"-isystem{directory}" for directory in includes),
            *("-I", support.ROOT / "include", "-fPIC", "-c"),
            support.project("unloading") / "plugin.cpp",
        )

    @classmethod
    def build(cls, *arguments: object) -> None:
        run(*cls.compiler(), "-std=c++17", *arguments, cwd=cls.directory)

    def link_program(self, name: str, *arguments: object) -> None:
        """The one option that a user would not give makes it run on the sysroot's glibc."""
        self.build(*arguments, "-o", name, f"-Wl,--dynamic-linker={self.sysroot}/lib64/ld-2.17.so")

    def printed_on_old_glibc(self, program: str, *arguments: Path) -> str:
        return run(
            self.directory / program,
            *arguments,
            LD_LIBRARY_PATH=f"{self.sysroot}/lib64:{self.toolchain}/lib",
            PYTHONPATH=support.wheels("cu118"),
        )

    def test_an_executable(self) -> None:
        main = 'extern "C" void use_cuda();\nint main() { use_cuda(); }\n'
        (self.directory / "main.cpp").write_text(main)
        self.link_program("program", "main.cpp", "plugin.o", "-ldl")
        self.assertEqual(self.printed_on_old_glibc("program"), "cublas 11\n")

    def test_a_shared_library_that_is_opened_and_closed(self) -> None:
        self.build("-shared", "plugin.o", "-ldl", "-o", "plugin.so")
        host = support.project("unloading") / "host.c"
        self.link_program("host", "-Wl,--no-as-needed", "-x", "c++", host, "-ldl")
        printed = self.printed_on_old_glibc("host", self.directory / "plugin.so")
        self.assertEqual(printed, "cublas 11\nunmapped, child 0\n" * 2)


class Clang(Gcc):
    """With the standard library and the linker of g++ 9."""

    @classmethod
    def compiler(cls) -> list[object]:
        return [
            support.fetched("clang8") / "bin/clang++",
            f"--target={TARGET}",
            f"--gcc-toolchain={cls.toolchain}",
            f"--sysroot={cls.sysroot}",
        ]
