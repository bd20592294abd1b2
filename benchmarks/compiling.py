"""The rows on the time that cuload takes to compile, and the size that it adds."""

from __future__ import annotations

from bench import HERE, Bench, print_ratio, print_row
from measuring import Command, interleave, output

CUBLAS = "nvidia-cublas-cu12/nvidia/cublas/lib/libcublas.so.12"
SIZE_GOAL_KIB = 300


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


def compile_and_link(bench: Bench) -> None:
    ten_calls = HERE / "compile/ten_calls.cpp"
    linked = timed_compile(bench, "linked", "-O2", ten_calls)
    thin = timed_compile(bench, "thin", "-O2", ten_calls, "-DTHIN")
    own, peer = interleave(11, thin, linked)
    print_ratio("Compile ten typed calls, thin header, `-O2`", own, "linked", peer, 1.3)
    for level in ("-O0", "-O2"):
        header_only = timed_compile(bench, "header_only", level, ten_calls, "-DTYPED")
        with_fmt = timed_compile(bench, "fmt", level, HERE / "compile/one_format.cpp")
        own, peer = interleave(3, header_only, with_fmt, warm_up=False)
        print_ratio(f"The same, header-only, `{level}`", own, "one `fmt::format`", peer, 2)

    baseline = stripped_kib(bench, "linked", bench.cache / "cu129" / CUBLAS)
    archive = bench.build / "libcuload_compiled.a"
    compiled = stripped_kib(bench, "thin", archive, "-Wl,--gc-sections") - baseline
    inlined = stripped_kib(bench, "header_only") - baseline
    print_row(
        "Added to the stripped program, compiled mode",
        f"{compiled} KiB",
        f"header-only, `-O2`: {inlined} KiB",
        "",
        f"under {SIZE_GOAL_KIB} KiB",
        compiled < SIZE_GOAL_KIB,
    )
