"""The machine on which real packages are tried: no CUDA of its own, and a stand-in driver."""

from __future__ import annotations

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import package
from breakages import cache
from environments import PUBLISHED_BEFORE, Store

HERE = Path(__file__).resolve().parent


def hide_this_machines_cuda() -> None:
    """Where mount namespaces are not allowed, the machine's own CUDA may change a breakage."""
    new_mount_namespace = 0x20000
    if ctypes.CDLL(None).unshare(new_mount_namespace) != 0:
        print("this machine's own CUDA stays visible: that needs root")
        return
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["mount", "--bind", "/dev/null", "/etc/ld.so.cache"], check=True)
    # A toolkit may have left links in these two. A Python that is installed there has to stay.
    links = [] if sys.base_prefix == "/usr/local" else ["/usr/local/lib", "/usr/local/include"]
    for directory in {
        path.resolve() for path in [*Path("/usr/local").glob("cuda*"), *map(Path, links)]
    }:
        subprocess.run(["mount", "-t", "tmpfs", "none", directory], check=True)
    # Other tools are there too, so an overlay hides just these.
    tools = [path for name in ("nvcc", "ptxas") for path in Path("/usr/local/bin").glob(name)]
    if tools:
        upper, work = (tempfile.mkdtemp(dir="/dev/shm") for _ in range(2))
        layers = f"lowerdir=/usr/local/bin,upperdir={upper},workdir={work}"
        subprocess.run(
            ["mount", "-t", "overlay", "none", "-o", layers, "/usr/local/bin"], check=True
        )
    for path in tools:
        path.unlink()


def build_driver() -> Path:
    """It has every function of NVIDIA's stubs: an extension links some that it never calls here."""
    directory = package.ROOT / "build" / "doctor" / "driver"
    directory.mkdir(parents=True, exist_ok=True)
    include = next(cache().glob("cu13/*/nvidia/cu13/include/cuda.h")).parent
    nvml_include = next(cache().glob("stubs/**/nvml.h")).parent
    declared = set(re.findall(r"CUresult CUDAAPI (cu\w+)\(", (include / "cuda.h").read_text()))
    for name, more, not_supported in (("libcuda.so", declared, 801), ("libnvidia-ml.so", [], 3)):
        symbols = subprocess.check_output(["nm", "-D", next(cache().glob(f"stubs/**/{name}"))])
        functions = {*re.findall(r" T ((?:cu|nvml)\w+)", symbols.decode()), *more}
        source, built = directory / "unsupported.c", directory / "unsupported.o"
        source.write_text(
            "".join(
                f"__attribute__((weak)) int {function}(void) {{ return {not_supported}; }}\n"
                # CUDA 11's runtime crashes if it has that, and no table of private functions.
                for function in sorted(functions - {"cuGetProcAddress"})
            )
        )
        subprocess.run(["cc", "-fPIC", "-c", source, "-o", built], check=True)
        output, includes = directory / f"{name}.1", [f"-I{include}", f"-I{nvml_include}"]
        options = ["-shared", "-fPIC", *includes, f"-Wl,-soname,{name}.1", built]
        subprocess.run(["c++", *options, HERE / "driver.cpp", "-o", output], check=True)
        (directory / name).unlink(missing_ok=True)
        (directory / name).symlink_to(output.name)
    return directory


def shell_variables(store: Store, command: Path) -> dict[str, str]:
    """This shell's, for the installers' settings, less all that bears on CUDA or Python."""
    dropped = ("CUDA", "CULOAD", "LD_", "PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    directories = [command.parent, store.uv().parent, os.environ["PATH"]]
    return variables | {
        "PATH": os.pathsep.join(map(str, directories)),
        "LD_LIBRARY_PATH": str(build_driver()),
        "UV_SYSTEM_CERTS": "1",
        "UV_CACHE_DIR": str(store.downloads / "uv"),
        "UV_EXCLUDE_NEWER": PUBLISHED_BEFORE,
        "PIP_NO_CACHE_DIR": "1",
        "CONDA_OVERRIDE_CUDA": "13.0",
        "CONDA_PKGS_DIRS": str(store.downloads / "conda"),
    }
