"""The doctor on this Python's frameworks, healthy and broken, by import and by `-- COMMAND`.

Each framework does real work, and the doctor must pass exactly where that succeeds.

Usage: doctor.py CULOAD DIRECTORY
"""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

from frameworks import WORK, is_built_for_cuda


def with_text_as(directory, *names):
    """Files that are no libraries, first on the loader's path."""
    directory.mkdir(parents=True, exist_ok=True)
    for name in names:
        (directory / name).write_text("This is no library.\n" * 100)
    entries = [str(directory.resolve()), os.environ.get("LD_LIBRARY_PATH")]
    return {"LD_LIBRARY_PATH": ":".join(filter(None, entries))}


def environments(directory):
    cublas = [f"libcublas.so.{major}" for major in (11, 12, 13)]
    return {
        "healthy": {},
        "with a damaged driver": with_text_as(directory / "driver", "libcuda.so.1"),
        "with a damaged cuBLAS on the path": with_text_as(directory / "cublas", *cublas),
        "with its GPUs hidden": {"CUDA_VISIBLE_DEVICES": "99"},
    }


def check(cuload, name, state, changes):
    variables = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false", **changes}

    def run(*command):
        return subprocess.run(command, env=variables, capture_output=True, text=True)

    doctor = [cuload, "doctor", "--json", "--python", sys.executable]
    watched = json.loads(run(*doctor, "--", sys.executable, "-c", WORK[name]).stdout)
    imported = json.loads(run(*doctor, "--for", name).stdout)
    works = watched["command"]["exit_status"] == 0 and not watched["command"]["signal"]
    if state == "healthy" and not works:
        return f"FAILED doctor on {name}: it does not work as it is:\n{watched['summary']}"
    for way, report in (("import", imported), ("command", watched)):
        causes = {problem["cause"] for problem in report["problems"]}
        is_explained = bool(causes - {"failed_when_run"})
        if report["ok"] != works or not (works or is_explained):
            return f"FAILED doctor on {name} {state}, by {way}:\n{report['summary']}"
    return f"PASSED doctor on {name} {state}: {', '.join(sorted(causes)) or 'it works'}"


def main():
    cuload, directory = sys.argv[1], Path(sys.argv[2])
    for name in WORK:
        if not importlib.util.find_spec(name) or not is_built_for_cuda(name):
            print(f"SKIPPED doctor on {name}: no build of it for CUDA is installed")
            continue
        for state, changes in environments(directory).items():
            print(check(cuload, name, state, changes), flush=True)


if __name__ == "__main__":
    main()
