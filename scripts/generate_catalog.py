#!/usr/bin/env python3
"""Generates the catalog's C++ tables from data/*.toml. It needs Python 3.11."""

import argparse
import sys
from pathlib import Path

from catalog_generator import cpp
from catalog_generator.read import DataError, read_catalog
from catalog_generator.validate import validate

ROOT = Path(__file__).resolve().parents[1]
HEADER_DIRECTORY = ROOT / "include/cuload/detail/catalog/generated"


def generate() -> dict[Path, str]:
    """The text that each generated file should have."""
    catalog = read_catalog(ROOT / "data")
    validate(catalog)
    files = {HEADER_DIRECTORY / name: text for name, text in cpp.headers(catalog).items()}
    return files | {ROOT / "src" / name: text for name, text in cpp.source_headers(catalog).items()}


def is_current(path: Path, text: str) -> bool:
    return path.exists() and path.read_text(encoding="utf-8") == text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one is stale")
    arguments = parser.parse_args()
    try:
        files = generate()
    except DataError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2

    stale = [path for path, text in files.items() if not is_current(path, text)]
    if arguments.check:
        for path in stale:
            name = path.relative_to(ROOT)
            print(f"{name} is stale: run scripts/generate_catalog.py", file=sys.stderr)
        return 1 if stale else 0
    for path in stale:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(files[path].encode())
        print(f"wrote {path.relative_to(ROOT)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
