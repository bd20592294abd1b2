"""Starts each framework as far as that makes no context, for imports.py.

A starter returns whether its framework has a GPU, or None. It raises what the framework has against
its libraries. This file lies in the doctor's temporary directory, and its name is no package's.
"""

from __future__ import annotations

import importlib
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class PackageTooOldError(Exception):
    """It came out before the CUDA that it is to work with."""


class OtherBackEndError(Exception):
    """It is told to start a back end besides CUDA's, and cannot."""


def start_torch(torch: Any) -> bool | None:
    return bool(torch.cuda.is_available())


def start_tensorflow(tensorflow: Any) -> bool | None:
    """Releases before 2.1 have only this name of the function."""
    return bool(tensorflow.config.experimental.list_physical_devices("GPU"))


def start_jax(jax: Any) -> bool | None:
    """jax.devices() would take most of each device's memory."""
    import pkgutil

    for plugin in pkgutil.iter_modules(importlib.import_module("jax_plugins").__path__):
        if "cuda" in plugin.name:
            importlib.import_module(f"jax_plugins.{plugin.name}").initialize()
    bridge = importlib.import_module("jax._src.xla_bridge")
    # It insists on each platform that is named, and "gpu" stands for those of several makers.
    start = bridge._init_backend
    names_gpu = "gpu" in (jax.config.jax_platforms or "").split(",")
    for platform in bridge.expand_platform_alias("gpu") if names_gpu else []:
        try:
            if platform != "cuda":
                start(platform)
        except Exception as error:
            raise OtherBackEndError(f"it is told to start {platform}, and cannot") from error
    return None


def start_cupy(cupy: Any) -> bool | None:
    """It opens NVRTC for its first kernel. Without cuda-pathfinder it may pass over a wheel of
    cuTENSOR, which then shows in the loader's trace."""
    has_cutensor = importlib.import_module("importlib.util").find_spec("cutensor")
    if has_cutensor and "cuda.pathfinder" not in sys.modules:
        with importlib.import_module("contextlib").suppress(Exception):
            importlib.import_module("cupy.cuda.cutensor")
    try:
        cupy.cuda.nvrtc.getVersion()
        return bool(cupy.cuda.runtime.getDeviceCount())
    except cupy.cuda.runtime.CUDARuntimeError as error:
        print(error)
        return False


def start_onnxruntime(onnxruntime: Any) -> bool | None:
    return "CUDAExecutionProvider" in onnxruntime.get_available_providers()


def start_ctranslate2(ctranslate2: Any) -> bool | None:
    return bool(ctranslate2.get_cuda_device_count())


def start_paddle(paddle: Any) -> bool | None:
    paddle.device.get_cudnn_version()
    return bool(paddle.device.cuda.device_count())


def start_bitsandbytes(bitsandbytes: Any) -> bool | None:
    """It has a file for each release of CUDA, and without torch's it goes on with the CPU's."""
    release = sys.modules["torch"].version.cuda.split(".")
    machine = importlib.import_module("bitsandbytes.cuda_specs").CUDASpecs(
        highest_compute_capability=(8, 0),
        cuda_version_string="".join(release),
        cuda_version_tuple=tuple(map(int, release)),
    )
    path = bitsandbytes.cextension.get_cuda_bnb_library_path(machine)
    if not path.exists():
        is_newest = all(other < path for other in path.parent.glob("*bitsandbytes_cuda*"))
        error = PackageTooOldError if is_newest else FileNotFoundError
        raise error(f"it has no {path.name}, for torch's CUDA {'.'.join(release)}")
    importlib.import_module("ctypes").CDLL(str(path))
    return None


def start_numba(numba: Any) -> bool | None:
    """It has its own way to find the driver."""
    try:
        importlib.import_module("numba.cuda.cudadrv.driver").driver.ensure_initialized()
    except Exception as error:
        if type(error).__name__ in ("CudaSupportError", "CudaDriverError"):
            raise
    return None


def start_numba_cuda(numba_cuda: Any) -> bool | None:
    """Its own module is empty: it takes the place of a part of Numba."""
    importlib.import_module("numba.cuda")
    return None


def start_openmm(openmm: Any) -> bool | None:
    """Its platforms are plug-ins."""
    openmm.Platform.getPlatformByName("CUDA")
    return None


def start_vllm(vllm: Any) -> bool | None:
    """It hides the error of its search for a GPU, and later fails to "infer device type"."""
    platform = importlib.import_module("vllm.platforms").current_platform
    if type(platform).__name__ == "UnspecifiedPlatform":
        raise RuntimeError(
            "it detects no platform. It asks NVML through the module pynvml of nvidia-ml-py, "
            "which a package pynvml before 12 hides"
        )
    return None


def start_library(package: Any) -> bool | None:
    """A wheel of a C++ library, such as RAPIDS' libcudf, loads that when its users ask it to."""
    package.load_library()
    return None


STARTERS: dict[str, Callable[[Any], bool | None]] = {
    "torch": start_torch,
    "tensorflow": start_tensorflow,
    "jax": start_jax,
    "cupy": start_cupy,
    "onnxruntime": start_onnxruntime,
    "ctranslate2": start_ctranslate2,
    "paddle": start_paddle,
    "bitsandbytes": start_bitsandbytes,
    "numba": start_numba,
    "numba_cuda": start_numba_cuda,
    "openmm": start_openmm,
    "vllm": start_vllm,
}


def starter_of(module: str) -> Callable[[Any], bool | None] | None:
    return STARTERS.get(module, start_library if module.startswith("lib") else None)


def is_failed_lookup(error: Exception) -> bool:
    return isinstance(error, (AttributeError, LookupError, TypeError))


def is_for_other_release(error: Exception, caller: str = __file__) -> bool:
    """Whether a starter has asked for something that this release does not have. The same error
    from deeper down is the framework's own."""
    import traceback

    frames = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    # The first frame is the starter's caller.
    deeper = [
        one for one in frames[1:] if one.co_filename != caller and one.co_name != "__getattr__"
    ]
    return isinstance(error, ModuleNotFoundError) or (is_failed_lookup(error) and not deeper)
