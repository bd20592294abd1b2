"""Has each run-time compiler build one small kernel for the first GPU, for imports.py.

Nothing is loaded on the GPU, so no context is made. A trial raises what its compiler raises. This
file lies in the doctor's temporary directory, and all that it writes goes there.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import types
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

HERE = os.path.dirname(__file__)

KERNEL = """
#include <cuda_runtime.h>
#include <cmath>
#include <functional>
#ifdef WITH_TORCH
#include <c10/util/C++17.h>
#endif
__global__ void kernel(float* x) { *x = sinf(*x); }
"""
# These two are the first to need a newer libstdc++, when the compiler has one.
HOST_CODE = """
#include <condition_variable>
#include <iostream>
void wait(std::condition_variable& c, std::unique_lock<std::mutex>& lock) { c.wait(lock); }
"""


class CompileError(Exception):
    """`facts` are recorded beside the message, for the choice of a fix."""

    def __init__(self, message: str, **facts: str) -> None:
        super().__init__(message)
        self.facts = facts


class HasCompiled(BaseException):
    """Leaves a package's code, which would go on to make a context."""


def first_architecture() -> int:
    """As 86. It is 0 if there is no GPU."""
    major_attribute, minor_attribute = 75, 76
    major, minor = ctypes.c_int(), ctypes.c_int()
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        if driver.cuInit(0) == 0:
            driver.cuDeviceGetAttribute(ctypes.byref(major), major_attribute, 0)
            driver.cuDeviceGetAttribute(ctypes.byref(minor), minor_attribute, 0)
    except (OSError, AttributeError):
        return 0
    return major.value * 10 + minor.value


def is_mounted_noexec(path: str | Path) -> bool:
    return bool(hasattr(os, "statvfs") and os.statvfs(path).f_flag & getattr(os, "ST_NOEXEC", 0))


def check_cache(directory: str, variable: str, *, loads_from_it: bool = False) -> None:
    """The trial itself does not use the user's cache."""
    path = Path(directory).absolute()
    existing = next(one for one in (path, *path.parents) if os.path.exists(one))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise CompileError(f"its cache, {path}, cannot be written", cache_variable=variable)
    if loads_from_it and is_mounted_noexec(existing):
        raise CompileError(f"its cache, {path}, is mounted noexec", cache_variable=variable)


def empty_kernel():  # type: ignore[no-untyped-def]  # noqa: ANN201
    pass  # Triton reads this source, and takes no annotation or docstring in some releases


def try_triton(triton: Any, architecture: int) -> None:
    """Its first use also builds a small module, with the system's C compiler."""
    home = os.environ.get("TRITON_HOME") or os.path.expanduser("~")
    cache = os.environ.get("TRITON_CACHE_DIR") or os.path.join(home, ".triton", "cache")
    check_cache(cache, "TRITON_CACHE_DIR", loads_from_it=True)
    os.environ["TRITON_CACHE_DIR"] = tempfile.mkdtemp()
    if "triton.common.build" in sys.modules:  # before 3.0
        sys.modules["triton.common.build"].libcuda_dirs()
        return
    if shutil.which(os.environ.get("CC", "gcc")) and not is_mounted_noexec(HERE):
        importlib.import_module("triton.backends.nvidia.driver").CudaUtils()
    target = importlib.import_module("triton.backends.compiler").GPUTarget("cuda", architecture, 32)
    triton.compile(triton.compiler.ASTSource(triton.jit(empty_kernel), {}), target)


def describe_mixed_headers(options: tuple[str, ...], nvrtc: tuple[int, int]) -> str:
    """Empty unless the toolkit's headers that these options lead to are of another release."""
    for option in options:
        header = Path(option[len("-I") :], "cuda_runtime_api.h")
        code = header.read_bytes() if option.startswith("-I") and header.is_file() else b""
        found = re.search(rb"#define CUDART_VERSION\s+(\d+)(\d\d)\d", code)
        if found and (int(found[1]), int(found[2])) == nvrtc:
            break
        if found:
            release = f"{int(found[1])}.{int(found[2])}"
            nvrtc_release = ".".join(map(str, nvrtc))
            return f"its NVRTC is {nvrtc_release}, and the headers in {header.parent} are {release}"
    return ""


def check_target_of_cupy(cupy: Any, architecture: int) -> None:
    """For a GPU that is too new for it or its NVRTC, it may build a cubin for an older one."""
    compiler = cupy.cuda.compiler
    if not hasattr(compiler, "_get_arch_for_options_for_nvrtc"):
        return
    # It is told the GPU, since it and its caches would ask the runtime.
    gpu = types.SimpleNamespace(compute_capability=str(architecture))
    real_device, compiler.device = compiler.device, types.SimpleNamespace(Device=lambda: gpu)
    try:
        target = compiler._get_arch.__wrapped__()
    finally:
        compiler.device = real_device
    builds_cubin = compiler._get_arch_for_options_for_nvrtc.__wrapped__(target)[1] == "cubin"
    if builds_cubin and int(target) // 10 != architecture // 10:
        message = f"it builds for sm_{target} at most, which does not run on sm_{architecture}"
        raise CompileError(message, unknown_architecture=str(architecture))


def try_cupy(cupy: Any, architecture: int) -> None:
    """CuPy adds its own headers and options, and is stopped before it loads the result."""
    compiler = cupy.cuda.compiler
    source = "// cuload's trial"
    real_compile = compiler._NVRTCProgram.compile

    def compile_and_stop(program: Any, options: tuple[str, ...], *others: object) -> object:
        if source not in program.src:
            return real_compile(program, options, *others)
        mix = describe_mixed_headers(options, cupy.cuda.nvrtc.getVersion())
        try:
            real_compile(program, options, *others)
            # Its reductions include CUB. That takes a second, and fails only with mixed releases.
            if mix and any("cub" in Path(option).parts for option in options):
                with_cub = program.src + "\n#include <cub/block/block_reduce.cuh>\n"
                real_compile(compiler._NVRTCProgram(with_cub), options)
        except compiler.CompileException as error:
            reason = first_error_in(str(error))
            raise CompileError(f"{mix}: {reason}" if mix else reason) from None
        raise HasCompiled

    if not compiler._get_bool_env_variable("CUPY_CACHE_IN_MEMORY", False):
        default = os.path.expanduser("~/.cupy/kernel_cache")
        check_cache(os.environ.get("CUPY_CACHE_DIR", default), "CUPY_CACHE_DIR")
    os.environ["CUPY_CACHE_IN_MEMORY"] = "1"
    compiler._NVRTCProgram.compile = compile_and_stop
    # A runtime that does not start is no fault of the compiler's.
    with contextlib.suppress(HasCompiled, cupy.cuda.runtime.CUDARuntimeError):
        target = str(min(architecture, int(compiler._get_max_compute_capability())))
        check_target_of_cupy(cupy, architecture)
        compiler._get_arch_for_options_for_nvrtc = lambda *_: (f"-arch=compute_{target}", "ptx")
        cupy._core.core.compile_with_cache(source, (), target)


def runtime_of_numba_fails() -> bool:
    """A runtime that does not start is no fault of the compiler's."""
    try:
        importlib.import_module("numba.cuda.cudadrv.runtime").runtime.get_version()
    except Exception as error:
        return type(error).__name__ == "CudaRuntimeAPIError"
    return False


def try_numba(numba: Any, architecture: int) -> None:
    """It has its own list of the toolkits that it takes, and asks the runtime which this is."""
    try:
        nvvm = importlib.import_module("numba.cuda.cudadrv.nvvm")
        if nvvm.is_available() and not runtime_of_numba_fails():
            nvvm.get_arch_option(*divmod(architecture, 10))
            nvvm.LibDevice()
    except Exception as error:
        if type(error).__name__ == "NvvmSupportError" or "libdevice" in str(error):
            raise


def run(command: list[str], directory: str) -> None:
    done = subprocess.run(
        command,
        cwd=directory,
        env={**os.environ, "LC_ALL": "C", "CCACHE_DISABLE": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode != 0:
        raise CompileError(os.fsdecode(done.stdout) or f"{command[0]} has failed")


def options_of_torch(torch: str) -> list[str]:
    """One small header of PyTorch's refuses the compilers that are too old for the others."""
    builder = Path(torch, "utils", "cpp_extension.py")
    if not builder.exists() or not Path(torch, "include", "c10", "util", "C++17.h").exists():
        return []
    standard = max(re.findall(rb"-std=c\+\+\d\d", builder.read_bytes()), default=b"-std=c++17")
    return ["-DWITH_TORCH", f"-I{torch}/include", standard.decode()]


def check_listed_architectures(nvcc: str, architecture: int, directory: str) -> None:
    """PyTorch's builder compiles for these in place of the GPU's."""
    variable = "TORCH_CUDA_ARCH_LIST"
    listed = os.environ.get(variable, "")
    entries = re.findall(r"(\d+)(\d)([af]?)(\+PTX)?", listed.replace(".", ""))
    if not entries:
        return
    codes = ["".join(entry[:3]) for entry in entries]
    options = [f"-gencode=arch=compute_{code},code=sm_{code}" for code in codes]
    try:
        run([nvcc, "--dryrun", "-c", "kernel.cu", *options], directory)
    except CompileError as error:
        message = f"{str(error).strip()}, which {variable} names"
        raise CompileError(message, wrong_variable=variable) from None
    runs = any(
        int(major + minor) <= architecture and (ptx or int(major) == architecture // 10)
        for major, minor, _, ptx in entries
    )
    has_names = re.search("[a-z]{3}", listed)  # as Ampere
    if not runs and not has_names:
        message = f"{variable}={listed} gives no code for this GPU, sm_{architecture}"
        raise CompileError(message, wrong_variable=variable)


def try_nvcc(nvcc: str, torch: str, architecture: int) -> None:
    """`torch` is the directory of the PyTorch whose builder runs nvcc; empty if none does."""
    directory = tempfile.mkdtemp()
    Path(directory, "kernel.cu").write_text(KERNEL)
    options = options_of_torch(torch) if torch else []
    if torch and os.environ.get("CC"):
        options += ["-ccbin", os.environ["CC"]]
    run([nvcc, "-c", "kernel.cu", f"-arch=sm_{architecture}", *options], directory)
    if torch:
        check_listed_architectures(nvcc, architecture, directory)
    if torch and not is_mounted_noexec(HERE):
        try_host_compiler(directory)


def try_host_compiler(directory: str) -> None:
    Path(directory, "module.cpp").write_text(HOST_CODE)
    host_compiler = os.environ.get("CXX", "c++").split()
    run([*host_compiler, "-shared", "-fPIC", "module.cpp", "-o", "module.so"], directory)
    try:
        ctypes.CDLL(os.path.join(directory, "module.so"))
    except OSError as error:
        reason = str(error).partition(" (required by")[0]
        message = f"Python cannot load what {host_compiler[0]} builds: {reason}"
        raise CompileError(message, cxx_runtime=reason.partition(": ")[0]) from None


TRIALS: dict[str, Callable[[Any, int], None]] = {
    "triton": try_triton,
    "cupy": try_cupy,
    "numba": try_numba,
}


def trial_for(modules: list[str], settings: dict[str, str]) -> Callable[[int], None] | None:
    """On Windows, nvcc needs an environment of Visual Studio's, which a builder sets up itself."""
    tempfile.tempdir = os.environ["TMPDIR"] = HERE
    if settings["nvcc"] and sys.platform != "win32":
        return functools.partial(try_nvcc, settings["nvcc"], settings["torch"])
    name = next((name for name in modules if name in TRIALS), None)
    return functools.partial(TRIALS[name], sys.modules[name]) if name else None


def first_error_in(output: str) -> str:
    """Without the place in a file, which is in the compiler's own code or the trial's."""
    lines = [line for line in output.splitlines() if not line.rstrip().endswith(":")]
    for line in sorted(lines, key=lambda line: "fatal" not in line):
        if re.search(r"(error|fatal)\b[^:]*:|cannot find", line):
            return re.sub(r"^\S+[\d)]: (?=(catastrophic |fatal )?error)|\S+, line \d+; ", "", line)
    return output


def reason_for(error: Exception, printed: str) -> str:
    """An exception may have only the exit status of a compiler that has printed its error."""
    status = getattr(error, "returncode", None)
    silence = f"a compiler has ended with status {status}, and printed nothing"
    text = first_error_in(str(error) if status is None else printed.strip() or silence)
    return " ".join(text.split()).rstrip(".!") or type(error).__name__
