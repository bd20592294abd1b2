"""The architectures, PTX versions and kinds of entry in a wheel. Nothing in it is run.

include/cuload/detail/formats/fatbin/layout.hpp gives the layout of a fat binary.
"""

import mmap
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from catalog_generator.model import Cuda, Version
from catalog_generator.read import DataError

from .wheel import Gap, Wheel

BINARY_MAGICS = (b"\x7fELF", b"MZ", b"!<arch>\n")
SIGNATURE = b"\x50\xed\x55\xba\x01\x00\x10\x00"
CONTAINER_HEADER = struct.Struct("<8xQ")
ENTRY_HEADER = struct.Struct("<H2xIQ8xHHI32x")

COMPILER = "nvcc"
COMPILER_TARGET = re.compile(rb"\0compute_(\d+)[af]?(?=\0)")


@dataclass(frozen=True)
class Target:
    kind: int
    arch: int
    version: tuple[int, int]


def read_kinds(layout_header: Path) -> dict[str, int]:
    """The kinds of entry that cuload reads, from their one list in fatbin/layout.hpp."""
    body = re.search(r"enum kind\b[^{]*\{([^}]*)\}", layout_header.read_text(encoding="utf-8"))
    if not body:
        raise DataError(f"{layout_header} has no enum kind")
    return {name: int(value, 0) for name, value in re.findall(r"(\w+) = (\w+)", body[1])}


def read_container(data: mmap.mmap, start: int) -> tuple[set[Target], int]:
    """Its targets and its end. It has no targets unless its entries fill it exactly."""
    at = start + CONTAINER_HEADER.size
    not_a_container: tuple[set[Target], int] = (set(), start + 1)
    if at > len(data):
        return not_a_container
    end = at + CONTAINER_HEADER.unpack_from(data, start)[0]
    targets = set()
    while at + ENTRY_HEADER.size <= end <= len(data):
        kind, header_size, payload_size, minor, major, arch = ENTRY_HEADER.unpack_from(data, at)
        if header_size < ENTRY_HEADER.size:
            return not_a_container
        targets.add(Target(kind, arch, (major, minor)))
        at += header_size + payload_size
    return (targets, end) if at == end else not_a_container


def targets_in(data: mmap.mmap) -> set[Target]:
    """From the whole file, since some libraries keep their code outside the standard sections."""
    found: set[Target] = set()
    start = data.find(SIGNATURE, 0)
    while start >= 0:
        targets, end = read_container(data, start)
        found |= targets
        start = data.find(SIGNATURE, end)
    return found


def has_architecture(cuda: Cuda, arch: int) -> bool:
    """As catalog/architectures.hpp reads the table."""
    rows = [row for row in cuda.builders if row.arch <= arch]
    return not rows or rows[-1].arch == arch or bool(rows[-1].newest.parts)


def gaps_in_binary(cuda: Cuda, kinds: dict[str, int], path: Path) -> Iterator[Gap]:
    with path.open("rb") as file:
        if not file.read(len(SIGNATURE)).startswith(BINARY_MAGICS):
            return
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            targets = targets_in(data)
            offered = COMPILER_TARGET.findall(data) if path.stem == COMPILER else []

    for arch in {target.arch for target in targets} | {int(number) for number in offered}:
        if not has_architecture(cuda, arch):
            yield Gap("architecture", f"sm_{arch}")
    listed_ptx = [toolkit.ptx for toolkit in cuda.toolkits]
    for target in targets:
        if target.kind not in kinds.values():
            yield Gap("fat binary kind", f"{target.kind:#x} in {path.name}")
        version = Version(target.version)
        if target.kind == kinds["ptx"] and version > listed_ptx[0] and version not in listed_ptx:
            yield Gap("PTX version", str(version))


def gaps_in_device_code(cuda: Cuda, kinds: dict[str, int], wheel: Wheel) -> Iterator[Gap]:
    for file in wheel.files:
        yield from gaps_in_binary(cuda, kinds, wheel.site / file)
