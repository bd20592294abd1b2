#!/usr/bin/env python3
"""Write the single-header release into DIRECTORY/cuload.

cuload.hpp there is the whole library. A header that it does not cover, such as one that includes
NVIDIA's, is a small file beside it, under its usual name.
"""

from __future__ import annotations

import argparse
import functools
import os
import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MAIN = "cuload.hpp"
NOTICE = "// Written by cuload's scripts/single_header.py. Do not edit.\n"

INCLUDE = re.compile(r'\s*#\s*include\s*(?:"(?P<beside>[^"]+)"|<cuload/(?P<rooted>[^>]+)>)')
CONDITIONAL = re.compile(r"\s*#\s*(?P<word>ifdef|ifndef|if|elif|else|endif)\b(?P<test>.*)")
PRAGMA_ONCE = re.compile(r"\s*#\s*pragma\s+once\b")

# A preprocessor test, and whether it holds. All of those around a line are its context.
Condition = tuple[str, bool]
Context = frozenset[Condition]


class Sources:
    """The headers, each named by its path below include/cuload."""

    def __init__(self, directory: Path) -> None:
        self.lines = {
            path.relative_to(directory).as_posix(): path.read_text("utf-8").splitlines()
            for path in sorted(directory.rglob("*"))
            if path.suffix in (".h", ".hpp")
        }

    def included_by(self, name: str, line: str) -> str | None:
        """The header of cuload that this line of `name` includes, if it includes one."""
        match = INCLUDE.match(line)
        if not match:
            return None
        beside = match["beside"] and os.path.normpath(Path(name).parent / match["beside"])
        included = Path(beside or match["rooted"]).as_posix()
        if included not in self.lines:
            sys.exit(f"single_header: {name} includes {included}, which does not exist")
        return included

    def closure(self, name: str) -> set[str]:
        """`name`, and all that it includes under any condition."""
        found = {name}
        pending = [name]
        while pending:
            current = pending.pop()
            for line in self.lines[current]:
                included = self.included_by(current, line)
                if included and included not in found:
                    found.add(included)
                    pending.append(included)
        return found

    @functools.cached_property
    def in_main(self) -> set[str]:
        return self.closure(MAIN)

    def is_released(self, name: str) -> bool:
        """Whether the release has a file of this name."""
        if name.startswith("detail/"):
            return False
        is_part_of_main = name in self.in_main and re.fullmatch(r"\w+\.hpp", name)
        return name == MAIN or not is_part_of_main


def track_conditions(line: str, open_blocks: list[list[Condition]]) -> None:
    """Keeps one list for each open #if: the branches so far, of which the last is the current."""
    match = CONDITIONAL.match(line)
    if not match:
        return
    word, test = match["word"], match["test"].strip()
    if word == "if":
        open_blocks.append([(test, True)])
    elif word in ("ifdef", "ifndef"):
        open_blocks.append([(f"defined({test})", word == "ifdef")])
    elif word == "endif":
        open_blocks.pop()
    else:
        branches = open_blocks[-1]
        earlier_test, held = branches.pop()
        branches.append((earlier_test, not held))
        if word == "elif":
            branches.append((test, True))


class ReleasedFile:
    """One file of the release, as it is written.

    A header is copied to where it is first included. If that is under a condition, such as one for
    Windows, it is copied again where it is needed without it. A guard lets only one copy count, in
    this file or any other.
    """

    def __init__(self, sources: Sources, name: str) -> None:
        self.sources = sources
        self.name = name
        self.copies: dict[str, list[Context]] = {}  # here, and in the files that this includes
        self.lines: list[str] = []

    def include(self, name: str, context: Context) -> None:
        if any(earlier <= context for earlier in self.copies.get(name, [])):
            return
        # config.hpp is the one public header that a thin header may include.
        if self.name == MAIN or name.startswith("detail/") or name == "config.hpp":
            self.copy(name, context)
        else:
            self.refer_to(name if self.sources.is_released(name) else MAIN, context)

    def refer_to(self, name: str, context: Context) -> None:
        relative = Path(os.path.relpath(name, Path(self.name).parent))
        self.lines.append(f'#include "{relative.as_posix()}"')
        for header, contexts in released_file(self.sources, name).copies.items():
            self.copies.setdefault(header, []).extend(context | inner for inner in contexts)

    def copy(self, name: str, context: Context) -> None:
        self.copies.setdefault(name, []).append(context)
        guard = "CULOAD_FILE_" + re.sub(r"\W", "_", name).upper()
        self.lines += [f"#ifndef {guard}", f"#define {guard}"]
        open_blocks: list[list[Condition]] = []
        for line in self.sources.lines[name]:
            track_conditions(line, open_blocks)
            included = self.sources.included_by(name, line)
            if included:
                self.include(included, context.union(*open_blocks))
            elif not PRAGMA_ONCE.match(line):
                self.lines.append(line)
        self.lines.append(f"#endif  // {guard}")


@functools.cache
def released_file(sources: Sources, name: str) -> ReleasedFile:
    file = ReleasedFile(sources, name)
    file.copy(name, frozenset())
    return file


def licence_comment() -> str:
    lines = (ROOT / "LICENSE").read_text("utf-8").splitlines()
    return "".join(f"// {line}".rstrip() + "\n" for line in ["", *lines])


def write_release(sources: Sources, directory: Path) -> None:
    for name in filter(sources.is_released, sources.lines):
        heading = NOTICE + licence_comment() if name == MAIN else NOTICE
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        body = "\n".join(released_file(sources, name).lines)
        path.write_bytes(f"{heading}{body}\n".encode())
    shutil.copy(ROOT / "cmake/hide_symbols.map", directory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    output = (parser.parse_args().directory / "cuload").resolve()
    headers = ROOT / "include/cuload"
    if output == headers.resolve():
        parser.error("that would overwrite the sources")
    write_release(Sources(headers), output)
    print(output / MAIN)


if __name__ == "__main__":
    main()
