"""The GPU tests that need Python's packages.

Usage: frameworks.py GPU_TESTS DIRECTORY CUDA_MAJOR
"""

import importlib.metadata
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CUDA_FILE = re.compile(r"/lib(cu(?!rl|rses|ps|load)|nv|nccl)[^/]*\.so")
# On Linux, under WSL and on Jetson.
DRIVER_FILE = re.compile(
    r"/lib(cuda\.so|cudadebugger|nv(idia|dxg|rm_|os\.|sci|soc|cucompat|tegra))"
)
WHEEL = re.compile(r"nvidia.(cudnn|cufft|cublas|cuda.runtime|cuda.nvrtc|nvjitlink)(?:.cu(\d+))?")

# Each does a product, an inverse, a transform, and a convolution or random numbers.
WORK = {
    "torch": """
import torch
a = torch.eye(64, device="cuda")
torch.linalg.inv(a @ a), torch.fft.fft(a), torch.special.zeta(a, a)
torch.nn.functional.conv2d(a[None, None], a[None, None, :3, :3]).sum().item()""",
    "jax": """
import jax, jax.numpy as np
assert jax.devices()[0].platform == "gpu"
a = np.eye(64)
np.linalg.inv(a @ a), np.fft.fft(a)
jax.lax.conv(a[None, None], a[None, None, :3, :3], (1, 1), "SAME").block_until_ready()""",
    "cupy": """
import cupy
a = cupy.eye(64)
cupy.linalg.inv(a @ a), cupy.fft.fft(a), float(cupy.random.rand(4).sum())""",
}


def is_built_for_cuda(name):
    """By the framework's own account, since the doctor's is what is under test."""
    if name == "jax":
        plugins = importlib.metadata.entry_points().select(group="jax_plugins")
        return any("cuda" in plugin.name for plugin in plugins)
    if name == "torch":
        code = "import torch; print(torch.version.cuda)"
        return subprocess.check_output([sys.executable, "-c", code], text=True).strip() != "None"
    return True


def mapped_after_work(name):
    code = WORK[name] + "\nprint(open('/proc/self/maps').read())"
    variables = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    maps = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    return {line[line.index("/") :] for line in maps.splitlines() if "/" in line}


def check_prediction(tests, name):
    """It must map all that is predicted for its start, and nothing that is not predicted."""
    if not importlib.util.find_spec(name):
        return f"SKIPPED prediction of {name}: it is not installed"
    if not is_built_for_cuda(name):
        return f"SKIPPED prediction of {name}: this build has no CUDA"
    command = [*tests("predict"), name, sys.executable, *filter(None, sys.path)]
    verdict, *rows = subprocess.check_output(command, text=True).splitlines()
    predicted = {os.path.realpath(row[6:]): row.startswith("start") for row in rows}
    all_mapped = mapped_after_work(name)
    mapped = {
        path for path in all_mapped if CUDA_FILE.search(path) and not DRIVER_FILE.search(path)
    }
    at_start = {path for path, is_at_start in predicted.items() if is_at_start}
    if verdict != "ok" or not mapped or mapped - predicted.keys() or at_start - all_mapped:
        return (
            f"FAILED prediction of {name}: {verdict}; not predicted: {mapped - predicted.keys()}; "
            f"not mapped: {at_start - all_mapped}"
        )
    unused = sorted(Path(path).name for path in predicted.keys() - all_mapped)
    return f"PASSED prediction of {name}: {len(mapped)} files; predicted for other work: {unused}"


def copy_libraries(wheel, site):
    """Links would lead back to the other wheels, so only hard links or copies will do."""
    for file in wheel.files or []:
        if ".so" in file.name or file.parent.name.endswith(".dist-info"):
            (site / file).parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(file.locate(), site / file)
            except OSError:
                shutil.copy2(file.locate(), site / file)


def wheels_for(cuda):
    """The first wheel of each library that is for this CUDA. From 13 on, few names say which."""
    wheels = {}
    for wheel in importlib.metadata.distributions():
        match = WHEEL.fullmatch(wheel.metadata["Name"] or "")
        if match and (int(match[2]) == cuda if match[2] else cuda >= 13):
            wheels.setdefault(match[1].replace("_", "-"), wheel)
    return wheels


def check_split_wheels(tests, directory, cuda):
    wheels = wheels_for(cuda)
    if len(wheels) != 6:
        return (
            f"SKIPPED split_wheels: it needs CUDA {cuda}'s wheels of cuDNN, cuFFT and their needs"
        )
    root = directory.resolve() / "wheels"
    shutil.rmtree(root, ignore_errors=True)
    try:
        for name, wheel in wheels.items():
            copy_libraries(wheel, root / name)
        variables = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, root.iterdir()))}
        for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "CULOAD_PATH"):
            variables.pop(name, None)
        status = subprocess.run([*tests("split_wheels"), root], env=variables).returncode
    finally:
        shutil.rmtree(root, ignore_errors=True)
    # The test prints its own outcome, unless it crashes.
    return "" if status in (0, 1, 77) else f"FAILED split_wheels: exit status {status}"


def main():
    program, directory, cuda = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])

    def tests(name):
        return [program, name, directory]

    print(check_split_wheels(tests, directory, cuda), flush=True)
    for name in WORK:
        try:
            print(check_prediction(tests, name), flush=True)
        except subprocess.CalledProcessError as error:
            print(error.output, end="")
            print(f"FAILED prediction of {name}: exit status {error.returncode}", flush=True)


if __name__ == "__main__":
    main()
