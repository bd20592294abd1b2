"""The rows on the time that cuload takes to compile, and the size that it adds."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

from bench import HERE, Bench, print_ratio, print_row
from measuring import Command, interleave, output

CUBLAS = "nvidia-cublas-cu12/nvidia/cublas/lib/libcublas.so.12"
ARCHITECTURES = (80, 86, 90)


def compiler(bench: Bench) -> list[str]:
    """The compiler, and then its flags."""
    return (bench.programs / "compiler.txt").read_text().splitlines()


def timed_compile(bench: Bench, name: str, *arguments: object) -> Command:
    object_file = bench.programs / f"{name}.o"
    return [bench.probe, "run", *compiler(bench), "-c", "-o", object_file, *arguments]


def stripped_kib(bench: Bench, name: str, *arguments: object) -> int:
    """Links the object file that `timed_compile` left under that name."""
    program = bench.programs / name
    output([compiler(bench)[0], "-s", "-o", program, f"{program}.o", *arguments, "-ldl"])
    return program.stat().st_size // 1024


def print_size(work: str, kib: int, goal: int) -> None:
    print_row(work, f"{kib} KiB", "", "", f"at most {goal} KiB", kib <= goal)


def as_cuda_file(bench: Bench, source: Path) -> Command:
    nvcc = [bench.cache / "nvcc129/bin/nvcc", "-ccbin", *compiler(bench), "-O2", "-x", "cu"]
    targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in ARCHITECTURES]
    return [bench.probe, "run", *nvcc, *targets, "-c", "-o", bench.programs / "cuda.o", source]


def compile_and_link(bench: Bench) -> None:
    ten_calls, readme = HERE / "compile/ten_calls.cpp", HERE / "compile/readme.cpp"
    linked = timed_compile(bench, "linked", "-O2", ten_calls)
    thin = timed_compile(bench, "thin", "-O2", ten_calls, "-DTHIN")
    own, peer = interleave(11, thin, linked)
    print_ratio("Compile ten typed calls, thin header, `-O2`", own, "linked", peer, 1.3)

    typed = timed_compile(bench, "typed", "-O2", ten_calls, "-DTYPED")
    lean = timed_compile(
        bench, "lean", "-O2", ten_calls, "-DTHIN", "-include", "cuload/function.hpp"
    )
    example = timed_compile(bench, "readme", "-O2", readme)
    for work, level, goal, command in [
        ("The same, header-only", "-O2", 2.5, typed),
        ("The same, with only `function.hpp`", "-O2", 2.5, lean),
        ("Compile the README's example, header-only", "-O2", 4, example),
        ("The same", "-O0", 4, timed_compile(bench, "debug", "-O0", readme)),
        ("The same, by nvcc for three architectures", "-O2", 6, as_cuda_file(bench, readme)),
    ]:
        with_fmt = timed_compile(bench, "fmt", level, HERE / "compile/one_format.cpp")
        own, peer = interleave(3, command, with_fmt, warm_up=False)
        print_ratio(f"{work}, `{level}`", own, "one `fmt::format`", peer, goal)

    baseline = stripped_kib(bench, "linked", bench.cache / "cu129" / CUBLAS)
    archive = bench.build / "libcuload_compiled.a"
    compiled = stripped_kib(bench, "thin", archive, "-Wl,--gc-sections")
    print_size(
        "Added to the stripped program: typed calls, compiled mode", compiled - baseline, 300
    )
    print_size("The same, header-only", stripped_kib(bench, "typed") - baseline, 300)
    print_size("The same, the README's example", stripped_kib(bench, "readme") - baseline, 450)
    configure(bench)


def configure(bench: Bench) -> None:
    """What one cuload_find_library adds to a run of CMake."""
    wheels = " ".join(f'"{path}"' for path in sorted((bench.cache / "cu129").iterdir()))
    start = "cmake_minimum_required(VERSION 3.21)\nproject(timed CXX)\n"
    start += f'add_subdirectory("{HERE.parent}" cuload)\n'
    seconds = []
    for call in ("", f"cuload_find_library(cusolver REQUIRED NO_DEFAULT_PATH PATHS {wheels})"):
        with tempfile.TemporaryDirectory() as project:
            Path(project, "CMakeLists.txt").write_text(start + call)
            for _ in ("first", "next"):
                began = time.monotonic()
                output(["cmake", "-GNinja", "-S", project, "-B", f"{project}/build"])
                seconds.append(time.monotonic() - began)
    first, later = seconds[2] - seconds[0], seconds[3] - seconds[1]
    work = "Added to CMake's first run by `cuload_find_library`"
    print_row(
        work, f"{first:.1f} s", f"to the next: {later:.2f} s", "", "at most 10 s", first <= 10
    )
