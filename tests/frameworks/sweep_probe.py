"""The half of sweep.py that runs in an environment's Python. Usage: JOB REPORT_FILE < ARGUMENTS

It imports only a little of the standard library, so that it loads no library for anyone.
"""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import json
import os
import signal
import sys

SECONDS_FOR_A_FILE = 600


def cuload_answer(call) -> dict:
    import cuload

    try:
        chosen = call(cuload)
    except cuload.Error as error:
        return {"refusal": str(error)}
    return {"libraries": [library.path for library in chosen], "warnings": chosen.warnings}


def plan(files: list[str]) -> list[dict]:
    """What preload_for would load for each file. Planning has no side effects."""
    return [cuload_answer(lambda cuload, file=file: cuload.find(binary=file)) for file in files]


def open_error(path: str) -> str:
    try:
        ctypes.CDLL(path, os.RTLD_NOW)
    except OSError as error:
        return str(error)
    return ""


def open_as_its_package_would(file: dict) -> str:
    """Opens it by itself, then after its Python package, then after a file that links it."""
    error = open_error(file["path"])
    if error and file["package"]:
        # A package that finds no GPU may fail after it has loaded its libraries.
        with contextlib.suppress(Exception):
            importlib.import_module(file["package"])
        error = open_error(file["path"])
    for dependent in file["dependents"]:
        if error and not open_error(dependent):
            error = open_error(file["path"])
    return error


def mapped_files() -> list[str]:
    with open("/proc/self/maps") as maps:
        paths = {line.rstrip("\n").split(None, 5)[-1] for line in maps}
    return sorted(path for path in paths if path.startswith("/"))


def open_in_child(file: dict) -> dict:
    """A load cannot be undone, so each file gets a copy of this process."""
    read_end, write_end = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(SECONDS_FOR_A_FILE)
            error = open_as_its_package_would(file)
            with open(write_end, "w") as pipe:
                json.dump({"error": error, "mapped": mapped_files()}, pipe)
        finally:
            os._exit(0)
    os.close(write_end)
    with open(read_end) as pipe:
        report = pipe.read()
    _, status = os.waitpid(child, 0)
    if not report:
        return {"error": f"the process ended with wait status {status}", "mapped": []}
    return json.loads(report)


def load(files: list[dict], start: str, preload_for: str) -> dict:
    """Calls preload_for if a file is given, runs `start`, and opens each of `files`."""
    report = {}
    if preload_for:
        report["answer"] = cuload_answer(lambda cuload: cuload.preload_for(preload_for))
    exec(start, {})
    report["files"] = [open_in_child(file) for file in files]
    return report


def main() -> None:
    job, report_file = sys.argv[1:]
    report = {"plan": plan, "load": load}[job](**json.load(sys.stdin))
    with open(report_file, "w") as file:
        json.dump(report, file)
    os._exit(0)  # what a framework does at exit is not on trial


if __name__ == "__main__":
    main()
