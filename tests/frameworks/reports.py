#!/usr/bin/env python3
"""Build environments that people have reported, each with a healthy twin, and ask the doctor.

The packages themselves say which of the two works. The doctor must pass the twin, and fail the
other with the right words. Its first fixes are then pasted into the shell, and must cure it.
"""

from __future__ import annotations

import argparse
import ctypes
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import package
from breakages import cache
from environments import Store
from machine import HERE, hide_this_machines_cuda, shell_variables
from pasting import Mismatch, NotReproduced, Shell, check_doctor_passes, is_pasteable, paste_fixes


@dataclass(frozen=True)
class Report:
    """The scripts are for bash. They start in the environment's prefix, with that active. $SITE is
    its site-packages, $DOWNLOADS has scripts/fetch.py's sets, and `add` is `uv pip install`. What a
    script exports holds for all that follows."""

    name: str
    healthy: str  # makes the twin
    breakage: str = ""  # then breaks it. With none, only the twin is tried
    check: str = ""  # succeeds where the program works. Empty if only a GPU could show that
    says: str = ""  # words that the doctor must use, with commas between
    options: str = ""  # the doctor's
    python: str = "3.11"  # or "conda", where `healthy` makes the environment with `create`
    only_warns: bool = False
    is_one_problem: bool = False  # though several packages meet the fault
    by_hand: str = ""  # does what the fix says, where no command could, as for a newer driver
    source: str = ""  # the public report


def start(report: Report, prefix: Path, variables: dict[str, str]) -> Shell:
    active = "CONDA_PREFIX" if report.python == "conda" else "VIRTUAL_ENV"
    more = {"PREFIX": prefix, active: prefix, "DOWNLOADS": cache(), "UV_LINK_MODE": "hardlink"}
    shell = Shell(variables | {name: str(value) for name, value in more.items()})
    if report.python != "conda":
        shell.change(f'uv -q venv --no-project --python {shlex.quote(report.python)} "$PREFIX"')
    shell.variables["PATH"] = f"{prefix}/bin:{variables['PATH']}"
    return shell


def unsaid_in(answer: dict, report: Report) -> list[str]:
    return [words for words in report.says.split(",") if words not in answer["summary"]]


def try_report(report: Report, shell: Shell, verbose: bool) -> None:
    """Both are built before either of the doctor's answers is looked at."""
    shell.change(report.healthy)
    if (done := shell.run(report.check)).returncode != 0:
        raise NotReproduced(f"the twin does not work: {done.stderr[-600:]}")
    of_twin, of_broken = shell.doctor(report.options), None
    if report.breakage:
        shell.change(report.breakage)
        if report.check and shell.run(report.check).returncode == 0:
            raise NotReproduced("the broken one works")
        of_broken = shell.doctor(report.options)
    if verbose:
        print(*(answer["summary"] for answer in (of_twin, of_broken) if answer), sep="\n--\n")

    verdicts = {program["verdict"] for program in of_twin["programs"]}
    is_warned = report.only_warns and report.says and not unsaid_in(of_twin, report)
    if of_twin["problems"] or is_warned or (not report.breakage and verdicts != {"ok"}):
        raise Mismatch(f"the twin is blamed:\n{of_twin['summary']}")
    if of_broken:
        is_told = of_broken["warnings" if report.only_warns else "problems"]
        unsaid = unsaid_in(of_broken, report)
        if not is_told or unsaid:
            raise Mismatch(f"the fault is missed, or {unsaid} is unsaid:\n{of_broken['summary']}")
        if report.is_one_problem and len(of_broken["problems"]) != 1:
            raise Mismatch(f"one cause is not one problem:\n{of_broken['summary']}")
    if of_broken and of_broken["problems"]:
        try_fixes(report, shell, of_broken)


def try_fixes(report: Report, shell: Shell, answer: dict) -> None:
    if report.by_hand:
        shell.change(report.by_hand)
    elif not is_pasteable(answer):
        raise Mismatch(f"a fix is no command:\n{answer['summary']}")
    launchers = {} if report.by_hand else paste_fixes(shell, answer)
    done = shell.run(report.check, next(iter(launchers.values()), "COMMAND"))
    if done.returncode != 0:
        raise Mismatch(f"the fix does not cure it:\n{answer['summary']}\n{done.stderr[-600:]}")
    check_doctor_passes(shell, answer, launchers, report.options)


def in_own_mount_namespace(work) -> bool:
    """So that a script may mount over ld.so.cache."""
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        new_mount_namespace = 0x20000
        ctypes.CDLL(None).unshare(new_mount_namespace)
        passed = work()
        sys.stdout.flush()
        os._exit(0 if passed else 1)
    return os.waitpid(child, 0)[1] == 0


def run_report(report: Report, store: Store, variables: dict[str, str], verbose: bool) -> bool:
    prefix = store.directory / f"report-{os.getpid()}"
    outcome = "passed"
    try:
        try_report(report, start(report, prefix, variables), verbose)
    except NotReproduced as reason:
        outcome = f"NOT REPRODUCED: {reason}"
    except Mismatch as mismatch:
        outcome = f"FAILED: {mismatch}"
    finally:
        # A fix may have made a second environment beside it.
        for made in (prefix, *prefix.parent.glob(f"{prefix.name}-*")):
            shutil.rmtree(made, ignore_errors=True)
    print(f"{report.name}: {outcome}")
    return outcome == "passed"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("words", nargs="*", help="only the reports with one of these in their name")
    add("--list", type=Path, default=HERE / "reported.py", help="the file with REPORTS")
    add("--cuload", type=Path, metavar="COMMAND", help="test this command; build nothing")
    add("--keep", action="store_true", help="keep the downloads, for the next run")
    add("--verbose", action="store_true", help="print each report")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    subprocess.run(
        [sys.executable, package.ROOT / "scripts" / "fetch.py", "cu13", "stubs"], check=True
    )
    command = options.cuload or package.install().with_name("cuload")
    store = Store(cache() / "sweep")
    variables = shell_variables(store, command.resolve())
    hide_this_machines_cuda()
    results = []
    for report in runpy.run_path(str(options.list))["REPORTS"]:
        if options.words and not any(words in report.name for words in options.words):
            continue
        if not store.has_room_for("torch"):
            store.clear_downloads()
        results.append(
            in_own_mount_namespace(
                lambda one=report: run_report(one, store, variables, options.verbose)
            )
        )
    if not options.keep:
        store.clear_downloads()
    print(f"doctor: {sum(results)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
