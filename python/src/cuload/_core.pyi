from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Literal, NamedTuple

from typing_extensions import TypeAlias

_Path: TypeAlias = str | bytes | PathLike[str] | PathLike[bytes]

__version__: str

class Library(NamedTuple):
    name: str
    path: str
    soname: str
    version: str | None
    source: str
    @property
    def handle(self) -> int | None: ...

class File(NamedTuple):
    name: str
    kind: Literal["tool", "bitcode", "header", "static_library"]
    path: str
    version: str | None
    source: str
    include_directories: tuple[str, ...]

class Rejection(NamedTuple):
    name: str
    path: str
    version: str | None
    source: str
    reason: str
    detail: str

class Error(RuntimeError):
    cause: str

class LoadError(Error):
    rejected: list[Rejection]

class LibrarySet:
    @property
    def cuda(self) -> int | None: ...
    @property
    def libraries(self) -> list[Library]: ...
    @property
    def files(self) -> list[File]: ...
    @property
    def rejected(self) -> list[Rejection]: ...
    @property
    def warnings(self) -> list[str]: ...
    def file(self, name: str, /) -> File | None: ...
    def __bool__(self) -> bool: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Library]: ...
    def __contains__(self, name: str, /) -> bool: ...
    def __getitem__(self, name: str, /) -> Library: ...

def find(
    *names: str,
    cuda: int | str | None = None,
    optional: Iterable[str] = (),
    paths: _Path | Iterable[_Path] = (),
    lenient: bool = False,
    binary: _Path | None = None,
) -> LibrarySet: ...
def load(
    *names: str,
    cuda: int | str | None = None,
    optional: Iterable[str] = (),
    paths: _Path | Iterable[_Path] = (),
    lenient: bool = False,
    global_: bool = False,
) -> LibrarySet: ...
def preload_for(
    path: _Path,
    *names: str,
    cuda: int | str | None = None,
    optional: Iterable[str] = (),
    paths: _Path | Iterable[_Path] = (),
    lenient: bool = False,
    global_: bool = False,
) -> LibrarySet: ...
def run_command(arguments: list[str], /) -> int: ...
def restore_start_state() -> None: ...
