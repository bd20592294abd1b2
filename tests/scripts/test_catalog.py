"""The catalog: its generator, and its tables against NVIDIA's own headers and libraries."""

import json
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import tomllib
from common import BUILD, CACHE, ROOT, SHARED_TOOL, includes, run, wheels

COMMAND = BUILD / "bin/cuload"
DATA = "data/libraries.toml"
GENERATED = "include/cuload/detail/catalog/generated"
LIBRARIES = tomllib.loads((ROOT / DATA).read_text())["library"]
BY_NAME = {library["name"]: library for library in LIBRARIES}


class Case(unittest.TestCase):
    def scratch(self):
        directory = tempfile.TemporaryDirectory(prefix="cuload-catalog-")
        self.addCleanup(directory.cleanup)
        return Path(directory.name)

    def copy_of_tree(self):
        tree = self.scratch()
        for name in ("data", "include", "scripts", "src"):
            shutil.copytree(ROOT / name, tree / name)
        return tree

    def edit(self, path, old, new):
        text = path.read_text()
        self.assertIn(old, text)
        path.write_text(text.replace(old, new, 1))

    def succeed(self, *command, **options):
        done = run(*command, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout


def generator(tree):
    return [sys.executable, "-B", tree / "scripts/generate_catalog.py"]


def roots_of(*sets):
    """A conda set is one install, and a set of wheels has a site-packages directory for each."""
    if (CACHE / sets[0] / "conda-meta").is_dir():
        return [CACHE / name for name in sets]
    return wheels(*sets)


def libraries_in(roots):
    files = {path.name.split(".")[0] for root in roots for path in root.rglob("*.so*")}
    return [library["name"] for library in LIBRARIES if f"lib{library['stem']}" in files]


class Generator(Case):
    def test_the_checked_in_tables_are_current(self):
        self.succeed(*generator(ROOT), "--check")

    def test_stale_tables_are_named_and_not_written(self):
        tree = self.copy_of_tree()
        self.edit(tree / DATA, 'wheel = "cublas"', 'wheel = "elsewhere"')
        for _ in range(2):
            done = run(*generator(tree), "--check")
            self.assertEqual(done.returncode, 1)
            self.assertIn("generated/libraries.hpp is stale", done.stderr)
            self.assertIn("generated/text.hpp is stale", done.stderr)
        self.succeed(*generator(tree))
        self.succeed(*generator(tree), "--check")

    def test_the_formatting_of_the_data_changes_nothing(self):
        tree = self.copy_of_tree()
        text = (tree / DATA).read_text()
        (tree / DATA).write_text(text.replace(" = ", "=").replace('["', '[\n  # comment\n  "'))
        self.succeed(*generator(tree), "--check")

    def test_a_mistake_in_the_data_is_reported_with_its_library(self):
        tree = self.copy_of_tree()
        original = (tree / DATA).read_text()
        stem = 'stem = "cudss"'
        for new, message in [
            ('stme = "cudss"', "library cudss: unknown field stme (did you mean stem?)"),
            ("", "library cudss: the field stem is missing"),
            ("stem = 3", "library cudss: stem: expected a string, not 3"),
            ('stem = "cu;dss"', "library cudss: stem: expected one word"),
            ('stem = "cublas"', "the stem cublas is used 2 times"),
            ("stem = ", "data/libraries.toml: Invalid value (at line"),
            (f'{stem}\nfamily = "cuda"', "library cudss: there is no library cuda"),
            (f'{stem}\nfamily = "cublas"', "library cudss: it must stand after cublas"),
            (f'{stem}\naliases = ["cuda-runtime"]', "the name cuda_runtime is used 2 times"),
            (f'{stem}\nkernel_module = "same"', "expected one of none, at_least, exact"),
            (f'{stem}\nfile_names_like = "nccl"', "nccl has no file_names of its own"),
            (f'{stem}\nfile_names = [{{ cuda = "12 to 11", so = "1" }}]', "ends before it starts"),
            (f'{stem}\nversion = {{ query = "property" }}', "query and function go together"),
        ]:
            with self.subTest(new):
                (tree / DATA).write_text(original.replace(stem, new))
                done = run(*generator(tree))
                self.assertEqual(done.returncode, 2)
                self.assertIn(message, done.stderr)


# Enumerators that are no status: a count, which grows with each release, and a width.
NOT_STATUSES = {"ncclNumResults", "CUPTI_ERROR_FORCE_INT", "NVIMGCODEC_STATUS_ENUM_FORCE_INT"}
NOT_STATUSES |= {"CUSTATEVEC_STATUS_MAX_VALUE", "CU_FILE_IO_MAX_ERROR"}

STATUS_PROGRAM = """
#include <cstdio>
#include <cuload/detail/catalog/statuses.hpp>
%s
void show(const char* library, cuload::version release, const char* enumerator, int status) {
  const std::string name = cuload::detail::catalog::status_name(library, release, status);
  std::printf("%%s %%d %%s %%s\\n", library, status, enumerator, name.empty() ? "-" : name.c_str());
}
int main() {
  const cuload::detail::arena_scope memory;
%s
}
"""


def statuses_of(library):
    return BY_NAME[library.get("statuses_like", library["name"])].get("statuses")


def is_error(name):
    return name not in NOT_STATUSES and not re.fullmatch(r"NPP_\w+_WARNING", name)


def status_enumerators(code, prefix):
    """The errors in the largest enumeration that has a success and names with this prefix."""
    candidates = []
    for body in re.findall(r"\benum\b[^{;]*\{([^}]*)\}", code):
        names = re.findall(r"(?:^|,)\s*(\w+)", body)
        successes = [name for name in names if name.lower().endswith(("success", "no_error"))]
        if successes:
            candidates.append([n for n in names if n.startswith(prefix) and n not in successes])
    return [name for name in max(candidates, key=len) if is_error(name)]


def release_in_headers(library):
    """C++ for the version that the library's headers give."""
    macros = library.get("version", {}).get("macros", [])
    if library["header"] == "npp.h":
        macros = ["NPP_VER_MAJOR", "NPP_VER_MINOR"]  # the catalog reads no version of NPP's files
    if len(macros) == 1:
        return f"cuload::version{{{macros[0]} / 1000, {macros[0]} % 1000 / 10}}"
    return f"cuload::version{{{', '.join(macros)}}}"


class Statuses(Case):
    def compare(self, tree, *sets):
        """The libraries that were compared, and the statuses that the built table has wrong."""
        patterns = ("include", "targets/*/include", "nvidia/*/include", "cu*/include")
        patterns += ("nvidia/cublasmp/*/include", "include/ffnvcodec")
        own = [path for root in roots_of(*sets) for p in patterns for path in root.glob(p)]
        # Some sets lack the headers that theirs include.
        flags = [word for path in own for word in ("-isystem", path)] + includes("cu129")
        libraries = [
            library
            for library in LIBRARIES
            if statuses_of(library) and any((path / library["header"]).exists() for path in own)
        ]
        headers = "".join(f"#include <{library['header']}>\n" for library in libraries)
        code = self.succeed("c++", "-E", "-P", "-xc++", "-", *flags, text=headers)
        calls = []
        for library in libraries:
            enumerators = status_enumerators(code, statuses_of(library)[0]["prefix"])
            self.assertGreater(len(enumerators), 3, library["name"])
            start = f'show("{library["name"]}", {release_in_headers(library)}'
            calls += [f'{start}, "{name}", {name});' for name in enumerators]

        program = self.scratch() / "statuses"
        source = STATUS_PROGRAM % (headers, "\n".join(calls))
        compiler = ["c++", "-std=c++17", "-w", f"-I{tree}/include", *flags]
        self.succeed(*compiler, "-xc++", "-", "-o", program, text=source)

        # A header may have several names for one number.
        declared = {}
        for line in self.succeed(program).splitlines():
            library, status, enumerator, name = line.split()
            declared.setdefault((library, int(status), name), []).append(enumerator)
        wrong = [key for key, enumerators in declared.items() if key[2] not in enumerators]
        return {library["name"] for library in libraries}, wrong

    def test_the_newest_headers_cover_every_library_that_has_statuses(self):
        compared, wrong = self.compare(ROOT, "cu13", "cu13-more", "cu13-rest", "products", "cudla")
        encoder, wrong_in_encoder = self.compare(ROOT, "nvenc")
        self.assertEqual(wrong + wrong_in_encoder, [])
        expected = {item["name"] for item in LIBRARIES if "statuses" in item}
        self.assertEqual(expected - compared - encoder, set())

    def test_every_status_has_its_name_and_number_in_each_other_release(self):
        releases = ("cu135", "cu129", "cu121", "cu118", "torch113", "cudnn80", "cuda101", "stubs")
        for name in releases:
            with self.subTest(name):
                compared, wrong = self.compare(ROOT, name)
                self.assertTrue(compared)
                self.assertEqual(wrong, [])

    def assert_cublas_is_wrong(self, tree):
        _, wrong = self.compare(tree, "cu13")
        self.assertIn(("cublas", 1, "CUBLAS_STATUS_ALLOC_FAILED"), wrong)
        self.assertIn(("cublas", 3, "CUBLAS_STATUS_BANANA"), wrong)

    def test_wrong_names_in_the_data_are_noticed(self):
        tree = self.copy_of_tree()
        start = (
            'prefix = "CUBLAS_STATUS_"\nwithout_library = 1\nwithout_function = 15\n'
            '[library.statuses.codes]\n1 = { name = "%s", means = "vague" }\n3 = { name = "%s"'
        )
        old, new = start % ("NOT_INITIALIZED", "ALLOC_FAILED"), start % ("ALLOC_FAILED", "BANANA")
        self.edit(tree / DATA, old, new)
        self.succeed(*generator(tree))
        self.assert_cublas_is_wrong(tree)

    def test_wrong_names_in_the_generated_table_are_noticed(self):
        tree = self.copy_of_tree()
        table = tree / GENERATED / "statuses.hpp"
        start = ' cublas_meanings_0,\n    "1=%s 3=%s'
        old, new = start % ("NOT_INITIALIZED", "ALLOC_FAILED"), start % ("ALLOC_FAILED", "BANANA")
        self.edit(table, old, new)
        self.assert_cublas_is_wrong(tree)
        self.assertEqual(run(*generator(tree), "--check").returncode, 1)


FINDER = """
cmake_minimum_required(VERSION 3.21)
project(finder LANGUAGES CXX)
add_subdirectory("%s" cuload)
# A function of its own, so that one call does not choose the CUDA of the next.
function(show written name)
  cuload_find_library(${written} NO_DEFAULT_PATH PATHS ${ROOTS})
  set(is cuload_${name})
  message(STATUS "found|${written}|${${is}_LIBRARY}|${${is}_SONAME}|${${is}_VERSION}|${${is}_CUDA}")
endfunction()
foreach(written name IN ZIP_LISTS WRITTEN NAMES)
  show(${written} ${name})
endforeach()
"""


def answer(path, soname, version, cuda):
    file = str(Path(path).resolve()) if path else ""
    return {"file": file, "soname": soname, "version": version or "", "cuda": str(cuda or "")}


class RealLibraries(Case):
    maxDiff = None

    def ask_resolver(self, written, name, roots):
        paths = [word for root in roots for word in ("--path", root)]
        report = json.loads(self.succeed(COMMAND, "find", written, "--json", "--only", *paths))
        (row,) = [row for row in report["libraries"] if row["name"] == name]
        return answer(row["path"], row["soname"], row["version"], report["cuda"])

    def ask_cmake(self, names, roots):
        project = self.scratch()
        (project / "CMakeLists.txt").write_text(FINDER % ROOT)
        lists = {"WRITTEN": names.keys(), "NAMES": names.values(), "ROOTS": roots}
        settings = [f"-D{key}={';'.join(map(str, items))}" for key, items in lists.items()]
        text = self.succeed("cmake", "-S", project, "-B", project / "build", *settings, SHARED_TOOL)
        rows = [line.split("|") for line in text.splitlines() if line.startswith("-- found|")]
        return {row[1]: answer(*row[2:]) for row in rows}

    def assert_cmake_agrees(self, names, roots):
        """`names` maps what is written to the name that the command prints for it."""
        from_cmake = self.ask_cmake(names, roots)
        for written, name in names.items():
            with self.subTest(written):
                expected = self.ask_resolver(written, name, roots)
                self.assertEqual(from_cmake[written], expected)

    def test_cmake_and_the_resolver_agree_on_each_library(self):
        for sets in (
            ["cuda92"],
            ["cuda101"],
            ["cuda111"],
            ["cudnn80", "cuda111"],
            ["cu118"],
            ["cu121"],
            ["cu129"],
            ["cu13", "cu13-more"],
            ["cu135"],
        ):
            with self.subTest(sets=sets):
                roots = roots_of(*sets)
                names = libraries_in(roots if len(roots) > 2 else roots[:1])
                self.assertTrue(names)
                self.assert_cmake_agrees({name: name for name in names}, roots)

    def test_cmake_and_the_resolver_agree_on_each_spelling(self):
        roots = roots_of("cuda111") + roots_of("cudnn80")
        names = {
            "cuda-runtime": "cudart",
            "libCUDA_Runtime": "cudart",
            "cuBLAS-v2": "cublas",
            "cusolverDn": "cusolver",
            "NPP": "nppc",
            "nvrtc_builtins": "nvrtc-builtins",
            "libcublasLt.so": "cublaslt",
            "libcudart.so.11.0": "cudart",
            "libcudart.so.11.1.74": "cudart",
            "libcudnn_ops_infer.so.8": "cudnn_ops_infer",
        }
        self.assert_cmake_agrees(names, roots)

    def test_each_library_in_the_wheels_is_found_with_its_version(self):
        releases = ((["cu118"], 11), (["cu129"], 12), (["cu13", "cu13-more"], 13), (["cu135"], 13))
        for sets, cuda in releases:
            with self.subTest(sets=sets):
                sites = [word for site in wheels(*sets) for word in ("--site-packages", site)]
                names = libraries_in(wheels(*sets))
                line = [COMMAND, "find", "--json", "--only", "--cuda", cuda]
                found = json.loads(run(*line, *names, *sites).stdout)
                self.assertIsNone(found["error"])
                self.assertGreater(len(names), 15)
                self.assertEqual([row for row in found["libraries"] if not row["version"]], [])


class NewLibrary(Case):
    """new_library/ has a stand-in for a library of NVIDIA's, and all that cuload needs for it."""

    def test_one_entry_and_one_header_give_typed_calls_statuses_and_handles(self):
        sources = Path(__file__).with_name("new_library")
        tree = self.copy_of_tree()
        entry = (sources / "entry.toml").read_text()
        self.edit(tree / DATA, "[[library]]", f"{entry}\n[[library]]")
        shutil.copy(sources / "cuwidget.hpp", tree / "include/cuload")
        self.succeed(*generator(tree))

        # The file of CUDA 12 is first on the path, and the program has CUDA 13's headers.
        directories = []
        for major in (1, 2):
            directory = self.scratch()
            soname = f"libcuwidget.so.{major}"
            flags = ["-shared", "-fPIC", f"-Wl,-soname,{soname}", f"-DCUWIDGET_MAJOR={major}"]
            self.succeed("c++", *flags, sources / "stand_in.cpp", "-o", directory / soname)
            directories.append(directory)
        program = tree / "program"
        flags = ["-std=c++17", f"-I{tree}/include", f"-I{sources}", *includes("cu13")]
        self.succeed("c++", *flags, sources / "program.cpp", "-o", program, "-ldl")
        self.assertEqual(
            self.succeed(program, *directories).splitlines(),
            ["libcuwidget.so.2 2.5", "twice 21 is 42", "CUWIDGET_STATUS_NEGATIVE"],
        )
