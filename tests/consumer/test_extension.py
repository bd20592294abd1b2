"""examples/extension, from its source to an import, with the real pip, auditwheel and uv."""

from __future__ import annotations

import sys
import unittest
import zipfile

import support
from support import run

import package  # isort: skip
from environments import UV  # isort: skip

MAPPED = """
import ridge
print(*sorted({line.split()[-1] for line in open("/proc/self/maps") if "/libcusolver" in line}))
"""


class Extension(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.split = support.wheels("cu13")
        cls.cuload = package.install()
        cls.tools, cls.site, dist = support.scratch(), support.scratch(), support.scratch()
        pip = [sys.executable, "-m", "pip"]
        run(*pip, "install", "--target", cls.tools, "auditwheel==6.4.2", UV)
        # The index may have another project of that name.
        (own,) = (package.BUILD / "dist").glob("*.whl")
        (dist / "constraints.txt").write_text(f"cuload @ {own.as_uri()}")
        source = support.repository() / "examples/extension"
        options = [
            "--no-deps",
            "--wheel-dir",
            dist,
            "--config-settings=cmake.define.CMAKE_CUDA_ARCHITECTURES=80",
        ]
        names = ("PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT")  # before pip 26.2, and since
        run(*pip, "wheel", *options, source, **dict.fromkeys(names, dist / "constraints.txt"))
        (cls.wheel,) = dist.glob("ridge-*.whl")
        zipfile.ZipFile(cls.wheel).extractall(cls.site)
        (cls.module,) = cls.site.glob("*.so")

    def printed(self, code: str, **variables: object) -> str:
        variables.setdefault("PYTHONPATH", f"{self.site}:{self.split}")
        return run(sys.executable, "-c", code, CUDA_VISIBLE_DEVICES="", **variables).strip()

    def test_the_package_has_the_headers_and_the_cmake_package(self) -> None:
        code = "import cuload; print(cuload.get_include()); print(cuload.get_cmake_dir())"
        include, cmake = run(self.cuload, "-c", code).splitlines()
        folder = support.scratch()
        (folder / "main.cpp").write_text("#include <cuload/cuload.hpp>")
        run("g++", "-std=c++17", "-DCULOAD_COMPILED", "-I", include, "-E", folder / "main.cpp")
        project = "project(p NONE)\nfind_package(cuload 0.3 REQUIRED)"
        (folder / "CMakeLists.txt").write_text(project)
        run("cmake", "-S", folder, "-B", folder / "out", f"-Dcuload_DIR={cmake}")

    def test_it_links_no_cuda_library_and_exports_only_its_init_function(self) -> None:
        self.assertNotRegex(run("readelf", "-d", self.module), r"\[lib(cu|nv)|RPATH|RUNPATH")
        exported = run("nm", "-D", "--defined-only", "--format=just-symbols", self.module)
        self.assertEqual(exported.split(), ["PyInit_ridge"])

    def test_auditwheel_gives_it_a_manylinux_tag_and_bundles_nothing(self) -> None:
        support.need("patchelf")
        out = support.scratch()
        repair = [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", out, self.wheel]
        run(*repair, PYTHONPATH=self.tools)
        (repaired,) = out.glob("*manylinux*.whl")
        names = zipfile.ZipFile(repaired).namelist()
        self.assertEqual([name for name in names if ".so" in name], [self.module.name])

    def test_it_imports_with_the_wheels_split_and_added_to_sys_path(self) -> None:
        solver = str(support.library("cu13", "libcusolver.so.12"))
        self.assertEqual(self.printed(MAPPED), solver)
        extended = f"import sys; sys.path += {self.split!r}.split(':')"
        self.assertEqual(self.printed(extended + MAPPED, PYTHONPATH=self.site), solver)

    def test_it_imports_with_the_wheels_together_and_under_uv_run_with(self) -> None:
        project = support.scratch() / "l'été"  # which uv writes with escapes
        project.mkdir()
        uv = [self.tools / "bin/uv", "--system-certs", "--cache-dir", project / "cache"]
        run(*uv, "venv", "--python", sys.executable, cwd=project)
        run(*uv, "pip", "install", "--no-deps", self.wheel, cwd=project)
        solver = "nvidia-cusolver==12.0.4.66"
        said = run(*uv, "run", "--with", solver, "python", "-c", MAPPED, cwd=project)
        self.assertRegex(said, rf"^{project}/cache/\S+/libcusolver.so.12$")
        # Without the line for sys.path, as for stubs alone: the command sees only VIRTUAL_ENV.
        find = [self.cuload, "-c", "import cuload; print(cuload.find('cusolver')['cusolver'].path)"]
        self.assertEqual(run(*uv, "run", "--with", solver, *find, cwd=project), said)

        run(*uv, "pip", "install", self.wheel, solver, cwd=project)
        said = run(project / ".venv/bin/python", "-c", MAPPED)
        self.assertRegex(said, rf"^{project}/.venv/\S+/libcusolver.so.12$")

    def test_the_doctor_does_not_blame_it_for_having_no_run_path(self) -> None:
        code = """import cuload
for static in (False, True):
    report = cuload.doctor("ridge", no_gpu=True, static=static)
    print(*[(one.verdict, one.evidence) for one in report.programs])"""
        said = run(self.cuload, "-c", code, PYTHONPATH=f"{self.site}:{self.split}")
        self.assertEqual(said.splitlines(), ["('ok', 'imported')", "('ok', 'predicted')"])

    def test_a_broken_install_is_an_import_error(self) -> None:
        code = "try: import ridge\nexcept ImportError as error: print(error)"
        said = self.printed(code, CULOAD_LIBRARY_CUSOLVER=self.site / "absent.so")
        self.assertRegex(said, r"(?s)^cannot load cuSOLVER.*\nfix: .*\nin ridge 1\.0$")
        self.assertNotIn(".zip", said)

    def test_with_no_gpu_it_says_so_and_raises_a_rich_error(self) -> None:
        code = """import ridge
print(ridge.is_available(), ridge.why_unavailable().split(":")[0])
try: ridge.fit([1, 2], [2, 4])
except ridge.CudaError as error: print(error.cause, error.free_memory)"""
        self.assertRegex(
            self.printed(code),
            r"^False cusolverDnCreate failed\n(no_driver|no_device|stub_driver) None$",
        )
