"""The shape of the headers, as docs/architecture.md describes it."""

import re
import unittest

from common import HEADERS

LAYERS = [
    *("base", "os", "failures", "formats", "catalog", "files", "packages", "linker"),
    *("search", "resolve", "load", "programs", "diagnose", "messages"),
]
DETAIL = HEADERS / "detail"


def headers(*, outside=()):
    return [path for path in sorted(DETAIL.glob("*/**/*.hpp")) if layer_of(path) not in outside]


def layer_of(path):
    return path.relative_to(DETAIL).parts[0]


def code_of(path):
    return re.sub(r'^\s*#include.*|("(?:\\.|[^"\\\n])*")|//.*', r"\1", path.read_text(), flags=re.M)


def strings_of(path):
    return re.findall(r"'(?:\\.|[^'\\])'|\"((?:\\.|[^\"\\\n])*)\"", code_of(path))


class Layers(unittest.TestCase):
    def test_every_directory_is_a_layer(self):
        self.assertEqual({layer_of(path) for path in headers()}, set(LAYERS))

    def test_a_layer_includes_only_earlier_ones(self):
        for path in headers():
            text = path.read_text()
            self.assertNotIn('"../', text, "a chain of these passes Windows' path limit")
            for layer in re.findall(r"#include <cuload/detail/(\w+)/", text):
                self.assertLessEqual(LAYERS.index(layer), LAYERS.index(layer_of(path)), path)

    def test_layers_include_only_the_public_headers_that_have_no_definitions(self):
        for path in headers():
            for name in re.findall(r"#include <cuload/(\w+\.hpp)>", path.read_text()):
                if name not in ("config.hpp", "system_loader.hpp"):
                    self.assertNotIn(
                        "CULOAD_DETAIL_DEFINITIONS", (HEADERS / name).read_text(), path
                    )

    def test_only_os_tests_the_platform(self):
        for path in [*headers(outside=["os"]), *HEADERS.glob("*.hpp")]:
            self.assertNotRegex(path.read_text(), r"#\s*(el)?if.*(_WIN32|__linux|__x86)", path)
            self.assertNotRegex(code_of(path), r"os::windows|[!=]= (os::)?(this_)?platform", path)
        for path in headers(outside=["os"]):
            self.assertNotRegex(path.read_text(), r"#include <.*\.h>", path)

    def test_only_messages_has_sentences(self):
        small_words = r"\b(is|are|was|not|the|has|for|of|and|to|with|cannot)\b"
        # Text in other people's files, which cuload looks for.
        foreign = {"is a stub library", "running using the stub version of"}
        for path in headers(outside=["messages"]):
            if path.name.endswith("stub_code.hpp"):
                continue  # assembly, and a message of the compiler's
            for text in strings_of(path):
                if " " in text and text not in foreign:
                    self.assertNotRegex(text, small_words, path)

    def test_no_code_tests_for_a_library_by_its_name(self):
        table = (DETAIL / "catalog/generated/libraries.hpp").read_text()
        names = {"cudnn", "cublas", "cudart", "nvrtc", "nvrtc-builtins", "nvml", "nccl", "driver"}
        self.assertTrue(all(f'"{name}"' in table for name in names))
        for path in headers(outside=["catalog", "messages"]):
            self.assertEqual(names & set(strings_of(path)), set(), path)

    def test_no_code_depends_on_the_order_of_the_kinds_of_problem(self):
        for path in HEADERS.rglob("*.hpp"):
            self.assertNotRegex(code_of(path), r"\s[<>]=?\s+(problem_)?kind::", path)

    def test_no_lock_is_taken_and_no_slow_header_included(self):
        barred = r"#include <(mutex|shared_mutex|filesystem|regex|iostream|sstream|windows\.h)>"
        for path in HEADERS.rglob("*.hpp"):
            self.assertNotRegex(path.read_text(), barred, path)

    def test_nothing_trips_over_the_macros_of_windows_h(self):
        for path in HEADERS.rglob("*.hpp"):
            code = re.sub(r'"(\\.|[^"\\])*"', "", code_of(path))
            self.assertNotRegex(code, r"\b(min|max)\(|\b(near|far|small|interface)\b", path)
