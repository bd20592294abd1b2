"""Finds NVIDIA's libraries, checks them before their code runs, and loads one compatible set."""

# This is on a framework's start-up path: import nothing else here.
from ._core import (
    Error,
    File,
    Library,
    LibrarySet,
    LoadError,
    Rejection,
    __version__,
    find,
    load,
    preload_for,
)

TYPE_CHECKING = False  # type checkers take this name to be true, and `typing` is slow to import
if TYPE_CHECKING:
    from ._reports import (
        ArchsReport,
        Code,
        Device,
        DeviceVerdict,
        DoctorReport,
        Driver,
        MappedLibrary,
        Problem,
        Program,
        Skipped,
        archs,
        doctor,
    )

__all__ = [
    "ArchsReport",
    "Code",
    "Device",
    "DeviceVerdict",
    "DoctorReport",
    "Driver",
    "Error",
    "File",
    "Library",
    "LibrarySet",
    "LoadError",
    "MappedLibrary",
    "Problem",
    "Program",
    "Rejection",
    "Skipped",
    "__version__",
    "archs",
    "doctor",
    "find",
    "get_cmake_dir",
    "get_include",
    "load",
    "preload_for",
]


def get_include() -> str:
    """The directory of the C++ headers, for the compiler's -I."""
    import os

    return os.path.join(os.path.dirname(__file__), "include")


def get_cmake_dir() -> str:
    """The directory of the CMake package, for cuload_DIR."""
    import os

    return os.path.join(os.path.dirname(__file__), "share", "cmake", "cuload")


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'cuload' has no attribute {name!r}")
        from . import _reports

        return getattr(_reports, name)
