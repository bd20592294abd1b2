"""NVIDIA's own compilers judge the components that cuload finds. None of it needs a GPU."""

import json
import os
from pathlib import Path

from common import BUILD, COMPILED, LIBRARY, CaseWithFolder, fetched, includes, run, wheels


class RunTimeCompiler(CaseWithFolder):
    def compile_and_assemble(self, sets, sites, other_cuda):
        """`sites` have one wheel each. `other_cuda` is a whole toolkit of the other major."""
        nvvm = [w for site in sites for d in site.glob("nvidia/*/nvvm/include") for w in ("-I", d)]
        program = self.folder / "program"
        source = Path(__file__).with_name("run_time_compiler.cpp")
        self.passes(run("g++", *COMPILED, *includes(*sets), *nvvm, source, LIBRARY, "-o", program))
        variables = {"PYTHONPATH": ":".join(map(str, sites)), "CUDA_HOME": str(other_cuda)}
        variables["PATH"] = f"{other_cuda}/bin:{os.environ['PATH']}"
        found = self.passes(run("env", "-C", self.folder, program, **variables)).splitlines()
        self.assertEqual(
            [path for path in found if not path.startswith(tuple(map(str, sites)))], []
        )

        self.assertIn(".entry fill", (self.folder / "kernel.ptx").read_text())
        self.assertNotIn(
            "__nv_erff", (self.folder / "linked.ptx").read_text().replace("__nv_erff.exit", "")
        )
        for name in ("kernel", "linked"):
            cubin = self.folder / f"{name}.cubin"
            self.passes(run(found[0], "-arch=sm_80", self.folder / f"{name}.ptx", "-o", cubin))
            self.assertIn(b"\x7fELF", cubin.read_bytes()[:4])

    def test_cuda_12_from_split_wheels(self):
        self.compile_and_assemble(["cu129"], wheels("cu129"), fetched("nvcc13") / "nvidia/cu13")

    def test_cuda_13_from_split_wheels(self):
        sets = ["cu13", "cu13-more"]
        self.compile_and_assemble(sets, wheels(*sets), fetched("nvcc129"))

    def test_the_json_gives_a_build_system_a_library_and_its_headers(self):
        sites = [word for site in wheels("cu118", "cu129") for word in ("--site-packages", site)]
        line = [
            BUILD / "bin/cuload",
            "find",
            "cusolver",
            "--cuda",
            "12",
            "--only",
            *sites,
            "--json",
        ]
        (library,) = (
            i for i in json.loads(self.passes(run(*line)))["libraries"] if i["name"] == "cusolver"
        )
        text = """#include <cusolverDn.h>
        int main() { int major = 0; cusolverGetProperty(MAJOR_VERSION, &major);
          return major != CUSOLVER_VER_MAJOR || CUDART_VERSION != 12090; }"""
        flags = [f"-I{directory}" for directory in library["include_directories"]]
        flags += ["-xnone", library["path"], "-Wl,--allow-shlib-undefined"]
        self.passes(run("g++", "-xc++", "-", *flags, "-o", self.folder / "linked", text=text))
        self.assertIn(library["soname"], run("readelf", "-d", self.folder / "linked").stdout)
        directories = self.passes(run(*line[:-1], "--dirs")).strip()
        self.passes(run(self.folder / "linked", LD_LIBRARY_PATH=directories))
