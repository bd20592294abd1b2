"""Every problem and every fix has its words. The tables are split, so no compiler checks this."""

import re
import unittest

from common import HEADERS


def enumerators(header: str, enumeration: str) -> list[str]:
    text = re.sub(r"//.*", "", (HEADERS / "detail" / "failures" / header).read_text())
    body = text.split(f"enum class {enumeration} {{")[1].split("};")[0]
    return re.findall(r"^\s*(\w+)", body, re.MULTILINE)


def rows(alias: str) -> list[str]:
    tables = sorted((HEADERS / "detail" / "messages").glob("*_text.hpp"))
    return [
        name for path in tables for name in re.findall(rf"case {alias}::(\w+):", path.read_text())
    ]


class Sentences(unittest.TestCase):
    def test_each_kind_of_problem_has_one_sentence(self) -> None:
        self.assertCountEqual(rows("kind"), enumerators("problem_kind.hpp", "problem_kind"))

    def test_each_fix_has_one_sentence(self) -> None:
        self.assertCountEqual(rows("action"), enumerators("fix.hpp", "fix_action"))
