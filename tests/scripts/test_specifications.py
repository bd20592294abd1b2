"""The layouts that the parsers use agree with the system's own headers."""

import shutil
import unittest

from common import ROOT, run


class Specifications(unittest.TestCase):
    def compiles(self, compiler, name):
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        source = ROOT / "tests" / "specifications" / name
        result = run(compiler, "-std=c++17", "-I", ROOT / "include", "-fsyntax-only", source)
        self.assertEqual(result.returncode, 0, result.stderr[:3000])

    def test_elf_and_archives_agree_with_elf_h_and_ar_h(self):
        self.compiles("g++", "elf.cpp")

    def test_pe_and_win32_agree_with_windows_h(self):
        self.compiles("x86_64-w64-mingw32-g++-posix", "windows.cpp")
