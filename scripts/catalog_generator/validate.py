"""The rules that span several fields or entries. read.py has checked each field's type."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from .model import Catalog, Cuda, Library, VersionQuery, VersionSource, normalised
from .read import DataError

# The library keeps one bit for each kind of handle, in an unsigned int.
MOST_HANDLE_KINDS = 32


def validate(catalog: Catalog) -> None:
    errors = [f"data/libraries.toml: {text}" for text in clashes(catalog.libraries)]
    for library in catalog.libraries:
        mistakes = [*field_mistakes(library), *reference_mistakes(library, catalog)]
        errors += [f"data/libraries.toml: library {library.name}: {text}" for text in mistakes]
    errors += [f"data/cuda.toml: {text}" for text in cuda_mistakes(catalog.cuda)]
    errors += [f"data/layouts.toml: {text}" for text in layout_mistakes(catalog)]
    errors += [f"data/frameworks.toml: {text}" for text in framework_mistakes(catalog)]
    errors += [f"data/components.toml: {text}" for text in component_mistakes(catalog)]
    if errors:
        raise DataError("\n".join(errors))


def repeated(what: str, items: Iterable[str]) -> Iterator[str]:
    for item, count in Counter(items).items():
        if count > 1:
            yield f"the {what} {item} is used {count} times"


def is_ascending(items: list[Any]) -> bool:
    return items == sorted(set(items))


def clashes(libraries: list[Library]) -> Iterator[str]:
    names = [name for library in libraries for name in (library.name, *library.aliases)]
    prefixes = [prefix for library in libraries for prefix in library.function_prefixes]
    handles = [handle.name for library in libraries for handle in library.handles]
    yield from repeated("name", map(normalised, names))
    yield from repeated("stem", (library.stem for library in libraries))
    yield from repeated("function prefix", prefixes)
    yield from repeated("handle", handles)
    if len(handles) > MOST_HANDLE_KINDS:
        yield f"there may be at most {MOST_HANDLE_KINDS} kinds of handle"


def field_mistakes(library: Library) -> Iterator[str]:
    for name in (library.name, *library.aliases):
        # A name that people type loses its "lib" before it is looked up.
        if not re.fullmatch(r"(?!lib)[a-z][a-z0-9_-]*", name):
            yield f'the name {name} must be in lower case, and may not start with "lib"'
    if library.title.startswith("the "):
        yield "leave the article out of the title, and set title_takes_article"
    if library.dll and not library.dll.endswith("%"):
        yield "dll must end with %, which stands for the suffix"
    if library.is_pattern and not library.family:
        yield "a pattern needs a family"
    if library.file_names and library.file_names_like:
        yield "give file_names or file_names_like, not both"
    if library.statuses and library.statuses_like:
        yield "give statuses or statuses_like, not both"
    if any(not row.so and not row.dll for row in library.file_names):
        yield "each row of file_names needs so or dll"
    if any(bool(row.variable) != bool(row.value) for row in library.required_parts):
        yield "in required_parts, variable and value go together"
    if any("*" in row.file[:-1] for row in library.companions):
        yield "in companions, * may only end a file's name"
    if not is_ascending([row.since for row in reversed(library.code_linked_by)]):
        yield "code_linked_by must be in the order of `since`, newest first"
    if not is_ascending([table.since for table in reversed(library.statuses)]):
        yield "statuses must be in the order of `since`, newest first"
    for table in library.statuses:
        yield from repeated("status", (code.name for code in table.codes.values() if code.name))
        if not {table.without_library, table.without_function} <= table.codes.keys():
            yield "without_library and without_function must be among the codes"
    if library.version:
        yield from version_mistakes(library.version)


def version_mistakes(version: VersionSource) -> Iterator[str]:
    if bool(version.function) != (version.query is not VersionQuery.none):
        yield "in version, query and function go together"
    if bool(version.headers) != bool(version.macros):
        yield "in version, headers and macros go together"
    if len(version.macros) > 3:
        yield "in version, macros are at most the major, the minor and the patch"


def reference_mistakes(library: Library, catalog: Catalog) -> Iterator[str]:
    names = [other.name for other in catalog.libraries]
    references = [library.family, library.file_names_like, library.statuses_like]
    references += library.functions_also_in
    references += [row.library for row in library.opens_later]
    references += [row.library for row in library.code_linked_by]
    unknown = [name for name in references if name and name not in names]
    for name in unknown:
        yield f"there is no library {name}"
    if unknown:
        return
    if library.file_names_like and not catalog.file_names_owner(library).file_names:
        yield f"{library.file_names_like} has no file_names of its own"
    if library.statuses_like and not catalog.statuses_owner(library).statuses:
        yield f"{library.statuses_like} has no statuses of its own"
    if library.family and names.index(library.family) >= names.index(library.name):
        yield f"it must stand after {library.family}, which needs it"


def layout_mistakes(catalog: Catalog) -> Iterator[str]:
    layouts = catalog.layouts
    names = [library.name for library in catalog.libraries]
    references = [layouts.toolkit_mark, layouts.whole_toolkit_mark, *layouts.apart_in_toolkit]
    references += [name for product in layouts.products for name in product.libraries]
    for name in references:
        if name not in names:
            yield f"there is no library {name}"
    for pattern in layouts.cuda_directories:
        if pattern.count("#") != 1:
            yield f"{pattern} in cuda_directories needs exactly one #"


def framework_mistakes(catalog: Catalog) -> Iterator[str]:
    libraries = {library.name for library in catalog.libraries}
    frameworks = [framework.name for framework in catalog.frameworks]
    yield from repeated("name", frameworks)
    for framework in catalog.frameworks:
        named = {name for step in framework.steps for name in step.libraries}
        for name in sorted(named - libraries):
            yield f"framework {framework.name}: no library is called {name}"
        reads_source = any(step.if_source_has for step in framework.steps)
        if (reads_source or framework.preload_function) and not framework.source:
            yield f"framework {framework.name}: it needs a `source`"


def component_mistakes(catalog: Catalog) -> Iterator[str]:
    libraries = {name for item in catalog.libraries for name in (item.name, *item.aliases)}
    rows = catalog.components.component
    yield from repeated("name", (name for row in rows for name in row.names))
    for row in rows:
        if row.library and row.library not in libraries:
            yield f"there is no library {row.library}"
        for name in sorted(libraries.intersection(row.names)):
            yield f"{name} is the name of a library"


def cuda_mistakes(cuda: Cuda) -> Iterator[str]:
    if not is_ascending([row.cuda for row in cuda.toolkits]):
        yield "toolkits must be in the order of `cuda`"
    if not is_ascending([row.ptx for row in cuda.toolkits]):
        yield "toolkits must be in the order of `ptx`"
    if not is_ascending([row.arch for row in cuda.builders]):
        yield "builders must be in the order of `arch`"
