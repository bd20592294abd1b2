"""Measures cuload beside its peers, and prints Markdown. run.sh sets up what this needs."""

from __future__ import annotations

import argparse
from pathlib import Path

import commands
import compiling
import frameworks
import interfaces
import large_installs
import libraries
from bench import Bench, cells, heading

PARTS = {
    "frameworks": frameworks.all_frameworks,
    "load": libraries.load,
    "python": libraries.python,
    "folders": libraries.folders,
    "large": large_installs.all_installs,
    "interfaces": interfaces.all_interfaces,
    "command": commands.large_inputs,
    "wheel": commands.large_wheel,
    "install": commands.install,
    "calls": libraries.calls,
    "handle": libraries.handle,
    "archs": libraries.archs,
    "compile": compiling.compile_and_link,
}


def print_system_calls(bench: Bench) -> None:
    most = ("Most opens of one path", "Most reads of one block")
    print("\n" + heading("Work", "System calls", "Paths opened", *most, "KiB read"))
    for work, trace in bench.traces.items():
        most_opens = max(trace.opens.values(), default=0)
        most_reads = max(trace.reads.values(), default=0)
        kib_read = trace.bytes_read // 1024
        print(cells(work, trace.total, len(trace.opens), most_opens, most_reads, kib_read))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("parts", nargs="*", help=f"any of: {' '.join(PARTS)}")
    given = parser.parse_args()
    if not set(given.parts) <= set(PARTS):
        parser.error(f"the parts are: {' '.join(PARTS)}")
    bench = Bench(given.build, given.cache)
    print(heading("Work", "cuload", "Beside", "Ratio", "Goal", "Result"), flush=True)
    for part in given.parts or PARTS:
        PARTS[part](bench)
    if bench.traces:
        print_system_calls(bench)


if __name__ == "__main__":
    main()
