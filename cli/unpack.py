"""Unpacks a wheel for `cuload doctor`, as an installer would lay it out.

Usage: python unpack.py WHEEL DIRECTORY

It writes DIRECTORY/site-packages, or else the reason why not to DIRECTORY/refusal. Every member is
checked against its CRC, and only those that the doctor may read are written.
"""

from __future__ import annotations

import csv
import os
import re
import shutil
import sys
import zipfile

# docs/safety.md states these.
MOST_BYTES = 32 << 30
MOST_MEMBERS = 200_000

MAY_BE_READ = re.compile(r"\.(so[.\d]*|dll|pyd|exe|py)$|\.dist-info/|(^|/)[^./]+$")
INSTALLED_ELSEWHERE = re.compile(r"^[^/]+\.data/(?:(?:pure|plat)lib/)?")
CHUNK = 1 << 20


def check_members(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MOST_MEMBERS:
        raise ValueError(f"it has more than {MOST_MEMBERS:,} members")
    if sum(member.file_size for member in members) > MOST_BYTES:
        raise ValueError(f"it unpacks to more than {MOST_BYTES >> 30} GiB")
    for member in members:
        name = INSTALLED_ELSEWHERE.sub("", member.filename)
        if re.match(r"[/\\]|\w:", name) or ".." in re.split(r"[/\\]", name):
            raise ValueError(f"its member {member.filename} leads out of its directory")


def unpack(path: str, site: str) -> None:
    with zipfile.ZipFile(path) as wheel:
        members = [member for member in wheel.infolist() if not member.is_dir()]
        check_members(members)
        names = [member.filename for member in members]
        metadata = [name for name in names if re.fullmatch(r"[^/]+\.dist-info/METADATA", name)]
        if len(metadata) != 1:
            raise ValueError(f"it has {len(metadata)} .dist-info directories, and a wheel has one")
        record = []
        for member in members:
            name = INSTALLED_ELSEWHERE.sub("", member.filename)
            target = os.path.join(site, name) if MAY_BE_READ.search(name) else os.devnull
            if target != os.devnull:
                os.makedirs(os.path.dirname(target), exist_ok=True)
                record.append((name, "", member.file_size))
            with wheel.open(member) as source, open(target, "wb") as copy:
                shutil.copyfileobj(source, copy, CHUNK)
    record_path = os.path.join(site, os.path.dirname(metadata[0]), "RECORD")
    with open(record_path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(record)


def main() -> None:
    path, directory = sys.argv[1:]
    try:
        unpack(path, os.path.join(directory, "site-packages"))
    except Exception as error:  # each decompressor has its own
        with open(
            os.path.join(directory, "refusal"), "w", encoding="utf-8", errors="replace"
        ) as file:
            file.write(str(error) or type(error).__name__)
        sys.exit(1)


if __name__ == "__main__":
    main()
