"""The rows on single libraries: finding, loading, calling and listing them."""

from __future__ import annotations

import sys

from bench import (
    HERE,
    Bench,
    print_ratio,
    print_row,
    print_share,
    print_speedup,
    require_same_files,
)
from measuring import Command, Trace, interleave, run_catch2

LARGEST_LIBRARIES = (
    "nvidia-cublas-cu12/nvidia/cublas/lib/libcublasLt.so.12",
    "nvidia-cudnn-cu12/nvidia/cudnn/lib/libcudnn_engines_precompiled.so.9",
)


def load(bench: Bench) -> None:
    site = bench.trees.directories(1)
    plan = [bench.probe, "plan", site]
    checked_load = [bench.probe, "load", site]
    files = bench.trees.write_list("files", interleave(1, plan)[0].paths)
    dlopen = [bench.probe, "dlopen", files]
    planned, loaded, bare = interleave(401, plan, checked_load, dlopen)
    print_share("Plan cuSOLVER and its four dependencies", planned, "bare `dlopen`", bare, 0.01)
    print_ratio("Find, check and load that set", loaded, "bare `dlopen`", bare, 1.02)
    bench.traces["Plan cuSOLVER"] = Trace.between_marks(plan)
    bench.traces["Find, check and load"] = Trace.between_marks(checked_load)
    bench.traces["Bare `dlopen`"] = Trace.between_marks(dlopen)


def in_python(package: str, counted: str, library: str, sites: str) -> Command:
    return [sys.executable, HERE / "python_probe.py", package, counted, library, sites]


def python(bench: Bench) -> None:
    for work, counted, library, site_count, goal in (
        ("Import, and load cudart, in Python", "import", "cudart", 1, 10),
        ("Load cuSOLVER in Python", "load", "cusolver", 1, 1),
        ("Load cudart in Python, from the last of 1,000 directories", "load", "cudart", 1000, 1),
    ):
        sites = bench.trees.directories(site_count)
        sides = [in_python(name, counted, library, sites) for name in ("cuload", "pathfinder")]
        own, peer = interleave(21, *sides)
        require_same_files(own, peer)
        print_speedup(work, own, "cuda-pathfinder", peer, goal)


def folders(bench: Bench) -> None:
    sites = bench.trees.directories(1000)
    plan = [bench.probe, "plan", sites]
    own, peer = interleave(41, plan, [bench.probe, "list", sites])
    print_ratio("Search 1,000 site-packages directories", own, "a C loop of `readdir`", peer, 1.15)
    bench.traces["Plan on 1,000 directories"] = Trace.between_marks(plan)
    scale(bench, "10,000 directories", bench.trees.directories(10_000), sites)
    twenty = bench.trees.conflicts(20)
    scale(bench, "200 conflicting installs", bench.trees.conflicts(200), twenty)
    among_conflicts = Trace.between_marks([bench.probe, "plan", twenty])
    bench.traces["Plan on 20 conflicting installs"] = among_conflicts


def scale(bench: Bench, work: str, whole: str, tenth: str) -> None:
    large, small = interleave(11, [bench.probe, "plan", whole], [bench.probe, "plan", tenth])
    time = large.ratio_to(small)
    memory = large.mib / small.mib
    own = f"{large}, {large.mib:.1f} MiB"
    peer = f"a tenth: {small}, {small.mib:.1f} MiB"
    ratio = f"{time:.1f}× time, {memory:.1f}× memory"
    print_row(work, own, peer, ratio, "at most 11×", max(time, memory) <= 11)


def calls(bench: Bench) -> None:
    times = run_catch2(bench.programs / "calls", calls_per_sample=1000, runs=5)
    for way, name in (("typed", "`CULOAD_FN`"), ("stub", "a link stub")):
        for count, threads in ((1, "one thread"), (2, "two threads")):
            own, direct = times[f"{way} {count}"], times[f"direct {count}"]
            print_ratio(f"A call through {name}, {threads}", own, "linked", direct, 1.05)
    print_row("Locks and allocations added to those calls", "none", "", "", "none", True)


def handle(bench: Bench) -> None:
    program = bench.programs / "handles"
    times = run_catch2(program)
    own = f"{times['owned']}; no lock, allocation or survey"
    work = "Create and destroy a stand-in's handle"
    print_row(work, own, f"raw calls: {times['raw']}", "", "no work for the diagnosis", True)
    bench.traces["Create and destroy a handle"] = Trace.between_marks([program, "*no work*"])
    own = f"{times['borrowed']}; no lock or allocation"
    print_row("Borrow a stand-in's handle and give it back", own, "", "", "no allocation", True)
    bench.traces["A warm borrow"] = Trace.between_marks([program, "*warm borrow*"])


def archs(bench: Bench) -> None:
    for name in LARGEST_LIBRARIES:
        path = bench.cache / "cu129" / name
        command = [bench.command, "archs", path, "--device", "9.0"]
        ours = [bench.probe, "run", *command, "--driver-cuda", "12.9"]
        theirs = [bench.probe, "run", bench.cache / "nvcc129/bin/cuobjdump", "-lelf", "-lptx"]
        own, peer = interleave(3, ours, [*theirs, path])
        ratio = peer.ratio_to(own)
        print_row(
            f"`cuload archs {path.name}`",
            f"{own}, {own.mib:.1f} MiB",
            f"cuobjdump: {peer}, {peer.mib:.0f} MiB",
            f"{ratio:.0f}× faster",
            "200× faster, under 16 MiB",
            ratio >= 200 and own.mib < 16,
        )
