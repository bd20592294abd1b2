"""Loads one library, in a fresh interpreter, and prints its CPU time as JSON.

Usage: python_probe.py pathfinder|cuload import|load LIBRARY LIST. The time starts before the
package's import, or before the load. The file LIST names the site-packages directories.
Nothing is imported ahead of the timed part that Python does not import by itself.
"""

import site
import sys
import time


def load_with_pathfinder(name: str) -> str:
    from cuda.pathfinder import load_nvidia_dynamic_lib

    return str(load_nvidia_dynamic_lib(name).abs_path)


def load_with_cuload(name: str) -> str:
    import cuload

    return str(cuload.load(name)[name].path)


def main() -> None:
    package, counted, library, list_file = sys.argv[1:]
    load, module = {
        "pathfinder": (load_with_pathfinder, "cuda.pathfinder"),
        "cuload": (load_with_cuload, "cuload"),
    }[package]
    with open(list_file) as lines:
        directories = lines.read().splitlines()
    if counted == "load":
        __import__(module)
    if package == "cuload":
        sys.path += directories
    else:
        site.getsitepackages = lambda prefixes=None: directories
    start = time.process_time()
    path = load(library)
    cpu = time.process_time() - start

    import json

    print(json.dumps({"cpu": cpu, "paths": [path]}))


main()
