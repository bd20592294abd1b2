#!/usr/bin/env python3
"""Checks the `without_sonames` rows of data/frameworks.toml on the real wheels: the newest release
of each minor in a row's range. It gets them through pip, one at a time. It needs Python 3.11.

The exit status is 1 if a file names a library, and 2 if the check could not be made."""

import argparse
import mmap
import re
import sys
import tempfile
from pathlib import Path

from catalog_gaps import index
from catalog_generator.model import Catalog, WithoutSonames
from catalog_generator.read import DataError, read_catalog
from scan_opened_names import DT_NEEDED, dynamic_names, owner_of, read_sections

ROOT = Path(__file__).resolve().parents[1]
# Anywhere in a string, as cuload finds it. The lookahead also finds a name that overlaps another.
SONAME = re.compile(rb"lib(?=([\w.-]{1,45}?\.so(?:\.\d+)+))")


def minor_releases(row: WithoutSonames) -> list[str]:
    (major, first), (last_major, end) = row.since.parts, row.below.parts
    if major != last_major:
        raise DataError(f"the range of {row.wheel} spans two majors: give each a row")
    return [f"{major}.{minor}" for minor in range(first, end)]


def sonames_in(path: Path) -> set[str]:
    """Those among its constants, less the ones that it links."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        sections = read_sections(data)
        constants = sections[b".rodata"]
        names = {
            f"lib{rest.decode()}" for rest in SONAME.findall(data, constants.start, constants.stop)
        }
        return names - set(dynamic_names(data, sections, DT_NEEDED))


def hints_in(catalog: Catalog, row: WithoutSonames, site: Path) -> set[str]:
    names: set[str] = set()
    for file_name in row.files:
        paths = list(site.rglob(file_name))
        if not paths:
            raise DataError(f"{row.wheel} has no {file_name}")
        names.update(*map(sonames_in, paths))
    return {name for name in names if (owner := owner_of(catalog, name)) and not owner.is_driver}


def check(catalog: Catalog, row: WithoutSonames, minor: str) -> bool:
    with tempfile.TemporaryDirectory() as site:
        wheel = index.install(f"{row.wheel}=={minor}.*", Path(site), platforms=[])
        if wheel is None:
            raise DataError(f"the index has no {row.wheel} {minor} for this Python")
        hints = hints_in(catalog, row, Path(site))
    print(f"{row.wheel} {wheel.version}: {' '.join(sorted(hints)) or 'names none'}", flush=True)
    return not hints


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", nargs="*", metavar="WHEEL", help="by default, every row's")
    wheels = parser.parse_args().wheels
    try:
        catalog = read_catalog(ROOT / "data")
        if unknown := set(wheels) - {row.wheel for row in catalog.without_sonames}:
            raise DataError(f"no row is for {', '.join(sorted(unknown))}")
        rows = [row for row in catalog.without_sonames if not wheels or row.wheel in wheels]
        results = [check(catalog, row, minor) for row in rows for minor in minor_releases(row)]
    except DataError as error:
        print(f"check_without_sonames.py: {error}", file=sys.stderr)
        return 2
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
