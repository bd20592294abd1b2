"""Writes the CMake tables, as calls of _cuload_record in cmake/cuload_catalog.cmake."""

from .model import Catalog, FileKind, Layouts, Library, Word, normalised

Fields = dict[str, object]


def literal(value: object) -> str:
    if isinstance(value, list):
        return '"' + ";".join(str(item) for item in value) + '"'
    if value is True:
        return "TRUE"
    return f'"{value}"'


def record(key: str, fields: Fields) -> str:
    """Leaves out what is empty or false, which reads back as empty."""
    lines = [f"\n  {name} {literal(value)}" for name, value in fields.items() if value]
    return f"_cuload_record({key}{''.join(lines)})\n"


def library_fields(library: Library, catalog: Catalog) -> Fields:
    """The columns of a nested table are lists of equal length, for foreach(IN ZIP_LISTS)."""
    owner = catalog.file_names_owner(library)
    fields: Fields = {
        "title": f"the {library.title}" if library.title_takes_article else library.title,
        "stem": library.stem,
        "dll": library.dll,
        "wheel": library.wheel,
        "package": library.package,
        "old_package": library.old_package,
        "serves_any_cuda": library.serves_any_cuda,
        "needs_headers_minor": library.needs_headers_minor,
        "header": library.header,
        "header_includes": library.header_includes,
        "header_is_standalone": library.header_is_standalone,
        "version_is_cuda_release": library.version_is_cuda_release,
        "family": library.family,
        "is_driver": library.is_driver,
        "has_statuses": bool(catalog.statuses_owner(library).statuses),
        "file_names": owner.name if owner.file_names else "",
        "by_version_first": [row.first for row in library.cuda_by_version],
        "by_version_below": [row.below for row in library.cuda_by_version],
        "by_version_major": [row.cuda.first // 100 for row in library.cuda_by_version],
    }
    for kind in ("so", "dll"):
        marks = [mark for mark in library.cuda_marks if getattr(mark, kind)]
        fields[f"{kind}_mark_files"] = [mark.file for mark in marks]
        fields[f"{kind}_marks"] = [getattr(mark, kind) for mark in marks]
    if library.version:
        fields["has_version"] = True
        fields["system_package"] = library.version.conda[:1]
        fields["version_headers"] = library.version.headers
        fields["version_macros"] = library.version.macros
    return fields


def file_name_fields(library: Library, kind: str) -> Fields:
    rows = [row for row in library.file_names if getattr(row, kind)]
    return {
        "suffixes": [getattr(row, kind) for row in rows],
        "last_suffixes": [str(row.last_dll) or getattr(row, kind) for row in rows],
        "first_cuda": [row.cuda.first for row in rows],
        "last_cuda": [row.cuda.last for row in rows],
    }


def location_records(layouts: Layouts) -> list[str]:
    variables: Fields = {
        library: [
            prefix + suffix
            for prefix in product.prefixes
            for suffix in layouts.product_variable_suffixes
        ]
        for product in layouts.products
        for library in product.libraries
    }
    shared: Fields = {
        "cuda_directories": layouts.for_each_package(layouts.cuda_directories),
        "sdk_toolkit": layouts.sdk_toolkit,
        "sdk_companions": layouts.sdk_companions,
    }
    return [record("layouts", shared), record("product_variables", variables)]


def component_layouts(catalog: Catalog, platform: str) -> dict[str, list[Word]]:
    layouts = {"wheel_roots": catalog.components.wheel_roots}
    for kind in FileKind:
        patterns = getattr(getattr(catalog.components.directories, kind.name), platform)
        layouts[f"{kind.name}_directories"] = catalog.layouts.for_each_package(patterns)
    return layouts


def component_records(catalog: Catalog) -> list[str]:
    rows: dict[str, Fields] = {
        f"component/{number}": {
            "kind": row.kind.name,
            "names": row.names,
            "file": row.file,
            "rule": row.rule.name,
            "library": row.library,
            "package": row.package,
            "old_package": row.old_package,
            "system_package": row.system_package,
        }
        for number, row in enumerate(catalog.components.component)
    }
    owners = [item for item in catalog.libraries if not (item.is_pattern or item.named_by_minor)]
    shared: Fields = {
        "rows": list(rows),
        "owners": [library.name for library in owners],
        "common_headers": [row.name for row in catalog.components.common_header],
        "common_headers_since": [row.since for row in catalog.components.common_header],
    }
    ptx: Fields = {str(row.cuda): str(row.ptx) for row in catalog.cuda.toolkits}
    records = [record("components", shared), record("ptx", ptx)]
    return records + [record(key, fields) for key, fields in rows.items()]


def tables(catalog: Catalog) -> str:
    libraries = [library for library in catalog.libraries if not library.is_pattern]
    names: Fields = {
        normalised(name): library.name
        for library in libraries
        for name in (library.name, *library.aliases)
    }
    dll_bases: Fields = {item.dll.lower().rstrip("%"): item.name for item in libraries if item.dll}
    records = [
        "# Generated by scripts/generate_catalog.py from data/. Do not edit.\n",
        record("cuda", {"oldest": catalog.cuda.oldest, "newest": catalog.cuda.newest}),
        record("stubs", {"prefixes": catalog.stubs.prefixes}),
        record("by_name", names),
        record("by_stem", {library.stem: library.name for library in libraries}),
        record("by_dll_base", dll_bases),
        record("patterns", {"names": [i.name for i in catalog.libraries if i.is_pattern]}),
    ]
    for kind, platform in (("so", "posix"), ("dll", "windows")):
        layouts = {
            name: getattr(getattr(catalog.layouts, name), platform)
            for name in ("wheels", "installs", "sites")
        }
        nested = getattr(catalog.layouts.nested_installs, platform)
        layouts["nested_installs"] = catalog.layouts.for_each_package(nested)
        layouts.update(component_layouts(catalog, platform))
        records.append(record(f"layouts/{kind}", layouts))
    records += location_records(catalog.layouts)
    records += component_records(catalog)
    for library in catalog.libraries:
        records.append(record(f"library/{library.name}", library_fields(library, catalog)))
        if library.file_names:
            for kind in ("so", "dll"):
                key = f"file_names/{library.name}/{kind}"
                records.append(record(key, file_name_fields(library, kind)))
    return "\n".join(records)
