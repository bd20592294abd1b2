"""The wheel that scripts/build_wheels.sh makes for this interpreter."""

from __future__ import annotations

import os
import sys
import unittest

import support
from support import run


@support.slow
class ReleaseWheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.wheels = support.wheels("cu129")
        dist = support.scratch()
        variables = {"CULOAD_CACHE": support.fetch.cache(), "CMAKE_BUILD_PARALLEL_LEVEL": 2}
        if "CMAKE_CXX_COMPILER_LAUNCHER" in os.environ:
            variables["CMAKE_CXX_COMPILER_LAUNCHER"] = os.environ["CMAKE_CXX_COMPILER_LAUNCHER"]
        run(support.repository() / "scripts/build_wheels.sh", dist, sys.executable, **variables)
        (cls.wheel,) = dist.iterdir()
        cls.site = support.scratch()
        run(sys.executable, "-m", "pip", "install", "--target", cls.site, cls.wheel)

    def test_auditwheel_gave_it_the_manylinux_tag(self) -> None:
        self.assertIn("manylinux_2_17_x86_64", self.wheel.name)

    def test_it_is_on_the_stable_abi_from_python_3_12(self) -> None:
        self.assertEqual("-cp312-abi3-" in self.wheel.name, sys.version_info >= (3, 12))

    def test_it_needs_no_libstdcxx_and_names_no_directory_of_the_build(self) -> None:
        libraries = list(self.site.rglob("*.so"))
        self.assertTrue(libraries)
        self.assertNotRegex(run("readelf", "--dynamic", *libraries), "RPATH|RUNPATH|libstdc")

    def test_the_package_and_its_command_find_a_real_cudart(self) -> None:
        cudart = support.library("cu129", "libcudart.so.12")
        path = f"{self.site}{os.pathsep}{self.wheels}"
        code = "import cuload; print(cuload.load('cudart', cuda=12)['cudart'].path)"
        self.assertEqual(run(sys.executable, "-c", code, PYTHONPATH=path), f"{cudart}\n")
        command = [sys.executable, "-m", "cuload", "load", "--cuda", 12, "cudart"]
        self.assertIn(str(cudart), run(*command, PYTHONPATH=path))
