"""Lists an environment's libraries and programs, and which of them link which, without cuload."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

# Offsets and values in the ELF header.
E_TYPE = slice(16, 18)
E_MACHINE = slice(18, 20)
ET_EXEC = 2
ET_DYN = 3


def header_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(E_MACHINE.stop)


def may_be_native(path: Path) -> bool:
    """Spares reading tens of thousands of headers and Python files."""
    return (".so" in path.name or os.access(path, os.X_OK)) and not path.is_symlink()


def native_files(prefix: Path) -> list[Path]:
    """Every shared object and program below `prefix` that is built for this processor."""
    this_machine = header_of(Path(sys.executable))[E_MACHINE]
    found = []
    for directory, _, names in os.walk(prefix):
        for path in (Path(directory, name) for name in names):
            if not may_be_native(path):
                continue
            header = header_of(path)
            is_native = header.startswith(b"\x7fELF") and header[E_MACHINE] == this_machine
            if is_native and int.from_bytes(header[E_TYPE], sys.byteorder) in (ET_EXEC, ET_DYN):
                found.append(path)
    return sorted(found)


def is_program(path: Path) -> bool:
    return ".so" not in path.name


class LinkGraph:
    """The DT_NEEDED entries of a set of files, as readelf prints them."""

    def __init__(self, readelf_output: str) -> None:
        self.soname: dict[Path, str] = {}
        self.importers: dict[str, list[Path]] = defaultdict(list)
        for section in readelf_output.split("\nFile: ")[1:]:
            path = Path(section.partition("\n")[0])
            for tag, name in re.findall(r"\((NEEDED|SONAME)\).*\[(.*)\]", section):
                if tag == "SONAME":
                    self.soname[path] = name
                else:
                    self.importers[name].append(path)

    def dependents(self, library: Path) -> list[Path]:
        """The libraries that link `library`, directly or not; the nearest first."""
        found = [library]
        for file in found:  # grows as it is read
            importers = self.importers.get(self.soname.get(file, file.name), [])
            found += [path for path in importers if path not in found and not is_program(path)]
        return found[1:]


def read_link_graph(files: list[Path]) -> LinkGraph:
    # readelf names each file only if it is given more than one.
    command = ["readelf", "--dynamic", "--wide", sys.executable, *files]
    variables = {**os.environ, "LC_ALL": "C"}
    return LinkGraph(subprocess.run(command, env=variables, capture_output=True, text=True).stdout)
