#!/usr/bin/env python3
"""Install the sets named in downloads.ini into the cache, unless they are there already."""

from __future__ import annotations

import argparse
import configparser
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

MARK = ".fetched"


def cache() -> Path:
    """Where downloads live. cmake/cache.cmake and scripts/setup.sh follow the same rule."""
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("CULOAD_CACHE") or Path(base) / "cuload")


def wheel_command(pins: list[str], folder: Path, platforms: list[str]) -> list[str]:
    return [
        *(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--no-cache-dir"),
        *("--only-binary=:all:", "--target", str(folder), *pins),
        *(f"--platform={tag}" for tag in platforms),
    ]


def conda_command(specs: list[str], folder: Path, solve: bool) -> list[str]:
    tool = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not tool:
        sys.exit(f"fetch: {folder.name} comes from conda-forge: install micromamba first")
    flags = [] if solve else ["--no-deps"]
    return [tool, "create", "-y", "-q", "-p", str(folder), "-c", "conda-forge", *flags, *specs]


def solved(pins: list[str], record: Path) -> list[str]:
    """The pins and all that they depend on. pip is asked once, and its answer kept in `record`."""
    known = json.loads(record.read_text()) if record.is_file() else {}
    if known.get("pins") != pins:
        options = ["--dry-run", "--ignore-installed", "--quiet", "--report=-"]
        report = subprocess.check_output([sys.executable, "-m", "pip", "install", *options, *pins])
        found = [item["metadata"] for item in json.loads(report)["install"]]
        known = {"pins": pins, "all": [f"{m['name']}=={m['version']}" for m in found]}
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(known))
    return list(known["all"])


def steps(name: str, entry: configparser.SectionProxy) -> list[tuple[Path, str, list[str]]]:
    """Each folder of a set, with the pin that marks it complete and the command that fills it."""
    root = cache() / name
    if "conda" in entry:
        specs = entry["conda"].split()
        return [(root, " ".join(specs), conda_command(specs, root, "solve" in entry))]
    platforms = entry.get("platform", "").split()
    pins = entry["wheels"].split()
    if "together" in entry:
        return [(root, " ".join(pins), wheel_command(pins, root, platforms))]
    if "solve" in entry:
        pins = solved(pins, root / ".solved.json")
    folders = {pin: root / pin.partition("==")[0].lower().replace("_", "-") for pin in pins}
    return [(path, pin, wheel_command([pin], path, platforms)) for pin, path in folders.items()]


def fetch(name: str, entry: configparser.SectionProxy) -> None:
    missing = [
        (folder, pin, command)
        for folder, pin, command in steps(name, entry)
        if not ((folder / MARK).is_file() and (folder / MARK).read_text() == pin)
    ]
    if missing:
        print(f"fetch: downloading {name} (up to {entry['size']}) into {cache()}", flush=True)
    environment = {**os.environ, "CONDA_OVERRIDE_CUDA": "13.0", "PIP_ROOT_USER_ACTION": "ignore"}
    for count, (folder, pin, command) in enumerate(missing, 1):
        print(f"fetch: [{count}/{len(missing)}] {pin}", flush=True)
        for _attempt in range(3):
            shutil.rmtree(folder, ignore_errors=True)
            if subprocess.run(command, env=environment, check=False).returncode == 0:
                break
        else:
            sys.exit(f"fetch: could not install {pin}")
        (folder / MARK).write_text(pin)


def main() -> None:
    sets = configparser.ConfigParser()
    sets.read(Path(__file__).with_name("downloads.ini"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=sets.sections(), metavar="SET")
    for name in parser.parse_args().names:
        fetch(name, sets[name])


if __name__ == "__main__":
    main()
