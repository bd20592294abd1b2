"""A shell, into which the doctor's fixes are pasted as a user would paste them."""

from __future__ import annotations

import json
import re
import shlex
import subprocess
from dataclasses import dataclass, field

PRELUDE = """set -e
add() { uv -q pip install "$@"; }
remove() { uv -q pip uninstall "$@"; }
create() { micromamba create -y -q -p "$PREFIX" -c conda-forge "$@"; }
cd "$PREFIX" 2>/dev/null || true
SITE=$(echo "$PREFIX"/lib/python3.??/site-packages)
"""
COMMAND = re.compile(r"(/\S+|uv|pip|poetry|pdm|micromamba|export|unset|patchelf|ln|rm|cuload run) ")


class Mismatch(Exception):
    pass


class NotReproduced(Exception):
    """The environment is not as the report says, so the doctor was not asked."""


@dataclass
class Shell:
    variables: dict[str, str] = field(default_factory=dict)

    def run(self, script: str, launcher: str = "COMMAND") -> subprocess.CompletedProcess:
        """`launcher` is a command line that has COMMAND in it."""
        line = launcher.replace("COMMAND", shlex.join(["bash", "-c", PRELUDE + script]))
        options = {"capture_output": True, "text": True, "errors": "replace"}
        return subprocess.run(["bash", "-c", line], env=self.variables, **options)

    def change(self, script: str, failure: type[Exception] = NotReproduced) -> None:
        done = self.run(f"{{ {script}\n}} >&2\nenv -0")
        if done.returncode != 0:
            raise failure(f"this failed: {script}\n{done.stderr[-900:]}")
        self.variables = dict(entry.split("=", 1) for entry in done.stdout.split("\0") if entry)

    def doctor(self, options: str = "", launcher: str = "COMMAND") -> dict:
        done = self.run(f"cuload doctor --json {options}", launcher)
        answer = json.loads(done.stdout or '{"error": {"message": "no output"}}')
        if "problems" not in answer:
            raise Mismatch(answer["error"]["message"] + done.stderr)
        return answer


def is_pasteable(answer: dict) -> bool:
    return all(COMMAND.match(item["fix"] or item["next_step"]) for item in answer["problems"])


def launcher_in(step: str) -> str:
    if other := re.search(r"^run what uses .* with (\S+)/python$|--python (\S+)/python ", step):
        directory = other[1] or other[2]
        line = step if step.startswith("cuload run") else "COMMAND"
        return f"VIRTUAL_ENV={directory}/.. PATH={directory}:$PATH {line}"
    return step


def paste_fixes(shell: Shell, answer: dict) -> dict[str, str]:
    """Runs each first fix. Returns the launcher that the doctor has named for each program."""
    launchers = {}
    for item in answer["problems"]:
        for step in filter(None, (item["fix"], item["next_step"])):
            if step.startswith(("cuload run", "run what uses")):
                launchers |= dict.fromkeys(item["programs"], launcher_in(step))
    for fix in dict.fromkeys(item["fix"] for item in answer["problems"]):
        if fix and not fix.startswith("cuload run"):
            shell.change(fix, Mismatch)
    return launchers


def check_doctor_passes(shell: Shell, before: dict, launchers: dict[str, str], options="") -> None:
    """Also no package that it had passed may have come to harm."""
    for name, launcher in launchers.items():
        answer = shell.doctor(options or f"--for {name}", launcher)
        if answer["problems"]:
            raise Mismatch(f"under {launcher}:\n{answer['summary']}")
    answer = shell.doctor(options)
    left = [item for item in answer["problems"] if not {*item["programs"]} & {*launchers}]
    was_ok = {program["name"] for program in before["programs"] if program["verdict"] == "ok"}
    harmed = [p for p in answer["programs"] if p["name"] in was_ok and p["verdict"] != "ok"]
    if left or harmed:
        raise Mismatch(f"after the fix:\n{answer['summary']}")
