"""The rows on whole frameworks: a plan, the doctor and `cuload run`."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from bench import HERE, Bench, print_ratio, print_row, print_share
from measuring import Command, Trace, interleave, output

TESTS = HERE.parent / "tests" / "frameworks"
sys.path.append(str(TESTS))
from environments import Store  # noqa: E402

# The name of each environment, its title, and the file that a framework would preload for.
FRAMEWORKS = (
    ("tensorflow", "TensorFlow", "tensorflow/libtensorflow_framework.so.2"),
    ("torch", "PyTorch", "torch/lib/libtorch_cuda.so"),
    ("jax", "JAX", "jax_plugins/xla_cuda12/xla_cuda_plugin.so"),
)
DOCTOR_GOAL = 1.5
DOCTOR_CALLS_GOAL = 10_000
RUN_GOAL = 1.02


def plan(bench: Bench, title: str, file: Path) -> None:
    planning = [bench.probe, "for", file]
    first = interleave(1, planning)[0]
    if not first.paths:
        raise SystemExit(f"nothing was planned for {file}: {first.error}")
    dlopen = [bench.probe, "dlopen", bench.trees.write_list("files", first.paths)]
    own, bare = interleave(21, planning, dlopen)
    peer = f"bare `dlopen` of the {len(first.paths)} files"
    print_share(f"Plan for {title}'s `{file.name}`", own, peer, bare, 0.03)
    bench.traces[f"Plan for {title}"] = Trace.between_marks(planning)


def activated(prefix: Path) -> Command:
    return ["env", f"VIRTUAL_ENV={prefix}", f"PATH={prefix}/bin:/usr/bin:/bin"]


def doctor(bench: Bench, prefix: Path) -> None:
    shell = [*activated(prefix), f"LD_LIBRARY_PATH={bench.programs}/one_gpu"]
    shell = [*shell, f"CUDA_HOME={bench.trees.toolkit()}"]
    report = json.loads(output([*shell, bench.command, "doctor", "--json"]))
    if not report["devices"] or report["programs"][0]["verdict"] != "ok":
        raise SystemExit(f"the doctor did not see a healthy machine:\n{report['summary']}")
    static = [bench.command, "doctor", "--static"]
    looking, own, peer = interleave(
        7,
        [*shell, bench.probe, "run", bench.command, "doctor"],
        [*shell, bench.probe, "run", *static],
        [*activated(prefix), bench.probe, "run", "python", "-c", "import tensorflow"],
    )
    ratio = looking.ratio_to(peer)
    work = "`cuload doctor` on TensorFlow, a toolkit and a GPU"
    beside, goal = f"`import tensorflow`: {peer}", f"at most {DOCTOR_GOAL}×"
    print_row(work, str(looking), beside, f"{ratio:.2f}×", goal, ratio <= DOCTOR_GOAL)
    print_share("The same with `--static`", own, "`import tensorflow`", peer, 0.1)
    trace = bench.traces["`cuload doctor --static`"] = Trace.of_all_processes([*shell, *static])
    goal = f"under {DOCTOR_CALLS_GOAL:,}"
    print_row("Its system calls", f"{trace.total:,}", "", "", goal, trace.total < DOCTOR_CALLS_GOAL)


def doctor_on_compiler(bench: Bench, prefix: Path) -> None:
    """The worst case: the import is quick, and the doctor has it build a kernel."""
    shell = [*activated(prefix), f"LD_LIBRARY_PATH={bench.programs}/one_gpu", bench.probe, "run"]
    own, peer = interleave(
        7,
        [*shell, bench.command, "doctor", "--for", "triton"],
        [*shell, "python", "-c", "import triton"],
    )
    print_ratio("`cuload doctor --for triton`", own, "`import triton`", peer, DOCTOR_GOAL)


def run(bench: Bench, name: str, title: str, prefix: Path) -> None:
    """The program starts the framework over a stand-in driver, and prints what is mapped."""
    shell = [*activated(prefix), f"LD_LIBRARY_PATH={bench.programs}/one_gpu"]
    program = ["python", TESTS / "judge.py", name]
    wrapper = [bench.command, "run", "--"]
    outcomes = [output([*shell, *before, *program]).splitlines()[-1] for before in ([], wrapper)]
    if failure := json.loads(outcomes[0])["failure"]:
        raise SystemExit(f"{title} does not start: {failure}")
    same_files = outcomes[0] == outcomes[1]

    timed = [*shell, bench.probe, "run"]
    wrapped, alone = interleave(21, [*timed, *wrapper, *program], [*timed, *program])
    # A framework's start varies by more than the wrapper takes, so that is also timed by itself.
    own = interleave(21, [*timed, *wrapper, "python", "-V"])[0]
    ratio = wrapped.ratio_to(alone)
    print_row(
        f"Start {title} under `cuload run`",
        f"{wrapped}, of which {own} is the command's",
        f"alone: {alone}",
        f"{ratio:.3f}×, {'the same' if same_files else 'other'} files",
        f"at most {RUN_GOAL}×, the same files",
        ratio <= RUN_GOAL and same_files,
    )


def all_frameworks(bench: Bench) -> None:
    """Each takes some 6 GB, so one that was not installed before is removed again."""
    store = Store(bench.cache / "sweep")
    for name, title, file in FRAMEWORKS:
        prefix = store.prefix(name)
        was_installed = store.contains(name)
        try:
            if not was_installed:
                store.install(name)
            plan(bench, title, next(prefix.glob(f"lib/python*/site-packages/{file}")))
            if name == "tensorflow":
                doctor(bench, prefix)
            if name == "torch":
                doctor_on_compiler(bench, prefix)
            run(bench, name, title, prefix)
        finally:
            if not was_installed:
                store.remove(name)
                store.clear_downloads()
