#!/usr/bin/env python3
"""Start real frameworks with one wheel per directory and another CUDA on LD_LIBRARY_PATH.

After one preload_for, each must start, and every CUDA library in the process must be its wheel's.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import package

sys.path.insert(0, str(package.ROOT / "scripts"))
from fetch import cache  # noqa: E402


@dataclass(frozen=True)
class Framework:
    start: str  # the function of probe.py
    binary: str  # what preload_for is given, below the set's directory
    expected: str  # libraries that must then be mapped
    conflicting: str  # what goes on LD_LIBRARY_PATH: files of the same names, from other sets
    shuffled: str = ""  # wheels that are tried in every order


CUDA_12 = "cu121/*/nvidia/*/lib cu13/nvidia-cudnn-cu13/nvidia/*/lib"
CUDA_13 = "cu129/nvidia-cudnn-cu12/nvidia/*/lib cu13/*/nvidia/cu13/lib"
A_DRIVER = " driver595/cuda-compat"  # for those whose libraries need one, though no GPU

# Each is a set in scripts/downloads.ini.
FRAMEWORKS = {
    "torch113": Framework(
        "torch",
        "torch/torch/lib/libtorch_global_deps.so",
        "cublas cublasLt cudnn cudnn_ops_infer cudnn_cnn_infer",
        "cudnn80/lib",
        shuffled="torch nvidia-cublas-cu11 nvidia-cudnn-cu11",
    ),
    "torch": Framework(
        "torch",
        "torch/torch/lib/libtorch_cuda.so",
        "cudart cublas cublasLt cudnn cufft cusolver cusparse cusparseLt nccl nvrtc cupti",
        CUDA_13,
    ),
    "jax": Framework(
        "jax",
        "jax-cuda12-plugin/jax_cuda12_plugin/cuda_plugin_extension.so",
        "cudart cublas cublasLt cudnn cufft cusolver cusparse nccl nvrtc cupti nvJitLink",
        CUDA_12,
    ),
    "cupy": Framework(
        "cupy",
        "cupy-cuda12x/cupy_backends/cuda/api/runtime.*.so",
        "cublas cublasLt cufft curand cusolver cusparse nvrtc nvJitLink",
        CUDA_12 + A_DRIVER,
    ),
    "onnxruntime": Framework(
        "onnxruntime",
        "onnxruntime-gpu/onnxruntime/capi/libonnxruntime_providers_cuda.so",
        "cudart cublas cublasLt cudnn cufft curand nvrtc",
        CUDA_13 + A_DRIVER,
    ),
    "ctranslate2": Framework(
        "ctranslate2", "ctranslate2/ctranslate2/_ext.*.so", "cublas cublasLt", CUDA_12
    ),
}

DRIVER = ("libcuda.so", "libnvidia-", "libcudadebugger")  # the machine's, never a wheel's


class Trial:
    def __init__(self, python: Path, name: str) -> None:
        self.python = python
        self.framework = FRAMEWORKS[name]
        self.directory = (cache() / name).resolve()
        (self.binary,) = self.directory.glob(self.framework.binary)
        patterns = self.framework.conflicting.split()
        self.conflicting = [path for pattern in patterns for path in sorted(cache().glob(pattern))]

    def orders(self) -> list[list[Path]]:
        shuffled = [self.directory / name for name in self.framework.shuffled.split()]
        rest = [p for p in sorted(self.directory.iterdir()) if p.is_dir() and p not in shuffled]
        return [[*order, *rest] for order in itertools.permutations(shuffled)]

    def start(self, wheels: list[Path], preload: bool) -> tuple[bool, str]:
        """Whether it started with just its own libraries, and a line on how it went."""
        environment = {
            "PATH": os.defpath,
            "PYTHONPYCACHEPREFIX": str(package.BUILD / "bytecode"),
            "PYTHONPATH": os.pathsep.join(map(str, wheels)),
            "LD_LIBRARY_PATH": os.pathsep.join(map(str, self.conflicting)),
        }
        command = [self.python, Path(__file__).with_name("probe.py"), self.framework.start]
        if preload:
            command.append(self.binary)
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode != 0:
            problem = done.stderr.strip() or f"exit status {done.returncode}"
            return False, problem if preload else problem.splitlines()[-1]
        report = json.loads(done.stdout.splitlines()[-1])
        mapped = [path for path in map(Path, report["mapped"]) if not path.name.startswith(DRIVER)]
        foreign = [str(path) for path in mapped if self.directory not in path.parents]
        if foreign:
            return False, "not from its wheels: " + " ".join(foreign)
        stems = {path.name.partition(".")[0] for path in mapped}
        absent = [name for name in self.framework.expected.split() if f"lib{name}" not in stems]
        if absent and preload:
            return False, "not loaded: " + " ".join(absent)
        line = f"{report['version']} starts with {len(mapped)} CUDA files, all from its wheels"
        if preload:
            line += f"; preload_for took {report['seconds']:.2f} s"
        return True, "\n    warning: ".join([line, *report.get("warnings", [])])

    def passes(self) -> bool:
        orders = self.orders()
        starts_without_cuload, line = self.start(orders[0], preload=False)
        print(f"  without cuload: {line}", flush=True)
        if starts_without_cuload:
            print("  so this layout proves nothing")
        results = []
        for wheels in orders:
            passed, line = self.start(wheels, preload=True)
            print(f"  with cuload: {line}", flush=True)
            results.append(passed)
        return all(results) and not starts_without_cuload


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(FRAMEWORKS))
    names = parser.parse_args().names or list(FRAMEWORKS)
    if unknown := set(names) - set(FRAMEWORKS):
        parser.error(f"no such framework: {', '.join(sorted(unknown))}")
    python = package.install()
    failed = []
    for name in names:
        conflicting = {
            pattern.partition("/")[0] for pattern in FRAMEWORKS[name].conflicting.split()
        }
        fetch = [sys.executable, package.ROOT / "scripts" / "fetch.py", name, *sorted(conflicting)]
        subprocess.run(fetch, check=True)
        print(name, flush=True)
        if not Trial(python, name).passes():
            failed.append(name)
    print(f"failed: {' '.join(failed)}" if failed else "all passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
