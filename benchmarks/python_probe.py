"""Does one thing once, in a fresh interpreter, and prints its CPU time as JSON.

Usage: python_probe.py find|pathfinder|cuload LIST. The file LIST names the directories.
Nothing is imported ahead of the timed part that Python does not import by itself.
"""

import os
import site
import sys
import time

CUSOLVER_AND_DEPENDENCIES = ("nvJitLink", "cublasLt", "cublas", "cusparse", "cusolver")


def mark() -> None:
    """Show where the measured part of a trace starts or ends."""
    os.access("/cuload-mark", os.F_OK)


def find() -> tuple[float, list[str]]:
    """Find cuSOLVER and its dependencies with cuda-pathfinder, whose public API can only load."""
    from cuda.pathfinder._dynamic_libs import load_nvidia_dynamic_lib as steps

    mark()
    start = time.process_time()
    found = []
    for name in CUSOLVER_AND_DEPENDENCIES:
        context = steps.search_context(steps.LIB_DESCRIPTORS[name], steps.current_platform())
        found.append(steps.run_find_steps(context, steps.EARLY_FIND_STEPS).abs_path)
    cpu = time.process_time() - start
    mark()
    return cpu, found


def load_with_pathfinder() -> tuple[float, list[str]]:
    start = time.process_time()
    from cuda.pathfinder import load_nvidia_dynamic_lib

    path = load_nvidia_dynamic_lib("cudart").abs_path
    return time.process_time() - start, [path]


def load_with_cuload() -> tuple[float, list[str]]:
    start = time.process_time()
    import cuload

    path = cuload.load("cudart")["cudart"].path
    return time.process_time() - start, [path]


def main() -> None:
    with open(sys.argv[2]) as lines:
        directories = lines.read().splitlines()
    if sys.argv[1] == "cuload":
        sys.path += directories
    else:
        site.getsitepackages = lambda prefixes=None: directories
    modes = {"find": find, "pathfinder": load_with_pathfinder, "cuload": load_with_cuload}
    cpu, paths = modes[sys.argv[1]]()

    import json

    print(json.dumps({"cpu": cpu, "paths": paths}))


main()
