"""What header-only mode costs a program, and what it must leave out of one."""

import re
import shutil

from common import ROOT, CaseWithFolder, includes, run

PROGRAMS = ROOT / "benchmarks/compile"
HEADER_ONLY = ["-std=c++17", "-I", ROOT / "include"]

# In KiB, with g++ 12 at -O2 on x86-64. docs/benchmarks.md has today's sizes.
MOST_FOR_TYPED_CALLS = 330
MOST_FOR_THE_README = 525

# Of the search for components, and of the installers' commands.
UNUSED_BY_BOTH = (b"is not LLVM bitcode", b"--force-reinstall")


class Weight(CaseWithFolder):
    def program(self, source, *options):
        output = self.folder / "program"
        line = ["g++", *HEADER_ONLY, "-O2", "-Wall", "-Werror", *includes("cu13"), *options]
        self.passes(run(*line, source, "-s", "-ldl", "-o", output))
        return output.read_bytes()

    def assert_adds_at_most(self, program, kib):
        compiler = self.passes(run("g++", "-dumpversion")) + run("g++", "-dumpmachine").stdout
        if not compiler.startswith("12\nx86_64"):
            self.skipTest("the sizes are those of g++ 12 on x86-64")
        (self.folder / "empty.cpp").write_text("int main() {}")
        added = len(program) - len(self.program(self.folder / "empty.cpp"))
        self.assertLessEqual(added // 1024, kib)

    def test_typed_calls_are_small_and_bring_no_advice_that_they_cannot_give(self):
        program = self.program(PROGRAMS / "ten_calls.cpp", "-DTYPED")
        self.assertIn(b"cannot load ", program)
        for words in (b"Ray", b"notebook", b"Requires-Dist", *UNUSED_BY_BOTH):
            self.assertFalse(words in program, words)
        self.assert_adds_at_most(program, MOST_FOR_TYPED_CALLS)

    def test_the_readme_s_example_is_small(self):
        program = self.program(PROGRAMS / "readme.cpp")
        for words in UNUSED_BY_BOTH:
            self.assertFalse(words in program, words)
        self.assert_adds_at_most(program, MOST_FOR_THE_README)

    def test_a_project_may_delete_the_features_that_it_does_not_call(self):
        copy = shutil.copytree(ROOT / "include", self.folder / "include")
        for feature in ("preload", "components", "requests", "device_code", "start", "stubs"):
            shutil.rmtree(copy / "cuload/detail" / feature)
        line = ["g++", "-std=c++17", "-I", copy, *includes("cu13"), "-DTHIN"]
        line += ["-include", "cuload/function.hpp", PROGRAMS / "ten_calls.cpp"]
        self.passes(run(*line, "-ldl", "-o", self.folder / "program"))
        failed = run(self.folder / "program", CULOAD_LIBRARY_CUBLAS=str(self.folder / "absent"))
        self.assertIn("cannot load cuBLAS", failed.stderr)

    def test_mingw_builds_the_readme_s_example_with_no_flag(self):
        compiler = shutil.which("x86_64-w64-mingw32-g++-posix")
        if not compiler:
            self.skipTest("MinGW is not installed")
        line = [compiler, *HEADER_ONLY, *includes("cu13"), PROGRAMS / "readme.cpp"]
        self.passes(run(*line, "-o", self.folder / "program.exe"))

    def test_the_headers_define_no_macro_but_their_own_and_the_standard_library_s(self):
        headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h*"))
        standard = "".join(sorted(set(re.findall(r"#include <\w+>\n", headers))))
        for compiler in filter(shutil.which, ("g++", "x86_64-w64-mingw32-g++-posix")):
            listed = [
                self.passes(run(compiler, *HEADER_ONLY, "-dM", "-E", "-xc++", "-", text=text))
                for text in (
                    "#include <cuload/link_stubs.hpp>\n#include <cuload/cuload.hpp>",
                    standard,
                )
            ]
            ours, theirs = (set(re.findall(r"#define (\w+)", text)) for text in listed)
            self.assertEqual({name for name in ours - theirs if "CULOAD_" not in name}, set())
