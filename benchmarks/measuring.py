"""Runs the programs that are compared, and reads what they report."""

from __future__ import annotations

import json
import re
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree

Command = Sequence[object]

# Lines of strace's log.
MARK = '"/cuload-mark"'
CALL = re.compile(r"\d+ +(?P<text>\w+\(.*)")  # and not a signal, an exit or a call that resumes
OPEN_CALL = re.compile(r'open(?:at)?\([^"]*"(?P<path>[^"]*)"')
READ_CALL = re.compile(r"pread64\(\d+<(?P<path>.*)>, .*, (?P<offset>\d+)\) += (?P<count>\d+)")


@dataclass
class Samples:
    seconds: list[float] = field(default_factory=list)
    kib: list[float] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    error: str = ""

    def __str__(self) -> str:
        value = statistics.median(self.seconds)
        for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
            if value >= size:
                return f"{value / size:.3g} {unit}"
        return f"{value / 1e-9:.3g} ns"

    def ratio_to(self, other: Samples) -> float:
        """The median of each round's ratio, which a slow spell of the machine moves least."""
        return statistics.median(a / b for a, b in zip(self.seconds, other.seconds))

    @property
    def mib(self) -> float:
        return statistics.median(self.kib) / 1024


def output(command: Command) -> str:
    """Run with no variable that would lead a search elsewhere."""
    words = [str(word) for word in command]
    words[0] = shutil.which(words[0]) or words[0]
    done = subprocess.run(words, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def interleave(rounds: int, *commands: Command, warm_up: bool = True) -> list[Samples]:
    """Run probes in turn, each in a fresh process. Every other round goes backwards."""
    results = [Samples() for _ in commands]
    if warm_up:
        for command in commands:
            output(command)
    turns = list(zip(commands, results))
    for _ in range(rounds):
        for command, samples in turns:
            report = json.loads(output(command))
            samples.seconds.append(report["cpu"])
            samples.kib.append(report.get("kib", 0))
            samples.paths = report.get("paths", [])
            samples.error = report.get("error", "")
        turns.reverse()
    return results


def run_catch2(program: object, calls_per_sample: int = 1, runs: int = 1) -> dict[str, Samples]:
    """The benchmarks of a Catch2 program by name. A failed check in it ends the run."""
    options = "-r xml --benchmark-samples 20 --benchmark-warmup-time 1 --benchmark-no-analysis"
    results: dict[str, Samples] = defaultdict(Samples)
    for _ in range(runs):
        report = ElementTree.fromstring(output([program, *options.split()]))
        for node in report.iter():
            for mean in node.findall("mean"):
                seconds = float(mean.attrib["value"]) / 1e9
                results[node.attrib["name"]].seconds.append(seconds / calls_per_sample)
    return results


def strace(command: Command) -> str:
    with tempfile.NamedTemporaryFile("r") as log:
        output(["strace", "-f", "-y", "-s", "0", "-o", log.name, *command])
        return log.read()


@dataclass
class Trace:
    """The system calls that a program makes."""

    calls: Counter[str] = field(default_factory=Counter)
    opens: Counter[str] = field(default_factory=Counter)
    reads: Counter[tuple[str, int]] = field(default_factory=Counter)  # by file and offset
    bytes_read: int = 0

    @classmethod
    def between_marks(cls, command: Command) -> Trace:
        # The first and last lines are what is left of the marks' own calls.
        return cls.of_lines(strace(command).split(MARK)[1].splitlines()[1:-1])

    @classmethod
    def of_all_processes(cls, command: Command) -> Trace:
        return cls.of_lines(strace(command).splitlines())

    @classmethod
    def of_lines(cls, lines: list[str]) -> Trace:
        trace = cls()
        for line in lines:
            if call := CALL.match(line):
                trace.add_call(call["text"])
        return trace

    def add_call(self, line: str) -> None:
        name, _, _arguments = line.partition("(")
        self.calls[name] += 1
        opened = OPEN_CALL.match(line)
        # ELOOP only shows that the path is a symbolic link.
        if opened and "ELOOP" not in line:
            self.opens[opened["path"]] += 1
        if read := READ_CALL.match(line):
            self.reads[read["path"], int(read["offset"])] += 1
            self.bytes_read += int(read["count"])

    @property
    def total(self) -> int:
        return sum(self.calls.values())
