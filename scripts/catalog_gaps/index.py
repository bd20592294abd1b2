"""Gets wheels from the index that pip is configured with."""

import re
import subprocess
import sys
from pathlib import Path

from catalog_generator.model import Catalog, Library
from catalog_generator.read import DataError

from .wheel import Wheel, package_name, read_wheel

# It has no files, and requires each wheel of the toolkit. So it names the ones that are new.
TOOLKIT_PACKAGE = "cuda-toolkit"


def install(requirement: str, site: Path, platforms: list[str]) -> Wheel | None:
    """None if the index has no wheel of it for the platform."""
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(site)]
    command += ["--no-deps", "--no-compile", "--no-cache-dir", "--only-binary=:all:"]
    command += [f"--platform={tag}" for tag in platforms]
    done = subprocess.run(
        [*command, "--", requirement], capture_output=True, text=True, check=False
    )
    if done.returncode == 0:
        wheel = read_wheel(next(site.glob("*.dist-info/RECORD")))
        # NVIDIA holds its names with empty wheels, which suit every platform.
        return None if wheel.version.startswith("0.0.") else wheel
    # pip ends with these words even when it could not reach the index, but then it has retried.
    if "No matching distribution" in done.stderr and "Retrying" not in done.stderr:
        return None
    raise DataError(f"pip could not install {requirement}:\n{done.stderr.strip()}")


def packages_required_by(wheel: Wheel) -> set[str]:
    """Under any extra, and on any platform."""
    (metadata,) = wheel.site.glob("*.dist-info/METADATA")
    text = metadata.read_text(encoding="utf-8")
    return {package_name(name) for name in re.findall(r"^Requires-Dist: *([\w.-]+)", text, re.M)}


def package_with_files(library: Library, cuda: int) -> str:
    name = f"{library.package}{cuda}" if library.package.endswith("-cu") else library.package
    # TensorRT's packages are source distributions, which require a wheel with the libraries.
    return f"{name}-libs" if library.wheel.endswith("_libs") else name


def packages_in_catalog(catalog: Catalog, cuda: int) -> set[str]:
    return {package_with_files(library, cuda) for library in catalog.libraries if library.package}
