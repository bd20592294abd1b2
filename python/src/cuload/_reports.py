"""The doctor's report, and the device code of a file.

Both run the command in another process. So CUDA is not started in this one, which may yet fork,
and a driver that crashes does not take it down.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar, Union

from ._core import Error

_Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
_Record = TypeVar("_Record")

# The command is imported from where this module is, and then searches the caller's sys.path. The
# working directory is taken off first, so that a json.py there is not run.
_CHILD = """import sys
sys.path[:] = filter(None, sys.path)
import json
call = json.load(sys.stdin)
sys.path.append(call["home"])
from cuload._core import run_command
sys.path[:] = call["path"]
sys.exit(run_command(call["arguments"]))"""


@dataclass(frozen=True)
class MappedLibrary:
    name: str
    path: str
    version: str | None
    rule: str
    at_start: bool


@dataclass(frozen=True)
class Program:
    name: str
    version: str | None
    cuda: int | None
    verdict: Literal["ok", "problem", "unknown", "no_cuda"]
    reason: str | None
    libraries: list[MappedLibrary]
    next_step: str | None = None
    evidence: Literal["predicted", "imported", "watched"] = "predicted"
    by_device: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Problem:
    cause: str
    message: str
    fix: str
    other_fixes: list[str]
    next_step: str | None
    program: str | None
    programs: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class Driver:
    path: str | None
    version: str | None
    cuda: str | None
    kernel_module: str | None


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    capability: str | None
    uuid: str


@dataclass(frozen=True)
class DoctorReport:
    ok: bool
    programs: list[Program]
    problems: list[Problem]
    warnings: list[str]
    notes: list[str]
    driver: Driver
    devices: list[Device]
    summary: str
    skipped: list[Skipped] = field(default_factory=list)
    support: str | None = None

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True)
class Code:
    kind: str
    arch: str
    count: int
    ptx_version: str | None


@dataclass(frozen=True)
class DeviceVerdict(Device):
    verdict: Literal["native", "jit", "partial", "cannot_run", "unknown"]
    reason: str
    fix: str


@dataclass(frozen=True)
class ArchsReport:
    ok: bool
    code: list[Code]
    devices: list[DeviceVerdict]
    warnings: list[str]


def _record(kind: type[_Record], values: dict[str, Any], **nested: object) -> _Record:
    names = [one.name for one in fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: nested.get(name, values[name]) for name in names})


def _each(values: Any) -> list[Any]:
    is_one_value = isinstance(values, (str, bytes, os.PathLike))
    return [values] if is_one_value else list(values)


def _fleet(devices: str | Iterable[str], driver_cuda: str | None) -> list[tuple[str, _Path]]:
    options: list[tuple[str, _Path]] = [("--device", device) for device in _each(devices)]
    return options if driver_cuda is None else [*options, ("--driver-cuda", driver_cuda)]


def _ask(command: str, options: list[tuple[str, _Path]], words: list[str]) -> dict[str, Any]:
    arguments = [command, "--json"]
    for option, value in options:
        arguments += [option, os.fsdecode(value)]
    call = {
        "home": os.path.dirname(os.path.dirname(os.path.abspath(__file__))),
        "path": [os.fsdecode(entry) for entry in sys.path if isinstance(entry, (str, os.PathLike))],
        "arguments": arguments + words,
    }
    child = [sys.executable, "-S", *["-E"] * sys.flags.ignore_environment, "-c", _CHILD]
    done = subprocess.run(child, input=json.dumps(call).encode(), capture_output=True, check=False)
    # Start-up code may print too.
    start = (b"\n" + done.stdout).rfind(b"\n{")
    if start < 0:
        text = done.stderr.decode(errors="replace").strip()
        message = f"cuload {command} ended with status {done.returncode}: {text}"
        raise _error({"cause": "unfinished", "message": message})
    report: dict[str, Any] = json.loads(done.stdout[start:])
    return report


def _error(described: dict[str, str]) -> Error:
    error = Error(described["message"])
    error.cause = described["cause"]
    return error


def doctor(
    program: _Path | None = None,
    *,
    paths: _Path | Iterable[_Path] = (),
    no_gpu: bool = False,
    static: bool = False,
    time_limit: int | None = None,
    devices: str | Iterable[str] = (),
    driver_cuda: str | None = None,
    strict: bool = False,
) -> DoctorReport:
    """Judge one package, wheel, directory or file; or with none, every package that uses CUDA.

    Each package is imported in a child process, unless `static` is set. `devices`, such as "8.6",
    and `driver_cuda` describe other machines to judge for.
    """
    options: list[tuple[str, _Path]] = [("--path", path) for path in _each(paths)]
    if program is not None:
        options.append(("--for", program))
    if time_limit is not None:
        options.append(("--time-limit", str(time_limit)))
    flags = ["--no-gpu"] * no_gpu + ["--static"] * static + ["--strict"] * strict
    report = _ask("doctor", options + _fleet(devices, driver_cuda), flags)
    if "programs" not in report:
        raise _error(report["error"])
    programs = [
        _record(Program, one, libraries=[_record(MappedLibrary, item) for item in one["libraries"]])
        for one in report["programs"]
    ]
    return _record(
        DoctorReport,
        report,
        programs=programs,
        problems=[_record(Problem, problem) for problem in report["problems"]],
        skipped=[_record(Skipped, file) for file in report["skipped"]],
        driver=_record(Driver, report["driver"]),
        devices=[_record(Device, device) for device in report["devices"]],
    )


def archs(
    path: _Path, *, devices: str | Iterable[str] = (), driver_cuda: str | None = None
) -> ArchsReport:
    """List a file's device code, and judge it for `devices`, such as "8.6", or this machine's."""
    report = _ask("archs", _fleet(devices, driver_cuda), [os.path.abspath(os.fsdecode(path))])
    if report["error"] and report["error"]["cause"] != "cannot_run":
        raise _error(report["error"])
    return _record(
        ArchsReport,
        report,
        code=[_record(Code, entry) for entry in report["code"]],
        devices=[_record(DeviceVerdict, device) for device in report["devices"]],
    )
