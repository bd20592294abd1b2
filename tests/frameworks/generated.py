#!/usr/bin/env python3
"""Paste the doctor's fixes into generated environments. One round must cure, and do no harm.

The packages are stand-ins in real wheels, which real uv and pip install from a directory. Each is
judged by its own import. An environment depends only on its seed.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import random
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import package
from breakages import cache
from environments import Store
from machine import hide_this_machines_cuda, shell_variables
from pasting import Mismatch, Shell, check_doctor_passes, is_pasteable, paste_fixes

CUDNN_PARTS = ["graph", "ops", "cnn", "adv", "heuristic"]
CUDNN_PARTS += ["engines_precompiled", "engines_runtime_compiled"]


@dataclass(frozen=True)
class Library:
    wheel: str
    cuda: int
    directory: str
    soname: str
    releases: tuple[str, ...]  # each has the functions of those before it, and one more

    def function(self, release: str) -> str:
        return f"{self.soname[3:].partition('.')[0]}_{self.releases.index(release)}"


LIBRARIES = [
    Library(
        "nvidia-cuda-runtime-cu12", 12, "cuda_runtime", "libcudart.so.12", ("12.1.105", "12.9.79")
    ),
    Library("nvidia-cufft-cu12", 12, "cufft", "libcufft.so.11", ("11.0.2.54", "11.4.1.4")),
    Library("nvidia-cudnn-cu12", 12, "cudnn", "libcudnn.so.9", ("9.1.0.70", "9.10.2.21")),
    Library("nvidia-cuda-runtime", 13, "cu13", "libcudart.so.13", ("13.0.96", "13.2.75")),
    Library("nvidia-cufft", 13, "cu13", "libcufft.so.12", ("12.0.0.61", "12.2.0.46")),
    Library("nvidia-cudnn-cu13", 13, "cudnn", "libcudnn.so.9", ("9.13.0.50", "9.19.0.56")),
]


def compile_library(path: Path, source: str, *options: object) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    flags = f"-Wl,--no-as-needed,--default-symver,--enable-new-dtags,-soname,{path.name}"
    command = ["cc", "-shared", "-fPIC", flags, "-o", path, "-xc", "-", "-xnone", *options]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def write_wheel(house: Path, name: str, release: str, files: dict[str, bytes], requires=()) -> None:
    stem = f"{name.replace('-', '_')}-{release}"
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {name}",
        f"Version: {release}",
        "Provides-Extra: gpu",
    ]
    fields += [f"Requires-Dist: {line}" for line in requires]
    files[f"{stem}.dist-info/METADATA"] = "\n".join(fields).encode()
    files[f"{stem}.dist-info/WHEEL"] = (
        b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n"
    )
    record = f"{stem}.dist-info/RECORD,,\n"
    with zipfile.ZipFile(house / f"{stem}-py3-none-any.whl", "w") as wheel:
        for path, data in files.items():
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record += f"{path},sha256={digest},{len(data)}\n"
            wheel.writestr(path, data)
        wheel.writestr(f"{stem}.dist-info/RECORD", record)


def build_libraries(house: Path) -> None:
    """Each says which CUDA it is for, and no two have one size."""
    for number, library in enumerate(LIBRARIES):
        for count, release in enumerate(library.releases, start=1):
            source = f"char padding[{(2 * number + count) * 8192}] = {{1}};"
            for earlier in library.releases[:count]:
                source += f"int {library.function(earlier)}(void) {{ return {library.cuda}; }}"
            parts = [f"libcudnn_{part}.so.9" for part in CUDNN_PARTS if "cudnn" in library.wheel]
            files = {}
            for name in (library.soname, *parts):
                built = compile_library(house / release / name, source, "-Wl,-rpath,$ORIGIN")
                files[f"nvidia/{library.directory}/lib/{name}"] = built.read_bytes()
            write_wheel(house, library.wheel, release, files)


def build_package(house: Path, name: str, draw: random.Random) -> list[Library]:
    """Returns the libraries that it uses."""
    cuda = draw.choice([12, 12, 13])
    runtime, *others = (library for library in LIBRARIES if library.cuda == cuda)
    used = [runtime, *draw.sample(others, draw.randint(0, 2))]
    source, calls, options, requires = "", [], [], []
    for library in used:
        release = draw.choice(library.releases)
        source += f"int {library.function(release)}(void);"
        calls.append(f"{library.function(release)}() == {cuda}")
        options.append(house / release / library.soname)
        # A need that no metadata states cannot be known before the library is installed.
        pins = [f"=={release}", f">={release}"]
        if release == library.releases[0] or "cudnn" in library.wheel:
            pins.append(f">={release}; extra == 'gpu'")
        if release != library.releases[0] or draw.random() < 0.6:
            requires.append(library.wheel + draw.choice(pins))
    if draw.random() < 0.8:
        options += [f"-Wl,-rpath,$ORIGIN/../nvidia/{library.directory}/lib" for library in used]
    source += f"int works(void) {{ return {' && '.join(calls)}; }}"
    code = "import ctypes\nassert ctypes.CDLL(__path__[0] + '/_core.so').works()\n"
    built = compile_library(house / name / "_core.so", source, *options)
    files = {f"{name}/_core.so": built.read_bytes(), f"{name}/__init__.py": code.encode()}
    write_wheel(house, name, "1.0", files, requires)
    return used


def build_bystander(house: Path) -> None:
    """It has nothing to do with CUDA, and needs a library that lies beside the oldest cuFFT."""
    beside = compile_library(house / "11.0.2.54" / "libmpi.so.12", "")
    built = compile_library(house / "mpi" / "_core.so", "", beside)
    code = b"import ctypes\nctypes.CDLL(__path__[0] + '/_core.so')\n"
    write_wheel(house, "mpi", "1.0", {"mpi/_core.so": built.read_bytes(), "mpi/__init__.py": code})


def make_environment(shell: Shell, house: Path, seed: int) -> list[str]:
    """Returns its packages."""
    draw = random.Random(seed)
    names = [f"pack{seed}{letter}" for letter in "abc"[: draw.randint(1, 3)]]
    used = dict.fromkeys(library for name in names for library in build_package(house, name, draw))
    wheels = [f"{one.wheel}=={draw.choice(one.releases)}" for one in used if draw.random() < 0.8]
    draw.shuffle(wheels)
    # pip takes a second to start, so fewer have it.
    uses_pip = draw.random() < 0.1
    steps = [
        f"{sys.executable} -m venv $PREFIX"
        if uses_pip
        else f"uv -q venv --python {sys.executable} $PREFIX"
    ]
    install = "python -m pip -q install" if uses_pip else "add"
    steps += [f"{install} --no-deps {words}" for words in (" ".join([*names, "mpi"]), *wheels)]
    shell.change("\n".join(steps))
    files = sorted(Path(shell.variables["PREFIX"]).glob("lib/*/site-packages/nvidia/*/lib/*"))
    if files and draw.random() < 0.3:
        damaged = draw.choice(files)
        damaged.unlink()
        if draw.random() < 0.5:
            damaged.write_text("")
    if draw.random() < 0.25:
        shell.change(f"export LD_LIBRARY_PATH={house}/11.0.2.54:$LD_LIBRARY_PATH")
    return [*names, "mpi"]


def works(shell: Shell, name: str, launcher: str = "COMMAND") -> bool:
    return shell.run(f"python -c 'import {name}'", launcher).returncode == 0


def check(shell: Shell, names: list[str], answer: dict) -> None:
    worked = {name for name in names if works(shell, name)}
    blamed = {name for item in answer["problems"] for name in item["programs"]}
    if missed := set(names) - worked - blamed - {"mpi"}:
        raise Mismatch(f"it has missed {missed}")
    if not is_pasteable(answer):
        raise Mismatch("a fix is no command")
    launchers = paste_fixes(shell, answer)
    for name in sorted(worked | blamed):
        if not works(shell, name, launchers.get(name, "COMMAND")):
            after = shell.doctor()["summary"]
            raise Mismatch(f"{name} is {'harmed' if name in worked else 'not cured'}:\n{after}")
    check_doctor_passes(shell, answer, launchers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--cuload", type=Path, metavar="COMMAND", help="test this; build nothing")
    options = parser.parse_args()
    fetch = [sys.executable, package.ROOT / "scripts" / "fetch.py", "cu13", "stubs"]
    subprocess.run(fetch, check=True)
    command = options.cuload or package.install().with_name("cuload")
    variables = shell_variables(Store(cache() / "sweep"), command.resolve())
    del variables["UV_EXCLUDE_NEWER"]
    hide_this_machines_cuda()
    fixed = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        house = Path(scratch)
        build_libraries(house)
        build_bystander(house)
        (house / "uv.toml").write_text(f"no-index = true\nfind-links = ['{house}']\n")
        variables |= {"UV_CONFIG_FILE": f"{house}/uv.toml", "UV_CACHE_DIR": f"{house}/cache"}
        variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": scratch, "UV_LINK_MODE": "copy"}
        for seed in range(options.first, options.first + options.count):
            prefix = f"{house}/env{seed}"
            paths = {
                "PREFIX": prefix,
                "VIRTUAL_ENV": prefix,
                "PATH": f"{prefix}/bin:{variables['PATH']}",
            }
            shell = Shell(variables | paths)
            names = make_environment(shell, house, seed)
            answer = shell.doctor()
            fixed += bool(answer["problems"])
            try:
                check(shell, names, answer)
            except Mismatch as mismatch:
                failed += 1
                print(
                    f"seed {seed}: FAILED: {mismatch}\n--- before:\n{answer['summary']}\n",
                    flush=True,
                )
    print(f"doctor: {options.count} environments, {fixed} with fixes, {failed} failed")
    return 1 if failed or not fixed else 0


if __name__ == "__main__":
    sys.exit(main())
