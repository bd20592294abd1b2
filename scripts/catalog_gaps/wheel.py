"""An installed wheel, and what a check finds in one."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from catalog_generator.model import Version


@dataclass(frozen=True, order=True)
class Gap:
    """Something that the catalog lacks."""

    kind: str  # such as "library" or "PTX version"
    what: str


@dataclass
class Wheel:
    name: str  # in lower case, with hyphens
    version: str
    site: Path
    files: list[PurePosixPath]  # below `site`

    @property
    def release(self) -> Version:
        return Version(tuple(int(number) for number in re.findall(r"\d+", self.version)))

    @property
    def cuda_major(self) -> int | None:
        """From its name, as in nvidia-nccl-cu13, or else from its directory, nvidia/cu13."""
        words = [*self.name.split("-"), *(part for file in self.files for part in file.parts[:2])]
        stated = (re.fullmatch(r"cu(\d\d)", word) for word in words)
        return next((int(match[1]) for match in stated if match), None)


def package_name(text: str) -> str:
    return re.sub(r"[-_.]+", "-", text).lower()


def read_wheel(record: Path) -> Wheel:
    name, _, version = record.parent.name.removesuffix(".dist-info").partition("-")
    site = record.parent.parent
    rows = csv.reader(record.read_text(encoding="utf-8").splitlines())
    files = [PurePosixPath(row[0]) for row in rows if row]
    # A path that leaves the site is a script that the installer wrote.
    inside = [file for file in files if not file.is_absolute() and ".." not in file.parts]
    return Wheel(package_name(name), version, site, [f for f in inside if (site / f).is_file()])


def wheels_below(directory: Path) -> list[Wheel]:
    return [read_wheel(record) for record in sorted(directory.rglob("*.dist-info/RECORD"))]
