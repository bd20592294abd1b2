#!/usr/bin/env python3
"""Reports what the catalog lacks for NVIDIA's newest wheels, which it gets through pip one at a
time, or for wheels that are already installed. It needs Python 3.11.

The exit status is 1 if something is lacking, and 2 if the check could not be made."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tomllib
from catalog_gaps import index
from catalog_gaps.device_code import gaps_in_device_code, read_kinds
from catalog_gaps.files import gaps_in_files, read_unlisted
from catalog_gaps.statuses import gaps_in_statuses
from catalog_gaps.wheel import Gap, Wheel, wheels_below
from catalog_generator.model import Catalog, Version
from catalog_generator.read import DataError, read_catalog

ROOT = Path(__file__).resolve().parents[1]
FATBIN_LAYOUT = ROOT / "include/cuload/detail/formats/fatbin/layout.hpp"


@dataclass
class Knowledge:
    catalog: Catalog
    unlisted: list[str]  # patterns of the files that the catalog leaves out on purpose
    kinds: dict[str, int]  # of the entries in a fat binary


def gaps_in_release(catalog: Catalog, wheel: Wheel) -> Iterator[Gap]:
    """A new toolkit writes a new PTX version, even if none of its libraries has any yet."""
    numbered_by_cuda = {item.package for item in catalog.libraries if item.version_is_cuda_release}
    release = Version(wheel.release.parts[:2])
    is_later = release > catalog.cuda.toolkits[-1].cuda
    if is_later and wheel.name in {index.TOOLKIT_PACKAGE, *numbered_by_cuda}:
        yield Gap("release", f"CUDA {release}")


def gaps_in(known: Knowledge, wheel: Wheel) -> set[Gap]:
    return {
        *gaps_in_release(known.catalog, wheel),
        *gaps_in_files(known.catalog, known.unlisted, wheel),
        *gaps_in_statuses(known.catalog, wheel),
        *gaps_in_device_code(known.catalog.cuda, known.kinds, wheel),
    }


def installed_wheels(catalog: Catalog, directories: list[Path]) -> Iterator[Wheel]:
    """NVIDIA's, among whatever else is installed there."""
    starts = ("nvidia-", *(item.package for item in catalog.libraries if item.package))
    for directory in directories:
        wheels = [wheel for wheel in wheels_below(directory) if wheel.name.startswith(starts)]
        if not wheels:
            raise DataError(f"none of NVIDIA's wheels is installed in {directory}")
        yield from wheels


def fetched_wheel(requirement: str, platforms: list[str]) -> Iterator[Wheel]:
    """The wheel, if there is one. It is deleted when the caller asks for the next."""
    with tempfile.TemporaryDirectory(prefix="cuload-newest-") as site:
        if wheel := index.install(requirement, Path(site), platforms):
            yield wheel
        else:
            print(f"{requirement}: not checked, since the index has no wheel for this platform")


def newest_wheels(catalog: Catalog, packages: list[str], platforms: list[str]) -> Iterator[Wheel]:
    """Of `packages`; or else of the toolkit's and the catalog's, for the toolkit's CUDA major."""
    if not packages:
        for toolkit in fetched_wheel(index.TOOLKIT_PACKAGE, platforms):
            in_catalog = index.packages_in_catalog(catalog, toolkit.release.parts[0])
            packages = sorted(index.packages_required_by(toolkit) | in_catalog)
            yield toolkit
    for package in packages:
        yield from fetched_wheel(package, platforms)


def report(known: Knowledge, wheels: Iterator[Wheel]) -> int:
    checked = 0
    lacking: set[Gap] = set()
    for wheel in wheels:
        gaps = gaps_in(known, wheel)
        print(f"{wheel.name} {wheel.version}", flush=True)
        for gap in sorted(gaps):
            print(f"  lacks the {gap.kind} {gap.what}", flush=True)
        checked += 1
        lacking |= gaps
    if not checked:
        raise DataError("there was no wheel to check")
    print(f"{checked} wheels checked, and the catalog lacks {len(lacking) or 'nothing'}")
    if lacking:
        print("docs/catalog.md says where each belongs, under 'Adding a CUDA release'.")
    return 1 if lacking else 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "directories", nargs="*", type=Path, help="check the wheels below these, and fetch none"
    )
    parser.add_argument(
        "--package", action="append", default=[], help="fetch only this; it may have a version"
    )
    parser.add_argument(
        "--platform", action="append", default=[], help="pip's tag, such as win_amd64"
    )
    parser.add_argument("--data", type=Path, default=ROOT / "data", help="the catalog's directory")
    arguments = parser.parse_args()
    if arguments.directories and (arguments.package or arguments.platform):
        parser.error("--package and --platform are for fetching, and go with no directory")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    try:
        catalog = read_catalog(arguments.data)
        unlisted = read_unlisted(arguments.data / "unlisted_files.toml")
        known = Knowledge(catalog, unlisted, read_kinds(FATBIN_LAYOUT))
        if arguments.directories:
            return report(known, installed_wheels(catalog, arguments.directories))
        return report(known, newest_wheels(catalog, arguments.package, arguments.platform))
    except (DataError, OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
