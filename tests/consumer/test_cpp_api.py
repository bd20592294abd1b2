"""Each name in the manual's C++ API: builds projects/api against an install, and runs it."""

import unittest

import fixtures
import support


class Api(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.wheels = support.wheels("cu13", "cu13-more")
        cls.programs = support.WORK / "api"
        fixtures.configure_api(cls.programs, support.installed())
        fixtures.build(cls.programs)

    def test_compiled_mode(self) -> None:
        fixtures.assert_scenarios_pass(self, self.programs / "compiled")

    def test_header_only_mode(self) -> None:
        fixtures.assert_scenarios_pass(self, self.programs / "header_only")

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
