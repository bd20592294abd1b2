"""What the consumer tests share. They work in a temporary directory, as another project would."""

from __future__ import annotations

import atexit
import functools
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "scripts"), str(ROOT / "tests" / "frameworks")]
import fetch  # noqa: E402
import package  # noqa: E402

WORK = Path(tempfile.mkdtemp(prefix="cuload-consumer-")).resolve()
atexit.register(shutil.rmtree, WORK, ignore_errors=True)

WARNINGS = "-Wall -Wextra -Wpedantic -Wconversion -Werror"

# What would let the machine's own CUDA, or its Python's, change a result.
AMBIENT = ("CUDA", "CUDNN", "CULOAD", "CONDA", "VIRTUAL_ENV", "PYTHON", "LD_", "CMAKE_", "GIT_")

# Marks a test that costs too much for every run.
slow = unittest.skipUnless(os.environ.get("CULOAD_SLOW_TESTS"), "slow: set CULOAD_SLOW_TESTS=1")


def call(*command: object, cwd: Path = WORK, **variables: object) -> subprocess.CompletedProcess:
    environment = {key: value for key, value in os.environ.items() if not key.startswith(AMBIENT)}
    environment["CCACHE_BASEDIR"] = str(WORK)
    environment.update({key: str(value) for key, value in variables.items()})
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=environment,
        capture_output=True,
        text=True,
        errors="surrogateescape",
    )


def run(*command: object, cwd: Path = WORK, **variables: object) -> str:
    """The output of a command that must succeed."""
    done = call(*command, cwd=cwd, **variables)
    if done.returncode != 0:
        raise AssertionError(f"{done.args} gave {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return done.stdout


def need(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            raise unittest.SkipTest(f"{program} is not installed")


def fetched(name: str) -> Path:
    """The directory of a set in scripts/downloads.ini."""
    folder = fetch.cache() / name
    if not (folder / fetch.MARK).exists() and not any(folder.glob(f"*/{fetch.MARK}")):
        raise unittest.SkipTest(f"run: python3 scripts/fetch.py {name}")
    return folder.resolve()


def wheels(*names: str, separator: str = os.pathsep) -> str:
    """The site-packages directories of those sets, one for each wheel."""
    return separator.join(str(wheel) for name in names for wheel in sorted(fetched(name).glob("*")))


def library(name: str, file: str) -> Path:
    (found,) = fetched(name).glob(f"*/nvidia/*/lib/{file}")
    return found


@functools.cache
def version() -> str:
    config = (ROOT / "include/cuload/config.hpp").read_text().splitlines()
    return ".".join(line.split()[2] for line in config if "#define CULOAD_VERSION_" in line)


def scratch() -> Path:
    return Path(tempfile.mkdtemp(dir=WORK))


def compiler(name: str) -> list[str]:
    return ["ccache", name] if shutil.which("ccache") else [name]


@functools.cache
def repository() -> Path:
    """A git repository of the working tree, so that changes are tested before their commit."""
    need("git")
    copy = WORK / "repository"

    def left_out(directory: str, names: list[str]) -> list[str]:
        patterns = [".git", "__pycache__", ".*_cache"]
        if Path(directory) == ROOT:
            patterns.append("build*")
        return list(shutil.ignore_patterns(*patterns)(directory, names))

    shutil.copytree(ROOT, copy, ignore=left_out)
    for words in ("init -q -b main", "add .", "-c user.name=t -c user.email=t@t commit -qm copy"):
        run("git", *words.split(), cwd=copy, GIT_CONFIG_GLOBAL=os.devnull)
    return copy


def configure(source: Path, folder: Path, **settings: object) -> str:
    settings = {"CMAKE_BUILD_TYPE": "None", "CMAKE_CXX_FLAGS": WARNINGS, **settings}
    settings.setdefault("CULOAD_TOOL_DIRECTORY", WORK / "tool")  # so that it is built once
    if shutil.which("ccache"):
        settings["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"
    definitions = [f"-D{key}={value}" for key, value in settings.items()]
    return run("cmake", "-G", "Ninja", "-S", source, "-B", folder, *definitions)


@functools.cache
def project(name: str) -> Path:
    """A copy, outside the checkout, of one of the projects beside this file."""
    return shutil.copytree(Path(__file__).with_name("projects") / name, WORK / "projects" / name)


def build(name: str, folder: str, *targets: str, **settings: object) -> Path:
    configure(project(name), WORK / folder, **settings)
    run("cmake", "--build", WORK / folder, "-j2", "--target", *targets or ["all"])
    return WORK / folder


@functools.cache
def installed() -> Path:
    """An install of the library. It is moved afterwards, as an archive's would be."""
    configure(repository(), WORK / "library", CULOAD_CLI="OFF", CULOAD_EXAMPLES="OFF")
    run("cmake", "--install", WORK / "library", "--prefix", WORK / "staged")
    return (WORK / "staged").rename(WORK / "prefix")


@functools.cache
def python() -> Path:
    """The interpreter of a new virtual environment that has the package's build requirements."""
    run(sys.executable, "-m", "venv", WORK / "venv")
    interpreter = WORK / "venv/bin/python"
    run(interpreter, "-m", "pip", "install", "build", "nanobind", "scikit-build-core")
    return interpreter


def pip_install(requirement: object, *options: str, cwd: Path = WORK) -> Path:
    """Installs the package in place of any earlier one, and returns the interpreter.

    Every route builds in the same place in the source tree, so that ccache sees the same paths.
    """
    pip = [python(), "-m", "pip"]
    run(*pip, "uninstall", "--yes", "cuload")
    variables = {"TMPDIR": WORK, "CMAKE_BUILD_PARALLEL_LEVEL": 2}
    if shutil.which("ccache"):
        variables["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"
    options += ("--no-cache-dir", "--config-settings=build-dir=build/python/objects")
    run(*pip, "install", *package.QUICK_BUILD, *options, requirement, cwd=cwd, **variables)
    # A CMake cache belongs to one source directory and one build environment.
    shutil.rmtree(repository() / "build/python", ignore_errors=True)
    return python()
