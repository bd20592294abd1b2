"""The site-packages directories that are searched, with hard links to the real wheels' files."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

CUSOLVER_DEPENDENCIES = ("cublas", "cusparse", "nvjitlink", "cuda-runtime")


class Trees:
    """Makes the directories if need be. A probe is given a file that lists them in order."""

    def __init__(self, cache: Path) -> None:
        self.cache = cache
        self.root = cache / "benchmarks" / "trees"
        self.root.mkdir(parents=True, exist_ok=True)

    def write_list(self, name: str, paths: list[str]) -> str:
        list_file = self.root / f"{name}.txt"
        list_file.write_text("".join(f"{path}\n" for path in paths))
        return str(list_file)

    def link_wheel(self, set_name: str, wheel: str, site: Path) -> None:
        shutil.copytree(
            self.cache / set_name / f"nvidia-{wheel}-cu12",
            site,
            copy_function=os.link,
            ignore=shutil.ignore_patterns(".*", "*.py", "*.pyc", "include", "licenses"),
            dirs_exist_ok=True,
        )

    def install(self, name: str, cusolver_set: str, dependencies_set: str) -> str:
        """One site-packages directory, with cuSOLVER from one set and the rest from another."""
        site = self.root / name
        if not (site / ".complete").exists():
            shutil.rmtree(site, ignore_errors=True)
            self.link_wheel(cusolver_set, "cusolver", site)
            for wheel in CUSOLVER_DEPENDENCIES:
                self.link_wheel(dependencies_set, wheel, site)
            (site / ".complete").touch()
        return str(site)

    def unrelated_package(self, number: int) -> str:
        site = self.root / "packages" / str(number)
        if not site.exists():
            (site / f"package{number}").mkdir(parents=True)
            (site / f"package{number}-1.0.dist-info").mkdir()
        return str(site)

    def directories(self, count: int) -> str:
        """As under Bazel or Nix, each has one package. NVIDIA's wheels are in the last."""
        sites = [self.unrelated_package(number) for number in range(count - 1)]
        sites.append(self.install("cu129", "cu129", "cu129"))
        return self.write_list(f"directories{count}", sites)

    def conflicts(self, count: int) -> str:
        """Only the last install is valid: the others have a cuSOLVER too new for any cuBLAS."""
        sites = [self.install(f"mixed/{number}", "cu129", "cu121") for number in range(count - 1)]
        sites.append(self.install("cu121", "cu121", "cu121"))
        return self.write_list(f"conflicts{count}", sites)

    def toolkit(self) -> Path:
        """CUDA 12.9 as NVIDIA's installer lays it out, with the files of the wheels."""
        root = self.root / "cuda-12.9"
        if not (root / ".complete").exists():
            shutil.rmtree(root, ignore_errors=True)
            shutil.copytree(self.cache / "nvcc129", root, symlinks=True, copy_function=os.link)
            target = root / "targets" / "x86_64-linux"
            (root / "lib64").symlink_to(target / "lib")
            (root / "include").symlink_to(target / "include")
            for wheel in (self.cache / "cu129").glob("*/nvidia/*"):
                for file in (*wheel.glob("lib/*.so*"), *wheel.glob("include/*.h")):
                    copy = target / file.relative_to(wheel)
                    if not copy.exists():
                        os.link(file, copy)
            (root / ".complete").touch()
        return root
