"""The statuses that a wheel's headers declare.

The headers are read as text, since one wheel lacks the headers that its own include.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator

from catalog_generator.model import Catalog, Library, Statuses

from .wheel import Gap, Wheel

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(\S.*)", re.MULTILINE)
ENUMERATION = re.compile(r"\benum\b[^{;]*\{([^}]*)\}")
INTEGER_SUFFIX = re.compile(r"\b(0[xX][\da-fA-F]+|\d+)[uUlL]+\b")

# Enumerators that are no failure: a count, a width, and NPP's warnings.
NOT_A_FAILURE = re.compile(r".*(NumResults|FORCE_INT|MAX_ENUM|MAX_VALUE|_WARNING)")

# An enumeration with this many of a table's names is that table's.
LEAST_SHARED_NAMES = 3

OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.BitOr: operator.or_,
}

# A value is None if its expression is more than this file can work out.
Enumeration = dict[str, int | None]


def value_of_node(node: ast.expr, known: Enumeration) -> int | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    if isinstance(node, ast.Name):
        return known.get(node.id)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        operand = value_of_node(node.operand, known)
        return None if operand is None else -operand
    if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
        left, right = value_of_node(node.left, known), value_of_node(node.right, known)
        return None if left is None or right is None else OPERATORS[type(node.op)](left, right)
    return None


def value_of(expression: str, known: Enumeration) -> int | None:
    text = INTEGER_SUFFIX.sub(r"\1", " ".join(expression.split()))
    try:
        return value_of_node(ast.parse(text, mode="eval").body, known)
    except (SyntaxError, ValueError):
        return None


def read_enumeration(body: str, macros: Enumeration) -> Enumeration:
    values: Enumeration = {}
    following: int | None = 0
    for item in DIRECTIVE.sub("", body).split(","):
        declared, _, expression = item.partition("=")
        if name := re.match(r"\s*(\w+)", declared):
            value = value_of(expression, macros | values) if expression else following
            values[name[1]] = value
            following = None if value is None else value + 1
    return values


def enumerations_in(header: str, prefixes: set[str]) -> Iterator[Enumeration]:
    """Those that have one of the prefixes."""
    code = COMMENT.sub(" ", header)
    bodies = [body for body in ENUMERATION.findall(code) if any(p in body for p in prefixes)]
    if bodies:
        macros = {name: value_of(text, {}) for name, text in MACRO.findall(code)}
        yield from (read_enumeration(body, macros) for body in bodies)


def table_for(library: Library, wheel: Wheel) -> Statuses:
    """The newest table, unless the wheel has an older release of the library itself."""
    is_its_wheel = bool(library.package) and wheel.name.startswith(library.package)
    tables = [t for t in library.statuses if not is_its_wheel or t.since <= wheel.release]
    return (tables or library.statuses)[0]


def gaps_in_enumeration(library: Library, table: Statuses, declared: Enumeration) -> Iterator[Gap]:
    listed = {number: table.prefix + status.name for number, status in table.codes.items()}
    if len(declared.keys() & listed.values()) < LEAST_SHARED_NAMES:
        return
    for name, number in declared.items():
        if number == 0 or not name.startswith(table.prefix) or NOT_A_FAILURE.fullmatch(name):
            continue
        if number is None:
            if name not in listed.values():
                yield Gap("status", f"{name} of {library.name}")
        # A header may have several names for one number.
        elif declared.get(listed.get(number, "")) != number:
            yield Gap("status", f"{name} = {number} of {library.name}")


def gaps_in_statuses(catalog: Catalog, wheel: Wheel) -> Iterator[Gap]:
    tables = [(item, table_for(item, wheel)) for item in catalog.libraries if item.statuses]
    for file in wheel.files:
        if file.suffix != ".h":
            continue
        header = (wheel.site / file).read_text(encoding="utf-8", errors="replace")
        prefixes = {str(table.prefix) for _, table in tables if table.prefix in header}
        for declared in enumerations_in(header, prefixes) if prefixes else ():
            for library, table in tables:
                yield from gaps_in_enumeration(library, table, declared)
