"""The command finds the headers, tools, static libraries and bitcode that cuda-pathfinder finds."""

import json
import os
import shutil
import sys
import tempfile
import unittest
import venv
from collections import Counter
from pathlib import Path

from common import BUILD, CACHE, fetched, run_alone, wheels

# Prints [kind, cuload's name, pathfinder's file or null] for all that pathfinder supports.
ASK_PATHFINDER = """
import json, os
from cuda import pathfinder
from cuda.pathfinder._headers.header_descriptor_catalog import HEADER_DESCRIPTOR_CATALOG
from cuda.pathfinder._static_libs.find_bitcode_lib import _SUPPORTED_BITCODE_LIBS_INFO as BITCODE

def or_none(find, name):
    try:
        return find(name)
    except (pathfinder.StaticLibNotFoundError, pathfinder.BitcodeLibNotFoundError):
        return None

rows = []
for header in HEADER_DESCRIPTOR_CATALOG:
    directory = pathfinder.find_nvidia_header_directory(header.name)
    name = header.header_basename
    rows.append(["header", name, directory and os.path.join(directory, name)])
for name in pathfinder.SUPPORTED_BINARY_UTILITIES:
    rows.append(["tool", name, pathfinder.find_nvidia_binary_utility(name)])
for name in pathfinder.SUPPORTED_STATIC_LIBS:
    rows.append(["static_library", f"lib{name}.a", or_none(pathfinder.find_static_lib, name)])
for name in pathfinder.SUPPORTED_BITCODE_LIBS:
    rows.append(["bitcode", BITCODE[name]["filename"], or_none(pathfinder.find_bitcode_lib, name)])
print(json.dumps(rows))
"""

SUPPORTED = {"header": 31, "tool": 16, "static_library": 3, "bitcode": 3}
IN_LARGE_PACKAGES = {"libcufft_static.a", "ncu"}
WITHOUT_A_PACKAGE = {"nsys", "nsight-sys", "nsight-compute"}


def link_together(sources, destination):
    """Links each file, and the first of several with one path."""
    for source in sources:
        for directory, _, files in os.walk(source):
            copy = destination / Path(directory).relative_to(source)
            copy.mkdir(parents=True, exist_ok=True)
            for file in files:
                if not (copy / file).is_symlink():
                    (copy / file).symlink_to(Path(directory, file))


class Pathfinder(unittest.TestCase):
    def compare(self, cuda, sites=(), prefix=None):
        """Returns the kind of each name that pathfinder supports, and the names that both found."""
        environment = Path(tempfile.mkdtemp(prefix="cuload-pathfinder-")).resolve()
        self.addCleanup(shutil.rmtree, environment)
        venv.create(environment, symlinks=True)
        site = environment / f"lib/python3.{sys.version_info.minor}/site-packages"
        link_together([*wheels("pathfinder"), *sites], site)
        variables = {"CONDA_PREFIX": prefix} if prefix else {}
        asked = run_alone(environment / "bin/python", "-c", ASK_PATHFINDER, **variables)
        self.assertEqual(asked.returncode, 0, asked.stderr)

        kinds, found = {}, set()
        for kind, name, path in json.loads(asked.stdout):
            kinds[name] = kind
            # Pathfinder goes on to the machine's own toolkit.
            if not path or CACHE.resolve() not in Path(path).resolve().parents:
                continue
            request = ["find", name, "--cuda", cuda, "--only", "--path", prefix or site, "--json"]
            done = run_alone(BUILD / "bin/cuload", *request)
            with self.subTest(cuda=cuda, name=name):
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                (file,) = json.loads(done.stdout)["files"]
                self.assertEqual(Path(file["path"]).resolve(), Path(path).resolve())
                self.assertEqual(file["kind"], kind)
                found.add(name)
        return kinds, found

    def test_all_that_has_a_package_is_the_same_file(self):
        sites = [
            *wheels("components", "cu13", "cu13-more", "cu13-rest", "cudla"),
            fetched("nvcc13"),
        ]
        kinds, in_wheels = self.compare(13, sites)
        _, in_conda = self.compare(12, prefix=fetched("components-conda"))
        self.assertEqual(Counter(kinds.values()), SUPPORTED)
        self.assertEqual(set(kinds) - in_wheels - in_conda, WITHOUT_A_PACKAGE | IN_LARGE_PACKAGES)
        self.assertEqual((len(in_wheels), len(in_conda)), (44, 4))

    def test_those_in_large_packages(self):
        self.assertEqual(self.compare(13, prefix=fetched("components-large"))[1], IN_LARGE_PACKAGES)

    def test_the_wheels_of_cuda_12_have_a_directory_each(self):
        self.assertEqual(len(self.compare(12, wheels("cu129"))[1]), 17)

    def test_a_conda_prefix_with_the_compiler(self):
        self.assertEqual(len(self.compare(12, prefix=fetched("nvcc129"))[1]), 11)
