"""Every problem has its words, in a table or where it is found. No compiler checks this."""

import re
import unittest

from common import HEADERS, ROOT

SOURCES = [*HEADERS.rglob("*.hpp"), *(ROOT / "src").rglob("*.?pp")]


def kinds_of_problem():
    text = re.sub(r"//.*", "", (HEADERS / "detail/failures/problem_kind.hpp").read_text())
    body = text.split("enum class problem_kind {")[1].split("};")[0]
    return re.findall(r"^\s*(\w+)", body, re.MULTILINE)


class Sentences(unittest.TestCase):
    def setUp(self):
        self.code = "".join(path.read_text() for path in SOURCES)
        self.in_tables = re.findall(
            r'case kind::(\w+):(?=(?:\s+case kind::\w+:)*\s+return ")', self.code
        )

    def test_no_kind_of_problem_has_two_sentences_in_the_tables(self):
        self.assertCountEqual(self.in_tables, set(self.in_tables) & set(kinds_of_problem()))

    def test_each_other_kind_is_given_its_sentence_wherever_it_is_made(self):
        statements = re.sub(r'"(\\.|[^"\\\n])*"|//.*', "", self.code).split(";")
        for kind in set(kinds_of_problem()) - set(self.in_tables):
            makes_it = rf"(problem|problem_with|mismatch)\(([^()]|\(\))*kind::{kind}\b"
            made = [statement for statement in statements if re.search(makes_it, statement)]
            self.assertTrue(made, kind)
            for statement in made:
                self.assertIn(".saying(", statement, kind)
