"""A wheel's libraries, their file names and their directories."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import tomllib
from catalog_generator.model import Catalog, FileName, Library, Version
from catalog_generator.read import DataError

from .wheel import Gap, Wheel


def read_unlisted(path: Path) -> list[str]:
    """The patterns in data/unlisted_files.toml."""
    patterns = []
    for row in tomllib.loads(path.read_text(encoding="utf-8")).get("unlisted", []):
        if set(row) != {"files", "reason"}:
            raise DataError(f"{path}: a row has files and a reason: {row}")
        patterns += row["files"]
    return patterns


def is_dll(file: PurePosixPath) -> bool:
    return file.suffix.lower() == ".dll"


def is_shared_library(file: PurePosixPath) -> bool:
    return is_dll(file) or bool(re.fullmatch(r"lib.*\.so(\.\d+)*", file.name))


def suffix_in_name(library: Library, file: PurePosixPath) -> str | None:
    """The "12" of libcublas.so.12 or cublas64_12.dll. None if the file is another library's."""
    stem = re.escape(library.stem) + (r"\w+?" if library.is_pattern else "")
    if not is_dll(file):
        match = re.fullmatch(rf"lib{stem}\.so\.?([\d.]*)", file.name)
    elif library.is_pattern:
        match = re.fullmatch(rf"{stem}64_(\d+)\.dll", file.name)
    else:
        base = re.escape(library.dll.removesuffix("%"))
        match = re.fullmatch(rf"{base}([\d._]*)\.dll", file.name, re.IGNORECASE) if base else None
    return match[1] if match else None


def has_suffix(row: FileName, file: PurePosixPath, suffix: str) -> bool:
    if not is_dll(file):
        return suffix == row.so
    if row.last_dll.parts and re.fullmatch(r"\d+(\.\d+){0,2}", suffix):
        return Version.parse(row.dll) <= Version.parse(suffix) <= row.last_dll
    return suffix == row.dll


def has_file_name(rows: list[FileName], file: PurePosixPath, suffix: str, cuda: int | None) -> bool:
    if not rows or not suffix:  # any suffix will do, or it is the name for the linker
        return True
    named = [row.cuda for row in rows if has_suffix(row, file, suffix)]
    return any(cuda is None or span.first // 100 <= cuda <= span.last // 100 for span in named)


def has_layout(catalog: Catalog, library: Library, file: PurePosixPath) -> bool:
    layouts = catalog.layouts.wheels
    wildcards = {"*": "[^/]*", "#": r"\d[\d.]*", "@": r"\w+", "%": re.escape(library.wheel)}
    return any(
        re.fullmatch("".join(wildcards.get(c, re.escape(c)) for c in pattern), str(file.parent))
        for pattern in (layouts.windows if is_dll(file) else layouts.posix)
    )


def is_companion(catalog: Catalog, file: PurePosixPath) -> bool:
    rows = [row for library in catalog.libraries for row in library.companions]
    return any(fnmatchcase(file.name, row.file) for row in rows)


def gaps_in_file(catalog: Catalog, file: PurePosixPath, cuda: int | None) -> Iterator[Gap]:
    for library in catalog.libraries:
        suffix = suffix_in_name(library, file)
        if suffix is None:
            continue
        if not has_file_name(catalog.file_names_owner(library).file_names, file, suffix, cuda):
            yield Gap("file name", file.name + (f" for CUDA {cuda}" if cuda else ""))
        if not has_layout(catalog, library, file):
            yield Gap("layout", f"{file.parent} for {library.name}")
        return
    if not is_companion(catalog, file):
        yield Gap("library", str(file))


def gaps_in_files(catalog: Catalog, unlisted: list[str], wheel: Wheel) -> Iterator[Gap]:
    cuda = wheel.cuda_major
    for file in filter(is_shared_library, wheel.files):
        if not any(fnmatchcase(f"/{file}", f"*/{pattern}") for pattern in unlisted):
            yield from gaps_in_file(catalog, file, cuda)
