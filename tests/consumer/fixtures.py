"""Files for the tests of the manual's interface to find, and the installed command."""

from __future__ import annotations

import functools
import json
import shutil
import signal
import unittest
from pathlib import Path
from typing import Any

import support

STANDINS = support.ROOT / "tests/standins"
CUDART = "libcudart.so.13"
CUDART_IN_SITE_PACKAGES = f"nvidia/cu13/lib/{CUDART}"
CUDNN_PARTS = "graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled"

# Names that the manual has listed, and that must stay.
LIBRARY_NAMES = """
    nvinfer_plugin nvonnxparser tensorrt cudensitymat cutensornet custatevec cupauliprop
    custabilizer cutensormg cutensormp cutensor cudss cusolvermp cublasmp cufftmp mathdx cusparselt
    cudnn cusolver cusolvermg cusparse nvblas cublas cublaslt cufftw cufft curand nppial nppicc
    nppidei nppif nppig nppim nppist nppisu nppitc npps nppc nvjpeg nvshmem_host nccl cufile cupti
    nvtoolsext nvrtc nvrtc-builtins nvjitlink nvfatbin nvvm nvpl_fftw cudla cudart nvcudla nvml
    driver
""".split()  # noqa: SIM905


# What the stand-ins report: one GPU, with one other process on it. standins/settings.hpp has more.
MACHINE = {
    "STANDIN_GPU_COUNT": 1,
    "STANDIN_GPU_NAME_0": "NVIDIA RTX A4000",
    "STANDIN_GPU_MAJOR_0": 8,
    "STANDIN_GPU_MINOR_0": 6,
    "STANDIN_GPU_TOTAL_MIB_0": 8192,
    "STANDIN_GPU_FREE_MIB_0": 7168,
    "STANDIN_OTHER_PROCESSES": 1,
    "STANDIN_CONTEXT": 0,
}


def stand_in(path: Path, *inputs: object, source: str = "library", release: str = "") -> None:
    """Builds one whose SONAME is the name of `path`. `release` is X.Y.Z."""
    headers = support.fetched("cu13").glob("*/nvidia/*/include")
    flags = [f"-I{directory}{below}" for directory in headers for below in ("", "/cccl")]
    flags += [f"-I{path}" for path in support.fetched("cu13-more").glob("*/nvidia/*/include")]
    # A driver with no DT_NEEDED entry would be taken for NVIDIA's stub.
    flags += ["-shared", "-fPIC", "-fno-exceptions", f"-Wl,--no-as-needed,-soname,{path.name}"]
    support.run("c++", *flags, STANDINS / f"{source}.cpp", *inputs, "-o", path)
    stamp = ".".join(part.zfill(2) for part in f"{release or '0.0.0'}.13".split("."))
    contents = path.read_bytes().replace(b"RELEASE=00.00.00.00", f"RELEASE={stamp}".encode())
    path.write_bytes(contents.replace(b"so.00 cublasLt64_00", b"so.13 cublasLt64_13"))


def name_by_version(path: Path, suffix: str) -> None:
    """Makes `path` a link to the file, as in a toolkit."""
    path.symlink_to(path.rename(path.with_name(path.name + suffix)).name)


def build_stand_ins(root: Path) -> None:
    lib = root / "lib"
    lib.mkdir()
    stand_in(lib / "libcuda.so.1", source="driver")
    stand_in(lib / "libnvidia-ml.so.1", source="nvml")
    stand_in(lib / CUDART, "-DCUDART", release="13.0.96")
    name_by_version(lib / CUDART, ".0.96")
    stand_in(lib / "libacme.so.2", "-DPROVIDES=acme_answer")
    name_by_version(lib / "libacme.so.2", ".4.0")
    stand_in(lib / "libcublasLt.so.13", "-DCUBLASLT", release="13.1.0")
    stand_in(lib / "libcublas.so.13", "-DCUBLAS", lib / "libcublasLt.so.13")
    stand_in(lib / "libnvJitLink.so.13", "-DNVJITLINK")
    stand_in(lib / "libcusparse.so.12", "-DCUSPARSE", lib / "libnvJitLink.so.13", release="12.6.3")
    needed = [lib / "libcusparse.so.12", lib / "libcublas.so.13"]
    stand_in(lib / "libcusolver.so.12", "-DCUSOLVER", *needed, release="12.0.4")
    stand_in(lib / "libcudnn.so.9", "-DCUDNN", release="9.99.0")
    for part in CUDNN_PARTS.split():
        stand_in(lib / f"libcudnn_{part}.so.9", "-DCUDNN_PART")
    stand_in(root / "framework.so", "-DIMPORTS=cudaRuntimeGetVersion", lib / CUDART)


def build_device_code(root: Path) -> None:
    toolkit = support.fetched("nvcc13") / "nvidia/cu13"
    nvcc = [toolkit / "bin/nvcc", "-arch=sm_80", support.ROOT / "tests/device/kernel.cu"]
    main = root / "main.cpp"
    main.write_text("int main() {}")
    support.run(*nvcc, "-fatbin", "-o", root / "sm_80.fatbin")
    support.run(*nvcc, main, "-rdc=true", "-L", toolkit / "lib", "-o", root / "device_linked")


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


def assert_scenarios_pass(case: unittest.TestCase, program: Path) -> None:
    """Runs each scenario of a program of projects/api, in a process of its own."""
    scenarios = support.run(program).split()
    case.assertIn("aborts_in_place_of_throwing", scenarios)
    variables = {**MACHINE, "FIXTURES": files(), "PYTHONPATH": support.wheels("cu13", "cu13-more")}
    for scenario in scenarios:
        with case.subTest(scenario):
            done = support.call(program, scenario, **variables)
            expected = -signal.SIGABRT if scenario.startswith("aborts_") else 0
            case.assertEqual(done.returncode, expected, done.stderr)


def configure_api(directory: Path, prefix: Path) -> None:
    paths = f"{support.wheels('cu13', 'cu13-more', separator=';')};{files() / 'lib'}"
    support.configure(support.project("api"), directory, CMAKE_PREFIX_PATH=prefix, PATHS=paths)


def report(*arguments: object, status: int = 0, **variables: object) -> dict[str, Any]:
    """What the command prints with --json. It must exit with `status`."""
    done = support.call(command(), *arguments, "--json", **{**MACHINE, **variables})
    if done.returncode != status:
        raise AssertionError(f"{done.args} gave {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return json.loads(done.stdout)


def library_in(found: dict[str, Any], name: str) -> dict[str, Any]:
    (library,) = [item for item in found["libraries"] if item["name"] == name]
    return library
