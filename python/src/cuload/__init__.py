"""Finds NVIDIA's libraries, checks them before their code runs, and loads one compatible set."""

# This is on a framework's start-up path: import nothing else here.
from ._core import (
    Error,
    Library,
    LibrarySet,
    LoadError,
    Rejection,
    __version__,
    find,
    load,
    preload_for,
)

__all__ = [
    "Error",
    "Library",
    "LibrarySet",
    "LoadError",
    "Rejection",
    "__version__",
    "find",
    "load",
    "preload_for",
]
