"""What compiles, and what must not."""

import re
import shutil
from pathlib import Path

from common import CACHE, COMPILED, HEADERS, LIBRARY, ROOT, CaseWithFolder, includes, run, wheels

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
NVCC12 = [CACHE / "nvcc129/bin/nvcc", "-ccbin", "g++", "-x", "cu", "-c"]


def check_syntax(text, *options, compiler="g++"):
    sets = includes("cu13", *(["cu13-more"] if (CACHE / "cu13-more").is_dir() else []))
    return run(compiler, *COMPILED, *options, *sets, "-fsyntax-only", "-xc++", "-", text=text)


class Compiling(CaseWithFolder):
    def test_the_whole_library_compiles_with_nvcc_12(self):
        if not NVCC12[0].exists():
            self.skipTest("it needs NVIDIA's files: scripts/fetch.py nvcc129")
        line = [*NVCC12, "-std=c++17", "-I", ROOT / "include", *includes("cu129")]
        line += ["-O2", "-arch=sm_80"]
        result = run(*line, ROOT / "examples/versions.cpp", "-o", self.folder / "o")
        self.passes(result)
        self.assertNotIn("include/cuload", result.stderr)

    def test_nvjitlink_works_through_its_versioned_names(self):
        source = """#include <cuload/nvjitlink.hpp>
        int main() { nvJitLinkHandle link; const char* arch = "-arch=sm_80";
          cuload::check(CULOAD_FN(nvJitLinkCreate)(&link, 1, &arch)); }"""
        program = self.folder / "link"
        line = ["g++", *COMPILED, *includes("cu121", "cu129"), "-xc++", "-", "-xnone", LIBRARY]
        self.passes(run(*line, "-o", program, text=source))
        self.passes(run(program, PYTHONPATH=":".join(map(str, wheels("cu121")))))

    def test_wrong_use_does_not_compile(self):
        wrong = {
            "CULOAD_FN(cublasCreate)(1);": "cublasContext",
            "int* p; CULOAD_FN(cudaMalloc)(p, 4);": "void",
            "CULOAD_FN(cublasNoSuchFunction);": "cublasNoSuchFunction",
            "CULOAD_FN(cufftDestroy)(0);": "include this function's header",
            "cuload::cublas_handle a; cuload::cublas_handle b = a;": "deleted",
            "cuload::cublaslt_handle h{cudaStream_t{}};": "takes a stream with each call",
            "cuload::check(1);": "no matching function",
        }
        head = "#include <cuload/cublas.hpp>\nint cufftDestroy(int);\n"
        self.passes(check_syntax(head + "void f() { CULOAD_FN(cublasCreate)(nullptr); }"))
        for line, words in wrong.items():
            result = check_syntax(f"{head}void f() {{ {line} }}")
            self.assertNotEqual(result.returncode, 0, line)
            self.assertIn(words, result.stderr)

    def compiles_strictly(self, headers, standard):
        flags = includes("cu13-rest", "products", "cudla", "cu13-more")
        flags += ["-isystem", CACHE / "nvenc/include/ffnvcodec"]
        if headers[0].stem == "cufftmp":  # it has a cufft.h of its own
            (own,) = (CACHE / "cu13-rest").glob("*/nvidia/cufftmp/*/include")
            flags = ["-isystem", own, *flags]
        text = "".join(f"#include <{path.relative_to(HEADERS.parent)}>\n" for path in headers)
        self.passes(check_syntax(text, f"-std=c++{standard}", *STRICT, *flags))

    def test_each_public_header_compiles_alone(self):
        """A library's full header adds only its tag to the thin one, so those share a file."""
        # No registry has nvcuvid.h.
        headers = [path for path in sorted(HEADERS.glob("*.h*")) if path.stem != "nvdec"]
        full = [h for h in headers if (HEADERS / "call" / h.name).exists() and h.stem != "cufftmp"]
        self.compiles_strictly(full, "17")
        alone = [HEADERS / "call" / path.name if path in full else path for path in headers]
        for index, path in enumerate(alone):
            self.compiles_strictly([path], ("17", "20", "2b")[index % 3])

    def test_the_whole_library_compiles_as_each_standard(self):
        for compiler, standard in (("g++", "20"), ("g++", "2b"), ("clang++", "20")):
            if shutil.which(compiler):
                options = ["-UCULOAD_COMPILED", f"-std=c++{standard}", *STRICT]
                text = "#include <cuload/cusolver.hpp>\n#include <cuload/cudnn.hpp>"
                self.passes(check_syntax(text, *options, compiler=compiler))

    def test_the_macros_of_windows_qt_and_xlib_do_no_harm(self):
        text = "#include <bits/stdc++.h>\n#define Status int\n#define Bool int\n#define None 0\n"
        text += "".join(f"#define {name}\n" for name in ("near", "far", "emit", "slots", "signals"))
        text += "".join(f"#define {name}(...) @\n" for name in ("min", "max", "major", "minor"))
        self.passes(check_syntax(text + "#include <cuload/cuload.hpp>", "-UCULOAD_COMPILED"))

    def test_files_with_and_without_exceptions_share_a_program(self):
        (self.folder / "plain.cpp").write_text("""#include <cuload/cublas.hpp>
        bool refused() { return !cuload::try_load<cuload::cublas>() &&
          !cuload::cublas_handle::try_create() && !cuload::try_check(cudaErrorInvalidValue); }
        void insist() { cuload::load<cuload::cublas>(); cuload::cublas_handle handle; }""")
        (self.folder / "main.cpp").write_text("""#include <cuload/cublas.hpp>
        bool refused(); void insist();
        int main(int count, char**) { cuload::configure({}); if (count > 1) insist();
          try { cuload::load<cuload::cublas>(); } catch (const cuload::load_error&) {
          try { cuload::cublas_handle handle; } catch (const cuload::load_error&) {
            return refused() ? 0 : 1; } } return 1; }""")
        objects = []
        for name, flags in (("plain", ["-fno-exceptions"]), ("main", [])):
            objects.append(self.folder / f"{name}.o")
            line = ["g++", *COMPILED, *flags, *STRICT, *includes("cu13"), "-c"]
            self.passes(run(*line, self.folder / f"{name}.cpp", "-o", objects[-1]))
        self.passes(
            check_syntax(
                (self.folder / "plain.cpp").read_text(), "-fno-exceptions", "-UCULOAD_COMPILED"
            )
        )
        for order in (objects, objects[::-1]):
            self.passes(run("g++", *order, LIBRARY, "-o", self.folder / "mixed"))
            self.passes(run(self.folder / "mixed"))
            self.assertIn("cannot load cuBLAS", run(self.folder / "mixed", "insist").stderr)

    def test_header_only_mode_goes_with_llvms_elf_names_and_with_the_systems_macros(self):
        ours = "#include <cuload/cuload.hpp>\n"
        as_in_llvm = "enum { EM_X86_64 = 62, PT_LOAD = 1, DT_NEEDED = 1 }; struct Elf64_Ehdr {};\n"
        self.passes(check_syntax(ours + as_in_llvm, "-UCULOAD_COMPILED"))
        system = "#include <link.h>\n#include <sys/auxv.h>\n"
        self.passes(check_syntax(ours + system, "-UCULOAD_COMPILED", *STRICT))

    def test_the_snippets_in_the_docs_compile(self):
        pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
        snippets = [s for p in pages for s in re.findall(r"```cpp\n(.*?)```", p.read_text(), re.S)]
        self.assertGreater(len(snippets), 3)
        for snippet in snippets:
            self.passes(check_syntax(snippet))

    def test_musl_refuses_a_library_built_for_glibc(self):
        zig = CACHE / "zig/bin/zig"
        if not zig.exists() or not Path("/lib/ld-musl-x86_64.so.1").exists():
            self.skipTest("it needs musl, and a C++ compiler for it: scripts/fetch.py zig")
        (self.folder / "musl.cpp").write_text("""#include <cuload/cuload.hpp>
        int main() { auto set = cuload::try_load(cuload::request{}.need("cudart"));
          std::printf("%s %s", set.error().cause.c_str(), set.error().message.c_str()); }""")
        line = [zig, "c++", "-target", "x86_64-linux-musl", "-dynamic", "-std=c++17", "-O0", "-g0"]
        line += ["-I", ROOT / "include", self.folder / "musl.cpp", "-o", self.folder / "musl"]
        self.passes(run(*line, ZIG_GLOBAL_CACHE_DIR=str(CACHE / "zig-cache")))
        said = self.passes(run(self.folder / "musl", PYTHONPATH=":".join(map(str, wheels("cu13")))))
        self.assertRegex(said, r"(?s)^host_too_old .*needs glibc 2\.\d+.*runs on musl")
