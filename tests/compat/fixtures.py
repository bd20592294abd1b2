"""What the compatibility tests share: files to find, and the command built from the source tree."""

from __future__ import annotations

import functools
import json
import shutil
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "consumer"))
import support  # noqa: E402

CUDART = "libcudart.so.13"
CUDART_IN_SITE_PACKAGES = f"nvidia/cu13/lib/{CUDART}"
CUDNN_PARTS = "graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled"

# Every library of the released catalog.
LIBRARY_NAMES = """
    nvinfer_plugin nvonnxparser tensorrt cudensitymat cutensornet custatevec cupauliprop
    custabilizer cutensormg cutensormp cutensor cudss cusolvermp cublasmp cufftmp mathdx cusparselt
    cudnn cusolver cusolvermg cusparse nvblas cublas cublaslt cufftw cufft curand nppial nppicc
    nppidei nppif nppig nppim nppist nppisu nppitc npps nppc nvjpeg nvshmem_host nccl cufile cupti
    nvtoolsext nvrtc nvrtc-builtins nvjitlink nvfatbin nvvm nvpl_fftw cudla cudart nvcudla nvml
    driver
""".split()  # noqa: SIM905


def compile_stand_in(name: str) -> Path:
    output = support.WORK / f"stand_in_{name}.o"
    support.run("c++", "-fPIC", "-c", HERE / f"stand_ins/{name}.cpp", "-o", output)
    return output


def link(path: Path, *inputs: Path, version_suffix: str = "") -> None:
    """Links a library whose SONAME is the name of `path`. With a suffix, `path` is a symlink."""
    real_file = path.with_name(path.name + version_suffix)
    # A driver with no DT_NEEDED entry would be taken for NVIDIA's stub.
    flags = ["-shared", "-Wl,--no-as-needed", f"-Wl,-soname,{path.name}"]
    support.run("cc", *flags, *inputs, "-o", real_file)
    if version_suffix:
        path.symlink_to(real_file.name)


def build_stand_ins(root: Path) -> None:
    lib = root / "lib"
    lib.mkdir()
    link(lib / "libcuda.so.1", compile_stand_in("driver"))
    link(lib / "libnvidia-ml.so.1", compile_stand_in("nvml"))
    code = compile_stand_in("library")
    link(lib / CUDART, code, version_suffix=".0.96")
    link(lib / "libacme.so.2", code, version_suffix=".4.0")
    for name in ("libcublasLt.so.13", "libcusolver.so.12", "libcusparse.so.12", "libcudnn.so.9"):
        link(lib / name, code)
    link(lib / "libcublas.so.13", code, lib / "libcublasLt.so.13")
    for part in CUDNN_PARTS.split():
        link(lib / f"libcudnn_{part}.so.9", code)
    link(root / "framework.so", code, lib / CUDART)


def build_device_code(root: Path) -> None:
    toolkit = support.fetched("nvcc13") / "nvidia/cu13"
    nvcc = [toolkit / "bin/nvcc", "-arch=sm_80", HERE / "stand_ins/kernel.cu"]
    support.run(*nvcc, "-fatbin", "-o", root / "sm_80.fatbin")
    support.run(*nvcc, "-rdc=true", "-L", toolkit / "lib", "-o", root / "device_linked")


def copy(file: Path, destination: Path) -> Path:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, destination)
    return destination


@functools.cache
def files() -> Path:
    """A directory with these entries:

    lib/            stand-ins for the driver, NVML, some CUDA 13 libraries and a user's libacme
    toolkit/        a toolkit with only cudart
    site-packages/  the same, as a wheel installs it
    broken/         a text file with cudart's name
    framework.so    a library with cudart in DT_NEEDED
    sm_80.fatbin    SASS and PTX for sm_80
    device_linked   a program with relocatable device code
    """
    root = support.scratch()
    build_stand_ins(root)
    build_device_code(root)
    copy(root / "lib" / CUDART, root / "toolkit/lib64" / CUDART)
    copy(root / "lib" / CUDART, root / "site-packages" / CUDART_IN_SITE_PACKAGES)
    (root / "broken").mkdir()
    (root / "broken" / CUDART).write_text("This is text, not a library.\n" * 10)
    return root


def cudart_at(path: Path) -> Path:
    return copy(files() / "lib" / CUDART, path)


@functools.cache
def project(name: str) -> Path:
    """A copy, outside the checkout, of one of the projects beside this file."""
    return shutil.copytree(HERE / "projects" / name, support.WORK / "compat" / name)


def build(directory: Path, *targets: str) -> None:
    support.run("cmake", "--build", directory, "-j2", "--target", *targets or ["all"])


@functools.cache
def command() -> Path:
    """The installed command. It is built as the `test` preset builds it, to reuse ccache's work."""
    source = support.repository()
    directory = source / "build/test"
    support.configure(
        source, directory, CMAKE_CXX_FLAGS="", CULOAD_WERROR="ON", CULOAD_EXAMPLES="OFF"
    )
    build(directory)
    support.run("cmake", "--install", directory, "--prefix", support.WORK / "with_command")
    return support.WORK / "with_command/bin/cuload"


def report(*arguments: object, status: int = 0, **variables: object) -> dict[str, Any]:
    """What the command prints with --json. It must exit with `status`."""
    done = support.call(command(), *arguments, "--json", **variables)
    if done.returncode != status:
        raise AssertionError(f"{done.args} gave {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return json.loads(done.stdout)


def library_in(found: dict[str, Any], name: str) -> dict[str, Any]:
    (library,) = [item for item in found["libraries"] if item["name"] == name]
    return library
