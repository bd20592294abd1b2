"""Reads data/*.toml into the classes of model.py, going by their type hints."""

import dataclasses
import difflib
import re
from enum import Enum
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import tomllib

from .model import (
    BuildList,
    Catalog,
    Components,
    Cuda,
    CudaRange,
    FrameworkList,
    Indexes,
    Layouts,
    LibraryList,
    Status,
    Stubs,
    Version,
    Word,
)

TYPE_NAMES = {
    str: "a string",
    int: "a number",
    bool: "true or false",
    list: "an array",
    dict: "a table",
}


class DataError(Exception):
    """A mistake in the data. The message says where."""


def read_catalog(directory: Path) -> Catalog:
    frameworks = read_file(directory / "frameworks.toml", FrameworkList)
    return Catalog(
        libraries=read_file(directory / "libraries.toml", LibraryList).library,
        cuda=read_file(directory / "cuda.toml", Cuda),
        layouts=read_file(directory / "layouts.toml", Layouts),
        frameworks=frameworks.framework,
        compilers=frameworks.compiler,
        builds=read_file(directory / "builds.toml", BuildList).build,
        indexes=read_file(directory / "indexes.toml", Indexes),
        stubs=read_file(directory / "stubs.toml", Stubs),
        components=read_file(directory / "components.toml", Components),
    )


def read_file(path: Path, schema: type) -> Any:
    where = f"data/{path.name}"
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise DataError(f"{where}: {error}") from error
    return read_record(table, schema, where)


def read_value(value: Any, schema: Any, where: str) -> Any:
    if get_origin(schema) is UnionType:  # X | None
        return read_value(value, get_args(schema)[0], where)
    if get_origin(schema) is list:
        return read_list(value, get_args(schema)[0], where)
    if get_origin(schema) is dict:
        return read_numbered(value, get_args(schema)[1], where)
    if schema is Word:
        return read_text(value, r"[\w.+*#@%/-]+", "one word", where)
    if schema is str:
        return read_text(value, r"[\w.+*#@%/ ',():=-]+", "plain text", where)
    if schema in (Version, CudaRange):
        return read_parsed(value, schema, where)
    if issubclass(schema, Enum):
        return read_choice(value, schema, where)
    if schema is Status and isinstance(value, str):
        return read_record({"name": value}, schema, where)
    if dataclasses.is_dataclass(schema):
        return read_record(value, schema, where)
    expect(value, schema, where)
    return value


def expect(value: Any, schema: type, where: str) -> None:
    if type(value) is not schema:
        raise DataError(f"{where}: expected {TYPE_NAMES[schema]}, not {value!r}")


def read_text(value: Any, pattern: str, description: str, where: str) -> Any:
    """The patterns admit nothing that C++ would need escaped."""
    expect(value, str, where)
    if not re.fullmatch(pattern, value, re.ASCII):
        raise DataError(f"{where}: expected {description}, not {value!r}")
    return value


def read_parsed(value: Any, schema: Any, where: str) -> Any:
    expect(value, str, where)
    try:
        return schema.parse(value)
    except ValueError as error:
        raise DataError(f"{where}: {value!r}: {error}") from error


def read_choice(value: Any, schema: type[Enum], where: str) -> Enum:
    expect(value, str, where)
    if value not in schema.__members__:
        raise DataError(f"{where}: expected one of {', '.join(schema.__members__)}, not {value!r}")
    return schema[value]


def read_list(value: Any, schema: Any, where: str) -> list[Any]:
    expect(value, list, where)
    items = []
    for position, item in enumerate(value, start=1):
        label = item.get("name", position) if isinstance(item, dict) else position
        items.append(read_value(item, schema, f"{where} {label}"))
    return items


def read_numbered(value: Any, schema: Any, where: str) -> dict[int, Any]:
    expect(value, dict, where)
    items = {}
    for key, item in value.items():
        if not re.fullmatch(r"-?[1-9]\d*", key):
            raise DataError(f"{where}: expected a number other than 0 as the key, not {key!r}")
        items[int(key)] = read_value(item, schema, f"{where} {key}")
    return items


def read_record(value: Any, schema: Any, where: str) -> Any:
    expect(value, dict, where)
    hints = get_type_hints(schema)
    for key in value:
        if key not in hints:
            similar = difflib.get_close_matches(key, hints, n=1)
            suggestion = f" (did you mean {similar[0]}?)" if similar else ""
            raise DataError(f"{where}: unknown field {key}{suggestion}")
    for field in dataclasses.fields(schema):
        if is_required(field) and field.name not in value:
            raise DataError(f"{where}: the field {field.name} is missing")
    return schema(**{key: read_value(value[key], hints[key], f"{where}: {key}") for key in value})


def is_required(field: dataclasses.Field[Any]) -> bool:
    return field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
