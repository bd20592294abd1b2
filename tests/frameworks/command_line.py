"""The options that sweep.py and doctor.py share."""

from __future__ import annotations

import argparse
from collections.abc import Collection


def make_parser(description: str | None, environments: Collection[str]) -> argparse.ArgumentParser:
    def known(name: str) -> str:
        if name not in environments:
            raise argparse.ArgumentTypeError(f"no such environment: {name}")
        return name

    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("names", nargs="*", type=known, metavar="NAME", help=", ".join(environments))
    add("--keep", action="store_true", help="keep what is installed, for the next run")
    return parser
