#!/usr/bin/env python3
"""Install real frameworks, and compare preload_for with the system loader on every native file.

preload_for may refuse a file, or warn of it, only if the system loader cannot load it either.
After preload_for, a file that loads without cuload must load, with no CUDA library mapped twice.
"""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

import package
from command_line import make_parser
from environments import ENVIRONMENTS, Environment, Installer, InstallError, Store
from native_files import LinkGraph, is_program, native_files, read_link_graph
from probe import CUDA_FILE

sys.path.insert(0, str(package.ROOT / "scripts"))
from fetch import cache  # noqa: E402

DRIVER_SET = "driver595"
SECONDS_FOR_A_PROBE = 1800
MOST_DEPENDENTS = 8  # that are tried for a library which cannot be opened by itself
MOST_FILES_SHOWN = 3  # for one message, without --verbose


@dataclass
class Answer:
    """What cuload says of one file."""

    refusal: str = ""
    libraries: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def complaint(self) -> str:
        return self.refusal or "\n".join(self.warnings)


@dataclass
class Load:
    """What the system loader did with one file."""

    error: str
    mapped: list[str] = field(default_factory=list)

    def mapped_twice(self) -> set[str]:
        copies = defaultdict(list)
        for path in filter(CUDA_FILE.search, self.mapped):
            copies[Path(path).name.partition(".so")[0]].append(path)
        return {path for paths in copies.values() if len(paths) > 1 for path in paths}


class Verdict(Enum):
    AGREED = "the system loader fails too"
    FALSE_REFUSAL = "FALSE REFUSAL"
    FALSE_WARNING = "FALSE WARNING"
    BROKEN = "LOADS ONLY WITHOUT CULOAD"
    MAPPED_TWICE = "MAPPED TWICE"


@dataclass
class Finding:
    verdict: Verdict
    file: Path
    message: str


class ProbeError(Exception):
    pass


@dataclass
class Install:
    """An installed environment, in which sweep_probe.py runs."""

    environment: Environment
    prefix: Path
    variables: dict[str, str]

    @cached_property
    def files(self) -> list[Path]:
        return native_files(self.prefix)

    @cached_property
    def link_graph(self) -> LinkGraph:
        return read_link_graph(self.files)

    def probe(self, job: str, **arguments: object):
        with tempfile.NamedTemporaryFile("r") as report:
            script = Path(__file__).with_name("sweep_probe.py")
            done = subprocess.run(
                [self.prefix / "bin" / "python", script, job, report.name],
                input=json.dumps(arguments, default=str),
                env=self.variables,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=SECONDS_FOR_A_PROBE,
            )
            if done.returncode != 0:
                raise ProbeError(f"exit status {done.returncode}: {done.stderr.strip()[-2000:]}")
            return json.load(report)

    def plan_every_file(self) -> dict[Path, Answer]:
        answers = self.probe("plan", files=self.files)
        return {file: Answer(**answer) for file, answer in zip(self.files, answers)}

    def is_frameworks_own(self, file: Path) -> bool:
        top_directory = package_of(file).partition(".")[0]
        return any(fnmatch(top_directory, pattern) for pattern in self.environment.own.split())

    def usual_start(self, file: Path) -> str:
        """Starting a framework takes seconds, so the files of other packages go without."""
        return self.environment.start if self.is_frameworks_own(file) else ""

    def describe(self, file: Path) -> dict[str, object]:
        dependents = self.link_graph.dependents(file)[:MOST_DEPENDENTS]
        return {"path": file, "package": package_of(file), "dependents": dependents}

    def load(self, libraries: list[Path], start: str) -> dict[Path, Load]:
        """Opens each library in a process of its own, with no cuload in it."""
        if not libraries:
            return {}
        described = [self.describe(file) for file in libraries]
        report = self.probe("load", files=described, start=start, preload_for="")
        return {file: Load(**load) for file, load in zip(libraries, report["files"])}

    def preload_and_load(self, file: Path) -> tuple[Answer, Load]:
        described = [] if is_program(file) else [self.describe(file)]
        try:
            start = self.usual_start(file)
            report = self.probe("load", files=described, start=start, preload_for=file)
        except ProbeError as error:
            return Answer(), Load(str(error))
        loads = [Load(**load) for load in report["files"]] or [Load(error="")]
        return Answer(**report["answer"]), loads[0]

    def link_program(self, program: Path) -> Load:
        done = subprocess.run(["ldd", "-r", program], env=self.variables, capture_output=True)
        output = (done.stdout + done.stderr).decode(errors="replace")
        errors = re.findall(r"\S.*not found.*|undefined symbol.*", output)
        return Load("\n".join(errors[:1]))

    def judge(self, files: list[Path]) -> dict[Path, Load]:
        """A library loads if it does so either after the framework has started, or before."""
        loads = {file: self.link_program(file) for file in files if is_program(file)}
        for start in (self.environment.start, ""):
            undecided = [file for file in files if file not in loads or loads[file].error]
            loads.update(self.load([file for file in undecided if not is_program(file)], start))
        return loads


def package_of(file: Path) -> str:
    """The dotted name of the file's directory in site-packages, or "" if it is elsewhere."""
    _, _, directory = str(file.parent).partition("/site-packages/")
    return directory.replace("/", ".")


def one_file_for_each_plan(install: Install, answers: dict[Path, Answer]) -> list[Path]:
    """Prefers the framework's own files, then the largest. An empty plan loads nothing."""
    by_plan = defaultdict(list)
    for file, answer in answers.items():
        if answer.libraries:
            by_plan[tuple(answer.libraries)].append(file)

    def rank(file: Path) -> tuple[bool, bool, int]:
        return not is_program(file), install.is_frameworks_own(file), file.stat().st_size

    return [max(files, key=rank) for files in by_plan.values()]


def harm_of_preloading(install: Install, file: Path, with_cuload: Load) -> Finding | None:
    if not with_cuload.error and not with_cuload.mapped_twice():
        return None
    if is_program(file):
        return Finding(Verdict.BROKEN, file, with_cuload.error)
    without_cuload = install.load([file], install.usual_start(file))[file]
    if with_cuload.error and not without_cuload.error:
        return Finding(Verdict.BROKEN, file, with_cuload.error)
    if copies := with_cuload.mapped_twice() - without_cuload.mapped_twice():
        return Finding(Verdict.MAPPED_TWICE, file, "\n".join(sorted(copies)))
    return None


def judge_complaint(file: Path, answer: Answer, load: Load) -> Finding:
    if load.error:
        return Finding(Verdict.AGREED, file, f"{answer.complaint}\nsystem loader: {load.error}")
    if answer.refusal:
        return Finding(Verdict.FALSE_REFUSAL, file, answer.complaint)
    return Finding(Verdict.FALSE_WARNING, file, answer.complaint)


@dataclass
class Outcome:
    answers: dict[Path, Answer]
    plans_loaded: int
    findings: list[Finding]

    def count(self, *verdicts: Verdict) -> int:
        return sum(finding.verdict in verdicts for finding in self.findings)

    @property
    def passed(self) -> bool:
        return self.count(Verdict.AGREED) == len(self.findings)

    def summary(self) -> str:
        refusals = sum(bool(answer.refusal) for answer in self.answers.values())
        warnings = sum(bool(answer.warnings) for answer in self.answers.values())
        return (
            f"{len(self.answers)} files; "
            f"{refusals} refused, {self.count(Verdict.FALSE_REFUSAL)} falsely; "
            f"{warnings} warned of, {self.count(Verdict.FALSE_WARNING)} falsely; "
            f"{self.plans_loaded} plans loaded, "
            f"{self.count(Verdict.BROKEN, Verdict.MAPPED_TWICE)} with harm"
        )


def check(install: Install) -> Outcome:
    answers = install.plan_every_file()
    if not any(map(install.is_frameworks_own, answers)):
        raise ProbeError("found none of the framework's own files")

    findings = []
    files_to_load = one_file_for_each_plan(install, answers)
    for file in files_to_load:
        answer, load = install.preload_and_load(file)
        if answer.complaint:  # some checks can only be made on a loaded library
            answers[file] = answer
        if harm := harm_of_preloading(install, file, load):
            findings.append(harm)

    complaints = [file for file, answer in answers.items() if answer.complaint]
    for file, load in install.judge(complaints).items():
        findings.append(judge_complaint(file, answers[file], load))
    return Outcome(answers, len(files_to_load), findings)


def print_findings(findings: list[Finding], prefix: Path, *, verbose: bool) -> None:
    """Prints each message once, below the files that got it."""
    groups = defaultdict(list)
    for finding in findings:
        if verbose or finding.verdict is not Verdict.AGREED:
            message = finding.message.replace(str(finding.file), "FILE")
            groups[finding.verdict, message].append(finding.file)
    for (verdict, message), files in groups.items():
        shown = files if verbose else files[:MOST_FILES_SHOWN]
        for file in shown:
            print(f"  {verdict.value}: {file.relative_to(prefix)}")
        if len(files) > len(shown):
            print(f"  and {len(files) - len(shown)} more")
        print("".join(f"      {line}\n" for line in message.splitlines()), end="")


def activated(environment: Environment, prefix: Path) -> dict[str, str]:
    """The variables of a shell in which only this environment has been activated."""
    name = "CONDA_PREFIX" if environment.installer is Installer.CONDA else "VIRTUAL_ENV"
    return {
        name: str(prefix),
        "PATH": f"{prefix / 'bin'}:{os.defpath}",
        "HOME": str(prefix / "home"),  # for the frameworks' caches
    }


def driver_directory() -> Path:
    subprocess.run([sys.executable, package.ROOT / "scripts" / "fetch.py", DRIVER_SET], check=True)
    return cache() / DRIVER_SET / "cuda-compat"


def build_cuload() -> Path:
    """Returns a directory that contains the package, and nothing else that an import would find."""
    (installed,) = package.install().parents[1].glob("lib/python*/site-packages/cuload")
    directory = package.BUILD / "only-cuload"
    directory.mkdir(exist_ok=True)
    (directory / "cuload").unlink(missing_ok=True)
    (directory / "cuload").symlink_to(installed)
    return directory


def forbid_device_nodes() -> None:
    """As root, the driver's cuInit creates /dev/nvidiactl even on a machine with no GPU."""
    pr_capbset_drop, cap_mknod = 24, 27
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_mknod, 0, 0, 0)  # only root needs it to succeed


def sweep(name: str, store: Store, variables: dict[str, str], options: argparse.Namespace) -> bool:
    environment, prefix = ENVIRONMENTS[name], store.prefix(name)
    print(f"{name}: {environment.requirements}", flush=True)
    was_installed = store.contains(name)
    try:
        if not was_installed:
            store.install(name)
        began = time.monotonic()
        outcome = check(Install(environment, prefix, activated(environment, prefix) | variables))
    except (InstallError, ProbeError, subprocess.TimeoutExpired) as error:
        print(f"  NOT CHECKED: {error}", flush=True)
        return False
    finally:
        if not was_installed and not options.keep:
            store.remove(name)
    print_findings(outcome.findings, prefix, verbose=options.verbose)
    print(f"  {outcome.summary()} ({time.monotonic() - began:.0f} s)", flush=True)
    return outcome.passed


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, ENVIRONMENTS)
    add = parser.add_argument
    add("--directory", type=Path, default=cache() / "sweep", help="where to install")
    add("--no-driver", action="store_true", help="put no driver on LD_LIBRARY_PATH")
    add("--cuload", type=Path, metavar="DIRECTORY", help="import cuload from here; build nothing")
    add("--verbose", action="store_true", help="list every refusal and warning, true ones too")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    variables = {"PYTHONPATH": str((options.cuload or build_cuload()).resolve())}
    if not options.no_driver:
        variables["LD_LIBRARY_PATH"] = str(driver_directory())
    forbid_device_nodes()

    store = Store(options.directory.resolve())
    names = options.names or list(ENVIRONMENTS)
    failed = [name for name in names if not sweep(name, store, variables, options)]
    if not options.keep:
        store.clear_downloads()
    if failed:
        print(f"failed: {' '.join(failed)}")
    print(f"{len(names) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
