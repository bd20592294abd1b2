"""What a shared library at default visibility exports, and that dlclose unmaps it."""

from __future__ import annotations

import re
import unittest
from pathlib import Path

import support
from support import run

EXCEPTION_TYPE = re.compile(r"(typeinfo|typeinfo name|vtable) for cuload::\w+::(\w+_)?error")

# The library's own names, and the inline functions of NVIDIA's headers.
NOT_FROM_CULOAD = re.compile(
    r"start_engine|use_cuda|drop_handle|engine::|__half|__nv_|_init|_fini|_edata|_end|__bss"
)

UNLOADED_TWICE = "cublas 11\nunmapped, child 0\n" * 2


def exports(library: Path) -> list[tuple[str, str]]:
    """nm's letter for each symbol, and its name."""
    lines = run("nm", "--dynamic", "--defined-only", "--demangle", library).splitlines()
    return [(letter, name) for _, letter, name in (line.split(" ", 2) for line in lines)]


class HeaderOnly(unittest.TestCase):
    mode = "cuload"
    optimisation = "-O0"
    compiler = "c++"

    @classmethod
    def setUpClass(cls) -> None:
        support.need(cls.compiler)
        cls.wheels = support.wheels("cu118")
        cls.directory = support.build(
            "unloading",
            cls.__name__,
            CMAKE_PREFIX_PATH=support.installed(),
            CMAKE_CXX_COMPILER=cls.compiler,
            CMAKE_CXX_FLAGS=f"{support.WARNINGS} {cls.optimisation}",
            MODE=cls.mode,
            WHEELS=support.wheels("cu118", separator=";"),
        )

    def printed(self, program: str, *libraries: str) -> str:
        paths = [self.directory / name for name in (program, *libraries)]
        return run(*paths, PYTHONPATH=self.wheels)

    def test_with_no_flag_it_exports_no_unique_symbol(self) -> None:
        unique = [name for letter, name in exports(self.directory / "libplain.so") if letter == "u"]
        self.assertEqual(unique, [], "one of these keeps a library from being unloaded")

    def test_with_no_flag_it_exports_none_of_the_state(self) -> None:
        data = [
            name for letter, name in exports(self.directory / "libplain.so") if letter not in "TW"
        ]
        self.assertEqual([name for name in data if name.startswith("cuload::")], [])

    def test_with_no_flag_it_unloads(self) -> None:
        self.assertEqual(self.printed("cpp_host", "libplain.so"), UNLOADED_TWICE)

    def test_with_the_version_script_it_exports_only_the_exception_types(self) -> None:
        names = [name for _, name in exports(self.directory / "libhidden.so")]
        added = [name for name in names if not NOT_FROM_CULOAD.match(name)]
        self.assertEqual([name for name in added if not EXCEPTION_TYPE.fullmatch(name)], [])
        self.assertRegex("\n".join(added), r"typeinfo for cuload::\w+::load_error")

    def test_with_the_version_script_it_unloads_from_a_c_program_too(self) -> None:
        for host in ("cpp_host", "c_host"):
            with self.subTest(host):
                self.assertEqual(self.printed(host, "libhidden.so"), UNLOADED_TWICE)

    def test_its_own_interface_may_have_the_types_and_throw_the_exceptions(self) -> None:
        for program in ("call_plain", "call_hidden"):
            with self.subTest(program):
                self.assertEqual(self.printed(program), "libcudart.so.11.0\nalready_loaded\n")

    def test_it_notices_exit_before_any_atexit_function_runs(self) -> None:
        run(self.directory / "call_plain", "exit", PYTHONPATH=self.wheels)


class Compiled(HeaderOnly):
    mode = "compiled"


@support.slow
class HeaderOnlyOptimised(HeaderOnly):
    optimisation = "-O2"


@support.slow
class CompiledOptimised(Compiled):
    optimisation = "-O2"


@support.slow
class LinkTimeOptimised(HeaderOnly):
    optimisation = "-O2 -flto=1"


@support.slow
class Clang(HeaderOnly):
    compiler = "clang++"
