"""The rows on installs that are far larger than most. No file in them uses CUDA."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from bench import MEMORY_GOAL_MIB, Bench, print_row
from measuring import Command, Samples, interleave, output

LINEAR_GOAL = 11  # for ten times the input


def link_library(path: Path, *arguments: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    source = ["-x", "c", os.devnull, "-x", "none"]
    options = ["-shared", "-nostdlib", f"-Wl,--no-as-needed,-soname,{path.name}"]
    output(["cc", *options, "-o", path, *source, *arguments])


def make_spack_tree(root: Path, count: int) -> None:
    """Each library needs the two before it. The last is root/library.so."""
    directories = [root / f"package{n}-1.0-{n:032x}" / "lib" for n in range(count)]
    libraries = [directory / f"libpackage{n}.so.1" for n, directory in enumerate(directories)]
    for number, library in enumerate(libraries):
        others = (f"-rpath {other}\n" for other in directories if other != library.parent)
        (root / "rpath").write_text("--disable-new-dtags\n" + "".join(others))
        link_library(library, *libraries[max(number - 2, 0) : number], f"-Wl,@{root}/rpath")
    (root / "library.so").symlink_to(libraries[-1])


def make_environment(root: Path) -> Path:
    """root/library.so leads to a file in it that no wheel owns, and which lacks a dependency."""
    site = root / "lib" / "python3.11" / "site-packages"
    absent = root / "libabsent.so.1"
    link_library(absent)
    link_library(site / "unowned" / "library.so", absent)
    absent.unlink()
    (root / "library.so").symlink_to(site / "unowned" / "library.so")
    (root / "pyvenv.cfg").write_text("include-system-site-packages = false\n")
    return site


def make_records(root: Path, count: int) -> None:
    """Each wheel has 1,000 modules and one extension."""
    site = make_environment(root)
    digest = "sha256=" + "A" * 43
    for number in range(count):
        rows = [f"package{number}/subpackage/module{n}.py,{digest},1234\n" for n in range(1000)]
        rows.append(f"package{number}/extension.so,{digest},1234\n")
        metadata = site / f"package{number}-1.0.dist-info"
        metadata.mkdir()
        (metadata / "RECORD").write_text("".join(rows))


def make_pth(root: Path, size: int) -> None:
    """Its lines name different directories, none of which exists."""
    line_length = len("d0000000\n")
    lines = (f"d{number:07}\n" for number in range(size // line_length))
    (make_environment(root) / "large.pth").write_text("".join(lines))


def made_once(bench: Bench, make: Callable[[Path, int], None], size: int) -> Path:
    root = bench.trees.root / f"{make.__name__.removeprefix('make_')}{size}"
    if not (root / ".complete").exists():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        make(root, size)
        (root / ".complete").touch()
    return (root / "library.so").resolve()


def with_memory(samples: Samples) -> str:
    return f"{samples}, {samples.mib:.1f} MiB"


def spack(bench: Bench) -> None:
    library = made_once(bench, make_spack_tree, 1000)
    dlopen = [bench.probe, "dlopen", bench.trees.write_list("files", [str(library)])]
    own, bare = interleave(5, [bench.probe, "for", library], dlopen)
    if own.error:
        raise SystemExit(own.error)
    ratio = bare.ratio_to(own)
    print_row(
        "Plan for 1,000 libraries, each with all the others on its RPATH",
        with_memory(own),
        f"bare `dlopen`: {with_memory(bare)}",
        f"{ratio:.1f}× faster",
        f"faster, under {MEMORY_GOAL_MIB} MiB",
        ratio > 1 and own.mib < MEMORY_GOAL_MIB,
    )


def growth(
    work: str, rounds: int, size: int, command: Callable[[int], Command], most_mib: int
) -> None:
    large, small = interleave(rounds, command(size), command(size // 10))
    ratio = large.ratio_to(small)
    print_row(
        work,
        with_memory(large),
        f"a tenth: {with_memory(small)}",
        f"{ratio:.1f}× time",
        f"at most {LINEAR_GOAL}×, under {most_mib} MiB",
        ratio <= LINEAR_GOAL and large.mib < most_mib,
    )


def plan_growth(bench: Bench, work: str, make: Callable[[Path, int], None], size: int) -> None:
    def command(amount: int) -> Command:
        return [bench.probe, "for", made_once(bench, make, amount)]

    growth(work, 5, size, command, MEMORY_GOAL_MIB)


def all_installs(bench: Bench) -> None:
    spack(bench)
    plan_growth(bench, "Refuse a file that no wheel owns, among 3,000 wheels", make_records, 3000)
    plan_growth(bench, "The same, beside a `.pth` file of 16 MiB", make_pth, 16 << 20)
