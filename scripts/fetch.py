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
from dataclasses import dataclass
from pathlib import Path

# Written last, into each directory that is complete. It contains what was pinned.
MARK = ".fetched"
ATTEMPTS = 3


@dataclass
class Download:
    """One directory of a set, and the command that fills it."""

    directory: Path
    pins: list[str]
    command: list[str]

    @property
    def label(self) -> str:
        return " ".join(self.pins)

    def is_complete(self) -> bool:
        mark = self.directory / MARK
        return mark.is_file() and mark.read_text() == self.label


def cache() -> Path:
    """Where downloads live. cmake/development.cmake and scripts/setup.sh follow the same rule."""
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("CULOAD_CACHE") or Path(base) / "cuload")


def wheel_download(directory: Path, pins: list[str], entry: configparser.SectionProxy) -> Download:
    command = [sys.executable, "-m", "pip", "install", "--target", str(directory)]
    command += ["--no-deps", "--no-compile", "--no-cache-dir", "--only-binary=:all:"]
    command += [f"--platform={tag}" for tag in entry.get("platform", "").split()]
    return Download(directory, pins, command + pins)


def conda_download(directory: Path, entry: configparser.SectionProxy) -> Download:
    tool = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not tool:
        sys.exit(f"fetch: {directory.name} comes from conda-forge: install micromamba first")
    command = [tool, "create", "-y", "-q", "-p", str(directory), "-c", "conda-forge"]
    if "solve" not in entry:
        command.append("--no-deps")
    pins = entry["conda"].split()
    return Download(directory, pins, command + pins)


def with_dependencies(pins: list[str], record: Path) -> list[str]:
    """The pins and all that they depend on. pip is asked once, and its answer kept in `record`."""
    if record.is_file():
        recorded = json.loads(record.read_text())
        if recorded.get("pins") == pins:
            return list(recorded["all"])

    options = ["--dry-run", "--ignore-installed", "--quiet", "--report=-"]
    report = subprocess.check_output([sys.executable, "-m", "pip", "install", *options, *pins])
    packages = [item["metadata"] for item in json.loads(report)["install"]]
    all_pins = [f"{package['name']}=={package['version']}" for package in packages]
    record.parent.mkdir(parents=True, exist_ok=True)
    record.write_text(json.dumps({"pins": pins, "all": all_pins}))
    return all_pins


def package_name(pin: str) -> str:
    name, _, _version = pin.partition("==")
    return name.lower().replace("_", "-")


def downloads_of(name: str, entry: configparser.SectionProxy) -> list[Download]:
    root = cache() / name
    if "conda" in entry:
        return [conda_download(root, entry)]
    pins = entry["wheels"].split()
    if "together" in entry:
        return [wheel_download(root, pins, entry)]
    if "solve" in entry:
        pins = with_dependencies(pins, root / ".solved.json")
    return [wheel_download(root / package_name(pin), [pin], entry) for pin in pins]


def install(download: Download) -> None:
    environment = {**os.environ, "CONDA_OVERRIDE_CUDA": "13.0", "PIP_ROOT_USER_ACTION": "ignore"}
    for _attempt in range(ATTEMPTS):
        shutil.rmtree(download.directory, ignore_errors=True)
        if subprocess.run(download.command, env=environment, check=False).returncode == 0:
            (download.directory / MARK).write_text(download.label)
            return
    sys.exit(f"fetch: could not install {download.label}")


def fetch(name: str, entry: configparser.SectionProxy) -> None:
    missing = [download for download in downloads_of(name, entry) if not download.is_complete()]
    if missing:
        print(f"fetch: downloading {name} (up to {entry['size']}) into {cache()}", flush=True)
    for number, download in enumerate(missing, 1):
        print(f"fetch: [{number}/{len(missing)}] {download.label}", flush=True)
        install(download)


def main() -> None:
    sets = configparser.ConfigParser()
    sets.read(Path(__file__).with_name("downloads.ini"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=sets.sections(), metavar="SET")
    for name in parser.parse_args().names:
        fetch(name, sets[name])


if __name__ == "__main__":
    main()
