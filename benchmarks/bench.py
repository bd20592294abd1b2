"""What every part of the benchmarks is given, and how it prints its rows."""

from __future__ import annotations

from pathlib import Path

from measuring import Samples, Trace
from trees import Trees

HERE = Path(__file__).resolve().parent
MEMORY_GOAL_MIB = 64


class Bench:
    """Each part prints its rows, and leaves its system calls here for the table after."""

    def __init__(self, build: Path, cache: Path) -> None:
        self.build = build
        self.cache = cache
        self.programs = build / "benchmarks"
        self.probe = self.programs / "probe"
        self.command = build / "bin" / "cuload"
        self.trees = Trees(cache)
        self.traces: dict[str, Trace] = {}


def cells(*values: object) -> str:
    return "| " + " | ".join(map(str, values)) + " |"


def heading(*names: str) -> str:
    return cells(*names) + "\n" + "|---" * len(names) + "|"


def print_row(work: str, own: object, peer: str, ratio: str, goal: str, met: bool) -> None:
    print(cells(work, own, peer, ratio, goal, "met" if met else "**missed**"), flush=True)


def print_ratio(work: str, own: Samples, name: str, peer: Samples, goal: float) -> None:
    ratio = own.ratio_to(peer)
    print_row(work, own, f"{name}: {peer}", f"{ratio:.3f}×", f"at most {goal:g}×", ratio <= goal)


def print_share(work: str, own: Samples, name: str, peer: Samples, goal: float) -> None:
    share = own.ratio_to(peer)
    print_row(work, own, f"{name}: {peer}", f"{share:.2%}", f"under {goal:.0%}", share < goal)


def print_speedup(work: str, own: Samples, name: str, peer: Samples, goal: float) -> None:
    ratio = peer.ratio_to(own)
    words = f"{ratio:.3g}× faster"
    if ratio < 1:
        words = f"{1 / ratio:.3g}× slower"
    wanted = "faster" if goal == 1 else f"{goal:g}× faster"
    print_row(work, own, f"{name}: {peer}", words, wanted, ratio >= goal)


def require_same_files(own: Samples, peer: Samples) -> None:
    if sorted(own.paths) != sorted(peer.paths):
        raise SystemExit(f"the two sides chose different files: {own.paths} and {peer.paths}")
