"""Builds projects/api against an install, and runs its programs."""

import signal
import unittest

import fixtures
from fixtures import support


class Api(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.wheels = support.wheels("cu13", "cu13-more")
        paths = [support.wheels("cu13", "cu13-more", separator=";"), str(fixtures.files() / "lib")]
        cls.programs = support.WORK / "api"
        support.configure(
            fixtures.project("api"),
            cls.programs,
            CMAKE_PREFIX_PATH=support.installed(),
            PATHS=";".join(paths),
        )
        fixtures.build(cls.programs)

    def assert_scenarios_pass(self, program: str) -> None:
        scenarios = support.run(self.programs / program).split()
        self.assertIn("aborts_in_place_of_throwing", scenarios)
        for scenario in scenarios:
            with self.subTest(scenario):
                variables = {"FIXTURES": fixtures.files(), "PYTHONPATH": self.wheels}
                done = support.call(self.programs / program, scenario, **variables)
                expected = -signal.SIGABRT if scenario.startswith("aborts_") else 0
                self.assertEqual(done.returncode, expected, done.stderr)

    def test_compiled_mode(self) -> None:
        self.assert_scenarios_pass("compiled")

    def test_header_only_mode(self) -> None:
        self.assert_scenarios_pass("header_only")

    def test_the_macro_names_the_inline_namespace(self) -> None:
        symbols = support.run("nm", "-C", self.programs / "header_only")
        self.assertTrue("cuload::vendored::load_error" in symbols)

    def test_link_stubs_load_at_the_first_call_or_throw(self) -> None:
        for scope in ("default", "private", "public", "interface"):
            with self.subTest(scope):
                program = self.programs / f"stubs_{scope}"
                self.assertNotIn("libnvrtc", support.run("readelf", "-d", program))
                self.assertEqual(support.run(program, PYTHONPATH=self.wheels), "13.0\n")
                text_file = fixtures.files() / "broken" / fixtures.CUDART
                refused = support.run(program, CULOAD_LIBRARY_NVRTC=text_file)
                self.assertEqual(refused, "not_a_library\n")
