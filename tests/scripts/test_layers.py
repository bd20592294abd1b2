"""The shape of the headers, as docs/architecture.md describes it."""

import re
import unittest

from common import HEADERS, ROOT

# All that a typed call needs, in layers. The features after it are linked only if they are called.
CORE = [
    *("base", "os", "catalog", "failures", "formats", "files", "packages", "loader_model"),
    *("search", "resolve", "load", "load_error", "module"),
]
FEATURES = ["preload", "components", "requests", "device_code", "start", "stubs"]
LAYERS = CORE + FEATURES
DETAIL = HEADERS / "detail"


def headers(*, outside=()):
    return [path for path in sorted(DETAIL.glob("*/**/*.hpp")) if layer_of(path) not in outside]


def layer_of(path):
    return path.relative_to(DETAIL).parts[0]


def code_of(path):
    return re.sub(
        r'^\s*#(?:include|error).*|("(?:\\.|[^"\\\n])*")|//.*', r"\1", path.read_text(), flags=re.M
    )


def strings_of(path):
    return re.findall(r"'(?:\\.|[^'\\])'|\"((?:\\.|[^\"\\\n])*)\"", code_of(path))


def closure(*paths):
    """Those headers, and all that they include on any platform."""
    found, pending = set(paths), list(paths)
    while pending:
        path = pending.pop()
        for beside, rooted in re.findall(r'#include (?:"(.+)"|<cuload/(.+)>)', path.read_text()):
            included = (path.parent / beside if beside else HEADERS / rooted).resolve()
            if included not in found:
                found.add(included)
                pending.append(included)
    return found


def uncaptured_constants(code):
    """The local constexpr variables that a lambda uses without a default capture."""
    found = []
    for match in re.finditer(r"[(,=]\s*\[(?![&=][],])[^][]*\]\s*(\([^{]*\))?[^{;]*\{", code):
        depth, end = 1, match.end()
        while depth:
            depth += {"{": 1, "}": -1}.get(code[end], 0)
            end += 1
        function = re.split(r"\n(?:  )?\}\n\n", code[: match.start()])[-1]
        local = re.findall(r"\n +constexpr [^=(;]*?(\w+)(?:\[\])? =", function)
        found += [name for name in local if re.search(rf"\b{name}\b", code[match.end() : end])]
    return found


class Layers(unittest.TestCase):
    def test_every_directory_is_a_layer(self):
        self.assertEqual({layer_of(path) for path in headers()}, set(LAYERS))

    def test_a_layer_includes_only_earlier_ones(self):
        for path in headers():
            text = path.read_text()
            self.assertNotIn('"../', text, "a chain of these passes Windows' path limit")
            for layer in re.findall(r"#include <cuload/detail/(\w+)/", text):
                self.assertLessEqual(LAYERS.index(layer), LAYERS.index(layer_of(path)), path)

    def test_a_typed_call_includes_no_feature(self):
        included = closure(HEADERS / "function.hpp", *HEADERS.glob("call/*.hpp"))
        self.assertEqual({layer_of(path) for path in headers() if path in included}, set(CORE))

    def test_the_library_includes_nothing_of_the_doctor(self):
        sources = {path.name for path in (ROOT / "src").iterdir()}
        for path in HEADERS.rglob("*.h*"):
            for directory in re.findall(r'#include [<"](\w+)/', path.read_text()):
                self.assertNotIn(directory, sources, path)

    def test_no_lambda_needs_msvc_s_conforming_mode(self):
        """With only /std:c++17, MSVC wants a local constant captured: error C3493."""
        refused = "void f() {\n  constexpr int most = 1;\n  g([](int n) { return n < most; });\n}"
        self.assertEqual(uncaptured_constants(refused), ["most"])
        for path in [*HEADERS.rglob("*.hpp"), *(ROOT / "src").rglob("*.?pp")]:
            self.assertEqual(uncaptured_constants(code_of(path)), [], path)

    def test_layers_include_only_the_public_headers_that_have_no_definitions(self):
        for path in headers():
            for name in re.findall(r"#include <cuload/(\w+\.hpp)>", path.read_text()):
                if name != "config.hpp" and layer_of(path) != "stubs":
                    self.assertNotIn(
                        "CULOAD_DETAIL_DEFINITIONS", (HEADERS / name).read_text(), path
                    )

    def test_only_os_tests_the_platform(self):
        for path in [*headers(outside=["os", "stubs"]), *HEADERS.glob("*.hpp")]:
            if path.parent.name == "machine":
                continue  # what only a diagnosis reads of the system, apart from a typed call's
            self.assertNotRegex(path.read_text(), r"#\s*(el)?if.*(_WIN32|__linux|__x86)", path)
            self.assertNotRegex(code_of(path), r"os::windows|[!=]= (os::)?(this_)?platform", path)
        for path in headers(outside=["os"]):
            self.assertNotRegex(path.read_text(), r"#include <.*\.h>", path)

    def test_the_search_writes_no_sentences(self):
        """It records problems and fixes. Code reads those, and never a message."""
        small_words = r"\b(is|are|was|not|the|has|for|of|and|to|with|cannot)\b"
        for path in headers(outside=["catalog", "failures", "load_error", "module", *FEATURES]):
            for text in strings_of(path):
                if " " in text:
                    self.assertNotRegex(text, small_words, path)

    def test_no_code_tests_for_a_library_by_its_name(self):
        table = (ROOT / "data/libraries.toml").read_text()
        names = {"cudnn", "cublas", "cudart", "nvrtc", "nvrtc-builtins", "nvml", "nccl", "driver"}
        self.assertTrue(all(f'"{name}"' in table for name in names))
        for path in headers(outside=["catalog"]):
            if "text" not in path.parts and path != DETAIL / "components/names.hpp":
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
