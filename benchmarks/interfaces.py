"""The rows on one search through each interface, with a directory for each wheel on PYTHONPATH."""

from __future__ import annotations

import sys
from pathlib import Path

from bench import Bench, print_ratio, print_row
from large_installs import LINEAR_GOAL, made_once
from measuring import Command, interleave

LIBRARY = "libcudart.so.12"
USUAL = 139


def make_wheels(root: Path, count: int) -> None:
    """Each has 100 modules."""
    for number in range(count):
        name = f"package{number}"
        metadata = root / str(number) / f"{name}-1.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata.parent / name).mkdir()
        rows = (f"{name}/module{n}.py,sha256={'A' * 43},1234\n" for n in range(100))
        (metadata / "RECORD").write_text("".join(rows))
        (metadata / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")


def with_wheels(bench: Bench, count: int, succeeds: bool) -> Command:
    root = made_once(bench, make_wheels, 10 * USUAL).parent
    sites = [root / str(number) for number in range(count)]
    if succeeds:
        sites[-1] = bench.cache / "cu129" / "nvidia-cuda-runtime-cu12"
    return ["env", f"PYTHONPATH={':'.join(map(str, sites))}"]


def all_interfaces(bench: Bench) -> None:
    failed, found = interleave(
        101,
        [*with_wheels(bench, USUAL, False), bench.probe, "try", LIBRARY],
        [*with_wheels(bench, USUAL, True), bench.probe, "find", LIBRARY],
    )
    if found.error or not failed.error:
        raise SystemExit(f"only the last wheel should have {LIBRARY}: {found.error}")
    print_ratio(
        f"A failed `try_load` among {USUAL} wheels", failed, "a find in the last", found, 1.5
    )

    in_python = f"import cuload\ntry: cuload.load({LIBRARY!r})\nexcept cuload.Error: pass"
    programs: dict[str, Command] = {
        "C++": [bench.probe, "try", LIBRARY],
        "C": [bench.programs / "first_call"],
        "A link stub": [bench.programs / "first_call", "stub"],
        "Python": [sys.executable, "-c", in_python],
        "The command": [bench.command, "load", LIBRARY],
    }
    for name, program in programs.items():
        succeeding, failing, small_succeeding, small_failing = interleave(
            11,
            *(
                [*with_wheels(bench, count, succeeds), bench.probe, "try-run", *program]
                for count in (10 * USUAL, USUAL)
                for succeeds in (True, False)
            ),
        )
        ratio = max(succeeding.ratio_to(small_succeeding), failing.ratio_to(small_failing))
        print_row(
            f"{name}, among {10 * USUAL:,} wheels",
            f"{succeeding}; to fail, {failing}",
            f"a tenth: {small_succeeding}; {small_failing}",
            f"{ratio:.1f}× time",
            f"at most {LINEAR_GOAL}×",
            ratio <= LINEAR_GOAL,
        )
