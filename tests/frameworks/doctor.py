#!/usr/bin/env python3
"""Break real frameworks, and compare `cuload doctor` with the framework itself.

The doctor must fail exactly where the framework fails or maps a mixed set, predict the files that
it maps, and print a fix that cures it. The frameworks run over a stand-in driver.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import package
from breakages import BREAKAGES, DOWNLOADS, Breakage, Copy, cache
from command_line import make_parser
from environments import InstallError, Store
from machine import hide_this_machines_cuda, shell_variables

HERE = Path(__file__).resolve().parent

# The store's name for each environment, with its framework and its installer.
SUBJECTS = {
    "tensorflow": ("tensorflow", "uv"),
    "torch": ("torch", "uv"),
    "jax": ("jax", "uv"),
    "pip-tensorflow": ("tensorflow", "pip"),
    "pip-torch": ("torch", "pip"),
    "pip-jax": ("jax", "pip"),
    "conda-jax": ("conda-jax", "conda"),
}


class Mismatch(Exception):
    pass


@dataclass
class Judgement:
    failure: str
    mix: str = ""
    mapped: list[str] | None = None  # None if the process crashed

    @property
    def complaint(self) -> str:
        return self.failure or self.mix


@dataclass
class Trial:
    copy: Copy
    framework: str
    setup: list[str] = field(default_factory=list)  # lines that were pasted into its shell

    def shell(self, line: str) -> subprocess.CompletedProcess:
        script = "\n".join([*self.setup, line])
        options = {"capture_output": True, "text": True, "errors": "replace"}
        return subprocess.run(["bash", "-c", script], env=self.copy.variables, **options)

    def judge(self, template: str = "COMMAND") -> Judgement:
        command = shlex.join([str(self.copy.python), str(HERE / "judge.py"), self.framework])
        done = self.shell(template.replace("COMMAND", command))
        if done.returncode != 0:
            return Judgement(f"exit status {done.returncode} {done.stderr.strip()[-80:]!r}")
        return Judgement(**json.loads(done.stdout.splitlines()[-1]))

    def doctor(self, *options: str) -> dict:
        command = ["cuload", "doctor", "--json", "--python", str(self.copy.python), *options]
        done = self.shell(shlex.join(command))
        report = json.loads(done.stdout)
        if "problems" not in report:
            raise Mismatch(report["error"]["message"])
        if done.returncode != (1 if report["problems"] else 0):
            raise Mismatch(f"exit status {done.returncode} for:\n{report['summary']}")
        return report

    def program_in(self, report: dict) -> dict:
        return next(found for found in report["programs"] if found["name"] == self.framework)


def check_prediction(program: dict, judged: Judgement) -> None:
    """A framework that fails may stop before it has mapped all that it would."""
    libraries = [one for one in program["libraries"] if one["name"] not in ("driver", "nvml")]
    predicted = {os.path.realpath(library["path"]) for library in libraries}
    at_start = {os.path.realpath(library["path"]) for library in libraries if library["at_start"]}
    if unforeseen := set(judged.mapped or []) - predicted:
        raise Mismatch(f"mapped, but not predicted: {sorted(unforeseen)}")
    if not judged.failure and (absent := at_start - set(judged.mapped)):
        raise Mismatch(f"predicted, but not mapped: {sorted(absent)}")


def check_targets(trial: Trial, report: dict) -> None:
    """`--for` must agree, whether it is given the name, the directory or a file."""
    directory = trial.copy.site / {"jax": "jaxlib"}.get(trial.framework, trial.framework)
    for target in (trial.framework, directory, min(directory.rglob("*.so"))):
        if trial.doctor("--for", str(target))["problems"] != report["problems"]:
            raise Mismatch(f"doctor --for {target} says otherwise")


def is_run(fix: str) -> bool:
    return fix.startswith("cuload run")


def check_fixes(trial: Trial, problems: list[dict]) -> None:
    """Each offer of `cuload run` must work by itself, and so must the first fixes together."""
    offers = {
        fix for item in problems for fix in (item["fix"], *item["other_fixes"]) if is_run(fix)
    }
    for offer in offers:
        if complaint := trial.judge(offer).complaint:
            raise Mismatch(f"under {offer}: {complaint}")
    commands = list(dict.fromkeys(item["fix"] for item in problems if not is_run(item["fix"])))
    if not commands:
        return
    for command in commands:
        if command.startswith(("export ", "unset ")):
            trial.setup.append(command)
        elif (done := trial.shell(command)).returncode != 0:
            raise Mismatch(f"{command} failed: {done.stderr[-600:]}")
    next_steps = [item["next_step"] for item in problems if item["next_step"]]
    if complaint := trial.judge(*next_steps[:1]).complaint:
        raise Mismatch(f"after the fix: {complaint}")
    report = trial.doctor()
    if not next_steps and trial.program_in(report)["verdict"] != "ok":
        raise Mismatch(f"the framework is cured, but the doctor says:\n{report['summary']}")


def check_run_does_no_harm(trial: Trial, alone: Judgement) -> None:
    """Also behind a launcher, where cuload plans for another CUDA's wheels."""
    toolkit = cache() / "cu13/nvidia-cusparse/nvidia/cu13"
    others = f"CUDA_HOME={toolkit} CUDA_PATH={cache()}/cu13/nvidia-nvjitlink/nvidia/cu13"
    others += f" CUDNN_PATH={cache()}/cu13/nvidia-cudnn-cu13/nvidia/cudnn"
    for template in ("cuload run -- COMMAND", f"{others} cuload run -- nice COMMAND"):
        judged = trial.judge(template)
        if judged.complaint or judged.mapped != alone.mapped:
            changed = sorted(set(judged.mapped or []) ^ set(alone.mapped or []))
            raise Mismatch(f"under {template}: {judged.complaint or changed}")


def check(trial: Trial, breakage: Breakage, verbose: bool) -> str:
    for change in breakage.changes:
        change(trial.copy)
    judged, report = trial.judge(), trial.doctor()
    if verbose:
        print(report["summary"])
    if bool(judged.complaint) == breakage.is_harmless:
        raise Mismatch(f"the change did not do what it is for: {judged.complaint or 'it works'}")
    program = trial.program_in(report)
    verdict = "problem" if judged.complaint else "ok"
    if program["verdict"] != verdict or bool(report["problems"]) != bool(judged.complaint):
        raise Mismatch(f"{judged.complaint or 'it works'}, but:\n{report['summary']}")
    if unsaid := [words for words in breakage.says.split(",") if words not in report["summary"]]:
        raise Mismatch(f"{unsaid} is not in:\n{report['summary']}")
    check_prediction(program, judged)
    check_targets(trial, report)
    check_fixes(trial, report["problems"])
    if breakage.is_harmless:
        check_run_does_no_harm(trial, judged)
    return f"cured ({judged.complaint[:60]})" if judged.complaint else "works"


def try_subject(name: str, store: Store, variables: dict[str, str], options) -> list[bool]:
    table, installer = SUBJECTS[name]
    framework = table.removeprefix("conda-")
    # This start leaves the bytecode that every copy then shares.
    Trial(Copy(store.prefix(name), installer, variables), framework).judge()
    prefix = store.directory / f"copy-of-{name}"
    results = []
    for breakage in BREAKAGES[table]:
        is_chosen = not options.only or any(words in breakage.name for words in options.only)
        if installer not in breakage.installers.split() or not is_chosen:
            continue
        shutil.rmtree(prefix, ignore_errors=True)
        subprocess.run(["cp", "-al", store.prefix(name), prefix], check=True)
        if installer == "conda":  # it appends to this file
            history = prefix / "conda-meta" / "history"
            text = history.read_text()
            history.unlink()
            history.write_text(text)
        trial = Trial(Copy(prefix, installer, dict(variables)), framework)
        try:
            outcome, passed = check(trial, breakage, options.verbose), True
        except Mismatch as mismatch:
            outcome, passed = f"FAILED: {mismatch}", False
        print(f"{name}: {breakage.name}: {outcome}", flush=True)
        results.append(passed)
    shutil.rmtree(prefix, ignore_errors=True)
    return results


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, SUBJECTS)
    add = parser.add_argument
    add("--only", action="append", metavar="WORDS", help="only breakages with this in their name")
    add("--cuload", type=Path, metavar="COMMAND", help="test this command; build nothing")
    add("--verbose", action="store_true", help="print each report")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    subprocess.run([sys.executable, package.ROOT / "scripts" / "fetch.py", *DOWNLOADS], check=True)
    command = options.cuload or package.install().with_name("cuload")
    store = Store(cache() / "sweep")
    variables = shell_variables(store, command.resolve())
    hide_this_machines_cuda()

    results = []
    for name in options.names or SUBJECTS:
        was_installed = store.contains(name)
        try:
            if not was_installed:
                store.install(name)
            results += try_subject(name, store, variables, options)
        except InstallError as error:
            print(f"{name}: NOT CHECKED: {error}")
            results.append(False)
        finally:
            if not was_installed and not options.keep:
                store.remove(name)
    if not options.keep:
        store.clear_downloads()
    print(f"doctor: {sum(results)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
