"""The ways in which doctor.py changes a healthy environment. Some do no harm."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import package

sys.path.insert(0, str(package.ROOT / "scripts"))
from fetch import cache  # noqa: E402

DOWNLOADS = ["cu13", "cu121", "cu129", "stubs"]


@dataclass
class Copy:
    """An environment of hard links to a healthy one, so no file may be changed in place."""

    prefix: Path
    installer: str
    variables: dict[str, str]

    @property
    def python(self) -> Path:
        return self.prefix / "bin" / "python"

    @property
    def site(self) -> Path:
        return next(self.prefix.glob("lib/python3.??/site-packages"))

    def file(self, name: str) -> Path:
        directory = self.prefix / "lib" if self.installer == "conda" else self.site / "nvidia"
        return next(directory.rglob(name)).resolve()

    def call_installer(self, verb: str, *arguments: str) -> None:
        commands = {
            "uv": ["uv", "pip", verb, "--python", self.python],
            "pip": [self.python, "-m", "pip", verb, *(["-y"] if verb == "uninstall" else [])],
            "conda": ["micromamba", verb, "-y", "--force", "-p", self.prefix],
        }
        command = [*commands[self.installer], "--quiet", *arguments]
        subprocess.run(command, env=self.variables, check=True, capture_output=True)


Change = Callable[[Copy], None]


def downloaded(patterns: str) -> list[Path]:
    paths = [path for pattern in patterns.split() for path in sorted(cache().glob(pattern))]
    assert paths, patterns
    return paths


def uninstall(*names: str) -> Change:
    return lambda copy: copy.call_installer("uninstall", *names)


def uninstall_nvidia(copy: Copy) -> None:
    names = [path.name.partition("-")[0] for path in copy.site.glob("nvidia_*.dist-info")]
    copy.call_installer("uninstall", *names)


def install(*requirements: str) -> Change:
    return lambda copy: copy.call_installer("install", "--no-deps", *requirements)


def delete(name: str) -> Change:
    return lambda copy: copy.file(name).unlink()


def truncate(name: str) -> Change:
    def change(copy: Copy) -> None:
        path = copy.file(name)
        with path.open("rb") as whole:
            start = whole.read(path.stat().st_size // 16)
        path.unlink()
        path.write_bytes(start)

    return change


def replace_file(name: str, pattern: str) -> Change:
    def change(copy: Copy) -> None:
        path = copy.file(name)
        path.unlink()
        shutil.copy(downloaded(pattern)[0], path)

    return change


def on_loader_path(patterns: str) -> Change:
    """Directories go on as they are. Files get a directory of links."""

    def change(copy: Copy) -> None:
        paths = downloaded(patterns)
        if paths[0].is_file():
            links = copy.prefix / "other lib"
            links.mkdir()
            for path in paths:
                (links / path.name.replace("libcuda.so", "libcuda.so.1")).symlink_to(path)
            paths = [links]
        entries = [*map(str, paths), copy.variables["LD_LIBRARY_PATH"]]
        copy.variables["LD_LIBRARY_PATH"] = os.pathsep.join(entries)

    return change


def preload(pattern: str) -> Change:
    return lambda copy: copy.variables.update(LD_PRELOAD=str(downloaded(pattern)[0]))


def move_wheels_to_python_path(copy: Copy) -> None:
    other = copy.prefix / "wheels"
    other.mkdir()
    for path in copy.site.glob("nvidia*"):
        path.rename(other / path.name)
    copy.variables["PYTHONPATH"] = str(other)


@dataclass(frozen=True)
class Breakage:
    name: str
    changes: tuple[Change, ...]
    installers: str = "uv"
    says: str = ""  # words that the doctor's report must contain, with commas between
    is_harmless: bool = False


def breakage(name: str, *changes: Change, **options) -> Breakage:
    return Breakage(name, changes, **options)


TOOLKIT_13 = on_loader_path("cu13/*/nvidia/cu13/lib cu13/*/nvidia/cudnn/lib")
TOOLKIT_12_9 = on_loader_path("cu129/*/nvidia/*/lib")
OLD_NVJITLINK = on_loader_path("cu121/*/nvidia/nvjitlink/lib")
OLD_CUBLASLT = "cu121/*/nvidia/cublas/lib/libcublasLt.so.12"
BOTH = "uv pip"

BREAKAGES = {
    "tensorflow": [
        breakage("untouched", installers=BOTH, is_harmless=True),
        breakage("a whole CUDA 12.9 on LD_LIBRARY_PATH", TOOLKIT_12_9, is_harmless=True),
        breakage("no extra", uninstall_nvidia, says="CUDA 12,[and-cuda]"),
        breakage("no extra, and CUDA 13", uninstall_nvidia, TOOLKIT_13, says="CUDA 12,[and-cuda]"),
        breakage(
            "cuSOLVER uninstalled",
            uninstall("nvidia-cusolver-cu12"),
            installers=BOTH,
            says="cuSOLVER",
        ),
        breakage(
            "nvJitLink 12.1 on LD_LIBRARY_PATH",
            OLD_NVJITLINK,
            says="nvjitlink/lib of LD_LIBRARY_PATH,__nvJitLink,cuload run",
        ),
        breakage("the wheels on PYTHONPATH", move_wheels_to_python_path, says="cuload run"),
        breakage(
            "cuDNN and NCCL overwritten by CUDA 13's",
            install("nvidia-cudnn-cu13==9.19.0.56", "nvidia-nccl-cu13==2.32.3"),
            installers=BOTH,
        ),
        breakage(
            "nvJitLink downgraded", install("nvidia-nvjitlink-cu12==12.1.105"), installers=BOTH
        ),
        breakage("cuBLAS 12.1 on LD_LIBRARY_PATH", on_loader_path("cu121/*/nvidia/cublas/lib")),
        breakage("CUDA 13 on LD_LIBRARY_PATH", TOOLKIT_13),
        breakage("cuFFT's file deleted", delete("libcufft.so.11")),
        breakage("cuSPARSE truncated", truncate("libcusparse.so.12")),
        breakage("cuDNN 8", install("nvidia-cudnn-cu12==8.9.7.29")),
        breakage("the driver's stub on LD_LIBRARY_PATH", on_loader_path("stubs/**/libcuda.so")),
    ],
    "torch": [
        breakage("untouched", installers=BOTH, is_harmless=True),
        breakage("CUDA 12.9 on LD_LIBRARY_PATH", TOOLKIT_12_9, is_harmless=True),
        breakage("the wheels on PYTHONPATH", move_wheels_to_python_path, is_harmless=True),
        breakage("a newer cuDNN", install("nvidia-cudnn-cu13==9.29.0.40"), is_harmless=True),
        breakage(
            "cuDNN 9.19",
            install("nvidia-cudnn-cu13==9.19.0.56"),
            installers=BOTH,
            says="nvidia-cudnn-cu13==9.28.1.4",
        ),
        breakage(
            "NCCL overwritten for XGBoost",
            install("xgboost==3.2.0", "nvidia-nccl-cu12==2.32.7", "numpy", "scipy"),
            installers=BOTH,
            says="nvidia-nccl-cu13==2.32.3",
        ),
        breakage("cuBLAS uninstalled", uninstall("nvidia-cublas"), says="==13.4.3.11"),
        breakage("cuSOLVER uninstalled", uninstall("nvidia-cusolver"), installers=BOTH),
        breakage("a part of cuDNN deleted", delete("libcudnn_graph.so.9")),
        breakage("NCCL truncated", truncate("libnccl.so.2")),
        breakage(
            "CUDA 12's cuSPARSE beside it",
            install("nvidia-cusparse-cu12==12.5.10.65", "nvidia-nvjitlink-cu12==12.9.86"),
        ),
        breakage("cuDNN 9.19 in LD_PRELOAD", preload("cu13/*/nvidia/cudnn/lib/libcudnn.so.9")),
    ],
    "jax": [
        breakage("untouched", installers=BOTH, is_harmless=True),
        breakage("the wheels on PYTHONPATH", move_wheels_to_python_path, is_harmless=True),
        breakage("CUDA 13 on LD_LIBRARY_PATH", TOOLKIT_13, is_harmless=True),
        breakage("no wheels of NVIDIA's", uninstall_nvidia, says="[with-cuda]"),
        breakage("CUPTI uninstalled", uninstall("nvidia-cuda-cupti-cu12"), installers=BOTH),
        breakage("nvJitLink 12.1 on LD_LIBRARY_PATH", OLD_NVJITLINK, says="cuload run"),
        breakage("cuBLAS downgraded", install("nvidia-cublas-cu12==12.1.3.1"), installers=BOTH),
        breakage("cuDNN overwritten by CUDA 13's", install("nvidia-cudnn-cu13==9.19.0.56")),
        breakage(
            "cuBLASLt 12.1 on LD_LIBRARY_PATH", on_loader_path(OLD_CUBLASLT), is_harmless=True
        ),
        breakage("cuBLASLt 12.1 in LD_PRELOAD", preload(OLD_CUBLASLT)),
        breakage("cuBLASLt replaced by 12.1's", replace_file("libcublasLt.so.12", OLD_CUBLASLT)),
    ],
    "conda-jax": [
        breakage("untouched", installers="conda", is_harmless=True),
        breakage("nvJitLink 12.1 on the path", OLD_NVJITLINK, installers="conda", is_harmless=True),
        breakage("cuSOLVER removed", uninstall("libcusolver"), installers="conda"),
        breakage("cuFFT's file deleted", delete("libcufft.so.11"), installers="conda"),
        breakage("cuBLASLt 12.1 in LD_PRELOAD", preload(OLD_CUBLASLT), installers="conda"),
    ],
}
