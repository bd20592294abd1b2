#!/usr/bin/env python3
"""Writes data/builds.toml from the frameworks' real wheels: the newest release of each minor that
the file does not have yet. It gets them through pip, one at a time. It needs Python 3.11."""

import argparse
import functools
import json
import mmap
import re
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomllib

OUTPUT = Path(__file__).resolve().parents[1] / "data" / "builds.toml"
HEADING = """\
# The builds of the frameworks for Linux on x86-64, each as cuload reads its wheel on PyPI.
# Written by scripts/read_builds.py. Do not edit. model.py describes the fields.
"""
PYTHONS = range(9, 16)
USUAL_PYTHON = 11
DEVICES = [35, 37, 50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100, 103, 120, 121]
PLATFORMS = [f"--platform=manylinux_2_{minor}_x86_64" for minor in (17, 27, 28, 31)]
PLATFORMS += ["--platform=manylinux2014_x86_64", "--platform=manylinux1_x86_64"]


@dataclass(frozen=True)
class Series:
    framework: str
    package: str  # that a user asks for
    since: tuple[int, ...]
    kernels: str  # the pattern of the file that has them
    extra: str = ""  # brings NVIDIA's wheels
    cuda_in: str = ""  # the wheel with the kernels, if that is another
    python_in: str = ""  # likewise, the one that is built for each Python
    extensions: tuple[str, ...] = ()  # that are released for each of its releases
    runs: tuple[str, ...] = ("native",)  # the verdicts of `cuload archs` that mean machine code


def jax(cuda: int) -> Series:
    parts = (f"jax-cuda{cuda}-pjrt", f"jax-cuda{cuda}-plugin")
    return Series("jax", "jax", (0, 4), r"xla_cuda_plugin\.so", f"cuda{cuda}", *parts)


TORCH_EXTENSIONS = ("torchvision", "torchaudio", "xformers")
SERIES = [
    Series("torch", "torch", (2, 0), r"libtorch_cuda\.so", extensions=TORCH_EXTENSIONS),
    Series("tensorflow", "tensorflow", (2, 15), r"libtensorflow_cc\.so\.2", "and-cuda"),
    jax(12),
    jax(13),
    *(Series("cupy", f"cupy-cuda{cuda}x", (13, 6), r"cub\..*so", "ctk") for cuda in (11, 12, 13)),
    # Many of its kernels are variants for one architecture.
    Series(
        "onnxruntime",
        "onnxruntime-gpu",
        (1, 18),
        r".*providers_cuda\.so",
        "cuda cudnn",
        runs=("native", "partial"),
    ),
    # An older release bundles one file of cuDNN, which suits the others only of its own release.
    Series("ctranslate2", "ctranslate2", (4, 6), r"libctranslate2.*\.so.*"),
]


def pip(*arguments: str, python: int) -> str:
    options = ["--only-binary=:all:", f"--python-version=3.{python}", *PLATFORMS]
    command = [sys.executable, "-m", "pip", *arguments, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def numbers(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.split(".")))


def releases_of(package: str, python: int) -> list[str]:
    """The newest first."""
    listed = pip("index", "versions", package, python=python)
    return re.findall(r"\d[^,\s]*", listed.partition("Available versions:")[2].partition("\n")[0])


@functools.cache
def pins_of(extension: str, framework: str) -> dict[str, str]:
    """For each release of the framework, the extension's newest that requires exactly that one."""
    pins: dict[str, str] = {}
    for release in releases_of(extension, USUAL_PYTHON):
        options = ["--dry-run", "--report=-", "--quiet", "--no-deps", "--target=unused"]
        report = pip("install", *options, f"{extension}=={release}", python=USUAL_PYTHON)
        for pinned in re.findall(rf'"{framework} ?\(?==([\d.]+)', report):
            pins.setdefault(pinned, f"{extension}=={release}")
    return pins


def pythons_by_release(series: Series) -> dict[str, list[int]]:
    """Only the newest release of each minor."""
    pythons: dict[str, list[int]] = {}
    for python in PYTHONS:
        for release in releases_of(series.python_in or series.package, python):
            if re.fullmatch(r"[\d.]+", release) and numbers(release) >= series.since:
                pythons.setdefault(release, []).append(python)
    newest = {numbers(release)[:2]: release for release in sorted(pythons, key=numbers)}
    return {release: pythons[release] for release in newest.values()}


def download(requirement: str, python: int, directory: str) -> zipfile.ZipFile:
    options = ["--no-deps", "--no-cache-dir", "--ignore-requires-python", "--dest", directory]
    pip("download", *options, requirement, python=python)
    name = requirement.partition("=")[0].replace("-", "_")
    return zipfile.ZipFile(next(Path(directory).glob(f"{name}-*.whl")))


def metadata_of(wheel: zipfile.ZipFile) -> str:
    name = next(name for name in wheel.namelist() if re.fullmatch(r"[^/]+/METADATA", name))
    return wheel.read(name).decode()


def ask(cuload: str, *arguments: str) -> Any:
    done = subprocess.run([cuload, *arguments, "--json"], capture_output=True, check=False)
    return json.loads(done.stdout)


def read_build(cuload: str, series: Series, release: str, pythons: list[int]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as site:
        wheel = download(f"{series.cuda_in or series.package}=={release}", pythons[0], site)
        metadata = metadata_of(wheel)
        if series.python_in:
            metadata = metadata_of(download(f"{series.python_in}=={release}", pythons[0], site))
        member = next(n for n in wheel.namelist() if re.fullmatch(f".*/{series.kernels}", n))
        path = wheel.extract(member, site)
        named = re.search(r"cuda(\d\d)", f"{series.package} {series.extra}")
        named = named or re.search(r"Requires-Dist: nvidia[\w-]*[-_]cu(\d\d)", metadata)
        linked = ask(cuload, "doctor", "--static", "--no-gpu", "--only", "--for", path)
        cuda = int(named[1]) if named else linked["programs"][0]["cuda"]
        devices = ask(cuload, "archs", path, *(f"--device=sm_{arch}" for arch in DEVICES))
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
            linked_cudnn = max(map(int, re.findall(rb"libcudnn\.so\.(\d+)", data)), default=0)
    verdicts = dict(zip(DEVICES, (device["verdict"] for device in devices["devices"]), strict=True))
    extras = re.findall(r"^Provides-Extra: *(.*)", metadata, re.M)
    cudnn = re.search(r"Requires-Dist: nvidia.cudnn.*?[=>~]= ?(\d+\.\d+)", metadata)
    extensions = (pins_of(name, series.package).get(release) for name in series.extensions)
    return {
        "framework": series.framework,
        "package": series.package,
        "extras": [word for word in series.extra.split() if series.cuda_in or word in extras],
        "release": release,
        "cuda": cuda,
        "cudnn": cudnn[1] if cudnn else "",
        "linked_cudnn": 0 if cudnn else linked_cudnn,
        "pythons": pythons,
        "extensions": list(filter(None, extensions)),
        "native": [arch for arch in DEVICES if verdicts[arch] in series.runs],
        "jit": [arch for arch in DEVICES if verdicts[arch] == "jit"],
    }


def can_be_installed(build: dict[str, Any]) -> bool:
    """A release may require a wheel that was never published."""
    requirement = f"{build['package']}[{','.join(build['extras'])}]=={build['release']}"
    options = ["--dry-run", "--report=-", "--quiet", "--target=unused"]
    return bool(pip("install", *options, requirement, python=build["pythons"][0]))


def write(builds: list[dict[str, Any]]) -> None:
    rows = [
        ", ".join(f"{key} = {json.dumps(value)}" for key, value in build.items() if value)
        for build in builds
    ]
    lines = "".join(f"  {{ {row} }},\n" for row in rows)
    OUTPUT.write_text(f"{HEADING}build = [\n{lines}]\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuload", default="cuload", metavar="COMMAND")
    cuload = parser.parse_args().cuload
    known = tomllib.loads(OUTPUT.read_text(encoding="utf-8"))["build"] if OUTPUT.exists() else []
    builds = []
    for series in SERIES:
        for release, pythons in pythons_by_release(series).items():
            same = (
                build
                for build in known
                if (build["package"], build["release"]) == (series.package, release)
                and (not series.cuda_in or build["extras"] == [series.extra])
            )
            found = next(same, None) or read_build(cuload, series, release, pythons)
            if found not in known and not can_be_installed(found):
                continue
            builds.append(found)
            print(builds[-1], flush=True)
            write(builds + [build for build in known if build not in builds])
    write(builds)


if __name__ == "__main__":
    main()
