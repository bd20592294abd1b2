"""cuload_find_library in the HPC SDK, in unpacked archives and in NVIDIA's packages."""

from __future__ import annotations

import shutil
import unittest
from pathlib import Path

import support
from test_find_library import evaluate, find


def install(name: str, pinned_set: str, directory: Path) -> Path:
    """Copies one of NVIDIA's files, without its metadata."""
    directory.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(next(support.fetched(pinned_set).rglob(name)), directory))


class Layouts(unittest.TestCase):
    def setUp(self) -> None:
        self.root = support.scratch()

    def test_a_toolkit_of_the_hpc_sdk_leads_to_its_math_libraries(self) -> None:
        (self.root / "cuda/13.0/bin").mkdir(parents=True)
        install("libnvtiff.so.0", "products", self.root / "math_libs/13.1/lib64")
        expected = install("libnvtiff.so.0", "products", self.root / "math_libs/13.0/lib64")
        self.assertEqual(find("nvtiff", 13, self.root / "cuda/13.0")["LIBRARY"], str(expected))

    def test_the_headers_of_several_archives_go_together(self) -> None:
        archive = self.root / "libnvtiff-linux-x86_64-0.8.0.82_cuda13-archive"
        runtime = self.root / "cuda_cudart-linux-x86_64-13.0.96-archive"
        expected = install("libnvtiff.so.0", "products", archive / "lib")
        install("nvtiff.h", "products", archive / "include")
        install("cuda_runtime_api.h", "cu13", runtime / "include")
        found = find("nvtiff", 13, self.root)
        self.assertEqual(found["LIBRARY"], str(expected))
        self.assertEqual(found["INCLUDE_DIRS"], f"{archive}/include;{runtime}/include")
        self.assertEqual(find("nvtiff", 12, self.root)["FOUND"], "FALSE")

    def test_a_package_has_a_directory_for_each_major(self) -> None:
        for major in (12, 13):
            install("libnvtiff.so.0", "products", self.root / f"usr/lib64/libnvtiff/{major}")
            install("nvtiff.h", "products", self.root / f"usr/include/libnvtiff/{major}")
        for major in (12, 13):
            found = find("nvtiff", major, self.root)
            self.assertIn(f"/lib64/libnvtiff/{major}/", found["LIBRARY"])
            self.assertEqual(found["INCLUDE_DIRS"], f"{self.root}/usr/include/libnvtiff/{major}")

    def test_a_product_has_its_own_variable(self) -> None:
        expected = install("libnvcomp.so.6", "products", self.root / "lib")
        found = evaluate("cuload_find_library(nvcomp)", "nvcomp", NVCOMP_ROOT=self.root)
        self.assertEqual(found["LIBRARY"], str(expected))
