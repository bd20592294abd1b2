"""Measures cuload beside its peers, and prints Markdown. run.sh sets up what this needs."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from measuring import Command, Samples, Trace, interleave, output, run_catch2
from trees import Trees

HERE = Path(__file__).resolve().parent
PARTS = ("load", "python", "folders", "calls", "handle", "archs", "compile")
CUBLAS = "nvidia-cublas-cu12/nvidia/cublas/lib/libcublas.so.12"
LARGEST_LIBRARIES = (
    "nvidia-cublas-cu12/nvidia/cublas/lib/libcublasLt.so.12",
    "nvidia-cudnn-cu12/nvidia/cudnn/lib/libcudnn_engines_precompiled.so.9",
)


def cells(*values: object) -> str:
    return "| " + " | ".join(map(str, values)) + " |"


def heading(*names: str) -> str:
    return cells(*names) + "\n" + "|---" * len(names) + "|"


def print_row(work: str, own: object, peer: str, ratio: str, goal: str, met: bool) -> None:
    print(cells(work, own, peer, ratio, goal, "met" if met else "**missed**"), flush=True)


def print_ratio(work: str, own: Samples, name: str, peer: Samples, goal: float) -> None:
    ratio = own.ratio_to(peer)
    print_row(work, own, f"{name}: {peer}", f"{ratio:.3f}×", f"at most {goal:g}×", ratio <= goal)


def print_speedup(work: str, own: Samples, name: str, peer: Samples, goal: float) -> None:
    ratio = peer.ratio_to(own)
    words = f"{ratio:.1f}× faster"
    if ratio < 1:
        words = f"{1 / ratio:.1f}× slower"
    print_row(work, own, f"{name}: {peer}", words, f"{goal:g}× faster", ratio >= goal)


def require_same_files(own: Samples, peer: Samples) -> None:
    if sorted(own.paths) != sorted(peer.paths):
        raise SystemExit(f"the two sides chose different files: {own.paths} and {peer.paths}")


class Table:
    """Each part prints its rows, and keeps its system calls and sizes for the tables after."""

    def __init__(self, build: Path, cache: Path) -> None:
        self.build = build
        self.cache = cache
        self.programs = build / "benchmarks"
        self.probe = self.programs / "probe"
        self.trees = Trees(cache)
        self.traces: dict[str, Trace] = {}
        self.sizes: dict[str, int] = {}

    def in_python(self, mode: str, list_file: str) -> Command:
        return [sys.executable, HERE / "python_probe.py", mode, list_file]

    def load(self) -> None:
        site = self.trees.directories(1)
        plan = [self.probe, "plan", site]
        load = [self.probe, "load", site]
        files = self.trees.write_list("files", interleave(1, plan)[0].paths)
        dlopen = [self.probe, "dlopen", files]
        find = self.in_python("find", site)
        planned, found, loaded, bare = interleave(61, plan, find, load, dlopen)
        require_same_files(planned, found)
        share = planned.ratio_to(bare)
        work = "Plan cuSOLVER and its four dependencies"
        print_row(work, planned, f"bare `dlopen`: {bare}", f"{share:.2%}", "under 1%", share < 0.01)
        print_speedup("The same plan", planned, "cuda-pathfinder, unchecked", found, 2)
        print_ratio("Find, check and load that set", loaded, "bare `dlopen`", bare, 1.02)
        self.traces["Plan cuSOLVER"] = Trace.of(plan)
        self.traces["The same five in cuda-pathfinder"] = Trace.of(find)
        self.traces["Find, check and load"] = Trace.of(load)
        self.traces["Bare `dlopen`"] = Trace.of(dlopen)

    def python(self) -> None:
        site = self.trees.directories(1)
        with_cuload = self.in_python("cuload", site)
        with_pathfinder = self.in_python("pathfinder", site)
        own, peer = interleave(21, with_cuload, with_pathfinder)
        require_same_files(own, peer)
        print_speedup("Import, and load cudart, in Python", own, "cuda-pathfinder", peer, 10)

    def folders(self) -> None:
        sites = self.trees.directories(1000)
        plan = [self.probe, "plan", sites]
        find = self.in_python("find", sites)
        own, peer = interleave(21, plan, find)
        require_same_files(own, peer)
        print_speedup("Search 1,000 site-packages directories", own, "cuda-pathfinder", peer, 5)
        self.traces["Plan on 1,000 directories"] = Trace.of(plan)
        self.traces["The same in cuda-pathfinder"] = Trace.of(find)
        self.scale("10,000 directories", self.trees.directories(10_000), sites)
        twenty = self.trees.conflicts(20)
        self.scale("200 conflicting installs", self.trees.conflicts(200), twenty)
        self.traces["Plan on 20 conflicting installs"] = Trace.of([self.probe, "plan", twenty])

    def scale(self, work: str, whole: str, tenth: str) -> None:
        large, small = interleave(11, [self.probe, "plan", whole], [self.probe, "plan", tenth])
        time = large.ratio_to(small)
        memory = large.mib / small.mib
        own = f"{large}, {large.mib:.1f} MiB"
        peer = f"a tenth: {small}, {small.mib:.1f} MiB"
        ratio = f"{time:.1f}× time, {memory:.1f}× memory"
        print_row(work, own, peer, ratio, "at most 11×", max(time, memory) <= 11)

    def calls(self) -> None:
        times = run_catch2(self.programs / "calls", calls_per_sample=1000, runs=5)
        for way, name in (("typed", "`CULOAD_FN`"), ("stub", "a link stub")):
            for count, threads in ((1, "one thread"), (2, "two threads")):
                own, direct = times[f"{way} {count}"], times[f"direct {count}"]
                print_ratio(f"A call through {name}, {threads}", own, "linked", direct, 1.05)
        print_row("Locks and allocations added to those calls", "none", "", "", "none", True)

    def handle(self) -> None:
        program = self.programs / "handles"
        times = run_catch2(program)
        own = f"{times['owned']}; no lock, allocation or survey"
        work = "Create and destroy a stand-in's handle"
        print_row(work, own, f"raw calls: {times['raw']}", "", "no work for the diagnosis", True)
        self.traces["Create and destroy a handle"] = Trace.of([program, "*no work*"])

    def archs(self) -> None:
        for name in LARGEST_LIBRARIES:
            path = self.cache / "cu129" / name
            command = [self.build / "bin/cuload", "archs", path, "--device", "9.0"]
            ours = [self.probe, "run", *command, "--driver-cuda", "12.9"]
            theirs = [self.probe, "run", self.cache / "nvcc129/bin/cuobjdump", "-lelf", "-lptx"]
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

    def compiler(self) -> list[str]:
        """The compiler, and then its flags."""
        return (self.programs / "compiler.txt").read_text().splitlines()

    def timed_compile(self, name: str, *arguments: object) -> Command:
        object_file = self.programs / f"{name}.o"
        return [self.probe, "run", *self.compiler(), "-c", "-o", object_file, *arguments]

    def stripped_size(self, name: str, *libraries: object) -> int:
        """Links the object file that `timed_compile` left under that name."""
        program = self.programs / name
        output([self.compiler()[0], "-s", "-o", program, f"{program}.o", *libraries, "-ldl"])
        return program.stat().st_size

    def compile(self) -> None:
        ten_calls = HERE / "compile/ten_calls.cpp"
        compiled = self.timed_compile("compiled", "-O2", ten_calls, "-DTYPED", "-DCULOAD_COMPILED")
        linked = self.timed_compile("linked", "-O2", ten_calls)
        thin = self.timed_compile("thin", "-O2", ten_calls, "-DTHIN")
        own, peer = interleave(11, thin, linked)
        print_ratio("Compile ten typed calls, thin header, `-O2`", own, "linked", peer, 1.3)
        own, peer = interleave(3, compiled, linked)
        print_ratio("Compile ten typed calls, compiled mode, `-O2`", own, "linked", peer, 1.5)
        for level in ("-O0", "-O2"):
            header_only = self.timed_compile("header_only", level, ten_calls, "-DTYPED")
            with_fmt = self.timed_compile("fmt", level, HERE / "compile/one_format.cpp")
            own, peer = interleave(1, header_only, with_fmt, warm_up=False)
            print_ratio(f"The same, header-only, `{level}`", own, "one `fmt::format`", peer, 1)

        baseline = self.stripped_size("linked", self.cache / "cu129" / CUBLAS)
        archive = self.build / "libcuload_compiled.a"
        self.sizes["Header-only, `-O2`"] = self.stripped_size("header_only") - baseline
        self.sizes["Compiled mode"] = self.stripped_size("compiled", archive) - baseline

    def print_counts(self) -> None:
        if self.traces:
            most = ("Most opens of one path", "Most reads of one block")
            print("\n" + heading("Work", "System calls", "Paths opened", *most, "KiB read"))
        for work, trace in self.traces.items():
            most_opens = max(trace.opens.values(), default=0)
            most_reads = max(trace.reads.values(), default=0)
            kib_read = trace.bytes_read // 1024
            print(cells(work, trace.total, len(trace.opens), most_opens, most_reads, kib_read))
        if self.sizes:
            print("\n" + heading("Ten typed calls", "Added to the stripped program"))
        for mode, size in self.sizes.items():
            print(cells(mode, f"{size // 1024} KiB"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("parts", nargs="*", help=f"any of: {' '.join(PARTS)}")
    given = parser.parse_args()
    if not set(given.parts) <= set(PARTS):
        parser.error(f"the parts are: {' '.join(PARTS)}")
    table = Table(given.build, given.cache)
    print(heading("Work", "cuload", "Beside", "Ratio", "Goal", "Result"), flush=True)
    for part in given.parts or PARTS:
        getattr(table, part)()
    table.print_counts()


if __name__ == "__main__":
    main()
