"""CMake's cuload_find_file on NVIDIA's own files, with the command as the judge."""

import json
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from common import BUILD, ROOT, SHARED_TOOL, fetched, run_alone, wheels

FACTS = ("FOUND", "FILE", "VERSION", "CUDA", "INCLUDE_DIRS")
USUAL = ["ptxas", "libdevice", "cuda_fp16.h", "cuda/std/version", "libcudadevrt.a"]


def only(paths):
    return "NO_DEFAULT_PATH PATHS " + " ".join(f'"{path}"' for path in paths)


class Project(unittest.TestCase):
    """A project that is only configured."""

    def setUp(self):
        self.directory = Path(tempfile.mkdtemp(prefix="cuload [find] ")).resolve()
        self.addCleanup(shutil.rmtree, self.directory)

    def configure(self, code, system=None, **variables):
        (self.directory / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.21)
            project(finder LANGUAGES NONE)
            include("{ROOT}/cmake/cuload_api.cmake")
            {code}
        """)
        options = [SHARED_TOOL]
        if system:
            options += [f"-DCMAKE_SYSTEM_NAME={system}", "-DCMAKE_SYSTEM_PROCESSOR=AMD64"]
        directories = ["-S", self.directory, "-B", self.directory / "build"]
        return run_alone("cmake", "-GNinja", *directories, *options, **variables)

    def find(self, names, options, before="", **settings):
        """The facts of each name. The warnings are left in `self.warnings`."""
        code = before
        for name in names:
            prefix = "cuload_" + re.sub(r"\W", "_", name)
            values = "|".join(f"${{{prefix}_{fact}}}" for fact in FACTS)
            code += f'\ncuload_find_file({name} {options})\nmessage(STATUS "facts {values}")'
        done = self.configure(code, **settings)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.warnings = " ".join(done.stderr.split())
        rows = re.findall(r"^-- facts (.*)", done.stdout, re.MULTILINE)
        return {name: dict(zip(FACTS, row.split("|"))) for name, row in zip(names, rows)}


class AgreesWithTheCommand(Project):
    def compare(self, paths, cuda, names, libraries=(), library_paths=None):
        """Returns the names that both found. `library_paths` may hold the libraries to a part."""
        before = "".join(
            f"cuload_find_library({name} CUDA {cuda} REQUIRED {only(library_paths or paths)})\n"
            f'file(APPEND libraries "{name}=${{cuload_{name}_LIBRARY}}\\n")\n'
            for name in libraries
        )
        options = only(paths) if libraries else f"CUDA {cuda} {only(paths)}"
        found = self.find(names, options, before)
        exact = (self.directory / "libraries").read_text().splitlines() if libraries else []
        search = [word for path in paths for word in ("--path", path)]
        for name, facts in found.items():
            request = ["find", *exact, name, "--cuda", cuda, "--only", *search, "--json"]
            report = json.loads(run_alone(BUILD / "bin/cuload", *request).stdout)
            file = (report.get("files") or [{}])[0]
            expected = {
                "FOUND": "TRUE" if file else "FALSE",
                "FILE": file.get("path", ""),
                "VERSION": file.get("version") or "",
                "CUDA": str(cuda) if file else "",
                "INCLUDE_DIRS": ";".join(file.get("include_directories", [])),
            }
            self.assertEqual(facts, expected, name)
        return [name for name in names if found[name]["FOUND"] == "TRUE"]

    def test_split_wheels_of_each_major_among_the_others(self):
        paths = [*wheels("cu118", "cu13"), fetched("nvcc13"), *wheels("cu129")]
        names = [*USUAL, "cusolverDn.h", "cudnn.h"]
        for cuda in (11, 12, 13):
            with self.subTest(cuda=cuda):
                self.assertGreaterEqual(len(self.compare(paths, cuda, names)), len(names) - 1)

    def test_a_conda_prefix(self):
        names = [*USUAL, "nvcc", "cuobjdump", "cudafe++", "cicc"]
        self.assertEqual(self.compare([fetched("nvcc129")], 12, names), names)

    def test_conda_s_old_toolkit_has_bitcode_and_an_archive_but_no_tool(self):
        found = self.compare([fetched("cuda111")], 11, USUAL, ["nvrtc", "nvvm"])
        self.assertEqual(found, ["libdevice", "libcudadevrt.a"])

    def test_headers_are_no_newer_than_nvrtc(self):
        paths = wheels("cu129", "cu121")
        found = self.compare(paths, 12, USUAL, ["nvrtc"], wheels("cu121"))
        self.assertIn("cuda_fp16.h", found)
        self.assertNotIn("cuda/std/version", found)

    def test_ptxas_reads_the_ptx_of_nvrtc(self):
        paths = [fetched("nvcc13"), *wheels("cu135")]
        found = self.compare(paths, 13, ["ptxas", "nvcc"], ["nvrtc"], wheels("cu135"))
        self.assertEqual(found, ["nvcc"])

    def test_libdevice_is_no_newer_than_nvvm(self):
        newer = [path for path in wheels("cu135") if path.name == "nvidia-nvvm"]
        before = f"cuload_find_library(nvvm REQUIRED {only([fetched('nvcc13')])})"
        self.assertEqual(self.find(["libdevice"], only(newer), before)["libdevice"]["FILE"], "")

    def test_the_install_of_a_found_library_comes_first(self):
        paths = [fetched("nvcc129"), *wheels("cu129", "cu121")]
        names = ["libdevice", "cuda_runtime.h", "cublas_v2.h"]
        self.assertEqual(self.compare(paths, 12, names[:1], ["nvvm"], wheels("cu129")), names[:1])
        (self.directory / "libraries").unlink()
        found = self.compare(paths, 12, names[1:], ["cudart", "cublas"], wheels("cu121"))
        self.assertEqual(found, names[1:])


class ByItself(Project):
    def test_a_cross_build_finds_the_files_of_windows_wheels(self):
        paths = wheels("win12", "win13", "win-tools")
        for cuda, version in ((12, "12.9.86"), (13, "13.0.88")):
            found = self.find(USUAL, f"CUDA {cuda} REQUIRED {only(paths)}", system="Windows")
            files = [Path(facts["FILE"]).name for facts in found.values()]
            expected = ["ptxas.exe", "libdevice.10.bc", "cuda_fp16.h", "version", "cudadevrt.lib"]
            self.assertEqual(files, expected)
            self.assertEqual({facts["CUDA"] for facts in found.values()}, {str(cuda)})
            self.assertEqual(found["ptxas"]["VERSION"], version)
            self.assertEqual(self.warnings.count("cuload:"), 0, self.warnings)

    def test_a_header_of_cuda_13_brings_the_directory_of_cccl(self):
        include = fetched("nvcc13") / "nvidia/cu13/include"
        (facts,) = self.find(["cooperative_groups.h"], only([fetched("nvcc13")])).values()
        self.assertEqual(facts["INCLUDE_DIRS"], f"{include};{include}/cccl")

    def test_the_first_file_decides_the_major(self):
        before = f"cuload_find_file(libdevice {only(wheels('cu118'))})"
        found = self.find(["libdevice"], only(wheels("cu129", "cu118")), before)
        self.assertEqual(found["libdevice"]["CUDA"], "11")

    def test_a_minor_is_preferred_and_another_gives_a_warning(self):
        paths = only(wheels("cu129", "cu121"))
        name = "libcudadevrt.a"
        self.assertEqual(self.find([name], f"CUDA 12.9 {paths}")[name]["VERSION"], "12.9.79")
        self.assertEqual(self.find([name], f"CUDA 12.4 {paths}")[name]["VERSION"], "12.9.79")
        self.assertIn("is not from CUDA 12.4", self.warnings)

    def test_the_toolkit_of_nvcc_on_path_is_searched(self):
        toolkit = fetched("nvcc13") / "nvidia/cu13"
        path = f"{toolkit}/bin:{Path(shutil.which('cmake')).parent}:/usr/bin"
        found = self.find(["libdevice"], "", PATH=path)["libdevice"]
        self.assertEqual(found["FILE"], str(toolkit / "nvvm/libdevice/libdevice.10.bc"))

    def test_a_broken_copy_is_passed_over_and_wheels_need_no_record(self):
        (wheel,) = [path for path in wheels("cu129") if "nvcc" in path.name]
        below = "nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc"
        site = self.directory / "site"
        (site / below).parent.mkdir(parents=True)
        (site / below).symlink_to(wheel / below)
        (site / "nvidia_cuda_nvcc_cu12-12.9.86.dist-info").mkdir()
        (self.directory / "libdevice.10.bc").write_text("not bitcode")
        found = self.find(["libdevice"], only([self.directory, site]))["libdevice"]
        self.assertEqual((found["FILE"], found["VERSION"]), (str(site / below), "12.9.86"))

    def test_required_names_what_was_refused(self):
        done = self.configure(
            f"cuload_find_file(libdevice CUDA 13 REQUIRED {only(wheels('cu129'))})"
        )
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("libdevice.10.bc (12.9.86) is for CUDA 12", done.stderr)

    def test_a_wrong_call_is_an_error(self):
        for call in ("cublas", "../cuda.h", "/cuda.h", "ptxas nvcc", "ptxas CUDA twelve", '""'):
            done = self.configure(f"cuload_find_file({call})")
            self.assertIn("give the name of one tool", " ".join(done.stderr.split()), call)
