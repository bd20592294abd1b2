import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "include" / "cuload"
CACHE = Path(os.environ["CULOAD_CACHE"])
BUILD = Path(os.environ["CULOAD_BUILD"])

COMPILED = ["-std=c++17", "-DCULOAD_COMPILED", "-I", ROOT / "include"]
LIBRARY = BUILD / "libcuload_compiled.a"
SHARED_TOOL = f"-DCULOAD_TOOL_DIRECTORY={BUILD}/cuload_tool"  # so that it is built once
NVCC13 = [CACHE / "nvcc13/nvidia/cu13/bin/nvcc", "-x", "cu", "-c"]


class CaseWithFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def passes(self, result):
        self.assertEqual(result.returncode, 0, result.stdout[-3000:] + result.stderr[:3000])
        return result.stdout


def fetched(name):
    """The directory of a set of scripts/downloads.ini. Skips the test if it is absent."""
    if not (CACHE / name).is_dir():
        raise unittest.SkipTest(f"it needs NVIDIA's files: scripts/fetch.py {name}")
    return CACHE / name


def wheels(*sets):
    return [folder for name in sets for folder in sorted(fetched(name).glob("*-*"))]


def sites(*sets):
    return [word for site in wheels(*sets) for word in ("--site-packages", site)]


def includes(*sets):
    patterns = ["nvidia/*/include", "nvidia/*/include/cccl", "cu*/include"]
    patterns.append("nvidia/cublasmp/*/include")
    found = [path for site in wheels(*sets) for p in patterns for path in site.glob(p)]
    return [word for path in found for word in ("-isystem", str(path))]


def run(*command, text=None, **variables):
    return subprocess.run(
        [str(word) for word in command],
        input=text,
        capture_output=True,
        text=True,
        env={**os.environ, **variables},
        check=False,
    )


def run_alone(*command, **variables):
    """With none of the variables that could name the machine's own CUDA."""
    words = [f"{name}={value}" for name, value in {"PATH": os.environ["PATH"], **variables}.items()]
    return run("env", "-i", *words, *command)
