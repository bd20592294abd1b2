#!/usr/bin/env python3
"""Lists the shared objects that NVIDIA's libraries name among their constants, and fails if the
catalog neither plans one nor gives a reason not to. It needs Python 3.11."""

import argparse
import configparser
import mmap
import re
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import tomllib
from catalog_generator.model import Catalog, Library, OpenedLater
from catalog_generator.read import DataError, read_catalog
from fetch import cache

ROOT = Path(__file__).resolve().parents[1]

ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
E_SHOFF_AT = 0x28
E_SHENTSIZE_AT = 0x3A  # e_shnum and e_shstrndx follow
DT_NEEDED = 1
DT_SONAME = 14
# cuFFT is built for the large code model, and has its strings in the second.
CONSTANT_SECTIONS = (b".rodata", b".lrodata")

LONGEST_NAME = 96
# A whole string, or the end of one: the linker lets strings share their ends. A name that is put
# together at run time has a % in it, or ends with a dot.
NAME = re.compile(rb"lib[A-Za-z][\w%+-]*(\.alt)?\.so(\.[\d%sd.]*)?\Z")

Release = tuple[int, ...]


@dataclass
class SharedObject:
    path: Path
    soname: str
    names: set[str]  # among its constants, less its own and its DT_NEEDED entries


@dataclass
class Unplanned:
    """A row of data/unplanned_names.toml."""

    names: list[str]
    openers: list[str]
    below: Release
    reason: str


def text_at(data: mmap.mmap, offset: int) -> bytes:
    return data[offset : data.find(b"\0", offset)]


def read_sections(data: mmap.mmap) -> dict[bytes, range]:
    (e_shoff,) = struct.unpack_from("<Q", data, E_SHOFF_AT)
    e_shentsize, e_shnum, e_shstrndx = struct.unpack_from("<HHH", data, E_SHENTSIZE_AT)
    headers = [
        struct.unpack_from("<I20xQQ", data, e_shoff + index * e_shentsize)
        for index in range(e_shnum)
    ]
    names_offset = headers[e_shstrndx][1]
    return {
        text_at(data, names_offset + sh_name): range(sh_offset, sh_offset + sh_size)
        for sh_name, sh_offset, sh_size in headers
    }


def dynamic_names(data: mmap.mmap, sections: dict[bytes, range], tag: int) -> list[str]:
    dynamic = sections[b".dynamic"]
    entries = struct.iter_unpack("<qQ", data[dynamic.start : dynamic.stop])
    strings = sections[b".dynstr"].start
    return [text_at(data, strings + d_val).decode() for d_tag, d_val in entries if d_tag == tag]


def names_in(data: mmap.mmap, section: range) -> Iterator[str]:
    position = data.find(b".so", section.start, section.stop)
    while position >= 0:
        before = data[max(section.start, position - LONGEST_NAME) : position]
        rest = data[position : position + LONGEST_NAME]
        if match := NAME.search(before + rest.partition(b"\0")[0]):
            yield match[0].decode()
        position = data.find(b".so", position + 1, section.stop)


def read_shared_object(path: Path) -> SharedObject | None:
    """None for a file of another format. Only the headers and the constants are read."""
    with path.open("rb") as file:
        if file.read(len(ELF_64_LITTLE_ENDIAN)) != ELF_64_LITTLE_ENDIAN:
            return None
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            try:
                sections = read_sections(data)
                sonames = dynamic_names(data, sections, DT_SONAME)
                needed = dynamic_names(data, sections, DT_NEEDED)
            except (struct.error, LookupError, ValueError, OverflowError) as error:
                raise DataError(f"{path} is damaged, or has no section headers") from error
            constants = [sections[name] for name in CONSTANT_SECTIONS if name in sections]
            names = {name for section in constants for name in names_in(data, section)}
    return SharedObject(path, sonames[0] if sonames else path.name, names - {*sonames, *needed})


def parse_release(text: str) -> Release:
    return tuple(int(number) for number in re.findall(r"\d+", text))


def release_of(file: SharedObject) -> Release:
    """From the file's name if that says more than the SONAME, or else from its wheel."""
    if file.path.name == file.soname:
        for site in file.path.parents:
            for record in site.glob("*.dist-info/RECORD"):
                if file.path.relative_to(site).as_posix() in record.read_text(encoding="utf-8"):
                    return parse_release(record.parent.name.partition("-")[2])
    return parse_release(file.path.name.partition(".so")[2])


def is_older(release: Release, other: Release) -> bool:
    """As far as both are known."""
    shared = min(len(release), len(other))
    return release[:shared] < other[:shared]


def library_named(catalog: Catalog, name: str) -> Library | None:
    stem = name.removeprefix("lib").partition(".")[0]
    exact = [library for library in catalog.libraries if library.stem == stem]
    patterns = [
        item for item in catalog.libraries if item.is_pattern and stem.startswith(item.stem)
    ]
    return next(iter(exact + patterns), None)


def has_companion(library: Library, name: str) -> bool:
    return any(fnmatchcase(name, row.file) for row in library.companions)


def owner_of(catalog: Catalog, file_name: str) -> Library | None:
    """The library that a file is, or is a companion of."""
    # A companion's file may have its release in place of its SONAME's suffix.
    start = file_name.partition(".so")[0] + ".so"
    for library in catalog.libraries:
        if any(
            fnmatchcase(start, row.file.partition(".so")[0] + ".so") for row in library.companions
        ):
            return library
    return library_named(catalog, file_name)


def head_of(library: Library) -> str:
    return library.family or library.name


def is_row_for(row: OpenedLater, release: Release) -> bool:
    if row.below.parts and not is_older(release, row.below.parts):
        return False
    return not is_older(release, row.since.parts)


def is_planned(catalog: Catalog, opener: Library, release: Release, name: str) -> bool:
    # The driver, with its companions, is in every plan.
    always = [library for library in catalog.libraries if library.loads_first]
    if any(has_companion(library, name) for library in [opener, *always]):
        return True
    opened = library_named(catalog, name)
    if not opened:
        return False
    if opened in always or head_of(opened) == head_of(opener):
        return True
    rows = opener.opens_later + catalog.find(head_of(opener)).opens_later
    return any(row.library == head_of(opened) and is_row_for(row, release) for row in rows)


def read_unplanned(path: Path) -> list[Unplanned]:
    rows = []
    for row in tomllib.loads(path.read_text(encoding="utf-8"))["unplanned"]:
        is_complete = row.get("names") and row.get("reason")
        if not is_complete or set(row) - {"names", "in", "below", "reason"}:
            raise DataError(
                f"{path}: a row has names and a reason, and may have in and below: {row}"
            )
        below = parse_release(row.get("below", ""))
        rows.append(Unplanned(row["names"], row.get("in", ["*"]), below, row["reason"]))
    return rows


def reason_for(rows: list[Unplanned], file: SharedObject, release: Release, name: str) -> str:
    """Why the name is not planned; empty if no row says."""
    for row in rows:
        has_name = any(fnmatchcase(name, pattern) for pattern in row.names)
        has_file = any(fnmatchcase(file.soname, pattern) for pattern in row.openers)
        if has_name and has_file and (not row.below or is_older(release, row.below)):
            return row.reason
    return ""


def fetched_sets() -> list[Path]:
    downloads = configparser.ConfigParser()
    downloads.read(ROOT / "scripts/downloads.ini")
    return [cache() / name for name in downloads.sections() if (cache() / name).is_dir()]


def libraries_below(catalog: Catalog, directory: Path) -> Iterator[tuple[Library, SharedObject]]:
    if not directory.is_dir():
        raise DataError(f"{directory} is not a directory")
    for path in sorted(directory.rglob("lib*.so*")):
        if path.is_symlink() or not path.is_file():
            continue
        owner = owner_of(catalog, path.name)
        if owner and (file := read_shared_object(path)):
            yield owner, file


def scan(data: Path, directories: list[Path], *, verbose: bool) -> int:
    catalog = read_catalog(data)
    unplanned = read_unplanned(data / "unplanned_names.toml")
    libraries = [found for root in directories for found in libraries_below(catalog, root)]
    if not libraries:
        raise DataError("there is no library to scan: run scripts/fetch.py, or name a directory")
    unknown = 0
    for library, file in libraries:
        release = release_of(file)
        for name in sorted(file.names):
            verdict = reason_for(unplanned, file, release, name)
            if is_planned(catalog, library, release, name):
                verdict = "planned"
            if not verdict:
                unknown += 1
                print(f"{file.path} names {name}, which the catalog lacks")
            elif verbose:
                print(f"{file.path} names {name}: {verdict}")
    print(f"{len(libraries)} libraries, {unknown} names that the catalog lacks")
    if unknown:
        print(
            "Add each to opens_later or companions in libraries.toml, or to unplanned_names.toml."
        )
    return 1 if unknown else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="*", type=Path, help="default: the fetched sets")
    parser.add_argument("--data", type=Path, default=ROOT / "data", help="the catalog's directory")
    parser.add_argument("--verbose", action="store_true", help="also list the names that it has")
    arguments = parser.parse_args()
    try:
        directories = arguments.directories or fetched_sets()
        return scan(arguments.data, directories, verbose=arguments.verbose)
    except (DataError, OSError, tomllib.TOMLDecodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
