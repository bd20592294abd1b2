"""Builds the pip package from the working tree, and installs the wheel under build/python."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "python"

# Without optimisation the package builds in half the time.
QUICK_BUILD = [
    "--config-settings=cmake.build-type=Debug",
    "--config-settings=cmake.define.CMAKE_CXX_FLAGS_DEBUG=-O0",
    "--config-settings=cmake.define.CULOAD_WERROR=ON",
]


def build_environment() -> dict[str, str]:
    launcher = {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache"} if shutil.which("ccache") else {}
    return {"CMAKE_BUILD_PARALLEL_LEVEL": "2", **launcher, **os.environ}


def pip(python: Path, *arguments: str | Path) -> None:
    command = [python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    subprocess.run(command, env=build_environment(), check=True)


@functools.cache
def install() -> Path:
    """Returns the interpreter that has the package. Only what has changed is compiled again."""
    python = BUILD / "venv" / "bin" / "python"
    if not (BUILD / "venv" / "bin" / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", BUILD / "venv"], check=True)
    pip(python, "install", "nanobind", "scikit-build-core")
    shutil.rmtree(BUILD / "dist", ignore_errors=True)
    pip(
        python,
        *("wheel", "--no-build-isolation", "--wheel-dir", BUILD / "dist", *QUICK_BUILD),
        f"--config-settings=build-dir={BUILD / 'objects'}",
        ROOT,
    )
    pip(python, "install", "--force-reinstall", *(BUILD / "dist").glob("*.whl"))
    return python


if __name__ == "__main__":
    print(install())
